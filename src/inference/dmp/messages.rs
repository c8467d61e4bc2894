//! The kernel: message passing for several candidates at once, one in each vector lane.
//!
//! In a spread with no recovery `φ = θ − S` at all times, so `θ` is the only message to keep, and
//! one streaming pass over the links makes a step. The arithmetic is the same on every processor,
//! and so are the results.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::region::{Layer, Link};
use super::{FLOOR, LEAST_THETA};

pub(super) const LANES: usize = 8;

/// A host that is less likely than this to be infected passes nothing on that a score would show.
const NEGLIGIBLE: f64 = 1e-14;

/// So many chances of [`FLOOR`] or more can be multiplied without underflow.
const FACTORS_PER_LOG: usize = 32;

/// The state of message passing. Hosts go by their places in the region.
pub(super) struct Messages<S: Simd> {
    sources: Vec<u32>,
    /// For each link, the chance that the worm has not crossed it from each end.
    theta: Vec<[f64x8<S>; 2]>,
    /// Each host's chance of being susceptible.
    susceptible: Vec<f64x8<S>>,
    next: Vec<f64x8<S>>,
}

impl<S: Simd> Messages<S> {
    pub fn new() -> Self {
        Self { sources: Vec::new(), theta: Vec::new(), susceptible: Vec::new(), next: Vec::new() }
    }

    /// Goes back to the moment at which only each lane's source is infected.
    pub fn restart(&mut self, simd: S, layer: Layer, sources: &[u32]) {
        self.sources = sources.to_vec();
        self.theta.clear();
        seed(simd, &mut self.susceptible, layer.hosts, sources);
    }

    /// Whether the worm may have got beyond the hosts whose links are in `layer`.
    #[simd]
    pub fn has_passed(&self, _: S, layer: Layer) -> bool {
        let rim = &self.susceptible[layer.inner..];
        rim.iter().any(|host| host.simd_lt(1.0 - NEGLIGIBLE).any_true())
    }

    /// Takes one step on the `links` of `layer`.
    #[simd]
    pub fn advance(&mut self, simd: S, layer: Layer, links: &[Link]) {
        let certain = f64x8::splat(simd, 1.0);
        self.theta.resize(layer.links, [certain; 2]);
        self.susceptible.resize(layer.hosts, certain);
        seed(simd, &mut self.next, layer.hosts, &self.sources);
        let (susceptible, next) = (&self.susceptible[..], &mut self.next[..]);
        for (link, theta) in links.iter().zip(&mut self.theta) {
            let [a, b] = link.ends.map(|end| end as usize);
            let [forth, back] = *theta;
            // Dividing out what comes the other way leaves the sender's chance without the receiver.
            let (a_alone, b_alone) = (susceptible[a] / back, susceptible[b] / forth);
            let forth = (forth - (forth - a_alone) * link.transmission[0]).max(LEAST_THETA);
            let back = (back - (back - b_alone) * link.transmission[1]).max(LEAST_THETA);
            *theta = [forth, back];
            next[b] *= forth;
            next[a] *= back;
        }
        std::mem::swap(&mut self.susceptible, &mut self.next);
    }

    /// The log of the chance that the first `infected` hosts are so, and that the rest are not.
    #[simd]
    pub fn likelihoods(&self, simd: S, infected: usize) -> [[f64; LANES]; 2] {
        let (infected, healthy) = self.susceptible.split_at(infected);
        [log_product(simd, infected, |chance| -chance + 1.0), log_product(simd, healthy, |c| c)]
    }
}

/// Makes every host susceptible, but for each lane's source.
#[simd]
fn seed<S: Simd>(simd: S, chances: &mut Vec<f64x8<S>>, hosts: usize, sources: &[u32]) {
    chances.clear();
    chances.resize(hosts, f64x8::splat(simd, 1.0));
    for (lane, &source) in sources.iter().enumerate() {
        chances[source as usize][lane] = 0.0;
    }
}

#[inline(always)]
fn log_product<S: Simd>(
    simd: S,
    hosts: &[f64x8<S>],
    chance: impl Fn(f64x8<S>) -> f64x8<S>,
) -> [f64; LANES] {
    let mut sums = [0.0; LANES];
    for factors in hosts.chunks(FACTORS_PER_LOG) {
        let mut product = f64x8::splat(simd, 1.0);
        for &host in factors {
            product *= chance(host).max(FLOOR);
        }
        sums.iter_mut().zip(product.to_array()).for_each(|(sum, product)| *sum += product.ln());
    }
    sums
}
