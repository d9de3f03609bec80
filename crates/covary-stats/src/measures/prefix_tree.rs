//! A 16-way tree over a column's levels, for totals over the levels below a given one.
//!
//! A level's hexadecimal digits pick one node at each depth. Adding a row updates all 16 entries of
//! those nodes with vector instructions and no branch, so a query reads just one entry of each.

/// Entries in a node.
pub(super) const WAYS: usize = 16;

/// The nodes of a tree with `DEPTH` digits.
pub(super) struct PrefixTree<'a, N, const DEPTH: usize> {
    nodes: &'a mut [N],
    /// Where the nodes of each depth start, leaves first.
    starts: [usize; DEPTH],
}

impl<'a, N: Copy + Default, const DEPTH: usize> PrefixTree<'a, N, DEPTH> {
    /// Lays out an empty tree over `levels` levels in `storage`.
    #[inline(always)]
    pub fn new(levels: usize, storage: &'a mut Vec<N>) -> Self {
        let (mut starts, mut total, mut width) = ([0; DEPTH], 0, levels);
        for start in &mut starts {
            width = width.div_ceil(WAYS);
            (*start, total) = (total, total + width);
        }
        storage.clear();
        storage.resize(total, N::default());
        Self { nodes: storage, starts }
    }

    /// Returns a copy of the root, for [`PrefixTree::add`].
    #[inline(always)]
    pub fn root(&self) -> N {
        self.nodes[self.starts[DEPTH - 1]]
    }

    /// Calls `read` with each node on the path to `level`, and the entry that the path takes.
    #[inline(always)]
    pub fn read(&self, level: u32, mut read: impl FnMut(&N, usize)) {
        for depth in 0..DEPTH {
            let (node, digit) = self.step(level, depth);
            read(&self.nodes[node], digit);
        }
    }

    /// Calls `add` likewise. Every row updates the root, so the caller keeps a copy of it in
    /// registers: reading it back from memory would make each row wait for the one before.
    #[inline(always)]
    pub fn add(&mut self, root: &mut N, level: u32, add: impl Fn(&mut N, usize)) {
        for depth in 0..DEPTH - 1 {
            let (node, digit) = self.step(level, depth);
            add(&mut self.nodes[node], digit);
        }
        let (node, digit) = self.step(level, DEPTH - 1);
        add(root, digit);
        self.nodes[node] = *root;
    }

    #[inline(always)]
    fn step(&self, level: u32, depth: usize) -> (usize, usize) {
        let digits = level as usize >> (WAYS.ilog2() as usize * depth);
        (self.starts[depth] + if depth + 1 < DEPTH { digits / WAYS } else { 0 }, digits % WAYS)
    }
}

/// Calls `$function::<DEPTH>($arguments)` with a depth that covers `$levels` levels.
macro_rules! with_depth {
    ($levels:expr, $function:ident $arguments:tt) => {
        match $levels {
            ..=0x10 => $function::<1> $arguments,
            0x11..=0x100 => $function::<2> $arguments,
            0x101..=0x1000 => $function::<3> $arguments,
            0x1001..=0x1_0000 => $function::<4> $arguments,
            0x1_0001..=0x10_0000 => $function::<5> $arguments,
            0x10_0001..=0x100_0000 => $function::<6> $arguments,
            _ => $function::<8> $arguments,
        }
    };
}
pub(super) use with_depth;

/// Builds the table whose row `d` is what a row with digit `d` adds to a node: `$below` to the
/// entries before `d`, zero to entry `d`, and `$above` to those after.
macro_rules! steps {
    ($below:expr, $zero:expr, $above:expr) => {{
        let mut table = [[$zero; WAYS]; WAYS];
        let mut cell = 0;
        while cell < WAYS * WAYS {
            let (digit, entry) = (cell / WAYS, cell % WAYS);
            if entry != digit {
                table[digit][entry] = if entry < digit { $below } else { $above };
            }
            cell += 1;
        }
        $crate::measures::prefix_tree::Aligned(table)
    }};
}
pub(super) use steps;

/// A value that starts on a cache line, so that no vector load straddles two.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Aligned<T>(pub T);
