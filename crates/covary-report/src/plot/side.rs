//! One column of a plot: numbers along a scale, or a few levels side by side.

use super::scale::{Scale, quantile};
use super::{Axis, to_place};
use crate::series::{Cells, Series, scatter};
use crate::words;

/// Numbers are drawn as levels if they take this few values, with this many rows for each.
const FEW_VALUES: usize = 12;
const ROWS_A_VALUE: usize = 15;

/// A series without gaps, and with at least one row.
pub(super) enum Side<'a> {
    Numbers(Along<'a>),
    Levels(Grouping),
}

pub(super) struct Along<'a> {
    pub values: &'a [f64],
    pub scale: Scale,
    origin: i128,
    dates: bool,
}

pub(super) struct Grouping {
    /// Each row's index into `names`. Any larger code is a level that is not shown.
    codes: Vec<u32>,
    pub names: Vec<String>,
    pub counts: Vec<usize>,
    pub ordered: bool,
    /// The number of levels in use, shown or not.
    pub all: usize,
}

impl<'a> Side<'a> {
    pub fn of(series: &'a Series) -> Self {
        match &series.cells {
            Cells::Levels { codes, names, ordered } => {
                Self::Levels(Grouping::new(codes.clone(), names.clone(), *ordered))
            }
            &Cells::Numbers { ref offsets, origin, dates } => {
                let most = (offsets.len() / ROWS_A_VALUE).clamp(2, FEW_VALUES);
                let Some(values) = distinct(offsets, most) else {
                    let scale = Scale::new(offsets, origin == 0 && !dates);
                    return Self::Numbers(Along { values: offsets, scale, origin, dates });
                };
                let code = |value: &f64| values.partition_point(|other| other < value) as u32;
                let names = |digits| -> Vec<String> {
                    values.iter().map(|&value| words::cell(value, origin, dates, digits)).collect()
                };
                let differ = |names: &Vec<String>| names.windows(2).all(|pair| pair[0] != pair[1]);
                let names = [3, 6, 12].into_iter().map(names).find(differ).unwrap_or(names(17));
                Self::Levels(Grouping::new(offsets.iter().map(code).collect(), names, true))
            }
        }
    }

    pub fn axis(&self, title: &str) -> Axis {
        match self {
            Self::Numbers(along) => along.scale.axis(title, along.origin, along.dates),
            Self::Levels(grouping) => {
                let tick = |(at, name): (usize, &String)| {
                    (to_place(grouping.unit(at as f64)), name.clone())
                };
                Axis {
                    title: title.into(),
                    remark: grouping.omission(),
                    ticks: grouping.names.iter().enumerate().map(tick).collect(),
                    levels: true,
                    ordered: grouping.ordered,
                }
            }
        }
    }

    /// Returns where a row lies, if it is on the axis.
    pub fn unit(&self, row: usize) -> Option<f64> {
        match self {
            Self::Numbers(along) => along.unit(along.values[row]),
            Self::Levels(grouping) => Some(grouping.unit(grouping.level(row)? as f64)),
        }
    }

    /// Returns how far to move a row's point, so that those of a level do not cover each other.
    pub fn jitter(&self, seed: usize) -> f64 {
        match self {
            Self::Numbers(_) => 0.0,
            Self::Levels(grouping) => 0.6 * (scatter(seed) - 0.5) / grouping.names.len() as f64,
        }
    }

    /// Returns at most `most` groups: the commonest levels, or else bands of about equal count.
    pub fn into_groups(self, series: &Series, most: usize) -> Grouping {
        let mut grouping = match (self, &series.cells) {
            (Self::Levels(grouping), _) if grouping.all <= most => return grouping,
            (_, &Cells::Numbers { ref offsets, origin, dates }) => {
                return bands(offsets, most - 1, |value| words::cell(value, origin, dates, 3));
            }
            (Self::Levels(grouping), _) => grouping,
            (Self::Numbers(_), _) => Grouping::new(Vec::new(), Vec::new(), false),
        };
        grouping.keep_commonest(most);
        grouping
    }
}

impl Along<'_> {
    pub fn unit(&self, value: f64) -> Option<f64> {
        Some(self.scale.unit(value)).filter(|unit| (0.0..=1.0).contains(unit))
    }

    pub fn text(&self, value: f64) -> String {
        words::cell(value, self.origin, self.dates, 3)
    }
}

impl Grouping {
    /// Drops the unused levels. Unordered ones are put in the order of their names.
    fn new(codes: Vec<u32>, names: Vec<String>, ordered: bool) -> Self {
        let mut counts = vec![0; names.len()];
        codes.iter().for_each(|&code| counts[code as usize] += 1);
        let mut used: Vec<usize> = (0..names.len()).filter(|&level| counts[level] > 0).collect();
        if !ordered {
            used.sort_by_key(|&level| &names[level]);
        }
        let mut grouping = Self { codes, names, counts, ordered, all: used.len() };
        grouping.keep(&used);
        grouping
    }

    pub fn level(&self, row: usize) -> Option<usize> {
        Some(self.codes[row] as usize).filter(|&level| level < self.names.len())
    }

    fn unit(&self, level: f64) -> f64 {
        (level + 0.5) / self.names.len() as f64
    }

    /// Shows only these levels, in this order.
    pub fn keep(&mut self, levels: &[usize]) {
        let mut renumbered = vec![u32::MAX; self.names.len()];
        levels.iter().zip(0..).for_each(|(&level, code)| renumbered[level] = code);
        for code in &mut self.codes {
            *code = renumbered.get(*code as usize).copied().unwrap_or(u32::MAX);
        }
        self.names = levels.iter().map(|&at| std::mem::take(&mut self.names[at])).collect();
        self.counts = levels.iter().map(|&at| self.counts[at]).collect();
    }

    /// Among levels of equal count, those kept are spread through the present order.
    pub fn keep_commonest(&mut self, most: usize) {
        if self.names.len() <= most {
            return;
        }
        let least = *self.counts.clone().select_nth_unstable_by(most - 1, |a, b| b.cmp(a)).1;
        let (mut kept, tied): (Vec<usize>, Vec<usize>) = (0..self.names.len())
            .filter(|&level| self.counts[level] >= least)
            .partition(|&level| self.counts[level] > least);
        let room = most - kept.len();
        kept.extend((0..room).map(|at| tied[at * (tied.len() - 1) / (room - 1).max(1)]));
        kept.sort_unstable();
        self.keep(&kept);
    }

    /// Puts unordered levels in the order of their keys.
    pub fn sort_by(&mut self, keys: &[f64]) {
        if !self.ordered {
            let mut levels: Vec<usize> = (0..self.names.len()).collect();
            levels.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
            self.keep(&levels);
        }
    }

    pub fn omission(&self) -> Option<String> {
        let shown = self.names.len();
        (shown < self.all).then(|| format!("{shown} of {} levels", words::count(self.all)))
    }
}

/// Returns the distinct values, ascending, unless there are more than `most`.
fn distinct(values: &[f64], most: usize) -> Option<Vec<f64>> {
    let mut seen = Vec::with_capacity(most);
    for value in values {
        if !seen.contains(value) {
            if seen.len() == most {
                return None;
            }
            seen.push(*value);
        }
    }
    seen.sort_unstable_by(f64::total_cmp);
    Some(seen)
}

fn bands(values: &[f64], count: usize, text: impl Fn(f64) -> String) -> Grouping {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let tops =
        Vec::from_iter((1..=count).map(|band| quantile(&sorted, band as f64 / count as f64)));
    let name = |band: usize| {
        let below = if band == 0 { 0 } else { sorted.partition_point(|&v| v <= tops[band - 1]) };
        let [from, to] = [sorted[below.min(sorted.len() - 1)], tops[band]].map(&text);
        if from == to { from } else { format!("{from} to {to}") }
    };
    let code = |value: &f64| tops.partition_point(|top| top < value) as u32;
    Grouping::new(values.iter().map(code).collect(), (0..count).map(name).collect(), true)
}
