//! Parquet and Arrow IPC files.

use std::cell::Cell;
use std::io::{self, Cursor};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{DataType, FieldRef, Schema};
use bytes::Bytes;
use covary_stats::Progress;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::file::reader::ChunkReader;
use rayon::prelude::*;

use crate::infer::Conventions;
use crate::names::{self, Wanted};
use crate::source::Visit;
use crate::{Error, Field, ReadOptions, Table, arrow, limits};

pub(crate) type Decoded<T> = Result<T, Box<dyn std::error::Error>>;

/// Reads the wanted columns of a Parquet file, a group of columns to a thread, in parts of about so
/// many `cells` or else whole. Each group opens the file anew, to have a position of its own.
pub(crate) fn read_parquet<R: ChunkReader + 'static>(
    open: impl Fn() -> io::Result<R> + Sync,
    options: &mut ReadOptions,
    cells: Option<usize>,
    progress: &Progress,
    visit: &mut Visit<'_>,
) -> Result<(), Error> {
    let metadata = metadata(&open()?)?;
    let (rows, names) = parquet_size(&metadata);
    let columns = names::choose(names.clone(), options)?.len().max(1);
    if cells.is_none() {
        limits::check_cells(rows.saturating_mul(columns as u64))?;
    }
    // Whole batches, so that every group's part ends on the same row.
    let batch = batch_rows(&metadata).min(cells.map_or(usize::MAX, |cells| cells / columns)).max(1);
    let batches = cells.map_or(usize::MAX, |cells| (cells / columns / batch).max(1));
    // A reader costs time in the width of the whole file, so wide files cannot have one a column.
    let group_size = columns.div_ceil(8 * rayon::current_num_threads());
    let mut readers: Vec<Option<ParquetRecordBatchReader>> =
        (0..columns).step_by(group_size).map(|_| None).collect();
    progress.begin(rows.saturating_mul(columns as u64));
    let mut done = 0;
    while done < rows {
        let (wanted, given) = (names::choose(names.clone(), options)?, &*options);
        let read_group = |(group, reader): (&[Wanted], &mut Option<_>)| {
            if progress.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let mut indices: Vec<usize> = group.iter().map(|wanted| wanted.index).collect();
            indices.sort_unstable();
            decode("Parquet", || {
                let mut own = match reader.take() {
                    Some(own) => own,
                    None => ParquetRecordBatchReaderBuilder::new_with_metadata(
                        open()?,
                        metadata.clone(),
                    )
                    .with_projection(ProjectionMask::roots(
                        metadata.parquet_schema(),
                        indices.clone(),
                    ))
                    .with_batch_size(batch)
                    .build()?,
                };
                let batches = own.by_ref().take(batches).collect::<Result<Vec<_>, _>>()?;
                *reader = cells.map(|_| own);
                progress.advance(batches.iter().map(|b| (b.num_rows() * group.len()) as u64).sum());
                let at = |wanted: &Wanted| indices.partition_point(|&index| index < wanted.index);
                Ok(group.iter().map(|wanted| field(wanted, &batches, at(wanted), given)).collect())
            })
        };
        let groups = wanted.par_chunks(group_size).zip(&mut readers).map(read_group);
        let groups: Vec<Vec<Field<'_>>> = groups.collect::<Result<_, _>>()?;
        let table = match Table::from_fields(groups.into_iter().flatten().collect()) {
            Err(Error::NoRows | Error::Uneven { .. }) => {
                return Err(Error::damaged("Parquet", "its rows are fewer than it says"));
            }
            table => table?,
        };
        done = if cells.is_some() && table.rows() > 0 { done + table.rows() as u64 } else { rows };
        visit(table, options)?;
    }
    if rows == 0 { Err(Error::NoRows) } else { Ok(()) }
}

pub(crate) fn metadata(data: &impl ChunkReader) -> Result<ArrowReaderMetadata, Error> {
    decode("Parquet", || {
        let metadata = ArrowReaderMetadata::load(data, Default::default())?;
        let fields = metadata.schema().fields();
        if !fields.iter().any(is_boolean_dictionary) {
            return Ok(metadata);
        }
        let plain = |field: &FieldRef| match is_boolean_dictionary(field) {
            true => Arc::new(field.as_ref().clone().with_data_type(DataType::Boolean)),
            false => field.clone(),
        };
        let schema = Schema::new(Vec::from_iter(fields.iter().map(plain)));
        let options = ArrowReaderOptions::new().with_schema(Arc::new(schema));
        Ok(ArrowReaderMetadata::try_new(metadata.metadata().clone(), options)?)
    })
}

/// The reader cannot build such a dictionary, which pandas asks for.
fn is_boolean_dictionary(field: &FieldRef) -> bool {
    matches!(field.data_type(), DataType::Dictionary(_, of) if **of == DataType::Boolean)
}

/// Returns the number of rows, and the names of the columns.
pub(crate) fn parquet_size(metadata: &ArrowReaderMetadata) -> (u64, Vec<String>) {
    let groups = metadata.metadata().row_groups().iter();
    let rows =
        groups.fold(0, |rows: u64, group| rows.saturating_add(group.num_rows().max(0) as u64));
    (rows, names_of(metadata.schema()))
}

/// A batch that spans row groups gets a new dictionary, in order of appearance. So the first
/// batch of an ordered column must end with the first row group.
fn batch_rows(metadata: &ArrowReaderMetadata) -> usize {
    const MOST: usize = 1 << 16;
    let ordered = metadata.schema().fields().iter().any(|own| own.dict_is_ordered() == Some(true));
    let mut groups = metadata.metadata().row_groups().iter().map(|group| group.num_rows());
    let first = groups.find(|&rows| rows > 0).filter(|_| ordered);
    first.map_or(MOST, |rows| MOST.min(rows as usize))
}

/// Reads an Arrow IPC file, which is also Feather, or an IPC stream.
pub(crate) fn read_ipc(data: Bytes, options: &ReadOptions) -> Result<Table<'static>, Error> {
    let (schema, batches) = decode("Arrow", || {
        let reader: Box<dyn RecordBatchReader> = match data.starts_with(b"ARROW1") {
            true => Box::new(FileReader::try_new(Cursor::new(data), None)?),
            false => Box::new(StreamReader::try_new(Cursor::new(data), None)?),
        };
        Ok((reader.schema(), reader.collect::<Result<Vec<_>, _>>()?))
    })?;
    let fields = names::choose(names_of(&schema), options)?
        .into_par_iter()
        .map(|wanted| decode("Arrow", || Ok(field(&wanted, &batches, wanted.index, options))));
    Table::from_fields(fields.collect::<Result<_, _>>()?)
}

fn names_of(schema: &Schema) -> Vec<String> {
    schema.fields().iter().map(|field| field.name().clone()).collect()
}

fn field(
    wanted: &Wanted,
    batches: &[RecordBatch],
    at: usize,
    options: &ReadOptions,
) -> Field<'static> {
    Field::new(wanted.clone(), arrow::column(batches, at).into_owned(), Conventions::from(options))
}

/// Runs a decoder. The Arrow and Parquet crates panic on some damaged files, so a panic inside
/// `work` becomes an error and is not printed. Any other panic is reported as before.
pub(crate) fn decode<T>(
    format: &'static str,
    work: impl FnOnce() -> Decoded<T>,
) -> Result<T, Error> {
    thread_local!(static DECODING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !DECODING.get() {
                report(info);
            }
        }));
    });
    let outer = DECODING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    DECODING.set(outer);
    match outcome {
        Ok(result) => result.map_err(|error| Error::damaged(format, error)),
        Err(_) => Err(Error::damaged(format, "its sizes and offsets do not agree")),
    }
}
