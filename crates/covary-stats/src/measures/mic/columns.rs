//! The most informative columns for given rows, by dynamic programming.
//!
//! A column of `m` points, `c` of them in each row, *costs* `m ln m - Σ c ln c`: the uncertainty
//! about the row that it leaves. The information of a grid is what its columns save over a single
//! column, and the cheapest way to reach an edge with `l` columns extends one with `l - 1`.

use std::array::from_fn;

use super::clumps::Tally;
use super::terms::{BLOCK, Lanes, Terms};
use crate::simd::{Isa, min};
use crate::{Control, Error};

#[derive(Default)]
pub(super) struct Search {
    /// For each number of columns from 1 up, the least cost of the points before each edge.
    least: Vec<f64>,
    /// For each edge, the cost of a column from it to each edge of the current block.
    costs: Vec<Lanes>,
    informations: Vec<f64>,
}

impl Search {
    /// Returns the most nats that 2, 3, … columns capture, up to `columns` or one for each clump.
    #[inline(always)]
    pub fn informations(
        &mut self,
        tally: &Tally,
        columns: usize,
        terms: &Terms,
        isa: Isa,
        control: &Control,
    ) -> Result<&[f64], Error> {
        let last = tally.edges.len() - 1;
        let (columns, stride) = (columns.min(last), tally.edges.len().next_multiple_of(BLOCK));
        let counts = |edge: usize| &tally.counts[edge * tally.rows..][..tally.rows];
        let cost = |from: usize, to: usize| {
            let rows = counts(from).iter().zip(counts(to)).map(|(a, b)| terms.of(b - a));
            terms.of(tally.edges[to] - tally.edges[from]) - rows.sum::<f64>()
        };
        self.least.resize(columns * stride, 0.0);
        for (edge, least) in self.least[..stride].iter_mut().enumerate() {
            *least = cost(0, edge.min(last));
        }
        // The last column always ends at the last edge, so the blocks stop one column short.
        for start in (0..=last).step_by(BLOCK).take_while(|_| columns > 2) {
            control.check()?;
            self.price_block(tally, start, terms, isa);
            for column in 1..columns - 1 {
                let (before, after) = self.least.split_at_mut(column * stride);
                let least = extend(&before[(column - 1) * stride..], &self.costs);
                after[start..start + BLOCK].copy_from_slice(&least);
            }
        }

        let (layers, closing) = self.least.split_at_mut((columns - 1) * stride);
        (0..=last).for_each(|edge| closing[edge] = cost(edge, last));
        self.informations.clear();
        for layer in layers.chunks_exact(stride) {
            let totals = layer.iter().zip(&closing[..=last]).map(|(before, rest)| before + rest);
            let saved = closing[0] - totals.fold(f64::INFINITY, min);
            self.informations.push(saved / f64::from(tally.edges[last]));
        }
        Ok(&self.informations)
    }

    /// Prices the columns that end in the block of edges from `start`. One that would run
    /// backwards is empty and free, which is harmless since fewer points never cost more.
    #[inline(always)]
    fn price_block(&mut self, tally: &Tally, start: usize, terms: &Terms, isa: Isa) {
        let last = tally.edges.len() - 1;
        let ends: [usize; BLOCK] = from_fn(|lane| (start + lane).min(last));
        self.costs.clear();
        self.costs.resize(ends[BLOCK - 1] + 1, Lanes::default());
        for row in 0..tally.rows {
            let starts = tally.counts.chunks_exact(tally.rows).map(|counts| counts[row]);
            let ends = from_fn(|lane| tally.counts[ends[lane] * tally.rows + row]);
            terms.add(&mut self.costs, starts, &ends, -1.0, isa);
        }
        let ends = from_fn(|lane| tally.edges[ends[lane]]);
        terms.add(&mut self.costs, tally.edges.iter().copied(), &ends, 1.0, isa);
    }
}

/// Returns, for each lane, the least of `before[edge] + costs[edge]`.
#[inline(always)]
fn extend(before: &[f64], costs: &[Lanes]) -> [f64; BLOCK] {
    let step = |least: [f64; BLOCK], before: f64, costs: &Lanes| -> [f64; BLOCK] {
        from_fn(|lane| min(least[lane], before + costs.0[lane]))
    };
    // Two chains, so that each minimum need not wait for the one before.
    let (mut even, mut odd) = ([f64::INFINITY; BLOCK], [f64::INFINITY; BLOCK]);
    let (pairs, rest) = costs.as_chunks::<2>();
    for (before, costs) in before.as_chunks::<2>().0.iter().zip(pairs) {
        (even, odd) = (step(even, before[0], &costs[0]), step(odd, before[1], &costs[1]));
    }
    if let [rest] = rest {
        even = step(even, before[costs.len() - 1], rest);
    }
    from_fn(|lane| min(even[lane], odd[lane]))
}
