//! The rows of totals that spreadsheets add to a table. Left in, they are outliers in every column.

use std::ops::Range;

use covary_stats::{Numbers, Unit, Values};

use crate::Field;
use crate::text::{count_of, quoted};

/// The most rows, such as a mean or a source, that may follow the total.
const FOOTER: usize = 2;
/// With no label to go by, a total must sum this many values that are not zero.
const FEWEST_TERMS: usize = 8;

/// Drops the rows of totals from a whole table, and says so. `label` is the last row's first cell.
pub(super) fn remove(fields: &mut [Field<'_>], label: &str) -> Option<String> {
    let columns = Vec::from_iter(fields.iter().filter_map(amounts));
    let rows = columns.first()?.len();
    let last = rows.checked_sub(1)?;
    let sums_the_others = |column: &&[f64]| is_near(sum(&column[..last]), column[last]);
    let (dropped, remark) = if is_total(label) && columns.iter().any(sums_the_others) {
        (vec![last], about_last(label))
    } else if let Some(at) =
        (last.saturating_sub(FOOTER)..rows).find(|&at| is_sum(&columns, at, 0..at, 1.0))
    {
        let count = count_of((rows - at) as u64, "row");
        (
            Vec::from_iter(at..rows),
            format!("left out {count} at the end, from the row of totals on"),
        )
    } else if is_sum(&columns, 0, 1..rows, 1.0) {
        (vec![0], "left out the first row, which sums the others".into())
    } else {
        is_sum(&columns, last, 0..last, 0.5).then_some(())?;
        let mut dropped = columns.iter().find_map(|column| subtotals(column))?;
        let count = count_of(dropped.len() as u64, "row");
        dropped.push(last);
        (dropped, format!("left out {count} of subtotals, and the total"))
    };
    drop_rows(fields, &dropped);
    Some(remark)
}

/// Does as [`remove`] for a part of a table, which holds only some of the terms.
pub(super) fn remove_from_part(fields: &mut [Field<'_>], label: &str) -> Option<String> {
    let last = fields.first().filter(|_| is_total(label))?.column.len().checked_sub(1)?;
    let covers = |column: &&[f64]| column[last] > 0.999 * sum(&column[..last]).abs();
    fields.iter().filter_map(amounts).find(covers).filter(|_| last > 0)?;
    drop_rows(fields, &[last]);
    Some(about_last(label))
}

fn about_last(label: &str) -> String {
    format!("left out the last row, {}, which sums the others", quoted(label))
}

fn is_total(label: &str) -> bool {
    let word = label.trim_end_matches(':').to_lowercase();
    ["total", "totals", "grand total", "sum"].contains(&word.as_str())
}

fn amounts<'f>(field: &'f Field<'_>) -> Option<&'f [f64]> {
    match &field.column.values {
        Values::Numeric(Numbers { offsets, origin: 0, unit: Unit::Number }) => Some(offsets),
        _ => None,
    }
}

fn sum(values: &[f64]) -> f64 {
    values.iter().filter(|value| value.is_finite()).sum()
}

/// The cells may have been rounded after the total was taken.
fn is_near(sum: f64, total: f64) -> bool {
    total != 0.0 && total.is_finite() && (sum - total).abs() <= 1e-3 * total.abs()
}

/// Whether the row `at` is a `share` of the sum of the `terms` in at least half of its cells, and
/// towers over them in one.
fn is_sum(columns: &[&[f64]], at: usize, terms: Range<usize>, share: f64) -> bool {
    let adds_up = |column: &&[f64]| is_near(share * sum(&column[terms.clone()]), column[at]);
    let filled = || columns.iter().copied().filter(|column| column[at].is_finite());
    let towers = |column: &&[f64]| {
        let sizes = || column[terms.clone()].iter().map(|value| value.abs());
        !sizes().any(|size| 2.05 * share * size > column[at].abs())
            && sizes().filter(|&size| size > 0.0).nth(FEWEST_TERMS - 1).is_some()
    };
    filled().filter(towers).any(|column| adds_up(&column))
        && 2 * filled().filter(adds_up).count() >= filled().count()
}

/// Returns the rows that each sum those since the one before, if the last row sums them in turn.
fn subtotals(column: &[f64]) -> Option<Vec<usize>> {
    let (&total, body) = column.split_last()?;
    [1, 2].into_iter().find_map(|fewest| {
        let (mut found, mut running, mut start) = (Vec::new(), 0.0, 0);
        for (at, &value) in body.iter().enumerate().filter(|(_, value)| value.is_finite()) {
            running += value;
            if at - start >= fewest && is_near(running - value, value) {
                found.push(at);
                (running, start) = (0.0, at + 1);
            }
        }
        is_near(found.iter().map(|&at| body[at]).sum(), total).then_some(found)
    })
}

fn drop_rows(fields: &mut [Field<'_>], rising: &[usize]) {
    fn without<T>(cells: &mut Vec<T>, rising: &[usize]) {
        let mut rows = 0..;
        cells.retain(|_| rows.next().is_some_and(|row| rising.binary_search(&row).is_err()));
    }
    for field in fields {
        field.padded.iter_mut().for_each(|text| without(&mut text.codes, rising));
        match &mut field.column.values {
            Values::Numeric(numbers) => without(numbers.offsets.to_mut(), rising),
            Values::Categorical(categories) => without(&mut categories.codes, rising),
        }
    }
}
