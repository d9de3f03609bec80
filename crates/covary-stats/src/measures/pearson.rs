//! Pearson's correlation. It works on the values as given, since it needs no sort.

use std::borrow::Cow;

use crate::column::label_order;
use crate::engine::{Method, correlation_matrix, prepare_pair};
use crate::null::{correlation_p_value, least_p_value};
use crate::prepare::Prepared;
use crate::simd::{Isa, sum_terms};
use crate::{Column, Control, Error, Test, Values};

pub(crate) struct Pearson {
    pub isa: Isa,
}

impl Method for Pearson {
    fn measure(&self, x: &Column, y: &Column, _: &Control) -> Result<Option<f64>, Error> {
        Ok(self.pair(x, y))
    }

    fn test(&self, x: &Column, y: &Column, control: &Control) -> Result<Test, Error> {
        let pair = prepare_pair(x, y, control)?;
        let statistic = self.pair(x, y);
        let (x, y) = (pair[0].beside(&pair[1]), pair[1].beside(&pair[0]));
        let p_value = statistic.map(|r| {
            let p = correlation_p_value(r, (&x, &x.scaled_values()), (&y, &y.scaled_values()));
            p.max(least_p_value(&x, &y))
        });
        Ok(Test { statistic, p_value, n: x.len() })
    }

    fn matrix(&self, columns: &[&Column], control: &Control) -> Result<Vec<f64>, Error> {
        let numbers: Vec<_> = columns.iter().map(|column| as_numbers(column, |_| true)).collect();
        let numbers: Vec<_> = numbers.iter().map(Option::as_deref).collect();
        let rows = columns.first().map_or(0, |column| column.len());
        correlation_matrix(&numbers, rows, self.isa, control, |x, y, ()| {
            self.pair(columns[x], columns[y])
        })
    }

    fn listed(
        &self,
        columns: &[&Column],
        _: &[Prepared],
        pairs: &[(usize, usize)],
        control: &Control,
    ) -> Result<Vec<Option<f64>>, Error> {
        let rows = columns.first().map_or(0, |column| column.len());
        control.stage(pairs.len(), rows / 8, |(), at| {
            self.pair(columns[pairs[at].0], columns[pairs[at].1])
        })
    }
}

impl Pearson {
    fn pair(&self, x: &Column, y: &Column) -> Option<f64> {
        let (x, y) = (as_numbers(x, |row| y.has(row))?, as_numbers(y, |row| x.has(row))?);
        self.one_pass(&x, &y).or_else(|| self.rescaled(&x, &y))
    }

    /// Sums about the first complete row, and gives up if that would lose precision.
    fn one_pass(&self, x: &[f64], y: &[f64]) -> Option<f64> {
        let complete = |x: f64, y: f64| (x.abs() <= f64::MAX) & (y.abs() <= f64::MAX);
        let (&x0, &y0) = x.iter().zip(y).find(|(x, y)| complete(**x, **y))?;
        let terms = |x: f64, y: f64| [x, y, x * x, y * y, x * y];
        let mut n = x.len() as f64;
        let mut sums = self.isa.run(
            #[inline(always)]
            || sum_terms(x, y, |x, y| terms(x - x0, y - y0)),
        );
        // A gap spoils the sums. Looking for gaps only then halves the cost of the usual case.
        if !complete(sums[0], sums[1]) {
            n = x.iter().zip(y).filter(|(x, y)| complete(**x, **y)).count() as f64;
            sums = self.isa.run(
                #[inline(always)]
                || {
                    sum_terms(x, y, |x, y| {
                        let mask = u64::from(complete(x, y)).wrapping_neg();
                        let kept = |value: f64| f64::from_bits(value.to_bits() & mask);
                        terms(kept(x - x0), kept(y - y0))
                    })
                },
            );
        }
        let [sx, sy, xx, yy, xy] = sums;
        let (x_spread, y_spread) = (xx - sx * sx / n, yy - sy * sy / n);
        let sound = |spread: f64, squares: f64| {
            spread > 1e-3 * squares && (1e-140..1e140).contains(&spread)
        };
        (sound(x_spread, xx) && sound(y_spread, yy))
            .then(|| ((xy - sx * sy / n) / (x_spread * y_spread).sqrt()).clamp(-1.0, 1.0))
    }

    /// Scales and centres the complete rows first, which holds for any offset and magnitude.
    fn rescaled(&self, x: &[f64], y: &[f64]) -> Option<f64> {
        let complete = x.iter().zip(y).filter(|(x, y)| x.is_finite() && y.is_finite());
        let (mut x, mut y): (Vec<f64>, Vec<f64>) = complete.unzip();
        for values in [&mut x, &mut y] {
            let (low, high) =
                values.iter().fold((f64::MAX, f64::MIN), |(l, h), &v| (l.min(v), h.max(v)));
            if low >= high {
                return None;
            }
            // Halving keeps the difference of two huge values finite.
            let half = if (high - low).is_finite() { 1.0 } else { 0.5 };
            values
                .iter_mut()
                .for_each(|v| *v = (*v * half - low * half) / (high * half - low * half));
            let mean = values.iter().sum::<f64>() / values.len() as f64;
            values.iter_mut().for_each(|value| *value -= mean);
        }
        let [xx, yy, xy] = sum_terms(&x, &y, |x, y| [x * x, y * y, x * y]);
        Some((xy / (xx * yy).sqrt()).clamp(-1.0, 1.0))
    }
}

/// Returns a column's numbers, or its levels as 0 and 1 if the `wanted` rows hold at most two.
fn as_numbers<'a>(column: &'a Column, wanted: impl Fn(usize) -> bool) -> Option<Cow<'a, [f64]>> {
    let categories = match &column.values {
        Values::Numeric(numbers) => return Some(Cow::Borrowed(&numbers.offsets)),
        Values::Categorical(categories) => categories,
    };
    let mut seen = Vec::new();
    for (row, &code) in categories.codes.iter().enumerate() {
        if !seen.contains(&code) && column.has(row) && wanted(row) {
            seen.push(code);
            if seen.len() > 2 {
                return None;
            }
        }
    }
    seen.sort_by_key(|&code| label_order(&categories.levels[code as usize]));
    let number = |code| seen.iter().position(|seen| seen == code).map_or(f64::NAN, |at| at as f64);
    Some(categories.codes.iter().map(number).collect())
}
