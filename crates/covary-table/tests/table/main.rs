//! Tables read and written through the public interface.

mod columnar;
mod delimited;
mod fuzz;
mod inference;
mod writing;

use covary_stats::{Control, Values};
use covary_table::{Error, Field, ReadOptions, Table};

fn read_with(data: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Table<'static>, Error> {
    Table::from_reader(data.as_ref(), options, &Control::default())
}

fn read(data: impl AsRef<[u8]>) -> Table<'static> {
    read_with(data, &ReadOptions::default()).unwrap()
}

fn error(data: impl AsRef<[u8]>) -> String {
    read_with(data, &ReadOptions::default()).unwrap_err().to_string()
}

/// A column as text: numbers bare, levels in angle brackets, and `_` for a gap.
fn show(field: &Field<'_>) -> String {
    let cells: Vec<String> = match &field.column.values {
        Values::Numeric(numbers) => (numbers.offsets.iter())
            .map(|&offset| match numbers.origin {
                _ if offset.is_nan() => "_".to_owned(),
                0 => offset.to_string(),
                origin => (origin + offset as i128).to_string(),
            })
            .collect(),
        Values::Categorical(text) => (text.codes.iter())
            .map(|&code| text.levels.get(code as usize).map_or("_".into(), |l| format!("<{l}>")))
            .collect(),
    };
    cells.join(" ")
}

fn dump(table: &Table<'_>) -> Vec<String> {
    table.fields().iter().map(|field| format!("{}: {}", field.column.name, show(field))).collect()
}

fn remarks(field: &Field<'_>) -> String {
    field.remarks.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ")
}
