//! Every forecast and residual that a gate lets through, within a memory budget.

use covary_stats::{Control, Error, Isa};
use rayon::prelude::*;

use super::lasso::Design;
use super::regression::{Part, Regression, Regressor};
use crate::rows::{dot, standardise};

/// A feature that may be chosen. `x` and `y` index the pool's columns.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub x: usize,
    pub y: usize,
    pub regression: Regression,
    pub part: Part,
}

/// Computes the candidates, which come ordered by x, and returns those that the design holds.
///
/// If they would fill more than `most_cells`, each x is scored as a stream, and keeps its share of
/// the room for those that correlate most with the centred `target`.
pub(super) fn design(
    columns: &[Vec<f64>],
    candidates: &[Candidate],
    target: &[f64],
    most_cells: usize,
    control: &Control,
) -> Result<(Vec<Candidate>, Design), Error> {
    let rows = target.len();
    let mut by_x: Vec<Vec<Candidate>> =
        candidates.chunk_by(|a, b| a.x == b.x).map(<[Candidate]>::to_vec).collect();
    if candidates.len() * rows > most_cells {
        let share = (most_cells / rows / by_x.len()).max(1);
        control.progress.begin(by_x.len() as u64);
        by_x.par_iter_mut().try_for_each(|group| {
            let mut scores = Vec::with_capacity(group.len());
            stream(columns, group, control, |values| scores.push(dot(values, target).abs()))?;
            let mut best: Vec<usize> = (0..group.len()).collect();
            best.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
            best.truncate(share);
            best.sort_unstable();
            *group = best.into_iter().map(|at| group[at]).collect();
            Ok::<_, Error>(())
        })?;
    }

    let kept = by_x.concat();
    let mut values = vec![0.0; kept.len() * rows];
    let mut rest = &mut values[..];
    let rooms: Vec<&mut [f32]> = (by_x.iter())
        .map(|group| rest.split_off_mut(..group.len() * rows).expect("there is room for all"))
        .collect();
    let scale = (rows as f64).sqrt().recip();
    control.progress.begin(by_x.len() as u64);
    by_x.par_iter().zip(rooms).try_for_each(|(group, room)| {
        let mut slots = room.chunks_exact_mut(rows);
        stream(columns, group, control, |values| {
            let slot = slots.next().expect("each candidate has a slot");
            slot.iter_mut().zip(values).for_each(|(slot, value)| *slot = (value * scale) as f32);
        })
    })?;
    // Forecasts from one x resemble each other, and so do residuals of one y.
    let family = |candidate: &Candidate| match candidate.part {
        Part::Forecast => 2 * candidate.x,
        Part::Residual => 2 * candidate.y + 1,
    };
    let families = kept.iter().map(family).collect();
    Ok((kept, Design { rows, values, families }))
}

/// Hands each candidate of one x to `take`, standardised.
fn stream(
    columns: &[Vec<f64>],
    group: &[Candidate],
    control: &Control,
    mut take: impl FnMut(&[f64]),
) -> Result<(), Error> {
    control.check()?;
    let regressor = Regressor::new(&columns[group[0].x]);
    for pair in group.chunk_by(|a, b| a.y == b.y) {
        let y = &columns[pair[0].y];
        let curve = regressor.fit(pair[0].regression, y);
        for candidate in pair {
            let mut values = regressor.feature(&curve, candidate.part, y);
            Isa::best().run(
                #[inline(always)]
                || standardise(&mut values),
            );
            take(&values);
        }
    }
    control.progress.advance(1);
    Ok(())
}
