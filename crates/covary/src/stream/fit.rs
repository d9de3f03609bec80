//! Fitting a classifier to a table in parts.

use covary_stats::stream::keys;
use covary_table::{Guide, Pile};

use super::{Stream, position};
use crate::mcr::{Classifier, Features, Labels, Options};
use crate::select::{reason_to_skip, rises_by_one};
use crate::{Control, Error, Field, Notes, SkipReason, Skipped, StatsError, Table, count_of};

/// The outcome of [`Stream::fit`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StreamedFit {
    /// The classifier of all the rows.
    pub model: Classifier,
    /// The rows without a label or a weight.
    pub unused: usize,
    /// How the table was read and used.
    pub notes: Notes,
}

impl Stream {
    /// Fits a classifier in two passes. The first settles the columns' types and draws a sample, to
    /// which the feature map is fitted unless it is taken from a model to be `like`. The second sums
    /// up every row. With the columns as given, the result is that of [`Classifier::fit`].
    ///
    /// # Errors
    /// Those of reading, of [`Labels::in_table`] and of [`Classifier::fit`].
    pub fn fit(
        &self,
        target: &str,
        weights: Option<&str>,
        options: &Options,
        like: Option<&Classifier>,
        control: &Control,
    ) -> Result<StreamedFit, Error> {
        let (cells, size) =
            (Some(self.memory.part_cells()), self.dataset.size(&self.reading, control)?);
        let share = size
            .map_or(1.0, |(rows, columns)| self.memory.sample_rows(columns) as f64 / rows as f64);
        let (mut guide, mut pile, mut labelled) = (Guide::default(), Pile::default(), 0);
        let mut counters = None;
        self.dataset.learn(&self.reading, &mut guide, cells, control, |table, place, guide| {
            let (keys, target) =
                (keys(control.seed, position(0, place), table.rows()), table.field(target)?);
            counters.get_or_insert_with(|| counters_in(table));
            // The first labelled rows always enter, in case such rows are rare.
            let is_sampled = |&row: &usize| {
                labelled += usize::from(target.column.has(row));
                target.column.has(row)
                    && (labelled <= 100 || keys[row] <= (share * u64::MAX as f64) as u64)
            };
            Ok::<_, Error>(pile.add(
                guide,
                table,
                &Vec::from_iter((0..table.rows()).filter(is_sampled)),
            )?)
        })?;
        if labelled == 0 {
            return Err(StatsError::NoExamples.into());
        }
        let sample = pile.finish(&guide)?;

        // The bar follows the reading, so the fits of the parts keep counters of their own.
        let quiet = Control { progress: Default::default(), ..control.clone() };
        let (template, skipped) = match like {
            Some(like) => (like.clone(), Vec::new()),
            None => {
                let (mut labels, counters) =
                    (Labels::in_table(&sample, target, weights)?, counters.unwrap_or_default());
                labels.apart.extend(counters.iter().map(|own| own.name.clone()));
                let (model, skipped) =
                    Classifier::fit((&sample).into(), &labels, options, control)?;
                (model, [counters, skipped].concat())
            }
        };
        let mut notes = Notes::new(&sample, skipped);
        if like.is_none() && options.features != Features::Linear {
            let rows = count_of(sample.rows() as u64, "row");
            notes.table.push(format!(
                "streamed: the feature map was fitted to a random {rows}, and the classifier to all"
            ));
        }
        drop(sample);

        let (mut all, mut unused) = (None::<Classifier>, 0);
        self.dataset.for_each(&guide.applied(&self.reading), cells, control, |table, _, _| {
            unused += table.rows();
            let labels = match Labels::in_table(table, target, weights) {
                Err(Error::Stats(StatsError::NoExamples)) => return Ok(()),
                labels => labels?,
            };
            unused -= labels.count();
            let own = template.fit_alike(table.into(), &labels, &quiet)?;
            all = Some(
                all.as_ref().map_or(Ok(None), |all| all.merged(&own).map(Some))?.unwrap_or(own),
            );
            Ok::<_, Error>(())
        })?;
        Ok(StreamedFit { model: all.ok_or(StatsError::NoExamples)?, unused, notes })
    }
}

/// Returns the identifiers that count the rows, which a sample would not show to do so.
fn counters_in(first: &Table<'_>) -> Vec<Skipped> {
    let reason = SkipReason::Identifier;
    let counts =
        |field: &&Field<'_>| rises_by_one(field) && reason_to_skip(field).as_ref() == Some(&reason);
    let skipped =
        |field: &Field<'_>| Skipped { name: field.column.name.clone(), reason: reason.clone() };
    first.fields().iter().filter(counts).map(skipped).collect()
}
