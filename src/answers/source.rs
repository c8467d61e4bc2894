//! The likeliest sources.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Basis, EvidenceSummary, Stamp};
use crate::service::{Incident, Method, Ranking, Subject};

/// Where the worm probably came in.
#[derive(Debug, Serialize, ToSchema)]
pub struct SourceAnswer<'a> {
    pub method: Method,
    #[serde(flatten)]
    pub basis: Basis<'a>,
    /// The likeliest first.
    pub candidates: Vec<Candidate<'a>>,
    /// The host that was reported first, to compare with. Null where none has been.
    #[schema(required)]
    pub earliest_report: Option<FirstReport<'a>>,
    pub evidence: EvidenceSummary<'a>,
}

/// A host that may be where the worm came in.
#[derive(Debug, Serialize, ToSchema)]
pub struct Candidate<'a> {
    pub host: &'a str,
    /// With `dmp` and `earliest`: orders the candidates, and is no probability.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// With `dmp`: the ticks since the outbreak began that suit this candidate best.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elapsed: Option<u64>,
    /// With `earliest`: its first report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_report: Option<Stamp>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FirstReport<'a> {
    pub host: &'a str,
    #[serde(flatten)]
    pub at: Stamp,
}

impl<'a> SourceAnswer<'a> {
    pub fn new(subject: &'a Subject, ranking: &Ranking, limit: usize) -> Self {
        let incident = &*subject.incident;
        let mut basis = Basis::new(subject);
        let blank = |host| Candidate {
            host: incident.topology().name(host),
            score: None,
            elapsed: None,
            first_report: None,
        };
        let (method, candidates) = match ranking {
            Ranking::Dmp(ranking) => {
                if ranking.bounded {
                    basis.warnings.push(format!(
                        "The outbreak is too large for exact message passing, so its work was \
                         bounded: {} of {} candidates were scored.",
                        ranking.scored, ranking.infected
                    ));
                }
                let candidates = ranking.candidates.iter().take(limit).map(|found| Candidate {
                    score: Some(found.score),
                    elapsed: Some(found.elapsed),
                    ..blank(found.host)
                });
                (Method::Dmp, candidates.collect())
            }
            Ranking::Earliest(ranking) => {
                let candidates = ranking.iter().take(limit).map(|found| Candidate {
                    score: Some(found.score),
                    first_report: Some(Stamp::at(incident.scale(), found.at)),
                    ..blank(found.host)
                });
                (Method::Earliest, candidates.collect())
            }
        };
        Self {
            method,
            basis,
            candidates,
            earliest_report: FirstReport::of(incident),
            evidence: EvidenceSummary::new(incident.ledger()),
        }
    }
}

impl<'a> FirstReport<'a> {
    fn of(incident: &'a Incident) -> Option<Self> {
        let (at, host) = incident.ledger().notebook().earliest()?;
        Some(Self { host: incident.topology().name(host), at: Stamp::at(incident.scale(), at) })
    }
}
