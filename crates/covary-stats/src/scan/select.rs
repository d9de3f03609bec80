//! Finding the best pairs without storing a result for every pair.
//!
//! Discoveries come first, strongest first; the other pairs follow by p-value. Which pairs are
//! discoveries is known only when all have been tested, and a strength takes a pass over the rows.
//! So a screen keeps two bounded lists: the smallest p-values, and the highest upper bounds on
//! strength. Strengths are then computed down the second list until no bound can beat them.

use super::fdr::{Histogram, QValues};
use super::shortlist::{Candidate, Shortlist};
use super::tester::{Assessment, Tester};
use crate::Error;
use crate::engine::Pairs;

/// Bounds kept from one screen. In the rare case that they do not settle the ranking, another
/// screen collects the next ones.
pub(super) const BOUNDS_KEPT: usize = 1 << 15;

/// A pair that made the cut.
pub(super) struct Chosen {
    /// Its place in the order: a discovery's score is its strength, and any other's is -1.
    pub place: Candidate,
    pub assessment: Assessment,
    pub q_value: f64,
}

pub(super) struct Selector<'a> {
    pub tester: Tester<'a>,
    pub pairs: Pairs,
    pub fdr: f64,
    pub top: usize,
    pub bounds_kept: usize,
}

/// What testing some pairs leaves: their p-values, and the best of them. Screens merge.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Screen {
    histogram: Histogram,
    by_p_value: Shortlist,
    by_bound: Shortlist,
}

/// One of several equal shares of a table's pairs.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    /// Which, from 0.
    pub index: usize,
    /// Of how many.
    pub count: usize,
}

impl Share {
    const ALL: Self = Self { index: 0, count: 1 };
}

impl Screen {
    /// Takes in the screen of other pairs of the same table.
    pub fn merge(&mut self, other: Self) {
        self.histogram.merge(&other.histogram);
        self.by_p_value.merge(other.by_p_value);
        self.by_bound.merge(other.by_bound);
    }
}

impl Selector<'_> {
    /// Returns the best pairs in order, and the q-values of all. All may have been `screened` before.
    pub fn select(&self, screened: Option<Screen>) -> Result<(Vec<Chosen>, QValues), Error> {
        if self.pairs.count() <= self.top as u64 {
            return self.assess_all();
        }
        let Screen { histogram, by_p_value, by_bound } =
            screened.map_or_else(|| self.screen(None, Share::ALL), Ok)?;
        let q_values = histogram.q_values(self.fdr);
        let mut chosen = Vec::new();
        if q_values.discoveries > self.top as u64 {
            self.strongest(by_bound, &q_values, &mut chosen)?;
        } else {
            let mut smallest = by_p_value.into_sorted(|_| true);
            smallest.truncate(self.top);
            self.admit(&smallest, &q_values, &mut chosen)?;
        }
        Ok((chosen, q_values))
    }

    fn assess_all(&self) -> Result<(Vec<Chosen>, QValues), Error> {
        let pairs = self.pairs.list();
        let assessments = self.tester.assess(pairs.len(), |index| pairs[index])?;
        let mut histogram = Histogram::default();
        assessments.iter().flatten().for_each(|assessment| histogram.add(assessment.ln_p));
        let q_values = histogram.q_values(self.fdr);
        let tested = pairs
            .into_iter()
            .zip(assessments)
            .filter_map(|(pair, assessment)| Some((pair, assessment?)));
        let mut chosen: Vec<Chosen> =
            tested.map(|(pair, a)| self.place(pair, a, q_values.get(a.ln_p))).collect();
        chosen.sort_unstable_by(|a, b| a.place.order(&b.place));
        Ok((chosen, q_values))
    }

    /// Tests a share of the pairs, and lists the bounds from `resume` down.
    pub fn screen(&self, resume: Option<Candidate>, share: Share) -> Result<Screen, Error> {
        let (ln_fdr, capacity) = (self.fdr.ln(), self.bounds_kept.max(self.top));
        let screens =
            self.tester.screen(self.pairs, share, |screen: &mut Screen, x, y, ln_p, bound| {
                // Rounded up by more than single precision can be off, so no q-value is too small.
                let ln_p = (ln_p * (1.0 - 4e-6) + 2e-4).min(0.0);
                screen.histogram.add(ln_p);
                screen.by_p_value.offer(Candidate { score: 0.0, ln_p, x, y }, self.top);
                if ln_p <= ln_fdr {
                    let of_no_use = screen.by_bound.cut_off.map_or(0.0, |cut_off| cut_off.score);
                    let candidate = Candidate { score: bound(of_no_use), ln_p, x, y };
                    if resume.is_none_or(|resume| candidate.order(&resume).is_ge()) {
                        screen.by_bound.offer(candidate, capacity);
                    }
                }
            })?;
        Ok(screens.into_iter().fold(Screen::default(), |mut all, screen| {
            all.merge(screen);
            all
        }))
    }

    fn strongest(
        &self,
        mut bounds: Shortlist,
        q_values: &QValues,
        chosen: &mut Vec<Chosen>,
    ) -> Result<(), Error> {
        let can_enter = |chosen: &[Chosen], bound: &Candidate| {
            chosen.len() < self.top
                || chosen.last().is_some_and(|last| bound.score >= last.place.score)
        };
        loop {
            let cut_off = bounds.cut_off;
            let discoveries =
                bounds.into_sorted(|candidate| q_values.get(candidate.ln_p) <= self.fdr);
            for batch in discoveries.chunks(self.top.max(64)) {
                let hopeful = batch.partition_point(|bound| can_enter(chosen, bound));
                self.admit(&batch[..hopeful], q_values, chosen)?;
                if hopeful < batch.len() {
                    return Ok(());
                }
            }
            if !cut_off.is_some_and(|bound| can_enter(chosen, &bound)) {
                return Ok(());
            }
            bounds = self.screen(cut_off, Share::ALL)?.by_bound;
        }
    }

    /// Tests screened candidates in full, and keeps the best of them and those already chosen.
    fn admit(
        &self,
        candidates: &[Candidate],
        q_values: &QValues,
        chosen: &mut Vec<Chosen>,
    ) -> Result<(), Error> {
        let assessments = self
            .tester
            .assess(candidates.len(), |index| (candidates[index].x, candidates[index].y))?;
        chosen.extend(candidates.iter().zip(assessments).filter_map(|(candidate, assessment)| {
            Some(self.place((candidate.x, candidate.y), assessment?, q_values.get(candidate.ln_p)))
        }));
        chosen.sort_by(|a, b| a.place.order(&b.place));
        chosen.truncate(self.top);
        Ok(())
    }

    fn place(&self, (x, y): (usize, usize), assessment: Assessment, q_value: f64) -> Chosen {
        let score = if q_value <= self.fdr { assessment.strength } else { -1.0 };
        Chosen { place: Candidate { score, ln_p: assessment.ln_p, x, y }, assessment, q_value }
    }
}
