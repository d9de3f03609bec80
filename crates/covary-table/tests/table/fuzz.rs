//! Seeded mutations of small files, which may be refused but must never panic.
//!
//! `PROPTEST_CASES=1000000 cargo test --release --workspace fuzz` runs for longer.

use covary_stats::Control;
use covary_table::{ColumnType, Dataset, Error, Guide, ReadOptions};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::read_with;

const SEEDS: [&str; 6] = [
    "a,b,c\n1,2.5,x\n3,NA,\"y,\"\"z\"\n5,1e9,X\n7,-0,é\n9,.5,x.\n2,3,x\n4,5,y\n",
    "Title\r\n\r\nwhen;cost;share\r\n;€;%\r\n01.02.2024;1.234,5 €;40%\r\n13.02.2024;(7) €;5%\r\nTotal;1227,5;\r\n",
    "\u{feff}x\ty\n2024-02-01T15:30:00+01:00\t15:30\n1 Feb 2024\t3:30 PM\n02/13/24\t23:59:60.5\n",
    "# note\n\"p\" \"q\"\n\"r1\"  170141183460469231731687303715884105727 true\n\"r2\"  -9007199254740993 FALSE\n",
    "sep=|\nid|text\n1|\"two\nlines\"\n2|5\" disk\n||\n3|12,34,567\n",
    "1,2\n3,4\n$5,−6\n7-,8 mm\n",
];
const PIECES: [&str; 24] = [
    ",",
    ";",
    "\t",
    " ",
    "\"",
    "\"\"",
    "\n",
    "\r",
    "\r\n",
    "\0",
    "-",
    "+",
    ".",
    "e999",
    "(",
    ")",
    "%",
    "€",
    "\u{202f}",
    "/",
    ":",
    "99999999999999999999",
    "inf",
    "\u{1a}",
];

fn mutated() -> impl Strategy<Value = Vec<u8>> {
    let piece = prop_oneof![
        4 => select(&PIECES[..]).prop_map(|piece| piece.as_bytes().to_vec()),
        1 => prop::collection::vec(any::<u8>(), 0..2),
    ];
    let edits = prop::collection::vec((any::<Index>(), 0..12_usize, piece), 0..8);
    (select(&SEEDS[..]), edits).prop_map(|(seed, edits)| {
        let mut text = seed.as_bytes().to_vec();
        for (at, cut, piece) in edits {
            let start = at.index(text.len() + 1);
            text.splice(start..text.len().min(start + cut * cut / 24), piece);
        }
        text
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default() })]

    #[test]
    fn fuzzed_text_is_read_or_refused_in_one_line(text in mutated(), transpose: bool, header: Option<bool>) {
        let mut options = ReadOptions { transpose, header, ..ReadOptions::default() };
        match read_with(&text, &options) {
            Err(error) => prop_assert!(!error.to_string().contains('\n')),
            Ok(table) => {
                let names = || table.fields().iter().map(|field| field.column.name.clone());
                for kind in [ColumnType::Numeric, ColumnType::Categorical] {
                    options.types = names().map(|name| (name, kind)).collect();
                    prop_assert!(read_with(&text, &options).is_ok());
                }
                options.notations = names().zip(table.fields().iter().rev().map(|f| f.notation())).collect();
                prop_assert!(read_with(&text, &options).is_ok());
            }
        }
    }

    #[test]
    fn fuzzed_text_has_as_many_rows_in_parts(text in mutated()) {
        let (file, text) = (tempfile::NamedTempFile::new().unwrap(), [&text[..], b"\n"].concat().repeat(60));
        std::fs::write(&file, &text).unwrap();
        let (options, mut rows) = (ReadOptions::default(), 0);
        let count = |table: &covary_table::Table<'_>, _, _: &_| {
 rows += table.rows();
 Ok::<_, Error>(())
};
        let dataset = Dataset::open(file.path()).unwrap();
        let outcome = dataset.learn(&options, &mut Guide::default(), Some(1), &Control::default(), count);
        if let (Ok(()), Ok(whole)) = (outcome, read_with(&text, &options)) {
            prop_assert!(rows - whole.rows() <= 1);
        }
    }
}
