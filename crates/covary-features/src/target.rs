//! What features should help to predict: classes or numbers.

use std::str::FromStr;

use covary_stats::{Categories, Column, Error, Unit, Values};
use serde::{Deserialize, Serialize};

use crate::rows::{pick, standardise};

/// Whole numbers are taken for classes up to this many distinct values.
const MOST_CLASSES: usize = 30;

/// How a target's values are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// Text, two values, or up to 30 whole numbers are classes; anything else is a quantity.
    #[default]
    Auto,
    /// Each distinct value is a class.
    Classification,
    /// The values are quantities.
    Regression,
}

/// A target without gaps.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// Classes, numbered in the order of their labels. A class may have no rows.
    Classes {
        /// Each row's class.
        codes: Vec<u32>,
        /// The number of classes.
        count: usize,
    },
    /// Quantities, standardised over the whole column.
    Numbers(Vec<f64>),
}

/// The rows of a table that have a target.
#[derive(Clone, Debug)]
pub struct Labelled {
    /// The rows, ascending.
    pub rows: Vec<usize>,
    /// Their target.
    pub target: Target,
    /// What to call it in the names of features.
    pub names: Names,
}

/// The names of a target and of its classes.
#[derive(Clone, Debug)]
pub struct Names {
    /// The column's name.
    pub target: String,
    /// Each class's label.
    pub classes: Vec<String>,
}

impl Labelled {
    /// Reads the rows of `column` that are not gaps.
    ///
    /// # Errors
    /// [`Error::InvalidOption`] for a constant column, or a regression on text.
    pub fn read(column: &Column, task: Task) -> Result<Self, Error> {
        let refuse = |value: &str, expected: &str| {
            let (value, expected) = (value.to_owned(), expected.to_owned());
            Err(Error::InvalidOption { option: "the target", value, expected })
        };
        if column.is_constant() {
            return refuse("constant", "of two or more values");
        }
        let rows: Vec<usize> = (0..column.len()).filter(|&row| column.has(row)).collect();
        let target = match &column.values {
            Values::Categorical(_) if task == Task::Regression => {
                return refuse("categorical", "numeric for a regression");
            }
            Values::Categorical(Categories { codes, levels }) => {
                let labels: Vec<&String> =
                    rows.iter().map(|&r| &levels[codes[r] as usize]).collect();
                classes(&labels)
            }
            Values::Numeric(numbers) => {
                let mut values = pick(&numbers.offsets, &rows);
                let whole = numbers.unit == Unit::Number && values.iter().all(|v| v.fract() == 0.0);
                match classes(&values) {
                    found @ Target::Classes { count, .. }
                        if task == Task::Classification
                            || task == Task::Auto
                                && (count == 2 || whole && count <= MOST_CLASSES) =>
                    {
                        found
                    }
                    _ => {
                        standardise(&mut values);
                        Target::Numbers(values)
                    }
                }
            }
        };
        let mut names = Names { target: column.name.clone(), classes: Vec::new() };
        if let Target::Classes { codes, count } = &target {
            let mut examples = vec![0; *count];
            codes.iter().zip(&rows).for_each(|(&code, &row)| examples[code as usize] = row);
            names.classes = examples.into_iter().map(|row| column.text(row)).collect();
        }
        Ok(Self { rows, target, names })
    }
}

impl Target {
    /// Returns the number of rows.
    pub fn rows(&self) -> usize {
        match self {
            Self::Classes { codes, .. } => codes.len(),
            Self::Numbers(values) => values.len(),
        }
    }

    /// Returns how the target was read; never [`Task::Auto`].
    pub fn task(&self) -> Task {
        match self {
            Self::Classes { .. } => Task::Classification,
            Self::Numbers(_) => Task::Regression,
        }
    }

    /// Returns the target of these rows.
    #[must_use]
    pub fn take(&self, rows: &[usize]) -> Self {
        match self {
            Self::Classes { codes, count } => {
                Self::Classes { codes: pick(codes, rows), count: *count }
            }
            Self::Numbers(values) => Self::Numbers(pick(values, rows)),
        }
    }

    /// Returns the target as a column, for a measure.
    pub(crate) fn column(&self) -> Column<'_> {
        match self {
            Self::Classes { codes, count } => {
                let levels = (0..*count).map(|class| format!("{class:010}")).collect();
                let values = Values::Categorical(Categories { codes: codes.clone(), levels });
                Column { name: "target".into(), values }
            }
            Self::Numbers(values) => Column::numeric("target", &values[..]),
        }
    }

    /// Returns the quantities, or the numbers of the classes.
    pub(crate) fn numbers(&self) -> Vec<f64> {
        match self {
            Self::Classes { codes, .. } => codes.iter().map(|&code| code.into()).collect(),
            Self::Numbers(values) => values.clone(),
        }
    }
}

impl FromStr for Task {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "auto" => Ok(Self::Auto),
            "classification" => Ok(Self::Classification),
            "regression" => Ok(Self::Regression),
            _ => Err(Error::InvalidOption {
                option: "task",
                value: format!("{name:?}"),
                expected: "auto, classification or regression".into(),
            }),
        }
    }
}

/// Numbers the distinct values in ascending order. None of them may be NaN.
fn classes<T: PartialOrd + Copy>(values: &[T]) -> Target {
    let mut distinct = values.to_vec();
    distinct.sort_unstable_by(|a, b| a.partial_cmp(b).expect("gaps were left out"));
    distinct.dedup();
    let code = |value: &T| distinct.partition_point(|other| other < value) as u32;
    Target::Classes { codes: values.iter().map(code).collect(), count: distinct.len() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_whole_numbers_are_classes_unless_the_task_says_otherwise() {
        let read = |values: &[f64], task| Labelled::read(&Column::numeric("t", values), task);
        let few = [7.0, f64::NAN, 3.0, 5.0, 3.0];
        let found = read(&few, Task::Auto).unwrap();
        assert_eq!(found.rows, [0, 2, 3, 4]);
        assert_eq!(found.target, Target::Classes { codes: vec![2, 0, 1, 0], count: 3 });
        assert_eq!(read(&few, Task::Regression).unwrap().target.task(), Task::Regression);
        assert_eq!(read(&[0.5, 1.0, 2.0], Task::Auto).unwrap().target.task(), Task::Regression);
        assert!(read(&[1.0, 1.0, f64::NAN], Task::Auto).is_err());
    }
}
