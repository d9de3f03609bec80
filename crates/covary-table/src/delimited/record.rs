//! The syntax of delimited text: fields, quotes and line ends.
//!
//! A quote opens a field only at its start, after any spaces; elsewhere it is text, as in `5" disk`.
//! A line ends at LF, CRLF or CR.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memchr2};

use crate::Error;

/// A malformed line, counted from the start of a piece of text.
#[derive(Debug)]
pub(super) struct Fault {
    lines_before: usize,
    message: String,
}

impl Fault {
    pub fn at(text: &[u8], position: usize, message: impl Into<String>) -> Self {
        Self { lines_before: count_lines(&text[..position]), message: message.into() }
    }

    /// Places the fault in a file where the piece starts on line `first_line`.
    pub fn after(self, first_line: usize) -> Error {
        Error::Line { line: first_line + self.lines_before, fault: self.message }
    }
}

/// Checks that `bytes` are UTF-8.
pub(super) fn as_text(bytes: &[u8]) -> Result<&str, Fault> {
    simdutf8::compat::from_utf8(bytes).map_err(|error| {
        let advice = "this is not UTF-8 text; set --encoding, for example to windows-1252";
        Fault::at(bytes, error.valid_up_to(), advice)
    })
}

pub(super) fn count_lines(text: &[u8]) -> usize {
    match memchr_iter(b'\n', text).count() {
        0 => memchr_iter(b'\r', text).count(),
        lines => lines,
    }
}

#[inline]
pub(super) fn ends_field(byte: u8, delimiter: u8) -> bool {
    byte == delimiter || byte == b'\n' || byte == b'\r'
}

/// Returns the position of the next line that holds more than blanks.
#[inline]
pub(super) fn skip_blank_lines(text: &[u8], mut start: usize) -> usize {
    for (at, byte) in text.iter().enumerate().skip(start) {
        match byte {
            b'\n' | b'\r' => start = at + 1,
            // Old Windows programs end a file with Ctrl-Z.
            b' ' | b'\t' | 0x1a => {}
            _ => return start,
        }
    }
    text.len()
}

/// Returns where the field that starts at `start` ends: at a delimiter, a line end or the text's.
#[inline]
pub(super) fn field_end(text: &[u8], start: usize, delimiter: u8) -> Result<usize, Fault> {
    let end_from = |from: usize| {
        let length = text[from..].iter().position(|&byte| ends_field(byte, delimiter));
        length.map_or(text.len(), |length| from + length)
    };
    let open = start + text[start..].iter().take_while(|&&byte| byte == b' ').count();
    if text.get(open) != Some(&b'"') {
        return Ok(end_from(open));
    }
    let unclosed = || Fault::at(text, open, "a quote opens here and is not closed");
    let close = closing_quote(text, open).ok_or_else(unclosed)?;
    let end = end_from(close + 1);
    // `"Big" Joe` is a name. But across lines, the closing quote is the next field's opening one.
    let trailing = !text[close + 1..end].trim_ascii().is_empty();
    if trailing && memchr2(b'\n', b'\r', &text[open..close]).is_some() {
        return Err(unclosed());
    }
    Ok(end)
}

/// Returns the position of the quote that closes the one at `open`, passing over doubled quotes.
pub(super) fn closing_quote(text: &[u8], open: usize) -> Option<usize> {
    let mut from = open + 1;
    loop {
        let quote = from + memchr(b'"', &text[from..])?;
        if text.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

/// Returns a field's content, without its quotes or the spaces around it.
#[inline]
pub(super) fn content(field: &str) -> Cow<'_, str> {
    let field = field.trim();
    match field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if inner.contains('"') => inner.trim().replace("\"\"", "\"").into(),
        Some(inner) => inner.trim().into(),
        None => field.into(),
    }
}

/// Returns the fields of the record that starts at `start`, and where it ends.
pub(super) fn record(
    text: &str,
    mut start: usize,
    delimiter: u8,
) -> Result<(Vec<Cow<'_, str>>, usize), Fault> {
    let mut fields = Vec::new();
    loop {
        let end = field_end(text.as_bytes(), start, delimiter)?;
        fields.push(content(&text[start..end]));
        if text.as_bytes().get(end) != Some(&delimiter) {
            return Ok((fields, end));
        }
        start = end + 1;
    }
}
