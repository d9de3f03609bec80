//! `scan --report` and the plot of `pair`. The page itself is tested in a browser.

use std::fs;

use super::{EXAMPLE, covary};

#[test]
fn a_report_changes_no_result_and_is_the_same_on_any_threads() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.html");
    let plain = covary(&["scan", EXAMPLE], "").out;
    let pages = ["1", "2"].map(|threads| {
        let outcome = covary(
            &["scan", EXAMPLE, "--report", path.to_str().unwrap(), "--threads", threads],
            "",
        );
        assert_eq!((outcome.status, &outcome.out), (Some(0), &plain));
        fs::read_to_string(&path).unwrap()
    });
    assert!(pages[0] == pages[1] && pages[0].contains("<title>bikes.csv"));
    assert!(pages[0].contains("default-src 'none'"));
}

#[test]
fn a_picture_is_never_saved_under_a_tables_name() {
    for arguments in [&["scan", "-", "--report"][..], &["pair", "-", "x", "y", "--plot"]] {
        let outcome = covary(&[arguments, &["data.csv"]].concat(), "");
        assert!(
            outcome.status == Some(1) && outcome.err.contains("must end in"),
            "{}",
            outcome.err
        );
    }
}

#[test]
fn a_pair_is_drawn_as_text_and_as_svg() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pair.svg");
    let table = "<x>\x1b[2J,y\n1,10\n2,30\n3,20\n4,40\n";
    let arguments = ["pair", "-", "<x>\x1b[2J", "y", "--plot", path.to_str().unwrap()];
    let shown = covary(&arguments, table).out;
    let is_braille = |c: &char| ('\u{2801}'..='\u{28ff}').contains(c);
    assert_eq!(shown.chars().filter(is_braille).count(), 4, "{shown}");
    assert!(shown.contains("40 ┤") && !shown.contains('\x1b'));
    let svg = fs::read_to_string(&path).unwrap();
    assert!(svg.matches("<circle").count() == 4 && svg.contains(r">&lt;x&gt;\u{1b}[2J</text>"));

    let apart = covary(&["pair", "-", "x", "y", "--plot", arguments[5]], "x,y\n1,\n2,\n,3\n,4\n");
    assert!(apart.status == Some(1) && apart.err.contains("nothing to plot"), "{}", apart.err);
}
