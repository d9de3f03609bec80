//! What a classifier learns from: columns that are borrowed in any layout, and labelled rows.

use std::hint::black_box;

use crate::{Categories, Column, Error, Values};

/// The columns that predict.
#[derive(Clone, Debug)]
pub struct Inputs<'a> {
    pub(super) columns: Vec<Input<'a>>,
    rows: usize,
}

/// The bytes that memory delivers at a time.
const CACHE_LINE: usize = 64;
/// The columns fetched at a time: a block of their rows fits the second-level cache.
const PANEL: usize = 128;

/// Numbers of either width, stored row after row.
#[derive(Clone, Copy, Debug)]
pub enum Floats<'a> {
    /// Double precision.
    Double(&'a [f64]),
    /// Single precision.
    Single(&'a [f32]),
}

#[derive(Clone, Debug)]
pub(super) struct Input<'a> {
    pub name: &'a str,
    pub cells: Cells<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Cells<'a> {
    Numbers(Strided<'a>),
    Levels(&'a Categories),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Strided<'a> {
    values: Floats<'a>,
    stride: usize,
    pub origin: i128,
}

/// A row to learn from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Example {
    /// Its position among the inputs.
    pub row: u32,
    /// Its class.
    pub class: u32,
    /// How many times it counts. Always positive.
    pub weight: f64,
}

impl<'a> Inputs<'a> {
    /// Borrows typed columns.
    ///
    /// # Errors
    /// [`Error::LengthMismatch`] and [`Error::TooManyRows`].
    pub fn from_columns<'c: 'a>(
        columns: impl IntoIterator<Item = &'a Column<'c>>,
    ) -> Result<Self, Error> {
        let columns: Vec<&Column> = columns.into_iter().collect();
        let input = |column: &&'a Column<'c>| {
            let cells = match &column.values {
                Values::Numeric(numbers) => Cells::Numbers(Strided {
                    values: Floats::Double(&numbers.offsets),
                    stride: 1,
                    origin: numbers.origin,
                }),
                Values::Categorical(categories) => Cells::Levels(categories),
            };
            Input { name: &column.name, cells }
        };
        Ok(Self {
            rows: Column::common_len(&columns)?,
            columns: columns.iter().map(input).collect(),
        })
    }

    /// Borrows whole rows of `width` numbers each. NaN and the infinities are gaps.
    ///
    /// # Errors
    /// [`Error::InvalidOption`] unless the values are one or more whole rows; [`Error::TooManyRows`].
    pub fn from_rows(values: Floats<'a>, width: usize) -> Result<Self, Error> {
        let len = match values {
            Floats::Double(values) => values.len(),
            Floats::Single(values) => values.len(),
        };
        if len == 0 || !len.is_multiple_of(width) {
            let expected = format!("a positive multiple of the width, {width}");
            return Err(Error::invalid("the number of values", len, expected));
        }
        if len / width > i32::MAX as usize {
            return Err(Error::TooManyRows(len / width));
        }
        let input = |first: usize| {
            let values = match values {
                Floats::Double(values) => Floats::Double(&values[first..]),
                Floats::Single(values) => Floats::Single(&values[first..]),
            };
            Input { name: "", cells: Cells::Numbers(Strided { values, stride: width, origin: 0 }) }
        };
        Ok(Self { columns: (0..width).map(input).collect(), rows: len / width })
    }

    /// Returns the number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Returns the number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// Returns the columns at `positions`.
    pub fn select(&self, positions: &[usize]) -> Self {
        let columns = positions.iter().map(|&at| self.columns[at].clone()).collect();
        Self { columns, rows: self.rows }
    }

    /// Precedes reading some rows of the `column`. Where rows are stored whole, it brings the next
    /// panel of columns into the cache, which memory delivers far faster by row than by column.
    #[inline]
    pub(super) fn fetch(&self, rows: &[u32], column: usize) {
        fn touch<T: Copy>(values: &[T], width: usize, rows: &[u32]) {
            for &row in rows {
                let cells = values[row as usize * width..].iter().take(width.min(PANEL));
                cells.step_by(CACHE_LINE / size_of::<T>()).for_each(|&cell| _ = black_box(cell));
            }
        }
        match column.is_multiple_of(PANEL).then(|| self.columns[column].cells) {
            Some(Cells::Numbers(Strided { values, stride, .. })) if stride == self.width() => {
                match values {
                    Floats::Double(values) => touch(values, stride, rows),
                    Floats::Single(values) => touch(values, stride, rows),
                }
            }
            _ => {}
        }
    }
}

impl Strided<'_> {
    #[inline]
    pub fn gather(&self, rows: &[u32], out: &mut [f64]) {
        let cells = out.iter_mut().zip(rows.iter().map(|&row| row as usize * self.stride));
        match self.values {
            Floats::Double(values) => cells.for_each(|(out, at)| *out = values[at]),
            Floats::Single(values) => cells.for_each(|(out, at)| *out = values[at].into()),
        }
    }
}

impl Example {
    /// Lists the rows whose label is below `classes` and whose weight is not zero.
    ///
    /// # Errors
    /// [`Error::InvalidOption`] for a bad weight or count of weights; [`Error::NoExamples`].
    pub fn list(
        labels: &[u32],
        classes: usize,
        weights: Option<&[f64]>,
    ) -> Result<Vec<Self>, Error> {
        if let Some(weights) = weights {
            if weights.len() != labels.len() {
                let expected = format!("the number of rows, {}", labels.len());
                return Err(Error::invalid("the number of weights", weights.len(), expected));
            }
            // Within these bounds, neither sums nor squares leave the range of a float.
            let usable = |weight: f64| weight == 0.0 || (1e-100..=1e100).contains(&weight);
            if let Some(row) = weights.iter().position(|&weight| !usable(weight)) {
                let value = format!("{:?} in row {}", weights[row], row + 1);
                return Err(Error::invalid("the weight", value, "0, or from 1e-100 to 1e100"));
            }
        }
        let mut examples = Vec::with_capacity(labels.len());
        for (row, &class) in labels.iter().enumerate() {
            let weight = weights.map_or(1.0, |weights| weights[row]);
            if (class as usize) < classes && weight > 0.0 {
                examples.push(Self { row: row as u32, class, weight });
            }
        }
        if examples.is_empty() { Err(Error::NoExamples) } else { Ok(examples) }
    }
}

pub(super) fn rows_of(examples: &[Example]) -> Vec<u32> {
    examples.iter().map(|example| example.row).collect()
}
