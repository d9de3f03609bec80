//! Recipes, checkpoints and model files.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;

use crate::shapes::table;
use crate::{command, covary, rows};

const TINY: &str = "
    [network]
    stem = 8
    blocks = [1, 1]
    hidden = []
    [training]
    steps = 150
    batch_size = 8
    validation_pairs = 20
";
const ON_SHAPES: &str = "[[target]]\nname = 'shape'\n[[source]]\nkind = 'shapes'\n";
const ON_LABELS: &str = "
    [[target]]
    name = 'slope'
    classes = ['1', '0']
    [[target]]
    name = 'bend'
    output = 'unit'
    [[source]]
    kind = 'labelled'
    file = 'labels.csv'
";

pub fn write(folder: &Path, name: &str, text: impl AsRef<[u8]>) -> String {
    fs::write(folder.join(name), text).unwrap();
    folder.join(name).to_str().unwrap().to_owned()
}

#[track_caller]
pub fn assert_fails(arguments: &[&str], cause: &str) {
    let outcome = covary(arguments, table());
    assert_eq!((outcome.status, outcome.err.lines().count()), (Some(1), 1), "{}", outcome.err);
    assert!(outcome.err.contains(cause), "{}", outcome.err);
}

#[test]
fn a_killed_run_resumes_to_the_model_of_an_unbroken_one() {
    let folder = tempfile::tempdir().unwrap();
    let recipe = write(folder.path(), "recipe.toml", [TINY, ON_SHAPES].concat());
    let [whole, broken] =
        ["a.safetensors", "b.safetensors"].map(|n| write(folder.path(), n, "old"));
    assert_eq!(covary(&["train", &recipe, "-o", &whole], "").status, Some(0));

    let arguments = ["train", &recipe, "-o", &broken, "--report-every", "1", "--threads", "1"];
    let mut child = command().args(arguments).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(progress.any(|line| line.unwrap().starts_with("step 2/")));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(fs::read(&broken).unwrap(), b"old");

    assert_fails(&["train", &recipe, "-o", &broken, "--seed", "1"], "other settings");
    assert!(covary(&arguments[..4], "").err.contains("resumed"));
    assert!(fs::read(&whole).unwrap() == fs::read(&broken).unwrap());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    assert_eq!(rows(&["scan", "-", "--model", &whole], &table()).0.len(), 21);

    let cut = write(folder.path(), "cut.safetensors", &fs::read(&whole).unwrap()[..5000]);
    assert_fails(&["scan", "-", "--model", &cut], "cut.safetensors: not a Covary model");
}

#[test]
fn a_file_of_labels_teaches_classes_and_scores() {
    let folder = tempfile::tempdir().unwrap();
    let recipe = [TINY, "learning_rate = 0.03\nfrozen_norms = 0.4\n", ON_LABELS].concat();
    let recipe = write(folder.path(), "recipe.toml", recipe);
    let model = write(folder.path(), "own.safetensors", "");
    write(folder.path(), "data.csv", table());
    let labels = "table,x,y,slope,bend\ndata.csv,t,line,1,0.1\ndata.csv,t,cup,0,0.9\n";
    write(folder.path(), "labels.csv", [labels, "data.csv,t,wave,0,\n"].concat());
    assert_eq!(covary(&["train", &recipe, "-o", &model], "").status, Some(0));

    let embedded = |y: &str| {
        rows(&["embed", "-", "--model", &model, "--columns", &format!("t,{y}")], &table())
            .0
            .remove(0)
    };
    let (line, cup) = (embedded("line"), embedded("cup"));
    assert_eq!([&line["predicted_slope"], &cup["predicted_slope"]], ["1", "0"]);
    crate::assert_close(&line["predicted_bend"], 0.1, 0.1);
    crate::assert_close(&cup["predicted_bend"], 0.9, 0.1);
    assert_fails(&["scan", "-", "--model", &model], "no \"shape\" head");

    for (row, cause) in
        [("t,wave,2,0", "pair 3: the target \"slope\" takes"), ("t,wav,0,0", "wave")]
    {
        write(folder.path(), "labels.csv", format!("{labels}data.csv,{row}\n"));
        assert_fails(&["train", &recipe, "-o", &model], cause);
    }
}

#[test]
fn a_mistake_in_a_recipe_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let model = write(folder.path(), "model.safetensors", "");
    for (text, cause) in [
        (format!("[training]\nstep = 5\n{ON_SHAPES}"), "line 2: unknown field `step`"),
        (format!("[training]\nbatch_size = 0\n{ON_SHAPES}"), "batch_size must be"),
        (ON_SHAPES.replace("'shape'", "'own'"), "needs `classes` or `output`"),
        (ON_SHAPES.replace("'shapes'", "'tables'"), "--data"),
    ] {
        assert_fails(&["train", &write(folder.path(), "recipe.toml", text), "-o", &model], cause);
    }
}

#[test]
fn the_papers_recipe_runs() {
    let folder = tempfile::tempdir().unwrap();
    let recipe = include_str!("../../../../recipes/paper-shapes.toml").replace("6400", "64");
    let (recipe, model) =
        (write(folder.path(), "r.toml", recipe), write(folder.path(), "m.safetensors", ""));
    let log = covary(&["train", &recipe, "-o", &model, "--steps", "2", "--log"], "").out;
    let last: serde_json::Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
    assert_eq!(last["step"], 2);
    assert!(last["validation"]["type"]["loss"].as_f64().unwrap() < 8_f64.ln());
}
