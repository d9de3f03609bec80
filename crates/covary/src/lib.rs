//! Covary finds which columns of a table are related, whatever the shape of the relationship.
//!
//! Read a [`Table`], then [`scan`] it, look closely at one [`pair`], or compute a [`matrix`].
//! [`measure`] and [`independence_test`] take two bare [`Column`]s, and so does [`shape`].
//! A [`Report`] draws a scan as a web page, and [`plot`] draws a pair.
//! [`embed`] and [`similar`] treat pairs as vectors, and [`train`] makes the models behind them.
//! [`mcr`] is a classifier in closed form, and [`features`] generates and selects features.
//! [`stream`] takes tables that are longer than memory.
//!
//! # Examples
//! ```
//! use covary::{Column, Control, ScanOptions, Table};
//!
//! let x: Vec<f64> = (-50..=50).map(f64::from).collect();
//! let square: Vec<f64> = x.iter().map(|x| x * x).collect();
//! let table = Table::from_columns([Column::numeric("x", x), Column::numeric("square", square)])?;
//!
//! let found = covary::scan(&table, &ScanOptions::default(), &Control::default())?;
//! assert_eq!(found.discoveries, 1);
//! assert!(found.findings[0].strength > 0.8);
//! # Ok::<(), covary::Error>(())
//! ```

mod embed;
mod error;
pub mod features;
pub mod images;
mod matrix;
pub mod mcr;
mod model;
mod notes;
mod pair;
mod report;
mod scan;
mod schema;
mod select;
mod shape;
mod stored;
pub mod stream;
mod teach;
pub mod train;
mod watch;

pub use covary_neural::{Error as ModelError, Network, Picture, Prediction};
pub use covary_report::{Page, PageOptions, Plot};
pub use covary_stats::{
    Categories, Column, Control, Difference, Effort, Error as StatsError, Explanation, Finding,
    Level, MaximalCorrelation, Measure, Numbers, Progress, Screen, Share, Test, Unit, Values,
    independence_test, measure, strength,
};
pub use covary_table::{
    Cells, ColumnType, DateOrder, Decimal, Delimiter, Entries, Error as TableError, Field,
    FileFormat, Labels, Notation, ReadOptions, Remark, Sheet, Table, check_writable, count_of,
    printable, quoted, with_commas, write_atomically,
};
pub use embed::{EmbedOptions, Embedding, Pairs, Similar, SimilarOptions, embed, similar};
pub use error::Error;
pub use matrix::{Matrix, matrix};
pub use model::{Correlations, DependenceModel};
pub use notes::Notes;
pub use pair::{Pair, pair};
pub use report::{Report, check_plot_path, plot, save_plot};
pub use scan::{Scan, ScanOptions, Streamed, scan, scan_screened, screen};
pub use schema::Schema;
pub use select::{SkipReason, Skipped, readable};
pub use shape::{Shape, ShapeLabel, shape};
pub use teach::{ShapeExample, Teaching, read_shape_examples, teach};
pub use watch::{progress_bar, watch};
