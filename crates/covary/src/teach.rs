//! Teaching a dependence model new shapes from a few example pairs.

use std::path::Path;

use covary_table::{count_of, quoted};

use crate::model::numbers;
use crate::shape::HEAD;
use crate::train::{Example, Head, Label, Output, Symmetry, Target, data};
use crate::{Column, ColumnType, Control, DependenceModel, Error, ReadOptions, Table, Values};

/// Fewer examples of a shape than this seldom show how it varies.
const FEW: usize = 5;

/// A pair of numeric columns, and the name of its shape.
#[derive(Clone, Debug)]
pub struct ShapeExample(Example);

/// The outcome of [`teach`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Teaching {
    /// The model, which holds its own network and can be saved like any other.
    pub model: DependenceModel,
    /// For each example, the name it was given and the label that it now gets from [`crate::shape`].
    pub labels: Vec<(String, String)>,
}

impl ShapeExample {
    /// Copies two columns as an example of `shape`.
    ///
    /// # Errors
    /// [`Error::Unusable`] for a categorical column, or a difference in length.
    pub fn new(shape: &str, x: &Column<'_>, y: &Column<'_>) -> Result<Self, Error> {
        Column::common_len(&[x, y])?;
        let pair = Example::new(numbers(x)?.to_vec(), numbers(y)?.to_vec());
        Ok(Self(pair.labelled(HEAD, Label::Class(shape.to_owned()))))
    }
}

/// Reads a list of examples: a table with the columns `table`, `x`, `y` and `shape`. The tables
/// that it names are in the folder `data`, or else beside it.
///
/// # Errors
/// [`Error::InFile`] for a mistake in the list, or a table's own error.
pub fn read_shape_examples(
    list: &Path,
    data: Option<&Path>,
    control: &Control,
) -> Result<Vec<ShapeExample>, Error> {
    let types = vec![(HEAD.to_owned(), ColumnType::Categorical)];
    let table = Table::read(list, &ReadOptions { types, ..Default::default() }, control)?;
    let names = match &crate::readable(table.field(HEAD)?)?.values {
        Values::Categorical(names) => names.levels.clone(),
        Values::Numeric(_) => Vec::new(),
    };
    let head =
        Head { name: HEAD.into(), output: Output::Classes(names), symmetry: Symmetry::Invariant };
    let folder = data.or(list.parent()).unwrap_or(Path::new(""));
    let pairs = data::labelled_pairs(list, folder, &[Target::labelled(head)], control)?;
    Ok(pairs.into_iter().map(ShapeExample).collect())
}

/// Returns a model that names the examples' shapes too. It takes no gradient steps.
///
/// [`crate::Network::teach`] has the details and an example.
///
/// # Errors
/// [`Error::NoHead`] if the model names no shapes, [`Error::Model`] for a bad example, and
/// cancellation.
pub fn teach(
    model: &DependenceModel,
    examples: Vec<ShapeExample>,
    control: &Control,
) -> Result<Teaching, Error> {
    model.require_head(HEAD)?;
    let examples: Vec<Example> = examples.into_iter().map(|example| example.0).collect();
    let model = DependenceModel::from(model.teach(&examples, control)?);
    let mut labels = Vec::new();
    for example in &examples {
        let [x, y] = [&example.x, &example.y].map(|values| Column::numeric("", &values[..]));
        if let Some(Label::Class(given)) = example.label(HEAD) {
            labels.push((given.clone(), crate::shape(&x, &y, &model, control)?.label.into_owned()));
        }
    }
    Ok(Teaching { model, labels })
}

impl Teaching {
    /// Returns a line for each shape, and one for each example that does not get its name.
    pub fn summary(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for shape in self.model.taught_shapes() {
            let count = self.labels.iter().filter(|(given, _)| given == shape).count();
            let advice = if count < FEW { "; about ten varied ones work better" } else { "" };
            if count > 0 {
                lines.push(format!(
                    "Taught {} from {}{advice}",
                    quoted(shape),
                    count_of(count as u64, "example")
                ));
            }
        }
        for (at, (given, found)) in self.labels.iter().enumerate().filter(|(_, (a, b))| a != b) {
            lines.push(format!(
                "Example {} is still {}, not {}",
                at + 1,
                quoted(found),
                quoted(given)
            ));
        }
        lines
    }
}
