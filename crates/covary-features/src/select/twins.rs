//! Columns that are nearly equal, such as a start and an end, whose difference may be what matters.

use covary_stats::{Column, Values};
use rayon::prelude::*;

use super::basis::{Basis, products};
use super::model::Term;
use crate::rows::{rng, sample};

/// The rows on which twins are told, and the correlation of their ranks there.
const ROWS: usize = 256;
const ALIKE: f64 = 0.95;
/// The columns that are compared, and how many of them at a time.
const COLUMNS: usize = 4096;
const TILE: usize = 256;

/// Returns a term for the difference between each column and its nearest twin, if it has one.
pub(super) fn differences(
    columns: &[Column],
    bases: &[Basis],
    by_merit: &[usize],
    seed: u64,
) -> Vec<Term> {
    let is_numeric = |at: &usize| bases[*at].ordered && bases[*at].width() > 1;
    let numeric: Vec<usize> = by_merit.iter().copied().filter(is_numeric).take(COLUMNS).collect();
    let Some(first) = numeric.first() else { return Vec::new() };
    let rows = sample(bases[*first].rows, ROWS, &mut rng(seed, 2));
    let unit = |&at: &usize| {
        let own = || rows.iter().map(|&row| bases[at].functions[row]);
        let length = own().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        Vec::from_iter(own().map(|value| value / length))
    };
    let trends: Vec<f32> = numeric.iter().flat_map(unit).collect();
    let tiles = trends.par_chunks(TILE * rows.len()).enumerate();
    let nearest = tiles.flat_map_iter(|(tile, own)| {
        let (alike, numeric) = (products(&trends, own, rows.len()), &numeric);
        (0..alike.ncols()).filter_map(move |at| {
            let (own, alike) = (tile * TILE + at, alike.col_as_slice(at));
            let twins = (0..alike.len()).filter(|&other| other != own && alike[other] > ALIKE);
            let twin = twins.max_by(|&a, &b| alike[a].total_cmp(&alike[b]))?;
            Some([numeric[own.min(twin)], numeric[own.max(twin)]])
        })
    });
    let mut pairs: Vec<[usize; 2]> = nearest.collect();
    pairs.sort_unstable();
    pairs.dedup();
    let term = |pair: [usize; 2]| {
        let difference = Column::numeric("", difference(pair.map(|at| &columns[at]))?);
        let functions = Basis::of(&difference, 0, &[]).leading(1).to_vec();
        (!functions.is_empty()).then(|| Term { columns: pair.to_vec(), functions })
    };
    pairs.into_par_iter().filter_map(term).collect()
}

/// Returns `x − y`, if their spreads are alike enough for one unit.
fn difference(pair: [&Column; 2]) -> Option<Vec<f64>> {
    let [Values::Numeric(x), Values::Numeric(y)] = pair.map(|column| &column.values) else {
        return None;
    };
    let difference: Vec<f64> = x.offsets.iter().zip(&*y.offsets).map(|(x, y)| x - y).collect();
    let spread = |values: &[f64]| {
        let present = || values.iter().filter(|value| value.is_finite());
        let mean = present().sum::<f64>() / present().count() as f64;
        present().map(|value| (value - mean).powi(2)).sum::<f64>()
    };
    let (apart, whole) = (spread(&difference), spread(&x.offsets));
    // Less than this is rounding.
    (apart < 0.2 * whole && apart > 1e-20 * whole).then_some(difference)
}
