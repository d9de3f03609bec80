use super::spread::{Points, coordinates};
use super::{K, NEARER, digamma, is_classes};
use crate::prepare::{Prepared, Ranked};
use crate::testing::{Marginal, any_pair, assert_close, complete_rows, make_column, rng, seeded};
use crate::{Column, Control, Measure, measure};

fn mi(x: &Column, y: &Column) -> Option<f64> {
    measure(x, y, Measure::Mi, &Control::default()).unwrap()
}

/// Kraskov's estimate from all distances.
fn kraskov(points: &[[f64; 2]]) -> f64 {
    let terms = points.iter().map(|p| {
        let apart = |q: &[f64; 2], axis: usize| (p[axis] - q[axis]).abs();
        let mut distances: Vec<f64> = points.iter().map(|q| apart(q, 0).max(apart(q, 1))).collect();
        let reach = *distances.select_nth_unstable_by(K, f64::total_cmp).1 * NEARER;
        let nearer = |axis| points.iter().filter(|q| apart(q, axis) < reach).count();
        digamma(nearer(0)) + digamma(nearer(1))
    });
    digamma(K) + digamma(points.len()) - terms.sum::<f64>() / points.len() as f64
}

/// Ross's estimate from all distances.
fn ross(classes: &Ranked, numbers: &Ranked) -> Option<f64> {
    let (values, places) = (coordinates(numbers), super::spread::places_along(classes, numbers));
    let groups = classes.starts.windows(2).map(|span| &places[span[0] as usize..span[1] as usize]);
    let groups: Vec<&[u32]> = groups.filter(|group| group.len() > 1).collect();
    let (all, mut sum) = (groups.concat(), 0.0);
    for (group, &own) in groups.iter().flat_map(|group| group.iter().map(move |own| (group, own))) {
        let apart = |&other: &u32| (values[own as usize] - values[other as usize]).abs();
        let (k, mut distances) = (K.min(group.len() - 1), Vec::from_iter(group.iter().map(apart)));
        let reach = *distances.select_nth_unstable_by(k, f64::total_cmp).1 * NEARER;
        let nearer = all.iter().filter(|other| apart(other) < reach).count();
        sum += digamma(k) - digamma(group.len()) - digamma(nearer);
    }
    (!all.is_empty()).then(|| digamma(all.len()) + sum / all.len() as f64)
}

proptest::proptest! {
    #![proptest_config(seeded(200))]
    #[test]
    fn the_searches_equal_comparing_all_rows((x, y) in proptest::prop_oneof![any_pair(4..40), any_pair(40..700)]) {
        let (found, (x, y)) = (mi(&x, &y), complete_rows(&x, &y));
        let (x, y) = (Prepared::new(&x).ranked, Prepared::new(&y).ranked);
        let (x, y) = if is_classes(&y) { (y, x) } else { (x, y) };
        let freedom = x.distinct().saturating_sub(1) * y.distinct().saturating_sub(1);
        proptest::prop_assume!(!is_classes(&y) && x.len() > K && freedom > x.len() / super::ROWS_PER_CELL);
        let expected = if is_classes(&x) {
            ross(&x, &y)
        } else {
            let mut points = Points::default();
            let axes = if points.place(&x, &y) { [&y, &x] } else { [&x, &y] }.map(coordinates);
            let locate = |point: &[u32; 2]| [0, 1].map(|axis| axes[axis][point[axis] as usize]);
            Some(kraskov(&Vec::from_iter(points.sorted[0].iter().map(locate))))
        };
        assert_close(found, expected.map(|nats| nats.max(0.0)), 1e-12, "mi");
    }
}

#[test]
fn gaussian_pairs_give_the_closed_form_however_they_are_distorted() {
    let [x, noise] = [1, 2].map(|seed| Marginal::Normal.draw(10_000, &mut rng(seed)));
    for r in [0.0, 0.3, 0.6, 0.9_f64] {
        let y: Vec<f64> =
            x.iter().zip(&noise).map(|(x, e)| r * x + (1.0 - r * r).sqrt() * e).collect();
        let rounded = |values: &[f64]| Vec::from_iter(values.iter().map(|v| (v * 20.0).round()));
        let heavy = |values: &[f64]| Vec::from_iter(values.iter().map(|v| (4.0 * v).exp()));
        let stray = [&[1e200], &x[1..]].concat();
        for (x, y) in
            [(x.clone(), y.clone()), (rounded(&x), rounded(&y)), (heavy(&x), heavy(&y)), (stray, y)]
        {
            let found = mi(&Column::numeric("", x), &Column::numeric("", y));
            assert_close(found, Some(-0.5 * (1.0 - r * r).ln()), 0.02, r);
        }
    }
}

#[test]
fn independent_columns_of_any_kind_share_next_to_nothing() {
    let mut rng = rng(3);
    let mut column = |kind: Marginal| make_column(kind, kind.draw(4000, &mut rng), 0.0, &mut rng);
    for (a, b) in Marginal::ALL.into_iter().flat_map(|a| Marginal::ALL.map(|b| (a, b))) {
        let found = mi(&column(a), &column(b));
        // The neighbour estimates have a standard deviation of 0.012 here. Counting overstates by
        // half the degrees of freedom for each row.
        let tolerance = if a == b && a == Marginal::ManyCategories { 0.1 } else { 0.045 };
        assert_close(found, Some(0.0), tolerance, (a, b));
    }
}

#[test]
fn rare_labels_share_only_what_chance_does_not_explain() {
    let labels = |label: fn(u32) -> u32| {
        Column::categorical("", (0..30_000).map(|row| Some(label(row).to_string())))
    };
    let (pairs, others) = (labels(|row| row / 2), labels(|row| row % 15_000));
    assert_close(mi(&pairs, &others), Some(0.0), 1e-9, "unrelated");
    assert_close(mi(&pairs, &pairs), Some(15_000_f64.ln()), 1e-9, "copies");
    let fifty = Column::categorical("", (0..1000).map(|row| Some((row % 50).to_string())));
    assert_close(mi(&fifty, &fifty), Some(50_f64.ln()), 1e-9, "a sparse table");
}

#[test]
fn a_tied_column_tells_its_copy_its_entropy() {
    let thirty = Column::numeric("", Vec::from_iter((0..6000).map(|row| f64::from(row % 30))));
    assert_close(mi(&thirty, &thirty), Some(30_f64.ln()), 0.03, "entropy");
}
