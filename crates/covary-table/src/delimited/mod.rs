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
mod transpose;

use std::io::{self, Read};

use covary_stats::Control;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;

use crate::infer::Conventions;
use crate::source::{Source, Visit};
use crate::table::interpret;
use crate::{
    Cells, ColumnType, Delimiter, Error, Labels, ReadOptions, Remark, Table, limits, names,
};
use block::{Block, Mode};
use layout::Layout;
use split::Splitter;
pub(crate) use transpose::write_field;

/// The bytes in a block: few enough that its text and its values stay in a core's cache.
const BLOCK_BYTES: usize = 1 << 18;
/// The text from which the number of rows is forecast.
const FORECAST_BYTES: u64 = 1 << 20;

/// Rows of text that can be read more than once.
struct Body<'a> {
    open: &'a (dyn Fn() -> io::Result<Box<dyn Read + Send + 'a>> + Sync),
    /// Returns the share that has been read, given the bytes of text.
    share_read: &'a (dyn Fn(usize) -> f64 + Sync),
    /// The offset and the line number at which the rows start.
    start: usize,
    line: usize,
    control: &'a Control,
}

pub(crate) fn read(source: &Source<'_>, options: &ReadOptions) -> Result<Table<'static>, Error> {
    let decoder = decoder(options)?;
    let open = || Ok(Box::new(decoder.build(source.open()?)) as Box<dyn Read + Send>);
    if options.transpose {
        let mut text = Vec::new();
        open()?.read_to_end(&mut text)?;
        let (text, delimiter) = transpose::transposed(&text, options)?;
        let (delimiter, header) = (Some(Delimiter(delimiter)), options.header.or(Some(true)));
        let options =
            ReadOptions { delimiter, header, transpose: false, encoding: None, ..options.clone() };
        return read(&Source::of_text(text, source.control), &options);
    }
    let layout = Layout::of(open()?, options)?;
    let (start, line, control) = (layout.body_start, layout.body_line, source.control);
    let body = Body { open: &open, share_read: &|_| source.share_read(), start, line, control };
    read_body(&body, &layout, options, true).map(|(table, _)| table)
}

/// Shows `visit` parts of about so many `cells`.
pub(crate) fn read_parts(
    source: &Source<'_>,
    options: &mut ReadOptions,
    cells: usize,
    visit: &mut Visit<'_>,
) -> Result<(), Error> {
    let decoder = decoder(options)?;
    let layout = Layout::of(decoder.build(source.open()?), options)?;
    let rows = cells / names::choose(layout.names.clone(), options)?.len().max(1);
    let bytes = (rows * layout.row_bytes).min(16 * cells).clamp(1 << 12, limits::ROW_BYTES / 4);
    let mut splitter = Splitter::new(decoder.build(source.open()?), layout.delimiter, bytes);
    splitter.skip(layout.body_start)?;
    let (mut text, mut line) = (Vec::new(), layout.body_line);
    loop {
        splitter.next_into(&mut text)?;
        if text.is_empty() {
            return Ok(());
        }
        let open = || Ok(Box::new(&text[..]) as Box<dyn Read + Send>);
        let share_read = |bytes| bytes as f64 / text.len() as f64;
        let body =
            Body { open: &open, share_read: &share_read, start: 0, line, control: source.control };
        match read_body(&body, &layout, options, false) {
            Ok((table, next)) => line = visit(table, options).map(|()| next)?,
            Err(Error::NoRows) => line += record::count_lines(&text),
            Err(error) => return Err(error),
        }
    }
}

/// Returns about how many rows there are, and the names of the columns.
pub(crate) fn size(
    source: &Source<'_>,
    options: &ReadOptions,
) -> Result<(u64, Vec<String>), Error> {
    let (decoder, mut head) = (decoder(options)?, Vec::new());
    let names = Layout::of(decoder.build(source.open()?), options)?.names;
    decoder.build(source.open()?).take(FORECAST_BYTES).read_to_end(&mut head)?;
    Ok(((record::count_lines(&head).max(1) as f64 / source.share_read()) as u64, names))
}

fn decoder(options: &ReadOptions) -> Result<DecodeReaderBytesBuilder, Error> {
    let encoding = options.encoding.as_deref().map(|label| {
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| Error::bad_option(label, "an encoding: try windows-1252 or shift_jis"))
    });
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(encoding.transpose()?).utf8_passthru(true).strip_bom(true).bom_override(true);
    Ok(decoder)
}

/// Returns the table, and the number of the line after it.
fn read_body(
    body: &Body<'_>,
    layout: &Layout,
    options: &ReadOptions,
    is_whole: bool,
) -> Result<(Table<'static>, usize), Error> {
    let wanted = names::choose(layout.names.clone(), options)?;
    let mut modes = vec![Mode::Skip; layout.plain.len()];
    for column in &wanted {
        let plain = layout.plain[column.index]
            && column.declared != Some(ColumnType::Categorical)
            && column.notation.as_ref().is_none_or(|notation| notation.is_plain(layout.decimal));
        modes[column.index] = if plain { Mode::Number } else { Mode::Text };
    }
    let Columns { mut sinks, doubt, line, last_label } = read_columns(body, layout, &modes)?;
    let mut remarks = Vec::from_iter(layout.remarks.iter().cloned().chain(doubt));
    if sinks.iter().any(|sink| sink.failed) {
        let again = |sink: &Sink| if sink.failed { Mode::Text } else { Mode::Skip };
        let modes: Vec<Mode> = sinks.iter().map(again).collect();
        let texts = read_columns(body, layout, &modes)?.sinks;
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
    let mut fields = interpret(chosen, conventions, body.control);
    fields.iter_mut().zip(gaps).for_each(|(field, gaps)| field.remarks.extend(gaps));
    let remove_totals = if is_whole { totals::remove } else { totals::remove_from_part };
    remarks.extend(remove_totals(&mut fields, &last_label.unwrap_or_default()));
    let mut table = Table::from_fields(fields)?;
    table.remarks = remarks;
    Ok((table, line))
}

struct Columns {
    sinks: Vec<Sink>,
    /// A remark on a quote that may be stray.
    doubt: Option<String>,
    /// The number of the next line.
    line: usize,
    last_label: Option<String>,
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
fn read_columns(body: &Body<'_>, layout: &Layout, modes: &[Mode]) -> Result<Columns, Error> {
    // A block of a very wide table still needs several rows, or each append would move one cell.
    let block_bytes = (layout.row_bytes * 8).clamp(BLOCK_BYTES, limits::ROW_BYTES / 4);
    let mut splitter = Splitter::new((body.open)()?, layout.delimiter, block_bytes);
    splitter.skip(body.start)?;
    let mut sinks: Vec<Sink> = (modes.iter())
        .map(|&mode| Sink { labels: (mode == Mode::Text).then(Labels::default), ..Sink::default() })
        .collect();
    let batch = || (0..4 * rayon::current_num_threads()).map(|_| Block::default()).collect();
    let (mut current, mut next): (Vec<Block>, Vec<Block>) = (batch(), batch());
    let mut fill = |blocks: &mut [Block]| {
        blocks.iter_mut().try_for_each(|block| splitter.next_into(&mut block.text))
    };
    let (mut line, mut rows, mut bytes) = (body.line, 0, 0);
    let (mut real_cell, mut suspect, mut last_label) = (false, None, None);
    fill(&mut current)?;
    while !current[0].text.is_empty() {
        if body.control.progress.is_cancelled() {
            return Err(Error::Cancelled);
        }
        bytes += current.iter().map(|block| block.text.len()).sum::<usize>();
        let share_read = (body.share_read)(bytes);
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
        last_label =
            current.iter().rev().find_map(|own| own.last_label(layout.delimiter)).or(last_label);
        rows += current.iter().map(Block::rows).sum::<usize>();
        make_room(&mut sinks, modes, rows, share_read)?;
        append(&current, modes, &mut sinks);
        std::mem::swap(&mut current, &mut next);
    }
    match suspect {
        Some(error) if !real_cell => Err(error),
        _ => Ok(Columns { sinks, doubt: suspect.map(|doubt| doubt.to_string()), line, last_label }),
    }
}

/// Sizes the number columns for the whole file at once. Growing by doubling would copy them, and
/// hold half as much memory again.
fn make_room(
    sinks: &mut [Sink],
    modes: &[Mode],
    rows: usize,
    share_read: f64,
) -> Result<(), Error> {
    let margin = if share_read < 1.0 { 1.1 } else { 1.0 };
    let expected = (rows as f64 / share_read * margin) as usize;
    let used = modes.iter().filter(|&&mode| mode != Mode::Skip).count();
    limits::check_cells((expected as u64).saturating_mul(used as u64))?;
    for (sink, &mode) in sinks.iter_mut().zip(modes) {
        if mode == Mode::Number && !sink.failed && sink.numbers.capacity() < rows {
            // Only a forecast: if it is too large to grant, the column grows as it goes.
            let _ = sink.numbers.try_reserve_exact(expected.saturating_sub(sink.numbers.len()));
        }
    }
    Ok(())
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
