//! The state of sixteen chains: when each host was infected, and the rates.
//!
//! An infection either comes along an edge or is *spontaneous*: an entry, or a jump along a missing
//! edge. The true prior ties spontaneous infections together, through the number of entries and
//! the number of hosts that could have jumped. The chains move under a looser prior in which they
//! are independent, and `entries` weighs each draw back to the true one. Passing through states
//! with an entry too many is also how a chain moves its source a long way.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::lanes::{LANES, Lanes, Random, TINY, ln, only, slot_value, splat};
use super::rates::Rates;
use super::tables::Tables;
use crate::inference::posterior::problem::Problem;
use crate::inference::posterior::problem::site::Channel;

/// Keeping the weights of more sites than this would cost more in memory than it saves.
const KEPT_SITES: usize = 1024;

/// One host's infection in each chain.
#[derive(Clone, Copy)]
pub struct Infection<S: Simd> {
    pub slot: Lanes<S>,
    /// The pace of the step that ends in that slot; 0 where the host is healthy.
    pub pace: Lanes<S>,
    /// The weight of a spontaneous infection in that slot.
    pub spontaneous: Lanes<S>,
    /// The hazard on it from the other sites, in that slot.
    pub pressure: Lanes<S>,
    /// The least and the greatest of `slot`, which bound the loops over it.
    pub earliest: usize,
    pub latest: usize,
}

impl<S: Simd> Infection<S> {
    /// The hazard of `channel` into this host in its slot of infection, were the sender infected.
    #[inline(always)]
    pub fn hazard(&self, channel: Channel) -> Lanes<S> {
        let paced = only(self.slot.simd_lt(f32::from(channel.until)), self.pace * channel.hazard);
        if channel.attack > 0.0 { paced + self.attack(channel) } else { paced }
    }

    #[inline(always)]
    pub fn attack(&self, channel: Channel) -> Lanes<S> {
        let during = (self.slot - (f32::from(channel.attack_slot) + 0.5)).abs().simd_lt(1.0);
        only(during & self.pace.simd_gt(0.0), channel.attack)
    }

    /// The pressure less a `part` of it. What rounding leaves over must not pass for a cause.
    #[inline(always)]
    pub fn pressure_without(&self, part: Lanes<S>) -> Lanes<S> {
        let rest = self.pressure - part;
        only(rest.simd_gt(self.pressure * 1e-5), rest)
    }

    /// Adds `value` to each chain's entry of `table` at its slot.
    #[inline(always)]
    pub fn add_at(&self, table: &mut [Lanes<S>], value: Lanes<S>) {
        for (slot, entry) in table[..=self.latest].iter_mut().enumerate().skip(self.earliest) {
            *entry += only(self.slot.simd_eq(slot_value(slot)), value);
        }
    }
}

pub struct State<'a, S: Simd> {
    pub simd: S,
    pub problem: &'a Problem<'a>,
    pub infections: Vec<Infection<S>>,
    pub rates: Rates<S>,
    pub tables: Tables<S>,
    /// For each site and slot, the prior of a lone entry there or upstream of it.
    pub entries: Vec<Vec<f32>>,
    /// Multiplies `entries` under the looser prior.
    pub entry_bias: f32,
    /// How many sites the looser prior takes to be infected before each slot.
    pub usual_infected: Vec<Lanes<S>>,
    /// The weight of a jump onto any one site, in each slot.
    pub jumps: Vec<Lanes<S>>,
    /// The log chance that no jump into the outskirts shows, from a host infected in each slot.
    log_no_jumps: Vec<Lanes<S>>,
    /// The logarithm of [`Tables::silence`].
    log_silence: Vec<Lanes<S>>,
    /// The weights that `add_own_evidence` adds, for the first sites.
    own_evidence: Vec<Vec<Lanes<S>>>,
}

impl<'a, S: Simd> State<'a, S> {
    /// Starts with each reported host infected at its first report, and no other.
    pub fn new(simd: S, problem: &'a Problem<'a>, random: &mut Random) -> Self {
        let never = problem.slots();
        let zero = splat(simd, 0.0);
        let infections = (problem.sites.iter())
            .map(|site| {
                let slot = site.alarms.sightings.first().map_or(never, |first| first.slot);
                let (earliest, latest) = (slot, slot);
                let slot = splat(simd, slot_value(slot));
                Infection { slot, pace: zero, spontaneous: zero, pressure: zero, earliest, latest }
            })
            .collect();
        let reported = problem.window.signs.iter().scan(0.0, |sum, signs| {
            *sum += signs;
            Some(*sum)
        });
        let mut state = Self {
            simd,
            problem,
            infections,
            rates: Rates::start(simd, problem, random),
            tables: Tables::new(simd, problem),
            entries: vec![vec![0.0; never + 1]; problem.sites.len()],
            entry_bias: 1.0,
            usual_infected: reported.map(|count| splat(simd, count)).collect(),
            jumps: vec![zero; never + 1],
            log_no_jumps: vec![zero; never + 1],
            log_silence: vec![zero; never + 1],
            own_evidence: Vec::new(),
        };
        state.tables.fill(simd, problem, &state.rates);
        state
    }

    /// Brings everything that is derived up to date, after a change to the rates.
    #[simd]
    pub fn refresh(&mut self, simd: S) {
        self.tables.fill(simd, self.problem, &self.rates);
        let mut later = splat(simd, 0.0);
        for slot in (0..self.problem.slots()).rev() {
            self.log_no_jumps[slot] = later;
            later -= self.rates.missing_edge * self.jump_exposure(&self.tables, slot);
            self.log_silence[slot] = ln(self.tables.silence[slot]);
        }
        self.refresh_prior(simd);
        let mut kept = std::mem::take(&mut self.own_evidence);
        kept.resize(self.infections.len().min(KEPT_SITES), self.jumps.clone());
        for (site, log_weights) in kept.iter_mut().enumerate() {
            log_weights.fill(splat(simd, 0.0));
            self.add_own_evidence(site, log_weights);
        }
        self.own_evidence = kept;
    }

    /// The same, after a change to the looser prior alone.
    #[simd]
    pub fn refresh_prior(&mut self, _: S) {
        let per_host = self.rates.missing_edge * self.jump_share();
        for (slot, &infected) in self.usual_infected.iter().enumerate() {
            self.jumps[slot] = per_host * infected * self.problem.grid().step(slot);
        }
        for site in 0..self.infections.len() {
            self.infect(site, self.infections[site].slot);
        }
    }

    /// Adds, for each slot of infection, the log weight of all that depends on no other site: the
    /// site's alerts and findings, and the silence of the outskirts.
    #[inline(always)]
    pub fn add_own_evidence(&self, index: usize, log_weights: &mut [Lanes<S>]) {
        if let Some(kept) = self.own_evidence.get(index) {
            return add(log_weights, kept);
        }
        let site = &self.problem.sites[index];
        // A contained host is spared the silence that would have followed its containment.
        let last = site.examined.stops.saturating_sub(1);
        let exits =
            site.outskirts.iter().map(|&(class, edges)| (&self.tables.log_quiet[class], edges));
        for (log_quiet, edges) in exits.chain([(&self.log_no_jumps, 1.0)]) {
            let after = log_quiet[last];
            for (weight, &quiet) in log_weights[..last].iter_mut().zip(log_quiet) {
                *weight = (quiet - after).mul_add(edges, *weight);
            }
        }
        let mut jumps_escaped = splat(self.simd, 0.0);
        for (weight, &jump) in log_weights.iter_mut().zip(&self.jumps) {
            jumps_escaped += jump;
            *weight -= jumps_escaped;
        }
        if site.alarms.any() || site.miss.is_some() {
            self.tables.add_log_alarms(self.problem, &self.rates, site, log_weights);
        } else {
            add(log_weights, &self.log_silence);
        }
        for (weight, &found) in
            log_weights.iter_mut().zip(site.examined.log_weights.iter().flatten())
        {
            *weight += found;
        }
    }

    /// Pulls each chain's `root` back in time, until the next refresh. Chains that all began alike
    /// could agree on an answer while missing another.
    pub fn favour(&mut self, roots: [usize; LANES], pull: f32) {
        for (chain, root) in roots.into_iter().enumerate() {
            for (slot, weight) in self.own_evidence.get_mut(root).into_iter().flatten().enumerate()
            {
                weight[chain] -= pull * slot as f32;
            }
        }
    }

    /// The chance that a jump lands on one particular host.
    pub fn jump_share(&self) -> f32 {
        1.0 / (self.problem.topology.host_count().max(2) - 1) as f32
    }

    /// For how many ticks of the step into `slot` a host's jump into the outskirts would have shown.
    #[inline(always)]
    pub fn jump_exposure(&self, tables: &Tables<S>, slot: usize) -> Lanes<S> {
        let outside = self.problem.topology.host_count() - self.problem.sites.len();
        tables.noticed[slot] * (outside as f32 * self.jump_share() * self.problem.grid().step(slot))
    }

    /// The weight of a spontaneous infection of `site` in `slot`.
    #[inline(always)]
    pub fn spontaneous(&self, site: usize, slot: usize) -> Lanes<S> {
        self.jumps[slot] + self.entries[site][slot].mul_add(self.entry_bias, TINY)
    }

    #[inline(always)]
    pub fn infect(&mut self, site: usize, slots: Lanes<S>) {
        let (earliest, latest) = (slots.reduce_min() as usize, slots.reduce_max() as usize);
        let (mut pace, mut spontaneous) =
            (self.tables.pace[latest], self.spontaneous(site, latest));
        for slot in earliest..latest {
            let here = slots.simd_eq(slot_value(slot));
            pace = here.select(self.tables.pace[slot], pace);
            spontaneous = here.select(self.spontaneous(site, slot), spontaneous);
        }
        let pressure = splat(self.simd, 0.0);
        let mut new = Infection { slot: slots, pace, spontaneous, pressure, earliest, latest };
        let old = self.infections[site].slot;
        let moved = old.simd_ne(slots).any_true();
        for neighbour in &self.problem.sites[site].neighbours {
            let other = &mut self.infections[neighbour.site];
            new.pressure += only(other.slot.simd_lt(slots), new.hazard(neighbour.inbound));
            if moved {
                let hazard = other.hazard(neighbour.outbound);
                let rest = other.pressure_without(only(old.simd_lt(other.slot), hazard));
                other.pressure = rest + only(slots.simd_lt(other.slot), hazard);
            }
        }
        self.infections[site] = new;
    }

    /// Makes each chain a copy of the chain that `from` names for it.
    pub fn copy_chains(&mut self, from: [usize; LANES]) {
        let slots = self.infections.iter_mut().map(|infection| &mut infection.slot);
        for lanes in slots.chain(self.rates.all_mut()).chain(&mut self.usual_infected) {
            let old = lanes.to_array();
            *lanes.as_mut_array() = from.map(|chain| old[chain]);
        }
        self.refresh(self.simd);
    }
}

#[inline(always)]
fn add<S: Simd>(sums: &mut [Lanes<S>], terms: &[Lanes<S>]) {
    for (sum, &term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}
