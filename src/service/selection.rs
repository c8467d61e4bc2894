//! Picks out some of an incident's reports, to list or to retract.

use std::sync::Arc;

use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::Incident;
use crate::evidence::{Name, Report, Statement, Tick, When};

/// Conditions that a report must all meet.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Selection {
    /// Reports on this host, under any of its names.
    pub host: Option<String>,
    /// Reports in this tick.
    #[param(value_type = Option<i64>)]
    pub tick: Option<Tick>,
    /// Reports at exactly this time.
    #[param(value_type = Option<String>, format = DateTime)]
    pub time: Option<When>,
    /// Reports of this kind.
    #[param(inline)]
    pub status: Option<Kind>,
    /// Alerts whose signature contains this text, in any letter case.
    pub signature: Option<String>,
    /// Alerts from this sensor.
    pub sensor: Option<String>,
    /// Reports whose host the topology lacks or cannot tell apart; or, if false, the others.
    pub unmatched: Option<bool>,
}

/// What a report says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Detected,
    Clean,
    Infected,
    Contained,
    Quiet,
}

impl Selection {
    /// The selected reports by time, and then by kind and host.
    pub fn sorted(&self, incident: &Incident) -> Vec<Arc<Report>> {
        let mut reports: Vec<_> = self.of(incident).cloned().collect();
        reports.sort();
        reports
    }

    fn of<'a>(&self, incident: &'a Incident) -> impl Iterator<Item = &'a Arc<Report>> {
        let (topology, scale) = (incident.topology(), incident.scale());
        let wanted_host = self.host.as_deref().map(|name| (name, topology.find(name)));
        let wanted_text = self.signature.as_deref().map(str::to_lowercase);
        incident.ledger().reports().filter(move |report| {
            let host = report.statement.host();
            let (kind, sensor, signature) = describe(&report.statement);
            let is_host = |(name, id): (&str, Option<_>)| {
                host.is_some_and(|host| {
                    host.eq_ignore_ascii_case(name) || id.is_some() && topology.find(host) == id
                })
            };
            let has_text = |text: &str| signature.is_some_and(|s| s.to_lowercase().contains(text));
            let is_unmatched = || host.is_some_and(|host| topology.find(host).is_none());
            self.tick.is_none_or(|tick| tick == scale.tick(report.when.moment()))
                && self.time.is_none_or(|time| report.when == time)
                && self.status.is_none_or(|status| status == kind)
                && self.sensor.as_ref().is_none_or(|wanted| sensor.is_some_and(|s| s == wanted))
                && wanted_text.as_deref().is_none_or(has_text)
                && wanted_host.is_none_or(is_host)
                && self.unmatched.is_none_or(|wanted| wanted == is_unmatched())
        })
    }
}

/// The statement's kind, sensor and signature.
fn describe(statement: &Statement) -> (Kind, Option<&Name>, Option<&Name>) {
    match statement {
        Statement::Detected { sensor, signature, .. } => {
            (Kind::Detected, sensor.as_ref(), signature.as_ref())
        }
        Statement::Clean { .. } => (Kind::Clean, None, None),
        Statement::Infected { .. } => (Kind::Infected, None, None),
        Statement::Contained { .. } => (Kind::Contained, None, None),
        Statement::Quiet => (Kind::Quiet, None, None),
    }
}
