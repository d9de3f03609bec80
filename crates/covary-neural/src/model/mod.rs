//! A dependence model: a kind of picture, a network and its heads.

mod head;
mod teach;
#[cfg(test)]
mod tests;

pub(crate) use head::softmax;
pub use head::{Head, Output, Symmetry};
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::file::{Description, Kind, Stored, damaged};
use crate::network::{DenseNet, Images, Layers, Layout, Role, Size, Slot, Weights};
use crate::picture::{SIDE, Turn};
use crate::{Error, Picture, PictureKind, Rng};

pub(crate) static SHIPPED: &[u8] = include_bytes!("../../shipped.safetensors");

/// The pictures that go through the network together: one tile of the matrix kernel.
const BATCH: usize = 8;

/// A trained network and its heads.
///
/// # Examples
/// ```
/// use covary_neural::Network;
///
/// let angles = (0..200).map(|step| f64::from(step) * 0.37);
/// let (x, y): (Vec<f64>, Vec<f64>) = angles.map(f64::sin_cos).unzip();
/// let model = Network::shipped();
/// let prediction = &model.predict(&[model.picture(&x, &y)])[0];
/// assert_eq!(prediction.class("shape").map(|(class, _)| class), Some("ring"));
/// ```
#[derive(Clone)]
pub struct Network {
    pub(crate) design: Design,
    pub(crate) weights: Weights,
    /// The design's heads, with any taught shapes.
    heads: Vec<Head>,
}

/// Everything about a model but its weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Design {
    pub picture: PictureKind,
    pub network: DenseNet,
    pub heads: Vec<Head>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub taught: Option<teach::Taught>,
}

/// What the network gives for a batch of pictures.
struct Outputs {
    z: Images,
    sums: Vec<Images>,
    /// What taught shapes are read from, picture after picture, if it was asked for.
    representations: Vec<f32>,
}

/// What every head of a model says about one pair.
#[derive(Clone, Debug)]
pub struct Prediction<'a> {
    heads: &'a [Head],
    values: Vec<Vec<f32>>,
}

impl Network {
    /// Returns the model built into Covary, with the heads `shape`, `dcor` and `pearson`.
    pub fn shipped() -> Self {
        Self::from_bytes(SHIPPED).expect("the tests read the embedded model")
    }

    /// Reads a model, or the model inside a checkpoint.
    ///
    /// # Errors
    /// [`Error::Newer`] for a later format, [`Error::OtherKind`] for a classifier, and
    /// [`Error::Damaged`] for anything else unreadable.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let stored = Stored::open(bytes)?;
        let design: Design = stored.design(Kind::Dependence)?;
        let (weights, _) = stored.read(design.layout().map_err(damaged)?)?;
        Ok(Self::new(design, weights))
    }

    /// Returns the model as a safetensors file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.design.description().write(&self.weights, None)
    }

    /// Returns `cv-` and the checksum, which tells this model from any other. Vectors can be
    /// compared only if they come from the same model.
    pub fn id(&self) -> String {
        self.design.description().id(&self.weights)
    }

    /// Returns how the model draws a pair.
    pub fn picture_kind(&self) -> PictureKind {
        self.design.picture
    }

    /// Returns the size of the network below the heads.
    pub fn body(&self) -> &DenseNet {
        &self.design.network
    }

    /// Returns the heads.
    pub fn heads(&self) -> &[Head] {
        &self.heads
    }

    /// Returns the number of elements of Z.
    pub fn dimension(&self) -> usize {
        let Design { picture, network, .. } = &self.design;
        network.hidden.last().copied().unwrap_or(network.channels() + picture.scalars())
    }

    /// Returns the number of trained parameters.
    pub fn parameter_count(&self) -> usize {
        self.weights.parameters.len()
    }

    /// Draws a pair as this model reads it. See [`Picture::new`].
    pub fn picture(&self, x: &[f64], y: &[f64]) -> Picture {
        Picture::new(self.design.picture, x, y)
    }

    /// Returns Z for each picture, as drawn: a rising line and a falling one differ.
    ///
    /// # Panics
    /// If a picture is not of the kind that [`Self::picture`] draws.
    pub fn embed(&self, pictures: &[Picture]) -> Vec<Vec<f32>> {
        let mut vectors = Vec::with_capacity(pictures.len());
        for pictures in pictures.chunks(BATCH) {
            let z = self.run(pictures, |_| Turn::default(), false).z;
            vectors.extend(z.values.chunks_exact(z.size.channels).map(<[f32]>::to_vec));
        }
        vectors
    }

    /// Runs every head on each picture. A prediction does not depend on the other pictures.
    ///
    /// # Panics
    /// If a picture is not of the kind that [`Self::picture`] draws.
    pub fn predict(&self, pictures: &[Picture]) -> Vec<Prediction<'_>> {
        let (heads, taught) =
            (self.heads(), self.design.taught.as_ref().zip(self.design.shape_head()));
        let predict = |mut values: Vec<Vec<f32>>| {
            heads.iter().zip(&mut values).for_each(|(head, sums)| head.activate(sums));
            if let Some((taught, at)) = taught {
                let representation = values.pop().unwrap_or_default();
                taught.apply(&representation, heads[at].classes(), &mut values[at]);
            }
            Prediction { heads, values }
        };
        self.sums(pictures).into_iter().map(predict).collect()
    }

    /// Returns each picture's sums, by head, before the activations. A taught model's
    /// representation follows them.
    pub(crate) fn sums(&self, pictures: &[Picture]) -> Vec<Vec<Vec<f32>>> {
        let (heads, is_taught) = (&self.design.heads, self.design.taught.is_some());
        let mut all = vec![vec![Vec::new(); heads.len()]; pictures.len()];
        for directed in [false, true] {
            let in_pass = |head: &Head| (head.symmetry == Symmetry::Directed) == directed;
            let represent = is_taught && !directed;
            if !heads.iter().any(in_pass) && !represent {
                continue;
            }
            let turn =
                |picture: &Picture| if directed { Turn::default() } else { picture.canonical };
            for (pictures, all) in pictures.chunks(BATCH).zip(all.chunks_mut(BATCH)) {
                let Outputs { sums, representations, .. } = self.run(pictures, turn, represent);
                for (index, head) in heads.iter().enumerate().filter(|(_, h)| in_pass(h)) {
                    let by_picture = sums[index].values.chunks_exact(head.width());
                    for ((sums, picture), all) in by_picture.zip(pictures).zip(&mut *all) {
                        let odd = head.symmetry == Symmetry::Odd;
                        let sign = if odd { turn(picture).sign() } else { 1.0 };
                        all[index] = sums.iter().map(|sum| sum * sign).collect();
                    }
                }
                let by_picture = representations.chunks_exact(self.design.representation());
                all.iter_mut().zip(by_picture).for_each(|(all, vector)| all.push(vector.to_vec()));
            }
        }
        all
    }

    pub(crate) fn new(design: Design, weights: Weights) -> Self {
        Self { heads: design.taught_heads(), design, weights }
    }

    /// Makes an untrained model, with He's initial weights in the network and zeros in the heads.
    pub(crate) fn untrained(design: Design, rng: &mut Rng) -> Result<Self, Error> {
        let weights = Weights::random(design.layout()?, Slot::fan_in, rng)?;
        Ok(Self::new(design, weights))
    }

    /// Takes the network of `other`, and any of its heads that this model has too.
    pub(crate) fn copy_from(&mut self, other: &Self) -> Result<(), Error> {
        let (ours, theirs) = (&self.design, &other.design);
        require(ours.picture == theirs.picture && ours.network == theirs.network, || {
            "the model to start from has another picture or network".to_owned()
        })?;
        self.weights.moments.copy_from_slice(other.running_moments());
        for slot in self.weights.layout.slots.iter().filter(|slot| slot.role != Role::Moments) {
            let changed = |head: &Head| {
                slot.name.starts_with(&head_scope(head)) && !theirs.heads.contains(head)
            };
            let source = other.weights.layout.slots.iter().find(|source| source.name == slot.name);
            if let Some(source) = source.filter(|_| !ours.heads.iter().any(changed)) {
                self.weights.parameters[slot.range.clone()]
                    .copy_from_slice(&other.weights.parameters[source.range.clone()]);
            }
        }
        Ok(())
    }

    /// Multiplies a head's sums by `factor`.
    pub(crate) fn scale_head(&mut self, index: usize, factor: f32) {
        // Each head's weight and bias are the last slots, in order.
        let first = self.weights.layout.slots.len() - 2 * (self.heads().len() - index);
        let range = self.weights.layout.slots[first].range.start
            ..self.weights.layout.slots[first + 1].range.end;
        self.weights.parameters[range].iter_mut().for_each(|weight| *weight *= factor);
    }

    fn run(
        &self,
        pictures: &[Picture],
        turn: impl Fn(&Picture) -> Turn,
        represent: bool,
    ) -> Outputs {
        let (pixels, scalars) = self.design.stack(pictures.iter().map(|p| (p, turn(p))));
        let mut vectors = vec![Vec::new(); if represent { pictures.len() } else { 0 }];
        let tap = |layer: &Images| {
            let parts = layer.values.chunks_exact(layer.size.channels);
            vectors.iter_mut().zip(parts).for_each(|(vector, part)| vector.extend_from_slice(part));
        };
        let (z, sums) =
            self.design.forward(&mut self.weights.direct(), &pixels, scalars.as_ref(), tap);
        Outputs { z, sums, representations: vectors.concat() }
    }
}

impl std::fmt::Debug for Network {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Network").field("design", &self.design).finish_non_exhaustive()
    }
}

impl Design {
    pub fn description(&self) -> Description {
        Description::new(if self.taught.is_some() { 2 } else { 1 }, Kind::Dependence, self)
    }

    /// Returns Z, and each head's sums.
    pub fn forward<L: Layers>(
        &self,
        layers: &mut L,
        pixels: &L::Images,
        scalars: Option<&L::Images>,
        tap: impl FnMut(&L::Images),
    ) -> (L::Images, Vec<L::Images>) {
        let z = self.network.forward(layers, pixels, scalars, tap);
        let sums = self.heads.iter().map(|head| layers.linear(&z, head.width())).collect();
        (z, sums)
    }

    /// Stacks turned pictures into the network's inputs: the pixels, and any scalars.
    pub fn stack<'a>(
        &self,
        pictures: impl ExactSizeIterator<Item = (&'a Picture, Turn)>,
    ) -> (Images, Option<Images>) {
        let (size, scalar_size) = self.input_sizes(pictures.len());
        let (mut pixels, mut scalars) = (Vec::with_capacity(size.len()), Vec::new());
        for (picture, turn) in pictures {
            assert_eq!(picture.kind(), self.picture, "the picture was drawn for another model");
            picture.write_turned(turn, &mut pixels);
            scalars.extend_from_slice(&picture.scalars);
        }
        (Images { values: pixels, size }, scalar_size.map(|size| Images { values: scalars, size }))
    }

    fn input_sizes(&self, batch: usize) -> (Size, Option<Size>) {
        let scalars = Size { batch, side: 1, channels: self.picture.scalars() };
        let pixels = Size { batch, side: SIDE, channels: self.picture.channels() };
        (pixels, (scalars.channels > 0).then_some(scalars))
    }

    pub fn layout(&self) -> Result<Layout, Error> {
        self.network.check()?;
        self.heads.iter().try_for_each(Head::check)?;
        require(head::all_distinct(self.heads.iter().map(|head| &head.name)), || {
            "two targets have the same name".to_owned()
        })?;
        let (pixels, scalars) = self.input_sizes(1);
        let mut layout = Layout::default();
        layout.enter("network".to_owned());
        let z = self.network.forward(&mut layout, &pixels, scalars.as_ref(), |_| ());
        for head in &self.heads {
            layout.enter(head_scope(head));
            layout.linear(&z, head.width());
        }
        if let Some(taught) = &self.taught {
            require(taught.fits(self), || "the taught shapes do not fit the network".to_owned())?;
            for (index, (_, count)) in taught.shapes.iter().enumerate() {
                layout.enter(format!("taught[{index}]"));
                layout.add(Role::Moments, &[*count, self.representation()]);
            }
        }
        Ok(layout)
    }
}

fn head_scope(head: &Head) -> String {
    format!("head[{}]", head.name)
}

impl<'a> Prediction<'a> {
    /// Returns a head's class probabilities, or its one score; `None` if there is no such head.
    pub fn values(&self, head: &str) -> Option<&[f32]> {
        self.find(head).map(|(_, values)| values)
    }

    /// Returns a head's score; `None` if there is no such head, or it has classes.
    pub fn score(&self, head: &str) -> Option<f64> {
        let (head, values) = self.find(head)?;
        head.classes().is_empty().then(|| values[0].into())
    }

    /// Returns each class of a head with its probability; nothing if there is no such head.
    pub fn probabilities(&self, head: &str) -> impl Iterator<Item = (&'a str, f64)> {
        let pairs = self.find(head).into_iter().flat_map(|(head, p)| head.classes().iter().zip(p));
        pairs.map(|(class, &probability)| (class.as_str(), probability.into()))
    }

    /// Returns a head's likeliest class and its probability.
    pub fn class(&self, head: &str) -> Option<(&'a str, f64)> {
        self.probabilities(head).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn find(&self, name: &str) -> Option<(&'a Head, &[f32])> {
        let index = self.heads.iter().position(|head| head.name == name)?;
        Some((&self.heads[index], &self.values[index]))
    }
}
