//! `covary mcr`.

use crate::{EXAMPLE, assert_close, covary, rows};

const FITTED: &str = "id,price,day,size,kind\n1,1.5,13/01/2024,1,a\n2,2.25,14/01/2024,2,a\n3,,01/02/2024,3+,a\n\
                      4,1250.5,02/03/2024,1,b\n5,1400,13/03/2024,3+,b\n6,1300,04/04/2024,2,b\n7,3,05/01/2024,2,\n";

/// Fits a model with these further arguments, and returns its path.
fn fit(folder: &tempfile::TempDir, name: &str, table: &str, more: &[&str]) -> String {
    let path = folder.path().join(name).to_str().unwrap().to_owned();
    let outcome =
        covary(&[&["mcr", "fit", "-", "--target", "kind", "-o", &path], more].concat(), table);
    assert_eq!(outcome.status, Some(0), "{}", outcome.err);
    path
}

#[test]
fn a_row_is_read_as_the_fitted_ones_were_however_it_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let model = fit(&folder, "model", FITTED, &[]);
    let predict = |table: &str| rows(&["mcr", "predict", "-", "--model", &model], table).0;
    let expected = &predict(FITTED)[3];
    assert_eq!(expected["prediction"], "b");
    for alone in [
        "price,day,size\n1250.5,02/03/2024,1\n",
        "size;day;price;other\n1;02/03/2024;1250,5;x\n",
        "price,day,size\n\"1,250.5\",2024-03-02, 1.0\n",
    ] {
        assert_close(
            &predict(alone)[0]["probability_b"],
            expected["probability_b"].as_f64().unwrap(),
            1e-12,
        );
    }
    let (kept, notes) = rows(
        &["mcr", "predict", "-", "--model", &model, "--keep", "id"],
        "id,price,day,size\n007,1,,9\n",
    );
    assert!(kept[0]["id"] == "007" && notes.contains("not seen in fitting"), "{notes}");
}

#[test]
fn updating_and_merging_give_the_model_of_all_rows() {
    let folder = tempfile::tempdir().unwrap();
    let (first, second) = ("x,kind\n1,a\n2,a\n4,b\n", "x,kind\n5,b\n,c\n9,c\n");
    let whole = fit(&folder, "whole", &format!("{first}{}", &second[7..]), &[]);
    let one = fit(&folder, "one", first, &[]);
    let (two, updated) = (
        fit(&folder, "two", second, &["--like", &one]),
        fit(&folder, "updated", second, &["--update", &one]),
    );
    assert_eq!(covary(&["mcr", "merge", &one, &two, "-o", &two], "").status, Some(0));
    let predict = |model: &str| rows(&["mcr", "predict", "-", "--model", model], "x,kind\n6,a\n").0;
    for model in [two, updated] {
        assert_close(
            &predict(&model)[0]["probability_c"],
            predict(&whole)[0]["probability_c"].as_f64().unwrap(),
            1e-10,
        );
    }
}

#[test]
fn evaluation_and_h_scores_tell_useful_columns_from_useless_ones() {
    let judged =
        &rows(&["mcr", "evaluate", EXAMPLE, "--target", "weather", "--features", "basis"], "").0[0];
    assert!(judged["accuracy"].as_f64() > judged["baseline"].as_f64(), "{judged}");
    let table = "good,bad,kind\n0,0,a\n0,1,a\n1,0,b\n1,1,b\n";
    let sets =
        rows(&["mcr", "hscore", "-", "--target", "kind", "--set", "bad", "--set", "good"], table).0;
    assert_eq!(sets[0]["columns"], "good");
    assert_close(&sets[0]["h_score"], 0.5, 1e-12);
    assert_close(&sets[1]["h_score"], 0.0, 1e-12);
}

#[test]
fn faults_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let model = fit(&folder, "model", FITTED, &[]);
    let fit = ["mcr", "fit", "-", "--target", "kind", "-o", &model];
    let predict = ["mcr", "predict", "-", "--model", &model];
    for (arguments, table, cause) in [
        (&fit[..], "x,kind\n1,a\n2,a\n", "only one class"),
        (&fit, "x,kind\n1,0.5\n2,0.7\n3,0.9\n", "quantity"),
        (&fit, "kind\na\nb\n", "predict from"),
        (&[&fit[..], &["--weights", "w"]].concat(), "x,w,kind\n1,1,a\n2,-1,b\n", "-1.0 in row 2"),
        (&predict, "cost,day,size\n1,,1\n", "price"),
        (&predict, "price,day,size\ncheap,,1\n", "holds text"),
        (&predict, "price,day,size\n1,45000,1\n", "held dates"),
        (&["mcr", "predict", "-", "--model", EXAMPLE], FITTED, "not an MCR model"),
    ] {
        let outcome = covary(arguments, table);
        assert!(
            outcome.status == Some(1) && outcome.err.contains(cause),
            "{cause}: {}",
            outcome.err
        );
    }
    assert_eq!(covary(&predict, FITTED).status, Some(0));
}
