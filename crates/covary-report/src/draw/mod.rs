//! Drawing a [`Plot`](crate::Plot) without a browser.

mod svg;
mod text;

pub(crate) use svg::escape;
