//! Which columns take part, and why the others do not.

use std::borrow::Cow;
use std::fmt;

use crate::{Column, Error, Field, Measure, Numbers, Table, Unit, Values};

/// Headings that name a row, whatever their case.
const IDENTIFIERS: [&str; 9] =
    ["id", "index", "idx", "key", "serial", "rowid", "rownames", "unnamed: 0", "__index_level_0__"];
/// Headings that name a row only if the column counts the rows.
const COUNTERS: [&str; 7] = ["order", "row", "obs", "no", "no.", "#", "...1"];

/// A column that was left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// The column's name.
    pub name: String,
    /// Why.
    pub reason: SkipReason,
}

/// Why a column was left out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SkipReason {
    /// Every cell is a gap.
    Empty,
    /// It has a single value, so no measure is defined.
    Constant,
    /// It was asked for by name, but its text never repeats, so nothing can be related to it.
    NeverRepeats,
    /// It names the rows: text that never repeats, or distinct integers under a heading like `id`.
    Identifier,
    /// Its cells are ambiguous, or of a type that no measure takes.
    Unreadable(String),
    /// The measure has no value on it: it needs an order that the levels lack, or more rows.
    Undefined(Measure),
    /// It was named for two purposes, such as the target and a given column.
    NamedTwice,
    /// It makes groups, where a scatter plot is needed.
    Groups,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Empty => "empty",
            Self::Constant => "constant",
            Self::NeverRepeats => {
                "its text is different in every row, so it has no groups to compare"
            }
            Self::Identifier => {
                "an identifier, different in every row (declare its type to use it)"
            }
            Self::NamedTwice => {
                "the target, the given columns, the cluster and the time must differ"
            }
            Self::Groups => "categorical or two-valued, so it makes no scatter plot",
            Self::Unreadable(why) => why,
            Self::Undefined(measure) => {
                return write!(f, "{measure} is undefined (unordered levels, or too few rows)");
            }
        })
    }
}

/// Returns the field's column.
///
/// # Errors
/// [`Error::Unusable`] if its cells could not be read.
pub fn readable<'f, 'a>(field: &'f Field<'a>) -> Result<&'f Column<'a>, Error> {
    match &field.unreadable {
        Some(why) => Err(Error::Unusable(skipped(field, SkipReason::Unreadable(why.clone())))),
        None => Ok(&field.column),
    }
}

/// Returns a column that was asked for by name, with its ordered levels as numbers.
pub(crate) fn named<'t>(table: &'t Table<'_>, name: &str) -> Result<Column<'t>, Error> {
    let field = table.field(name)?;
    readable(field)?;
    match reason_against_target(field) {
        Some(reason @ SkipReason::NeverRepeats) => Err(Error::Unusable(skipped(field, reason))),
        _ => Ok(directed(field)),
    }
}

/// The columns that take part in a computation, and the others.
pub(crate) struct Selection<'t> {
    pub columns: Vec<Column<'t>>,
    pub skipped: Vec<Skipped>,
}

impl<'t> Selection<'t> {
    /// Leaves out each column that has a reason against it, unless `keep` overrules the reason.
    pub fn of(table: &'t Table<'_>, keep: impl Fn(&Field<'_>, &SkipReason) -> bool) -> Self {
        let mut selection = Self { columns: Vec::new(), skipped: Vec::new() };
        for field in table.fields() {
            match reason_to_skip(field).filter(|reason| !keep(field, reason)) {
                Some(reason) => selection.skipped.push(skipped(field, reason)),
                None => selection.columns.push(directed(field)),
            }
        }
        selection
    }

    pub fn with_a_pair(mut self) -> Result<Self, Error> {
        if self.columns.len() >= 2 {
            return Ok(self);
        }
        let usable = self.columns.pop().map(|column| column.name);
        Err(Error::TooFewColumns { usable, skipped: self.skipped })
    }
}

pub(crate) fn reason_to_skip(field: &Field<'_>) -> Option<SkipReason> {
    if let Some(why) = &field.unreadable {
        return Some(SkipReason::Unreadable(why.clone()));
    }
    if field.column.is_constant() {
        let empty = field.column.present() == 0;
        return Some(if empty { SkipReason::Empty } else { SkipReason::Constant });
    }
    (!field.declared && is_identifier(field)).then_some(SkipReason::Identifier)
}

/// Numbers that name the rows may be a target, but text that does so cannot.
pub(crate) fn reason_against_target(field: &Field<'_>) -> Option<SkipReason> {
    let unique = matches!(field.column.values, Values::Categorical(_)) && is_identifier(field);
    let reason = reason_to_skip(field).filter(|why| *why != SkipReason::Identifier);
    reason.or(unique.then_some(SkipReason::NeverRepeats))
}

fn skipped(field: &Field<'_>, reason: SkipReason) -> Skipped {
    Skipped { name: field.column.name.clone(), reason }
}

/// Returns the column with its ordered levels as numbers. Other numbers are not copied.
pub(crate) fn directed<'t>(field: &'t Field<'_>) -> Column<'t> {
    match field.directed() {
        Cow::Borrowed(column) => borrow(column),
        Cow::Owned(column) => column,
    }
}

pub(crate) fn borrow<'t>(column: &'t Column<'_>) -> Column<'t> {
    let values = match &column.values {
        Values::Numeric(Numbers { offsets, origin, unit }) => {
            Values::Numeric(Numbers { offsets: offsets[..].into(), origin: *origin, unit: *unit })
        }
        categorical => categorical.clone(),
    };
    Column { name: column.name.clone(), values }
}

fn is_identifier(field: &Field<'_>) -> bool {
    let name = field.column.name.as_str();
    let among = |headings: &[&str]| headings.iter().any(|h| h.eq_ignore_ascii_case(name));
    match &field.column.values {
        Values::Categorical(_) if field.ordered => false,
        Values::Categorical(categories) => {
            let mut seen = vec![false; categories.levels.len()];
            let mut is_new = |code| seen.get_mut(code).is_none_or(|s| !std::mem::replace(s, true));
            categories.codes.iter().all(|&code| is_new(code as usize))
        }
        Values::Numeric(Numbers { unit: Unit::Timestamp, .. }) => false,
        Values::Numeric(Numbers { offsets, .. }) if among(&COUNTERS) => {
            offsets[0] <= 1.0 && rises_by_one(field)
        }
        Values::Numeric(Numbers { offsets, .. }) => {
            (field.unnamed || among(&IDENTIFIERS) || ends_in_id(name)) && distinct_integers(offsets)
        }
    }
}

pub(crate) fn rises_by_one(field: &Field<'_>) -> bool {
    let Values::Numeric(Numbers { offsets, .. }) = &field.column.values else { return false };
    offsets.windows(2).all(|pair| pair[1] - pair[0] == 1.0)
}

/// Matches `user_id`, `userId` and `PID`, but not `paid` or `LIPID`.
fn ends_in_id(name: &str) -> bool {
    match name.as_bytes() {
        [.., b'_' | b' ' | b'.' | b'-', b'i' | b'I', b'd' | b'D'] | [_, b'I', b'D'] => true,
        [.., before, b'I', b'd' | b'D'] => before.is_ascii_lowercase(),
        _ => false,
    }
}

fn distinct_integers(values: &[f64]) -> bool {
    let mut present: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
    present.sort_unstable_by(f64::total_cmp);
    present.iter().all(|value| value.fract() == 0.0) && present.windows(2).all(|p| p[0] != p[1])
}
