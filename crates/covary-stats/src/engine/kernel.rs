//! A measure as a step for each column and a kernel for each pair.

use std::borrow::Cow;

use super::{Method, fill_matrix};
use crate::null::least_p_value;
use crate::prepare::{Prepared, Ranked};
use crate::{Column, Control, Error, Test};

/// A measure on sorted columns. The engine sorts, drops incomplete rows, tiles and threads.
pub(crate) trait Kernel: Sized + Sync {
    /// What the measure works out once for each column.
    type Summary: Send + Sync;
    /// Buffers that one thread reuses from pair to pair.
    type Scratch: Default + Send;
    /// Whether swapping x and y keeps the value.
    const SYMMETRIC: bool = true;
    /// Whether a summary still serves after its column's rows are shuffled.
    const SUMMARY_IGNORES_ROWS: bool = false;

    /// Returns whether the measure is defined with this column, which has two levels or more, as
    /// its x or its y.
    fn accepts(&self, _column: &Ranked) -> bool {
        true
    }

    fn summarise(&self, column: &Ranked, reuse: Reuse) -> Self::Summary;

    /// Returns the measure for two equally long columns.
    fn value(&self, x: Side<Self>, y: Side<Self>, scratch: &mut Self::Scratch) -> Option<f64>;

    /// Returns the p-value of `value`.
    fn p_value(
        &self,
        x: Side<Self>,
        y: Side<Self>,
        value: f64,
        scratch: &mut Self::Scratch,
        control: &Control,
    ) -> Result<f64, Error>;

    /// Returns the measure for two columns that may have gaps.
    fn value_with_gaps(
        &self,
        x: (&Prepared, Option<&Self::Summary>),
        y: (&Prepared, Option<&Self::Summary>),
        scratch: &mut Self::Scratch,
    ) -> Option<f64> {
        with_pair(self, x, y, |x, y| self.value(x, y, scratch))?
    }

    /// Returns the measure for all pairs.
    fn all_pairs(&self, prepared: &[Prepared], control: &Control) -> Result<Vec<f64>, Error> {
        let rows = prepared.first().map_or(0, |column| column.aligned_levels().len());
        let summaries = summarise_all(self, prepared, |_| true, control)?;
        let column = |index: usize| (&prepared[index], summaries[index].as_ref());
        // A tile's y columns should fit the second-level cache, and tiles outnumber threads.
        let side = (8192 / rows.max(1)).clamp(1, 32).min(prepared.len().div_ceil(8).max(1));
        fill_matrix(
            prepared.len(),
            side,
            rows,
            Self::SYMMETRIC,
            control,
            |scratch, tile, values| {
                for (x, y) in tile.pairs() {
                    control.check()?;
                    let mut value = |x, y| {
                        self.value_with_gaps(column(x), column(y), scratch).unwrap_or(f64::NAN)
                    };
                    values[tile.index(x, y)] = value(x, y);
                    if !Self::SYMMETRIC {
                        values[tile.area() + tile.index(x, y)] = value(y, x);
                    }
                }
                Ok(())
            },
        )
    }
}

/// How many pairs a summary will serve, and so how much work it deserves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reuse {
    Once,
    Often,
}

/// One column of a pair, over the pair's complete rows.
pub(crate) struct Side<'a, K: Kernel> {
    pub column: &'a Ranked,
    pub summary: &'a K::Summary,
}

impl<K: Kernel> Clone for Side<'_, K> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K: Kernel> Copy for Side<'_, K> {}

/// Runs `task` on the rows that both columns hold, unless the measure is undefined there.
/// A column's stored summary serves if the column loses no row.
pub(crate) fn with_pair<K: Kernel, T>(
    kernel: &K,
    x: (&Prepared, Option<&K::Summary>),
    y: (&Prepared, Option<&K::Summary>),
    task: impl FnOnce(Side<K>, Side<K>) -> T,
) -> Option<T> {
    let (x_rows, y_rows) = (x.0.beside(y.0), y.0.beside(x.0));
    if !(usable(kernel, &x_rows) && usable(kernel, &y_rows)) {
        return None;
    }
    let (mut x_fresh, mut y_fresh) = (None, None);
    let x_summary = match (&x_rows, x.1) {
        (Cow::Borrowed(_), Some(stored)) => stored,
        _ => x_fresh.insert(kernel.summarise(&x_rows, Reuse::Once)),
    };
    let y_summary = match (&y_rows, y.1) {
        (Cow::Borrowed(_), Some(stored)) => stored,
        _ => y_fresh.insert(kernel.summarise(&y_rows, Reuse::Once)),
    };
    Some(task(
        Side { column: &x_rows, summary: x_summary },
        Side { column: &y_rows, summary: y_summary },
    ))
}

/// Summarises each `wanted` column on which the measure is defined.
pub(crate) fn summarise_all<K: Kernel>(
    kernel: &K,
    prepared: &[Prepared],
    wanted: impl Fn(usize) -> bool + Sync,
    control: &Control,
) -> Result<Vec<Option<K::Summary>>, Error> {
    let rows = prepared.first().map_or(0, |column| column.aligned_levels().len());
    control.stage(prepared.len(), rows, |(), index| {
        let column = &prepared[index].ranked;
        (wanted(index) && usable(kernel, column)).then(|| kernel.summarise(column, Reuse::Often))
    })
}

/// Prepares two columns, side by side if they are long.
pub(crate) fn prepare_pair(
    x: &Column,
    y: &Column,
    control: &Control,
) -> Result<Vec<Prepared>, Error> {
    control.map(2, x.len(), |(), index| Prepared::new([x, y][index]))
}

fn usable(kernel: &impl Kernel, column: &Ranked) -> bool {
    column.distinct() > 1 && kernel.accepts(column)
}

impl<K: Kernel> Method for K {
    fn measure(&self, x: &Column, y: &Column, control: &Control) -> Result<Option<f64>, Error> {
        let pair = prepare_pair(x, y, control)?;
        Ok(self.value_with_gaps((&pair[0], None), (&pair[1], None), &mut K::Scratch::default()))
    }

    fn test(&self, x: &Column, y: &Column, control: &Control) -> Result<Test, Error> {
        let pair = prepare_pair(x, y, control)?;
        let n =
            pair[0].ranked.len() - pair[1].gaps.iter().filter(|&&row| x.has(row as usize)).count();
        let scratch = &mut K::Scratch::default();
        let outcome = with_pair(self, (&pair[0], None), (&pair[1], None), |x, y| {
            let value = self.value(x, y, scratch)?;
            let p_value = self.p_value(x, y, value, scratch, control);
            Some(p_value.map(|p| (value, p.max(least_p_value(x.column, y.column)).min(1.0))))
        });
        let (statistic, p_value) = outcome.flatten().transpose()?.unzip();
        Ok(Test { statistic, p_value, n })
    }

    fn matrix(&self, columns: &[&Column], control: &Control) -> Result<Vec<f64>, Error> {
        self.all_pairs(&Prepared::all(columns, control)?, control)
    }

    fn listed(
        &self,
        columns: &[&Column],
        prepared: &[Prepared],
        pairs: &[(usize, usize)],
        control: &Control,
    ) -> Result<Vec<Option<f64>>, Error> {
        let mut uses = vec![0_usize; prepared.len()];
        pairs.iter().flat_map(|&(x, y)| [x, y]).for_each(|index| uses[index] += 1);
        let summaries = summarise_all(self, prepared, |index| uses[index] > 1, control)?;
        let column = |index: usize| (&prepared[index], summaries[index].as_ref());
        let rows = columns.first().map_or(0, |column| column.len());
        control.stage(pairs.len(), rows, |scratch, index| {
            self.value_with_gaps(column(pairs[index].0), column(pairs[index].1), scratch)
        })
    }
}
