//! What the first rows tell: the delimiter, the header, the decimal mark and the number columns.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::Read;

use super::block::Plain;
use super::record::{self, Fault, count_lines, skip_blank_lines};
use super::sniff;
use super::split::whole_records;
use super::stray::{Evidence, Row};
use crate::infer::{date, gap, number};
use crate::text::{count_of, quoted};
use crate::{Decimal, Error, ReadOptions, limits};

/// The head is at least this long, and longer if that is too few rows.
const HEAD_BYTES: usize = 1 << 16;
const HEAD_LINES: usize = 8;

pub(super) struct Layout {
    pub delimiter: u8,
    pub names: Vec<String>,
    /// For each column, whether its first cells are all plain numbers or gaps.
    pub plain: Vec<bool>,
    /// The file's decimal mark, unless nothing tells.
    pub decimal: Option<Decimal>,
    /// The offset and the line number at which the data starts.
    pub body_start: usize,
    pub body_line: usize,
    /// The length of a typical row.
    pub row_bytes: usize,
    pub remarks: Vec<String>,
}

pub(super) struct Record<'a> {
    pub start: usize,
    end: usize,
    pub fields: Vec<Cow<'a, str>>,
}

impl Record<'_> {
    pub fn filled(&self) -> usize {
        self.fields.iter().filter(|field| !field.is_empty()).count()
    }
}

impl Layout {
    pub fn of(text: impl Read, options: &ReadOptions) -> Result<Self, Error> {
        let (head, delimiter) = read_head(text, options)?;
        let head = record::as_text(&head).map_err(|fault| fault.after(1))?;
        if options.delimiter.is_none() && is_json(head) {
            return Err(Error::Unsupported("JSON"));
        }
        let first_line = head.bytes().take_while(|&byte| byte != b'\n' && byte != b'\r');
        limits::check_columns(first_line.filter(|&byte| byte == delimiter).count())?;
        let records = records(head, delimiter).map_err(|fault| fault.after(1))?;
        let (above, records) = records.split_at(rows_above_table(&records));
        let first = records.first().ok_or(Error::Empty)?;
        if first.fields.iter().any(|field| field.contains('\0')) {
            let advice = "this is binary data, or UTF-16 text that needs --encoding utf-16le";
            return Err(Fault::at(head.as_bytes(), first.start, advice).after(1));
        }

        // A stray quote in the first row would turn the rows below into a name.
        let row = Row { delimiter, plain: &vec![false; first.fields.len()], decimal: None };
        let mut evidence = Evidence::default();
        (0..first.fields.len())
            .try_fold(first.start, |start, column| {
                let end = record::field_end(head.as_bytes(), start, delimiter)?;
                row.check(head, start..end, column, &mut evidence).map(|()| end + 1)
            })
            .and_then(|_| evidence.suspect.map_or(Ok(()), Err))
            .map_err(|fault| fault.after(1))?;

        let mut remarks = Vec::new();
        if options.delimiter.is_none() && !sniff::USUAL.contains(&delimiter) {
            let mark = quoted(&char::from(delimiter).to_string());
            remarks.push(format!(
                "the columns are split at {mark}; if that is wrong, set --delimiter"
            ));
        }
        let mut titles = above.iter().flat_map(|record| &record.fields);
        if let Some(title) = titles.find(|text| !text.is_empty() && !text.starts_with("sep=")) {
            let rows = count_of(above.len() as u64, "row");
            remarks.push(format!("left out {rows} above the table: {}", quoted(title)));
        }
        let header = options.header.unwrap_or_else(|| has_header(records, &mut remarks));
        let mut body = &records[usize::from(header)..];
        let mut body_start = if header { first.end } else { first.start };
        if let Some(unit) = unit_in_first(body).filter(|_| header) {
            remarks.push(format!("left out a row of units under the header: {}", quoted(unit)));
            (body_start, body) = (body[0].end, &body[1..]);
        }

        let mut width = first.fields.len();
        let blank_last =
            |record: &Record<'_>| record.fields.get(width - 1).is_none_or(|f| f.is_empty());
        if width > 1 && records.iter().all(blank_last) {
            width -= 1;
        }
        let name = |(at, field): (usize, &Cow<'_, str>)| match header {
            true => field.to_string(),
            false => format!("column_{}", at + 1),
        };
        let mut names: Vec<_> = first.fields[..width].iter().enumerate().map(name).collect();
        if header && has_row_names(head, body, first.fields.len()) {
            remarks
                .push("the header is one name short, so each row starts with its own name".into());
            names.insert(0, String::new());
        }

        let cells = body.iter().flat_map(|record| &record.fields).map(|field| &**field);
        // Semicolons are the delimiter of the countries that write decimal commas.
        let decimal = (options.decimal.or_else(|| number::evident_mark(cells.take(10_000))))
            .or((delimiter != b';').then_some(Decimal::Point));
        let mut plain = vec![true; names.len()];
        for record in body {
            for (plain, field) in plain.iter_mut().zip(&record.fields) {
                *plain = *plain && !matches!(Plain::of(field, decimal), Plain::Other);
            }
        }
        for (at, plain) in plain.iter_mut().enumerate().filter(|(_, plain)| **plain) {
            let mut cells = body.iter().filter_map(|record| record.fields.get(at)).map(|f| &**f);
            *plain = number::point_among_hundreds(cells.clone()).is_none()
                && !cells.any(|cell| date::is_dotted_month(cell) || number::is_padded(cell));
        }
        let body_line = 1 + count_lines(&head.as_bytes()[..body_start]);
        let row_bytes = head.len() / records.len();
        Ok(Self { delimiter, names, plain, decimal, body_start, body_line, row_bytes, remarks })
    }
}

/// Returns the first whole records, and the delimiter.
pub(super) fn read_head(
    mut text: impl Read,
    options: &ReadOptions,
) -> Result<(Vec<u8>, u8), Error> {
    let mut head = Vec::new();
    let mut known = options.delimiter.map(|delimiter| delimiter.0);
    loop {
        limits::check_row(head.len())?;
        let more = HEAD_BYTES.max(head.len());
        let finished = text.by_ref().take(more as u64).read_to_end(&mut head)? < more;
        if !finished && count_lines(&head) < if head.len() < 1 << 24 { HEAD_LINES } else { 3 } {
            continue;
        }
        let delimiter = *known.get_or_insert_with(|| sniff::delimiter(&head));
        let whole = if finished { Some(head.len()) } else { whole_records(&head, delimiter) };
        if let Some(end) = whole.filter(|&end| finished || count_lines(&head[..end]) > 2) {
            head.truncate(end);
            return Ok((head, delimiter));
        }
    }
}

pub(super) fn records(head: &str, delimiter: u8) -> Result<Vec<Record<'_>>, Fault> {
    let (mut records, mut start) = (Vec::new(), skip_blank_lines(head.as_bytes(), 0));
    while start < head.len() {
        let (fields, end) = record::record(head, start, delimiter)?;
        records.push(Record { start, end, fields });
        start = skip_blank_lines(head.as_bytes(), end);
    }
    Ok(records)
}

/// Counts the titles, comments and empty rows that come before the header.
pub(super) fn rows_above_table(records: &[Record<'_>]) -> usize {
    let width = records.last().map_or(0, |record| record.fields.len());
    let above = (0..records.len()).take_while(|&at| {
        let record = &records[at];
        let comment = record.fields[0].starts_with('#') && record.fields.len() != width;
        comment || record.filled() == 0 || is_title(record, &records[at + 1..])
    });
    above.count()
}

/// Whether `record` is a title or a row of group names: a few cells over a full row of names.
fn is_title(record: &Record<'_>, below: &[Record<'_>]) -> bool {
    let Some(names) = below.iter().find(|later| later.filled() > 1) else { return false };
    let text = &record.fields[0];
    if record.fields.len() == 1 {
        // A line with one of these is a header, and the delimiter in use is the wrong one.
        let undivided = text.contains(['\t', '|', ';']) && !text.starts_with("sep=");
        return !undivided && !names.fields.iter().all(|field| is_number(field));
    }
    let numbers = |record: &Record<'_>| record.fields.iter().filter(|f| is_number(f)).count();
    let data = below.iter().find(|later| later.start > names.start);
    let over_data = numbers(names) == 0 && data.is_some_and(|data| numbers(data) > 0);
    let set_apart = below[0].filled() == 0;
    record.filled() * 2 <= names.filled() && (over_data || set_apart)
}

/// Decides whether the first row is names. It is, unless it has numbers wherever the second does.
fn has_header(records: &[Record<'_>], remarks: &mut Vec<String>) -> bool {
    let [first, second, ..] = records else { return true };
    let over_numbers =
        first.fields.iter().zip(&second.fields).filter(|(_, below)| is_number(below));
    let numbers: Option<Vec<f64>> = over_numbers.map(|(heading, _)| as_number(heading)).collect();
    let Some(numbers) = numbers.filter(|numbers| !numbers.is_empty()) else { return true };

    // Numbers also serve as names: years, wavelengths, or the positions 0, 1, 2 that pandas writes.
    let rising = numbers.windows(2).all(|pair| pair[0] < pair[1]);
    let positions = numbers.len() > 1 && numbers.iter().zip(0..).all(|(&n, at)| n == f64::from(at));
    let years = numbers.iter().all(|n| n.fract() == 0.0 && (1900.0..2100.0).contains(n));
    let beside_a_name = (0..first.fields.len()).any(|at| {
        let heading = &first.fields[at];
        let recurs = records[1..].iter().any(|record| record.fields.get(at) == Some(heading));
        !is_number(heading) && !recurs
    });
    let header = positions || rising && (numbers.len() >= 5 || years) || beside_a_name;
    if !header {
        remarks.push("the first row is read as data; if it holds names, set --header yes".into());
    } else if !positions {
        remarks.push("the first row is read as names; if it holds data, set --header no".into());
    }
    header
}

/// Returns one of the units, if the first row has no number and has words over two number columns.
fn unit_in_first<'r>(body: &'r [Record<'_>]) -> Option<&'r str> {
    let (first, below) = body.split_first().filter(|(_, below)| below.len() >= 5)?;
    let is_word = |text: &str| !text.is_empty() && gap::among_numbers(text).is_none();
    first.fields.iter().all(|field| !is_number(field)).then_some(())?;
    let holds_numbers = |at: &usize| {
        let mut cells = below.iter().filter_map(|row| row.fields.get(*at)).filter(|f| is_word(f));
        cells.next().is_some_and(|cell| is_number(cell)) && cells.all(|cell| is_number(cell))
    };
    let over = (0..first.fields.len()).filter(holds_numbers).map(|at| &*first.fields[at]);
    over.filter(|field| is_word(field)).nth(1)
}

/// Whether the rows start with names that the header does not cover, as R writes them.
fn has_row_names(head: &str, body: &[Record<'_>], headings: usize) -> bool {
    let mut seen = HashSet::new();
    let named = |record: &Record<'_>| {
        head[record.start..].starts_with('"') || !is_number(&record.fields[0])
    };
    body.len() > 1
        && body.iter().all(|row| {
            row.fields.len() == headings + 1 && named(row) && seen.insert(&row.fields[0])
        })
        && body.iter().any(|row| !row.fields[headings].is_empty())
}

fn is_json(head: &str) -> bool {
    let start: String = head.chars().filter(|c| !c.is_whitespace()).take(3).collect();
    start.starts_with("{\"") || start == "[{\""
}

fn is_number(text: &str) -> bool {
    as_number(text).is_some()
}

fn as_number(text: &str) -> Option<f64> {
    let parse = |mark| number::plain(text, Some(mark));
    parse(Decimal::Point).or_else(|| parse(Decimal::Comma)).map(number::Number::real)
}
