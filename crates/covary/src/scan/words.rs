//! A finding's explanations, in words and as JSON.

use serde_json::{Value, json};

use super::Scan;
use crate::{Explanation, Finding};

impl Scan {
    /// Returns what the `note` column says of a finding, if anything.
    pub fn note(&self, finding: &Finding) -> Option<String> {
        let phrases = finding.explanations.iter().map(|explanation| self.phrase(explanation));
        let twins = self.gap_twins(finding).map(|twins| match twins {
            [twin] => format!("same gaps in {twin}"),
            _ => format!("same gaps in {} and {} more", twins[0], twins.len() - 1),
        });
        Some(phrases.chain(twins).collect::<Vec<_>>().join("; ")).filter(|note| !note.is_empty())
    }

    /// Returns an explanation in a few words. Names and levels are as the table has them.
    pub fn phrase(&self, explanation: &Explanation) -> String {
        let name = |column: &usize| &self.names[*column];
        match explanation {
            Explanation::Nested { inner, outer } => {
                format!("{} is nested in {}", name(inner), name(outer))
            }
            Explanation::SameRows { column, value, .. } => {
                format!("marks the rows where {} = {value}", name(column))
            }
            Explanation::CarriedBy { column, value, share, strength_without, .. } => format!(
                "carried by {} = {value} ({} of rows; {strength_without:.2} without)",
                name(column),
                percent(*share),
            ),
            Explanation::ExplainedBy { column, strength_within } => {
                format!("explained by {} ({strength_within:.2} left)", name(column))
            }
            Explanation::Sentinel { column, value, share, .. } => {
                format!(
                    "{} = {value} is a likely sentinel ({} of rows)",
                    name(column),
                    percent(*share)
                )
            }
            Explanation::Series { .. } => {
                format!("both run in series (use {})", self.remedy(explanation))
            }
            Explanation::Blocks { .. } => {
                format!("both run in blocks (use {})", self.remedy(explanation))
            }
            _ => self.brief_phrase(explanation),
        }
    }

    /// Returns an explanation in as few words as can be, for a narrow place.
    pub fn brief_phrase(&self, explanation: &Explanation) -> String {
        let name = |column: &usize| &self.names[*column];
        match explanation {
            Explanation::Leak => "likely leak".into(),
            Explanation::Copy => "copy".into(),
            Explanation::Recoding => "recoding".into(),
            Explanation::Nested { .. } => "nested".into(),
            Explanation::MostlyEqual { share } => format!("equal in {} of rows", percent(*share)),
            Explanation::SameRows { value, .. } => format!("marks the value {value}"),
            Explanation::ReversedWithin { column, .. } => {
                format!("reverses within {}", name(column))
            }
            Explanation::CarriedBy { value, .. } => format!("carried by {value}"),
            Explanation::ExplainedBy { column, .. } => format!("explained by {}", name(column)),
            Explanation::Sentinel { value, .. } => format!("sentinel {value}"),
            Explanation::Series { .. } => "runs in series".into(),
            Explanation::Blocks { .. } => "runs in blocks".into(),
            _ => String::new(),
        }
    }

    /// Returns a finding's explanations as an array of objects, each with its `kind`.
    pub fn explanations_as_json(&self, finding: &Finding) -> Value {
        let name = |column: &usize| &self.names[*column];
        let object = |explanation: &Explanation| {
            Some(match explanation {
                Explanation::Leak => json!({"kind": "leak", "column": name(&finding.x)}),
                Explanation::Copy => json!({"kind": "copy"}),
                Explanation::Recoding => json!({"kind": "recoding"}),
                Explanation::Nested { inner, outer } => {
                    json!({"kind": "nested", "inner": name(inner), "outer": name(outer)})
                }
                Explanation::MostlyEqual { share } => {
                    json!({"kind": "mostly_equal", "share": share})
                }
                Explanation::SameRows { column, value, .. } => {
                    json!({"kind": "same_rows", "column": name(column), "value": value})
                }
                Explanation::ReversedWithin { column, overall, within } => json!({
                    "kind": "reversed_within", "column": name(column),
                    "overall": overall, "within": within,
                }),
                Explanation::CarriedBy { column, value, share, strength_without, .. } => json!({
                    "kind": "carried_by", "column": name(column), "value": value,
                    "share": share, "strength_without": strength_without,
                }),
                Explanation::ExplainedBy { column, strength_within } => json!({
                    "kind": "explained_by", "column": name(column),
                    "strength_within": strength_within,
                }),
                Explanation::Sentinel { column, value, share, .. } => json!({
                    "kind": "sentinel", "column": name(column), "value": value, "share": share,
                }),
                Explanation::Series { time } => {
                    json!({"kind": "series", "time": time.as_ref().map(name)})
                }
                Explanation::Blocks { cluster } => {
                    json!({"kind": "blocks", "cluster": name(cluster)})
                }
                _ => return None,
            })
        };
        let twins =
            self.gap_twins(finding).map(|twins| json!({"kind": "same_gaps", "columns": twins}));
        finding.explanations.iter().filter_map(object).chain(twins).collect()
    }

    /// Returns the option that allows for dependent rows.
    pub(super) fn remedy(&self, explanation: &Explanation) -> String {
        match explanation {
            Explanation::Blocks { cluster } => format!("--cluster {}", self.names[*cluster]),
            Explanation::Series { time: Some(time) } => format!("--time {}", self.names[*time]),
            _ => "--time or --cluster".into(),
        }
    }

    /// Returns the other columns that a finding's `missing(COL)` stands for, if there are any.
    fn gap_twins(&self, finding: &Finding) -> Option<&[String]> {
        let columns = self.gaps_of(finding.x).or_else(|| self.gaps_of(finding.y))?;
        Some(&columns[1..]).filter(|twins| !twins.is_empty())
    }
}

/// Never rounds a part to nothing or to the whole.
fn percent(share: f64) -> String {
    match share * 100.0 {
        ..0.1 => "under 0.1%".into(),
        99.9.. => "over 99.9%".into(),
        percent @ (..1.0 | 99.0..) => format!("{percent:.1}%"),
        percent => format!("{percent:.0}%"),
    }
}
