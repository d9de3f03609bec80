//! Column names: telling them apart, looking them up, and choosing the columns to read.

use foldhash::{HashMap, HashSet};

use crate::{ColumnType, Error, Notation, ReadOptions};

/// A column that the options ask for.
#[derive(Clone, Debug)]
pub(crate) struct Wanted {
    /// Its position in the source.
    pub index: usize,
    /// A name that no other column has.
    pub name: String,
    /// The source's name for it, where that differs.
    pub original: Option<String>,
    pub declared: Option<ColumnType>,
    /// Its levels from lowest to highest, if it is declared ordinal.
    pub order: Option<Vec<String>>,
    pub notation: Option<Notation>,
}

/// Gives every column its own name, then picks those that `options` ask for.
pub(crate) fn choose(mut names: Vec<String>, options: &ReadOptions) -> Result<Vec<Wanted>, Error> {
    crate::limits::check_columns(names.len())?;
    let mut originals = tell_apart(&mut names);
    let mut order: Vec<usize> = (0..names.len()).collect();
    let mut declared = vec![None; names.len()];
    let mut notations = HashMap::default();
    let mut orders = HashMap::default();
    let ReadOptions { columns, exclude, required, types, ordinals, .. } = options;
    if columns.len()
        + exclude.len()
        + required.len()
        + types.len()
        + ordinals.len()
        + options.notations.len()
        > 0
    {
        let positions: HashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
        let find = |name: &String| {
            let alike = || alike(name, names.iter().map(String::as_str));
            positions.get(name.as_str()).map_or_else(alike, |&at| Ok(at))
        };
        notations
            .extend(options.notations.iter().filter_map(|(name, of)| Some((find(name).ok()?, of))));
        if !columns.is_empty() {
            order = columns.iter().map(find).collect::<Result<_, _>>()?;
        }
        let excluded: HashSet<usize> = exclude.iter().map(find).collect::<Result<_, _>>()?;
        order.retain(|index| !excluded.contains(index));
        order.extend(required.iter().map(find).collect::<Result<Vec<_>, _>>()?);
        let mut seen = HashSet::default();
        order.retain(|&index| seen.insert(index));
        for (name, kind) in types {
            declared[find(name)?] = Some(*kind);
        }
        for (name, levels) in ordinals {
            declared[find(name)?] = Some(ColumnType::Categorical);
            orders.insert(find(name)?, levels.clone());
        }
    }
    let wanted = |index: usize| Wanted {
        index,
        notation: notations.get(&index).map(|&notation| notation.clone()),
        name: std::mem::take(&mut names[index]),
        original: originals[index].take(),
        declared: declared[index],
        order: orders.remove(&index),
    };
    Ok(order.into_iter().map(wanted).collect())
}

/// Returns the position of the only one of `names` that differs from `name` just in its padding or,
/// failing that, in its case and in the marks between its words.
pub(crate) fn alike<'a>(
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, Error> {
    fn loose(name: &str) -> impl Iterator<Item = char> {
        name.trim().chars().flat_map(char::to_lowercase).map(|c| if c == '_' { ' ' } else { c })
    }
    let mut same = names.clone().enumerate().filter(|(_, other)| loose(name).eq(loose(other)));
    let only = same.next().filter(|_| same.next().is_none()).map(|(at, _)| at);
    let padded = names.clone().position(|other| other.trim() == name.trim());
    padded.or(only).ok_or_else(|| unknown(name, names))
}

/// The error for a name that matches none of `names`, with the nearest three.
fn unknown<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> Error {
    let lower = name.to_lowercase();
    let likeness = |other: &str| {
        let other = other.to_lowercase();
        strsim::jaro_winkler(&lower, &other) + f64::from(other.contains(&lower))
    };
    let mut ranked: Vec<(f64, &str)> = names.map(|other| (likeness(other), other)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let nearest = ranked.iter().take(3).map(|&(_, other)| other.to_owned()).collect();
    Error::UnknownColumn { name: name.to_owned(), nearest }
}

/// Names a blank column `column_3` by its position, and a second `a` `a_2`. Returns the old names.
fn tell_apart(names: &mut [String]) -> Vec<Option<String>> {
    let mut originals = vec![None; names.len()];
    let mut seen = HashSet::with_capacity_and_hasher(names.len(), Default::default());
    let clashes: Vec<usize> = (0..names.len())
        .filter(|&index| names[index].is_empty() || !seen.insert(names[index].as_str()))
        .collect();
    if clashes.is_empty() {
        return originals;
    }
    let mut taken: HashSet<String> = names.iter().cloned().collect();
    let mut copies: HashMap<String, usize> = HashMap::default();
    for index in clashes {
        let blank = names[index].is_empty();
        let stem = if blank { format!("column_{}", index + 1) } else { names[index].clone() };
        let copy = copies.entry(stem.clone()).or_insert(1);
        let mut name = stem.clone();
        while !taken.insert(name.clone()) {
            *copy += 1;
            name = format!("{stem}_{copy}");
        }
        originals[index] = Some(std::mem::replace(&mut names[index], name));
    }
    originals
}
