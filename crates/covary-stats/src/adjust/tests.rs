use std::num::NonZeroUsize;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::*;
use crate::testing::{Rng, any_pair, rng, seeded};
use crate::{Control, Finding, ScanOptions, scan_adjusted};

fn normal(rows: usize, rng: &mut Rng) -> Vec<f64> {
    (0..rows).map(|_| rng.sample(StandardNormal)).collect()
}

/// Scans 20 columns made from independent noise, except that the second's follows the first's.
/// Returns that pair, and the share of the others that are rejected at 0.05.
fn level(
    rows: usize,
    adjustment: &Adjustment,
    make: impl Fn(usize, Vec<f64>) -> Vec<f64>,
) -> (Finding, f64) {
    let mut rng = rng(1);
    let mut noise: Vec<Vec<f64>> = (0..20).map(|_| normal(rows, &mut rng)).collect();
    noise[1] = noise[0].iter().zip(&noise[1]).map(|(a, b)| 0.6 * a + 0.8 * b).collect();
    let columns = noise.into_iter().enumerate().map(|(at, e)| Column::numeric("", make(at, e)));
    let options = ScanOptions { measures: Vec::new(), ..ScanOptions::default() };
    let found = scan_adjusted(&Vec::from_iter(columns), adjustment, &options, &Control::default());
    let (planted, null): (Vec<_>, Vec<_>) =
        found.unwrap().findings.into_iter().partition(|pair| (pair.x, pair.y) == (0, 1));
    let rejected = null.iter().filter(|pair| pair.p_value <= 0.05).count();
    (planted[0].clone(), rejected as f64 / null.len() as f64)
}

fn check(rows: usize, adjustment: &Adjustment, make: impl Fn(usize, Vec<f64>) -> Vec<f64>) -> f64 {
    let (planted, rejected) = level(rows, adjustment, &make);
    assert!(planted.q_value < 0.01 && rejected < 0.075, "{planted:?}, {rejected}");
    assert!(level(rows, &Adjustment::default(), &make).1 > 0.3);
    planted.strength
}

fn counting(rows: usize, each: usize) -> Option<Column<'static>> {
    Some(Column::numeric("", Vec::from_iter((0..rows).map(|row| (row / each) as f64))))
}

#[test]
fn curves_of_given_columns_are_unrelated_and_a_direct_link_keeps_its_strength() {
    let (z, w) = (normal(600, &mut rng(2)), normal(600, &mut rng(3)));
    for weight in [0.0, 1.0] {
        let mut given = vec![Column::numeric("z", &z[..]), Column::numeric("w", &w[..])];
        given.truncate(1 + weight as usize);
        let curve = |at: usize, z: f64| [z * z, (2.0 * z).sin(), z.abs()][at % 3];
        let strength = check(600, &Adjustment { given, ..Default::default() }, |at, noise| {
            (0..600).map(|row| curve(at, z[row]) + weight * w[row] + 0.5 * noise[row]).collect()
        });
        assert!((0.45..0.7).contains(&strength), "{strength}");
    }
}

#[test]
fn independent_random_walks_are_unrelated_in_time() {
    let adjustment = Adjustment { time: counting(400, 1), ..Default::default() };
    check(400, &adjustment, |_, mut steps| {
        (1..400).for_each(|row| steps[row] += steps[row - 1]);
        steps
    });
}

#[test]
fn clusters_that_share_only_a_drift_are_unrelated() {
    let adjustment = Adjustment { cluster: counting(800, 8), ..Default::default() };
    check(800, &adjustment, |_, noise| {
        (0..800).map(|row| noise[row / 8] + 0.3 * (row % 8) as f64 + 0.2 * noise[row]).collect()
    });
}

#[test]
fn a_design_removes_its_terms_and_leaves_the_rest_orthogonal_to_them() {
    let mut rng = rng(4);
    let z: Vec<f64> = (0..300).map(|_| f64::from(rng.random_range(0..7))).collect();
    let group = Column::categorical("", (0..300).map(|row| Some(["a", "b", "c"][row % 3])));
    let given = [Ranked::from_numbers(&z), Prepared::new(&group).ranked];
    let design = Design::new(&[&given[0], &given[1]], 300, Detail::for_rows(300, 2));
    assert_eq!(design.parameters(), 7 * 3);
    let (noise, cell) = (normal(300, &mut rng), |row: usize| (z[row], row % 3));
    let mut residuals = noise.clone();
    design.remove(&mut residuals);
    for row in 0..300 {
        let mates = (0..300).filter(|&other| cell(other) == cell(row));
        let mean = mates.clone().map(|other| noise[other]).sum::<f64>() / mates.count() as f64;
        assert!((residuals[row] - (noise[row] - mean)).abs() < 1e-9);
    }
}

#[test]
fn whitening_recovers_the_innovations() {
    let steps = normal(2000, &mut rng(5));
    let mut series = steps.clone();
    (2..2000).for_each(|row| series[row] += 1.2 * series[row - 1] - 0.4 * series[row - 2]);
    whiten::whiten(&mut series, &[0, 2000]);
    assert!(dot(&series, &steps) / (dot(&series, &series) * dot(&steps, &steps)).sqrt() > 0.99);
}

#[test]
fn screening_threads_and_the_order_of_the_rows_change_nothing() {
    let (mut rng, rows) = (rng(6), 300);
    let (z, shared) = (normal(rows, &mut rng), normal(rows, &mut rng));
    let column = |at: usize| {
        let noise = normal(rows, &mut rng);
        let value = |row: usize| match at.is_multiple_of(4) && noise[row] > 1.0 {
            true => f64::NAN,
            false => z[row] + 0.1 * at as f64 * shared[row] + noise[row],
        };
        Column::numeric("", Vec::from_iter((0..rows).map(value)))
    };
    let columns: Vec<Column> = (0..14).map(column).collect();
    let run = |order: &[u32], top, threads| {
        let adjustment = Adjustment {
            given: vec![Column::numeric("", &z[..]).take_rows(order)],
            time: counting(rows, 1).map(|time| time.take_rows(order)),
            cluster: None,
        };
        let columns = Vec::from_iter(columns.iter().map(|column| column.take_rows(order)));
        let control = Control { threads: NonZeroUsize::new(threads), ..Control::default() };
        let found = scan_adjusted(
            &columns,
            &adjustment,
            &ScanOptions { top, ..Default::default() },
            &control,
        );
        let best = found.unwrap().findings.into_iter().take(10);
        Vec::from_iter(best.map(|pair| (pair.x, pair.y, pair.n, pair.strength, pair.p_value)))
    };
    let (forward, mixed): (Vec<u32>, Vec<u32>) = (0..300).map(|row| (row, row * 7 % 300)).unzip();
    assert_eq!(run(&forward, None, 1), run(&mixed, Some(10), 8));
}

proptest::proptest! {
    #![proptest_config(seeded(300))]
    #[test]
    fn any_columns_in_any_roles_give_numbers_in_range(
        (x, y) in any_pair(60..61), (z, w) in any_pair(60..61), rows in 0..60_u32, roles in 0..16,
    ) {
        let [x, y, z, w] = [x, y, z, w].map(|c| c.take_rows(&Vec::from_iter(0..rows)));
        let role = |bit: i32, column: &Column<'static>| (roles >> bit & 1 == 1).then(|| column.clone());
        let time = role(3, &z).filter(|z| matches!(z.values, Values::Numeric(_)));
        let given = role(0, &z).into_iter().chain(role(1, &w)).collect();
        let adjustment = Adjustment { given, cluster: role(2, &w), time };
        let options = ScanOptions { explain: true, fdr: 0.999, ..Default::default() };
        let found = scan_adjusted(&[x, y, z, w], &adjustment, &options, &Control::default());
        for pair in found.unwrap().findings {
            assert!((0.0..=1.0).contains(&pair.strength) && (0.0..=1.0).contains(&pair.p_value));
        }
    }
}
