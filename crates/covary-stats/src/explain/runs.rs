//! Columns that run in series or in blocks down the table, whose rows are then not independent.

use std::sync::OnceLock;

use super::sketch::rank;
use super::{Explainer, Explanation};
use crate::adjust::{Design, Detail, dot};
use crate::{Finding, Unit, Values};

/// The first rows, which are all that is looked at.
const WINDOW: usize = 1 << 14;
/// A column runs if neighbouring rows correlate at least so much.
const LEAST_CORRELATION: f64 = 0.15;
/// Two columns whose correlations multiply to this make a p-value wrong by orders of magnitude.
const SEVERE: f64 = 0.5;
/// Milder runs go unsaid if the finding would keep a p-value below `e` to this power.
const LN_BEYOND_DOUBT: f64 = -14.0;
/// A table may be sorted by a column of up to this many levels; more are taken for clusters.
const FEW_LEVELS: usize = 5;
const MOST_CLUSTER_COLUMNS: usize = 8;

pub(super) struct Runs<'a> {
    table: &'a Explainer<'a>,
    rows: usize,
    order: OnceLock<Order>,
    profiles: Vec<OnceLock<Option<Profile>>>,
}

/// How the table is laid out.
struct Order {
    /// The columns that it is sorted by.
    keys: Vec<usize>,
    /// The columns that may name clusters, the likeliest first.
    clusters: Vec<usize>,
}

/// How one column runs.
struct Profile {
    /// Its autocorrelation at lags 1, 2, 4 and so on, while that lasts.
    correlations: Vec<f64>,
    /// For each of [`Order::clusters`], whether it jumps where that column changes.
    jumps: Vec<bool>,
}

impl<'a> Runs<'a> {
    pub fn new(table: &'a Explainer<'a>) -> Self {
        let rows = table.columns.first().map_or(0, |column| column.len()).min(WINDOW);
        let profiles = table.columns.iter().map(|_| OnceLock::new()).collect();
        Self { table, rows, order: OnceLock::new(), profiles }
    }

    pub fn explain(&self, finding: &Finding) -> Option<Explanation> {
        let profile = |column: usize| self.profiles[column].get_or_init(|| self.profile(column));
        let (x, y) = (profile(finding.x).as_ref()?, profile(finding.y).as_ref()?);
        // Bartlett's factor for the variance of a correlation, each lag standing for those up to
        // the next. The strength gives the size of a p-value that is too small to store.
        let products = x.correlations.iter().zip(&y.correlations).map(|(x, y)| x * y);
        let inflation = (0..).zip(products).fold(1.0, |sum, (k, p)| sum + 2f64.powi(k + 1) * p);
        let ln_p = finding
            .p_value
            .ln()
            .max(-745f64.max(finding.n as f64 * finding.strength.powi(2) / 2.0));
        if x.correlations[0] * y.correlations[0] < SEVERE && ln_p / inflation < LN_BEYOND_DOUBT {
            return None;
        }
        let order = self.order();
        let pair = [finding.x, finding.y];
        let ranked = |column: usize| &self.table.prepared[column].ranked;
        // A number that rises with one of the pair measures something, and names nothing.
        let is_name = |cluster: usize| {
            let measures = |&own: &usize| {
                !ranked(own).is_nominal() && self.table.likeness([own, cluster]) > 0.5
            };
            ranked(cluster).categorical || !pair.iter().any(measures)
        };
        let mut clusters = order.clusters.iter().enumerate();
        Some(
            match clusters.find(|&(at, &cluster)| x.jumps[at] && y.jumps[at] && is_name(cluster)) {
                Some((_, &cluster)) => Explanation::Blocks { cluster },
                // Rows that are sorted by a few levels are often sorted by a few more within them.
                None if pair.iter().all(|&own| ranked(own).distinct() <= FEW_LEVELS)
                    && pair.iter().any(|own| order.keys.contains(own)) =>
                {
                    return None;
                }
                None => {
                    let is_fine = |&key: &usize| ranked(key).distinct() * 2 > finding.n;
                    let keys = || order.keys.iter().copied();
                    let time = keys().find(|&key| self.is_time(key)).or(keys().find(is_fine));
                    Explanation::Series { time }
                }
            },
        )
    }

    fn profile(&self, column: usize) -> Option<Profile> {
        let prepared = &self.table.prepared[column];
        let rows: Vec<u32> = (0..self.rows as u32).filter(|&row| prepared.has(row)).collect();
        let least = LEAST_CORRELATION.max(3.0 / (rows.len() as f64).sqrt());
        let views = self.views(column, &rows).into_iter();
        let (first, mut view) =
            views.map(|view| (correlation(&view, 1), view)).max_by(|a, b| a.0.total_cmp(&b.0))?;
        if first < least {
            return None;
        }
        let lags = (0..).map(|k| 1 << k).take_while(|lag| 4 * lag <= rows.len());
        let correlations = lags.map(|lag| correlation(&view, lag)).take_while(|&c| c > 0.0);
        let correlations: Vec<f64> = correlations.collect();
        let order = self.order();
        let jumps =
            order.clusters.iter().map(|&cluster| self.jumps(&view, &rows, cluster)).collect();

        // Sorting independent rows by one column makes all that depend on it run. Time is no such
        // column, and for any other the run must outlast a smooth fit.
        let sorted_by = |key: &usize| rows.iter().all(|&row| self.table.prepared[*key].has(row));
        let keys: Vec<usize> = order.keys.iter().copied().filter(sorted_by).take(2).collect();
        if !(keys.is_empty() || order.keys.iter().any(|&key| key == column || self.is_time(key))) {
            let keys = Vec::from_iter(keys.iter().map(|&key| self.table.prepared[key].take(&rows)));
            let distinct = keys.iter().map(|key| key.distinct()).max().unwrap_or(0);
            let knots = (rows.len() / 20).min(distinct / 8).clamp(FEW_LEVELS, 48);
            let detail = Detail { knots, interactions: 0 };
            let design = Design::new(&Vec::from_iter(&keys), rows.len(), detail);
            let before = squares(&view);
            view.iter_mut().for_each(|function| design.remove(function));
            if squares(&view) < 1e-3 * before
                || correlation(&view, 1) < LEAST_CORRELATION.max(0.45 * first)
            {
                return None;
            }
        }
        (!correlations.is_empty()).then_some(Profile { correlations, jumps })
    }

    /// Returns some sets of centred functions of the column: its commonest levels; or its rank,
    /// and its distance from the median, which runs when its spread does.
    fn views(&self, column: usize, rows: &[u32]) -> Vec<Vec<Vec<f64>>> {
        let centred = |value: &dyn Fn(u32) -> f64| {
            let values: Vec<f64> = rows.iter().map(|&row| value(row)).collect();
            let mean = values.iter().sum::<f64>() / rows.len() as f64;
            values.into_iter().map(|value| value - mean).collect::<Vec<_>>()
        };
        let prepared = &self.table.prepared[column];
        if !prepared.ranked.is_nominal() {
            let ranks = centred(&|row| rank(prepared, row));
            return vec![vec![centred(&|row| rank(prepared, row).abs())], vec![ranks]];
        }
        // Levels share eight indicators, so that each counts however many there are.
        let levels = prepared.aligned_levels();
        let indicator =
            |of: u32| centred(&|row| f64::from(u8::from(levels[row as usize] % 8 == of)));
        vec![(0..prepared.ranked.distinct().min(8) as u32).map(indicator).collect()]
    }

    /// Returns whether the steps between rows are clearly larger where `cluster` changes.
    fn jumps(&self, view: &[Vec<f64>], rows: &[u32], cluster: usize) -> bool {
        let levels = self.table.prepared[cluster].aligned_levels();
        let mut steps = [[0.0; 2]; 2];
        for (at, rows) in rows.windows(2).enumerate() {
            let [count, sum] =
                &mut steps[usize::from(levels[rows[0] as usize] != levels[rows[1] as usize])];
            *count += 1.0;
            *sum += view.iter().map(|values| (values[at + 1] - values[at]).powi(2)).sum::<f64>();
        }
        let [[inside, within], [edges, across]] = steps;
        across / edges > within / inside * (1.15 + 2.0 / f64::sqrt(edges))
    }

    fn order(&self) -> &Order {
        self.order.get_or_init(|| {
            let (mut keys, mut clusters) = (Vec::new(), Vec::new());
            for (at, column) in self.table.prepared[..self.table.plain_columns()].iter().enumerate()
            {
                let steps = |levels: &[u32]| {
                    let count =
                        |step: fn(&[u32]) -> bool| levels.windows(2).filter(|s| step(s)).count();
                    (count(|step| step[0] < step[1]), count(|step| step[0] > step[1]))
                };
                let ((rises, falls), ranked) = (steps(column.aligned_levels()), &column.ranked);
                let runs = rises + falls + 1;
                let is_few = ranked.distinct() <= FEW_LEVELS;
                let is_key = match is_few {
                    true => runs <= 2 * ranked.distinct(),
                    false => !ranked.categorical && 50 * rises.min(falls) < runs,
                };
                keys.extend(is_key.then_some(at));
                let is_spread = || 3 * ranked.counts().max().unwrap_or(0) as usize <= ranked.len();
                let may_name = ranked.categorical || 2 * runs <= 3 * ranked.distinct();
                if !is_few
                    && 2 * runs <= ranked.len()
                    && may_name
                    && !self.is_time(at)
                    && is_spread()
                {
                    clusters.push((runs as f64 / ranked.distinct() as f64, at));
                }
            }
            // A column that names clusters has each of its values in one run.
            clusters.sort_by(|a, b| a.0.total_cmp(&b.0));
            let clusters = clusters.iter().take(MOST_CLUSTER_COLUMNS).map(|&(_, at)| at);
            Order { keys, clusters: clusters.collect() }
        })
    }

    fn is_time(&self, column: usize) -> bool {
        let values = &self.table.columns[column].values;
        matches!(values, Values::Numeric(numbers) if numbers.unit == Unit::Timestamp)
    }
}

fn squares(view: &[Vec<f64>]) -> f64 {
    view.iter().map(|values| dot(values, values)).sum()
}

fn correlation(view: &[Vec<f64>], lag: usize) -> f64 {
    let long = view.iter().filter(|values| values.len() > lag);
    let products = long.map(|values| dot(&values[lag..], &values[..values.len() - lag]));
    // The floor keeps the rounding error of a constant from counting.
    products.sum::<f64>() / squares(view).max(1e-9)
}
