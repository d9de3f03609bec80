//! A table that comes in parts: the files of a folder, or the stretches of a long file.

mod guide;
mod pile;

use std::path::{Path, PathBuf};

use covary_stats::Control;
pub use guide::Guide;
pub use pile::Pile;

use crate::{Error, ReadOptions, Table, limits, source};

/// The endings of the files in a folder that hold its table, with or without `.gz`.
const ENDINGS: [&str; 9] =
    ["csv", "tsv", "part", "parquet", "parq", "pq", "arrow", "feather", "ipc"];

/// One file, or the tables in a folder and its subfolders in the order of their names.
#[derive(Clone, Debug)]
pub struct Dataset {
    path: PathBuf,
    files: Vec<(PathBuf, u64)>,
}

/// Where a part starts.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The position of its file.
    pub file: usize,
    /// The rows before it in that file.
    pub row: u64,
}

impl Dataset {
    /// Lists the files. Those whose names start with `.` or `_` are left out.
    ///
    /// # Errors
    /// The operating system's, or [`Error::NoFiles`].
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (mut files, mut pending) = (Vec::new(), vec![path.to_owned()]);
        while let Some(next) = pending.pop() {
            let at_fault = |error| Error::Io(error).in_file(next.display());
            let about = next.metadata().map_err(at_fault)?;
            if about.is_dir() {
                for entry in next.read_dir().map_err(at_fault)? {
                    let entry = entry.map_err(at_fault)?;
                    let hidden = entry.file_name().to_string_lossy().starts_with(['.', '_']);
                    pending.extend((!hidden).then(|| entry.path()));
                }
            } else if next == path || about.is_file() && is_table(&next) {
                files.push((next, about.len()));
            }
        }
        if files.is_empty() {
            return Err(Error::NoFiles.in_file(path.display()));
        }
        files.sort();
        Ok(Self { path: path.to_owned(), files })
    }

    /// Returns the files.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|(path, _)| path.as_path())
    }

    /// Returns the size of all the files.
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.1).sum()
    }

    /// Returns about how many rows there are, and how many columns `options` ask for, or `None` if
    /// the files can only be read whole.
    ///
    /// # Errors
    /// The reason why the largest file's start is not that of a table.
    pub fn size(
        &self,
        options: &ReadOptions,
        control: &Control,
    ) -> Result<Option<(u64, usize)>, Error> {
        let (path, bytes) = self.files.iter().max_by_key(|file| file.1).expect("there is a file");
        let own = source::size(path, options, control).map_err(|e| e.in_file(path.display()))?;
        let scaled = |rows: u64| (rows as f64 * self.bytes() as f64 / *bytes as f64) as u64;
        Ok(own.map(|(rows, columns)| (scaled(rows), columns)))
    }

    /// Shows `visit` each part of about `cells` cells, or else each file. It may change the options
    /// for the parts that follow. Parts without rows are passed over.
    ///
    /// # Errors
    /// The first of `visit`'s or of reading.
    pub fn for_each<E: From<Error> + Send>(
        &self,
        options: &ReadOptions,
        cells: Option<usize>,
        control: &Control,
        mut visit: impl FnMut(&Table<'static>, Place, &mut ReadOptions) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let mut options = options.clone();
        for (file, path) in self.files().enumerate() {
            let (mut row, mut refusal) = (0, None);
            let mut visit = |table: Table<'static>, options: &mut ReadOptions| {
                refusal = visit(&table, Place { file, row }, options).err();
                row += table.rows() as u64;
                if refusal.is_some() { Err(Error::Cancelled) } else { Ok(()) }
            };
            match (source::read_parts(path, &mut options, cells, control, &mut visit), refusal) {
                (_, Some(refusal)) => return Err(refusal),
                (Ok(()) | Err(Error::Empty | Error::NoRows), _) => {}
                (Err(error), _) => return Err(error.in_file(path.display()).into()),
            }
        }
        Ok(())
    }

    /// Does as [`Dataset::for_each`], and reads later parts as the `guide` learns from earlier ones.
    ///
    /// # Errors
    /// Also [`Error::OtherColumns`].
    pub fn learn<E: From<Error> + Send>(
        &self,
        options: &ReadOptions,
        guide: &mut Guide,
        cells: Option<usize>,
        control: &Control,
        mut visit: impl FnMut(&Table<'static>, Place, &Guide) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let inside = |file: &Path| file.strip_prefix(&self.path).ok()?.parent().map(Path::to_owned);
        if self.files().filter_map(inside).any(|folder| folder.to_string_lossy().contains('=')) {
            guide.remark("folder names such as key=value are not read as columns".into());
        }
        self.for_each(&guide.applied(options), cells, control, |table, place, options| {
            guide
                .learn(table)
                .map_err(|error| error.in_file(self.files[place.file].0.display()))?;
            *options = guide.applied(options);
            visit(table, place, guide)
        })
    }

    /// Reads all the files into one table.
    pub(crate) fn read(
        &self,
        options: &ReadOptions,
        control: &Control,
    ) -> Result<Table<'static>, Error> {
        let at_fault = |error: Error| error.in_file(self.path.display());
        if let Some((rows, columns)) = self.size(options, control)? {
            limits::check_cells(rows.saturating_mul(columns as u64)).map_err(at_fault)?;
        }
        let (mut guide, mut pile) = (Guide::default(), Pile::default());
        self.learn(options, &mut guide, None, control, |table, _, guide| {
            pile.add(guide, table, &Vec::from_iter(0..table.rows()))
        })?;
        pile.finish(&guide).map_err(at_fault)
    }
}

fn is_table(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let ending = name.trim_end_matches(".gz").rsplit_once('.');
    ending.is_some_and(|(_, ending)| ENDINGS.contains(&ending))
}
