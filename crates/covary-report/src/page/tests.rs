use covary_stats::{Column, Control};
use serde_json::Value;

use super::*;
use crate::series::scatter;
use crate::{Finding, Outline};

/// Describes a plot by its first point.
struct FirstPoint;

impl Representation for FirstPoint {
    fn vector(&self, x: &[f64], y: &[f64]) -> Vec<f32> {
        vec![x[0] as f32, y[0] as f32]
    }

    fn similarity(&self, a: &[f32], b: &[f32]) -> f64 {
        f64::from(1.0 - (a[0] - b[0]).hypot(a[1] - b[1]))
    }

    fn map(&self, vectors: &[Vec<f32>]) -> Vec<[f64; 2]> {
        vectors.iter().map(|vector| [vector[0].into(), vector[1].into()]).collect()
    }
}

/// Reports each column against the next.
fn report(columns: &[Column<'_>], shape: &str) -> Report {
    let finding = |x: usize| Finding {
        x,
        y: x + 1,
        n: (0..columns[x].len()).filter(|&r| columns[x].has(r) && columns[x + 1].has(r)).count(),
        strength: 0.9,
        shape: shape.into(),
        lead: Some(x),
        ..Default::default()
    };
    let outline = Outline {
        names: columns.iter().map(|column| column.name.clone()).collect(),
        rows: columns[0].len(),
        fdr: 0.05,
        findings: (0..columns.len() - 1).map(finding).collect(),
        skipped: columns.iter().map(|column| (column.name.clone(), column.name.clone())).collect(),
        ..Default::default()
    };
    Report::new(
        outline,
        columns[0].len(),
        |at| Ok::<_, ()>((&columns[at]).into()),
        |text| text.into(),
    )
    .unwrap()
}

fn page(report: &Report, options: &PageOptions) -> (String, Value) {
    let html = report.page(options, &FirstPoint, &Control::default()).unwrap().html;
    let (_, rest) = html.split_once(r#"type="application/json">"#).unwrap();
    let data = serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap();
    (html, data)
}

fn numbers(name: &str, rows: usize, value: impl Fn(usize) -> f64) -> Column<'static> {
    Column::numeric(name, (0..rows).map(value).collect::<Vec<_>>())
}

fn first_sentence(report: &Report) -> String {
    let data = page(report, &PageOptions::default()).1;
    let parts = data["pairs"][0]["portrait"]["sentence"].as_array().unwrap();
    parts.iter().filter_map(Value::as_str).collect()
}

#[test]
fn a_sentence_gives_the_direction_either_way_round() {
    let line = numbers("t", 99, |row| row as f64);
    let arch = numbers("arch", 99, |row| -(row as f64 - 49.0).powi(2));
    let expected =
        "arch rises and then falls as t grows: a very strong link, almost certainly not chance.";
    assert_eq!(first_sentence(&report(&[line.clone(), arch.clone()], "u-shape")), expected);
    assert_eq!(first_sentence(&report(&[arch, line.clone()], "u-shape")), expected);
    let down = numbers("down", 99, |row| -(row as f64));
    assert!(first_sentence(&report(&[line, down], "linear")).starts_with("down falls as t grows"));
}

#[test]
fn many_long_hostile_names_fit_the_limit_and_stay_text() {
    let column = |at: usize| {
        let name = format!("{at}</script><!--data-->{}", "<".repeat(500));
        numbers(&name, 12, |row| scatter(12 * at + row))
    };
    let report = report(&(0..6000).map(column).collect::<Vec<_>>(), "linear");
    for options in [PageOptions::default(), PageOptions::brief()] {
        let (html, data) = page(&report, &options);
        assert!(
            html.len() <= options.bytes && html.len() > options.bytes * 3 / 4,
            "{}",
            html.len()
        );
        assert_eq!(html.matches("</script>").count(), 3);
        assert!(!html.contains("<!--"));
        assert!(data["pairs"][0]["portrait"].is_object() && data["skipped"]["count"] == 6000);
    }
}

#[test]
fn a_pair_with_few_rows_in_a_long_table_keeps_them_all() {
    let rare =
        numbers("rare", 400_000, |row| if row % 9999 == 0 { scatter(row) } else { f64::NAN });
    let columns = [rare, numbers("a", 400_000, scatter), numbers("b", 400_000, scatter)];
    let data = page(&report(&columns, "linear"), &PageOptions::default()).1;
    let plot = |at: usize| &data["pairs"][at]["portrait"]["plot"];
    assert_eq!(plot(0)["points"].as_str().unwrap().len(), 4 * 41);
    assert_eq!(plot(1)["caveats"][0], "A sample of 100,000 of the 400,000 rows");
}

#[test]
fn the_first_saved_format_still_opens() {
    let saved: Report = serde_json::from_str(include_str!("format-1.json")).unwrap();
    assert!(first_sentence(&saved).starts_with("mass is higher where sex is m (median 5)"));
}

#[test]
fn clustering_puts_families_side_by_side() {
    let order = matrix::cluster(12, |a, b| if a % 3 == b % 3 { 0.8 } else { 0.1 });
    assert_eq!(order.chunk_by(|a, b| a % 3 == b % 3).map(<[_]>::len).collect::<Vec<_>>(), [4; 3]);
}
