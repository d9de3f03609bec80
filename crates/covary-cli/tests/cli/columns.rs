//! Which columns take part, and how they are read.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::{EXAMPLE, assert_close, cells, covary, csv, rows};

#[test]
fn the_example_holds_relationships_that_pearson_misses() {
    let (found, summary) = rows(&["scan", EXAMPLE], "");
    let pair = |x, y| found.iter().find(|row| row["x"] == x && row["y"] == y).unwrap();
    for (x, y) in [("temperature_c", "depot_kwh"), ("wind_kmh", "forecast_error")] {
        let row = pair(x, y);
        assert!(row["q_value"].as_f64().unwrap() < 1e-6, "{row}");
        assert_close(&row["pearson"], 0.0, 0.2);
    }
    assert!(pair("rentals", "repairs")["q_value"].as_f64().unwrap() > 0.05);
    assert!(summary.starts_with("731 rows, 13 columns: 102 pairs tested"), "{summary}");
}

#[test]
fn time_is_numeric() {
    let dates = cells((1..=6).map(|day| format!("2024-03-{day:02}")));
    let table = csv(&[("day", dates), ("y", cells((1..=6).map(|day| 3 * day)))]);
    assert_close(&rows(&["scan", "-"], &table).0[0]["pearson"], 1.0, 1e-12);
}

#[test]
fn identifiers_are_skipped_unless_their_type_is_declared() {
    let numbers = || cells([3, 1, 4, 2, 9, 5]);
    let headings = ["", "id", "Index", "user_id", "PID", "paid", "LIPID"];
    let mut columns: Vec<_> = headings.map(|heading| (heading, numbers())).into();
    columns.push(("name", cells("abcdef".chars())));
    columns.push(("shop_id", cells([1, 1, 2, 2, 3, 3])));
    columns.push(("Order", cells(1..=6)));
    let table = csv(&columns);
    let (_, summary) = rows(&["scan", "-"], &table);
    let skipped =
        "Skipped 'column_1', 'id', 'Index', 'user_id', 'PID', 'name', 'Order': an identifier";
    assert!(summary.contains(skipped) && summary.contains("3 columns"), "{summary}");
    let (_, summary) = rows(&["scan", "-", "--type", "id,PID=numeric,name=categorical"], &table);
    assert!(summary.contains("6 columns"), "{summary}");
    assert_eq!(rows(&["scan", "-", "--target", "id"], &table).0[0]["y"], "id");
}

#[test]
fn thousands_of_rare_levels_make_no_discovery() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    let mut column = || {
        let mut labels = cells((0..30_000).map(|row| format!("level {}", row / 2)));
        labels.shuffle(&mut rng);
        labels
    };
    let (_, summary) = rows(&["scan", "-"], &csv(&[("a", column()), ("b", column())]));
    assert!(summary.contains(" 0 found"), "{summary}");
}

#[test]
fn odd_cells_among_numbers_are_counted() {
    let table = "a,b,c\n1,410,1\nn/a,411,2\n?,X412,3\n#DIV/0!,413,4\n5,415,6\n6,414,5\n";
    let (_, summary) = rows(&["scan", "-"], table);
    let counted = "4 cells counted as missing ('n/a', '?', '#DIV/0!', 'X412'): 3 in 'a', 1 in 'b'";
    assert!(summary.contains(counted), "{summary}");
}

#[test]
fn an_ambiguous_column_is_skipped_until_an_option_settles_it() {
    let table = "day,a,b\n01/02/2024,1,3\n01/03/2024,2,1\n02/01/2024,3,2\n02/02/2024,4,5\n";
    assert!(rows(&["scan", "-"], table).1.contains("Skipped 'day': '01/02/2024' may have the day"));
    assert!(covary(&["pair", "-", "day", "a"], table).err.contains("set --dates"));
    let (found, _) =
        rows(&["pair", "-", "day", "a", "--dates", "month-first", "--measures", "kendall"], table);
    assert_close(&found[0]["value"], 1.0, 1e-12);
}

#[test]
fn columns_with_one_name_are_both_kept() {
    let (found, summary) = rows(&["scan", "-"], "a,a\n1,2\n2,1\n3,5\n4,4\n5,7\n6,6\n");
    assert!(found[0]["x"] == "a" && found[0]["y"] == "a_2" && summary.contains("renamed"));
}

#[test]
fn columns_are_chosen_by_name() {
    let table = "\"size, mm\",b,c,d\n1,2,3,4\n2,1,4,3\n3,5,1,1\n4,4,2,2\n";
    let (found, _) =
        rows(&["matrix", "-", "--measure", "kendall", "--columns", r"d,size\, mm"], table);
    assert!(found.len() == 2 && found[0]["kendall"] == "d" && found[1]["kendall"] == "size, mm");
    let (_, summary) =
        rows(&["scan", "-", "--exclude", "b", "--exclude", "c", "--target", "c"], table);
    assert!(summary.contains("3 columns"), "{summary}");
}

#[test]
fn hostile_names_stay_text() {
    let names = ["=1+1", "<script>alert(1)</script>", "red\x1b[31m", "flat\x1b]0;title\x07"];
    let column = |at: usize| cells((0..8).map(|row| if at == 3 { 0 } else { row * (at + 2) % 9 }));
    let table = csv(&[0, 1, 2, 3].map(|at| (names[at], column(at))));
    let commands: [&[&str]; 4] = [
        &["scan", "-"],
        &["matrix", "-", "--measure", "dcor"],
        &["pair", "-", names[0], names[2]],
        &["scan", "-", "--target", "re\x1b[2J"],
    ];
    for command in commands {
        for format in ["table", "csv", "json"] {
            let outcome = covary(&[command, &["--format", format]].concat(), &table);
            let all = outcome.out.clone() + &outcome.err;
            assert!(all.contains("red") && !all.contains(['\x1b', '\x07']), "{all:?}");
            assert!(format != "csv" || !outcome.out.split([',', '\n']).any(|c| c.starts_with('=')));
        }
    }
}
