//! Spreadsheets. A sheet is written out as CSV, so that its titles, header and cells are judged as
//! those of any other text are.

use std::fmt::Write;
use std::io::Cursor;

use bytes::Bytes;
use calamine::{Data, Dimensions, Reader, SheetVisible, Sheets, open_workbook_auto_from_rs};

use crate::columnar::{Decoded, decode};
use crate::delimited::write_field;
use crate::text::quoted;
use crate::{Error, limits};

/// A cell's row, column and value.
type Cell = (u32, u32, Data);

/// Returns the sheet `wanted`, by name or from 1, or else the first with two columns, which passes over
/// a cover sheet; and a remark if there was a choice.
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
    let mut chosen = None;
    for name in &candidates {
        let cells = decode("workbook", || cells(&mut book, name))?;
        let is_table = cells.iter().any(|cell| cell.1 != cells[0].1);
        if is_table || chosen.is_none() && !cells.is_empty() {
            chosen = Some((name, cells));
        }
        if is_table {
            break;
        }
    }
    let (name, mut cells) = chosen.ok_or(Error::Empty)?;
    let merged = decode("workbook", || match &mut book {
        Sheets::Xlsx(book) => Ok(book.merge_cells_by_sheet_name(name)?),
        Sheets::Xls(book) => Ok(book.merge_cells_by_sheet_name(name)?),
        _ => Ok(Vec::new()),
    })?;
    fill_down(&mut cells, &merged, packed)?;
    let others = Vec::from_iter(candidates.iter().filter(|other| *other != name).cloned());
    let remark = (!others.is_empty())
        .then(|| format!("read the sheet {}; set --sheet for {}", quoted(name), list(&others)));
    Ok((write(cells, packed)?, remark))
}

/// Gives a merged cell's value to each of the rows that it spans.
fn fill_down(cells: &mut Vec<Cell>, merged: &[Dimensions], packed: u64) -> Result<(), Error> {
    let (place, own) = (|cell: &Cell| (cell.0, cell.1), cells.len());
    let mut rows = Vec::from_iter(cells.iter().map(|cell| cell.0));
    rows.dedup();
    let mut bytes = 0;
    for area in merged {
        let Ok(at) = cells[..own].binary_search_by_key(&area.start, place) else { continue };
        let (value, below) = (cells[at].2.clone(), rows.partition_point(|&r| r <= area.start.0));
        let below = rows[below..].iter().take_while(|&&row| row <= area.end.0);
        bytes +=
            below.clone().count() as u64 * (size_of::<Cell>() + value.to_string().len()) as u64;
        limits::check_unpacked(packed, bytes)?;
        cells.extend(below.map(|&row| (row, area.start.1, value.clone())));
    }
    cells.sort_by_key(place);
    cells.dedup_by_key(|cell| place(cell));
    Ok(())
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
