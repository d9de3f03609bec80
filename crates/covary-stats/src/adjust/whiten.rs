//! Removing from a series whatever its own past predicts.

use super::design::dot;

/// The longest lag: a little over a day of hours, a month of days or two years of months.
const MOST_LAGS: usize = 32;

/// Replaces each value with its error of prediction from earlier ones.
///
/// `starts` holds the first row of each series, and last the number of rows. The series share an
/// autoregression, fitted by Burg's method, which stays accurate for random walks. Its order is
/// chosen by Akaike's criterion. The first value of a series has no past, and becomes 0.
pub(super) fn whiten(values: &mut [f64], starts: &[usize]) {
    let spans = || starts.windows(2).map(|span| span[0]..span[1]);
    spans().for_each(|span| centre(&mut values[span]));
    let (mut forward, mut backward) = (values.to_vec(), values.to_vec());
    let (mut criterion, mut best) = (0.0, 0.0);
    for lag in 1..=MOST_LAGS.min(values.len() / (starts.len() - 1) / 6).max(1) {
        // `backward` is stored shifted, so that the errors to be combined line up.
        let long = || spans().filter(|span| span.len() > lag);
        let (mut product, mut squares) = (0.0, 0.0);
        for span in long() {
            let (f, b) =
                (&forward[span.start + lag..span.end], &backward[span.start..span.end - lag]);
            product += dot(f, b);
            squares += dot(f, f) + dot(b, b);
        }
        if squares <= 0.0 {
            break;
        }
        let reflection = 2.0 * product / squares;
        for span in long() {
            for (f, b) in forward[span.start + lag..span.end].iter_mut().zip(&mut backward[span]) {
                (*f, *b) = (*f - reflection * *b, *b - reflection * *f);
            }
        }
        criterion += values.len() as f64 * (1.0 - reflection * reflection).max(1e-12).ln() + 2.0;
        if criterion < best {
            best = criterion;
            values.copy_from_slice(&forward);
        }
    }
    for span in spans() {
        values[span.start] = 0.0;
        centre(&mut values[span.start + 1..span.end]);
    }
}

fn centre(values: &mut [f64]) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
}
