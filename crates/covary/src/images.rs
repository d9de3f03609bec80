//! Classifying images: the IDX and CIFAR files that hold them, and the models that read them.
//!
//! [`crate::train::train_classifier`] makes the models.

use std::io::Read;
use std::path::Path;

pub use covary_neural::{Cifar, Classified, Classifier, Samples};
use flate2::read::MultiGzDecoder;

use crate::model::{MOST_BYTES, read_file};
use crate::{Entries, Error, Sheet};

/// Reads an IDX file of images, and perhaps one of their labels. Either may be gzipped.
///
/// # Errors
/// The operating system's, or [`Error::InFile`] for other content.
pub fn read_idx(images: &Path, labels: Option<&Path>) -> Result<Samples, Error> {
    let samples = Samples::from_idx(&unpacked(images)?).map_err(|e| Error::in_file(images, e))?;
    let Some(labels) = labels else { return Ok(samples) };
    samples.labelled_by_idx(&unpacked(labels)?).map_err(|error| Error::in_file(labels, error))
}

/// Reads CIFAR's binary files, gzipped or not, as one set of labelled images.
///
/// # Errors
/// The operating system's, or [`Error::InFile`] for other content.
pub fn read_cifar(files: &[impl AsRef<Path>], which: Cifar) -> Result<Samples, Error> {
    let mut records = Vec::new();
    for file in files.iter().map(AsRef::as_ref) {
        let bytes = unpacked(file)?;
        which.check(&bytes).map_err(|error| Error::in_file(file, error))?;
        records.extend_from_slice(&bytes);
    }
    Ok(Samples::from_cifar(&records, which)?)
}

/// Reads a classifier's file.
///
/// # Errors
/// The operating system's, or [`Error::InFile`] for a damaged, newer or other kind of model.
pub fn load_classifier(path: &Path) -> Result<Classifier, Error> {
    Classifier::from_bytes(&read_file(path)?).map_err(|error| Error::in_file(path, error))
}

/// Returns a row for each image: `image`, from 1; `label`, if known; `predicted`; its
/// `probability`; and, if wanted, the features as `f_1`, `f_2` and so on.
pub fn sheet(samples: &Samples, found: &Classified, with_features: bool) -> Sheet {
    let counts = |values: &[u32]| Entries::Counts(values.iter().map(|&v| v.into()).collect());
    let (mut sheet, count) = (Sheet::default(), samples.count());
    sheet.push("image", Entries::Counts((1..=count as u64).collect()));
    if !samples.labels().is_empty() {
        sheet.push("label", counts(samples.labels()));
    }
    sheet.push("predicted", counts(&found.classes));
    let rows =
        found.probabilities.chunks_exact(found.probabilities.len() / count).zip(&found.classes);
    sheet.push(
        "probability",
        Entries::Numbers(rows.map(|(row, &at)| row[at as usize].into()).collect()),
    );
    let width = if with_features { found.features.len() / count } else { 0 };
    for feature in 0..width {
        let values = found.features[feature..].iter().step_by(width).map(|&value| value.into());
        sheet.push(format!("f_{}", feature + 1), Entries::Numbers(values.collect()));
    }
    sheet
}

fn unpacked(path: &Path) -> Result<Vec<u8>, Error> {
    let (bytes, mut plain) = (read_file(path)?, Vec::new());
    if !bytes.starts_with(b"\x1f\x8b\x08") {
        return Ok(bytes);
    }
    let outcome = MultiGzDecoder::new(&bytes[..]).take(MOST_BYTES).read_to_end(&mut plain);
    outcome.map_err(|error| Error::in_file(path, format!("damaged gzip data: {error}")))?;
    match plain.len() as u64 {
        MOST_BYTES => Err(Error::in_file(path, "it unpacks to over 4 GiB")),
        _ => Ok(plain),
    }
}
