//! The one entrance to every way of generating features.

use covary_stats::{Column, Control, Error};

use crate::pairs::{self, ByDcor};
use crate::rows::take_all;
use crate::{Fitted, Gate, Labelled, Names, Target, auto};

/// A way to generate features.
#[derive(Clone, Copy)]
pub enum Generator<'a> {
    /// Cross-fitted predictions of the target, if validation shows that they are any good.
    Auto,
    /// AutoLearn (Kaul, Maheshwary and Pudi, 2017): distance correlation picks each regression.
    AutoLearn,
    /// The same, with another judge of each pair, as in Kim and Kim (2020).
    Gated(&'a dyn Gate),
}

/// Fits features on the rows that have a target, and returns their values on every row.
///
/// # Errors
/// [`Error::LengthMismatch`], or cancellation.
pub fn generate(
    columns: &[Column],
    labelled: &Labelled,
    generator: Generator<'_>,
    control: &Control,
) -> Result<Fitted, Error> {
    let Labelled { rows, target, names } = labelled;
    let all_rows = Column::common_len(&columns.iter().collect::<Vec<_>>())?;
    if columns.is_empty() || rows.len() == all_rows {
        return generator.fit(columns, target, names, control);
    }
    let Fitted { plan, values } =
        generator.fit(&take_all(columns, rows), target, names, control)?;
    let mut everywhere = plan.apply(columns, control)?;
    for (everywhere, fitted) in everywhere.iter_mut().zip(values) {
        rows.iter().zip(fitted).for_each(|(&row, value)| everywhere[row] = value);
    }
    Ok(Fitted { plan, values: everywhere })
}

impl Generator<'_> {
    /// Fits on columns that are as long as the target.
    pub(crate) fn fit(
        self,
        columns: &[Column],
        target: &Target,
        names: &Names,
        control: &Control,
    ) -> Result<Fitted, Error> {
        if columns.is_empty() {
            return Ok(Fitted::default());
        }
        let mut fitted = control.install(|| match self {
            Self::Auto => auto::fit(columns, target, names, control),
            Self::AutoLearn => pairs::fit(columns, target, &ByDcor, control),
            Self::Gated(gate) => pairs::fit(columns, target, gate, control),
        })?;
        fitted.plan.avoid_names(columns.iter().map(|column| column.name.as_str()));
        Ok(fitted)
    }
}
