//! Shapes, vectors and look-alikes.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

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
    let line = |level: &str| shown.lines().find(|line| line.starts_with(level)).unwrap();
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
