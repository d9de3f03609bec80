//! Values that other packages give, and the estimate of `dcor` beside the exact value.

use rand::seq::SliceRandom;

use crate::simd::Isa;
use crate::testing::{Marginal, assert_close, rng, take};
use crate::{Column, Control, Measure, independence_test, measure};

/// A noisy parabola without ties, which any language can reproduce.
fn parabola(n: u64) -> (Vec<f64>, Vec<f64>) {
    let point = |i: u64| {
        let x = (i * 7919 % 1009) as f64 / 1009.0;
        let y = 4.0 * (x - 0.5).powi(2) + (i * i * 104_729 % 1013) as f64 / 1013.0;
        (x + (i as f64).sqrt() / 1e4, y + (i as f64 + 0.5).sqrt() / 1e4)
    };
    (0..n).map(point).unzip()
}

fn floored(values: &[f64], scale: f64) -> Column<'static> {
    Column::numeric("", Vec::from_iter(values.iter().map(|value| (value * scale).floor())))
}

fn labelled(values: &[f64], scale: f64) -> Column<'static> {
    Column::categorical("", values.iter().map(|value| Some((value * scale).floor().to_string())))
}

fn value(x: &Column, y: &Column, name: Measure) -> Option<f64> {
    measure(x, y, name, &Control::default()).unwrap()
}

#[test]
fn values_agree_with_scipy_scikit_learn_and_minepy() {
    for (index, n) in [60, 500].into_iter().enumerate() {
        let (x, y) = parabola(n);
        let plain = [Column::numeric("", &x[..]), Column::numeric("", &y[..])];
        let tied = [floored(&x, 30.0), floored(&y, 4.0)];
        let mixed = [labelled(&x, 5.0), plain[1].clone()];
        let labels = [labelled(&x, 5.0), labelled(&y, 4.0)];
        for (name, [x, y], expected) in [
            // SciPy 1.17.1, chatterjeexi.
            (Measure::Xi, &plain, [0.276_465_684_912_476, 0.295_537_182_148_729]),
            // scikit-learn 1.9.1: mutual_info_regression, mutual_info_classif, mutual_info_score.
            (Measure::Mi, &plain, [0.204_174_652_310_292, 0.388_166_087_694_818]),
            (Measure::Mi, &mixed, [0.281_404_639_470_858, 0.318_367_316_690_465]),
            (Measure::Mi, &labels, [0.421_355_891_006_854, 0.301_620_031_175_044]),
            // minepy 1.2.6, with alpha = 0.6 and c = 15.
            (Measure::Mic, &plain, [0.495_584_856_749_853, 0.425_949_535_955_466]),
            (Measure::Mic, &tied, [0.384_147_181_800_037, 0.347_369_120_116_543]),
            (Measure::MicE, &plain, [0.416_048_289_902_886, 0.354_072_870_939_922]),
            (Measure::MicE, &tied, [0.384_147_181_800_037, 0.347_369_120_116_543]),
        ] {
            assert_close(value(x, y, name), Some(expected[index]), 1e-12, (name, n));
        }
    }
}

#[test]
fn permutations_count_the_observed_sample_and_ties() {
    let p_value = |x: &Column, y: &Column, name| {
        independence_test(x, y, name, &Control::default()).unwrap().p_value
    };
    let (x, y) = parabola(150);
    let (x, y) = (Column::numeric("", x), Column::numeric("", y));
    assert_eq!(p_value(&x, &x, Measure::Mi), Some(1e-4));
    assert_eq!(p_value(&x, &y, Measure::MicE), Some(1e-3));
    // Of the 70 ways to deal four ones among eight rows, two match as well as this.
    let halves = floored(&[0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0], 1.0);
    for name in [Measure::Xi, Measure::Mi, Measure::Mic] {
        assert_close(p_value(&halves, &halves, name), Some(2.0 / 70.0), 0.015, name);
    }
}

#[test]
fn binned_dcor_is_close_and_invariant_with_tails_outliers_and_gaps() {
    let (n, control) = (20_000, Control::default());
    let [shared, noise] = [1, 2].map(|seed| Marginal::Normal.draw(n, &mut rng(seed)));
    let shapes: [fn(usize, f64) -> f64; 6] = [
        |_, z| z,
        |_, z| (2.0 * z).exp(),
        |_, z| z.round(),
        |_, z| (z - 1.2).max(0.0),
        |row, z| if row == 7 { 1e6 } else { z },
        |row, z| [-999.0, f64::NAN, f64::INFINITY].get(row % 20).copied().unwrap_or(z),
    ];
    let mut rows: Vec<usize> = (0..n).collect();
    rows.shuffle(&mut rng(3));
    for (a, b) in (0..6).flat_map(|a| (0..=a).map(move |b| (a, b))) {
        let x = Vec::from_iter((0..n).map(|row| shapes[a](row, shared[row])));
        let y =
            Vec::from_iter((0..n).map(|row| shapes[b](row, 0.8 * shared[row] + 0.6 * noise[row])));
        let moved = Column::numeric("", Vec::from_iter(x.iter().map(|x| (x + 1e3) * -1e170)));
        let (x, y) = (Column::numeric("", x), Column::numeric("", y));
        let binned = value(&x, &y, Measure::DcorBinned);
        assert_close(binned, value(&x, &y, Measure::Dcor), 3e-3, (a, b));
        let (moved, y) = (take(&moved, &rows), take(&y, &rows));
        for isa in Isa::available() {
            let found =
                Measure::DcorBinned.with_method(isa, &control, |m| m.measure(&y, &moved, &control));
            assert_close(found.unwrap(), binned, 1e-9, (a, b, isa));
        }
    }
}
