//! A target as the classes that maximal correlation regression learns.

use covary_stats::mcr::Example;

use crate::Target;

const MOST_CLASSES: usize = 32;

/// Each row's class, and what is predicted of it.
pub(super) struct Classes {
    pub examples: Vec<Example>,
    pub count: usize,
    /// For a quantity, which is cut into classes by rank, the mean of each.
    pub values: Option<Vec<f64>>,
    /// The target's own classes that are kept apart, commonest first. Any others follow as one.
    pub apart: Vec<usize>,
    /// What a perfect prediction would be, row after row: indicators, or the quantity.
    pub truth: Vec<f64>,
}

impl Classes {
    pub fn of(target: &Target) -> Self {
        match target {
            Target::Classes { codes, count } => Self::commonest(codes, *count),
            Target::Numbers(values) => Self::by_rank(values),
        }
    }

    /// Returns the number of values that are predicted for a row.
    pub fn outputs(&self) -> usize {
        if self.values.is_some() { 1 } else { self.count }
    }

    fn commonest(codes: &[u32], classes: usize) -> Self {
        let mut sizes = vec![0_usize; classes];
        codes.iter().for_each(|&code| sizes[code as usize] += 1);
        let mut apart: Vec<usize> = (0..classes).filter(|&class| sizes[class] > 0).collect();
        apart.sort_by_key(|&class| std::cmp::Reverse(sizes[class]));
        let count = apart.len().min(MOST_CLASSES);
        apart.truncate(if apart.len() > count { count - 1 } else { count });
        let mut places = vec![apart.len(); classes];
        apart.iter().enumerate().for_each(|(place, &class)| places[class] = place);
        let own = || codes.iter().map(|&code| places[code as usize]);
        let truth = own().flat_map(|own| (0..count).map(move |class| f64::from(class == own)));
        Self { examples: examples(own()), count, values: None, apart, truth: truth.collect() }
    }

    /// Cuts where either the rank or the value has moved on, so that a long tail keeps its detail.
    fn by_rank(values: &[f64]) -> Self {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let [least, most] = fences(&sorted);
        sorted.iter_mut().for_each(|value| *value = value.clamp(least, most));
        let values = &Vec::from_iter(values.iter().map(|value| value.clamp(least, most)));
        let (low, high, half) = (sorted[0], sorted[sorted.len() - 1], MOST_CLASSES / 2);
        let by_rank = (1..half).map(|at| sorted[at * sorted.len() / half]);
        let by_value = (1..half).map(|at| low + (high - low) * at as f64 / half as f64);
        let mut edges: Vec<f64> = by_rank.chain(by_value).collect();
        edges.sort_unstable_by(f64::total_cmp);
        let own = || values.iter().map(|value| edges.partition_point(|edge| edge < value));
        let mut sums = vec![[0.0; 2]; edges.len() + 1];
        for (class, value) in own().zip(values) {
            sums[class] = [sums[class][0] + value, sums[class][1] + 1.0];
        }
        let means = sums.iter().map(|[sum, rows]| sum / rows.max(1.0)).collect();
        let (count, truth) = (sums.len(), values.to_vec());
        Self { examples: examples(own()), count, values: Some(means), apart: Vec::new(), truth }
    }
}

/// Returns the bounds to which wild values are pulled in, since one would outweigh every other row.
fn fences(sorted: &[f64]) -> [f64; 2] {
    let tail = sorted.len().div_ceil(200).min((sorted.len() - 1) / 2);
    let (low, high) = (sorted[tail], sorted[sorted.len() - 1 - tail]);
    let reach = if high > low { high - low } else { f64::INFINITY };
    [low - reach, high + reach]
}

fn examples(classes: impl Iterator<Item = usize>) -> Vec<Example> {
    classes.zip(0..).map(|(class, row)| Example { row, class: class as u32, weight: 1.0 }).collect()
}
