//! Draws outbreaks from the model that the posterior assumes.
//!
//! Each edge of an infected host draws once how long it takes to fire, so the cost follows the
//! edges of the infected hosts, and neither the network nor the ticks.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;
use rand::distr::weighted::WeightedIndex;
use rand::{RngExt, SeedableRng};

use super::{Infection, Outbreak, Random, Scenario};
use crate::evidence::{Alert, Model, Tick, When};
use crate::topology::{HostId, Topology};

/// How often an outbreak that stays too small is drawn again.
const ATTEMPTS: usize = 2_000;

/// Draws outbreaks on one topology.
pub struct Simulator<'a> {
    topology: &'a Topology,
    /// Absent where no host can be an entry point.
    entry_points: Option<WeightedIndex<f64>>,
}

impl<'a> Simulator<'a> {
    /// Sources will be drawn by the hosts' entry weights.
    pub fn new(topology: &'a Topology) -> Self {
        let hosts = 0..topology.host_count() as HostId;
        let weights = hosts.map(|host| topology.traits(host).entry_weight);
        Self { topology, entry_points: WeightedIndex::new(weights).ok() }
    }

    /// An outbreak that reaches `scenario.reports`, or nothing if none does on this network.
    ///
    /// # Panics
    ///
    /// If a miss rate is not from 0 to 1.
    pub fn outbreak(&self, scenario: &Scenario, seed: u64) -> Option<Outbreak> {
        let has_room = scenario.reports <= self.topology.host_count();
        let entry_points = self.entry_points.as_ref().filter(|_| has_room)?;
        let mut random = Random::seed_from_u64(seed);
        (0..ATTEMPTS).find_map(|_| {
            let draws = (&mut random).sample_iter(entry_points).take(scenario.sources);
            let mut sources: Vec<HostId> = draws.map(|host| host as HostId).collect();
            sources.sort_unstable();
            sources.dedup();
            if sources.len() < scenario.sources {
                return None;
            }
            let mut spread = Spread::new(self.topology, scenario, &mut random, &sources);
            let now = spread.run()?;
            Some(spread.into_outbreak(sources, now))
        })
    }
}

/// One attempt, in ticks from its start.
struct Spread<'a> {
    topology: &'a Topology,
    scenario: &'a Scenario,
    random: &'a mut Random,
    attacks: BinaryHeap<Reverse<Infection>>,
    infected: HashSet<HostId>,
    infections: Vec<Infection>,
    watch_from: Option<Tick>,
    /// Hosts that a sensor will report, once it can see the worm.
    visible: Vec<HostId>,
    due: BinaryHeap<Reverse<(Tick, HostId)>>,
    reported: Vec<(Tick, HostId)>,
}

impl<'a> Spread<'a> {
    fn new(
        topology: &'a Topology,
        scenario: &'a Scenario,
        random: &'a mut Random,
        sources: &[HostId],
    ) -> Self {
        let entry = |&host| Reverse(Infection { tick: 0, host, infector: None });
        Self {
            topology,
            scenario,
            random,
            attacks: sources.iter().map(entry).collect(),
            infected: HashSet::default(),
            infections: Vec::new(),
            watch_from: None,
            visible: Vec::new(),
            due: BinaryHeap::new(),
            reported: Vec::new(),
        }
    }

    /// Returns the first tick with enough reports, if it comes in time.
    fn run(&mut self) -> Option<Tick> {
        loop {
            let attack = self.attacks.peek().map(|attack| attack.0.tick);
            let report = self.due.peek().map(|report| report.0.0);
            let now = attack.into_iter().chain(report).min()?;
            while let Some(&Reverse(attack)) = self.attacks.peek().filter(|a| a.0.tick == now) {
                self.attacks.pop();
                if self.infected.insert(attack.host) {
                    self.infect(attack);
                }
            }
            self.watch(now);
            if self.reported.len() >= self.scenario.reports {
                return Some(now);
            }
        }
    }

    fn infect(&mut self, infection: Infection) {
        let Infection { tick, host, .. } = infection;
        self.infections.push(infection);
        let own_rate = self.topology.traits(host).false_negative_rate;
        if !self.random.random_bool(own_rate.unwrap_or(self.scenario.false_negative_rate)) {
            self.visible.push(host);
        }
        for (target, probability) in self.topology.targets(host).iter() {
            let hazard = -(-probability).ln_1p() * self.scenario.spread_rate;
            if let Some(tick) = self.first_success(tick + 1, hazard) {
                self.attacks.push(Reverse(Infection { tick, host: target, infector: Some(host) }));
            }
        }
    }

    fn watch(&mut self, now: Tick) {
        let enough = self.scenario.blind_share * self.scenario.reports as f64;
        if self.watch_from.is_none() && (self.visible.len() as f64) < enough {
            return;
        }
        self.watch_from.get_or_insert(now);
        let hazard = self.scenario.detection_delay.recip().ln_1p();
        for host in std::mem::take(&mut self.visible) {
            let due = self.first_success(now, hazard);
            self.due.extend(due.map(|tick| Reverse((tick, host))));
        }
        while let Some(&Reverse(report)) = self.due.peek().filter(|report| report.0.0 == now) {
            self.due.pop();
            self.reported.push(report);
        }
    }

    /// The first tick from `start` on at which a trial succeeds that fails with chance
    /// `exp(-hazard)`, unless the scenario is over by then.
    fn first_success(&mut self, start: Tick, hazard: f64) -> Option<Tick> {
        let failures = -(1.0 - self.random.random::<f64>()).ln() / hazard;
        (hazard > 0.0 && failures < (self.scenario.longest - start) as f64)
            .then(|| start + failures as Tick)
    }

    /// Shifts all ticks so that `now` is the scenario's last, which gives no hint of the start.
    fn into_outbreak(mut self, sources: Vec<HostId>, now: Tick) -> Outbreak {
        let Scenario { longest, false_alarms, .. } = *self.scenario;
        let (hosts, shift) = (self.topology.host_count(), longest - 1 - now);
        self.infections.iter_mut().for_each(|infection| infection.tick += shift);
        self.reported.iter_mut().for_each(|report| report.0 += shift);
        for _ in 0..false_alarms {
            let tick = self.random.random_range(0..longest);
            self.reported.push((tick, self.random.random_range(0..hosts as HostId)));
        }
        self.reported.sort_unstable();
        let watch_from = self.watch_from.filter(|_| self.scenario.blind_share > 0.0);
        let model = Model {
            false_negative_rate: Some(self.scenario.false_negative_rate),
            spread_rate: Some(self.scenario.spread_rate),
            detection_delay: Some(self.scenario.detection_delay),
            false_alarm_rate: Some(false_alarms as f64 / (hosts as f64 * longest as f64)),
            missing_edge_rate: Some(0.0),
            watch_from: Some(When::Tick(watch_from.map_or(0, |tick| tick + shift))),
            not_before: Some(When::Tick(0)),
            max_sources: (sources.len() == 1).then_some(1),
            ..Model::default()
        };
        let alert = |&(at, host): &(Tick, HostId)| Alert { at, host, target: None, signature: 0 };
        let alerts = self.reported.iter().map(alert).collect();
        Outbreak { sources, infections: self.infections, alerts, now: longest - 1, model }
    }
}
