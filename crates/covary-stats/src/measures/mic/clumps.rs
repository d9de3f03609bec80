//! Cutting y into rows, and x into the clumps that columns are made of.
//!
//! An edge between columns gains nothing inside a run of points that share a row, and cannot part
//! tied values. What lies between the remaining places is a *clump*. Too many clumps are merged
//! into fewer, of about equal counts.

use crate::prepare::Ranked;

/// A pair, arranged for cutting `y` into any number of rows.
pub(super) struct Layout<'a> {
    x: &'a Ranked,
    y: &'a Ranked,
    /// The points' levels of y, by ascending x.
    levels: Vec<u32>,
    /// For each two neighbouring levels of x, the lowest and the highest level of y in them.
    ranges: Vec<[u32; 2]>,
}

/// How many points of each row lie before each edge between clumps.
#[derive(Default)]
pub(super) struct Tally {
    pub rows: usize,
    /// The points before each edge, from none to all.
    pub edges: Vec<u32>,
    /// For each edge, one count for each row.
    pub counts: Vec<u32>,
    row_of_level: Vec<u32>,
    candidates: Vec<u32>,
    running: Vec<u32>,
}

impl<'a> Layout<'a> {
    pub fn new(x: &'a Ranked, y: &'a Ranked) -> Self {
        let levels: Vec<u32> = x.order().iter().map(|&row| y.levels[row as usize]).collect();
        let range = |span: &[u32]| {
            let points = levels[span[0] as usize..span[2] as usize].iter();
            points.fold([u32::MAX, 0], |[low, high], &level| [low.min(level), high.max(level)])
        };
        Self { x, y, ranges: x.starts.windows(3).map(range).collect(), levels }
    }
}

impl Tally {
    /// Counts the points in at most `rows` rows and `clumps` clumps.
    #[inline(always)]
    pub fn count(&mut self, layout: &Layout, rows: usize, clumps: usize) {
        self.row_of_level.clear();
        self.rows = 0;
        equipartition(&layout.y.starts, rows, |end| {
            self.row_of_level.resize(end, self.rows as u32);
            self.rows += 1;
        });
        let row_of_level = &self.row_of_level[..];
        let row = |level: u32| row_of_level[level as usize];

        self.candidates.resize(layout.x.starts.len(), 0);
        let (candidates, mut found) = (&mut self.candidates[..], 1);
        for (&[low, high], &edge) in layout.ranges.iter().zip(&layout.x.starts[1..]) {
            candidates[found] = edge;
            found += usize::from(row(low) != row(high));
        }
        candidates[found] = layout.levels.len() as u32;
        let candidates = &candidates[..=found];
        self.edges.clear();
        if found <= clumps {
            self.edges.extend(candidates);
        } else {
            self.edges.push(0);
            equipartition(candidates, clumps, |end| self.edges.push(candidates[end]));
        }

        self.running.clear();
        self.running.resize(self.rows, 0);
        self.counts.clear();
        self.counts.extend(&self.running);
        for span in self.edges.windows(2) {
            let (points, running) = (span[0] as usize..span[1] as usize, &mut self.running[..]);
            layout.levels[points].iter().for_each(|&level| running[row(level) as usize] += 1);
            self.counts.extend_from_slice(running);
        }
    }
}

/// Merges groups into at most `parts` parts of about equal counts, and calls `close` with the
/// group at which each part ends. `starts` holds the points before each group, then all of them.
///
/// A part takes the next group if that brings it nearer to its fair share of the points left.
#[inline(always)]
fn equipartition(starts: &[u32], parts: usize, mut close: impl FnMut(usize)) {
    let groups = starts.len() - 1;
    let (mut end, mut parts_left) = (0, parts as u64);
    while end < groups {
        let (first, left) = (u64::from(starts[end]), u64::from(starts[groups] - starts[end]));
        let fits = |group: usize| {
            let twice_middle = u64::from(starts[group]) + u64::from(starts[group + 1]) - 2 * first;
            twice_middle * parts_left < 2 * left
        };
        end += 1;
        while end + 8 <= groups && fits(end + 7) {
            end += 8;
        }
        while end < groups && fits(end) {
            end += 1;
        }
        close(end);
        parts_left -= 1;
    }
}
