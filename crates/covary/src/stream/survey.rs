//! The first pass over a table in parts.

use covary_stats::stream::{Margin, keys};
use covary_table::{Guide, Place};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::select::{reason_to_skip, rises_by_one};
use crate::{Control, Error, Field, ReadOptions, SkipReason, Table};

/// Each column's type, quantiles, levels and gaps. Surveys of different rows merge.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    pub(super) guide: Guide,
    pub(super) columns: Vec<Surveyed>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Surveyed {
    pub margin: Margin,
    /// Whether some part took it for an identifier, and whether some part could use it.
    identifier: bool,
    usable: bool,
}

impl Survey {
    /// Returns a survey of no rows that reads new ones as this one does.
    #[must_use]
    pub fn alike(&self) -> Self {
        Self { guide: self.guide.without_remarks(), columns: Vec::new() }
    }

    /// Returns `reading`, set to read a partition for [`Survey::add`].
    pub fn reading(&self, reading: &ReadOptions) -> ReadOptions {
        self.guide.applied(reading)
    }

    /// Takes in a partition. Each must have its own number, and keep it for the second pass.
    ///
    /// # Errors
    /// Other columns than the partitions before it had.
    pub fn add(
        &mut self,
        table: &Table<'_>,
        partition: usize,
        control: &Control,
    ) -> Result<(), Error> {
        self.guide.learn(table)?;
        let first = super::position(partition, Place { file: 0, row: 0 });
        add(&mut self.columns, &self.guide, table, first, control)
    }

    /// Takes in the survey of later partitions.
    ///
    /// # Errors
    /// As for [`Survey::add`].
    pub fn merge(&mut self, later: Self) -> Result<(), Error> {
        self.guide.merge(later.guide.clone())?;
        if later.columns.is_empty() {
            return Ok(());
        }
        self.columns.resize_with(later.columns.len(), Surveyed::default);
        for (column, at) in
            later.columns.into_iter().zip(self.guide.positions(later.guide.names())?)
        {
            let own = &mut self.columns[at];
            own.margin.merge(column.margin);
            (own.identifier, own.usable) =
                (own.identifier | column.identifier, own.usable | column.usable);
        }
        Ok(())
    }

    pub(super) fn reason_to_skip(&self, position: usize) -> Option<SkipReason> {
        let Surveyed { margin, identifier, usable } = &self.columns[position];
        match self.guide.unreadable(position) {
            Some(why) => Some(SkipReason::Unreadable(why.into())),
            None if margin.gaps == margin.rows => Some(SkipReason::Empty),
            None if margin.is_constant() => Some(SkipReason::Constant),
            None => (*identifier && !usable && !margin.has_repeated_level())
                .then_some(SkipReason::Identifier),
        }
    }
}

pub(super) fn add(
    columns: &mut Vec<Surveyed>,
    guide: &Guide,
    table: &Table<'_>,
    first: u64,
    control: &Control,
) -> Result<(), Error> {
    let positions = guide.positions(table.fields().iter().map(|field| &*field.column.name))?;
    let mut fields: Vec<(usize, &Field<'_>)> = positions.into_iter().zip(table.fields()).collect();
    fields.sort_unstable_by_key(|(position, _)| *position);
    columns.resize_with(fields.len(), Surveyed::default);
    let keys = keys(control.seed, first, table.rows());
    control.install(|| {
        columns.par_iter_mut().zip(fields).for_each(|(own, (_, field))| {
            own.margin.add(&field.directed(), &keys, table.fields().len());
            if !own.usable {
                let reason = reason_to_skip(field);
                own.identifier |= reason == Some(SkipReason::Identifier);
                // Only the first part can tell that a count starts at one.
                own.usable = reason.is_none() && !rises_by_one(field);
            }
        });
    });
    Ok(control.check()?)
}
