//! Recipe files: a training task, written as TOML.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use covary_neural::synthetic::{PaperTypes, Shapes};
use covary_table::quoted;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::classifier::ClassifierRecipe;
use super::{
    Classification, DenseNet, Head, LabelledPairs, Output, PictureKind, Source, Symmetry, Target,
    Task, Training, data,
};
use crate::features::UsefulPairs;
use crate::model::read_file;
use crate::{Control, DependenceModel, Error};

/// What a recipe file asks for.
#[expect(clippy::large_enum_variant, reason = "a run has one")]
pub enum Recipe {
    /// A dependence model.
    Dependence(Task),
    /// A classifier, if the recipe has an `[images]` table.
    Classifier(Classification),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DependenceRecipe {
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

impl Recipe {
    /// Reads a recipe, and the tables, labels or images that it names.
    ///
    /// Tables and images are looked for in the folder `data`, and other files beside the recipe.
    /// Each of `changes`, such as `("training.batch_size", "256")`, replaces one of its values.
    ///
    /// # Errors
    /// [`Error::InFile`] for a mistake in the recipe or in a file that it names.
    pub fn read(
        path: &Path,
        data: Option<&Path>,
        changes: &[(String, String)],
        control: &Control,
    ) -> Result<Self, Error> {
        let bytes = read_file(path)?;
        Ok(if parse::<Table>(path, &bytes, changes)?.contains_key("images") {
            Self::Classifier(parse::<ClassifierRecipe>(path, &bytes, changes)?.build(path, data)?)
        } else {
            Self::Dependence(build(parse(path, &bytes, changes)?, path, data, control)?)
        })
    }

    /// Returns the optimiser's settings.
    pub fn training_mut(&mut self) -> &mut Training {
        match self {
            Self::Dependence(task) => &mut task.training,
            Self::Classifier(task) => &mut task.training,
        }
    }
}

/// Reads the recipe of a dependence model as it stands.
///
/// # Errors
/// Those of [`Recipe::read`].
pub fn read_recipe(path: &Path, data: Option<&Path>, control: &Control) -> Result<Task, Error> {
    build(parse(path, &read_file(path)?, &[])?, path, data, control)
}

fn parse<T: DeserializeOwned>(
    path: &Path,
    bytes: &[u8],
    changes: &[(String, String)],
) -> Result<T, Error> {
    let mistake = |error: toml::de::Error| {
        let before = error.span().and_then(|span| bytes.get(..span.start));
        let line = before.map(|text| format!("line {}: ", text.split(|&b| b == b'\n').count()));
        Error::in_file(path, line.unwrap_or_default() + error.message())
    };
    if changes.is_empty() {
        return toml::from_slice(bytes).map_err(mistake);
    }
    let mut recipe = Value::Table(toml::from_slice(bytes).map_err(mistake)?);
    for (key, text) in changes {
        let mut place = &mut recipe;
        for name in key.split('.') {
            if !place.is_table() {
                *place = Table::new().into();
            }
            let table = place.as_table_mut().expect("it was just made a table");
            place = table.entry(name).or_insert(false.into());
        }
        // A bare word is text, which spares the shell's user two layers of quotes.
        *place = text.parse().unwrap_or_else(|_| text.as_str().into());
    }
    recipe.try_into().map_err(mistake)
}

fn build(
    recipe: DependenceRecipe,
    path: &Path,
    data: Option<&Path>,
    control: &Control,
) -> Result<Task, Error> {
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
