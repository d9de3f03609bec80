//! Columns of levels.

use covary_stats::{Categories, Numbers, Unit};

use super::gap;
use super::number::Number;
use crate::text::relabel;
use crate::{Labels, Remark};

/// Turns the spellings of a gap into gaps, and the spellings of a truth value into one each.
pub(super) fn tidy(
    mut text: Categories,
    counts: &[usize],
    remarks: &mut Vec<Remark>,
) -> Categories {
    let among_codes = has_codes_like_na(&text.levels);
    if among_codes {
        remarks
            .push(Remark::Reading("'NA' kept as a level, like the other two-letter codes".into()));
    }
    let is_gap = |label: &str| gap::among_words(label) && !(among_codes && label == "NA");
    let labels = text.levels.iter().map(String::as_str).zip(counts.iter().copied());
    remarks.extend(Remark::missing(labels.filter(|(label, _)| is_gap(label))));
    relabel(&mut text, |label| (!is_gap(label)).then_some(label));

    if text.levels.iter().all(|label| truth(label).is_some()) {
        relabel(&mut text, |label| truth(label).map(|true_| if true_ { "true" } else { "false" }));
    }
    text
}

/// Reads `false` and `true` as 0 and 1, if there is no other label.
pub(super) fn truth_values(labels: &[String]) -> Option<Vec<Option<Number>>> {
    let value = |label: &String| match truth(label) {
        Some(true_) => Some(Some(Number::Whole(true_.into()))),
        None => gap::among_numbers(label).map(|_| None),
    };
    labels.iter().map(value).collect()
}

/// Makes each distinct number a level.
pub(crate) fn from_numbers(numbers: &Numbers<'_>) -> Categories {
    let label = |offset: f64| {
        let whole = numbers.origin.saturating_add(offset as i128);
        let time = i64::try_from(whole).ok().filter(|_| numbers.unit == Unit::Timestamp);
        match time.map(chrono::DateTime::from_timestamp_nanos) {
            Some(time) => time.naive_utc().to_string(),
            None if numbers.origin != 0 && offset.fract() == 0.0 => whole.to_string(),
            None if numbers.origin != 0 => format!("{}{offset:+}", numbers.origin),
            // Adding zero turns -0 into 0.
            None => (offset + 0.0).to_string(),
        }
    };
    let mut labels = Labels::default();
    for &offset in numbers.offsets.iter() {
        labels.push(offset.is_finite().then(|| label(offset)).as_deref());
    }
    labels.finish()
}

pub(super) fn truth(label: &str) -> Option<bool> {
    [("false", false), ("true", true)]
        .into_iter()
        .find_map(|(word, value)| word.eq_ignore_ascii_case(label).then_some(value))
}

/// Whether `NA` stands among codes such as `EU` and `AF`, and so is North America or Namibia.
fn has_codes_like_na(labels: &[String]) -> bool {
    let code = |label: &String| label.len() == 2 && label.bytes().all(|b| b.is_ascii_uppercase());
    let region = |label: &String| ["EMEA", "APAC", "LATAM"].contains(&label.as_str());
    labels.iter().any(|label| label == "NA")
        && (labels.len() > 1 && labels.iter().all(code) || labels.iter().any(region))
}
