//! Finding the delimiter.

use memchr::memchr2_iter;

/// The sniffer tries dozens of dialects on each byte, so it gets only the first whole lines.
const BYTES: usize = 1 << 13;
const LINES: usize = 3;

/// The delimiters that spreadsheets and databases write.
pub(super) const USUAL: &[u8] = b",;\t|";
/// The sniffer's other delimiters and quotes, which are far more often text.
const RARE: &[u8] = b" ^~#&/'";

pub(super) fn delimiter(head: &[u8]) -> u8 {
    let line_ends = memchr2_iter(b'\n', b'\r', head).filter(|&at| head.get(at + 1) != Some(&b'\n'));
    let end = line_ends.skip(LINES - 1).find(|&at| at >= BYTES).unwrap_or(head.len());
    let sniffed = csv_nose::Sniffer::new().sniff_bytes(&sample(&head[..end]));
    sniffed.map_or(b',', |found| found.dialect.delimiter)
}

/// The sniffer's list of candidates is fixed, so the marks that are none here are hidden from it.
fn sample(text: &[u8]) -> Vec<u8> {
    let lines = text.split(|byte| b"\r\n".contains(byte)).map(|line| line.trim_ascii_start());
    let lines: Vec<&[u8]> = lines.filter(|line| !line.is_empty()).collect();
    let rows = || lines.iter().filter(|line| !line.starts_with(b"#"));
    let usual = rows().take(2).all(|line| line.iter().any(|byte| USUAL.contains(byte)));
    let decimal_commas = rows().all(|line| line.contains(&b';') || line.contains(&b'\t'));
    let hidden = |around: &[u8]| match *around {
        [b'\r' | b'\n', b'#', _] => false,
        [b'0'..=b'9', b',', b'0'..=b'9'] => decimal_commas,
        // Spaces that align columns count as one.
        [b'\r' | b'\n', b' ', _] | [_, b' ', b' ' | b'\r' | b'\n'] => true,
        _ => usual && RARE.contains(&around[1]),
    };
    let mut text = [b"\n", text, b"\n\n"].concat();
    text.dedup_by(|a, b| *a == b' ' && *b == b' ');
    let shown = text.windows(3).filter(|around| !hidden(around)).map(|around| around[1]);
    shown.map(|byte| if byte.is_ascii() { byte } else { b'x' }).collect()
}
