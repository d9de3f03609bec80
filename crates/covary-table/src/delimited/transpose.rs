//! Turning a file's rows into columns.

use super::layout::{self, records, rows_above_table};
use super::record::{self, Fault};
use crate::text::count_of;
use crate::{Error, ReadOptions};

/// Returns the text with rows and columns swapped, and its delimiter.
pub(super) fn transposed(text: &[u8], options: &ReadOptions) -> Result<(String, u8), Error> {
    let (_, delimiter) = layout::read_head(text, options)?;
    let text = record::as_text(text).map_err(|fault| fault.after(1))?;
    let mut rows = records(text, delimiter).map_err(|fault| fault.after(1))?;
    rows.drain(..rows_above_table(&rows[..rows.len().min(100)]));
    rows.retain(|row| row.filled() > 0);
    let width = rows.last().ok_or(Error::Empty)?.fields.len();
    // R leaves out the corner above the rows' names.
    if rows[0].fields.len() + 1 == width {
        rows[0].fields.insert(0, "".into());
    }
    if let Some(row) = rows.iter().find(|row| row.fields.len() != width) {
        let found = count_of(row.fields.len() as u64, "field");
        let fault = format!("{found}, but the last row has {width}");
        return Err(Fault::at(text.as_bytes(), row.start, fault).after(1));
    }
    let (mut lines, mark) = (vec![String::new(); width], char::from(delimiter));
    for (at, row) in rows.iter().enumerate() {
        for (line, field) in lines.iter_mut().zip(&row.fields) {
            line.extend((at > 0).then_some(mark));
            write_field(line, field, mark);
        }
    }
    Ok((lines.join("\n"), delimiter))
}

/// Appends a field, in quotes if it needs them.
pub(crate) fn write_field(text: &mut String, field: &str, delimiter: char) {
    if field.contains([delimiter, '"', '\n', '\r']) {
        text.extend(["\"", &field.replace('"', "\"\""), "\""]);
    } else {
        text.push_str(field);
    }
}
