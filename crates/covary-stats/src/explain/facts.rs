//! Columns that say the same thing, and findings that state the same fact.

use std::collections::{HashMap, HashSet};

use super::carried::SAME_ROWS;
use super::sketch::Sketch;
use super::tally::Tally;
use super::{Explainer, Explanation};
use crate::simd::sum_terms;
use crate::{Control, Error, Finding};

/// Columns this alike share 95% of their variance, and make a group.
pub(super) const ALIKE: f64 = 0.975;
/// Columns this alike share 80%, so that one's findings are to be expected of the other.
const CLOSE: f64 = 0.9;
/// The closest groups remembered for each group, and the sets of rows remembered in all.
const MOST_CLOSE: usize = 16;
const MOST_ROW_SETS: usize = 256;
/// Columns that the scan did not test against each other are compared if among the first so many.
const MOST_UNTESTED: usize = 128;

/// The rows of the sample on the smaller side of a cut, as bits.
#[derive(Clone)]
pub(super) struct RowSet(Vec<u64>);

pub(super) struct Facts {
    /// For each column, the first of its group.
    leaders: Vec<usize>,
    /// For each leader, the leaders of the groups that are close to its own.
    close: Vec<Vec<usize>>,
}

impl RowSet {
    pub fn new(sketch: &Sketch, bin: usize) -> Self {
        let inside = sketch.sample.iter().filter(|&&of| usize::from(of) == bin).count();
        let is_small = 2 * inside <= sketch.sample.len();
        let bit = |&of: &u8| u64::from((usize::from(of) == bin) == is_small);
        let word = |bins: &[u8]| bins.iter().fold(0, |word, of| word << 1 | bit(of));
        Self(sketch.sample.chunks(64).map(word).collect())
    }

    fn matches(&self, other: &Self) -> bool {
        let count = |join: fn(u64, u64) -> u64| {
            self.0.iter().zip(&other.0).map(|(&a, &b)| join(a, b).count_ones()).sum::<u32>()
        };
        f64::from(count(|a, b| a & b)) >= SAME_ROWS * f64::from(count(|a, b| a | b).max(1))
    }
}

impl Facts {
    pub fn new(table: &Explainer, found: &[Finding], control: &Control) -> Result<Self, Error> {
        let has_target = table.options.target.is_some();
        // A target is like no other column, so that every leak shows.
        let tested = found.iter().filter(|finding| !has_target && finding.strength >= 0.8);
        let mut pairs: Vec<_> = tested.map(|f| ([f.x, f.y], f.explanations.first())).collect();
        let mut seen = HashSet::new();
        let untested = found.iter().map(|finding| if has_target { finding.x } else { finding.y });
        let untested = untested.filter(|&column| has_target || column >= table.plain_columns());
        let untested: Vec<usize> =
            untested.filter(|&c| seen.insert(c)).take(MOST_UNTESTED).collect();
        for (at, &column) in untested.iter().enumerate() {
            pairs.extend(untested[..at].iter().map(|&earlier| ([earlier, column], None)));
        }
        let likeness = control.map(pairs.len(), table.sample.len(), |(), at| match pairs[at] {
            (pair, _) if !table.overlap(pair) => 0.0,
            (_, Some(Explanation::Copy | Explanation::Recoding)) => 1.0,
            (_, Some(Explanation::CarriedBy { .. })) => 0.0,
            (pair, Some(Explanation::MostlyEqual { .. })) => table.likeness(pair).max(CLOSE),
            (pair, _) => table.likeness(pair),
        })?;
        let pairs = pairs.iter().map(|pair| pair.0).zip(likeness);
        let mut pairs: Vec<_> = pairs.filter(|&(_, likeness)| likeness >= CLOSE).collect();
        pairs.sort_by(|a, b| b.1.total_cmp(&a.1));

        let mut leaders: Vec<usize> = (0..table.columns.len()).collect();
        for &(pair, likeness) in pairs.iter().take_while(|pair| pair.1 >= ALIKE) {
            let [a, b] = pair.map(|column| leaders[column]);
            // The leaders must be alike too, or a chain of small steps would join anything.
            if a != b && (likeness == 1.0 || table.likeness([a, b]) >= ALIKE) {
                leaders
                    .iter_mut()
                    .filter(|leader| **leader == a.max(b))
                    .for_each(|l| *l = a.min(b));
            }
        }
        let mut close = vec![Vec::new(); leaders.len()];
        for [a, b] in pairs.iter().map(|(pair, _)| pair.map(|column| leaders[column])) {
            for (own, other) in [(a, b), (b, a)] {
                if own != other && close[own].len() < MOST_CLOSE && !close[own].contains(&other) {
                    close[own].push(other);
                }
            }
        }
        Ok(Self { leaders, close })
    }

    /// Returns the groups of two columns or more.
    pub fn groups(&self) -> Vec<Vec<usize>> {
        let mut groups = vec![Vec::new(); self.leaders.len()];
        self.leaders.iter().enumerate().for_each(|(column, &leader)| groups[leader].push(column));
        groups.retain(|group| group.len() > 1);
        groups
    }

    /// Marks each finding that joins the same two groups as an earlier one, or singles out the same
    /// rows; if `loosely`, also each that joins groups close to those of an earlier one.
    pub fn mark_repeats(&self, found: &mut [Finding], row_sets: &[Option<RowSet>], loosely: bool) {
        let key = |a: usize, b: usize| (a.min(b), a.max(b));
        // For two groups: the finding that states their fact, and whether it joins just those two.
        let mut stated: HashMap<(usize, usize), (usize, bool)> = HashMap::new();
        let mut singled_out: Vec<(&RowSet, usize)> = Vec::new();
        for (at, (finding, rows)) in found.iter_mut().zip(row_sets).enumerate() {
            let (x, y) = (self.leaders[finding.x], self.leaders[finding.y]);
            let first = finding.explanations.first();
            let same_rows = || {
                let rows = rows.as_ref()?;
                singled_out.iter().find(|(earlier, _)| earlier.matches(rows)).map(|set| set.1)
            };
            let near = |own: usize, other: usize| {
                let close = self.close[own].iter().copied().filter(move |&close| close != other);
                std::iter::once(own).chain(close)
            };
            let nearby = || {
                if !loosely || x == y || matches!(first, Some(Explanation::ReversedWithin { .. })) {
                    return None;
                }
                let keys = near(x, y).flat_map(|a| near(y, x).map(move |b| key(a, b)));
                let earlier = keys.filter(|(a, b)| a != b).filter_map(|key| stated.get(&key));
                earlier.filter(|fact| fact.1).map(|fact| fact.0).min()
            };
            let same_groups = stated.get(&key(x, y)).map(|fact| fact.0);
            finding.repeats = same_groups.or_else(same_rows).or_else(nearby);
            if first == Some(&Explanation::Leak) {
                finding.repeats = None;
            }
            let fact = finding.repeats.unwrap_or(at);
            stated.entry(key(x, y)).or_insert((fact, fact == at));
            if singled_out.len() < MOST_ROW_SETS {
                singled_out.extend(rows.iter().map(|rows| (rows, fact)));
            }
        }
    }
}

impl Explainer<'_> {
    /// Returns how nearly each column gives the other, from 0 to 1: the size of their rank
    /// correlation or, with unordered levels, the root of the smaller of their two taus.
    pub(super) fn likeness(&self, pair: [usize; 2]) -> f64 {
        let [x, y] = pair.map(|column| self.sketch(column));
        let square = if x.ranks.is_empty() || y.ranks.is_empty() {
            let tally = Tally::new([&x.sample, &y.sample], self.sizes(pair));
            tally.explained(0).min(tally.explained(1))
        } else {
            let [n, x, y, xy, xx, yy] = self.hgr.isa.run(
                #[inline(always)]
                || {
                    sum_terms(&x.ranks, &y.ranks, |x, y| {
                        let held = !(x + y).is_nan();
                        let (x, y) = if held { (x.into(), y.into()) } else { (0.0, 0.0) };
                        [f64::from(u8::from(held)), x, y, x * y, x * x, y * y]
                    })
                },
            );
            (n * xy - x * y).powi(2) / ((n * xx - x * x) * (n * yy - y * y))
        };
        if square.is_finite() { square.clamp(0.0, 1.0).sqrt() } else { 0.0 }
    }

    /// Returns whether the columns share enough rows for one to stand for the other.
    fn overlap(&self, pair: [usize; 2]) -> bool {
        let [x, y] = pair.map(|column| &self.prepared[column]);
        let shared = x.ranked.len() - y.gaps.iter().filter(|&&row| x.has(row)).count();
        shared >= 10 && 2 * shared >= x.ranked.len().max(y.ranked.len())
    }
}
