use super::clumps::{Layout, Tally};
use super::columns::Search;
use super::terms::Terms;
use crate::prepare::Prepared;
use crate::simd::Isa;
use crate::testing::{any_pair, assert_close, complete_rows, seeded};
use crate::{Column, Control, Error, Measure, measure};

/// Returns the most information that 2 to `columns` columns hold, by the plain recurrence.
fn by_recurrence(tally: &Tally, columns: usize) -> Vec<f64> {
    let (last, count) = (tally.edges.len() - 1, |e: usize, r| tally.counts[e * tally.rows + r]);
    let entropy = |from: usize, to: usize| -> f64 {
        let all = f64::from(tally.edges[to] - tally.edges[from]);
        let rows = (0..tally.rows).map(|row| f64::from(count(to, row) - count(from, row)));
        rows.filter(|&c| c > 0.0).map(|c| c * (all / c).ln()).sum()
    };
    let mut least: Vec<f64> = (0..=last).map(|to| entropy(0, to)).collect();
    let layer = |_| {
        let best =
            |to| (0..=to).map(|from| least[from] + entropy(from, to)).fold(f64::MAX, f64::min);
        least = (0..=last).map(best).collect();
        (entropy(0, last) - least[last]) / f64::from(tally.edges[last])
    };
    (2..=columns.min(last)).map(layer).collect()
}

proptest::proptest! {
    #![proptest_config(seeded(200))]
    #[test]
    fn the_search_equals_the_plain_recurrence((x, y) in any_pair(10..600), rows in 2..9_usize, columns in 2..7_usize) {
        let (x, y) = complete_rows(&x, &y);
        let (x, y) = (Prepared::new(&x).ranked, Prepared::new(&y).ranked);
        let mut terms = Terms::default();
        terms.cover(x.len().max(1));
        let (mut tally, mut search) = (Tally::default(), Search::default());
        tally.count(&Layout::new(&x, &y), rows, 15 * columns);
        assert!(tally.rows <= rows && tally.edges.len() <= 15 * columns + 1);
        let expected = by_recurrence(&tally, columns);
        for isa in Isa::available() {
            let found = search.informations(&tally, columns, &terms, isa, &Control::default()).unwrap();
            assert_eq!(found.len(), expected.len());
            found.iter().zip(&expected).for_each(|(&a, &b)| assert_close(Some(a), Some(b), 1e-12, isa));
        }
    }
}

#[test]
fn a_noiseless_wave_scores_one() {
    let x: Vec<f64> = (0..1000).map(f64::from).collect();
    let y = Column::numeric("", Vec::from_iter(x.iter().map(|x| (x / 37.0).sin())));
    let found = measure(&Column::numeric("", x), &y, Measure::Mic, &Control::default());
    assert_close(found.unwrap(), Some(1.0), 1e-12, "mic");
}

#[test]
fn one_long_pair_can_be_cancelled_midway() {
    // Uncancelled, this pair takes minutes.
    let column =
        |step: u64| Vec::from_iter((0..1_000_000).map(|row| (row * step % 999_983) as f64));
    let (x, y) = (Column::numeric("", column(1)), Column::numeric("", column(618_034)));
    let control = Control::default();
    std::thread::scope(|scope| {
        let work = scope.spawn(|| measure(&x, &y, Measure::Mic, &control));
        std::thread::sleep(std::time::Duration::from_millis(300));
        control.progress.cancel();
        assert_eq!(work.join().unwrap(), Err(Error::Cancelled));
    });
}
