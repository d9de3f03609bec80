//! P-values of correlations: the textbook ones, except where a few rows can make the value.

use statrs::function::beta::checked_beta_reg;

use super::{Entry, Form, Null, two_by_two};
use crate::prepare::Ranked;

/// A skewness or excess kurtosis of the correlation, over permutations, that spoils a normal tail.
const MATTERS: f64 = 0.05;

/// A column, and the ascending score of each of its levels.
type Scored<'a> = (&'a Ranked, &'a [f64]);

/// Returns the two-sided p-value of the t test of `r`, or [`skewed_p_value`] if that is larger.
pub(crate) fn correlation_p_value(r: f64, x: Scored, y: Scored) -> f64 {
    let freedom = x.0.len() as f64 - 2.0;
    let t_test = checked_beta_reg(freedom / 2.0, 0.5, (1.0 - r) * (1.0 + r)).unwrap_or(1.0);
    skewed_p_value(r, x, y).map_or(t_test, |p| p.max(t_test))
}

/// Returns about the permutation p-value of the scores' correlation, `r`, if the textbook fails.
///
/// The t test is exact when either column is normal. It fails, by many orders of magnitude, when
/// both are clearly skewed or heavy-tailed and the rows are too few to average that out.
pub(crate) fn skewed_p_value(r: f64, x: Scored, y: Scored) -> Option<f64> {
    let n = x.0.len() as f64;
    let (a, b) = (Scores::new(x), Scores::new(y));
    // Three standard errors of a normal sample's skewness, and of its kurtosis.
    let abnormal = |s: &Scores| {
        s.skewness.abs() > 3.0 * (6.0 / (n + 6.0)).sqrt() || s.kurtosis > 3.0 * (24.0 / n).sqrt()
    };
    let spoiled = (a.skewness * b.skewness).abs() / n.sqrt() > MATTERS
        || a.kurtosis * b.kurtosis / n > MATTERS;
    if !(abnormal(&a) && abnormal(&b) && spoiled) {
        return None;
    }
    let ln_p = match (&x.0.starts[..], &y.0.starts[..]) {
        (&[_, x_low, rows], &[_, y_low, _]) => two_by_two(rows, x_low, y_low, r),
        _ => Null::new(&a.form(x.0), &b.form(y.0)).ln_p_value(r * r),
    };
    Some(ln_p.exp())
}

/// Each level's score, centred and scaled so that the rows make a unit vector.
struct Scores {
    unit: Vec<f64>,
    skewness: f64,
    /// Beyond that of a normal column.
    kurtosis: f64,
}

impl Scores {
    fn new((column, scores): Scored) -> Self {
        let n = column.len() as f64;
        let sum = |values: &[f64], term: fn(f64) -> f64| -> f64 {
            column.counts().zip(values).map(|(count, &value)| f64::from(count) * term(value)).sum()
        };
        let mean = sum(scores, |v| v) / n;
        let mut unit: Vec<f64> = scores.iter().map(|score| score - mean).collect();
        let scale = sum(&unit, |v| v * v).sqrt().recip();
        unit.iter_mut().for_each(|value| *value *= scale);
        Self {
            skewness: sum(&unit, |v| v.powi(3)) * n.sqrt(),
            kurtosis: sum(&unit, |v| v.powi(4)) * n - 3.0,
            unit,
        }
    }

    /// Describes the projection on the unit vector, for which `r²` is a quadratic statistic.
    fn form(&self, column: &Ranked) -> Form {
        let entry = |(rows, v): (u32, &f64)| Entry {
            rows: rows.into(),
            diagonal: v * v,
            row_squares: v * v,
        };
        let entries: Vec<Entry> = column.counts().zip(&self.unit).map(entry).collect();
        let cubes = self.skewness.powi(2) / column.len() as f64;
        Form::new(&entries, cubes, cubes, 1.0)
    }
}
