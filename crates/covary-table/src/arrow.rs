//! Arrow arrays as cells.

use std::borrow::Cow;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, RecordBatch};
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use covary_stats::{Categories, Control, Numbers, Unit};

use crate::infer::category;
use crate::{Cells, Error, Labels, ReadOptions, Table};

impl<'a> Table<'a> {
    /// Makes a table from record batches. A `Float64` column in one piece with no nulls is borrowed.
    ///
    /// # Errors
    /// As for [`Table::from_cells`].
    ///
    /// # Panics
    /// If a batch does not follow `schema`.
    pub fn from_batches(
        schema: &Schema,
        batches: &'a [RecordBatch],
        options: &ReadOptions,
        control: &Control,
    ) -> Result<Self, Error> {
        let columns = schema.fields().iter().enumerate();
        let cells = columns.map(|(at, field)| (field.name().clone(), column(batches, at)));
        Self::from_cells(cells, options, control)
    }
}

impl<'a> Cells<'a> {
    /// Converts the chunks of the Arrow column that `field` describes. Durations and times of day
    /// become seconds.
    ///
    /// # Panics
    /// If the chunks differ in type.
    pub fn from_arrow(field: &Field, chunks: &[&'a dyn Array]) -> Self {
        match Self::from_chunks(chunks) {
            Self::Categories(levels) if field.dict_is_ordered() == Some(true) => {
                Self::Ordered(levels)
            }
            cells => cells,
        }
    }

    fn from_chunks(chunks: &[&'a dyn Array]) -> Self {
        use DataType as T;
        use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
        let rows = chunks.iter().map(|chunk| chunk.len()).sum();
        let each = chunks.iter();
        match chunks.first().map_or(&T::Null, |chunk| chunk.data_type()) {
            T::Null => vec![f64::NAN; rows].into(),
            T::Boolean => Self::booleans(each.flat_map(|chunk| chunk.as_boolean())),
            T::Float64 if chunks.len() == 1 && chunks[0].null_count() == 0 => {
                chunks[0].as_primitive::<Float64Type>().values()[..].into()
            }
            T::Float64 => floats::<Float64Type>(chunks),
            T::Float32 => floats::<Float32Type>(chunks),
            T::Float16 => floats::<Float16Type>(chunks),
            T::Int8 => floats::<Int8Type>(chunks),
            T::Int16 => floats::<Int16Type>(chunks),
            T::Int32 => floats::<Int32Type>(chunks),
            T::UInt8 => floats::<UInt8Type>(chunks),
            T::UInt16 => floats::<UInt16Type>(chunks),
            T::UInt32 => floats::<UInt32Type>(chunks),
            T::Int64 => decimals::<Int64Type>(chunks, 0),
            T::UInt64 => decimals::<UInt64Type>(chunks, 0),
            T::Decimal32(_, scale) => decimals::<Decimal32Type>(chunks, *scale),
            T::Decimal64(_, scale) => decimals::<Decimal64Type>(chunks, *scale),
            T::Decimal128(_, scale) => decimals::<Decimal128Type>(chunks, *scale),
            T::Decimal256(_, scale) => {
                let cells = each.flat_map(|chunk| chunk.as_primitive::<Decimal256Type>());
                let parse = |text: String| text.parse().unwrap_or(f64::NAN);
                let real = |digits| parse(format!("{digits}e{}", -i32::from(*scale)));
                cells.map(|cell| cell.map_or(f64::NAN, real)).collect::<Vec<_>>().into()
            }
            T::Duration(Second) => decimals::<DurationSecondType>(chunks, 0),
            T::Duration(Millisecond) => decimals::<DurationMillisecondType>(chunks, 3),
            T::Duration(Microsecond) => decimals::<DurationMicrosecondType>(chunks, 6),
            T::Duration(Nanosecond) => decimals::<DurationNanosecondType>(chunks, 9),
            T::Time32(Second) => decimals::<Time32SecondType>(chunks, 0),
            T::Time32(Millisecond) => decimals::<Time32MillisecondType>(chunks, 3),
            T::Time64(Microsecond) => decimals::<Time64MicrosecondType>(chunks, 6),
            T::Time64(Nanosecond) => decimals::<Time64NanosecondType>(chunks, 9),
            T::Date32 => moments::<Date32Type>(chunks, 86_400_000_000_000),
            T::Date64 => moments::<Date64Type>(chunks, 1_000_000),
            T::Timestamp(Second, _) => moments::<TimestampSecondType>(chunks, 1_000_000_000),
            T::Timestamp(Millisecond, _) => moments::<TimestampMillisecondType>(chunks, 1_000_000),
            T::Timestamp(Microsecond, _) => moments::<TimestampMicrosecondType>(chunks, 1_000),
            T::Timestamp(Nanosecond, _) => moments::<TimestampNanosecondType>(chunks, 1),
            T::Utf8 => text(each.flat_map(|chunk| chunk.as_string::<i32>())),
            T::LargeUtf8 => text(each.flat_map(|chunk| chunk.as_string::<i64>())),
            T::Utf8View => text(each.flat_map(|chunk| chunk.as_string_view())),
            T::Binary => bytes(each.flat_map(|chunk| chunk.as_binary::<i32>())),
            T::LargeBinary => bytes(each.flat_map(|chunk| chunk.as_binary::<i64>())),
            T::BinaryView => bytes(each.flat_map(|chunk| chunk.as_binary_view())),
            T::FixedSizeBinary(_) => bytes(each.flat_map(|chunk| chunk.as_fixed_size_binary())),
            T::Dictionary(..) => dictionary(chunks, rows),
            other => {
                let name = other.to_string();
                let kind = name.split('(').next().unwrap_or_default().to_owned();
                Self::Unsupported { rows, kind }
            }
        }
    }
}

/// Converts the column at one position of every batch.
pub(crate) fn column(batches: &[RecordBatch], at: usize) -> Cells<'_> {
    let Some(first) = batches.first() else { return Vec::new().into() };
    let chunks: Vec<_> = batches.iter().map(|batch| &**batch.column(at)).collect();
    Cells::from_arrow(first.schema_ref().field(at), &chunks)
}

fn floats<T: ArrowPrimitiveType<Native: Into<f64>>>(chunks: &[&dyn Array]) -> Cells<'static> {
    let mut values = Vec::with_capacity(chunks.iter().map(|chunk| chunk.len()).sum());
    for chunk in chunks.iter().map(|chunk| chunk.as_primitive::<T>()) {
        match chunk.null_count() {
            0 => values.extend(chunk.values().iter().map(|&value| value.into())),
            _ => values.extend(chunk.iter().map(|cell| cell.map_or(f64::NAN, Into::into))),
        }
    }
    values.into()
}

fn integers<'a, T: ArrowPrimitiveType<Native: Into<i128>>>(
    chunks: &'a [&dyn Array],
) -> impl Iterator<Item = Option<i128>> + Clone + 'a {
    chunks.iter().map(|chunk| chunk.as_primitive::<T>()).flat_map(|chunk| {
        let values = chunk.values().iter().enumerate();
        values.map(|(row, &value)| chunk.is_valid(row).then(|| value.into()))
    })
}

/// Converts integers that count units of `10^-scale`.
fn decimals<T: ArrowPrimitiveType<Native: Into<i128>>>(
    chunks: &[&dyn Array],
    scale: i8,
) -> Cells<'static> {
    let mut numbers = Numbers::from_integers(integers::<T>(chunks), Unit::Number);
    if scale != 0 {
        // Only whole units can stay in the origin; the rest of it moves into the offsets.
        let per_unit = u32::try_from(scale).ok().and_then(|scale| 10_i128.checked_pow(scale));
        let origin = numbers.origin;
        let (whole, rest) = per_unit.map_or((0, origin), |per| (origin / per, origin % per));
        let divisor = 10_f64.powi(scale.into());
        numbers.origin = whole;
        for offset in numbers.offsets.to_mut() {
            *offset = (*offset + rest as f64) / divisor;
        }
    }
    Cells::Numbers(numbers)
}

fn moments<T: ArrowPrimitiveType<Native: Into<i128>>>(
    chunks: &[&dyn Array],
    nanos_per_tick: i128,
) -> Cells<'static> {
    let nanos = integers::<T>(chunks).map(|ticks| Some(ticks? * nanos_per_tick));
    Cells::Numbers(Numbers::from_integers(nanos, Unit::Timestamp))
}

fn text<S: AsRef<str>>(cells: impl Iterator<Item = Option<S>>) -> Cells<'static> {
    let mut labels = Labels::default();
    cells.for_each(|cell| labels.push(cell.as_ref().map(S::as_ref)));
    Cells::Text(labels.finish())
}

/// Older Parquet writers store text as plain bytes. Other bytes are escaped, so they stay distinct.
fn bytes<'a>(cells: impl Iterator<Item = Option<&'a [u8]>>) -> Cells<'static> {
    let label = |bytes: &'a [u8]| {
        str::from_utf8(bytes).map_or_else(|_| bytes.escape_ascii().to_string().into(), Cow::from)
    };
    text(cells.map(|cell| cell.map(label)))
}

/// A dictionary is how Arrow declares levels, even when they are numbers.
fn dictionary(chunks: &[&dyn Array], rows: usize) -> Cells<'static> {
    let chunks: Vec<_> = chunks.iter().map(|chunk| chunk.as_any_dictionary()).collect();
    let mut dictionaries: Vec<&dyn Array> = Vec::new();
    let (mut entries, mut start, mut end) = (Vec::with_capacity(rows), 0, 0);
    for chunk in chunks.iter() {
        let values = &**chunk.values();
        if dictionaries.last().is_none_or(|last| !last.to_data().ptr_eq(&values.to_data())) {
            (start, end) = (end, end + values.len());
            dictionaries.push(values);
        }
        let keys = if values.is_empty() { vec![0; chunk.len()] } else { chunk.normalized_keys() };
        let entry = |(row, key)| chunk.keys().is_valid(row).then_some(start + key);
        entries.extend(keys.into_iter().enumerate().map(entry));
    }
    let Categories { codes, levels } = match Cells::from_chunks(&dictionaries) {
        Cells::Numbers(numbers) => category::from_numbers(&numbers),
        Cells::Text(labels) | Cells::Categories(labels) | Cells::Ordered(labels) => labels,
        Cells::Unsupported { kind, .. } => return Cells::Unsupported { rows, kind },
    };
    let code =
        |entry: Option<usize>| *entry.and_then(|at| codes.get(at)).unwrap_or(&Categories::GAP);
    Cells::Categories(Categories { codes: entries.into_iter().map(code).collect(), levels })
}
