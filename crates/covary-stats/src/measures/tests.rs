//! The fast paths against the definitions, and the invariances that every measure must have.

use rand::seq::SliceRandom;

use crate::simd::Isa;
use crate::testing::{Marginal, any_pair, assert_close, complete_rows, rng, seeded, take};
use crate::{Column, Control, Measure, Values, independence_test, matrix, measure};

/// Returns a complete column's numbers, and whether they are only labels.
fn cells(column: &Column) -> (Vec<f64>, bool) {
    match &column.values {
        Values::Numeric(numbers) => (numbers.offsets.to_vec(), false),
        Values::Categorical(c) => {
            let rank = |&code: &u32| {
                c.levels.iter().filter(|&level| *level < c.levels[code as usize]).count() as f64
            };
            (c.codes.iter().map(rank).collect(), c.levels.len() > 2)
        }
    }
}

/// Returns the measure as the correlation of two n × n matrices, which is how each is defined.
fn by_definition(x: &Column, y: &Column, measure: Measure) -> Option<f64> {
    let (x, y) = complete_rows(x, y);
    let (a, b) = (pair_matrix(&x, measure)?, pair_matrix(&y, measure)?);
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let ratio = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
    let ratio = if ratio.abs() < 1e-14 { 0.0 } else { ratio };
    (dot(&a, &a).min(dot(&b, &b)) > 1e-20)
        .then(|| if measure == Measure::Dcor { ratio.sqrt() } else { ratio })
}

fn pair_matrix(column: &Column, measure: Measure) -> Option<Vec<f64>> {
    let (mut values, nominal) = cells(column);
    let n = values.len();
    let sign = |difference: f64| f64::from(i8::from(difference > 0.0) - i8::from(difference < 0.0));
    if measure == Measure::Spearman {
        values = values.iter().map(|a| values.iter().map(|b| sign(a - b)).sum()).collect();
    }
    let differences = values.iter().flat_map(|a| values.iter().map(move |b| a - b));
    let unbiased = match measure {
        Measure::Pearson | Measure::Spearman => return (!nominal).then(|| differences.collect()),
        Measure::Kendall => return (!nominal).then(|| differences.map(sign).collect()),
        Measure::DcorSqUnbiased if n < 4 => return None,
        _ => measure == Measure::DcorSqUnbiased,
    };
    let distances: Vec<f64> =
        differences.map(|d| if nominal { sign(d).abs() } else { d.abs() }).collect();
    let sums: Vec<f64> = distances.chunks(n.max(1)).map(|row| row.iter().sum()).collect();
    let (size, total) = (n as f64, sums.iter().sum::<f64>());
    let (rows, pairs) =
        if unbiased { (size - 2.0, (size - 1.0) * (size - 2.0)) } else { (size, size * size) };
    let centred = |cell: usize| match (cell / n, cell % n) {
        (i, j) if unbiased && i == j => 0.0,
        (i, j) => distances[cell] - (sums[i] + sums[j]) / rows + total / pairs,
    };
    Some((0..n * n).map(centred).collect())
}

/// Checks the single-pair and the all-pairs path on every instruction set.
fn check_definitions(x: &Column, y: &Column) {
    let control = Control::default();
    for name in [
        Measure::Pearson,
        Measure::Spearman,
        Measure::Kendall,
        Measure::Dcor,
        Measure::DcorSqUnbiased,
    ] {
        let expected = by_definition(x, y, name);
        for isa in Isa::available() {
            name.with_method(isa, &control, |method| {
                assert_close(method.measure(x, y, &control).unwrap(), expected, 1e-10, (name, isa));
                let entry = method.matrix(&[x, y], &control).unwrap()[2];
                assert_close(
                    Some(entry).filter(|v| !v.is_nan()),
                    expected,
                    1e-10,
                    (name, isa, "matrix"),
                );
                Ok(())
            })
            .unwrap();
        }
    }
}

proptest::proptest! {
    #![proptest_config(seeded(300))]
    #[test]
    fn short_pairs_equal_the_definitions((x, y) in any_pair(0..40)) {
        check_definitions(&x, &y);
    }
}

proptest::proptest! {
    #![proptest_config(seeded(30))]
    #[test]
    fn longer_pairs_equal_the_definitions((x, y) in any_pair(200..1100)) {
        check_definitions(&x, &y);
    }
}

proptest::proptest! {
    #![proptest_config(seeded(100))]
    #[test]
    fn row_order_gaps_and_instruction_sets_change_nothing((x, y) in any_pair(0..320)) {
        let (kept_x, kept_y) = complete_rows(&x, &y);
        let mut rows: Vec<usize> = (0..kept_x.len()).collect();
        rows.shuffle(&mut rng(0));
        let (kept_x, kept_y, control) = (take(&kept_x, &rows), take(&kept_y, &rows), Control::default());
        for name in Measure::ALL {
            let expected = measure(&x, &y, name, &control).unwrap();
            for isa in Isa::available() {
                let found = name.with_method(isa, &control, |method| method.measure(&kept_x, &kept_y, &control));
                assert_close(found.unwrap(), expected, 1e-9, (name, isa));
            }
        }
    }

    #[test]
    fn swapping_the_columns_changes_only_xi((x, y) in any_pair(0..60)) {
        for name in Measure::ALL.into_iter().filter(|&name| name != Measure::Xi) {
            let test = |x, y| independence_test(x, y, name, &Control::default()).unwrap();
            let (straight, swapped) = (test(&x, &y), test(&y, &x));
            assert_close(swapped.statistic, straight.statistic, 1e-9, name);
            assert_close(swapped.p_value, straight.p_value, 1e-7, name);
        }
    }

    #[test]
    fn offsets_and_scales_change_nothing((x, y) in any_pair(0..320)) {
        // Whole numbers take any offset exactly, and tie in their distances too.
        let moved = |column: &Column<'static>, offset: f64, scale: f64| match &column.values {
            Values::Numeric(numbers) => {
                let cells = numbers.offsets.iter().map(|v| ((v * 50.0).round() + offset) * scale);
                Column::numeric("", cells.collect::<Vec<_>>())
            }
            Values::Categorical(_) => column.clone(),
        };
        for name in Measure::ALL {
            let value = |x, y| measure(&x, &y, name, &Control::default()).unwrap();
            let plain = value(moved(&x, 0.0, 1.0), moved(&y, 0.0, 1.0));
            assert_close(value(moved(&x, 7e12, 1.0), moved(&y, 0.0, 1e-170)), plain, 1e-9, name);
            assert_close(value(moved(&x, 0.0, 1e170), moved(&y, 9e14, 1.0)), plain, 1e-9, name);
        }
    }

    #[test]
    fn tests_give_the_measure_and_a_probability((x, y) in any_pair(0..30)) {
        let (control, (kept_x, kept_y)) = (Control::default(), complete_rows(&x, &y));
        let rows: Vec<usize> = (0..kept_x.len()).rev().collect();
        for name in Measure::ALL {
            let test = independence_test(&x, &y, name, &control).unwrap();
            assert_eq!((test.statistic, test.n), (measure(&x, &y, name, &control).unwrap(), rows.len()));
            assert_eq!(test.p_value.is_some_and(|p| p > 0.0 && p <= 1.0), test.statistic.is_some(), "{name}");
            let reversed = independence_test(&take(&kept_x, &rows), &take(&kept_y, &rows), name, &control);
            assert_close(reversed.unwrap().p_value, test.p_value, 1e-7, name);
        }
    }
}

#[test]
fn deep_trees_agree_with_shallow_ones() {
    // Splitting a tie by less than rounding error deepens the tree but leaves the distances.
    for n in [5_000, 70_000] {
        let [x, y] = [1, 2].map(|seed| Marginal::Rounded.draw(n, &mut rng(seed)));
        let y: Vec<f64> = x.iter().zip(y).map(|(x, y)| x.abs() + y).collect();
        let split = |values: &[f64]| {
            let noise = Marginal::Normal.draw(n, &mut rng(values[0].to_bits()));
            Column::numeric(
                "",
                values.iter().zip(noise).map(|(v, noise)| v + 1e-8 * noise).collect::<Vec<_>>(),
            )
        };
        let value =
            |x: &Column, y: &Column, name| measure(x, y, name, &Control::default()).unwrap();
        let (deep_x, deep_y, x, y) =
            (split(&x), split(&y), Column::numeric("", x), Column::numeric("", y));
        assert_close(value(&deep_x, &deep_y, Measure::Dcor), value(&x, &y, Measure::Dcor), 1e-8, n);
        assert_close(
            value(&deep_x, &deep_y, Measure::Kendall),
            value(&x, &y, Measure::Kendall),
            5e-3,
            n,
        );
    }
}

#[test]
fn matrices_of_several_tiles_and_segments_equal_their_pairs() {
    let control = Control::default();
    for (rows, width, measures) in [(40, 150, &Measure::ALL[..]), (66_000, 4, &Measure::ALL[..2])] {
        let column = |index: usize| {
            let (marginal, mut rng) = (Marginal::ALL[index % 7], rng(index as u64));
            let gaps = if index % 65 == 2 { 0.3 } else { 0.0 };
            crate::testing::make_column(marginal, marginal.draw(rows, &mut rng), gaps, &mut rng)
        };
        let columns: Vec<Column> = (0..width).map(column).collect();
        for &name in measures {
            let all = matrix(&columns, name, &control).unwrap();
            for cell in (0..all.len()).step_by(if width > 10 { 23 } else { 1 }) {
                let expected =
                    measure(&columns[cell / width], &columns[cell % width], name, &control)
                        .unwrap();
                assert_close(Some(all[cell]).filter(|v| !v.is_nan()), expected, 1e-9, (name, cell));
            }
        }
    }
}

#[test]
fn values_and_p_values_equal_those_of_scipy_and_dcor() {
    // From SciPy 1.17.1 (pearsonr, spearmanr, kendalltau: statistic and p-value) and dcor 0.7
    // (distance_correlation, u_distance_correlation_sqr), for few, some and many ties.
    let cases = [
        (
            (20, 101, 103),
            [
                (0.3257022092806, 0.161108277385),
                (0.3768334226627, 0.1014701756215),
                (0.2480219715207, 0.1270884410752),
            ],
            [0.383094700790, 0.021403852815],
        ),
        (
            (300, 1009, 1013),
            [
                (0.2725105992071, 1.657015712384e-6),
                (0.2581476394162, 5.909869180145e-6),
                (0.1746628521888, 6.51585624e-6),
            ],
            [0.247815304893, 0.053491647603],
        ),
        (
            (300, 7, 11),
            [
                (0.1168230516693, 0.04318507128152),
                (0.09350557556173, 0.106019525475),
                (0.07292237357742, 0.1064530046348),
            ],
            [0.106270328410, 0.004676918752],
        ),
    ];
    for ((n, x_levels, y_levels), correlations, distances) in cases {
        let x: Vec<f64> = (0..n).map(|i: u64| ((37 * i * i + 5 * i) % x_levels) as f64).collect();
        let link = |x: f64| if x_levels > 7 { x / 4.0 } else { (x / 3.0).floor() };
        let y =
            (0..n).zip(&x).map(|(i, &x)| ((11 * i * i * i + 3 * i) % y_levels) as f64 + link(x));
        let (y, x) = (Column::numeric("y", y.collect::<Vec<_>>()), Column::numeric("x", &x));
        let test = |name| independence_test(&x, &y, name, &Control::default()).unwrap();
        for (name, (value, p)) in
            [Measure::Pearson, Measure::Spearman, Measure::Kendall].into_iter().zip(correlations)
        {
            assert_close(test(name).statistic, Some(value), 1e-11, name);
            assert_close(test(name).p_value, Some(p), 1e-9 * p, name);
        }
        for (name, value) in [Measure::Dcor, Measure::DcorSqUnbiased].into_iter().zip(distances) {
            assert_close(test(name).statistic, Some(value), 1e-11, name);
        }
    }
}

#[test]
fn a_few_coinciding_rows_get_the_p_value_that_chance_gives_them() {
    let test = |x: &[f64], y: &[f64], name| {
        let (x, y) = (Column::numeric("x", x), Column::numeric("y", y));
        independence_test(&x, &y, name, &Control::default()).unwrap().p_value.unwrap()
    };
    // Five ones each in 1,000 rows, two of them shared: by the hypergeometric law, 1.99e-4.
    let [x, y] = [0, 3].map(|start| {
        (0..1000).map(|row| f64::from((start..start + 5).contains(&row))).collect::<Vec<_>>()
    });
    for name in [Measure::Pearson, Measure::Spearman, Measure::Kendall, Measure::Dcor, Measure::Hgr]
    {
        assert_close(Some(test(&x, &y, name)), Some(1.99e-4), 1e-6, name);
    }
    // One outlier in the same row of two unrelated columns: about 1 in 1,000.
    let [mut x, mut y] = [1, 2].map(|seed| Marginal::Normal.draw(1000, &mut rng(seed)));
    (x[0], y[0]) = (1e4, 1e4);
    for name in [Measure::Pearson, Measure::Dcor] {
        assert!((3e-4..3e-3).contains(&test(&x, &y, name)), "{name}");
    }
}

#[test]
fn p_values_follow_their_statistics() {
    let p_value = |x: &[f64], y: &[f64], name| {
        let (x, y) = (Column::numeric("x", x), Column::numeric("y", y));
        independence_test(&x, &y, name, &Control::default()).unwrap().p_value.unwrap()
    };
    let line: Vec<f64> = (0..7).map(f64::from).collect();
    assert_close(Some(p_value(&line, &line, Measure::Dcor)), Some(2.0 / 5040.0), 1e-12, "line");

    let [mut x, noise] = [1, 2].map(|seed| Marginal::Normal.draw(200, &mut rng(seed)));
    let y: Vec<f64> = x.iter().zip(noise).map(|(x, noise)| x + 0.1 * noise).collect();
    assert!(p_value(&x[..30], &y[..30], Measure::Pearson) < 1e-20);
    // The unbiased estimator shrugs off a lone outlier, so its test must too.
    x[0] = 1e5;
    assert!(p_value(&x, &y, Measure::DcorSqUnbiased) < 1e-20);
}
