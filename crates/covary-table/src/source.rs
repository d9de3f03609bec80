//! Opening a file or a stream, and telling its format from its first bytes.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use covary_stats::Control;
use flate2::read::MultiGzDecoder;

use crate::{
    Dataset, Delimiter, Error, ReadOptions, Table, columnar, delimited, limits, names, workbook,
};

/// Signatures of files that people mistake for tables that can be read.
const UNSUPPORTED: [(&[u8], &str); 4] = [
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"\xfd7zXZ", "compressed with xz"),
    (b"SQLite format 3\0", "an SQLite database"),
    (b"\x93NUMPY", "a NumPy array"),
];

/// Takes a part of a table, and may change how the next is read.
pub(crate) type Visit<'v> =
    dyn FnMut(Table<'static>, &mut ReadOptions) -> Result<(), Error> + Send + 'v;

impl Table<'static> {
    /// Reads delimited text, Parquet, Arrow IPC or a workbook, any of them gzipped. The content tells
    /// which. A folder is read as the rows of all its [`Dataset::files`].
    ///
    /// # Errors
    /// [`Error::InFile`], around the cause.
    pub fn read(
        path: impl AsRef<Path>,
        options: &ReadOptions,
        control: &Control,
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        if path.is_dir() {
            return Dataset::open(path)?.read(options, control);
        }
        let read = || Source::new(Origin::of(path)?, control)?.read(options);
        read().map_err(|error| error.in_file(path.display()))
    }

    /// Reads a stream, such as standard input, in any format that [`Table::read`] takes.
    ///
    /// # Errors
    /// The stream's own, or the reason why its content is not a table.
    pub fn from_reader(
        mut reader: impl Read,
        options: &ReadOptions,
        control: &Control,
    ) -> Result<Self, Error> {
        let mut data = Vec::new();
        reader.read_to_end(&mut data)?;
        Source::new(Origin::Memory(data.into()), control)?.read(options)
    }
}

/// Bytes that can be read more than once, decompressed.
pub(crate) struct Source<'a> {
    origin: Origin<'a>,
    gzipped: bool,
    /// The bytes of `origin` read since it was last opened.
    consumed: AtomicU64,
    pub control: &'a Control,
}

enum Origin<'a> {
    File(&'a Path, u64),
    Memory(Bytes),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Text,
    Parquet,
    Arrow,
    Workbook,
}

/// Shows `visit` a file in parts of about so many `cells`, if its format allows, or else whole.
pub(crate) fn read_parts(
    path: &Path,
    options: &mut ReadOptions,
    cells: Option<usize>,
    control: &Control,
    visit: &mut Visit<'_>,
) -> Result<(), Error> {
    Source::new(Origin::of(path)?, control)?.read_parts(options, cells, visit)
}

/// Returns about how many rows a file has and how many columns are wanted, if it can be read in parts.
pub(crate) fn size(
    path: &Path,
    options: &ReadOptions,
    control: &Control,
) -> Result<Option<(u64, usize)>, Error> {
    if !path.is_file() || options.transpose {
        return Ok(None);
    }
    let source = Source::new(Origin::of(path)?, control)?;
    let size = || match source.format(options)? {
        Format::Text => delimited::size(&source, options).map(Some),
        Format::Parquet if !source.gzipped => {
            Ok(Some(columnar::parquet_size(&columnar::metadata(&File::open(path)?)?)))
        }
        _ => Ok(None),
    };
    // The sniffer uses Rayon, whose own pool would not survive a fork.
    let (rows, names) = source.decoding(|| control.install(size))?.unzip();
    Ok(rows.zip(names.map(|names| names::choose(names, options)).transpose()?.map(|own| own.len())))
}

impl<'a> Origin<'a> {
    fn of(path: &'a Path) -> io::Result<Self> {
        let about = path.metadata()?;
        Ok(if about.is_file() {
            Self::File(path, about.len())
        } else {
            Self::Memory(std::fs::read(path)?.into())
        })
    }
}

impl<'a> Source<'a> {
    pub fn of_text(text: String, control: &'a Control) -> Self {
        Self { origin: Origin::Memory(text.into()), gzipped: false, consumed: 0.into(), control }
    }

    fn new(origin: Origin<'a>, control: &'a Control) -> io::Result<Self> {
        let source = Self { origin, gzipped: false, consumed: 0.into(), control };
        Ok(Self { gzipped: source.head()?.starts_with(b"\x1f\x8b"), ..source })
    }

    fn read(&self, options: &ReadOptions) -> Result<Table<'static>, Error> {
        let mut whole = None;
        self.read_parts(&mut options.clone(), None, &mut |table, _| {
            whole = Some(table);
            Ok(())
        })?;
        whole.ok_or(Error::Empty)
    }

    fn read_parts(
        &self,
        options: &mut ReadOptions,
        cells: Option<usize>,
        visit: &mut Visit<'_>,
    ) -> Result<(), Error> {
        let progress = &self.control.progress;
        let read = || match (self.format(options)?, &self.origin, cells) {
            (Format::Parquet, Origin::File(path, _), _) if !self.gzipped => {
                columnar::read_parquet(|| File::open(path), options, cells, progress, visit)
            }
            (Format::Parquet, ..) => {
                let data = self.whole()?;
                columnar::read_parquet(|| Ok(data.clone()), options, cells, progress, visit)
            }
            (Format::Text, _, Some(cells)) if !options.transpose => {
                delimited::read_parts(self, options, cells, visit)
            }
            (Format::Text, ..) => visit(delimited::read(self, options)?, options),
            (Format::Arrow, ..) => visit(columnar::read_ipc(self.whole()?, options)?, options),
            (Format::Workbook, ..) => {
                let (text, remark) = workbook::as_csv(self.whole()?, options.sheet.as_deref())?;
                let as_csv = ReadOptions {
                    delimiter: Some(Delimiter(b',')),
                    encoding: None,
                    ..options.clone()
                };
                let mut table = delimited::read(&Source::of_text(text, self.control), &as_csv)?;
                table.remarks.extend(remark);
                visit(table, options)
            }
        };
        self.decoding(|| self.control.install(read))
    }

    fn format(&self, options: &ReadOptions) -> Result<Format, Error> {
        let head = self.head()?;
        if let Some((_, kind)) = UNSUPPORTED.iter().find(|(magic, _)| head.starts_with(magic)) {
            return Err(Error::Unsupported(kind));
        }
        let format = match head[..] {
            // A Parquet page header follows; a letter there would be a heading such as PAR1_level.
            [b'P', b'A', b'R', b'1', 0x15, ..] => Format::Parquet,
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xff, 0xff, 0xff, 0xff, ..] => {
                Format::Arrow
            }
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => Format::Workbook,
            _ => Format::Text,
        };
        match format {
            Format::Parquet | Format::Arrow if options.transpose => {
                Err(Error::Inapplicable("only text and workbooks can be transposed"))
            }
            _ if options.sheet.is_some() && format != Format::Workbook => {
                Err(Error::Inapplicable("a sheet was named, but this is not a workbook"))
            }
            format => Ok(format),
        }
    }

    /// Says what an error from unpacking means.
    fn decoding<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        work().map_err(|error| match error {
            Error::Io(error) if self.gzipped && error.raw_os_error().is_none() => {
                error.downcast().unwrap_or_else(|error| Error::damaged("gzip", error))
            }
            other => other,
        })
    }

    /// Starts again from the first byte.
    pub fn open(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        let inner: Box<dyn Read + Send> = match &self.origin {
            Origin::File(path, _) => Box::new(File::open(path)?),
            Origin::Memory(data) => Box::new(&data[..]),
        };
        self.consumed.store(0, Relaxed);
        self.control.progress.begin(self.size());
        let counted = Counted { inner, source: self };
        if !self.gzipped {
            return Ok(Box::new(counted));
        }
        Ok(Box::new(Unpacked { inner: MultiGzDecoder::new(counted), bytes: 0, source: self }))
    }

    /// Returns the share of the bytes that has been read, from 0 to 1.
    pub fn share_read(&self) -> f64 {
        (self.consumed.load(Relaxed) as f64 / self.size() as f64).min(1.0)
    }

    fn size(&self) -> u64 {
        match &self.origin {
            Origin::File(_, size) => *size,
            Origin::Memory(data) => data.len() as u64,
        }
    }

    fn head(&self) -> io::Result<Vec<u8>> {
        let mut head = Vec::new();
        self.open()?.take(16).read_to_end(&mut head)?;
        Ok(head)
    }

    fn whole(&self) -> io::Result<Bytes> {
        match &self.origin {
            Origin::Memory(data) if !self.gzipped => Ok(data.clone()),
            Origin::File(path, _) if !self.gzipped => Ok(std::fs::read(path)?.into()),
            _ => {
                let mut data = Vec::new();
                self.open()?.read_to_end(&mut data)?;
                Ok(data.into())
            }
        }
    }
}

struct Counted<'a, R> {
    inner: R,
    source: &'a Source<'a>,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.source.consumed.fetch_add(count as u64, Relaxed);
        self.source.control.progress.advance(count as u64);
        Ok(count)
    }
}

struct Unpacked<'a, R> {
    inner: R,
    bytes: u64,
    source: &'a Source<'a>,
}

impl<R: Read> Read for Unpacked<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.bytes += count as u64;
        limits::check_unpacked(self.source.consumed.load(Relaxed), self.bytes)
            .map_err(io::Error::other)?;
        Ok(count)
    }
}
