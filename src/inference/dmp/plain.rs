//! Message passing as published: every edge, for every candidate, at every elapsed time.

use super::{Candidate, FLOOR, HORIZON, LEAST_THETA, Ranking, Step, keep_best};
use crate::correction::CorrectedState;
use crate::inference::{Cancel, Cancelled};
use crate::topology::HostId;

/// The reference for [`rank`](super::rank). It takes one thread, and time in proportion to the
/// infected hosts times the edges of the whole network.
pub fn rank_plainly(
    state: &CorrectedState,
    limit: usize,
    cancel: &Cancel,
) -> Result<Ranking, Cancelled> {
    let infected: Vec<HostId> = state.infected().collect();
    let network = Network::new(state, Step::new(state, &infected));
    let scores = infected.iter().map(|&source| network.score(source, cancel));
    let mut candidates: Vec<Candidate> = scores.collect::<Result<_, _>>()?;
    keep_best(&mut candidates, limit);
    let bounded = network.step.ran_out(&candidates);
    Ok(Ranking { candidates, infected: infected.len(), scored: infected.len(), bounded })
}

struct Network {
    step: Step,
    infected: Vec<bool>,
    edges: Vec<Edge>,
}

struct Edge {
    from: usize,
    to: usize,
    transmission: f64,
    /// The place of the edge that runs the other way.
    reverse: Option<usize>,
}

/// What passes along the edge from `k` to `i`.
#[derive(Clone, Copy)]
struct Message {
    /// The chance that the worm has not crossed the edge.
    theta: f64,
    /// The chance that `k` is infected and the worm has not crossed.
    phi: f64,
    /// The chance that `k` is susceptible, were `i` not there.
    cavity: f64,
}

impl Network {
    fn new(state: &CorrectedState, step: Step) -> Self {
        let topology = state.topology();
        let hosts = 0..topology.host_count() as HostId;
        let links: Vec<_> = (hosts.clone())
            .flat_map(|from| topology.targets(from).iter().map(move |(to, r)| ((from, to), r)))
            .collect();
        let edge = |&((from, to), probability): &((HostId, HostId), f64)| Edge {
            from: from as usize,
            to: to as usize,
            transmission: step.transmission(probability),
            reverse: links.binary_search_by_key(&(to, from), |link| link.0).ok(),
        };
        let infected = hosts.map(|host| state.is_infected(host)).collect();
        Self { step, infected, edges: links.iter().map(edge).collect() }
    }

    fn score(&self, source: HostId, cancel: &Cancel) -> Result<Candidate, Cancelled> {
        let mut at_start = vec![1.0; self.infected.len()];
        at_start[source as usize] = 0.0;
        let mut messages: Vec<Message> = (self.edges.iter())
            .map(|edge| at_start[edge.from])
            .map(|cavity| Message { theta: 1.0, phi: 1.0 - cavity, cavity })
            .collect();
        let mut best = Candidate { host: source, score: self.likelihood(&at_start), elapsed: 0 };
        for steps in 1..=HORIZON {
            cancel.check()?;
            let score = self.likelihood(&self.advance(&mut messages, &at_start));
            if score > best.score {
                best = Candidate { score, elapsed: u64::from(steps) * self.step.ticks, ..best };
            }
        }
        Ok(best)
    }

    /// Takes one step, and returns each host's chance of being susceptible after it.
    fn advance(&self, messages: &mut [Message], at_start: &[f64]) -> Vec<f64> {
        let mut susceptible = at_start.to_vec();
        for (edge, message) in self.edges.iter().zip(&mut *messages) {
            message.theta = (message.theta - edge.transmission * message.phi).max(LEAST_THETA);
            susceptible[edge.to] *= message.theta;
        }
        for (place, edge) in self.edges.iter().enumerate() {
            let echo = edge.reverse.map_or(1.0, |reverse| messages[reverse].theta);
            let message = &mut messages[place];
            let cavity = susceptible[edge.from] / echo;
            message.phi = (1.0 - edge.transmission) * message.phi + (message.cavity - cavity);
            message.cavity = cavity;
        }
        susceptible
    }

    fn likelihood(&self, susceptible: &[f64]) -> f64 {
        let hosts = susceptible.iter().zip(&self.infected);
        hosts.map(|(&s, &infected)| if infected { 1.0 - s } else { s }.max(FLOOR).ln()).sum()
    }
}
