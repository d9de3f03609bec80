//! Fitted functions of one column, for use on new values.

use serde::{Deserialize, Serialize};

use super::axis::weights;
use crate::{Column, Error, Values};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Transform {
    pub domain: Domain,
    /// Each function's value at each point.
    pub functions: Vec<Vec<f64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Domain {
    /// The points' ascending offsets from the origin.
    Numbers { origin: i128, points: Vec<f64> },
    /// Each label, ascending, with its point.
    Levels(Vec<(String, usize)>),
}

impl Transform {
    pub fn apply(&self, column: &Column) -> Result<Vec<f64>, Error> {
        let mut values = Vec::with_capacity(column.len() * self.functions.len());
        let mut push = |row: usize, place: Option<(usize, f64)>| {
            values.extend(self.functions.iter().map(|function| {
                let term = |(point, weight): (usize, f64)| {
                    function.get(point).map_or(f64::NAN, |value| value * weight)
                };
                if column.has(row) {
                    place.map_or(0.0, |place| weights(place).map(term).sum())
                } else {
                    f64::NAN
                }
            }));
        };
        match (&self.domain, &column.values) {
            (Domain::Numbers { origin, points }, Values::Numeric(numbers)) => {
                let shift = numbers.origin.saturating_sub(*origin) as f64;
                for (row, offset) in numbers.offsets.iter().enumerate() {
                    push(row, Some(locate(points, offset + shift)));
                }
            }
            (Domain::Levels(known), Values::Categorical(categories)) => {
                let find =
                    |label: &String| known.binary_search_by(|(known, _)| known.cmp(label)).ok();
                let places: Vec<_> = categories
                    .levels
                    .iter()
                    .map(|label| Some((known[find(label)?].1, 0.0)))
                    .collect();
                for (row, &code) in categories.codes.iter().enumerate() {
                    push(row, places.get(code as usize).copied().flatten());
                }
            }
            _ if column.present() == 0 => (0..column.len()).for_each(|row| push(row, None)),
            (domain, _) => {
                let expected =
                    if matches!(domain, Domain::Levels(_)) { "categories" } else { "numbers" };
                return Err(Error::WrongType { name: column.name.clone(), expected });
            }
        }
        Ok(values)
    }
}

/// Returns the last of the ascending `points` that is not above `value`, and how far `value` lies
/// towards the next. Beyond either end it returns that end.
pub(crate) fn locate(points: &[f64], value: f64) -> (usize, f64) {
    let point = points.partition_point(|&point| point <= value).saturating_sub(1);
    match points.get(point..point + 2) {
        Some(&[low, high]) if value > low => {
            // Halving keeps the difference of two huge values finite.
            let half = if (high - low).is_finite() { 1.0 } else { 0.5 };
            (point, (value * half - low * half) / (high * half - low * half))
        }
        _ => (point, 0.0),
    }
}
