//! Turns an incident into the small, fixed problem that the sampler works on: a grid of slots, a
//! region of hosts, and a summary of everything outside it.

mod bridges;
mod channels;
pub mod grid;
pub mod outskirts;
mod reach;
mod region;
pub mod site;
mod ties;
mod window;

use self::grid::Grid;
use self::outskirts::Outskirts;
use self::reach::{Reach, infected_per_report};
use self::region::Region;
use self::site::{Alarms, Examined, Site};
pub use self::window::Window;
use super::horizon::Horizon;
use super::priors;
use super::screen::Screened;
use super::signs;
use crate::evidence::{Alert, Model};
use crate::topology::{HostId, Topology};

/// An edge of probability 1 lets one in a million escape, so that nothing is quite impossible.
const CERTAIN_HAZARD: f32 = 14.0;
/// A network of up to this many hosts is sampled whole, with nothing summed out.
const SMALL_NETWORK: usize = 24;
const VAST_REGION: usize = 1000;

/// What a run of the sampler is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Sources,
    /// The sources, keeping the draws themselves.
    Checks,
    Outbreak,
}

pub struct Problem<'a> {
    pub topology: &'a Topology,
    pub evidence: &'a Screened<'a>,
    pub model: &'a Model,
    pub horizon: &'a Horizon<'a>,
    pub goal: Goal,
    pub window: Window,
    pub sites: Vec<Site>,
    pub outskirts: Outskirts,
    /// A spread rate to start from, where it is to be learned.
    pub spread_guess: f32,
    /// How many reported hosts were left out of the region, as false alarms.
    pub dismissed: usize,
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
        horizon: &'a Horizon,
        goal: Goal,
        effort: u32,
    ) -> Self {
        let model = &evidence.model;
        let in_time = |at| evidence.tick(at) <= horizon.tick;
        let alerts: Vec<&Alert> = evidence.alerts().take_while(|a| in_time(a.at)).collect();
        let window = Window::new(evidence, horizon, goal, effort);
        let followed = match goal {
            Goal::Outbreak => horizon.signs.clone(),
            Goal::Sources | Goal::Checks => signs::worth_following(&horizon.signs),
        };
        let region = if topology.host_count() <= SMALL_NETWORK {
            Region::whole(topology)
        } else {
            let targets = alerts.iter().filter_map(|alert| Some((alert.target?, 0.3)));
            let anchors: Vec<_> = followed
                .iter()
                .map(|sign| (sign.host, if sign.borne_out { 1.0 } else { 0.2 }))
                .chain(targets)
                .collect();
            Region::grow(
                topology,
                &anchors,
                &Reach::new(model, &window, goal, followed.len(), effort),
            )
        };
        let (outskirts, exits) = Outskirts::survey(topology, &region);
        let spread_guess = region.guess_spread(topology, followed.len(), window.usual_age);
        let reported = evidence.signs(|_, _| true).take_while(|first| first.0 <= horizon.tick);
        let dismissed = reported.filter(|first| region.place(first.1).is_none()).count();
        let mut problem = Self {
            topology,
            evidence,
            model,
            horizon,
            goal,
            window,
            sites: Vec::new(),
            outskirts,
            spread_guess,
            dismissed,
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

    /// How much the region leaves to approximation: the likely go-betweens that it had no room for,
    /// for each reported host.
    pub fn roughness(&self) -> f64 {
        f64::from(self.region.left_out) * infected_per_report(self.model)
    }

    pub fn neighbour_count(&self) -> usize {
        self.sites.iter().map(|site| site.neighbours.len()).sum()
    }

    /// Whether this is an outbreak so large that every draw has a few hosts not yet tied to the
    /// rest. They then say nothing of the model, and little of the other hosts.
    pub fn is_vast(&self) -> bool {
        self.goal == Goal::Outbreak && self.sites.len() > VAST_REGION
    }

    pub fn is_whole_network(&self) -> bool {
        self.sites.len() == self.topology.host_count()
    }

    /// Whether the pace of the worm or of the sensors is learned, which makes the chains slower.
    pub fn learns_pace(&self) -> bool {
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
}
