use std::num::NonZeroUsize;

use covary_stats::{Column, Control, Error};

use super::*;
use crate::rows::take_all;
use crate::testing::normals;
use crate::{Folds, Generator, Labelled, Task, evaluate, generate};

/// The class is the side of a curve in `x` that `y` lies on, which no line in the two can tell.
fn curved(rows: usize) -> (Vec<Column<'static>>, Labelled) {
    let (x, noise) = (normals(rows, 1), normals(rows, 2));
    let y: Vec<f64> = x.iter().zip(&noise).map(|(x, e)| (2.5 * x).cos() + 0.3 * e).collect();
    let class = x.iter().zip(&noise).map(|(x, e)| Some(if e + 0.8 * x > 0.0 { "a" } else { "b" }));
    let labelled = Labelled::read(&Column::categorical("class", class), Task::Auto).unwrap();
    let group = (0..rows).map(|row| [Some("p"), Some("q"), None][row % 3]);
    let mut other = normals(rows, 3);
    other[5] = f64::NAN;
    let columns = [("x", x), ("y", y), ("other", other)].map(|(n, v)| Column::numeric(n, v));
    (columns.into_iter().chain([Column::categorical("group", group)]).collect(), labelled)
}

fn autolearn(columns: &[Column], labelled: &Labelled, threads: usize) -> Fitted {
    let control = Control { threads: NonZeroUsize::new(threads), ..Control::default() };
    generate(columns, labelled, Generator::AutoLearn, &control).unwrap()
}

#[test]
fn the_residual_from_a_curve_is_found_whatever_the_threads() {
    let (columns, labelled) = curved(400);
    let Fitted { plan, values } = autolearn(&columns, &labelled, 1);
    let best = &plan.features()[0];
    assert_eq!((best.name.as_str(), best.score), ("residual(y ~ x)", 1.0));
    assert_eq!(best.sources, ["x", "y"]);
    assert_eq!(autolearn(&columns, &labelled, 2).values, values);
    assert_eq!(plan.apply(&columns, &Control::default()).unwrap(), values);
    let alone = plan.apply(&take_all(&columns, &[5]), &Control::default()).unwrap();
    assert!(alone.iter().zip(&values).all(|(alone, batch)| alone[..] == [batch[5]]));
}

#[test]
fn cross_validation_shows_the_gain_and_finds_none_in_noise() {
    let run = |columns: &[Column], labelled: &Labelled| {
        evaluate(columns, labelled, Generator::AutoLearn, Folds::default(), &Control::default())
    };
    let (columns, labelled) = curved(400);
    let linear = &run(&columns, &labelled).unwrap().comparisons[0];
    assert!(
        linear.with > 0.9 && linear.with - linear.without > 2.0 * linear.standard_error,
        "{linear:?}"
    );

    let noise: Vec<_> = (0..500).map(|seed| Column::numeric("", normals(60, 10 + seed))).collect();
    let coins = Column::numeric("", normals(60, 9).iter().map(|z| z.signum()).collect::<Vec<_>>());
    let found = run(&noise, &Labelled::read(&coins, Task::Auto).unwrap()).unwrap();
    assert!(found.comparisons.iter().all(|model| model.with < 0.68), "{found:?}");
}

#[test]
fn a_gate_decides_which_regressions_are_tried() {
    struct Only(Option<Regression>);
    impl Gate for Only {
        fn choose(
            &self,
            _: &[Vec<f64>],
            pairs: &[[usize; 2]],
            _: &Control,
        ) -> Result<Vec<Option<Regression>>, Error> {
            Ok(pairs.iter().map(|&pair| self.0.filter(|_| pair == [0, 1])).collect())
        }
    }
    let (columns, labelled) = curved(300);
    let names = |gate: Only| {
        let fitted = generate(&columns, &labelled, Generator::Gated(&gate), &Control::default());
        fitted.unwrap().plan.features().iter().map(|f| f.name.clone()).collect::<Vec<_>>()
    };
    assert!(names(Only(None)).is_empty());
    let passed = names(Only(Some(Regression::KernelRidge)));
    assert!(!passed.is_empty() && passed.iter().all(|name| name.ends_with("(y ~ x)")));
}

#[test]
fn over_the_budget_each_x_keeps_its_most_relevant_candidates() {
    let columns: Vec<Vec<f64>> = (0..4).map(|seed| normals(200, seed)).collect();
    let pairs = [[0, 1], [0, 2], [0, 3], [1, 0], [1, 2], [1, 3]];
    let both = |[x, y]: [usize; 2]| {
        Part::BOTH.map(|part| Candidate { x, y, regression: Regression::KernelRidge, part })
    };
    let all: Vec<Candidate> = pairs.into_iter().flat_map(both).collect();
    let (held, design) =
        candidates::design(&columns, &all, &columns[2], 400, &Control::default()).unwrap();
    let held: Vec<_> = held.iter().map(|c| (c.x, c.y, c.part)).collect();
    assert_eq!(held, [(0, 2, Part::Residual), (1, 2, Part::Residual)]);
    assert_eq!(design.values.len(), 400);
}

#[test]
fn algorithm_2_credits_the_curve_but_not_the_line() {
    let (columns, labelled) = curved(600);
    let found = label_pairs(&columns[..2], &labelled, 20, &Control::default()).unwrap();
    let of_y_on_x = || found.pairs.iter().filter(|pair| pair.x == 0);
    assert_eq!(of_y_on_x().filter(|pair| pair.kernel_ridge).count(), 10);
    assert!(of_y_on_x().filter(|pair| pair.ridge).count() <= 2);
}
