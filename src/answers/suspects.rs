//! The hosts that may have the worm though nothing has reported them.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Basis, EvidenceSummary, Interval, Known};
use crate::inference::posterior::Outbreak;
use crate::service::{Incident, Subject};
use crate::topology::HostId;

/// The clean-up list.
#[derive(Debug, Serialize, ToSchema)]
pub struct SuspectsAnswer<'a> {
    /// The most probably infected first. A host that no `limit` brings in is very unlikely to be.
    pub hosts: Vec<Suspect<'a>>,
    /// How many unreported hosts are expected to be infected, whatever `limit` says.
    pub expected: f64,
    #[serde(flatten)]
    pub basis: Basis<'a>,
    pub evidence: EvidenceSummary<'a>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Suspect<'a> {
    pub host: &'a str,
    /// The chance that it is infected now.
    pub probability: f64,
    /// When it was infected, if it is.
    pub infected: Interval,
    /// The host likeliest to have infected it.
    pub infector: Option<Chance<'a>>,
    #[serde(flatten)]
    pub known: Known,
}

/// A host, with the chance of what is said of it.
#[derive(Debug, Serialize, ToSchema)]
pub struct Chance<'a> {
    pub host: &'a str,
    pub probability: f64,
}

impl<'a> SuspectsAnswer<'a> {
    pub fn new(subject: &'a Subject, outbreak: &Outbreak, limit: usize) -> Self {
        let incident = &*subject.incident;
        let unreported = outbreak.hosts.iter().filter(|belief| !belief.reported);
        let hosts = unreported.clone().take(limit).map(|belief| Suspect {
            host: incident.topology().name(belief.host),
            probability: belief.probability,
            infected: Interval::new(incident.scale(), belief.infected),
            infector: belief.infectors.first().map(|&infector| Chance::new(incident, infector)),
            known: Known::of(incident, belief.host),
        });
        Self {
            hosts: hosts.collect(),
            expected: unreported.fold(0.0, |sum, belief| sum + belief.probability),
            basis: Basis::sampled(subject, outbreak.basis.as_ref()),
            evidence: EvidenceSummary::new(incident.ledger()),
        }
    }
}

impl<'a> Chance<'a> {
    pub(super) fn new(incident: &'a Incident, (host, probability): (HostId, f64)) -> Self {
        Self { host: incident.topology().name(host), probability }
    }
}
