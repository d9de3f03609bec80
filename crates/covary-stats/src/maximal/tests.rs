use super::*;
use crate::testing::{Marginal, any_pair, complete_rows, rng, seeded};

#[test]
fn a_gaussian_pair_gives_the_powers_of_its_correlation() {
    for (seed, r) in [0.3_f64, 0.5, 0.7, 0.9].into_iter().enumerate() {
        let [x, noise] =
            [0, 10].map(|stream| Marginal::Normal.draw(100_000, &mut rng(seed as u64 + stream)));
        let y: Vec<f64> = x
            .iter()
            .zip(noise)
            .map(|(x, noise)| (r * x + (1.0 - r * r).sqrt() * noise).exp())
            .collect();
        let fit =
            MaximalCorrelation::fit(&Column::numeric("x", x), &Column::numeric("y", y), 3).unwrap();
        let errors: Vec<f64> =
            fit.correlations().iter().zip(1..).map(|(found, k)| found - r.powi(k)).collect();
        assert!(
            errors.len() == 3 && errors.iter().all(|error| error.abs() < 0.02),
            "{r}: {errors:?}"
        );
    }
}

#[test]
fn a_contingency_table_gives_its_singular_values() {
    // A symmetric circulant table's are its eigenvalues: |7 + 2·2 cos θ + cos 2θ| / 12, θ = π/2 or π.
    let counts = [7, 2, 1, 2];
    let cells = (0..16_usize)
        .flat_map(|cell| vec![(cell / 4, cell % 4); counts[(4 + cell / 4 - cell % 4) % 4]]);
    let (x, y): (Vec<_>, Vec<_>) = cells.unzip();
    let x = Column::categorical("x", x.iter().map(|level| Some(level.to_string())));
    let y = Column::numeric("y", y.iter().map(|&level| level as f64).collect::<Vec<_>>());
    let fit = MaximalCorrelation::fit(&x, &y, 5).unwrap();
    assert_eq!(fit.correlations().len(), 3);
    for (found, expected) in fit.correlations().iter().zip([0.5, 0.5, 1.0 / 3.0]) {
        assert!((found - expected).abs() < 1e-12);
    }

    let new = fit.transform_x(&Column::categorical("x", [Some("new"), None])).unwrap();
    assert!(new[..3] == [0.0; 3] && new[3..].iter().all(|value| value.is_nan()));
    assert_eq!(
        fit.transform_x(&y),
        Err(Error::WrongType { name: "y".into(), expected: "categories" })
    );
}

#[test]
fn rare_levels_count_in_a_small_table() {
    // The last level of x goes with the last of y and with nothing else, so the first value is 1.
    let cells = [("a", "a", 50), ("a", "b", 2), ("b", "a", 3), ("b", "b", 40), ("c", "c", 1)];
    let rows = || cells.iter().flat_map(|&(x, y, count)| vec![(Some(x), Some(y)); count]);
    let (x, y) = (
        Column::categorical("x", rows().map(|row| row.0)),
        Column::categorical("y", rows().map(|row| row.1)),
    );
    let phi = (50.0 * 40.0 - 2.0 * 3.0) / f64::sqrt(52.0 * 43.0 * 53.0 * 42.0);
    let fit = MaximalCorrelation::fit(&x, &y, 2).unwrap();
    assert!(
        (fit.correlations()[0] - 1.0).abs() < 1e-12 && (fit.correlations()[1] - phi).abs() < 1e-12
    );
}

proptest::proptest! {
    #![proptest_config(seeded(150))]
    #[test]
    fn the_transformations_are_standardised_and_reach_the_correlations((x, y) in any_pair(0..400)) {
        let fit = match MaximalCorrelation::fit(&x, &y, 2) {
            Err(Error::Constant { .. }) => return Ok(()),
            fit => fit.unwrap(),
        };
        let ((x, y), count) = (complete_rows(&x, &y), fit.correlations().len());
        let (f, g) = (fit.transform_x(&x).unwrap(), fit.transform_y(&y).unwrap());
        for (k, &correlation) in fit.correlations().iter().enumerate().filter(|(_, r)| **r > 1e-6) {
            let mean = |term: &dyn Fn(usize) -> f64| (k..f.len()).step_by(count).map(term).sum::<f64>() / x.len() as f64;
            let moments = [mean(&|i| f[i]), mean(&|i| g[i]), mean(&|i| f[i] * f[i]), mean(&|i| g[i] * g[i]), mean(&|i| f[i] * g[i])];
            for (found, expected) in moments.into_iter().zip([0.0, 0.0, 1.0, 1.0, correlation]) {
                assert!((found - expected).abs() < 1e-8, "{moments:?}");
            }
        }
    }
}
