//! Columns with categories and gaps, as a matrix of numbers.

use serde::{Deserialize, Serialize};

use super::dense::Dense;
use super::inputs::{Cells, Example, Inputs, rows_of};
use super::moments::Mixture;
use super::spread::Spread;
use crate::simd::Isa;
use crate::{Categories, Control, Error};

/// The levels of one column that get an indicator; rarer ones get none.
const MOST_LEVELS: usize = 256;
/// The rows that are summarised at a time: few enough that rows stored whole stay in the cache.
const BAND: usize = 256;
const BANDS_A_TASK: usize = 32;

/// A fitted way to turn columns into features.
///
/// A numeric column becomes its standard score, 0 at a gap. A categorical one becomes an indicator
/// for each level; a level that was not fitted has none. Either gets one more indicator if it had
/// gaps when fitted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoder {
    columns: Vec<Encoding>,
}

/// An [`Encoder`] that has been matched with columns, and can write their rows.
pub struct Encoded<'a> {
    encoder: &'a Encoder,
    inputs: &'a Inputs<'a>,
    /// For each categorical column, the indicator of each of its codes.
    places: Vec<Vec<Option<usize>>>,
    isa: Isa,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Encoding {
    kind: Kind,
    gaps: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Numbers(Spread),
    /// Ascending labels with their weights, and whether they are all that were seen.
    Levels(Vec<(String, f64)>, bool),
}

impl Encoder {
    /// Learns the means, deviations and levels from the examples' rows.
    ///
    /// # Errors
    /// Cancellation.
    pub fn fit(inputs: &Inputs, examples: &[Example], control: &Control) -> Result<Self, Error> {
        Ok(Self::with_every_level(inputs, examples, control)?.trimmed())
    }

    /// Returns the number of features.
    pub fn width(&self) -> usize {
        self.columns.iter().map(Encoding::width).sum()
    }

    /// Returns, for each feature, the position of its column and whether it is a standard score.
    pub fn sources(&self) -> impl Iterator<Item = (usize, bool)> {
        self.columns.iter().enumerate().flat_map(|(column, encoding)| {
            let numeric = matches!(encoding.kind, Kind::Numbers(_));
            (0..encoding.width()).map(move |at| (column, numeric && at == 0))
        })
    }

    /// Returns, for each feature, the level that it indicates: `None` for a score or a gap.
    pub fn labels(&self) -> impl Iterator<Item = Option<&str>> {
        self.columns.iter().flat_map(|encoding| {
            (0..encoding.width()).map(|at| match &encoding.kind {
                Kind::Levels(levels, _) => levels.get(at).map(|(label, _)| label.as_str()),
                Kind::Numbers(_) => None,
            })
        })
    }

    /// Matches the columns, which must be in the fitted order.
    ///
    /// # Errors
    /// [`Error::WrongType`], or [`Error::InvalidOption`] for another number of columns.
    pub fn bind<'a>(&'a self, inputs: &'a Inputs<'a>) -> Result<Encoded<'a>, Error> {
        if inputs.width() != self.columns.len() {
            let expected = format!("{}, as when fitted", self.columns.len());
            return Err(Error::invalid("the number of columns", inputs.width(), expected));
        }
        let places = self.columns.iter().zip(&inputs.columns).map(|(encoding, input)| {
            match (&encoding.kind, input.cells) {
                (Kind::Numbers(_), Cells::Numbers(_)) => Ok(Vec::new()),
                (Kind::Levels(known, _), Cells::Levels(Categories { levels, .. })) => {
                    Ok(levels.iter().map(|label| find(known, label)).collect())
                }
                (kind, _) => Err(kind.wrong_type(input.name)),
            }
        });
        Ok(Encoded {
            encoder: self,
            inputs,
            places: places.collect::<Result<_, _>>()?,
            isa: Isa::best(),
        })
    }

    /// Fits other rows, but counts every level that this encoder has, so that a union keeps them.
    pub(super) fn refit(
        &self,
        inputs: &Inputs,
        examples: &[Example],
        control: &Control,
    ) -> Result<Self, Error> {
        let emptied = self.columns.iter().map(|column| match &column.kind {
            Kind::Numbers(_) => Kind::Numbers(Spread::default()),
            Kind::Levels(levels, complete) => Kind::Levels(
                levels.iter().map(|(label, _)| (label.clone(), 0.0)).collect(),
                *complete,
            ),
        });
        let columns = emptied.map(|kind| Encoding { kind, gaps: false }).collect();
        Self { columns }.union(&Self::with_every_level(inputs, examples, control)?)
    }

    fn with_every_level(
        inputs: &Inputs,
        examples: &[Example],
        control: &Control,
    ) -> Result<Self, Error> {
        let tasks: Vec<_> = examples.chunks(BAND * BANDS_A_TASK).collect();
        let cells = tasks.first().map_or(0, |task| task.len() * inputs.width() / 8);
        let parts = control.map(tasks.len(), cells, |(), at| spreads(inputs, tasks[at]))?;
        let encoding = |at: usize| match inputs.columns[at].cells {
            Cells::Numbers(_) => {
                let spread =
                    parts.iter().fold(Spread::default(), |all, part| all.merge(part[at].0));
                Encoding { kind: Kind::Numbers(spread), gaps: parts.iter().any(|part| part[at].1) }
            }
            Cells::Levels(categories) => levels(categories, examples),
        };
        Ok(Self { columns: (0..inputs.width()).map(encoding).collect() })
    }

    /// Returns the encoder of both sets of rows. The columns must be of the same types.
    pub(super) fn union(&self, other: &Self) -> Result<Self, Error> {
        if self.columns.len() != other.columns.len() {
            return Err(Error::Unmergeable("they have different columns"));
        }
        let columns = self.columns.iter().zip(&other.columns).map(|(own, other)| {
            let kind = match (&own.kind, &other.kind) {
                (Kind::Numbers(own), Kind::Numbers(other)) => Kind::Numbers(own.merge(*other)),
                (Kind::Levels(own, all_own), Kind::Levels(other, all_other)) => {
                    // A level that one side may have seen but not counted cannot be kept.
                    let shared = own.iter().filter_map(|(label, weight)| {
                        let more = find(other, label).map(|at| other[at].1);
                        Some((label.clone(), weight + more.or(all_other.then_some(0.0))?))
                    });
                    let new =
                        other.iter().filter(|(label, _)| *all_own && find(own, label).is_none());
                    let mut levels: Vec<_> = shared.chain(new.cloned()).collect();
                    levels.sort_by(|a, b| a.0.cmp(&b.0));
                    Kind::Levels(levels, *all_own && *all_other)
                }
                _ => return Err(Error::Unmergeable("a column has numbers in only one of them")),
            };
            Ok(Encoding { kind, gaps: own.gaps || other.gaps })
        });
        Ok(Self { columns: columns.collect::<Result<_, _>>()? }.trimmed())
    }

    /// Writes each feature in terms of those of `old`, a part of this [`union`](Self::union).
    pub(super) fn in_terms_of(&self, old: &Self) -> Vec<Mixture> {
        let (mut features, mut first) = (Vec::new(), 0);
        let copy = |at: Option<usize>| Mixture {
            terms: Vec::from_iter(at.map(|at| (at, 1.0))),
            constant: 0.0,
        };
        for (new, old) in self.columns.iter().zip(&old.columns) {
            let gap = old.gaps.then(|| first + old.width() - 1);
            match (&new.kind, &old.kind) {
                (Kind::Numbers(new), Kind::Numbers(old)) => {
                    let (slope, constant) = new.rescale(old);
                    let terms = [(first, slope)].into_iter().chain(gap.map(|gap| (gap, -constant)));
                    features.push(Mixture { terms: terms.collect(), constant });
                }
                (Kind::Levels(new, _), Kind::Levels(old, _)) => features.extend(
                    new.iter().map(|(label, _)| copy(find(old, label).map(|at| first + at))),
                ),
                _ => unreachable!("a union keeps the types"),
            }
            features.extend(new.gaps.then(|| copy(gap)));
            first += old.width();
        }
        features
    }

    fn trimmed(mut self) -> Self {
        for column in &mut self.columns {
            if let Kind::Levels(levels, complete) = &mut column.kind
                && levels.len() > MOST_LEVELS
            {
                levels.sort_by(|a, b| b.1.total_cmp(&a.1));
                levels.truncate(MOST_LEVELS);
                levels.sort_by(|a, b| a.0.cmp(&b.0));
                *complete = false;
            }
        }
        self
    }
}

impl Encoded<'_> {
    /// Returns the encoder.
    pub fn encoder(&self) -> &Encoder {
        self.encoder
    }

    pub(super) fn matrix(&self, rows: &[u32]) -> Dense {
        let mut matrix = Dense::zeros(rows.len(), self.encoder.width());
        self.write(rows, matrix.values_mut());
        matrix
    }

    /// Writes the features of `rows` to `out`, one feature after another.
    ///
    /// # Panics
    /// If a row is out of range, or `out` is shorter than the rows times the encoder's width.
    pub fn write(&self, rows: &[u32], mut out: &mut [f64]) {
        let columns = self.encoder.columns.iter().zip(&self.inputs.columns).zip(&self.places);
        for (at, ((encoding, input), places)) in columns.enumerate() {
            self.inputs.fetch(rows, at);
            let (own, rest) = out.split_at_mut(rows.len() * encoding.width());
            let (values, gaps) =
                own.split_at_mut(own.len() - usize::from(encoding.gaps) * rows.len());
            out = rest;
            match (&encoding.kind, input.cells) {
                (Kind::Numbers(spread), Cells::Numbers(numbers)) => {
                    spread.standardize(self.isa, &numbers, rows, values);
                    numbers.gather(rows, gaps);
                    gaps.iter_mut().for_each(|cell| *cell = f64::from(!cell.is_finite()));
                }
                (_, Cells::Levels(Categories { codes, .. })) => {
                    values.fill(0.0);
                    for (at, &row) in rows.iter().enumerate() {
                        let place = places.get(codes[row as usize] as usize);
                        if let Some(Some(place)) = place {
                            values[place * rows.len() + at] = 1.0;
                        }
                        if let Some(gap) = gaps.get_mut(at) {
                            *gap = f64::from(place.is_none());
                        }
                    }
                }
                _ => unreachable!("binding checks the types"),
            }
        }
    }
}

impl Encoding {
    fn width(&self) -> usize {
        let values = if let Kind::Levels(levels, _) = &self.kind { levels.len() } else { 1 };
        values + usize::from(self.gaps)
    }
}

impl Kind {
    fn wrong_type(&self, name: &str) -> Error {
        let expected = if matches!(self, Self::Levels(..)) { "categories" } else { "numbers" };
        Error::WrongType { name: name.to_owned(), expected }
    }
}

fn find(levels: &[(String, f64)], label: &str) -> Option<usize> {
    levels.binary_search_by(|(known, _)| known.as_str().cmp(label)).ok()
}

/// Returns each numeric column's spread, and whether it has gaps.
fn spreads(inputs: &Inputs, examples: &[Example]) -> Vec<(Spread, bool)> {
    let mut spreads = vec![(Spread::default(), false); inputs.width()];
    let (isa, mut values) = (Isa::best(), [0.0; BAND]);
    for band in examples.chunks(BAND) {
        let (rows, values) = (rows_of(band), &mut values[..band.len()]);
        let weights: Vec<f64> = band.iter().map(|example| example.weight).collect();
        for (at, ((all, any_gap), input)) in spreads.iter_mut().zip(&inputs.columns).enumerate() {
            inputs.fetch(&rows, at);
            if let Cells::Numbers(numbers) = input.cells {
                numbers.gather(&rows, values);
                let (spread, gaps) = Spread::of(isa, numbers.origin, values, &weights);
                (*all, *any_gap) = (all.merge(spread), *any_gap || gaps);
            }
        }
    }
    spreads
}

fn levels(Categories { codes, levels }: &Categories, examples: &[Example]) -> Encoding {
    let (mut weights, mut gaps) = (vec![0.0; levels.len()], false);
    for example in examples {
        match weights.get_mut(codes[example.row as usize] as usize) {
            Some(weight) => *weight += example.weight,
            None => gaps = true,
        }
    }
    let mut seen: Vec<_> =
        levels.iter().cloned().zip(weights).filter(|level| level.1 > 0.0).collect();
    seen.sort_by(|a, b| a.0.cmp(&b.0));
    Encoding { kind: Kind::Levels(seen, true), gaps }
}
