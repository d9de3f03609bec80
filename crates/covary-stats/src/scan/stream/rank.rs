//! Ranking the tested pairs, and explaining the best from a sample of the rows.

use std::collections::HashMap;

use super::{Plan, Tested};
use crate::scan::fdr::Histogram;
use crate::scan::order;
use crate::scan::shortlist::Candidate;
use crate::{Column, Control, Error, Finding, Scan, ScanOptions};

impl Plan {
    /// Ranks the pairs of all the tiles. Also returns the sampled rows of each column, and then of
    /// each mark of gaps, under these `names`. Explanations come from those rows.
    ///
    /// # Errors
    /// [`Error::Unmergeable`] if a tile is missing, or cancellation.
    pub fn rank(
        &self,
        Tested { mut pairs, mut sample }: Tested,
        names: &[String],
        control: &Control,
    ) -> Result<(Scan, Vec<Column<'static>>), Error> {
        let options = &self.options;
        sample.sort_unstable_by_key(|(axis, _)| *axis);
        if !sample.iter().map(|(axis, _)| *axis).eq(0..self.axes.len()) {
            return Err(Error::Unmergeable("each tile must be tested once"));
        }
        let column = |(at, cells): (usize, _)| Column {
            name: names[at].clone(),
            values: self.axes[at].column(cells),
        };
        let columns: Vec<Column> = sample.into_iter().map(column).collect();

        let mut histogram = Histogram::default();
        pairs.iter().for_each(|(_, outcome)| histogram.add(outcome.ln_p));
        let q_values = histogram.q_values(options.fdr);
        let place = |&([x, y], ref outcome): &([usize; 2], super::table::Outcome)| {
            let score =
                if q_values.get(outcome.ln_p) <= options.fdr { outcome.strength } else { -1.0 };
            Candidate { score, ln_p: outcome.ln_p, x, y }
        };
        pairs.sort_unstable_by(|a, b| place(a).order(&place(b)));
        let best = pairs.into_iter().take(options.top.unwrap_or(usize::MAX));
        let findings = best.map(|([x, y], outcome)| Finding {
            x,
            y,
            n: outcome.n as usize,
            strength: outcome.strength,
            p_value: outcome.ln_p.exp(),
            q_value: q_values.get(outcome.ln_p),
            measures: outcome.measures,
            explanations: Vec::new(),
            repeats: None,
        });
        let mut findings: Vec<Finding> = findings.collect();
        let found = findings.partition_point(|finding| finding.q_value <= options.fdr);

        let mut groups = Vec::new();
        if options.explain && found > 0 {
            // The sample ranks the pairs a little otherwise, so it is asked for more of them.
            let top = Some(2 * found);
            let seen = crate::scan(
                &columns,
                &ScanOptions { measures: Vec::new(), top, ..options.clone() },
                control,
            )?;
            let places: HashMap<_, _> =
                findings[..found].iter().map(|f| (f.x, f.y)).zip(0..).collect();
            let place = |own: &Finding| places.get(&(own.x, own.y)).copied();
            for (own, at) in seen.findings.iter().filter_map(|own| Some((own, place(own)?))) {
                let at: usize = at;
                findings[at].explanations.clone_from(&own.explanations);
                if let Some(other) = own.repeats.and_then(|other| place(&seen.findings[other])) {
                    findings[at.max(other)].repeats.get_or_insert(at.min(other));
                }
            }
            groups = seen.groups;
        }
        let wanted: usize = self.tiles.iter().map(|tile| tile.pairs.len()).sum();
        let scan = Scan {
            facts: order::facts(&findings, found, &groups, &Vec::from_iter(&columns)),
            findings,
            groups,
            tested: q_values.tests,
            untestable: wanted as u64 - q_values.tests,
            discoveries: q_values.discoveries,
        };
        Ok((scan, columns))
    }
}
