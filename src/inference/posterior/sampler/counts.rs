//! Sums each chain's state into the few counts on which the rates depend, so that trying a new
//! rate costs nothing per host.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::census::{Census, sense};
use super::entries::Entries;
use super::lanes::{
    LANES, Lanes, Random, TINY, event_time, gather, ln, only, slot_value, splat, uniform,
};
use super::rates::{Rates, alarm_chances};
use super::state::State;
use super::tables::{Tables, own_share};

pub struct Counts<S: Simd> {
    /// For each slot: infections along edges, and the hazard at risk before its pace.
    infections: Vec<Lanes<S>>,
    at_risk: Vec<Lanes<S>>,
    /// For each slot: first true alerts, and the visible hosts that waited for one.
    sightings: Vec<Lanes<S>>,
    waiting: Vec<Lanes<S>>,
    /// For each class of the outskirts and slot, the edges whose near end was infected then.
    exits: Vec<Vec<Lanes<S>>>,
    spreading: Vec<Lanes<S>>,
    /// Multiplies the missing-edge rate into the hazard of all the jumps that sites escaped.
    open_to_jumps: Lanes<S>,
    missed: Lanes<S>,
    visible: Lanes<S>,
    false_alarms: Lanes<S>,
    jumps: Lanes<S>,
}

impl<S: Simd> Counts<S> {
    pub fn new(state: &State<S>) -> Self {
        let zero = splat(state.simd, 0.0);
        let table = vec![zero; state.problem.slots() + 1];
        Self {
            infections: table.clone(),
            at_risk: table.clone(),
            sightings: table.clone(),
            waiting: table.clone(),
            exits: vec![table.clone(); state.problem.outskirts.classes.len()],
            spreading: table,
            open_to_jumps: zero,
            missed: zero,
            visible: zero,
            false_alarms: zero,
            jumps: zero,
        }
    }

    #[simd]
    pub fn take(
        &mut self,
        simd: S,
        state: &State<S>,
        census: &Census<S>,
        entries: &Entries,
        random: &mut Random,
    ) {
        let zero = splat(simd, 0.0);
        let tables =
            [&mut self.infections, &mut self.at_risk, &mut self.sightings, &mut self.waiting];
        tables.into_iter().chain(&mut self.exits).for_each(|table| table.fill(zero));
        (self.missed, self.visible) = (zero, zero);
        self.false_alarms = splat(simd, state.problem.dismissed as f32);
        self.spreading.copy_from_slice(&census.spreading);
        let never = state.problem.slots();
        self.open_to_jumps = zero;
        for (slot, &usual) in state.usual_infected.iter().enumerate() {
            let healthy = -census.infected[slot] + state.problem.sites.len() as f32;
            self.open_to_jumps +=
                healthy * usual * (state.jump_share() * state.problem.grid().step(slot));
        }
        for (index, (site, infection)) in
            state.problem.sites.iter().zip(&state.infections).enumerate()
        {
            self.count_alerts(state, index, random);
            if infection.earliest == never {
                continue;
            }
            if state.problem.model.spread_rate.is_none() {
                self.count_spread(state, census, index, random);
            }
            let last = site.examined.stops.saturating_sub(1);
            let spreads = infection.slot.simd_lt(slot_value(last));
            for &(class, edges) in &site.outskirts {
                infection.add_at(&mut self.exits[class], only(spreads, edges));
                self.exits[class][last] -= only(spreads, edges);
            }
        }

        // The rate is learned under the looser prior, in which any event may have been a jump.
        let draws = uniform(simd, random);
        let mut jumps = [0.0; LANES];
        for (chain, events) in entries.events.iter().enumerate() {
            let shares = events.iter().map(|event| {
                state.jumps[event.slot][chain] / state.infections[event.site].spontaneous[chain]
            });
            jumps[chain] = count_successes(shares, draws[chain]);
        }
        self.jumps = Lanes::load_array(simd, jumps);
    }

    #[inline(always)]
    fn count_spread(
        &mut self,
        state: &State<S>,
        census: &Census<S>,
        index: usize,
        random: &mut Random,
    ) {
        let (infection, cause) = (&state.infections[index], &census.causes[index]);
        let mut attacks = splat(state.simd, 0.0);
        for neighbour in &state.problem.sites[index].neighbours {
            let (other, channel) = (&state.infections[neighbour.site], neighbour.outbound);
            for slot in infection.earliest + 1..other.latest.min(channel.until.into()) {
                let between =
                    infection.slot.simd_lt(slot_value(slot)) & other.slot.simd_gt(slot_value(slot));
                self.at_risk[slot] += only(between, channel.hazard);
            }
            if neighbour.inbound.attack > 0.0 {
                attacks +=
                    only(other.slot.simd_lt(infection.slot), infection.attack(neighbour.inbound));
            }
        }
        let paced = (infection.pressure - attacks).max(0.0);
        let share = event_time(infection.pressure, uniform(state.simd, random));
        let by_edge = (uniform(state.simd, random) * infection.pressure).simd_lt(paced);
        let at_risk = share * paced / infection.pace.max(TINY);
        infection.add_at(&mut self.at_risk, only(cause.along_edge, at_risk));
        infection.add_at(&mut self.infections, only(cause.along_edge & by_edge, 1.0));
    }

    #[inline(always)]
    fn count_alerts(&mut self, state: &State<S>, index: usize, random: &mut Random) {
        let (site, infection) = (&state.problem.sites[index], &state.infections[index]);
        let never = state.problem.slots();
        let sensed = sense(state, index, random);
        self.false_alarms += sensed.doubts;
        let visible = infection.slot.simd_lt(slot_value(never)) & !sensed.missed;
        if site.miss.is_none() {
            self.missed += only(sensed.missed, 1.0);
            self.visible += only(visible, 1.0);
        }
        let one = splat(state.simd, 1.0);
        let mut last_share = one;
        if !site.alarms.sightings.is_empty() {
            let mut own = one;
            for sighting in &site.alarms.sightings {
                let at_once = infection.slot.simd_eq(slot_value(sighting.slot))
                    & sensed.first_true.simd_eq(infection.slot);
                own =
                    at_once.select(one * own_share(state.problem.grid().width(sighting.slot)), own);
                self.sightings[sighting.slot] +=
                    only(sensed.first_true.simd_eq(slot_value(sighting.slot)), 1.0);
            }
            let hazard = gather(&state.tables.sensing, sensed.first_true) * own;
            last_share = event_time(hazard, uniform(state.simd, random));
        }
        for slot in infection.earliest..never {
            let now = slot_value(slot);
            let own = own_share(state.problem.grid().width(slot));
            let share = infection.slot.simd_eq(now).select(one * own, one)
                * sensed.first_true.simd_eq(now).select(last_share, one);
            let waits = visible & infection.slot.simd_le(now) & sensed.first_true.simd_ge(now);
            self.waiting[slot] += only(waits, share);
        }
    }

    /// The log likelihood of the counts, for `rates` and the `tables` made from them.
    #[inline(always)]
    pub fn log_likelihood(
        &self,
        state: &State<S>,
        rates: &Rates<S>,
        tables: &Tables<S>,
    ) -> Lanes<S> {
        let problem = state.problem;
        let mut sum = self.missed * ln(rates.miss_odds)
            - (self.missed + self.visible) * ln(rates.miss_odds + 1.0)
            + self.false_alarms * ln(rates.false_alarm)
            - rates.false_alarm * alarm_chances(problem)
            + self.jumps * ln(rates.missing_edge)
            - self.open_to_jumps * rates.missing_edge;
        for slot in 0..problem.slots() {
            let (pace, sensing) = (tables.pace[slot], tables.sensing[slot]);
            sum += self.infections[slot] * ln(pace) - self.at_risk[slot] * pace;
            sum += self.sightings[slot] * ln(sensing) - self.waiting[slot] * sensing;
            sum -= self.spreading[slot] * rates.missing_edge * state.jump_exposure(tables, slot);
        }
        for (exits, log_quiet) in self.exits.iter().zip(&tables.log_quiet) {
            let mut class_sum = splat(state.simd, 0.0);
            for (&exits, &log_quiet) in exits.iter().zip(log_quiet) {
                class_sum = exits.mul_add(log_quiet, class_sum);
            }
            sum += class_sum;
        }
        sum
    }
}

/// How many of some independent trials succeed, from one uniform `draw` that is rescaled for each.
fn count_successes(chances: impl Iterator<Item = f32>, mut draw: f32) -> f32 {
    let mut successes = 0.0;
    for chance in chances {
        if draw < chance {
            (successes, draw) = (successes + 1.0, draw / chance);
        } else {
            draw = (draw - chance) / (1.0 - chance);
        }
    }
    successes
}
