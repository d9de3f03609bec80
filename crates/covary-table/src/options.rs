//! How to read a table.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Notation};

/// Which columns to read, and whatever the file itself cannot tell. The defaults infer everything.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The columns to read, in this order; empty means all.
    pub columns: Vec<String>,
    /// The columns to leave out.
    pub exclude: Vec<String>,
    /// The columns to read whatever `columns` and `exclude` say, such as a target.
    pub required: Vec<String>,
    /// The columns whose type is given, not inferred.
    pub types: Vec<(String, ColumnType)>,
    /// The columns whose levels have a direction, each with its levels from lowest to highest.
    pub ordinals: Vec<(String, Vec<String>)>,
    /// The columns to read as earlier ones were, whatever their cells and `types` suggest.
    pub notations: Vec<(String, Notation)>,
    /// The character between the fields of delimited text.
    pub delimiter: Option<Delimiter>,
    /// The decimal mark of numbers written as text.
    pub decimal: Option<Decimal>,
    /// How to read a date such as 01/02/2024.
    pub dates: Option<DateOrder>,
    /// A WHATWG label such as `windows-1252`, for text with no byte-order mark that is not UTF-8.
    pub encoding: Option<String>,
    /// Whether the first row of delimited text holds the column names.
    pub header: Option<bool>,
    /// A workbook's sheet, by name or by number from 1. By default the first with two columns.
    pub sheet: Option<String>,
    /// Whether each row of the text or the sheet is a column, with its name first.
    pub transpose: bool,
}

/// What a column's cells stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnType {
    /// Numbers, dates or times. Any other cell is a gap.
    Numeric,
    /// Unordered levels.
    Categorical,
}

/// The character between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    /// 1,234.5
    Point,
    /// 1.234,5
    Comma,
}

/// What a date's first number is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// 01/02/2024 is in February.
    DayFirst,
    /// 01/02/2024 is in January.
    MonthFirst,
    /// 01/02/24 is in 2001.
    YearFirst,
}

/// An ASCII character that can separate fields: one that is part of no number, quote or line end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Delimiter(pub(crate) u8);

impl ReadOptions {
    /// Also reads these columns, as their own text unless they have a notation, to copy them out.
    pub fn keep_as_text(&mut self, names: &[String]) {
        self.required.extend_from_slice(names);
        let as_text = names.iter().map(|name| (name.clone(), Notation::Levels(Vec::new())));
        // Later entries overrule earlier ones.
        self.notations.splice(..0, as_text);
    }
}

impl FromStr for ColumnType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "numeric" => Ok(Self::Numeric),
            "categorical" => Ok(Self::Categorical),
            _ => Err(Error::bad_option(
                text,
                "a column type: use numeric, categorical or ordinal:LOW,HIGH",
            )),
        }
    }
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "." | "point" => Ok(Self::Point),
            "," | "comma" => Ok(Self::Comma),
            _ => Err(Error::bad_option(text, "a decimal mark: use point (.) or comma (,)")),
        }
    }
}

impl FromStr for DateOrder {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "day-first" => Ok(Self::DayFirst),
            "month-first" => Ok(Self::MonthFirst),
            "year-first" => Ok(Self::YearFirst),
            _ => Err(Error::bad_option(text, "a date order: day-first, month-first or year-first")),
        }
    }
}

impl FromStr for Delimiter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.as_bytes() {
            b"tab" | b"\\t" => Ok(Self(b'\t')),
            b"space" => Ok(Self(b' ')),
            &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\r\n.+-".contains(&byte) => {
                Ok(Self(byte))
            }
            _ => Err(Error::bad_option(text, "a delimiter: use tab, space or a mark such as ;")),
        }
    }
}
