//! Keeps an incident's reports by name, and matches each to the hosts of a topology.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;
use imbl::OrdSet;

use super::{
    Alert, Clock, Finding, Moment, Name, Notebook, Report, Statement, Tally, Timeline, Verdict,
    When,
};
use crate::topology::{HostId, Match, Topology};

/// A set of reports on one clock, and what they come to on one topology. A clone shares its
/// memory with the original.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// Each after its moment and its hash, so that the set seldom has to compare names.
    reports: OrdSet<(Moment, u64, Arc<Report>)>,
    timeline: Timeline,
    notebook: Notebook,
    unmatched_reports: u64,
    /// The signatures of the alerts that blame a host.
    pub signatures: Tally,
    /// Reported names that no host has.
    pub unmatched: Tally,
    /// Reported names that several hosts could have.
    pub ambiguous: Tally,
    /// Scanners, proxies and resolvers that set off alerts, and are not blamed for them.
    pub excused: Tally,
}

impl Ledger {
    /// What the reports count in, once there is one.
    pub fn clock(&self) -> Option<Clock> {
        (!self.reports.is_empty()).then(|| self.timeline.clock())
    }

    /// The reports as they were sent, earliest first.
    pub fn reports(&self) -> impl Iterator<Item = &Arc<Report>> {
        self.reports.iter().map(|(_, _, report)| report)
    }

    pub fn report_count(&self) -> usize {
        self.reports.len()
    }

    pub fn notebook(&self) -> &Notebook {
        &self.notebook
    }

    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    /// How many reports are on a name that is unmatched or ambiguous.
    pub fn unmatched_reports(&self) -> u64 {
        self.unmatched_reports
    }

    /// Adds a report that is on this ledger's clock, and returns whether it is new.
    pub fn add(&mut self, topology: &Topology, report: &Arc<Report>) -> bool {
        if self.reports.is_empty() {
            self.timeline = Timeline::new(report.when.clock());
        }
        let (at, hash) = (report.when.moment(), FixedState::default().hash_one(report));
        let is_new = self.reports.insert((at, hash, Arc::clone(report))).is_none();
        // A report that says nothing of any host still shows that time has passed.
        if is_new && self.enter(topology, report).is_none() {
            self.timeline.add_quiet(at);
        }
        is_new
    }

    /// Puts the report on the timeline, and returns the host that it bears on there, if any.
    fn enter(&mut self, topology: &Topology, report: &Report) -> Option<HostId> {
        let name = report.statement.host()?;
        let found = topology.resolve(name);
        let host = self.identify(name, found);
        let at = report.when.moment();
        let (host, verdict) = match &report.statement {
            Statement::Quiet => return None,
            Statement::Clean { .. } => (host?, Verdict::Clean),
            Statement::Contained { .. } => (host?, Verdict::Contained),
            Statement::Infected { since, .. } => {
                (host?, Verdict::Infected { since: since.map(When::moment) })
            }
            Statement::Detected { target, signature, .. } => {
                let target = target.as_ref().and_then(|target| topology.find(target));
                if !matches!(found, Match::Unknown) {
                    let host = host?;
                    let target = target.filter(|&target| target != host);
                    let alert = Alert { at, host, target, signature: signature_id(signature) };
                    return self.blame(topology, alert, signature.as_ref());
                }
                (target?, Verdict::AttackedFromOutside)
            }
        };
        let finding = Finding { at, host, verdict };
        self.notebook.note_finding(finding);
        self.timeline.add_finding(finding);
        Some(host)
    }

    fn identify(&mut self, name: &Name, found: Match) -> Option<HostId> {
        match found {
            Match::Host(host) => return Some(host),
            Match::Ambiguous(_) => self.ambiguous.count(name),
            Match::Unknown => self.unmatched.count(name),
        }
        self.unmatched_reports += 1;
        None
    }

    fn blame(&mut self, topology: &Topology, alert: Alert, rule: Option<&Name>) -> Option<HostId> {
        if topology.traits(alert.host).role.is_some() {
            self.excused.count(&topology.name(alert.host).into());
            return None;
        }
        rule.into_iter().for_each(|rule| self.signatures.count(rule));
        self.notebook.note_report(alert.host, alert.at);
        self.timeline.add_alert(alert);
        Some(alert.host)
    }
}

/// The [`Alert::signature`] of a rule's name: its FNV-1a hash, the same in every release.
fn signature_id(name: &Option<Name>) -> u32 {
    let step = |hash: u32, byte: u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    name.as_ref().map_or(0, |name| name.bytes().fold(0x811c_9dc5, step))
}
