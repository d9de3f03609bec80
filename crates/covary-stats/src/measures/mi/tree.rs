//! A k-d tree over the points of a pair, built without comparing or sorting anything again.

use super::spread::Points;

/// The points in a leaf, which are searched for side by side.
pub(super) const LEAF: usize = 16;

#[derive(Default)]
pub(super) struct Tree {
    /// The root first; each node is followed by the subtree of its first child.
    pub nodes: Vec<Node>,
    pub leaves: Vec<Leaf>,
    spare: Vec<[u32; 2]>,
}

/// A run of leaves, and the box round their points.
pub(super) struct Node {
    pub low: [f64; 2],
    pub high: [f64; 2],
    pub first_leaf: u32,
    pub leaves: u32,
}

/// A short leaf repeats its last point to fill up.
#[repr(C, align(64))]
pub(super) struct Leaf {
    pub coordinates: [[f64; LEAF]; 2],
    pub places: [[u32; LEAF]; 2],
    pub len: usize,
}

impl Tree {
    /// Builds the tree, and leaves the points in no useful order.
    pub fn build(&mut self, points: &mut Points, axes: [&[f64]; 2]) {
        self.nodes.clear();
        self.leaves.clear();
        let [by_first, by_second] = &mut points.sorted;
        self.spare.resize(by_first.len(), [0; 2]);
        self.split([by_first, by_second], axes);
    }

    /// Returns the two children of a node with several leaves.
    #[inline(always)]
    pub fn children(&self, node: usize) -> [usize; 2] {
        [node + 1, node + 2 * (self.nodes[node].leaves as usize / 2)]
    }

    /// Adds the subtree of some points, given in their order along each axis.
    fn split(&mut self, sorted: [&mut [[u32; 2]]; 2], axes: [&[f64]; 2]) {
        let (len, leaves) = (sorted[0].len(), sorted[0].len().div_ceil(LEAF));
        let corner = |at: usize| [0, 1].map(|axis| axes[axis][sorted[axis][at][axis] as usize]);
        let (low, high) = (corner(0), corner(len - 1));
        self.nodes.push(Node {
            low,
            high,
            first_leaf: self.leaves.len() as u32,
            leaves: leaves as u32,
        });
        if leaves == 1 {
            let mut leaf = Leaf { coordinates: [[0.0; LEAF]; 2], places: [[0; LEAF]; 2], len };
            for lane in 0..LEAF {
                for (axis, place) in sorted[0][lane.min(len - 1)].into_iter().enumerate() {
                    leaf.places[axis][lane] = place;
                    leaf.coordinates[axis][lane] = axes[axis][place as usize];
                }
            }
            return self.leaves.push(leaf);
        }
        let (axis, middle) = (usize::from(high[1] - low[1] > high[0] - low[0]), leaves / 2 * LEAF);
        let pivot = sorted[axis][middle][axis];
        let (mut lower, mut upper) = (0, middle);
        for point in sorted[1 - axis].iter() {
            let below = point[axis] < pivot;
            self.spare[std::hint::select_unpredictable(below, lower, upper)] = *point;
            (lower, upper) = (lower + usize::from(below), upper + usize::from(!below));
        }
        sorted[1 - axis].copy_from_slice(&self.spare[..len]);
        let [first, second] = sorted.map(|points| points.split_at_mut(middle));
        self.split([first.0, second.0], axes);
        self.split([first.1, second.1], axes);
    }
}
