//! Some rows of a column, copied, with its text made fit to show.

use std::borrow::Cow;
use std::collections::HashMap;

use covary_stats::{Categories, Column, Numbers, Unit, Values};
use serde::{Deserialize, Deserializer, Serialize};

/// The most characters kept of a column's name, and of a level's.
pub(crate) const LONGEST_NAME: usize = 120;
const LONGEST_LEVEL: usize = 40;

/// Spells out the characters of users' text that would steer a terminal or reorder a line.
pub type Printable = fn(&str) -> Cow<'_, str>;

/// A column to draw.
#[derive(Clone, Debug)]
pub struct Subject<'a> {
    /// Its name and values.
    pub column: Cow<'a, Column<'a>>,
    /// For an ordinal column, the names of its numbers 0, 1, 2 and so on.
    pub levels: Option<&'a [String]>,
}

impl<'a> From<&'a Column<'a>> for Subject<'a> {
    fn from(column: &'a Column<'a>) -> Self {
        Self { column: Cow::Borrowed(column), levels: None }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Series {
    pub name: String,
    pub cells: Cells,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Cells {
    Numbers {
        #[serde(deserialize_with = "null_as_nan")]
        offsets: Vec<f64>,
        origin: i128,
        dates: bool,
    },
    Levels {
        codes: Vec<u32>,
        names: Vec<String>,
        /// Whether `names` runs from lowest to highest.
        ordered: bool,
    },
}

impl Series {
    /// Copies `rows` of the column, and only the levels that they use.
    pub fn of(subject: &Subject<'_>, rows: &[usize], printable: Printable) -> Self {
        let Subject { column, levels } = subject;
        let cells = match &column.values {
            Values::Numeric(Numbers { offsets, .. }) if let Some(levels) = levels => {
                let code = |rank: f64| if rank >= 0.0 { rank as u32 } else { Categories::GAP };
                let codes = rows.iter().map(|&row| code(offsets[row])).collect();
                Cells::levels(codes, levels, true, printable)
            }
            Values::Numeric(numbers) => Cells::Numbers {
                offsets: rows.iter().map(|&row| numbers.offsets[row]).collect(),
                origin: numbers.origin,
                dates: numbers.unit == Unit::Timestamp,
            },
            Values::Categorical(Categories { codes, levels }) => {
                let codes = rows.iter().map(|&row| codes[row]).collect();
                Cells::levels(codes, levels, false, printable)
            }
        };
        Self { name: shorten(&printable(&column.name), LONGEST_NAME), cells }
    }

    pub fn take(&self, rows: &[usize]) -> Self {
        let cells = match &self.cells {
            Cells::Numbers { offsets, origin, dates } => Cells::Numbers {
                offsets: rows.iter().map(|&row| offsets[row]).collect(),
                origin: *origin,
                dates: *dates,
            },
            Cells::Levels { codes, names, ordered } => Cells::Levels {
                codes: rows.iter().map(|&row| codes[row]).collect(),
                names: names.clone(),
                ordered: *ordered,
            },
        };
        Self { name: self.name.clone(), cells }
    }

    pub fn len(&self) -> usize {
        match &self.cells {
            Cells::Numbers { offsets, .. } => offsets.len(),
            Cells::Levels { codes, .. } => codes.len(),
        }
    }

    pub fn has(&self, row: usize) -> bool {
        match &self.cells {
            Cells::Numbers { offsets, .. } => offsets.get(row).is_some_and(|v| v.is_finite()),
            Cells::Levels { codes, names, .. } => {
                codes.get(row).is_some_and(|&code| (code as usize) < names.len())
            }
        }
    }

    /// Returns the series as the measures take it: ordered levels are numbers.
    pub fn column(&self) -> Column<'_> {
        let values = match &self.cells {
            Cells::Numbers { offsets, .. } => return Column::numeric("", &offsets[..]),
            Cells::Levels { codes, ordered: true, .. } => {
                let rank = |(row, &code)| if self.has(row) { f64::from(code) } else { f64::NAN };
                let offsets = codes.iter().enumerate().map(rank).collect();
                Values::Numeric(Numbers { offsets, origin: 0, unit: Unit::Number })
            }
            Cells::Levels { codes, names, .. } => {
                Values::Categorical(Categories { codes: codes.clone(), levels: names.clone() })
            }
        };
        Column { name: String::new(), values }
    }
}

impl Cells {
    /// Drops the unused levels, unless they are few, and keeps the order of the others.
    fn levels(mut codes: Vec<u32>, levels: &[String], ordered: bool, printable: Printable) -> Self {
        let name = |level: &String| shorten(&printable(level), LONGEST_LEVEL);
        if levels.len() <= 256 {
            return Self::Levels { codes, names: levels.iter().map(name).collect(), ordered };
        }
        let mut used = codes.clone();
        used.retain(|&code| (code as usize) < levels.len());
        used.sort_unstable();
        used.dedup();
        let renumbered: HashMap<u32, u32> = used.iter().copied().zip(0..).collect();
        for code in &mut codes {
            *code = renumbered.get(code).copied().unwrap_or(Categories::GAP);
        }
        let names = used.iter().map(|&code| name(&levels[code as usize])).collect();
        Self::Levels { codes, names, ordered }
    }
}

/// Returns at most `most` of `0..count`, ascending: one from each of as many equal stretches.
///
/// The pick within a stretch varies, so that a cycle in the rows cannot hide part of them.
pub(crate) fn spread(count: usize, most: usize) -> Vec<usize> {
    if count <= most {
        return (0..count).collect();
    }
    let edge = |stretch: usize| (stretch as u64 * count as u64 / most as u64) as usize;
    let pick = |at: usize| edge(at) + (scatter(at) * (edge(at + 1) - edge(at)) as f64) as usize;
    (0..most).map(pick).collect()
}

/// Returns an even sample of at most `most` of the rows, among `count`, that are `complete`.
pub(crate) fn complete_rows(
    count: usize,
    most: usize,
    complete: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let rows: Vec<usize> = (0..count).filter(|&row| complete(row)).collect();
    if rows.len() <= most {
        return rows;
    }
    spread(rows.len(), most).into_iter().map(|at| rows[at]).collect()
}

/// Copies at most `most` of the rows that all the series hold.
pub(crate) fn together<const N: usize>(series: [&Series; N], most: usize) -> [Series; N] {
    let rows = complete_rows(series[0].len(), most, |row| series.iter().all(|s| s.has(row)));
    series.map(|series| series.take(&rows))
}

/// Hashes an index to a number in `[0, 1)`.
pub(crate) fn scatter(index: usize) -> f64 {
    let mut bits = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    for _ in 0..2 {
        bits = (bits ^ bits >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    }
    (bits >> 11) as f64 / (1_u64 << 53) as f64
}

/// Cuts the middle out of long text, since names of one family differ most at their ends.
pub(crate) fn shorten(text: &str, most: usize) -> String {
    let length = text.chars().count();
    if length <= most {
        return text.to_owned();
    }
    let tail = most / 3;
    let head = text.chars().take(most.saturating_sub(tail + 1));
    head.chain(['…']).chain(text.chars().skip(length - tail)).collect()
}

/// JSON has no NaN, so a gap is written as null.
fn null_as_nan<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<f64>, D::Error> {
    let cells = Vec::<Option<f64>>::deserialize(deserializer)?;
    Ok(cells.into_iter().map(|cell| cell.unwrap_or(f64::NAN)).collect())
}
