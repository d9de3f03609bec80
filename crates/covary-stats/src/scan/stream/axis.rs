//! A column's bins, which are the same for every part.

use std::collections::HashMap;

use super::Margin;
use crate::column::label_order;
use crate::hgr::by_rank;
use crate::prepare::Ranked;
use crate::simd::Isa;
use crate::{Categories, Column, Numbers, Unit, Values};

/// The levels that keep a bin of their own. One more holds the others.
const MOST_LEVELS: usize = 1022;
const GROUP: usize = 16;
const EDGES: usize = GROUP * GROUP - 1;

pub(super) enum Axis {
    Numbers {
        /// Where each bin but the first starts, and then infinity.
        edges: Box<[f64; EDGES + 1]>,
        origin: i128,
        unit: Unit,
        /// A value is halved, less the first of these, times the second. It is then within ±1.
        scaling: [f64; 2],
    },
    /// In the order of their labels.
    Levels(Vec<String>),
    /// Whether another column has a gap.
    Mark,
}

/// Some rows of a column.
pub(super) struct Coded {
    /// A gap's bin is one past the last.
    pub bins: Vec<u16>,
    /// The scaled values, with NaN for a gap. Empty if there is no order.
    pub values: Vec<f64>,
}

impl Axis {
    pub fn of(margin: &Margin) -> Self {
        let Some(spread) = &margin.numbers else {
            let mut levels: Vec<String> =
                margin.commonest().into_iter().take(MOST_LEVELS).map(|own| own.0.clone()).collect();
            levels.sort_by(|a, b| label_order(a).cmp(&label_order(b)));
            return Self::Levels(levels);
        };
        let sample = Ranked::from_numbers(&spread.sample());
        let (bins, counts) = by_rank(&sample);
        let mut starts = Vec::new();
        for (level, (&value, count)) in sample.values.iter().zip(sample.counts()).enumerate() {
            // A common value is fenced on both sides, since the sample may lack its rare neighbours.
            let is_common = count as usize * EDGES >= 3 * sample.len()
                && count == counts[usize::from(bins[level])];
            let is_first = level > 0 && bins[level] != bins[level - 1];
            starts.extend((is_first || is_common).then_some(value));
            starts.extend(is_common.then(|| value.next_up()));
        }
        starts.dedup();
        // Where the sample is the whole column, the fences are of no use.
        if sample.len() as u64 == margin.rows - margin.gaps {
            starts = (1..bins.len())
                .filter(|&at| bins[at] != bins[at - 1])
                .map(|at| sample.values[at])
                .collect();
        }
        let mut edges = Box::new([f64::INFINITY; EDGES + 1]);
        edges[..EDGES].iter_mut().zip(starts).for_each(|(edge, start)| *edge = start);
        let middle = sample.values
            [sample.starts.partition_point(|&at| at as usize <= sample.len() / 2) - 1]
            / 2.0;
        let reach = (spread.range[1] / 2.0 - middle).max(middle - spread.range[0] / 2.0);
        let scaling = [middle, reach.max(f64::MIN_POSITIVE).recip()];
        Self::Numbers { edges, origin: spread.origin, unit: spread.unit, scaling }
    }

    /// Returns the number of bins, without that of the gaps.
    pub fn bins(&self) -> usize {
        match self {
            Self::Numbers { edges, .. } => 1 + edges.partition_point(|edge| edge.is_finite()),
            Self::Levels(levels) => levels.len() + 1,
            Self::Mark => 2,
        }
    }

    pub fn is_ordered(&self) -> bool {
        !matches!(self, Self::Levels(levels) if levels.len() > 2)
    }

    /// Returns whether a column has levels that share a bin.
    pub fn pools(margin: &Margin) -> bool {
        margin.levels.len() > MOST_LEVELS
    }

    pub fn code(&self, column: &Column) -> Coded {
        let (bins, gap) = (self.locate(column), self.bins() as u16);
        let values = match (self, &column.values) {
            (Self::Numbers { origin, scaling: [middle, scale], .. }, Values::Numeric(own)) => {
                let scaled =
                    |v: &f64| if v.is_finite() { (v / 2.0 - middle) * scale } else { f64::NAN };
                own.offsets_from(*origin).iter().map(scaled).collect()
            }
            _ if self.is_ordered() => {
                bins.iter().map(|&bin| if bin == gap { f64::NAN } else { bin.into() }).collect()
            }
            _ => Vec::new(),
        };
        Coded { bins, values }
    }

    /// Returns each row's bin.
    pub fn locate(&self, column: &Column) -> Vec<u16> {
        let gap = self.bins() as u16;
        match (self, &column.values) {
            (Self::Numbers { edges, origin, .. }, Values::Numeric(own)) => {
                locate(edges, &own.offsets_from(*origin), gap, Isa::best())
            }
            (Self::Levels(known), Values::Categorical(Categories { codes, levels })) => {
                let bins: HashMap<&String, u16> = known.iter().zip(0..).collect();
                let bins =
                    Vec::from_iter(levels.iter().map(|l| bins.get(l).map_or(gap - 1, |b| *b)));
                codes.iter().map(|&code| bins.get(code as usize).map_or(gap, |b| *b)).collect()
            }
            (Self::Mark, _) => (0..column.len()).map(|row| u16::from(!column.has(row))).collect(),
            // A part in which the column is empty has no type of its own.
            _ => vec![gap; column.len()],
        }
    }

    /// Returns what [`Axis::column`] needs of some rows.
    pub fn cells(&self, column: &Column, coded: &Coded, rows: &[usize]) -> Vec<f64> {
        let gap = self.bins() as u16;
        let own = match (self, &column.values) {
            (Self::Numbers { origin, .. }, Values::Numeric(own)) => Some(own.offsets_from(*origin)),
            _ => None,
        };
        let cell = |&row: &usize| match coded.bins[row] {
            bin if bin == gap => f64::NAN,
            bin => own.as_ref().map_or(bin.into(), |own| own[row]),
        };
        rows.iter().map(cell).collect()
    }

    pub fn column(&self, cells: Vec<f64>) -> Values<'static> {
        let levels = match self {
            &Self::Numbers { origin, unit, .. } => {
                return Values::Numeric(Numbers { offsets: cells.into(), origin, unit });
            }
            Self::Levels(levels) => [&levels[..], &["(other levels)".into()]].concat(),
            Self::Mark => vec!["false".into(), "true".into()],
        };
        let label = |cell: &f64| cell.is_finite().then(|| &levels[*cell as usize]);
        Values::Categorical(Categories::from_labels(cells.iter().map(label)))
    }
}

/// Counts the edges up to each value.
fn locate(
    edges: &[f64; EDGES + 1],
    values: &[f64],
    gap: u16,
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))] isa: Isa,
) -> Vec<u16> {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = isa.avx512() {
        return isa.run(
            #[inline(always)]
            || locate_by_masks(edges, values, gap, simd),
        );
    }
    // Sixteen searches advance together, so that none waits.
    let mut bins = Vec::with_capacity(values.len());
    for chunk in values.chunks(16) {
        let (mut own, mut below) = ([0.0; 16], [0_usize; 16]);
        own[..chunk.len()].copy_from_slice(chunk);
        for step in [128, 64, 32, 16, 8, 4, 2, 1] {
            for (below, value) in below.iter_mut().zip(own) {
                *below += step * usize::from(edges[(*below + step - 1) & EDGES] <= value);
            }
        }
        bins.extend(
            chunk.iter().zip(below).map(|(v, bin)| if v.is_finite() { bin as u16 } else { gap }),
        );
    }
    bins
}

/// Counts whole groups of edges, and then those within the next group.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn locate_by_masks(
    edges: &[f64; EDGES + 1],
    values: &[f64],
    gap: u16,
    simd: pulp::core_arch::x86::Avx512f,
) -> Vec<u16> {
    use std::arch::x86_64::{__m512d, _CMP_LE_OQ};
    let groups = edges.as_chunks::<GROUP>().0;
    let ends: [f64; GROUP] = std::array::from_fn(|group| groups[group][GROUP - 1]);
    let mut bins = vec![gap; values.len()];
    for (bin, &value) in bins.iter_mut().zip(values) {
        let (own, mut below) = (simd._mm512_set1_pd(value), 0);
        for step in [GROUP, 1] {
            let edges = if step == 1 { groups[below / GROUP % GROUP] } else { ends };
            for half in pulp::cast::<_, [__m512d; 2]>(edges) {
                let mask = simd._mm512_cmp_pd_mask::<_CMP_LE_OQ>(half, own);
                below += step * mask.count_ones() as usize;
            }
        }
        *bin = if value.is_finite() { below as u16 } else { gap };
    }
    bins
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_path_counts_the_edges_up_to_a_value() {
        let edges = std::array::from_fn(|at| if at < 200 { at as f64 } else { f64::INFINITY });
        let values = Vec::from_iter((-3..420).map(|half| f64::from(half) / 2.0));
        let count = |value: &f64| edges.iter().filter(|&edge| edge <= value).count() as u16;
        for isa in Isa::available() {
            assert_eq!(locate(&edges, &values, 999, isa), Vec::from_iter(values.iter().map(count)));
            assert_eq!(locate(&edges, &[f64::NAN, f64::INFINITY], 999, isa), [999, 999]);
        }
    }
}
