//! An incident's reports, matched to the hosts of a topology and put in order of time.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use imbl::OrdSet;
use imbl::ordset::DiffItem;

use super::{Clock, Moment};
use crate::topology::HostId;

/// A sensor's report on a host.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Alert {
    pub at: Moment,
    pub host: HostId,
    /// The host that `host` was seen attacking.
    pub target: Option<HostId>,
    /// A stable hash of the rule's name, or 0: it tells a repeat from a different alert.
    pub signature: u32,
}

/// Something known of a host that is not a sensor's report on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Finding {
    pub at: Moment,
    pub host: HostId,
    pub verdict: Verdict,
}

/// What a [`Finding`] says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    Clean,
    Infected {
        since: Option<Moment>,
    },
    Contained,
    /// Attacked from outside the topology, which makes it a likelier entry point around then.
    AttackedFromOutside,
}

/// The input of every inference. It is a set, so the order of arrival leaves no trace, and a
/// clone shares its memory with the original.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    clock: Clock,
    alerts: OrdSet<Alert>,
    findings: OrdSet<Finding>,
    quiet: OrdSet<Moment>,
    digest: u64,
}

impl Timeline {
    pub fn new(clock: Clock) -> Self {
        Self { clock, ..Self::default() }
    }

    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// Returns whether the alert is new.
    pub fn add_alert(&mut self, alert: Alert) -> bool {
        insert(&mut self.alerts, alert, &mut self.digest)
    }

    /// Returns whether the finding is new.
    pub fn add_finding(&mut self, finding: Finding) -> bool {
        insert(&mut self.findings, finding, &mut self.digest)
    }

    /// Records that time has reached `at`, and returns whether that is news.
    pub fn add_quiet(&mut self, at: Moment) -> bool {
        insert(&mut self.quiet, at, &mut self.digest)
    }

    /// The alerts, earliest first.
    pub fn alerts(&self) -> impl DoubleEndedIterator<Item = &Alert> {
        self.alerts.iter()
    }

    /// The findings, earliest first.
    pub fn findings(&self) -> impl DoubleEndedIterator<Item = &Finding> {
        self.findings.iter()
    }

    /// The moments known to have passed without a report on any host of the topology.
    pub fn quiet(&self) -> impl DoubleEndedIterator<Item = Moment> {
        self.quiet.iter().copied()
    }

    /// The alerts and findings that this timeline has gained on `earlier`, unless it lacks
    /// something that `earlier` has. If it grew from a clone of `earlier`, the cost follows the gain.
    pub fn gain_on(&self, earlier: &Self) -> Option<(Vec<Alert>, Vec<Finding>)> {
        if self.clock != earlier.clock || self.present() < earlier.present() {
            return None;
        }
        Some((gain(&earlier.alerts, &self.alerts)?, gain(&earlier.findings, &self.findings)?))
    }

    /// A hash of the contents, whatever their order of arrival.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// The latest moment of any report.
    pub fn present(&self) -> Option<Moment> {
        let alert = self.alerts.get_max().map(|alert| alert.at);
        let finding = self.findings.get_max().map(|finding| finding.at);
        alert.max(finding).max(self.quiet.get_max().copied())
    }
}

fn insert<T: Copy + Ord + Hash>(set: &mut OrdSet<T>, item: T, digest: &mut u64) -> bool {
    let is_new = set.insert(item).is_none();
    if is_new {
        *digest = digest.wrapping_add(FixedState::default().hash_one(item));
    }
    is_new
}

fn gain<T: Copy + Ord>(earlier: &OrdSet<T>, later: &OrdSet<T>) -> Option<Vec<T>> {
    let gained = |difference: DiffItem<T>| match difference {
        DiffItem::Add(&item) => Some(item),
        DiffItem::Remove(_) => None,
    };
    earlier.diff(later).map(gained).collect()
}
