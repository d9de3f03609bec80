//! Which levels of a grouping column differ from the rest, and how.

use std::collections::BTreeMap;

use statrs::distribution::{ContinuousCDF, DiscreteCDF, Hypergeometric, Normal};

use crate::{Categories, Column, Error, Numbers, Unit, Values};

/// The normal approximation to a rank sum is not trusted for fewer rows than this.
const FEWEST_ROWS: usize = 5;

/// How one level of a grouping column compares with all the other rows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Level {
    /// The level's name.
    pub name: String,
    /// Its number of complete rows.
    pub n: usize,
    /// The median of the other column, if that holds plain numbers.
    pub median: Option<f64>,
    /// The way in which it differs most.
    pub difference: Difference,
    /// The p-value of that difference, times the number of comparisons made (Bonferroni).
    pub p_value: f64,
}

/// A way in which a level's rows differ from the rest.
#[derive(Clone, Debug, PartialEq)]
pub enum Difference {
    /// The numbers are higher.
    Higher,
    /// The numbers are lower.
    Lower,
    /// The numbers lie further from their level's median.
    Wider,
    /// The numbers lie closer to their level's median.
    Narrower,
    /// This level of the other column is more common.
    MoreOften(String),
}

impl std::fmt::Display for Difference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Higher => "higher",
            Self::Lower => "lower",
            Self::Wider => "wider",
            Self::Narrower => "narrower",
            Self::MoreOften(level) => return write!(f, "more often {level}"),
        })
    }
}

/// Compares each level of `groups` with the other rows, the most different level first.
///
/// Numbers are compared by Wilcoxon's rank sum, of the values and of their distances from each
/// level's median. Categories are compared by Fisher's exact test on the most over-represented.
///
/// # Edge cases
/// Only complete rows count. Against numbers, a level of under five rows has a p-value of 1.
///
/// # Errors
/// [`Error::LengthMismatch`] when the columns differ in length.
pub fn compare_levels(groups: &Categories, other: &Column) -> Result<Vec<Level>, Error> {
    let named = Column { name: "groups".to_owned(), values: Values::Categorical(groups.clone()) };
    let rows = Column::common_len(&[&named, other])?;
    let mut members: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for row in (0..rows).filter(|&row| named.has(row) && other.has(row)) {
        members.entry(&groups.levels[groups.codes[row] as usize]).or_default().push(row);
    }
    let mut levels = match &other.values {
        Values::Numeric(numbers) => against_numbers(&members, numbers),
        Values::Categorical(categories) => against_categories(&members, categories),
    };
    levels.sort_by(|a, b| a.p_value.total_cmp(&b.p_value).then(b.n.cmp(&a.n)));
    Ok(levels)
}

fn against_numbers(members: &BTreeMap<&str, Vec<usize>>, numbers: &Numbers) -> Vec<Level> {
    let values_of = |rows: &Vec<usize>| {
        let mut values: Vec<f64> = rows.iter().map(|&row| numbers.offsets[row]).collect();
        values.sort_unstable_by(f64::total_cmp);
        values
    };
    let groups: Vec<Vec<f64>> = members.values().map(values_of).collect();
    let median = |sorted: &[f64]| sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2]);
    let distances = |group: &Vec<f64>| {
        let centre = median(group);
        group.iter().map(|value| (value - centre).abs()).collect()
    };
    let locations = rank_sum_scores(&groups);
    let spreads = rank_sum_scores(&groups.iter().map(distances).collect::<Vec<_>>());
    // With two levels, each comparison is the mirror of the other.
    let comparisons = if groups.len() == 2 { 2 } else { 2 * groups.len() };
    let p_value = |z: f64| (2.0 * Normal::standard().sf(z.abs()) * comparisons as f64).min(1.0);

    let level = |(index, name): (usize, &&str)| {
        let (location, spread) = (locations[index], spreads[index]);
        // A shift is the plainer finding, so it is preferred wherever it is beyond doubt.
        let is_shifted = location.abs() >= spread.abs() || p_value(location) < 1e-3;
        let (z, difference) = match is_shifted {
            true if location >= 0.0 => (location, Difference::Higher),
            true => (location, Difference::Lower),
            false if spread >= 0.0 => (spread, Difference::Wider),
            false => (spread, Difference::Narrower),
        };
        let (n, middle) = (groups[index].len(), numbers.origin as f64 + median(&groups[index]));
        let median = (numbers.unit == Unit::Number).then_some(middle);
        Level { name: (*name).to_owned(), n, median, difference, p_value: p_value(z) }
    };
    members.keys().enumerate().map(level).collect()
}

/// Returns the z-score of each group's sum of mid-ranks, with the variance that ties leave.
fn rank_sum_scores(groups: &[Vec<f64>]) -> Vec<f64> {
    let labelled =
        groups.iter().enumerate().flat_map(|(i, group)| group.iter().map(move |&v| (v, i)));
    let mut all: Vec<(f64, usize)> = labelled.collect();
    all.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let n = all.len() as f64;
    let (mut sums, mut squares, mut before) = (vec![0.0; groups.len()], 0.0, 0.0);
    for ties in all.chunk_by(|a, b| a.0 == b.0) {
        let count = ties.len() as f64;
        let centred_rank = before + (count - n) / 2.0;
        ties.iter().for_each(|&(_, group)| sums[group] += centred_rank);
        squares += count * centred_rank * centred_rank;
        before += count;
    }
    let score = |(group, sum): (&Vec<f64>, f64)| {
        let m = group.len() as f64;
        let testable = group.len().min(all.len() - group.len()) >= FEWEST_ROWS && squares > 0.0;
        if testable { sum / (squares * m * (n - m) / (n * (n - 1.0))).sqrt() } else { 0.0 }
    };
    groups.iter().zip(sums).map(score).collect()
}

fn against_categories(members: &BTreeMap<&str, Vec<usize>>, other: &Categories) -> Vec<Level> {
    let count = |rows: &mut dyn Iterator<Item = &usize>| {
        let mut counts: BTreeMap<&str, u64> = BTreeMap::new();
        rows.for_each(|&row| {
            *counts.entry(&other.levels[other.codes[row] as usize]).or_default() += 1
        });
        counts
    };
    let totals = count(&mut members.values().flatten());
    let n: u64 = totals.values().sum();
    let comparisons = (members.len() * totals.len()) as f64;
    let level = |(name, rows): (&&str, &Vec<usize>)| {
        let m = rows.len() as u64;
        let excess = |&(category, count): &(&str, u64)| {
            let share = totals[category] as f64 / n as f64;
            (count as f64 - m as f64 * share) / (share * (1.0 - share)).sqrt().max(f64::EPSILON)
        };
        let cells = count(&mut rows.iter()).into_iter();
        let (category, count) = cells.max_by(|a, b| excess(a).total_cmp(&excess(b)))?;
        let p_value = Hypergeometric::new(n, totals[category], m).ok()?.sf(count - 1);
        Some(Level {
            name: (*name).to_owned(),
            n: rows.len(),
            median: None,
            difference: Difference::MoreOften(category.to_owned()),
            p_value: (p_value * comparisons).min(1.0),
        })
    };
    members.iter().filter_map(level).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn groups(names: &[&str], each: usize) -> Categories {
        Categories::from_labels(names.iter().flat_map(|&name| vec![Some(name); each]))
    }

    #[test]
    fn two_separated_groups_get_the_rank_sum_p_value() {
        let values = Column::numeric("y", (0..20).map(f64::from).collect::<Vec<_>>());
        let levels = compare_levels(&groups(&["a", "b"], 10), &values).unwrap();
        assert_eq!((&levels[0].difference, levels[0].median), (&Difference::Lower, Some(4.5)));
        assert_eq!(levels[1].difference, Difference::Higher);
        // z = 50 / √175, two-sided, for two comparisons.
        assert!((levels[0].p_value - 2.0 * 1.570_522_8e-4).abs() < 1e-9);
    }

    #[test]
    fn a_level_that_differs_only_in_spread_is_wider() {
        let value = |row: i32| f64::from(row % 41 - 20) * if row < 41 { 10.0 } else { 1.0 };
        let values = Column::numeric("y", (0..123).map(value).collect::<Vec<_>>());
        let levels = compare_levels(&groups(&["a", "b", "c"], 41), &values).unwrap();
        assert_eq!((levels[0].name.as_str(), &levels[0].difference), ("a", &Difference::Wider));
    }

    #[test]
    fn categories_get_fishers_p_value() {
        let values = Values::Categorical(groups(&["u", "v"], 5));
        let levels = compare_levels(&groups(&["a", "b"], 5), &Column { name: "y".into(), values });
        let first = &levels.unwrap()[0];
        assert_eq!(first.difference, Difference::MoreOften("u".into()));
        assert!((first.p_value - 4.0 / 252.0).abs() < 1e-12);
    }
}
