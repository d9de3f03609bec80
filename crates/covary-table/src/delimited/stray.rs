//! Telling a cell of several lines from rows caught between two stray quotes.

use std::ops::Range;

use memchr::memchr2;

use super::block::Plain;
use super::record::{Fault, count_lines};
use crate::Decimal;

/// What a row of the table looks like.
pub(super) struct Row<'a> {
    pub delimiter: u8,
    /// For each column, whether it holds plain numbers.
    pub plain: &'a [bool],
    pub decimal: Option<Decimal>,
}

/// What the cells of several lines have shown so far.
#[derive(Default)]
pub(super) struct Evidence {
    /// Whether one was clearly not rows, so that the file does hold such cells.
    pub real_cell: bool,
    /// The first that has the fields of rows, though too few to rule out chance.
    pub suspect: Option<Fault>,
}

enum Verdict {
    Cell,
    Suspect,
    Rows,
}

/// This many lines, each with numbers wherever a row has them, are no accident.
const CONVINCING: usize = 3;

impl Row<'_> {
    /// Refuses the field at `span` if its lines are clearly rows, or else adds to the `evidence`.
    #[inline]
    pub fn check(
        &self,
        text: &str,
        span: Range<usize>,
        column: usize,
        evidence: &mut Evidence,
    ) -> Result<(), Fault> {
        let field = &text.as_bytes()[span.clone()];
        if !matches!(field.first(), Some(b'"' | b' ')) || memchr2(b'\n', b'\r', field).is_none() {
            return Ok(());
        }
        let fault = || {
            let advice = format!(
                "a quote opens here and joins {} lines that each look like a row; if it is stray, \
                 remove it, or write a cell such as \"a as \"\"\"a\"",
                count_lines(field) + 1
            );
            Fault::at(text.as_bytes(), span.start, advice)
        };
        match self.judge(&text[span.clone()], column) {
            Verdict::Cell => evidence.real_cell = true,
            Verdict::Suspect => _ = evidence.suspect.get_or_insert_with(fault),
            Verdict::Rows => return Err(fault()),
        }
        Ok(())
    }

    fn judge(&self, field: &str, column: usize) -> Verdict {
        let delimiter = char::from(self.delimiter);
        let lines: Vec<_> = field.split(['\r', '\n']).filter(|l| !l.trim().is_empty()).collect();
        let (mut with_numbers, mut misfits) = (0, 0);
        for (at, line) in lines.iter().enumerate() {
            // The first line has the cells from `column` on, and the last those up to it.
            let from = if at == 0 { column } else { 0 };
            let to = if at + 1 == lines.len() { column + 1 } else { self.plain.len() };
            let cells = line.split(delimiter).filter(|cell| delimiter != ' ' || !cell.is_empty());
            let cells: Vec<&str> = cells.map(str::trim).collect();
            if cells.get(to - from..).is_none_or(|rest| !matches!(rest, [] | [""])) {
                return Verdict::Cell;
            }
            let mut numbers = (cells.iter().zip(&self.plain[from..to]))
                .filter(|(cell, plain)| **plain && !cell.is_empty())
                .map(|(cell, _)| !matches!(Plain::of(cell, self.decimal), Plain::Other))
                .peekable();
            if numbers.peek().is_some() {
                *if numbers.all(|fits| fits) { &mut with_numbers } else { &mut misfits } += 1;
            }
        }
        // An address can have a row's commas by chance, but each is followed by a space.
        let mut after_delimiters = field.split(delimiter).skip(1);
        let prose = after_delimiters.all(|rest| rest.starts_with([' ', '\r', '\n']));
        let row_like = with_numbers > 0 || !prose || delimiter == '\t';
        if !field.contains(delimiter) || misfits > with_numbers / 2 || !row_like {
            Verdict::Cell
        } else if with_numbers >= CONVINCING {
            Verdict::Rows
        } else {
            Verdict::Suspect
        }
    }
}
