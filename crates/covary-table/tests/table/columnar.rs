use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::*;
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use covary_stats::Values;
use covary_table::{ReadOptions, Table};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use crate::{dump, error, read, read_with};

const EXPECTED: [&str; 11] = [
    "real: 0.5 1.5 2.5",
    "small: 1 _ 3",
    "big: 18446744073709551615 18446744073709551614 _",
    "flag: <true> _ <false>",
    "price: 1.25 -0.5 _",
    "day: 0 86400000000000 _",
    "moment: 1700000000000000001 1700000000000000003 _",
    "wait: 1.5 _ 0.002",
    "text: 1 _ 3",
    "level: <NA> _ <7>",
    "list: _ _ _",
];

fn batch() -> RecordBatch {
    let price = Decimal128Array::from(vec![Some(125), Some(-50), None]);
    let moment = 1_700_000_000_000_000_001;
    let levels: DictionaryArray<Int8Type> = [Some("NA"), None, Some("7")].into_iter().collect();
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)]); 3]);
    let columns: [(&str, ArrayRef); 11] = [
        ("real", Arc::new(Float64Array::from(vec![0.5, 1.5, 2.5]))),
        ("small", Arc::new(Int16Array::from(vec![Some(1), None, Some(3)]))),
        ("big", Arc::new(UInt64Array::from(vec![Some(u64::MAX), Some(u64::MAX - 1), None]))),
        ("flag", Arc::new(BooleanArray::from(vec![Some(true), None, Some(false)]))),
        ("price", Arc::new(price.with_precision_and_scale(9, 2).unwrap())),
        ("day", Arc::new(Date32Array::from(vec![Some(0), Some(1), None]))),
        (
            "moment",
            Arc::new(TimestampNanosecondArray::from(vec![Some(moment), Some(moment + 2), None])),
        ),
        ("wait", Arc::new(DurationMillisecondArray::from(vec![Some(1500), None, Some(2)]))),
        ("text", Arc::new(StringViewArray::from(vec!["1", "n/a", "3"]))),
        ("level", Arc::new(levels)),
        ("list", Arc::new(lists)),
    ];
    RecordBatch::try_from_iter(columns).unwrap()
}

fn parquet(compression: Compression) -> Vec<u8> {
    let properties = WriterProperties::builder().set_compression(compression).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch().schema(), Some(properties)).unwrap();
    writer.write(&batch().slice(0, 2)).unwrap();
    writer.flush().unwrap();
    writer.write(&batch().slice(2, 1)).unwrap();
    writer.into_inner().unwrap()
}

fn feather(compression: Option<CompressionType>) -> Vec<u8> {
    let options = IpcWriteOptions::default().try_with_compression(compression).unwrap();
    let mut writer =
        FileWriter::try_new_with_options(Vec::new(), &batch().schema(), options).unwrap();
    writer.write(&batch()).unwrap();
    writer.into_inner().unwrap()
}

fn stream() -> Vec<u8> {
    let mut writer = StreamWriter::try_new(Vec::new(), &batch().schema()).unwrap();
    writer.write(&batch().slice(0, 1)).unwrap();
    writer.write(&batch().slice(1, 2)).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn every_type_reads_the_same_in_every_format() {
    let files = [
        parquet(Compression::UNCOMPRESSED),
        parquet(Compression::SNAPPY),
        parquet(Compression::LZ4_RAW),
        parquet(Compression::GZIP(Default::default())),
        parquet(Compression::BROTLI(Default::default())),
        parquet(Compression::ZSTD(Default::default())),
        feather(None),
        feather(Some(CompressionType::LZ4_FRAME)),
        feather(Some(CompressionType::ZSTD)),
        stream(),
    ];
    let some = ReadOptions { columns: vec!["wait".into(), "small".into()], ..Default::default() };
    for file in files {
        let table = read(&file);
        assert_eq!(dump(&table), EXPECTED);
        assert!(table.field("list").unwrap().unreadable.as_ref().unwrap().ends_with("type List"));
        assert_eq!(dump(&read_with(&file, &some).unwrap()), [EXPECTED[7], EXPECTED[1]]);
    }
}

#[test]
fn batches_in_memory_lend_their_floats() {
    let batches = [batch()];
    let table = Table::from_batches(
        &batches[0].schema(),
        &batches,
        &Default::default(),
        &Default::default(),
    )
    .unwrap();
    assert_eq!(dump(&table), EXPECTED);
    let Values::Numeric(real) = &table.fields()[0].column.values else { panic!() };
    assert!(matches!(real.offsets, Cow::Borrowed(_)));
}

#[test]
fn damage_gives_an_error_and_never_a_panic() {
    for file in [parquet(Compression::SNAPPY), feather(None), stream()] {
        for cut in [12, file.len() / 2 + 1, file.len() - 20] {
            assert!(error(&file[..cut]).starts_with("damaged or truncated"));
        }
        let refused = (8..file.len()).filter(|&at| {
            let mut damaged = file.clone();
            damaged[at] ^= 0x55;
            read_with(damaged, &ReadOptions::default()).is_err()
        });
        assert!(refused.count() > 100);
    }
}
