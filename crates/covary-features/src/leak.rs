//! Columns that give the target away.

use covary_stats::{Column, Control, Error, Values};
use rayon::prelude::*;

use crate::rows::{rng, shuffled};
use crate::{Labelled, Target};

const MOST_ROWS: usize = 5000;
/// The share of chance's disorder that a leak may leave.
const TOLERANCE: f64 = 0.02;
/// The disorder that a recoding must remove, which takes some 35 rows.
const FOR_A_RECODING: f64 = 16.0;
/// The same for any other column: on fewer rows, one that is merely strong can remove it all.
const FOR_A_FUNCTION: f64 = 50.0;

/// Returns the columns that all but determine the target: a copy, a recoding, or any other of
/// which it is nearly a function.
///
/// Walk the rows in the order of a column, and total the target's steps: its changes of class, or
/// of rank. As with Chatterjee's xi, the total is least if the column determines the target, and
/// that of a shuffle if it says nothing. A column that sets just one class apart is no leak.
///
/// # Errors
/// Cancellation.
pub fn leaks(
    columns: &[Column],
    labelled: &Labelled,
    control: &Control,
) -> Result<Vec<usize>, Error> {
    // Ties stay shuffled, so that a table sorted by its target favours no column.
    let mut chosen = shuffled(labelled.rows.len(), &mut rng(0, 0));
    chosen.truncate(MOST_ROWS);
    let mut levels = labelled.target.take(&chosen).numbers();
    if let Target::Numbers(_) = labelled.target {
        let mut sorted = levels.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let rank = |level: f64| sorted.partition_point(|&other| other < level) as f64;
        levels.iter_mut().for_each(|level| *level = 2.0 * rank(*level) / sorted.len() as f64);
    }
    let steps = |walk: &[(f64, f64)]| -> f64 {
        walk.windows(2).map(|pair| (pair[0].1 - pair[1].1).abs().min(1.0)).sum()
    };
    let is_leak = |column: &Column| {
        let key = |row: usize| match &column.values {
            _ if !column.has(row) => f64::INFINITY,
            Values::Numeric(numbers) => numbers.offsets[row],
            Values::Categorical(categories) => categories.codes[row].into(),
        };
        let keys = chosen.iter().map(|&at| key(labelled.rows[at]));
        let mut walk: Vec<(f64, f64)> = keys.zip(levels.iter().copied()).collect();
        let gaps = walk.iter().filter(|step| step.0 == f64::INFINITY).count();
        let orders_it = |walk: &mut Vec<(f64, f64)>| {
            let mut by_target = walk.clone();
            let chance = steps(walk);
            walk.sort_by(|a, b| a.0.total_cmp(&b.0));
            let found = steps(walk);
            found < 0.5 * chance && {
                by_target.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
                let least = steps(&by_target);
                let recodes = walk.chunk_by(|a, b| a.0 == b.0).count()
                    <= by_target.chunk_by(|a, b| a.1 == b.1).count();
                let needed = if recodes { FOR_A_RECODING } else { FOR_A_FUNCTION };
                chance - least >= needed && found - least <= TOLERANCE * (chance - least)
            }
        };
        // Gaps count first as one more value, since being missing can be the leak. Then they are
        // left out, since a copy with gaps is one too.
        let mut present = walk.clone();
        present.retain(|step| step.0 < f64::INFINITY);
        orders_it(&mut walk) || gaps > 0 && gaps <= present.len() && orders_it(&mut present)
    };
    let found = control.install(|| {
        let check = |column| control.check().map(|()| is_leak(column));
        columns.par_iter().map(check).collect::<Result<Vec<bool>, Error>>()
    })?;
    Ok((0..columns.len()).filter(|&at| found[at]).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Task;
    use crate::testing::normals;

    #[test]
    fn copies_and_recodings_are_leaks_but_strong_columns_are_not() {
        let noise = normals(300, 1);
        let class: Vec<f64> = (0..300).map(|row| f64::from(row / 100)).collect();
        let of = |f: &dyn Fn(f64, f64) -> f64| {
            Column::numeric(
                "",
                class.iter().zip(&noise).map(|(&c, &e)| f(c, e)).collect::<Vec<_>>(),
            )
        };
        let columns = [
            of(&|class, _| class),
            Column::categorical(
                "",
                class.iter().map(|&class| Some(["b", "c", "a"][class as usize])),
            ),
            of(&|class, noise| if noise > 1.0 { f64::NAN } else { -class }),
            of(&|class, _| class.min(1.0)),
            of(&|class, noise| 3.0 * class + noise),
            of(&|_, noise| f64::from(noise > 0.0)),
            of(&|_, noise| noise.exp()),
        ];
        let find = |target: &[f64]| {
            let labelled = Labelled::read(&Column::numeric("t", target), Task::Auto).unwrap();
            leaks(&columns, &labelled, &Control::default()).unwrap()
        };
        assert_eq!(find(&class), [0, 1, 2]);
        assert_eq!(find(&noise), [6]);
    }
}
