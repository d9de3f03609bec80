//! Ranking sets of features by their H-score.

use super::{Data, Labels};
use crate::select::borrow;
use crate::{Control, Entries, Error, Sheet, Skipped, Table, readable};

/// Returns the H-score of the columns for the labels, and the columns that were left out.
///
/// `H = ½ tr(Λ⁻¹ Cov(E[f|Y]))` runs from 0 to half of one less than the number of classes. The plain
/// score favours wide sets of features; if `shrunk`, `Λ` is shrunk as by Ledoit and Wolf.
///
/// # Errors
/// As for [`Classifier::fit`](super::Classifier::fit).
pub fn h_score(
    data: Data<'_>,
    labels: &Labels,
    shrunk: bool,
    control: &Control,
) -> Result<(f64, Vec<Skipped>), Error> {
    let ((schema, skipped), classes) = (data.schema(labels)?, labels.classes.labels.len());
    data.with_inputs(&schema, Some(labels), |inputs, _| {
        Ok((
            covary_stats::mcr::h_score(inputs, &labels.examples, classes, shrunk, control)?,
            skipped,
        ))
    })
}

/// Scores each set of a table's columns, or else all of them as one set. Returns the columns left
/// out too. The rows are `columns, h_score, h_score_shrunk`, best first by the last.
///
/// # Errors
/// An unknown or unreadable column, and as for [`h_score`].
pub fn rank_sets(
    table: &Table<'_>,
    labels: &Labels,
    sets: &[Vec<String>],
    control: &Control,
) -> Result<(Sheet, Vec<Skipped>), Error> {
    let (mut rows, mut left_out) = (Vec::new(), Vec::new());
    let mut score = |name: String, table: &Table<'_>| {
        let (plain, skipped) = h_score(table.into(), labels, false, control)?;
        rows.push((name, plain, h_score(table.into(), labels, true, control)?.0));
        left_out.extend(skipped);
        Ok::<_, Error>(())
    };
    if sets.is_empty() {
        score("all".into(), table)?;
    }
    for set in sets {
        let columns = set.iter().map(|name| readable(table.field(name)?).map(borrow));
        score(set.join(", "), &Table::from_columns(columns.collect::<Result<Vec<_>, _>>()?)?)?;
    }
    rows.sort_by(|a, b| b.2.total_cmp(&a.2));
    let mut sheet = Sheet::default();
    sheet.push("columns", Entries::text(rows.iter().map(|row| Some(&row.0))));
    sheet.push("h_score", Entries::Numbers(rows.iter().map(|row| row.1).collect()));
    sheet.push("h_score_shrunk", Entries::Numbers(rows.iter().map(|row| row.2).collect()));
    Ok((sheet, left_out))
}
