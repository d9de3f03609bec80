//! Cutting a stream of text into blocks of whole records.

use std::io::{self, Read};

use memchr::{memchr, memrchr};

use super::record::{closing_quote, ends_field};
use crate::{Error, limits};

pub(super) struct Splitter<R> {
    text: R,
    delimiter: u8,
    block_bytes: usize,
    /// The start of a record that the last block could not finish.
    carried: Vec<u8>,
}

impl<R: Read> Splitter<R> {
    pub fn new(text: R, delimiter: u8, block_bytes: usize) -> Self {
        Self { text, delimiter, block_bytes, carried: Vec::new() }
    }

    /// Passes over the first `count` bytes.
    pub fn skip(&mut self, count: usize) -> io::Result<()> {
        io::copy(&mut self.text.by_ref().take(count as u64), &mut io::sink()).map(drop)
    }

    /// Fills `block` with the next records. It is left empty at the end of the text.
    pub fn next_into(&mut self, block: &mut Vec<u8>) -> Result<(), Error> {
        block.clear();
        block.append(&mut self.carried);
        loop {
            // Doubling keeps the search linear when one record spans many blocks.
            let more = self.block_bytes.max(block.len()).min(limits::ROW_BYTES - block.len());
            if self.text.by_ref().take(more as u64).read_to_end(block)? < more {
                return Ok(());
            }
            if let Some(end) = whole_records(block, self.delimiter) {
                self.carried.extend_from_slice(&block[end..]);
                block.truncate(end);
                return Ok(());
            }
            limits::check_row(block.len())?;
        }
    }
}

/// Returns the length of the complete records at the start of `text`, if there is one.
pub(super) fn whole_records(text: &[u8], delimiter: u8) -> Option<usize> {
    let last_line_end = |from: usize, to: usize| {
        // A CR at the very end may be half of a CRLF.
        let before_last = &text[from..to.min(text.len().saturating_sub(1)).max(from)];
        let found = memrchr(b'\n', &text[from..to]).or_else(|| memrchr(b'\r', before_last));
        found.map(|at| from + at + 1)
    };
    let (mut end, mut outside) = (None, 0);
    while let Some(quote) = memchr(b'"', &text[outside..]).map(|at| outside + at) {
        end = last_line_end(outside, quote).or(end);
        let padding = |byte: &&u8| **byte == b' ' && delimiter != b' ';
        let before = text[..quote].iter().rev().find(|byte| !padding(byte));
        outside = quote + 1;
        if before.is_none_or(|&byte| ends_field(byte, delimiter)) {
            let Some(close) = closing_quote(text, quote) else { return end };
            outside = close + 1;
        }
    }
    last_line_end(outside, text.len()).or(end)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::record::{record, skip_blank_lines};
    use super::*;

    fn records(text: &[u8]) -> Option<Vec<Vec<String>>> {
        let (mut found, mut start) = (Vec::new(), skip_blank_lines(text, 0));
        while start < text.len() {
            let (fields, end) = record(str::from_utf8(text).unwrap(), start, b',').ok()?;
            found.push(fields.into_iter().map(String::from).collect());
            start = skip_blank_lines(text, end);
        }
        Some(found)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default()
        })]

        #[test]
        fn blocks_hold_the_same_records_as_the_whole(text in "[a,\" \r\n]{0,40}", size in 1..9_usize) {
            let mut splitter = Splitter::new(text.as_bytes(), b',', size);
            let blocks = std::iter::from_fn(|| {
                let mut block = Vec::new();
                splitter.next_into(&mut block).unwrap();
                (!block.is_empty()).then(|| records(&block))
            });
            let by_block = blocks.collect::<Option<Vec<_>>>().map(|parts| parts.concat());
            prop_assert_eq!(by_block, records(text.as_bytes()));
        }
    }
}
