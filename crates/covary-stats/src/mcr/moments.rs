//! All that MCR needs of its rows: class weights, class means and one scatter matrix.

use faer::Accum;
use serde::{Deserialize, Serialize};

use super::dense::{Dense, eigen, lower_gram};
use super::inputs::Example;
use crate::{Control, Error};

/// A scatter matrix of this side takes 2 GB.
const LARGEST_SIDE: usize = 16_384;

/// The mergeable moments of labelled feature vectors.
///
/// # Examples
/// ```
/// use covary_stats::mcr::{Head, Moments, Shrinkage};
///
/// let control = Default::default();
/// let first = Moments::from_rows(&[0.0, 1.0, 4.0], 1, &[0, 0, 1], 2, None, &control)?;
/// let second = Moments::from_rows(&[5.0], 1, &[1], 2, None, &control)?;
/// let head = Head::fit(&first.merge(&second)?, Shrinkage::Auto)?;
/// assert!(head.probabilities(&[4.5])[1] > 0.5);
/// # Ok::<(), covary_stats::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    /// The weight of each class.
    pub(super) weights: Vec<f64>,
    pub(super) squared_weight: f64,
    /// Whether every row's weight was a whole number.
    pub(super) counted: bool,
    /// A row a feature and a column a class.
    pub(super) means: Dense,
    pub(super) scatter: Scatter,
}

/// The weighted sum of `(f − μ)(f − μ)ᵀ`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Scatter {
    Full(Dense),
    /// `R` such that the scatter is `RᵀR`, while there are fewer rows than features.
    Root(Dense),
}

/// A new feature: a constant, plus multiples of old ones.
pub(super) struct Mixture {
    pub terms: Vec<(usize, f64)>,
    pub constant: f64,
}

impl Moments {
    /// Sums up rows of `width` finite features each. A label from `classes` up leaves its row out.
    ///
    /// # Errors
    /// Those of [`Example::list`] and [`Moments::of`], or [`Error::InvalidOption`] for a wrong length.
    pub fn from_rows(
        features: &[f64],
        width: usize,
        labels: &[u32],
        classes: usize,
        weights: Option<&[f64]>,
        control: &Control,
    ) -> Result<Self, Error> {
        if features.len() != labels.len() * width {
            let expected = format!("{width} for each of {} labels", labels.len());
            return Err(Error::invalid("the number of features", features.len(), expected));
        }
        let write = |rows: &[u32], out: &mut [f64]| {
            for (feature, out) in out.chunks_exact_mut(rows.len()).enumerate() {
                let cells = out.iter_mut().zip(rows);
                cells.for_each(|(out, &row)| *out = features[row as usize * width + feature]);
            }
        };
        Self::of(&Example::list(labels, classes, weights)?, classes, width, write, control)
    }

    /// Sums up features that `write(rows, out)` gives on demand, one feature after another.
    ///
    /// # Errors
    /// [`Error::NoExamples`], [`Error::TooWide`] and cancellation.
    pub fn of(
        examples: &[Example],
        classes: usize,
        width: usize,
        write: impl Fn(&[u32], &mut [f64]) + Sync,
        control: &Control,
    ) -> Result<Self, Error> {
        if examples.is_empty() {
            return Err(Error::NoExamples);
        }
        check_side(examples.len(), width)?;
        super::summing::moments(examples, classes, width, &write, control)
    }

    /// Returns the moments of both sets of rows.
    ///
    /// # Errors
    /// [`Error::Unmergeable`] if they differ in features or classes; [`Error::TooWide`].
    pub fn merge(&self, other: &Self) -> Result<Self, Error> {
        let width = self.width();
        if !other.means.is(width, self.classes()) {
            return Err(Error::Unmergeable("they have different features or classes"));
        }
        let mut own = self.clone();
        if let (Scatter::Root(a), Scatter::Root(b)) = (&self.scatter, &other.scatter)
            && a.rows() + b.rows() + 1 < width
        {
            check_side(a.rows() + b.rows(), width)?;
            let between = own.merge_means(other);
            own.scatter = Scatter::Root(Dense::stacked(&[a, b, &between]));
            return Ok(own);
        }
        check_side(width, width)?;
        Ok(own.merge_lower(other).mirrored())
    }

    /// Merges moments of the same shape, reading and writing only lower triangles.
    pub(super) fn merge_lower(mut self, other: &Self) -> Self {
        let (width, between) = (self.width(), Scatter::Root(self.merge_means(other)));
        let mut sum = match self.scatter {
            Scatter::Full(full) => full,
            root => root.added_to(Dense::zeros(width, width)),
        };
        sum = between.added_to(other.scatter.added_to(sum));
        Self { scatter: Scatter::Full(sum), ..self }
    }

    pub(super) fn mirrored(mut self) -> Self {
        if let Scatter::Full(full) = &mut self.scatter {
            full.mirror();
        }
        self
    }

    /// Merges all but the scatter. Returns the row that the distance between the means adds to it.
    fn merge_means(&mut self, other: &Self) -> Dense {
        let (own, theirs) = (self.mean(), other.mean());
        let factor = (self.weight().recip() + other.weight().recip()).sqrt().recip();
        for (class, &weight) in other.weights.iter().enumerate().filter(|(_, w)| **w > 0.0) {
            self.weights[class] += weight;
            let means = self.means.column_mut(class).iter_mut().zip(other.means.column(class));
            means
                .for_each(|(own, theirs)| *own += (theirs - *own) * (weight / self.weights[class]));
        }
        self.squared_weight += other.squared_weight;
        self.counted &= other.counted;
        Dense::from_fn(1, self.width(), |_, at| (own[at] - theirs[at]) * factor)
    }

    /// Returns the number of features.
    pub fn width(&self) -> usize {
        self.means.rows()
    }

    /// Returns the number of classes, with or without rows.
    pub fn classes(&self) -> usize {
        self.weights.len()
    }

    /// Returns the total weight: the number of rows, unless they were weighted.
    pub fn weight(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// Returns each class's share of the weight.
    pub fn priors(&self) -> Vec<f64> {
        let total = self.weight();
        self.weights.iter().map(|weight| weight / total).collect()
    }

    /// Returns the mean of each feature.
    pub fn mean(&self) -> Vec<f64> {
        let mut mean = vec![0.0; self.width()];
        for (class, prior) in self.priors().into_iter().enumerate() {
            mean.iter_mut().zip(self.means.column(class)).for_each(|(sum, m)| *sum += prior * m);
        }
        mean
    }

    /// Returns how many rows the moments are worth. Whole weights count as repeats. Others are
    /// relative, and worth as much as their evenness allows (Kish's size).
    pub(super) fn sample_size(&self) -> f64 {
        if self.counted { self.weight() } else { self.weight().powi(2) / self.squared_weight }
    }

    /// Returns the moments of new features.
    pub(super) fn mixed(&self, features: &[Mixture]) -> Self {
        let mix = |old: &Dense| {
            let mut new = Dense::zeros(old.rows(), features.len());
            for (at, feature) in features.iter().enumerate() {
                for &(source, factor) in &feature.terms {
                    let cells = new.column_mut(at).iter_mut().zip(old.column(source));
                    cells.for_each(|(new, old)| *new += factor * old);
                }
            }
            new
        };
        let moved = mix(&self.means.transposed());
        let mean = |at: usize, class| moved[(class, at)] + features[at].constant;
        let scatter = match &self.scatter {
            Scatter::Full(full) => Scatter::Full(mix(&mix(full).transposed())),
            Scatter::Root(root) => Scatter::Root(mix(root)),
        };
        let means = Dense::from_fn(features.len(), self.classes(), mean);
        Self { weights: self.weights.clone(), means, scatter, ..*self }
    }

    /// Moves each class to its place among `classes`.
    pub(super) fn reclassed(&self, places: &[u32], classes: usize) -> Self {
        let (mut weights, mut means) = (vec![0.0; classes], Dense::zeros(self.width(), classes));
        for (old, &new) in places.iter().enumerate() {
            weights[new as usize] = self.weights[old];
            means.column_mut(new as usize).copy_from_slice(self.means.column(old));
        }
        Self { weights, means, scatter: self.scatter.clone(), ..*self }
    }

    /// Turns a root onto its principal axes. The scatter is the same, but the root no longer lists
    /// the training rows, which a saved model should not give away.
    pub(super) fn anonymized(mut self) -> Result<Self, Error> {
        if let Scatter::Root(root) = &mut self.scatter {
            let (_, axes) = eigen(&root.gram_of_rows())?;
            *root = Dense::product(axes.transpose(), root.view());
        }
        Ok(self)
    }

    pub(super) fn is_whole(&self) -> bool {
        let width = self.width();
        let scatter = match &self.scatter {
            Scatter::Full(full) => full.is(width, width),
            Scatter::Root(root) => root.is(root.rows(), width),
        };
        scatter && self.means.is(width, self.classes())
    }
}

impl Scatter {
    /// Adds to the lower triangle of `sum`.
    fn added_to(&self, mut sum: Dense) -> Dense {
        match self {
            Self::Full(full) => sum.add(full),
            Self::Root(root) => lower_gram(sum.view_mut(), Accum::Add, root.view()),
        }
        sum
    }
}

fn check_side(rows: usize, width: usize) -> Result<(), Error> {
    match rows.min(width) > LARGEST_SIDE {
        true => Err(Error::TooWide { features: width, limit: LARGEST_SIDE }),
        false => Ok(()),
    }
}
