//! What a classifier reads: square images of bytes, or rows of numbers.

use std::ops::Range;

use crate::Error;
use crate::error::require;
use crate::network::Size;

/// A label beyond this is a mistake, not a class.
const MOST_CLASSES: u32 = 1 << 12;

/// Images or rows of one size, with or without a class for each.
#[derive(Clone)]
pub struct Samples {
    pub(super) size: Size,
    values: Values,
    labels: Vec<u32>,
    weights: Vec<f64>,
}

#[derive(Clone)]
enum Values {
    Bytes(Vec<u8>),
    Floats(Vec<f32>),
}

impl Samples {
    /// Takes pixels, indexed by image, row, column and channel. The network sees 255 as 1.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless they make one or more whole images.
    pub fn images(pixels: Vec<u8>, side: usize, channels: usize) -> Result<Self, Error> {
        Self::new(pixels.len(), Values::Bytes(pixels), side, channels)
    }

    /// Takes rows of `width` numbers each.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless they are finite and make one or more whole rows.
    pub fn rows(values: Vec<f32>, width: usize) -> Result<Self, Error> {
        require(values.iter().all(|value| value.is_finite()), || {
            "a network's inputs must be finite; fill the gaps first".to_owned()
        })?;
        Self::new(values.len(), Values::Floats(values), 1, width)
    }

    /// Adds each sample's class, counted from 0.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a wrong number of labels, or one of 4,096 or more.
    pub fn labelled(self, labels: Vec<u32>) -> Result<Self, Error> {
        require(labels.len() == self.count(), || {
            format!("there are {} labels for {} samples", labels.len(), self.count())
        })?;
        require(labels.iter().all(|&label| label < MOST_CLASSES), || {
            format!("a network can learn at most {MOST_CLASSES} classes")
        })?;
        Ok(Self { labels, ..self })
    }

    /// Sets how much each sample counts.
    ///
    /// # Errors
    /// [`Error::Invalid`] unless each has a weight from 1e-100 to 1e100.
    pub fn weighted(self, weights: Vec<f64>) -> Result<Self, Error> {
        let usable = weights.iter().all(|weight| (1e-100..=1e100).contains(weight));
        require(usable && weights.len() == self.count(), || {
            "each sample needs a weight from 1e-100 to 1e100".to_owned()
        })?;
        Ok(Self { weights, ..self })
    }

    /// Returns the number of samples, which is never 0.
    pub fn count(&self) -> usize {
        self.size.batch
    }

    /// Returns each sample's class; nothing if they are not labelled.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// Copies a run of the samples.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the range is empty, or reaches past the last.
    pub fn part(&self, range: Range<usize>) -> Result<Self, Error> {
        require(!range.is_empty() && range.end <= self.count(), || {
            format!("cannot take the samples {range:?} of {}", self.count())
        })?;
        Ok(self.picked(&range.collect::<Vec<_>>()))
    }

    /// Copies at most `count` samples, evenly spaced.
    pub(super) fn thinned(&self, count: usize) -> Self {
        let count = count.min(self.count());
        self.picked(&(0..count).map(|at| at * self.count() / count).collect::<Vec<_>>())
    }

    pub(super) fn weight(&self, sample: usize) -> f64 {
        self.weights.get(sample).copied().unwrap_or(1.0)
    }

    /// Appends one sample's values.
    pub(super) fn write(&self, sample: usize, out: &mut Vec<f32>) {
        let len = self.size.flat().channels;
        match &self.values {
            Values::Bytes(all) => {
                out.extend(all[sample * len..][..len].iter().map(|&v| f32::from(v) / 255.0))
            }
            Values::Floats(all) => out.extend_from_slice(&all[sample * len..][..len]),
        }
    }

    /// Returns each channel's mean and standard deviation; 1 in place of a deviation of 0.
    pub(super) fn spreads(&self) -> Vec<[f32; 2]> {
        let (mut sums, mut values) = (vec![[0.0_f64; 2]; self.size.channels], Vec::new());
        for sample in 0..self.count() {
            values.clear();
            self.write(sample, &mut values);
            for pixel in values.chunks_exact(sums.len()) {
                for ([sum, squares], &value) in sums.iter_mut().zip(pixel) {
                    *sum += f64::from(value);
                    *squares += f64::from(value).powi(2);
                }
            }
        }
        let spread = |sums: &[f64; 2]| {
            let [mean, square] = sums.map(|sum| sum / self.size.pixels() as f64);
            let variance = square - mean * mean;
            [mean as f32, if variance > 1e-12 * square { variance.sqrt() as f32 } else { 1.0 }]
        };
        sums.iter().map(spread).collect()
    }

    fn new(len: usize, values: Values, side: usize, channels: usize) -> Result<Self, Error> {
        let each = side.saturating_mul(side).saturating_mul(channels);
        require(len > 0 && len.is_multiple_of(each), || {
            format!("{len} values do not make one or more samples of {each}")
        })?;
        let size = Size { batch: len / each, side, channels };
        Ok(Self { size, values, labels: Vec::new(), weights: Vec::new() })
    }

    fn picked(&self, samples: &[usize]) -> Self {
        fn pick<T: Copy>(all: &[T], len: usize, samples: &[usize]) -> Vec<T> {
            samples
                .iter()
                .filter_map(|at| all.get(at * len..(at + 1) * len))
                .collect::<Vec<_>>()
                .concat()
        }
        let len = self.size.flat().channels;
        let values = match &self.values {
            Values::Bytes(all) => Values::Bytes(pick(all, len, samples)),
            Values::Floats(all) => Values::Floats(pick(all, len, samples)),
        };
        let (labels, weights) = (pick(&self.labels, 1, samples), pick(&self.weights, 1, samples));
        Self { size: Size { batch: samples.len(), ..self.size }, values, labels, weights }
    }
}

impl std::fmt::Debug for Samples {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Samples").field("size", &self.size).finish_non_exhaustive()
    }
}
