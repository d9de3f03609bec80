//! Turning a [`Report`] into a page of bounded size.

mod data;
mod html;
mod likeness;
mod matrix;
mod portrait;
mod sentence;
#[cfg(test)]
mod tests;

use covary_stats::{Control, Error};
use rayon::prelude::*;

pub use likeness::Representation;
use portrait::Portrait;

use crate::Report;
use crate::plot::MOST_POINTS;
use crate::report::MOST_DRAWN;

/// The pairs that are drawn in full detail however many others there are.
const FOREMOST: usize = 48;

/// What a page is called, and how large it may be.
#[derive(Clone, Debug)]
pub struct PageOptions {
    /// The heading, such as the name of the table's file.
    pub title: Option<String>,
    /// The most pairs to draw. By default, and at most, 1,000.
    pub plots: usize,
    /// The most bytes, of which the page's own code takes 0.6 MB. By default 4.8 MB. Less than
    /// 1.2 MB may be exceeded.
    pub bytes: usize,
}

impl Default for PageOptions {
    fn default() -> Self {
        Self { title: None, plots: MOST_DRAWN, bytes: 4_800_000 }
    }
}

impl PageOptions {
    /// A smaller page, for a notebook, which stores every page that it shows.
    pub fn brief() -> Self {
        Self { plots: 120, bytes: 1_400_000, ..Self::default() }
    }
}

/// A finished report.
#[derive(Clone, Debug)]
pub struct Page {
    /// One HTML document that needs nothing else.
    pub html: String,
}

impl Report {
    /// Draws the findings and writes the page. The thread count does not change it.
    ///
    /// # Errors
    /// [`Error::Cancelled`].
    pub fn page(
        &self,
        options: &PageOptions,
        representation: &impl Representation,
        control: &Control,
    ) -> Result<Page, Error> {
        let room = options.bytes.saturating_sub(html::fixed_size());
        let drawn = &self.drawn[..self.drawn.len().min(options.plots)];
        // A point takes four bytes, and a density about as many as 500 points.
        let share = room / 2 / drawn.len().max(1) / 4;
        let portray = |(rank, &finding): (usize, &usize)| {
            control.check()?;
            control.progress.advance(1);
            let points = if rank < FOREMOST { MOST_POINTS } else { share.clamp(500, MOST_POINTS) };
            let portrait = Portrait::new(self, finding, points, representation, control)?;
            Ok(portrait.map(|portrait| (finding, portrait)))
        };
        control.progress.begin(drawn.len() as u64);
        let portraits: Result<Vec<_>, Error> =
            control.install(|| drawn.par_iter().enumerate().map(portray).collect());
        let portraits = portraits?.into_iter().flatten().collect();

        let mut data = data::Data::new(self, options.title.as_deref(), control)?;
        data.fill(self, portraits, room);
        control.install(|| likeness::place(&mut data.pairs, representation));
        control.check()?;
        Ok(Page { html: html::document(&data) })
    }
}
