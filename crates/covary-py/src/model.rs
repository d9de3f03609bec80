//! The dependence model, and the functions of one pair that use it.

use std::path::PathBuf;

use covary::{Measure, Network, Picture, ShapeExample};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyMapping, PyTuple};

use crate::error::raise;
use crate::pairs::with_pair;
use crate::run::{Effort, Runner, invalid};

/// The pictures held at once.
const CHUNK: usize = 32;

/// A trained network that reads pictures of pairs. Get one from `default()` or `load(path)`.
#[pyclass(frozen, module = "covary")]
pub struct DependenceModel(covary::DependenceModel);

/// A model, or the path of one.
#[derive(FromPyObject)]
pub enum ModelChoice {
    #[pyo3(annotation = "DependenceModel")]
    Loaded(Py<DependenceModel>),
    #[pyo3(annotation = "path")]
    File(PathBuf),
}

/// Returns the model chosen, or else the one that Covary ships.
pub fn chosen(choice: Option<ModelChoice>) -> PyResult<covary::DependenceModel> {
    match choice {
        Some(ModelChoice::Loaded(model)) => Ok(model.get().0.clone()),
        Some(ModelChoice::File(path)) => covary::DependenceModel::load(path).map_err(raise),
        None => Ok(covary::DependenceModel::default()),
    }
}

#[pymethods]
impl DependenceModel {
    /// Read a model from the bytes of its file.
    #[new]
    fn new(data: &[u8]) -> PyResult<Self> {
        Ok(Self(Network::from_bytes(data).map_err(raise)?.into()))
    }

    /// Return the model that Covary ships.
    #[staticmethod]
    #[pyo3(name = "default")]
    fn shipped() -> Self {
        Self(covary::DependenceModel::default())
    }

    /// Return the shipped model as fine-tuned for features, with the heads `ridge` and
    /// `kernel_ridge`: the probability that such a regression of y on x helps a classifier.
    #[staticmethod]
    fn usefulness() -> Self {
        Self(covary::DependenceModel::usefulness())
    }

    /// Read a model that `covary teach` or `covary train` made.
    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        chosen(Some(ModelChoice::File(path))).map(Self)
    }

    /// Write the model, whole or not at all.
    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).map_err(raise)
    }

    /// What tells this model from any other. Only vectors of one model can be compared.
    #[getter]
    fn id(&self) -> String {
        self.0.id()
    }

    /// The length of a vector.
    #[getter]
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    /// Each head's name, with its classes; a score has none.
    #[getter]
    fn heads<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let heads = PyDict::new(py);
        for head in self.0.heads() {
            heads.set_item(&head.name, PyTuple::new(py, head.classes())?)?;
        }
        Ok(heads)
    }

    /// Return the network's estimates, `dcor` and `pearson`, for the rows that are not outliers.
    ///
    /// `dcor` estimates the root of `dcor_sq_unbiased`, clipped at zero. They show what the network
    /// has learned; for the measures themselves, use `covary.measure`.
    fn correlations<'py>(
        &self,
        x: &Bound<'py, PyAny>,
        y: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let found = with_pair(x, y, |x, y| self.0.correlations(x, y).map_err(raise))?;
        let fields = (found.dcor.unwrap_or(f64::NAN), found.pearson.unwrap_or(f64::NAN));
        x.py().import("covary._shapes")?.call_method1("Correlations", fields)
    }

    /// Return each head's output for an iterable of `(x, y)`, with a row for each pair.
    ///
    /// A head with classes gives their probabilities, in the order of `heads`; the others give one
    /// score. No test is run. A pair whose inliers are under four, or constant, gives NaN.
    fn predict<'py>(&self, pairs: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyDict>> {
        let heads = self.0.heads();
        let mut outputs = vec![Vec::new(); heads.len()];
        let count = self.for_pictures(pairs, |pictures| {
            for (prediction, picture) in self.0.predict(pictures).iter().zip(pictures) {
                let defined = |&value: &f32| if picture.varies() { value.into() } else { f64::NAN };
                for (head, output) in heads.iter().zip(&mut outputs) {
                    output.extend(prediction.values(&head.name).into_iter().flatten().map(defined));
                }
            }
        })?;
        let arrays = PyDict::new(pairs.py());
        for (head, output) in heads.iter().zip(outputs) {
            let array = output.into_pyarray(pairs.py());
            match head.classes().len() {
                0 => arrays.set_item(&head.name, array)?,
                classes => arrays.set_item(&head.name, array.reshape([count, classes])?)?,
            }
        }
        Ok(arrays)
    }

    /// Return the vectors of an iterable of `(x, y)`, with a row for each pair.
    fn vectors<'py>(&self, pairs: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let mut values = Vec::new();
        let count =
            self.for_pictures(pairs, |pictures| values.extend(self.0.embed(pictures).concat()))?;
        values.into_pyarray(pairs.py()).reshape([count, self.0.dimension()])
    }

    /// Return a new model that also names the shapes in `examples`, at once and without training.
    ///
    /// `examples` maps each name to about ten `(x, y)` pairs of that shape. Shapes taught before
    /// are kept. Pass the result as `model` to `covary.scan` or `covary.shape`, or `save` it.
    #[pyo3(signature = (examples, *, threads=None, seed=0))]
    fn teach(
        &self,
        examples: &Bound<'_, PyMapping>,
        threads: Option<i64>,
        seed: i128,
    ) -> PyResult<Self> {
        let (runner, mut all) = (Runner::new(examples.py(), threads, seed, None)?, Vec::new());
        for item in examples.items()? {
            let (shape, pairs): (String, Bound<'_, PyAny>) = item.extract()?;
            let before = all.len();
            for pair in pairs.try_iter()? {
                let [x, y]: [Bound<'_, PyAny>; 2] = pair?.extract()?;
                all.push(with_pair(&x, &y, |x, y| ShapeExample::new(&shape, x, y).map_err(raise))?);
            }
            if all.len() == before {
                return Err(invalid(&format!("the examples of {shape:?}"), "one or more", "none"));
            }
        }
        let teach = |control: &_| covary::teach(&self.0, all, control);
        Ok(Self(runner.run("Teaching", Effort::Long, teach)?.model))
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>,) {
        (PyBytes::new(py, &self.0.to_bytes()),)
    }

    fn __repr__(&self) -> String {
        let heads: Vec<&str> = self.0.heads().iter().map(|head| head.name.as_str()).collect();
        format!("<DependenceModel {} with heads {heads:?}>", self.0.id())
    }
}

impl DependenceModel {
    /// Draws each pair and calls `read` on a few pictures at a time. Returns how many there were.
    fn for_pictures(
        &self,
        pairs: &Bound<'_, PyAny>,
        mut read: impl FnMut(&[Picture]) + Send,
    ) -> PyResult<usize> {
        let draw = |pair: PyResult<Bound<'_, PyAny>>| {
            let [x, y]: [Bound<'_, PyAny>; 2] = pair?.extract()?;
            with_pair(&x, &y, |x, y| self.0.draw(x, y).map_err(raise))
        };
        let (py, mut pictures, mut count) = (pairs.py(), pairs.try_iter()?.map(draw), 0);
        loop {
            let chunk: Vec<Picture> = pictures.by_ref().take(CHUNK).collect::<PyResult<_>>()?;
            py.detach(|| read(&chunk));
            py.check_signals()?;
            count += chunk.len();
            if chunk.len() < CHUNK {
                return Ok(count);
            }
        }
    }
}

/// Name the shape of the relationship between x and y, and return a `covary.Shape`.
///
/// Takes what `covary.measure` takes. Swapping, flipping or rescaling the columns changes nothing.
/// `model` is a `DependenceModel` or the path of one.
#[pyfunction]
#[pyo3(signature = (x, y, *, model=None, threads=None, seed=0))]
pub fn shape<'py>(
    x: &Bound<'py, PyAny>,
    y: &Bound<'py, PyAny>,
    model: Option<ModelChoice>,
    threads: Option<i64>,
    seed: i128,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, model) = (x.py(), chosen(model)?);
    let runner = Runner::new(py, threads, seed, None)?;
    let shape = with_pair(x, y, |x, y| {
        let effort = Effort::of(Measure::Dcor, x.len());
        runner.run("Testing", effort, |control| covary::shape(x, y, &model, control))
    })?;
    let levels = shape.groups.into_iter().flat_map(|(_, levels)| levels).map(|level| {
        let median = level.median.unwrap_or(f64::NAN);
        (level.name, level.n, median, level.difference.to_string(), level.p_value)
    });
    let confidence = shape.confidence.unwrap_or(f64::NAN);
    let fields = (shape.label, confidence, shape.probabilities, levels.collect::<Vec<_>>());
    py.import("covary._shapes")?.call_method1("_shape", fields)
}

/// Return the dependence representation of two numeric columns, as a float32 vector.
///
/// It keeps direction, so a rising line and a falling one differ. Only vectors of one model can be
/// compared: keep `DependenceModel.id` with them.
#[pyfunction]
#[pyo3(signature = (x, y, *, model=None))]
pub fn embed<'py>(
    x: &Bound<'py, PyAny>,
    y: &Bound<'py, PyAny>,
    model: Option<ModelChoice>,
) -> PyResult<Bound<'py, PyArray1<f32>>> {
    let model = chosen(model)?;
    let picture = with_pair(x, y, |x, y| model.draw(x, y).map_err(raise))?;
    Ok(model.embed(&[picture]).concat().into_pyarray(x.py()))
}
