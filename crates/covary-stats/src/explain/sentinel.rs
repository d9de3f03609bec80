//! Numbers that are likely to be codes, such as 99999 for "at least this" and -1 for "unknown".

use super::{Explainer, Explanation};
use crate::Values;

/// With fewer values, a column is a scale or a list of codes, on which none stands apart.
const LEAST_VALUES: usize = 10;

impl Explainer<'_> {
    /// Finds a lowest or highest value that repeats, and lies far from the others. One that is
    /// spelled like a code need not lie so far.
    pub(super) fn sentinel(&self, column: usize) -> Option<Explanation> {
        let Values::Numeric(numbers) = &self.columns[column].values else { return None };
        let ranked = &self.prepared[column].ranked;
        let (values, last) = (&ranked.values, ranked.distinct().checked_sub(1)?);
        if ranked.distinct() < 4 {
            return None;
        }
        [(last, last - 1, 0), (0, 1, last)].into_iter().find_map(|(level, next, far)| {
            let (value, count) = (values[level], ranked.count(level as u32));
            let share = f64::from(count) / ranked.len() as f64;
            let (gap, range) = ((value - values[next]).abs(), (values[next] - values[far]).abs());
            let plain = numbers.origin == 0;
            let is_code = if plain && is_nines(value) {
                gap > 0.25 * range && gap > 3.0 * range / last as f64
            } else if ranked.distinct() < LEAST_VALUES || count < 5 {
                false
            } else if plain && value == -1.0 && level == 0 {
                values[next] >= 0.0 && gap > 1.5 * (values[2] - values[1])
            } else {
                gap > range && share < 0.5
            };
            (is_code && count >= 2).then(|| {
                let (value, row) = self.value(column, level as u32);
                Explanation::Sentinel { column, value, row, share }
            })
        })
    }
}

/// Matches 99, -999, 9999.9, 998 and -9.
fn is_nines(value: f64) -> bool {
    let digits = value.abs().to_string().replace('.', "");
    let nines = digits.strip_suffix(['7', '8']).filter(|rest| rest.len() > 1).unwrap_or(&digits);
    nines.bytes().all(|digit| digit == b'9') && (value.abs() > 90.0 || value <= -9.0)
}
