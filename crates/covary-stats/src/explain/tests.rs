use std::num::NonZeroUsize;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::Explanation::*;
use super::*;
use crate::{Scan, scan};

const ROWS: usize = 1200;

fn noise(seed: u64) -> Vec<f64> {
    let mut rng = crate::testing::rng(seed);
    (0..ROWS).map(|_| rng.sample(StandardNormal)).collect()
}

fn numbers(value: impl Fn(usize) -> f64) -> Column<'static> {
    Column::numeric("", Vec::from_iter((0..ROWS).map(value)))
}

fn labels<T: ToString>(label: impl Fn(usize) -> T) -> Column<'static> {
    Column::categorical("", (0..ROWS).map(|row| Some(label(row).to_string())))
}

fn explained(columns: &[Column], target: Option<usize>, threads: usize) -> Scan {
    let options = ScanOptions { explain: true, target, measures: vec![], ..Default::default() };
    let control = Control { threads: NonZeroUsize::new(threads), ..Control::default() };
    scan(columns, &options, &control).unwrap()
}

/// Returns what lies behind the first two columns, which must be found to be related.
fn behind(columns: &[Column]) -> Vec<Explanation> {
    let mut findings = explained(columns, None, 1).findings.into_iter();
    let pair = findings.find(|pair| (pair.x, pair.y) == (0, 1)).unwrap();
    assert!(pair.q_value <= 0.05);
    pair.explanations
}

#[test]
fn structure_is_recognised() {
    let (a, b) = (noise(1), noise(2));
    let (x, level) = (numbers(|row| a[row]), |row: usize| (a[row].abs() * 1e4) as usize % 12);
    assert_eq!(behind(&[x.clone(), x.clone()]), [Copy]);
    assert_eq!(behind(&[x.clone(), numbers(|row| (-a[row]).exp())]), [Recoding]);
    assert_eq!(behind(&[labels(level), numbers(|row| (level(row) * 5 % 12) as f64)]), [Recoding]);
    assert_eq!(
        behind(&[labels(|row| level(row) % 3), labels(level)]),
        [Nested { inner: 1, outer: 0 }]
    );
    assert_eq!(behind(&[x.clone(), labels(|row| a[row].round())]), [Nested { inner: 0, outer: 1 }]);
    let mostly = numbers(|row| if row % 4 == 0 { b[row] } else { a[row] });
    assert_eq!(behind(&[x, mostly]), [MostlyEqual { share: 0.75 }]);
}

#[test]
fn a_shared_level_carries_its_findings_and_is_stated_once() {
    let (a, b, c) = (noise(1), noise(2), noise(3));
    let has = |row: usize| c[row] > -0.5;
    let columns = [
        numbers(|row| if has(row) { (a[row].abs() + 1.0).floor() } else { 0.0 }),
        labels(|row| if has(row) { b[row].round().abs().to_string() } else { "None".into() }),
        labels(has),
    ];
    let [CarriedBy { ref value, share, strength_without, .. }] = behind(&columns)[..] else {
        panic!()
    };
    assert!(
        ["0", "None"].contains(&&**value) && (share - 0.31).abs() < 0.03 && strength_without < 0.1
    );
    let found = explained(&columns, None, 1);
    assert!(found.findings.iter().any(|pair| matches!(pair.explanations[..], [SameRows { .. }])));
    assert_eq!((found.discoveries, found.facts), (3, vec![0]));
}

#[test]
fn a_far_repeated_value_is_a_sentinel_and_a_plain_maximum_is_not() {
    let (a, b) = (noise(1), noise(2));
    for (code, is_sentinel) in [(999.0, true), (-1.0, true), (99.0, false), (0.0, false)] {
        let age = |row: usize| (50.0 + 30.0 * a[row]).round().clamp(18.0, 98.0);
        let coded = numbers(|row| if row % 50 == 0 { code } else { age(row) });
        let said = behind(&[coded, numbers(|row| a[row] + b[row])]);
        let named = matches!(&said[..], [Sentinel { value, .. }] if *value == code.to_string());
        assert_eq!(named, is_sentinel, "{code}: {said:?}");
    }
}

#[test]
fn a_third_column_reverses_or_explains() {
    let (a, b, z) = (noise(1), noise(2), noise(3));
    let group = |row: usize| z[row].round().clamp(-1.0, 1.0);
    for third in [labels(group), numbers(|row| group(row) + 0.01 * z[row])] {
        let x = numbers(|row| 3.0 * group(row) + a[row]);
        let y = numbers(|row| a[row] + b[row] - 3.0 * group(row));
        let said = behind(&[x, y, numbers(|row| b[ROWS - 1 - row]), third]);
        let [ReversedWithin { column: 3, overall, within }] = said[..] else { panic!("{said:?}") };
        assert!(overall < -0.4 && within > 0.4);
    }
    let x = numbers(|row| z[row].abs() + 0.3 * a[row]);
    let said =
        behind(&[x, numbers(|row| (2.0 * z[row]).cos() + 0.3 * b[row]), numbers(|row| z[row])]);
    assert!(matches!(said[..], [ExplainedBy { column: 2, strength_within: ..0.1 }]), "{said:?}");
}

#[test]
fn series_and_blocks_are_noted_and_sorted_rows_are_not() {
    let (a, b) = (noise(1), noise(2));
    let walk = |steps: &[f64]| numbers(|row| steps[..=row].iter().sum());
    assert_eq!(behind(&[walk(&a), walk(&b)]), [Series { time: None }]);
    let blocks = |e: &[f64]| numbers(|row| e[row / 40] + 0.2 * e[row]);
    let said = behind(&[blocks(&a), blocks(&b), labels(|row| row / 40)]);
    assert_eq!(said.last(), Some(&Blocks { cluster: 2 }));
    let sorted = numbers(|row| row as f64 / 100.0);
    assert_eq!(behind(&[sorted, numbers(|row| (row as f64 / 100.0).sin() + 0.2 * a[row])]), []);
}

#[test]
fn leaks_are_named_and_good_predictors_are_not() {
    let (a, b) = (noise(1), noise(2));
    let columns = [0.0, 0.0, 0.03, 0.4].map(|spread| numbers(|row| a[row] + spread * b[row]));
    let found = explained(&columns, Some(0), 1);
    let leaks = found.findings.iter().filter(|pair| pair.explanations.first() == Some(&Leak));
    assert_eq!(Vec::from_iter(leaks.map(|pair| pair.x)), [1, 2]);
}

#[test]
fn columns_that_say_the_same_state_each_fact_once_on_any_threads() {
    let (size, other) = (noise(1), noise(2));
    let measured = |seed| {
        let error = noise(seed);
        numbers(|row| (size[row] + 0.05 * error[row]).exp())
    };
    let mut columns = Vec::from_iter((3..15).map(measured));
    columns.push(numbers(|row| size[row] + other[row]));
    let found = explained(&columns, None, 1);
    assert_eq!(found.groups, [Vec::from_iter(0..12)]);
    assert_eq!(found.facts, [0, 66]);
    assert!(found.findings.iter().all(|pair| pair.explanations.is_empty()));
    assert_eq!(found, explained(&columns, None, 8));
}
