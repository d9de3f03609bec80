//! What a model learns from: sources of pairs, and targets to compute for each pair.

use std::sync::{Arc, OnceLock};

use covary_stats::{Column, Control, Measure, measure};

use crate::error::require;
use crate::{Error, Head, Output, Rng, Symmetry};

/// A supply of pairs. Any closure `Fn(&mut Rng, Split) -> Example` is one.
pub trait Source: Send + Sync {
    /// Returns a pair, using no randomness but `rng`'s.
    fn draw(&self, rng: &mut Rng, split: Split) -> Example;
}

impl<F: Fn(&mut Rng, Split) -> Example + Send + Sync> Source for F {
    fn draw(&self, rng: &mut Rng, split: Split) -> Example {
        self(rng, split)
    }
}

/// What a pair is drawn for. A finite source keeps the two apart; a generator need not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// To take gradient steps on.
    Training,
    /// To measure and calibrate the model.
    Validation,
}

/// A pair, with whatever its source knows about it.
#[derive(Clone, Debug, Default)]
pub struct Example {
    /// The first column.
    pub x: Vec<f64>,
    /// The second column.
    pub y: Vec<f64>,
    /// Labels, each under the name of its target.
    pub labels: Vec<(String, Label)>,
    inliers: OnceLock<(Vec<f64>, Vec<f64>)>,
}

/// The right answer for one target.
#[derive(Clone, Debug, PartialEq)]
pub enum Label {
    /// The name of a class.
    Class(String),
    /// A score or a probability.
    Score(f64),
}

/// A head to train, its share of the loss, and how to find its right answer for a pair.
#[derive(Clone)]
pub struct Target {
    /// The head that learns it.
    pub head: Head,
    /// What its loss is multiplied by.
    pub weight: f64,
    label: Arc<LabelFn>,
}

type LabelFn = dyn Fn(&Example) -> Option<Label> + Send + Sync;

impl Example {
    /// Makes a pair without labels.
    pub fn new(x: Vec<f64>, y: Vec<f64>) -> Self {
        Self { x, y, ..Self::default() }
    }

    /// Adds the label of one target.
    #[must_use]
    pub fn labelled(mut self, target: &str, label: Label) -> Self {
        self.labels.push((target.to_owned(), label));
        self
    }

    /// Returns the label that the source gave for a target.
    pub fn label(&self, target: &str) -> Option<&Label> {
        self.labels.iter().find(|(name, _)| name == target).map(|(_, label)| label)
    }

    fn measure_inliers(&self, which: Measure) -> Option<f64> {
        let (x, y) = self.inliers.get_or_init(|| crate::inliers(&self.x, &self.y));
        let (x, y) = (Column::numeric("x", &x[..]), Column::numeric("y", &y[..]));
        measure(&x, &y, which, &Control::default()).ok().flatten()
    }
}

impl Target {
    /// Makes a target whose labels a function computes. `None` leaves a pair out of its loss.
    ///
    /// # Examples
    /// ```
    /// use covary_neural::{Head, Label, Output, Symmetry, Target};
    ///
    /// let head = Head { name: "over".into(), output: Output::Unit, symmetry: Symmetry::Directed };
    /// let share_above_diagonal = Target::computed(head, |pair| {
    ///     let above = pair.x.iter().zip(&pair.y).filter(|(x, y)| y > x).count();
    ///     Some(Label::Score(above as f64 / pair.x.len() as f64))
    /// });
    /// assert_eq!(share_above_diagonal.weight, 1.0);
    /// ```
    pub fn computed(
        head: Head,
        label: impl Fn(&Example) -> Option<Label> + Send + Sync + 'static,
    ) -> Self {
        Self { head, weight: 1.0, label: Arc::new(label) }
    }

    /// Makes a target whose labels come with the pairs, under the head's name.
    pub fn labelled(head: Head) -> Self {
        let name = head.name.clone();
        Self::computed(head, move |example| example.label(&name).cloned())
    }

    /// The label `shape`, among [`crate::synthetic::SHAPES`].
    pub fn shape() -> Self {
        let output = Output::Classes(crate::synthetic::SHAPES.map(str::to_owned).into());
        Self::labelled(Head { name: "shape".into(), output, symmetry: Symmetry::Invariant })
    }

    /// `√max(0, dcor_sq_unbiased)` of the [`crate::inliers`].
    pub fn dcor() -> Self {
        let head =
            Head { name: "dcor".into(), output: Output::Unit, symmetry: Symmetry::Invariant };
        Self::computed(head, |example| {
            let squared = example.measure_inliers(Measure::DcorSqUnbiased)?;
            Some(Label::Score(squared.clamp(0.0, 1.0).sqrt()))
        })
    }

    /// Pearson's correlation of the [`crate::inliers`], at half weight since its range is double.
    pub fn pearson() -> Self {
        let head = Head { name: "pearson".into(), output: Output::Signed, symmetry: Symmetry::Odd };
        let label = |example: &Example| {
            Some(Label::Score(example.measure_inliers(Measure::Pearson)?.clamp(-1.0, 1.0)))
        };
        Self { weight: 0.5, ..Self::computed(head, label) }
    }

    /// Checks that a label suits the head, and returns its score or the index of its class.
    ///
    /// # Errors
    /// [`Error::Invalid`] for an unknown class, or a score outside the head's range.
    pub fn encode(&self, label: &Label) -> Result<f32, Error> {
        let Head { name, output, .. } = &self.head;
        let range = match output {
            Output::Classes(classes) => {
                let known = |class: &String| matches!(label, Label::Class(label) if label == class);
                let index = classes.iter().position(known).map(|index| index as f32);
                return index.ok_or_else(|| {
                    Error::Invalid(format!("the target {name:?} takes {classes:?}, not {label}"))
                });
            }
            Output::Probability | Output::Unit => 0.0..=1.0,
            Output::Signed => -1.0..=1.0,
            Output::Real => -1e9..=1e9,
        };
        let score = if let Label::Score(score) = label { *score } else { f64::NAN };
        require(range.contains(&score), || {
            let (low, high) = (range.start(), range.end());
            format!("the target {name:?} takes numbers from {low} to {high}, not {label}")
        })?;
        Ok(score as f32)
    }

    pub(super) fn answer(&self, example: &Example) -> Result<Option<f32>, Error> {
        (self.label)(example).map(|label| self.encode(&label)).transpose()
    }
}

impl std::fmt::Display for Label {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Class(class) => write!(f, "{class:?}"),
            Self::Score(score) => write!(f, "{score}"),
        }
    }
}
