//! What is known about a set of rows besides the pair: other columns, clusters and time.

use std::sync::OnceLock;

use statrs::distribution::{ContinuousCDF, Normal};

use super::design::{Design, Detail, dot};
use super::residuals::Residuals;
use super::whiten::whiten;
use crate::engine::{Kernel, Reuse};
use crate::hgr::Hgr;
use crate::prepare::Ranked;

/// Fewer clusters than this say little on their own, so with a time each is taken as a series.
const MANY_CLUSTERS: usize = 30;
/// Fewer clusters than this do not show what an occasion does to all of them.
const CLUSTERS_FOR_OCCASIONS: usize = 8;
/// What is left of a rank that the given columns fix is only the steps of its bins.
const LEAST_VARIANCE: f64 = 1e-4;

/// Rows in order of cluster, then time, with no gap in those or in the given columns.
pub(crate) struct Frame {
    rows: usize,
    given: Vec<Ranked>,
    cluster: Option<Ranked>,
    /// Each row's time or, with clusters and no time, its place in its cluster.
    occasion: Option<Ranked>,
    timed: bool,
    /// The first row of each run of rows that is independent of the others, and last `rows`.
    pub(super) units: Vec<usize>,
    /// The same for each series, if the rows are taken as series.
    series: Option<Vec<usize>>,
    /// The regressions without the occasion, and with it.
    fits: [OnceLock<Fit>; 2],
}

/// What is taken out of a column.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Removed {
    Given,
    /// Also the mean of each occasion over the clusters.
    Occasion,
    /// Also what the column's own past predicts.
    Past,
}

struct Fit {
    design: Design,
    /// With several columns: a plain sum of their effects.
    additive: Option<Design>,
}

impl Frame {
    pub fn new(
        rows: usize,
        given: Vec<Ranked>,
        cluster: Option<Ranked>,
        time: Option<Ranked>,
    ) -> Self {
        let timed = time.is_some();
        let places = |cluster: &Ranked| {
            let places = cluster.counts().flat_map(|count| (0..count).map(f64::from));
            Ranked::from_numbers(&places.collect::<Vec<_>>())
        };
        let occasion = time.or_else(|| cluster.as_ref().map(places));
        Self::from_parts(rows, given, cluster, occasion, timed)
    }

    /// Returns the frame of some of the rows, which must be in order.
    pub fn take(&self, rows: &[u32]) -> Self {
        let take = |column: &Ranked| column.take(rows);
        let (cluster, occasion) =
            (self.cluster.as_ref().map(take), self.occasion.as_ref().map(take));
        Self::from_parts(
            rows.len(),
            self.given.iter().map(take).collect(),
            cluster,
            occasion,
            self.timed,
        )
    }

    fn from_parts(
        rows: usize,
        given: Vec<Ranked>,
        cluster: Option<Ranked>,
        occasion: Option<Ranked>,
        timed: bool,
    ) -> Self {
        let clusters: Option<Vec<usize>> =
            cluster.as_ref().map(|column| column.starts.iter().map(|&row| row as usize).collect());
        let (units, series) = match (clusters, &occasion) {
            (Some(clusters), _) if !timed || clusters.len() > MANY_CLUSTERS => (clusters, None),
            (clusters, Some(time)) => {
                let series = clusters.unwrap_or_else(|| vec![0, rows]);
                (stretches(&series, &time.levels), Some(series))
            }
            _ => ((0..=rows).collect(), None),
        };
        Self { rows, given, cluster, occasion, timed, units, series, fits: Default::default() }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn has_given(&self) -> bool {
        !self.given.is_empty()
    }

    pub fn has_dependent_rows(&self) -> bool {
        self.occasion.is_some()
    }

    /// Returns what to take out of two columns before testing them, if they are `free` of the
    /// occasion.
    pub fn removed_for_test(&self, free: impl FnOnce() -> bool) -> Removed {
        let clusters = self.cluster.as_ref().map_or(0, Ranked::distinct);
        match self.series {
            Some(_) => Removed::Past,
            None if (CLUSTERS_FOR_OCCASIONS..self.rows).contains(&clusters) && free() => {
                Removed::Occasion
            }
            None => Removed::Given,
        }
    }

    /// Returns the column's functions, less what is `removed`.
    pub fn residuals(&self, hgr: &Hgr, column: &Ranked, removed: Removed) -> Residuals {
        let mut functions = hgr.summarise(column, Reuse::Once).functions();
        let fit = self.fit(removed == Removed::Occasion);
        let mut parameters = fit.design.parameters();
        if let Some(additive) = fit.additive.as_ref().filter(|_| !column.is_nominal()) {
            let along = self.along_prediction(additive, column);
            functions.iter_mut().for_each(|function| along.remove(function));
            parameters += along.parameters() - 1;
        }
        let mut kept = Vec::new();
        for (slot, function) in functions.iter_mut().enumerate() {
            fit.design.remove(function);
            let steepness = if column.is_nominal() { 1.0 } else { (slot + 1).pow(2) as f64 };
            kept.push(dot(function, function) / self.rows as f64 / steepness);
        }
        let is_fixed = !column.is_nominal() && kept[0] < LEAST_VARIANCE;
        for (function, &kept) in functions.iter_mut().zip(&kept) {
            match &self.series {
                _ if is_fixed || kept < LEAST_VARIANCE => function.fill(0.0),
                Some(series) if removed == Removed::Past => whiten(function, series),
                _ => {}
            }
        }
        Residuals::new(functions, column.is_nominal(), kept[0], parameters, &self.units)
    }

    /// Returns the factor by which fitting shrinks the spread of the clusters' totals.
    pub(super) fn cluster_shrinkage(&self) -> f64 {
        if self.independent_rows() == self.rows {
            return 1.0;
        }
        let clusters = self.independent_rows() as f64;
        clusters / (clusters - (self.fit(false).design.parameters() as f64).min(clusters / 2.0))
    }

    fn independent_rows(&self) -> usize {
        if self.series.is_some() { self.rows } else { self.units.len() - 1 }
    }

    fn fit(&self, with_occasion: bool) -> &Fit {
        self.fits[usize::from(with_occasion)].get_or_init(|| {
            let occasion = self.occasion.iter().filter(|_| with_occasion);
            let columns: Vec<&Ranked> = self.given.iter().chain(occasion).collect();
            let detail = Detail::for_rows(self.independent_rows(), columns.len());
            let plain = Detail { knots: (detail.knots / 2).max(2), interactions: 0 };
            let several = columns.len() > 1 && columns.iter().any(|column| !column.categorical);
            Fit {
                design: Design::new(&columns, self.rows, detail),
                additive: several.then(|| Design::new(&columns, self.rows, plain)),
            }
        })
    }

    /// Returns a regression on the column's own prediction. Where a column is a sum of several
    /// effects, its rank and cosines are not, but they are functions of that sum.
    fn along_prediction(&self, additive: &Design, column: &Ranked) -> Design {
        let score = |rank: f64| Normal::standard().inverse_cdf(0.5 + rank / self.rows as f64);
        let mut fitted =
            column.by_row(&Vec::from_iter(column.centred_ranks().into_iter().map(score)));
        let mut residuals = fitted.clone();
        additive.remove(&mut residuals);
        // Rounded, so that equal predictions tie.
        fitted.iter_mut().zip(residuals).for_each(|(f, rest)| *f = ((*f - rest) * 1e8).round());
        let detail = Detail::for_rows(self.independent_rows(), 2);
        Design::new(&[&Ranked::from_numbers(&fitted)], self.rows, detail)
    }
}

/// Cuts each series into short stretches, never between two rows of the same time. They absorb
/// whatever dependence an autoregression leaves.
fn stretches(series: &[usize], times: &[u32]) -> Vec<usize> {
    let length = ((times.len() as f64).cbrt() / 2.0).ceil() as usize;
    let mut starts = Vec::new();
    for span in series.windows(2) {
        starts.push(span[0]);
        for row in span[0] + 1..span[1] {
            if row - starts[starts.len() - 1] >= length && times[row] != times[row - 1] {
                starts.push(row);
            }
        }
    }
    starts.push(times.len());
    starts
}
