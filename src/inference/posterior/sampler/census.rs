//! Draws what the state leaves open: why each host was infected, and which alerts are true.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::lanes::{Lanes, Mask, Random, chance, only, slot_value, splat, uniform};
use super::state::State;
use super::tables::{false_alarms, miss_of};

/// How one host came to be infected, in each chain.
#[derive(Clone, Copy)]
pub struct Cause<S: Simd> {
    pub spontaneous: Mask<S>,
    pub along_edge: Mask<S>,
}

/// What the sensors made of one host, in each chain.
pub struct Sensed<S: Simd> {
    /// The slot of its first true alert, or the number of slots if it has none.
    pub first_true: Lanes<S>,
    /// How many false alarms came before that.
    pub doubts: Lanes<S>,
    /// Infected, and never to be reported.
    pub missed: Mask<S>,
}

pub struct Census<S: Simd> {
    pub causes: Vec<Cause<S>>,
    /// How many sites could infect another in each slot.
    pub spreading: Vec<Lanes<S>>,
    /// How many sites were infected before each slot.
    pub infected: Vec<Lanes<S>>,
}

impl<S: Simd> Census<S> {
    pub fn new(state: &State<S>) -> Self {
        let table = vec![splat(state.simd, 0.0); state.problem.slots() + 1];
        Self { causes: Vec::new(), spreading: table.clone(), infected: table }
    }

    #[simd]
    pub fn take(&mut self, simd: S, state: &State<S>, random: &mut Random) {
        let zero = splat(simd, 0.0);
        let never = state.problem.slots();
        self.causes.clear();
        for infection in &state.infections {
            let infected = infection.slot.simd_lt(slot_value(never));
            let mut cause = Cause { spontaneous: infected, along_edge: infected };
            if infection.earliest < never {
                let total = infection.spontaneous + chance(infection.pressure);
                cause.spontaneous &= (uniform(simd, random) * total).simd_le(infection.spontaneous);
                cause.along_edge &= !cause.spontaneous;
            }
            self.causes.push(cause);
        }

        if state.problem.model.missing_edge_rate != Some(0.0) {
            self.spreading.fill(zero);
            self.infected.fill(zero);
            for (site, infection) in state.problem.sites.iter().zip(&state.infections) {
                for slot in infection.earliest + 1..never {
                    let before = only(infection.slot.simd_lt(slot_value(slot)), 1.0);
                    self.infected[slot] += before;
                    if slot < site.examined.stops {
                        self.spreading[slot] += before;
                    }
                }
            }
        }
    }
}

/// Draws which alert on the site at `index` is the first true one.
#[inline(always)]
pub fn sense<S: Simd>(state: &State<S>, index: usize, random: &mut Random) -> Sensed<S> {
    let (site, infection) = (&state.problem.sites[index], &state.infections[index]);
    let (simd, rates, never) = (state.simd, &state.rates, state.problem.slots());
    let one = splat(simd, 1.0);
    let miss = miss_of(site, rates);
    let all_false = false_alarms(rates, site.alarms.doubts);
    let mut sensed = Sensed {
        first_true: splat(simd, slot_value(never)),
        doubts: splat(simd, site.alarms.doubts.into()),
        missed: Mask::splat(simd, false),
    };
    if infection.earliest == never {
        return sensed;
    }

    // Each case in turn replaces the choice so far, with its share of the weight so far.
    let mut total = splat(simd, 0.0);
    let mut unseen = total;
    let mut sightings = site.alarms.sightings.iter().peekable();
    while sightings.next_if(|sighting| sighting.slot < infection.earliest).is_some() {}
    for slot in infection.earliest..never {
        let now = infection.slot.simd_eq(slot_value(slot));
        let [seen, seen_at_once] = state.tables.seen[slot];
        let seen = now.select(seen_at_once, seen);
        unseen = now.select(one - miss, unseen);
        if let Some(sighting) = sightings.next_if(|sighting| sighting.slot == slot) {
            let width = state.problem.grid().width(slot);
            let weight = unseen * seen * false_alarms(rates, sighting.doubts) / width;
            total += weight;
            let chosen = (uniform(simd, random) * total).simd_lt(weight);
            sensed.first_true = chosen.select(splat(simd, slot_value(slot)), sensed.first_true);
            sensed.doubts = chosen.select(splat(simd, sighting.doubts.into()), sensed.doubts);
        }
        unseen *= one - seen;
    }
    let (missed, pending) = (miss * all_false, unseen * all_false);
    let draw = uniform(simd, random) * (total + missed + pending);
    let none_true = draw.simd_lt(missed + pending);
    sensed.missed = draw.simd_lt(missed) & infection.slot.simd_lt(slot_value(never));
    sensed.first_true = none_true.select(splat(simd, slot_value(never)), sensed.first_true);
    sensed.doubts = none_true.select(splat(simd, site.alarms.doubts.into()), sensed.doubts);
    sensed
}
