//! Scanning a table that comes in parts.
//!
//! One pass gives each column's [`Margin`], from which a [`Plan`] cuts its bins. Another counts the
//! rows into a table of bins for each pair, and is repeated for each tile of pairs if the tables do
//! not fit in memory together. Both kinds of summary merge, so parts can be read anywhere.

mod axis;
mod counts;
mod margin;
mod pair;
mod rank;
mod table;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};

use axis::Axis;
pub use counts::{Counts, Tested};
pub use margin::Margin;
pub use pair::binned_p_value;
use table::Table;

use super::gaps::FEWEST_ROWS;
use crate::mcr::mix;
use crate::{Error, Measure, ScanOptions};

/// The measures that a scan in parts can give.
pub const MEASURES: [Measure; 5] =
    [Measure::Pearson, Measure::Spearman, Measure::Dcor, Measure::DcorBinned, Measure::Hgr];

/// The bins of each column, and the tiles of pairs.
pub struct Plan {
    /// One for each column, and then one for each pattern of gaps.
    axes: Vec<Axis>,
    /// For each pattern of gaps, the columns that have it.
    marks: Vec<Vec<usize>>,
    tiles: Vec<Tile>,
    options: ScanOptions,
    rows: u64,
    /// The rows with keys up to this are sampled, for shapes and notes.
    sampled_keys: u64,
}

#[derive(Default)]
struct Tile {
    pairs: Vec<[usize; 2]>,
    /// The axes of the pairs, ascending, and those of them that no earlier tile has.
    axes: Vec<usize>,
    sampled: Vec<usize>,
}

/// How much a [`Plan`] may hold at once.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// The bytes of one tile's tables.
    pub table_bytes: usize,
    /// About how many rows are kept for shapes and notes.
    pub sample_rows: usize,
}

/// Returns a random key for each of `rows` rows, from the position `first` on. Positions must differ
/// from row to row, and be the same in each pass.
pub fn keys(seed: u64, first: u64, rows: usize) -> Vec<u64> {
    let seed = mix(seed, 0);
    (first..first + rows as u64).map(|position| mix(seed, position)).collect()
}

impl Plan {
    /// Plans a scan of columns that are not constant. With `missing`, their gaps are tested too.
    ///
    /// # Errors
    /// [`Error::InvalidOption`] as for [`scan`](crate::scan()), or for a measure beyond [`MEASURES`].
    pub fn new(
        margins: &[&Margin],
        options: &ScanOptions,
        missing: bool,
        room: Room,
    ) -> Result<Self, Error> {
        options.check(margins.len())?;
        if let Some(measure) = options.measures.iter().find(|own| !MEASURES.contains(own)) {
            let expected = "pearson, spearman, dcor or hgr for a table that is streamed";
            return Err(Error::invalid("the measure", measure, expected));
        }
        let rows = margins.first().map_or(0, |margin| margin.rows);
        let (mut marks, mut known) = (Vec::new(), HashMap::new());
        for (at, margin) in margins.iter().enumerate() {
            if missing
                && Some(at) != options.target
                && margin.gaps.min(rows - margin.gaps) >= FEWEST_ROWS as u64
            {
                let mark = *known.entry((margin.gaps, margin.gap_print)).or_insert(marks.len());
                marks.resize(marks.len().max(mark + 1), Vec::new());
                marks[mark].push(at);
            }
        }
        let own = margins.iter().map(|margin| Axis::of(margin));
        let axes: Vec<Axis> = own.chain(marks.iter().map(|_| Axis::Mark)).collect();
        Ok(Self {
            tiles: tiles(&axes, margins.len(), options.target, room.table_bytes / size_of::<u32>()),
            options: ScanOptions { gap_marks: marks.len(), ..options.clone() },
            sampled_keys: (room.sample_rows as f64 / rows as f64 * u64::MAX as f64) as u64,
            axes,
            marks,
            rows,
        })
    }

    /// Returns the number of tiles, each of which takes a pass over the rows.
    pub fn tiles(&self) -> usize {
        self.tiles.len()
    }

    /// Returns, for each pattern of gaps that is tested, the columns that have it.
    pub fn marks(&self) -> &[Vec<usize>] {
        &self.marks
    }

    /// Returns the columns that a tile needs, ascending.
    ///
    /// # Panics
    /// If there is no such tile.
    pub fn columns(&self, tile: usize) -> Vec<usize> {
        let sources = self.tiles[tile].axes.iter().map(|&axis| self.source(axis));
        BTreeSet::from_iter(sources).into_iter().collect()
    }

    fn source(&self, axis: usize) -> usize {
        axis.checked_sub(self.axes.len() - self.marks.len())
            .map_or(axis, |mark| self.marks[mark][0])
    }
}

impl Margin {
    /// Returns whether the column has so many levels that the rarer ones share a bin.
    pub fn is_pooled(&self) -> bool {
        Axis::pools(self)
    }
}

/// Cuts the pairs into tiles of at most so many `cells`. They are taken square by square, so that a
/// tile needs few columns.
fn tiles(axes: &[Axis], first_mark: usize, target: Option<usize>, cells: usize) -> Vec<Tile> {
    let mut pairs: Vec<[usize; 2]> = match target {
        Some(y) => (0..axes.len()).filter(|&x| x != y).map(|x| [x, y]).collect(),
        None => (0..first_mark).flat_map(|x| (x + 1..axes.len()).map(move |y| [x, y])).collect(),
    };
    let side = (cells.isqrt() / 256).max(1);
    pairs.sort_by_key(|pair| pair.map(|at| at / side));
    let (mut tiles, mut used) = (Vec::<Tile>::new(), cells);
    for [x, y] in pairs {
        let own = Table::cells(&axes[x], &axes[y]);
        if used + own > cells {
            tiles.push(Tile::default());
            used = 0;
        }
        used += own;
        tiles.last_mut().expect("the first pair starts one").pairs.push([x, y]);
    }
    let mut seen = BTreeSet::new();
    for tile in &mut tiles {
        tile.axes = BTreeSet::from_iter(tile.pairs.iter().flatten().copied()).into_iter().collect();
        tile.sampled = tile.axes.iter().copied().filter(|&axis| seen.insert(axis)).collect();
    }
    tiles
}
