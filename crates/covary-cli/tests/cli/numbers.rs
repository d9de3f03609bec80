//! Numbers that trip tools of this kind, for every measure.

use std::collections::BTreeMap;

use covary::Measure;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use crate::{EXAMPLE, assert_close, cells, csv, rows};

const X: [i64; 6] = [1, 3, 4, 8, 9, 12];
const Y: [i64; 6] = [5, 2, 7, 6, 11, 9];

type Measures = BTreeMap<&'static str, Value>;

fn rng() -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(7)
}

fn all_measures() -> String {
    Measure::ALL.map(Measure::name).join(",")
}

/// Returns the named measure from `x` to `y`, through `matrix`.
fn value(measure: &str, table: &str) -> Value {
    let (rows, _) = rows(&["matrix", "-", "--measure", measure, "--columns", "x,y"], table);
    rows[0]["y"].clone()
}

fn values(table: &str) -> Measures {
    Measure::ALL.into_iter().map(|m| (m.name(), value(m.name(), table))).collect()
}

fn pair(x: Vec<String>, y: Vec<String>) -> String {
    csv(&[("x", x), ("y", y)])
}

#[track_caller]
fn assert_same(found: &Measures, expected: &Measures) {
    for (&name, expected) in expected {
        let tolerance = if name == "hgr" { 1e-5 } else { 1e-9 };
        let same = match (found[name].as_f64(), expected.as_f64()) {
            (Some(found), Some(expected)) => (found - expected).abs() <= tolerance,
            (found, expected) => found == expected,
        };
        assert!(same, "{name}: {} is not {expected}", found[name]);
    }
}

#[test]
fn offsets_and_scales_change_nothing() {
    let plain = values(&pair(cells(X), cells(Y)));
    for (name, expected) in [
        ("dcor", 0.797_479_057_3),
        ("pearson", 0.723_192_015_9),
        ("spearman", 0.828_571_428_6),
        ("kendall", 0.6),
    ] {
        assert_close(&plain[name], expected, 1e-9);
    }
    let tables = [
        pair(cells(X.map(|x| x as f64 + 7e12)), cells(Y.map(|y| y as f64 + 9e14))),
        pair(cells(X.map(|x| format!("{x}e-170"))), cells(Y)),
        pair(cells(X.map(|x| format!("{x}e170"))), cells(Y)),
        pair(cells(X.map(|x| x + 1_700_000_000_000_000_000)), cells(Y)),
        pair(cells(X.map(|x| format!("2023-11-14T22:13:20.{x:09}Z"))), cells(Y)),
    ];
    tables.iter().for_each(|table| assert_same(&values(table), &plain));
}

#[test]
fn heavy_ties_do_not_overflow() {
    let repeated = |four: [i32; 4]| cells(four.repeat(50_000));
    let table = pair(repeated([2, 5, 9, 14]), repeated([30, 70, 10, 50]));
    assert_close(&value("dcor", &table), 0.617_227_396_4, 1e-9);
}

#[test]
fn two_or_three_rows_are_never_a_discovery() {
    for (table, dcor) in [("x,y\n1,5\n2,3\n", 1.0), ("x,y\n1,3\n2,1\n4,2\n", 0.762_199_122_2)] {
        assert_close(&value("dcor", table), dcor, 1e-9);
        assert!(rows(&["scan", "-"], table).1.contains(" 0 found"));
        for row in rows(&["pair", "-", "x", "y"], table).0 {
            assert!(row["p_value"].as_f64().is_none_or(|p| p > 0.05), "{row}");
        }
    }
}

#[test]
fn gaps_and_infinities_drop_only_their_own_pair_s_rows() {
    let complete = values("x,y\n1,2\n2,1\n4,7\n5,6\n");
    assert_close(&complete["pearson"], 0.868_243_142_1, 1e-9);
    for gap in ["", "inf", "-Infinity"] {
        let table = format!("x,y,z\n1,2,\n2,1,3\n{gap},9,4\n4,7,\n5,6,\n");
        assert_same(&values(&table), &complete);
        let (found, summary) = rows(&["pair", "-", "x", "y"], &table);
        assert_eq!(found[0]["n"], 4);
        assert_eq!(
            summary.contains("1 infinite cell counted as missing: 1 in 'x'"),
            !gap.is_empty()
        );
    }
}

#[test]
fn a_constant_column_is_undefined_and_not_tested() {
    assert!(values(&pair(cells(X), cells([4; 6]))).values().all(Value::is_null));
    let table = csv(&[("x", cells(X)), ("y", cells(Y)), ("flat", cells([4; 6]))]);
    let (_, summary) = rows(&["scan", "-"], &table);
    assert!(summary.contains("1 pair tested") && summary.contains("Skipped 'flat': constant"));
}

#[test]
fn the_order_of_tied_rows_invents_nothing() {
    let (halves, counts) = (cells((0..40).map(|row| row / 20)), cells((0..40).map(|row| row % 20)));
    let mut rng = rng();
    let flips = cells((0..2000).map(|_| u8::from(rng.random_bool(0.5))));
    let cases = [
        ("xi", pair(halves.clone(), counts.clone()), -0.03, 0.01),
        ("xi", pair(counts, halves), -0.48, 0.01),
        ("xi", pair(cells(1..=2000), flips.clone()), 0.0, 0.06),
        ("mi", pair(cells(1..=2000), flips.clone()), 0.0, 0.03),
        ("dcor", pair(cells(1..=2000), flips), 0.0, 0.07),
    ];
    for (name, table, expected, tolerance) in cases {
        assert_close(&value(name, &table), expected, tolerance);
    }
}

#[test]
fn long_sorted_columns_finish_either_way_round() {
    let table = |rows: Vec<i32>| pair(cells(&rows), cells(rows.iter().map(|row| row % 2)));
    let rising = values(&table((1..=80_000).collect()));
    assert!(rising.values().all(Value::is_number), "{rising:?}");
    assert_same(&values(&table((1..=80_000).rev().collect())), &rising);
}

#[test]
fn a_long_pair_leaves_slow_work_out_unless_asked() {
    let table = pair(cells(0..30_000), cells((0..30_000).map(|row| row * 7919 % 30_011)));
    let (found, notes) = rows(&["pair", "-", "x", "y"], &table);
    assert_eq!(found.len(), Measure::ALL.len() - 2);
    assert!(found.iter().all(|row| row["p_value"].is_null() == (row["measure"] == "mi")));
    assert!(notes.contains("--measures mi\n") && notes.contains("--measures mic,mic_e"), "{notes}");
    let (asked, _) = rows(&["pair", "-", "x", "y", "--measures", "mi"], &table);
    assert!(asked[0]["p_value"].is_number());
}

#[test]
fn values_one_rounding_error_apart_give_numbers() {
    let close = [1.0, 1.0 + 1e-15, 1.0 + 2e-15].repeat(30).into_iter().chain([0.0, 50.0]);
    let found = values(&pair(cells(close), cells((0..92).map(|row| row * 37 % 92))));
    assert!(found.values().all(Value::is_number), "{found:?}");
}

#[test]
fn one_shared_outlier_is_no_more_than_one_in_a_thousand() {
    let spike = || cells((0..1000).map(|row| u8::from(row == 400)));
    for row in rows(&["pair", "-", "x", "y"], &pair(spike(), spike())).0 {
        assert!(row["p_value"].as_f64().is_none_or(|p| p >= 0.001 - 1e-12), "{row}");
        assert!(row["measure"] != "dcor_sq_unbiased" || row["value"].is_null());
    }
}

#[test]
fn gaps_set_by_a_group_make_no_discovery() {
    let mut rng = rng();
    let mut column = |missing_in: i32| {
        let cell = |row: i32| match row % 3 {
            group if group == missing_in => String::new(),
            group => (f64::from(group * 5) + rng.random::<f64>()).to_string(),
        };
        (0..900).map(cell).collect()
    };
    let (found, summary) =
        rows(&["scan", "-", "--fdr", "0.001", "--no-missing"], &pair(column(0), column(1)));
    assert!(found[0]["n"] == 300 && summary.contains(" 0 found"), "{summary}");
}

#[test]
fn shuffled_columns_seldom_make_a_discovery() {
    let text = std::fs::read_to_string(EXAMPLE).unwrap();
    let lines: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let column = |at: usize| (lines[0][at], cells(lines[1..].iter().map(|line| line[at])));
    let mut columns: Vec<_> = (0..lines[0].len()).map(column).collect();
    let mut rng = rng();
    let fooled = (0..20).filter(|_| {
        columns.iter_mut().for_each(|(_, cells)| cells.shuffle(&mut rng));
        !rows(&["scan", "-", "--top", "1"], &csv(&columns)).1.contains(" 0 found")
    });
    // One in twenty is expected; four or more would come once in sixty tries.
    assert!(fooled.count() <= 3);
}

#[test]
fn every_route_to_a_pair_gives_the_same_values() {
    let mut rng = rng();
    let mut lines: Vec<String> = (0..150)
        .map(|row| {
            let (x, noise): (f64, f64) = rng.random();
            let y = if row % 11 == 0 {
                String::new()
            } else {
                format!("{:.1}", (6.0 * x).sin() + noise)
            };
            format!("{x:.2},{noise},{y}\n")
        })
        .collect();
    let table = format!("x,other,y\n{}", lines.concat());
    lines.shuffle(&mut rng);
    let reordered = format!("x,other,y\n{}", lines.concat());

    let expected = values(&table);
    assert_same(&values(&reordered), &expected);
    let (tests, _) = rows(&["pair", "-", "x", "y"], &table);
    let by_pair = Measure::ALL.iter().zip(&tests).map(|(m, row)| (m.name(), row["value"].clone()));
    assert_same(&by_pair.collect(), &expected);
    let hgr = tests.iter().find(|row| row["measure"] == "hgr").unwrap();

    let measures = all_measures();
    for table in [&table, &reordered] {
        for route in [["--threads", "1"], ["--threads", "8"], ["--target", "y"]] {
            let (found, _) =
                rows(&[&["scan", "-", "--measures", &measures], &route[..]].concat(), table);
            let row = found.iter().find(|row| row["x"] == "x" && row["y"] == "y").unwrap();
            assert_same(
                &expected.keys().map(|&name| (name, row[name].clone())).collect(),
                &expected,
            );
            assert_close(&row["strength"], hgr["strength"].as_f64().unwrap(), 1e-5);
            let p_value = hgr["p_value"].as_f64().unwrap();
            assert_close(&row["p_value"], p_value, p_value * 1e-3);
        }
    }
}
