//! Writing a file so that it appears whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use crate::Error;

/// Calls `write` on a new file, which takes the place of `path` only once it is complete on disk.
///
/// On Linux the new file has no name until then, so even a kill leaves nothing behind. An earlier
/// file keeps its permissions, and a link is followed. A pipe or a device is written in place.
///
/// # Errors
/// [`Error::InFile`], around the error of `write` or of the operating system.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<(), Error> {
    let attempt = || {
        if is_stream(path) {
            return write(&mut File::options().write(true).open(path)?);
        }
        let mut draft = Draft::beside(path)?;
        write(&mut draft.file)?;
        draft.publish()
    };
    attempt().map_err(|error| Error::from(error).in_file(path.display()))
}

/// Fails now if [`write_atomically`] could not start on `path`, so that no long work is wasted.
///
/// # Errors
/// [`Error::InFile`], around the operating system's.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    if is_stream(path) {
        return Ok(());
    }
    Draft::beside(path).map(drop).map_err(|error| Error::from(error).in_file(path.display()))
}

fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

struct Draft {
    file: File,
    /// Deleted on drop. `None` while the file has no name.
    name: Option<TempPath>,
    destination: PathBuf,
}

impl Draft {
    fn beside(path: &Path) -> io::Result<Self> {
        let destination = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let earlier = fs::metadata(&destination).ok();
        if earlier.is_some() {
            // A rename would replace a read-only file, and fail only at the end on a folder.
            File::options().write(true).open(&destination)?;
        }
        let folder = folder_of(&destination);
        fs::metadata(folder)?;
        let (file, name) = match unnamed::create(folder) {
            Some(file) => (file, None),
            None => {
                let named = hidden().make_in(folder, |path| File::create_new(path))?;
                let (file, name) = named.into_parts();
                (file, Some(name))
            }
        };
        if let Some(earlier) = earlier {
            file.set_permissions(earlier.permissions())?;
        }
        Ok(Self { file, name, destination })
    }

    fn publish(self) -> io::Result<()> {
        self.file.sync_all()?;
        let link = |name: &Path| unnamed::link(&self.file, name);
        let name = match self.name {
            Some(name) => name,
            None if link(&self.destination).is_ok() => return Ok(()),
            // A link cannot replace a file; only a rename can.
            None => hidden().make_in(folder_of(&self.destination), link)?.into_temp_path(),
        };
        Ok(name.persist(&self.destination)?)
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

fn hidden() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".covary-");
    builder
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::*;

    /// Returns `None` where the file system has no unnamed files, or `/proc` is not mounted.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from(0o666)).ok()?);
        handle(&file).exists().then_some(file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::*;

    pub fn create(_: &Path) -> Option<File> {
        None
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
