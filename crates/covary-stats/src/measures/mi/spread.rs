//! Spreading tied values apart, since nearest neighbours mean nothing among equal points.
//!
//! Each value moves by a tiny amount of noise that is unrelated to the other column, which leaves
//! the mutual information as it was. The noise is dealt to the rows in the order of their values,
//! never in the order in which they came.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use statrs::function::erf::erf_inv;

use crate::null::compare_margins;
use crate::prepare::Ranked;

/// How far a value can move, as a share of the distance to the nearest other value.
const NOISE: f64 = 1e-6;
/// The same for tied values, whose slots must stay wider than the margin that `NEARER` leaves.
const TIE_NOISE: f64 = 1e-4;
/// A column is wild if its standard deviation is this many times the middle half of its levels.
const WILD: f64 = 5.0;

/// Returns the column's values in standard deviations, strictly ascending.
///
/// A wild column gives its normal scores, which hold the same information. Its outliers would
/// otherwise squeeze the other rows so close together that no dependence among them could show.
pub(super) fn coordinates(column: &Ranked) -> Vec<f64> {
    let mut values = column.scaled_values();
    let quartiles = values[values.len() * 3 / 4] - values[values.len() / 4];
    if deviation(column, &values) > WILD * quartiles {
        let n = column.len() as f64;
        values = column.centred_ranks().iter().map(|rank| erf_inv(2.0 * rank / n)).collect();
    }
    let scale = deviation(column, &values).recip();

    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut coordinates = Vec::with_capacity(column.len());
    let (mut gap_below, mut last) = (f64::INFINITY, f64::MIN);
    for (level, (&value, count)) in values.iter().zip(column.counts().map(f64::from)).enumerate() {
        let gap_above = values.get(level + 1).map_or(f64::INFINITY, |next| next - value);
        // Each tied row gets a slot, and a random place in it. Lone values move too, or evenly
        // spaced ones would tie in their distances.
        let noise = if count > 1.0 { TIE_NOISE } else { NOISE };
        let slot = noise * gap_below.min(gap_above) / count;
        for index in 0..count as u32 {
            let moved = scale * (value + slot * (f64::from(index) + rng.random::<f64>()));
            last = if moved > last { moved } else { last.next_up() };
            coordinates.push(last);
        }
        gap_below = gap_above;
    }
    coordinates
}

fn deviation(column: &Ranked, values: &[f64]) -> f64 {
    let n = column.len() as f64;
    let weighted = || values.iter().zip(column.counts().map(f64::from));
    let mean = weighted().map(|(value, count)| count * value).sum::<f64>() / n;
    (weighted().map(|(value, count)| count * (value - mean).powi(2)).sum::<f64>() / n).sqrt()
}

/// The rows as points: each row's place among the coordinates of the two columns.
#[derive(Default)]
pub(super) struct Points {
    /// The points by ascending first place, and by ascending second place.
    pub sorted: [Vec<[u32; 2]>; 2],
}

impl Points {
    /// Places the rows, and returns whether `y` became the first column. The outcome is the same
    /// whichever way round the columns are given.
    pub fn place(&mut self, x: &Ranked, y: &Ranked) -> bool {
        let [by_first, by_second] = &mut self.sorted;
        by_first.clear();
        let mut swapped = false;
        if x.has_ties() || y.has_ties() {
            let order =
                compare_margins(x, y).then_with(|| levels_along(x, y).cmp(&levels_along(y, x)));
            swapped = order.is_gt();
            let (x, y) = if swapped { (y, x) } else { (x, y) };
            by_first.extend((0..).zip(places_along(x, y)).map(<[u32; 2]>::from));
        } else {
            by_first.extend((0..).zip(x.order()).map(|(at, &row)| [at, y.levels[row as usize]]));
        }
        by_second.resize(by_first.len(), [0; 2]);
        by_first.iter().for_each(|&point| by_second[point[1] as usize] = point);
        swapped
    }
}

/// Returns the levels of `y`, with the rows sorted by `x` and then by `y`.
fn levels_along(x: &Ranked, y: &Ranked) -> Vec<u32> {
    let (mut next, mut levels) = (x.starts.clone(), vec![0; x.len()]);
    for &row in y.order() {
        let slot = &mut next[x.levels[row as usize] as usize];
        levels[*slot as usize] = y.levels[row as usize];
        *slot += 1;
    }
    levels
}

/// Returns the rows' places in `y`, by ascending `x`, with the ties of each broken at random.
pub(super) fn places_along(x: &Ranked, y: &Ranked) -> Vec<u32> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut shuffle_ties = |column: &Ranked, entries: &mut [u32]| {
        for span in column.starts.windows(2).filter(|span| span[1] - span[0] > 1) {
            entries[span[0] as usize..span[1] as usize].shuffle(&mut rng);
        }
    };
    let mut places = levels_along(x, y);
    if y.has_ties() {
        let (mut next, mut dealt): (_, Vec<u32>) =
            (y.starts.clone(), (0..y.len() as u32).collect());
        shuffle_ties(y, &mut dealt);
        for place in &mut places {
            let slot = &mut next[*place as usize];
            *place = dealt[*slot as usize];
            *slot += 1;
        }
    }
    if !super::is_classes(x) {
        shuffle_ties(x, &mut places);
    }
    places
}
