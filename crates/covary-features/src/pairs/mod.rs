//! Features from regressions of one column on another: AutoLearn (Kaul, Maheshwary and Pudi, 2017),
//! with its own gate or another.

mod active;
mod candidates;
mod gate;
mod kernel;
mod label;
mod lasso;
mod pool;
pub(crate) mod regression;
mod stability;
#[cfg(test)]
mod tests;

use candidates::Candidate;
use covary_stats::{Column, Control, Error};
pub(crate) use gate::ByDcor;
pub use gate::{Gate, Shuffled};
pub use label::{LabelledPair, LabelledPairs, label_pairs};
use pool::{Input, Pool, information};
use rayon::prelude::*;
pub use regression::Regression;
use regression::{Curve, Part, Regressor};
use serde::{Deserialize, Serialize};

use crate::plan::Kind;
use crate::rows::{pick, rng, sample, standardise};
use crate::{Feature, Fitted, Plan, Target};

/// Features are chosen on a sample of this many rows, and then fitted on all.
const MOST_ROWS: usize = 5000;
/// The candidates' values that are held at once: 256 MiB.
const MOST_CELLS: usize = 1 << 26;
/// A feature is stable if more than this share of the resamples use it.
const STABLE_ABOVE: f64 = 0.1;

/// Fitted forecasts and residuals.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct PairFeatures {
    inputs: Vec<Input>,
    features: Vec<PairFeature>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct PairFeature {
    /// Positions among the inputs.
    x: usize,
    y: usize,
    part: Part,
    curve: Curve,
}

/// Keeps the informative columns, regresses the pairs that `gate` passes, and keeps the features
/// that are stable and informative. A feature's score is its stability.
pub(crate) fn fit(
    columns: &[Column],
    target: &Target,
    gate: &dyn Gate,
    control: &Control,
) -> Result<Fitted, Error> {
    let rows = sample(target.rows(), MOST_ROWS, &mut rng(control.seed, 0));
    let sampled_target = target.take(&rows);
    let pool = Pool::new(columns, &rows, &sampled_target, control)?;
    let sampled: Vec<Vec<f64>> = pool.columns.iter().map(|column| pick(column, &rows)).collect();
    let chosen = choose(&sampled, &pool.pairs(), &sampled_target, gate, control)?;
    if chosen.is_empty() {
        return Ok(Fitted::default());
    }

    let refit = |&(Candidate { x, y, regression, part }, _): &(Candidate, f64)| {
        control.check()?;
        let regressor = Regressor::new(&pool.columns[x]);
        let curve = regressor.fit(regression, &pool.columns[y]);
        let values = regressor.feature(&curve, part, &pool.columns[y]);
        Ok((PairFeature { x, y, part, curve }, values))
    };
    let (features, values) = chosen.par_iter().map(refit).collect::<Result<_, Error>>()?;
    let describe = |&(Candidate { x, y, part, .. }, score): &(Candidate, f64)| {
        let used = if part == Part::Forecast { &[x][..] } else { &[x, y] };
        let sources = used.iter().map(|&at| columns[pool.inputs[at].source].name.clone()).collect();
        let [x, y] = [x, y].map(|at| pool.inputs[at].name(columns));
        Feature { name: format!("{}({y} ~ {x})", part.name()), sources, score }
    };
    let described: Vec<Feature> = chosen.iter().map(describe).collect();
    let mut plan = Plan::default();
    plan.push(Kind::Pairs(PairFeatures { inputs: pool.inputs, features }), described);
    Ok(Fitted { plan, values })
}

impl PairFeatures {
    /// Returns the number of features, or `None` if one lacks an input.
    pub fn width(&self) -> Option<usize> {
        let known = |feature: &PairFeature| feature.x.max(feature.y) < self.inputs.len();
        self.features.iter().all(known).then_some(self.features.len())
    }

    pub fn apply(&self, columns: &[Column], control: &Control) -> Result<Vec<Vec<f64>>, Error> {
        let encoded: Vec<_> =
            self.inputs.iter().map(|i| i.read(columns)).collect::<Result<_, _>>()?;
        let compute = |PairFeature { x, y, part, curve }: &PairFeature| {
            control.check()?;
            Ok(Regressor::new(&encoded[*x]).feature(curve, *part, &encoded[*y]))
        };
        control.install(|| self.features.par_iter().map(compute).collect())
    }
}

/// Returns the candidates to keep, each with its stability, the most stable first.
fn choose(
    columns: &[Vec<f64>],
    pairs: &[[usize; 2]],
    target: &Target,
    gate: &dyn Gate,
    control: &Control,
) -> Result<Vec<(Candidate, f64)>, Error> {
    let mut all = Vec::new();
    for (&[x, y], choice) in pairs.iter().zip(gate.choose(columns, pairs, control)?) {
        if let Some(regression) = choice {
            all.extend(Part::BOTH.map(|part| Candidate { x, y, regression, part }));
        }
    }
    if all.is_empty() {
        return Ok(Vec::new());
    }
    // As published, the lasso takes the numbers of the classes as its response.
    let mut response = target.numbers();
    standardise(&mut response);
    let (held, design) = candidates::design(columns, &all, &response, MOST_CELLS, control)?;
    let scores = stability::scores(&design, &response, control)?;

    let stable: Vec<usize> = (0..held.len()).filter(|&at| scores[at] > STABLE_ABOVE).collect();
    let widened = |at: usize| design.column(at).iter().map(|&v| v.into()).collect::<Vec<f64>>();
    let values = stable.par_iter().map(|&at| Column::numeric("", widened(at)));
    let gains = information(values, target, control)?;
    let informative = stable.into_iter().zip(gains).filter(|(_, gain)| *gain > 0.0);
    let mut chosen: Vec<_> = informative.map(|(at, _)| (held[at], scores[at])).collect();
    chosen.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(chosen)
}
