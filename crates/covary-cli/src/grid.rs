//! Aligned text that fits a terminal.

use console::{Alignment, measure_text_width, pad_str};
use covary::{Entries, Sheet, printable, with_commas};

pub const GUTTER: &str = "  ";
const READABLE: usize = 18;
const NARROWEST: usize = 5;
/// The rows that a screen shows even if it must scroll.
pub const FEWEST_ROWS: usize = 15;

/// A terminal's size.
#[derive(Clone, Copy)]
pub struct Screen {
    pub lines: usize,
    pub width: usize,
}

impl Screen {
    /// Returns how many rows of a table fit beside `notes`, a header, a rule and two prompts.
    pub fn rows_beside(self, notes: &[String]) -> usize {
        let wrapped = |note: &String| measure_text_width(note).div_ceil(self.width.max(1));
        self.lines.saturating_sub(notes.iter().map(wrapped).sum::<usize>() + 4).max(FEWEST_ROWS)
    }
}

/// Columns of printable cells. Text is set to the left and may be shortened; numbers never are.
#[derive(Default)]
pub struct Grid {
    columns: Vec<GridColumn>,
}

#[derive(Clone)]
struct GridColumn {
    /// The heading, then a cell a row.
    cells: Vec<String>,
    is_text: bool,
    width: usize,
    /// How far text shrinks before any column is dropped.
    readable: usize,
}

impl GridColumn {
    fn least_width(&self) -> usize {
        if self.is_text { self.width.min(self.readable) } else { self.width }
    }
}

impl Grid {
    /// Shows a whole sheet.
    pub fn of(sheet: &Sheet) -> Self {
        let mut grid = Self::default();
        sheet.columns().iter().for_each(|(name, entries)| grid.push(name, entries, usize::MAX));
        grid
    }

    /// Appends the first `rows` of `entries`. A heading such as `p_value` selects that notation.
    pub fn push(&mut self, heading: &str, entries: &Entries, rows: usize) {
        let notation = if matches!(heading, "p_value" | "q_value") { probability } else { decimal };
        self.push_with(heading, entries, rows, notation);
    }

    /// Appends the first `rows` of `entries`, with numbers in the given notation.
    pub fn push_with(
        &mut self,
        heading: &str,
        entries: &Entries,
        rows: usize,
        notation: fn(f64) -> String,
    ) {
        let mut cells = vec![printable(heading).into_owned()];
        match entries {
            Entries::Text(text) => cells.extend(text.codes.iter().take(rows).map(|&code| {
                text.levels.get(code as usize).map_or_else(String::new, |l| printable(l).into())
            })),
            Entries::Counts(counts) => {
                cells.extend(counts.iter().take(rows).map(|&n| with_commas(n)))
            }
            Entries::Numbers(numbers) => cells.extend(
                numbers
                    .iter()
                    .take(rows)
                    .map(|&v| if v.is_nan() { String::new() } else { notation(v) }),
            ),
        }
        let width = cells.iter().map(|cell| measure_text_width(cell)).max().unwrap_or(0);
        self.columns.push(GridColumn {
            cells,
            is_text: matches!(entries, Entries::Text(_)),
            width,
            readable: READABLE,
        });
    }

    /// Returns the width of a line.
    pub fn width(&self) -> usize {
        let spaced: usize = self.columns.iter().map(|column| column.width + GUTTER.len()).sum();
        spaced.saturating_sub(GUTTER.len())
    }

    /// Shortens text, and drops columns until the grid fits: first those headed as in `spare`, then
    /// from the right. Returns the headings dropped.
    pub fn fit(&mut self, width: usize, spare: &[&str]) -> Vec<String> {
        let mut dropped = Vec::new();
        let shortest = GridColumn::least_width;
        let mut needed: usize = self.columns.iter().map(|c| shortest(c) + GUTTER.len()).sum();
        while needed > width + GUTTER.len() && self.columns.len() > 3 {
            let position = |name: &&str| self.columns.iter().position(|c| c.cells[0] == *name);
            let at = spare.iter().find_map(position).unwrap_or(self.columns.len() - 1);
            let mut column = self.columns.remove(at);
            needed -= shortest(&column) + GUTTER.len();
            dropped.push(column.cells.swap_remove(0));
        }
        for _ in width..self.width() {
            let texts = self.columns.iter_mut().filter(|c| c.is_text && c.width > NARROWEST);
            let Some(widest) = texts.max_by_key(|column| column.width) else { break };
            widest.width -= 1;
        }
        dropped
    }

    /// Returns the width of a line without the columns headed as in `spare`: once text is as short
    /// as it can be and stay readable, and in full.
    pub fn width_without(&self, spare: &[&str]) -> (usize, usize) {
        let kept = self.columns.iter().filter(|column| !spare.contains(&column.cells[0].as_str()));
        let sum = |width: fn(&GridColumn) -> usize| {
            kept.clone().map(|column| width(column) + GUTTER.len()).sum::<usize>() - GUTTER.len()
        };
        (sum(GridColumn::least_width), sum(|column| column.width))
    }

    /// Returns whether more than a quarter of the names are cut short.
    pub fn cuts_many_names(&self) -> bool {
        let texts = self.columns.iter().filter(|column| column.is_text);
        let cut =
            texts.flat_map(|c| c.cells[1..].iter().map(|cell| measure_text_width(cell) > c.width));
        cut.clone().filter(|&cut| cut).count() * 4 > cut.count()
    }

    /// Gives the room of the second column to the first.
    pub fn drop_second(&mut self) {
        self.columns.remove(1);
        self.columns[0].readable = 2 * READABLE + GUTTER.len();
    }

    /// Moves the second column under the first, so that each row takes two lines.
    pub fn stack(&mut self) {
        let second = self.columns[1].clone();
        self.drop_second();
        let mut below = second.cells.iter().map(|cell| format!("{GUTTER}{cell}"));
        for column in &mut self.columns {
            let lines = |cell| [cell, below.next().unwrap_or_default()];
            column.cells = std::mem::take(&mut column.cells).into_iter().flat_map(lines).collect();
        }
        self.columns[0].width = self.columns[0].width.max(second.width + GUTTER.len());
    }

    /// Returns the header line, then a line a row.
    pub fn lines(&self) -> Vec<String> {
        let line = |row: usize| {
            let cells = self.columns.iter().map(|column| {
                let side = if column.is_text { Alignment::Left } else { Alignment::Right };
                pad_str(&shorten(&column.cells[row], column.width), column.width, side, None)
                    .into_owned()
            });
            cells.collect::<Vec<_>>().join(GUTTER).trim_end().to_owned() + "\n"
        };
        (0..self.columns.first().map_or(0, |column| column.cells.len())).map(line).collect()
    }
}

pub fn decimal(value: f64) -> String {
    unsigned_zero(format!("{value:.3}"))
}

pub fn short_decimal(value: f64) -> String {
    unsigned_zero(format!("{value:.2}"))
}

fn unsigned_zero(number: String) -> String {
    if number.contains(|c| ('1'..='9').contains(&c)) { number } else { number.replace('-', "") }
}

fn probability(value: f64) -> String {
    match value {
        0.001.. => decimal(value),
        1e-300.. => format!("{value:.0e}"),
        _ => "<1e-300".to_owned(),
    }
}

/// Cuts out the middle, since names that share a start often differ at the end.
fn shorten(text: &str, width: usize) -> String {
    fn fitting(chars: impl Iterator<Item = char>, mut room: usize) -> Vec<char> {
        let mut fits = |c: &char| {
            let left = room.checked_sub(measure_text_width(c.encode_utf8(&mut [0; 4])));
            left.inspect(|&left| room = left).is_some()
        };
        chars.take_while(&mut fits).collect()
    }
    if measure_text_width(text) <= width {
        return text.to_owned();
    }
    let end = fitting(text.chars().rev(), (width - 1) / 2);
    fitting(text.chars(), width / 2).into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_fits_any_usable_width() {
        let names =
            ["population of the capital city, female (%)", "人口密度と平均所得の一覧表", "\x1b[2J"];
        for width in 24..130 {
            let mut grid = Grid::default();
            grid.push("x", &Entries::text(names.map(Some)), 3);
            grid.push("y", &Entries::text(names.map(Some)), 3);
            for heading in ["strength", "p_value", "q_value", "pearson"] {
                grid.push(heading, &Entries::Numbers(vec![0.5, 1e-12, f64::NAN]), 3);
            }
            let dropped = grid.fit(width, &["p_value"]);
            assert!(dropped.first().is_none_or(|heading| heading == "p_value"));
            for line in grid.lines() {
                assert!(measure_text_width(line.trim_end()) <= width && !line.contains('\x1b'));
            }
        }
        assert_eq!(shorten(names[0], 16), "populati…ale (%)");
    }

    #[test]
    fn small_numbers_do_not_mislead() {
        assert_eq!([0.04, 3.2e-7, 0.0].map(probability), ["0.040", "3e-7", "<1e-300"]);
        assert_eq!([-0.0001, -0.5].map(decimal), ["0.000", "-0.500"]);
    }
}
