//! Recipes that train a classifier of images.

use std::path::Path;

use serde::Deserialize;

use super::{Architecture, Augmentation, Cifar, Classification, Loss, Samples, Training};
use crate::Error;
use crate::images::{read_cifar, read_idx};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ClassifierRecipe {
    #[serde(default)]
    loss: Loss,
    images: Images,
    #[serde(default)]
    augmentation: Augmentation,
    network: Architecture,
    #[serde(default)]
    training: Training,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Images {
    format: Format,
    first: Option<usize>,
    hold_out: Option<usize>,
    #[serde(default)]
    standardize: bool,
    for_reports: Option<usize>,
    for_head: Option<usize>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    Idx,
    Cifar10,
    Cifar100,
}

impl ClassifierRecipe {
    /// Reads the images in the folder `data`, for the recipe at `path`.
    pub fn build(self, path: &Path, data: Option<&Path>) -> Result<Classification, Error> {
        let Images { format, first, hold_out, standardize, for_reports, for_head } = self.images;
        let advice = "the recipe trains on images; name their folder with --data";
        let folder = data.ok_or_else(|| Error::in_file(path, advice))?;
        let all = format.read(folder, false)?;
        let within = |name: &str, value: Option<usize>, most: usize| match value {
            Some(value) if !(1..=most).contains(&value) => {
                Err(Error::in_file(path, format!("{name} must be from 1 to {most}, not {value}")))
            }
            _ => Ok(value),
        };
        let left = all.count() - within("hold_out", hold_out, all.count() - 1)?.unwrap_or(0);
        let used = within("first", first, left)?.unwrap_or(left);

        let mut task = Classification::new(self.network, all.part(0..used)?);
        task.held_out.push(match hold_out {
            Some(_) => ("held_out".to_owned(), all.part(left..all.count())?),
            None => ("test".to_owned(), format.read(folder, true)?),
        });
        (task.loss, task.training, task.augmentation) =
            (self.loss, self.training, self.augmentation);
        task.standardize = standardize;
        task.report_samples = for_reports.unwrap_or(task.report_samples);
        task.head_samples = for_head.unwrap_or(task.head_samples);
        Ok(task)
    }
}

impl Format {
    /// Reads a split from the files, by the names under which they are published.
    fn read(self, folder: &Path, test: bool) -> Result<Samples, Error> {
        let find = |name: String| {
            let (plain, packed) = (folder.join(&name), folder.join(name + ".gz"));
            if packed.exists() && !plain.is_file() { packed } else { plain }
        };
        match (self, test) {
            (Self::Idx, _) => {
                let split = if test { "t10k" } else { "train" };
                let labels = find(format!("{split}-labels-idx1-ubyte"));
                read_idx(&find(format!("{split}-images-idx3-ubyte")), Some(&labels))
            }
            (Self::Cifar10, false) => read_cifar(
                &[1, 2, 3, 4, 5].map(|n| find(format!("data_batch_{n}.bin"))),
                Cifar::Ten,
            ),
            (Self::Cifar10, true) => read_cifar(&[find("test_batch.bin".into())], Cifar::Ten),
            (Self::Cifar100, false) => read_cifar(&[find("train.bin".into())], Cifar::Hundred),
            (Self::Cifar100, true) => read_cifar(&[find("test.bin".into())], Cifar::Hundred),
        }
    }
}
