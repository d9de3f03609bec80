use std::num::NonZeroUsize;

use rand::RngExt;
use rand::seq::SliceRandom;

use super::*;
use crate::testing::{Marginal, make_column, rng};
use crate::{independence_test, measure, strength};

/// Columns of every kind, each following one hidden factor to some degree.
fn table(rows: usize, columns: usize, link: f64) -> Vec<Column<'static>> {
    let mut rng = rng(7);
    let factor: Vec<f64> = (0..rows).map(|_| rng.random()).collect();
    let column = |index: usize| {
        let marginal = Marginal::ALL[index % Marginal::ALL.len()];
        let mut values = marginal.draw(rows, &mut rng);
        values.sort_by(f64::total_cmp);
        let weight = link * rng.random::<f64>();
        let keys: Vec<f64> = factor.iter().map(|f| weight * f + rng.random::<f64>()).collect();
        let mut order: Vec<usize> = (0..rows).collect();
        order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
        let mut linked = vec![0.0; rows];
        order.iter().zip(values).for_each(|(&row, value)| linked[row] = value);
        make_column(marginal, linked, if index % 5 == 4 { 0.2 } else { 0.0 }, &mut rng)
    };
    (0..columns).map(column).collect()
}

fn top(top: Option<usize>) -> ScanOptions {
    ScanOptions { top, ..ScanOptions::default() }
}

#[test]
fn the_top_of_a_screened_scan_is_the_top_of_a_full_one() {
    // Many discoveries and few; short panels and several; one screen and repeated screens.
    for (rows, link, bounds_kept) in [(150, 4.0, BOUNDS_KEPT), (150, 4.0, 1), (700, 0.2, 1)] {
        let (columns, control) = (table(rows, 70, link), Control::default());
        let all = scan(&columns, &top(None), &control).unwrap();
        let some =
            scan_keeping(&columns, None, &top(Some(60)), &control, bounds_kept, None).unwrap();
        assert_eq!(
            (some.tested, some.untestable, some.findings.len()),
            (all.tested, all.untestable, 60)
        );
        assert_eq!(all.discoveries > 60, link > 1.0);
        for (found, expected) in some.findings.iter().zip(&all.findings) {
            assert_eq!(*expected, Finding { q_value: expected.q_value, ..found.clone() });
            assert!((0.99..1.01).contains(&(found.q_value / expected.q_value)));
        }
    }
}

#[test]
fn findings_are_ordered_and_agree_with_single_pairs() {
    let (columns, control) = (table(300, 14, 1.5), Control::default());
    for target in [None, Some(3)] {
        let options = ScanOptions { target, measures: Measure::ALL.to_vec(), ..top(None) };
        let found = scan(&columns, &options, &control).unwrap();
        assert_eq!(found.tested + found.untestable, if target.is_some() { 13 } else { 91 });
        let (discoveries, others) = found.findings.split_at(found.discoveries as usize);
        assert!(
            discoveries.is_sorted_by_key(|f| -f.strength)
                && discoveries.iter().all(|f| f.q_value <= 0.05)
        );
        assert!(others.is_sorted_by_key(|f| f.p_value) && others.iter().all(|f| f.q_value > 0.05));
        for finding in &found.findings {
            let (x, y) = (&columns[finding.x], &columns[finding.y]);
            let test = independence_test(x, y, Measure::Hgr, &control).unwrap();
            assert_eq!((test.n, test.p_value), (finding.n, Some(finding.p_value)));
            assert_eq!(strength(x, y, &control).unwrap(), Some(finding.strength));
            for (&name, value) in Measure::ALL.iter().zip(&finding.measures) {
                crate::testing::assert_close(
                    *value,
                    measure(x, y, name, &control).unwrap(),
                    1e-12,
                    name,
                );
            }
        }
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let columns = table(400, 90, 2.0);
    let run = |threads| {
        scan(
            &columns,
            &top(Some(200)),
            &Control { threads: NonZeroUsize::new(threads), ..Control::default() },
        )
    };
    assert_eq!(run(1), run(8));
}

#[test]
fn shuffled_columns_give_no_discovery() {
    let mut rng = rng(3);
    let mut columns = table(250, 120, 3.0);
    for column in &mut columns {
        match &mut column.values {
            crate::Values::Numeric(numbers) => numbers.offsets.to_mut().shuffle(&mut rng),
            crate::Values::Categorical(categories) => categories.codes.shuffle(&mut rng),
        }
    }
    assert_eq!(scan(&columns, &top(Some(5)), &Control::default()).unwrap().discoveries, 0);
}

#[test]
fn bad_options_and_cancellation_are_errors() {
    let (columns, control) = (table(20, 3, 0.0), Control::default());
    let message = |options| scan(&columns, &options, &control).unwrap_err().to_string();
    assert!(message(ScanOptions { target: Some(3), ..top(None) }).starts_with("target is 3"));
    assert!(message(ScanOptions { fdr: f64::NAN, ..top(None) }).starts_with("fdr is NaN"));
    assert_eq!(scan(&[], &top(None), &control).unwrap().tested, 0);
    assert!(scan(&columns, &top(Some(0)), &control).unwrap().findings.is_empty());
    control.progress.cancel();
    assert_eq!(message(top(None)), "cancelled");
}
