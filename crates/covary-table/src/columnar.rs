//! Parquet and Arrow IPC files.

use std::cell::Cell;
use std::io::Cursor;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::Schema;
use bytes::Bytes;
use covary_stats::Progress;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use rayon::prelude::*;

use crate::infer::Conventions;
use crate::names::{self, Wanted};
use crate::{Error, Field, ReadOptions, Table, arrow};

type Decoded<T> = Result<T, Box<dyn std::error::Error>>;

/// Reads the wanted columns of a Parquet file, a group of columns to a thread.
pub(crate) fn read_parquet(
    data: Bytes,
    options: &ReadOptions,
    progress: &Progress,
) -> Result<Table<'static>, Error> {
    let metadata = decode("Parquet", || Ok(ArrowReaderMetadata::load(&data, Default::default())?))?;
    let wanted = choose(metadata.schema(), options)?;
    progress.begin(wanted.len() as u64);
    // A reader costs time in the width of the whole file, so wide files cannot have one a column.
    let group_size = wanted.len().div_ceil(8 * rayon::current_num_threads()).max(1);
    let read_group = |group: &[Wanted]| {
        if progress.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let mut indices: Vec<usize> = group.iter().map(|wanted| wanted.index).collect();
        indices.sort_unstable();
        let fields = decode("Parquet", || {
            let mask = ProjectionMask::roots(metadata.parquet_schema(), indices.iter().copied());
            let reader =
                ParquetRecordBatchReaderBuilder::new_with_metadata(data.clone(), metadata.clone());
            let rows = batch_rows(&metadata, &indices);
            let reader = reader.with_projection(mask).with_batch_size(rows).build()?;
            let batches = reader.collect::<Result<Vec<_>, _>>()?;
            let at = |wanted: &Wanted| indices.partition_point(|&index| index < wanted.index);
            Ok(group.iter().map(|wanted| field(wanted, &batches, at(wanted), options)).collect())
        });
        progress.advance(group.len() as u64);
        fields
    };
    let groups: Vec<Vec<Field<'_>>> =
        wanted.par_chunks(group_size).map(read_group).collect::<Result<_, _>>()?;
    Table::from_fields(groups.into_iter().flatten().collect())
}

/// A batch that spans row groups gets a new dictionary, in order of appearance. So the first
/// batch of an ordered column must end with the first row group.
fn batch_rows(metadata: &ArrowReaderMetadata, columns: &[usize]) -> usize {
    const MOST: usize = 1 << 16;
    let ordered = |&at: &usize| metadata.schema().field(at).dict_is_ordered() == Some(true);
    let mut groups = metadata.metadata().row_groups().iter().map(|group| group.num_rows());
    let first = groups.find(|&rows| rows > 0).filter(|_| columns.iter().any(ordered));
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
    let fields = choose(&schema, options)?
        .into_par_iter()
        .map(|wanted| decode("Arrow", || Ok(field(&wanted, &batches, wanted.index, options))));
    Table::from_fields(fields.collect::<Result<_, _>>()?)
}

fn choose(schema: &Schema, options: &ReadOptions) -> Result<Vec<Wanted>, Error> {
    names::choose(schema.fields().iter().map(|field| field.name().clone()).collect(), options)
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
fn decode<T>(format: &'static str, work: impl FnOnce() -> Decoded<T>) -> Result<T, Error> {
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
