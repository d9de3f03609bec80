//! The one pass over the rows that gives their [`Moments`].
//!
//! Rows come in blocks, each centred on its own mean, so no sum of squares is ever subtracted from
//! another. The blocks' means add their own scatter at the end. A feature that is constant in a
//! block, as most indicators and many pixels are, takes no part in that block's matrix product.

use std::borrow::Cow;

use faer::Accum;

use super::dense::{Dense, lower_gram};
use super::inputs::{Example, rows_of};
use super::moments::{Moments, Scatter};
use crate::simd::{Isa, sum_terms};
use crate::{Control, Error};

/// The rows in a block. Not a power of two, which would make the features collide in the cache.
pub(super) const BLOCK: usize = 248;
/// Tasks do not depend on the number of threads, and so neither does the rounding.
const BLOCKS_A_TASK: usize = 16;

type Write<'a> = dyn Fn(&[u32], &mut [f64]) + Sync + 'a;

pub(super) fn moments(
    examples: &[Example],
    classes: usize,
    width: usize,
    write: &Write<'_>,
    control: &Control,
) -> Result<Moments, Error> {
    if examples.len() < width {
        let mut block = Block::default();
        let mut means = Dense::zeros(width, classes);
        block.read(examples, width, write, &mut means);
        let mut root = Dense::zeros(examples.len(), width);
        for (at, &feature) in block.varying.iter().enumerate() {
            root.column_mut(feature).copy_from_slice(block.values.column(at));
        }
        return Ok(finish(examples, means, Scatter::Root(root)));
    }
    let mut examples = Cow::from(examples);
    // Rows of one class have more constant features in common. That pays only for a costly product.
    if width >= 256 {
        examples.to_mut().sort_by_key(|example| example.class);
    }
    let tasks: Vec<_> = examples.chunks(BLOCK * BLOCKS_A_TASK).collect();
    control.progress.begin(examples.len() as u64);
    let mut all: Option<Moments> = None;
    // A few tasks at a time, since each has a matrix of its own.
    let at_once = ((1 << 22) / (width * width).max(1)).clamp(1, 16) * control.thread_count();
    for wave in tasks.chunks(at_once) {
        let parts = control.map(wave.len(), wave[0].len() * width, |block, at| {
            task(wave[at], classes, width, write, block, control)
        })?;
        control.check()?;
        for part in parts {
            all = Some(match all {
                Some(all) => all.merge_lower(&part),
                None => part,
            });
        }
    }
    all.map(Moments::mirrored).ok_or(Error::NoExamples)
}

/// Returns moments whose scatter is only a lower triangle.
fn task(
    examples: &[Example],
    classes: usize,
    width: usize,
    write: &Write<'_>,
    block: &mut Block,
    control: &Control,
) -> Moments {
    let (mut sums, mut scatter) = (Dense::zeros(width, classes), Dense::zeros(width, width));
    let mut centres = Vec::new();
    for examples in examples.chunks(BLOCK).take_while(|_| !control.progress.is_cancelled()) {
        centres.push(block.read(examples, width, write, &mut sums));
        block.add_products(&mut scatter);
        control.progress.advance(examples.len() as u64);
    }
    let total: f64 = centres.iter().map(|(weight, _)| weight).sum();
    let mut between = Dense::zeros(centres.len(), width);
    for feature in 0..width {
        let distance = |at: usize| centres[at].1[feature] - centres[0].1[feature];
        let mean: f64 = (0..centres.len()).map(|at| centres[at].0 / total * distance(at)).sum();
        let cells = between.column_mut(feature).iter_mut().enumerate();
        cells.for_each(|(at, cell)| *cell = (distance(at) - mean) * centres[at].0.sqrt());
    }
    lower_gram(scatter.view_mut(), Accum::Add, between.view());
    finish(examples, sums, Scatter::Full(scatter))
}

fn finish(examples: &[Example], mut sums: Dense, scatter: Scatter) -> Moments {
    let (mut weights, mut squared_weight) = (vec![0.0; sums.columns()], 0.0);
    for example in examples {
        weights[example.class as usize] += example.weight;
        squared_weight += example.weight * example.weight;
    }
    for (class, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
        sums.column_mut(class).iter_mut().for_each(|sum| *sum /= weight);
    }
    let counted = examples.iter().all(|example| example.weight as u64 as f64 == example.weight);
    Moments { weights, squared_weight, counted, means: sums, scatter }
}

#[derive(Default)]
struct Block {
    /// The features that vary, centred and multiplied by the roots of the weights, come first.
    values: Dense,
    varying: Vec<usize>,
    products: Dense,
}

impl Block {
    /// Reads some rows and adds them to their classes' `sums`. Returns their weight and mean.
    fn read(
        &mut self,
        examples: &[Example],
        width: usize,
        write: &Write<'_>,
        sums: &mut Dense,
    ) -> (f64, Vec<f64>) {
        let mut examples = examples.to_vec();
        examples.sort_by_key(|example| example.class);
        let rows = examples.len();
        self.values.reshape(rows, width);
        write(&rows_of(&examples), self.values.values_mut());

        let weights: Vec<f64> = examples.iter().map(|example| example.weight).collect();
        let roots: Vec<f64> = weights.iter().map(|weight| weight.sqrt()).collect();
        let (total, mut start) = (weights.iter().sum::<f64>(), 0);
        let runs = examples.chunk_by(|a, b| a.class == b.class).map(|run| {
            start += run.len();
            let range = start - run.len()..start;
            (run[0].class as usize, weights[range.clone()].iter().sum::<f64>(), range)
        });
        let runs: Vec<_> = runs.collect();
        let mut mean = vec![0.0; width];
        self.varying.clear();
        Isa::best().run(
            #[inline(always)]
            || {
                for (feature, mean) in mean.iter_mut().enumerate() {
                    let values = self.values.column_mut(feature);
                    let first = values[0];
                    let varies = values.iter().fold(false, |any, &value| any | (value != first));
                    let mut offset = 0.0;
                    for (class, weight, run) in &runs {
                        let (values, weights) = (&values[run.clone()], &weights[run.clone()]);
                        let sum = if varies { weighted_sum(values, weights, first) } else { 0.0 };
                        sums[(feature, *class)] += first * weight + sum;
                        offset += sum / total;
                    }
                    *mean = first + offset;
                    if varies {
                        let cells = values.iter_mut().zip(&roots);
                        cells.for_each(|(value, root)| *value = (*value - first - offset) * root);
                        let (from, to) = (feature * rows, self.varying.len() * rows);
                        if from != to {
                            self.values.values_mut().copy_within(from..from + rows, to);
                        }
                        self.varying.push(feature);
                    }
                }
            },
        );
        (total, mean)
    }

    fn add_products(&mut self, scatter: &mut Dense) {
        let count = self.varying.len();
        let values = self.values.view().subcols(0, count);
        if count == scatter.rows() {
            return lower_gram(scatter.view_mut(), Accum::Add, values);
        }
        self.products.reshape(count, count);
        lower_gram(self.products.view_mut(), Accum::Replace, values);
        // Neighbouring features are added as one vector: each run's place, first feature and length.
        let mut start = 0;
        let runs = Vec::from_iter(self.varying.chunk_by(|a, b| a + 1 == *b).map(|run| {
            start += run.len();
            (start - run.len(), run[0], run.len())
        }));
        Isa::best().run(
            #[inline(always)]
            || {
                for (at, &feature) in self.varying.iter().enumerate() {
                    let (sums, products) = (scatter.column_mut(feature), self.products.column(at));
                    for &(place, first, length) in runs.iter().filter(|run| run.0 + run.2 > at) {
                        let above = at.saturating_sub(place);
                        let products = &products[place + above..place + length];
                        let cells = sums[first + above..].iter_mut().zip(products);
                        cells.for_each(|(sum, product)| *sum += product);
                    }
                }
            },
        );
    }
}

/// Sums the weighted distances from `first`.
#[inline(always)]
fn weighted_sum(values: &[f64], weights: &[f64], first: f64) -> f64 {
    if values.len() < 32 {
        return values.iter().zip(weights).map(|(value, weight)| (value - first) * weight).sum();
    }
    sum_terms(values, weights, |value, weight| [(value - first) * weight])[0]
}
