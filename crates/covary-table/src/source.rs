//! Opening a file or a stream, and telling its format from its first bytes.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;
use covary_stats::Control;
use flate2::read::MultiGzDecoder;

use crate::{Error, ReadOptions, Table, columnar, delimited};

/// Signatures of files that people mistake for tables that can be read.
const UNSUPPORTED: [(&[u8], &str); 6] = [
    (b"PK\x03\x04", "an Excel workbook or a zip archive"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"\xfd7zXZ", "compressed with xz"),
    (b"SQLite format 3\0", "an SQLite database"),
    (b"\x93NUMPY", "a NumPy array"),
];

impl Table<'static> {
    /// Reads delimited text, Parquet or Arrow IPC, any of them gzipped. The content tells which.
    ///
    /// # Errors
    /// [`Error::InFile`], around the cause.
    pub fn read(
        path: impl AsRef<Path>,
        options: &ReadOptions,
        control: &Control,
    ) -> Result<Self, Error> {
        let path = path.as_ref();
        let read = || match path.metadata()? {
            file if file.is_file() => read(Origin::File(path, file.len()), options, control),
            _ => Self::from_reader(File::open(path)?, options, control),
        };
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
        read(Origin::Memory(data.into()), options, control)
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

impl Source<'_> {
    /// Starts again from the first byte.
    pub fn open(&self) -> io::Result<Box<dyn Read + Send + '_>> {
        let inner: Box<dyn Read + Send> = match &self.origin {
            Origin::File(path, _) => Box::new(File::open(path)?),
            Origin::Memory(data) => Box::new(&data[..]),
        };
        self.consumed.store(0, Relaxed);
        self.control.progress.begin(self.size());
        let counted = Counted { inner, source: self };
        Ok(if self.gzipped { Box::new(MultiGzDecoder::new(counted)) } else { Box::new(counted) })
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

fn read(
    origin: Origin<'_>,
    options: &ReadOptions,
    control: &Control,
) -> Result<Table<'static>, Error> {
    let mut source = Source { origin, gzipped: false, consumed: AtomicU64::new(0), control };
    source.gzipped = source.head()?.starts_with(b"\x1f\x8b");
    let decode = || {
        let head = source.head()?;
        if let Some((_, kind)) = UNSUPPORTED.iter().find(|(magic, _)| head.starts_with(magic)) {
            return Err(Error::Unsupported(kind));
        }
        match head[..] {
            // A Parquet page header follows; a letter there would be a heading such as PAR1_level.
            [b'P', b'A', b'R', b'1', 0x15, ..] => {
                columnar::read_parquet(source.whole()?, options, &control.progress)
            }
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xff, 0xff, 0xff, 0xff, ..] => {
                columnar::read_ipc(source.whole()?, options)
            }
            _ => delimited::read(&source, options),
        }
    };
    control.install(decode).map_err(|error| match error {
        Error::Io(error) if source.gzipped && error.raw_os_error().is_none() => {
            Error::damaged("gzip", error)
        }
        other => other,
    })
}
