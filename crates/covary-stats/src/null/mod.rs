//! What statistics look like under independence.
//!
//! Every p-value here answers to the permutation test: the share of all pairings of the two
//! columns' values that look at least as dependent as the one observed.

mod correlation;
mod exact;
mod form;
mod permutation;
mod quadratic;
mod sign_flip;
mod tails;

pub(crate) use correlation::{correlation_p_value, skewed_p_value};
pub(crate) use exact::{ENUMERATED_BELOW, share_of_pairings};
pub(crate) use form::{Entry, Form};
pub(crate) use permutation::{compare_margins, permutation_p_value};
pub(crate) use quadratic::Null;
pub(crate) use sign_flip::ln_sign_flip_p_value;
pub use tails::ln_chi_squared_tail;
pub(crate) use tails::{ln_factorial, ln_gamma_tail, ln_share_alike, normal_p_value, two_by_two};

use crate::prepare::Ranked;

/// Returns a floor for any p-value: the share of pairings that only swap tied rows, and so leave
/// every statistic as it is.
pub(crate) fn least_p_value(x: &Ranked, y: &Ranked) -> f64 {
    ln_share_alike(x.counts()).max(ln_share_alike(y.counts())).exp()
}
