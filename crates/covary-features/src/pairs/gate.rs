//! Judges of which pairs deserve a regression, and of which kind.

use covary_stats::{Column, Control, Error, Measure, matrix};
use rand::seq::SliceRandom;

use super::Regression;
use crate::rows::rng;

/// From this distance correlation up, AutoLearn takes a pair to be linear.
const LINEAR_FROM: f64 = 0.7;

/// Decides, before any is fitted, which regressions are worth trying.
pub trait Gate: Sync {
    /// Returns the regression of y on x, if any, for each `[x, y]` of `pairs`. These index
    /// `columns`, which are standardised and have no gaps.
    ///
    /// # Errors
    /// Cancellation.
    fn choose(
        &self,
        columns: &[Vec<f64>],
        pairs: &[[usize; 2]],
        control: &Control,
    ) -> Result<Vec<Option<Regression>>, Error>;
}

/// A gate's decisions, dealt out to the pairs at random: the control that shows what it adds.
pub struct Shuffled<G>(pub G);

/// AutoLearn's gate.
pub(crate) struct ByDcor;

impl Gate for ByDcor {
    fn choose(
        &self,
        columns: &[Vec<f64>],
        pairs: &[[usize; 2]],
        control: &Control,
    ) -> Result<Vec<Option<Regression>>, Error> {
        let named: Vec<Column> = columns.iter().map(|c| Column::numeric("", &c[..])).collect();
        let dcor = matrix(&named, Measure::Dcor, control)?;
        let choose = |&[x, y]: &[usize; 2]| match dcor[x * columns.len() + y] {
            LINEAR_FROM.. => Some(Regression::Ridge),
            dcor => (dcor > 0.0).then_some(Regression::KernelRidge),
        };
        Ok(pairs.iter().map(choose).collect())
    }
}

impl<G: Gate> Gate for Shuffled<G> {
    fn choose(
        &self,
        columns: &[Vec<f64>],
        pairs: &[[usize; 2]],
        control: &Control,
    ) -> Result<Vec<Option<Regression>>, Error> {
        let mut choices = self.0.choose(columns, pairs, control)?;
        choices.shuffle(&mut rng(control.seed, u64::MAX));
        Ok(choices)
    }
}
