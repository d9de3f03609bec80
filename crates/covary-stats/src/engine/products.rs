//! Correlation matrices as tiled matrix products.

use std::ops::Range;

use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, MatMut, MatRef, Par};

use super::fill_matrix;
use crate::simd::{Isa, sum_terms};
use crate::{Control, Error};

/// Columns on a tile's side: a multiple of faer's widest kernel, and no power of two, which would
/// put a tile's rows in the same few cache sets.
const SIDE: usize = 144;
/// Rows standardised at a time: two such panels fit the second-level cache.
const PANEL_ROWS: usize = 256;
/// Rows that one thread multiplies, so that a long table of few columns is shared out too.
const SEGMENT_ROWS: usize = 1 << 16;
/// The share of a column's sum of squares that a pair's variance must keep to be trusted.
const WELL_CONDITIONED: f64 = 1e-4;

/// Returns Pearson's correlation of every pair, over its rows that are finite in both columns.
///
/// `exact` decides the pairs that products cannot: those with a column given as `None`, and
/// those whose sums would lose precision.
pub(crate) fn correlation_matrix<S: Default + Send>(
    columns: &[Option<&[f64]>],
    rows: usize,
    isa: Isa,
    control: &Control,
    exact: impl Fn(usize, usize, &mut S) -> Option<f64> + Sync,
) -> Result<Vec<f64>, Error> {
    let columns = control.map(columns.len(), rows / 8, |(), index| {
        columns[index].and_then(|values| Standardised::new(values, isa))
    })?;
    let work = if columns.iter().all(Option::is_some) { rows / 64 } else { rows };
    fill_matrix(columns.len(), SIDE, work, true, control, |panels: &mut Panels, tile, values| {
        let (xs, ys) = (&columns[tile.xs.clone()], &columns[tile.ys.clone()]);
        let members = || xs.iter().chain(ys);
        let gappy = members().flatten().any(|column| column.gappy);
        let products = Products { xs, ys, diagonal: tile.is_diagonal(), gappy, isa };
        if xs.iter().any(Option::is_some) && ys.iter().any(Option::is_some) {
            products.correlate(rows, panels, values, control)?;
        }
        if !gappy && members().all(Option::is_some) {
            return Ok(());
        }
        let is_open = |&(x, y): &(usize, usize)| {
            values[tile.index(x, y)].is_nan() || columns[x].is_none() || columns[y].is_none()
        };
        let open: Vec<_> = tile.pairs().filter(is_open).collect();
        let settled =
            control.map(open.len(), rows, |scratch, at| exact(open[at].0, open[at].1, scratch))?;
        for ((x, y), value) in open.into_iter().zip(settled) {
            values[tile.index(x, y)] = value.unwrap_or(f64::NAN);
        }
        Ok(())
    })
}

/// A column, and how to give its finite values mean 0 and length 1.
struct Standardised<'a> {
    values: &'a [f64],
    /// The mean is `centre + residue`: two terms, since one would round under a large offset.
    centre: f64,
    residue: f64,
    scale: f64,
    gappy: bool,
}

impl<'a> Standardised<'a> {
    /// Returns `None` for a column that is constant, or whose squares overflow or underflow.
    fn new(values: &'a [f64], isa: Isa) -> Option<Self> {
        let about = |centre: f64| {
            isa.run(
                #[inline(always)]
                || {
                    let [sum, squares] =
                        sum_terms(values, values, |v, _| [v - centre, (v - centre).powi(2)]);
                    if sum.is_finite() {
                        return [values.len() as f64, sum, squares];
                    }
                    sum_terms(values, values, |value, _| {
                        let finite = value.abs() <= f64::MAX;
                        let deviation = if finite { value - centre } else { 0.0 };
                        [if finite { 1.0 } else { 0.0 }, deviation, deviation * deviation]
                    })
                },
            )
        };
        let mut centre = values.iter().copied().find(|value| value.is_finite())?;
        let [count, mut sum, mut squares] = about(centre);
        if sum * sum / count > 0.99 * squares {
            centre += sum / count;
            [_, sum, squares] = about(centre);
        }
        let spread = squares - sum * sum / count;
        (spread > 0.01 * squares && (1e-250..1e250).contains(&spread)).then(|| Self {
            values,
            centre,
            residue: sum / count,
            scale: spread.sqrt().recip(),
            gappy: count < values.len() as f64,
        })
    }
}

/// Column-major blocks of standardised rows, for the x and the y columns of a tile.
type Panels = [Vec<f64>; 2];

/// The products of one tile.
struct Products<'a> {
    xs: &'a [Option<Standardised<'a>>],
    ys: &'a [Option<Standardised<'a>>],
    diagonal: bool,
    gappy: bool,
    isa: Isa,
}

impl Products<'_> {
    /// A panel's layers: the values with gaps as 0, then 1 for each value, then the squares.
    const VALUES: usize = 0;
    const PRESENT: usize = 1;
    const SQUARES: usize = 2;
    /// The layers of x and y whose products give Σxy, n, Σx, Σy, Σx² and Σy² over complete rows.
    const SUMS: [(usize, usize); 6] = [
        (Self::VALUES, Self::VALUES),
        (Self::PRESENT, Self::PRESENT),
        (Self::VALUES, Self::PRESENT),
        (Self::PRESENT, Self::VALUES),
        (Self::SQUARES, Self::PRESENT),
        (Self::PRESENT, Self::SQUARES),
    ];

    /// Fills `values` with the correlations, or NaN where they cannot be trusted.
    fn correlate(
        &self,
        rows: usize,
        panels: &mut Panels,
        values: &mut [f64],
        control: &Control,
    ) -> Result<(), Error> {
        let area = values.len();
        if !self.gappy && rows <= SEGMENT_ROWS {
            self.multiply(0..rows, panels, values);
        } else {
            let segments =
                control.map(rows.div_ceil(SEGMENT_ROWS), SEGMENT_ROWS, |panels, index| {
                    let mut sums = vec![0.0; area * if self.gappy { Self::SUMS.len() } else { 1 }];
                    let start = index * SEGMENT_ROWS;
                    self.multiply(start..rows.min(start + SEGMENT_ROWS), panels, &mut sums);
                    sums
                })?;
            let sums = segments.into_iter().reduce(|mut total, part| {
                total.iter_mut().zip(part).for_each(|(total, part)| *total += part);
                total
            });
            let sums = sums.unwrap_or_default();
            values.copy_from_slice(&sums[..area]);
            if self.gappy {
                for (at, value) in values.iter_mut().enumerate() {
                    let [xy, n, x, y, xx, yy] = std::array::from_fn(|sum| sums[sum * area + at]);
                    let (x_spread, y_spread) = (xx - x * x / n, yy - y * y / n);
                    let trusted = x_spread > WELL_CONDITIONED * xx.max(WELL_CONDITIONED)
                        && y_spread > WELL_CONDITIONED * yy.max(WELL_CONDITIONED);
                    let r = (xy - x * y / n) / (x_spread * y_spread).sqrt();
                    *value = if trusted { r } else { f64::NAN };
                }
            }
        }
        self.isa.run(
            #[inline(always)]
            || values.iter_mut().for_each(|value| *value = value.clamp(-1.0, 1.0)),
        );
        if self.diagonal {
            values.iter_mut().step_by(self.ys.len() + 1).for_each(|value| *value = 1.0);
        }
        Ok(())
    }

    /// Sets each row-major layer of `sums` to one of [`Self::SUMS`] over `rows`.
    fn multiply(&self, rows: Range<usize>, [x_panel, y_panel]: &mut Panels, sums: &mut [f64]) {
        let (x_count, y_count) = (self.xs.len(), self.ys.len());
        for start in rows.clone().step_by(PANEL_ROWS) {
            let block = start..rows.end.min(start + PANEL_ROWS);
            self.fill(self.xs, &block, x_panel);
            if !self.diagonal {
                self.fill(self.ys, &block, y_panel);
            }
            let y_panel = if self.diagonal { &*x_panel } else { &*y_panel };
            let layer = |panel, layer: usize, count: usize| {
                let panel: &[f64] = panel;
                let size = block.len() * count;
                MatRef::from_column_major_slice(&panel[layer * size..][..size], block.len(), count)
            };
            // Transposed, since faer's results are column-major.
            for (sum, (x_layer, y_layer)) in
                sums.chunks_exact_mut(x_count * y_count).zip(Self::SUMS)
            {
                let whole = BlockStructure::Rectangular;
                triangular::matmul(
                    MatMut::from_column_major_slice_mut(sum, y_count, x_count),
                    if self.diagonal { BlockStructure::TriangularLower } else { whole },
                    if start == rows.start { Accum::Replace } else { Accum::Add },
                    layer(y_panel, y_layer, y_count).transpose(),
                    whole,
                    layer(x_panel, x_layer, x_count),
                    whole,
                    1.0,
                    Par::Seq,
                );
            }
        }
    }

    fn fill(&self, columns: &[Option<Standardised>], rows: &Range<usize>, panel: &mut Vec<f64>) {
        let size = rows.len() * columns.len();
        panel.resize(size * if self.gappy { 3 } else { 1 }, 0.0);
        self.isa.run(
            #[inline(always)]
            || {
                let (values, rest) = panel.split_at_mut(size);
                for (column, out) in columns.iter().zip(values.chunks_exact_mut(rows.len())) {
                    let Some(Standardised { values, centre, residue, scale, .. }) = *column else {
                        out.fill(0.0);
                        continue;
                    };
                    for (out, value) in out.iter_mut().zip(&values[rows.clone()]) {
                        *out = (value - centre - residue) * scale;
                    }
                }
                let (present, squares) = rest.split_at_mut(rest.len() / 2);
                for ((value, present), square) in values.iter_mut().zip(present).zip(squares) {
                    let finite = value.abs() <= f64::MAX;
                    (*value, *present) = if finite { (*value, 1.0) } else { (0.0, 0.0) };
                    *square = *value * *value;
                }
            },
        );
    }
}
