//! What the page's script is given; `page/types.d.ts` describes the same from its side.

use std::collections::HashMap;

use covary_stats::{Control, Error};
use serde::Serialize;

use super::html::json;
use super::likeness;
use super::matrix::Matrix;
use super::portrait::Portrait;
use crate::series::{LONGEST_NAME, shorten};
use crate::{Finding, Note, Report, words};

/// The bytes for each of: the groups of columns, the skipped columns, and the remarks.
const BYTES_A_SECTION: usize = 40_000;
const NAMES_A_LIST: usize = 60;

#[derive(Serialize)]
pub(super) struct Data {
    pub title: Option<String>,
    version: &'static str,
    pub rows: usize,
    pub columns: usize,
    pub tested: u64,
    pub discoveries: u64,
    fdr: f64,
    measures: Vec<String>,
    given: Vec<String>,
    /// The columns that the page refers to by position.
    names: Vec<String>,
    target: Option<usize>,
    pub pairs: Vec<Pair>,
    matrix: Matrix,
    groups: Part<Part<String>>,
    skipped: Part<(String, Part<String>)>,
    remarks: Part<String>,
    /// The position in `names` of each of the scan's columns that is there.
    #[serde(skip)]
    positions: HashMap<usize, usize>,
}

#[derive(Serialize)]
pub(super) struct Pair {
    x: usize,
    y: usize,
    n: usize,
    strength: f64,
    p: f64,
    q: f64,
    found: bool,
    shape: String,
    confidence: Option<f64>,
    measures: Vec<Option<f64>>,
    notes: Vec<Note>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<usize>,
    /// The group of near-duplicates that holds both of its columns.
    #[serde(skip_serializing_if = "Option::is_none")]
    group: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub portrait: Option<Portrait>,
}

/// The start of a list, and the length of the whole.
#[derive(Serialize)]
struct Part<T> {
    shown: Vec<T>,
    count: usize,
}

impl<T: Serialize> Part<T> {
    fn new(items: impl ExactSizeIterator<Item = T>, most: usize, mut bytes: usize) -> Self {
        let count = items.len();
        Self {
            shown: items.take(most).take_while(|item| spend(&mut bytes, size(item))).collect(),
            count,
        }
    }
}

impl Data {
    /// Returns everything but the pairs.
    pub fn new(report: &Report, title: Option<&str>, control: &Control) -> Result<Self, Error> {
        let outline = &report.outline;
        let list = |names: Vec<&String>| {
            Part::new(names.into_iter().cloned(), NAMES_A_LIST, BYTES_A_SECTION / 8)
        };
        let groups = outline.groups.iter();
        let groups = groups.map(|group| list(group.iter().map(|&at| &outline.names[at]).collect()));
        let mut reasons: Vec<(&String, Vec<&String>)> = Vec::new();
        let mut seen = HashMap::new();
        for (name, reason) in &outline.skipped {
            let at = *seen.entry(reason).or_insert(reasons.len());
            if at == reasons.len() {
                reasons.push((reason, Vec::new()));
            }
            reasons[at].1.push(name);
        }
        let skipped = reasons.into_iter().map(|(reason, names)| (reason.clone(), list(names)));
        let mut data = Self {
            title: title.map(|title| shorten(title, LONGEST_NAME)),
            version: env!("CARGO_PKG_VERSION"),
            rows: outline.rows,
            columns: outline.names.len() - outline.derived.len(),
            tested: outline.tested,
            discoveries: outline.discoveries,
            fdr: outline.fdr,
            measures: outline.measures.clone(),
            given: outline.given.iter().take(NAMES_A_LIST).cloned().collect(),
            names: Vec::new(),
            target: None,
            pairs: Vec::new(),
            matrix: Matrix::new(report, control)?,
            groups: Part::new(groups, usize::MAX, BYTES_A_SECTION),
            skipped: Part::new(skipped, NAMES_A_LIST, BYTES_A_SECTION),
            remarks: Part::new(outline.remarks.iter().cloned(), NAMES_A_LIST, BYTES_A_SECTION),
            positions: HashMap::new(),
        };
        data.target = outline.target.map(|column| data.position(report, column));
        let columns = std::mem::take(&mut data.matrix.columns).into_iter();
        data.matrix.columns = columns.map(|column| data.position(report, column)).collect();
        Ok(data)
    }

    /// Adds pairs until they take up to half of the `bytes` left, then portraits in the order given.
    pub fn fill(&mut self, report: &Report, portraits: Vec<(usize, Portrait)>, bytes: usize) {
        let outline = &report.outline;
        let room = bytes.saturating_sub(size(self));
        let mut left = room / 2;
        for (finding, group) in outline.findings.iter().zip(outline.shared_groups()) {
            let new =
                [finding.x, finding.y].into_iter().filter(|c| !self.positions.contains_key(c));
            let names: usize = new.map(|column| size(&outline.names[column])).sum();
            let mut pair = Pair::new(finding, group, outline.fdr);
            // No position on the page is longer than this one.
            (pair.x, pair.y) = (outline.names.len(), outline.names.len());
            if !spend(&mut left, size(&pair) + names) {
                break;
            }
            (pair.x, pair.y) = (self.position(report, finding.x), self.position(report, finding.y));
            self.pairs.push(pair);
        }
        left += room / 2;
        for (at, portrait) in portraits {
            let Some(pair) = self.pairs.get_mut(at) else { continue };
            if !spend(&mut left, size(&portrait) + r#""portrait":"#.len() + likeness::BYTES_A_PAIR)
            {
                break;
            }
            pair.portrait = Some(portrait);
        }
    }

    fn position(&mut self, report: &Report, column: usize) -> usize {
        *self.positions.entry(column).or_insert_with(|| {
            self.names.push(report.outline.names[column].clone());
            self.names.len() - 1
        })
    }
}

impl Pair {
    fn new(finding: &Finding, group: Option<usize>, fdr: f64) -> Self {
        let rounded = |value: f64| words::decimals(value, 4);
        Self {
            x: finding.x,
            y: finding.y,
            n: finding.n,
            strength: rounded(finding.strength),
            p: words::round(finding.p_value, 3),
            q: words::round(finding.q_value, 3),
            found: finding.q_value <= fdr,
            shape: finding.shape.clone(),
            confidence: finding.confidence.map(rounded),
            measures: finding.measures.iter().map(|value| value.map(rounded)).collect(),
            notes: finding.notes.clone(),
            lead: finding.lead,
            repeats: finding.repeats,
            group,
            portrait: None,
        }
    }
}

/// Returns the bytes that a value adds to a list on the page.
fn size(value: &impl Serialize) -> usize {
    json(value).len() + 1
}

fn spend(budget: &mut usize, cost: usize) -> bool {
    budget.checked_sub(cost).map(|left| *budget = left).is_some()
}
