use covary_stats::mcr::{Example, Inputs, h_score};

use super::*;
use crate::Task;
use crate::testing::normals;

const ROWS: usize = 1500;

fn table(columns: u64) -> Vec<Vec<f64>> {
    (0..columns).map(|seed| normals(ROWS, seed)).collect()
}

fn run(table: &[Vec<f64>], target: impl Fn(usize) -> f64, count: usize) -> Selection {
    let columns: Vec<_> = table.iter().map(|values| Column::numeric("", &values[..])).collect();
    let target = Column::numeric("t", (0..table[0].len()).map(target).collect::<Vec<_>>());
    let labelled = Labelled::read(&target, Task::Auto).unwrap();
    select(&columns, &labelled, NonZeroUsize::new(count), &Control::default()).unwrap()
}

fn sorted(mut columns: Vec<usize>) -> Vec<usize> {
    columns.sort_unstable();
    columns
}

#[test]
fn a_trend_a_turn_and_an_xor_are_found_without_their_copies() {
    let (mut x, noise) = (table(40), normals(ROWS, 99));
    for at in 0..4 {
        x[at + 4] = x[at].iter().zip(&x[at + 4]).map(|(own, blur)| own + 0.2 * blur).collect();
    }
    let quantity = |r: usize| x[0][r] + x[1][r].abs() + (x[2][r] * x[3][r]).signum() + noise[r];
    for target in [&quantity as &dyn Fn(usize) -> f64, &|row| f64::from(quantity(row) > 0.8)] {
        let found = run(&x, target, 0);
        let facts = found.chosen[..4].iter().map(|&at| if at < 8 { at % 4 } else { at });
        assert_eq!(sorted(facts.collect()), [0, 1, 2, 3]);
        assert!(found.chosen.len() <= 5 && found.alone[2] < 0.01, "{found:?}");
        assert!(found.interactions.iter().any(|pair| pair.iter().all(|at| at % 4 >= 2)));
    }
}

#[test]
fn a_pair_displaces_a_weaker_column_when_the_count_is_short() {
    let x = table(12);
    let target =
        |r: usize| f64::from(0.4 * x[0][r] + (x[5][r] * x[7][r]).signum() + x[11][r] > 0.0);
    assert_eq!(sorted(run(&x[..11], target, 2).chosen), [5, 7]);
    let more = run(&x[..11], target, 6);
    assert_eq!((more.chosen.len(), sorted(more.chosen[..3].to_vec())), (6, vec![0, 5, 7]));
}

#[test]
fn a_score_is_the_h_score_less_that_of_noise() {
    let class: Vec<u32> =
        normals(ROWS, 1).iter().map(|v| (v.abs() * 1.5).min(2.0) as u32).collect();
    let blur = normals(ROWS, 2);
    let flag: Vec<f64> =
        (0..ROWS).map(|r| f64::from(f64::from(class[r]) + blur[r] > 1.0)).collect();
    let column = Column::numeric("", &flag[..]);
    let (inputs, examples) = (Inputs::from_columns([&column]), Example::list(&class, 3, None));
    let plain = h_score(&inputs.unwrap(), &examples.unwrap(), 3, false, &Control::default());
    let found = run(&[flag], |row| class[row].into(), 0);
    assert!((found.alone[0] + 1.0 / (ROWS - 1) as f64 - plain.unwrap()).abs() < 1e-5);
    assert!((found.gains[0] - found.alone[0]).abs() < 1e-3);
}

#[test]
fn noise_rare_coincidences_and_constants_leave_one_column_that_is_not_significant() {
    let mut x = table(30);
    x[0] = vec![3.0; ROWS];
    x[1] = (0..ROWS).map(|row| f64::from(row < 2)).collect();
    let found = run(&x, |row| f64::from(row % 100 < 2), 0);
    assert_eq!((found.chosen.len(), found.significant), (1, 0));
    assert!(found.gains.iter().chain(&found.alone).all(|score| (0.0..0.1).contains(score)));
    assert_eq!(run(&x[..1], |row| row as f64, 5).chosen, [0]);
}

#[test]
fn twins_are_chosen_for_their_difference() {
    let mut x = table(8);
    let margin = x[1].clone();
    x[1] = x[0].iter().zip(&margin).map(|(price, margin)| price + 0.02 * margin).collect();
    let found = run(&x, |row| f64::from(margin[row] > 0.0), 0);
    assert_eq!(sorted(found.chosen[..2].to_vec()), [0, 1]);
}

#[test]
fn rare_levels_count_but_do_not_leak() {
    let noise = normals(ROWS, 5);
    let level = |row: usize| if row < 1000 { row % 16 } else { 16 + row % 25 };
    let names = Vec::from_iter((0..ROWS).map(|row| level(row).to_string()));
    let shop = [Column::categorical("shop", names.iter().map(|name| Some(name.as_str())))];
    let significant = |effect: f64| {
        let own = |row: usize| f64::from(level(row) >= 16) * ((level(row) % 2) as f64 - 0.5);
        let target = Vec::from_iter((0..ROWS).map(|row| noise[row] + effect * own(row)));
        let labelled = Labelled::read(&Column::numeric("t", target), Task::Auto).unwrap();
        select(&shop, &labelled, None, &Control::default()).unwrap().significant
    };
    assert_eq!([significant(0.0), significant(2.0)], [0, 1]);
}
