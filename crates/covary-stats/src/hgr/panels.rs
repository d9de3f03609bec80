//! The cross-moments of a whole tile of pairs, as single-precision matrix products.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use super::Binned;
use super::basis::WIDTH;
use super::cross::{CORE, Cross};
use crate::simd::Isa;

/// The functions beyond the core, which meet only the other column's first.
const REST: usize = WIDTH - CORE;
/// Rows multiplied at a time.
const PANEL_ROWS: usize = 512;

/// One thread's buffers for the products of a tile.
#[derive(Default)]
pub(crate) struct Panels {
    x: Panel,
    y: Panel,
    core: Vec<f32>,
    /// The first function of each x against the rest of each y, and the reverse.
    rests: [Vec<f32>; 2],
    moments: Vec<f64>,
}

/// Some rows of the functions of some columns, row-major.
#[derive(Default)]
struct Panel {
    first: Vec<f32>,
    core: Vec<[f32; CORE]>,
    rest: Vec<[f32; REST]>,
}

impl Panels {
    /// Columns on a tile's side.
    pub const SIDE: usize = 64;

    /// Returns whether products serve a column without gaps. Past this length, counting each pair
    /// into a table of bins is faster.
    pub fn suit(column: &Binned) -> bool {
        !column.basis.is_nominal() && !column.basis.is_long_flag() && column.bins.len() <= 1 << 16
    }

    /// Multiplies the functions of `xs` by those of `ys`.
    pub fn multiply(&mut self, xs: &[&Binned], ys: &[&Binned]) {
        let (Some(first), false) = (xs.first(), ys.is_empty()) else { return };
        let rows = first.bins.len();
        for start in (0..rows).step_by(PANEL_ROWS) {
            let count = PANEL_ROWS.min(rows - start);
            self.x.fill(xs, start, count);
            self.y.fill(ys, start, count);
            let product = |out: &mut Vec<f32>, slow: &[f32], fast: &[f32]| {
                let [slow, fast] = [slow, fast]
                    .map(|m| MatRef::from_column_major_slice(m, m.len() / count, count));
                out.resize(fast.nrows() * slow.nrows(), 0.0);
                let out = MatMut::from_column_major_slice_mut(out, fast.nrows(), slow.nrows());
                let accumulate = if start == 0 { Accum::Replace } else { Accum::Add };
                matmul(out, accumulate, fast, slow.transpose(), 1.0, Par::Seq);
            };
            product(&mut self.core, self.x.core.as_flattened(), self.y.core.as_flattened());
            product(&mut self.rests[0], &self.x.first, self.y.rest.as_flattened());
            product(&mut self.rests[1], &self.y.first, self.x.rest.as_flattened());
        }
    }

    /// Returns the cross-moments of `xs[x]` and `ys[y]`, after [`Panels::multiply`].
    pub fn cross<'a>(
        &'a mut self,
        xs: &[&'a Binned],
        ys: &[&'a Binned],
        x: usize,
        y: usize,
        isa: Isa,
    ) -> Cross<'a> {
        let scale = xs[x].basis.n.recip();
        self.moments.resize(WIDTH * WIDTH, 0.0);
        let moments = self.moments.as_chunks_mut::<WIDTH>().0;
        let core = self.core.as_chunks::<CORE>().0;
        for (k, row) in moments[..CORE].iter_mut().enumerate() {
            row[..CORE].copy_from_slice(
                &core[(x * CORE + k) * ys.len() + y].map(|sum| f64::from(sum) * scale),
            );
        }
        let rest = |side: usize, at: usize| {
            self.rests[side].as_chunks::<REST>().0[at].map(|sum| f64::from(sum) * scale)
        };
        moments[0][CORE..].copy_from_slice(&rest(0, x * ys.len() + y));
        moments[CORE..]
            .iter_mut()
            .zip(rest(1, y * xs.len() + x))
            .for_each(|(row, moment)| row[0] = moment);
        Cross {
            x: &xs[x].basis,
            y: &ys[y].basis,
            moments: &self.moments,
            stride: WIDTH,
            flag_fit: 0.0,
            isa,
        }
    }
}

impl Panel {
    fn fill(&mut self, columns: &[&Binned], start: usize, rows: usize) {
        let cells = rows * columns.len();
        self.first.resize(cells, 0.0);
        self.core.resize(cells, [0.0; CORE]);
        self.rest.resize(cells, [0.0; REST]);
        // Sixteen rows at a time: their part of the panel stays in cache while the columns pass.
        for block in (0..rows).step_by(16) {
            for (index, column) in columns.iter().enumerate() {
                let bins = &column.bins[start + block..start + rows.min(block + 16)];
                for (row, &bin) in (block..).zip(bins) {
                    let (functions, cell) =
                        (&column.basis.table[usize::from(bin)], row * columns.len() + index);
                    self.first[cell] = functions[0];
                    self.core[cell].copy_from_slice(&functions[..CORE]);
                    self.rest[cell].copy_from_slice(&functions[CORE..]);
                }
            }
        }
    }
}
