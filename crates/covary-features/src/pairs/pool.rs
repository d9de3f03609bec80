//! The columns that pairs are made of: the informative ones, standardised.

use covary_stats::mcr::{Encoder, Inputs};
use covary_stats::{Categories, Column, Control, Error, Measure, Values, measure};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Target;
use crate::rows::{encode, every_row};

/// From this many columns up, only the most informative 2% are kept.
const WIDE: usize = 500;
/// A new value counts as at most this many deviations out, so features fit 32-bit floats too.
const FARTHEST: f64 = 1e6;

/// The columns that AutoLearn's preprocessing keeps.
pub(super) struct Pool {
    pub inputs: Vec<Input>,
    /// The inputs' standard scores.
    pub columns: Vec<Vec<f64>>,
}

/// A fitted way to read one column as standard scores, with 0 for a gap.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Input {
    /// The column's position.
    pub source: usize,
    /// A categorical column takes part as the indicator of its commonest level.
    level: Option<String>,
    encoder: Encoder,
}

impl Pool {
    /// Judges the columns on `rows`, whose `target` is given, and standardises the best on all rows.
    pub fn new(
        columns: &[Column],
        rows: &[usize],
        target: &Target,
        control: &Control,
    ) -> Result<Self, Error> {
        let sampled = columns.par_iter().map(|column| column.take(rows.iter().copied()));
        let gains = information(sampled, target, control)?;
        let mut kept: Vec<usize> = (0..columns.len()).filter(|&at| gains[at] > 0.0).collect();
        if columns.len() >= WIDE {
            kept.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
            kept.truncate((columns.len() / 50).min(WIDE));
            kept.sort_unstable();
        }
        let examples = every_row(columns.first().map_or(0, Column::len));
        let fit = |&source: &usize| {
            let column = &columns[source];
            let level = match &column.values {
                Values::Categorical(categories) => commonest(categories),
                Values::Numeric(_) => None,
            };
            let indicator = level.as_deref().map(|level| indicator(column, level)).transpose()?;
            let inputs = Inputs::from_columns([indicator.as_ref().unwrap_or(column)])?;
            let encoder = Encoder::fit(&inputs, &examples, control)?;
            let input = Input { source, level, encoder };
            input.read(columns).map(|scores| (input, scores))
        };
        let (inputs, columns) = kept.par_iter().map(fit).collect::<Result<_, Error>>()?;
        Ok(Self { inputs, columns })
    }

    /// Returns every ordered pair, as `[x, y]`, by ascending x.
    pub fn pairs(&self) -> Vec<[usize; 2]> {
        let all = || 0..self.columns.len();
        all().flat_map(|x| all().filter(move |&y| y != x).map(move |y| [x, y])).collect()
    }
}

impl Input {
    pub fn name(&self, columns: &[Column]) -> String {
        let name = &columns[self.source].name;
        self.level.as_ref().map_or_else(|| name.clone(), |level| format!("{name}={level}"))
    }

    pub fn read(&self, columns: &[Column]) -> Result<Vec<f64>, Error> {
        let column = columns.get(self.source).ok_or_else(|| Error::InvalidOption {
            option: "the number of columns",
            value: columns.len().to_string(),
            expected: "as many as when fitted".into(),
        })?;
        let indicator = self.level.as_deref().map(|level| indicator(column, level)).transpose()?;
        let mut scores = encode(&self.encoder, [indicator.as_ref().unwrap_or(column)])?;
        scores.truncate(column.len());
        scores.iter_mut().for_each(|score| *score = score.clamp(-FARTHEST, FARTHEST));
        Ok(scores)
    }
}

/// Returns each column's information gain: its mutual information with the target.
pub(super) fn information<'a>(
    columns: impl ParallelIterator<Item = Column<'a>>,
    target: &Target,
    control: &Control,
) -> Result<Vec<f64>, Error> {
    let target = target.column();
    let gain = |column: &Column| Ok(measure(column, &target, Measure::Mi, control)?.unwrap_or(0.0));
    columns.map(|column| gain(&column)).collect()
}

fn commonest(Categories { codes, levels }: &Categories) -> Option<String> {
    let mut counts = vec![0_usize; levels.len() + 1];
    codes.iter().for_each(|&code| counts[levels.len().min(code as usize)] += 1);
    counts.into_iter().zip(levels).max().map(|(_, level)| level.clone())
}

fn indicator<'a>(column: &Column, level: &str) -> Result<Column<'a>, Error> {
    let Values::Categorical(Categories { codes, levels }) = &column.values else {
        return Err(Error::WrongType { name: column.name.clone(), expected: "categories" });
    };
    let is_level: Vec<f64> = levels.iter().map(|label| f64::from(label == level)).collect();
    let cell = |&code: &u32| is_level.get(code as usize).copied().unwrap_or(f64::NAN);
    Ok(Column::numeric("", codes.iter().map(cell).collect::<Vec<_>>()))
}
