//! Adds up the weighted draws of a pack of chains.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::census::{Census, sense};
use super::entries::Entries;
use super::lanes::{LANES, Lanes, Random, TINY, only, slot_value};
use super::state::State;
use crate::inference::posterior::problem::{Goal, Problem};

/// The most whole states that a pack keeps from one round.
const KEPT_DRAWS: usize = 4096;

/// Sums of weights. Dividing by [`Tally::weight`] makes them probabilities.
#[derive(Clone)]
pub struct Tally {
    pub sites: Vec<SiteTally>,
    /// The weight of each chain's draws.
    pub chain_weights: [f64; LANES],
    /// By number of entries, from 0.
    pub entry_counts: Vec<f64>,
    pub rates: Vec<RatesDraw>,
    pub states: Vec<StateDraw>,
    /// How many draws there were, and how many of them the model allows.
    pub draws: usize,
    pub allowed: usize,
}

#[derive(Clone)]
pub struct SiteTally {
    /// By slot, with a last entry for staying healthy.
    pub infected: Vec<f64>,
    /// By slot: the worm came in here, or upstream of here in the outskirts.
    pub entered: Vec<f64>,
    pub jumped: f64,
    /// It was spontaneous in a draw that had too many entries; a count, not a weight.
    pub excess: f64,
    /// By sighting: this is its first true alert.
    pub first_true: Vec<f64>,
    /// By neighbour, where the goal is the outbreak.
    pub infectors: Vec<f64>,
    /// By chain, the event that the goal asks about: an entry, or an infection along an edge.
    pub by_chain: [f64; LANES],
}

#[derive(Clone)]
pub struct RatesDraw {
    pub weight: f64,
    pub spread: f32,
    pub delay: f32,
    pub miss: f32,
    pub false_alarm: f32,
    pub missing_edge: f32,
    pub watch_from: f32,
}

#[derive(Clone)]
pub struct StateDraw {
    pub weight: f64,
    /// One of its entries, each as likely as another.
    pub source: usize,
    pub slots: Vec<u8>,
}

impl Tally {
    pub fn new(problem: &Problem) -> Self {
        let sites = (problem.sites.iter())
            .map(|site| SiteTally {
                infected: vec![0.0; problem.slots() + 1],
                entered: vec![0.0; problem.slots()],
                jumped: 0.0,
                excess: 0.0,
                first_true: vec![0.0; site.alarms.sightings.len()],
                infectors: vec![
                    0.0;
                    usize::from(problem.goal == Goal::Outbreak) * site.neighbours.len()
                ],
                by_chain: [0.0; LANES],
            })
            .collect();
        Self {
            sites,
            chain_weights: [0.0; LANES],
            entry_counts: vec![0.0; problem.max_sources() + 1],
            rates: Vec::new(),
            states: Vec::new(),
            draws: 0,
            allowed: 0,
        }
    }

    pub fn weight(&self) -> f64 {
        self.chain_weights.iter().sum()
    }

    /// Adds `other`, with its weights multiplied by `factor`.
    pub fn absorb(&mut self, other: &Self, factor: f64) {
        let add = |own: &mut [f64], theirs: &[f64]| {
            own.iter_mut().zip(theirs).for_each(|(own, theirs)| *own += factor * theirs);
        };
        for (own, theirs) in self.sites.iter_mut().zip(&other.sites) {
            add(&mut own.infected, &theirs.infected);
            add(&mut own.entered, &theirs.entered);
            add(&mut own.first_true, &theirs.first_true);
            add(&mut own.infectors, &theirs.infectors);
            add(&mut own.by_chain, &theirs.by_chain);
            own.jumped += factor * theirs.jumped;
            own.excess += theirs.excess;
        }
        add(&mut self.chain_weights, &other.chain_weights);
        add(&mut self.entry_counts, &other.entry_counts);
        let rates =
            other.rates.iter().map(|draw| RatesDraw { weight: factor * draw.weight, ..*draw });
        self.rates.extend(rates);
        self.states.extend(
            (other.states.iter())
                .map(|draw| StateDraw { weight: factor * draw.weight, ..draw.clone() }),
        );
        self.draws += other.draws;
        self.allowed += other.allowed;
    }

    #[simd]
    pub fn add<S: Simd>(
        &mut self,
        simd: S,
        state: &State<S>,
        census: &Census<S>,
        entries: &Entries,
        random: &mut Random,
    ) {
        let problem = state.problem;
        self.add_entries(problem, entries);
        // Single precision is enough once the weights are relative to the largest.
        let unit = entries.weights.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let weights = Lanes::load_array(simd, entries.weights.map(|weight| (weight / unit) as f32));
        let sum = |lanes: Lanes<S>| unit * f64::from(lanes.reduce_sum());

        for (index, (site, tally)) in problem.sites.iter().zip(&mut self.sites).enumerate() {
            let infection = &state.infections[index];
            for (&slot, weight) in infection.slot.as_array().iter().zip(entries.weights) {
                tally.infected[slot as usize] += weight;
            }
            if infection.earliest == problem.slots() {
                continue;
            }
            if !site.alarms.sightings.is_empty() {
                let trusted = problem.model.false_alarm_rate == Some(0.0);
                let first_true =
                    if trusted { infection.slot } else { sense(state, index, random).first_true };
                let mut open = weights;
                for (sighting, tally) in site.alarms.sightings.iter().zip(&mut tally.first_true) {
                    let here = only(first_true.simd_le(slot_value(sighting.slot)), open);
                    *tally += sum(here);
                    open -= here;
                }
            }
            if problem.goal == Goal::Outbreak {
                let cause = &census.causes[index];
                let infected = only(cause.along_edge, weights);
                for (tally, &weight) in tally.by_chain.iter_mut().zip(infected.as_array()) {
                    *tally += unit * f64::from(weight);
                }
                let per_hazard = only(cause.along_edge, weights / infection.pressure.max(TINY));
                for (neighbour, tally) in site.neighbours.iter().zip(&mut tally.infectors) {
                    let acts = state.infections[neighbour.site].slot.simd_lt(infection.slot);
                    *tally += sum(only(acts, infection.hazard(neighbour.inbound) * per_hazard));
                }
            }
        }
        if problem.goal == Goal::Checks && self.states.len() < KEPT_DRAWS {
            self.keep_states(state, entries);
        }
    }

    fn add_entries(&mut self, problem: &Problem, entries: &Entries) {
        for (chain, (events, &weight)) in entries.events.iter().zip(&entries.weights).enumerate() {
            self.draws += 1;
            if weight == 0.0 {
                events.iter().for_each(|event| self.sites[event.site].excess += 1.0);
                continue;
            }
            self.allowed += 1;
            self.chain_weights[chain] += weight;
            self.entry_counts[events.iter().filter(|event| event.is_entry).count()] += weight;
            for event in events {
                let tally = &mut self.sites[event.site];
                if !event.is_entry {
                    tally.jumped += weight;
                    continue;
                }
                tally.entered[event.slot] += weight;
                if problem.goal != Goal::Outbreak {
                    tally.by_chain[chain] += weight;
                }
            }
        }
    }

    fn keep_states<S: Simd>(&mut self, state: &State<S>, entries: &Entries) {
        for (chain, (events, &weight)) in entries.events.iter().zip(&entries.weights).enumerate() {
            let sources: Vec<_> = events.iter().filter(|event| event.is_entry).collect();
            if weight > 0.0 {
                let slots = state.infections.iter().map(|infection| infection.slot[chain] as u8);
                let source = sources[self.states.len() % sources.len()].site;
                self.states.push(StateDraw { weight, source, slots: slots.collect() });
            }
        }
    }

    pub fn keep_rates<S: Simd>(&mut self, state: &State<S>, entries: &Entries) {
        let rates = &state.rates;

        self.rates.extend((0..LANES).map(|chain| RatesDraw {
            weight: entries.weights[chain],
            spread: rates.spread[chain],
            delay: rates.delay[chain],
            miss: rates.miss_odds[chain] / (1.0 + rates.miss_odds[chain]),
            false_alarm: rates.false_alarm[chain],
            missing_edge: rates.missing_edge[chain],
            watch_from: rates.watch_from[chain],
        }));
    }
}
