//! The strength between every two of some columns, with related columns side by side.

use std::collections::HashMap;

use covary_stats::{Control, Error, ScanOptions, scan};
use serde::Serialize;

use crate::Report;
use crate::series::{Series, spread};

/// The rows on which strengths that the scan did not return are computed.
const ROWS: usize = 10_000;

#[derive(Serialize)]
pub(super) struct Matrix {
    pub columns: Vec<usize>,
    /// In hundredths, row by row. `None` is undefined.
    strengths: Vec<Option<u8>>,
    /// If some strengths come from a sample, its rows.
    sampled: Option<usize>,
}

impl Matrix {
    pub fn new(report: &Report, control: &Control) -> Result<Self, Error> {
        let (outline, size) = (&report.outline, report.matrix.len());
        let positions: HashMap<usize, usize> = report.matrix.iter().copied().zip(0..).collect();
        let mut strengths = vec![None; size * size];
        let mut set = |a: usize, b: usize, strength: f64| {
            (strengths[a * size + b], strengths[b * size + a]) = (Some(strength), Some(strength));
        };
        // Adjusted strengths could not stand beside the others.
        let usable = outline.findings.iter().filter(|_| outline.given.is_empty());
        let known = usable.filter_map(|f| Some((*positions.get(&f.x)?, *positions.get(&f.y)?, f)));
        let known: Vec<_> = known.collect();

        let mut sampled = None;
        if known.len() < size * size.saturating_sub(1) / 2 {
            let series = report.matrix.iter().map(|column| &report.sample[column]);
            let rows = spread(report.sample[&report.matrix[0]].len(), ROWS);
            let taken: Vec<Series> = series.map(|series| series.take(&rows)).collect();
            let columns: Vec<_> = taken.iter().map(Series::column).collect();
            let options = ScanOptions { measures: Vec::new(), top: None, ..Default::default() };
            for finding in scan(&columns, &options, control)?.findings {
                set(finding.x, finding.y, finding.strength);
            }
            sampled = Some(rows.len()).filter(|&rows| rows < outline.rows);
        }
        known.into_iter().for_each(|(a, b, finding)| set(a, b, finding.strength));

        let order = cluster(size, |a, b| strengths[a * size + b].unwrap_or(0.0));
        let cells = order.iter().flat_map(|a| order.iter().map(move |b| a * size + b));
        Ok(Self {
            columns: order.iter().map(|&at| report.matrix[at]).collect(),
            strengths: cells.map(|at| strengths[at].map(|s| (100.0 * s).round() as u8)).collect(),
            sampled,
        })
    }
}

/// Orders items by average linkage. Two runs are joined by their closest ends.
pub(super) fn cluster(count: usize, closeness: impl Fn(usize, usize) -> f64) -> Vec<usize> {
    let mut runs: Vec<Vec<usize>> = (0..count).map(|item| vec![item]).collect();
    let linkage = |a: &[usize], b: &[usize]| {
        let sum: f64 = a.iter().map(|&a| b.iter().map(|&b| closeness(a, b)).sum::<f64>()).sum();
        sum / (a.len() * b.len()) as f64
    };
    while runs.len() > 1 {
        let pairs = (1..runs.len()).flat_map(|j| (0..j).map(move |i| (i, j)));
        let scored = pairs.map(|(i, j)| (linkage(&runs[i], &runs[j]), i, j));
        let Some((_, i, j)) = scored.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        let mut second = runs.remove(j);
        let mut first = std::mem::take(&mut runs[i]);
        if second.len() > first.len() {
            std::mem::swap(&mut first, &mut second);
        }
        if linkage(&first[..1], &second) > linkage(&first[first.len() - 1..], &second) {
            first.reverse();
        }
        if linkage(&second[second.len() - 1..], &first) > linkage(&second[..1], &first) {
            second.reverse();
        }
        runs[i] = [first, second].concat();
    }
    runs.concat()
}
