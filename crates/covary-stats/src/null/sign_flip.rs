//! The squared length of a sum of independent vectors, when each may as well have the other sign.

use faer::Mat;

use super::tails::ln_gamma_tail;

/// Returns the log of the chance that the rows of `totals`, each given a random sign, add up to a
/// vector as long as they do now, its square divided by `shrinkage`.
///
/// With `K` the rows' inner products and `O` the same with a zero diagonal, the squared length has
/// mean `tr K`, variance `2 tr O²` and third cumulant `8 tr O³`. A gamma curve is fitted to those.
pub(crate) fn ln_sign_flip_p_value(totals: &Mat<f64>, shrinkage: f64) -> f64 {
    let sums = totals.col_iter().map(|column| column.iter().sum::<f64>());
    let statistic = sums.map(|sum| sum * sum).sum::<f64>() / shrinkage;
    let [mean, variance, third] = cumulants(totals);
    if variance <= 1e-9 * mean * mean {
        return 0.0;
    }
    // The floor keeps the curve's tail from being thinner than a positive statistic's.
    let scale = (third / (2.0 * variance)).max(variance / (2.0 * mean));
    let shape = variance / (scale * scale);
    let all_alike = (1.0 - totals.nrows() as f64) * std::f64::consts::LN_2;
    ln_gamma_tail(shape, shape + (statistic - mean) / scale).max(all_alike)
}

/// Works from the inner products of the rows or of the columns, whichever are fewer.
fn cumulants(totals: &Mat<f64>) -> [f64; 3] {
    let by_row = |a: &Mat<f64>, b: &Mat<f64>| {
        let mut sums = vec![0.0; a.nrows()];
        for column in 0..a.ncols() {
            let entries = a.col_as_slice(column).iter().zip(b.col_as_slice(column));
            sums.iter_mut().zip(entries).for_each(|(sum, (a, b))| *sum += a * b);
        }
        sums
    };
    let wide = totals.nrows() < totals.ncols();
    let gram = if wide { totals * totals.transpose() } else { totals.transpose() * totals };
    // The diagonals of K and of K².
    let lengths = by_row(totals, totals);
    let reaches = if wide { by_row(&gram, &gram) } else { by_row(&(totals * &gram), totals) };
    let mut cubes: f64 = by_row(&(&gram * &gram), &gram).iter().sum();
    let (mut mean, mut squares) = (0.0, 0.0);
    for (length, reach) in lengths.iter().zip(reaches) {
        mean += length;
        squares += reach - length * length;
        cubes += length * (2.0 * length * length - 3.0 * reach);
    }
    [mean, 2.0 * squares, 8.0 * cubes]
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn the_cumulants_are_those_of_all_the_flips() {
        let mut rng = crate::testing::rng(1);
        for width in [1, 3, 12] {
            let totals = Mat::from_fn(8, width, |_, _| rng.random::<f64>() - 0.3);
            let flipped = |signs: u32| -> f64 {
                let sign = |row: usize| if signs >> row & 1 == 1 { -1.0 } else { 1.0 };
                let sum = |column| (0..8).map(|row| sign(row) * totals[(row, column)]).sum::<f64>();
                (0..width).map(|column| sum(column).powi(2)).sum()
            };
            let mean = (0..256).map(flipped).sum::<f64>() / 256.0;
            let moment = |k| (0..256).map(|s| (flipped(s) - mean).powi(k)).sum::<f64>() / 256.0;
            for (found, exact) in cumulants(&totals).into_iter().zip([mean, moment(2), moment(3)]) {
                assert!((found / exact - 1.0).abs() < 1e-9, "{found} against {exact}");
            }
        }
    }
}
