//! The second pass over a table in parts, and the scan that comes of it.

use covary_stats::stream::{self, Counts, Tested};
use covary_table::Place;

use super::{Memory, Survey};
use crate::scan::{Setup, Streamed};
use crate::select::{Selection, directed};
use crate::{
    Column, Control, Error, Measure, ReadOptions, Remark, Scan, ScanOptions, SkipReason, Skipped,
    StatsError, Table, shape,
};

/// The columns, their bins, and the tiles of pairs of a scan in parts.
pub struct Plan<'a> {
    survey: &'a Survey,
    options: &'a ScanOptions,
    engine: covary_stats::ScanOptions,
    /// The columns that take part, and their positions in the survey.
    names: Vec<String>,
    positions: Vec<usize>,
    skipped: Vec<Skipped>,
    plan: stream::Plan,
}

impl<'a> Plan<'a> {
    /// Refuses the options that need a whole table, before any long work.
    ///
    /// # Errors
    /// [`Error::NotStreamed`].
    pub fn check(options: &ScanOptions) -> Result<(), Error> {
        options.model.require_head(shape::HEAD)?;
        if !options.given.is_empty() || options.cluster.is_some() || options.time.is_some() {
            return Err(Error::NotStreamed("given columns, clusters and time need it in memory"));
        }
        match options.measures.iter().all(|measure| stream::MEASURES.contains(measure)) {
            true => Ok(()),
            false => Err(Error::NotStreamed(
                "measures other than pearson, spearman, dcor and hgr need it in memory",
            )),
        }
    }

    /// Plans the scan of the surveyed rows.
    ///
    /// # Errors
    /// Those of [`Plan::check`] and [`scan`](crate::scan()), or too many pairs for the `memory`.
    pub fn new(
        survey: &'a Survey,
        options: &'a ScanOptions,
        memory: Memory,
    ) -> Result<Self, Error> {
        Self::check(options)?;
        if survey.columns.is_empty() {
            return Err(crate::TableError::NoRows.into());
        }
        let target = options.target.as_ref().map(|name| survey.guide.position(name)).transpose()?;
        let (mut names, mut positions, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
        for (at, name) in survey.guide.names().map(str::to_owned).enumerate() {
            let is_numeric_target = Some(at) == target && survey.columns[at].margin.is_numeric();
            match survey
                .reason_to_skip(at)
                .filter(|why| !is_numeric_target || *why != SkipReason::Identifier)
            {
                Some(reason) if Some(at) == target => {
                    return Err(Error::Unusable(Skipped { name, reason }));
                }
                Some(reason) => skipped.push(Skipped { name, reason }),
                None => {
                    names.push(name);
                    positions.push(at);
                }
            }
        }
        if names.len() < 2 {
            return Err(Error::TooFewColumns { usable: names.pop(), skipped });
        }
        let count = names.len() as u64;
        if !memory.holds_results(count, if target.is_some() { count } else { count * count / 2 }) {
            return Err(Error::NotStreamed("it has too many columns for so little memory"));
        }
        let mut engine = options.for_engine(positions.iter().position(|&at| Some(at) == target), 0);
        if engine.measures.contains(&Measure::Dcor) {
            engine.measures.retain(|&measure| measure != Measure::DcorBinned);
        }
        let margins = Vec::from_iter(positions.iter().map(|&at| &survey.columns[at].margin));
        let plan = stream::Plan::new(&margins, &engine, options.missing, memory.room(names.len()))?;
        Ok(Self { survey, options, engine, names, positions, skipped, plan })
    }

    /// Returns the number of tiles, each of which takes a pass over the rows.
    pub fn tiles(&self) -> usize {
        self.plan.tiles()
    }

    /// Returns `reading`, set to read just the columns that a tile needs.
    ///
    /// # Panics
    /// Here and below, if there is no such tile.
    pub fn reading(&self, reading: &ReadOptions, tile: usize) -> ReadOptions {
        let columns =
            self.plan.columns(tile).into_iter().map(|at| self.names[at].clone()).collect();
        ReadOptions {
            columns,
            required: Vec::new(),
            exclude: Vec::new(),
            ..self.survey.reading(reading)
        }
    }

    /// Returns a tile's counts of no rows.
    pub fn counts(&self, tile: usize) -> Counts {
        self.plan.counts(tile)
    }

    /// Counts a partition, read as [`Plan::reading`] says and numbered as it was when surveyed.
    ///
    /// # Errors
    /// Cancellation.
    pub fn count(
        &self,
        tile: usize,
        table: &Table<'_>,
        partition: usize,
        control: &Control,
    ) -> Result<Counts, Error> {
        let (mut counts, first) =
            (self.counts(tile), super::position(partition, Place { file: 0, row: 0 }));
        self.add(&mut counts, tile, table, first, control).map(|()| counts)
    }

    /// Tests a tile's pairs, from the merged counts of every partition.
    ///
    /// # Errors
    /// [`StatsError::Changed`] if those are not the rows that were surveyed, or cancellation.
    pub fn test(&self, counts: &Counts, control: &Control) -> Result<Tested, Error> {
        Ok(self.plan.test(counts, control)?)
    }

    /// Ranks the merged pairs of every tile. Also returns the sample that shapes and notes come from.
    ///
    /// # Errors
    /// [`StatsError::Unmergeable`] if a tile is missing, or cancellation.
    pub fn finish(
        &self,
        tested: Tested,
        control: &Control,
    ) -> Result<(Scan, Table<'static>), Error> {
        let (mut names, mut same_gaps) = (self.names.clone(), Vec::new());
        for of in self.plan.marks() {
            let mut name = format!("missing({})", self.names[of[0]]);
            while self.survey.guide.names().any(|taken| taken == name) {
                name.push('_');
            }
            same_gaps
                .push((names.len(), Vec::from_iter(of.iter().map(|&at| self.names[at].clone()))));
            names.push(name);
        }
        let (found, columns) = self.plan.rank(tested, &names, control)?;
        let values = columns.iter().map(|column| column.values.clone());
        let sample = self.survey.guide.table(self.positions.iter().copied().zip(values))?;

        let selection = Selection { columns, skipped: self.skipped.clone() };
        let setup = Setup {
            selection,
            same_gaps,
            engine: self.engine.clone(),
            adjustment: Default::default(),
        };
        let mut scan = setup.finish(found, &sample, self.options, control)?;
        let margins = || {
            self.names.iter().zip(self.positions.iter().map(|&at| &self.survey.columns[at].margin))
        };
        for (name, margin) in margins() {
            let infinite = Remark::Infinite { cells: margin.infinite as usize };
            let pooled =
                Remark::Reading("its rarer levels are pooled, beyond the commonest 1,022".into());
            let remarks =
                [(margin.infinite > 0).then_some(infinite), margin.is_pooled().then_some(pooled)];
            scan.notes.columns.extend(remarks.into_iter().flatten().map(|own| (name.clone(), own)));
        }
        scan.rows = self.survey.columns[0].margin.rows as usize;
        scan.streamed = Some(Streamed { passes: 1 + self.tiles(), sample_rows: sample.rows() });
        Ok((scan, sample))
    }

    pub(super) fn add(
        &self,
        counts: &mut Counts,
        tile: usize,
        table: &Table<'_>,
        first: u64,
        control: &Control,
    ) -> Result<(), Error> {
        let (found, expected) = (table.fields().len(), self.plan.columns(tile).len());
        if found != expected {
            return Err(
                StatsError::invalid("the number of columns", found, expected.to_string()).into()
            );
        }
        let columns: Vec<Column<'_>> = table.fields().iter().map(directed).collect();
        Ok(self.plan.count(counts, &Vec::from_iter(&columns), first, control)?)
    }
}
