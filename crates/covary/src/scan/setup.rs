//! What the engine is given, and how its answer becomes a [`Scan`].

use covary_stats::Adjustment;

use super::columns::{Roles, add_gap_marks};
use super::{Scan, ScanOptions, Tallies};
use crate::select::Selection;
use crate::shape::{self, label_findings};
use crate::{Column, Control, Error, Notes, Table};

pub(crate) struct Setup<'t> {
    /// The columns to pair, followed by the marks of their gaps.
    pub selection: Selection<'t>,
    pub same_gaps: Vec<(usize, Vec<String>)>,
    pub adjustment: Adjustment<'t>,
    pub engine: covary_stats::ScanOptions,
}

impl ScanOptions {
    pub(crate) fn for_engine(
        &self,
        target: Option<usize>,
        gap_marks: usize,
    ) -> covary_stats::ScanOptions {
        let mut measures = Vec::new();
        for &measure in &self.measures {
            if !measures.contains(&measure) {
                measures.push(measure);
            }
        }
        let (top, fdr, measured_facts) = (self.top, self.fdr, self.facts);
        covary_stats::ScanOptions {
            target,
            measures,
            top,
            fdr,
            explain: true,
            gap_marks,
            measured_facts,
        }
    }
}

impl<'t> Setup<'t> {
    pub(super) fn of(
        table: &'t Table<'_>,
        options: &ScanOptions,
        control: &Control,
    ) -> Result<Self, Error> {
        options.model.require_head(shape::HEAD)?;
        let roles = Roles::of(table, options)?;
        let (target, mut selection) = (roles.target.as_ref(), roles.selection(table)?);
        let same_gaps = match options.missing {
            true => add_gap_marks(&mut selection.columns, table, target, control)?,
            false => Vec::new(),
        };
        let target = selection.columns.iter().position(|column| Some(&column.name) == target);
        let engine = options.for_engine(target, same_gaps.len());
        Ok(Self { selection, same_gaps, adjustment: roles.adjustment, engine })
    }

    pub fn finish(
        self,
        found: covary_stats::Scan,
        table: &Table<'_>,
        options: &ScanOptions,
        control: &Control,
    ) -> Result<Scan, Error> {
        let Self { selection: Selection { columns, skipped }, same_gaps, adjustment, engine } =
            self;
        // A column's own gaps leave nothing to test it on, which is not worth a word.
        let own_gaps = same_gaps.iter().map(|(_, names)| names.len() as u64).sum::<u64>();
        let name = |column: &Column<'_>| column.name.clone();
        let mut scan = Scan {
            findings: found.findings,
            shapes: Vec::new(),
            names: columns.iter().map(name).collect(),
            groups: found.groups,
            same_gaps,
            measures: engine.measures,
            target: engine.target.map(|at| name(&columns[at])),
            given: adjustment.given.iter().map(name).collect(),
            cluster: adjustment.cluster.as_ref().map(name),
            time: adjustment.time.as_ref().map(name),
            rows: table.rows(),
            tested: found.tested,
            untestable: found.untestable.saturating_sub(engine.target.map_or(own_gaps, |_| 0)),
            discoveries: found.discoveries,
            fdr: options.fdr,
            notes: Notes::new(table, skipped),
            streamed: None,
            facts: found.facts,
            tallies: Tallies::default(),
        };
        scan.tallies = Tallies::of(&scan);
        scan.tallies.incomplete = adjustment.incomplete_rows();
        scan.name_values(table)?;
        if let Some(count) = options.facts {
            scan.keep(&scan.facts()[..count.min(scan.facts.len())]);
        }
        scan.shapes =
            label_findings(&columns, &scan.findings, options.fdr, &options.model, control)?;
        Ok(scan)
    }
}
