//! 3 × 3 convolution by Winograd's F(4 × 4, 3 × 3) (Lavin and Gray, 2016).
//!
//! A 6 × 6 tile `d` of the input and the weights `w` give a 4 × 4 tile of the output as
//! `Aᵀ [(G w Gᵀ) ⊙ (Bᵀ d B)] A`. Summed over channels, the 36 entries of `⊙` are 36 matrix
//! products, with a quarter of the multiplications of the definition. Each step is linear, so the
//! gradients are the same steps transposed.

use std::marker::PhantomData;
use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};

use super::Size;
use super::product::{Gathered, WIDEST, transposed_blocks};

const PLANES: usize = 36;
/// The row of a cell that lies off its image: past the end of any slice.
const OUTSIDE: usize = usize::MAX >> 20;

/// A convolution of stride 1 whose inputs and outputs are multiples of [`WIDEST`] channels.
#[derive(Clone, Copy)]
pub(super) struct Winograd {
    pub input: Size,
    pub padding: usize,
    pub outputs: usize,
}

impl Winograd {
    pub fn suits(inputs: usize, outputs: usize) -> bool {
        inputs.is_multiple_of(WIDEST) && outputs.is_multiple_of(WIDEST)
    }

    pub fn forward(self, x: &[f32], weights: &[f32]) -> Vec<f32> {
        let (inputs, outputs) = (self.input.channels, self.outputs);
        let filters = Planes::of_weights(weights, inputs, outputs);
        let [mut tiles, mut sums] = [inputs, outputs].map(|width| Planes::new(self.chunk(), width));
        let mut out = vec![0.0; self.output().len()];
        for chunk in self.chunks() {
            let (from, to) = self.places(&chunk);
            tiles.fill::<Input, 6>(x, from, chunk.len());
            sums.values.fill(0.0);
            sums.add_products(&tiles, chunk.len(), false, &filters);
            sums.add_to::<Back<Output>, 4>(&mut out, to, chunk.len());
        }
        out
    }

    /// Returns the gradients of `x` and of the weights.
    pub fn backward(self, x: &[f32], weights: &[f32], gradient: &[f32]) -> [Vec<f32>; 2] {
        let (inputs, outputs) = (self.input.channels, self.outputs);
        let filters =
            Planes::of_weights(&transposed_blocks(weights, inputs, outputs), outputs, inputs);
        let [mut tiles, mut sums] = [inputs, outputs].map(|width| Planes::new(self.chunk(), width));
        let (mut of_x, mut of_filters) = (vec![0.0; x.len()], Planes::new(inputs, outputs));
        for chunk in self.chunks() {
            let (from, to) = self.places(&chunk);
            tiles.fill::<Input, 6>(x, from, chunk.len());
            sums.fill::<Output, 4>(gradient, to, chunk.len());
            of_filters.add_products(&tiles, chunk.len(), true, &sums);
            tiles.values.fill(0.0);
            tiles.add_products(&sums, chunk.len(), false, &filters);
            tiles.add_to::<Back<Input>, 6>(&mut of_x, from, chunk.len());
        }
        let mut of_weights = vec![0.0; weights.len()];
        of_filters.add_to::<Back<Filter>, 3>(
            &mut of_weights,
            Place::Planes { rows: inputs },
            inputs,
        );
        [of_x, of_weights]
    }

    fn output(self) -> Size {
        Size { side: self.input.side + 2 * self.padding - 2, channels: self.outputs, ..self.input }
    }

    /// Returns the tiles taken at once: few enough to stay in cache, but enough that reading the
    /// filters, which grow with the channels, is a small part of the work.
    fn chunk(self) -> usize {
        (self.input.channels.min(self.outputs) / 2).clamp(32, 128)
    }

    fn chunks(self) -> impl Iterator<Item = Range<usize>> {
        let tiles = self.input.batch * self.output().side.div_ceil(4).pow(2);
        (0..tiles).step_by(self.chunk()).map(move |first| first..tiles.min(first + self.chunk()))
    }

    /// Returns where a chunk's tiles lie in the input and in the output.
    fn places(self, chunk: &Range<usize>) -> (Place, Place) {
        let (first, across) = (chunk.start, self.output().side.div_ceil(4));
        let place = |side, padding| Place::Images { side, padding, across, first };
        (place(self.input.side, self.padding), place(self.output().side, 0))
    }
}

/// One row-major matrix for each of the 36 entries of a transformed tile.
struct Planes {
    values: Vec<f32>,
    /// One more than are used, or the planes would share their sets of the cache.
    rows: usize,
    width: usize,
}

impl Planes {
    fn new(rows: usize, width: usize) -> Self {
        Self { values: vec![0.0; PLANES * (rows + 1) * width], rows: rows + 1, width }
    }

    fn of_weights(weights: &[f32], rows: usize, width: usize) -> Self {
        let mut planes = Self::new(rows, width);
        planes.fill::<Filter, 3>(weights, Place::Planes { rows }, rows);
        planes
    }

    fn fill<M: Matrix, const N: usize>(&mut self, source: &[f32], from: Place, tiles: usize) {
        let (to, width) = (Place::Planes { rows: self.rows }, self.width);
        let (source, target) = ((source, from), (&mut self.values[..], to));
        let matrix = PhantomData::<M>;
        Arch::new().dispatch(Transform::<M, N, 6, false> { source, target, tiles, width, matrix });
    }

    fn add_to<M: Matrix, const N: usize>(&self, target: &mut [f32], to: Place, tiles: usize) {
        let (from, width) = (Place::Planes { rows: self.rows }, self.width);
        let (source, target) = ((&self.values[..], from), (target, to));
        let matrix = PhantomData::<M>;
        Arch::new().dispatch(Transform::<M, 6, N, true> { source, target, tiles, width, matrix });
    }

    /// Adds, plane by plane, the first `count` rows of `left`, or their transpose, times `right`.
    fn add_products(&mut self, left: &Self, count: usize, transposed: bool, right: &Self) {
        let rows: Vec<usize> = (0..count).map(|row| row * left.width).collect();
        let columns: Vec<usize> = (0..left.width).collect();
        let outs = self.values.chunks_exact_mut(self.rows * self.width);
        for ((out, values), right) in outs.zip(left.planes()).zip(right.planes()) {
            let left = Gathered { values, rows: &rows, columns: &columns };
            let left = if transposed { left.transposed() } else { left };
            let (out, right) = (
                &mut out[..left.rows.len() * self.width],
                &right[..left.columns.len() * self.width],
            );
            left.add_times(right, self.width, out);
        }
    }

    fn planes(&self) -> impl Iterator<Item = &[f32]> {
        self.values.chunks_exact(self.rows * self.width)
    }
}

/// Where the cells of each tile lie, in rows of all the channels.
#[derive(Clone, Copy)]
enum Place {
    /// Each cell in a plane of its own, and each tile in one row of it.
    Planes { rows: usize },
    /// Tiles start four pixels apart, `across` to a line, and are counted from the `first`.
    Images { side: usize, padding: usize, across: usize, first: usize },
}

impl Place {
    #[inline(always)]
    fn cells<const N: usize>(self, tile: usize) -> [[usize; N]; N] {
        let mut cells = [[OUTSIDE; N]; N];
        match self {
            Self::Planes { rows } => {
                for (plane, cell) in cells.as_flattened_mut().iter_mut().enumerate() {
                    *cell = plane * rows + tile;
                }
            }
            Self::Images { side, padding, across, first } => {
                let (line, left) = ((first + tile) / across, (first + tile) % across * 4);
                let (image, top) = (line / across, line % across * 4);
                for (i, cells) in cells.iter_mut().enumerate() {
                    for (j, cell) in cells.iter_mut().enumerate() {
                        let [i, j] = [top + i, left + j].map(|at| at.wrapping_sub(padding));
                        if i < side && j < side {
                            *cell = (image * side + i) * side + j;
                        }
                    }
                }
            }
        }
        cells
    }
}

/// A constant matrix, padded to 6 × 6. As a type, its zeros cost nothing.
trait Matrix {
    const ENTRIES: [[f32; 6]; 6];
}

/// `Bᵀ`.
struct Input;
/// `G`.
struct Filter;
/// `A`.
struct Output;
/// The transpose.
struct Back<M>(PhantomData<M>);

impl Matrix for Input {
    const ENTRIES: [[f32; 6]; 6] = [
        [4.0, 0.0, -5.0, 0.0, 1.0, 0.0],
        [0.0, -4.0, -4.0, 1.0, 1.0, 0.0],
        [0.0, 4.0, -4.0, -1.0, 1.0, 0.0],
        [0.0, -2.0, -1.0, 2.0, 1.0, 0.0],
        [0.0, 2.0, -1.0, -2.0, 1.0, 0.0],
        [0.0, 4.0, 0.0, -5.0, 0.0, 1.0],
    ];
}

impl Matrix for Filter {
    const ENTRIES: [[f32; 6]; 6] = [
        [1.0 / 4.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [-1.0 / 6.0, -1.0 / 6.0, -1.0 / 6.0, 0.0, 0.0, 0.0],
        [-1.0 / 6.0, 1.0 / 6.0, -1.0 / 6.0, 0.0, 0.0, 0.0],
        [1.0 / 24.0, 1.0 / 12.0, 1.0 / 6.0, 0.0, 0.0, 0.0],
        [1.0 / 24.0, -1.0 / 12.0, 1.0 / 6.0, 0.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0, 0.0, 0.0],
    ];
}

impl Matrix for Output {
    const ENTRIES: [[f32; 6]; 6] = [
        [1.0, 0.0, 0.0, 0.0, 0.0, 0.0],
        [1.0, 1.0, 1.0, 1.0, 0.0, 0.0],
        [1.0, -1.0, 1.0, -1.0, 0.0, 0.0],
        [1.0, 2.0, 4.0, 8.0, 0.0, 0.0],
        [1.0, -2.0, 4.0, -8.0, 0.0, 0.0],
        [0.0, 0.0, 0.0, 1.0, 0.0, 0.0],
    ];
}

impl<M: Matrix> Matrix for Back<M> {
    const ENTRIES: [[f32; 6]; 6] = {
        let (mut entries, mut at) = ([[0.0; 6]; 6], 0);
        while at < 36 {
            entries[at / 6][at % 6] = M::ENTRIES[at % 6][at / 6];
            at += 1;
        }
        entries
    };
}

/// Turns each `I × I` tile `t` of each channel into the `O × O` tile `M t Mᵀ`.
struct Transform<'a, M, const I: usize, const O: usize, const ADD: bool> {
    source: (&'a [f32], Place),
    target: (&'a mut [f32], Place),
    tiles: usize,
    width: usize,
    matrix: PhantomData<M>,
}

impl<M: Matrix, const I: usize, const O: usize, const ADD: bool> WithSimd
    for Transform<'_, M, I, O, ADD>
{
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (source, target) =
            (S::as_simd_f32s(self.source.0).0, S::as_mut_simd_f32s(self.target.0).0);
        let (vectors, zero) = (self.width / S::F32_LANES, simd.splat_f32s(0.0));
        for tile in 0..self.tiles {
            let (from, to) = (self.source.1.cells::<I>(tile), self.target.1.cells::<O>(tile));
            for vector in 0..vectors {
                let mut halfway = [[zero; I]; O];
                for (i, from) in from.iter().enumerate() {
                    let mut line = [zero; I];
                    for (value, row) in line.iter_mut().zip(from) {
                        *value = *source.get(row * vectors + vector).unwrap_or(&zero);
                    }
                    for (halfway, value) in halfway.iter_mut().zip(times::<S, M, I, O>(simd, line))
                    {
                        halfway[i] = value;
                    }
                }
                for (j, column) in halfway.into_iter().enumerate() {
                    for (to, value) in to.iter().zip(times::<S, M, I, O>(simd, column)) {
                        if let Some(out) = target.get_mut(to[j] * vectors + vector) {
                            *out = if ADD { simd.add_f32s(*out, value) } else { value };
                        }
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn times<S: Simd, M: Matrix, const I: usize, const O: usize>(
    simd: S,
    line: [S::f32s; I],
) -> [S::f32s; O] {
    let mut out = [simd.splat_f32s(0.0); O];
    for (out, entries) in out.iter_mut().zip(&M::ENTRIES) {
        for (&value, &entry) in line.iter().zip(entries) {
            if entry != 0.0 {
                *out = simd.mul_add_e_f32s(simd.splat_f32s(entry), value, *out);
            }
        }
    }
    out
}
