//! What a scan counted and allowed for, in words.

use covary_table::{count_of, printable, quoted, with_commas};

use super::{ROW_ORDER, Scan, Streamed};
use crate::Explanation;
use crate::notes::list;

/// What the discoveries showed, counted before any were dropped.
#[derive(Clone, Debug, Default)]
pub(super) struct Tallies {
    /// The discoveries that were looked into.
    examined: usize,
    /// Those whose rows are not independent, and the option that most of them need.
    dependent: (usize, String),
    leaks: Vec<String>,
    /// The rows with a gap in a column that the scan allows for.
    pub incomplete: usize,
    /// Whether findings that repeat others were dropped.
    pub repeats_dropped: bool,
}

impl Tallies {
    pub fn of(scan: &Scan) -> Self {
        let found = || scan.findings.iter().filter(|finding| finding.q_value <= scan.fdr);
        let runs =
            found().flat_map(|finding| &finding.explanations).filter(|e| e.is_dependent_rows());
        let mut remedies: Vec<String> = runs.map(|run| scan.remedy(run)).collect();
        remedies.sort();
        let commonest = remedies.chunk_by(PartialEq::eq).max_by_key(|same| same.len());
        let leaks = found().filter(|finding| finding.explanations.contains(&Explanation::Leak));
        Self {
            examined: found().count(),
            dependent: (remedies.len(), commonest.map_or_else(String::new, |same| same[0].clone())),
            leaks: leaks.map(|finding| quoted(&scan.names[finding.x])).collect(),
            ..Self::default()
        }
    }
}

impl Scan {
    /// Returns the number of discoveries, among those returned, whose rows are not independent.
    pub fn with_dependent_rows(&self) -> usize {
        self.tallies.dependent.0
    }

    /// Returns printable lines that count the pairs, then give the [`Notes::lines`](crate::Notes).
    /// Each names at most `limit` columns.
    pub fn summary(&self, limit: usize) -> Vec<String> {
        let mut lines = vec![format!(
            "{}, {}: {} tested, {} found (q ≤ {}), {} left out",
            count_of(self.rows as u64, "row"),
            count_of((self.names.len() - self.same_gaps.len()) as u64, "column"),
            count_of(self.tested, "pair"),
            with_commas(self.discoveries),
            self.fdr,
            with_commas(self.tested.saturating_sub(self.findings.len() as u64)),
        )];
        lines.extend(self.streamed.map(|Streamed { passes, sample_rows }| {
            let rows = match sample_rows == self.rows {
                true => "so do shapes and notes".into(),
                false => format!(
                    "shapes and notes come from a random {}",
                    count_of(sample_rows as u64, "row")
                ),
            };
            format!("Streamed in {passes} passes: tests and measures use every row; {rows}")
        }));
        lines.extend(self.dependent_rows_line());
        lines.extend(self.adjustment_line(limit));
        if !self.tallies.leaks.is_empty() {
            lines.push(format!("Likely leaks of the target: {}", list(&self.tallies.leaks, limit)));
        }
        lines.extend(self.groups_line(limit).filter(|_| self.tallies.repeats_dropped));
        if self.untestable > 0 {
            let pairs = count_of(self.untestable, "pair");
            lines.push(format!("{pairs} not tested: too few complete rows, or constant on them"));
        }
        lines.extend(self.notes.lines(limit));
        lines
    }

    fn dependent_rows_line(&self) -> Option<String> {
        let Tallies { examined, dependent: (count @ 1.., remedy), .. } = &self.tallies else {
            return None;
        };
        let among = if *examined as u64 == self.discoveries { "" } else { "best " };
        let remedy = match remedy.as_str() {
            "--time or --cluster" => format!("--time COL, --time {ROW_ORDER} or --cluster COL"),
            remedy => printable(remedy).into_owned(),
        };
        Some(format!(
            "Of the {among}{} found, {} run down the rows, so p-values are too small (use {remedy}); {} do not",
            with_commas(*examined as u64),
            with_commas(*count as u64),
            with_commas((examined - count) as u64),
        ))
    }

    fn adjustment_line(&self, limit: usize) -> Option<String> {
        let given: Vec<String> = self.given.iter().map(|name| quoted(name)).collect();
        let incomplete = count_of(self.tallies.incomplete as u64, "row");
        let parts = [
            (!given.is_empty()).then(|| {
                format!(
                    "Strengths and p-values are given {}; shapes and measures are not",
                    list(&given, limit)
                )
            }),
            self.cluster
                .as_ref()
                .map(|name| format!("P-values allow for clusters of {}", quoted(name))),
            self.time.as_ref().map(|name| format!("P-values allow for series in {}", quoted(name))),
            (self.tallies.incomplete > 0)
                .then(|| format!("Left out {incomplete} with a gap there")),
        ];
        Some(Vec::from_iter(parts.into_iter().flatten()).join(". ")).filter(|line| !line.is_empty())
    }

    /// Names the groups, as far as `limit` columns go.
    fn groups_line(&self, limit: usize) -> Option<String> {
        let (mut room, mut shown) = (limit, Vec::new());
        for group in self.groups.iter().take_while(|group| {
            let fits = room == limit || group.len() <= room;
            room = room.saturating_sub(group.len());
            fits
        }) {
            let names: Vec<String> = group.iter().map(|&at| quoted(&self.names[at])).collect();
            shown.push(list(&names, limit));
        }
        match self.groups.len() - shown.len() {
            0 => {}
            more => shown.push(format!("and {}", count_of(more as u64, "more group"))),
        }
        (!shown.is_empty()).then(|| format!("Say the same thing: {}", shown.join("; ")))
    }
}
