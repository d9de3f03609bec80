//! Distance correlation from a table of bins, in linear time and without a sort.
//!
//! The squared distance covariance is `4 ∫∫ Cov(X > s, Y > t)² ds dt`. Here the covariance is
//! averaged over each cell of a grid before it is squared, which needs only four sums a cell. Bins
//! widen with their distance from the bulk of the column, so tails and outliers all count. The
//! value moves continuously with the data and the grid, so rounding cannot make it jump.

use std::ops::Range;

use super::{Dcor, Estimator};
use crate::engine::{Method, fill_matrix};
use crate::prepare::Prepared;
use crate::simd::{Isa, max, min, sum_terms};
use crate::{Column, Control, Error, Test, Values};

/// Up to this many complete rows, the exact value is as cheap as the table.
const EXACT_UP_TO: usize = 4096;
/// Bins double in width after every `2^OCTAVE_BITS` of them.
const OCTAVE_BITS: u32 = 4;
/// The bits of a position that say where in its bin it lies.
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1 - OCTAVE_BITS;
/// The first octave's width, in units of the bulk's spread.
const FIRST_OCTAVE: f64 = 0.25;
/// The most octaves on each side of the centre, which bounds the table.
const OCTAVES: i32 = 20;
/// Long columns are cut into up to `PARTS` parts of at least this many rows, for threads.
const PART_ROWS: usize = 1 << 20;
const PARTS: usize = 16;
/// Rows located at a time, in vector registers, before they are added to their cells.
const BATCH: usize = 256;

pub(crate) struct DcorBinned {
    pub isa: Isa,
}

/// The bins of one column.
#[derive(Clone, Copy)]
struct Axis {
    centre: f64,
    /// One over the first octave's width.
    scale: f64,
    /// The bins below the centre.
    below: i64,
    bins: usize,
}

/// Sums over the rows, of which each lies a fraction `f` into its bin of x and `g` into that of y.
struct Table {
    /// The sums of 1, `f`, `g` and `fg` in each cell, with y varying fastest.
    cells: Vec<Cell>,
    /// The sums of `f²` in each bin of x, and of `g²` in each bin of y.
    squares: [Vec<f64>; 2],
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
struct Cell([f64; 4]);

impl Method for DcorBinned {
    fn measure(&self, x: &Column, y: &Column, control: &Control) -> Result<Option<f64>, Error> {
        if let (Values::Numeric(a), Values::Numeric(b)) = (&x.values, &y.values)
            && x.len() > EXACT_UP_TO
            && let Some(estimate) = self.estimate(&a.offsets, &b.offsets, control)?
        {
            return Ok(Some(estimate));
        }
        self.exact().measure(x, y, control)
    }

    fn test(&self, x: &Column, y: &Column, control: &Control) -> Result<Test, Error> {
        Ok(Test { statistic: self.measure(x, y, control)?, ..self.exact().test(x, y, control)? })
    }

    fn matrix(&self, columns: &[&Column], control: &Control) -> Result<Vec<f64>, Error> {
        let rows = columns.first().map_or(0, |column| column.len());
        if rows <= EXACT_UP_TO {
            return self.exact().matrix(columns, control);
        }
        fill_matrix(columns.len(), 1, rows, true, control, |(), tile, values| {
            let (x, y) = (columns[tile.xs.start], columns[tile.ys.start]);
            values[0] = self.measure(x, y, control)?.unwrap_or(f64::NAN);
            Ok(())
        })
    }

    fn listed(
        &self,
        columns: &[&Column],
        prepared: &[Prepared],
        pairs: &[(usize, usize)],
        control: &Control,
    ) -> Result<Vec<Option<f64>>, Error> {
        let rows = columns.first().map_or(0, |column| column.len());
        if rows <= EXACT_UP_TO {
            return self.exact().listed(columns, prepared, pairs, control);
        }
        let values = control.stage(pairs.len(), rows, |(), at| {
            self.measure(columns[pairs[at].0], columns[pairs[at].1], control)
        });
        values?.into_iter().collect()
    }
}

impl DcorBinned {
    fn exact(&self) -> Dcor {
        Dcor { isa: self.isa, estimator: Estimator::Biased }
    }

    /// Returns `None` if the pair is better left to the exact method.
    fn estimate(&self, x: &[f64], y: &[f64], control: &Control) -> Result<Option<f64>, Error> {
        let parts = (x.len() / PART_ROWS).clamp(1, PARTS);
        let span = |part: usize| part * x.len() / parts..(part + 1) * x.len() / parts;
        let pair = Pair { x, y, isa: self.isa, spans: (0..parts).map(span).collect(), control };
        let Some(axes) = pair.axes()? else { return Ok(None) };
        let tables = pair.in_parts(
            #[inline(always)]
            |x, y| Table::new(x, y, axes),
        )?;
        Ok(tables.into_iter().reduce(Table::merge).and_then(|table| table.dcor(axes)))
    }
}

/// Two columns, cut into the same parts whatever the number of threads.
struct Pair<'a> {
    x: &'a [f64],
    y: &'a [f64],
    isa: Isa,
    spans: Vec<Range<usize>>,
    control: &'a Control,
}

impl Pair<'_> {
    fn in_parts<T: Send>(
        &self,
        task: impl Fn(&[f64], &[f64]) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        self.control.map(self.spans.len(), PART_ROWS, |(), part| {
            let span = &self.spans[part];
            self.isa.run(
                #[inline(always)]
                || task(&self.x[span.clone()], &self.y[span.clone()]),
            )
        })
    }

    /// Finds the bulk of each column on the complete rows, unless they are few or constant.
    fn axes(&self) -> Result<Option<[Axis; 2]>, Error> {
        #[expect(clippy::redundant_closure, reason = "only a closure is sure to be inlined")]
        let extents = self.in_parts(
            #[inline(always)]
            |x, y| extents(x, y),
        )?;
        let [(x_low, x_high), (y_low, y_high)] = [0, 1].map(|axis| {
            let parts = extents.iter().map(|extents| extents[axis]);
            parts.fold((f64::MAX, f64::MIN), |a, b| (min(a.0, b.0), max(a.1, b.1)))
        });
        let (lows, ranges) = ([x_low, y_low], [x_high - x_low, y_high - y_low]);
        if !ranges.iter().all(|range| (1e-300..1e300).contains(range)) {
            return Ok(None);
        }
        // Everything is in units of the range from here on, which no offset or scale can upset.
        let (n, plain) = self.moments(lows, ranges, |_, _| 1.0)?;
        if n <= EXACT_UP_TO as f64 {
            return Ok(None);
        }
        let centres = [0, 1].map(|axis| lows[axis] + plain[axis][0] * ranges[axis]);
        let sharpness = plain.map(|[_, spread]| 1.0 / (spread * spread));
        // Weights that fall with the fourth power of the distance leave outliers no say.
        let (_, bulk) = self.moments(centres, ranges, |axis, offset| {
            (1.0 + offset * offset * sharpness[axis]).powi(-2)
        })?;
        Ok(Some([0, 1].map(|axis| {
            let ([shift, spread], range) = (bulk[axis], ranges[axis]);
            let width = (FIRST_OCTAVE * spread).max(2_f64.powi(-OCTAVES));
            Axis::new(
                centres[axis] + shift * range,
                width * range,
                lows[axis],
                [x_high, y_high][axis],
            )
        })))
    }

    /// Returns the complete rows, and each column's weighted mean and standard deviation.
    fn moments(
        &self,
        origins: [f64; 2],
        units: [f64; 2],
        weight: impl Fn(usize, f64) -> f64 + Sync,
    ) -> Result<(f64, [[f64; 2]; 2]), Error> {
        let scales = units.map(f64::recip);
        let parts = self.in_parts(
            #[inline(always)]
            |x, y| {
                sum_terms(
                    x,
                    y,
                    #[inline(always)]
                    |x, y| {
                        let (u, v) = ((x - origins[0]) * scales[0], (y - origins[1]) * scales[1]);
                        let (keep, u, v) =
                            if complete(x, y) { (1.0, u, v) } else { (0.0, 0.0, 0.0) };
                        let (a, b) = (keep * weight(0, u), keep * weight(1, v));
                        [a, a * u, a * u * u, b, b * v, b * v * v]
                    },
                )
            },
        )?;
        let sum = |term: usize| parts.iter().map(|sums| sums[term]).sum::<f64>();
        let moments = [0, 3].map(|at| {
            let mean = sum(at + 1) / sum(at);
            [mean, (sum(at + 2) / sum(at) - mean * mean).max(1e-30).sqrt()]
        });
        Ok((sum(0), moments))
    }
}

#[inline(always)]
fn complete(x: f64, y: f64) -> bool {
    (x.abs() <= f64::MAX) & (y.abs() <= f64::MAX)
}

/// Returns the least and the greatest value of each column on the complete rows.
#[inline(always)]
fn extents(x: &[f64], y: &[f64]) -> [(f64, f64); 2] {
    // The least of x, y, -x and -y in each lane.
    let mut least = [[f64::MAX; 8]; 4];
    let mut lower = |lane: usize, x: f64, y: f64| {
        for (least, value) in least.iter_mut().zip([x, y, -x, -y]) {
            least[lane] = min(least[lane], if complete(x, y) { value } else { f64::MAX });
        }
    };
    let ((x, x_rest), (y, y_rest)) = (x.as_chunks::<8>(), y.as_chunks::<8>());
    for (x, y) in x.iter().zip(y) {
        (0..8).for_each(|lane| lower(lane, x[lane], y[lane]));
    }
    x_rest.iter().zip(y_rest).for_each(|(&x, &y)| lower(0, x, y));
    let least = std::hint::black_box(least).map(|lanes| lanes.into_iter().fold(f64::MAX, min));
    [(least[0], -least[2]), (least[1], -least[3])]
}

impl Axis {
    fn new(centre: f64, width: f64, low: f64, high: f64) -> Self {
        let mut axis = Self { centre, scale: width.recip(), below: 0, bins: 0 };
        axis.below = -axis.locate(low).0;
        axis.bins = axis.locate(high).0 as usize + 1;
        axis
    }

    /// Returns a value's bin, and the fraction of that bin which lies below it.
    #[inline(always)]
    fn locate(&self, value: f64) -> (i64, f64) {
        // The bits of a float grow evenly within each octave: they are the bin, then the fraction.
        let offset = (value - self.centre) * self.scale;
        let away = ((offset.abs() + 1.0).to_bits() - 1_f64.to_bits()) as i64;
        let position = if offset < 0.0 { -away } else { away };
        let fraction = (position as u64) << (64 - FRACTION_BITS) >> (65 - f64::MANTISSA_DIGITS);
        ((position >> FRACTION_BITS) + self.below, f64::from_bits(1_f64.to_bits() | fraction) - 1.0)
    }

    /// Returns the bins' widths, up to a common factor.
    fn widths(&self) -> Vec<f64> {
        let from_centre = (0..self.bins as i64).map(|bin| bin - self.below).map(|b| b.max(-1 - b));
        from_centre.map(|bins| f64::from(1 << (bins >> OCTAVE_BITS))).collect()
    }
}

impl Table {
    #[inline(always)]
    fn new(x: &[f64], y: &[f64], axes: [Axis; 2]) -> Self {
        let mut cells = vec![Cell::default(); axes[0].bins * axes[1].bins];
        let [mut x_squares, mut y_squares] = axes.map(|axis| vec![0.0; axis.bins]);
        let (mut x_bins, mut y_bins) = ([0_u32; BATCH], [0_u32; BATCH]);
        let (mut ones, mut fs, mut gs) = ([0.0; BATCH], [0.0; BATCH], [0.0; BATCH]);
        for (x, y) in x.chunks(BATCH).zip(y.chunks(BATCH)) {
            let rows = x.len().min(y.len()).min(BATCH);
            for row in 0..rows {
                let keep = complete(x[row], y[row]);
                let ((a, f), (b, g)) = (axes[0].locate(x[row]), axes[1].locate(y[row]));
                (x_bins[row], y_bins[row]) = if keep { (a as u32, b as u32) } else { (0, 0) };
                (ones[row], fs[row], gs[row]) = if keep { (1.0, f, g) } else { (0.0, 0.0, 0.0) };
            }
            for row in 0..rows {
                let (a, b, f, g) = (x_bins[row] as usize, y_bins[row] as usize, fs[row], gs[row]);
                cells[a * axes[1].bins + b].add([ones[row], f, g, f * g]);
                x_squares[a] += f * f;
                y_squares[b] += g * g;
            }
        }
        Self { cells, squares: [x_squares, y_squares] }
    }

    fn merge(mut self, other: Self) -> Self {
        self.cells.iter_mut().zip(other.cells).for_each(|(cell, other)| cell.add(other.0));
        let squares = self.squares.iter_mut().flatten().zip(other.squares.iter().flatten());
        squares.for_each(|(sum, other)| *sum += other);
        self
    }

    /// Averaged over a bin, `x > s` is 1 for the rows above the bin and `f` for those in it.
    fn dcor(&self, axes: [Axis; 2]) -> Option<f64> {
        let rows = || self.cells.chunks_exact(axes[1].bins);
        let mut margins = axes.map(|axis| vec![[0.0; 2]; axis.bins]);
        for (a, row) in rows().enumerate() {
            for (b, &Cell([count, f, g, _])) in row.iter().enumerate() {
                margins[0][a] = [margins[0][a][0] + count, margins[0][a][1] + f];
                margins[1][b] = [margins[1][b][0] + count, margins[1][b][1] + g];
            }
        }
        let n: f64 = margins[0].iter().map(|[count, _]| count).sum();
        let widths = axes.map(|axis| axis.widths());
        let [(x_means, x_variance), (y_means, y_variance)] =
            [0, 1].map(|axis| summarise(&margins[axis], &self.squares[axis], &widths[axis], n));

        // For each bin of y, the sum of its average over the rows above the current bin of x.
        let (mut above, mut covariance) = (vec![0.0; axes[1].bins], 0.0);
        for (a, row) in rows().enumerate().rev() {
            let (mut counts, mut fs, mut squares) = (0.0, 0.0, 0.0);
            for (b, &Cell([count, f, g, fg])) in row.iter().enumerate().rev() {
                let joint = (above[b] + fs + fg) / n;
                squares += widths[1][b] * (joint - x_means[a] * y_means[b]).powi(2);
                above[b] += counts + g;
                (counts, fs) = (counts + count, fs + f);
            }
            covariance += widths[0][a] * squares;
        }
        let dcor = (covariance / (x_variance * y_variance).sqrt()).sqrt();
        dcor.is_finite().then(|| dcor.min(1.0))
    }
}

impl Cell {
    #[inline(always)]
    fn add(&mut self, terms: [f64; 4]) {
        self.0 = std::array::from_fn(|term| self.0[term] + terms[term]);
    }
}

/// Returns the mean of each bin's average of `x > s`, and the column's covariance with itself.
fn summarise(margin: &[[f64; 2]], squares: &[f64], widths: &[f64], n: f64) -> (Vec<f64>, f64) {
    let (mut means, mut variance) = (vec![0.0; margin.len()], 0.0);
    let (mut above, mut later) = (0.0, 0.0);
    for (bin, &[count, fractions]) in margin.iter().enumerate().rev() {
        let (mean, width) = ((above + fractions) / n, widths[bin]);
        let own = (above + squares[bin]) / n - mean * mean;
        // With any higher bin, the covariance is that bin's mean times one less this one's.
        variance += width * (width * own * own + 2.0 * (1.0 - mean).powi(2) * later);
        (means[bin], above, later) = (mean, above + count, later + width * mean * mean);
    }
    (means, variance)
}
