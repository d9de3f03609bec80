//! The binned test of one long pair, which takes a single pass and sorts only a sample.

use super::axis::Axis;
use super::table::Table;
use super::{Margin, keys};
use crate::hgr::Hgr;
use crate::simd::Isa;
use crate::{Column, Control, Error, Numbers};

/// The rows from which the bins are cut.
const SAMPLED_ROWS: usize = 1 << 16;
/// The rows of one task, and those binned at a time, in the cache.
const PART_ROWS: usize = 1 << 21;
const BATCH: usize = 1 << 12;

/// Returns the `hgr` test's p-value from a table that counts every row by its two bins, or `None`
/// if the bins leave a column constant.
///
/// # Errors
/// [`Error::LengthMismatch`], or cancellation.
pub fn binned_p_value(x: &Numbers, y: &Numbers, control: &Control) -> Result<Option<f64>, Error> {
    let part = |rows: std::ops::Range<usize>| {
        [x, y].map(|numbers| Column::numeric("", &numbers.offsets[rows.clone()]))
    };
    let [whole_x, whole_y] = [x, y].map(|numbers| Column::numeric("", &numbers.offsets[..]));
    let rows = Column::common_len(&[&whole_x, &whole_y])?;
    let keys = keys(control.seed, 0, SAMPLED_ROWS.min(rows));
    let axes = [x, y].map(|numbers| {
        let sample = keys.iter().map(|key| numbers.offsets[(key % rows as u64) as usize]);
        let mut margin = Margin::default();
        margin.add(&Column::numeric("", Vec::from_iter(sample)), &keys, 1);
        // So that the bins allow for values that the sample lacks.
        margin.rows = u64::MAX;
        Axis::of(&margin)
    });
    let mut all = Table::new(&axes[0], &axes[1]);
    let tables = control.map(rows.div_ceil(PART_ROWS), PART_ROWS, |(), at| {
        let (mut table, end) = (all.clone(), rows.min((at + 1) * PART_ROWS));
        for start in (at * PART_ROWS..end).step_by(BATCH) {
            let [x, y] = part(start..end.min(start + BATCH));
            table.count(&axes[0].locate(&x), &axes[1].locate(&y))?;
        }
        Ok::<_, Error>(table)
    })?;
    tables.into_iter().try_for_each(|table| all.merge(&table?))?;
    // Only the order of the bins matters to the test.
    let places = Vec::from_iter((0..axes[0].bins().max(axes[1].bins())).map(|bin| bin as f64));
    let outcome = all.outcome(&Hgr::new(Isa::best()), [Some(&places[..]); 2], &[]);
    Ok(outcome.map(|outcome| outcome.ln_p.exp()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Values;

    fn p_value(x: Vec<f64>, y: Vec<f64>) -> Option<f64> {
        let [x, y] = [x, y].map(|values| Column::numeric("", values).values);
        let (Values::Numeric(x), Values::Numeric(y)) = (x, y) else { unreachable!() };
        binned_p_value(&x, &y, &Control::default()).unwrap()
    }

    fn uniform(seed: u64, rows: usize) -> Vec<f64> {
        keys(seed, 0, rows).into_iter().map(|key| key as f64 / u64::MAX as f64).collect()
    }

    #[test]
    fn it_finds_a_faint_curve_and_keeps_its_level() {
        let (x, noise) = (uniform(1, 300_000), uniform(2, 300_000));
        let faint = x.iter().zip(&noise).map(|(x, noise)| 0.1 * (x - 0.5).powi(2) + noise);
        assert!(p_value(x.clone(), faint.collect()).unwrap() < 1e-9);
        let rejects =
            |seed: &u64| p_value(uniform(*seed, 9000), uniform(seed + 500, 9000)) < Some(0.05);
        assert!((10..210).filter(rejects).count() <= 16);
    }

    #[test]
    fn it_sees_rows_that_the_sample_lacks_and_needs_two_bins() {
        let flag = Vec::from_iter((0..1_000_000).map(|row| f64::from(row % 250_000 == 7)));
        assert!(p_value(flag.clone(), flag.clone()).unwrap() < 1e-6);
        assert_eq!(p_value(flag, vec![f64::NAN; 1_000_000]), None);
    }
}
