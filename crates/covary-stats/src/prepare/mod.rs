//! Columns sorted once, and narrowed in linear time to the rows that a pair shares.

mod ranked;
mod sort;

use std::borrow::Cow;

pub(crate) use ranked::Ranked;

use crate::{Column, Control, Error, Values};

/// A column ranked over the rows it holds, with a record of its gaps.
#[derive(Debug)]
pub(crate) struct Prepared {
    /// The column without its gaps.
    pub ranked: Ranked,
    /// The rows that are gaps, ascending.
    pub gaps: Vec<u32>,
    /// Backs [`Prepared::aligned_levels`] when there are gaps.
    aligned: Vec<u32>,
}

impl Prepared {
    pub fn new(column: &Column) -> Self {
        let gaps = column.gaps();
        let ranked = match &column.values {
            Values::Numeric(numbers) if gaps.is_empty() => Ranked::from_numbers(&numbers.offsets),
            Values::Numeric(numbers) => {
                let present: Vec<f64> =
                    numbers.offsets.iter().copied().filter(|v| v.is_finite()).collect();
                Ranked::from_numbers(&present)
            }
            Values::Categorical(categories) => Ranked::from_categories(categories),
        };
        let mut aligned = Vec::new();
        if !gaps.is_empty() {
            aligned = vec![ranked.distinct() as u32; column.len()];
            let present = (0..column.len()).filter(|&row| column.has(row));
            present.zip(&ranked.levels).for_each(|(row, &level)| aligned[row] = level);
        }
        Self { ranked, gaps, aligned }
    }

    /// Prepares every column.
    pub fn all(columns: &[&Column], control: &Control) -> Result<Vec<Self>, Error> {
        let rows = columns.first().map_or(0, |column| column.len());
        control.stage(columns.len(), rows, |(), index| Self::new(columns[index]))
    }

    /// Returns the level of each row of the table; a gap's is one past the last level.
    pub fn aligned_levels(&self) -> &[u32] {
        if self.gaps.is_empty() { &self.ranked.levels } else { &self.aligned }
    }

    /// Returns whether a row of the table holds a value.
    pub fn has(&self, row: u32) -> bool {
        (self.aligned_levels()[row as usize] as usize) < self.ranked.distinct()
    }

    /// Returns the column over some rows of the table, none of which is a gap.
    pub fn take(&self, rows: &[u32]) -> Ranked {
        let levels = self.aligned_levels();
        self.ranked.with_levels(rows.iter().map(|&row| levels[row as usize]).collect())
    }

    /// Returns the column over the rows that `other` holds too, borrowed if it loses none.
    pub fn beside(&self, other: &Self) -> Cow<'_, Ranked> {
        let (levels, gap) = (self.aligned_levels(), self.ranked.distinct() as u32);
        if other.gaps.iter().all(|&row| levels[row as usize] == gap) {
            return Cow::Borrowed(&self.ranked);
        }
        let mut counts = Vec::new();
        self.count_beside(other, &mut counts);
        let other_gap = other.ranked.distinct() as u32;
        let mut kept = vec![0; levels.len()];
        let mut count = 0;
        for (&level, &other_level) in levels.iter().zip(other.aligned_levels()) {
            // Writing always and advancing sometimes avoids a branch that gaps would mispredict.
            kept[count] = level;
            count += usize::from((level != gap) & (other_level != other_gap));
        }
        kept.truncate(count);
        Cow::Owned(Ranked::from_levels(kept, counts, &self.ranked.values, self.ranked.categorical))
    }

    /// Fills `counts` with each level's rows among those that `other` holds too.
    #[inline(always)]
    pub fn count_beside(&self, other: &Self, counts: &mut Vec<u32>) {
        counts.clear();
        counts.extend(self.ranked.counts());
        counts.push(self.gaps.len() as u32);
        let levels = self.aligned_levels();
        for &row in &other.gaps {
            counts[levels[row as usize] as usize] -= 1;
        }
        counts.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{any_pair, complete_rows};

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded(200))]
        #[test]
        fn narrowing_equals_dropping_the_rows_first((x, y) in any_pair(0..80)) {
            let (narrow, other) = (Prepared::new(&x), Prepared::new(&y));
            let (narrow, fresh) = (narrow.beside(&other), Prepared::new(&complete_rows(&x, &y).0));
            assert_eq!(narrow.levels, fresh.ranked.levels);
            assert_eq!(narrow.starts, fresh.ranked.starts);
            assert_eq!(narrow.values, fresh.ranked.values);
            assert!(narrow.order().iter().map(|&row| narrow.levels[row as usize]).is_sorted());
        }
    }
}
