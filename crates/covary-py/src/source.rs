//! A whole table from Python, in one of the forms that `covary._inputs.table` gives.

use std::path::PathBuf;

use covary::{Cells, ReadOptions, Table};
use numpy::ndarray::{ArrayView2, Axis};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::column::{Held, view};
use crate::error::raise;
use crate::run::{Effort, Runner, invalid};

/// The keyword arguments that say how to read, as `covary._inputs.reading` checked them.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Reading {
    columns: Vec<String>,
    exclude: Vec<String>,
    types: Vec<(String, String)>,
    ordinals: Vec<(String, Vec<String>)>,
    delimiter: Option<String>,
    decimal: Option<String>,
    dates: Option<String>,
    encoding: Option<String>,
    header: Option<bool>,
    sheet: Option<String>,
    transpose: bool,
}

impl Reading {
    pub fn options(self, required: impl IntoIterator<Item = String>) -> PyResult<ReadOptions> {
        let parse = || {
            let types = self.types.into_iter().map(|(name, kind)| Ok((name, kind.parse()?)));
            let mut options = ReadOptions {
                columns: self.columns,
                exclude: self.exclude,
                required: required.into_iter().collect(),
                types: types.collect::<Result<_, covary::TableError>>()?,
                delimiter: self.delimiter.map(|text| text.parse()).transpose()?,
                decimal: self.decimal.map(|text| text.parse()).transpose()?,
                dates: self.dates.map(|text| text.parse()).transpose()?,
                encoding: self.encoding,
                header: self.header,
                sheet: self.sheet,
                transpose: self.transpose,
                ..ReadOptions::default()
            };
            for (name, levels) in self.ordinals {
                options.declare_ordinal(name, levels)?;
            }
            Ok::<_, covary::TableError>(options)
        };
        parse().map_err(raise)
    }
}

/// A form's name, the labels of the columns, and the data.
#[derive(FromPyObject)]
pub struct Source<'py>(String, Vec<Bound<'py, PyAny>>, Bound<'py, PyAny>);

impl Source<'_> {
    pub fn path(&self) -> PyResult<Option<PathBuf>> {
        (self.0 == "path").then(|| self.2.extract()).transpose()
    }

    /// Calls `work` with the table, which borrows from Python's objects where it can.
    pub fn with_table<T>(
        &self,
        options: &ReadOptions,
        runner: &Runner<'_>,
        work: impl FnOnce(&Table<'_>) -> PyResult<T>,
    ) -> PyResult<T> {
        let Self(form, labels, data) = self;
        let name = |label: &Bound<'_, PyAny>| match label.cast::<PyString>() {
            Ok(text) => Ok(text.to_string_lossy().into_owned()),
            Err(_) => label.str().map(|text| text.to_string_lossy().into_owned()),
        };
        let names: Vec<String> = labels.iter().map(name).collect::<PyResult<_>>()?;
        if form != "path" && (options.transpose || options.sheet.is_some()) {
            return Err(invalid("data", "a path if `sheet` or `transpose` is given", "a table"));
        }
        match form.as_str() {
            "path" => {
                let path: PathBuf = data.extract()?;
                work(
                    &runner.run("Reading", Effort::Long, |control| {
                        Table::read(path, options, control)
                    })?,
                )
            }
            "arrow" => {
                let (schema, batches) = crate::arrow::batches(data)?;
                let read = |control: &_| Table::from_batches(&schema, &batches, options, control);
                work(&runner.run("Reading", Effort::Short, read)?)
            }
            "block" => {
                let block = view(data.cast::<PyArray2<f64>>()?)?;
                if let Some(by_column) = block.reversed_axes().to_slice() {
                    return work(&from_cells(
                        names,
                        split(by_column, block.ncols()),
                        options,
                        runner,
                    )?);
                }
                // NumPy's allocator asks for huge pages, which are far quicker to first touch.
                let mut copy = PyArray1::zeros(data.py(), block.len(), false).readwrite();
                let by_column = copy.as_slice_mut()?;
                data.py().detach(|| transpose(block, by_column));
                work(&from_cells(names, split(by_column, block.ncols()), options, runner)?)
            }
            _ => {
                let held = data.try_iter()?.map(|column| Held::of(&column?));
                let mut held: Vec<Held<'_>> = held.collect::<PyResult<_>>()?;
                let cells = held.iter_mut().map(Held::cells).collect::<PyResult<_>>()?;
                work(&from_cells(names, cells, options, runner)?)
            }
        }
    }
}

fn from_cells<'a>(
    names: Vec<String>,
    cells: Vec<Cells<'a>>,
    options: &ReadOptions,
    runner: &Runner<'_>,
) -> PyResult<Table<'a>> {
    let columns = names.into_iter().zip(cells);
    runner.run("Reading", Effort::Short, |control| Table::from_cells(columns, options, control))
}

fn split(by_column: &[f64], columns: usize) -> Vec<Cells<'_>> {
    let rows = by_column.len() / columns.max(1);
    (0..columns).map(|column| by_column[column * rows..][..rows].into()).collect()
}

/// Copies `block` column after column, a band of rows at a time so that each is read from memory once.
fn transpose(block: ArrayView2<'_, f64>, by_column: &mut [f64]) {
    const BAND: usize = 128;
    for (index, band) in block.axis_chunks_iter(Axis(0), BAND).enumerate() {
        for (column, cells) in band.columns().into_iter().enumerate() {
            let room = &mut by_column[column * block.nrows() + index * BAND..][..cells.len()];
            room.iter_mut().enumerate().for_each(|(row, slot)| *slot = cells[row]);
        }
    }
}
