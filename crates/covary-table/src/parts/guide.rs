//! Reading every part of a table alike.

use std::mem::discriminant;

use covary_stats::{Categories, Column, Values};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::{Cells, Error, Field, Notation, ReadOptions, Remark, Table};

/// The levels whose spelling later parts follow.
const KNOWN_LEVELS: usize = 4096;

/// What the parts so far have settled. The first part in which a column has a value decides its
/// type and its notation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Guide {
    columns: Vec<Settled>,
    remarks: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Settled {
    name: String,
    notation: Option<Notation>,
    order: Option<Vec<String>>,
    unnamed: bool,
    declared: bool,
    unreadable: Option<String>,
    remarks: Vec<Remark>,
}

impl Guide {
    /// Takes in a part, which was read with the options that this guide [`applied`](Self::applied).
    ///
    /// # Errors
    /// [`Error::OtherColumns`] unless it has the columns of the first part, in any order.
    pub fn learn(&mut self, table: &Table<'_>) -> Result<(), Error> {
        let columns = table.fields().iter().map(Settled::of).collect();
        self.merge(Self { columns, remarks: table.remarks.clone() })
    }

    /// Takes in what later parts have settled.
    ///
    /// # Errors
    /// As for [`Guide::learn`].
    pub fn merge(&mut self, later: Self) -> Result<(), Error> {
        later.remarks.into_iter().for_each(|remark| self.remark(remark));
        if self.columns.is_empty() || later.columns.is_empty() {
            self.columns.extend(later.columns);
            return Ok(());
        }
        let positions = self.positions(later.columns.iter().map(|column| column.name.as_str()))?;
        for (column, at) in later.columns.into_iter().zip(positions) {
            self.columns[at].merge(column);
        }
        Ok(())
    }

    /// Returns where each of a part's columns stands among the first part's.
    ///
    /// # Errors
    /// As for [`Guide::learn`].
    pub fn positions<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<Vec<usize>, Error> {
        let mut left: HashMap<&str, usize> = self.names().zip(0..).collect();
        let mut find = |name: &str| {
            let alike =
                || left.keys().copied().find(|own| own.to_lowercase() == name.to_lowercase());
            let own = left.get_key_value(name).map(|(own, _)| *own).or_else(alike);
            own.and_then(|own| left.remove(own)).ok_or_else(|| Error::OtherColumns(name.into()))
        };
        let positions = names.map(&mut find).collect::<Result<_, _>>()?;
        left.into_keys().min().map_or(Ok(positions), |name| Err(Error::OtherColumns(name.into())))
    }

    /// Returns the position of the column called `name`, as [`Table::field`] would find it.
    ///
    /// # Errors
    /// [`Error::UnknownColumn`].
    pub fn position(&self, name: &str) -> Result<usize, Error> {
        crate::names::alike(name, self.columns.iter().map(|column| column.name.as_str()))
    }

    /// Returns a guide that reads as this one does, but has counted nothing yet.
    #[must_use]
    pub fn without_remarks(&self) -> Self {
        let blank = |own: &Settled| Settled { remarks: Vec::new(), ..own.clone() };
        Self { columns: self.columns.iter().map(blank).collect(), remarks: Vec::new() }
    }

    /// Returns the names of the columns.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// Returns why some part's cells of the column at a position could not be read, if so.
    pub fn unreadable(&self, position: usize) -> Option<&str> {
        self.columns[position].unreadable.as_deref()
    }

    /// Returns `options`, set to read the settled columns as before.
    #[must_use]
    pub fn applied(&self, options: &ReadOptions) -> ReadOptions {
        let mut applied = options.clone();
        let given: HashSet<&String> = options.notations.iter().map(|(name, _)| name).collect();
        for Settled { name, notation, order, .. } in &self.columns {
            if !given.contains(name) {
                applied.notations.extend(notation.clone().map(|own| (name.clone(), own)));
                applied.ordinals.extend(order.clone().map(|own| (name.clone(), own)));
            }
        }
        applied
    }

    /// Makes a table of the columns at some positions, with all the parts' remarks. Ordered levels
    /// may come as the numbers that [`Field::directed`] gives.
    ///
    /// # Errors
    /// [`Error::Uneven`] or [`Error::NoRows`].
    pub fn table(
        &self,
        columns: impl IntoIterator<Item = (usize, Values<'static>)>,
    ) -> Result<Table<'static>, Error> {
        let fields = columns.into_iter().map(|(at, values)| self.columns[at].field(values));
        let mut table = Table::from_fields(fields.collect())?;
        if table.fields().is_empty() {
            return Err(Error::Empty);
        }
        table.remarks.clone_from(&self.remarks);
        Ok(table)
    }

    pub(super) fn remark(&mut self, remark: String) {
        if self.remarks.len() < 8 && !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }
}

impl Settled {
    fn of(field: &Field<'_>) -> Self {
        let has_value = (0..field.column.len()).any(|row| field.column.has(row));
        let notation = has_value.then(|| match &field.column.values {
            Values::Categorical(own) => {
                Notation::Levels(own.levels.iter().take(KNOWN_LEVELS).cloned().collect())
            }
            Values::Numeric(_) => field.notation(),
        });
        Self {
            name: field.column.name.clone(),
            order: field.ordered_levels().filter(|_| has_value).map(|own| own.levels.clone()),
            notation,
            unnamed: field.unnamed,
            declared: field.declared,
            unreadable: field.unreadable.clone(),
            remarks: field.remarks.clone(),
        }
    }

    fn merge(&mut self, later: Self) {
        let kind = |notation: &Notation| match notation {
            Notation::Numbers { .. } => discriminant(&Notation::Plain),
            other => discriminant(other),
        };
        let clash = (self.notation.as_ref().zip(later.notation.as_ref()))
            .filter(|(own, later)| kind(own) != kind(later))
            .map(|_| "its type differs from part to part; declare it".to_owned());
        self.unreadable = self.unreadable.take().or(later.unreadable).or(clash);
        let is_settled = self.notation.is_some();
        if !is_settled {
            (self.notation, self.order) = (later.notation, later.order);
        }
        for remark in later.remarks {
            let is_new = !is_settled && !self.remarks.contains(&remark);
            let counted = self.remarks.iter_mut().find(|own| matches!(own, Remark::Missing { .. }));
            match (remark, counted) {
                (Remark::Missing { cells: more, .. }, Some(Remark::Missing { cells, .. })) => {
                    *cells += more;
                }
                (remark @ Remark::Missing { .. }, _) => self.remarks.push(remark),
                (remark, _) if is_new => {
                    self.remarks.push(remark);
                }
                _ => {}
            }
        }
    }

    fn field(&self, values: Values<'static>) -> Field<'static> {
        let column = Column { name: self.name.clone(), values };
        let cells = match (&self.order, &column.values) {
            _ if self.unreadable.is_some() => vec![f64::NAN; column.len()].into(),
            (Some(order), _) => {
                let places: HashMap<&String, u32> = order.iter().zip(0..).collect();
                let code = |row: usize| match &column.values {
                    _ if !column.has(row) => None,
                    Values::Numeric(numbers) => Some(numbers.offsets[row] as u32),
                    Values::Categorical(own) => {
                        places.get(&own.levels[own.codes[row] as usize]).copied()
                    }
                };
                let codes = (0..column.len()).map(|row| code(row).unwrap_or(Categories::GAP));
                Cells::Ordered(Categories { codes: codes.collect(), levels: order.clone() })
            }
            (None, _) => column.values.into(),
        };
        let mut field = Field::from_cells(&self.name, cells, None);
        (field.unnamed, field.declared) = (self.unnamed, self.declared);
        (field.unreadable, field.remarks) = (self.unreadable.clone(), self.remarks.clone());
        if let Some(spelling @ (Notation::Numbers { .. } | Notation::Dates(_))) = &self.notation {
            field.spelling = spelling.clone();
        }
        field
    }
}
