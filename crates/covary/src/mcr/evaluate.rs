//! How well a classifier predicts rows that it has not seen.

use covary_stats::mcr::{Example, stratified_folds};

use super::classifier::largest;
use super::{Classifier, Data, Labels, Options, Output};
use crate::{Control, Entries, Error, Sheet, Skipped, StatsError};

/// A classifier's record on labelled rows. Each figure is weighted as the rows are.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The rows judged.
    pub rows: usize,
    /// Those of a class that the model does not know. They count as wrong, and not in the log loss.
    pub unknown: usize,
    /// The share predicted rightly.
    pub accuracy: f64,
    /// The mean of each class's own accuracy.
    pub balanced_accuracy: f64,
    /// The mean of `−ln P(label)`.
    pub log_loss: f64,
    /// The accuracy of always answering with the commonest class.
    pub baseline: f64,
}

/// Whether a row was predicted rightly, and the probability of its class if that is known.
type Verdict = (Example, bool, Option<f64>);

impl Classifier {
    /// Judges the model on labelled rows.
    ///
    /// # Errors
    /// As for [`Classifier::values`].
    pub fn evaluate(
        &self,
        data: Data<'_>,
        labels: &Labels,
        control: &Control,
    ) -> Result<Evaluation, Error> {
        Ok(Evaluation::of(&self.verdicts(data, labels, control)?, labels))
    }

    fn verdicts(
        &self,
        data: Data<'_>,
        labels: &Labels,
        control: &Control,
    ) -> Result<Vec<Verdict>, Error> {
        data.with_inputs(self.schema(), Some(labels), |_, _| Ok(()))?;
        let chances = self.values(data, Output::Probabilities, control)?;
        let width = self.classes().labels.len();
        let verdict = |(own, &example): (Example, &Example)| {
            let row = &chances[own.row as usize * width..][..width];
            (example, largest(row) == own.class as usize, row.get(own.class as usize).copied())
        };
        Ok(labels.among(self.classes()).into_iter().zip(&labels.examples).map(verdict).collect())
    }
}

/// Fits all but one of some stratified, seeded folds in turn, and judges each fit on the one left.
/// Also returns the columns that were left out.
///
/// # Errors
/// [`StatsError::InvalidOption`] unless there are 2 folds or more and a row for each, and those of
/// [`Classifier::fit`].
pub fn cross_validate(
    data: Data<'_>,
    labels: &Labels,
    options: &Options,
    folds: usize,
    control: &Control,
) -> Result<(Evaluation, Vec<Skipped>), Error> {
    labels.classes().require_two()?;
    if !(2..=labels.count()).contains(&folds) {
        let expected = format!("from 2 to the number of labelled rows, {}", labels.count());
        return Err(StatsError::invalid("folds", folds, expected).into());
    }
    let mut verdicts = Vec::new();
    for [fitted, judged] in stratified_folds(&labels.examples, folds, control.seed) {
        let [fitted, judged] = [fitted, judged].map(|examples| labels.with(examples));
        let (model, _) = Classifier::fit(data, &fitted, options, control)?;
        verdicts.extend(model.verdicts(data, &judged, control)?);
    }
    Ok((Evaluation::of(&verdicts, labels), data.schema(labels)?.1))
}

impl Evaluation {
    /// Returns one row: `n, accuracy, balanced_accuracy, log_loss, baseline`.
    pub fn sheet(&self) -> Sheet {
        let mut sheet = Sheet::default();
        sheet.push("n", Entries::Counts(vec![self.rows as u64]));
        for (name, value) in [
            ("accuracy", self.accuracy),
            ("balanced_accuracy", self.balanced_accuracy),
            ("log_loss", self.log_loss),
            ("baseline", self.baseline),
        ] {
            sheet.push(name, Entries::Numbers(vec![value]));
        }
        sheet
    }

    fn of(verdicts: &[Verdict], labels: &Labels) -> Self {
        let classes = labels.classes.labels.len();
        let (mut all, mut right) = (vec![0.0; classes], vec![0.0; classes]);
        let (mut loss, mut known) = (0.0, 0.0);
        for &(Example { class, weight, .. }, is_right, chance) in verdicts {
            all[class as usize] += weight;
            right[class as usize] += weight * f64::from(is_right);
            if let Some(chance) = chance {
                (loss, known) = (loss - weight * chance.ln(), known + weight);
            }
        }
        let total: f64 = all.iter().sum();
        Self {
            rows: verdicts.len(),
            unknown: verdicts.iter().filter(|(_, _, chance)| chance.is_none()).count(),
            accuracy: right.iter().sum::<f64>() / total,
            balanced_accuracy: right.iter().zip(&all).map(|(r, a)| r / a).sum::<f64>()
                / classes as f64,
            log_loss: loss / known,
            baseline: all[largest(&all)] / total,
        }
    }
}
