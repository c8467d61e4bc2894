//! The kernel: message passing for several candidates at once, one in each vector lane.
//!
//! In a spread with no recovery `φ = θ − S` at all times, so `θ` is the only message to keep, and
//! one streaming pass over the links makes a step. The arithmetic is the same at every vector
//! width, and so are the results.

use std::array;

use pulp::{Arch, Simd, WithSimd};

use super::region::{Layer, Link, Region};
use super::{Candidate, FLOOR, HORIZON, LEAST_THETA};
use crate::inference::{Cancel, Cancelled};

pub(super) const LANES: usize = 8;

/// A host that is less likely than this to be infected passes nothing on that a score would show.
const NEGLIGIBLE: f64 = 1e-14;

/// So many chances of [`FLOOR`] or more can be multiplied without underflow.
const FACTORS_PER_LOG: usize = 32;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Lanes([f64; LANES]);

const ONES: Lanes = Lanes([1.0; LANES]);

impl Lanes {
    #[inline(always)]
    fn zip(self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self {
        Self(array::from_fn(|lane| f(self.0[lane], other.0[lane])))
    }
}

/// What became of a batch of candidates.
pub(super) enum Outcome {
    /// Each has its score, or else a lower one that is under the bar as the true one is.
    Scored { candidates: Vec<Candidate>, work: usize },
    /// The worm got to the edge of the region, which has to grow first.
    Outgrown,
}

/// One thread's buffers.
#[derive(Default)]
pub(super) struct Messages {
    /// For each link, the chance that the worm has not crossed it from each end.
    theta: Vec<[Lanes; 2]>,
    /// Each host's chance of being susceptible.
    susceptible: Vec<Lanes>,
    next: Vec<Lanes>,
}

/// Up to [`LANES`] candidates, by their places in the region.
pub(super) struct Batch<'a> {
    pub region: &'a Region<'a>,
    pub sources: &'a [u32],
    /// A candidate that cannot reach this score is of no interest.
    pub bar: f64,
    pub cancel: &'a Cancel,
}

impl Batch<'_> {
    /// Scores the candidates with the widest vectors that this processor has.
    pub fn score(&self, messages: &mut Messages) -> Result<Outcome, Cancelled> {
        struct Job<'a>(&'a Batch<'a>, &'a mut Messages);
        impl WithSimd for Job<'_> {
            type Output = Result<Outcome, Cancelled>;

            #[inline(always)]
            fn with_simd<S: Simd>(self, _: S) -> Self::Output {
                self.0.run(self.1)
            }
        }
        Arch::new().dispatch(Job(self, messages))
    }

    #[inline(always)]
    fn run(&self, messages: &mut Messages) -> Result<Outcome, Cancelled> {
        let Self { region, sources, .. } = *self;
        let unscored = |&place: &u32| Candidate {
            host: region.hosts[place as usize],
            score: f64::NEG_INFINITY,
            elapsed: 0,
        };
        let mut candidates: Vec<Candidate> = sources.iter().map(unscored).collect();
        let (mut depth, mut work) = (0, 0);
        messages.start(region.layers[0], sources);
        for steps in 0..=HORIZON {
            self.cancel.check()?;
            let elapsed = u64::from(steps) * region.step.ticks;
            if !self.keep_better(&mut candidates, &messages.susceptible, elapsed) {
                break;
            }
            if messages.has_passed(region.layers[depth]) {
                if depth + 1 < region.layers.len() {
                    depth += 1;
                } else if region.can_grow() {
                    return Ok(Outcome::Outgrown);
                }
            }
            let layer = region.layers[depth];
            messages.advance(layer, &region.links, sources);
            work += layer.links + layer.hosts;
        }
        Ok(Outcome::Scored { candidates, work })
    }

    /// Scores this elapsed time, and returns whether a later one could still matter. The healthy
    /// hosts only ever get less likely, so their part bounds all later scores.
    #[inline(always)]
    fn keep_better(&self, best: &mut [Candidate], susceptible: &[Lanes], elapsed: u64) -> bool {
        let (infected, healthy) = susceptible.split_at(self.region.infected);
        let (infected, healthy) = (log_product(infected, |s| 1.0 - s), log_product(healthy, |s| s));
        let mut hope = false;
        for (lane, best) in best.iter_mut().enumerate() {
            let score = infected.0[lane] + healthy.0[lane];
            if score > best.score {
                *best = Candidate { score, elapsed, ..*best };
            }
            hope |= healthy.0[lane] > best.score && healthy.0[lane] >= self.bar;
        }
        hope
    }
}

impl Messages {
    #[inline(always)]
    fn start(&mut self, layer: Layer, sources: &[u32]) {
        self.theta.clear();
        seed(&mut self.susceptible, layer.hosts, sources);
    }

    /// Whether the worm may have got beyond the hosts whose links are in `layer`.
    #[inline(always)]
    fn has_passed(&self, layer: Layer) -> bool {
        let rim = &self.susceptible[layer.inner..];
        rim.iter().any(|host| host.0.iter().any(|&chance| chance < 1.0 - NEGLIGIBLE))
    }

    #[inline(always)]
    fn advance(&mut self, layer: Layer, links: &[Link], sources: &[u32]) {
        self.theta.resize(layer.links, [ONES; 2]);
        self.susceptible.resize(layer.hosts, ONES);
        seed(&mut self.next, layer.hosts, sources);
        let (susceptible, next) = (&self.susceptible[..], &mut self.next[..]);
        for (link, theta) in links.iter().zip(&mut self.theta) {
            let [a, b] = link.ends.map(|end| end as usize);
            let [forth, back] = *theta;
            let forth_after = cross(forth, back, susceptible[a], link.transmission[0]);
            let back_after = cross(back, forth, susceptible[b], link.transmission[1]);
            *theta = [forth_after, back_after];
            next[b] = next[b].zip(forth_after, |chance, theta| chance * theta);
            next[a] = next[a].zip(back_after, |chance, theta| chance * theta);
        }
        std::mem::swap(&mut self.susceptible, &mut self.next);
    }
}

/// Makes every host susceptible, but for each lane's source.
#[inline(always)]
fn seed(chances: &mut Vec<Lanes>, hosts: usize, sources: &[u32]) {
    chances.clear();
    chances.resize(hosts, ONES);
    for (lane, &source) in sources.iter().enumerate() {
        chances[source as usize].0[lane] = 0.0;
    }
}

/// One edge's `theta` a step later. Dividing out the `echo` that comes the other way leaves the
/// sender's chance of being susceptible without the receiver.
#[inline(always)]
fn cross(theta: Lanes, echo: Lanes, sender: Lanes, transmission: f64) -> Lanes {
    let cavity = sender.zip(echo, |sender, echo| sender / echo);
    theta
        .zip(cavity, |theta, cavity| at_least(theta - transmission * (theta - cavity), LEAST_THETA))
}

#[inline(always)]
fn log_product(hosts: &[Lanes], chance: impl Fn(f64) -> f64) -> Lanes {
    let mut sum = Lanes([0.0; LANES]);
    for factors in hosts.chunks(FACTORS_PER_LOG) {
        let mut product = ONES;
        for &host in factors {
            product = product.zip(host, |product, s| product * at_least(chance(s), FLOOR));
        }
        sum = sum.zip(product, |sum, product| sum + product.ln());
    }
    sum
}

/// One vector instruction, where `f64::max` takes three to look after NaN.
#[inline(always)]
fn at_least(value: f64, floor: f64) -> f64 {
    if value > floor { value } else { floor }
}
