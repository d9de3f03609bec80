//! Formats, files and pipes.

use std::fs;
use std::io::Write;

use covary::{ReadOptions, Table};

use crate::{EXAMPLE, assert_close, command, covary, rows};

const HEADER: &str = "x,y,n,strength,p_value,q_value,shape_label,shape_confidence,note,\
                      pearson,spearman,dcor";

#[test]
fn a_file_holds_what_standard_output_would() {
    let folder = tempfile::tempdir().unwrap();
    let save = |name: &str| {
        let path = folder.path().join(name);
        let outcome = covary(&["scan", EXAMPLE, "-o", path.to_str().unwrap()], "");
        assert_eq!((outcome.status, outcome.out.as_str()), (Some(0), ""));
        path
    };
    for format in ["csv", "json"] {
        let printed = covary(&["scan", EXAMPLE, "--format", format], "").out;
        assert_eq!(fs::read_to_string(save(&format!("out.{format}"))).unwrap(), printed);
        assert!(format != "csv" || printed.lines().next() == Some(HEADER));
    }
    let table =
        Table::read(save("out.parquet"), &ReadOptions::default(), &Default::default()).unwrap();
    let names: Vec<&str> = table.fields().iter().map(|field| field.column.name.as_str()).collect();
    assert_eq!((names.join(",").as_str(), table.rows()), (HEADER, 102));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn top_limits_the_rows_but_not_the_tests() {
    let (all, _) = rows(&["scan", EXAMPLE, "--top", "all"], "");
    let (best, summary) = rows(&["scan", EXAMPLE, "--top", "5"], "");
    assert_eq!((all.len(), best.len()), (102, 5));
    for (of_all, of_best) in all.iter().zip(&best) {
        assert!(["x", "y", "strength", "p_value"].iter().all(|key| of_all[key] == of_best[key]));
        let q_value = of_all["q_value"].as_f64().unwrap();
        assert_close(&of_best["q_value"], q_value, 0.01 * q_value);
    }
    assert!(summary.contains("102 pairs tested") && summary.contains("97 left out"), "{summary}");
}

#[test]
fn the_table_parts_findings_from_chance() {
    let outcome = covary(&["scan", EXAMPLE], "");
    let found = outcome.out.lines().skip(1).take_while(|line| !line.starts_with("--")).count();
    assert!(outcome.err.contains(&format!(" {found} found")), "{}", outcome.err);
}

#[test]
fn the_input_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let (path, same) = (folder.path().join("data.csv"), folder.path().join("./data.csv"));
    fs::copy(EXAMPLE, &path).unwrap();
    for input in [&path, folder.path()] {
        let outcome = covary(&["scan", input.to_str().unwrap(), "-o", same.to_str().unwrap()], "");
        assert_eq!(outcome.status, Some(2));
    }
    assert_eq!(fs::read(path).unwrap(), fs::read(EXAMPLE).unwrap());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    for format in ["table", "csv", "json", "parquet"] {
        let mut child = command().args(["scan", "-", "--format", format]).spawn().unwrap();
        drop(child.stdout.take());
        child.stdin.take().unwrap().write_all(&fs::read(EXAMPLE).unwrap()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]), "{format}");
    }
}

#[test]
fn a_kill_leaves_the_earlier_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    fs::write(&path, "earlier").unwrap();
    let mut child = command().args(["scan", "-", "-o"]).arg(&path).spawn().unwrap();
    // More than a pipe holds, so the command is under way when this returns.
    child.stdin.as_mut().unwrap().write_all("1,2\n".repeat(500_000).as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let output = command().args(["scan", EXAMPLE]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(output.stderr, b"covary: standard output: No space left on device\n");
}
