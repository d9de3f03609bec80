//! Columns that mark where others have gaps.

use std::collections::HashMap;

use crate::{Categories, Column, Control, Error, Values};

/// Fewer gaps than this, or fewer values, show too little to be worth a test.
pub(super) const FEWEST_ROWS: usize = 5;

/// Returns the column `missing(NAME)`, which is `true` in the gaps of `column` and otherwise `false`.
pub fn gap_mark(column: &Column) -> Column<'static> {
    let codes = (0..column.len()).map(|row| u32::from(!column.has(row))).collect();
    let values =
        Values::Categorical(Categories { codes, levels: vec!["false".into(), "true".into()] });
    Column { name: format!("missing({})", column.name), values }
}

/// Returns the [`gap_mark`] of the first column with each distinct pattern of gaps, beside the
/// positions of all that have the pattern.
///
/// # Errors
/// [`Error::LengthMismatch`] or [`Error::Cancelled`].
pub fn gap_marks(
    columns: &[&Column],
    control: &Control,
) -> Result<Vec<(Column<'static>, Vec<usize>)>, Error> {
    let rows = Column::common_len(columns)?;
    let gaps = control.map(columns.len(), rows, |(), at| columns[at].gaps())?;
    let (mut marks, mut known) = (Vec::new(), HashMap::new());
    for (at, gaps) in gaps.iter().enumerate() {
        if gaps.len().min(rows - gaps.len()) < FEWEST_ROWS {
            continue;
        }
        let mark = *known.entry(gaps).or_insert(marks.len());
        if mark == marks.len() {
            marks.push((gap_mark(columns[at]), Vec::new()));
        }
        marks[mark].1.push(at);
    }
    Ok(marks)
}
