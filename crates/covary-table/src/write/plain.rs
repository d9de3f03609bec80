//! Results as CSV and JSON.

use std::io::{self, Write};

use super::{Entries, Sheet};
use crate::text::{escape, steers_terminal};

pub(super) fn write_csv(sheet: &Sheet, out: &mut impl Write) -> io::Result<()> {
    let names: Vec<String> = sheet.columns.iter().map(|(name, _)| csv_text(name)).collect();
    writeln!(out, "{}", names.join(","))?;
    let cells = Rendered::new(sheet, csv_text, "");
    for row in 0..sheet.rows() {
        for column in 0..names.len() {
            cells.write(row, column, out)?;
            out.write_all(if column + 1 < names.len() { b"," } else { b"\n" })?;
        }
    }
    Ok(())
}

pub(super) fn write_json(sheet: &Sheet, out: &mut impl Write) -> io::Result<()> {
    let keys: Vec<String> = sheet.columns.iter().map(|(name, _)| json_text(name) + ":").collect();
    let cells = Rendered::new(sheet, json_text, "null");
    out.write_all(b"[")?;
    for row in 0..sheet.rows() {
        out.write_all(if row == 0 { b"\n{" } else { b",\n{" })?;
        for (column, key) in keys.iter().enumerate() {
            out.write_all(if column == 0 { b"" } else { b"," })?;
            out.write_all(key.as_bytes())?;
            cells.write(row, column, out)?;
        }
        for (name, values) in &sheet.nested {
            write!(out, ",{}:{}", json_text(name), json(&values[row]))?;
        }
        out.write_all(b"}")?;
    }
    out.write_all(b"\n]\n")
}

/// A sheet with each distinct text quoted once.
struct Rendered<'a> {
    sheet: &'a Sheet,
    levels: Vec<Vec<String>>,
    gap: &'static str,
}

impl<'a> Rendered<'a> {
    fn new(sheet: &'a Sheet, quote: fn(&str) -> String, gap: &'static str) -> Self {
        let levels = sheet.columns.iter().map(|(_, entries)| match entries {
            Entries::Text(text) => text.levels.iter().map(|level| quote(level)).collect(),
            _ => Vec::new(),
        });
        Self { sheet, levels: levels.collect(), gap }
    }

    fn write(&self, row: usize, column: usize, out: &mut impl Write) -> io::Result<()> {
        match &self.sheet.columns[column].1 {
            Entries::Text(text) => {
                let level = self.levels[column].get(text.codes[row] as usize);
                out.write_all(level.map_or(self.gap, String::as_str).as_bytes())
            }
            Entries::Counts(counts) => Ok(serde_json::to_writer(out, &counts[row])?),
            Entries::Numbers(numbers) if numbers[row].is_finite() => {
                Ok(serde_json::to_writer(out, &numbers[row])?)
            }
            Entries::Numbers(_) => out.write_all(self.gap.as_bytes()),
        }
    }
}

/// Quotes text so that it stays text in a spreadsheet, and in a terminal that shows the file.
fn csv_text(text: &str) -> String {
    let mut text = escape(text, |c| steers_terminal(c) && c != '\n' && c != '\t').into_owned();
    let negative_number = text.starts_with('-') && text.parse().is_ok_and(f64::is_finite);
    if text.trim_start().starts_with(['=', '+', '-', '@']) && !negative_number {
        text.insert(0, '\'');
    }
    // Semicolons and tabs too, since some spreadsheets split at them.
    if text.contains([',', '"', '\n', ';', '\t']) {
        text = format!("\"{}\"", text.replace('"', "\"\""));
    }
    text
}

fn json_text(text: &str) -> String {
    json(&text.into())
}

fn json(value: &serde_json::Value) -> String {
    let text = value.to_string();
    if !text.contains(steers_terminal) {
        return text;
    }
    let safe = |c| if steers_terminal(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    text.chars().map(safe).collect()
}
