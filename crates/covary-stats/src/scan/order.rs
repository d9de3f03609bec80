//! The order in which a scan's distinct facts are worth reading.

use std::collections::HashMap;

use crate::{Column, Explanation, Finding, Numbers, Values};

/// Beside more discoveries than a page holds, only the first few that are true by construction lead.
const PAGE: usize = 20;
const FEW: usize = 4;

/// Returns the positions of the findings that repeat no other. The first `found` are discoveries.
pub(super) fn facts(
    findings: &[Finding],
    found: usize,
    groups: &[Vec<usize>],
    columns: &[&Column],
) -> Vec<usize> {
    let counters: Vec<bool> = columns.iter().map(|column| counts_rows(column)).collect();
    let members =
        groups.iter().enumerate().flat_map(|(at, group)| group.iter().map(move |&c| (c, at)));
    let group_of: HashMap<usize, usize> = members.collect();
    let mut facts =
        Vec::from_iter((0..findings.len()).filter(|&at| findings[at].repeats.is_none()));
    let is_crowded = facts.partition_point(|&at| at < found) > PAGE;
    // The facts so far that are about one group, and that are about one set of rows.
    let mut counts = [0; 2];
    facts.sort_by_cached_key(|&at| {
        let Finding { x, y, explanations, .. } = &findings[at];
        let in_one_group = group_of.get(x).is_some_and(|group| group_of.get(y) == Some(group));
        let kind = match explanations.first() {
            _ if at >= found => return 3,
            _ if counters[*x] || counters[*y] => return 2,
            Some(Explanation::SameRows { .. }) => 1,
            _ if in_one_group => 0,
            _ => return 0,
        };
        counts[kind] += 1;
        u8::from(is_crowded && counts[kind] > FEW)
    });
    facts
}

fn counts_rows(column: &Column) -> bool {
    let Values::Numeric(Numbers { offsets, .. }) = &column.values else { return false };
    offsets.first().is_some_and(|&first| first == 0.0 || first == 1.0)
        && offsets.windows(2).all(|pair| pair[1] - pair[0] == 1.0)
}
