//! Choosing the columns that help to predict a target.

use std::num::NonZeroUsize;

use covary_features::{Selection, Task};
use covary_table::count_of;

use super::{Findings, Problem, TargetColumn};
use crate::{Control, Entries, Error, Sheet, Table};

/// How columns are chosen.
#[derive(Clone, Copy, Debug, Default)]
pub struct SelectOptions {
    /// How many to choose. By default as many as gain more than noise would, and at least one.
    pub k: Option<NonZeroUsize>,
    /// Whether the target holds classes or quantities.
    pub task: Task,
}

/// The outcome of [`select`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selected {
    /// The columns that could be chosen.
    pub names: Vec<String>,
    /// The choice and the scores, by position in `names`.
    pub selection: Selection,
    /// How the table was used.
    pub findings: Findings,
}

/// Chooses a small set of columns that predict `target` and do not repeat each other. It finds
/// effects that are not monotone, and pairs that help only together.
///
/// # Errors
/// An unknown or constant target, no other usable column, or cancellation.
///
/// # Examples
/// ```
/// use covary::features::{SelectOptions, select};
/// use covary::{Column, Control, Table};
///
/// let bit = |name, of: fn(u32) -> u32| {
///     Column::numeric(name, (0..400).map(|row| f64::from(of(row) % 2)).collect::<Vec<_>>())
/// };
/// let [a, b, c] = [bit("a", |row| row), bit("b", |row| row / 2), bit("c", |row| row / 4)];
/// let table = Table::from_columns([a, b, c, bit("xor", |row| row + row / 4)])?;
/// let found = select(&table, "xor", &SelectOptions::default(), &Control::default())?;
/// assert!(found.chosen().count() == 2 && found.chosen().all(|name| name != "b"));
/// # Ok::<(), covary::Error>(())
/// ```
pub fn select<'t>(
    table: &'t Table<'_>,
    target: impl Into<TargetColumn<'t>>,
    options: &SelectOptions,
    control: &Control,
) -> Result<Selected, Error> {
    let problem = Problem::new(table, target.into(), options.task)?;
    Ok(Selected {
        selection: covary_features::select(
            &problem.columns,
            &problem.labelled,
            options.k,
            control,
        )?,
        names: problem.schema.names().map(str::to_owned).collect(),
        findings: problem.findings(table, control)?,
    })
}

impl Selected {
    /// Returns the names of the chosen columns, the most useful first.
    pub fn chosen(&self) -> impl Iterator<Item = &str> {
        self.selection.chosen.iter().map(|&at| self.names[at].as_str())
    }

    /// Returns `column, selected, score, score_alone, interacts_with` for the chosen columns and,
    /// if `all`, then for the others.
    pub fn sheet(&self, all: bool) -> Sheet {
        let Selection { chosen, gains, alone, interactions, .. } = &self.selection;
        let mut others = Vec::from_iter((0..alone.len()).filter(|at| all && !chosen.contains(at)));
        others.sort_by(|&a, &b| alone[b].total_cmp(&alone[a]));
        let rows = || chosen.iter().chain(&others).copied();
        let partners = |at: usize| {
            let pairs = interactions.iter().filter(|pair| pair.contains(&at));
            let names = Vec::from_iter(pairs.map(|[x, y]| self.names[x + y - at].as_str()));
            (!names.is_empty()).then(|| names.join(", "))
        };
        let selected = (0..rows().count()).map(|place| u64::from(place < chosen.len()));
        let mut sheet = Sheet::default();
        sheet.push("column", Entries::text(rows().map(|at| Some(&self.names[at]))));
        sheet.push("selected", Entries::Counts(selected.collect()));
        sheet.push("score", Entries::Numbers(rows().map(|at| gains[at]).collect()));
        sheet.push("score_alone", Entries::Numbers(rows().map(|at| alone[at]).collect()));
        sheet.push("interacts_with", Entries::text(rows().map(partners)));
        sheet
    }

    /// Returns printable lines that count the columns, then give the [`Findings::lines`].
    pub fn summary(&self, limit: usize) -> Vec<String> {
        let (chosen, clear) = (self.selection.chosen.len(), self.selection.significant);
        let mut line =
            format!("{chosen} of {} selected", count_of(self.names.len() as u64, "column"));
        match clear {
            0 => line += "; none gains more than noise would",
            _ if clear < chosen => line += &format!("; only the first {clear} gain clearly"),
            _ => {}
        }
        [vec![line], self.findings.lines(limit)].concat()
    }
}
