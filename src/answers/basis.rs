//! What every answer says of the evidence that it rests on.

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::evidence::{Moment, Scale, Tick};
use crate::service::Subject;

/// A point in an incident.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Stamp {
    #[schema(value_type = i64)]
    pub tick: Tick,
    /// Given where the incident counts in clock times.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub time: Option<Timestamp>,
}

impl Stamp {
    pub fn at(scale: Scale, moment: Moment) -> Self {
        Self { tick: scale.tick(moment), time: scale.time(moment) }
    }

    pub fn start_of(scale: Scale, tick: Tick) -> Self {
        Self { tick, time: scale.time(scale.start(tick)) }
    }
}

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
        }
    }
}
