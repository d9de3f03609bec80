//! Shapes, vectors and look-alikes.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use crate::training::{assert_fails, write};
use crate::{cells, covary, csv, rows};

/// `t` with a line, two cups and a wave; a ring apart from them; and a level that follows `t`.
pub fn table() -> String {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut uniform = || (0..400).map(|_| rng.random_range(-1.0..1.0)).collect::<Vec<f64>>();
    let (t, angle) = (uniform(), uniform());
    let mut noisy = |of: &[f64], curve: fn(f64) -> f64| {
        cells(of.iter().zip(uniform()).map(|(&t, noise)| curve(t) + 0.1 * noise))
    };
    csv(&[
        ("t", cells(&t)),
        ("line", noisy(&t, |t| -t)),
        ("cup", noisy(&t, |t| t * t)),
        ("wave", noisy(&t, |t| (8.0 * t).sin())),
        ("east", noisy(&angle, |a| (a * std::f64::consts::PI).cos())),
        ("north", noisy(&angle, |a| (a * std::f64::consts::PI).sin())),
        ("side", cells(t.iter().map(|&t| if t > 0.0 { "right" } else { "left" }))),
    ])
}

fn find<'a>(rows: &'a [Value], x: &str, y: &str) -> &'a Value {
    let is_pair = |row: &&Value| row["x"] == x && row["y"] == y || row["x"] == y && row["y"] == x;
    rows.iter().find(is_pair).unwrap()
}

#[test]
fn scan_and_pair_give_each_shape_the_same_name() {
    let table = table();
    let (found, _) = rows(&["scan", "-"], &table);
    for (x, y, label) in [
        ("t", "line", "linear"),
        ("cup", "t", "u-shape"),
        ("t", "wave", "wave"),
        ("east", "north", "ring"),
        ("t", "side", "groups"),
    ] {
        let scanned = find(&found, x, y);
        let alone = &rows(&["pair", "-", x, y, "--measures", "pearson"], &table).0[0];
        assert_eq!([&scanned["shape_label"], &alone["shape_label"]], [label; 2]);
        let confidence = |row: &Value| row["shape_confidence"].as_f64();
        assert_eq!(confidence(scanned).is_none(), label == "groups");
        assert!(
            confidence(scanned).zip(confidence(alone)).is_none_or(|(a, b)| (a - b).abs() < 1e-4)
        );
    }
    for row in &found {
        assert_eq!(row["shape_label"] == "none", row["q_value"].as_f64().unwrap() > 0.05);
    }
}

#[test]
fn pair_shows_which_levels_differ() {
    let shown = covary(&["pair", "-", "line", "side", "--measures", "hgr"], table()).out;
    let line = |level: &str| shown.lines().rfind(|line| line.starts_with(level)).unwrap();
    assert!(line("left").contains("higher") && line("right").contains("lower"), "{shown}");
}

#[test]
fn embed_saves_vectors_with_maps_and_the_models_id() {
    let (found, summary) = rows(&["embed", "-"], &table());
    assert_eq!(found.len(), 15);
    assert!(summary.contains("side"), "{summary}");
    for row in &found {
        assert!(row["model"].as_str().unwrap().starts_with("cv-"));
        assert!(["z_1", "z_64", "pca_2", "tsne_2"].iter().all(|name| row[name].is_f64()));
    }
    assert_eq!(found, rows(&["embed", "-", "--threads", "1"], &table()).0);
    assert!(rows(&["embed", "-", "--top", "2"], &table()).1.contains("only the best 2"));
}

#[test]
fn similar_finds_the_look_alike_the_right_way_round() {
    let (found, _) = rows(&["similar", "-", "cup", "t"], &table());
    assert_eq!((found.len(), &found[0]["x"], &found[0]["y"]), (14, &"cup".into(), &"line".into()));
    let refused = covary(&["similar", "-", "t", "side"], table());
    assert!(refused.status == Some(1) && refused.err.contains("side"), "{}", refused.err);
}

#[test]
fn a_scan_names_a_shape_taught_from_pairs_or_from_a_list() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let t: Vec<f64> = (0..400).map(|_| rng.random()).collect();
    let mut columns =
        vec![("t", cells(&t)), ("line", cells(t.iter().map(|t| t + 0.2 * rng.random::<f64>())))];
    for (name, teeth) in [("a", 3.0), ("b", 3.5), ("c", 4.2), ("fresh", -3.8)] {
        let saw = t.iter().map(|t| (t * teeth).fract() + 0.1 * rng.random::<f64>());
        columns.push((name, cells(saw)));
    }
    let folder = tempfile::tempdir().unwrap();
    let data = write(folder.path(), "data.csv", csv(&columns));
    let list = ["a", "b", "c"].map(|y| format!("data.csv,t,{y},saw\n")).concat();
    let list = write(folder.path(), "list.csv", format!("table,x,y,shape\n{list}"));
    let [first, second] =
        ["1.safetensors", "2.safetensors"].map(|name| write(folder.path(), name, ""));

    let pairs = ["--pair", "t", "a", "--pair", "t", "b", "--pair", "t", "c"];
    let taught =
        covary(&[&["teach", &data, "--shape", "saw", "-o", &first], &pairs[..]].concat(), "");
    assert!(taught.err.starts_with("Taught 'saw' from 3 examples"), "{}", taught.err);
    covary(&["teach", &list, "-o", &second, "--threads", "1"], "");
    assert!(std::fs::read(&first).unwrap() == std::fs::read(&second).unwrap());

    let (found, _) = rows(&["scan", &data, "--model", &first], "");
    assert_eq!(["fresh", "line"].map(|y| &find(&found, "t", y)["shape_label"]), ["saw", "linear"]);
    assert_fails(&["teach", &data, "--shape", "saw", "--pair", "t", "frsh", "-o", &first], "fresh");
}
