//! The stored form of a model: safetensors, with one metadata entry.
//!
//! The entry `covary` holds JSON: the `format_version`, the `design`, and a `checksum` of the
//! design's text and the tensors, from which the model's id is made. A checkpoint is a model with
//! more tensors, and a `run` that says which training made it and how far that got.
//!
//! Format 2 adds classifiers and taught shapes. A model that needs neither is written as format 1.

use std::collections::HashMap;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::network::{Layout, Role, Weights};

const LATEST_VERSION: u64 = 2;
const METADATA_KEY: &str = "covary";

/// What a file says of its weights.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Description {
    format_version: u64,
    #[serde(default, skip_serializing_if = "Kind::is_dependence")]
    kind: Kind,
    /// Kept as text, so that the checksum does not depend on how a later release writes it.
    design: String,
}

/// What a model is for.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    #[default]
    Dependence,
    Classifier,
}

/// What a checkpoint holds beyond the model.
pub(crate) struct RunState {
    pub run: Run,
    /// The optimiser's state.
    pub optimizer: Vec<f32>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Run {
    pub fingerprint: u64,
    pub step: u64,
}

/// A file whose header has been read.
pub(crate) struct Stored<'a> {
    header: Header,
    bytes: &'a [u8],
}

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(flatten)]
    description: Description,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    run: Option<Run>,
    checksum: String,
}

/// The one field that every format version has.
#[derive(Deserialize)]
struct Versioned {
    format_version: u64,
}

impl Kind {
    fn is_dependence(&self) -> bool {
        *self == Self::Dependence
    }

    fn name(self) -> &'static str {
        if self.is_dependence() { "a dependence model" } else { "a classifier" }
    }
}

impl Description {
    pub fn new(format_version: u64, kind: Kind, design: &impl Serialize) -> Self {
        let design = serde_json::to_string(design).expect("a design is plain data");
        Self { format_version, kind, design }
    }

    pub fn id(&self, weights: &Weights) -> String {
        format!("cv-{}", self.checksum(weights, None))
    }

    pub fn write(&self, weights: &Weights, state: Option<&RunState>) -> Vec<u8> {
        let bytes =
            |values: &[f32]| values.iter().flat_map(|v| v.to_le_bytes()).collect::<Vec<u8>>();
        let mut tensors = Vec::new();
        for slot in &weights.layout.slots {
            let store =
                if slot.role == Role::Moments { &weights.moments } else { &weights.parameters };
            tensors.push((
                slot.name.as_str(),
                slot.shape.clone(),
                bytes(&store[slot.range.clone()]),
            ));
        }
        if let Some(RunState { optimizer, .. }) = state {
            tensors.push(("optimizer", vec![optimizer.len()], bytes(optimizer)));
        }
        let (run, checksum) = (state.map(|state| state.run), self.checksum(weights, state));
        let header = Header { description: self.clone(), run, checksum };
        let header = serde_json::to_string(&header).expect("a header is plain data");
        let views = tensors.iter().map(|(name, shape, bytes)| {
            (
                name,
                TensorView::new(Dtype::F32, shape.clone(), bytes).expect("a slot fits its shape"),
            )
        });
        safetensors::serialize(views, Some(HashMap::from([(METADATA_KEY.to_owned(), header)])))
            .expect("the tensors have distinct names")
    }

    fn checksum(&self, weights: &Weights, state: Option<&RunState>) -> String {
        let optimizer = state.iter().flat_map(|state| &state.optimizer);
        let floats = weights.parameters.iter().chain(&weights.moments).chain(optimizer);
        let words = (self.design.bytes().map(u64::from))
            .chain(floats.map(|value| value.to_bits().into()))
            .chain(state.iter().flat_map(|state| [state.run.fingerprint, state.run.step]));
        format!("{:016x}", digest(words))
    }
}

impl<'a> Stored<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let header = metadata.metadata().as_ref().and_then(|entries| entries.get(METADATA_KEY));
        let header = header.ok_or_else(|| damaged("it has no Covary metadata"))?;
        let Versioned { format_version } = serde_json::from_str(header).map_err(damaged)?;
        if format_version > LATEST_VERSION {
            return Err(Error::Newer { found: format_version, known: LATEST_VERSION });
        }
        Ok(Self { header: serde_json::from_str(header).map_err(damaged)?, bytes })
    }

    pub fn run(&self) -> Option<Run> {
        self.header.run
    }

    /// Returns the design, if the model is of the kind wanted.
    pub fn design<D: DeserializeOwned>(&self, wanted: Kind) -> Result<D, Error> {
        let Description { kind, design, .. } = &self.header.description;
        if *kind != wanted {
            return Err(Error::OtherKind { found: kind.name(), wanted: wanted.name() });
        }
        serde_json::from_str(design).map_err(damaged)
    }

    /// Reads the tensors, and checks the checksum.
    pub fn read(&self, layout: Layout) -> Result<(Weights, Option<RunState>), Error> {
        let mut weights = Weights::zeroed(layout).map_err(damaged)?;
        let tensors = SafeTensors::deserialize(self.bytes).map_err(damaged)?;
        let floats = |name: &str, shape: Option<&[usize]>| {
            let tensor = tensors.tensor(name).map_err(damaged)?;
            if tensor.dtype() != Dtype::F32 || shape.is_some_and(|shape| tensor.shape() != shape) {
                return Err(damaged(format!("the tensor {name:?} has the wrong type or shape")));
            }
            Ok(tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)))
        };
        for slot in &weights.layout.slots {
            let is_moments = slot.role == Role::Moments;
            let store = if is_moments { &mut weights.moments } else { &mut weights.parameters };
            let stored = floats(&slot.name, Some(&slot.shape))?;
            store[slot.range.clone()].iter_mut().zip(stored).for_each(|(out, value)| *out = value);
        }
        let mut state = None;
        if let Some(run) = self.header.run {
            state = Some(RunState { run, optimizer: floats("optimizer", None)?.collect() });
        }
        if self.header.description.checksum(&weights, state.as_ref()) != self.header.checksum {
            return Err(damaged("its checksum does not match"));
        }
        Ok((weights, state))
    }
}

/// FNV-1a over words. Each step is one-to-one, so any change to a single word shows.
pub(crate) fn digest(words: impl IntoIterator<Item = u64>) -> u64 {
    let step = |hash: u64, word: u64| (hash ^ word).wrapping_mul(0x0100_0000_01b3);
    words.into_iter().fold(0xcbf2_9ce4_8422_2325, step)
}

pub(crate) fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Network;
    use crate::model::SHIPPED;

    #[test]
    fn the_shipped_model_is_small_and_is_written_as_it_was_read() {
        let bytes = Network::shipped().to_bytes();
        assert!(bytes == SHIPPED && bytes.len() <= 2_000_000);
    }

    /// The file and the values date from the first release, and must never be regenerated.
    #[test]
    fn a_model_of_format_1_predicts_what_it_always_has() {
        let model = Network::from_bytes(include_bytes!("model/format-1.safetensors")).unwrap();
        let row = |i: i32| (f64::from(i.pow(3)), f64::from(i * 7 % 31 - i));
        let (x, y): (Vec<f64>, Vec<f64>) = (0..100).map(row).unzip();
        let pictures = [model.picture(&x, &y)];
        let prediction = &model.predict(&pictures)[0];
        let mut found = model.embed(&pictures).concat();
        found.extend(["shape", "dcor", "pearson"].map(|head| prediction.values(head).unwrap()[0]));
        let expected = [0.328_949, 0.318_574, 0.0, 0.0, 0.001_846, 0.725_46, -0.845_569];
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{found:?}");
        assert_eq!(model.id(), "cv-f5f9a4c0ab861f5d");
    }

    #[test]
    fn truncation_or_a_changed_byte_is_an_error() {
        let bytes = Network::shipped().to_bytes();
        for at in [0, 3, 7, 8, 40, 200, 400, 1000, bytes.len() / 2, bytes.len() - 1] {
            let mut changed = bytes.clone();
            changed[at] ^= 1;
            assert!(matches!(Network::from_bytes(&changed), Err(Error::Damaged(_))), "byte {at}");
            assert!(matches!(Network::from_bytes(&bytes[..at]), Err(Error::Damaged(_))));
        }
    }

    #[test]
    fn a_later_format_is_told_from_damage() {
        let metadata = [(METADATA_KEY.to_owned(), r#"{"format_version":3,"new":[]}"#.to_owned())];
        let no_tensors: [(&str, TensorView<'_>); 0] = [];
        let bytes = safetensors::serialize(no_tensors, Some(metadata.into())).unwrap();
        assert!(matches!(Network::from_bytes(&bytes), Err(Error::Newer { found: 3, known: 2 })));
    }
}
