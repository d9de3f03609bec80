//! The estimator for classes against numbers: `ψ(n) + mean(ψ(k) - ψ(n_class) - ψ(m))`.
//!
//! Each row finds the k-th nearest number in its own class, and `m` counts the rows of any class,
//! itself among them, that are nearer than that.

use super::spread::places_along;
use super::{K, NEARER, digamma};
use crate::prepare::Ranked;

/// Returns `None` if no class has two rows. A row alone in its class has no neighbour and is left
/// out, and a class of up to `K` rows uses the neighbours that it has.
pub(super) fn information(classes: &Ranked, numbers: &Ranked, coordinates: &[f64]) -> Option<f64> {
    let mut places = places_along(classes, numbers);
    let spans = || classes.starts.windows(2).map(|span| span[0] as usize..span[1] as usize);
    let mut class_at = vec![0; places.len()];
    for (class, span) in (0_u32..).zip(spans()) {
        places[span].iter().for_each(|&place| class_at[place as usize] = class);
    }
    // Lists the rows that stay, and each class's places among them in ascending order.
    let (mut kept, mut next) = (Vec::with_capacity(places.len()), classes.starts.clone());
    for (class, &value) in class_at.iter().map(|&class| class as usize).zip(coordinates) {
        if classes.starts[class + 1] - classes.starts[class] > 1 {
            places[next[class] as usize] = kept.len() as u32;
            next[class] += 1;
            kept.push(value);
        }
    }

    let (mut sum, mut members) = (0.0, Vec::new());
    for own in spans().map(|span| &places[span]).filter(|own| own.len() > 1) {
        let k = K.min(own.len() - 1);
        sum += own.len() as f64 * (digamma(k) - digamma(own.len()));
        members.clear();
        members.extend(own.iter().map(|&place| kept[place as usize]));
        for (index, &centre) in members.iter().enumerate() {
            // A row and its k nearest neighbours are k + 1 members in a row.
            let (first, last) = (index.saturating_sub(k), (index + k).min(own.len() - 1));
            let runs = members[first..=last].windows(k + 1);
            let radius = runs.map(|run| (centre - run[0]).max(run[k] - centre));
            let reach = radius.fold(f64::INFINITY, f64::min) * NEARER;
            let start = if index < k { 0 } else { own[first] as usize };
            let end = if index + k > last { kept.len() } else { own[last] as usize };
            let (below, above) = kept[start..end].split_at(own[index] as usize - start);
            let nearer = below.len() - below.partition_point(|value| centre - value >= reach)
                + above.partition_point(|value| value - centre < reach);
            sum -= digamma(nearer.max(1));
        }
    }
    (!kept.is_empty()).then(|| digamma(kept.len()) + sum / kept.len() as f64)
}
