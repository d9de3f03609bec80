//! The columns of a scan: those with a role, those that are paired, and the marks of their gaps.

use std::collections::HashSet;

use covary_stats::Adjustment;

use super::{ROW_ORDER, Scan, ScanOptions};
use crate::select::{Selection, directed, reason_against_target};
use crate::{
    Column, ColumnType, Control, Error, Explanation, Field, Numbers, SkipReason, Skipped, Table,
    Unit, Values,
};

/// The columns that a scan's options name.
pub(super) struct Roles<'t> {
    pub target: Option<String>,
    pub adjustment: Adjustment<'t>,
}

impl<'t> Roles<'t> {
    pub fn of(table: &'t Table<'_>, options: &ScanOptions) -> Result<Self, Error> {
        let unusable =
            |name: &String, reason| Error::Unusable(Skipped { name: name.clone(), reason });
        let column = |name: &String| {
            let field = table.field(name)?;
            match reason_against_target(field) {
                Some(reason) => Err(unusable(&field.column.name, reason)),
                None => Ok(directed(field)),
            }
        };
        let time = |name: &String| match table.field(name) {
            Err(_) if name == ROW_ORDER => {
                Ok(Column::numeric(name, Vec::from_iter((0..table.rows()).map(|row| row as f64))))
            }
            // The scan itself says that a time must be numbers or dates.
            Ok(field) if reason_against_target(field) == Some(SkipReason::NeverRepeats) => {
                Ok(directed(field))
            }
            _ => column(name),
        };
        let mut given: Vec<Column<'t>> =
            options.given.iter().map(column).collect::<Result<_, _>>()?;
        let mut seen = HashSet::new();
        given.retain(|column| seen.insert(column.name.clone()));
        let cluster = options.cluster.as_ref().map(column).transpose()?;
        let adjustment =
            Adjustment { given, cluster, time: options.time.as_ref().map(time).transpose()? };

        let target = options.target.as_ref().map(column).transpose()?.map(|column| column.name);
        let name = |column: &Option<Column<'_>>| column.as_ref().map(|column| column.name.clone());
        let twice = adjustment.columns().find(|column| Some(&column.name) == target.as_ref());
        let both = name(&adjustment.cluster)
            .filter(|_| name(&adjustment.cluster) == name(&adjustment.time));
        match twice.map(|column| column.name.clone()).or(both) {
            Some(name) => Err(unusable(&name, SkipReason::NamedTwice)),
            None => Ok(Self { target, adjustment }),
        }
    }

    /// Returns the columns to pair: the usable ones that the scan does not allow for.
    pub fn selection(&self, table: &'t Table<'_>) -> Result<Selection<'t>, Error> {
        let is_target = |name: &String| Some(name) == self.target.as_ref();
        let has_role = |name: &String| self.adjustment.columns().any(|column| column.name == *name);
        let mut selection = Selection::of(table, |field, _| is_target(&field.column.name));
        selection.columns.retain(|column| !has_role(&column.name));
        selection.skipped.retain(|column| !has_role(&column.name));
        selection.with_a_pair()
    }
}

/// Appends a `missing(COL)` for each pattern of gaps, and returns what [`Scan::same_gaps`] holds.
pub(super) fn add_gap_marks(
    columns: &mut Vec<Column<'_>>,
    table: &Table<'_>,
    target: Option<&String>,
    control: &Control,
) -> Result<Vec<(usize, Vec<String>)>, Error> {
    let others: Vec<_> = columns.iter().filter(|column| Some(&column.name) != target).collect();
    let taken: HashSet<&String> = table.fields().iter().map(|field| &field.column.name).collect();
    let (mut marks, mut same_gaps) = (Vec::new(), Vec::new());
    for (mut mark, of) in covary_stats::gap_marks(&others, control)? {
        while taken.contains(&mark.name) {
            mark.name.push('_');
        }
        let names = of.into_iter().map(|at| others[at].name.clone());
        same_gaps.push((columns.len() + marks.len(), names.collect()));
        marks.push(mark);
    }
    columns.extend(marks);
    Ok(same_gaps)
}

impl Scan {
    /// Returns the column at a position in `names`, as it was scanned. `missing(COL)` has the
    /// levels `false` and `true`, and ordered levels are the numbers that [`Scan::levels`] names.
    ///
    /// # Errors
    /// An unknown name, if `table` is not the one that was scanned.
    ///
    /// # Panics
    /// If `position` is beyond `names`.
    pub fn column<'t>(&self, table: &'t Table<'_>, position: usize) -> Result<Column<'t>, Error> {
        let name = &self.names[position];
        let Some(of) = self.gaps_of(position) else { return Ok(directed(table.field(name)?)) };
        let values = covary_stats::gap_mark(&table.field(&of[0])?.column).values;
        Ok(Column { name: name.clone(), values })
    }

    /// Returns the levels that an ordinal column's numbers 0, 1, 2 and so on stand for.
    pub fn levels<'t>(&self, table: &'t Table<'_>, position: usize) -> Option<&'t [String]> {
        Some(&table.field(self.names.get(position)?).ok()?.ordered_levels()?.levels)
    }

    /// Returns the columns whose gaps the column at `position` marks, if it is a `missing(COL)`.
    pub(super) fn gaps_of(&self, position: usize) -> Option<&[String]> {
        let at = self.same_gaps.binary_search_by_key(&position, |marked| marked.0).ok()?;
        Some(&self.same_gaps[at].1)
    }

    /// Spells out the ordered levels and the times that explanations name, which were numbers.
    pub(super) fn name_values(&mut self, table: &Table<'_>) -> Result<(), Error> {
        let plain = self.names.len() - self.same_gaps.len();
        let explanations = self.findings.iter_mut().flat_map(|finding| &mut finding.explanations);
        for (column, value, row) in explanations.filter_map(Explanation::value_mut) {
            let Some(name) = self.names[..plain].get(column) else { continue };
            let values = match &table.field(name)?.column.values {
                Values::Categorical(labels) => {
                    value.clone_from(&labels.levels[labels.codes[*row] as usize]);
                    continue;
                }
                Values::Numeric(Numbers { offsets, origin, unit: unit @ Unit::Timestamp }) => {
                    Numbers { offsets: offsets[*row..=*row].into(), origin: *origin, unit: *unit }
                }
                Values::Numeric(_) => continue,
            };
            let cells = Values::Numeric(values).into();
            let spelled = Field::from_cells("", cells, Some(ColumnType::Categorical)).column.values;
            if let Values::Categorical(mut labels) = spelled {
                *value = labels.levels.remove(0);
            }
        }
        Ok(())
    }
}
