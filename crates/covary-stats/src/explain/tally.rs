//! The rows in each pair of bins of two sketches.

/// A table of counts. Side 0 is x, and side 1 is y.
pub(super) struct Tally {
    /// The cells that hold rows: their two bins, and the count.
    cells: Vec<([usize; 2], f64)>,
    /// The rows in each bin of each side.
    pub margins: [Vec<f64>; 2],
    pub rows: f64,
}

impl Tally {
    /// Counts the rows that are a gap on neither side.
    pub fn new(bins: [&[u8]; 2], sizes: [usize; 2]) -> Self {
        let width = sizes[1] + 1;
        let mut counts = vec![0_u32; (sizes[0] + 1) * width];
        for (&x, &y) in bins[0].iter().zip(bins[1]) {
            counts[usize::from(x) * width + usize::from(y)] += 1;
        }
        let mut cells = Vec::new();
        for (x, row) in counts.chunks_exact(width).take(sizes[0]).enumerate() {
            let held = row[..sizes[1]].iter().enumerate().filter(|&(_, &count)| count > 0);
            cells.extend(held.map(|(y, &count)| ([x, y], f64::from(count))));
        }
        Self::from_cells(cells, sizes)
    }

    fn from_cells(cells: Vec<([usize; 2], f64)>, sizes: [usize; 2]) -> Self {
        let mut margins = sizes.map(|size| vec![0.0; size]);
        for &([x, y], count) in &cells {
            margins[0][x] += count;
            margins[1][y] += count;
        }
        Self { cells, rows: margins[0].iter().sum(), margins }
    }

    /// Returns the table without one bin.
    pub fn without(&self, side: usize, bin: usize) -> Self {
        let cells = self.cells.iter().filter(|(bins, _)| bins[side] != bin);
        Self::from_cells(cells.copied().collect(), [0, 1].map(|side| self.margins[side].len()))
    }

    /// Returns the number of a side's bins that hold rows.
    pub fn used(&self, side: usize) -> usize {
        self.margins[side].iter().filter(|&&rows| rows > 0.0).count()
    }

    /// Returns each bin's part in chi-squared over n.
    pub fn contributions(&self, side: usize) -> Vec<f64> {
        let mut parts: Vec<f64> = self.margins[side].iter().map(|rows| -rows / self.rows).collect();
        for &([x, y], count) in &self.cells {
            parts[[x, y][side]] += count * count / (self.margins[0][x] * self.margins[1][y]);
        }
        parts
    }

    /// Returns chi-squared over n, less what independent columns would give.
    pub fn excess(&self) -> f64 {
        let freedom = self.used(0).saturating_sub(1) * self.used(1).saturating_sub(1);
        self.contributions(0).iter().sum::<f64>() - freedom as f64 / self.rows
    }

    /// Returns the bin of the other side whose rows are most nearly those of this one, and the
    /// share of their rows that they have in common, counted on the smaller side of each cut.
    pub fn counterpart(&self, side: usize, bin: usize) -> Option<(usize, f64)> {
        let cells = self.cells.iter().filter(|(bins, _)| bins[side] == bin);
        let overlaps = cells.map(|&(bins, both)| {
            let differ = self.margins[0][bins[0]] + self.margins[1][bins[1]] - 2.0 * both;
            let agree = both.min(self.rows - both - differ);
            (bins[1 - side], agree / (agree + differ).max(1.0))
        });
        overlaps.max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Returns Goodman and Kruskal's lambda: the share of the errors in guessing y that x avoids.
    pub fn errors_avoided(&self) -> f64 {
        let of_each_x = self.cells.chunk_by(|a, b| a.0[0] == b.0[0]);
        let right = of_each_x.map(|cells| cells.iter().fold(0.0, |most, cell| cell.1.max(most)));
        let commonest = self.margins[1].iter().copied().fold(0.0, f64::max);
        (right.sum::<f64>() - commonest) / (self.rows - commonest)
    }

    /// Returns Goodman and Kruskal's tau: the share of a side's variation that the other explains.
    pub fn explained(&self, side: usize) -> f64 {
        let blind = self.margins[side].iter().map(|rows| rows * rows).sum::<f64>() / self.rows;
        let informed =
            self.cells.iter().map(|(bins, n)| n * n / self.margins[1 - side][bins[1 - side]]);
        (informed.sum::<f64>() - blind) / (self.rows - blind)
    }

    /// Returns a score for each bin of each side, such that the two correlate most.
    pub fn scores(&self) -> [Vec<f64>; 2] {
        let start = |bins: &Vec<f64>| (0..bins.len()).map(|bin| (bin as f64).sqrt()).collect();
        let mut scores: [Vec<f64>; 2] = self.margins.each_ref().map(start);
        for side in [0, 1].into_iter().cycle().take(30) {
            let mut sums = vec![0.0; self.margins[side].len()];
            for (bins, count) in &self.cells {
                sums[bins[side]] += count * scores[1 - side][bins[1 - side]];
            }
            let mean = sums.iter().sum::<f64>() / self.rows;
            let bins = sums.iter().zip(&self.margins[side]);
            let means: Vec<f64> = bins.map(|(sum, rows)| sum / rows.max(1.0) - mean).collect();
            let largest = means.iter().fold(f64::MIN_POSITIVE, |most, mean| mean.abs().max(most));
            scores[side] = means.iter().map(|mean| mean / largest).collect();
        }
        scores
    }
}
