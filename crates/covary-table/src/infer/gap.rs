//! The ways in which people and programs spell a missing value.

/// Spellings that mean "missing" in any column, whatever their case.
const ANYWHERE: [&str; 16] = [
    "na", "n/a", "nan", "null", "?", "<na>", "nat", "\\n", "#n/a", "#div/0!", "#value!", "#ref!",
    "#name?", "#num!", "#null!", "-nan",
];

/// Spellings that mean "missing" among numbers, but may be levels among words.
const AMONG_NUMBERS: [&str; 12] =
    ["none", "missing", "nil", "n.a.", "unknown", "undefined", "-", "--", "–", "—", ".", ".."];

/// Returns the known spelling that `label` matches, if it is a gap in a column of numbers or dates.
pub(crate) fn among_numbers(label: &str) -> Option<&'static str> {
    ANYWHERE.into_iter().chain(AMONG_NUMBERS).find(|gap| gap.eq_ignore_ascii_case(label))
}

/// Returns whether `label` is a gap in a column of words.
pub(crate) fn among_words(label: &str) -> bool {
    // Sodium and two given names.
    !matches!(label, "Na" | "Nan" | "Nat" | "NAT" | "nat")
        && ANYWHERE.iter().any(|gap| gap.eq_ignore_ascii_case(label))
}
