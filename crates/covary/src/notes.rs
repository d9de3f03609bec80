//! What a user should know about how a table was read and used.

use covary_table::{count_of, quoted, with_commas};

use crate::{Field, Remark, Skipped, Table, Values};

/// The columns that were left out, and the judgements made in reading the others.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    /// Remarks on the file as a whole.
    pub table: Vec<String>,
    /// The columns left out, in the table's order.
    pub skipped: Vec<Skipped>,
    /// Each remark, after the name of its column.
    pub columns: Vec<(String, Remark)>,
}

impl Notes {
    /// Gathers the table's remarks, and counts its infinite cells. This reads every number once.
    pub fn new(table: &Table<'_>, skipped: Vec<Skipped>) -> Self {
        let named = |field: &Field<'_>| {
            let remarks = field.remarks.iter().cloned().chain(infinite_cells(field));
            remarks.map(|remark| (field.column.name.clone(), remark)).collect::<Vec<_>>()
        };
        let columns = table.fields().iter().flat_map(named).collect();
        Self { table: table.remarks.clone(), skipped, columns }
    }

    /// Returns one printable line for each kind of note, naming at most `limit` columns on each.
    pub fn lines(&self, limit: usize) -> Vec<String> {
        let mut lines: Vec<String> =
            self.table.iter().map(|note| format!("Note: {note}")).collect();

        let reasons = self.skipped.iter().map(|column| (column.reason.to_string(), &column.name));
        for (reason, names) in grouped(reasons) {
            lines.push(format!("Skipped {}: {reason}", list(&names, limit)));
        }

        let (mut missing, mut infinite, mut readings) =
            (Tally::default(), Tally::default(), vec![]);
        for (name, remark) in &self.columns {
            match remark {
                Remark::Missing { cells, spellings } => missing.add(name, *cells, spellings),
                Remark::Infinite { cells } => infinite.add(name, *cells, &[]),
                other => readings.push((other.to_string(), name)),
            }
        }
        let readings = grouped(readings.into_iter());
        for (remark, names) in readings.iter().take(limit) {
            lines.push(format!("Column {}: {remark}", list(names, limit)));
        }
        if readings.len() > limit {
            lines.push(format!(
                "And {} on columns",
                count_of((readings.len() - limit) as u64, "more remark")
            ));
        }
        lines.extend(missing.line("cell", limit));
        lines.extend(infinite.line("infinite cell", limit));
        lines
    }
}

/// Cells that count as missing, over all columns.
#[derive(Default)]
struct Tally {
    cells: usize,
    columns: Vec<String>,
    spellings: Vec<String>,
}

impl Tally {
    const SPELLINGS_SHOWN: usize = 6;

    fn add(&mut self, name: &str, cells: usize, spellings: &[String]) {
        self.cells += cells;
        self.columns.push(format!("{} in {}", with_commas(cells as u64), quoted(name)));
        for spelling in spellings.iter().map(|spelling| quoted(spelling)) {
            if self.spellings.len() <= Self::SPELLINGS_SHOWN && !self.spellings.contains(&spelling)
            {
                self.spellings.push(spelling);
            }
        }
    }

    fn line(&self, noun: &str, limit: usize) -> Option<String> {
        let spellings = match self.spellings.len() {
            0 => String::new(),
            1..=Self::SPELLINGS_SHOWN => format!(" ({})", self.spellings.join(", ")),
            _ => format!(" ({}, …)", self.spellings[..Self::SPELLINGS_SHOWN].join(", ")),
        };
        let (cells, columns) = (count_of(self.cells as u64, noun), list(&self.columns, limit));
        (self.cells > 0).then(|| format!("{cells} counted as missing{spellings}: {columns}"))
    }
}

fn infinite_cells(field: &Field<'_>) -> Option<Remark> {
    let Values::Numeric(numbers) = &field.column.values else { return None };
    let cells = numbers.offsets.iter().filter(|value| value.is_infinite()).count();
    (cells > 0).then_some(Remark::Infinite { cells })
}

/// Gathers the quoted names under each distinct text, in order of first appearance.
fn grouped<'a>(notes: impl Iterator<Item = (String, &'a String)>) -> Vec<(String, Vec<String>)> {
    let mut positions = std::collections::HashMap::new();
    let mut groups: Vec<(String, Vec<String>)> = Vec::new();
    for (text, name) in notes {
        let at = *positions.entry(text.clone()).or_insert(groups.len());
        if at == groups.len() {
            groups.push((text, Vec::new()));
        }
        groups[at].1.push(quoted(name));
    }
    groups
}

pub(crate) fn list(items: &[String], limit: usize) -> String {
    match items.split_at_checked(limit) {
        Some((shown, rest @ [_, _, ..])) => format!("{} and {} more", shown.join(", "), rest.len()),
        _ => items.join(", "),
    }
}
