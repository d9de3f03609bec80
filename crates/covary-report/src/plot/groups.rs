//! Levels against numbers, as boxes, and levels against levels, as counts.

use serde::Serialize;

use super::scale::quantile;
use super::side::{Along, Grouping, Side};
use super::{Marks, to_place};

const MOST_BOXES: usize = 30;
const MOST_IN_TABLE: usize = 16;
/// The most levels that are told apart by colour.
pub(super) const COLOURS: usize = 6;
/// The characters of levels' names that fit side by side under a small plot.
const ROOM_ACROSS: usize = 36;
const OUTLIERS_A_SIDE: usize = 8;

/// Tukey's box, in places.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Quartiles {
    pub n: usize,
    /// The lower whisker, the three quartiles and the upper whisker.
    pub at: [u16; 5],
    /// Some of the values beyond the whiskers.
    pub beyond: Vec<u16>,
    pub median: String,
}

/// The plainest thing to say of a pair of groups. Columns and levels are given by name.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Contrast {
    /// The levels of `by` with the highest and lowest median `of` the numbers, and those medians.
    Medians { by: String, of: String, high: [String; 2], low: [String; 2], only_two: bool },
    /// Where the column `given` has a level, the column `then` has one far more often than overall.
    Share { given: [String; 2], then: [String; 2], there: f64, overall: f64 },
}

/// Long names need the y axis, and a mosaic colours its x, which should be the pair's second.
pub(super) fn lie_better_swapped(sides: &[Side<'_>; 2]) -> bool {
    let room = |levels: &Grouping| {
        let longest = levels.names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        (longest + 1) * levels.all
    };
    match sides {
        [Side::Numbers(_), _] => false,
        [Side::Levels(x), Side::Numbers(_)] => room(x) > ROOM_ACROSS,
        [Side::Levels(x), Side::Levels(y)] if is_grid(x, y) => false,
        [Side::Levels(x), Side::Levels(y)] => {
            y.all <= COLOURS || (x.all > COLOURS && room(x) > room(y))
        }
    }
}

/// Two short scales read best as a scatter plot does.
fn is_grid(x: &Grouping, y: &Grouping) -> bool {
    [x, y].iter().all(|levels| levels.ordered && levels.all > 2)
}

pub(super) fn boxes(
    levels: &mut Grouping,
    along: &Along<'_>,
    [by, of]: [&str; 2],
) -> (Marks, Option<Contrast>) {
    let members = |levels: &Grouping| {
        let mut members = vec![Vec::new(); levels.names.len()];
        for (row, &value) in along.values.iter().enumerate() {
            levels.level(row).into_iter().for_each(|level| members[level].push(value));
        }
        members
    };
    let medians: Vec<f64> = members(levels).iter_mut().map(|values| median(values)).collect();
    let contrast = contrast_medians(levels, &medians, along, by, of);
    // A few levels are easier to follow from plot to plot if they stay in one order.
    if medians.len() > 3 {
        levels.sort_by(&medians);
    }
    levels.keep_commonest(MOST_BOXES);
    let boxes = members(levels).into_iter().map(|values| Quartiles::new(values, along)).collect();
    (Marks::Boxes { boxes }, contrast)
}

fn median(values: &mut [f64]) -> f64 {
    let odd = values.len() % 2 == 1;
    let (below, &mut upper, _) = values.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
    if odd { upper } else { below.iter().copied().fold(f64::MIN, f64::max) / 2.0 + upper / 2.0 }
}

fn contrast_medians(
    levels: &Grouping,
    medians: &[f64],
    along: &Along<'_>,
    by: &str,
    of: &str,
) -> Option<Contrast> {
    // A level of a few rows would often be the extreme by chance.
    let enough = |least: usize| (0..medians.len()).filter(move |&at| levels.counts[at] >= least);
    let least = if enough(5).count() >= 2 { 5 } else { 1 };
    let order = |a: &usize, b: &usize| medians[*a].total_cmp(&medians[*b]);
    let ends = [enough(least).max_by(order)?, enough(least).min_by(order)?];
    let [high, low] = ends.map(|at| [levels.names[at].clone(), along.text(medians[at])]);
    let (by, of, only_two) = (by.into(), of.into(), medians.len() == 2);
    (high[1] != low[1]).then_some(Contrast::Medians { by, of, high, low, only_two })
}

impl Quartiles {
    fn new(mut values: Vec<f64>, along: &Along<'_>) -> Self {
        let middle = median(&mut values);
        // Whiskers are measured along the axis, so that they suit a logarithm too.
        let mut units: Vec<f64> = values.iter().map(|&value| along.scale.unit(value)).collect();
        units.sort_unstable_by(f64::total_cmp);
        let [first, third] = [0.25, 0.75].map(|share| quantile(&units, share));
        let reach = 1.5 * (third - first);
        let from = units.partition_point(|&unit| unit < first - reach).min(units.len() - 1);
        let to = units.partition_point(|&unit| unit <= third + reach).max(from + 1);
        let some = |tail: &[f64]| {
            let shown = tail.iter().filter(|unit| (0.0..=1.0).contains(*unit));
            let mut places: Vec<u16> = shown.map(|&unit| to_place(unit)).collect();
            places.dedup();
            let count = places.len().min(OUTLIERS_A_SIDE);
            (0..count).map(move |at| places[at * (places.len() - 1) / (count - 1).max(1)])
        };
        Self {
            n: values.len(),
            at: [units[from], first, along.scale.unit(middle), third, units[to - 1]].map(to_place),
            beyond: some(&units[..from]).chain(some(&units[to..])).collect(),
            median: along.text(middle),
        }
    }
}

pub(super) fn table(
    x: &mut Grouping,
    y: &mut Grouping,
    names: [&str; 2],
) -> (Marks, Option<Contrast>) {
    let rows: usize = x.counts.iter().sum();
    let is_mosaic = x.all <= COLOURS && !is_grid(x, y);
    x.keep_commonest(MOST_IN_TABLE);
    y.keep_commonest(MOST_IN_TABLE);
    let tally = |x: &Grouping, y: &Grouping| {
        let mut counts = vec![vec![0; x.names.len()]; y.names.len()];
        let cells = (0..rows).filter_map(|row| x.level(row).zip(y.level(row)));
        cells.for_each(|(x, y)| counts[y][x] += 1);
        counts
    };
    // Each unordered level goes where most of its rows are, so that a pattern shows as a diagonal.
    let centres = |counts: Vec<Vec<usize>>, sign: f64| -> Vec<f64> {
        let centre = |row: &Vec<usize>| {
            let moment: usize = row.iter().enumerate().map(|(at, count)| at * count).sum();
            sign * moment as f64 / row.iter().sum::<usize>().max(1) as f64
        };
        counts.iter().map(centre).collect()
    };
    if is_mosaic {
        y.sort_by(&centres(tally(x, y), -1.0));
    } else if x.ordered || y.ordered {
        y.sort_by(&centres(tally(x, y), 1.0));
        x.sort_by(&centres(tally(y, x), 1.0));
    } else {
        x.sort_by(&Vec::from_iter(x.counts.iter().map(|&count| -(count as f64))));
        let fullest = |row: &Vec<usize>| (0..row.len()).max_by_key(|&at| row[at]).unwrap_or(0);
        y.sort_by(&Vec::from_iter(tally(x, y).iter().map(|row| fullest(row) as f64)));
    }
    let counts = tally(x, y);
    let contrast = contrast_shares(x, y, &counts, rows, names);
    match is_mosaic {
        true => (Marks::Mosaic { counts, bands: bands(&y.counts) }, contrast),
        false => (Marks::Counts { counts }, contrast),
    }
}

/// Finds the cell that adds most to the mutual information.
fn contrast_shares(
    x: &Grouping,
    y: &Grouping,
    counts: &[Vec<usize>],
    rows: usize,
    names: [&str; 2],
) -> Option<Contrast> {
    let shares = |(i, j): (usize, usize)| {
        (counts[j][i] as f64 / y.counts[j] as f64, x.counts[i] as f64 / rows as f64)
    };
    let gain = |&(i, j): &(usize, usize)| {
        let (there, overall) = shares((i, j));
        counts[j][i] as f64 * (there / overall).ln()
    };
    let cells = (0..x.names.len()).flat_map(|i| (0..y.names.len()).map(move |j| (i, j)));
    let (i, j) =
        cells.filter(|cell| gain(cell) > 0.0).max_by(|a, b| gain(a).total_cmp(&gain(b)))?;
    let (there, overall) = shares((i, j));
    let (given, then) =
        ([names[1].into(), y.names[j].clone()], [names[0].into(), x.names[i].clone()]);
    Some(Contrast::Share { given, then, there, overall })
}

/// Gives each level a band that grows with its rows, from a least height that holds its name.
fn bands(counts: &[usize]) -> Vec<[u16; 2]> {
    const GAP: f64 = 0.012;
    let (total, levels) = (counts.iter().sum::<usize>() as f64, counts.len() as f64);
    let least = (0.9 / levels).min(0.065);
    let mut top = 0.0;
    let band = |&count: &usize| {
        let bottom = top;
        top += least + (1.0 - least * levels) * count as f64 / total;
        [bottom + GAP / 2.0, top - GAP / 2.0].map(to_place)
    };
    counts.iter().map(band).collect()
}
