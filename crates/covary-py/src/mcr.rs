//! The fitted state behind `covary.MCRClassifier`, and `covary.h_score`.

use std::path::PathBuf;

use covary::mcr::{
    self, Classifier, Data, Floats, Labels, NetworkOptions, Options, Output, Shrinkage,
};
use covary::{Categories, Control, Notes, ReadOptions, Remark};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};

use crate::column::view;
use crate::error::{for_python, raise};
use crate::run::{Effort, Runner, invalid};
use crate::source::Source;
use crate::tables::Running;

const PREDICTING: &str = "Predicting";

/// A table, or the C-ordered array that it is.
#[derive(FromPyObject)]
pub enum Rows<'py> {
    Double(Bound<'py, PyArray2<f64>>),
    Single(Bound<'py, PyArray2<f32>>),
    Table(Source<'py>),
}

/// The target's name, each row's class, the classes' labels, whether those spell numbers, and weights.
#[derive(FromPyObject)]
pub struct Target<'py>(
    String,
    Bound<'py, PyArray1<u32>>,
    Vec<String>,
    bool,
    Option<Bound<'py, PyArray1<f64>>>,
);

/// The feature map and the shrinkage, and a network's loss, hidden layers and epochs.
type Choices = (String, Option<f64>, String, Vec<usize>, Option<f64>);

/// A fitted classifier.
#[pyclass(frozen, module = "covary._native")]
pub struct Mcr(Classifier);

#[pymethods]
impl Mcr {
    /// Returns the model and the warnings to give. `solve` leaves no work for the first prediction.
    #[staticmethod]
    fn fit(
        py: Python<'_>,
        rows: Rows<'_>,
        target: Target<'_>,
        options: Choices,
        solve: bool,
        running: Running,
    ) -> PyResult<(Self, Vec<String>)> {
        let (features, labels) = (options.0.parse().map_err(raise)?, target.labels()?);
        let shrinkage = options.1.map_or(Ok(Shrinkage::Auto), Shrinkage::fixed).map_err(raise)?;
        let (loss, hidden, epochs) = (options.2.parse().map_err(raise)?, options.3, options.4);
        let options =
            Options { features, shrinkage, network: NetworkOptions { loss, hidden, epochs } };
        let ((model, skipped), mut warnings) =
            rows.run(py, "Fitting", &ReadOptions::default(), running, |data, control| {
                let fitted = Classifier::fit(data, &labels, &options, control)?;
                if solve {
                    fitted.0.head()?;
                }
                Ok(fitted)
            })?;
        warnings.extend(skips(skipped));
        Ok((Self(model), warnings))
    }

    fn fit_alike(
        &self,
        py: Python<'_>,
        rows: Rows<'_>,
        target: Target<'_>,
        running: Running,
    ) -> PyResult<(Self, Vec<String>)> {
        let labels = target.labels()?;
        rows.run(py, "Fitting", &self.0.read_options(None), running, |data, control| {
            self.0.fit_alike(data, &labels, control).map(Self)
        })
    }

    fn merged(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        py.detach(|| self.0.merged(&other.0)).map(Self).map_err(raise)
    }

    /// Returns the values row by row: leave-one-out ones, if the rows' `target` is given.
    fn values<'py>(
        &self,
        py: Python<'py>,
        rows: Rows<'py>,
        target: Option<Target<'py>>,
        output: &str,
        running: Running,
    ) -> PyResult<(Bound<'py, PyArray2<f64>>, Vec<String>)> {
        let output = match output {
            "probabilities" => Output::Probabilities,
            "raw" => Output::Raw,
            "scores" => Output::Scores,
            _ => return Err(invalid("values", "'probabilities', 'raw' or 'scores'", output)),
        };
        let (labels, reading) =
            (target.map(Target::labels).transpose()?, self.0.read_options(None));
        let ((values, shape), warnings) =
            rows.run(py, PREDICTING, &reading, running, |data, control| {
                let values = match &labels {
                    Some(labels) => self.0.leave_one_out(data, labels, output, control)?,
                    None => self.0.values(data, output, control)?,
                };
                Ok((values, [data.rows(), self.0.head()?.outputs(output)]))
            })?;
        Ok((values.into_pyarray(py).reshape(shape)?, warnings))
    }

    /// Returns the classes' labels, and whether they spell numbers.
    fn classes(&self) -> (Vec<String>, bool) {
        (self.0.classes().labels.clone(), self.0.classes().numeric)
    }

    /// Returns the names of the columns offered in fitting, and whether all are plain numbers.
    fn columns(&self) -> (Vec<&str>, bool) {
        (self.0.schema().offered().collect(), self.0.schema().is_all_numbers())
    }

    fn options(&self) -> Choices {
        let Options { features, shrinkage, network } = self.0.options();
        (
            features.to_string(),
            if let Shrinkage::Fixed(amount) = shrinkage { Some(amount) } else { None },
            network.loss.name().to_owned(),
            network.hidden,
            network.epochs,
        )
    }

    /// Returns the shrinkage that was used, and the correlations of the scores.
    fn solution(&self, py: Python<'_>) -> PyResult<(f64, Vec<f64>)> {
        let head = py.detach(|| self.0.head()).map_err(raise)?;
        Ok((head.shrinkage(), head.correlations().to_vec()))
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).map_err(raise)
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| Classifier::load(path)).map(Self).map_err(raise)
    }

    /// Pickles hold the contents of a model file.
    #[new]
    fn unpickle(bytes: &[u8]) -> PyResult<Self> {
        Classifier::from_bytes(bytes).map(Self).map_err(raise)
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyBytes>,))> {
        Ok((py.get_type::<Self>(), (PyBytes::new(py, &self.0.to_bytes().map_err(raise)?),)))
    }
}

/// Returns the H-score, and the warnings to give.
#[pyfunction]
pub fn h_score(
    py: Python<'_>,
    rows: Rows<'_>,
    target: Target<'_>,
    shrunk: bool,
    running: Running,
) -> PyResult<(f64, Vec<String>)> {
    let labels = target.labels()?;
    let ((score, skipped), mut warnings) =
        rows.run(py, "Scoring", &ReadOptions::default(), running, |data, control| {
            mcr::h_score(data, &labels, shrunk, control)
        })?;
    warnings.extend(skips(skipped));
    Ok((score, warnings))
}

impl Rows<'_> {
    /// Runs `work`. Also returns a warning for each column with text that was not understood.
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        task: &str,
        reading: &ReadOptions,
        running: Running,
        work: impl FnOnce(Data<'_>, &Control) -> Result<T, covary::Error> + Send,
    ) -> PyResult<(T, Vec<String>)> {
        let runner = Runner::new(py, running.0, running.1, running.2)?;
        let run = |data: Data<'_>| {
            let effort = if data.rows() < 100 { Effort::Short } else { Effort::Long };
            runner.run(task, effort, |control| work(data, control))
        };
        let scattered = || invalid("the array", "in C order", "scattered");
        let (values, shape) = match self {
            Self::Double(array) => {
                (Floats::Double(view(array)?.to_slice().ok_or_else(scattered)?), array.shape())
            }
            Self::Single(array) => {
                (Floats::Single(view(array)?.to_slice().ok_or_else(scattered)?), array.shape())
            }
            Self::Table(source) => {
                return source.with_table(reading, &runner, |table| {
                    Ok((run(Data::Table(table))?, misread(table, task == PREDICTING)))
                });
            }
        };
        Ok((run(Data::Rows(values, shape[1]))?, Vec::new()))
    }
}

impl Target<'_> {
    fn labels(self) -> PyResult<Labels> {
        let Self(name, codes, levels, numeric, weights) = self;
        let weights =
            weights.map(|weights| view(&weights).map(|view| view.to_vec())).transpose()?;
        let levels = Categories { codes: view(&codes)?.to_vec(), levels };
        Labels::new(&name, levels, numeric, weights.as_deref()).map_err(raise)
    }
}

/// Returns a warning for each column whose text was read as gaps or, when `predicting`, is mostly
/// of new levels.
pub fn misread(table: &covary::Table<'_>, predicting: bool) -> Vec<String> {
    let remarks =
        table.fields().iter().flat_map(|field| field.remarks.iter().map(move |r| (field, r)));
    let unread = remarks.filter(|(_, remark)| match remark {
        Remark::NewLevels { cells, .. } => predicting && *cells >= 10 && 2 * cells > table.rows(),
        _ => matches!(remark, Remark::Missing { .. }),
    });
    unread
        .map(|(field, remark)| format!("column {}: {remark}", covary::quoted(&field.column.name)))
        .collect()
}

/// Returns a warning for each reason that columns were left out.
pub fn skips(skipped: Vec<covary::Skipped>) -> impl Iterator<Item = String> {
    Notes { skipped, ..Notes::default() }.lines(5).into_iter().map(|line| for_python(&line))
}
