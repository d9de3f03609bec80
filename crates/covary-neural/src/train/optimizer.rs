//! The optimisers, as operations on the whole vector of parameters.

use burn::optim::{AdamConfig, AdamState, AdaptiveMomentumState, Optimizer as _};
use burn::tensor::Tensor;
use serde::{Deserialize, Serialize};

use super::Training;

/// Keras's value. It sets the size of Adadelta's first steps.
const ADADELTA_EPSILON: f64 = 1e-7;

/// How a gradient becomes a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Optimizer {
    /// Adam, with decays of 0.9 and 0.999.
    #[default]
    Adam,
    /// Stochastic gradient descent, with PyTorch's form of momentum.
    Sgd {
        /// The share of the velocity that each step keeps.
        momentum: f64,
    },
    /// Adadelta (Zeiler, 2012), whose usual learning rate is 1.
    Adadelta {
        /// The share of its mean squares that each step keeps.
        decay: f64,
    },
}

impl Optimizer {
    pub(super) fn is_adam(&self) -> bool {
        *self == Self::Adam
    }

    /// Returns how many numbers it remembers of each parameter. All start at zero.
    pub(super) fn memories(self) -> usize {
        if let Self::Sgd { .. } = self { 1 } else { 2 }
    }
}

impl Training {
    /// Returns the parameters after the step that follows `done` others.
    pub(super) fn descend(
        &self,
        done: u64,
        parameters: Tensor<1>,
        mut gradient: Tensor<1>,
        memory: &mut Vec<Tensor<1>>,
    ) -> Tensor<1> {
        if self.weight_decay > 0.0 {
            gradient = parameters.clone() * self.weight_decay as f32 + gradient;
        }
        let (rate, mut recalled) = (self.rate(done), std::mem::take(memory).into_iter());
        let mut recall = || recalled.next().expect("the optimiser has its memories");
        match self.optimizer {
            Optimizer::Adam => {
                let state =
                    AdamState::new(AdaptiveMomentumState::new(done as usize, recall(), recall()));
                let adam = AdamConfig::new().with_epsilon(1e-8).build();
                let (parameters, state) = adam.step(rate, parameters, gradient, Some(state));
                memory.extend(
                    state.into_iter().flat_map(|s| [s.momentum.moment_1, s.momentum.moment_2]),
                );
                parameters
            }
            Optimizer::Sgd { momentum } => {
                memory.push(recall() * momentum + gradient);
                memory[0].clone() * -rate + parameters
            }
            Optimizer::Adadelta { decay } => {
                let blend = |mean: Tensor<1>, new: &Tensor<1>| {
                    mean * decay + new.clone().square() * (1.0 - decay)
                };
                let (gradients, steps) = (blend(recall(), &gradient), recall());
                let ratio =
                    (steps.clone() + ADADELTA_EPSILON) / (gradients.clone() + ADADELTA_EPSILON);
                let step = ratio.sqrt() * gradient;
                memory.extend([gradients, blend(steps, &step)]);
                step * -rate + parameters
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Schedule, vector};
    use super::*;
    use crate::network::floats;

    /// Descends `w²/2` from 1, with a weight decay of 0.5.
    fn after_two_steps(optimizer: Optimizer, learning_rate: f64) -> f32 {
        let (schedule, weight_decay) = (Schedule::Constant, 0.5);
        let training =
            Training { optimizer, learning_rate, schedule, weight_decay, ..Training::default() };
        let start = vector(&[1.0], &burn::tensor::Device::flex());
        let mut memory = vec![start.zeros_like(); optimizer.memories()];
        floats((0..2).fold(start, |w, done| training.descend(done, w.clone(), w, &mut memory)))[0]
    }

    #[test]
    fn two_steps_match_those_worked_by_hand() {
        // 1 − 0.1 · 1.5 = 0.85, then 0.85 − 0.1 (0.9 · 1.5 + 1.5 · 0.85).
        assert!((after_two_steps(Optimizer::Sgd { momentum: 0.9 }, 0.1) - 0.5875).abs() < 1e-6);
        // √(ε / 0.05) = 0.00141421, then √(2ε / (0.95 · 0.1125 + 0.05 g²)) g for g = 1.497879.
        assert!(
            (after_two_steps(Optimizer::Adadelta { decay: 0.95 }, 1.0) - 0.997_154_5).abs() < 1e-6
        );
    }

    #[test]
    fn drops_keep_their_places_in_a_shorter_run() {
        let schedule = Schedule::Drops { at: vec![150.0, 250.0], of: 350.0, divisor: 2.0 };
        let training = Training { steps: 35, learning_rate: 1.0, schedule, ..Training::default() };
        assert_eq!([14, 15, 24, 25].map(|done| training.rate(done)), [1.0, 0.5, 0.5, 0.25]);
    }
}
