//! Turns an incident into the small, fixed problem that the sampler works on: a grid of slots, a
//! region of hosts, and a summary of everything outside it.

pub mod grid;
pub mod outskirts;
mod region;
pub mod site;
mod ties;
mod window;

use foldhash::{HashMap, HashMapExt};

use self::grid::Grid;
use self::outskirts::Outskirts;
use self::region::{Reach, Region};
use self::site::{Alarms, Channel, Examined, Neighbour, Site};
pub use self::window::Window;
use super::priors;
use super::screen::Screened;
use super::signs;
use crate::evidence::{Alert, Model, Tick};
use crate::topology::{HostId, Topology};

/// An edge of probability 1 lets one in a million escape, so that nothing is quite impossible.
const CERTAIN_HAZARD: f32 = 14.0;
/// A network of up to this many hosts is sampled whole, with nothing summed out.
const SMALL_NETWORK: usize = 24;

/// What a run of the sampler is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Sources,
    /// The sources, with a larger region, for a dense network on which they are not clear.
    HiddenSources,
    /// The sources, keeping the draws themselves.
    Checks,
    Outbreak,
}

pub struct Problem<'a> {
    pub topology: &'a Topology,
    pub evidence: &'a Screened<'a>,
    pub model: &'a Model,
    pub goal: Goal,
    pub window: Window,
    pub sites: Vec<Site>,
    pub outskirts: Outskirts,
    /// A spread rate to start from, where it is to be learned.
    pub spread_guess: f32,
    region: Region,
}

/// The rate whose escape for one tick has the chance `1 - probability`.
pub fn hazard(probability: f64) -> f32 {
    let escape = (1.0 - probability) as f32;
    if probability < 1e-3 { probability as f32 } else { (-escape.ln()).min(CERTAIN_HAZARD) }
}

impl<'a> Problem<'a> {
    pub fn new(
        topology: &'a Topology,
        evidence: &'a Screened<'a>,
        horizon: Tick,
        goal: Goal,
        effort: u32,
    ) -> Self {
        let model = &evidence.model;
        let in_time = |at| evidence.tick(at) <= horizon;
        let alerts: Vec<&Alert> = evidence.alerts().take_while(|a| in_time(a.at)).collect();
        let signs = signs::gather(topology, evidence, horizon, usize::MAX);

        let window = Window::new(evidence, model, &signs, horizon, goal, effort);
        let guess = |region: &Region| guess_spread(topology, region, signs.len(), window.usual_age);
        let region = if topology.host_count() <= SMALL_NETWORK {
            Region::whole(topology)
        } else {
            let targets = alerts.iter().filter_map(|alert| Some((alert.target?, 0.3)));
            let anchors: Vec<_> = signs
                .iter()
                .map(|sign| (sign.host, if sign.borne_out { 1.0 } else { 0.2 }))
                .chain(targets)
                .collect();
            let spread = model
                .spread_rate
                .map_or(priors::SPREAD_RATE.median / window.slowness, |rate| rate as f32);
            let exposure = spread * window.usual_age;
            Region::grow(topology, &anchors, &reach(model, goal, signs.len(), exposure, effort))
        };
        let (outskirts, exits) = Outskirts::survey(topology, &region);
        let spread_guess = guess(&region);
        let mut problem = Self {
            topology,
            evidence,
            model,
            goal,
            window,
            sites: Vec::new(),
            outskirts,
            spread_guess,
            region,
        };
        problem.sites = (problem.region.hosts.iter().zip(exits))
            .map(|(&host, outskirts)| Site {
                host,
                alarms: Alarms::default(),
                miss: topology.traits(host).false_negative_rate.map(|miss| miss as f32),
                examined: problem.examined(host),
                neighbours: Vec::new(),
                outskirts,
            })
            .collect();
        problem.place_alerts(&alerts);
        problem.connect_sites(&alerts);
        problem
    }

    pub fn grid(&self) -> &Grid {
        &self.window.grid
    }

    /// The number of slots, which also stands for "not infected by the horizon".
    pub fn slots(&self) -> usize {
        self.grid().len()
    }

    pub fn place(&self, host: HostId) -> Option<usize> {
        self.region.place(host)
    }

    /// The share of the likely go-betweens that the region had no room for.
    pub fn left_out(&self) -> f64 {
        self.region.left_out.into()
    }

    pub fn is_whole_network(&self) -> bool {
        self.sites.len() == self.topology.host_count()
    }

    /// Whether the weight of the sources outside the region depends on a rate that is learned.
    pub fn learns_upstream(&self) -> bool {
        let Model { spread_rate, detection_delay, false_negative_rate, .. } = self.model;
        [spread_rate, detection_delay, false_negative_rate].contains(&&None)
            || self.model.watch_from.is_none()
    }

    pub fn max_sources(&self) -> usize {
        self.model.max_sources.unwrap_or(priors::MAX_SOURCES) as usize
    }

    pub fn examined(&self, host: HostId) -> Examined {
        let findings = self.evidence.findings.get(&host).map_or(&[][..], Vec::as_slice);
        Examined::new(findings, self.grid(), self.evidence.scale, self.topology.host_count())
    }

    /// The prior chance that a lone entry is at `host`, for each slot.
    pub fn entry_prior(&self, host: HostId, examined: &Examined) -> impl Iterator<Item = f32> {
        let total = self.topology.total_entry_weight();
        // Where every weight is 0, none is favoured.
        let share = if total > 0.0 {
            self.topology.traits(host).entry_weight / total
        } else {
            1.0 / self.topology.host_count() as f64
        };
        (self.window.entry_times.iter().enumerate())
            .map(move |(slot, time)| share as f32 * time * examined.entry_boost(slot, self.grid()))
    }

    fn place_alerts(&mut self, alerts: &[&Alert]) {
        for alert in alerts {
            if let Some(place) = self.region.place(alert.host) {
                self.sites[place].alarms.add(alert, &self.window.grid, self.evidence.scale);
            }
        }
    }

    fn connect_sites(&mut self, alerts: &[&Alert]) {
        let mut channels: Vec<(usize, usize, Channel)> = Vec::new();
        for (from, site) in self.sites.iter().enumerate() {
            let until = site.examined.stops as u16;
            for (target, probability) in self.topology.targets(site.host).iter() {
                if let Some(to) = self.place(target).filter(|_| probability > 0.0) {
                    let hazard = hazard(probability);
                    channels.push((from, to, Channel { hazard, until, ..Channel::default() }));
                }
            }
        }
        channels.extend(self.attacks(alerts));

        for (from, to, channel) in channels {
            let none = Channel::default();
            self.sites[from].neighbours.push(Neighbour {
                site: to,
                inbound: none,
                outbound: channel,
            });
            self.sites[to].neighbours.push(Neighbour {
                site: from,
                inbound: channel,
                outbound: none,
            });
        }
        for site in &mut self.sites {
            site.neighbours.sort_by_key(|neighbour| neighbour.site);
            site.neighbours.dedup_by(|more, kept| {
                let is_same = more.site == kept.site;
                if is_same {
                    kept.inbound = merged(kept.inbound, more.inbound);
                    kept.outbound = merged(kept.outbound, more.outbound);
                }
                is_same
            });
        }
    }

    /// The first seen attack of each site on each other.
    fn attacks(&self, alerts: &[&Alert]) -> Vec<(usize, usize, Channel)> {
        let mut attacks: Vec<(usize, usize, usize)> = (alerts.iter())
            .filter_map(|alert| {
                let slot = self.grid().slot(self.evidence.tick(alert.at));
                Some((self.place(alert.host)?, self.place(alert.target?)?, slot))
            })
            .filter(|attack| attack.0 != attack.1)
            .collect();
        attacks.sort_unstable();
        attacks.dedup_by_key(|attack| (attack.0, attack.1));
        let mut targets: HashMap<usize, f32> = HashMap::new();
        attacks.iter().for_each(|attack| *targets.entry(attack.0).or_default() += 1.0);
        (attacks.into_iter())
            .map(|(from, to, slot)| {
                let attack =
                    priors::ATTACK_HAZARD * (priors::AIMED_ATTACKS / targets[&from]).min(1.0);
                (from, to, Channel { attack_slot: slot as u16, attack, ..Channel::default() })
            })
            .collect()
    }
}

/// At most one of the two has an edge, and at most one an attack.
fn merged(a: Channel, b: Channel) -> Channel {
    Channel {
        hazard: a.hazard + b.hazard,
        until: a.until + b.until,
        attack_slot: a.attack_slot + b.attack_slot,
        attack: a.attack + b.attack,
    }
}

fn reach(model: &Model, goal: Goal, signs: usize, exposure: f32, effort: u32) -> Reach {
    use super::dial;
    let must_connect = model.false_alarm_rate == Some(0.0) && model.missing_edge_rate == Some(0.0);
    let delay = model.detection_delay.unwrap_or(2.0)
        * f64::from(model.spread_rate.map_or(1.0, |rate| rate.min(1.0) as f32)).max(0.3);
    let seen = (1.0 - model.false_negative_rate.unwrap_or(0.25)) * 2.0 / (2.0 + delay);
    let per_sign = (1.0 / seen).min(8.0);
    let (base, per_sign, bystanders) = match goal {
        Goal::Outbreak => (200.0, per_sign.max(3.0), 0.3),
        Goal::Sources | Goal::Checks => (dial("BASE", 12.0), dial("PER", 1.0) * per_sign, 0.0),
        Goal::HiddenSources => (dial("HBASE", 150.0), dial("HPER", 1.5) * per_sign, 0.0),
    };
    Reach {
        hosts: ((base + per_sign * signs as f64) * f64::from(effort).sqrt()) as usize,
        least_score: (dial("SCORE", 0.04)
            / per_sign
            / if goal == Goal::HiddenSources { 5.0 } else { 1.0 }) as f32
            / effort as f32,
        bystanders,
        exposure,

        bridge: if must_connect { 8 } else { 1 },
    }
}

/// The rate at which the region would have made about as many infections as were reported.
fn guess_spread(topology: &Topology, region: &Region, signs: usize, age: f32) -> f32 {
    let strength = |host| topology.targets(host).iter().map(|link| hazard(link.1)).sum::<f32>();
    let members = region.hosts.iter().zip(&region.weights);
    let pressure: f32 = members.map(|(&host, weight)| weight * weight * strength(host)).sum();
    (4.0 * signs as f32 / (pressure * age).max(1e-3)).min(3.0)
}
