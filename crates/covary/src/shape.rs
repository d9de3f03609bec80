//! Naming the shape of a pair.

use std::borrow::Cow;

use covary_neural::synthetic::SHAPES;
use covary_neural::{Picture, Prediction};
use rand::SeedableRng;

use crate::model::numbers;
use crate::{
    Categories, Column, ColumnType, Control, DependenceModel, Error, Field, Finding, Level,
    Measure, Values,
};

/// The head that names shapes.
pub(crate) const HEAD: &str = "shape";
/// The p-value up to which a single pair counts as dependent.
const LEVEL: f64 = 0.05;
/// A shape is named only if it is likelier than all the others together.
const LEAST_CONFIDENCE: f64 = 0.5;
/// The fewest rows that show a shape.
const FEWEST_ROWS: usize = 10;
/// A long pair is first tested on this many rows, and [`BEYOND_DOUBT`] settles it.
const TRIAL_ROWS: usize = 1 << 14;
const BEYOND_DOUBT: f64 = 1e-9;
/// A longer pair is tested in bins that are cut from a sample, which spares sorting it.
const SORTED_ROWS: usize = 1 << 20;

/// A shape's name, and how sure the model is of it.
#[derive(Clone, Debug, PartialEq)]
pub struct ShapeLabel {
    /// One of the model's shapes; `unclear` if none is likely; `groups` for a dependent pair with
    /// a categorical or two-valued column; or `none` for a pair that is no discovery.
    pub label: Cow<'static, str>,
    /// The probability of the likeliest shape. `none` and `groups` come from the test, not from
    /// the model, and have none.
    pub confidence: Option<f64>,
}

/// The outcome of [`shape`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shape {
    /// As [`ShapeLabel::label`].
    pub label: Cow<'static, str>,
    /// As [`ShapeLabel::confidence`].
    pub confidence: Option<f64>,
    /// The model's probability for each class, the likeliest first; empty for a pair of groups.
    pub probabilities: Vec<(String, f64)>,
    /// For `groups`, the column that makes them, and how each of its levels differs.
    pub groups: Option<(String, Vec<Level>)>,
}

/// Names the shape of a pair. Swapping, flipping or rescaling the columns changes nothing.
///
/// The pair is `none` unless the `hgr` test rejects independence at 0.05. Beyond 131,072 rows,
/// the model sees an even sample of that many.
///
/// # Errors
/// [`Error::NoHead`] if the model names no shapes, a difference in length, or cancellation.
///
/// # Examples
/// ```
/// use covary::{Column, Control, DependenceModel};
///
/// let x: Vec<f64> = (-50..=50).map(f64::from).collect();
/// let y = Column::numeric("y", x.iter().map(|x| x * x).collect::<Vec<_>>());
/// let (model, control) = (DependenceModel::default(), Control::default());
/// assert_eq!(covary::shape(&Column::numeric("x", x), &y, &model, &control)?.label, "u-shape");
/// # Ok::<(), covary::Error>(())
/// ```
pub fn shape(
    x: &Column<'_>,
    y: &Column<'_>,
    model: &DependenceModel,
    control: &Control,
) -> Result<Shape, Error> {
    model.require_head(HEAD)?;
    let dependent = is_dependent(x, y, control)?;
    let (mut named, mut probabilities, mut groups) = (ShapeLabel::NONE, Vec::new(), None);
    if is_scatter(x, y) {
        let pictures = [model.draw(x, y)?];
        let prediction = &model.predict(&pictures)[0];
        probabilities.extend(prediction.probabilities(HEAD).map(|(class, p)| (class.into(), p)));
        probabilities.sort_by(|a: &(String, f64), b| b.1.total_cmp(&a.1));
        if dependent {
            named = ShapeLabel::of(prediction, &pictures[0]);
        }
    } else if dependent {
        named = ShapeLabel::GROUPS;
        groups = compare_groups(x, y)?;
    }
    Ok(Shape { label: named.label, confidence: named.confidence, probabilities, groups })
}

/// Names each finding's shape. Only discoveries between numbers go through the network.
pub(crate) fn label_findings(
    columns: &[Column<'_>],
    findings: &[Finding],
    fdr: f64,
    model: &DependenceModel,
    control: &Control,
) -> Result<Vec<ShapeLabel>, Error> {
    let mut labels = vec![ShapeLabel::NONE; findings.len()];
    let (mut slots, mut pairs) = (Vec::new(), Vec::new());
    for (label, finding) in labels.iter_mut().zip(findings).filter(|(_, f)| f.q_value <= fdr) {
        let (x, y) = (&columns[finding.x], &columns[finding.y]);
        if is_scatter(x, y) {
            pairs.push([numbers(x)?, numbers(y)?]);
            slots.push(label);
        } else {
            *label = ShapeLabel::GROUPS;
        }
    }
    let named = model.map_pairs(&pairs, control, |pictures| {
        model.predict(pictures).iter().zip(pictures).map(|(p, of)| ShapeLabel::of(p, of)).collect()
    })?;
    slots.into_iter().zip(named).for_each(|(slot, label)| *slot = label);
    Ok(labels)
}

impl ShapeLabel {
    const NONE: Self = Self { label: Cow::Borrowed("none"), confidence: None };
    const GROUPS: Self = Self { label: Cow::Borrowed("groups"), confidence: None };

    /// Names a dependent pair. If the model sees no dependence, the shape is unclear.
    fn of(prediction: &Prediction<'_>, picture: &Picture) -> Self {
        let shapes = prediction.probabilities(HEAD).filter(|(class, _)| *class != Self::NONE.label);
        let best =
            shapes.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| picture.rows() >= FEWEST_ROWS);
        let label = match best {
            Some((class, probability)) if probability >= LEAST_CONFIDENCE => {
                let known = SHAPES.into_iter().find(|shape| *shape == class);
                known.map_or_else(|| class.to_owned().into(), Cow::Borrowed)
            }
            _ => "unclear".into(),
        };
        Self { label, confidence: best.map(|(_, probability)| probability) }
    }
}

/// Returns whether both columns hold numbers, with three or more values in the complete rows.
pub(crate) fn is_scatter(x: &Column<'_>, y: &Column<'_>) -> bool {
    is_spread(x, y) && is_spread(y, x)
}

fn is_spread(column: &Column<'_>, other: &Column<'_>) -> bool {
    let Values::Numeric(numbers) = &column.values else { return false };
    let mut seen = Vec::with_capacity(3);
    numbers.offsets.iter().enumerate().any(|(row, value)| {
        if !seen.contains(value) && value.is_finite() && other.has(row) {
            seen.push(*value);
        }
        seen.len() == 3
    })
}

/// Returns the column as categories, unless it is spread over the complete rows.
fn as_groups(column: &Column<'_>, other: &Column<'_>) -> Option<Categories> {
    if is_spread(column, other) {
        return None;
    }
    let cells = column.values.clone().into();
    match Field::from_cells("", cells, Some(ColumnType::Categorical)).column.values {
        Values::Categorical(categories) => Some(categories),
        Values::Numeric(_) => None,
    }
}

fn compare_groups(x: &Column<'_>, y: &Column<'_>) -> Result<Option<(String, Vec<Level>)>, Error> {
    let (name, levels) = match (as_groups(x, y), as_groups(y, x)) {
        (Some(groups), Some(other)) => {
            let other = Column { name: y.name.clone(), values: Values::Categorical(other) };
            (&x.name, covary_stats::compare_levels(&groups, &other)?)
        }
        (Some(groups), None) => (&x.name, covary_stats::compare_levels(&groups, y)?),
        (None, Some(groups)) => (&y.name, covary_stats::compare_levels(&groups, x)?),
        (None, None) => return Ok(None),
    };
    Ok(Some((name.clone(), levels)))
}

fn is_dependent(x: &Column<'_>, y: &Column<'_>, control: &Control) -> Result<bool, Error> {
    let rejects = |x: &Column<'_>, y: &Column<'_>, level: f64| {
        let test = crate::independence_test(x, y, Measure::Hgr, control)?;
        Ok::<_, Error>(test.p_value.is_some_and(|p| p <= level))
    };
    let n = Column::common_len(&[x, y])?;
    if let (Values::Numeric(x), Values::Numeric(y)) = (&x.values, &y.values)
        && n >= 8 * TRIAL_ROWS
    {
        let mut rng = covary_neural::Rng::seed_from_u64(control.seed);
        let rows = rand::seq::index::sample(&mut rng, n, TRIAL_ROWS);
        let sample = |values: &[f64]| rows.iter().map(|row| values[row]).collect::<Vec<_>>();
        let [few_x, few_y] = [x, y].map(|numbers| Column::numeric("", sample(&numbers.offsets)));
        if rejects(&few_x, &few_y, BEYOND_DOUBT)? {
            return Ok(true);
        }
        if n > SORTED_ROWS
            && let Some(p_value) = covary_stats::stream::binned_p_value(x, y, control)?
        {
            return Ok(p_value <= LEVEL);
        }
    }
    rejects(x, y, LEVEL)
}
