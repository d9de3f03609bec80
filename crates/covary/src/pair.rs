//! Every measure of one pair of columns.

use crate::{Control, Entries, Error, Measure, Sheet, Table, Test, readable};

/// The outcome of [`pair`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pair {
    /// The first column's name.
    pub x: String,
    /// The second column's name.
    pub y: String,
    /// The number of rows where both have a value.
    pub n: usize,
    /// The number in `[0, 1]` by which a scan ranks the pair, if it is defined.
    pub strength: Option<f64>,
    /// Each measure's value and p-value.
    pub tests: Vec<(Measure, Test)>,
}

/// Computes and tests each of `measures` on the columns named `x` and `y`.
///
/// # Errors
/// An unknown name, [`Error::Unusable`] for an unreadable column, or cancellation.
pub fn pair(
    table: &Table<'_>,
    x: &str,
    y: &str,
    measures: &[Measure],
    control: &Control,
) -> Result<Pair, Error> {
    let (x, y) = (readable(table.field(x)?)?, readable(table.field(y)?)?);
    let test = |&measure| crate::independence_test(x, y, measure, control).map(|t| (measure, t));
    Ok(Pair {
        x: x.name.clone(),
        y: y.name.clone(),
        n: (0..table.rows()).filter(|&row| x.has(row) && y.has(row)).count(),
        strength: crate::strength(x, y, control)?,
        tests: measures.iter().map(test).collect::<Result<_, _>>()?,
    })
}

impl Pair {
    /// Returns one row a measure: `x, y, n, strength, measure, value, p_value`.
    pub fn sheet(&self) -> Sheet {
        let tests = || self.tests.iter();
        let numbers = |value: &dyn Fn(&Test) -> Option<f64>| {
            Entries::Numbers(tests().map(|(_, test)| value(test).unwrap_or(f64::NAN)).collect())
        };
        let mut sheet = Sheet::default();
        sheet.push("x", Entries::text(tests().map(|_| Some(&self.x))));
        sheet.push("y", Entries::text(tests().map(|_| Some(&self.y))));
        sheet.push("n", Entries::Counts(vec![self.n as u64; self.tests.len()]));
        sheet.push("strength", numbers(&|_| self.strength));
        sheet.push("measure", Entries::text(tests().map(|(measure, _)| Some(measure.name()))));
        sheet.push("value", numbers(&|test| test.statistic));
        sheet.push("p_value", numbers(&|test| test.p_value));
        sheet
    }
}
