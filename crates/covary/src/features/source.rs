//! Real pairs, labelled by Algorithm 2, for training the usefulness heads.

use std::path::PathBuf;

use covary_features::{LabelledPairs, Target, Task, label_pairs};
use rand::RngExt;
use rand::seq::{IndexedRandom, index};

use super::Problem;
use super::gate::HEADS;
use crate::train::{Example, Label, Rng, Source, Split};
use crate::{Control, Error, ModelError, ReadOptions, Table};

/// Every this many tables, one is held out.
const HELD_OUT: usize = 8;
/// A label's cost grows with the classes, so beyond this many a table gives fewer labels.
const CHEAP_CLASSES: usize = 4;

/// A table is chosen in proportion to its labels. Each draw flips the axes at random, which no label
/// depends on, and leaves out up to a quarter of the rows.
pub(crate) struct UsefulPairs {
    training: Vec<LabelledPairs>,
    validation: Vec<LabelledPairs>,
}

impl UsefulPairs {
    /// Labels up to `pairs` pairs of each table, by whether they help to predict its `target`.
    pub fn read(
        paths: &[PathBuf],
        target: &str,
        pairs: usize,
        control: &Control,
    ) -> Result<Self, Error> {
        let mut source = Self { training: Vec::new(), validation: Vec::new() };
        for (at, path) in paths.iter().enumerate() {
            let table = Table::read(path, &ReadOptions::default(), control)?;
            let problem = Problem::new(&table, target.into(), Task::Classification);
            let problem = problem.map_err(|error| Error::in_file(path, error))?;
            let Target::Classes { count, .. } = problem.labelled.target else { continue };
            let count = pairs.saturating_mul(CHEAP_CLASSES) / count.max(CHEAP_CLASSES);
            let found = label_pairs(&problem.columns, &problem.labelled, count, control)?;
            let held_out = (at + 1) % HELD_OUT == 0;
            let split = if held_out { &mut source.validation } else { &mut source.training };
            split.extend((!found.pairs.is_empty()).then_some(found));
        }
        if source.training.is_empty() {
            let cause = "no table has two columns that say anything about its target";
            return Err(ModelError::Invalid(cause.into()).into());
        }
        Ok(source)
    }
}

impl Source for UsefulPairs {
    fn draw(&self, rng: &mut Rng, split: Split) -> Example {
        let held_out = split == Split::Validation && !self.validation.is_empty();
        let tables = if held_out { &self.validation } else { &self.training };
        let table = tables.choose_weighted(rng, |table| table.pairs.len()).expect("none is empty");
        let pair = table.pairs.choose(rng).expect("none is empty");
        let all = table.columns[pair.x].len();
        let count = rng.random_range(all - all / 4..=all);
        let rows = index::sample(rng, all, count);
        let [x, y] = [pair.x, pair.y].map(|at| {
            let sign = if rng.random() { 1.0 } else { -1.0 };
            rows.iter().map(|row| sign * table.columns[at][row]).collect()
        });
        let labels = HEADS.into_iter().zip([pair.ridge, pair.kernel_ridge]);
        labels.fold(Example::new(x, y), |example, (head, helps)| {
            example.labelled(head, Label::Score(helps.into()))
        })
    }
}
