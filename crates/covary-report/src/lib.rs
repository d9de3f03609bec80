//! Covary's pictures: the [`Plot`] of one pair, for a terminal or as SVG, and the HTML [`Report`]
//! of a scan. This crate does no I/O.
//!
//! What to draw, where, and what to say of it is settled here. The page's own source, in `page/`,
//! only lays that out.

mod draw;
mod outline;
mod page;
mod plot;
mod report;
mod series;
mod words;

pub use outline::{Finding, Note, NoteKind, Outline};
pub use page::{Page, PageOptions, Representation};
pub use plot::Plot;
pub use report::Report;
pub use series::{Printable, Subject};
