//! The files that a recipe trains on: a folder of tables, and lists of labelled pairs.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use covary_table::quoted;

use super::{Example, Label, TablePairs, Target};
use crate::model::numbers;
use crate::select::Selection;
use crate::{Column, ColumnType, Control, Error, ReadOptions, Table, TableError, Values, readable};

const TABLE_EXTENSIONS: [&str; 6] = ["csv", "tsv", "gz", "parquet", "arrow", "feather"];

/// Lists the tables in a folder, in the order of their names.
pub(super) fn tables_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let list = || folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>();
    let mut paths: Vec<PathBuf> =
        list().map_err(|e| TableError::from(e).in_file(folder.display()))?;
    paths.retain(|path| {
        let is = |known: &&str| path.extension().is_some_and(|e| e.eq_ignore_ascii_case(known));
        TABLE_EXTENSIONS.iter().any(is)
    });
    paths.sort();
    Ok(paths)
}

/// Reads the numeric columns of each table in a folder.
pub(super) fn table_pairs(folder: &Path, control: &Control) -> Result<TablePairs, Error> {
    let mut tables = Vec::new();
    for path in tables_in(folder)? {
        let table = Table::read(path, &ReadOptions::default(), control)?;
        let columns = Selection::of(&table, |_, _| false).columns;
        tables.push(columns.iter().filter_map(|c| numbers(c).ok().map(<[f64]>::to_vec)).collect());
    }
    TablePairs::new(tables).map_err(|error| Error::in_file(folder, error))
}

/// Reads a table whose rows each name a `table` in `folder`, its columns `x` and `y`, and a label
/// under the name of one or more targets.
pub(crate) fn labelled_pairs(
    file: &Path,
    folder: &Path,
    targets: &[Target],
    control: &Control,
) -> Result<Vec<Example>, Error> {
    let read = |types| Table::read(file, &ReadOptions { types, ..Default::default() }, control);
    let untyped = read(Vec::new())?;
    let targets: Vec<&Target> =
        targets.iter().filter(|t| untyped.field(&t.head.name).is_ok()).collect();
    if targets.is_empty() {
        return Err(Error::in_file(file, "no column has the name of a target"));
    }
    // Names and classes stay text, even if they look like numbers.
    let classes = targets.iter().map(|t| &t.head).filter(|head| !head.classes().is_empty());
    let texts = ["table", "x", "y"].into_iter().chain(classes.map(|head| head.name.as_str()));
    let list = read(texts.map(|name| (name.to_owned(), ColumnType::Categorical)).collect())?;

    let mut tables: HashMap<String, Table<'_>> = HashMap::new();
    let mut pair_in = |row: usize| {
        let cell = |name: &str| Ok::<_, Error>(label(readable(list.field(name)?)?, row));
        let text = |name: &str| match cell(name)? {
            Some(Label::Class(text)) => Ok(text),
            _ => Err(Error::from(covary_neural::Error::Invalid(format!(
                "{} is empty",
                quoted(name)
            )))),
        };
        let table = match tables.entry(text("table")?) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let table = Table::read(folder.join(new.key()), &ReadOptions::default(), control)?;
                new.insert(table)
            }
        };
        let values =
            |side: &str| Ok::<_, Error>(numbers(readable(table.field(&text(side)?)?)?)?.to_vec());
        let mut pair = Example::new(values("x")?, values("y")?);
        for target in &targets {
            if let Some(label) = cell(&target.head.name)? {
                target.encode(&label)?;
                pair = pair.labelled(&target.head.name, label);
            }
        }
        Ok(pair)
    };
    let in_row =
        |row: usize, error: Error| Error::in_file(file, format!("pair {}: {error}", row + 1));
    (0..list.rows()).map(|row| pair_in(row).map_err(|error| in_row(row, error))).collect()
}

fn label(column: &Column<'_>, row: usize) -> Option<Label> {
    column.has(row).then(|| match &column.values {
        Values::Numeric(numbers) => Label::Score(numbers.origin as f64 + numbers.offsets[row]),
        Values::Categorical(text) => Label::Class(text.levels[text.codes[row] as usize].clone()),
    })
}
