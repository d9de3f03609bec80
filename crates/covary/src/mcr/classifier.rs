//! A fitted classifier with its schema and classes, and its file.

use std::path::Path;

use covary_neural::NetworkMap;
use covary_stats::mcr::{Encoder, Example, Map, Mcr};
use serde::{Deserialize, Serialize};

use super::{Classes, Data, Features, Head, Labels, NetworkOptions, Output, Shrinkage};
use crate::stored::{self, Stored};
use crate::{
    Categories, Control, Entries, Error, Notation, ReadOptions, Schema, Sheet, Skipped, StatsError,
    count_of,
};

/// How a [`Classifier`] is fitted.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The feature map. By default the columns as given.
    pub features: Features,
    /// What is added to the features' covariance. By default it is chosen from the rows.
    pub shrinkage: Shrinkage,
    /// How [`Features::Network`] is trained.
    pub network: NetworkOptions,
}

/// Maximal correlation regression on a table, with categories and gaps as they are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Classifier {
    schema: Schema,
    classes: Classes,
    model: Mcr<NetworkMap>,
}

impl Stored for Classifier {
    const KIND: &str = "mcr";
    const NAME: &str = "an MCR model";
    const VERSION: u32 = 1;

    fn is_whole(&self) -> bool {
        self.model.is_whole() && self.model.moments().classes() == self.classes.labels.len()
    }
}

impl Classifier {
    /// Fits the labelled rows: in one pass, unless networks are trained. Also returns the
    /// columns that were left out.
    ///
    /// # Errors
    /// [`Error::NoInputs`], labels of another length, too many features, or cancellation.
    pub fn fit(
        data: Data<'_>,
        labels: &Labels,
        options: &Options,
        control: &Control,
    ) -> Result<(Self, Vec<Skipped>), Error> {
        let (schema, skipped) = data.schema(labels)?;
        let Options { features, shrinkage, ref network } = *options;
        let (examples, count) = (&labels.examples, labels.classes.labels.len());
        let model = data.with_inputs(&schema, Some(labels), |inputs, _| {
            if features != Features::Network {
                let model = Mcr::fit(inputs, examples, count, features, shrinkage, control)?;
                return Ok(model.calibrated(inputs, examples, control)?);
            }
            let encoder = Encoder::fit(inputs, examples, control)?;
            let (map, moments) =
                NetworkMap::train(&encoder.bind(inputs)?, examples, count, network, control)?;
            Ok(Mcr::with_moments(encoder, Map::Custom(map), moments, shrinkage))
        })?;
        Ok((Self { schema, classes: labels.classes.clone(), model }, skipped))
    }

    /// Fits other rows alone, under this model's feature map, so that the two can be merged.
    ///
    /// # Errors
    /// As for [`Classifier::partial_fit`].
    pub fn fit_alike(
        &self,
        data: Data<'_>,
        labels: &Labels,
        control: &Control,
    ) -> Result<Self, Error> {
        data.with_inputs(&self.schema, Some(labels), |inputs, columns| {
            let (classes, mut schema) = (labels.classes.clone(), self.schema.clone());
            let model =
                self.model.fit_alike(inputs, &labels.examples, classes.labels.len(), control)?;
            schema.learn_levels(columns);
            Ok(Self { schema, classes, model })
        })
    }

    /// Adds more rows, which may bring new classes. The feature map stays as it was fitted; with the
    /// columns as given, the result is that of one fit to all the rows.
    ///
    /// # Errors
    /// Those of [`Schema::columns`] and [`Classifier::fit`]. The model is then unchanged.
    pub fn partial_fit(
        &mut self,
        data: Data<'_>,
        labels: &Labels,
        control: &Control,
    ) -> Result<(), Error> {
        *self = self.merged(&self.fit_alike(data, labels, control)?)?;
        Ok(())
    }

    /// Returns the model of both models' rows. They must take the same columns as given, or share a
    /// feature map through [`Classifier::fit_alike`].
    ///
    /// # Errors
    /// [`StatsError::Unmergeable`].
    pub fn merged(&self, other: &Self) -> Result<Self, Error> {
        let (mut schema, classes) = (self.schema.clone(), self.classes.union(&other.classes)?);
        if !schema.merge(&other.schema) {
            return Err(StatsError::Unmergeable("their columns differ in name or order").into());
        }
        let places = [self, other].map(|part| classes.places_of(&part.classes.labels));
        let model =
            self.model.merged(&other.model, [&places[0], &places[1]], classes.labels.len())?;
        Ok(Self { schema, classes, model })
    }

    /// Returns `output` for each row of the data, row after row.
    ///
    /// # Errors
    /// Those of [`Schema::columns`], and cancellation.
    pub fn values(
        &self,
        data: Data<'_>,
        output: Output,
        control: &Control,
    ) -> Result<Vec<f64>, Error> {
        data.with_inputs(&self.schema, None, |inputs, _| {
            Ok(self.model.predict(inputs, output, control)?)
        })
    }

    /// Returns each row's likeliest class.
    ///
    /// # Errors
    /// As for [`Classifier::values`].
    pub fn predict(&self, data: Data<'_>, control: &Control) -> Result<Vec<&str>, Error> {
        let (raw, labels) = (self.values(data, Output::Raw, control)?, &self.classes.labels);
        Ok(raw.chunks_exact(labels.len()).map(|row| labels[largest(row)].as_str()).collect())
    }

    /// Returns the column `prediction`, and then one for each of `output`'s values.
    ///
    /// # Errors
    /// As for [`Classifier::values`].
    pub fn sheet(&self, data: Data<'_>, output: Output, control: &Control) -> Result<Sheet, Error> {
        let (head, labels) = (self.head()?, &self.classes.labels);
        let raw = self.values(data, Output::Raw, control)?;
        let codes = raw.chunks_exact(labels.len()).map(|row| largest(row) as u32).collect();
        let mut sheet = Sheet::default();
        sheet.push("prediction", Entries::Text(Categories { codes, levels: labels.clone() }));
        let (values, width) = (head.convert(raw, output), head.outputs(output));
        for (at, label) in labels.iter().enumerate().take(width) {
            let name = match output {
                Output::Probabilities => format!("probability_{label}"),
                Output::Raw => format!("raw_{label}"),
                Output::Scores => format!("score_{}", at + 1),
            };
            sheet.push(
                name,
                Entries::Numbers(values.iter().skip(at).step_by(width).copied().collect()),
            );
        }
        Ok(sheet)
    }

    /// Returns `output` for each fitted row, from a fit to all the others, in closed form. Rows
    /// without a label or a weight took no part, and so get their usual values.
    ///
    /// # Errors
    /// [`StatsError::InvalidOption`] for a class that was not fitted or a network, which has seen
    /// every label, and as for [`Classifier::values`].
    pub fn leave_one_out(
        &self,
        data: Data<'_>,
        labels: &Labels,
        output: Output,
        control: &Control,
    ) -> Result<Vec<f64>, Error> {
        if let Map::Custom(_) = self.model.map() {
            let expected = "linear, basis or kernel to leave one row out; cross-validate instead";
            return Err(StatsError::invalid("features", "network", expected).into());
        }
        let (examples, width) = (labels.among(&self.classes), self.classes.labels.len());
        if examples.iter().any(|example| example.class as usize >= width) {
            return Err(StatsError::invalid("a class", "new", "one of those fitted").into());
        }
        data.with_inputs(&self.schema, Some(labels), |inputs, _| {
            let mut raw = self.model.predict(inputs, Output::Raw, control)?;
            let left_out = self.model.leave_one_out(inputs, &examples, None, control)?.raw;
            for (Example { row, .. }, values) in examples.iter().zip(left_out.chunks_exact(width)) {
                raw[*row as usize * width..][..width].copy_from_slice(values);
            }
            Ok(self.head()?.convert(raw, output))
        })
    }

    /// Returns the closed form: its weights, its shrinkage and its correlations.
    ///
    /// # Errors
    /// A shrinkage that is out of range.
    pub fn head(&self) -> Result<&Head, Error> {
        Ok(self.model.head()?)
    }

    /// Returns the fitted columns.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Returns the classes, in the order of their values.
    pub fn classes(&self) -> &Classes {
        &self.classes
    }

    /// Returns the options that it was fitted with.
    pub fn options(&self) -> Options {
        let network = match self.model.map() {
            Map::Custom(map) => map.options().clone(),
            _ => NetworkOptions::default(),
        };
        Options {
            features: self.model.map().features(),
            shrinkage: self.model.shrinkage(),
            network,
        }
    }

    /// Returns one line on what was fitted. Rows are counted by their weights.
    ///
    /// # Errors
    /// As for [`Classifier::head`].
    pub fn summary(&self) -> Result<String, Error> {
        let (head, moments) = (self.head()?, self.model.moments());
        Ok(format!(
            "{} in {} classes; {} as {}; shrinkage {:.1e}",
            count_of(moments.weight().round() as u64, "row"),
            moments.classes(),
            count_of(self.schema.names().count() as u64, "column"),
            count_of(head.width() as u64, &format!("{} feature", self.options().features)),
            head.shrinkage(),
        ))
    }

    /// Returns options that read the fitted columns and a `target` as they were read in fitting.
    pub fn read_options(&self, target: Option<&str>) -> ReadOptions {
        let (mut options, labels) = (self.schema.read_options(), &self.classes.labels);
        options.required.extend(target.map(str::to_owned));
        options
            .notations
            .extend(target.map(|name| (name.into(), Notation::Levels(labels.clone()))));
        options
    }

    /// Returns the contents of a model file.
    ///
    /// # Errors
    /// As for [`Classifier::head`].
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        Ok(stored::to_bytes(&self.for_saving()?))
    }

    /// Reads the contents of a model file.
    ///
    /// # Errors
    /// [`Error::Stored`] for a damaged, truncated or newer model.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        stored::from_bytes(bytes)
    }

    /// Writes a model file, whole or not at all.
    ///
    /// # Errors
    /// The operating system's.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        stored::save(&self.for_saving()?, path.as_ref())
    }

    /// Reads a model file.
    ///
    /// # Errors
    /// The operating system's, or [`Error::InFile`] for a damaged, truncated or newer model.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        stored::load(path.as_ref())
    }

    fn for_saving(&self) -> Result<Self, Error> {
        let (schema, classes) = (self.schema.clone(), self.classes.clone());
        Ok(Self { schema, classes, model: self.model.for_saving()? })
    }
}

/// Returns the position of the first of the largest values.
pub(super) fn largest(values: &[f64]) -> usize {
    (1..values.len()).fold(0, |best, at| if values[at] > values[best] { at } else { best })
}
