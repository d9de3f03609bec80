//! Teaching a model new shapes from a few pairs, by maximal correlation regression in closed form.
//!
//! The representation is the pooled channels and every hidden layer, in the canonical orientation.
//! Z alone has shed much of what tells a new shape from the trained ones. The classes are the
//! taught shapes and those of the generator, all of equal weight. A taught shape gets its
//! probability from that head, and the network's own head shares out the rest.

use covary_stats::Control;
use covary_stats::mcr::{self, Moments, Shrinkage};
use rand::SeedableRng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{BATCH, Design, Network, Output};
use crate::error::require;
use crate::file::digest;
use crate::network::{Role, Weights};
use crate::synthetic::{SHAPES, Shapes, worn_copy};
use crate::{Error, Example, Label, Picture, Rng, Source, Split};

const HEAD: &str = "shape";
/// Labels that come from the test, or from doubt.
const RESERVED: [&str; 3] = ["none", "unclear", "groups"];
const FEWEST_ROWS: usize = 10;
/// The generated pairs that stand for the shapes that are not taught.
const GENERATED: usize = 4000;
/// About how many worn copies are made of the examples of one shape.
const COPIES: usize = 160;
/// Copies are not independent rows, so cross-validation would shrink too little.
const SHRINKAGE: Shrinkage = Shrinkage::Fixed(0.01);

/// The taught part of a model's design. The examples' vectors are stored among the weights, so
/// that a taught model can be taught more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Taught {
    /// Each shape, and how many vectors it has.
    pub shapes: Vec<(String, usize)>,
    scales: Vec<f64>,
    /// Its classes are the taught shapes and then [`SHAPES`].
    head: mcr::Head,
}

impl Network {
    /// Returns this model with more classes in its head `shape`: those that label the `examples`.
    ///
    /// About ten examples of a shape are enough. The name of a known shape adds to what that name
    /// covers. The network and its vectors stay as they are, and so do shapes taught before.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the model names no shapes, for a reserved name, or for an example
    /// that has no name or too few rows to show a shape; and cancellation.
    ///
    /// # Examples
    /// ```
    /// use covary_neural::{Example, Label, Network};
    ///
    /// let spiral = |laps: f64| -> (Vec<f64>, Vec<f64>) {
    ///     let along = (1..400).map(|step| (f64::from(step) / 400.0).sqrt());
    ///     along.map(|t| (t * (6.3 * laps * t).cos(), t * (6.3 * laps * t).sin())).unzip()
    /// };
    /// let examples = [1.6, 1.9, 2.2, 2.5].map(spiral).map(|(x, y)| {
    ///     Example::new(x, y).labelled("shape", Label::Class("spiral".into()))
    /// });
    /// let model = Network::shipped().teach(&examples, &Default::default())?;
    /// let (x, y) = spiral(2.0);
    /// let prediction = &model.predict(&[model.picture(&y, &x)])[0];
    /// assert_eq!(prediction.class("shape").map(|(class, _)| class), Some("spiral"));
    /// # Ok::<(), covary_neural::Error>(())
    /// ```
    pub fn teach(&self, examples: &[Example], control: &Control) -> Result<Self, Error> {
        require(self.design.shape_head().is_some(), || {
            format!("only a model with a head of classes called {HEAD:?} can be taught")
        })?;
        require(!examples.is_empty(), || "teaching needs at least one example".to_owned())?;
        let names = examples.iter().enumerate().map(|(at, example)| {
            self.name_of(example)
                .map_err(|cause| Error::Invalid(format!("example {}: {cause}", at + 1)))
        });
        let names: Vec<&str> = names.collect::<Result<_, _>>()?;

        let mut shapes = self.taught_vectors();
        for (at, name) in names.iter().enumerate().filter(|(at, name)| !names[..*at].contains(name))
        {
            let own = examples.iter().zip(&names).filter(|(_, other)| *other == name);
            let own: Vec<&Example> = own.map(|(example, _)| example).collect();
            let (vectors, _) =
                self.represent(own.len() + COPIES, 1 + at as u64, control, |index, rng| {
                    let Example { x, y, .. } = own[index % own.len()];
                    if index < own.len() {
                        Example::new(x.clone(), y.clone())
                    } else {
                        worn_copy(x, y, rng)
                    }
                })?;
            match shapes.iter_mut().find(|(known, _)| known == name) {
                Some((_, known)) => known.extend(vectors),
                None => shapes.push(((*name).to_owned(), vectors)),
            }
        }
        let generator = Shapes::default();
        let generated =
            self.represent(GENERATED, 0, control, |_, rng| generator.draw(rng, Split::Training))?;
        let taught = Taught::fit(&shapes, generated, self.design.representation(), control)?;

        let design = Design { taught: Some(taught), ..self.design.clone() };
        let vectors = shapes.iter().flat_map(|(_, vectors)| vectors);
        let moments = self.running_moments().iter().chain(vectors).copied().collect();
        let weights = Weights {
            layout: design.layout()?,
            parameters: self.weights.parameters.clone(),
            moments,
        };
        Ok(Self::new(design, weights))
    }

    /// Returns the names of the shapes that were taught.
    pub fn taught_shapes(&self) -> impl Iterator<Item = &str> {
        self.design.taught.iter().flat_map(|taught| &taught.shapes).map(|(name, _)| name.as_str())
    }

    /// Returns the norms' moments, without the taught vectors that follow them.
    pub(super) fn running_moments(&self) -> &[f32] {
        let slots = self.weights.layout.slots.iter().filter(|slot| slot.role == Role::Moments);
        let first_taught = slots.rev().take(self.taught_shapes().count()).last();
        &self.weights.moments
            [..first_taught.map_or(self.weights.moments.len(), |slot| slot.range.start)]
    }

    fn taught_vectors(&self) -> Vec<(String, Vec<f32>)> {
        let mut vectors = self.weights.moments[self.running_moments().len()..].iter().copied();
        let shapes = self.design.taught.iter().flat_map(|taught| &taught.shapes);
        let width = self.design.representation();
        shapes
            .map(|(name, count)| (name.clone(), vectors.by_ref().take(count * width).collect()))
            .collect()
    }

    fn name_of<'a>(&self, example: &'a Example) -> Result<&'a str, String> {
        let picture = self.picture(&example.x, &example.y);
        match example.label(HEAD) {
            _ if picture.rows() < FEWEST_ROWS || !picture.varies() => Err(format!(
                "a shape needs {FEWEST_ROWS} complete rows, in which both columns vary"
            )),
            Some(Label::Class(name)) if RESERVED.contains(&name.as_str()) => {
                Err(format!("the name {name:?} is reserved; choose another"))
            }
            Some(Label::Class(name)) if !name.trim().is_empty() => Ok(name),
            _ => Err("its shape has no name".to_owned()),
        }
    }

    /// Draws pairs, and returns their representations and the place of each in [`SHAPES`].
    fn represent(
        &self,
        count: usize,
        stream: u64,
        control: &Control,
        draw: impl Fn(usize, &mut Rng) -> Example + Sync,
    ) -> Result<(Vec<f32>, Vec<Option<usize>>), Error> {
        let picture = |&index: &usize| {
            let pair =
                draw(index, &mut Rng::seed_from_u64(digest([control.seed, stream, index as u64])));
            let is_its = |shape: &&str| matches!(pair.label(HEAD), Some(Label::Class(name)) if name == shape);
            (self.picture(&pair.x, &pair.y), SHAPES.iter().position(is_its))
        };
        let batch = |indices: &[usize]| {
            control.check()?;
            let (pictures, shapes): (Vec<Picture>, Vec<_>) = indices.iter().map(picture).unzip();
            control.progress.advance(indices.len() as u64);
            Ok((self.run(&pictures, |picture| picture.canonical, true).representations, shapes))
        };
        control.progress.begin(count as u64);
        let indices: Vec<usize> = (0..count).collect();
        let batches: Result<Vec<_>, Error> =
            control.install(|| indices.par_chunks(BATCH).map(batch).collect());
        let (vectors, shapes): (Vec<_>, Vec<_>) = batches?.into_iter().unzip();
        Ok((vectors.concat(), shapes.concat()))
    }
}

impl Design {
    /// Returns the place of the head that names shapes.
    pub(super) fn shape_head(&self) -> Option<usize> {
        self.heads.iter().position(|head| head.name == HEAD && !head.classes().is_empty())
    }

    /// Returns the length of the representation.
    pub(super) fn representation(&self) -> usize {
        self.network.channels() + self.network.hidden.iter().sum::<usize>()
    }

    /// Returns the heads, with the taught shapes after the trained ones.
    pub(super) fn taught_heads(&self) -> Vec<super::Head> {
        let mut heads = self.heads.clone();
        if let Some((taught, at)) = self.taught.as_ref().zip(self.shape_head())
            && let Output::Classes(classes) = &mut heads[at].output
        {
            let new = taught.shapes.iter().map(|(name, _)| name);
            classes.extend(new.filter(|name| !self.heads[at].classes().contains(name)).cloned());
        }
        heads
    }
}

impl Taught {
    fn fit(
        shapes: &[(String, Vec<f32>)],
        (generated, their_shapes): (Vec<f32>, Vec<Option<usize>>),
        width: usize,
        control: &Control,
    ) -> Result<Self, Error> {
        let counts: Vec<usize> = shapes.iter().map(|(_, vectors)| vectors.len() / width).collect();
        let own =
            counts.iter().zip(0..).flat_map(|(&count, class)| std::iter::repeat_n(class, count));
        let others = their_shapes.iter().flatten().map(|shape| (shapes.len() + shape) as u32);
        let labels: Vec<u32> = own.chain(others).collect();
        let mut sizes = vec![0.0; shapes.len() + SHAPES.len()];
        labels.iter().for_each(|&label| sizes[label as usize] += 1.0);
        let weights: Vec<f64> = labels.iter().map(|&label| 1.0 / sizes[label as usize]).collect();

        let scales = scales(&generated, width);
        let vectors = shapes.iter().flat_map(|(_, vectors)| vectors).chain(&generated);
        let rows: Vec<f64> =
            vectors.zip(scales.iter().cycle()).map(|(&v, scale)| f64::from(v) * scale).collect();
        let moments =
            Moments::from_rows(&rows, width, &labels, sizes.len(), Some(&weights), control)?;
        let shapes = shapes.iter().map(|(name, _)| name.clone()).zip(counts).collect();
        Ok(Self { shapes, scales, head: mcr::Head::fit(&moments, SHRINKAGE)? })
    }

    pub(super) fn fits(&self, design: &Design) -> bool {
        let width = design.representation();
        design.shape_head().is_some()
            && self.head.is_whole()
            && (self.head.width(), self.scales.len()) == (width, width)
            && self.head.priors().len() == self.shapes.len() + SHAPES.len()
            && self.shapes.iter().all(|(_, count)| *count < 1 << 24)
    }

    /// Turns the trained shapes' `probabilities` into those of all the `classes`.
    pub(super) fn apply(
        &self,
        representation: &[f32],
        classes: &[String],
        probabilities: &mut Vec<f32>,
    ) {
        let scaled =
            representation.iter().zip(&self.scales).map(|(&v, scale)| f64::from(v) * scale);
        let chances = self.head.probabilities(&scaled.collect::<Vec<_>>());
        let rest: f64 = chances[self.shapes.len()..].iter().sum();
        probabilities.iter_mut().for_each(|probability| *probability *= rest as f32);
        probabilities.resize(classes.len(), 0.0);
        for ((name, _), chance) in self.shapes.iter().zip(chances) {
            let place = classes.iter().position(|class| class == name);
            probabilities[place.expect("the classes include the taught ones")] += chance as f32;
        }
    }
}

/// Returns what puts the elements on one scale, without blowing up those that seldom fire.
fn scales(vectors: &[f32], width: usize) -> Vec<f64> {
    let count = (vectors.len() / width) as f64;
    let deviation = |element: usize| {
        let values = || vectors[element..].iter().step_by(width).map(|&value| f64::from(value));
        let mean = values().sum::<f64>() / count;
        (values().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt()
    };
    let deviations: Vec<f64> = (0..width).map(deviation).collect();
    let floor = 0.1 * deviations.iter().sum::<f64>() / width as f64 + 1e-12;
    deviations.iter().map(|deviation| 1.0 / (deviation + floor)).collect()
}
