//! The row of totals that spreadsheets put under a table. Left in, it is an outlier in every column.

use covary_stats::Values;

use crate::text::quoted;
use crate::{Field, Remark};

/// Drops the last row if it is labelled as a total and some column adds up to it. Says so.
pub(super) fn remove(fields: &mut [Field<'_>]) -> Option<String> {
    let label = total_label(fields.first()?)?;
    fields.iter().find(|field| ends_with_its_sum(&field.column.values))?;
    let remark = format!("left out the last row, {}, which sums the others", quoted(label));
    for field in fields {
        match &mut field.column.values {
            Values::Numeric(numbers) => drop(numbers.offsets.to_mut().pop()),
            Values::Categorical(categories) => drop(categories.codes.pop()),
        }
    }
    Some(remark)
}

fn total_label<'a>(field: &'a Field<'_>) -> Option<&'a String> {
    let is_total = |label: &&String| {
        let label = label.trim_end_matches(':').to_lowercase();
        ["total", "totals", "grand total", "sum"].contains(&label.as_str())
    };
    match &field.column.values {
        Values::Categorical(text) => text.levels.get(*text.codes.last()? as usize).filter(is_total),
        Values::Numeric(numbers) => {
            numbers.offsets.last().filter(|last| last.is_nan())?;
            field.remarks.iter().find_map(|remark| match remark {
                Remark::Missing { spellings, .. } => spellings.iter().find(is_total),
                _ => None,
            })
        }
    }
}

fn ends_with_its_sum(values: &Values<'_>) -> bool {
    let Values::Numeric(numbers) = values else { return false };
    let Some((&last, others)) = numbers.offsets.split_last() else { return false };
    let sum: f64 = others.iter().filter(|value| value.is_finite()).sum();
    // The cells may have been rounded after the total was taken.
    last != 0.0 && (sum - last).abs() <= 1e-3 * last.abs()
}
