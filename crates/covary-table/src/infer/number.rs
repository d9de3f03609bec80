//! Numbers written as text: decimal marks, digit groups, signs, currencies and units.

use covary_stats::Unit;
use unicode_normalization::UnicodeNormalization;

use super::{Conventions, FEW, Notation, Reading, gap};
use crate::Decimal;
use crate::text::quoted;

/// From here up, an `f64` no longer holds every integer.
pub(crate) const EXACT_LIMIT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

const CURRENCIES: [char; 8] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺'];

/// A cell's value. Integers are kept apart, since an `f64` would round long ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Whole(i128),
    Real(f64),
}

impl Number {
    pub(crate) fn real(self) -> f64 {
        match self {
            Self::Whole(whole) => whole as f64,
            Self::Real(real) => real,
        }
    }

    pub(super) fn whole(self) -> Option<i128> {
        match self {
            Self::Whole(whole) => Some(whole),
            Self::Real(real) => (real.fract() == 0.0 && real.abs() < 1e38).then_some(real as i128),
        }
    }
}

/// Parses a number with no digit groups or symbols. With no `decimal`, it may have no fraction.
pub(crate) fn plain(text: &str, decimal: Option<Decimal>) -> Option<Number> {
    if let Ok(whole) = text.parse() {
        return Some(Number::Whole(whole));
    }
    let real: f64 = match decimal {
        Some(Decimal::Point) => fast_float2::parse(text).ok()?,
        Some(Decimal::Comma) if !text.contains('.') => {
            let mut buffer = [0; 64];
            let buffer = buffer.get_mut(..text.len())?;
            for (copy, byte) in buffer.iter_mut().zip(text.bytes()) {
                *copy = if byte == b',' { b'.' } else { byte };
            }
            fast_float2::parse(buffer).ok()?
        }
        _ => return None,
    };
    (!real.is_nan()).then_some(Number::Real(real))
}

/// Returns the decimal mark that more of `labels` need than rule out.
pub(crate) fn evident_mark<'a>(labels: impl Iterator<Item = &'a str>) -> Option<Decimal> {
    let mut lead = 0_isize;
    for label in labels.filter(|label| label.contains(['.', ','])) {
        let reads = |decimal| parse(label, decimal, symbol_of(label)).is_some();
        lead += isize::from(reads(Decimal::Point)) - isize::from(reads(Decimal::Comma));
    }
    (lead != 0).then_some(if lead > 0 { Decimal::Point } else { Decimal::Comma })
}

/// Whether `label` is a whole number with a leading zero, such as 01234.
pub(crate) fn is_padded(label: &str) -> bool {
    matches!(label.as_bytes(), [b'0', _, ..]) && label.bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns a label such as 1.508, if all with a point are like it and others are such as 595.
/// Measured fractions would also end in fewer places, or else every label would have a point.
pub(crate) fn point_among_hundreds<'a>(labels: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (mut pointed, mut whole) = (Vec::new(), Vec::new());
    for label in labels {
        let digits = label.trim_matches(|c: char| !c.is_ascii_digit());
        let seen = match digits.split_once('.') {
            Some((first, last)) if first.len() > 3 || last.len() != 3 => return None,
            Some(_) if digits.starts_with('0') => return None,
            Some(_) => &mut pointed,
            None if digits.len() > 3 => return None,
            None if digits.len() > 1 => &mut whole,
            None => continue,
        };
        if seen.len() < 5 && !seen.contains(&label) {
            seen.push(label);
        }
    }
    (pointed.len() == 5 && whole.len() >= 3).then(|| pointed[0])
}

pub(super) fn doubt_about_mark(label: &str) -> String {
    format!("{} may have three decimals or be in the thousands; set --decimal", quoted(label))
}

/// Reads `labels` as numbers, if any of the `sample` is one.
pub(super) fn read(labels: &[String], sample: &[&str], given: Conventions) -> Option<Reading> {
    let symbol = common_symbol(sample);
    let either = [Decimal::Point, Decimal::Comma];
    sample.iter().find(|label| either.iter().any(|&mark| parse(label, mark, symbol).is_some()))?;

    let settled = (given.decimal)
        .or_else(|| evident_mark(labels.iter().map(String::as_str)))
        .or(given.likely_decimal);
    let decimal = settled.unwrap_or(Decimal::Point);
    let values: Vec<_> = labels.iter().map(|label| parse(label, decimal, symbol)).collect();
    let read = || labels.iter().zip(&values).filter_map(|(label, value)| Some((label, (*value)?)));

    let group = if decimal == Decimal::Point { ',' } else { '.' };
    let grouped = read().find(|(label, _)| label.contains(group));
    let remark = match (grouped, symbol) {
        (Some((label, value)), _) if given.decimal.is_none() => {
            Some(format!("read as numbers: {} is {}", quoted(label), value.real()))
        }
        (_, Some(symbol)) => Some(format!("read as numbers, in {}", quoted(symbol))),
        _ => None,
    };
    // If every cell has the mark, the two readings differ by a factor, which no measure sees.
    let marked = |label: &str| label.contains(['.', ',']);
    let doubt = read()
        .find(|(label, _)| marked(label))
        .filter(|(label, _)| settled.is_none() && (label.contains(',') || given.points_in_doubt))
        .filter(|_| read().any(|(label, value)| !marked(label) && value.real() != 0.0))
        .map(|(label, _)| label.as_str())
        .or_else(|| {
            let assumed = given.decimal.is_none() && decimal == Decimal::Point;
            assumed.then(|| point_among_hundreds(read().map(|(label, _)| label.as_str())))?
        })
        .map(doubt_about_mark);
    let notation = Notation::Numbers { decimal, symbol: symbol.map(str::to_owned) };
    Some(Reading { values, unit: Unit::Number, notation, remark, doubt })
}

/// Parses a number as a spreadsheet may show it: `-1,234.5`, `(12)`, `$5` or `40%`.
pub(super) fn parse(text: &str, decimal: Decimal, symbol: Option<&str>) -> Option<Number> {
    if let Some(number) = plain(text, Some(decimal)) {
        return Some(number);
    }
    if text.contains(|c| ('０'..='９').contains(&c)) {
        return parse(&String::from_iter(text.nfkc()), decimal, symbol);
    }
    let (negative, rest) = split_sign(text);
    let bare = symbol.and_then(|symbol| rest.strip_prefix(symbol).or(rest.strip_suffix(symbol)));
    let (negative_inside, digits) = split_sign(bare.unwrap_or(rest).trim());
    if negative && negative_inside || digits.starts_with(['+', '-']) {
        return None;
    }
    let sign = if negative || negative_inside { -1 } else { 1 };
    let number = plain(digits, Some(decimal)).or_else(|| ungrouped(digits, decimal))?;
    Some(match number {
        _ if bare.is_some() && symbol == Some("%") => {
            Number::Real(f64::from(sign) * number.real() / 100.0)
        }
        Number::Whole(whole) => Number::Whole(i128::from(sign) * whole),
        Number::Real(real) => Number::Real(f64::from(sign) * real),
    })
}

/// Takes off a minus sign, or the accountant's brackets.
fn split_sign(text: &str) -> (bool, &str) {
    let bracketed = || text.strip_prefix('(')?.strip_suffix(')');
    match text.strip_prefix(['-', '−']).or_else(bracketed).or_else(|| text.strip_suffix('-')) {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

/// Parses digits set in groups of three, or in the Indian way (12,34,567).
fn ungrouped(text: &str, decimal: Decimal) -> Option<Number> {
    let (mark, other) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = text.split_at(text.find(mark).unwrap_or(text.len()));
    let separator = whole.chars().find(|c| !c.is_ascii_digit())?;
    if ![other, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'].contains(&separator) {
        return None;
    }
    let groups: Vec<&str> = whole.split(separator).collect();
    let [first, middle @ .., last] = &groups[..] else { return None };
    let all_of = |size: usize| middle.iter().all(|group| group.len() == size);
    let regular = (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && (all_of(3) || separator == ',' && first.len() < 3 && all_of(2));
    regular.then(|| plain(&(groups.concat() + fraction), Some(decimal)))?
}

/// Returns the currency sign before a label's digits, or whatever follows them.
fn symbol_of(label: &str) -> Option<&str> {
    let (_, text) = split_sign(label);
    let symbol = match text.chars().next().filter(|c| CURRENCIES.contains(c)) {
        Some(currency) => &text[..currency.len_utf8()],
        None => text[text.rfind(|c: char| c.is_ascii_digit())? + 1..].trim(),
    };
    (!symbol.is_empty()).then_some(symbol)
}

/// Returns the one currency or unit that the column is written in, if it has one.
fn common_symbol<'a>(sample: &[&'a str]) -> Option<&'a str> {
    let symbols: Vec<&str> = sample.iter().filter_map(|label| symbol_of(label)).collect();
    let uses = |symbol: &&str| symbols.iter().filter(|other| *other == symbol).count();
    let symbol = symbols.iter().copied().max_by_key(uses)?;
    if symbol == "%" || symbol.starts_with(CURRENCIES) {
        return Some(symbol);
    }
    // A few labels such as 1A and 2A are names, and 5k beside 700 is not 5.
    let spaced = sample.iter().any(|label| label.strip_suffix(symbol).is_some_and(ends_in_space));
    let unit = uses(&symbol) == sample.len() && (spaced || sample.len() > FEW);
    (unit && gap::among_numbers(symbol).is_none()).then_some(symbol)
}

fn ends_in_space(text: &str) -> bool {
    text.ends_with(char::is_whitespace)
}

#[cfg(test)]
mod tests {
    use super::*;
    use Decimal::{Comma, Point};

    #[test]
    fn notations_read_right_or_not_at_all() {
        let cases = [
            ("1,234.5", Point, Some(1234.5)),
            ("1.234,5", Comma, Some(1234.5)),
            ("1\u{202f}234,5", Comma, Some(1234.5)),
            ("12,34,567", Point, Some(1_234_567.0)),
            ("−2.5", Point, Some(-2.5)),
            ("($1,200)", Point, Some(-1200.0)),
            ("$-3", Point, Some(-3.0)),
            ("7-", Point, Some(-7.0)),
            ("3,5 €", Comma, Some(3.5)),
            ("40%", Point, Some(0.4)),
            ("1,5e3", Comma, Some(1500.0)),
            ("３９．１", Point, Some(39.1)),
            ("1,23", Point, None),
            ("0,123", Point, None),
            ("1.5", Comma, None),
            ("--5", Point, None),
            ("1-2", Point, None),
            ("192.168.1.1", Comma, None),
        ];
        for (text, decimal, expected) in cases {
            assert_eq!(parse(text, decimal, symbol_of(text)).map(Number::real), expected, "{text}");
        }
    }
}
