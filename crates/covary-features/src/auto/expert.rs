//! The regressions that are blended, and what each says of rows that it has not seen.

use covary_stats::mcr::{
    self, Encoder, Example, FeatureMap, Features, Head, Inputs, Kernel, Map, Mcr, Output,
    Shrinkage, Spectrum,
};
use covary_stats::{Column, Control, Error};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::classes::Classes;
use crate::Target;
use crate::rows::{pick, rng, sample, take_all};
use crate::select::{choose, relevance};

/// The landmarks of a kernel that is fitted anew in each fold.
const LANDMARKS: usize = 256;
/// The rows from which the columns' weights are judged.
const JUDGED_ROWS: usize = 5000;
/// The functions that the selector pairs. It runs once a fold, so it gets fewer than when alone.
const PAIRED: usize = 1024;
/// The most features that a basis may have.
const WIDEST_BASIS: usize = 1100;

/// A feature map for maximal correlation regression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Design {
    /// A curve of each column.
    Additive,
    /// A kernel that treats the columns alike.
    Kernel,
    /// A kernel that weighs each column by how much it tells of the target by itself.
    Weighted,
    /// A kernel on the columns that the selector chooses.
    Selected,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Expert {
    encoder: Encoder,
    map: Map,
    head: Head,
    /// What each class stands for, if a quantity is predicted.
    values: Option<Vec<f64>>,
}

/// The rows that experts learn from.
pub(super) struct Lesson<'a> {
    columns: &'a [Column<'a>],
    target: &'a Target,
    classes: &'a Classes,
    inputs: Inputs<'a>,
    encoder: Encoder,
    /// Whether many rows have an exact twin.
    has_twins: bool,
    control: &'a Control,
}

impl<'a> Lesson<'a> {
    pub fn new(
        columns: &'a [Column<'a>],
        target: &'a Target,
        classes: &'a Classes,
        control: &'a Control,
    ) -> Result<Self, Error> {
        let inputs = Inputs::from_columns(columns)?;
        let encoder = Encoder::fit(&inputs, &classes.examples, control)?;
        let distinct = mcr::sample(&inputs, &crate::rows::every_row(target.rows()), control)?;
        let has_twins =
            distinct.iter().map(|e| e.weight).sum::<f64>() > 1.1 * distinct.len() as f64;
        Ok(Self { columns, target, classes, inputs, encoder, has_twins, control })
    }

    pub fn designs(&self) -> Vec<Design> {
        let basis: usize =
            self.encoder.sources().map(|(_, curved)| 1 + 6 * usize::from(curved)).sum();
        let mut designs = vec![Design::Kernel, Design::Weighted, Design::Selected];
        designs.extend((basis <= WIDEST_BASIS).then_some(Design::Additive));
        designs
    }

    /// Returns each row's prediction from a fit without it, and the fit to all rows if that came free.
    ///
    /// Leaving out one row is exact only for a map that never saw the target. It also pushes a row's
    /// prediction away from its own class, and among twins a tree could read the class from that.
    pub fn held_out(&self, design: Design) -> Result<(Vec<f64>, Option<Expert>), Error> {
        let (Classes { examples, values, .. }, control) = (self.classes, self.control);
        if matches!(design, Design::Kernel | Design::Additive) && !self.has_twins {
            let model = self.sum_up(design, examples)?;
            let found = model.leave_one_out(&self.inputs, examples, values.as_deref(), control)?;
            let expert = self.expert(&model, found.head);
            return Ok((expert.outputs(found.raw), Some(expert)));
        }
        let count = if examples.len() > JUDGED_ROWS { 3 } else { 5 };
        let folds: Vec<_> = mcr::stratified_folds(examples, count, control.seed).collect();
        let predict = |[train, test]: &[Vec<Example>; 2]| {
            let test = take_all(self.columns, &rows_of(test));
            self.fit(design, train)?.predict(&Inputs::from_columns(&test)?, control)
        };
        let predicted: Vec<_> = folds.par_iter().map(predict).collect::<Result<_, Error>>()?;
        let (width, mut all) = (self.classes.outputs(), vec![0.0; self.classes.truth.len()]);
        for ([_, test], predicted) in folds.iter().zip(predicted) {
            for (example, own) in test.iter().zip(predicted.chunks_exact(width)) {
                all[example.row as usize * width..][..width].copy_from_slice(own);
            }
        }
        Ok((all, None))
    }

    pub fn fit(&self, design: Design, examples: &[Example]) -> Result<Expert, Error> {
        let model = self.sum_up(design, examples)?;
        let spectrum = Spectrum::of(model.moments())?;
        let (shrinkage, _) = spectrum.best_shrinkage(self.classes.values.as_deref());
        Ok(self.expert(&model, Head::from_spectrum(&spectrum, Shrinkage::Fixed(shrinkage))?))
    }

    fn sum_up(&self, design: Design, examples: &[Example]) -> Result<Mcr, Error> {
        let (inputs, classes, control) = (&self.inputs, self.classes.count, self.control);
        let plain = |map| Mcr::fit(inputs, examples, classes, map, Shrinkage::Auto, control);
        let judged = || {
            let rows = sample(examples.len(), JUDGED_ROWS, &mut rng(control.seed, 2));
            let rows = pick(&rows_of(examples), &rows);
            (take_all(self.columns, &rows), self.target.take(&rows))
        };
        let weights: Vec<f64> = match design {
            Design::Additive => return plain(Features::Basis),
            Design::Kernel => return plain(Features::Kernel),
            Design::Weighted => {
                let (columns, target) = judged();
                relevance(&columns, &target).iter().map(|[own, noise]| own.max(*noise)).collect()
            }
            Design::Selected => {
                let (columns, target) = judged();
                let mut weights = vec![0.0; columns.len()];
                for at in choose(&columns, &target, None, PAIRED, control)?.chosen {
                    weights[at] = 1.0;
                }
                weights
            }
        };
        let (encoded, sample) =
            (self.encoder.bind(inputs)?, mcr::sample(inputs, examples, control)?);
        let map = Map::Kernel(Kernel::fit(&encoded, &sample, LANDMARKS, |at| weights[at]));
        let encoder = self.encoder.clone();
        Mcr::with_map(encoder, map, inputs, examples, classes, Shrinkage::Auto, control)
    }

    fn expert(&self, model: &Mcr, head: Head) -> Expert {
        let (encoder, map) = (model.encoder().clone(), model.map().clone());
        Expert { encoder, map, head, values: self.classes.values.clone() }
    }
}

impl Expert {
    /// Returns, row after row, a raw value for each class, or else the quantity.
    pub fn predict(&self, inputs: &Inputs, control: &Control) -> Result<Vec<f64>, Error> {
        let Self { encoder, map, head, .. } = self;
        Ok(self.outputs(mcr::predict(encoder, map.function(), head, inputs, Output::Raw, control)?))
    }

    /// Returns the number of values for each row, if the parts of a stored expert fit together.
    pub fn width(&self) -> Option<usize> {
        let (Self { encoder, head, values, .. }, classes) = (self, self.head.priors().len());
        let fits =
            |map: &&dyn FeatureMap| map.takes(encoder.width()) && map.width() == head.width();
        self.map.function().filter(fits).filter(|_| head.is_whole())?;
        values.as_ref().map_or(Some(classes), |values| (values.len() == classes).then_some(1))
    }

    fn outputs(&self, raw: Vec<f64>) -> Vec<f64> {
        let Some(values) = &self.values else { return raw };
        raw.chunks_exact(values.len()).map(|row| crate::rows::dot(row, values)).collect()
    }
}

fn rows_of(examples: &[Example]) -> Vec<usize> {
    examples.iter().map(|example| example.row as usize).collect()
}
