//! Labels that are one level, typed in several ways.

use covary_stats::Categories;
use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use crate::Remark;
use crate::text::{quoted, relabel};

/// Returns what is left of a label without its letter case, its Unicode form, a last full stop or
/// padding.
pub(super) fn loose(label: &str) -> String {
    let label = label.trim_matches(|c: char| c.is_whitespace() || c.is_control());
    let label = label.strip_suffix('.').filter(|rest| rest.len() > 1).unwrap_or(label);
    if label.is_ascii() {
        label.to_ascii_lowercase()
    } else {
        String::from_iter(label.nfkc()).to_lowercase()
    }
}

/// Merges the spellings of each level into the commonest, unless case seems to carry meaning: as in
/// the genotypes `Aa` and `aa`, or the keys `xK9b` and `xk9B`. Either gets a remark.
pub(super) fn merge(text: &mut Categories, remarks: &mut Vec<Remark>) {
    let counts = super::counts(text);
    let keys: Vec<String> = text.levels.iter().map(|label| loose(label)).collect();
    let mut commonest: HashMap<&str, usize> = HashMap::default();
    for (level, key) in keys.iter().enumerate() {
        let merit = |level: usize| (counts[level], std::cmp::Reverse(&text.levels[level]));
        let best = commonest.entry(key).or_insert(level);
        *best = if merit(level) > merit(*best) { level } else { *best };
    }
    let usual = |level: usize| commonest[&*keys[level]];
    let others: Vec<usize> = (0..keys.len()).filter(|&level| usual(level) != level).collect();
    let Some(&first) = others.first() else { return };

    let is_rare = |&level: &usize| counts[level] * 20 <= counts[usual(level)];
    let is_word = |&level: &usize| {
        let is_plain = |level: usize| has_plain_case(&text.levels[level]);
        let key = &keys[level];
        is_plain(level) && is_plain(usual(level)) && (key.len() > 2 || WORDS.contains(&&**key))
    };
    let merges = others.iter().all(|level| is_rare(level) || is_word(level));
    let [own, other] =
        [first.min(usual(first)), first.max(usual(first))].map(|at| quoted(&text.levels[at]));
    remarks.push(Remark::Reading(match merges {
        true => {
            format!("{own} and {other} are read as one level; declare it categorical to part them")
        }
        false => format!("{own} and {other} are kept as different levels"),
    }));
    if merges {
        let names: Vec<String> =
            (0..keys.len()).map(|level| text.levels[usual(level)].clone()).collect();
        text.levels = names;
        // Renumbering needs a label to change, so each is marked first.
        text.levels.iter_mut().for_each(|label| label.push('+'));
        relabel(text, |label| label.strip_suffix('+'));
    }
}

/// Labels too short to tell from codes, but whose case is known not to matter.
const WORDS: [&str; 7] = ["no", "ok", "on", "y", "n", "m", "f"];

/// Returns whether each word is in capitals, or has none but perhaps its first letter.
fn has_plain_case(label: &str) -> bool {
    label.split(|c: char| !c.is_alphanumeric()).all(|word| {
        !word.contains(char::is_lowercase) || !word.chars().skip(1).any(char::is_uppercase)
    })
}
