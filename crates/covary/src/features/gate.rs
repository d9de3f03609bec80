//! The network as the judge of which pairs deserve a regression.

use std::sync::LazyLock;

use covary_features::{Gate, Regression};

use crate::{Control, DependenceModel, Error, Network, StatsError};

/// The heads, in the order of ridge and kernel ridge.
pub(crate) const HEADS: [&str; 2] = ["ridge", "kernel_ridge"];
/// A regression is tried if its head gives more than this probability.
const THRESHOLD: f64 = 0.2;

/// A model that is known to have both usefulness heads.
#[derive(Clone)]
pub(super) struct NetworkGate(DependenceModel);

impl DependenceModel {
    /// Returns the shipped model as fine-tuned for features. Its heads `ridge` and `kernel_ridge`
    /// give the probability that such a regression of y on x helps a classifier.
    pub fn usefulness() -> Self {
        static SHIPPED: LazyLock<DependenceModel> = LazyLock::new(|| {
            let network = Network::from_bytes(include_bytes!("usefulness.safetensors"));
            network.expect("the tests read the embedded model").into()
        });
        SHIPPED.clone()
    }
}

impl NetworkGate {
    pub fn new(model: Option<&DependenceModel>) -> Result<Self, Error> {
        let model = model.cloned().unwrap_or_else(DependenceModel::usefulness);
        HEADS.into_iter().try_for_each(|head| model.require_head(head))?;
        Ok(Self(model))
    }

    /// Returns both heads' probabilities for each `[x, y]`.
    pub fn probabilities(
        &self,
        columns: &[Vec<f64>],
        pairs: &[[usize; 2]],
        control: &Control,
    ) -> Result<Vec<[f64; 2]>, Error> {
        let pairs: Vec<[&[f64]; 2]> = pairs.iter().map(|p| p.map(|at| &columns[at][..])).collect();
        self.0.map_pairs(&pairs, control, |pictures| {
            let predictions = self.0.predict(pictures);
            predictions.iter().map(|p| HEADS.map(|head| p.score(head).unwrap_or(0.0))).collect()
        })
    }
}

impl Gate for NetworkGate {
    fn choose(
        &self,
        columns: &[Vec<f64>],
        pairs: &[[usize; 2]],
        control: &Control,
    ) -> Result<Vec<Option<Regression>>, StatsError> {
        // Nothing but cancellation stops the network.
        let found = self.probabilities(columns, pairs, control).map_err(|_| StatsError::Cancelled);
        Ok(found?.into_iter().map(decide).collect())
    }
}

fn decide(probabilities: [f64; 2]) -> Option<Regression> {
    match probabilities.map(|probability| probability > THRESHOLD) {
        [_, true] => Some(Regression::KernelRidge),
        [true, false] => Some(Regression::Ridge),
        [false, false] => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernel_ridge_wins_when_both_heads_pass() {
        let decisions = [[0.9, 0.21], [0.21, 0.2], [0.2, 0.1]].map(decide);
        assert_eq!(decisions, [Some(Regression::KernelRidge), Some(Regression::Ridge), None]);
    }

    #[test]
    fn a_model_without_the_heads_is_refused() {
        assert!(NetworkGate::new(None).is_ok());
        let refused = NetworkGate::new(Some(&DependenceModel::default()));
        assert!(matches!(refused, Err(Error::NoHead { name: "ridge", .. })));
    }
}
