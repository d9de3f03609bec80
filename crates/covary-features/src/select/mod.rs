//! Choosing a small set of columns by their gain in H-score.
//!
//! Columns enter one at a time while one gains more than noise would. When none does, all pairs are
//! searched for an interaction or a telling difference. Columns that later ones made redundant are
//! then dropped.

mod basis;
mod interactions;
mod model;
mod prune;
#[cfg(test)]
mod tests;
mod twins;

use std::cell::LazyCell;
use std::num::NonZeroUsize;

use basis::Basis;
use covary_stats::{Column, Control, Error};
use interactions::Interactions;
use model::{Gain, Model, Noise, Term};
use prune::Chosen;
use rayon::prelude::*;

use crate::rows::take_all;
use crate::{Labelled, Target};

/// About the chance that some column of noise is chosen, and that some pair of them is.
const FALSE_COLUMN: f64 = 0.2;
const FALSE_PAIR: f64 = 0.03;
/// The level at which a chosen column gets more of its functions.
const DEEPER: f64 = 0.01;
/// A gain below this share of the score so far is not worth a column, however sure it is.
const NEGLIGIBLE: f64 = 0.001;
/// The candidates that a step checks before it gives up.
const CHECKED: usize = 32;
/// The functions that are searched for an interaction.
const PAIRED: usize = 16_384;
const LEVELS: usize = 15;
const CLASSES: usize = 31;

/// The outcome of [`select`].
#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    /// The chosen columns, the most useful first.
    pub chosen: Vec<usize>,
    /// How many of them gain more than noise would. The others only make up the number.
    pub significant: usize,
    /// For each column, the H-score that it adds to the other chosen columns.
    pub gains: Vec<f64>,
    /// For each column, its H-score by itself.
    pub alone: Vec<f64>,
    /// The pairs of chosen columns that help together.
    pub interactions: Vec<[usize; 2]>,
}

/// Chooses `count` columns or, by default, as many as gain more than noise would, and at least one.
///
/// # Complexity
/// `O(n p)` for each column chosen from `p`, and `O(n p²)` for each search for an interaction.
///
/// # Errors
/// [`Error::LengthMismatch`], or cancellation.
pub fn select(
    columns: &[Column],
    labelled: &Labelled,
    count: Option<NonZeroUsize>,
    control: &Control,
) -> Result<Selection, Error> {
    let rows = Column::common_len(&columns.iter().collect::<Vec<_>>())?;
    let count = count.map(NonZeroUsize::get);
    control.install(|| match labelled.rows.len() == rows {
        true => choose(columns, &labelled.target, count, PAIRED, control),
        false => {
            choose(&take_all(columns, &labelled.rows), &labelled.target, count, PAIRED, control)
        }
    })
}

/// Returns how strongly each column's two smoothest functions correlate with the target's, and what
/// noise would give.
pub(crate) fn relevance(columns: &[Column], target: &Target) -> Vec<[f64; 2]> {
    let (rows, target) = (target.rows(), functions_of(target));
    let of = |column: &Column| {
        let basis = Basis::of(column, LEVELS, &target);
        let own = basis.leading(if basis.ordered { 2 } else { usize::MAX });
        let moments = basis::products(own, &target, rows);
        [moments.norm_l2(), ((moments.nrows() * moments.ncols()) as f64 / rows as f64).sqrt()]
    };
    columns.par_iter().map(of).collect()
}

/// Does as [`select`], on columns that are as long as the target, with so many functions `paired`.
pub(crate) fn choose(
    columns: &[Column],
    target: &Target,
    count: Option<usize>,
    paired: usize,
    control: &Control,
) -> Result<Selection, Error> {
    let (rows, target) = (target.rows(), functions_of(target));
    let basis = |column| control.check().map(|()| Basis::of(column, LEVELS, &target));
    let bases: Vec<Basis> = columns.par_iter().map(basis).collect::<Result<_, _>>()?;
    let mut model = Model::new(&bases, &target, rows);
    let (whole, alone) = (model.noise().unexplained, best_gains(&model));
    let mut by_merit: Vec<usize> = (0..bases.len()).collect();
    by_merit.sort_by(|&a, &b| alone[b].1.total_cmp(&alone[a].1));

    let (most, mut interactions) = (count.unwrap_or(usize::MAX), None);
    let twins = LazyCell::new(|| twins::differences(columns, &bases, &by_merit, control.seed));
    // Going past the count lets a late pair displace weaker columns.
    while model.chosen().len() < most.saturating_mul(2).saturating_add(2) && !model.is_full() {
        control.check()?;
        let step = Step::new(&model, whole);
        let mut term = step.column().or_else(|| step.difference(&twins));
        if term.is_none() {
            let pairs = interactions
                .get_or_insert_with(|| Interactions::new(&model, &by_merit, paired, control.seed));
            term = step.pair(&pairs.shortlist(&model, control)?);
        }
        let Some(term) = term else { break };
        model.add(term);
    }

    let mut kept = Chosen::new(model.terms.clone(), &target, rows);
    kept.prune(model.noise(), (3.0 * FALSE_COLUMN / bases.len() as f64).min(0.1).ln(), most);
    if kept.terms.len() < model.terms.len() {
        model = Model::new(&bases, &target, rows);
        kept.terms.into_iter().for_each(|term| model.add(term));
    }
    let significant = model.chosen().len();
    while model.chosen().len() < count.unwrap_or(1).min(bases.len()) {
        control.check()?;
        model.add(filler(&model, &alone, whole));
    }

    let h_score = |explained: f64| explained.max(0.0) / 2.0;
    let mut gains: Vec<f64> = best_gains(&model).iter().map(|best| h_score(best.1)).collect();
    for (column, loss) in Chosen::new(model.terms.clone(), &target, rows).losses() {
        gains[column] = h_score(model.noise().excess(loss));
    }
    let mut chosen = model.chosen();
    chosen[..significant].sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
    let interactions = model.terms.iter().filter_map(|term| term.columns[..].try_into().ok());
    let (interactions, alone) = (interactions.collect(), alone.iter().map(|a| h_score(a.1)));
    Ok(Selection { chosen, significant, gains, alone: alone.collect(), interactions })
}

/// The search for the next term.
struct Step<'a> {
    model: &'a Model<'a>,
    noise: Noise,
    is_chosen: Vec<bool>,
    least_gain: f64,
}

impl<'a> Step<'a> {
    fn new(model: &'a Model<'a>, whole: f64) -> Self {
        let (noise, mut is_chosen) = (model.noise(), vec![false; model.bases.len()]);
        model.chosen().into_iter().for_each(|column| is_chosen[column] = true);
        Self { model, noise, is_chosen, least_gain: NEGLIGIBLE * (whole - noise.unexplained) }
    }

    /// Returns more functions of a chosen column, which a near-copy would otherwise supply, or
    /// else the best new column.
    fn column(&self) -> Option<Term> {
        let bases = self.model.bases;
        let ln_level = |column: usize| {
            let level = FALSE_COLUMN / bases.len() as f64;
            let level = if self.is_chosen[column] { DEEPER.max(level) } else { level };
            (level / bases[column].depths().count() as f64).ln()
        };
        let candidate = |column: usize| {
            let tested =
                self.model.gains(column).map(|(at, gain)| (self.noise.ln_p(gain), at, gain));
            let (ln_p, depth, gain) = tested.min_by(|a, b| a.0.total_cmp(&b.0))?;
            self.passes(gain, ln_level(column)).then_some((ln_p, column, depth))
        };
        let mut hopeful: Vec<_> = (0..bases.len()).into_par_iter().filter_map(candidate).collect();
        hopeful.sort_by(|a, b| {
            self.is_chosen[b.1].cmp(&self.is_chosen[a.1]).then(a.0.total_cmp(&b.0))
        });
        hopeful.into_iter().take(CHECKED).find_map(|(_, column, depth)| {
            self.checked(own_term(bases, column, depth), ln_level(column))
        })
    }

    /// Returns the difference of twins that the residual follows best.
    fn difference(&self, twins: &[Term]) -> Option<Term> {
        let Model { residual, rows, .. } = self.model;
        let merit = |term: &Term| basis::products(&term.functions, residual, *rows).norm_l2();
        let merits = twins.par_iter().map(|term| (merit(term), term));
        let (_, best) = merits.max_by(|a, b| a.0.total_cmp(&b.0))?;
        self.checked(best.clone(), (FALSE_PAIR / twins.len() as f64).ln())
    }

    /// Returns the best of the pairs that need the fewest new columns.
    fn pair(&self, shortlist: &[[usize; 2]]) -> Option<Term> {
        let (all, chosen) = (self.is_chosen.len() as f64, self.model.chosen().len() as f64);
        let pairs = [chosen * chosen / 2.0, chosen * all, all * all / 2.0];
        let new = |pair: &[usize; 2]| pair.iter().filter(|&&at| !self.is_chosen[at]).count();
        let mut shortlist = shortlist.to_vec();
        shortlist.sort_by_key(new);
        shortlist.iter().find_map(|pair| {
            let ln_level = (FALSE_PAIR / pairs[new(pair)]).ln();
            self.checked(interactions::term(self.model.bases, *pair), ln_level)
        })
    }

    fn checked(&self, term: Term, ln_level: f64) -> Option<Term> {
        self.passes(self.model.cautious_gain(&term.functions, self.noise), ln_level).then_some(term)
    }

    fn passes(&self, gain: Gain, ln_level: f64) -> bool {
        gain.explained > self.least_gain && self.noise.ln_p(gain) < ln_level
    }
}

/// Returns each column's best depth, and its gain there less what noise would give.
fn best_gains(model: &Model) -> Vec<(usize, f64)> {
    let noise = model.noise();
    let best = |column: usize| {
        let gains = model.gains(column).map(|(depth, gain)| (depth, noise.excess(gain)));
        gains.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, f64::NEG_INFINITY))
    };
    (0..model.bases.len()).into_par_iter().map(best).collect()
}

/// Returns a column to make up the number. No gain is clear by now, so a column's own score counts
/// too: one that repeats a useful column at least averages out its noise.
fn filler(model: &Model, alone: &[(usize, f64)], whole: f64) -> Term {
    let (is_full, gains) = (model.is_full(), best_gains(model));
    let weight = 0.5 * model.noise().unexplained / whole;
    let merit =
        |at: usize| if is_full { alone[at].1 } else { gains[at].1 + weight * alone[at].1.max(0.0) };
    let mut merits: Vec<Option<f64>> = (0..alone.len()).map(|at| Some(merit(at))).collect();
    model.chosen().into_iter().for_each(|at| merits[at] = None);
    let others = merits.iter().enumerate().rev().filter_map(|(at, merit)| Some((at, (*merit)?)));
    let (column, _) = others.max_by(|a, b| a.1.total_cmp(&b.1)).expect("a column is left");
    own_term(model.bases, column, if is_full { 0 } else { gains[column].0 })
}

fn own_term(bases: &[Basis], column: usize, depth: usize) -> Term {
    Term { columns: vec![column], functions: bases[column].leading(depth).to_vec() }
}

/// Returns the indicators of the classes, or a trend and a turn of a quantity's ranks.
fn functions_of(target: &Target) -> Vec<f32> {
    let basis = Basis::of(&target.column(), CLASSES, &[]);
    basis.leading(if basis.ordered { 2 } else { CLASSES }).to_vec()
}
