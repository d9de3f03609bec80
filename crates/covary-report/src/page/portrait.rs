//! One finding, drawn and put into words.

use covary_stats::{Column, Control, Error, Measure, Values, measure};
use serde::Serialize;

use super::Representation;
use super::sentence::{self, Sentence};
use crate::plot::Functions;
use crate::series::Series;
use crate::{Plot, Report, words};

/// Correlation misses a pair whose strength is this much above the size of Pearson's r.
const MISSED_BY: f64 = 0.2;

#[derive(Serialize)]
pub(super) struct Portrait {
    pub sentence: Sentence,
    plot: Plot,
    /// The pair coloured by the third column of its notes.
    #[serde(skip_serializing_if = "Option::is_none")]
    split: Option<Plot>,
    pearson: Option<f64>,
    missed: bool,
    /// Its dependence representation, if it makes a scatter plot.
    #[serde(skip)]
    pub vector: Option<Vec<f32>>,
    /// Its places on the map.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<[u16; 2]>,
    /// The pairs that look most like it, and their similarities.
    pub alike: Vec<(usize, f64)>,
}

impl Portrait {
    /// Returns `None` if the report holds none of the finding's rows.
    pub fn new(
        report: &Report,
        at: usize,
        most_points: usize,
        representation: &impl Representation,
        control: &Control,
    ) -> Result<Option<Self>, Error> {
        let (outline, finding) = (&report.outline, &report.outline.findings[at]);
        let Some(series) = report.rows_of::<2>(at) else { return Ok(None) };
        let (pair, found) = (series.each_ref(), finding.q_value <= outline.fdr);
        let functions = found.then(|| Functions::fit(pair)).flatten();
        let Some(plot) = Plot::of(pair, finding.n, most_points, functions.as_ref()) else {
            return Ok(None);
        };
        let split = report.rows_of::<3>(at).and_then(|three| {
            let whole = pair[0].len() == finding.n;
            Plot::split(three.each_ref(), if whole { three[0].len() } else { finding.n })
        });

        let [x, y] = pair.map(Series::column);
        let pearson = match outline.measures.iter().position(|name| name == "pearson") {
            Some(position) => finding.measures[position],
            None => measure(&x, &y, Measure::Pearson, control)?,
        };
        let vector = match (&x, &y, finding.shape.as_str()) {
            (_, _, "none" | "groups") => None,
            (
                Column { values: Values::Numeric(x), .. },
                Column { values: Values::Numeric(y), .. },
                _,
            ) => Some(representation.vector(&x.offsets, &y.offsets)),
            _ => None,
        };
        Ok(Some(Self {
            sentence: sentence::of(finding, outline, pair, &plot, control)?,
            plot,
            split,
            pearson: pearson.map(|r| words::decimals(r, 3)),
            missed: found && pearson.is_some_and(|r| finding.strength - r.abs() >= MISSED_BY),
            vector,
            map: None,
            alike: Vec::new(),
        }))
    }
}
