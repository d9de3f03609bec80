//! The mutual information of a table of counts.

use crate::null::ln_factorial;
use crate::prepare::Ranked;

/// A column is nearly an identifier with more levels than this, and fewer rows a level than that.
const MANY_LEVELS: usize = 100;
const FEW_ROWS: usize = 5;

/// Returns the table's own information.
///
/// With a column that is nearly an identifier, chance alone gives most of that. The value is then
/// rescaled so that chance gives 0 and a perfect fit keeps its entropy, as in Vinh, Epps and Bailey
/// (2010), Journal of Machine Learning Research 11.
pub(super) fn information(x: &Ranked, y: &Ranked) -> f64 {
    let n = x.len();
    let mut cells = vec![0; y.distinct()];
    let mut joint = 0.0;
    for rows in x.groups() {
        let levels = || rows.iter().map(|&row| y.levels[row as usize] as usize);
        levels().for_each(|level| cells[level] += 1);
        let mut take = |level: usize| joint += x_ln_x(std::mem::take(&mut cells[level]));
        if rows.len() < y.distinct() {
            levels().for_each(take)
        } else {
            (0..y.distinct()).for_each(&mut take)
        }
    }
    let [x_sum, y_sum] = [x, y].map(|column| column.counts().map(x_ln_x).sum::<f64>());
    let nats = |joint: f64| (joint - x_sum - y_sum + x_ln_x(n as u32)) / n as f64;
    if x.distinct().max(y.distinct()) <= MANY_LEVELS.max(n / FEW_ROWS) {
        return nats(joint);
    }
    let (chance, perfect) = (expected_joint(x, y), x_sum.min(y_sum));
    if perfect > chance { nats(perfect) * (joint - chance) / (perfect - chance) } else { 0.0 }
}

/// Returns the mean of `Σ c ln c` over all pairings, under which each count is hypergeometric.
fn expected_joint(x: &Ranked, y: &Ranked) -> f64 {
    let n = x.len() as u32;
    let (x_sizes, y_sizes) = (sizes(x), sizes(y));
    let mut total = 0.0;
    for &(r, x_levels) in &x_sizes {
        for &(s, y_levels) in &y_sizes {
            let ln_margins = [r, s, n - r, n - s].map(ln_factorial).iter().sum::<f64>();
            let mean = f64::from(r) * f64::from(s) / f64::from(n);
            // Counts further from the mean than this have no chance that an `f64` would notice.
            let reach = 10.0 * mean.sqrt() + 20.0;
            let least = ((mean - reach) as u32).max((r + s).saturating_sub(n)).max(2);
            for count in least..=((mean + reach) as u32).min(r).min(s) {
                let cells = [n, count, r - count, s - count, n + count - r - s];
                let chance = (ln_margins - cells.map(ln_factorial).iter().sum::<f64>()).exp();
                total += x_levels * y_levels * chance * x_ln_x(count);
            }
        }
    }
    total
}

/// Returns each number of rows that some level has, with how many levels have it.
fn sizes(column: &Ranked) -> Vec<(u32, f64)> {
    let mut counts: Vec<u32> = column.counts().collect();
    counts.sort_unstable();
    counts.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as f64)).collect()
}

fn x_ln_x(count: u32) -> f64 {
    if count < 2 { 0.0 } else { f64::from(count) * f64::from(count).ln() }
}
