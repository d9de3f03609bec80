//! A table of typed columns, with a record of how each was read.

use std::fmt;

use covary_stats::{Categories, Column, Control, Numbers, Unit, Values};
use rayon::prelude::*;

use crate::infer::{self, Conventions};
use crate::names::{self, Wanted};
use crate::text::{count_of, quoted};
use crate::{ColumnType, Error, Notation, ReadOptions, ordinal};

/// Columns of equal length, each with its own name.
///
/// # Examples
/// ```
/// use covary_table::{ReadOptions, Table};
///
/// let text = "mass;sex\n3,75;male\nn/a;female\n3,25;female\n";
/// let table = Table::from_reader(text.as_bytes(), &ReadOptions::default(), &Default::default())?;
/// assert_eq!((table.rows(), table.field("mass")?.column.present()), (3, 2));
/// # Ok::<(), covary_table::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table<'a> {
    fields: Vec<Field<'a>>,
    /// What was decided about the file as a whole, such as a title left out.
    pub remarks: Vec<String>,
}

/// A column, and how it was read.
#[derive(Clone, Debug)]
pub struct Field<'a> {
    /// The name and the values.
    pub column: Column<'a>,
    /// Whether the source left the column's heading blank.
    pub unnamed: bool,
    /// Whether the options gave the column's type.
    pub declared: bool,
    /// Whether the column's levels are listed from lowest to highest: see [`Field::directed`].
    pub ordered: bool,
    /// Why the cells could not be read, if so. The column then holds only gaps.
    pub unreadable: Option<String>,
    /// The judgements made in reading it.
    pub remarks: Vec<Remark>,
    /// How its text spelled numbers or dates.
    pub(crate) spelling: Notation,
    /// The text of numbers that have leading zeros, as codes do, so that a copy can keep them.
    pub padded: Option<Categories>,
}

/// Something that a user should know about a column.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Remark {
    /// Cells that were not empty, but were read as gaps.
    Missing {
        /// How many.
        cells: usize,
        /// The first few ways in which they were spelled.
        spellings: Vec<String>,
    },
    /// Infinite cells, which count as gaps.
    Infinite {
        /// How many.
        cells: usize,
    },
    /// Cells of levels that the column's notation does not list.
    NewLevels {
        /// How many.
        cells: usize,
        /// One of the levels.
        example: String,
    },
    /// How the column was read, and why.
    Reading(String),
}

/// A column's cells as a source in memory holds them.
#[derive(Clone, Debug)]
pub enum Cells<'a> {
    /// Numbers or timestamps.
    Numbers(Numbers<'a>),
    /// Levels that the source marks as such. They are taken as they are.
    Categories(Categories),
    /// Levels that the source lists from lowest to highest.
    Ordered(Categories),
    /// Text, which may turn out to hold numbers, dates or spellings of a gap.
    Text(Categories),
    /// Cells that no measure takes, such as lists.
    Unsupported {
        /// How many.
        rows: usize,
        /// The name of their type.
        kind: String,
    },
}

impl<'a> Table<'a> {
    /// Makes a table from named cells. Borrowed numbers are not copied.
    ///
    /// # Errors
    /// [`Error::Uneven`], [`Error::NoRows`], or [`Error::UnknownColumn`] for a name in `options`.
    pub fn from_cells(
        columns: impl IntoIterator<Item = (String, Cells<'a>)>,
        options: &ReadOptions,
        control: &Control,
    ) -> Result<Self, Error> {
        let (names, mut cells): (Vec<_>, Vec<_>) =
            columns.into_iter().map(|(name, cells)| (name, Some(cells))).unzip();
        let chosen = names::choose(names, options)?
            .into_iter()
            .filter_map(|wanted| cells[wanted.index].take().map(|cells| (wanted, cells)));
        Self::from_fields(interpret(chosen.collect(), Conventions::from(options), control))
    }

    /// Makes a table from columns whose types are settled.
    ///
    /// # Errors
    /// As for [`Table::from_cells`].
    pub fn from_columns(columns: impl IntoIterator<Item = Column<'a>>) -> Result<Self, Error> {
        let cells = columns.into_iter().map(|column| (column.name, column.values.into()));
        Self::from_cells(cells, &ReadOptions::default(), &Control::default())
    }

    /// Returns the columns, in order.
    pub fn fields(&self) -> &[Field<'a>] {
        &self.fields
    }

    /// Returns the column called `name` or, failing that, the only one that differs just in case.
    ///
    /// # Errors
    /// [`Error::UnknownColumn`], with the nearest names.
    pub fn field(&self, name: &str) -> Result<&Field<'a>, Error> {
        let named = |name: &str| self.fields.iter().find(|field| field.column.name == name);
        let all = self.fields.iter().map(|field| field.column.name.as_str());
        named(name).map_or_else(|| Ok(&self.fields[names::alike(name, all)?]), Ok)
    }

    /// Returns the number of rows.
    pub fn rows(&self) -> usize {
        self.fields.first().map_or(0, |field| field.column.len())
    }

    pub(crate) fn from_fields(fields: Vec<Field<'a>>) -> Result<Self, Error> {
        let table = Self { fields, remarks: Vec::new() };
        let expected = table.rows();
        let mut columns = table.fields.iter().map(|field| &field.column);
        if let Some(column) = columns.find(|column| column.len() != expected) {
            return Err(Error::Uneven { name: column.name.clone(), rows: column.len(), expected });
        }
        if expected == 0 && !table.fields.is_empty() {
            return Err(Error::NoRows);
        }
        Ok(table)
    }
}

impl<'a> Field<'a> {
    /// Reads one column on its own, on the calling thread.
    pub fn from_cells(
        name: impl Into<String>,
        cells: Cells<'a>,
        declared: Option<ColumnType>,
    ) -> Self {
        let wanted = Wanted {
            index: 0,
            name: name.into(),
            original: None,
            declared,
            order: None,
            notation: None,
        };
        Self::new(wanted, cells, Conventions::default())
    }

    /// Reads one column as an earlier one was read.
    pub fn in_notation(name: impl Into<String>, cells: Cells<'a>, notation: Notation) -> Self {
        let (name, notation) = (name.into(), Some(notation));
        let wanted =
            Wanted { index: 0, name, original: None, declared: None, order: None, notation };
        Self::new(wanted, cells, Conventions::default())
    }

    /// Returns the notation in which more cells of this column should be read.
    pub fn notation(&self) -> Notation {
        match (&self.column.values, &self.spelling) {
            (Values::Categorical(categories), _) => Notation::Levels(categories.levels.clone()),
            (Values::Numeric(Numbers { unit: Unit::Timestamp, .. }), Notation::Plain) => {
                Notation::Dates(None)
            }
            (_, spelling) => spelling.clone(),
        }
    }

    /// Returns each cell as text, with any leading zeros.
    pub fn labels(&self) -> Categories {
        match (&self.column.values, &self.padded) {
            (Values::Categorical(text), _) | (_, Some(text)) => text.clone(),
            (Values::Numeric(numbers), None) => infer::category::from_numbers(numbers),
        }
    }

    pub(crate) fn new(wanted: Wanted, cells: Cells<'a>, conventions: Conventions) -> Self {
        let rows = cells.len();
        let mut remarks = Vec::new();
        if let Some(original) = wanted.original.as_deref().filter(|name| !name.is_empty()) {
            let why = format!("renamed, because an earlier column is also {}", quoted(original));
            remarks.push(Remark::Reading(why));
        }
        let ordered = wanted.order.is_some()
            || matches!(cells, Cells::Ordered(_)) && wanted.declared.is_none();
        let padded = match &cells {
            Cells::Text(text) | Cells::Categories(text) => text
                .levels
                .iter()
                .any(|label| infer::number::is_padded(label))
                .then(|| text.clone()),
            _ => None,
        };
        let mut read = match &wanted.notation {
            Some(notation) => notation.impose(cells, conventions, &mut remarks),
            None => infer::values(cells, wanted.declared, conventions, &mut remarks),
        };
        if let Some(order) = wanted.order {
            read = read
                .and_then(|(values, notation)| Ok((ordinal::arrange(values, order)?, notation)));
        }
        let (column, spelling, unreadable) = match read {
            Ok((values, spelling)) => (Column { name: wanted.name, values }, spelling, None),
            Err(why) => {
                (Column::numeric(wanted.name, vec![f64::NAN; rows]), Notation::Plain, Some(why))
            }
        };
        let unnamed = wanted.original.is_some_and(|name| name.is_empty());
        Self {
            padded: padded.filter(|_| matches!(column.values, Values::Numeric(_))),
            column,
            unnamed,
            declared: wanted.declared.is_some(),
            ordered,
            unreadable,
            remarks,
            spelling,
        }
    }
}

impl Cells<'_> {
    /// Makes the levels `false` and `true`; `None` is a gap.
    pub fn booleans(cells: impl IntoIterator<Item = Option<bool>>) -> Self {
        let codes = cells.into_iter().map(|cell| cell.map_or(Categories::GAP, u32::from)).collect();
        Self::Categories(Categories { codes, levels: vec!["false".into(), "true".into()] })
    }

    /// Detaches the cells from whatever they borrow.
    pub fn into_owned(self) -> Cells<'static> {
        match self {
            Self::Numbers(Numbers { offsets, origin, unit }) => {
                Cells::Numbers(Numbers { offsets: offsets.into_owned().into(), origin, unit })
            }
            Self::Categories(categories) => Cells::Categories(categories),
            Self::Ordered(levels) => Cells::Ordered(levels),
            Self::Text(text) => Cells::Text(text),
            Self::Unsupported { rows, kind } => Cells::Unsupported { rows, kind },
        }
    }

    fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.offsets.len(),
            Self::Categories(labels) | Self::Ordered(labels) | Self::Text(labels) => {
                labels.codes.len()
            }
            Self::Unsupported { rows, .. } => *rows,
        }
    }
}

impl<'a> From<Values<'a>> for Cells<'a> {
    fn from(values: Values<'a>) -> Self {
        match values {
            Values::Numeric(numbers) => Self::Numbers(numbers),
            Values::Categorical(categories) => Self::Categories(categories),
        }
    }
}

impl From<Vec<f64>> for Cells<'_> {
    fn from(values: Vec<f64>) -> Self {
        Column::numeric("", values).values.into()
    }
}

impl<'a> From<&'a [f64]> for Cells<'a> {
    fn from(values: &'a [f64]) -> Self {
        Column::numeric("", values).values.into()
    }
}

impl Remark {
    /// Counts the cells read as gaps, from each spelling and its count.
    pub(crate) fn missing<'s>(gaps: impl Iterator<Item = (&'s str, usize)>) -> Option<Self> {
        let (mut cells, mut spellings) = (0, Vec::new());
        for (spelling, count) in gaps.filter(|&(_, count)| count > 0) {
            cells += count;
            if spellings.len() < 4 {
                spellings.push(spelling.to_owned());
            }
        }
        (cells > 0).then_some(Self::Missing { cells, spellings })
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing { cells, spellings } => {
                let spellings: Vec<_> = spellings.iter().map(|text| quoted(text)).collect();
                let cells = count_of(*cells as u64, "cell");
                write!(f, "{cells} read as missing ({})", spellings.join(", "))
            }
            Self::Infinite { cells } => {
                write!(f, "{} counted as missing", count_of(*cells as u64, "infinite cell"))
            }
            Self::NewLevels { cells, example } => {
                let cells = count_of(*cells as u64, "cell");
                write!(f, "{cells} of a level not seen in fitting, such as {}", quoted(example))
            }
            Self::Reading(text) => f.write_str(text),
        }
    }
}

/// Settles each column's type. Only text is worth waking other threads for.
pub(crate) fn interpret<'a>(
    chosen: Vec<(Wanted, Cells<'a>)>,
    given: Conventions,
    control: &Control,
) -> Vec<Field<'a>> {
    let field = |(wanted, cells)| Field::new(wanted, cells, given);
    if chosen.iter().any(|(_, cells)| matches!(cells, Cells::Text(_))) {
        control.install(|| chosen.into_par_iter().map(field).collect())
    } else {
        chosen.into_iter().map(field).collect()
    }
}
