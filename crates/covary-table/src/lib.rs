//! Reading and writing tables.
//!
//! A [`Table`] comes from delimited text, Parquet, Arrow IPC, a workbook or columns in memory; a
//! [`Dataset`] gives a long one in parts. Whatever the source, text goes through the same inference, and every judgement that could surprise is kept as
//! a [`Remark`]. A [`Sheet`] of results goes out as CSV, JSON or Parquet.

mod arrow;
mod columnar;
mod delimited;
mod error;
mod infer;
mod limits;
mod names;
mod options;
mod ordinal;
mod parts;
mod source;
mod table;
mod text;
mod workbook;
mod write;

pub use error::Error;
pub use infer::Notation;
pub use limits::machine_memory;
pub use options::{ColumnType, DateOrder, Decimal, Delimiter, ReadOptions};
pub use parts::{Dataset, Guide, Pile, Place};
pub use table::{Cells, Field, Remark, Table};
pub use text::{Labels, count_of, printable, quoted, with_commas};
pub use write::{Entries, FileFormat, Sheet, check_writable, write_atomically};
