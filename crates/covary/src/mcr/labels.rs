//! The class of each row.

use covary_stats::mcr::Example;
use serde::{Deserialize, Serialize};

use crate::select::{borrow, reason_to_skip};
use crate::{
    Categories, Column, Error, Field, Numbers, SkipReason, Skipped, Table, Unit, Values, quoted,
    readable,
};

/// The cost of the probabilities grows with the cube of this.
const MOST_CLASSES: usize = 2_048;

/// What a classifier should predict for each row, and how much each row counts.
#[derive(Clone, Debug)]
pub struct Labels {
    pub(super) classes: Classes,
    pub(super) examples: Vec<Example>,
    pub(super) rows: usize,
    /// The table's columns that hold the labels and the weights, and so must not predict.
    pub(crate) apart: Vec<String>,
}

/// The classes of a target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classes {
    /// The name of the target.
    pub target: String,
    /// The labels, ascending.
    pub labels: Vec<String>,
    /// Whether the labels spell numbers, and are in the order of those.
    pub numeric: bool,
}

impl Labels {
    /// Takes the classes from the column `target`, and any weights from another. Neither column
    /// will be used to predict, and rows with a gap in the target are left out.
    ///
    /// # Errors
    /// An unknown name, a gap among the weights, and those of [`Labels::of`].
    pub fn in_table(table: &Table<'_>, target: &str, weights: Option<&str>) -> Result<Self, Error> {
        let field = table.field(target)?;
        let column = readable(field)?;
        if matches!(column.values, Values::Categorical(_))
            && table.rows() > 20
            && reason_to_skip(field) == Some(SkipReason::Identifier)
        {
            let (name, reason) = (column.name.clone(), SkipReason::NeverRepeats);
            return Err(Error::Unusable(Skipped { name, reason }));
        }
        let weights = weights.map(|name| readable(table.field(name)?)).transpose()?;
        let values = weights.map(|column| match &column.values {
            Values::Numeric(Numbers { offsets, origin: 0, unit: Unit::Number }) => Ok(&offsets[..]),
            _ => Err(unusable(&column.name, "weights must be numbers")),
        });
        let mut labels = Self::of(column, values.transpose()?)?;
        labels.apart = [Some(column), weights].iter().flatten().map(|c| c.name.clone()).collect();
        Ok(labels)
    }

    /// Takes each distinct value of a column as a class. Rows with a gap are left out.
    ///
    /// # Errors
    /// [`Error::Unusable`] for fractions that look like a quantity, and those of [`Labels::new`].
    pub fn of(column: &Column<'_>, weights: Option<&[f64]>) -> Result<Self, Error> {
        let numeric = matches!(&column.values, Values::Numeric(n) if n.unit == Unit::Number);
        let levels = Field::from_cells(&column.name, borrow(column).values.into(), None).labels();
        if numeric && levels.levels.len() > 2 && levels.levels.iter().any(|l| l.contains('.')) {
            let why = "it looks like a quantity, not classes; declare it categorical if it is not";
            return Err(unusable(&column.name, why));
        }
        Self::new(&column.name, levels, numeric, weights)
    }

    /// Takes levels as classes. `numeric` says that their labels spell numbers.
    ///
    /// # Errors
    /// [`Error::Unusable`] for over 2,048 classes, a bad weight, or no row to learn from.
    pub fn new(
        target: &str,
        levels: Categories,
        numeric: bool,
        weights: Option<&[f64]>,
    ) -> Result<Self, Error> {
        let mut examples = Example::list(&levels.codes, levels.levels.len(), weights)?;
        let mut used = vec![false; levels.levels.len()];
        examples.iter().for_each(|example| used[example.class as usize] = true);
        let labels =
            levels.levels.iter().zip(used).filter(|(_, used)| *used).map(|(label, _)| label);
        let classes = Classes::new(target, labels, numeric)?;
        renumber(&mut examples, &classes.places_of(&levels.levels));
        Ok(Self { classes, examples, rows: levels.codes.len(), apart: Vec::new() })
    }

    /// Returns the classes that have rows.
    pub fn classes(&self) -> &Classes {
        &self.classes
    }

    /// Returns the number of rows with a label and a weight above zero.
    pub fn count(&self) -> usize {
        self.examples.len()
    }

    pub(super) fn with(&self, examples: Vec<Example>) -> Self {
        Self { examples, classes: self.classes.clone(), rows: self.rows, apart: self.apart.clone() }
    }

    /// Returns the examples, numbered by other classes. One that those lack gets `u32::MAX`.
    pub(super) fn among(&self, classes: &Classes) -> Vec<Example> {
        let mut examples = self.examples.clone();
        renumber(&mut examples, &classes.places_of(&self.classes.labels));
        examples
    }
}

impl Classes {
    /// Checks that there is something to tell apart.
    ///
    /// # Errors
    /// [`Error::Unusable`] if there is only one class.
    pub fn require_two(&self) -> Result<(), Error> {
        match &self.labels[..] {
            [only] => {
                Err(unusable(&self.target, &format!("it has only one class, {}", quoted(only))))
            }
            _ => Ok(()),
        }
    }

    fn new<'a>(
        target: &str,
        labels: impl Iterator<Item = &'a String>,
        numeric: bool,
    ) -> Result<Self, Error> {
        let mut labels: Vec<String> = labels.cloned().collect();
        labels.sort_unstable();
        labels.dedup();
        if labels.len() > MOST_CLASSES {
            let why = format!("it has {} classes, and the limit is {MOST_CLASSES}", labels.len());
            return Err(unusable(target, &why));
        }
        let numeric = numeric && labels.iter().all(|label| label.parse::<f64>().is_ok());
        if numeric {
            let value = |label: &String| label.parse().unwrap_or(f64::NAN);
            labels.sort_by(|a, b| f64::total_cmp(&value(a), &value(b)));
        }
        Ok(Self { target: target.to_owned(), labels, numeric })
    }

    pub(super) fn union(&self, other: &Self) -> Result<Self, Error> {
        Self::new(&self.target, self.labels.iter().chain(&other.labels), self.numeric)
    }

    pub(super) fn places_of(&self, labels: &[String]) -> Vec<u32> {
        let places: std::collections::HashMap<_, u32> = self.labels.iter().zip(0..).collect();
        labels.iter().map(|label| places.get(label).copied().unwrap_or(u32::MAX)).collect()
    }
}

fn renumber(examples: &mut [Example], places: &[u32]) {
    examples.iter_mut().for_each(|example| example.class = places[example.class as usize]);
}

fn unusable(name: &str, why: &str) -> Error {
    Error::Unusable(Skipped { name: name.into(), reason: SkipReason::Unreadable(why.into()) })
}
