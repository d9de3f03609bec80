//! Removing from a column whatever some other columns predict, by least squares.
//!
//! Categories make cells, whose means are taken out directly. A numeric column brings a broken
//! line through many knots, so each row touches two of its terms and the fit costs `O(n)`.

use crate::hgr::keep_commonest;
use crate::prepare::Ranked;

/// The most knots on one column, and the most terms for all interactions together.
const MOST_KNOTS: usize = 192;
const MOST_INTERACTIONS: usize = 256;
/// Categorical columns are crossed while their cells average this many rows.
const ROWS_PER_CELL: usize = 5;
/// The weight of a value, against its rank, in spacing the knots. Ranks alone starve the tails.
const VALUE_WEIGHT: f64 = 0.5;

/// The terms of a regression on some columns, ready to be fitted to any other.
pub(crate) struct Design {
    cells: Vec<u32>,
    cell_rows: Vec<f64>,
    /// Each row's terms with their values: `per_row` of them.
    entries: Vec<(u32, f64)>,
    per_row: usize,
    /// The Cholesky factor of the terms' products within cells. A redundant term has a zero pivot.
    factor: Vec<Vec<f64>>,
}

/// How much a [`Design`] may fit.
#[derive(Clone, Copy)]
pub(crate) struct Detail {
    /// The knots on each numeric column.
    pub knots: usize,
    /// The terms to share among the interactions of every two columns.
    pub interactions: usize,
}

/// Some terms, of which each row has the same number.
struct Terms {
    count: usize,
    per_row: usize,
    entries: Vec<(u32, f64)>,
}

impl Detail {
    /// Returns the detail that this many independent rows can bear. The knots grow with the rows,
    /// so that what they miss stays small beside the noise.
    pub fn for_rows(rows: usize, columns: usize) -> Self {
        let knots = 2.0 * (rows as f64 / columns.max(1) as f64).sqrt();
        Self {
            knots: (knots as usize)
                .clamp(2, MOST_KNOTS.min(4 * MOST_KNOTS / columns.max(1)).max(2)),
            interactions: (rows / 8).min(MOST_INTERACTIONS),
        }
    }
}

impl Design {
    pub fn new(given: &[&Ranked], rows: usize, detail: Detail) -> Self {
        let varying = given.iter().copied().filter(|column| column.distinct() > 1);
        let (mut nominal, numeric): (Vec<_>, Vec<_>) =
            varying.partition(|column| column.categorical || column.distinct() == 2);
        nominal.sort_by_key(|column| std::cmp::Reverse(column.distinct()));

        let (mut cells, mut cell_count, mut parts) = (vec![0; rows], 1, Vec::new());
        for column in nominal {
            let (crossed, count) = cross(&cells, column);
            if cell_count == 1 || count * ROWS_PER_CELL <= rows {
                (cells, cell_count) = (crossed, count);
            } else {
                let (bins, counts) = keep_commonest(column.counts(), 1, MOST_KNOTS);
                let bins = column.by_row(&bins).into_iter().map(u32::from);
                parts.push(Terms::indicators(bins, counts.len()));
            }
        }
        parts.extend(numeric.iter().map(|column| Terms::line(column, detail.knots)));

        let with_cells = if cell_count > 1 { numeric.len() } else { 0 };
        let couples = numeric.len() * numeric.len().saturating_sub(1) / 2 + with_cells;
        let each = detail.interactions / couples.max(1);
        for (index, column) in numeric.iter().enumerate() {
            if cell_count > 1 && each / cell_count >= 2 {
                let line = Terms::line(column, (each / cell_count).min(detail.knots));
                parts.push(line.times(&Terms::indicators(cells.iter().copied(), cell_count)));
            }
            for other in numeric[..index].iter().filter(|_| each >= 4) {
                let first = Terms::line(column, each.isqrt().max(each / other.distinct()));
                parts.push(first.times(&Terms::line(other, each / first.count)));
            }
        }
        Self::from_terms(cells, cell_count, &parts)
    }

    /// Returns the number of parameters fitted.
    pub fn parameters(&self) -> usize {
        let pivots = self.factor.iter().filter(|row| row[row.len() - 1] > 0.0);
        self.cell_rows.len() + pivots.count()
    }

    /// Replaces `values` with their residuals.
    pub fn remove(&self, values: &mut [f64]) {
        self.centre(values);
        if self.per_row == 0 {
            return;
        }
        let mut weights = vec![0.0; self.factor.len()];
        for (entries, value) in self.entries.chunks_exact(self.per_row).zip(&*values) {
            entries.iter().for_each(|&(term, entry)| weights[term as usize] += entry * value);
        }
        substitute(&self.factor, &mut weights);
        for (term, row) in self.factor.iter().enumerate().rev() {
            let weight = if row[term] > 0.0 { weights[term] / row[term] } else { 0.0 };
            weights
                .iter_mut()
                .zip(&row[..term])
                .for_each(|(other, entry)| *other -= weight * entry);
            weights[term] = weight;
        }
        for (entries, value) in self.entries.chunks_exact(self.per_row).zip(&mut *values) {
            *value -= entries.iter().map(|&(term, e)| e * weights[term as usize]).sum::<f64>();
        }
        self.centre(values);
    }

    fn centre(&self, values: &mut [f64]) {
        if let [rows] = self.cell_rows[..] {
            let mean = values.iter().sum::<f64>() / rows;
            return values.iter_mut().for_each(|value| *value -= mean);
        }
        let mut means = vec![0.0; self.cell_rows.len()];
        self.cells.iter().zip(&*values).for_each(|(&cell, value)| means[cell as usize] += value);
        means.iter_mut().zip(&self.cell_rows).for_each(|(sum, rows)| *sum /= rows);
        self.cells.iter().zip(values).for_each(|(&cell, value)| *value -= means[cell as usize]);
    }

    fn from_terms(cells: Vec<u32>, cell_count: usize, parts: &[Terms]) -> Self {
        let per_row = parts.iter().map(|part| part.per_row).sum();
        let count = parts.iter().map(|part| part.count).sum();
        let mut entries = Vec::with_capacity(per_row * cells.len());
        let mut cell_rows = vec![0.0; cell_count];
        for (row, &cell) in cells.iter().enumerate() {
            cell_rows[cell as usize] += 1.0;
            let mut first = 0;
            for part in parts {
                entries.extend(part.of(row).iter().map(|&(term, value)| (first + term, value)));
                first += part.count as u32;
            }
        }
        let mut design = Self { cells, cell_rows, entries, per_row, factor: Vec::new() };
        if per_row > 0 {
            design.factorise(count);
        }
        design
    }

    fn factorise(&mut self, count: usize) {
        let mut products: Vec<Vec<f64>> = (1..=count).map(|length| vec![0.0; length]).collect();
        let mut add_square = |entries: &[(u32, f64)], weight: f64| {
            for (at, &(term, value)) in entries.iter().enumerate() {
                let row = &mut products[term as usize];
                entries[..=at]
                    .iter()
                    .for_each(|&(b, other)| row[b as usize] += weight * value * other);
            }
        };
        let mut order: Vec<usize> = (0..self.cells.len()).collect();
        order.sort_by_key(|&row| self.cells[row]);
        let mut sums = vec![0.0; count];
        for rows in order.chunk_by(|&a, &b| self.cells[a] == self.cells[b]) {
            for &row in rows {
                let entries = &self.entries[row * self.per_row..][..self.per_row];
                add_square(entries, 1.0);
                entries.iter().for_each(|&(term, value)| sums[term as usize] += value);
            }
            let sums = (0..).zip(sums.iter_mut().map(std::mem::take));
            let touched: Vec<_> = sums.filter(|&(_, sum)| sum != 0.0).collect();
            add_square(&touched, -1.0 / rows.len() as f64);
        }
        for (term, mut row) in products.into_iter().enumerate() {
            substitute(&self.factor, &mut row[..term]);
            let rest = row[term] - dot(&row[..term], &row[..term]);
            // No entry exceeds 1, so a term this small is rounding error on any number of rows.
            row[term] = if rest > 1e-7 * row[term].max(1.0) { rest.sqrt() } else { 0.0 };
            self.factor.push(row);
        }
    }
}

impl Terms {
    fn indicators(levels: impl Iterator<Item = u32>, count: usize) -> Self {
        Self { count, per_row: 1, entries: levels.map(|level| (level, 1.0)).collect() }
    }

    /// Makes the hat functions of a broken line. With knots enough, each value has its own.
    fn line(column: &Ranked, knots: usize) -> Self {
        if column.distinct() <= knots {
            return Self::indicators(column.levels.iter().copied(), column.distinct());
        }
        let from_zero_to_one = |values: Vec<f64>| {
            let (low, high) = (values[0], values[values.len() - 1]);
            values.into_iter().map(move |value| (value - low) / (high - low))
        };
        let places = from_zero_to_one(column.centred_ranks())
            .zip(from_zero_to_one(column.scaled_values()))
            .map(|(rank, value)| (rank + VALUE_WEIGHT * (value - rank)) * (knots - 1) as f64);
        let hats = column.by_row(&places.collect::<Vec<_>>()).into_iter().flat_map(|place| {
            let knot = (place as u32).min(knots as u32 - 2);
            let part = place - f64::from(knot);
            [(knot, 1.0 - part), (knot + 1, part)]
        });
        Self { count: knots, per_row: 2, entries: hats.collect() }
    }

    fn times(&self, other: &Self) -> Self {
        let products = (0..self.entries.len() / self.per_row).flat_map(|row| {
            self.of(row).iter().flat_map(move |&(a, first)| {
                let product = move |&(b, second)| (a * other.count as u32 + b, first * second);
                other.of(row).iter().map(product)
            })
        });
        let (count, per_row) = (self.count * other.count, self.per_row * other.per_row);
        Self { count, per_row, entries: products.collect() }
    }

    fn of(&self, row: usize) -> &[(u32, f64)] {
        &self.entries[row * self.per_row..][..self.per_row]
    }
}

/// Numbers the combinations of a cell and a level that occur, and counts them.
fn cross(cells: &[u32], column: &Ranked) -> (Vec<u32>, usize) {
    let (mut crossed, mut count) = (vec![0; cells.len()], 0);
    let mut latest = vec![None; cells.iter().max().map_or(0, |&last| last as usize + 1)];
    for (level, rows) in column.groups().enumerate() {
        for &row in rows {
            let slot = &mut latest[cells[row as usize] as usize];
            let (_, number) = slot.filter(|&(seen, _)| seen == level).unwrap_or((level, count));
            count += u32::from(number == count);
            (*slot, crossed[row as usize]) = (Some((level, number)), number);
        }
    }
    (crossed, count as usize)
}

/// Solves `factor · solution = values` in place, giving redundant terms no weight.
fn substitute(factor: &[Vec<f64>], values: &mut [f64]) {
    for (term, row) in factor.iter().enumerate() {
        let rest = values[term] - dot(&row[..term], &values[..term]);
        values[term] = if row[term] > 0.0 { rest / row[term] } else { 0.0 };
    }
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    crate::simd::sum_terms(a, b, |a, b| [a * b])[0]
}
