//! A whole classifier of tables: the encoder, the feature map, the moments and the closed form.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::basis::Basis;
use super::dense::Dense;
use super::encoder::Encoder;
use super::head::{Head, Output};
use super::inputs::{Example, Inputs, rows_of};
use super::kernel::Kernel;
use super::map::{FeatureMap, Features, Map, Mapped, NoMap};
use super::moments::Moments;
use super::sample::sample;
use super::spectrum::{Shrinkage, Spectrum};
use super::summing::BLOCK;
use crate::{Control, Error};

/// Maximal correlation regression on columns of any type, with gaps. Classes are numbered.
///
/// # Examples
/// ```
/// use covary_stats::Column;
/// use covary_stats::mcr::{Example, Features, Inputs, Mcr, Output, Shrinkage};
///
/// let x = Column::numeric("x", (-20..=20).map(f64::from).collect::<Vec<_>>());
/// let outer: Vec<u32> = (-20..=20_i32).map(|x| u32::from(x.abs() > 10)).collect();
/// let (inputs, control) = (Inputs::from_columns([&x])?, Default::default());
/// let examples = Example::list(&outer, 2, None)?;
/// let model: Mcr = Mcr::fit(&inputs, &examples, 2, Features::Basis, Shrinkage::Auto, &control)?;
/// let chances = model.predict(&inputs, Output::Probabilities, &control)?;
/// assert!(chances[1] > 0.9 && chances[2 * 20 + 1] < 0.1);
/// # Ok::<(), covary_stats::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mcr<M = NoMap> {
    encoder: Encoder,
    map: Map<M>,
    moments: Moments,
    shrinkage: Shrinkage,
    /// The link's direct share, which is chosen with the map.
    #[serde(default)]
    direct: f64,
    /// Solved on first use, so that adding many batches solves once. It is stored, so that a saved
    /// model predicts the same whatever a later release would choose.
    #[serde(with = "solved")]
    head: OnceLock<Head>,
}

/// Each row's raw values from a fit to all the other rows, and that fit to all rows.
pub struct LeftOut {
    /// A value for each class, row after row, in the order of the examples.
    pub raw: Vec<f64>,
    /// The fit to all rows.
    pub head: Head,
}

impl<M: FeatureMap> Mcr<M> {
    /// Fits an encoder and a feature map to the examples, and sums them up.
    ///
    /// # Errors
    /// Those of [`Moments::of`], and [`Error::InvalidOption`] for [`Features::Network`].
    pub fn fit(
        inputs: &Inputs,
        examples: &[Example],
        classes: usize,
        features: Features,
        shrinkage: Shrinkage,
        control: &Control,
    ) -> Result<Self, Error> {
        let encoder = Encoder::fit(inputs, examples, control)?;
        let sample = || sample(inputs, examples, control);
        let map = match features {
            Features::Linear => Map::Linear,
            Features::Basis => Map::Basis(Basis::fit(&encoder.bind(inputs)?, &sample()?)),
            Features::Kernel => Map::Kernel(Kernel::fit(
                &encoder.bind(inputs)?,
                &sample()?,
                Kernel::LANDMARKS,
                |_| 1.0,
            )),
            Features::Network => {
                return Err(Error::invalid("features", "network", "a map that needs no training"));
            }
        };
        Self::with_map(encoder, map, inputs, examples, classes, shrinkage, control)
    }

    /// Corrects the probabilities of a basis or a kernel map on a sample of the examples that it
    /// was just fitted to. Later fits under this map keep the correction.
    ///
    /// # Errors
    /// As for [`Mcr::leave_one_out`].
    pub fn calibrated(
        mut self,
        inputs: &Inputs,
        examples: &[Example],
        control: &Control,
    ) -> Result<Self, Error> {
        let is_varied = examples.iter().any(|example| example.class != examples[0].class);
        if !is_varied || !matches!(self.map, Map::Basis(_) | Map::Kernel(_)) {
            return Ok(self);
        }
        let sample = sample(inputs, examples, control)?;
        // The sample joins repeated rows, of which only one is left out.
        let one = self.moments.weight() / self.moments.sample_size();
        let single = |example: &Example| Example { weight: example.weight.min(one), ..*example };
        let singles: Vec<Example> = sample.iter().map(single).collect();
        let LeftOut { raw, mut head } = self.leave_one_out(inputs, &singles, None, control)?;
        self.direct = head.link.best_direct(&raw, &sample);
        head.link.direct = self.direct;
        Ok(Self { head: head.into(), ..self })
    }

    /// Sums up the examples under a given encoder and map.
    ///
    /// # Errors
    /// Those of [`Encoder::bind`] and [`Moments::of`].
    pub fn with_map(
        encoder: Encoder,
        map: Map<M>,
        inputs: &Inputs,
        examples: &[Example],
        classes: usize,
        shrinkage: Shrinkage,
        control: &Control,
    ) -> Result<Self, Error> {
        let mapped = Mapped { encoded: encoder.bind(inputs)?, map: map.function() };
        let moments = mapped.moments(examples, classes, control)?;
        Ok(Self::with_moments(encoder, map, moments, shrinkage))
    }

    /// Takes the moments of the map's features as they are given.
    pub fn with_moments(
        encoder: Encoder,
        map: Map<M>,
        moments: Moments,
        shrinkage: Shrinkage,
    ) -> Self {
        Self { encoder, map, moments, shrinkage, direct: 0.0, head: OnceLock::new() }
    }

    /// Sums up other examples alone, in a way that can be merged with this model.
    ///
    /// # Errors
    /// As for [`Mcr::with_map`].
    pub fn fit_alike(
        &self,
        inputs: &Inputs,
        examples: &[Example],
        classes: usize,
        control: &Control,
    ) -> Result<Self, Error>
    where
        M: Clone,
    {
        self.encoder.bind(inputs)?;
        let encoder = match self.map {
            Map::Linear => self.encoder.refit(inputs, examples, control)?,
            _ => self.encoder.clone(),
        };
        let map = self.map.clone();
        let own = Self::with_map(encoder, map, inputs, examples, classes, self.shrinkage, control)?;
        Ok(Self { direct: self.direct, ..own })
    }

    /// Returns the model of both models' rows. `places` tells where each one's classes stand among
    /// all the `classes`. With the columns as given, means, levels and gaps are merged too.
    ///
    /// # Errors
    /// [`Error::Unmergeable`] unless both take the columns as given, or they share a feature map.
    ///
    /// # Panics
    /// If a place is out of range.
    pub fn merged(&self, other: &Self, places: [&[u32]; 2], classes: usize) -> Result<Self, Error>
    where
        M: Clone + PartialEq,
    {
        let mut moments = [(self, places[0]), (other, places[1])]
            .map(|(model, places)| model.moments.reclassed(places, classes));
        let mut encoder = self.encoder.clone();
        if matches!((&self.map, &other.map), (Map::Linear, Map::Linear)) {
            encoder = encoder.union(&other.encoder)?;
            for (moments, model) in moments.iter_mut().zip([self, other]) {
                *moments = moments.mixed(&encoder.in_terms_of(&model.encoder));
            }
        } else if self.map != other.map || self.encoder != other.encoder {
            return Err(Error::Unmergeable("their feature maps differ; fit one like the other"));
        }
        let (moments, map) = (moments[0].merge(&moments[1])?, self.map.clone());
        Ok(Self {
            direct: self.direct,
            ..Self::with_moments(encoder, map, moments, self.shrinkage)
        })
    }

    /// Returns the closed form, solving it if need be.
    ///
    /// # Errors
    /// Those of [`Head::fit`].
    pub fn head(&self) -> Result<&Head, Error> {
        if let Some(head) = self.head.get() {
            return Ok(head);
        }
        let mut head = Head::fit(&self.moments, self.shrinkage)?;
        head.link.direct = self.direct;
        Ok(self.head.get_or_init(|| head))
    }

    /// Returns `output` for each row, row after row.
    ///
    /// # Errors
    /// Those of [`Encoder::bind`] and [`Head::fit`], and cancellation.
    pub fn predict(
        &self,
        inputs: &Inputs,
        output: Output,
        control: &Control,
    ) -> Result<Vec<f64>, Error> {
        predict(&self.encoder, self.map.function(), self.head()?, inputs, output, control)
    }

    /// Returns, in closed form, each example's raw values from a fit without it. The examples must
    /// have been fitted. The encoder, the map and the amount added to the scatter are held fixed.
    ///
    /// With automatic shrinkage, `values` for the classes choose it to predict those.
    ///
    /// # Errors
    /// As for [`Mcr::predict`].
    pub fn leave_one_out(
        &self,
        inputs: &Inputs,
        examples: &[Example],
        values: Option<&[f64]>,
        control: &Control,
    ) -> Result<LeftOut, Error> {
        let spectrum = Spectrum::of(&self.moments)?;
        let head = match self.shrinkage {
            Shrinkage::Auto => Shrinkage::Fixed(spectrum.best_shrinkage(values).0),
            fixed => fixed,
        };
        let mut head = Head::from_spectrum(&spectrum, head)?;
        head.link.direct = self.direct;
        let ridge = head.shrinkage() * spectrum.unit;
        let mapped = Mapped { encoded: self.encoder.bind(inputs)?, map: self.map.function() };
        let blocks: Vec<_> = examples.chunks(BLOCK).collect();
        let parts =
            control.stage(blocks.len(), BLOCK * head.width(), |features: &mut Dense, at| {
                features.reshape(blocks[at].len(), head.width());
                mapped.write(&rows_of(blocks[at]), features.values_mut());
                let mut raw = head.apply(features.values_mut(), blocks[at].len(), Output::Raw);
                let on_axes =
                    Dense::product(spectrum.axes.view().transpose(), features.view().transpose());
                for (row, raw) in raw.chunks_exact_mut(head.priors().len()).enumerate() {
                    let Example { class, weight, .. } = blocks[at][row];
                    let axes = on_axes.column(row).iter().zip(&spectrum.variances);
                    let distance: f64 = axes.map(|(z, variance)| z * z / (variance + ridge)).sum();
                    let leverage = weight / spectrum.weight * (1.0 + distance);
                    if leverage > 1.0 - 1e-9 {
                        // The other rows say nothing of this one.
                        raw.copy_from_slice(head.priors());
                        continue;
                    }
                    raw[class as usize] -= leverage;
                    raw.iter_mut().for_each(|value| *value /= 1.0 - leverage);
                }
                raw
            })?;
        Ok(LeftOut { raw: parts.concat(), head })
    }

    /// Returns the model as it should be saved: solved, and without a list of the training rows.
    ///
    /// # Errors
    /// Those of [`Head::fit`].
    pub fn for_saving(&self) -> Result<Self, Error>
    where
        M: Clone,
    {
        self.head()?;
        let model = self.clone();
        Ok(Self { moments: model.moments.anonymized()?, ..model })
    }

    /// Returns the encoder.
    pub fn encoder(&self) -> &Encoder {
        &self.encoder
    }

    /// Returns the feature map.
    pub fn map(&self) -> &Map<M> {
        &self.map
    }

    /// Returns the moments of the features.
    pub fn moments(&self) -> &Moments {
        &self.moments
    }

    /// Returns how the shrinkage is chosen.
    pub fn shrinkage(&self) -> Shrinkage {
        self.shrinkage
    }

    /// Returns whether the parts of a stored model fit together.
    pub fn is_whole(&self) -> bool {
        let (map, Moments { means, .. }) = (self.map.function(), &self.moments);
        map.is_none_or(|map| map.takes(self.encoder.width()))
            && means.rows() == map.map_or(self.encoder.width(), FeatureMap::width)
            && self.moments.is_whole()
            && self
                .head
                .get()
                .is_some_and(|head| head.is_whole() && means.is(head.width(), head.priors().len()))
    }
}

/// Returns what `head` says of each row, row after row. This is all that prediction needs.
///
/// # Errors
/// Those of [`Encoder::bind`], and cancellation.
pub fn predict(
    encoder: &Encoder,
    map: Option<&dyn FeatureMap>,
    head: &Head,
    inputs: &Inputs,
    output: Output,
    control: &Control,
) -> Result<Vec<f64>, Error> {
    let (mapped, count) = (Mapped { encoded: encoder.bind(inputs)?, map }, inputs.rows());
    let parts = control.stage(
        count.div_ceil(BLOCK),
        BLOCK * head.width(),
        |features: &mut Dense, at| {
            let rows: Vec<u32> =
                (at * BLOCK..count.min((at + 1) * BLOCK)).map(|row| row as u32).collect();
            features.reshape(rows.len(), head.width());
            mapped.write(&rows, features.values_mut());
            head.apply(features.values_mut(), rows.len(), output)
        },
    )?;
    Ok(parts.concat())
}

impl Mapped<'_> {
    pub(super) fn moments(
        &self,
        examples: &[Example],
        classes: usize,
        control: &Control,
    ) -> Result<Moments, Error> {
        Moments::of(examples, classes, self.width(), |rows, out| self.write(rows, out), control)
    }
}

mod solved {
    use std::sync::OnceLock;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Head;

    pub fn serialize<S: Serializer>(head: &OnceLock<Head>, to: S) -> Result<S::Ok, S::Error> {
        head.get().serialize(to)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<OnceLock<Head>, D::Error> {
        Ok(Option::<Head>::deserialize(from)?.map(OnceLock::from).unwrap_or_default())
    }
}
