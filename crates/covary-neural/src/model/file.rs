//! The stored form of a model: safetensors, with one metadata entry.
//!
//! The entry `covary` holds JSON: the `format_version`, the `design`, and a `checksum` of the
//! design's text and the tensors, from which the model's id is made. A checkpoint is a model with
//! more tensors, and a `run` that says which training made it and how far that got.

use std::collections::HashMap;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use super::{Design, Network};
use crate::Error;
use crate::network::Role;

const FORMAT_VERSION: u64 = 1;
const METADATA_KEY: &str = "covary";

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

#[derive(Serialize, Deserialize)]
struct Header {
    format_version: u64,
    /// Kept as text, so that the checksum does not depend on how a later release writes it.
    design: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    run: Option<Run>,
    checksum: String,
}

/// The one field that every format version has.
#[derive(Deserialize)]
struct Versioned {
    format_version: u64,
}

impl Network {
    /// Reads a model, or the model inside a checkpoint.
    ///
    /// # Errors
    /// [`Error::Newer`] for a later format, and [`Error::Damaged`] for anything else unreadable.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        read(bytes).map(|(model, _)| model)
    }

    /// Returns the model as a safetensors file.
    pub fn to_bytes(&self) -> Vec<u8> {
        write(self, None)
    }

    /// Returns `cv-` and the checksum, which tells this model from any other. Vectors can be
    /// compared only if they come from the same model.
    pub fn id(&self) -> String {
        format!("cv-{}", checksum(&design_text(self), self, None))
    }
}

pub(crate) fn write(model: &Network, state: Option<&RunState>) -> Vec<u8> {
    let bytes = |values: &[f32]| values.iter().flat_map(|v| v.to_le_bytes()).collect::<Vec<u8>>();
    let mut tensors = Vec::new();
    for slot in &model.layout.slots {
        let store = if slot.role == Role::Moments { &model.moments } else { &model.parameters };
        tensors.push((slot.name.as_str(), slot.shape.clone(), bytes(&store[slot.range.clone()])));
    }
    if let Some(RunState { optimizer, .. }) = state {
        tensors.push(("optimizer", vec![optimizer.len()], bytes(optimizer)));
    }
    let design = design_text(model);
    let checksum = checksum(&design, model, state);
    let run = state.map(|state| state.run);
    let header = Header { format_version: FORMAT_VERSION, design, run, checksum };
    let header = serde_json::to_string(&header).expect("a header is plain data");
    let views = tensors.iter().map(|(name, shape, bytes)| {
        (name, TensorView::new(Dtype::F32, shape.clone(), bytes).expect("a slot fits its shape"))
    });
    safetensors::serialize(views, Some(HashMap::from([(METADATA_KEY.to_owned(), header)])))
        .expect("the tensors have distinct names")
}

pub(crate) fn read(bytes: &[u8]) -> Result<(Network, Option<RunState>), Error> {
    let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
    let header = metadata.metadata().as_ref().and_then(|entries| entries.get(METADATA_KEY));
    let header = header.ok_or_else(|| damaged("it has no Covary metadata"))?;
    let Versioned { format_version } = serde_json::from_str(header).map_err(damaged)?;
    if format_version > FORMAT_VERSION {
        return Err(Error::Newer { found: format_version, known: FORMAT_VERSION });
    }
    let header: Header = serde_json::from_str(header).map_err(damaged)?;
    let design: Design = serde_json::from_str(&header.design).map_err(damaged)?;
    let mut model = Network::zeroed(design).map_err(damaged)?;

    let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
    let fill = |name: &str, shape: &[usize], out: &mut [f32]| {
        let tensor = tensors.tensor(name).map_err(damaged)?;
        if tensor.dtype() != Dtype::F32 || tensor.shape() != shape {
            return Err(damaged(format!("the tensor {name:?} has the wrong type or shape")));
        }
        let stored = tensor.data().as_chunks().0;
        out.iter_mut().zip(stored).for_each(|(out, &bytes)| *out = f32::from_le_bytes(bytes));
        Ok(())
    };
    for slot in &model.layout.slots {
        let is_moments = slot.role == Role::Moments;
        let store = if is_moments { &mut model.moments } else { &mut model.parameters };
        fill(&slot.name, &slot.shape, &mut store[slot.range.clone()])?;
    }
    let mut state = None;
    if let Some(run) = header.run {
        let mut optimizer = vec![0.0; 2 * model.parameters.len()];
        fill("optimizer", &[optimizer.len()], &mut optimizer)?;
        state = Some(RunState { run, optimizer });
    }
    if checksum(&header.design, &model, state.as_ref()) != header.checksum {
        return Err(damaged("its checksum does not match"));
    }
    Ok((model, state))
}

/// FNV-1a over words. Each step is one-to-one, so any change to a single word shows.
pub(crate) fn digest(words: impl IntoIterator<Item = u64>) -> u64 {
    let step = |hash: u64, word: u64| (hash ^ word).wrapping_mul(0x0100_0000_01b3);
    words.into_iter().fold(0xcbf2_9ce4_8422_2325, step)
}

fn checksum(design: &str, model: &Network, state: Option<&RunState>) -> String {
    let optimizer = state.iter().flat_map(|state| &state.optimizer);
    let floats = model.parameters.iter().chain(&model.moments).chain(optimizer);
    let words = (design.bytes().map(u64::from))
        .chain(floats.map(|value| value.to_bits().into()))
        .chain(state.iter().flat_map(|state| [state.run.fingerprint, state.run.step]));
    format!("{:016x}", digest(words))
}

fn design_text(model: &Network) -> String {
    serde_json::to_string(&model.design).expect("a design is plain data")
}

fn damaged(cause: impl ToString) -> Error {
    Error::Damaged(cause.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_model_is_small_and_is_written_as_it_was_read() {
        let bytes = Network::shipped().to_bytes();
        assert!(bytes == super::super::SHIPPED && bytes.len() <= 2_000_000);
    }

    /// The file and the values date from the first release, and must never be regenerated.
    #[test]
    fn a_model_of_format_1_predicts_what_it_always_has() {
        let model = Network::from_bytes(include_bytes!("format-1.safetensors")).unwrap();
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
        let metadata = [(METADATA_KEY.to_owned(), r#"{"format_version":2,"new":[]}"#.to_owned())];
        let no_tensors: [(&str, TensorView<'_>); 0] = [];
        let bytes = safetensors::serialize(no_tensors, Some(metadata.into())).unwrap();
        assert!(matches!(Network::from_bytes(&bytes), Err(Error::Newer { found: 2, known: 1 })));
    }
}
