//! A dependence model, applied to columns and kept in files.

use std::io::{Read, Write};
use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use covary_neural::{Network, Picture};
use rayon::prelude::*;

use crate::{Column, Control, Error, SkipReason, Skipped, StatsError, TableError, Values};

/// The pairs that one task draws and passes through the network.
const CHUNK: usize = 32;

/// A trained network that reads pictures of pairs. The default is the one that Covary ships.
///
/// It is cheap to clone, and it dereferences to the [`Network`] itself.
///
/// # Examples
/// ```
/// use covary::{Column, DependenceModel};
///
/// let x = Column::numeric("x", (0..200).map(f64::from).collect::<Vec<_>>());
/// let y = Column::numeric("y", (0..200).map(|i| f64::from(i % 7 - i)).collect::<Vec<_>>());
/// let estimates = DependenceModel::default().correlations(&x, &y)?;
/// assert!(estimates.pearson.is_some_and(|pearson| pearson < -0.95));
/// # Ok::<(), covary::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct DependenceModel(Arc<Network>);

/// The network's estimates for the rows that are not outliers; `None` if they are undefined.
///
/// They show what the network has learned. For the measures themselves, use [`crate::measure`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Correlations {
    /// Estimates `√max(0, dcor_sq_unbiased)`.
    pub dcor: Option<f64>,
    /// Estimates Pearson's correlation.
    pub pearson: Option<f64>,
}

impl Default for DependenceModel {
    fn default() -> Self {
        static SHIPPED: LazyLock<DependenceModel> = LazyLock::new(|| Network::shipped().into());
        SHIPPED.clone()
    }
}

impl From<Network> for DependenceModel {
    fn from(network: Network) -> Self {
        Self(Arc::new(network))
    }
}

impl Deref for DependenceModel {
    type Target = Network;

    fn deref(&self) -> &Network {
        &self.0
    }
}

impl DependenceModel {
    /// Reads a model file.
    ///
    /// # Errors
    /// The operating system's, or [`Error::InFile`] for a damaged, truncated or newer model.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let network = Network::from_bytes(&read_file(path)?);
        Ok(network.map_err(|error| Error::in_file(path, error))?.into())
    }

    /// Writes a model file, whole or not at all.
    ///
    /// # Errors
    /// The operating system's.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        write_file(path.as_ref(), &self.to_bytes())
    }

    /// Draws two numeric columns as the model reads them.
    ///
    /// # Errors
    /// [`Error::Unusable`] for a categorical column, or a difference in length.
    pub fn draw(&self, x: &Column<'_>, y: &Column<'_>) -> Result<Picture, Error> {
        Column::common_len(&[x, y])?;
        Ok(self.picture(numbers(x)?, numbers(y)?))
    }

    /// Returns the estimates of the heads `dcor` and `pearson`.
    ///
    /// # Errors
    /// Those of [`Self::draw`], and [`Error::NoHead`].
    pub fn correlations(&self, x: &Column<'_>, y: &Column<'_>) -> Result<Correlations, Error> {
        ["dcor", "pearson"].into_iter().try_for_each(|head| self.require_head(head))?;
        let pictures = [self.draw(x, y)?];
        let prediction = &self.predict(&pictures)[0];
        let estimate = |head| prediction.score(head).filter(|_| pictures[0].varies());
        Ok(Correlations { dcor: estimate("dcor"), pearson: estimate("pearson") })
    }

    pub(crate) fn require_head(&self, name: &'static str) -> Result<(), Error> {
        let heads = || self.heads().iter().map(|head| &head.name);
        match heads().any(|head| head == name) {
            true => Ok(()),
            false => Err(Error::NoHead { name, found: heads().cloned().collect() }),
        }
    }

    /// Draws the pairs, and hands their pictures to `read` a few at a time, in parallel.
    pub(crate) fn map_pairs<T: Send>(
        &self,
        pairs: &[[&[f64]; 2]],
        control: &Control,
        read: impl Fn(&[Picture]) -> Vec<T> + Sync,
    ) -> Result<Vec<T>, Error> {
        let task = |pairs: &[[&[f64]; 2]]| {
            control.check()?;
            let pictures: Vec<Picture> = pairs.iter().map(|[x, y]| self.picture(x, y)).collect();
            control.progress.advance(pairs.len() as u64);
            Ok(read(&pictures))
        };
        control.progress.begin(pairs.len() as u64);
        let parts: Result<Vec<Vec<T>>, StatsError> = match pairs.len() <= CHUNK {
            true => pairs.chunks(CHUNK).map(task).collect(),
            false => control.install(|| pairs.par_chunks(CHUNK).map(task).collect()),
        };
        Ok(parts?.into_iter().flatten().collect())
    }
}

pub(crate) fn numbers<'a>(column: &'a Column<'_>) -> Result<&'a [f64], Error> {
    match &column.values {
        Values::Numeric(numbers) => Ok(&numbers.offsets),
        Values::Categorical(_) => {
            Err(Error::Unusable(Skipped { name: column.name.clone(), reason: SkipReason::Groups }))
        }
    }
}

/// The largest file that is read whole. The largest classifier's moments take 2.3 GiB.
pub(crate) const MOST_BYTES: u64 = 4 << 30;

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    let at_fault = |error| TableError::from(error).in_file(path.display());
    let (file, mut bytes) = (std::fs::File::open(path).map_err(at_fault)?, Vec::new());
    if file.metadata().map_err(at_fault)?.len() < MOST_BYTES
        && (file.take(MOST_BYTES).read_to_end(&mut bytes).map_err(at_fault)? as u64) < MOST_BYTES
    {
        return Ok(bytes);
    }
    Err(Error::in_file(path, "it is over 4 GiB, the limit for a model, a plan or a set of images"))
}

pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    Ok(crate::write_atomically(path, |file| file.write_all(bytes))?)
}
