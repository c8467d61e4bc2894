//! How far the region reaches beyond the hosts in the evidence.

use super::{Goal, Window, hazard};
use crate::evidence::Model;
use crate::inference::posterior::priors;

/// A silent host joins with this rough chance of being on the worm's way, where every infected
/// host is reported. The more go unreported, the lower the bar.
const LEAST_SCORE: f64 = 0.04;

pub struct Reach {
    /// The most silent hosts to add for their ties.
    pub hosts: usize,
    /// The least score at which one is added.
    pub least_score: f32,
    /// The worth of a host that is probably infected, though it explains no report.
    pub bystanders: f32,
    /// Turns an edge's hazard into that of the whole time for which a host has been spreading.
    exposure: f32,
    /// The greatest cost, as a negative log chance, of either half of a path that joins two parts.
    pub bridge: f32,
}

impl Reach {
    pub fn new(model: &Model, window: &Window, goal: Goal, signs: usize, effort: u32) -> Self {
        let per_sign = infected_per_report(model);
        let (hosts, bystanders) = match goal {
            Goal::Outbreak => {
                // In a large outbreak, most silent hosts are bystanders that are as well summed out.
                let large = 1500.0 + 0.4 * (per_sign - 1.0) * signs as f64;
                (200.0 + (per_sign.max(3.0) * signs as f64).min(large), 0.3)
            }
            Goal::Sources | Goal::Checks => (12.0 + per_sign * signs as f64, 0.0),
        };
        let usual_spread = priors::SPREAD_RATE.median / window.slowness;
        let must_connect =
            model.false_alarm_rate == Some(0.0) && model.missing_edge_rate == Some(0.0);
        Self {
            hosts: (hosts * f64::from(effort).sqrt()) as usize,
            least_score: (LEAST_SCORE / per_sign / f64::from(effort)) as f32,
            bystanders,
            exposure: model.spread_rate.map_or(usual_spread, |rate| rate as f32) * window.usual_age,
            bridge: if must_connect { 80.0 } else { 9.0 },
        }
    }

    /// A rough chance that the worm has passed along an edge from an infected host.
    pub fn passes(&self, probability: f64) -> f32 {
        let hazard = self.exposure * hazard(probability);
        hazard / (1.0 + hazard)
    }
}

/// A rough count of the infected hosts for each reported one, early in an outbreak.
pub fn infected_per_report(model: &Model) -> f64 {
    let pace = model.spread_rate.map_or(1.0, |rate| rate.clamp(0.3, 1.0));
    let delay = model.detection_delay.unwrap_or(2.0) * pace;
    ((1.0 + delay / 2.0) / (1.0 - model.false_negative_rate.unwrap_or(0.25))).min(8.0)
}
