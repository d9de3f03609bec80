//! Spearman's correlation: Pearson's, of the mid-ranks among a pair's complete rows.

use crate::engine::{Kernel, Reuse, Side, correlation_matrix, summarise_all, with_pair};
use crate::null::correlation_p_value;
use crate::prepare::{Prepared, Ranked};
use crate::simd::{Isa, sum_terms};
use crate::{Control, Error};

pub(crate) struct Spearman {
    pub isa: Isa,
}

/// For x and y: each level's count and twice its centred mid-rank, among the complete rows.
type Tables = [(Vec<u32>, Vec<i32>); 2];

impl Kernel for Spearman {
    /// Each row's centred mid-rank.
    type Summary = Vec<f64>;
    type Scratch = Tables;

    fn accepts(&self, column: &Ranked) -> bool {
        !column.is_nominal()
    }

    fn summarise(&self, column: &Ranked, _: Reuse) -> Vec<f64> {
        if column.has_ties() {
            return column.by_row(&column.centred_ranks());
        }
        let mean = (column.len() - 1) as f64 / 2.0;
        column.levels.iter().map(|&level| f64::from(level as i32) - mean).collect()
    }

    fn value(&self, x: Side<Self>, y: Side<Self>, _: &mut Tables) -> Option<f64> {
        let [xx, yy, xy] = self.isa.run(
            #[inline(always)]
            || sum_terms(x.summary, y.summary, |x, y| [x * x, y * y, x * y]),
        );
        correlation(xx, yy, xy)
    }

    fn p_value(
        &self,
        x: Side<Self>,
        y: Side<Self>,
        rho: f64,
        _: &mut Tables,
        _: &Control,
    ) -> Result<f64, Error> {
        let (x, y) = (x.column, y.column);
        Ok(correlation_p_value(rho, (x, &x.centred_ranks()), (y, &y.centred_ranks())))
    }

    fn value_with_gaps(
        &self,
        x: (&Prepared, Option<&Vec<f64>>),
        y: (&Prepared, Option<&Vec<f64>>),
        tables: &mut Tables,
    ) -> Option<f64> {
        if x.0.gaps == y.0.gaps || x.0.ranked.is_nominal() || y.0.ranked.is_nominal() {
            return with_pair(self, x, y, |x, y| self.value(x, y, tables))?;
        }
        let (x, y, [x_table, y_table]) = (x.0, y.0, tables);
        self.isa.run(
            #[inline(always)]
            || {
                let (xx, yy) = (rerank(x, y, x_table), rerank(y, x, y_table));
                let (x_ranks, y_ranks) = (&x_table.1[..], &y_table.1[..]);
                // A gap's rank is 0, which takes its row out of the sum.
                let rows = x.aligned_levels().iter().zip(y.aligned_levels());
                let products = rows.map(|(&x, &y)| {
                    i128::from(i64::from(x_ranks[x as usize]) * i64::from(y_ranks[y as usize]))
                });
                correlation(xx, yy, products.sum::<i128>() as f64)
            },
        )
    }

    fn all_pairs(&self, prepared: &[Prepared], control: &Control) -> Result<Vec<f64>, Error> {
        let ranks =
            summarise_all(self, prepared, |index| prepared[index].gaps.is_empty(), control)?;
        let columns: Vec<_> = ranks.iter().map(Option::as_deref).collect();
        let rows = prepared.first().map_or(0, |column| column.aligned_levels().len());
        correlation_matrix(&columns, rows, self.isa, control, |x, y, tables| {
            self.value_with_gaps((&prepared[x], None), (&prepared[y], None), tables)
        })
    }
}

fn correlation(xx: f64, yy: f64, xy: f64) -> Option<f64> {
    (xx > 0.0 && yy > 0.0).then(|| (xy / (xx * yy).sqrt()).clamp(-1.0, 1.0))
}

/// Ranks the levels of `column` among the rows that `other` holds too, without touching the rows,
/// and returns the ranks' sum of squares.
#[inline(always)]
fn rerank(column: &Prepared, other: &Prepared, (counts, ranks): &mut (Vec<u32>, Vec<i32>)) -> f64 {
    column.count_beside(other, counts);
    let mut below_less_above = -(counts.iter().sum::<u32>() as i32);
    ranks.resize(counts.len() + 1, 0);
    ranks[counts.len()] = 0;
    for (rank, &count) in ranks.iter_mut().zip(counts.iter()) {
        *rank = below_less_above + count as i32;
        below_less_above = below_less_above.wrapping_add((2 * count) as i32);
    }
    let square = |count: u32, rank: i32| [f64::from(count) * f64::from(rank) * f64::from(rank)];
    sum_terms(counts, &ranks[..counts.len()], square)[0]
}
