use std::fs;
use std::io::{self, Write};

use covary_table::{Entries, FileFormat, Sheet, check_writable, write_atomically};

use crate::{dump, read};

fn written(format: FileFormat) -> Vec<u8> {
    let mut sheet = Sheet::default();
    sheet.push("@x", Entries::text([Some("=1+1"), Some("a,\"b\"\x1b[2J\u{9b}"), None, Some("-1")]));
    sheet.push("n", Entries::Counts(vec![1, 2, 3, 4]));
    sheet.push("p", Entries::Numbers(vec![0.1 + 0.2, f64::NAN, 2e-9, -1.0]));
    let mut out = Vec::new();
    sheet.write(format, &mut out).unwrap();
    out
}

#[test]
fn csv_keeps_text_as_text_and_every_digit() {
    let expected = r#"'@x,n,p
'=1+1,1,0.30000000000000004
"a,""b""\u{1b}[2J\u{9b}",2,
,3,2e-9
-1,4,-1.0
"#;
    assert_eq!(String::from_utf8(written(FileFormat::Csv)).unwrap(), expected);
}

#[test]
fn json_and_parquet_keep_names_exactly() {
    let json = String::from_utf8(written(FileFormat::Json)).unwrap();
    assert!(!json.contains(['\x1b', '\u{9b}']));
    let rows: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(rows[1], serde_json::json!({"@x": "a,\"b\"\x1b[2J\u{9b}", "n": 2, "p": null}));
    assert_eq!(
        dump(&read(written(FileFormat::Parquet))),
        [
            "@x: <=1+1> <a,\"b\"\x1b[2J\u{9b}> _ <-1>",
            "n: 1 2 3 4",
            "p: 0.30000000000000004 _ 0.000000002 -1",
        ]
    );
}

#[test]
fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    let files = || fs::read_dir(folder.path()).unwrap().count();
    check_writable(&path).unwrap();
    assert_eq!(files(), 0);
    for text in ["first", "second"] {
        write_atomically(&path, |file| file.write_all(text.as_bytes())).unwrap();
    }
    let failed = write_atomically(&path, |file| {
        file.write_all(b"half")?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert!(failed.unwrap_err().to_string().contains("out.csv"));
    assert_eq!((fs::read_to_string(&path).unwrap().as_str(), files()), ("second", 1));
    assert!(check_writable(&folder.path().join("no/out.csv")).is_err());
    assert!(check_writable(folder.path()).is_err());
}

#[cfg(unix)]
#[test]
fn links_and_permissions_outlive_a_rewrite() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real"), folder.path().join("link"));
    fs::write(&real, "old").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    write_atomically(&link, |file| file.write_all(b"new")).unwrap();
    assert_eq!(fs::read_to_string(&real).unwrap(), "new");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
