//! Recipe files: a training task, written as TOML.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use covary_neural::synthetic::{PaperTypes, Shapes};
use covary_table::quoted;
use serde::Deserialize;

use super::{
    DenseNet, Head, LabelledPairs, Output, PictureKind, Source, Symmetry, Target, Task, Training,
    data,
};
use crate::features::UsefulPairs;
use crate::model::read_file;
use crate::{Control, DependenceModel, Error};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Recipe {
    picture: Option<PictureKind>,
    start_from: Option<PathBuf>,
    network: Option<DenseNet>,
    #[serde(default)]
    training: Training,
    target: Vec<TargetEntry>,
    source: Vec<SourceEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TargetEntry {
    name: String,
    weight: Option<f64>,
    classes: Option<Vec<String>>,
    output: Option<Output>,
    symmetry: Option<Symmetry>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
enum SourceEntry {
    Shapes {
        share: Option<f64>,
        #[serde(default)]
        real_margins: bool,
    },
    PaperTypes {
        share: Option<f64>,
    },
    Tables {
        share: Option<f64>,
    },
    Labelled {
        share: Option<f64>,
        file: PathBuf,
        #[serde(default)]
        resample: bool,
    },
    Usefulness {
        share: Option<f64>,
        target: String,
        pairs: u16,
    },
}

/// Reads a recipe, and the tables and labels that it names.
///
/// Tables are looked for in the folder `data`, and other files beside the recipe.
///
/// # Errors
/// [`Error::InFile`] for a mistake in the recipe or in a file of labels, or a table's own error.
pub fn read_recipe(path: &Path, data: Option<&Path>, control: &Control) -> Result<Task, Error> {
    let bytes = read_file(path)?;
    let recipe: Recipe = toml::from_slice(&bytes).map_err(|error| {
        let before = error.span().and_then(|span| bytes.get(..span.start));
        let line = before.map(|text| format!("line {}: ", text.split(|&b| b == b'\n').count()));
        Error::in_file(path, line.unwrap_or_default() + error.message())
    })?;
    let targets = recipe.target.into_iter().map(TargetEntry::build).collect::<Result<Vec<_>, _>>();
    let targets = targets.map_err(|cause| Error::in_file(path, cause))?;

    let home = path.parent().unwrap_or(Path::new(""));
    let needs_tables = |entry: &SourceEntry| {
        matches!(entry, SourceEntry::Tables { .. } | SourceEntry::Shapes { real_margins: true, .. })
    };
    let advice = "the recipe trains on real tables; name their folder with --data";
    let folder = || data.ok_or_else(|| Error::in_file(path, advice));
    let mut tables = None;
    if recipe.source.iter().any(needs_tables) {
        tables = Some(Arc::new(data::table_pairs(folder()?, control)?));
    }
    let mut sources = Vec::new();
    for entry in recipe.source {
        let (source, share): (Arc<dyn Source>, _) = match (entry, &tables) {
            (SourceEntry::Shapes { share, real_margins: true }, Some(tables)) => {
                (Arc::new(Shapes::with_margins(tables.columns())), share)
            }
            (SourceEntry::Shapes { share, .. }, _) => (Arc::new(Shapes::default()), share),
            (SourceEntry::PaperTypes { share }, _) => (Arc::new(PaperTypes), share),
            (SourceEntry::Tables { share }, tables) => {
                (tables.clone().expect("the tables were read for this source"), share)
            }
            (SourceEntry::Labelled { share, file, resample }, _) => {
                let (file, folder) = (home.join(file), data.unwrap_or(home));
                let pairs = data::labelled_pairs(&file, folder, &targets, control)?;
                let pairs = LabelledPairs::new(pairs, resample);
                (Arc::new(pairs.map_err(|error| Error::in_file(&file, error))?), share)
            }
            (SourceEntry::Usefulness { share, target, pairs }, _) => {
                let paths = data::tables_in(folder()?)?;
                (Arc::new(UsefulPairs::read(&paths, &target, pairs.into(), control)?), share)
            }
        };
        sources.push((source, share.unwrap_or(1.0)));
    }

    let start = match recipe.start_from {
        Some(name) if name == Path::new("shipped") => Some(DependenceModel::default()),
        Some(file) => Some(DependenceModel::load(home.join(file))?),
        None => None,
    };
    Ok(Task {
        picture: recipe.picture.or(start.as_ref().map(|s| s.picture_kind())).unwrap_or_default(),
        network: recipe.network.or(start.as_ref().map(|s| s.body().clone())).unwrap_or_default(),
        targets,
        sources,
        training: recipe.training,
        start_from: start.map(|model| (*model).clone()),
    })
}

impl TargetEntry {
    fn build(self) -> Result<Target, String> {
        let Self { name, weight, classes, output, symmetry } = self;
        let problem = |problem: &str| Err(format!("the target {} {problem}", quoted(&name)));
        let mut target = match (classes.map(Output::Classes), output, name.as_str()) {
            (Some(_), Some(_), _) => return problem("takes `classes` or `output`, not both"),
            (Some(output), None, _) | (None, Some(output), _) => {
                Target::labelled(Head { name, output, symmetry: Symmetry::Directed })
            }
            (None, None, "shape") => Target::shape(),
            (None, None, "dcor") => Target::dcor(),
            (None, None, "pearson") => Target::pearson(),
            _ => {
                return problem(
                    "needs `classes` or `output`; only shape, dcor and pearson are built in",
                );
            }
        };
        target.weight = weight.unwrap_or(target.weight);
        target.head.symmetry = symmetry.unwrap_or(target.head.symmetry);
        Ok(target)
    }
}
