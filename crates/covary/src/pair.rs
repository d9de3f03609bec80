//! Every measure of one pair of columns.

use crate::select::named;
use crate::{Control, DependenceModel, Effort, Entries, Error, Measure, Shape, Sheet, Table, Test};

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
    /// Its shape.
    pub shape: Shape,
    /// Each measure's value and p-value.
    pub tests: Vec<(Measure, Test)>,
    /// The measures that were too slow to test, and so have no p-value.
    pub untested: Vec<Measure>,
    /// The measures that were too slow to compute, and so are not in `tests`.
    pub left_out: Vec<Measure>,
}

/// Computes and tests each of `measures` on the columns named `x` and `y`, and names their
/// shape with `model`.
///
/// With no `measures` it takes them all, except for work that is slow on this many rows.
///
/// # Errors
/// An unknown name, [`Error::Unusable`] for an unreadable column or text that never repeats, [`Error::NoHead`], or
/// cancellation.
pub fn pair(
    table: &Table<'_>,
    x: &str,
    y: &str,
    measures: &[Measure],
    model: &DependenceModel,
    control: &Control,
) -> Result<Pair, Error> {
    let (x, y) = (&named(table, x)?, &named(table, y)?);
    let n = (0..table.rows()).filter(|&row| x.has(row) && y.has(row)).count();
    let (mut tests, mut untested, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
    for &measure in if measures.is_empty() { &Measure::ALL } else { measures } {
        match if measures.is_empty() { measure.effort(n) } else { Effort::Quick } {
            Effort::Quick => {
                tests.push((measure, crate::independence_test(x, y, measure, control)?))
            }
            Effort::SlowTest => {
                let statistic = crate::measure(x, y, measure, control)?;
                untested.extend(statistic.map(|_| measure));
                tests.push((measure, Test { statistic, p_value: None, n }));
            }
            Effort::Slow => left_out.push(measure),
        }
    }
    Ok(Pair {
        x: x.name.clone(),
        y: y.name.clone(),
        n,
        strength: crate::strength(x, y, control)?,
        shape: crate::shape(x, y, model, control)?,
        tests,
        untested,
        left_out,
    })
}

impl Pair {
    /// Returns one row a measure: `x, y, n, strength, shape_label, shape_confidence, measure,
    /// value, p_value`.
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
        sheet.push("shape_label", Entries::text(tests().map(|_| Some(&self.shape.label))));
        sheet.push("shape_confidence", numbers(&|_| self.shape.confidence));
        sheet.push("measure", Entries::text(tests().map(|(measure, _)| Some(measure.name()))));
        sheet.push("value", numbers(&|test| test.statistic));
        sheet.push("p_value", numbers(&|test| test.p_value));
        sheet
    }
}
