//! `covary._native`: the bridge between Python's objects and the `covary` crate.

mod arrow;
mod column;
mod distributed;
mod error;
mod features;
mod maximal;
mod mcr;
mod model;
mod pairs;
mod report;
mod run;
mod scan;
mod source;
mod tables;
mod vectors;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;
    use pyo3::types::PyTuple;

    #[pymodule_export]
    use crate::distributed::{Summary, files};
    #[pymodule_export]
    use crate::features::{FeaturePlan, select};
    #[pymodule_export]
    use crate::maximal::Transformations;
    #[pymodule_export]
    use crate::mcr::{Mcr, h_score};
    #[pymodule_export]
    use crate::model::{DependenceModel, embed, shape};
    #[pymodule_export]
    use crate::pairs::{IndependenceTest, independence_test, measure, strength};
    #[pymodule_export]
    use crate::report::{Draft, Plot, plot};
    #[pymodule_export]
    use crate::scan::scan;
    #[pymodule_export]
    use crate::tables::matrix;
    #[pymodule_export]
    use crate::vectors::{embed_pairs, similar};

    /// Runs the `covary` command and returns its exit status.
    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| covary_cli::run(arguments))
    }

    #[pymodule_init]
    fn constants(module: &Bound<'_, PyModule>) -> PyResult<()> {
        let names = covary::Measure::ALL.iter().map(|measure| measure.name());
        module.add("MEASURES", PyTuple::new(module.py(), names)?)?;
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
