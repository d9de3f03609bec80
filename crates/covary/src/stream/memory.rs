//! A budget of memory, and how it is spent.

use std::str::FromStr;

use covary_stats::stream::Room;

use crate::StatsError;

/// A number of bytes, written as in `512MB` or `2 GiB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory(pub u64);

/// What a table is read for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// A scan, which also holds each column's order and summaries.
    Scan,
    /// The fit of a classifier.
    Fit,
}

/// The peak bytes for each cell of a part: its text or pages, its value, and its bin.
const PART_BYTES: u64 = 48;

impl Memory {
    pub(super) fn of_machine() -> Self {
        Self(covary_table::machine_memory() / 5 * 4)
    }

    pub(super) fn holds(self, cells: u64, job: Job) -> bool {
        cells <= self.0 / job.bytes_a_cell()
    }

    /// A quarter goes to the part in hand.
    pub(super) fn part_cells(self) -> usize {
        (self.0 / 4 / PART_BYTES).clamp(1 << 12, 1 << 24) as usize
    }

    /// A quarter goes to a sample of the rows.
    pub(super) fn sample_rows(self, columns: usize) -> usize {
        (self.0 / 4 / Job::Scan.bytes_a_cell() / columns.max(1) as u64).clamp(1 << 12, 1 << 17)
            as usize
    }

    /// A third goes to the pairs' tables.
    pub(super) fn room(self, columns: usize) -> Room {
        let table_bytes = (self.0 / 3).clamp(16 << 20, isize::MAX as u64) as usize;
        Room { table_bytes, sample_rows: self.sample_rows(columns) }
    }

    /// Returns whether there is room for each column's bins and each pair's result.
    pub(super) fn holds_results(self, columns: u64, pairs: u64) -> bool {
        (columns << 18) + pairs * 128 <= (self.0 / 2).max(64 << 20)
    }
}

impl Job {
    fn bytes_a_cell(self) -> u64 {
        match self {
            Self::Scan => 64,
            Self::Fit => 24,
        }
    }
}

impl FromStr for Memory {
    type Err = StatsError;

    fn from_str(text: &str) -> Result<Self, StatsError> {
        let lower = text.trim().to_lowercase();
        let (number, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(lower.len()));
        let unit = unit.trim_end_matches('b');
        let (base, prefix) = unit.strip_suffix('i').map_or((1000_f64, unit), |own| (1024.0, own));
        let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix);
        let bytes = number
            .trim()
            .parse::<f64>()
            .ok()
            .zip(power)
            .map(|(n, power)| n * base.powi(power as i32));
        // A small bare number is more likely meant as gigabytes than as bytes.
        let refuse =
            || StatsError::invalid("memory", format!("{text:?}"), "a size such as 500MB or 2GB");
        bytes.filter(|bytes| *bytes >= 1000.0).map(|bytes| Self(bytes as u64)).ok_or_else(refuse)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_read_as_people_write_them() {
        for (text, bytes) in
            [("1GB", 1e9), ("1.5 g", 1.5e9), ("2MiB", 2_097_152.0), ("64000", 64e3)]
        {
            assert_eq!(text.parse(), Ok(Memory(bytes as u64)));
        }
        assert!(["8", "-1GB", "GB", "1 pint"].iter().all(|text| text.parse::<Memory>().is_err()));
    }
}
