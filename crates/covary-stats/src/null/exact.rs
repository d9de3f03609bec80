//! The permutation test in full, for columns too short for any curve to fit.

/// Pairs with fewer rows have at most 5,040 pairings.
pub(crate) const ENUMERATED_BELOW: usize = 8;

/// Returns the share of all pairings of `n` rows whose statistic `reaches` the observed one.
///
/// The statistic sums `term(row, partners)` over the rows; a term may depend on the partners of its
/// own row and the earlier ones.
pub(crate) fn share_of_pairings(
    n: usize,
    term: impl Fn(usize, &[usize]) -> f64,
    reaches: impl Fn(f64) -> bool,
) -> f64 {
    let mut partners: Vec<usize> = (0..n).collect();
    count(&mut partners, 0, 0.0, &term, &reaches) as f64 / (1..=n).product::<usize>() as f64
}

fn count(
    partners: &mut [usize],
    row: usize,
    sum: f64,
    term: &impl Fn(usize, &[usize]) -> f64,
    reaches: &impl Fn(f64) -> bool,
) -> usize {
    if row == partners.len() {
        return usize::from(reaches(sum));
    }
    let mut reaching = 0;
    for other in row..partners.len() {
        partners.swap(row, other);
        reaching += count(partners, row + 1, sum + term(row, partners), term, reaches);
        partners.swap(row, other);
    }
    reaching
}
