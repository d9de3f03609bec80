//! Delimited text, read in blocks on every thread.
//!
//! The first rows show which columns hold plain numbers. Those are parsed straight into `f64`s and
//! their text is dropped; the others keep each distinct label once. A number column that later
//! meets other text is read again as text, so the result never depends on where that cell stands.

mod block;
mod layout;
mod record;
mod sniff;
mod split;
mod stray;
mod totals;

use std::io::Read;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;

use crate::infer::Conventions;
use crate::names;
use crate::source::Source;
use crate::table::interpret;
use crate::{Cells, ColumnType, Error, Labels, ReadOptions, Remark, Table};
use block::{Block, Mode};
use layout::Layout;
use split::Splitter;

/// The bytes in a block: few enough that its text and its values stay in a core's cache.
const BLOCK_BYTES: usize = 1 << 18;

pub(crate) fn read(source: &Source<'_>, options: &ReadOptions) -> Result<Table<'static>, Error> {
    let encoding = options.encoding.as_deref().map(|label| {
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| Error::bad_option(label, "an encoding: try windows-1252 or shift_jis"))
    });
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(encoding.transpose()?).utf8_passthru(true).strip_bom(true).bom_override(true);
    let open = || source.open().map(|bytes| decoder.build(bytes));

    let mut layout = Layout::of(open()?, options)?;
    let wanted = names::choose(std::mem::take(&mut layout.names), options)?;
    let mut modes = vec![Mode::Skip; layout.plain.len()];
    for column in &wanted {
        let plain = layout.plain[column.index]
            && column.declared != Some(ColumnType::Categorical)
            && column.notation.as_ref().is_none_or(|notation| notation.is_plain(layout.decimal));
        modes[column.index] = if plain { Mode::Number } else { Mode::Text };
    }
    let (mut sinks, doubt) = read_columns(open()?, &layout, &modes, source)?;
    layout.remarks.extend(doubt);
    if sinks.iter().any(|sink| sink.failed) {
        let again = |sink: &Sink| if sink.failed { Mode::Text } else { Mode::Skip };
        let modes: Vec<Mode> = sinks.iter().map(again).collect();
        let (texts, _) = read_columns(open()?, &layout, &modes, source)?;
        sinks
            .iter_mut()
            .zip(texts)
            .filter(|(sink, _)| sink.failed)
            .for_each(|(old, new)| *old = new);
    }

    let mut gaps = Vec::new();
    let mut chosen = Vec::new();
    for column in wanted {
        let sink = std::mem::take(&mut sinks[column.index]);
        gaps.push(Remark::missing(sink.gaps.iter().map(|(text, count)| (&**text, *count))));
        let text = sink.labels.map(|labels| Cells::Text(labels.finish()));
        chosen.push((column, text.unwrap_or(sink.numbers.into())));
    }
    let conventions = Conventions {
        likely_decimal: layout.decimal,
        points_in_doubt: layout.decimal.is_none(),
        ..options.into()
    };
    let mut fields = interpret(chosen, conventions, source.control);
    fields.iter_mut().zip(gaps).for_each(|(field, gaps)| field.remarks.extend(gaps));
    layout.remarks.extend(totals::remove(&mut fields));
    let mut table = Table::from_fields(fields)?;
    table.remarks = layout.remarks;
    Ok(table)
}

/// Collects one column from the blocks.
#[derive(Default)]
struct Sink {
    numbers: Vec<f64>,
    /// Each spelling of a gap among the numbers, and how often it came.
    gaps: Vec<(String, usize)>,
    /// Whether a cell was neither a plain number nor a gap.
    failed: bool,
    labels: Option<Labels>,
}

/// Reads the whole text once. One batch of blocks is parsed while the next is read.
///
/// A cell that may be rows between stray quotes is an error, unless the file has other cells of
/// several lines. It then most likely is one of them, and comes back as a remark.
fn read_columns(
    text: impl Read + Send,
    layout: &Layout,
    modes: &[Mode],
    source: &Source<'_>,
) -> Result<(Vec<Sink>, Option<String>), Error> {
    // A block of a very wide table still needs several rows, or each append would move one cell.
    let block_bytes = BLOCK_BYTES.max(layout.row_bytes * 8);
    let mut splitter = Splitter::new(text, layout.delimiter, block_bytes);
    splitter.skip(layout.body_start)?;
    let mut sinks: Vec<Sink> = (modes.iter())
        .map(|&mode| Sink { labels: (mode == Mode::Text).then(Labels::default), ..Sink::default() })
        .collect();
    let batch = || (0..4 * rayon::current_num_threads()).map(|_| Block::default()).collect();
    let (mut current, mut next): (Vec<Block>, Vec<Block>) = (batch(), batch());
    let mut fill = |blocks: &mut [Block]| {
        blocks.iter_mut().try_for_each(|block| splitter.next_into(&mut block.text))
    };
    let (mut line, mut rows) = (layout.body_line, 0);
    let (mut real_cell, mut suspect) = (false, None);
    fill(&mut current)?;
    while !current[0].text.is_empty() {
        if source.control.progress.is_cancelled() {
            return Err(Error::Cancelled);
        }
        let share_read = source.share_read();
        let (filled, parsed) = rayon::join(
            || fill(&mut next),
            || current.par_iter_mut().map(|block| block.parse(layout, modes)).collect::<Vec<_>>(),
        );
        for (Block { evidence, .. }, outcome) in current.iter_mut().zip(parsed) {
            real_cell |= evidence.real_cell;
            suspect = suspect.or(evidence.suspect.take().map(|fault| fault.after(line)));
            line += outcome.map_err(|fault| fault.after(line))?;
        }
        filled?;
        rows += current.iter().map(Block::rows).sum::<usize>();
        make_room(&mut sinks, modes, rows, share_read);
        append(&current, modes, &mut sinks);
        std::mem::swap(&mut current, &mut next);
    }
    match suspect {
        Some(error) if !real_cell => Err(error),
        _ => Ok((sinks, suspect.map(|doubt| doubt.to_string()))),
    }
}

/// Sizes the number columns for the whole file at once. Growing by doubling would copy them, and
/// hold half as much memory again.
fn make_room(sinks: &mut [Sink], modes: &[Mode], rows: usize, share_read: f64) {
    let margin = if share_read < 1.0 { 1.1 } else { 1.0 };
    let expected = (rows as f64 / share_read * margin) as usize;
    for (sink, &mode) in sinks.iter_mut().zip(modes) {
        if mode == Mode::Number && !sink.failed && sink.numbers.capacity() < rows {
            // Only a forecast: if it is too large to grant, the column grows as it goes.
            let _ = sink.numbers.try_reserve_exact(expected.saturating_sub(sink.numbers.len()));
        }
    }
}

fn append(blocks: &[Block], modes: &[Mode], sinks: &mut [Sink]) {
    for block in blocks {
        for (column, spelling) in block.gaps() {
            let gaps = &mut sinks[column].gaps;
            match gaps.iter_mut().find(|(known, _)| known == spelling) {
                Some((_, count)) => *count += 1,
                None => gaps.push((spelling.to_owned(), 1)),
            }
        }
        block.failed().for_each(|column| sinks[column].failed = true);
    }
    // Neighbouring columns share cache lines in a block, so one thread takes up to eight.
    let group = (modes.len() / (2 * rayon::current_num_threads())).clamp(1, 8);
    sinks.par_chunks_mut(group).enumerate().for_each(|(index, sinks)| {
        for block in blocks {
            for (column, sink) in (index * group..).zip(sinks.iter_mut()) {
                if let Some(labels) = &mut sink.labels {
                    block.labels(column).for_each(|label| labels.push(Some(&label)));
                } else if modes[column] == Mode::Number && !sink.failed {
                    sink.numbers.extend(block.numbers(column));
                }
            }
        }
    });
}
