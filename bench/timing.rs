//! Times one feature through the Rust API, for `bench/everything.py`. Prints the least seconds.
//!
//! The arguments are the feature, a table with the columns `c0`, `c1` and `class`, and the rounds.
//! All but `read` run on one thread.

use std::error::Error;
use std::time::Instant;

use covary::features::{self, FeatureOptions};
use covary::mcr::{Classifier, Labels, Options};
use covary::stream::Stream;
use covary::{Control, PageOptions, ReadOptions, Report, ScanOptions, Table};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, feature, path, rounds] = &arguments[..] else {
        return Err("usage: timing FEATURE FILE ROUNDS".into());
    };
    let control = Control { threads: Some(std::num::NonZeroUsize::MIN), ..Control::default() };
    let table = Table::read(path, &ReadOptions::default(), &control)?;
    let mut least = f64::INFINITY;
    for _ in 0..rounds.parse()? {
        let start = Instant::now();
        run(feature, path, &table, &control)?;
        least = least.min(start.elapsed().as_secs_f64());
    }
    println!("{least}");
    Ok(())
}

fn run(
    feature: &str,
    path: &str,
    table: &Table<'_>,
    control: &Control,
) -> Result<(), Box<dyn Error>> {
    let (usual, column) = (ScanOptions::default(), |name| table.field(name).map(|own| &own.column));
    let scan = |options: &ScanOptions| covary::scan(table, options, control);
    match feature.split_once(' ').unwrap_or((feature, "")) {
        ("read", _) => _ = Table::read(path, &ReadOptions::default(), &Control::default())?,
        ("scan", "") => _ = scan(&usual)?,
        ("scan", "target") => _ = scan(&ScanOptions { target: Some("class".into()), ..usual })?,
        ("scan", "given") => _ = scan(&ScanOptions { given: vec!["c0".into()], ..usual })?,
        ("scan", "time") => _ = scan(&ScanOptions { time: Some("row".into()), ..usual })?,
        ("scan", "cluster") => _ = scan(&ScanOptions { cluster: Some("c2".into()), ..usual })?,
        ("scan", "report") => {
            Report::new(table, &scan(&usual)?)?.page(
                &PageOptions::default(),
                &usual.model,
                control,
            )?;
        }
        ("scan", "streamed") => {
            Stream::new(path.as_ref(), ReadOptions::default(), "1MB".parse()?)?
                .scan(&usual, control)?;
        }
        ("shape", _) => _ = covary::shape(column("c0")?, column("c1")?, &usual.model, control)?,
        ("embed", _) => _ = covary::embed(table, &Default::default(), control)?,
        ("similar", _) => _ = covary::similar(table, "c0", "c1", &Default::default(), control)?,
        ("matrix", measure) => _ = covary::matrix(table, measure.parse()?, control)?,
        ("mcr", map) => {
            let options = Options { features: map.parse()?, ..Options::default() };
            let labels = Labels::in_table(table, "class", None)?;
            Classifier::fit(table.into(), &labels, &options, control)?.0.head()?;
        }
        ("features", method) => {
            let options = FeatureOptions { method: method.parse()?, ..FeatureOptions::default() };
            features::fit(table, "class", &options, control)?;
        }
        ("select", _) => _ = features::select(table, "class", &Default::default(), control)?,
        _ => return Err(format!("unknown feature {feature:?}").into()),
    }
    Ok(())
}
