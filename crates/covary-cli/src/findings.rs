//! How a scan's findings are set out for people.

use console::{measure_text_width, truncate_str};
use covary::{Entries, Finding, Measure, Scan, printable};

use crate::grid::{GUTTER, Grid};

/// The columns that give way first on a narrow terminal.
const SPARE: [&str; 3] = ["shape_confidence", "p_value", "spearman"];
/// Those that give way next, to notes alone.
const SPARE_FOR_NOTES: [&str; 4] = ["dcor", "n", "pearson", "q_value"];
/// The room for notes that is worth those columns, and the least that is worth showing them in.
const NOTE_ROOM: (usize, usize) = (24, 12);

pub struct Layout {
    /// The width for everything, and the part of it that is kept for notes.
    width: Option<(usize, usize)>,
    spare: Vec<&'static str>,
    names: Names,
}

#[derive(Clone, Copy, PartialEq)]
enum Names {
    SideBySide,
    /// For long names: each on a line of its own. The note follows the second.
    Stacked,
    /// For long names beside a target, which need not be repeated.
    OnlyX,
}

impl Layout {
    /// Fits the findings to `width`, keeping the measures `asked` for as long as possible.
    pub fn new(found: &Scan, width: Option<usize>, asked: &[Measure]) -> Self {
        let unasked = |heading: &&str| asked.iter().all(|measure| measure.name() != *heading);
        let spare = SPARE.into_iter().filter(unasked).collect();
        let mut layout =
            Self { width: width.map(|width| (width, 0)), spare, names: Names::SideBySide };
        let Some(width) = width else { return layout };
        if layout.grid(found).0.cuts_many_names() {
            layout.names = if found.target.is_some() { Names::OnlyX } else { Names::Stacked };
        }
        let brief = found.findings.iter().map(|finding| measure_text_width(&brief(found, finding)));
        let wanted = brief.max().unwrap_or(0);
        if wanted > 0 && layout.names != Names::Stacked {
            let notes = found.findings.iter().filter_map(|finding| found.note(finding));
            let in_full =
                notes.map(|note| measure_text_width(&note)).max().unwrap_or(0) + GUTTER.len();
            let at_ease =
                width.saturating_sub(layout.whole_grid(found).width_without(&layout.spare).1);
            layout.spare.extend(SPARE_FOR_NOTES.into_iter().filter(unasked));
            let left =
                width.saturating_sub(layout.whole_grid(found).width_without(&layout.spare).0);
            let room =
                (wanted.min(NOTE_ROOM.0.max(width / 3)) + GUTTER.len()).min(left.max(NOTE_ROOM.1));
            layout.width = Some((width, room.max(in_full.min(at_ease)).min(width / 2)));
        }
        layout
    }

    pub fn lines_a_row(&self) -> usize {
        if self.names == Names::Stacked { 2 } else { 1 }
    }

    /// Returns the table, and fills `hidden` with the headings for which there is no room.
    pub fn render(&self, found: &Scan, hidden: &mut Vec<String>) -> String {
        let grid;
        (grid, *hidden) = self.grid(found);
        let mut lines = grid.lines();
        self.add_notes(found, &mut lines, grid.width());
        let last_found = found.findings.iter().rposition(|finding| finding.q_value <= found.fdr);
        let rule = last_found.map_or(1, |row| row + 2) * self.lines_a_row();
        if rule < lines.len() {
            lines.insert(rule, format!("-- below: could be chance (q > {}) --\n", found.fdr));
        }
        lines.concat()
    }

    /// Ends each row with its note, or with as much of its brief form as fits.
    fn add_notes(&self, found: &Scan, lines: &mut [String], grid_width: usize) {
        let mut any = false;
        let rows = lines.chunks_mut(self.lines_a_row()).filter_map(|lines| lines.last_mut());
        let mut rows = rows.map(|line| {
            let used = measure_text_width(line.trim_end());
            let start = if self.names == Names::Stacked { used } else { grid_width } + GUTTER.len();
            (line, start)
        });
        let header = rows.next();
        for ((line, start), finding) in rows.zip(&found.findings) {
            let Some(note) = found.note(finding) else { continue };
            let brackets = if self.names == Names::Stacked { 2 } else { 0 };
            let room =
                self.width.map_or(usize::MAX, |(width, _)| width.saturating_sub(start + brackets));
            let mut note = printable(&note).into_owned();
            if measure_text_width(&note) > room {
                note = truncate_str(&brief(found, finding), room, "…").into_owned();
            }
            if room >= 4 && !note.is_empty() {
                any = true;
                append(line, start, &if brackets > 0 { format!("[{note}]") } else { note });
            }
        }
        if let Some((line, start)) = header.filter(|_| any && self.names != Names::Stacked) {
            append(line, start, "note");
        }
    }

    /// Returns the grid without its notes, and the headings for which there is no room.
    fn grid(&self, found: &Scan) -> (Grid, Vec<String>) {
        let mut grid = self.whole_grid(found);
        let hidden = self.width.map(|(width, notes)| grid.fit(width - notes, &self.spare));
        (grid, hidden.unwrap_or_default())
    }

    fn whole_grid(&self, found: &Scan) -> Grid {
        let mut grid = Grid::default();
        for (heading, entries) in found.sheet().columns().iter().filter(|column| column.0 != "note")
        {
            let is_measure = found.headings().contains(&heading.as_str());
            if is_measure || found.findings.is_empty() || !is_blank(entries) {
                grid.push(heading, entries, usize::MAX);
            }
        }
        match self.names {
            Names::SideBySide => {}
            Names::Stacked => grid.stack(),
            Names::OnlyX => grid.drop_second(),
        }
        grid
    }
}

fn brief(found: &Scan, finding: &Finding) -> String {
    let phrases = finding.explanations.iter().map(|explanation| found.brief_phrase(explanation));
    printable(&phrases.collect::<Vec<_>>().join("; ")).into_owned()
}

/// Puts `text` at the column `start` of a line.
fn append(line: &mut String, start: usize, text: &str) {
    let before = line.trim_end();
    *line = format!("{before}{}{text}\n", " ".repeat(start - measure_text_width(before)));
}

fn is_blank(entries: &Entries) -> bool {
    match entries {
        Entries::Text(text) => text.codes.iter().all(|&code| code as usize >= text.levels.len()),
        Entries::Numbers(numbers) => numbers.iter().all(|number| number.is_nan()),
        Entries::Counts(_) => false,
    }
}
