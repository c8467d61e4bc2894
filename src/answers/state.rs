//! The paper's corrected state.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Basis, EvidenceSummary, Stamp};
use crate::correction::{CorrectedState, Counts, HostState, Status};
use crate::service::{Incident, Subject};

/// The hosts that were reported, and those that the paper's correction infers.
#[derive(Debug, Serialize, ToSchema)]
pub struct StateAnswer<'a> {
    #[serde(flatten)]
    pub basis: Basis<'a>,
    pub counts: StateCounts,
    /// One page of the reported and inferred hosts, earliest first.
    pub hosts: Vec<StateRow<'a>>,
    /// The `offset` of the next page, or null on the last.
    #[schema(required)]
    pub next_offset: Option<usize>,
    pub evidence: EvidenceSummary<'a>,
}

/// `detected`, `inferred` and `susceptible` together cover every host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct StateCounts {
    pub detected: usize,
    pub inferred: usize,
    pub susceptible: usize,
    /// Those of the detected that had been inferred first.
    pub confirmed: usize,
    /// Neighbours of infected hosts to which equation 2 was applied.
    pub examined: usize,
    /// Neighbours of infected hosts that the bound of equations 3 and 4 ruled out.
    pub pruned: usize,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct StateRow<'a> {
    pub host: &'a str,
    /// `detected` or `inferred`.
    pub status: &'static str,
    /// Its first report, or the first tick at which the reports up to then imply it.
    #[serde(flatten)]
    pub at: Stamp,
    /// Equation 2 on the present state, or 1 for a detected host.
    pub probability: f64,
    /// Whether it was inferred first, and reported later.
    pub confirmed: bool,
    /// When a confirmed host was first inferred.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inferred_at: Option<Stamp>,
}

impl<'a> StateAnswer<'a> {
    pub fn new(subject: &'a Subject, state: &CorrectedState, offset: usize, limit: usize) -> Self {
        let counts = state.counts();
        let mut basis = Basis::new(subject);
        if counts.inferences_dwarf_reports() {
            basis.warnings.push(format!(
                "The correction infers {} hosts from {} detected. Its rule has no sense of time, \
                 and cascades where edge probabilities are high; rely on the suspects instead.",
                counts.inferred, counts.detected
            ));
        }
        let page = state.page(offset, limit);
        let end = offset.saturating_add(page.len());
        Self {
            basis,
            counts: counts.into(),
            hosts: page.iter().map(|host| StateRow::new(&subject.incident, host)).collect(),
            next_offset: (end < counts.detected + counts.inferred).then_some(end),
            evidence: EvidenceSummary::new(subject.incident.ledger()),
        }
    }
}

impl From<Counts> for StateCounts {
    fn from(counts: Counts) -> Self {
        let Counts { detected, inferred, susceptible, confirmed, examined, pruned } = counts;
        Self { detected, inferred, susceptible, confirmed, examined, pruned }
    }
}

impl<'a> StateRow<'a> {
    pub fn new(incident: &'a Incident, state: &HostState) -> Self {
        let stamp = |tick| Stamp::start_of(incident.scale(), tick);
        let confirmed = state.status() == Status::Confirmed;
        Self {
            host: incident.topology().name(state.host),
            status: if state.detected.is_some() { "detected" } else { "inferred" },
            at: stamp(state.detected.unwrap_or(state.tick)),
            probability: state.probability,
            confirmed,
            inferred_at: confirmed.then(|| stamp(state.tick)),
        }
    }
}
