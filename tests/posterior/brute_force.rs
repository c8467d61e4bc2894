//! The model of `docs/posterior.md`, summed over every history of a tiny incident. It shares no
//! code with the sampler. Ticks run from 0, the model's `not_before`, to the present.

use std::collections::BTreeSet;
use std::f64::consts::PI;

use wormtrace::evidence::{Alert, Tick, Verdict};
use wormtrace::topology::HostId;

use crate::incident::Incident;

/// Values for every field, with a factor on the spread and on the sensors for each tick.
#[derive(Clone)]
pub struct Rates {
    pub spread: f64,
    pub delay: f64,
    pub miss: f64,
    pub false_alarm: f64,
    pub missing_edge: f64,
    pub watch_from: Tick,
    pub spread_surges: Vec<f64>,
    pub sensor_surges: Vec<f64>,
}

impl Rates {
    /// The given fields, and 0 for the rest.
    pub fn given(incident: &Incident) -> Self {
        let model = &incident.model;
        let ticks = incident.timeline.present().unwrap() as usize + 1;
        Self {
            spread: model.spread_rate.unwrap_or_default(),
            delay: model.detection_delay.unwrap_or_default(),
            miss: model.false_negative_rate.unwrap_or_default(),
            false_alarm: model.false_alarm_rate.unwrap_or_default(),
            missing_edge: model.missing_edge_rate.unwrap_or_default(),
            watch_from: model.watch_from.map_or(0, |when| when.moment()),
            spread_surges: vec![1.0; ticks],
            sensor_surges: vec![1.0; ticks],
        }
    }
}

/// Sums of weights; divide by `total` for probabilities.
#[derive(Default)]
pub struct Sums {
    pub total: f64,
    pub source: Vec<f64>,
    pub infected: Vec<f64>,
    pub first_alert_false: Vec<f64>,
    /// By infector, then by the host infected.
    pub links: Vec<Vec<f64>>,
    /// By number of entry points, from 1.
    pub entry_points: Vec<f64>,
}

impl Sums {
    pub fn new(incident: &Incident) -> Self {
        let zeros = vec![0.0; incident.topology.host_count()];
        Self {
            total: 0.0,
            source: zeros.clone(),
            infected: zeros.clone(),
            first_alert_false: zeros.clone(),
            links: vec![zeros.clone(); zeros.len()],
            entry_points: zeros,
        }
    }

    pub fn of(incident: &Incident) -> Self {
        let mut sums = Self::new(incident);
        sums.add(incident, &Rates::given(incident), 1.0);
        sums
    }

    /// Adds every history under `rates`, times `factor`, and returns their total weight.
    pub fn add(&mut self, incident: &Incident, rates: &Rates, factor: f64) -> f64 {
        let world = World::new(incident, rates);
        let before = self.total;
        let mut ticks = vec![0; world.hosts];
        loop {
            self.add_history(&world, &ticks, factor);
            let Some(next) = ticks.iter().position(|&tick| tick < world.never) else { break };
            ticks[..next].fill(0);
            ticks[next] += 1;
        }
        self.total - before
    }

    fn add_history(&mut self, world: &World, ticks: &[usize], factor: f64) {
        let hosts = 0..world.hosts;
        let mut common: f64 = hosts.clone().map(|host| world.seen[host][ticks[host]].0).product();
        if common == 0.0 {
            return;
        }
        let infected: Vec<usize> =
            hosts.clone().filter(|&host| ticks[host] < world.never).collect();
        let on = |host: usize, tick: usize| -> f64 {
            let earlier = infected.iter().filter(|&&from| ticks[from] < tick && from != host);
            earlier.map(|&from| world.edge[from][host][tick] + world.jump[from][tick]).sum()
        };
        common *= factor
            * (-hosts
                .flat_map(|host| (0..ticks[host]).map(move |tick| (host, tick)))
                .map(|(host, tick)| on(host, tick))
                .sum::<f64>())
            .exp();

        for entries in (1_u32..1 << infected.len()).filter(|set| set.count_ones() <= world.most) {
            let count = entries.count_ones();
            let mut weight =
                common * (2..=count).map(|more| 0.2 * f64::from(more.min(3))).product::<f64>();
            for (place, &host) in infected.iter().enumerate() {
                weight *= match entries >> place & 1 {
                    1 => world.entry[host][ticks[host]],
                    _ => 1.0 - (-on(host, ticks[host])).exp(),
                };
            }
            if weight == 0.0 {
                continue;
            }
            self.total += weight;
            self.entry_points[count as usize - 1] += weight;
            for (host, &tick) in ticks.iter().enumerate() {
                let (all, first_true) = world.seen[host][tick];
                self.first_alert_false[host] += weight * (1.0 - first_true / all);
            }
            for (place, &host) in infected.iter().enumerate() {
                self.infected[host] += weight;
                if entries >> place & 1 == 1 {
                    self.source[host] += weight;
                    continue;
                }
                // Where a jump and an edge both succeed, the jump counts.
                let earlier = || infected.iter().filter(|&&from| ticks[from] < ticks[host]);
                let edge = |&from: &usize| world.edge[from][host][ticks[host]];
                let (edges, all) = (earlier().map(edge).sum::<f64>(), on(host, ticks[host]));
                let by_edge = (edges - all).exp() * (-edges).exp_m1() / (-all).exp_m1();
                for from in earlier().filter(|from| edge(from) > 0.0) {
                    self.links[*from][host] += weight * by_edge * edge(from) / edges;
                }
            }
        }
    }
}

/// Everything about one incident under one set of rates, by host and tick.
struct World {
    hosts: usize,
    never: usize,
    most: u32,
    edge: Vec<Vec<Vec<f64>>>,
    jump: Vec<Vec<f64>>,
    entry: Vec<Vec<f64>>,
    /// The likelihood of the host's alerts and findings; and the part with its first alert true.
    seen: Vec<Vec<(f64, f64)>>,
}

impl World {
    fn new(incident: &Incident, rates: &Rates) -> Self {
        let Incident { topology, timeline, model } = incident;
        let hosts = 0..topology.host_count() as HostId;
        let now = timeline.present().unwrap();
        let has = |host, matches: &dyn Fn(Verdict, Tick) -> bool| {
            timeline.findings().any(|found| found.host == host && matches(found.verdict, found.at))
        };
        let spreads =
            |host, tick| !has(host, &|verdict, at| verdict == Verdict::Contained && at <= tick);
        let edge = |from, to, tick: Tick| {
            let probability = topology.targets(from).probability(to).unwrap_or(0.0);
            let pace = rates.spread * rates.spread_surges[tick as usize];
            let attacks = |alert: &Alert| {
                (alert.host, alert.target) == (from, Some(to))
                    && (0..=1).contains(&(tick - alert.at))
            };
            -(1.0 - probability).ln() * pace * f64::from(spreads(from, tick))
                + 0.8 * f64::from(timeline.alerts().any(attacks))
        };
        let jump = |from, tick| {
            rates.missing_edge / (hosts.len() - 1) as f64 * f64::from(spreads(from, tick))
        };
        let entry = |host, tick: Tick| {
            let attacked = |verdict, at: Tick| {
                verdict == Verdict::AttackedFromOutside && (0..=1).contains(&(tick - at))
            };
            let share = topology.traits(host).entry_weight / topology.total_entry_weight();
            share / (now + 1) as f64 * if has(host, &attacked) { 11.0 } else { 1.0 }
        };
        let seen = |host, tick: Tick| {
            let infected = (tick <= now).then_some(tick);
            let (all, first_true) = alerts(incident, rates, host, infected);
            let found = findings(incident, host, infected);
            (all * found, first_true * found)
        };
        let by_tick = |of: &dyn Fn(Tick) -> f64| (0..=now).map(of).collect::<Vec<_>>();
        Self {
            hosts: hosts.len(),
            never: now as usize + 1,
            most: model.max_sources.unwrap_or(8),
            edge: (hosts.clone())
                .map(|from| hosts.clone().map(|to| by_tick(&|tick| edge(from, to, tick))).collect())
                .collect(),
            jump: hosts.clone().map(|from| by_tick(&|tick| jump(from, tick))).collect(),
            entry: hosts.clone().map(|host| by_tick(&|tick| entry(host, tick))).collect(),
            seen: hosts
                .clone()
                .map(|host| (0..=now + 1).map(|tick| seen(host, tick)).collect())
                .collect(),
        }
    }
}

fn alerts(incident: &Incident, rates: &Rates, host: HostId, infected: Option<Tick>) -> (f64, f64) {
    let now = incident.timeline.present().unwrap();
    let own = || incident.timeline.alerts().filter(|alert| alert.host == host);
    let false_before = |tick| {
        let earlier = own().filter(|alert| alert.at < tick).map(|alert| alert.signature);
        rates.false_alarm.powi(earlier.collect::<BTreeSet<_>>().len() as i32)
    };
    let miss = incident.topology.traits(host).false_negative_rate.unwrap_or(rates.miss);
    let (mut unseen, mut all, mut first_true) = (1.0 - miss, 0.0, 0.0);
    for tick in infected.map_or(now + 1, |tick| tick.max(rates.watch_from))..=now {
        let slow = (rates.delay / (1.0 + rates.delay)).powf(rates.sensor_surges[tick as usize]);
        if let Some(place) = own().position(|alert| alert.at == tick) {
            let weight = unseen * (1.0 - slow) * false_before(tick);
            all += weight;
            first_true += if place == 0 { weight } else { 0.0 };
        }
        unseen *= slow;
    }
    (all + (miss + unseen) * false_before(now + 1), first_true)
}

fn findings(incident: &Incident, host: HostId, infected: Option<Tick>) -> f64 {
    let now = incident.timeline.present().unwrap();
    let error_below = |error: Tick| 0.5 + ((error as f64 - 0.5) / 0.15).atan() / PI;
    let dated = |since: Tick| match infected {
        Some(tick) => error_below(tick - since + 1) - error_below(tick - since),
        None => 0.1 * (1.0 - error_below(now + 1 - since)),
    };
    let own = incident.timeline.findings().filter(|finding| finding.host == host);
    own.map(|finding| match (finding.verdict, infected.is_some_and(|tick| tick <= finding.at)) {
        (Verdict::Clean, true) => 1e-3,
        (Verdict::Infected { since }, by_then) => {
            since.map_or(1.0, dated) * if by_then { 1.0 } else { 1e-3 }
        }
        _ => 1.0,
    })
    .product()
}
