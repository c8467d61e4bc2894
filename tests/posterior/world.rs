//! A tick-by-tick simulator whose rules can be bent, and the score of the posterior on its outbreaks.

use rand::{RngExt, SeedableRng};
use wormtrace::evidence::Tick;
use wormtrace::inference::posterior::Sources;
use wormtrace::topology::{HostId, Topology};

use crate::incident::Random;

/// How a worm spreads and is seen. The default follows the posterior's own model.
#[derive(Clone, Copy)]
pub struct World {
    /// The outbreak stops at this many reports.
    pub reports: usize,
    pub longest: Tick,
    pub miss: f64,
    /// The spread rate of a host, from the tick, its time since infection, and whether it is a hub.
    pub spread: fn(Tick, Tick, bool) -> f64,
    /// The tick at which a host infected at the given tick is reported.
    pub report: fn(Tick, &mut Random) -> Tick,
}

pub struct Simulated {
    pub source: HostId,
    pub infected_at: Vec<Option<Tick>>,
    pub alerts: Vec<(HostId, Tick)>,
    pub now: Tick,
}

pub fn geometric(mean: f64, random: &mut Random) -> Tick {
    ((1.0 - random.random::<f64>()).ln() / (mean / (1.0 + mean)).ln()) as Tick
}

impl Default for World {
    fn default() -> Self {
        Self {
            reports: 60,
            longest: 100,
            miss: 0.2,
            spread: |_, _, _| 1.0,
            report: |tick, random| tick + geometric(2.0, random),
        }
    }
}

impl Simulated {
    /// Adds `bursts` of alerts, each on so many random `hosts`, over the last 5,000 ticks.
    pub fn add_false_alarms(&mut self, bursts: usize, hosts: usize, random: &mut Random) {
        for _ in 0..bursts {
            let at = self.now - random.random_range(0..5000);
            let host = |_| (random.random_range(0..self.infected_at.len()) as HostId, at);
            let alerts: Vec<_> = (0..hosts).map(host).collect();
            self.alerts.extend(alerts);
        }
    }
}

impl World {
    pub fn outbreak(&self, topology: &Topology, seed: u64) -> Simulated {
        let mut random = Random::seed_from_u64(seed);
        let mut degrees: Vec<_> =
            (0..topology.host_count() as HostId).map(|host| topology.targets(host).len()).collect();
        // The hubs are the best-connected twentieth.
        let hub_degree = *degrees.select_nth_unstable(topology.host_count() * 19 / 20).1;
        std::iter::repeat_with(|| self.attempt(topology, hub_degree, &mut random))
            .flatten()
            .next()
            .unwrap()
    }

    fn attempt(
        &self,
        topology: &Topology,
        hub_degree: usize,
        random: &mut Random,
    ) -> Option<Simulated> {
        let source = random.random_range(0..topology.host_count() as HostId);
        let start = random.random_range(20_000..30_000);
        let mut infected_at = vec![None; topology.host_count()];
        infected_at[source as usize] = Some(start);
        let (mut infected, mut fresh, mut alerts) = (Vec::new(), vec![source], Vec::new());
        for now in start..start + self.longest {
            for &(host, since) in &infected {
                let targets = topology.targets(host);
                let rate = (self.spread)(now, now - since, targets.len() >= hub_degree);
                for (target, probability) in targets.iter() {
                    let state = &mut infected_at[target as usize];
                    if state.is_none() && random.random::<f64>() > (1.0 - probability).powf(rate) {
                        *state = Some(now);
                        fresh.push(target);
                    }
                }
            }
            for host in fresh.drain(..) {
                infected.push((host, now));
                if !random
                    .random_bool(topology.traits(host).false_negative_rate.unwrap_or(self.miss))
                {
                    alerts.push((host, (self.report)(now, random)));
                }
            }
            if alerts.iter().filter(|alert| alert.1 <= now).count() >= self.reports {
                alerts.retain(|alert| alert.1 <= now);
                return Some(Simulated { source, infected_at, alerts, now });
            }
        }
        None
    }
}

/// Means over the outbreaks scored so far.
#[derive(Debug, Default)]
pub struct Score {
    cases: f64,
    pub top1: f64,
    /// The probability given to the first candidate.
    pub claimed: f64,
    pub covered: f64,
    pub set: f64,
    /// The top1 of blaming the first report, with ties split evenly.
    pub earliest: f64,
}

impl Score {
    pub fn add(&mut self, truth: &Simulated, sources: &Sources) {
        let first = truth.alerts.iter().map(|alert| alert.1).min();
        let tied: Vec<_> = truth.alerts.iter().filter(|alert| Some(alert.1) == first).collect();
        let blamed =
            f64::from(tied.iter().any(|alert| alert.0 == truth.source)) / tied.len() as f64;
        let credible = &sources.candidates[..sources.credible];
        self.cases += 1.0;
        for (mean, value) in [
            (&mut self.top1, f64::from(credible[0].host == truth.source)),
            (&mut self.claimed, credible[0].probability),
            (&mut self.covered, f64::from(credible.iter().any(|c| c.host == truth.source))),
            (&mut self.set, credible.len() as f64),
            (&mut self.earliest, blamed),
        ] {
            *mean += (value - *mean) / self.cases;
        }
    }
}
