//! Tables that are longer than memory, or spread over machines.
//!
//! A [`Stream`] scans a file or a folder, or fits a classifier to it, within a budget of memory. Its
//! steps are public too, for a scheduler to run on many partitions at once: [`Survey`] each and
//! merge, make a [`Plan`], count each for each of its tiles and merge, test, and finish.
//!
//! # Examples
//! ```
//! use covary::stream::Stream;
//! use covary::{Control, ReadOptions, ScanOptions};
//!
//! let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/bikes.csv");
//! let stream = Stream::new(path.as_ref(), ReadOptions::default(), "200 MB".parse()?)?;
//! let (found, _sample) = stream.scan(&ScanOptions::default(), &Control::default())?;
//! assert_eq!(found.headings(), ["pearson", "spearman_binned", "dcor_binned"]);
//! # Ok::<(), covary::Error>(())
//! ```

mod fit;
mod memory;
mod plan;
mod survey;

use std::path::Path;

pub use covary_stats::stream::{Counts, Tested};
use covary_table::{Dataset, Place};
pub use fit::StreamedFit;
pub use memory::{Job, Memory};
pub use plan::Plan;
pub use survey::Survey;

use crate::{Control, Error, ReadOptions, Scan, ScanOptions, Table};

/// Without a budget, a table with fewer rows is read whole, since its size lies in its width.
const FEWEST_ROWS: u64 = 100_000;

/// A file or a folder that is read in parts.
#[derive(Clone, Debug)]
pub struct Stream {
    dataset: Dataset,
    reading: ReadOptions,
    memory: Memory,
}

impl Stream {
    /// Lists the files at `path`.
    ///
    /// # Errors
    /// The operating system's, or a folder without tables.
    pub fn new(path: &Path, reading: ReadOptions, memory: Memory) -> Result<Self, Error> {
        Ok(Self { dataset: Dataset::open(path)?, reading, memory })
    }

    /// Returns a stream if the `job` would not fit in `memory` with the table read whole. By default
    /// that is most of the machine's.
    ///
    /// # Errors
    /// Those of reading the start of the table, or a budget for what can only be read whole.
    pub fn if_needed(
        path: &Path,
        reading: &ReadOptions,
        memory: Option<Memory>,
        job: Job,
        control: &Control,
    ) -> Result<Option<Self>, Error> {
        let dataset = Dataset::open(path)?;
        let Some((rows, columns)) = dataset.size(reading, control)? else {
            // Even a well-packed file seldom has more than a cell for each of its bytes.
            let fits = |memory: Memory| path.is_file() && memory.holds(dataset.bytes(), job);
            let cause =
                "only delimited text and Parquet files can be, and not from a pipe or transposed";
            return if memory.is_none_or(fits) { Ok(None) } else { Err(Error::NotStreamed(cause)) };
        };
        if memory.is_none() && rows < FEWEST_ROWS {
            return Ok(None);
        }
        let (memory, reading) = (memory.unwrap_or_else(Memory::of_machine), reading.clone());
        let fits = memory.holds(rows.saturating_mul(columns as u64), job);
        Ok((!fits).then_some(Self { dataset, reading, memory }))
    }

    /// Returns the files, each of which can be a partition.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.dataset.files()
    }

    /// Scans the table in two passes, or more if it is wide. Also returns the sample of its rows from
    /// which the shapes and the notes come, for a [`Report`](crate::Report).
    ///
    /// # Errors
    /// Those of reading and of [`Plan::new`].
    pub fn scan(
        &self,
        options: &ScanOptions,
        control: &Control,
    ) -> Result<(Scan, Table<'static>), Error> {
        Plan::check(options)?;
        let mut survey = Survey::default();
        self.survey(&mut survey, 0, control)?;
        let (plan, mut tested) = (Plan::new(&survey, options, self.memory)?, Tested::default());
        for tile in 0..plan.tiles() {
            tested.merge(plan.test(&self.count(&plan, tile, 0, control)?, control)?);
        }
        plan.finish(tested, control)
    }

    /// Adds every row to the `survey`. The files are numbered as partitions from `first`.
    ///
    /// # Errors
    /// Those of reading.
    pub fn survey(
        &self,
        survey: &mut Survey,
        first: usize,
        control: &Control,
    ) -> Result<(), Error> {
        let (cells, Survey { guide, columns }) = (Some(self.memory.part_cells()), survey);
        self.dataset.learn(&self.reading, guide, cells, control, |table, place, guide| {
            survey::add(columns, guide, table, position(first, place), control)
        })
    }

    /// Counts every row for a tile of the `plan`. The files are numbered as in [`Stream::survey`].
    ///
    /// # Errors
    /// Those of reading.
    pub fn count(
        &self,
        plan: &Plan<'_>,
        tile: usize,
        first: usize,
        control: &Control,
    ) -> Result<Counts, Error> {
        let (mut counts, cells) = (plan.counts(tile), Some(self.memory.part_cells()));
        self.dataset.for_each(
            &plan.reading(&self.reading, tile),
            cells,
            control,
            |table, place, _| plan.add(&mut counts, tile, table, position(first, place), control),
        )?;
        Ok(counts)
    }
}

/// Numbers a row so that it differs from those of every other partition.
fn position(first: usize, Place { file, row }: Place) -> u64 {
    (((first + file) as u64) << 40) + row
}
