//! What the network expects of each pair, beside what its features really did.

use covary_features::{LabelledPair, LabelledPairs, label_pairs};

use super::gate::{HEADS, NetworkGate};
use super::{FeatureOptions, Problem, TargetColumn};
use crate::{Control, Entries, Error, Sheet, Table};

/// Labels `count` random pairs by Algorithm 2 of Kim and Kim (2020).
///
/// Each row has `x` and `y`; `ridge` and `kernel_ridge`, 1 if that regression's features improved a
/// linear model of the target on held-out rows; and the network's probability for each.
///
/// # Errors
/// Those of [`fit`](super::fit).
pub fn label<'t>(
    table: &'t Table<'_>,
    target: impl Into<TargetColumn<'t>>,
    options: &FeatureOptions,
    count: usize,
    control: &Control,
) -> Result<Sheet, Error> {
    let gate = NetworkGate::new(options.model.as_ref())?;
    let problem = Problem::new(table, target.into(), options.task)?;
    let LabelledPairs { names, columns, pairs } =
        label_pairs(&problem.columns, &problem.labelled, count, control)?;
    let positions: Vec<[usize; 2]> = pairs.iter().map(|pair| [pair.x, pair.y]).collect();
    let expected = gate.probabilities(&columns, &positions, control)?;

    let mut sheet = Sheet::default();
    for (side, heading) in ["x", "y"].into_iter().enumerate() {
        sheet.push(heading, Entries::text(positions.iter().map(|pair| Some(&names[pair[side]]))));
    }
    for (at, head) in HEADS.into_iter().enumerate() {
        let helped = |pair: &LabelledPair| u64::from([pair.ridge, pair.kernel_ridge][at]);
        sheet.push(head, Entries::Counts(pairs.iter().map(helped).collect()));
        let probabilities = expected.iter().map(|both| both[at]).collect();
        sheet.push(format!("predicted_{head}"), Entries::Numbers(probabilities));
    }
    Ok(sheet)
}
