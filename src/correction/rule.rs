//! Equations 1 to 4: when silence from a host's sensor is not to be believed.
//!
//! Equation 1 multiplies chances of escape, and a floating-point product depends on the order of
//! its factors. So the decision is taken on the [`Hazard`], `-ln(escape)`, which is summed in
//! whole numbers: the same neighbours give the same verdict in whatever order they fell.

use crate::evidence::Model;
use crate::topology::{HostId, Topology};

const DEFAULT_FALSE_NEGATIVE_RATE: f64 = 0.2;
const DEFAULT_THRESHOLD: f64 = 0.8;

/// `-ln` of the chance of escaping infection for one tick, in units of `1 / SCALE`.
pub(super) type Hazard = u128;

const SCALE: f64 = (1u64 << 40) as f64;
/// A greater hazard leaves a chance of escape that no `f64` can hold.
const GREATEST_FINITE: f64 = 1024.0;
/// The hazard of an edge of probability 1, which no sum of other edges reaches.
const CERTAIN: Hazard = 1 << 90;

/// The part of a [`Model`] that the paper's method uses, with its defaults filled in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rule {
    /// The paper's `P_FN`, for hosts that have no rate of their own.
    pub false_negative_rate: f64,
    pub spread_rate: f64,
    /// The paper's `Th`.
    pub threshold: f64,
}

impl Rule {
    pub fn new(model: &Model) -> Self {
        Self {
            false_negative_rate: model.false_negative_rate.unwrap_or(DEFAULT_FALSE_NEGATIVE_RATE),
            spread_rate: model.spread_rate.unwrap_or(1.0),
            threshold: model.threshold.unwrap_or(DEFAULT_THRESHOLD),
        }
    }

    /// Equations 1 and 2: the chance that the unreported `host` is infected.
    pub(super) fn probability(
        &self,
        topology: &Topology,
        host: HostId,
        is_infected: impl Fn(HostId) -> bool,
    ) -> f64 {
        let infectors = topology.infectors(host).iter().filter(|&(from, _)| is_infected(from));
        let escape = infectors.map(|(_, r)| 1.0 - r).product::<f64>().powf(self.spread_rate);
        let miss = topology.traits(host).false_negative_rate.unwrap_or(self.false_negative_rate);
        let (missed, healthy) = ((1.0 - escape) * miss, escape * (1.0 - miss));
        // Equation 1 stands where there is no sensor, and where equation 2 is 0/0.
        if miss == 1.0 || missed + healthy == 0.0 {
            1.0 - escape
        } else {
            missed / (missed + healthy)
        }
    }

    /// What one infected neighbour adds over an edge of this `probability`. It is rounded down, so
    /// that a host which only equals the threshold never passes it by rounding.
    pub(super) fn hazard(&self, probability: f64) -> Hazard {
        if probability == 1.0 && self.spread_rate > 0.0 {
            return CERTAIN;
        }
        let hazard = -(-probability).ln_1p() * self.spread_rate;
        Hazard::from((hazard.clamp(0.0, GREATEST_FINITE) * SCALE) as u64)
    }

    /// Gives each host its tolerance. Most share one, which is worked out only once.
    pub(super) fn tolerances(self, topology: &Topology) -> impl Fn(HostId) -> Tolerance {
        let usual = Tolerance::new(&self, self.false_negative_rate);
        move |host| {
            let own_rate = topology.traits(host).false_negative_rate;
            own_rate.map_or(usual, |miss| Tolerance::new(&self, miss))
        }
    }
}

/// How much exposure a host with a certain miss rate can have without being inferred.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tolerance {
    /// Equation 2 solved for the hazard: the host is inferred once it is exposed to more.
    pub hazard: Hazard,
    /// The same limit as a chance of escape at a spread rate of 1, which topologies store.
    escape: f64,
}

impl Tolerance {
    fn new(rule: &Rule, miss: f64) -> Self {
        if rule.threshold >= 1.0 {
            return Self { hazard: Hazard::MAX, escape: 0.0 };
        }
        if miss == 0.0 {
            return Self { hazard: CERTAIN - 1, escape: f64::MIN_POSITIVE };
        }
        let silence = if miss == 1.0 { 1.0 } else { (1.0 - miss) / miss };
        let odds = silence * rule.threshold / (1.0 - rule.threshold);
        let hazard = odds.ln_1p().min(GREATEST_FINITE);
        let escape = (-hazard / rule.spread_rate).exp().max(f64::MIN_POSITIVE);
        Self { hazard: Hazard::from((hazard * SCALE).ceil() as u64), escape }
    }

    /// Equations 3 and 4: whether `host` stays within this with every neighbour infected.
    pub fn rules_out(self, topology: &Topology, host: HostId) -> bool {
        topology.least_escape(host) >= self.escape
    }
}
