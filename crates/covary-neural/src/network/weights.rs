//! The numbers of a network, whatever its design.

use rand::RngExt;

use super::{Direct, Layout, Role, Slot};
use crate::error::require;
use crate::{Error, Rng};

/// A gigabyte of weights, so that a mistyped size fails before it is allocated.
const MOST_PARAMETERS: usize = 1 << 28;

/// A network's parameters and running moments, in the order of its layout.
#[derive(Clone)]
pub(crate) struct Weights {
    pub layout: Layout,
    pub parameters: Vec<f32>,
    pub moments: Vec<f32>,
}

impl Weights {
    pub fn zeroed(layout: Layout) -> Result<Self, Error> {
        require(layout.parameters <= MOST_PARAMETERS, || {
            format!("the network has {} parameters, over {MOST_PARAMETERS}", layout.parameters)
        })?;
        let (parameters, moments) = (vec![0.0; layout.parameters], vec![0.0; layout.moments]);
        Ok(Self { layout, parameters, moments })
    }

    /// Draws the weights of the scope `network` with a variance of `2 / fan`, and leaves the
    /// heads' at zero.
    pub fn random(layout: Layout, fan: fn(&Slot) -> usize, rng: &mut Rng) -> Result<Self, Error> {
        let mut weights = Self::zeroed(layout)?;
        for slot in &weights.layout.slots {
            let (start, half) = (slot.range.start, slot.range.len() / 2);
            match slot.role {
                Role::Weight if slot.name.starts_with("network.") => {
                    let bound = (6.0 / fan(slot) as f32).sqrt();
                    let values = &mut weights.parameters[slot.range.clone()];
                    values.fill_with(|| rng.random_range(-bound..bound));
                }
                Role::Norm => weights.parameters[start..][..half].fill(1.0),
                Role::Moments => weights.moments[start + half..][..half].fill(1.0),
                Role::Weight | Role::Bias => {}
            }
        }
        Ok(weights)
    }

    pub fn direct(&self) -> Direct<'_> {
        Direct { parameters: &self.parameters, moments: &self.moments }
    }
}

impl Slot {
    /// The terms in each of a weight's sums, which set He's initial scale.
    pub fn fan_in(&self) -> usize {
        self.shape[..3].iter().product()
    }

    /// Those terms and the sums that each input enters, which set Glorot's.
    pub fn fan_in_and_out(&self) -> usize {
        self.fan_in() + self.shape[0] * self.shape[1] * self.shape[3]
    }
}
