//! Deciding what a column holds: numbers, dates or categories.
//!
//! Text arrives as distinct labels with a code per row, so each label is parsed once.

pub(crate) mod category;
pub(crate) mod date;
pub(crate) mod gap;
mod notation;
pub(crate) mod number;
mod spelling;

use covary_stats::{Categories, Numbers, Unit, Values};

use crate::text::{count_of, quoted, relabel, with_commas};
use crate::{Cells, ColumnType, DateOrder, Decimal, ReadOptions, Remark};
pub use notation::Notation;
use number::Number;

/// How many labels are tried before a notation is ruled out.
const SAMPLE: usize = 64;
/// Up to this many distinct labels may well be names, even if they start with a digit.
const FEW: usize = 12;

/// What is known about the way a table writes its numbers and dates.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Conventions {
    /// The mark that the user gave.
    pub decimal: Option<Decimal>,
    /// The mark that the rest of the file suggests, for a column that could have either.
    pub likely_decimal: Option<Decimal>,
    /// Whether a point may group thousands, as in a file of semicolons with no fraction to go by.
    pub points_in_doubt: bool,
    pub dates: Option<DateOrder>,
}

impl From<&ReadOptions> for Conventions {
    fn from(options: &ReadOptions) -> Self {
        Self { decimal: options.decimal, dates: options.dates, ..Self::default() }
    }
}

/// One way to read a column's labels as numbers.
struct Reading {
    /// Each label's value, where it has one.
    values: Vec<Option<Number>>,
    unit: Unit,
    notation: Notation,
    /// What to tell the user, if the notation is not the plain one.
    remark: Option<String>,
    /// Why another reading would fit as well, if one would.
    doubt: Option<String>,
}

impl Reading {
    fn new(values: Vec<Option<Number>>, unit: Unit, notation: Notation) -> Self {
        Self { values, unit, notation, remark: None, doubt: None }
    }
}

/// Returns a column's values and, if they are numbers, their notation; or why it cannot be read.
pub(crate) fn values<'a>(
    cells: Cells<'a>,
    declared: Option<ColumnType>,
    conventions: Conventions,
    remarks: &mut Vec<Remark>,
) -> Result<(Values<'a>, Notation), String> {
    let values = match (cells, declared) {
        (Cells::Unsupported { kind, .. }, _) => return Err(unsupported(&kind)),
        (Cells::Numbers(numbers), Some(ColumnType::Categorical)) => {
            Values::Categorical(category::from_numbers(&numbers))
        }
        (Cells::Numbers(numbers), _) => Values::Numeric(numbers),
        (Cells::Categories(text) | Cells::Ordered(text), Some(ColumnType::Numeric))
        | (Cells::Text(text), _) => return from_text(text, declared, conventions, remarks),
        (Cells::Categories(levels) | Cells::Ordered(levels), _) => Values::Categorical(levels),
    };
    Ok((values, Notation::Plain))
}

fn unsupported(kind: &str) -> String {
    format!("no measure takes cells of type {kind}")
}

/// Counts the rows of each level.
fn counts(text: &Categories) -> Vec<usize> {
    let mut counts = vec![0; text.levels.len()];
    for &code in &text.codes {
        if let Some(count) = counts.get_mut(code as usize) {
            *count += 1;
        }
    }
    counts
}

fn from_text(
    mut text: Categories,
    declared: Option<ColumnType>,
    conventions: Conventions,
    remarks: &mut Vec<Remark>,
) -> Result<(Values<'static>, Notation), String> {
    relabel(&mut text, |label| Some(label.trim()).filter(|label| !label.is_empty()));
    let counts = counts(&text);
    let best = (declared != Some(ColumnType::Categorical))
        .then(|| best_reading(&text.levels, &counts, conventions))
        .flatten();
    match best {
        Some((reading, fit)) if declared.is_some() || fit.is_good() => {
            return numeric(&text, &counts, reading, remarks);
        }
        Some((reading, fit)) if fit.read * 4 >= fit.read + fit.stray => {
            let what = if reading.unit == Unit::Timestamp { "dates" } else { "numbers" };
            remarks.push(Remark::Reading(format!(
                "read as categories, because {} of {} are not {what}, such as {}; \
                 declare it numeric to read those as missing",
                with_commas(fit.stray as u64),
                count_of((fit.read + fit.stray) as u64, "cell"),
                quoted(fit.example),
            )));
        }
        None if declared == Some(ColumnType::Numeric) => {
            if let Some(values) = category::truth_values(&text.levels) {
                let reading = Reading::new(values, Unit::Number, Notation::Plain);
                return numeric(&text, &counts, reading, remarks);
            }
            return Err("declared numeric, but no cell holds a number or a date".into());
        }
        _ if declared.is_none() && looks_numeric(&text.levels) => {
            let example = quoted(&text.levels[0]);
            let why = format!("read as categories, because the notation of {example} is not known");
            remarks.push(Remark::Reading(why));
        }
        _ => {}
    }
    let mut text = category::tidy(text, &counts, remarks);
    // Text that never repeats names the rows, and is not worth a second look.
    if declared.is_none() && counts.len() < text.codes.len().max(1000) {
        spelling::merge(&mut text, remarks);
    }
    Ok((Values::Categorical(text), Notation::Plain))
}

/// Whether there are many labels, and they all start as numbers and dates do.
fn looks_numeric(labels: &[String]) -> bool {
    let starts =
        |label: &String| label.trim_start_matches('-').starts_with(|c: char| c.is_numeric());
    labels.len() > FEW && labels.iter().take(SAMPLE).all(starts)
}

/// Returns the reading that gives a value to the most cells, if any does.
fn best_reading<'a>(
    labels: &'a [String],
    counts: &[usize],
    conventions: Conventions,
) -> Option<(Reading, Fit<'a>)> {
    let sample: Vec<&str> = (labels.iter().map(String::as_str))
        .filter(|label| gap::among_numbers(label).is_none())
        .take(SAMPLE)
        .collect();
    let readings =
        [number::read(labels, &sample, conventions), date::read(labels, &sample, conventions)];
    let fitted = readings.into_iter().flatten().map(|reading| {
        let fit = Fit::of(&reading, labels, counts);
        (reading, fit)
    });
    fitted.filter(|(_, fit)| fit.read > 0).max_by_key(|(_, fit)| fit.read)
}

/// How well a reading covers a column. A stray cell is neither read nor a known spelling of a gap.
#[derive(Default)]
struct Fit<'a> {
    read: usize,
    read_labels: usize,
    stray: usize,
    stray_labels: usize,
    example: &'a str,
}

impl<'a> Fit<'a> {
    fn of(reading: &Reading, labels: &'a [String], counts: &[usize]) -> Self {
        let mut fit = Self::default();
        for ((value, label), &count) in reading.values.iter().zip(labels).zip(counts).rev() {
            if value.is_some() {
                fit.read += count;
                fit.read_labels += 1;
            } else if gap::among_numbers(label).is_none() {
                fit.stray += count;
                fit.stray_labels += 1;
                fit.example = label;
            }
        }
        fit
    }

    /// Whether calling the stray cells gaps loses less than calling the numbers levels.
    fn is_good(&self) -> bool {
        let slips = self.stray <= 2 && self.stray * 3 <= self.read;
        // With few distinct numbers, as in 0, 1, 2, 3+, the text is a level like any other.
        let continuous = self.read_labels > FEW;
        let rare = self.stray * 10 <= self.read;
        let own_word_for_gap = self.stray_labels <= 3;
        slips || continuous && (rare || own_word_for_gap)
    }
}

fn numeric(
    text: &Categories,
    counts: &[usize],
    reading: Reading,
    remarks: &mut Vec<Remark>,
) -> Result<(Values<'static>, Notation), String> {
    let Reading { values, unit, notation, remark, doubt } = reading;
    if let Some(doubt) = doubt {
        return Err(doubt);
    }
    remarks.extend(remark.map(Remark::Reading));
    let unread = (0..values.len()).filter(|&level| values[level].is_none());
    remarks.extend(Remark::missing(unread.map(|level| (&*text.levels[level], counts[level]))));

    let cells = text.codes.iter().map(|&code| values.get(code as usize).copied().flatten());
    let whole = |number: &Number| number.whole().is_some() || !number.real().is_finite();
    if !values.iter().flatten().all(whole) {
        let offsets = cells.map(|cell| cell.map_or(f64::NAN, Number::real)).collect();
        return Ok((Values::Numeric(Numbers { offsets, origin: 0, unit }), notation));
    }
    let mut numbers = Numbers::from_integers(cells.clone().map(|cell| cell?.whole()), unit);
    for (offset, cell) in numbers.offsets.to_mut().iter_mut().zip(cells) {
        if let Some(Number::Real(infinite)) = cell.filter(|cell| cell.whole().is_none()) {
            *offset = infinite;
        }
    }
    Ok((Values::Numeric(numbers), notation))
}
