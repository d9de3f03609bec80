//! Spreadsheets. A sheet is written out as CSV, so that its titles, header and cells are judged as
//! those of any other text are.

use std::fmt::Write;
use std::io::Cursor;

use bytes::Bytes;
use calamine::{Data, Reader, SheetVisible, Sheets, open_workbook_auto_from_rs};

use crate::columnar::{Decoded, decode};
use crate::delimited::write_field;
use crate::text::quoted;
use crate::{Error, limits};

/// A cell's row, column and value.
type Cell = (u32, u32, Data);

/// Returns the sheet `wanted`, by name or from 1, or else the first with any cell; and a remark if
/// there was a choice.
pub(crate) fn as_csv(data: Bytes, wanted: Option<&str>) -> Result<(String, Option<String>), Error> {
    let packed = data.len() as u64;
    if let Ok(archive) = zip::ZipArchive::new(Cursor::new(&data[..])) {
        let unpacked = archive.decompressed_size().unwrap_or_default();
        limits::check_unpacked(packed, unpacked.try_into().unwrap_or(u64::MAX))?;
    }
    let book = decode("workbook", || Ok(open_workbook_auto_from_rs(Cursor::new(data))?));
    let mut book = book.map_err(|_| {
        Error::Unsupported("a zip archive, or a workbook that is damaged or has a password")
    })?;
    let shown = book.sheets_metadata().iter().filter(|s| s.visible == SheetVisible::Visible);
    let shown: Vec<String> = shown.map(|sheet| sheet.name.clone()).collect();
    let list = |names: &[String]| Vec::from_iter(names.iter().map(|name| quoted(name))).join(", ");
    let candidates = match wanted {
        None => shown.clone(),
        Some(wanted) => {
            let same = |name: &String| name.to_lowercase() == wanted.to_lowercase();
            let numbered = || shown.get(wanted.parse::<usize>().ok()?.checked_sub(1)?).cloned();
            let found = book.sheet_names().into_iter().find(same).or_else(numbered);
            let unknown = || Error::UnknownSheet { name: quoted(wanted), sheets: list(&shown) };
            vec![found.ok_or_else(unknown)?]
        }
    };
    for (at, name) in candidates.iter().enumerate() {
        let cells = decode("workbook", || cells(&mut book, name))?;
        if cells.is_empty() {
            continue;
        }
        let remark = (at + 1 < candidates.len()).then(|| {
            format!("read the sheet {}; set --sheet for {}", quoted(name), list(&shown[at + 1..]))
        });
        return Ok((write(cells, packed)?, remark));
    }
    Err(Error::Empty)
}

fn cells(book: &mut Sheets<Cursor<Bytes>>, name: &str) -> Decoded<Vec<Cell>> {
    let mut cells = Vec::new();
    if let Sheets::Xlsx(book) = book {
        // One by one, since a range holds every empty cell up to the farthest that is filled.
        let Ok(mut reader) = book.worksheet_cells_reader(name) else { return Ok(cells) };
        while let Some(cell) = reader.next_cell()? {
            let (row, column) = cell.get_position();
            cells.push((row, column, cell.get_value().clone().into()));
        }
    } else {
        let range = book.worksheet_range(name)?;
        let top = range.start().map_or(0, |(row, _)| row);
        let own =
            |(row, at, data): (usize, usize, &Data)| (top + row as u32, at as u32, data.clone());
        cells.extend(range.used_cells().map(own));
    }
    cells.retain(|(_, _, data)| !matches!(data, Data::Empty));
    cells.sort_by_key(|&(row, column, _)| (row, column));
    Ok(cells)
}

/// Leaves out the empty columns, and keeps each row on the line of its number.
fn write(cells: Vec<Cell>, packed: u64) -> Result<String, Error> {
    let used: std::collections::BTreeSet<u32> = cells.iter().map(|cell| cell.1).collect();
    let used = Vec::from_iter(used);
    let rows = || cells.chunk_by(|a, b| a.0 == b.0);
    let lines = u64::from(cells[cells.len() - 1].0);
    limits::check_unpacked(packed, rows().count() as u64 * used.len() as u64 + lines)?;
    let (mut text, mut line) = (String::new(), 0);
    for row in rows() {
        text.extend(std::iter::repeat_n('\n', (row[0].0 - line) as usize));
        line = row[0].0;
        let mut place = 0;
        for (_, column, data) in row {
            let own = used.partition_point(|other| other < column);
            text.extend(std::iter::repeat_n(',', own - std::mem::replace(&mut place, own)));
            write_cell(&mut text, data);
        }
        // One field too many, since a last column that starts empty is taken for just that.
        text.extend(std::iter::repeat_n(',', used.len() - place));
        limits::check_unpacked(packed, text.len() as u64)?;
    }
    Ok(text + "\n")
}

fn write_cell(text: &mut String, data: &Data) {
    let _ = match data {
        Data::String(own) => return write_field(text, own, ','),
        Data::DateTime(time) if time.is_duration() => write!(text, "{}", time.as_f64() * 86_400.0),
        Data::DateTime(time) => match time.as_datetime() {
            Some(moment) if time.as_f64() < 1.0 => write!(text, "{}", moment.time()),
            Some(moment) => write!(text, "{moment}"),
            None => Ok(()),
        },
        other => write!(text, "{other}"),
    };
}
