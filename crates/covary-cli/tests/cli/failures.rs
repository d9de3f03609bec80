//! Bad input: one line that names the cause, and the documented exit status.

use crate::{EXAMPLE, covary};

#[test]
fn each_fault_gets_one_clear_line() {
    let table = "mass,height\n1,2\n2,1\n3,5\n";
    let cases: [(&[&str], &str, i32, &str); 20] = [
        (&["scan", "absent.csv"], "", 1, "absent.csv: "),
        (&["scan", "."], "", 1, ".: "),
        (&["scan", "-"], "", 1, "standard input: there is no data"),
        (&["scan", "-"], "a,b\n", 1, "a header but no rows"),
        (&["scan", "-"], "a\n1\n2\n", 1, "two columns are needed, but the only one is 'a'"),
        (&["scan", "-"], "a,b\n1,7\n2,7\n", 1, "only 'a' can be used; 'b': constant"),
        (&["scan", "-"], "a,b\n1,2\n3,4,5\n6,7\n", 1, "line 3: 3 fields, but the header has 2"),
        (&["scan", "-", "--target", "hieght"], table, 1, "'hieght'; the nearest: 'height'"),
        (&["scan", EXAMPLE, "--target", "city"], "", 1, "column 'city' cannot be used: constant"),
        (
            &["scan", "-", "--target", "n"],
            "n,a,b\nx,1,2\ny,2,1\nz,3,5\n",
            1,
            "different in every row",
        ),
        (
            &["scan", "-", "--target", "n", "--type", "n=categorical"],
            "n,a\n1,2\n2,1\n",
            1,
            "no groups",
        ),
        (&["scan", "-"], "a:b\nx:2\ny:1\n", 1, "set --delimiter"),
        (&["pair", "-", "mass", "heigth"], table, 1, "the nearest: 'height'"),
        (&["scan", "-", "-o", "absent/out.csv"], table, 1, "absent/out.csv: "),
        (&["scan", "-", "--measures", "dcorr"], table, 2, "dcor_sq_unbiased"),
        (&["matrix", "-"], table, 2, "--measure"),
        (&["scan", "-", "--type", "mass=text"], table, 2, "numeric, categorical or ordinal"),
        (&["scan", "-", "--threads", "0"], table, 2, "--threads"),
        (&["scan", "-", "-o", "out.xlsx"], table, 2, ".csv, .json or .parquet"),
        (&["scna", "-"], table, 2, "'scan'"),
    ];
    for (arguments, input, status, cause) in cases {
        let outcome = covary(arguments, input);
        let said = format!("{arguments:?}: {}", outcome.err);
        assert_eq!((outcome.status, outcome.out.as_str()), (Some(status), ""), "{said}");
        assert!(outcome.err.starts_with("covary: ") && outcome.err.contains(cause), "{said}");
        assert_eq!(outcome.err.lines().count(), 1, "{said}");
    }
}

#[test]
fn help_names_every_measure() {
    for command in ["scan", "pair", "matrix"] {
        let outcome = covary(&[command, "--help"], "");
        assert_eq!(outcome.status, Some(0));
        assert!(covary::Measure::ALL.iter().all(|measure| outcome.out.contains(measure.name())));
    }
}
