//! Cutting the pairs into tiles, and sharing the tiles among threads.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use crate::{Control, Error};

/// The pairs to visit among `columns` columns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pairs {
    pub columns: usize,
    /// Visit only the pairs with this column as y.
    pub target: Option<usize>,
}

/// A rectangle of pairs: few enough columns to stay in cache, and to share work evenly.
#[derive(Clone, Debug)]
pub(crate) struct Tile {
    pub xs: Range<usize>,
    pub ys: Range<usize>,
}

impl Pairs {
    /// Returns the number of pairs of different columns.
    pub fn count(self) -> u64 {
        let others = self.columns.saturating_sub(1) as u64;
        if self.target.is_some() { others } else { self.columns as u64 * others / 2 }
    }

    /// Returns the pairs of different columns.
    pub fn list(self) -> Vec<(usize, usize)> {
        let whole = self.tiles(self.columns.max(1));
        whole.flat_map(|tile| tile.pairs().filter(|(x, y)| x != y).collect::<Vec<_>>()).collect()
    }

    fn tiles(self, side: usize) -> impl Iterator<Item = Tile> {
        let span = move |start: usize| start..(start + side).min(self.columns);
        (0..self.columns).step_by(side).flat_map(move |x| {
            let starts = self.target.map_or(x..self.columns, |target| target..target + 1);
            starts.step_by(side).map(move |y| Tile {
                xs: span(x),
                ys: if self.target.is_some() { y..y + 1 } else { span(y) },
            })
        })
    }
}

impl Tile {
    /// Returns whether the tile pairs a set of columns with itself.
    pub fn is_diagonal(&self) -> bool {
        self.xs == self.ys
    }

    /// Returns each of its pairs once, a column with itself included.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.xs.clone().flat_map(move |x| {
            (if self.is_diagonal() { x } else { self.ys.start }..self.ys.end).map(move |y| (x, y))
        })
    }

    /// Returns a pair's place in a row-major array of the tile.
    pub fn index(&self, x: usize, y: usize) -> usize {
        (x - self.xs.start) * self.ys.len() + y - self.ys.start
    }

    pub fn area(&self) -> usize {
        self.xs.len() * self.ys.len()
    }
}

/// Visits every tile of at most `side` by `side` pairs, and returns each thread's state.
/// `rows` is about how many rows one pair visits.
pub(crate) fn for_each_tile<S: Default + Send>(
    pairs: Pairs,
    side: usize,
    rows: usize,
    control: &Control,
    visit: impl Fn(&mut S, &Tile) -> Result<(), Error> + Sync,
) -> Result<Vec<S>, Error> {
    let strips = pairs.columns.div_ceil(side);
    let tiles = if pairs.target.is_some() { strips } else { strips * (strips + 1) / 2 };
    control.progress.begin(tiles as u64);
    let queue = Mutex::new(pairs.tiles(side));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = rows.saturating_mul(pairs.count() as usize) / control.thread_count();
    let states = control.map(control.thread_count().min(tiles), work, |(), _| {
        let mut state = S::default();
        while let Some(tile) = next() {
            control.check()?;
            visit(&mut state, &tile)?;
            control.progress.advance(1);
        }
        Ok(state)
    })?;
    states.into_iter().collect()
}

/// Builds a square matrix tile by tile.
///
/// `fill` sets the [`Tile::pairs`] in a row-major array of the tile. Unless the matrix is
/// `symmetric`, a second such array follows, for the same pairs with x and y swapped.
pub(crate) fn fill_matrix<S: Default + Send>(
    columns: usize,
    side: usize,
    rows: usize,
    symmetric: bool,
    control: &Control,
    fill: impl Fn(&mut S, &Tile, &mut [f64]) -> Result<(), Error> + Sync,
) -> Result<Vec<f64>, Error> {
    let cells = columns.saturating_mul(columns);
    let mut matrix = Vec::new();
    matrix.try_reserve_exact(cells).map_err(|_| Error::MatrixTooLarge(columns))?;
    matrix.resize(cells, 0.0);
    let matrix = Mutex::new(matrix);
    let pairs = Pairs { columns, target: None };
    for_each_tile(pairs, side, rows, control, |(state, values): &mut (S, Vec<f64>), tile| {
        values.resize(tile.area() * if symmetric { 1 } else { 2 }, 0.0);
        fill(state, tile, values)?;
        let (width, swapped) = (tile.ys.len(), &values[values.len() - tile.area()..]);
        let mut matrix = matrix.lock().unwrap_or_else(PoisonError::into_inner);
        for (x, row) in tile.xs.clone().zip(values.chunks_exact(width)) {
            matrix[x * columns..][tile.ys.clone()].copy_from_slice(row);
        }
        for (offset, y) in tile.ys.clone().enumerate() {
            let end = if tile.is_diagonal() { y } else { tile.xs.end };
            let row = &mut matrix[y * columns..][tile.xs.start..end];
            row.iter_mut()
                .zip(swapped.chunks_exact(width))
                .for_each(|(to, from)| *to = from[offset]);
        }
        Ok(())
    })?;
    Ok(matrix.into_inner().unwrap_or_else(PoisonError::into_inner))
}
