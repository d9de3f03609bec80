//! Pairs as vectors: the vectors themselves, maps of them, and the nearest to a given pair.

use covary_neural::{Head, Prediction, cosine_similarity};
use covary_table::{count_of, with_commas};

use crate::model::numbers;
use crate::select::{Selection, named};
use crate::shape::{self, is_scatter};
use crate::{
    Column, Control, DependenceModel, Entries, Error, Finding, Notes, ScanOptions, ShapeLabel,
    Sheet, SkipReason, Skipped, Table,
};

/// Which pairs [`embed`] takes, and what it computes.
#[derive(Clone, Debug)]
pub struct EmbedOptions {
    /// Takes only this many pairs, the best of a scan; `None` takes all. By default 10,000.
    pub top: Option<usize>,
    /// Whether to compute t-SNE coordinates, which take most of the time. By default true.
    pub tsne: bool,
    /// The model that makes the vectors.
    pub model: DependenceModel,
}

/// Where [`similar`] looks, and how much it returns.
#[derive(Clone, Debug)]
pub struct SimilarOptions {
    /// How many pairs to return; `None` returns all. By default 20.
    pub top: Option<usize>,
    /// Compares only this many pairs, the best of a scan; `None` compares all. By default 100,000.
    pub among: Option<usize>,
    /// The model that makes the vectors.
    pub model: DependenceModel,
}

impl Default for EmbedOptions {
    fn default() -> Self {
        Self { top: Some(10_000), tsne: true, model: DependenceModel::default() }
    }
}

impl Default for SimilarOptions {
    fn default() -> Self {
        Self { top: Some(20), among: Some(100_000), model: DependenceModel::default() }
    }
}

/// Pairs of a table's numeric columns, as [`embed`] and [`similar`] return them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pairs {
    /// Each pair's `x` and `y`, as positions in `names`, and its test.
    pub findings: Vec<Finding>,
    /// Each pair's shape, if the model names shapes.
    pub shapes: Option<Vec<ShapeLabel>>,
    /// The names of the columns that took part.
    pub names: Vec<String>,
    /// The number of pairs that could have taken part.
    pub available: u64,
    /// The number that did.
    pub considered: usize,
    /// The columns skipped, and how the others were read.
    pub notes: Notes,
}

/// The outcome of [`embed`]. Each list has an entry for each of the `pairs`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Embedding {
    /// The pairs, best first.
    pub pairs: Pairs,
    /// The id of the model. Only vectors with the same id can be compared.
    pub model: String,
    /// The dependence representation Z.
    pub vectors: Vec<Vec<f32>>,
    /// The first two principal components of the vectors.
    pub pca: Vec<[f64; 2]>,
    /// t-SNE coordinates, if they were asked for.
    pub tsne: Option<Vec<[f64; 2]>>,
    /// The name and the predictions of each head that is the user's own.
    pub predictions: Vec<(String, Entries)>,
}

/// The outcome of [`similar`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Similar {
    /// The pairs, the most alike first, each the way round in which it is more alike.
    pub pairs: Pairs,
    /// The cosine between each pair's vector and the given pair's.
    pub similarities: Vec<f64>,
}

/// Returns a vector for each pair of numeric columns, and two maps of the vectors.
///
/// A pair's `x` is the earlier column. The vectors keep direction, so a rising line and a falling
/// one differ. Categorical and two-valued columns are skipped, beside those that a scan skips.
///
/// # Errors
/// [`Error::TooFewColumns`], or cancellation.
pub fn embed(
    table: &Table<'_>,
    options: &EmbedOptions,
    control: &Control,
) -> Result<Embedding, Error> {
    let model = &options.model;
    let (columns, mut pairs) = candidates(table, &[], options.top, control)?;
    let values = values_of(&columns, pairs.findings.iter().map(|pair| [pair.x, pair.y]))?;
    let vectors = model.map_pairs(&values, control, |pictures| model.embed(pictures))?;
    pairs.name_shapes(&columns, model, control)?;

    let is_own = |head: &&Head| !["shape", "dcor", "pearson"].contains(&head.name.as_str());
    let own: Vec<&Head> = model.heads().iter().filter(is_own).collect();
    let predicted = if own.is_empty() { &[] } else { &values[..] };
    let predicted = model.map_pairs(predicted, control, |pictures| model.predict(pictures))?;
    let (pca, tsne) = control.install(|| {
        (covary_neural::pca(&vectors), options.tsne.then(|| covary_neural::tsne(&vectors)))
    });
    let predictions =
        own.iter().map(|head| (head.name.clone(), entries(head, &predicted))).collect();
    Ok(Embedding { pairs, model: model.id(), vectors, pca, tsne, predictions })
}

/// Returns the pairs of numeric columns whose pictures look most like that of `x` and `y`.
///
/// # Errors
/// An unknown name, [`Error::Unusable`] if either column makes no scatter plot, or cancellation.
pub fn similar(
    table: &Table<'_>,
    x: &str,
    y: &str,
    options: &SimilarOptions,
    control: &Control,
) -> Result<Similar, Error> {
    let model = &options.model;
    let (x, y) = (&named(table, x)?, &named(table, y)?);
    let picture = model.draw(x, y)?;
    if !is_scatter(x, y) {
        let name = if is_scatter(x, x) { &y.name } else { &x.name };
        return Err(Error::Unusable(Skipped { name: name.clone(), reason: SkipReason::Groups }));
    }
    let query = &model.embed(&[picture])[0];
    let given = [x.name.as_str(), y.name.as_str()];
    let (columns, mut pairs) = candidates(table, &given, options.among, control)?;
    let is_given = |column: usize| given.contains(&columns[column].name.as_str());
    pairs.findings.retain(|pair| !(is_given(pair.x) && is_given(pair.y)));

    let both_ways = pairs.findings.iter().flat_map(|pair| [[pair.x, pair.y], [pair.y, pair.x]]);
    let cosines = model.map_pairs(&values_of(&columns, both_ways)?, control, |pictures| {
        model.embed(pictures).iter().map(|vector| cosine_similarity(vector, query)).collect()
    })?;
    let better_way = |(mut pair, &[as_is, swapped]): (Finding, &[f64; 2])| {
        if swapped > as_is {
            std::mem::swap(&mut pair.x, &mut pair.y);
        }
        (pair, as_is.max(swapped))
    };
    let findings = std::mem::take(&mut pairs.findings);
    let mut ranked: Vec<_> =
        findings.into_iter().zip(cosines.as_chunks().0).map(better_way).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked.truncate(options.top.unwrap_or(usize::MAX));
    let similarities;
    (pairs.findings, similarities) = ranked.into_iter().unzip();
    pairs.name_shapes(&columns, model, control)?;
    Ok(Similar { pairs, similarities })
}

impl Pairs {
    /// Returns printable lines that count the pairs, then give the [`Notes::lines`].
    pub fn summary(&self, limit: usize) -> Vec<String> {
        let columns = count_of(self.names.len() as u64, "numeric column");
        let mut line = format!("{columns}, {}", count_of(self.available, "pair"));
        if (self.considered as u64) < self.available {
            line += &format!(": only the best {} were used", with_commas(self.considered as u64));
        }
        [line].into_iter().chain(self.notes.lines(limit)).collect()
    }

    fn name_shapes(
        &mut self,
        columns: &[Column<'_>],
        model: &DependenceModel,
        control: &Control,
    ) -> Result<(), Error> {
        if model.require_head(shape::HEAD).is_ok() {
            let fdr = ScanOptions::default().fdr;
            self.shapes =
                Some(shape::label_findings(columns, &self.findings, fdr, model, control)?);
        }
        Ok(())
    }

    fn sheet(&self) -> Sheet {
        let findings = || self.findings.iter();
        let mut sheet = Sheet::default();
        sheet.push("x", Entries::text(findings().map(|pair| Some(&self.names[pair.x]))));
        sheet.push("y", Entries::text(findings().map(|pair| Some(&self.names[pair.y]))));
        sheet.push("n", Entries::Counts(findings().map(|pair| pair.n as u64).collect()));
        sheet.push("strength", Entries::Numbers(findings().map(|pair| pair.strength).collect()));
        if let Some(shapes) = &self.shapes {
            sheet.push("shape_label", Entries::text(shapes.iter().map(|shape| Some(&shape.label))));
        }
        sheet
    }
}

impl Embedding {
    /// Returns one row a pair, without its vector: `x, y, n, strength, shape_label`, `predicted_`
    /// and the name of each of the user's own heads, then `pca_1, pca_2, tsne_1, tsne_2`.
    pub fn map_sheet(&self) -> Sheet {
        let mut sheet = self.pairs.sheet();
        for (name, entries) in &self.predictions {
            sheet.push(format!("predicted_{name}"), entries.clone());
        }
        for (name, points) in [("pca", Some(&self.pca)), ("tsne", self.tsne.as_ref())] {
            for (axis, points) in points.iter().flat_map(|points| [(0, points), (1, points)]) {
                let coordinates = points.iter().map(|point| point[axis]).collect();
                sheet.push(format!("{name}_{}", axis + 1), Entries::Numbers(coordinates));
            }
        }
        sheet
    }

    /// Returns the [`Self::map_sheet`], then `model` and the vector as `z_1, z_2` and so on.
    pub fn sheet(&self) -> Sheet {
        let mut sheet = self.map_sheet();
        sheet.push("model", Entries::text(self.vectors.iter().map(|_| Some(&self.model))));
        for element in 0..self.vectors.first().map_or(0, Vec::len) {
            let values = self.vectors.iter().map(|vector| vector[element].into()).collect();
            sheet.push(format!("z_{}", element + 1), Entries::Numbers(values));
        }
        sheet
    }
}

impl Similar {
    /// Returns one row a pair: `x, y, n, strength, shape_label, similarity`.
    pub fn sheet(&self) -> Sheet {
        let mut sheet = self.pairs.sheet();
        sheet.push("similarity", Entries::Numbers(self.similarities.clone()));
        sheet
    }
}

/// Scans the columns that make scatter plots, the `given` ones among them.
fn candidates<'t>(
    table: &'t Table<'_>,
    given: &[&str],
    top: Option<usize>,
    control: &Control,
) -> Result<(Vec<Column<'t>>, Pairs), Error> {
    let mut selection =
        Selection::of(table, |field, _| given.contains(&field.column.name.as_str()));
    for column in selection.columns.extract_if(.., |column| !is_scatter(column, column)) {
        selection.skipped.push(Skipped { name: column.name, reason: SkipReason::Groups });
    }
    let Selection { columns, skipped } = selection.with_a_pair()?;
    let options = covary_stats::ScanOptions { measures: Vec::new(), top, ..Default::default() };
    let found = covary_stats::scan(&columns, &options, control)?;
    let pairs = Pairs {
        considered: found.findings.len(),
        findings: found.findings,
        shapes: None,
        names: columns.iter().map(|column| column.name.clone()).collect(),
        available: found.tested,
        notes: Notes::new(table, skipped),
    };
    Ok((columns, pairs))
}

fn values_of<'a>(
    columns: &'a [Column<'_>],
    pairs: impl Iterator<Item = [usize; 2]>,
) -> Result<Vec<[&'a [f64]; 2]>, Error> {
    pairs.map(|[x, y]| Ok([numbers(&columns[x])?, numbers(&columns[y])?])).collect()
}

fn entries(head: &Head, predictions: &[Prediction<'_>]) -> Entries {
    if head.classes().is_empty() {
        let score = |prediction: &Prediction<'_>| prediction.score(&head.name).unwrap_or(f64::NAN);
        return Entries::Numbers(predictions.iter().map(score).collect());
    }
    Entries::text(predictions.iter().map(|p| p.class(&head.name).map(|(class, _)| class)))
}
