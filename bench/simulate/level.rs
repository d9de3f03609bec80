//! Rejection rates under independence.

use covary_stats::{Column, Control, Error, Measure, ScanOptions, scan};
use rand::RngExt;
use rayon::prelude::*;

use crate::{Rng, normal, p_value, print_header, print_row, rng};

/// Columns in one simulated table. Each of its pairs is a draw: under independence any two pairs'
/// p-values are uncorrelated, given the columns' values.
const WIDTH: usize = 300;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, value_delimiter = ',', default_value = "hgr,dcor")]
    measures: Vec<Measure>,
    #[arg(long, value_delimiter = ',', default_value = "10,20,50,200,1000")]
    rows: Vec<usize>,
    /// Levels, each at most 0.05
    #[arg(long, value_delimiter = ',', default_value = "0.05,0.0001")]
    levels: Vec<f64>,
    /// Only the kinds of column whose names start like this
    #[arg(long, value_delimiter = ',', default_value = "")]
    kinds: Vec<String>,
    #[arg(long, default_value_t = 400_000)]
    draws: usize,
    #[arg(long, default_value_t = 1)]
    seed: usize,
}

/// Makes a cell, given the column's number and a uniform number that the whole row shares.
type Cell = fn(usize, f64, &mut Rng) -> f64;

/// Each kind's name, whether it is categorical, and its cells. A last kind mixes them all.
const KINDS: [(&str, bool, Cell); 13] = [
    ("normal", false, |_, _, rng| normal(rng)),
    ("uniform", false, |_, _, rng| rng.random()),
    ("log-normal", false, |_, _, rng| normal(rng).exp()),
    ("Cauchy", false, |_, _, rng| normal(rng) / normal(rng)),
    ("tied", false, |_, _, rng| normal(rng).round()),
    ("50% zero", false, |_, _, rng| normal(rng).max(0.0)),
    ("95% zero", false, |_, _, rng| if rng.random_bool(0.05) { normal(rng).exp() } else { 0.0 }),
    ("rare counts", false, |_, _, rng| (-0.4 * rng.random::<f64>().ln()).floor()),
    ("two levels", true, |_, _, rng| f64::from(rng.random_bool(0.3))),
    ("four levels", true, |_, _, rng| rng.random_range(0..4).into()),
    ("rare levels", true, |_, _, rng| rng.random::<f64>().powf(-0.8).floor()),
    ("random gaps", false, |_, _, rng| if rng.random_bool(0.3) { f64::NAN } else { normal(rng) }),
    // Any two of these columns are complete only in the middle group, and both have a mean that
    // depends on the group.
    ("gaps by group", false, |column, row, rng| match (column % 2, (4.0 * row) as usize) {
        (_, 1 | 2) => normal(rng),
        (0, 0) | (1, 3) => 3.0 + normal(rng),
        _ => f64::NAN,
    }),
];

pub fn run(options: &Options) -> Result<(), Error> {
    for &measure in &options.measures {
        print_header(
            &format!("`{measure}`"),
            options.rows.iter().map(|rows| format!("n = {rows}")),
        );
        for kind in 0..=KINDS.len() {
            let name = KINDS.get(kind).map_or("mixed", |kind| kind.0);
            if options.kinds.iter().any(|wanted| name.starts_with(wanted)) {
                let cells = options.rows.iter().map(|&rows| options.rates(measure, kind, rows));
                print_row(name, cells.collect::<Result<Vec<_>, _>>()?);
            }
        }
    }
    Ok(())
}

impl Options {
    /// Returns the rejection rates, among the pairs that can be tested, over the nominal ones.
    fn rates(&self, measure: Measure, kind: usize, rows: usize) -> Result<String, Error> {
        let width = WIDTH.min(2 * self.draws.isqrt());
        let (mut drawn, mut tested, mut p_values) = (0, 0, Vec::new());
        while drawn < self.draws {
            let columns = table(kind, rows, width, &mut rng(&[self.seed, kind, rows, drawn]));
            // Columns of the same parity share their groups, and so are related.
            let by_group = KINDS.get(kind).is_some_and(|kind| kind.0 == "gaps by group");
            if measure == Measure::Hgr && !by_group {
                // Far faster than pair by pair, and the same p-values.
                let top = Some(width * width / 20);
                let found = scan(
                    &columns,
                    &ScanOptions { top, measures: vec![], ..Default::default() },
                    &Control::default(),
                )?;
                p_values.extend(found.findings.iter().map(|finding| finding.p_value));
                tested += found.tested as usize;
                drawn += (found.tested + found.untestable) as usize;
            } else {
                let test = |pair: usize| {
                    p_value(&columns[pair / width * 2], &columns[(pair % width) | 1], measure, pair)
                };
                let pairs = (0..width * width / 2).into_par_iter().step_by(2);
                let found: Vec<Option<f64>> = pairs.map(test).collect::<Result<_, _>>()?;
                p_values.extend(found.iter().flatten());
                tested += found.iter().flatten().count();
                drawn += found.len();
            }
        }
        let rate = |&level: &f64| {
            p_values.iter().filter(|&&p| p <= level).count() as f64 / (level * tested as f64)
        };
        let rates: Vec<String> =
            self.levels.iter().map(|level| format!("{:.2}", rate(level))).collect();
        Ok(if tested == 0 { "undefined".to_owned() } else { rates.join(" / ") })
    }
}

fn table(kind: usize, rows: usize, width: usize, rng: &mut Rng) -> Vec<Column<'static>> {
    let shared: Vec<f64> = (0..rows).map(|_| rng.random()).collect();
    let column = |index: usize| {
        let (_, categorical, cell) =
            KINDS[if kind < KINDS.len() { kind } else { index / 2 % (KINDS.len() - 1) }];
        let cells = shared.iter().map(|&row| cell(index, row, rng));
        if categorical {
            Column::categorical("", cells.map(|cell| Some(cell.to_string())))
        } else {
            Column::numeric("", cells.collect::<Vec<_>>())
        }
    };
    (0..width).map(column).collect()
}
