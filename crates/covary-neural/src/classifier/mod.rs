//! Deep maximal correlation regression (Xu and Huang, 2020): a network gives features `f`, and
//! the closed form classifies them. Softmax on the same network is the baseline.

mod augment;
mod course;
mod formats;
mod loss;
mod samples;
mod table;
#[cfg(test)]
mod tests;

pub use augment::Augmentation;
pub use course::Classification;
use covary_stats::Control;
use covary_stats::mcr::Head;
pub use formats::Cifar;
pub use loss::Loss;
use rayon::prelude::*;
pub use samples::Samples;
use serde::{Deserialize, Serialize};
pub use table::{NetworkMap, NetworkOptions};

use crate::error::require;
use crate::file::{Description, Kind, Stored, damaged};
use crate::model::softmax;
use crate::network::{Convolution, Images, Layers, Layout, Size, Weights};
use crate::{Architecture, Error};

/// A trained network that classifies images or rows. [`Classification`] has an example.
#[derive(Clone)]
pub struct Classifier {
    design: Design,
    weights: Weights,
}

/// What a [`Classifier`] says of each sample, one row after another.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Classified {
    /// The features `f`.
    pub features: Vec<f32>,
    /// The probability of each class.
    pub probabilities: Vec<f32>,
    /// The likeliest class.
    pub classes: Vec<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Design {
    side: usize,
    channels: usize,
    /// Each channel's mean and deviation, if the inputs are standardised.
    spreads: Vec<[f32; 2]>,
    network: Architecture,
    loss: Loss,
    classes: usize,
    /// What classifies the features under either H-score, once training has ended.
    closed_form: Option<Head>,
}

impl Classifier {
    /// Reads a classifier.
    ///
    /// # Errors
    /// [`Error::Newer`] for a later format, [`Error::OtherKind`] for a dependence model or a
    /// checkpoint, and [`Error::Damaged`] for anything else unreadable.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let stored = Stored::open(bytes)?;
        let design: Design = stored.design(Kind::Classifier)?;
        if stored.run().is_some() {
            return Err(Error::OtherKind {
                found: "a checkpoint",
                wanted: "a finished classifier",
            });
        }
        let (weights, _) = stored.read(design.layout().map_err(damaged)?)?;
        let fits = design.closed_form.as_ref().map_or(design.loss == Loss::Softmax, |head| {
            head.is_whole()
                && (head.width(), head.priors().len())
                    == (design.network.features(), design.classes)
        });
        if fits { Ok(Self { design, weights }) } else { Err(damaged("its head does not fit")) }
    }

    /// Returns the classifier as a safetensors file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.design.description().write(&self.weights, None)
    }

    /// Returns `cv-` and the checksum, which tells this model from any other.
    pub fn id(&self) -> String {
        self.design.description().id(&self.weights)
    }

    /// Returns the network that gives the features.
    pub fn network(&self) -> &Architecture {
        &self.design.network
    }

    /// Returns the number of classes.
    pub fn classes(&self) -> usize {
        self.design.classes
    }

    /// Returns the number of trained parameters.
    pub fn parameter_count(&self) -> usize {
        self.weights.parameters.len()
    }

    /// Classifies each sample, without dropout. A result does not depend on the other samples.
    ///
    /// # Errors
    /// [`Error::Invalid`] for samples of another size, and cancellation.
    pub fn classify(&self, samples: &Samples, control: &Control) -> Result<Classified, Error> {
        self.design.accept(samples)?;
        control.progress.begin(samples.count() as u64);
        let (features, sums) = control.install(|| self.run(samples, control))?;
        Ok(self.decide(features, sums))
    }

    /// Returns the features and the last layer's outputs, on the current rayon pool.
    fn run(&self, samples: &Samples, control: &Control) -> Result<(Vec<f32>, Vec<f32>), Error> {
        let order: Vec<usize> = (0..samples.count()).collect();
        let batches = order.par_chunks(self.design.network.batch()).map(|batch| {
            control.check()?;
            let inputs = self.design.stack(samples, batch, |_, _| ());
            let (features, sums) = self.design.forward(&mut self.weights.direct(), inputs);
            control.progress.advance(batch.len() as u64);
            Ok((features.values, sums.map(|sums| sums.values).unwrap_or_default()))
        });
        let (features, sums): (Vec<_>, Vec<_>) =
            batches.collect::<Result<Vec<_>, Error>>()?.into_iter().unzip();
        Ok((features.concat(), sums.concat()))
    }

    fn decide(&self, features: Vec<f32>, mut probabilities: Vec<f32>) -> Classified {
        if let Some(head) = &self.design.closed_form {
            let of_row =
                |f: &[f32]| head.probabilities(&f.iter().map(|&v| v.into()).collect::<Vec<f64>>());
            probabilities =
                features.chunks_exact(head.width()).flat_map(of_row).map(|p| p as f32).collect();
        } else {
            probabilities.chunks_exact_mut(self.classes()).for_each(softmax);
        }
        let likeliest =
            |row: &[f32]| (0..row.len()).rev().max_by(|&a, &b| row[a].total_cmp(&row[b]));
        let classes = probabilities.chunks_exact(self.classes()).filter_map(likeliest);
        Classified { classes: classes.map(|class| class as u32).collect(), features, probabilities }
    }
}

impl std::fmt::Debug for Classifier {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Design { network, loss, .. } = &self.design;
        f.debug_struct("Classifier")
            .field("network", network)
            .field("loss", loss)
            .finish_non_exhaustive()
    }
}

impl Design {
    fn description(&self) -> Description {
        Description::new(2, Kind::Classifier, self)
    }

    fn input_size(&self, batch: usize) -> Size {
        Size { batch, side: self.side, channels: self.channels }
    }

    fn accept(&self, samples: &Samples) -> Result<(), Error> {
        let text = |Size { side, channels, .. }| format!("{side} × {side} × {channels}");
        let wanted = self.input_size(samples.count());
        require(samples.size == wanted, || {
            format!("the network reads samples of {}, not {}", text(wanted), text(samples.size))
        })
    }

    fn layout(&self) -> Result<Layout, Error> {
        self.network.check(self.input_size(1))?;
        require((2..=1 << 12).contains(&self.classes), || {
            "a classifier needs two or more classes".to_owned()
        })?;
        let mut layout = Layout::default();
        layout.enter("network".to_owned());
        let features = self.network.forward(&mut layout, self.input_size(1));
        layout.enter("head".to_owned());
        self.sums(&mut layout, &features);
        Ok(layout)
    }

    fn forward<L: Layers>(
        &self,
        layers: &mut L,
        inputs: L::Images,
    ) -> (L::Images, Option<L::Images>) {
        let features = self.network.forward(layers, inputs);
        let sums = self.sums(layers, &features);
        (features, sums)
    }

    /// Returns `fᵀg(y)` for each class, if `g` is trained. An H-score ignores a bias.
    fn sums<L: Layers>(&self, layers: &mut L, features: &L::Images) -> Option<L::Images> {
        match self.loss {
            Loss::Joint => Some(layers.convolve(features, Convolution::same(1, self.classes))),
            Loss::OneSided => None,
            Loss::Softmax => Some(layers.linear(features, self.classes)),
        }
    }

    /// Stacks a batch into the network's input. `vary` gets each sample's place and its values.
    fn stack(
        &self,
        samples: &Samples,
        batch: &[usize],
        vary: impl Fn(usize, &mut [f32]),
    ) -> Images {
        let size = self.input_size(batch.len());
        let mut values = Vec::with_capacity(size.len());
        for (place, &sample) in batch.iter().enumerate() {
            let start = values.len();
            samples.write(sample, &mut values);
            vary(place, &mut values[start..]);
        }
        for (value, [mean, deviation]) in values.iter_mut().zip(self.spreads.iter().cycle()) {
            *value = (*value - mean) / deviation;
        }
        Images { values, size }
    }
}
