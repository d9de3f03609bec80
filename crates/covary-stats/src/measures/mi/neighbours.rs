//! The estimator for two numeric columns: `ψ(k) + ψ(n) - mean(ψ(n_x) + ψ(n_y))`.
//!
//! Each point finds its k-th nearest neighbour in the maximum norm. `n_x` counts the points,
//! itself among them, that are nearer than that in x alone, and `n_y` those in y alone.

use std::array::from_fn;

use super::tree::{LEAF, Leaf, Node, Tree};
use super::{K, NEARER, digamma};
use crate::simd::{Isa, max, min};
use crate::{Control, Error};

/// The leaves that a thread takes at a time.
const BATCH: usize = 1024;

/// One number for each point of a leaf.
type Lanes = [f64; LEAF];

pub(super) fn information(
    tree: &Tree,
    axes: [&[f64]; 2],
    isa: Isa,
    control: &Control,
) -> Result<f64, Error> {
    let batches = tree.leaves.len().div_ceil(BATCH);
    let sums = control.map(batches, 4 * BATCH * LEAF, |pending: &mut Vec<usize>, batch| {
        isa.run(
            #[inline(always)]
            || {
                let mut sum = 0.0;
                for index in batch * BATCH..tree.leaves.len().min((batch + 1) * BATCH) {
                    let (leaf, radii) = (&tree.leaves[index], radii(tree, index, pending));
                    for (axis, sorted) in axes.into_iter().enumerate() {
                        let counts = count_nearer(sorted, leaf, axis, &radii);
                        sum += counts[..leaf.len].iter().map(|&n| digamma(n)).sum::<f64>();
                    }
                }
                sum
            },
        )
    })?;
    let n = axes[0].len();
    Ok(digamma(K) + digamma(n) - sums.iter().sum::<f64>() / n as f64)
}

/// Returns the distance from each point of a leaf to its k-th nearest neighbour.
#[inline(always)]
fn radii(tree: &Tree, index: usize, pending: &mut Vec<usize>) -> Lanes {
    // Everything else lies under the siblings of the leaf's ancestors, the nearest last.
    let mut node = 0;
    while tree.nodes[node].leaves > 1 {
        let children = tree.children(node);
        let side = usize::from(tree.nodes[children[1]].first_leaf as usize <= index);
        pending.push(children[1 - side]);
        node = children[side];
    }
    let (own, centre) = (&tree.leaves[index], tree.nodes[node].centre());
    // The nearest of these is the point itself.
    let mut nearest = [[f64::INFINITY; LEAF]; K + 1];
    meet(own, own, &mut nearest);
    let mut nearest: [Lanes; K] = from_fn(|rank| nearest[rank + 1]);
    while let Some(node) = pending.pop() {
        if !tree.nodes[node].is_within(own, &nearest[K - 1]) {
            continue;
        }
        if tree.nodes[node].leaves == 1 {
            meet(own, &tree.leaves[tree.nodes[node].first_leaf as usize], &mut nearest);
        } else {
            let children = tree.children(node);
            let away = |side: usize| tree.nodes[children[side]].distance(centre);
            let nearer = usize::from(away(1) < away(0));
            pending.extend([children[1 - nearer], children[nearer]]);
        }
    }
    nearest[K - 1]
}

/// Merges the distances to the points of `other` into each lane's ascending list.
#[inline(always)]
fn meet<const N: usize>(own: &Leaf, other: &Leaf, nearest: &mut [Lanes; N]) {
    let ([xs, ys], mut lists) = (&own.coordinates, *nearest);
    for (x, y) in other.coordinates[0].iter().zip(&other.coordinates[1]).take(other.len) {
        let mut carried: Lanes = from_fn(|lane| max((xs[lane] - x).abs(), (ys[lane] - y).abs()));
        for kept in &mut lists {
            let smaller = from_fn(|lane| min(kept[lane], carried[lane]));
            carried = from_fn(|lane| max(kept[lane], carried[lane]));
            *kept = smaller;
        }
    }
    // Whole lists in memory keep the compiler from splitting the vectors to suit later code.
    *std::hint::black_box(nearest) = lists;
}

/// Counts, for each point of a leaf, the `sorted` coordinates nearer to it than its radius.
#[inline(always)]
fn count_nearer(sorted: &[f64], leaf: &Leaf, axis: usize, radii: &Lanes) -> [usize; LEAF] {
    let (centres, reach) =
        (&leaf.coordinates[axis], from_fn::<_, LEAF, _>(|lane| radii[lane] * NEARER));
    // The bounds hold every point's answer, so the searches share their few steps.
    let (low, high) = (0..LEAF).fold((f64::MAX, f64::MIN), |(low, high), lane| {
        (min(low, centres[lane] - radii[lane]), max(high, centres[lane] + radii[lane]))
    });
    let (own, mut below, mut above) = (leaf.places[axis][0] as usize, 64, 64);
    while below < own && sorted[own - below] >= low {
        below *= 2;
    }
    while sorted.get(own + above).is_some_and(|&value| value <= high) {
        above *= 2;
    }
    let window = &sorted[own.saturating_sub(below)..sorted.len().min(own + above)];
    let first = partition_points(window, |lane, value| centres[lane] - value >= reach[lane]);
    let end = partition_points(window, |lane, value| value - centres[lane] < reach[lane]);
    from_fn(|lane| end[lane].saturating_sub(first[lane]).max(1))
}

/// Runs one binary search for each lane, in step, so that their loads overlap.
#[inline(always)]
fn partition_points(sorted: &[f64], before: impl Fn(usize, f64) -> bool) -> [usize; LEAF] {
    let (mut bases, mut size) = ([0; LEAF], sorted.len());
    while size > 1 {
        let half = size / 2;
        for (lane, base) in bases.iter_mut().enumerate() {
            let onward = before(lane, sorted[*base + half]);
            *base = std::hint::select_unpredictable(onward, *base + half, *base);
        }
        size -= half;
    }
    from_fn(|lane| bases[lane] + usize::from(before(lane, sorted[bases[lane]])))
}

impl Node {
    #[inline(always)]
    fn centre(&self) -> [f64; 2] {
        from_fn(|axis| (self.low[axis] + self.high[axis]) / 2.0)
    }

    /// Returns how far a point lies outside the box; inside it, a negative number.
    #[inline(always)]
    fn distance(&self, [x, y]: [f64; 2]) -> f64 {
        max(max(self.low[0] - x, x - self.high[0]), max(self.low[1] - y, y - self.high[1]))
    }

    /// Returns whether the box comes nearer to some point of `leaf` than that point's radius.
    #[inline(always)]
    fn is_within(&self, leaf: &Leaf, radii: &Lanes) -> bool {
        let [xs, ys] = &leaf.coordinates;
        (0..LEAF).fold(false, |any, lane| any | (self.distance([xs[lane], ys[lane]]) < radii[lane]))
    }
}
