//! Puts into words what the posterior found odd in the evidence.

use serde::Serialize;
use utoipa::ToSchema;

use crate::inference::posterior::Note;
use crate::service::Incident;
use crate::topology::HostId;

/// So many remarks of one kind make the point.
const PER_KIND: usize = 10;

/// How many hosts a message names.
const NAMED: usize = 5;

/// Something in the evidence that did not fit.
#[derive(Debug, Serialize, ToSchema)]
pub struct Remark<'a> {
    pub kind: RemarkKind,
    pub hosts: Vec<&'a str>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RemarkKind {
    WrongClock,
    Contradiction,
    ModelRelaxed,
    UnexplainedSilence,
    MissingEdge,
    Background,
    LaterEntriesUnsearched,
}

impl<'a> Remark<'a> {
    pub(super) fn all(incident: &'a Incident, notes: &[Note]) -> Vec<Self> {
        let kinds = notes.chunk_by(|a, b| std::mem::discriminant(a) == std::mem::discriminant(b));
        let mut remarks = Vec::new();
        for notes in kinds {
            remarks.extend(notes.iter().take(PER_KIND).map(|note| Self::new(incident, note)));
            if let (Some(last), more @ 1..) =
                (remarks.last_mut(), notes.len().saturating_sub(PER_KIND))
            {
                last.message += &format!(" There are {more} more like this.");
            }
        }
        remarks
    }

    fn new(incident: &'a Incident, note: &Note) -> Self {
        let when = |&moment| incident.scale().when(moment);
        let names = |hosts: &[HostId]| -> Vec<&'a str> {
            hosts.iter().map(|&host| incident.topology().name(host)).collect()
        };
        let listed = |hosts: &[HostId]| in_words(&names(hosts));
        let (kind, hosts, message) = match note {
            Note::WrongClock { host, at } => (
                RemarkKind::WrongClock,
                host.as_slice(),
                format!(
                    "A report on {} is dated {}, far from all the rest. It was set aside as a \
                     wrong clock.",
                    listed(host.as_slice()),
                    when(at)
                ),
            ),
            Note::Contradiction { host, infected_at, clean_at } => (
                RemarkKind::Contradiction,
                std::slice::from_ref(host),
                format!(
                    "{} was reported at {}, and found clean at {}. Both were weighed; if it was \
                     cleaned up, record it as contained instead.",
                    listed(&[*host]),
                    when(infected_at),
                    when(clean_at)
                ),
            ),
            Note::ModelRelaxed { fields, hosts } => (
                RemarkKind::ModelRelaxed,
                &hosts[..],
                format!(
                    "The given model cannot explain the reports on {}, so these of its fields \
                     were learned instead: {}.",
                    listed(hosts),
                    fields.join(", ")
                ),
            ),
            Note::UnexplainedSilence { hosts } => (
                RemarkKind::UnexplainedSilence,
                &hosts[..],
                format!(
                    "By the given model the sensors should have reported {}, which the worm \
                     probably reached.",
                    listed(hosts)
                ),
            ),
            Note::OffMap { hosts } => (
                RemarkKind::MissingEdge,
                &hosts[..],
                format!(
                    "The worm probably reached {} by paths that the topology lacks, or through \
                     several unreported hosts in a row.",
                    listed(hosts)
                ),
            ),
            Note::Background { hosts, until } => (
                RemarkKind::Background,
                &[][..],
                format!(
                    "The alerts on {hosts} hosts before {} came at a steady rate, with no pattern \
                     on the map. They were counted as false.",
                    when(until)
                ),
            ),
            Note::LaterEntriesUnsearched { after } => (
                RemarkKind::LaterEntriesUnsearched,
                &[][..],
                format!(
                    "The reports after {} were too many to search for further entry points.",
                    when(after)
                ),
            ),
        };
        Self { kind, hosts: names(hosts), message }
    }
}

fn in_words(names: &[&str]) -> String {
    match names.split_at_checked(NAMED) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ if names.is_empty() => "no known host".to_owned(),
        _ => names.join(", "),
    }
}
