use std::fmt::Write as _;
use std::io::Write as _;

use covary_table::ReadOptions;
use flate2::write::GzEncoder;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{dump, error, read, read_with, remarks, show};

const CLEAN: &str = "name,mass,depth\nAnn Lee,3750,18.7\nBo,950,\nZoë,4200,17.25\n";

fn gzip(data: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(data.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let expected = ["name: <Ann Lee> <Bo> <Zoë>", "mass: 3750 950 4200", "depth: 18.7 _ 17.25"];
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let european = CLEAN.replace(',', ";").replace('.', ",");
    let texts = [
        CLEAN.to_owned(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ", "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n"),
        CLEAN.replace("3750", "\"3,750\"").replace("4200", "\"4,200\""),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        format!("Survey,,\n,,\n{CLEAN}"),
        format!(",Sizes,\n{CLEAN}"),
        format!("# made today\n# by a program\n{CLEAN}"),
        format!("{CLEAN}Total,8900,35.95\n"),
        format!("sep=;\n{european}"),
        european.replace("3750", "3.750").replace("4200", "4.200"),
        european,
    ];
    let (head, tail) = CLEAN.split_at(20);
    let bytes = [utf16, gzip(CLEAN), [gzip(head), gzip(tail)].concat()];
    for data in texts.map(String::into_bytes).into_iter().chain(bytes) {
        assert_eq!(dump(&read(&data)), expected, "{}", data.escape_ascii());
    }
}

#[test]
fn quotes_hold_delimiters_line_breaks_and_quotes() {
    let table = read("a,b\n\"x,\ny\",1\n\"say \"\"hi\"\"\",\"2\"\n5\" disk,3\n\"Big\" Joe,4\n");
    assert_eq!(dump(&table), ["a: <x,\ny> <say \"hi\"> <5\" disk> <\"Big\" Joe>", "b: 1 2 3 4"]);
}

#[test]
fn stray_quotes_never_swallow_rows() {
    // The quotes stand in the first rows, or far beyond those that settle the layout.
    for (delimiter, start) in [("\t", 3), (",", 3), (";", 3), (", ", 3), ("\t", 30_000)] {
        for (column, span, end) in [(0, 6, "\n"), (1, 6, "\n"), (1, 1, "\r\n"), (2, 1, "\n")] {
            let row = |at: usize| {
                let word = match at.wrapping_sub(start) {
                    0 => "\"hi",
                    later if later == span => "there\"",
                    _ => "x",
                };
                let mut cells = vec![at.to_string(), (at % 7).to_string()];
                cells.insert(column, word.into());
                cells.join(delimiter) + end
            };
            let rows: String = (2..start + 20).map(row).collect();
            let message = error(["a", "b", "c"].join(delimiter) + end + &rows);
            let expected = format!("line {start}: a quote opens here and joins {} lines", span + 1);
            assert!(message.starts_with(&expected), "{message}");
        }
    }
    assert!(error("a,b\nx,y\nx,\"p\ny,q\ny,r\"\nx,y\n").starts_with("line 3: a quote opens"));
    assert!(error("a\t\"b\n1\tx\n2\ty\"\n3\tz\n4\tz\n").starts_with("line 1: a quote opens"));
    let across = error("a,b,c\n1,x,y\n2,\"x,y\n3,x,y\"\n4,x,y\n");
    assert!(across.starts_with("line 3") && across.contains("quotes join 2 lines"), "{across}");
}

#[test]
fn cells_of_several_lines_may_have_a_row_s_commas() {
    for text in [
        "id,address\n1,\"12 High St\nLeeds, UK\"\n2,none\n",
        "name,address\nAnn,\"12 High St\nLeeds, UK\"\nBo,none\n",
        "id,colours\n1,\"red\ngreen,blue\"\n2,red\n",
        "review,stars\n\"Slow, dull\nLong, too\nAvoid\",1\nFine,4\n",
        "id\tnote\n1\t\"one\ntwo\"\n2\tthree\n",
    ] {
        let table = read(text);
        assert_eq!((table.rows(), table.fields().len()), (2, 2), "{text}");
    }
    let by_chance = read("id,address\n1,\"Flat 2\n12, High St\"\n2,\"The Mill\nLeeds\"\n");
    assert!(by_chance.rows() == 2 && by_chance.remarks[0].starts_with("line 2: a quote opens"));
    assert!(
        error("id,x\n1,\"a\nb\"\n2,\"c\n3,d\n4,e\n5,f\"\n").starts_with("line 4: a quote opens")
    );
}

#[test]
fn marks_inside_cells_are_not_taken_for_the_delimiter() {
    let cells =
        ["TV 3#\" screen", "#\" pipe", "5'#\"", "a b c #", "#/2/3/4", "R&D&#", "ça ça #", "'# x"];
    for delimiter in [",", ";", "\t", "|"] {
        for (cell, column) in cells.into_iter().flat_map(|cell| [(cell, 0), (cell, 1), (cell, 2)]) {
            let row = |at: usize| {
                let mut row = vec![(100 + 3 * at).to_string(), (at % 4).to_string()];
                row.insert(column, cell.replace('#', &(at % 3).to_string()));
                row.join(delimiter) + "\n"
            };
            let rows: String = (1..40).map(row).collect();
            let text = ["item", "price", "qty\n"].join(delimiter) + &rows;
            let table = read(&text);
            assert_eq!((table.rows(), table.fields().len()), (39, 3), "{text}");
        }
    }
}

#[test]
fn decimal_commas_and_aligned_columns_need_no_option() {
    let expected = ["column_1: 1.5 2.5 13.5", "column_2: 1.25 4.25 9.25"];
    let text = "1,5;1,25\n2,5;4,25\n13,5;9,25\n";
    assert_eq!(dump(&read(text)), expected);
    assert_eq!(dump(&read(text.replace(';', "\t"))), expected);
    let aligned = read("  a    b  c\n  1    1  0\n  2    4  1\n  9   81  0\n 10  100  2\n");
    assert_eq!(dump(&aligned), ["a: 1 2 9 10", "b: 1 4 81 100", "c: 0 1 0 2"]);
    assert!(aligned.remarks[0].contains("split at ' '; if that is wrong, set --delimiter"));
}

#[test]
fn a_legacy_encoding_must_be_declared() {
    let data = b"town,n\nOslo,1\nK\xf6ln,2\n";
    assert!(error(data).starts_with("line 3: this is not UTF-8 text; set --encoding"));
    let options = ReadOptions { encoding: Some("latin1".into()), ..Default::default() };
    assert_eq!(dump(&read_with(data, &options).unwrap())[0], "town: <Oslo> <Köln>");
}

#[test]
fn faults_name_their_line() {
    let long = format!("a,b,c\n{}", "1,2,\"x\ny\"\n".repeat(100_000));
    let cases = [
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n".to_owned(), "line 3: 2 fields, but the header has 3"),
        ("a,b\r\n1,2\r\n\r\n3,4,5\r\n6,7\r\n".into(), "line 4: 3 fields, but the header has 2"),
        ("a,b\n1,2\n\"3,4\n5,6\n".into(), "line 3: a quote opens here and is not closed"),
        ("a,b\n\"x,1\n\"y\",2\n".into(), "line 2: a quote opens here and is not closed"),
        (format!("{long}1,2"), "line 200002: 2 fields, but the header has 3 (the file looks cut"),
        (format!("{long}1,2,\"x"), "line 200002: a quote opens"),
        ("a,b\n".into(), "the table has a header but no rows"),
        ("\n \n".into(), "there is no data"),
        ("{\"a\":1,\"b\":1}\n{\"a\":2,\"b\":4}\n".into(), "this is JSON"),
        ("[\n  {\n    \"a\": 1\n  }\n]\n".into(), "this is JSON"),
        ("PK\x03\x04".into(), "this is a zip archive, or a workbook"),
    ];
    for (text, expected) in cases {
        let message = error(text);
        assert!(message.starts_with(expected), "{message}");
    }
    let zipped = gzip(&long);
    for cut in [5, zipped.len() / 2, zipped.len() - 3] {
        assert!(error(&zipped[..cut]).starts_with("damaged or truncated gzip data"));
    }
}

#[test]
fn a_late_odd_cell_reads_like_an_early_one() {
    let mut text = "count,version,big\n".to_owned();
    (0..200_000).for_each(|row| writeln!(text, "{row},1.{},{row}", [1, 10][row % 2]).unwrap());
    text.push_str("X412,beta,9007199254740993\n");
    text.push_str(&"n/a,beta,n/a\n".repeat(3));
    let table = read(text);
    let [count, version, big] = table.fields() else { panic!() };
    assert!(show(count).ends_with("199999 _ _ _ _"));
    assert_eq!(remarks(count), "4 cells read as missing ('X412', 'n/a')");
    assert!(show(version).starts_with("<1.1> <1.10> <1.1>"));
    assert!(show(big).ends_with("199999 9007199254740993 _ _ _"));
}

#[test]
fn a_header_longer_than_the_sniffer_s_sample_does_not_mislead_it() {
    let header: Vec<String> =
        (0..400).map(|at| format!("deaths {at} (per 1 000; both sexes)")).collect();
    let row = ["1.5"; 400].join(",") + "\n";
    assert_eq!(read(header.join(",") + "\n" + &row.repeat(20)).fields().len(), 400);
}

#[test]
fn a_wide_table_keeps_every_cell_in_place() {
    let line = |cell: &dyn Fn(usize) -> String| (0..10_000).map(cell).collect::<Vec<_>>().join(",");
    let rows = (0..40).map(|row| line(&|column| format!("{column}.{row:02}5")));
    let header = line(&|column| format!("gene {column}"));
    let table = read([header].into_iter().chain(rows).collect::<Vec<_>>().join("\n"));
    assert_eq!((table.fields().len(), table.rows()), (10_000, 40));
    assert!(show(table.field("gene 9876").unwrap()).ends_with("9876.385 9876.395"));
}

#[test]
fn the_first_row_is_data_only_if_it_looks_like_the_rest() {
    let iris = read("5.1,3.5,setosa\n4.9,3.0,setosa\n");
    assert_eq!(dump(&iris)[0], "column_1: 5.1 4.9");
    assert!(iris.remarks[0].contains("--header yes"));
    assert_eq!(dump(&read("0,1\n7,8\n9,3\n"))[1], "1: 8 3");
    assert_eq!(dump(&read("land,2020,2019\nFiji,7,8\nPeru,9,3\n"))[1], "2020: 7 9");
    let options = ReadOptions { header: Some(false), ..Default::default() };
    assert_eq!(dump(&read_with("0,1\n7,8\n", &options).unwrap())[1], "column_2: 1 8");
}

#[test]
fn row_names_with_no_heading_get_their_own_column() {
    let table = read("a\tb\nTP53\t1\t2\nEGFR\t3\t4\n");
    assert_eq!(dump(&table), ["column_1: <TP53> <EGFR>", "a: 1 3", "b: 2 4"]);
    assert!(error("a,b\n1,5,2\n2,5,1\n").starts_with("line 2: 3 fields"));
}

#[test]
fn names_are_told_apart_and_chosen() {
    let text = ",a,a,a_2,weight\n1,2,3,4,5\n";
    let table = read(text);
    assert_eq!(dump(&table), ["column_1: 1", "a: 2", "a_3: 3", "a_2: 4", "weight: 5"]);
    assert!(table.fields()[0].unnamed && remarks(&table.fields()[2]).starts_with("renamed"));

    let names = |names: &[&str]| names.iter().map(ToString::to_string).collect();
    let mut options = ReadOptions {
        columns: names(&["weight", "a_3", "a"]),
        exclude: names(&["a"]),
        required: names(&["a_2", "weight"]),
        ..Default::default()
    };
    assert_eq!(dump(&read_with(text, &options).unwrap()), ["weight: 5", "a_3: 3", "a_2: 4"]);
    options.exclude = names(&["Wieght"]);
    let message = read_with(text, &options).unwrap_err().to_string();
    assert!(message.starts_with("no column is named 'Wieght'; the nearest: 'weight'"), "{message}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(2), ..ProptestConfig::default()
    })]

    #[test]
    fn every_float_survives_the_trip(bits in prop::collection::vec(any::<u64>(), 1..20)) {
        let values: Vec<f64> = bits.into_iter().map(f64::from_bits).filter(|v| !v.is_nan()).collect();
        let rows: String = values.iter().map(|value| format!("{value:e},0\n")).collect();
        let options = ReadOptions { delimiter: ",".parse().ok(), ..Default::default() };
        let table = read_with(format!("a,b\n0.5,0\n{rows}"), &options).unwrap();
        let expected: String = values.iter().map(|value| format!(" {value}")).collect();
        prop_assert_eq!(show(&table.fields()[0]), format!("0.5{expected}"));
    }

    #[test]
    fn any_text_gives_a_table_or_a_one_line_error(text in "[-+0-9a.,;:/%$€(e)\"' \t\r\n]{0,60}") {
        if let Err(error) = read_with(text, &ReadOptions::default()) {
            prop_assert_eq!(error.to_string().lines().count(), 1);
        }
    }
}

#[test]
fn a_row_of_totals_goes_even_if_its_label_is_not_read() {
    let options = ReadOptions { columns: vec!["cost".into()], ..ReadOptions::default() };
    let table = read_with("item,cost\na,2\nb,3\nTotal,5\n,\n", &options).unwrap();
    assert_eq!(dump(&table), ["cost: 2 3"]);
}

#[test]
fn totals_are_known_by_their_values() {
    let rows = |group: &str, from: u32| {
        String::from_iter((from..from + 9).map(|at| format!("{group},{at},{}\n", at * at)))
    };
    let (east, west, total) = (rows("e", 1), rows("w", 10), ",171,2109\n");
    let clean = read(format!("g,a,b\n{east}{west}"));
    for body in [
        format!("{east}{west}{total}"),
        format!("Summe{total}{east}{west}"),
        format!("{east}{west}All{total}Mean,9.5,117.2\nSource: us,,\n"),
        format!("{east}e Total,45,285\n{west}w Total,126,1824\nGrand Total{total}"),
    ] {
        let table = read(format!("g,a,b\n{body}"));
        assert_eq!(dump(&table), dump(&clean), "{body}");
        assert!(table.remarks[0].starts_with("left out"));
    }
    assert_eq!(read(format!("g,a,b\n{east}{west}big,170,2000\n")).rows(), 19);
}

#[test]
fn a_point_that_comes_late_among_semicolons_is_not_guessed() {
    let notations = vec![("a".into(), covary_table::Notation::Plain)];
    let options = ReadOptions { notations, ..ReadOptions::default() };
    let table = read_with("a;b\n1.500;1\n950;2\n", &options).unwrap();
    assert!(table.fields()[0].unreadable.as_ref().unwrap().contains("--decimal"));
}
