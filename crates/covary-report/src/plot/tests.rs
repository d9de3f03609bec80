use covary_stats::{Column, Unit};
use unicode_width::UnicodeWidthStr;

use super::*;
use crate::series::{scatter, spread};

fn numbers(rows: usize, value: impl Fn(usize) -> f64) -> Column<'static> {
    Column::numeric("v", (0..rows).map(value).collect::<Vec<_>>())
}

fn labels(rows: usize, label: impl Fn(usize) -> String) -> Column<'static> {
    Column::categorical("g", (0..rows).map(|row| Some(label(row))))
}

fn plot(x: &Column<'_>, y: &Column<'_>) -> Plot {
    Plot::new(&x.into(), &y.into(), |text| text.into()).unwrap().unwrap()
}

fn names(axis: &Axis) -> Vec<&str> {
    axis.ticks.iter().map(|(_, label)| label.as_str()).collect()
}

#[test]
fn a_point_lies_on_the_ticks_of_its_values() {
    let drawn = plot(&numbers(101, |row| row as f64), &numbers(101, |row| -500.0 * row as f64));
    let Marks::Points { points } = &drawn.marks else { panic!("{drawn:?}") };
    assert_eq!(names(&drawn.x), ["0", "20", "40", "60", "80", "100"]);
    let tick = |axis: &Axis, label| axis.ticks.iter().find(|tick| tick.1 == label).unwrap().0;
    assert_eq!(points.0[40], [tick(&drawn.x, "40"), tick(&drawn.y, "−20k")]);
}

#[test]
fn whole_numbers_spread_evenly_have_an_even_density() {
    let rows = 97 * 71 * 3;
    let drawn = plot(&numbers(rows, |r| (r % 97) as f64), &numbers(rows, |r| (r % 71) as f64));
    let Marks::Density(density) = &drawn.marks else { panic!("{drawn:?}") };
    let (right, top) = density.cells().map(|(i, j, _)| (i, j)).max().unwrap();
    let mut inner = density.cells().filter(|&(i, j, _)| i < right && j < top);
    assert!(right > 20 && inner.all(|(_, _, shade)| shade == Density::SHADES));
}

#[test]
fn strays_are_counted_and_long_tails_get_a_logarithm() {
    let stray = numbers(1000, |row| if row == 7 { 1e6 } else { scatter(row) });
    let drawn = plot(&stray, &numbers(1000, |row| 10_f64.powf(12.0 * scatter(row).powi(2))));
    assert_eq!(drawn.caveats, ["1 row lies beyond the axes"]);
    assert_eq!((drawn.x.remark, drawn.y.remark.as_deref()), (None, Some("log scale")));
}

#[test]
fn dates_and_large_offsets_have_readable_ticks() {
    let day = |day: i128| Some((1_700_000_000 + 86_400 * day) * 1_000_000_000);
    let days = Column::integers("day", (0..400).map(day), Unit::Timestamp);
    let drawn = plot(&days, &numbers(400, |row| 7e12 + row as f64));
    assert_eq!(names(&drawn.x), ["Jan 2024", "Apr 2024", "Jul 2024", "Oct 2024"]);
    assert_eq!(drawn.y.heading(), "v (minus 7000000000000)");
    assert_eq!(names(&drawn.y), ["0", "100", "200", "300", "400"]);
}

#[test]
fn boxes_go_by_their_medians() {
    let level = |row: usize| ["high", "low", "middle", "bottom"][row % 4].to_owned();
    let value = |row: usize| [200.0, 0.0, 100.0, -100.0][row % 4] + (row / 4) as f64;
    let drawn = plot(&labels(44, level), &numbers(44, value));
    let Marks::Boxes { boxes } = &drawn.marks else { panic!("{drawn:?}") };
    assert_eq!(names(&drawn.x), ["bottom", "low", "middle", "high"]);
    assert_eq!(Vec::from_iter(boxes.iter().map(|b| (b.n, &*b.median)))[2], (11, "105"));
}

#[test]
fn a_mosaic_counts_each_cell_and_many_levels_are_cut() {
    let second =
        |row: usize| if row.is_multiple_of(2) || row < 20 { "yes" } else { "no" }.to_owned();
    let drawn = plot(&labels(100, |row| format!("{}", row % 2)), &labels(100, second));
    let Marks::Mosaic { counts, .. } = &drawn.marks else { panic!("{drawn:?}") };
    assert_eq!((names(&drawn.x), names(&drawn.y)), (vec!["no", "yes"], vec!["0", "1"]));
    assert_eq!(counts, &[[0, 50], [40, 10]]);

    let many = labels(3000, |row| format!("level {}", row % 1000));
    assert_eq!(plot(&many, &many).x.heading(), "g (16 of 1,000 levels)");
}

#[test]
fn a_split_has_opposite_trends_within_and_overall() {
    let rows: Vec<usize> = (0..300).collect();
    let columns = [
        numbers(300, |row| (row % 3) as f64 + scatter(row)),
        numbers(300, |row| scatter(row) - 2.0 * (row % 3) as f64),
        labels(300, |row| format!("{}", row % 3)),
    ];
    let series = columns.each_ref().map(|c| Series::of(&c.into(), &rows, |text| text.into()));
    let marks = Plot::split(series.each_ref(), 300).unwrap().marks;
    let Marks::Split { groups, trend, .. } = &marks else { panic!("{marks:?}") };
    let rises = |trend: &Option<[u16; 4]>| trend.map(|[_, from, _, to]| to > from).unwrap();
    assert!(groups.len() == 3 && groups.iter().all(|group| rises(&group.trend)) && !rises(trend));
}

#[test]
fn awkward_columns_draw_within_the_width() {
    for rows in [1, 2, 5, 40, 3500] {
        let moments = |step: i128| (0..rows as i128).map(move |row| Some(row * step));
        let columns = [
            numbers(rows, |_| 3.0),
            numbers(rows, |row| f64::MAX * (2.0 * scatter(row) - 1.0)),
            numbers(rows, |row| 5e-324 * row as f64),
            numbers(rows, |row| 1.0 + 2e-16 * (row % 20) as f64),
            numbers(rows, |row| if row % 9 == 1 { 1e300_f64.powf(scatter(row)) } else { 0.0 }),
            numbers(rows, |row| (scatter(row) - 0.5).recip().powi(3)),
            Column::integers("now", moments(1), Unit::Timestamp),
            Column::integers("ages", moments(1 << 90), Unit::Timestamp),
            labels(rows, |row| format!("{}<{}", "漢".repeat(90), row % 4)),
            labels(rows, |row| row.to_string()),
        ];
        for (x, y) in columns.iter().flat_map(|x| columns.iter().map(move |y| (x, y))) {
            let drawn = plot(x, y);
            let (svg, text) = (drawn.svg(), drawn.text(40));
            assert!(!svg.contains("NaN") && !svg.contains("inf") && !svg.contains("漢<"), "{svg}");
            assert!(text.lines().all(|line| line.width() <= 40), "{text}");
        }
    }
}

#[test]
fn a_sample_reaches_every_phase_of_a_cycle() {
    let rows = spread(120_000, 10_000);
    assert!(rows.len() == 10_000 && rows.is_sorted_by(|a, b| a < b) && rows[9999] < 120_000);
    let in_phase = |phase| rows.iter().filter(|&row| row % 12 == phase).count();
    assert!((0..12).all(|phase| in_phase(phase).abs_diff(833) < 100));
}
