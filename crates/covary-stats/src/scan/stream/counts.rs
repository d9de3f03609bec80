//! The second pass: counting the rows into a table for each pair of a tile.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::table::{Outcome, Table};
use super::{Plan, keys};
use crate::hgr::Hgr;
use crate::simd::Isa;
use crate::{Column, Control, Error};

/// The mergeable counts of one tile of pairs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counts {
    tile: usize,
    rows: u64,
    tables: Vec<Table>,
    /// For each of the tile's axes and each of its bins, the rows and the sum of their values.
    sums: Vec<Vec<[f64; 2]>>,
    /// The position of each sampled row, and its cell on each axis that this tile samples.
    positions: Vec<u64>,
    sample: Vec<Vec<f64>>,
}

/// The tested pairs of some tiles.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tested {
    pub(super) pairs: Vec<([usize; 2], Outcome)>,
    pub(super) sample: Vec<(usize, Vec<f64>)>,
}

impl Plan {
    /// Returns a tile's counts of no rows.
    ///
    /// # Panics
    /// If there is no such tile.
    pub fn counts(&self, tile: usize) -> Counts {
        let (own, axes) = (&self.tiles[tile], &self.axes);
        Counts {
            tile,
            rows: 0,
            tables: own.pairs.iter().map(|&[x, y]| Table::new(&axes[x], &axes[y])).collect(),
            sums: own.axes.iter().map(|&at| vec![[0.0; 2]; axes[at].bins() + 1]).collect(),
            positions: Vec::new(),
            sample: vec![Vec::new(); own.sampled.len()],
        }
    }

    /// Counts a part whose first row has the position `first`. It has the tile's [`Plan::columns`].
    ///
    /// # Errors
    /// [`Error::LengthMismatch`], or cancellation.
    pub fn count(
        &self,
        counts: &mut Counts,
        columns: &[&Column],
        first: u64,
        control: &Control,
    ) -> Result<(), Error> {
        let (tile, rows) = (&self.tiles[counts.tile], Column::common_len(columns)?);
        let sources = self.columns(counts.tile);
        let column = |axis: usize| columns[sources.partition_point(|&at| at < self.source(axis))];
        let place = |axis: usize| tile.axes.partition_point(|&at| at < axis);
        control.install(|| {
            let code = |(&axis, sums): (&usize, &mut Vec<[f64; 2]>)| {
                let coded = self.axes[axis].code(column(axis));
                for (&bin, value) in coded.bins.iter().zip(&coded.values) {
                    let sum = &mut sums[usize::from(bin)];
                    *sum = [sum[0] + 1.0, sum[1] + value];
                }
                coded
            };
            let coded: Vec<_> = tile.axes.par_iter().zip(&mut counts.sums).map(code).collect();
            let keys = keys(control.seed, first, rows);
            let sampled = Vec::from_iter((0..rows).filter(|&row| keys[row] <= self.sampled_keys));
            counts.positions.extend(sampled.iter().map(|&row| first + row as u64));
            for (cells, &axis) in counts.sample.iter_mut().zip(&tile.sampled) {
                cells.extend(self.axes[axis].cells(column(axis), &coded[place(axis)], &sampled));
            }
            counts.rows += rows as u64;
            counts.tables.par_iter_mut().zip(&tile.pairs).try_for_each(|(table, &[x, y])| {
                control.check()?;
                table.add(&coded[place(x)], &coded[place(y)])
            })
        })
    }

    /// Tests a tile's pairs, once every row has been counted.
    ///
    /// # Errors
    /// [`Error::Changed`] if those are not the rows of the first pass, or cancellation.
    pub fn test(&self, counts: &Counts, control: &Control) -> Result<Tested, Error> {
        if counts.rows != self.rows {
            return Err(Error::Changed { before: self.rows, after: counts.rows });
        }
        let (tile, hgr) = (&self.tiles[counts.tile], Hgr::new(Isa::best()));
        let means =
            counts.sums.iter().map(|bins| bins.iter().map(|[rows, sum]| sum / rows).collect());
        let means: Vec<Vec<f64>> = means.collect();
        let means = |axis: usize| {
            self.axes[axis]
                .is_ordered()
                .then(|| &means[tile.axes.partition_point(|&at| at < axis)][..])
        };
        let outcomes = control.map(tile.pairs.len(), 1 << 16, |(), at| {
            let outcome =
                counts.tables[at].outcome(&hgr, tile.pairs[at].map(means), &self.options.measures);
            Some((tile.pairs[at], outcome?))
        })?;
        let mut order = Vec::from_iter(0..counts.positions.len());
        order.sort_unstable_by_key(|&at| counts.positions[at]);
        let sample = counts.sample.iter().map(|cells| order.iter().map(|&at| cells[at]).collect());
        let sample = tile.sampled.iter().copied().zip(sample).collect();
        Ok(Tested { pairs: outcomes.into_iter().flatten().collect(), sample })
    }
}

impl Counts {
    /// Takes in the same tile's counts of other rows.
    ///
    /// # Errors
    /// [`Error::Unmergeable`] for another tile.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        if (self.tile, self.tables.len()) != (other.tile, other.tables.len()) {
            return Err(Error::Unmergeable("they count different pairs"));
        }
        self.rows += other.rows;
        self.positions.extend(&other.positions);
        self.sample.iter_mut().zip(&other.sample).for_each(|(own, more)| own.extend(more));
        let sums =
            self.sums.iter_mut().flatten().flatten().zip(other.sums.iter().flatten().flatten());
        sums.for_each(|(own, more)| *own += more);
        self.tables.iter_mut().zip(&other.tables).try_for_each(|(own, more)| own.merge(more))
    }
}

impl Tested {
    /// Takes in the pairs of other tiles.
    pub fn merge(&mut self, other: Self) {
        self.pairs.extend(other.pairs);
        self.sample.extend(other.sample);
    }
}
