//! Keeping the best of a stream of pairs in bounded memory.

use std::cmp::Ordering;

/// A tested pair. Better pairs sort first: by `score`, then by p-value, then by position.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Candidate {
    pub score: f64,
    pub ln_p: f64,
    pub x: usize,
    pub y: usize,
}

impl Candidate {
    pub fn order(&self, other: &Self) -> Ordering {
        (other.score.total_cmp(&self.score))
            .then(self.ln_p.total_cmp(&other.ln_p))
            .then((self.x, self.y).cmp(&(other.x, other.y)))
    }
}

/// Holds every candidate that is better than its cut-off.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Shortlist {
    kept: Vec<Candidate>,
    /// The best candidate dropped so far.
    pub cut_off: Option<Candidate>,
}

impl Shortlist {
    /// Adds a candidate, keeping at least the best `capacity` and at most twice as many.
    pub fn offer(&mut self, candidate: Candidate, capacity: usize) {
        if self.cut_off.is_none_or(|cut_off| candidate.order(&cut_off).is_lt()) {
            self.kept.push(candidate);
            if self.kept.len() > capacity.saturating_mul(2) {
                self.cut_off =
                    Some(*self.kept.select_nth_unstable_by(capacity, Candidate::order).1);
                self.kept.truncate(capacity);
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.kept.extend(other.kept);
        self.cut_off = self.cut_off.into_iter().chain(other.cut_off).min_by(Candidate::order);
    }

    /// Returns the `wanted` candidates that are better than the cut-off, best first.
    pub fn into_sorted(mut self, wanted: impl Fn(&Candidate) -> bool) -> Vec<Candidate> {
        self.kept.retain(|kept| {
            wanted(kept) && self.cut_off.is_none_or(|cut_off| kept.order(&cut_off).is_lt())
        });
        self.kept.sort_unstable_by(Candidate::order);
        self.kept
    }
}
