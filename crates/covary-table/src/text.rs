//! Users' text: numbering its distinct values, and showing it safely.

use std::borrow::Cow;
use std::hash::BuildHasher;

use covary_stats::Categories;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// Builds a categorical column one cell at a time, storing each distinct label once.
#[derive(Debug, Default)]
pub struct Labels {
    codes: Vec<u32>,
    levels: Vec<String>,
    /// Each level's code, beside enough of its hash to grow the table without reading the level.
    known: HashTable<(u32, u32)>,
    hasher: RandomState,
}

impl Labels {
    /// Appends a cell; `None` is a gap.
    pub fn push(&mut self, label: Option<&str>) {
        let code = label.map_or(Categories::GAP, |label| self.code_of(label));
        self.codes.push(code);
    }

    /// Returns the column, with levels in order of first appearance.
    pub fn finish(self) -> Categories {
        Categories { codes: self.codes, levels: self.levels }
    }

    fn code_of(&mut self, label: &str) -> u32 {
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = self.hasher.hash_one(label) as u32;
        let same =
            |&(code, other): &(u32, u32)| other == hash && self.levels[code as usize] == label;
        if let Some(&(code, _)) = self.known.find(spread(hash), same) {
            return code;
        }
        let code = self.levels.len() as u32;
        self.known.insert_unique(spread(hash), (code, hash), |&(_, hash)| spread(hash));
        self.levels.push(label.to_owned());
        code
    }
}

/// Renames each level, merging those that get the same name; `None` makes a level a gap.
pub(crate) fn relabel(categories: &mut Categories, mut rename: impl FnMut(&str) -> Option<&str>) {
    if categories.levels.iter().all(|level| rename(level) == Some(level)) {
        return;
    }
    let mut renamed = Labels::default();
    categories.levels.iter().for_each(|level| renamed.push(rename(level)));
    let Categories { codes: new_codes, levels } = renamed.finish();
    for code in &mut categories.codes {
        *code = new_codes.get(*code as usize).copied().unwrap_or(Categories::GAP);
    }
    categories.levels = levels;
}

/// Spells out the characters that would steer a terminal, such as escapes and line breaks.
///
/// # Examples
/// ```
/// assert_eq!(covary_table::printable("red\x1b[31m\n"), r"red\u{1b}[31m\n");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, steers_terminal)
}

/// Quotes a name or a cell for a message: printable, and cut short if long.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 80;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("'{}…'", printable(&text[..end])),
        None => format!("'{}'", printable(text)),
    }
}

/// Writes a count with commas between thousands.
pub fn with_commas(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", with_commas(count / 1000), count % 1000),
    }
}

/// Writes a count and its noun, such as "1 row" or "2,930 rows".
pub fn count_of(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", with_commas(count), if count == 1 { "" } else { "s" })
}

/// Control characters, and the overrides that reverse the direction of what follows.
pub(crate) fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub(crate) fn escape(text: &str, unsafe_char: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&unsafe_char) {
        return text.into();
    }
    let mut safe = String::new();
    for c in text.chars() {
        if unsafe_char(c) { safe.extend(c.escape_default()) } else { safe.push(c) }
    }
    safe.into()
}
