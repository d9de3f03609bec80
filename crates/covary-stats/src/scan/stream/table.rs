//! One pair's counts, and the test and the measures that follow from them.

use serde::{Deserialize, Serialize};

use super::axis::{Axis, Coded};
use crate::hgr::Hgr;
use crate::simd::{Isa, sum_terms};
use crate::{Error, Measure};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Table {
    /// With x varying fastest, and a last row and column for gaps.
    counts: Vec<u32>,
    width: usize,
    rows: u64,
    /// Over the complete rows, the sums of 1, x, y, x², y² and xy.
    sums: [f64; 6],
}

/// What a table shows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Outcome {
    pub n: u64,
    pub ln_p: f64,
    pub strength: f64,
    pub measures: Vec<Option<f64>>,
}

/// The bins of one column that the complete rows use.
struct Side {
    totals: Vec<u32>,
    /// The mean value in each, if there is an order.
    means: Option<Vec<f64>>,
}

impl Table {
    pub fn new(x: &Axis, y: &Axis) -> Self {
        Self { counts: vec![0; Self::cells(x, y)], width: x.bins() + 1, rows: 0, sums: [0.0; 6] }
    }

    pub fn cells(x: &Axis, y: &Axis) -> usize {
        (x.bins() + 1) * (y.bins() + 1)
    }

    pub fn add(&mut self, x: &Coded, y: &Coded) -> Result<(), Error> {
        self.count(&x.bins, &y.bins)?;
        if !x.values.is_empty() && !y.values.is_empty() {
            self.add_sums(Isa::best().run(
                #[inline(always)]
                || {
                    sum_terms(&x.values, &y.values, |x, y| {
                        let whole = !(x + y).is_nan();
                        let (x, y) = if whole { (x, y) } else { (0.0, 0.0) };
                        [f64::from(whole), x, y, x * x, y * y, x * y]
                    })
                },
            ));
        }
        Ok(())
    }

    /// Does as [`Table::add`], but leaves out the sums that Pearson's correlation needs.
    pub fn count(&mut self, x: &[u16], y: &[u16]) -> Result<(), Error> {
        self.make_room(x.len() as u64, x.len() as u64)?;
        let (counts, width) = (&mut self.counts[..], self.width);
        for (&x, &y) in x.iter().zip(y) {
            counts[usize::from(y) * width + usize::from(x)] += 1;
        }
        Ok(())
    }

    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        self.make_room(other.rows, other.fullest())?;
        self.counts.iter_mut().zip(&other.counts).for_each(|(own, more)| *own += more);
        self.add_sums(other.sums);
        Ok(())
    }

    /// Returns `None` if a column is constant on the complete rows. `means` holds the mean value in
    /// each bin of a column that has an order.
    pub fn outcome(
        &self,
        hgr: &Hgr,
        means: [Option<&[f64]>; 2],
        measures: &[Measure],
    ) -> Option<Outcome> {
        let (width, height) = (self.width - 1, self.counts.len() / self.width - 1);
        let rows = || self.counts.chunks_exact(self.width).take(height).map(|row| &row[..width]);
        let n: u64 = rows().flatten().map(|&count| u64::from(count)).sum();
        // The test counts rows in 31 bits. Fewer rows in the same proportions only raise its p-value.
        let scale = (2e9 / n as f64).min(1.0);
        let scaled = |&count: &u32| (f64::from(count) * scale + 0.5) as u32;
        let mut totals = [vec![0; width], vec![0; height]];
        for (y, row) in rows().enumerate() {
            for (x, count) in row.iter().map(scaled).enumerate() {
                (totals[0][x], totals[1][y]) = (totals[0][x] + count, totals[1][y] + count);
            }
        }
        let used =
            totals.each_ref().map(|own| Vec::from_iter((0..own.len()).filter(|&at| own[at] > 0)));
        if used.iter().any(|used| used.len() < 2) {
            return None;
        }
        let cell = |x: usize, y: usize| scaled(&self.counts[y * self.width + x]);
        let counts: Vec<u32> =
            used[1].iter().flat_map(|&y| used[0].iter().map(move |&x| cell(x, y))).collect();
        let [x, y] = [0, 1].map(|side| Side {
            totals: used[side].iter().map(|&at| totals[side][at]).collect(),
            means: means[side].map(|means| used[side].iter().map(|&at| means[at]).collect()),
        });
        let nominal = [&x, &y].map(|side| side.means.is_none() && side.totals.len() > 2);
        let verdict = hgr.of_table(&counts, [&x.totals, &y.totals], nominal)?;
        let ordered = x.means.is_some() && y.means.is_some();
        let measure = |measure: &Measure| match measure {
            Measure::Pearson => ordered.then(|| correlation(self.sums))?,
            Measure::Spearman => ordered.then(|| spearman(&counts, &x, &y))?,
            Measure::Hgr => Some(verdict.maximal_correlation),
            _ => dcor(&counts, &x, &y),
        };
        let measures = measures.iter().map(measure).collect();
        Some(Outcome { n, ln_p: verdict.ln_p, strength: verdict.strength, measures })
    }

    fn add_sums(&mut self, sums: [f64; 6]) {
        self.sums.iter_mut().zip(sums).for_each(|(own, more)| *own += more);
    }

    fn fullest(&self) -> u64 {
        self.counts.iter().max().map_or(0, |&count| count.into())
    }

    /// Checks that no cell can overflow with `rows` more, of which at `most` so many share a cell.
    fn make_room(&mut self, rows: u64, most: u64) -> Result<(), Error> {
        self.rows += rows;
        if self.rows > u32::MAX.into() && self.fullest() + most > u32::MAX.into() {
            return Err(Error::invalid("the rows with one pair of values", "over 2^32", "fewer"));
        }
        Ok(())
    }
}

fn correlation([n, x, y, xx, yy, xy]: [f64; 6]) -> Option<f64> {
    let spread = (xx - x * x / n).sqrt() * (yy - y * y / n).sqrt();
    (spread > 0.0).then(|| ((xy - x * y / n) / spread).clamp(-1.0, 1.0))
}

/// Takes the rows of a bin as tied.
fn spearman(counts: &[u32], x: &Side, y: &Side) -> Option<f64> {
    let ranks = [x, y].map(|side| {
        let mut below = -f64::from(side.totals.iter().sum::<u32>()) / 2.0;
        let middle = |&rows: &u32| {
            below += f64::from(rows);
            below - f64::from(rows) / 2.0
        };
        Vec::from_iter(side.totals.iter().map(middle))
    });
    let mut sums = [0.0; 6];
    for (row, y) in counts.chunks_exact(ranks[0].len()).zip(&ranks[1]) {
        let own = sum_terms(row, &ranks[0], |rows, x| {
            [1.0, x, *y, x * x, y * y, x * y].map(|t| t * f64::from(rows))
        });
        sums.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
    }
    correlation(sums)
}

/// Takes the rows of a bin as lying at its mean.
fn dcor(counts: &[u32], x: &Side, y: &Side) -> Option<f64> {
    let own = |side: &Side| {
        distance_covariance(side, side, |i, j| if i == j { side.totals[i] } else { 0 })
    };
    let spread = own(x).sqrt() * own(y).sqrt();
    let shared = distance_covariance(x, y, |i, j| counts[j * x.totals.len() + i]);
    (spread > 0.0).then(|| (shared / spread).sqrt().min(1.0))
}

/// A distance is a weighted sum of squared differences of indicators: of `value ≤ s` for numbers,
/// and of each level otherwise. So this is a weighted sum of the indicators' squared covariances.
fn distance_covariance(x: &Side, y: &Side, count: impl Fn(usize, usize) -> u32) -> f64 {
    let n = f64::from(x.totals.iter().sum::<u32>());
    let weight = |side: &Side, at: usize| match &side.means {
        Some(means) => means.get(at + 1).map_or(0.0, |next| (next - means[at]).max(0.0)),
        None => 0.5,
    };
    let [x_carry, y_carry] = [x, y].map(|side| f64::from(side.means.is_some()));
    let (mut covariances, mut sum) = (vec![0.0; x.totals.len()], 0.0);
    for (j, &y_rows) in y.totals.iter().enumerate() {
        let (mut along, mut squares) = (0.0, 0.0);
        for (i, covariance) in covariances.iter_mut().enumerate() {
            let expected = f64::from(x.totals[i]) * f64::from(y_rows) / n;
            along = along * x_carry + (f64::from(count(i, j)) - expected) / n;
            *covariance = *covariance * y_carry + along;
            squares += weight(x, i) * *covariance * *covariance;
        }
        sum += weight(y, j) * squares;
    }
    sum
}
