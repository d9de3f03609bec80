//! The files in which MNIST and CIFAR are published.

use super::Samples;
use crate::Error;
use crate::error::require;

const CIFAR_SIDE: usize = 32;
const CIFAR_PLANE: usize = CIFAR_SIDE * CIFAR_SIDE;

/// Which CIFAR a binary file belongs to. Its records do not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cifar {
    /// One label, of 10, before each image.
    Ten,
    /// A coarse label, and then the label that is used, of 100.
    Hundred,
}

impl Cifar {
    /// Checks that the bytes are this CIFAR's records.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a broken record or an impossible label.
    pub fn check(self, bytes: &[u8]) -> Result<(), Error> {
        let (classes, len) = (if self == Self::Ten { 10 } else { 100 }, self.record_len());
        require(!bytes.is_empty() && bytes.len().is_multiple_of(len), || {
            format!("{} bytes are not whole CIFAR-{classes} records of {len}", bytes.len())
        })?;
        self.records(bytes).try_for_each(|(label, _)| {
            require(label < classes, || format!("CIFAR-{classes} has no label {label}"))
        })
    }

    fn record_len(self) -> usize {
        3 * CIFAR_PLANE + if self == Self::Ten { 1 } else { 2 }
    }

    /// Returns each record's label, and its red, green and blue planes.
    fn records(self, bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
        let start = self.record_len() - 3 * CIFAR_PLANE;
        bytes
            .chunks_exact(self.record_len())
            .map(move |record| (record[start - 1], &record[start..]))
    }
}

impl Samples {
    /// Reads an IDX file of unsigned bytes: square images, with or without a last axis of channels.
    ///
    /// # Errors
    /// [`Error::Invalid`] for any other content.
    pub fn from_idx(bytes: &[u8]) -> Result<Self, Error> {
        let (shape, pixels) = idx(bytes)?;
        match shape[..] {
            [_, rows, columns] if rows == columns => Self::images(pixels.to_vec(), rows, 1),
            [_, rows, columns, channels] if rows == columns => {
                Self::images(pixels.to_vec(), rows, channels)
            }
            _ => Err(Error::Invalid(format!("expected square images, not an array of {shape:?}"))),
        }
    }

    /// Adds the labels in an IDX file.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless it holds one byte for each sample.
    pub fn labelled_by_idx(self, bytes: &[u8]) -> Result<Self, Error> {
        let (shape, labels) = idx(bytes)?;
        require(shape.len() == 1, || {
            format!("expected a list of labels, not an array of {shape:?}")
        })?;
        self.labelled(labels.iter().map(|&label| label.into()).collect())
    }

    /// Reads the labelled images of one CIFAR binary file, or of several laid end to end.
    ///
    /// # Errors
    /// Those of [`Cifar::check`].
    pub fn from_cifar(bytes: &[u8], which: Cifar) -> Result<Self, Error> {
        which.check(bytes)?;
        let (mut pixels, mut labels) = (Vec::with_capacity(bytes.len()), Vec::new());
        for (label, planes) in which.records(bytes) {
            labels.push(label.into());
            pixels.extend(
                (0..CIFAR_PLANE).flat_map(|at| [0, 1, 2].map(|c| planes[c * CIFAR_PLANE + at])),
            );
        }
        Self::images(pixels, CIFAR_SIDE, 3)?.labelled(labels)
    }
}

/// Returns an IDX file's shape and its values.
fn idx(bytes: &[u8]) -> Result<(Vec<usize>, &[u8]), Error> {
    let parts = match bytes {
        [0, 0, 8, axes, rest @ ..] => rest.split_at_checked(4 * usize::from(*axes)),
        _ => None,
    };
    let (shape, values) =
        parts.ok_or_else(|| Error::Invalid("not an IDX file of unsigned bytes".into()))?;
    let shape: Vec<usize> =
        shape.as_chunks().0.iter().map(|&n| u32::from_be_bytes(n) as usize).collect();
    let len = shape.iter().try_fold(1_usize, |len, &axis| len.checked_mul(axis));
    require(len == Some(values.len()), || {
        format!("the IDX header promises an array of {shape:?}, but {} bytes follow", values.len())
    })?;
    Ok((shape, values))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(samples: &Samples, sample: usize) -> Vec<f32> {
        let mut values = Vec::new();
        samples.write(sample, &mut values);
        values
    }

    #[test]
    fn idx_files_are_read_and_broken_ones_refused() {
        let images =
            [&[0, 0, 8, 3, 0, 0, 0, 2, 0, 0, 0, 2, 0, 0, 0, 2][..], &[0, 0, 0, 0, 255, 51, 0, 0]]
                .concat();
        let labels = [0, 0, 8, 1, 0, 0, 0, 2, 7, 3];
        let samples = Samples::from_idx(&images).unwrap().labelled_by_idx(&labels).unwrap();
        assert_eq!(
            (samples.labels(), values(&samples, 1)),
            (&[7, 3][..], vec![1.0, 0.2, 0.0, 0.0])
        );
        assert!((0..images.len()).all(|cut| Samples::from_idx(&images[..cut]).is_err()));
        assert!(Samples::from_idx(&labels).is_err() && samples.labelled_by_idx(&images).is_err());
    }

    #[test]
    fn cifar_planes_become_channels_and_the_fine_label_is_used() {
        let mut record = vec![0; 2 + 3 * CIFAR_PLANE];
        (record[0], record[1], record[2 + 2 * CIFAR_PLANE + 1]) = (9, 42, 255);
        let samples = Samples::from_cifar(&record, Cifar::Hundred).unwrap();
        assert_eq!((samples.labels(), values(&samples, 0)[5]), (&[42][..], 1.0));
        assert!(Samples::from_cifar(&record, Cifar::Ten).is_err());
        assert!(Samples::from_cifar(&record[1..], Cifar::Ten).is_err());
    }
}
