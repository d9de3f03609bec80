//! Parsing one block of records into a grid of cells.

use std::borrow::Cow;

use super::layout::Layout;
use super::record::{self, Fault, content, ends_field, field_end, skip_blank_lines};
use super::stray::{Evidence, Row};
use crate::Decimal;
use crate::infer::gap;
use crate::infer::number::{self, EXACT_LIMIT, Number};
use crate::limits::CELL_BYTES;
use crate::text::{count_of, quoted};

/// What to do with a column's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Number,
    Text,
    Skip,
}

/// A piece of the text and its cells. The buffers are reused from one piece to the next.
#[derive(Default)]
pub(super) struct Block {
    pub text: Vec<u8>,
    pub evidence: Evidence,
    /// Row by row, the bits of a number or the packed span of a field.
    cells: Vec<u64>,
    /// The column and span of each spelled-out gap among numbers.
    gaps: Vec<(usize, u64)>,
    /// For each column, whether it met a cell that is no plain number.
    failed: Vec<bool>,
    /// Where the last row starts.
    last_row: Option<usize>,
}

/// What a field holds, as far as a column of plain numbers is concerned.
pub(super) enum Plain {
    Number(f64),
    SpelledGap,
    Other,
}

impl Plain {
    pub fn of(content: &str, decimal: Option<Decimal>) -> Self {
        if content.is_empty() {
            return Self::Number(f64::NAN);
        }
        match number::plain(content, decimal) {
            Some(Number::Whole(whole)) if whole.unsigned_abs() > EXACT_LIMIT as u128 => Self::Other,
            Some(number) => Self::Number(number.real()),
            None => gap::among_numbers(content).map_or(Self::Other, |_| Self::SpelledGap),
        }
    }
}

impl Block {
    /// Parses `text`, and returns how many lines it has.
    pub fn parse(&mut self, layout: &Layout, modes: &[Mode]) -> Result<usize, Fault> {
        let Self { text: bytes, evidence, cells, gaps, failed, last_row } = self;
        *last_row = None;
        *evidence = Evidence::default();
        cells.clear();
        gaps.clear();
        failed.clear();
        failed.resize(modes.len(), false);
        let text = record::as_text(bytes)?;
        let (bytes, delimiter) = (text.as_bytes(), layout.delimiter);
        let point = layout.decimal == Some(Decimal::Point);
        let row = Row { delimiter, plain: &layout.plain, decimal: layout.decimal };

        let mut at = skip_blank_lines(bytes, 0);
        while at < bytes.len() {
            let row_start = at;
            // Spreadsheets write an empty row as its delimiters.
            let empty = bytes[at..].iter().take_while(|&&b| b == delimiter || b == b' ').count();
            if empty > 0 && matches!(bytes.get(at + empty), None | Some(b'\n' | b'\r')) {
                at = skip_blank_lines(bytes, at + empty);
                continue;
            }
            *last_row = Some(at);
            for (column, &mode) in modes.iter().enumerate() {
                if column > 0 {
                    if bytes.get(at) != Some(&delimiter) {
                        return Err(ragged(text, row_start, delimiter, modes.len()));
                    }
                    at += 1;
                }
                if mode == Mode::Number
                    && point
                    && let Ok((value, length)) = fast_float2::parse_partial::<f64, _>(&bytes[at..])
                    && value.abs() < EXACT_LIMIT
                    && bytes.get(at + length).is_some_and(|&byte| ends_field(byte, delimiter))
                {
                    cells.push(value.to_bits());
                    at += length;
                    continue;
                }
                let end = field_end(bytes, at, delimiter)?;
                if end - at > CELL_BYTES {
                    let fault = format!("a cell is over {} MiB long", CELL_BYTES >> 20);
                    return Err(Fault::at(bytes, at, fault));
                }
                row.check(text, at..end, column, evidence)?;
                let mut cell = (at as u64) << 32 | end as u64;
                if mode == Mode::Number && !failed[column] {
                    let mut value = f64::NAN;
                    match Plain::of(&content(&text[at..end]), layout.decimal) {
                        Plain::Number(number) => value = number,
                        Plain::SpelledGap => gaps.push((column, cell)),
                        Plain::Other => failed[column] = true,
                    }
                    cell = value.to_bits();
                }
                cells.push(cell);
                at = end;
            }
            // Some programs end every field with the delimiter, the last one too.
            at += bytes[at..].iter().take_while(|&&byte| byte == delimiter || byte == b' ').count();
            if !matches!(bytes.get(at), None | Some(b'\n' | b'\r')) {
                return Err(ragged(text, row_start, delimiter, modes.len()));
            }
            at = skip_blank_lines(bytes, at);
        }
        Ok(record::count_lines(bytes))
    }

    /// Returns the first cell of the last row, whether or not its column is read.
    pub fn last_label(&self, delimiter: u8) -> Option<String> {
        let start = self.last_row?;
        let end = field_end(&self.text, start, delimiter).ok()?;
        Some(content(str::from_utf8(&self.text[start..end]).ok()?).into_owned())
    }

    pub fn rows(&self) -> usize {
        self.cells.len() / self.failed.len()
    }

    pub fn numbers(&self, column: usize) -> impl Iterator<Item = f64> {
        self.column(column).map(f64::from_bits)
    }

    pub fn labels(&self, column: usize) -> impl Iterator<Item = Cow<'_, str>> {
        self.column(column).map(|span| content(self.field(span)))
    }

    /// Returns the column and the spelling of each gap among numbers.
    pub fn gaps(&self) -> impl Iterator<Item = (usize, &str)> {
        let spelling = |span| self.field(span).trim_matches([' ', '"']);
        self.gaps.iter().map(move |&(column, span)| (column, spelling(span)))
    }

    /// Returns the number columns that met other text.
    pub fn failed(&self) -> impl Iterator<Item = usize> {
        (0..self.failed.len()).filter(|&column| self.failed[column])
    }

    fn column(&self, column: usize) -> impl Iterator<Item = u64> {
        self.cells.chunks_exact(self.failed.len()).map(move |row| row[column])
    }

    fn field(&self, span: u64) -> &str {
        let field = &self.text[(span >> 32) as usize..span as u32 as usize];
        // `parse` checked the whole text, and fields end at ASCII bytes.
        str::from_utf8(field).unwrap_or_default()
    }
}

#[cold]
fn ragged(text: &str, row_start: usize, delimiter: u8, expected: usize) -> Fault {
    let (found, end) = match record::record(text, row_start, delimiter) {
        Ok((fields, end)) => (fields.len(), end),
        Err(fault) => return fault,
    };
    let lines = record::count_lines(&text.as_bytes()[row_start..end]) + 1;
    let hint = if lines > 1 {
        format!("quotes join {lines} lines here; is one of them stray?")
    } else if found < expected && end == text.len() {
        "the file looks cut short".to_owned()
    } else {
        let mark = quoted(&char::from(delimiter).to_string());
        format!("the delimiter is {mark}; if that is wrong, set --delimiter")
    };
    let found = count_of(found as u64, "field");
    Fault::at(
        text.as_bytes(),
        row_start,
        format!("{found}, but the header has {expected} ({hint})"),
    )
}
