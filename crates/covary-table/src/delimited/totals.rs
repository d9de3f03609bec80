//! The row of totals that spreadsheets put under a table. Left in, it is an outlier in every column.

use covary_stats::Values;

use crate::Field;
use crate::text::quoted;

/// Drops the last row if its first cell, `label`, calls it a total and some column adds up to it.
/// Says so.
pub(super) fn remove(fields: &mut [Field<'_>], label: &str) -> Option<String> {
    let word = label.trim_end_matches(':').to_lowercase();
    ["total", "totals", "grand total", "sum"].iter().find(|total| **total == word)?;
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

fn ends_with_its_sum(values: &Values<'_>) -> bool {
    let Values::Numeric(numbers) = values else { return false };
    let Some((&last, others)) = numbers.offsets.split_last() else { return false };
    let sum: f64 = others.iter().filter(|value| value.is_finite()).sum();
    // The cells may have been rounded after the total was taken.
    last != 0.0 && (sum - last).abs() <= 1e-3 * last.abs()
}
