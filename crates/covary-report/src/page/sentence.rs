//! One plain sentence on what was found, and how sure it is.

use covary_stats::{Control, Error, Measure, Values, measure};
use serde::Serialize;

use crate::plot::Contrast;
use crate::series::{Series, spread};
use crate::{Finding, NoteKind, Outline, Plot};

/// The rows on which the direction of a trend is judged.
const ROWS: usize = 3000;
/// The size of rank correlation from which a shape is said to rise or fall.
const TREND: f64 = 0.25;

/// Plain words and names from the data, by turns, so that the page can set the names apart.
#[derive(Debug, Serialize)]
pub(super) struct Sentence(pub Vec<String>);

/// `series` are the finding's x and y, without gaps.
pub(super) fn of(
    finding: &Finding,
    outline: &Outline,
    series: [&Series; 2],
    plot: &Plot,
    control: &Control,
) -> Result<Sentence, Error> {
    let [x, y] = series.map(|series| series.name.as_str());
    if finding.q_value > outline.fdr {
        return Ok(Sentence::new("No clear link between {} and {}: it could be chance.", &[x, y]));
    }
    let rows = spread(series[0].len(), ROWS);
    let taken = series.map(|series| series.take(&rows));
    let columns = taken.each_ref().map(Series::column);
    let trend = measure(&columns[0], &columns[1], Measure::Spearman, control)?.unwrap_or(0.0);
    let numbers = match (&columns[0].values, &columns[1].values) {
        (Values::Numeric(x), Values::Numeric(y)) => Some([&*x.offsets, &*y.offsets]),
        _ => None,
    };

    let mut sentence = match (finding.reversal(), numbers, &plot.contrast) {
        (Some((third, rises_within)), Some(_), _) => {
            let (overall, within) = (verb(!rises_within), verb(rises_within));
            let pattern = format!(
                "Overall {{}} {overall} as {{}} grows, but with {{}} held fixed it {within}"
            );
            Sentence::new(&pattern, &[y, x, &outline.names[third]])
        }
        (_, Some(numbers), _) if finding.shape != "groups" => {
            shape(&finding.shape, [x, y], numbers, trend)
        }
        (_, _, Some(contrast)) => groups(contrast),
        _ => Sentence::new("{} and {} are related, in more than their medians", &[x, y]),
    };
    if let Some(last) = sentence.0.last_mut() {
        *last += &verdict(finding, outline);
    }
    Ok(sentence)
}

impl Sentence {
    /// Puts a name in place of each `{}`.
    fn new(pattern: &str, names: &[&str]) -> Self {
        let mut names = names.iter().copied();
        let parts = pattern.split("{}").flat_map(|words| [Some(words), names.next()]);
        Self(parts.flatten().map(str::to_owned).collect())
    }
}

fn verb(rises: bool) -> &'static str {
    if rises { "rises" } else { "falls" }
}

fn shape(label: &str, [x, y]: [&str; 2], numbers: [&[f64]; 2], trend: f64) -> Sentence {
    let moves = format!("{{}} {} as {{}} grows", verb(trend > 0.0));
    let either = |trending: &str, level: &str| match trend.abs() >= TREND {
        true => format!("{moves}{trending}"),
        false => level.to_owned(),
    };
    let pattern = match label {
        "linear" => format!("{moves}, along a straight line"),
        "monotone" => format!("{moves}, along a curve"),
        "step" => format!("{{}} steps {} as {{}} grows", if trend > 0.0 { "up" } else { "down" }),
        "u-shape" => {
            let (upright, sideways) = (dip(numbers[0], numbers[1]), dip(numbers[1], numbers[0]));
            let (dip, names) = if upright.abs() >= sideways.abs() {
                (upright, [y, x])
            } else {
                (sideways, [x, y])
            };
            let (first, then) = (verb(dip < 0.0), verb(dip >= 0.0));
            return Sentence::new(&format!("{{}} {first} and then {then} as {{}} grows"), &names);
        }
        "wave" => "{} and {} trace a wave, with two or more turns".into(),
        "ring" => "{} and {} trace a closed loop".into(),
        "cross" => "{} and {} run along separate branches".into(),
        "fan" => either(", and the points fan out", "{} and {} fan out, from narrow to wide"),
        "clusters" => either(", in separate clumps", "{} and {} gather in separate clumps"),
        "boundary" => either(
            ", and an edge leaves one corner empty",
            "{} and {} keep to one side of an edge, leaving a corner empty",
        ),
        _ => either(", on the whole", "{} and {} are related, in no simple shape"),
    };
    Sentence::new(&pattern, &[y, x])
}

/// Returns how far the mean rank of y in the middle third of x lies below that in the outer thirds.
fn dip(x: &[f64], y: &[f64]) -> f64 {
    let shares_below = |values: &[f64]| {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let share = |value: &f64| {
            let ends =
                sorted.partition_point(|v| v < value) + sorted.partition_point(|v| v <= value);
            ends as f64 / (2 * sorted.len()) as f64
        };
        values.iter().map(share).collect::<Vec<f64>>()
    };
    let mut thirds = [[0.0; 2]; 3];
    for (x, y) in shares_below(x).into_iter().zip(shares_below(y)) {
        let [rows, sum] = &mut thirds[((3.0 * x) as usize).min(2)];
        (*rows, *sum) = (*rows + 1.0, *sum + y);
    }
    let [first, middle, last] = thirds.map(|[rows, sum]| if rows > 0.0 { sum / rows } else { 0.5 });
    (first + last) / 2.0 - middle
}

fn groups(contrast: &Contrast) -> Sentence {
    match contrast {
        Contrast::Medians { by, of, high: [high, most], low: [low, least], only_two } => {
            let (higher, than) =
                if *only_two { ("higher", "than") } else { ("highest", "and lowest") };
            let pattern = format!(
                "{{}} is {higher} where {{}} is {{}} (median {most}) {than} for {{}} ({least})"
            );
            Sentence::new(&pattern, &[of, by, high, low])
        }
        Contrast::Share { given, then, there, overall } => {
            let [there, overall] = [there, overall].map(|share| percent(*share));
            Sentence::new(
                &format!(
                    "Where {{}} is {{}}, {{}} is {{}} in {there} of rows, against {overall} overall"
                ),
                &[&given[0], &given[1], &then[0], &then[1]],
            )
        }
    }
}

/// Only all of the rows are 100%.
fn percent(share: f64) -> String {
    match share {
        ..0.01 => "under 1%".into(),
        0.995..1.0 => "over 99%".into(),
        _ => format!("{:.0}%", 100.0 * share),
    }
}

fn verdict(finding: &Finding, outline: &Outline) -> String {
    let size = match finding.strength {
        0.9.. => "a very strong",
        0.6.. => "a strong",
        0.3.. => "a moderate",
        _ => "a weak",
    };
    let sureness = match finding.q_value {
        _ if finding.has(NoteKind::Dependent) => "but unsure, as the rows are not independent",
        ..1e-6 => "almost certainly not chance",
        1e-6..1e-3 => "very unlikely to be chance",
        _ => "probably not chance",
    };
    let adjusted = if outline.given.is_empty() { "" } else { " once adjusted" };
    format!(": {size} link{adjusted}, {sureness}.")
}
