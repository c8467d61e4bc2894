//! The rates of a typical chain, by which the hosts outside the region are weighed.

use crate::inference::posterior::problem::Problem;
use crate::inference::posterior::problem::site::Examined;
use crate::topology::HostId;

/// The tables of a typical chain, by slot.
pub struct Typical {
    pub pace: Vec<f32>,
    pub silence: Vec<f32>,
    pub log_quiet_onward: Vec<f32>,
}

impl Typical {
    /// The chance of no report from a host infected in `slot`, with so many typical onward edges.
    pub fn unnoticed(&self, slot: usize, edges: f32) -> f32 {
        self.silence[slot] * (self.log_quiet_onward[slot] * edges).exp()
    }

    /// How much likelier the host's own findings and miss rate make its silent infection in `slot`.
    pub fn own_evidence(
        &self,
        problem: &Problem,
        host: HostId,
        examined: &Examined,
        slot: usize,
    ) -> f32 {
        let usual = self.silence[slot].max(1e-6);
        let miss = problem.topology.traits(host).false_negative_rate;
        // The earliest slot's silence is about the miss rate, and the rest of a later one's is delay.
        let pending = (usual - self.silence[0]) / (1.0 - self.silence[0]).max(1e-6);
        let silence = miss.map_or(usual, |miss| miss as f32 + (1.0 - miss as f32) * pending);
        silence / usual * examined.weight(slot) / examined.weight(problem.slots())
    }
}
