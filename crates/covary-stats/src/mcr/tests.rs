//! The closed form against its definition and its relatives, and merging against fitting at once.

use faer::linalg::solvers::Solve;
use faer::{Mat, Side};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

use super::*;
use crate::{Categories, Column, Control, Values};

const PAPER: Shrinkage = Shrinkage::Fixed(0.0);
const MAPS: [Features; 3] = [Features::Linear, Features::Basis, Features::Kernel];

/// Features, with a row an example, and labels.
struct Case(Mat<f64>, Vec<u32>, usize);

impl Case {
    /// Correlated Gaussian features whose class means lie about `apart` from one another.
    fn gaussian(rows: usize, width: usize, classes: usize, apart: f64) -> Self {
        let mut rng = Rng::seed_from_u64((rows + width) as u64);
        let mut normal = |_, _| rng.sample::<f64, _>(StandardNormal);
        let (means, mixing) =
            (Mat::from_fn(classes, width, &mut normal), Mat::from_fn(width, width, &mut normal));
        let labels: Vec<u32> =
            (0..rows).map(|row| (row % (classes + 1) % classes) as u32).collect();
        let noise = Mat::from_fn(rows, width, &mut normal);
        let plain = Mat::from_fn(rows, width, |i, j| {
            noise[(i, j)] + apart * means[(labels[i] as usize, j)]
        });
        Self(&plain + &plain * mixing * (0.3 / (width as f64).sqrt()), labels, classes)
    }

    /// One row for each count in a table of x by class. `features` has a row for each x.
    fn counted(counts: &[[usize; 3]], features: &Mat<f64>) -> Self {
        let cells = counts
            .iter()
            .enumerate()
            .flat_map(|(x, row)| (0..3).map(move |y| vec![(x, y as u32); row[y]]));
        let (xs, labels): (Vec<usize>, Vec<u32>) = cells.flatten().unzip();
        Self(Mat::from_fn(xs.len(), features.ncols(), |i, j| features[(xs[i], j)]), labels, 3)
    }

    fn by_row(&self) -> Vec<f64> {
        self.0.row_iter().flat_map(|row| row.iter().copied()).collect()
    }

    fn head(&self, shrinkage: Shrinkage) -> Head {
        let moments = Moments::from_rows(
            &self.by_row(),
            self.0.ncols(),
            &self.1,
            self.2,
            None,
            &Control::default(),
        );
        Head::fit(&moments.unwrap(), shrinkage).unwrap()
    }

    fn output(&self, head: &Head, output: Output) -> Mat<f64> {
        let mut by_feature: Vec<f64> = self.0.col_iter().flat_map(|c| c.iter().copied()).collect();
        let values = head.apply(&mut by_feature, self.1.len(), output);
        Mat::from_fn(self.1.len(), head.outputs(output), |i, j| {
            values[i * head.outputs(output) + j]
        })
    }

    fn h_score(&self, shrunk: bool) -> f64 {
        let (values, examples) = (self.by_row(), Example::list(&self.1, self.2, None).unwrap());
        let inputs = Inputs::from_rows(Floats::Double(&values), self.0.ncols()).unwrap();
        h_score(&inputs, &examples, self.2, shrunk, &Control::default()).unwrap()
    }

    fn one_hot(&self) -> Mat<f64> {
        Mat::from_fn(self.1.len(), self.2, |i, class| f64::from(self.1[i] as usize == class))
    }

    /// Returns `E[f − μ | y]` as columns.
    fn class_means(&self) -> Mat<f64> {
        let (sums, priors) = (covariance(&self.0, &self.one_hot()), means(&self.one_hot()));
        Mat::from_fn(sums.nrows(), self.2, |i, class| sums[(i, class)] / priors[class])
    }
}

fn means(matrix: &Mat<f64>) -> Vec<f64> {
    matrix.col_iter().map(|column| column.sum() / matrix.nrows() as f64).collect()
}

fn covariance(a: &Mat<f64>, b: &Mat<f64>) -> Mat<f64> {
    let centre = means(a);
    Mat::from_fn(a.ncols(), a.nrows(), |j, i| (a[(i, j)] - centre[j]) / a.nrows() as f64) * b
}

fn weights(head: &Head) -> Mat<f64> {
    Mat::from_fn(head.width(), head.priors().len(), |i, class| head.weights(class)[i])
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
    }
}

const COUNTS: [[usize; 3]; 5] = [[9, 2, 1], [3, 8, 2], [1, 4, 7], [5, 1, 6], [2, 2, 3]];

/// Returns the squared HGR correlations of [`COUNTS`], descending, and their functions of x.
fn hgr_modes() -> (Vec<f64>, Mat<f64>) {
    let total = COUNTS.as_flattened().iter().sum::<usize>() as f64;
    let p_x = COUNTS.map(|row| row.iter().sum::<usize>() as f64 / total);
    let p_y = [0, 1, 2].map(|y| COUNTS.iter().map(|row| row[y] as f64 / total).sum::<f64>());
    let entry = |x: usize, y: usize| {
        (COUNTS[x][y] as f64 / total - p_x[x] * p_y[y]) / (p_x[x] * p_y[y]).sqrt()
    };
    let svd = Mat::from_fn(5, 3, entry).svd().unwrap();
    let squares = (0..2).map(|mode| svd.S()[mode].powi(2)).collect();
    (squares, Mat::from_fn(5, 2, |x, mode| svd.U()[(x, mode)] / p_x[x].sqrt()))
}

#[test]
fn the_weights_are_the_closed_form_and_the_values_are_least_squares() {
    // Over several blocks and tasks.
    let case = Case::gaussian(9_000, 4, 3, 1.0);
    let head = case.head(PAPER);
    let expected = covariance(&case.0, &case.0).partial_piv_lu().solve(case.class_means());
    assert!((weights(&head) - expected).norm_max() < 1e-12);

    let design = Mat::from_fn(9_000, 5, |i, j| if j < 4 { case.0[(i, j)] } else { 1.0 });
    let fitted = &design
        * (design.transpose() * &design)
            .partial_piv_lu()
            .solve(design.transpose() * case.one_hot());
    assert!((case.output(&head, Output::Raw) - fitted).norm_max() < 1e-12);
}

#[test]
fn more_features_than_rows_give_ridge_regression() {
    let case = Case::gaussian(12, 30, 3, 1.0);
    let mut spread = covariance(&case.0, &case.0);
    let ridge = 0.3 * spread.diagonal().column_vector().sum() / 30.0;
    (0..30).for_each(|at| spread[(at, at)] += ridge);
    let expected = spread.partial_piv_lu().solve(case.class_means());
    assert!((weights(&case.head(Shrinkage::Fixed(0.3))) - expected).norm_max() < 1e-12);
}

#[test]
fn the_loss_is_chi_squared_less_twice_the_h_score_plus_two_offsets() {
    let f = Mat::from_fn(5, 2, |x, j| ((x * x + 3 * j) % 4) as f64 - 0.7);
    let case = Case::counted(&COUNTS, &f);
    let (total, p_y, mean) = (case.1.len() as f64, means(&case.one_hot()), means(&case.0));
    let loss = |model: &dyn Fn(usize, usize) -> f64| -> f64 {
        let term = |(x, y): (usize, usize)| {
            let p_x = COUNTS[x].iter().sum::<usize>() as f64 / total;
            (COUNTS[x][y] as f64 / total - p_x * p_y[y] * (1.0 + model(x, y))).powi(2)
                / (p_x * p_y[y])
        };
        (0..15).map(|cell| term((cell / 3, cell % 3))).sum()
    };
    let chi_squared = loss(&|_, _| 0.0);

    let (g, b) = (
        Mat::from_fn(3, 2, |y, j| 0.3 * y as f64 - 0.2 * (j * y * y) as f64 + 0.1),
        [0.2, -0.1, 0.4],
    );
    let (g_rows, spread) = (case.one_hot() * &g, covariance(&case.0, &case.0));
    let trace = |matrix: Mat<f64>| matrix.diagonal().column_vector().sum();
    let h =
        trace(covariance(&case.0, &g_rows)) - trace(&spread * covariance(&g_rows, &g_rows)) / 2.0;
    let mean_g = Mat::from_fn(2, 1, |j, _| means(&g_rows)[j]);
    let bias = |y: usize| p_y[y] * (mean[0] * g[(y, 0)] + mean[1] * g[(y, 1)] + b[y]).powi(2);
    let offsets = trace(mean_g.transpose() * spread * &mean_g) + (0..3).map(bias).sum::<f64>();
    assert_near(
        &[loss(&|x, y| f.row(x) * g.row(y).transpose() + b[y])],
        &[chi_squared - 2.0 * h + offsets],
        1e-12,
    );

    let best = weights(&case.head(PAPER));
    let closed_form =
        |x: usize, y: usize| (0..2).map(|j| (f[(x, j)] - mean[j]) * best[(j, y)]).sum();
    assert_near(&[loss(&closed_form)], &[chi_squared - 2.0 * case.h_score(false)], 1e-12);
}

#[test]
fn the_h_score_and_the_scores_are_those_of_linear_discriminant_analysis() {
    let case = Case::gaussian(300, 5, 4, 0.7);
    let fitted = case.one_hot() * case.class_means().transpose();
    let between = covariance(&fitted, &fitted);
    let within =
        (covariance(&case.0, &case.0) - &between).llt(Side::Lower).unwrap().L().partial_piv_lu();
    let whitened = within.solve(within.solve(&between).transpose());
    let ratios = whitened.self_adjoint_eigenvalues(Side::Lower).unwrap();
    let squares: Vec<f64> =
        ratios.iter().rev().take(3).map(|ratio| ratio / (1.0 + ratio)).collect();
    assert_near(&[case.h_score(false)], &[squares.iter().sum::<f64>() / 2.0], 1e-12);

    let head = case.head(PAPER);
    let scores = Case(case.output(&head, Output::Scores), case.1.clone(), 4);
    assert!((covariance(&scores.0, &scores.0) - Mat::<f64>::identity(3, 3)).norm_max() < 1e-10);
    for (at, square) in squares.iter().enumerate() {
        let alone = Case(scores.0.subcols(at, 1).to_owned(), case.1.clone(), 4);
        assert_near(
            &[2.0 * alone.h_score(false), head.correlations()[at].powi(2)],
            &[*square; 2],
            1e-10,
        );
    }
}

#[test]
fn under_weak_dependence_the_weights_are_those_of_softmax_regression() {
    let x = Mat::from_fn(4, 1, |x, _| [-1.0, 0.0, 0.5, 3.0][x]);
    let error = |strength: f64| {
        // Weights make this population exactly a softmax model.
        let logit = |row: usize| {
            ([0.0, 0.4, -0.3][row % 3] + strength * [1.0, -2.0, 0.5][row % 3] * x[(row / 3, 0)])
                .exp()
        };
        let chances: Vec<f64> = (0..12)
            .map(|row| logit(row) / (0..3).map(|y| logit(row / 3 * 3 + y)).sum::<f64>())
            .collect();
        let (values, labels): (Vec<f64>, Vec<u32>) =
            (0..12).map(|row| (x[(row / 3, 0)], row as u32 % 3)).unzip();
        let moments =
            Moments::from_rows(&values, 1, &labels, 3, Some(&chances), &Control::default());
        let head = Head::fit(&moments.unwrap(), PAPER).unwrap();
        ((head.weights(0)[0] - head.weights(1)[0]) / (3.0 * strength) - 1.0).abs()
    };
    assert!(error(1e-2) < 0.02 && error(1e-4) < 2e-4, "{} {}", error(1e-2), error(1e-4));
}

#[test]
fn indicators_give_the_hgr_correlations_and_no_k_features_beat_the_top_k() {
    let (squares, functions) = hgr_modes();
    let head = Case::counted(&COUNTS, &Mat::identity(5, 5)).head(PAPER);
    assert_near(&head.correlations().iter().map(|c| c * c).collect::<Vec<_>>(), &squares, 1e-12);

    let mut rng = Rng::seed_from_u64(0);
    for k in 1..=2 {
        let best = squares[..k].iter().sum::<f64>() / 2.0;
        assert_near(
            &[Case::counted(&COUNTS, &functions.subcols(0, k).to_owned()).h_score(false)],
            &[best],
            1e-12,
        );
        for _ in 0..50 {
            let other = Mat::from_fn(5, k, |_, _| rng.sample(StandardNormal));
            assert!(Case::counted(&COUNTS, &other).h_score(false) < best);
        }
    }
}

#[test]
fn shrinkage_keeps_wide_noise_from_scoring_as_real_features_do() {
    let (noise, real) = (Case::gaussian(80, 60, 2, 0.0), Case::gaussian(80, 6, 2, 1.0));
    assert!(noise.h_score(false) > 0.3 && noise.h_score(true) < 0.1);
    assert!(real.h_score(true) > 0.2);
}

/// Numbers with a huge offset, gaps and a copy; levels that come late; a constant; wide noise.
fn untidy(rows: usize, noise: usize) -> (Vec<Column<'static>>, Vec<Example>) {
    let mut rng = Rng::seed_from_u64(7);
    let labels: Vec<u32> =
        (0..rows).map(|row| rng.random_range(0..if row < rows / 3 { 2 } else { 3 })).collect();
    let mut numbers = |value: &dyn Fn(usize, f64) -> f64| {
        let cell =
            |row: usize| value(row, f64::from(labels[row]) + rng.sample::<f64, _>(StandardNormal));
        Column::numeric("n", (0..rows).map(cell).collect::<Vec<_>>())
    };
    let mut columns = vec![
        numbers(&|_, value| value + 7e12),
        numbers(&|row, value| {
            if row > rows / 2 && row % 5 == 0 { f64::NAN } else { value * 1e170 }
        }),
        numbers(&|row, value| if row < rows / 2 { f64::NAN } else { value * 1e-170 }),
        numbers(&|row, value| if row < rows / 2 { 4.0 } else { value }),
        numbers(&|_, _| 3.0),
    ];
    columns.extend((0..noise).map(|_| numbers(&|_, value| (value * 1e3).sin())));
    columns.push(columns[0].clone());
    let codes = (0..rows).map(|row| {
        if row % 9 == 4 { Categories::GAP } else { (labels[row] + (3 * row / rows) as u32) % 4 }
    });
    let levels = Categories {
        codes: codes.collect(),
        levels: ["d", "a", "c", "b"].map(String::from).into(),
    };
    columns.push(Column { name: "level".into(), values: Values::Categorical(levels) });
    let weights: Vec<f64> = (0..rows).map(|_| rng.random_range(1..4).into()).collect();
    (columns, Example::list(&labels, 3, Some(&weights)).unwrap())
}

fn fit(inputs: &Inputs, examples: &[Example], features: Features, shrinkage: Shrinkage) -> Mcr {
    Mcr::fit(inputs, examples, 3, features, shrinkage, &Control::default()).unwrap()
}

#[track_caller]
fn assert_alike(a: &Mcr, b: &Mcr, inputs: &Inputs, tolerance: f64) {
    // A fit that all but interpolates its rows is ill-conditioned, and magnifies rounding.
    let tolerance = if a.head().unwrap().shrinkage() < 1e-4 { 1e-8 } else { tolerance };
    assert_eq!(a.head().unwrap().shrinkage(), b.head().unwrap().shrinkage());
    for output in [Output::Raw, Output::Probabilities, Output::Scores] {
        let [a, b] =
            [a, b].map(|model| model.predict(inputs, output, &Control::default()).unwrap());
        // Scores are eigenvectors, which turn easily when two correlations are close.
        assert_near(&a, &b, if output == Output::Scores { 1e-8 } else { tolerance });
    }
}

#[test]
fn chunks_and_merges_give_the_fit_of_all_rows() {
    let (control, same): (_, &[u32]) = (Control::default(), &[0, 1, 2]);
    for (rows, noise) in [(700, 0), (90, 40), (60, 150)] {
        let (columns, examples) = untidy(rows, noise);
        let inputs = Inputs::from_columns(&columns).unwrap();
        for features in MAPS {
            let whole = fit(&inputs, &examples, features, Shrinkage::Auto);
            let alike = |model: &Mcr, chunk| model.fit_alike(&inputs, chunk, 3, &control).unwrap();
            let (first, rest) = examples.split_at(5);
            let start = if features == Features::Linear {
                fit(&inputs, first, features, Shrinkage::Auto)
            } else {
                alike(&whole, first)
            };
            let add =
                |model: Mcr, chunk| model.merged(&alike(&model, chunk), [same; 2], 3).unwrap();
            assert_alike(&rest.chunks(rows / 4).fold(start, add), &whole, &inputs, 1e-10);

            let parts = examples.rchunks(rows / 3).map(|chunk| match features {
                Features::Linear => fit(&inputs, chunk, features, Shrinkage::Auto),
                _ => alike(&whole, chunk),
            });
            let merged = parts.reduce(|a, b| a.merged(&b, [same; 2], 3).unwrap()).unwrap();
            assert_alike(&merged, &whole, &inputs, 1e-10);
        }
    }
}

#[test]
fn a_weight_counts_as_repeats_in_any_order() {
    let (columns, weighted) = untidy(120, 2);
    let inputs = Inputs::from_columns(&columns).unwrap();
    let repeats =
        weighted.iter().rev().flat_map(|e| vec![Example { weight: 1.0, ..*e }; e.weight as usize]);
    let repeats: Vec<Example> = repeats.collect();
    for features in MAPS {
        let [a, b] =
            [&weighted, &repeats].map(|examples| fit(&inputs, examples, features, Shrinkage::Auto));
        // The two feature maps are fitted apart, and so round differently.
        assert_alike(&a, &b, &inputs, 1e-8);
    }
}

#[test]
fn leave_one_out_is_the_fit_without_each_row() {
    let (control, (columns, examples)) = (Control::default(), untidy(40, 1));
    let inputs = Inputs::from_columns(&columns).unwrap();
    let model = fit(&inputs, &examples, Features::Basis, Shrinkage::Fixed(0.2));
    let found = model.leave_one_out(&inputs, &examples, None, &control).unwrap().raw;
    let trace = |model: &Mcr| Spectrum::of(model.moments()).map(|s| s.unit * s.weight).unwrap();
    for at in [0, 17, 39] {
        let others = [&examples[..at], &examples[at + 1..]].concat();
        let without = model.fit_alike(&inputs, &others, 3, &control).unwrap();
        let head =
            Head::fit(without.moments(), Shrinkage::Fixed(0.2 * trace(&model) / trace(&without)))
                .unwrap();
        let raw =
            predict(model.encoder(), model.map().function(), &head, &inputs, Output::Raw, &control)
                .unwrap();
        assert_near(&found[3 * at..][..3], &raw[3 * at..][..3], 1e-10);
    }
}

#[test]
fn probabilities_on_new_rows_are_calibrated_and_keep_the_order_of_the_raw_values() {
    for (width, apart) in [(3, 0.1), (3, 1.0), (100, 0.0), (100, 0.15), (400, 0.1)] {
        let all = Case::gaussian(2_200, width, 3, apart);
        let part = |from, count| {
            Case(all.0.subrows(from, count).to_owned(), all.1[from..][..count].to_vec(), 3)
        };
        let (head, new) = (part(0, 200).head(Shrinkage::Auto), part(200, 2_000));
        let [raw, chances] =
            [Output::Raw, Output::Probabilities].map(|output| new.output(&head, output));
        let (mut claimed, mut right) = (0.0, 0.0);
        for (row, &label) in new.1.iter().enumerate() {
            let best = |values: &Mat<f64>| {
                (0..3).max_by(|&a, &b| values[(row, a)].total_cmp(&values[(row, b)])).unwrap()
            };
            assert!(best(&raw) == best(&chances) && chances.row(row).iter().all(|&p| p > 0.0));
            assert_near(&[raw.row(row).sum(), chances.row(row).sum()], &[1.0; 2], 1e-12);
            claimed += chances[(row, best(&raw))] / 2e3;
            right += f64::from(best(&raw) == label as usize) / 2e3;
        }
        assert_near(&[claimed], &[right], 0.08);
    }
}

#[test]
fn extreme_and_degenerate_rows_give_finite_values() {
    let fitted = [0.0, 1e-30, 95.0, 3e19, -4.0, 7.0];
    let new = Column::numeric("x", vec![f64::MAX, f64::MIN, f64::NAN, f64::INFINITY, 5e-324, 2.0]);
    for values in [
        fitted,
        [f64::MAX, f64::MIN, 0.0, 1.0, 2.0, 3.0],
        [1.0; 6],
        [f64::NAN; 6],
        [0.0, 1.0, 0.0, 1.0, 0.0, 5e-324],
    ] {
        let column = Column::numeric("x", values.to_vec());
        let (inputs, new) =
            (Inputs::from_columns([&column]).unwrap(), Inputs::from_columns([&new]).unwrap());
        for labels in [[0, 0, 1, 1, 1, 2], [0; 6], [0, 9, 9, 9, 9, 9]] {
            for features in MAPS {
                let model = fit(
                    &inputs,
                    &Example::list(&labels, 3, None).unwrap(),
                    features,
                    Shrinkage::Auto,
                );
                for output in [Output::Raw, Output::Probabilities, Output::Scores] {
                    let found = model.predict(&new, output, &Control::default()).unwrap();
                    assert!(
                        found.iter().all(|value| value.is_finite()),
                        "{values:?} {labels:?} {features:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn threads_change_nothing() {
    let (columns, examples) = untidy(13_000, 0);
    let inputs = Inputs::from_columns(&columns).unwrap();
    let [one, many] = [1, 4].map(|threads| {
        let control =
            Control { threads: std::num::NonZeroUsize::new(threads), ..Control::default() };
        let model: Mcr =
            Mcr::fit(&inputs, &examples, 3, Features::Basis, Shrinkage::Auto, &control).unwrap();
        model.head().unwrap().clone()
    });
    assert_eq!(one, many);
}
