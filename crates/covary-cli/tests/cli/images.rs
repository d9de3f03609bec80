//! Classifiers of images: the paper's recipes, their files, and `covary classify`.

use std::path::Path;

use serde_json::Value;

use crate::training::{assert_fails, write};
use crate::{assert_close, covary, rows};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Writes 60 images of 8 × 8, whose class is the row that is inked. Returns the two paths.
fn write_idx(folder: &Path, split: &str) -> [String; 2] {
    let pixel =
        |at: u32| (at * at % 61) as u8 + if at / 8 % 8 == 2 + at / 64 % 3 { 190 } else { 0 };
    let header = [0, 0, 8, 3, 0, 0, 0, 60, 0, 0, 0, 8, 0, 0, 0, 8];
    let images: Vec<u8> = header.into_iter().chain((0..60 * 64).map(pixel)).collect();
    let labels: Vec<u8> =
        [0, 0, 8, 1, 0, 0, 0, 60].into_iter().chain((0..60).map(|at| at % 3)).collect();
    [("images-idx3", images), ("labels-idx1", labels)]
        .map(|(name, bytes)| write(folder, &format!("{split}-{name}-ubyte"), bytes))
}

/// Returns the command that trains a committed recipe with some changes.
fn train(recipe: &str, folder: &Path, changes: &[&str]) -> Vec<String> {
    let (recipe, data) = (format!("{ROOT}/recipes/{recipe}.toml"), folder.display());
    let start =
        ["train".into(), recipe, format!("--data={data}"), format!("-o={data}/m.safetensors")];
    start.into_iter().chain(changes.iter().map(|change| format!("--set={change}"))).collect()
}

fn last_report(command: &[String]) -> Value {
    let arguments: Vec<&str> =
        command.iter().map(String::as_str).chain(["--log", "--report-every=99"]).collect();
    let outcome = covary(&arguments, "");
    assert_eq!(outcome.status, Some(0), "{}", outcome.err);
    serde_json::from_str(outcome.out.lines().last().unwrap()).unwrap()
}

#[test]
fn the_mnist_recipe_learns_and_its_model_classifies() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let (_, [images, labels]) = (write_idx(folder, "train"), write_idx(folder, "t10k"));
    let report = last_report(&train("mnist", folder, &["training.epochs=5", "loss=one-sided"]));
    assert_eq!(report["step"], 10);
    assert_eq!(
        [0, 1].map(|set| &report["validation"][["training", "test"][set]]["accuracy"]),
        [1.0; 2]
    );

    let model = format!("{}/m.safetensors", folder.display());
    let (found, summary) =
        rows(&["classify", &model, &images, "--labels", &labels, "--with-features"], "");
    assert!(
        summary.contains("60 of 60") && found[4]["predicted"] == 1 && found[4]["f_10"].is_f64()
    );
    assert_fails(&["classify", &model, &labels], "labels-idx1-ubyte: expected square images");
    assert_fails(&["scan", "-", "--model", &model], "this is a classifier");
    for (change, cause) in
        [("images.first=61", "first must be from 1 to 60"), ("lose=joint", "`lose`")]
    {
        let command = train("mnist", folder, &[change]);
        assert_fails(&command.iter().map(String::as_str).collect::<Vec<_>>(), cause);
    }
}

#[test]
fn the_cifar_recipes_run() {
    let folder = tempfile::tempdir().unwrap();
    let records = |labels: usize| -> Vec<u8> {
        (0..2).flat_map(|class| [vec![class; labels], vec![200 * class; 3072]].concat()).collect()
    };
    for name in (1..=5).map(|n| format!("data_batch_{n}.bin")).chain(["test_batch.bin".into()]) {
        write(folder.path(), &name, records(1));
    }
    for name in ["train.bin", "test.bin"] {
        write(folder.path(), name, records(2));
    }
    for recipe in ["cifar10", "cifar100"] {
        let report =
            last_report(&train(recipe, folder.path(), &["training.epochs=2", "network.width=2"]));
        assert!(report["step"] == 2 && report["validation"]["test"]["accuracy"] == 1.0, "{report}");
    }
}

/// The file dates from the first release of format 2, and must never be regenerated.
#[test]
fn a_classifier_of_format_2_predicts_what_it_always_has() {
    let folder = tempfile::tempdir().unwrap();
    let model = format!("{ROOT}/crates/covary-cli/tests/cli/classifier-2.safetensors");
    let [images, _] = write_idx(folder.path(), "t10k");
    let (found, _) = rows(&["classify", &model, &images, "--with-features"], "");
    assert_eq!([0, 1, 2].map(|at| &found[at]["predicted"]), [0, 1, 2]);
    assert_close(&found[0]["f_1"], -0.18233, 1e-4);
    assert_close(&found[0]["probability"], 0.99421, 1e-4);
}
