//! Regressions of one standardised column on another, and the two features that each gives.

use std::cell::OnceCell;

use covary_stats::Isa;
use serde::{Deserialize, Serialize};

use super::kernel::{Bumps, KernelRidge, Weights};
use crate::rows::{dot, sum_over};

/// A way to regress one standardised column on another. Both have a penalty of 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Regression {
    /// A straight line.
    Ridge,
    /// A curve, with the kernel `exp(-(x - x')²)`.
    KernelRidge,
}

/// What a feature takes from a regression of y on x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Part {
    /// The fitted value.
    Forecast,
    /// y less the fitted value.
    Residual,
}

/// A fitted regression.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Curve {
    Line { slope: f64, intercept: f64 },
    Bumps(Weights),
}

/// One x, with the work that all regressions on it share.
pub(crate) struct Regressor<'a> {
    x: &'a [f64],
    factorised: OnceCell<KernelRidge>,
    bumps: OnceCell<Bumps>,
}

impl Part {
    pub const BOTH: [Self; 2] = [Self::Forecast, Self::Residual];

    pub fn name(self) -> &'static str {
        match self {
            Self::Forecast => "forecast",
            Self::Residual => "residual",
        }
    }
}

impl<'a> Regressor<'a> {
    pub fn new(x: &'a [f64]) -> Self {
        Self { x, factorised: OnceCell::new(), bumps: OnceCell::new() }
    }

    pub fn fit(&self, regression: Regression, y: &[f64]) -> Curve {
        let (x, isa) = (self.x, Isa::best());
        match regression {
            Regression::Ridge => {
                let rows = x.len().max(1) as f64;
                let [mean_x, mean_y] = [x, y].map(|v| sum_over(v, v, |value, _| value) / rows);
                let spread = dot(x, x) - rows * mean_x * mean_x;
                let slope = (dot(x, y) - rows * mean_x * mean_y) / (spread + 1.0);
                Curve::Line { slope, intercept: mean_y - slope * mean_x }
            }
            Regression::KernelRidge => {
                let factorised = self.factorised.get_or_init(|| {
                    isa.run(
                        #[inline(always)]
                        || KernelRidge::new(x),
                    )
                });
                Curve::Bumps(isa.run(
                    #[inline(always)]
                    || factorised.fit(y),
                ))
            }
        }
    }

    /// Returns a feature at this x, which need not be the one that `curve` was fitted on.
    pub fn feature(&self, curve: &Curve, part: Part, y: &[f64]) -> Vec<f64> {
        let mut values = self.x.to_vec();
        match curve {
            Curve::Line { slope, intercept } => {
                values.iter_mut().for_each(|value| *value = intercept + slope * *value);
            }
            Curve::Bumps(weights) => {
                let known = self.factorised.get().map(|factorised| &factorised.bumps);
                let bumps = known.unwrap_or_else(|| self.bumps.get_or_init(|| Bumps::at(self.x)));
                Isa::best().run(
                    #[inline(always)]
                    || bumps.forecast(weights, &mut values),
                );
            }
        }
        if part == Part::Residual {
            values.iter_mut().zip(y).for_each(|(value, y)| *value = y - *value);
        }
        values
    }
}
