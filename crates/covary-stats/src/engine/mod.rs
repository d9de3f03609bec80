//! The all-pairs engine, and the two interfaces through which measures join it.

mod kernel;
mod products;
mod tiles;

pub(crate) use kernel::{Kernel, Reuse, Side, prepare_pair, summarise_all, with_pair};
pub(crate) use products::correlation_matrix;
pub(crate) use tiles::{Pairs, Tile, fill_matrix, for_each_tile};

use crate::prepare::Prepared;
use crate::{Column, Control, Error, Test};

/// Everything the crate asks of a measure. Columns are known to be equally long.
///
/// A measure that works from sorted columns implements the smaller [`Kernel`] instead.
pub(crate) trait Method {
    fn measure(&self, x: &Column, y: &Column, control: &Control) -> Result<Option<f64>, Error>;

    fn test(&self, x: &Column, y: &Column, control: &Control) -> Result<Test, Error>;

    fn matrix(&self, columns: &[&Column], control: &Control) -> Result<Vec<f64>, Error>;

    /// Measures the listed pairs of columns that a scan has already prepared.
    fn listed(
        &self,
        columns: &[&Column],
        prepared: &[Prepared],
        pairs: &[(usize, usize)],
        control: &Control,
    ) -> Result<Vec<Option<f64>>, Error>;
}
