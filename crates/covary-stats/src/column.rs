//! Typed columns: what every measure takes.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::Error;

/// A named column of numbers or categories, with gaps.
///
/// # Examples
/// ```
/// use covary_stats::Column;
///
/// let mass = Column::numeric("mass", vec![3750.0, f64::NAN, 3250.0]);
/// let sex = Column::categorical("sex", [Some("male"), None, Some("female")]);
/// assert_eq!((mass.len(), mass.present(), sex.present()), (3, 2, 2));
/// ```
#[derive(Clone, Debug)]
pub struct Column<'a> {
    /// The name shown in results and errors.
    pub name: String,
    /// One entry per row.
    pub values: Values<'a>,
}

/// The cells of a [`Column`].
#[derive(Clone, Debug)]
pub enum Values<'a> {
    /// Numbers, dates or times.
    Numeric(Numbers<'a>),
    /// Unordered levels.
    Categorical(Categories),
}

/// Numbers, each the sum of an exact `origin` and an offset.
///
/// The origin keeps the last digits of 64-bit integers and nanosecond timestamps, which an `f64`
/// alone would round away. No measure depends on it.
#[derive(Clone, Debug)]
pub struct Numbers<'a> {
    /// Each row's distance from `origin`. NaN and the infinities are gaps.
    pub offsets: Cow<'a, [f64]>,
    /// Zero, unless the column holds integers beyond 2^53.
    pub origin: i128,
    /// What the numbers count.
    pub unit: Unit,
}

/// What the values of a numeric column count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Unit {
    /// Plain numbers.
    #[default]
    Number,
    /// Nanoseconds since 1970-01-01 00:00 UTC.
    Timestamp,
}

/// Rows that each name one of a list of levels.
#[derive(Clone, Debug)]
pub struct Categories {
    /// Each row's index into `levels`. Any larger code, such as [`Categories::GAP`], is a gap.
    pub codes: Vec<u32>,
    /// The distinct levels, in any order. A level may be unused.
    pub levels: Vec<String>,
}

impl<'a> Column<'a> {
    /// Makes a numeric column from a vector or, without copying, from a slice.
    /// NaN and the infinities are gaps.
    pub fn numeric(name: impl Into<String>, values: impl Into<Cow<'a, [f64]>>) -> Self {
        let numbers = Numbers { offsets: values.into(), origin: 0, unit: Unit::Number };
        Self { name: name.into(), values: Values::Numeric(numbers) }
    }

    /// Makes a numeric column from integers of any size, keeping their differences exact.
    pub fn integers<I>(name: impl Into<String>, values: I, unit: Unit) -> Self
    where
        I: IntoIterator<Item = Option<i128>, IntoIter: Clone>,
    {
        Self { name: name.into(), values: Values::Numeric(Numbers::from_integers(values, unit)) }
    }

    /// Makes a categorical column from labels; `None` is a gap.
    pub fn categorical<S: AsRef<str>>(
        name: impl Into<String>,
        labels: impl IntoIterator<Item = Option<S>>,
    ) -> Self {
        Self { name: name.into(), values: Values::Categorical(Categories::from_labels(labels)) }
    }

    /// Returns the number of rows, gaps included.
    pub fn len(&self) -> usize {
        match &self.values {
            Values::Numeric(numbers) => numbers.offsets.len(),
            Values::Categorical(categories) => categories.codes.len(),
        }
    }

    /// Returns whether the column has no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns whether `row` holds a value.
    pub fn has(&self, row: usize) -> bool {
        match &self.values {
            Values::Numeric(numbers) => numbers.offsets.get(row).is_some_and(|v| v.is_finite()),
            Values::Categorical(Categories { codes, levels }) => {
                codes.get(row).is_some_and(|&code| (code as usize) < levels.len())
            }
        }
    }

    /// Returns the number of rows that hold a value.
    pub fn present(&self) -> usize {
        (0..self.len()).filter(|&row| self.has(row)).count()
    }

    /// Returns whether the column holds fewer than two distinct values.
    pub fn is_constant(&self) -> bool {
        fn all_equal<T: PartialEq>(mut values: impl Iterator<Item = T>) -> bool {
            values.next().is_none_or(|first| values.all(|value| value == first))
        }
        match &self.values {
            Values::Numeric(numbers) => all_equal(numbers.offsets.iter().filter(|v| v.is_finite())),
            Values::Categorical(Categories { codes, levels }) => {
                all_equal(codes.iter().filter(|&&code| (code as usize) < levels.len()))
            }
        }
    }
}

impl Column<'_> {
    /// Returns the rows that are gaps.
    pub(crate) fn gaps(&self) -> Vec<u32> {
        // Without an early exit the common case, no gaps, is checked in vector registers.
        if let Values::Numeric(numbers) = &self.values
            && numbers.offsets.iter().fold(true, |all, value| all & (value.abs() <= f64::MAX))
        {
            return Vec::new();
        }
        (0..self.len() as u32).filter(|&row| !self.has(row as usize)).collect()
    }

    /// Returns the text of a cell that is no gap. A time is given in nanoseconds.
    ///
    /// # Panics
    /// If the row is out of range, or is a gap among categories.
    pub fn text(&self, row: usize) -> String {
        match &self.values {
            Values::Categorical(labels) => labels.levels[labels.codes[row] as usize].clone(),
            Values::Numeric(numbers) => match numbers.offsets[row] + 0.0 {
                offset if numbers.origin != 0 => {
                    numbers.origin.saturating_add(offset as i128).to_string()
                }
                value if value.abs() >= 1e16 => format!("{value:e}"),
                value => value.to_string(),
            },
        }
    }

    pub(crate) fn take_rows(&self, rows: &[u32]) -> Column<'static> {
        self.take(rows.iter().map(|&row| row as usize))
    }

    /// Returns a copy of some rows, in their order.
    ///
    /// # Panics
    /// If a row is out of range.
    pub fn take(&self, rows: impl Iterator<Item = usize>) -> Column<'static> {
        let values = match &self.values {
            Values::Numeric(Numbers { offsets, origin, unit }) => {
                let offsets = rows.map(|row| offsets[row]).collect();
                Values::Numeric(Numbers { offsets, origin: *origin, unit: *unit })
            }
            Values::Categorical(Categories { codes, levels }) => {
                let codes = rows.map(|row| codes[row]).collect();
                Values::Categorical(Categories { codes, levels: levels.clone() })
            }
        };
        Column { name: self.name.clone(), values }
    }

    /// Returns the length that all the columns share.
    pub fn common_len(columns: &[&Column]) -> Result<usize, Error> {
        let Some(first) = columns.first() else { return Ok(0) };
        match columns.iter().find(|column| column.len() != first.len()) {
            Some(other) => Err(Error::LengthMismatch {
                first: first.name.clone(),
                expected: first.len(),
                name: other.name.clone(),
                found: other.len(),
            }),
            None if first.len() > i32::MAX as usize => Err(Error::TooManyRows(first.len())),
            None => Ok(first.len()),
        }
    }
}

impl Numbers<'_> {
    /// Returns each row's distance from another origin.
    pub fn offsets_from(&self, origin: i128) -> Cow<'_, [f64]> {
        let shift = self.origin.saturating_sub(origin);
        if shift == 0 {
            return self.offsets[..].into();
        }
        // In two parts, so that equal values stay equal whatever origin each of them had.
        let (most, rest) = (shift as f64, shift.saturating_sub(shift as f64 as i128) as f64);
        self.offsets.iter().map(|offset| (offset + rest) + most).collect()
    }

    /// Converts integers, moving the origin to their median when an `f64` could not hold them.
    pub fn from_integers<I>(values: I, unit: Unit) -> Self
    where
        I: IntoIterator<Item = Option<i128>, IntoIter: Clone>,
    {
        let values = values.into_iter();
        let mut origin = 0;
        if values.clone().flatten().any(|v| v.unsigned_abs() > 1 << f64::MANTISSA_DIGITS) {
            // The median, because one stray zero among timestamps must not cost the rest a digit.
            let mut present: Vec<i128> = values.clone().flatten().collect();
            let middle = present.len() / 2;
            origin = *present.select_nth_unstable(middle).1;
        }
        let offset = |value: i128| {
            let distance = value.saturating_sub(origin);
            // The 64-bit conversion is one instruction; the 128-bit one is a library call.
            i64::try_from(distance).map_or_else(|_| distance as f64, |small| small as f64)
        };
        Self { offsets: values.map(|v| v.map_or(f64::NAN, offset)).collect(), origin, unit }
    }
}

impl Categories {
    /// The code of a missing cell.
    pub const GAP: u32 = u32::MAX;

    /// Numbers the distinct labels in order of first appearance; `None` is a gap.
    pub fn from_labels<S: AsRef<str>>(labels: impl IntoIterator<Item = Option<S>>) -> Self {
        let mut known: HashMap<String, u32> = HashMap::new();
        let mut levels = Vec::new();
        let mut code_of = |label: &str| {
            known.get(label).copied().unwrap_or_else(|| {
                let code = levels.len() as u32;
                known.insert(label.to_owned(), code);
                levels.push(label.to_owned());
                code
            })
        };
        let codes = labels
            .into_iter()
            .map(|label| label.map_or(Self::GAP, |label| code_of(label.as_ref())))
            .collect();
        Self { codes, levels }
    }

    /// Returns the codes in the order of their labels.
    pub(crate) fn sorted_codes(&self) -> Vec<usize> {
        let mut codes: Vec<usize> = (0..self.levels.len()).collect();
        codes.sort_by_cached_key(|&code| label_order(&self.levels[code]));
        codes
    }
}

/// Orders the labels that are numbers by value, so that 5 precedes 10, and before all others.
pub(crate) fn label_order(label: &str) -> (u64, &str) {
    let number = label.parse::<f64>().ok().filter(|value| value.is_finite());
    let rank = number.map_or(u64::MAX, |value| match value.to_bits() {
        bits if value.is_sign_negative() => !bits,
        bits => bits | 1 << 63,
    });
    (rank, label)
}
