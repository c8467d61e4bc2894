//! What every answer says of the evidence that it rests on.

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Inference, Stamp};
use crate::evidence::Tick;
use crate::inference::posterior;
use crate::service::Subject;

/// The incident, the revision and the moment that an answer is for.
#[derive(Debug, Serialize, ToSchema)]
pub struct Basis<'a> {
    pub incident: &'a str,
    /// The answer includes every write that was acknowledged with this revision or a lower one.
    pub revision: u64,
    /// The incident's present: the tick of its latest report, or null if it has none.
    #[schema(value_type = Option<i64>, required)]
    pub tick: Option<Tick>,
    /// The same as a clock time, where the incident counts in times.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub time: Option<Timestamp>,
    /// What to know before acting on the answer.
    pub warnings: Vec<String>,
    /// How the posterior was worked out. Absent for other methods, and with nothing reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inference: Option<Inference<'a>>,
}

impl<'a> Basis<'a> {
    pub fn new(subject: &'a Subject) -> Self {
        let Subject { name, revision, incident } = subject;
        let present = incident.timeline().present().map(|at| Stamp::at(incident.scale(), at));
        let ledger = incident.ledger();
        let mut warnings = Vec::new();
        if ledger.report_count() == 0 {
            warnings.push(format!("The incident {name:?} has no reports."));
        }
        if ledger.unmatched_reports() > 0 {
            warnings.push(format!(
                "{} of {} reports are on names that match no single host of the topology, and \
                 blame nobody.",
                ledger.unmatched_reports(),
                ledger.report_count()
            ));
        }
        Self {
            incident: name,
            revision: *revision,
            tick: present.map(|present| present.tick),
            time: present.and_then(|present| present.time),
            warnings,
            inference: None,
        }
    }

    /// The basis of an answer that comes from the posterior.
    pub fn sampled(subject: &'a Subject, run: Option<&posterior::Basis>) -> Self {
        let mut basis = Self::new(subject);
        let Some(run) = run else { return basis };
        let inference = Inference::new(&subject.incident, run);
        basis.warnings.extend(inference.remarks.iter().map(|remark| remark.message.clone()));
        if !inference.sampling.agreed {
            basis.warnings.push(
                "The sampler's chains disagree, so this answer is wider than the evidence may \
                 allow. A higher effort may sharpen it."
                    .to_owned(),
            );
        }
        Self { inference: Some(inference), ..basis }
    }
}
