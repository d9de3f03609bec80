//! One column of a pair as a few *points*, between which its transformations are interpolated.

use faer::Mat;
use statrs::distribution::{ContinuousCDF, Normal};

use super::transform::{Domain, Transform, locate};
use crate::hgr::keep_commonest;
use crate::prepare::Ranked;
use crate::{Column, Error, Values};

/// Points at equal steps of rank, which resolve the bulk, and of normal score, for the tails.
const BY_RANK: usize = 192;
const BY_SCORE: usize = 64;
/// A numeric column with at most this many values gets a free value at each, like a category.
const FEW_VALUES: usize = 12;
/// Categories kept apart; any rarer ones are pooled.
const MOST_CATEGORIES: usize = 1024;
/// The numbers of spline pieces to try.
const PIECES: [usize; 7] = [1, 2, 4, 8, 16, 32, 64];
const ROWS_PER_PIECE: usize = 8;

pub(super) struct Axis {
    domain: Domain,
    /// Each point's normal score, or its index if any function of the points is allowed.
    scores: Vec<f64>,
    free: bool,
    /// For each row, the point before it and how far it lies towards the next.
    rows: Vec<(usize, f64)>,
}

impl Axis {
    /// `ranked` is `column` over the rows that `other` holds too.
    pub fn new(column: &Column, other: &Column, ranked: &Ranked) -> Result<Self, Error> {
        if ranked.distinct() < 2 {
            return Err(Error::Constant { name: column.name.clone(), rows: ranked.len() });
        }
        let indices = |count: usize| (0..count).map(|index| index as f64).collect();
        match &column.values {
            Values::Categorical(categories) => {
                let (points, counts) = if ranked.is_nominal() {
                    keep_commonest(ranked.counts(), 1, MOST_CATEGORIES)
                } else {
                    (vec![0, 1], vec![0; 2])
                };
                let complete = (0..column.len()).filter(|&row| column.has(row) && other.has(row));
                let mut levels = vec![(String::new(), 0); ranked.distinct()];
                for (row, &level) in complete.zip(&ranked.levels) {
                    let entry = &mut levels[level as usize];
                    entry.0.clone_from(&categories.levels[categories.codes[row] as usize]);
                    entry.1 = usize::from(points[level as usize]);
                }
                let rows =
                    ranked.levels.iter().map(|&level| (levels[level as usize].1, 0.0)).collect();
                levels.sort_unstable();
                Ok(Self {
                    domain: Domain::Levels(levels),
                    scores: indices(counts.len()),
                    free: true,
                    rows,
                })
            }
            Values::Numeric(numbers) => {
                let free = ranked.distinct() <= FEW_VALUES && ranked.len() >= 3 * ranked.distinct();
                let levels =
                    if free { (0..ranked.distinct()).collect() } else { point_levels(ranked) };
                let points: Vec<f64> = levels.iter().map(|&level| ranked.values[level]).collect();
                let score = |&level: &usize| {
                    let twice_rank =
                        f64::from(ranked.starts[level]) + f64::from(ranked.starts[level + 1]);
                    Normal::standard().inverse_cdf(twice_rank / (2.0 * ranked.len() as f64))
                };
                let scores =
                    if free { indices(points.len()) } else { levels.iter().map(score).collect() };
                let places: Vec<_> =
                    ranked.values.iter().map(|&value| locate(&points, value)).collect();
                let domain = Domain::Numbers { origin: numbers.origin, points };
                Ok(Self { domain, scores, free, rows: ranked.by_row(&places) })
            }
        }
    }

    /// Returns the bases to choose from: a row for each function, and a column for each point.
    pub fn bases(&self, components: usize) -> Vec<Mat<f64>> {
        let points = self.scores.len();
        if self.free {
            return vec![Mat::identity(points, points)];
        }
        let most = (self.rows.len() / ROWS_PER_PIECE).clamp(1, points - 1);
        let mut sizes: Vec<usize> =
            PIECES.iter().map(|&pieces| pieces.max(components).min(most)).collect();
        sizes.dedup();
        let hats = |pieces: usize| {
            let knots: Vec<f64> = (0..=pieces)
                .map(|knot| self.scores[(knot * (points - 1) + pieces / 2) / pieces])
                .collect();
            let mut hats = Mat::zeros(pieces + 1, points);
            for (point, &score) in self.scores.iter().enumerate() {
                weights(locate(&knots, score))
                    .for_each(|(knot, weight)| hats[(knot, point)] = weight);
            }
            hats
        };
        sizes.into_iter().map(hats).collect()
    }

    /// Returns the covariance of a centred function with the order of the points.
    pub fn trend(&self, function: &[f64]) -> f64 {
        self.rows.iter().map(|&(point, _)| function[point] * self.scores[point]).sum()
    }

    pub fn into_transform(self, functions: Vec<Vec<f64>>) -> Transform {
        Transform { domain: self.domain, functions }
    }

    /// Returns the mean product of each point's weight with that of each of the other's points.
    pub fn products(&self, other: &Self) -> Mat<f64> {
        let mut products = Mat::zeros(self.scores.len(), other.scores.len());
        let share = (self.rows.len() as f64).recip();
        for (&place, &other_place) in self.rows.iter().zip(&other.rows) {
            for (i, a) in weights(place) {
                weights(other_place).for_each(|(j, b)| products[(i, j)] += a * b * share);
            }
        }
        products
    }
}

/// Returns the one or two points that a place draws on, with their weights.
pub(super) fn weights((point, part): (usize, f64)) -> impl Iterator<Item = (usize, f64)> {
    [(point, 1.0 - part), (point + 1, part)].into_iter().filter(|&(_, weight)| weight > 0.0)
}

/// Chooses at least two levels as points. In a long column the most extreme rows lie beyond them,
/// since a function free to follow those few could correlate on them alone.
fn point_levels(ranked: &Ranked) -> Vec<usize> {
    let (n, normal) = (ranked.len() as f64, Normal::standard());
    let outside = (n.sqrt() / 30.0).max(0.5) / n;
    let reach = -normal.inverse_cdf(outside);
    let by_score =
        (0..=BY_SCORE).map(|step| normal.cdf(reach * (2.0 * step as f64 / BY_SCORE as f64 - 1.0)));
    let by_rank = (1..BY_RANK).map(|step| step as f64 / BY_RANK as f64);
    let level = |share: f64| ranked.starts[1..].partition_point(|&end| f64::from(end) <= share * n);
    let mut levels: Vec<usize> = by_score.chain(by_rank).map(level).collect();
    levels.sort_unstable();
    levels.dedup();
    if levels.len() < 2 { vec![0, ranked.distinct() - 1] } else { levels }
}
