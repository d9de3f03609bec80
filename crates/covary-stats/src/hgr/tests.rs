use rand::RngExt;

use super::*;
use crate::engine::with_pair;
use crate::prepare::Prepared;
use crate::testing::{Marginal, any_pair, permutation_cumulants, rng, seeded};
use crate::{Measure, independence_test, measure};

/// Returns the matrix that projects a column's rows on a span, entry by entry.
fn projection(column: &Binned, span: &basis::Span) -> Vec<Vec<f64>> {
    let basis = &column.basis;
    let entry = |i: u16, j: u16| {
        if basis.is_nominal() {
            let [i, j] = [i, j].map(|bin| usize::from(bin).min(span.extent));
            let rows: u32 =
                if i < span.extent { basis.counts[i] } else { basis.counts[i..].iter().sum() };
            return f64::from(i == j) / f64::from(rows) - 1.0 / basis.n;
        }
        let [f, g] = [i, j].map(|bin| basis.table[usize::from(bin)].map(f64::from));
        (0..span.extent).map(|k| f[k] * g[k]).sum::<f64>() / basis.n
    };
    column.bins.iter().map(|&i| column.bins.iter().map(|&j| entry(i, j)).collect()).collect()
}

fn inner(a: &[Vec<f64>], b: &[Vec<f64>]) -> f64 {
    a.iter().flatten().zip(b.iter().flatten()).map(|(a, b)| a * b).sum()
}

/// Calls `check` with each block of a pair, and the block's two projections.
fn for_each_block(
    x: &Column,
    y: &Column,
    isa: Isa,
    check: impl Fn(&cross::Block, [Vec<Vec<f64>>; 2]),
) {
    let hgr = Hgr::new(isa);
    with_pair(&hgr, (&Prepared::new(x), None), (&Prepared::new(y), None), |x, y| {
        let scratch = &mut Scratch::default();
        let Some((cross, _)) = hgr.cross(x, y, scratch) else { return };
        let (x, y) = if std::ptr::eq(cross.x, &*x.summary.basis) { (x, y) } else { (y, x) };
        let mut blocks = cross.blocks();
        cross.add_common_levels(&mut blocks);
        assert!((blocks.iter().map(|block| block.weight).sum::<f64>() - 1.0).abs() < 1e-12);
        for block in blocks.iter() {
            check(block, [projection(x.summary, block.x), projection(y.summary, block.y)]);
        }
    });
}

proptest::proptest! {
    #![proptest_config(seeded(60))]
    #[test]
    fn energies_equal_the_inner_products_of_projections((x, y) in any_pair(2..300)) {
        for isa in Isa::available() {
            for_each_block(&x, &y, isa, |block, [a, b]| {
                assert!((inner(&a, &b) - block.energy).abs() < 1e-9);
                // Orthonormal functions project with a squared norm equal to their number.
                assert!((inner(&a, &a) - block.x.root_rank.powi(2)).abs() < 1e-5);
            });
        }
    }

    #[test]
    fn the_null_has_the_mean_and_variance_of_all_permutations((x, y) in any_pair(4..8)) {
        for_each_block(&x, &y, Isa::Portable, |block, [a, b]| {
            let found = crate::null::Null::new(&block.x.form, &block.y.form).cumulants();
            let expected = permutation_cumulants(&a, &b);
            assert!((0..2).all(|k| (found[k] - expected[k]).abs() < 1e-6), "{found:?} {expected:?}");
        });
    }
}

fn strength_of(x: &[f64], y: impl Iterator<Item = f64>) -> f64 {
    strength(
        &Column::numeric("x", x),
        &Column::numeric("y", y.collect::<Vec<_>>()),
        &Control::default(),
    )
    .unwrap()
    .unwrap()
}

#[test]
fn strength_is_about_r_for_gaussian_pairs_and_near_one_for_curves() {
    let [x, noise] = [1, 2].map(|seed| Marginal::Normal.draw(5000, &mut rng(seed)));
    for r in [0.0_f64, 0.3, 0.7, -0.9] {
        let y = x.iter().zip(&noise).map(|(x, noise)| r * x + (1.0 - r * r).sqrt() * noise);
        assert!((strength_of(&x, y) - r.abs()).abs() < 0.04);
    }
    let x: Vec<f64> = rng(3).random_iter().take(5000).collect();
    let curves: [fn(f64) -> f64; 3] =
        [|x| (x - 0.5).abs(), |x| f64::from(x > 0.5), |x| (50.0 * x + 1.0).sin()];
    assert!(curves.iter().all(|curve| strength_of(&x, x.iter().copied().map(curve)) > 0.95));
    assert_eq!(strength_of(&x, x.iter().map(|x| -x.exp())), 1.0);
}

#[test]
fn a_few_rows_or_one_shared_level_do_not_make_a_strong_pair() {
    let three: Vec<f64> = (0..1000).map(|row| f64::from(row < 3)).collect();
    assert!(strength_of(&three, three.iter().copied()) < 0.3);
    let [mut x, mut y] = [1, 2].map(|seed| Marginal::Normal.draw(1000, &mut rng(seed)));
    (x[0], y[0]) = (1e9, 1e9);
    assert!(strength_of(&x, y.iter().copied()) < 0.1);

    let label = |values: &[f64]| {
        let labels = values
            .iter()
            .enumerate()
            .map(|(row, v)| Some(if row < 40 { "none".into() } else { v.round().to_string() }));
        Column::categorical("", labels)
    };
    let (x, y, control) = (label(&x), label(&y), Control::default());
    assert_eq!(measure(&x, &y, Measure::Hgr, &control), Ok(Some(1.0)));
    assert!(strength(&x, &y, &control).unwrap().unwrap() < 0.5);
}

#[test]
fn rare_levels_do_not_hide_what_common_ones_show() {
    let mut rng = rng(5);
    let mut label = |row: usize, lean: f64| {
        let common = rng.random_bool(if row.is_multiple_of(2) { 0.5 + lean } else { 0.5 - lean });
        Some(
            if rng.random_bool(0.03) { rng.random_range(2..20) } else { u8::from(common) }
                .to_string(),
        )
    };
    let x = Column::categorical("x", (0..4000).map(|row| label(row, 0.5)));
    let y = Column::categorical("y", (0..4000).map(|row| label(row, 0.06)));
    let test = independence_test(&x, &y, Measure::Hgr, &Control::default()).unwrap();
    assert!(test.p_value.unwrap() < 1e-6, "{test:?}");
}

#[test]
fn very_short_pairs_get_the_exact_p_value() {
    let x = Column::numeric("x", vec![1.0, 2.0, 3.0, 4.0, 5.0]);
    // Of 120 orders, two are perfect, and eight more are one swap of neighbours away from those.
    for (y, orders) in [([5.0, 4.0, 3.0, 2.0, 1.0], 2.0), ([1.0, 2.0, 4.0, 3.0, 5.0], 10.0)] {
        let test =
            independence_test(&x, &Column::numeric("y", &y[..]), Measure::Hgr, &Control::default());
        assert!((test.unwrap().p_value.unwrap() - orders / 120.0).abs() < 1e-12);
    }
}

#[test]
fn exact_functions_are_strong_whatever_their_levels() {
    let labels = |label: &dyn Fn(usize) -> usize, rows| {
        Column::categorical("", (0..rows).map(|row| Some(label(row).to_string())))
    };
    let control = Control::default();
    let (postcode, state) = (labels(&|row| row % 3000, 30_000), labels(&|row| row % 50, 30_000));
    assert_eq!(strength(&postcode, &state, &control), Ok(Some(1.0)));

    let x: Vec<f64> = (0..50_000).map(f64::from).collect();
    assert!(strength_of(&x, x.iter().map(|&x| f64::from(x >= 49_500.0))) > 0.85);

    // A category of four rows, and the only one that is rare.
    let (x, y) = (
        labels(&|row| if row < 4 { 2 } else { row % 2 }, 1000),
        labels(&|row| usize::from(row < 4), 1000),
    );
    assert!(independence_test(&x, &y, Measure::Hgr, &control).unwrap().p_value.unwrap() < 1e-8);
}

#[test]
fn two_columns_of_very_many_levels_are_pooled_and_unrelated() {
    let labels = |step: usize| {
        Column::categorical("", (0..30_000).map(|row| Some((row * step % 30_011 / 2).to_string())))
    };
    let test = independence_test(&labels(1), &labels(12_347), Measure::Hgr, &Control::default());
    assert!(test.unwrap().p_value.unwrap() > 0.05);
}
