//! A scan in the report's terms.

use std::collections::HashMap;

use covary_report::{Note, NoteKind, Outline};

use crate::{Explanation, Finding, Notes, Scan, ShapeLabel};

/// How many columns each remark names.
const NAMES_A_REMARK: usize = 6;

pub(super) fn of(found: &Scan) -> Outline {
    let facts = found.facts().into_iter().filter(|&at| at < Outline::MOST_FINDINGS);
    let leads: HashMap<usize, usize> = facts.zip(0..).collect();
    let finding = |(at, (pair, shape)): (usize, (&Finding, &ShapeLabel))| covary_report::Finding {
        x: pair.x,
        y: pair.y,
        n: pair.n,
        strength: pair.strength,
        p_value: pair.p_value,
        q_value: pair.q_value,
        shape: shape.label.to_string(),
        confidence: shape.confidence,
        measures: pair.measures.clone(),
        notes: notes(found, pair),
        lead: leads.get(&at).copied(),
        repeats: pair.repeats,
    };
    let findings = found.findings.iter().zip(&found.shapes).take(Outline::MOST_FINDINGS);
    let skipped = found.notes.skipped.iter();
    Outline {
        names: found.names.clone(),
        derived: found.same_gaps.iter().map(|&(position, _)| position).collect(),
        target: found.names.iter().position(|name| Some(name) == found.target.as_ref()),
        given: found.given.clone(),
        groups: found.groups.clone(),
        rows: found.rows,
        tested: found.tested,
        discoveries: found.discoveries,
        fdr: found.fdr,
        measures: found.headings().iter().map(ToString::to_string).collect(),
        findings: findings.enumerate().map(finding).collect(),
        skipped: skipped.map(|column| (column.name.clone(), column.reason.to_string())).collect(),
        remarks: remarks(found),
    }
}

fn notes(found: &Scan, finding: &Finding) -> Vec<Note> {
    let note = |explanation: &Explanation| {
        let kind = match *explanation {
            Explanation::ReversedWithin { column, within, .. } => {
                NoteKind::Reversal { column, rises_within: within > 0.0 }
            }
            Explanation::ExplainedBy { column, .. } => NoteKind::Explained { column },
            Explanation::Leak => NoteKind::Leak,
            _ if explanation.is_dependent_rows() => NoteKind::Dependent,
            _ => NoteKind::Other,
        };
        Note { kind, text: found.phrase(explanation) }
    };
    // Whatever the note says beyond the explanations.
    let rest = found.note(&Finding { explanations: Vec::new(), ..finding.clone() });
    let rest = rest.map(|text| Note { kind: NoteKind::Other, text });
    finding.explanations.iter().map(note).chain(rest).collect()
}

/// Returns the summary, less the counts and the skipped columns, which the page has places for.
fn remarks(found: &Scan) -> Vec<String> {
    let mut lines = found.summary(NAMES_A_REMARK);
    lines.truncate(lines.len() - found.notes.lines(NAMES_A_REMARK).len());
    let read = Notes { skipped: Vec::new(), ..found.notes.clone() };
    lines.into_iter().skip(1).chain(read.lines(NAMES_A_REMARK)).collect()
}
