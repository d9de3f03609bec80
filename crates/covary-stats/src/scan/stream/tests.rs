use rand::RngExt;
use rand_distr::StandardNormal;

use super::*;
use crate::{Column, Control, Scan, gap_marks, scan};

/// Sorted, curved, tied, rare, gappy, drifting and categorical columns.
fn table(rows: usize) -> Vec<Column<'static>> {
    let mut rng = crate::testing::rng(5);
    let mut column = |name: &str, of: &dyn Fn(f64, f64) -> f64| {
        let cell = |row: usize| of(row as f64 / rows as f64, rng.sample(StandardNormal));
        Column::numeric(name, Vec::from_iter((0..rows).map(cell)))
    };
    let label =
        |row: usize| (!row.is_multiple_of(7)).then(|| format!("l{}", row * 9 / rows + row % 2));
    vec![
        column("sorted", &|t, _| t),
        column("wave", &|t, e| (20.0 * t).sin() + 0.3 * e),
        column("tied", &|t, e| (3.0 * t + e).round()),
        column("rare", &|t, e| f64::from(t > 0.99 && e > 0.0)),
        column("gappy", &|t, e| if t < 0.6 || e > 1.0 { f64::NAN } else { 1e9 + t + 0.1 * e }),
        column("noise", &|_, e| e),
        Column::categorical("levels", (0..rows).map(label)),
    ]
}

fn streamed(columns: &[Column], options: &ScanOptions, parts: usize, table_bytes: usize) -> Scan {
    let (control, rows) = (Control::default(), columns[0].len());
    let part = |at: usize| {
        let range = at * rows / parts..(at + 1) * rows / parts;
        (range.start as u64, Vec::from_iter(columns.iter().map(|own| own.take(range.clone()))))
    };
    let mut margins = vec![Margin::default(); columns.len()];
    for (first, columns) in (0..parts).map(part) {
        for (all, column) in margins.iter_mut().zip(&columns) {
            let mut own = Margin::default();
            own.add(column, &keys(0, first, column.len()), columns.len());
            all.merge(own);
        }
    }
    let room = Room { table_bytes, sample_rows: 2000 };
    let plan = Plan::new(&Vec::from_iter(&margins), options, true, room).unwrap();
    let mut tested = Tested::default();
    for tile in 0..plan.tiles() {
        let mut all = plan.counts(tile);
        for (first, columns) in (0..parts).rev().map(part) {
            let (mut own, needed) = (plan.counts(tile), plan.columns(tile));
            let needed = Vec::from_iter(needed.into_iter().map(|at| &columns[at]));
            plan.count(&mut own, &needed, first, &control).unwrap();
            all.merge(&own).unwrap();
        }
        tested.merge(plan.test(&all, &control).unwrap());
    }
    plan.rank(tested, &vec![String::new(); 20], &control).unwrap().0
}

fn whole(columns: &[Column], options: &ScanOptions) -> Scan {
    let marks = gap_marks(&Vec::from_iter(columns), &Control::default()).unwrap();
    let options = ScanOptions { gap_marks: marks.len(), ..options.clone() };
    let all = Vec::from_iter(columns.iter().cloned().chain(marks.into_iter().map(|mark| mark.0)));
    scan(&all, &options, &Control::default()).unwrap()
}

#[test]
fn parts_give_the_strengths_and_measures_of_the_whole() {
    for (rows, target) in [(200, None), (100_000, None), (100_000, Some(1))] {
        let (columns, options) =
            (table(rows), ScanOptions { target, explain: true, ..Default::default() });
        let (found, expected) =
            (streamed(&columns, &options, 7, 1 << 30), whole(&columns, &options));
        assert_eq!((found.tested, found.untestable), (expected.tested, expected.untestable));
        for own in &found.findings {
            let same = expected.findings.iter().find(|f| (f.x, f.y) == (own.x, own.y)).unwrap();
            let tolerance = if rows < 255 { 1e-5 } else { 0.01 };
            assert!(
                own.n == same.n && (own.strength - same.strength).abs() <= tolerance,
                "{own:?} {same:?}"
            );
            for ((own, same), tolerance) in
                own.measures.iter().zip(&same.measures).zip([1e-7, 1e-3, 0.01])
            {
                assert!(
                    own.zip(*same).map_or(own == same, |(a, b)| (a - b).abs() < tolerance),
                    "{own:?} {same:?}"
                );
            }
        }
    }
}

#[test]
fn neither_the_parts_nor_the_tiles_change_the_findings() {
    let options = ScanOptions { measures: vec![Measure::Spearman], ..Default::default() };
    let columns = table(70_000);
    assert_eq!(streamed(&columns, &options, 1, 1 << 30), streamed(&columns, &options, 5, 600_000));
}
