use covary_table::{Cells, ColumnType, DateOrder, Decimal, Field, Labels, ReadOptions, Table};

use crate::{read, read_with, remarks, show};

fn column_with(cells: &str, options: &ReadOptions) -> Field<'static> {
    let mut labels = Labels::default();
    cells.split('|').for_each(|cell| labels.push(Some(cell)));
    let table = Table::from_cells(
        [("a".to_owned(), Cells::Text(labels.finish()))],
        options,
        &Default::default(),
    );
    table.unwrap().fields()[0].clone()
}

fn column(cells: &str) -> Field<'static> {
    column_with(cells, &ReadOptions::default())
}

fn declared(kind: ColumnType) -> ReadOptions {
    ReadOptions { types: vec![("a".into(), kind)], ..Default::default() }
}

#[test]
fn text_reads_the_same_from_memory_and_from_a_file() {
    let cases = [
        ("1|n/a|?|#DIV/0!|2.5|None", "1 _ _ _ 2.5 _", "4 cells read as missing ('n/a', '?'"),
        ("410|411|X412|413", "410 411 _ 413", "1 cell read as missing ('X412')"),
        ("0|1|3+|3+|3+|2", "<0> <1> <3+> <3+> <3+> <2>", "read as categories, because 3 of 6"),
        ("1|inf|-Infinity|2", "1 inf -inf 2", ""),
        ("1700000000000000001|1700000000000000003", "1700000000000000001 1700000000000000003", ""),
        (
            "18446744073709551615|18446744073709551614",
            "18446744073709551615 18446744073709551614",
            "",
        ),
        ("None|Brick|NA| Brick ", "<None> <Brick> _ <Brick>", "1 cell read as missing ('NA')"),
        ("EU|NA|AF", "<EU> <NA> <AF>", "'NA' kept as a level"),
        ("Na|Cl|+|-", "<Na> <Cl> <+> <->", ""),
        (
            "Male|male|male.|ｍａｌｅ|male|x",
            "<male> <male> <male> <male> <male> <x>",
            "'Male' and 'male' are read as one",
        ),
        ("xK9b|xk9B", "<xK9b> <xk9B>", "'xK9b' and 'xk9B' are kept as different"),
        ("Aa|aa", "<Aa> <aa>", "'Aa' and 'aa' are kept as different levels"),
        ("TRUE|false|True|", "<true> <false> <true> _", ""),
        ("1,5|2|1.000,25", "1.5 2 1000.25", "read as numbers: '1.000,25' is 1000.25"),
        ("$5|($1.5)|0", "5 -1.5 0", "read as numbers, in '$'"),
        ("1.234|950", "1.234 950", ""),
        ("5%|12.5%", "0.05 0.125", "read as numbers, in '%'"),
        ("39.1 mm|40 mm", "39.1 40", "read as numbers, in 'mm'"),
        ("1st|2nd|3rd", "<1st> <2nd> <3rd>", ""),
        ("1970-01-01|1970-01-02|NaT", "0 86400000000000 _", "1 cell read as missing"),
        ("13/01/1970|02/01/1970", "1036800000000000 86400000000000", "read as dates, day first"),
        ("1/13/1970|1/2/1970", "1036800000000000 86400000000000", "read as dates, month first"),
        ("09:30|1:00 PM", "34200 46800", "read as times of day"),
    ];
    for (cells, values, remark) in cases {
        let rows: String = cells.split('|').map(|cell| format!("\"{cell}\",x\n")).collect();
        for field in [&column(cells), &read(format!("a,b\n{rows}")).fields()[0]] {
            assert_eq!(show(field), values, "{cells}");
            let said = remarks(field);
            assert!(said.starts_with(remark) && said.is_empty() == remark.is_empty(), "{said}");
        }
    }
}

#[test]
fn an_ambiguous_column_is_not_guessed() {
    let why = |cells| column(cells).unreadable.unwrap();
    assert!(why("01/02/1970|03/02/1970").contains("'01/02/1970' may have the day or the month"));
    assert!(why("13/02/1970|02/13/1970").contains("--dates"));
    assert!(why("1,234|950").contains("'1,234' may have three decimals"));
    let semicolons = read("a;b\n1.234;1\n950;2\n");
    assert!(semicolons.fields()[0].unreadable.as_ref().unwrap().contains("--decimal"));

    let options = ReadOptions {
        dates: Some(DateOrder::MonthFirst),
        decimal: Some(Decimal::Comma),
        ..Default::default()
    };
    assert_eq!(show(&column_with("01/02/1970", &options)), "86400000000000");
    assert_eq!(show(&column_with("1,234|950|1.234", &options)), "1.234 950 1234");
}

#[test]
fn an_unknown_notation_is_not_passed_over_in_silence() {
    let weeks: Vec<String> = (1..20).map(|week| format!("2024-W{week:02}")).collect();
    assert!(remarks(&column(&weeks.join("|"))).contains("the notation of '2024-W01' is not known"));
}

#[test]
fn a_declared_type_wins() {
    let (numeric, categorical) = (declared(ColumnType::Numeric), declared(ColumnType::Categorical));
    assert_eq!(show(&column_with("1|a|b|c", &numeric)), "1 _ _ _");
    assert_eq!(show(&column_with("true|false", &numeric)), "1 0");
    assert!(column_with("a|b", &numeric).unreadable.unwrap().contains("no cell holds a number"));
    assert_eq!(show(&read_with("a,b\n01,1\n1,2\n", &categorical).unwrap().fields()[0]), "<01> <1>");
    let numbers = [("a".to_owned(), vec![0.0, -0.0, 2.5, f64::NAN].into())];
    assert_eq!(
        show(&Table::from_cells(numbers, &categorical, &Default::default()).unwrap().fields()[0]),
        "<0> <0> <2.5> _"
    );
}

/// Reads the cells from text and from memory, which must agree.
fn both(cells: &str) -> Result<String, String> {
    let rows: String = cells.split('|').map(|cell| format!("{cell},x\n")).collect();
    let outcome = |field: &Field<'_>| field.unreadable.clone().map_or(Ok(show(field)), Err);
    assert_eq!(outcome(&read(format!("a,b\n{rows}")).fields()[0]), outcome(&column(cells)));
    outcome(&column(cells))
}

#[test]
fn short_years_and_months_keep_their_order() {
    assert_eq!(both("03-JUL-56|19-MAR-04"), both("1956-07-03|2004-03-19"));
    for months in ["09.2010|10.2010", "9/2010|10/2010", "Sep-10|Oct-10"] {
        assert_eq!(both(months), both("2010-09-01|2010-10-01"), "{months}");
    }
    assert_eq!(both("10.2010|11.2015").unwrap(), "10.201 11.2015");
    assert_eq!(both("23:00:00|25:00:30").unwrap(), "82800 90030");
    let options = ReadOptions { dates: Some(DateOrder::YearFirst), ..Default::default() };
    assert_eq!(Ok(show(&column_with("24/03/15", &options))), both("2024-03-15"));
}

#[test]
fn notations_that_would_misorder_rows_are_not_guessed() {
    for (cells, cause) in [
        ("01-JAN-38|01-JAN-42|01-JAN-70", "one century or two"),
        ("24/03/15|24/03/29|23/01/02", "year first"),
        ("59:30|1:02:10", "hours or minutes"),
        ("1.508|1.512|1.733|1.318|2.040|595|600|870", "set --decimal"),
    ] {
        assert!(both(cells).unwrap_err().contains(cause), "{cells}");
    }
    assert!(both("1.508|1.512|1.733|1.318|2.04|595|600|870").is_ok());
}
