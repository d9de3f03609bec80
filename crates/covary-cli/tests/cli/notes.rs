//! What lies behind findings: notes, gaps, ordered levels and adjustments.

use serde_json::{Value, json};

use crate::{EXAMPLE, cells, covary, csv, rows};

fn pair<'a>(found: &'a [Value], x: &str, y: &str) -> Option<&'a Value> {
    found.iter().find(|row| row["x"] == x && row["y"] == y)
}

/// A table in which `a` and `b` are missing together, in just the rows of one size.
fn sizes() -> String {
    let size = |row: usize| row * row % 7 % 3;
    let gappy = |step: usize| {
        (0..90).map(
            move |row| if size(row) == 2 { String::new() } else { (row * step % 31).to_string() },
        )
    };
    csv(&[
        ("size", cells((0..90).map(|row| ["small", "medium", "large"][size(row)]))),
        ("mass", cells((0..90).map(|row| 10 * size(row) + row * 5 % 13))),
        ("a", gappy(7).collect()),
        ("b", gappy(11).collect()),
    ])
}

#[test]
fn a_pattern_of_gaps_is_tested_once_unless_turned_off() {
    let (found, summary) = rows(&["scan", "-"], &sizes());
    let row = pair(&found, "size", "missing(a)").unwrap();
    assert_eq!(row["note"], "marks the rows where size = large; same gaps in b");
    let same_rows = json!({"kind": "same_rows", "column": "size", "value": "large"});
    assert_eq!(row["explanations"], json!([same_rows, {"kind": "same_gaps", "columns": ["b"]}]));
    assert!(summary.contains("4 columns: 8 pairs tested") && !summary.contains("not tested"));
    assert_eq!(rows(&["scan", "-", "--no-missing"], &sizes()).0.len(), 6);
}

#[test]
fn ordinal_levels_have_a_direction_and_keep_their_names() {
    for (order, sign) in [("small,medium,large", 1.0), ("large,medium,small,tiny", -1.0)] {
        let declared = format!("mass=numeric,size=ordinal:{order}");
        let (found, _) = rows(&["scan", "-", "--type", &declared], &sizes());
        assert!(sign * pair(&found, "size", "mass").unwrap()["spearman"].as_f64().unwrap() > 0.8);
        assert_eq!(
            pair(&found, "size", "missing(a)").unwrap()["explanations"][0]["value"],
            "large"
        );
    }
    let (_, summary) = rows(&["scan", "-", "--type", "size=ordinal:small,large"], &sizes());
    assert!(
        summary.contains("Skipped 'size': declared ordinal, but its order leaves out 'medium'")
    );
    assert_eq!(covary(&["scan", "-", "--type", "size=ordinal:a,a"], sizes()).status, Some(2));
}

#[test]
fn a_note_names_the_option_that_takes_its_finding_away() {
    let is_found = |options: &[&str]| {
        let (found, summary) = rows(&[&["scan", EXAMPLE], options].concat(), "");
        let row = pair(&found, "daylight_h", "rentals").unwrap().clone();
        (row["q_value"].as_f64().unwrap() <= 0.05, row["note"].to_string(), summary)
    };
    let (plain, note, summary) = is_found(&[]);
    assert!(plain && note.contains("explained by temperature_c") && note.contains("--time date"));
    assert!(summary.contains("p-values are too small (use --time date)"), "{summary}");
    for options in [["--given", "temperature_c"], ["--time", "date"], ["--time", "row"]] {
        assert!(!is_found(&options).0, "{options:?}");
    }
}

#[test]
fn distinct_lists_no_repeat() {
    let of = |value: fn(usize) -> usize| cells((0..90).map(|row| value(row * 37 % 90)));
    let table = csv(&[("cm", of(|v| v)), ("mm", of(|v| 10 * v)), ("mass", of(|v| v + v * 7 % 60))]);
    let (all, _) = rows(&["scan", "-"], &table);
    let facts = all.iter().filter(|row| row["repeats"].is_null()).count();
    assert!(facts < all.len());
    assert_eq!(rows(&["scan", "-", "--distinct"], &table).0.len(), facts);
}

#[test]
fn a_column_that_cannot_play_its_role_is_refused_with_the_reason() {
    let unique = csv(&[("name", cells((0..20).map(|row| format!("n{row}")))), ("y", cells(0..20))]);
    for (arguments, input, reason) in [
        (&["pair", "-", "name", "y"][..], &unique[..], "its text is different in every row"),
        (&["scan", EXAMPLE, "--time", "weather"], "", "must be a column of numbers or dates"),
        (&["scan", EXAMPLE, "--given", "city"], "", "constant"),
        (&["scan", EXAMPLE, "--given", "rentals", "--target", "rentals"], "", "must differ"),
        (&["scan", EXAMPLE, "--cluster", "wether"], "", "the nearest: 'weather'"),
    ] {
        let outcome = covary(arguments, input);
        assert!(outcome.status == Some(1) && outcome.err.contains(reason), "{}", outcome.err);
    }
}
