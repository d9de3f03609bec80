//! Results as Parquet.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

use super::{Entries, Sheet};

const BATCH_ROWS: usize = 1 << 16;

pub(super) fn write(sheet: &Sheet, out: impl Write + Send) -> io::Result<()> {
    let batch = |rows: Range<usize>| {
        let arrays = sheet.columns.iter().map(|(name, cells)| (name, array(cells, &rows), true));
        RecordBatch::try_from_iter_with_nullable(arrays)
    };
    let write = || {
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let mut writer = ArrowWriter::try_new(out, batch(0..0)?.schema(), Some(properties))?;
        for start in (0..sheet.rows()).step_by(BATCH_ROWS) {
            writer.write(&batch(start..sheet.rows().min(start + BATCH_ROWS))?)?;
        }
        writer.close().map(drop)
    };
    write().map_err(|error| match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |io| *io),
        other => io::Error::other(other),
    })
}

fn array(entries: &Entries, rows: &Range<usize>) -> ArrayRef {
    let rows = rows.clone();
    match entries {
        Entries::Text(text) => {
            let labels = text.codes[rows].iter().map(|&code| text.levels.get(code as usize));
            Arc::new(labels.collect::<StringArray>())
        }
        Entries::Counts(counts) => {
            Arc::new(counts[rows].iter().map(|&count| count as i64).collect::<Int64Array>())
        }
        Entries::Numbers(numbers) => {
            let defined = numbers[rows].iter().map(|&number| (!number.is_nan()).then_some(number));
            Arc::new(defined.collect::<Float64Array>())
        }
    }
}
