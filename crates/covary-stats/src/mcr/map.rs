//! The function f of MCR: from a table's encoded columns to features.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::encoder::Encoded;
use super::kernel::Kernel;
use crate::Error;

/// A fixed function from the output of an [`Encoder`](super::Encoder) to features.
pub trait FeatureMap: Sync {
    /// Returns the number of features.
    fn width(&self) -> usize;

    /// Writes the features of one or more `rows`. Both slices hold one whole column after another.
    /// A row's features must be finite, and must not depend on the other rows.
    fn apply(&self, rows: usize, inputs: &[f64], out: &mut [f64]);

    /// Returns whether the map is whole and takes this many inputs. Stored maps are checked by it.
    fn takes(&self, inputs: usize) -> bool;
}

/// The kinds of feature map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Features {
    /// The columns as given.
    #[default]
    Linear,
    /// A smooth curve of each column: an additive model.
    Basis,
    /// A radial basis function kernel, which finds interactions too.
    Kernel,
    /// Trained networks, which this crate takes as a [`Map::Custom`].
    Network,
}

/// A fitted feature map. `M` is a kind that the caller supplies, such as a network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Map<M = NoMap> {
    /// The encoded columns themselves.
    Linear,
    /// See [`Basis`].
    Basis(Basis),
    /// See [`Kernel`].
    Kernel(Kernel),
    /// The caller's.
    Custom(M),
}

/// Stands for `M` where there is no custom map.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum NoMap {}

impl FeatureMap for NoMap {
    fn width(&self) -> usize {
        match *self {}
    }

    fn apply(&self, _: usize, _: &[f64], _: &mut [f64]) {
        match *self {}
    }

    fn takes(&self, _: usize) -> bool {
        match *self {}
    }
}

impl<M: FeatureMap> Map<M> {
    /// Returns the kind of map.
    pub fn features(&self) -> Features {
        match self {
            Self::Basis(_) => Features::Basis,
            Self::Kernel(_) => Features::Kernel,
            Self::Linear => Features::Linear,
            Self::Custom(_) => Features::Network,
        }
    }

    /// Returns the map as a function, unless it leaves the columns as they are.
    pub fn function(&self) -> Option<&dyn FeatureMap> {
        match self {
            Self::Linear => None,
            Self::Basis(basis) => Some(basis),
            Self::Kernel(kernel) => Some(kernel),
            Self::Custom(custom) => Some(custom),
        }
    }
}

/// Columns that have been matched with an encoder and a map, and can write their rows' features.
pub(super) struct Mapped<'a> {
    pub encoded: Encoded<'a>,
    pub map: Option<&'a dyn FeatureMap>,
}

impl Mapped<'_> {
    pub fn width(&self) -> usize {
        self.map.map_or_else(|| self.encoded.encoder().width(), FeatureMap::width)
    }

    pub fn write(&self, rows: &[u32], out: &mut [f64]) {
        match self.map {
            Some(map) => map.apply(rows.len(), self.encoded.matrix(rows).values(), out),
            None => self.encoded.write(rows, out),
        }
    }
}

impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Linear => "linear",
            Self::Basis => "basis",
            Self::Kernel => "kernel",
            Self::Network => "network",
        })
    }
}

impl FromStr for Features {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "linear" => Ok(Self::Linear),
            "basis" => Ok(Self::Basis),
            "kernel" => Ok(Self::Kernel),
            "network" => Ok(Self::Network),
            _ => Err(Error::invalid(
                "features",
                format!("{name:?}"),
                "linear, basis, kernel or network",
            )),
        }
    }
}
