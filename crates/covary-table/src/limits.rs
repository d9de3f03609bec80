//! Sizes beyond which input is refused, and the memory of this machine.

use std::sync::LazyLock;

use sysinfo::{MemoryRefreshKind, System};

use crate::Error;
use crate::text::with_commas;

pub(crate) const MOST_COLUMNS: usize = 5_000_000;
pub(crate) const CELL_BYTES: usize = 16 << 20;
pub(crate) const ROW_BYTES: usize = 256 << 20;
/// Compressed data may grow to this size, or by this factor, whichever is more.
const UNPACKED_BYTES: u64 = 1 << 30;
const UNPACKED_RATIO: u64 = 500;

/// Returns the bytes of memory that this machine, or this container, has.
pub fn machine_memory() -> u64 {
    static BYTES: LazyLock<u64> = LazyLock::new(|| {
        let mut system = System::new();
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let bytes = system.cgroup_limits().map_or(system.total_memory(), |own| own.total_memory);
        if bytes == 0 { u64::MAX } else { bytes }
    });
    *BYTES
}

/// Refuses a table whose cells alone would not fit in memory.
pub(crate) fn check_cells(cells: u64) -> Result<(), Error> {
    let bytes = cells.saturating_mul(8);
    if bytes < 1 << 28 || bytes <= machine_memory() {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "about {} cells do not fit in memory; choose fewer columns, or use scan or mcr fit, which stream a file",
        with_commas(cells)
    )))
}

pub(crate) fn check_columns(count: usize) -> Result<(), Error> {
    let limit = || format!("there are over {} columns", with_commas(MOST_COLUMNS as u64));
    if count > MOST_COLUMNS { Err(Error::Limit(limit())) } else { Ok(()) }
}

pub(crate) fn check_unpacked(packed: u64, unpacked: u64) -> Result<(), Error> {
    if unpacked <= UNPACKED_BYTES.max(packed.saturating_mul(UNPACKED_RATIO)) {
        return Ok(());
    }
    Err(Error::Limit(format!(
        "it unpacks to over 1 GiB and over {UNPACKED_RATIO} times its size; if that is meant, unpack it or save it as CSV"
    )))
}

pub(crate) fn check_row(bytes: usize) -> Result<(), Error> {
    let limit = || format!("a row is over {} MiB long; is a quote left open?", ROW_BYTES >> 20);
    if bytes >= ROW_BYTES { Err(Error::Limit(limit())) } else { Ok(()) }
}
