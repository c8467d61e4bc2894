//! The correction, kept up to date as reports arrive in any order.
//!
//! A host's tick is the earlier of its first report and the tick at which its exposure passes its
//! tolerance. A report can only make ticks earlier, so a work list carries each change to the
//! host's targets, earliest first, and no other host is visited. Only a `clean` finding makes a
//! tick later: what rested on that host is withdrawn, and derived afresh.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::exposure::Exposure;
use super::host::Host;
use super::state::Mark;
use super::{CorrectedState, Rule};
use crate::evidence::{Alert, Finding, Model, Moment, Scale, Tick, Timeline, Verdict};
use crate::topology::{HostId, Topology};

/// Hosts with a tick each, earliest first.
type Queue = BinaryHeap<Reverse<(Tick, HostId)>>;

/// The correction of one incident. Time and memory follow the edges that its reports touch.
///
/// ```
/// use std::sync::Arc;
/// use wormtrace::correction::{Correction, Status};
/// use wormtrace::evidence::{Alert, Model, Timeline};
/// use wormtrace::topology::TopologyBuilder;
///
/// let mut network = TopologyBuilder::default();
/// let (desk, server) = (network.host("desk"), network.host("server"));
/// network.edge(desk, server, 0.99);
/// let topology = Arc::new(network.build(true));
///
/// let mut correction = Correction::new(topology, &Model::default(), &Timeline::default());
/// correction.add_alert(&Alert { at: 3, host: desk, target: None, signature: 0 });
/// assert_eq!(correction.state().host(server).unwrap().status(), Status::Inferred);
/// ```
#[derive(Debug)]
pub struct Correction {
    topology: Arc<Topology>,
    scale: Scale,
    present: Tick,
    hosts: HashMap<HostId, Host>,
    /// The targets of infected hosts that the bound has ruled out.
    pruned: HashSet<HostId>,
    /// Hosts whose mark has changed since their targets and `state` last heard of it.
    changed: Queue,
    /// Hosts found clean, with the tick that the present must pass before they can be inferred.
    cleared: Queue,
    /// Hosts found clean since the last `state`, whose inference may no longer stand.
    doubted: Vec<HostId>,
    state: CorrectedState,
}

impl Correction {
    /// The correction of `timeline`, whose clock all later reports must share.
    pub fn new(topology: Arc<Topology>, model: &Model, timeline: &Timeline) -> Self {
        let mut correction = Self {
            state: CorrectedState::new(Arc::clone(&topology), Rule::new(model)),
            topology,
            scale: model.scale(timeline.clock()),
            present: Tick::MIN,
            hosts: HashMap::default(),
            pruned: HashSet::default(),
            changed: Queue::new(),
            cleared: Queue::new(),
            doubted: Vec::new(),
        };
        timeline.alerts().for_each(|alert| correction.add_alert(alert));
        timeline.findings().for_each(|finding| correction.add_finding(finding));
        if let Some(present) = timeline.present() {
            correction.add_quiet(present);
        }
        correction
    }

    /// Its consequences are drawn by the next [`Self::state`].
    pub fn add_alert(&mut self, alert: &Alert) {
        let tick = self.advance(alert.at);
        self.detect(alert.host, tick);
    }

    /// Only `clean` and `infected` bear on the paper's rule.
    pub fn add_finding(&mut self, finding: &Finding) {
        let tick = self.advance(finding.at);
        match finding.verdict {
            Verdict::Infected { .. } => self.detect(finding.host, tick),
            Verdict::Clean => self.clear(finding.host, tick),
            Verdict::Contained | Verdict::AttackedFromOutside => {}
        }
    }

    /// Records that time has reached `at`.
    pub fn add_quiet(&mut self, at: Moment) {
        self.advance(at);
    }

    /// Draws the consequences of all that was added since the last call, and returns the result.
    pub fn state(&mut self) -> CorrectedState {
        self.settle();
        self.withdraw_doubted();
        while let Some(&Reverse((clean, id))) = self.cleared.peek()
            && clean < self.present
        {
            self.cleared.pop();
            self.examine(id);
        }
        self.settle();
        self.state.clone()
    }

    fn advance(&mut self, at: Moment) -> Tick {
        let tick = self.scale.tick(at);
        self.present = self.present.max(tick);
        tick
    }

    fn detect(&mut self, id: HostId, tick: Tick) {
        let host = self.hosts.entry(id).or_default();
        if host.mark.and_then(|mark| mark.detected).is_none_or(|first| tick < first) {
            let earliest = host.mark.map_or(tick, |mark| mark.tick.min(tick));
            host.set_mark(Mark { tick: earliest, detected: Some(tick) });
            self.changed.push(Reverse((earliest, id)));
        }
    }

    fn clear(&mut self, id: HostId, tick: Tick) {
        let host = self.hosts.entry(id).or_default();
        if host.clean < Some(tick) {
            host.clean = Some(tick);
            self.cleared.push(Reverse((tick, id)));
            self.doubted.push(id);
        }
    }

    fn examine(&mut self, id: HostId) {
        let inferred = self.hosts.get_mut(&id).and_then(|host| host.infer(self.present));
        self.changed.extend(inferred.map(|tick| Reverse((tick, id))));
    }

    fn settle(&mut self) {
        while let Some(Reverse((tick, id))) = self.changed.pop() {
            // A host whose tick fell again while it waited has had its turn already.
            if self.hosts[&id].mark.is_some_and(|mark| mark.tick == tick) {
                self.announce(id, true);
            }
        }
    }

    /// Passes a host's mark on to the state and to its targets, which then may be inferred.
    fn announce(&mut self, id: HostId, may_infer: bool) {
        let host = self.hosts.entry(id).or_default();
        self.state.set_mark(id, host.mark);
        let new = host.mark.map(|mark| mark.tick);
        let old = std::mem::replace(&mut host.felt, new);
        if old == new {
            return;
        }
        let (topology, rule) = (&*self.topology, self.state.rule());
        let tolerance = rule.tolerances(topology);
        for (target_id, probability) in topology.targets(id).iter() {
            if self.pruned.contains(&target_id) {
                continue;
            }
            let tolerance = tolerance(target_id);
            if tolerance.rules_out(topology, target_id) {
                self.pruned.insert(target_id);
                self.state.counts.pruned += 1;
                continue;
            }
            let target = self.hosts.entry(target_id).or_default();
            if target.exposure.is_none() {
                target.exposure = Some(Box::new(Exposure::new(tolerance.hazard)));
                self.state.counts.examined += 1;
            }
            target.shift_infector(old, new, || rule.hazard(probability));
            if may_infer && let Some(tick) = target.infer(self.present) {
                self.changed.push(Reverse((tick, target_id)));
            }
        }
    }

    /// Takes back the inferences that a `clean` finding contradicts, and all that may rest on them.
    fn withdraw_doubted(&mut self) {
        let withdrawn = self.take_unfounded();
        // Their exposures were cut off at ticks that no longer stand.
        for &id in &withdrawn {
            let host = self.hosts.entry(id).or_default();
            host.mark = host.mark.and_then(|mark| mark.detected).map(Mark::detected_at);
            self.recount_exposure(id);
        }
        withdrawn.iter().for_each(|&id| self.announce(id, false));
        withdrawn.iter().for_each(|&id| self.examine(id));
    }

    fn take_unfounded(&mut self) -> HashSet<HostId> {
        let inferred = |id: HostId| self.hosts.get(&id)?.inferred();
        let mut pending = std::mem::take(&mut self.doubted);
        pending.retain(|id| inferred(*id).is_some_and(|tick| Some(tick) <= self.hosts[id].clean));
        let mut unfounded = HashSet::default();
        while let Some(id) = pending.pop() {
            if unfounded.insert(id) {
                let since = inferred(id);
                let targets = self.topology.targets(id).hosts.iter();
                pending.extend(targets.filter(|&&target| inferred(target) >= since));
            }
        }
        unfounded
    }

    fn recount_exposure(&mut self, id: HostId) {
        let rule = self.state.rule();
        let infectors = self.topology.infectors(id).iter();
        let felt: Vec<_> =
            infectors.filter_map(|(from, r)| Some((self.hosts.get(&from)?.felt?, r))).collect();
        let host = self.hosts.entry(id).or_default();
        host.exposure.iter_mut().for_each(|exposure| exposure.truncate(Tick::MIN));
        for (tick, probability) in felt {
            host.shift_infector(None, Some(tick), || rule.hazard(probability));
        }
    }
}
