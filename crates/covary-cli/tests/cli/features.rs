use std::path::Path;

use super::*;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/format-1.plan");

/// The class is the side of a curve in `x` that `y` lies on.
fn curved(rows: usize) -> Vec<(&'static str, Vec<String>)> {
    let even = |row: usize, pace: f64| ((row as f64 * pace).sin() * 43758.5).fract().abs();
    let (x, noise) = (|row| 5.0 * even(row, 12.9), |row| even(row, 78.2));
    let class = |row| if noise(row) + 0.12 * x(row) > 0.8 { "high" } else { "low" };
    vec![
        ("id", cells((0..rows).map(|row| format!("r{row:04}")))),
        ("x", cells((0..rows).map(x))),
        ("y", cells((0..rows).map(|row| (1.9 * x(row)).cos() + noise(row)))),
        ("shop", cells((0..rows).map(|row| ["north", "south", ""][row % 3]))),
        ("class", cells((0..rows).map(class))),
    ]
}

fn fit(plan: &Path, method: &str, table: &str) -> (Vec<Value>, String) {
    let plan = plan.to_str().unwrap();
    rows(&["features", "fit", "-", "--target", "class", "--plan", plan, "--method", method], table)
}

fn apply(plan: &Path, options: &[&str], table: &str) -> Vec<Value> {
    rows(&[&["features", "apply", "-", "--plan", plan.to_str().unwrap()], options].concat(), table)
        .0
}

#[test]
fn a_plan_gives_a_row_the_same_features_alone_and_in_another_column_order() {
    let (folder, mut table) = (tempfile::tempdir().unwrap(), curved(300));
    let plan = folder.path().join("plan");
    let (listed, summary) = fit(&plan, "autolearn", &csv(&table));
    assert!(listed[0]["feature"] == "residual(y ~ x)" && listed[0]["sources"] == "x, y");
    assert!(summary.contains("2 classes") && summary.contains("Skipped 'id'"), "{summary}");

    let batch = apply(&plan, &[], &csv(&table));
    assert_eq!((batch.len(), &batch[7]["id"]), (300, &Value::from("r0007")));
    table.reverse();
    table.iter_mut().for_each(|(_, cells)| *cells = vec![cells[7].clone()]);
    assert_eq!(apply(&plan, &[], &csv(&table))[0], batch[7]);
    let alone = apply(&plan, &["--features-only"], &csv(&table));
    assert_eq!(alone[0].as_object().unwrap().len(), listed.len());

    let outcome = covary(&["features", "apply", "-", "--plan", plan.to_str().unwrap()], "x\n1\n");
    assert!(outcome.status == Some(1) && outcome.err.contains("'y'"), "{}", outcome.err);
}

#[test]
fn a_copy_of_the_target_is_named_as_a_leak() {
    let (folder, mut table) = (tempfile::tempdir().unwrap(), curved(100));
    table.push(("refund", cells(table[4].1.iter().map(|class| class.len()))));
    let (_, summary) = fit(&folder.path().join("plan"), "learned", &csv(&table));
    let leaks: Vec<_> = summary.lines().filter(|line| line.contains("leak")).collect();
    assert_eq!(leaks, ["Likely leak: 'refund' gives the target away"]);
}

#[test]
fn evaluate_says_that_the_features_help_a_linear_model() {
    let arguments = ["features", "evaluate", "-", "--target", "class", "--method", "autolearn"];
    let (models, _) = rows(&arguments, &csv(&curved(300)));
    assert!(models[0]["model"] == "linear" && models[0]["verdict"] == "helps", "{models:?}");
    let outcome = covary(&[&arguments[..], &["--folds", "1"]].concat(), csv(&curved(30)));
    assert!(outcome.err.contains("folds is 1, but must be from 2 to 30"), "{}", outcome.err);
}

#[test]
fn a_recipe_trains_a_gate_that_fit_and_label_take() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let (table, recipe, model) = (path("table.csv"), path("recipe.toml"), path("gate.safetensors"));
    std::fs::write(&table, csv(&curved(200))).unwrap();
    let shipped = include_str!("../../../../recipes/usefulness.toml");
    let small = shipped.replace("= 6000", "= 20").replace("= 128", "= 4").replace("= 200", "= 6");
    std::fs::write(&recipe, small).unwrap();
    let trained =
        covary(&["train", &recipe, "--data", &path(""), "--steps", "1", "-o", &model], "");
    assert_eq!(trained.status, Some(0), "{}", trained.err);

    let (pairs, _) =
        rows(&["features", "label", &table, "--target", "class", "--model", &model], "");
    let helped = |pair: &&Value| pair["kernel_ridge"] == 1;
    let (good, _): (Vec<_>, Vec<_>) = pairs.iter().partition(|p| p["x"] == "x" && p["y"] == "y");
    assert!(good.iter().copied().filter(helped).count() * 10 > good.len() * 7);
    assert!(pairs.iter().all(|pair| pair["predicted_ridge"].as_f64().is_some_and(|p| p > 0.0)));
}

/// The file and the value date from the first release, and must never be regenerated.
#[test]
fn a_plan_of_format_1_gives_what_it_always_has() {
    let found = apply(Path::new(FIXTURE), &[], "x,y,shop\n2.5,0.25,east\n");
    assert_close(&found[0]["residual(y ~ x)"], -0.383_552_286_681, 1e-9);
}

#[test]
fn a_copied_code_keeps_its_leading_zeros() {
    let (folder, mut table) = (tempfile::tempdir().unwrap(), curved(300));
    table.push(("zip", cells((0..300).map(|row| format!("{:05}", row % 40 * 300)))));
    let plan = folder.path().join("plan");
    fit(&plan, "autolearn", &csv(&table));
    assert_eq!(apply(&plan, &[], &csv(&table))[1]["zip"], "00300");
}
