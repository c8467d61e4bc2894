//! Weighs each slot of infection for the members of a tree, by their own evidence and by the sites
//! around the tree, which are held still.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::draw::Node;
use super::lanes::{Lanes, Random, chance, ln, only, slot_value, splat, uniform};
use super::state::{Infection, State};
use super::trees::Member;
use crate::inference::posterior::problem::site::Channel;

/// The log weight that binds a member to be infected before a site that it alone explains.
const BINDING: f32 = 70.0;

/// A member that can infect a held site.
#[derive(Clone, Copy)]
struct Sender {
    place: usize,
    site: usize,
    channel: Channel,
}

pub struct Surroundings {
    /// For each site, the last tree that it was in, and its place there.
    places: Vec<(u32, usize)>,
    tree: u32,
    /// The held sites that members can infect.
    held: Vec<usize>,
    /// For each of those, the members that can.
    senders: Vec<Vec<Sender>>,
    /// By slot, the hazard from the member in hand on the held sites that are healthy until then
    /// in every chain.
    healthy_until: Vec<f32>,
}

impl Surroundings {
    pub fn new(sites: usize) -> Self {
        Self {
            places: vec![(0, 0); sites],
            tree: 0,
            held: Vec::new(),
            healthy_until: Vec::new(),
            senders: vec![Vec::new(); sites],
        }
    }

    fn place(&self, site: usize) -> Option<usize> {
        let (tree, place) = self.places[site];
        (tree == self.tree).then_some(place)
    }

    /// Sets each node's `log_weight`, `fresh` and `spared`.
    ///
    /// On the way, `log_weight` holds what a member gains in each slot by being infected before
    /// it, and `spared` holds the hazard on it from the sites around.
    #[simd]
    pub fn weigh<S: Simd>(
        &mut self,
        simd: S,
        state: &State<S>,
        tree: &[Member],
        nodes: &mut [Node<S>],
        random: &mut Random,
    ) {
        self.tree += 1;
        for (place, (member, node)) in tree.iter().zip(nodes.iter_mut()).enumerate() {
            self.places[member.site] = (self.tree, place);
            node.log_weight.fill(splat(simd, 0.0));
            node.spared.fill(splat(simd, 0.0));
        }
        let never = state.problem.slots();
        for (place, member) in tree.iter().enumerate() {
            for neighbour in &state.problem.sites[member.site].neighbours {
                let (held, channel) = (neighbour.site, neighbour.outbound);
                if self.place(held).is_none()
                    && channel.exists()
                    && state.infections[held].earliest < never
                {
                    if self.senders[held].is_empty() {
                        self.held.push(held);
                    }
                    self.senders[held].push(Sender { place, site: member.site, channel });
                }
            }
        }
        for held in self.held.drain(..) {
            credit_senders(state, &state.infections[held], &self.senders[held], nodes, random);
            self.senders[held].clear();
        }
        for (member, node) in tree.iter().zip(nodes) {
            let mut threatened = false;
            self.healthy_until.clear();
            self.healthy_until.resize(never + 1, 0.0);
            for neighbour in &state.problem.sites[member.site].neighbours {
                if self.place(neighbour.site).is_some() {
                    continue;
                }
                let held = &state.infections[neighbour.site];
                self.healthy_until[held.earliest.min(neighbour.outbound.until.into())] +=
                    neighbour.outbound.hazard;
                subtract_escapes(state, held, neighbour.outbound, &mut node.log_weight);
                if neighbour.inbound.exists() && held.earliest < never {
                    threatened = true;
                    add_hazards(state, held, neighbour.inbound, &mut node.spared);
                }
            }
            settle(simd, state, member.site, &self.healthy_until, threatened, node);
        }
    }
}

/// A held site must have been infected by something, which ties its possible infectors in the tree
/// to each other. Drawing the first of them to succeed unties them. The first is not drawn apart
/// from the causes outside the tree, so a lone infector stays entirely free.
#[inline(always)]
fn credit_senders<S: Simd>(
    state: &State<S>,
    held: &Infection<S>,
    senders: &[Sender],
    nodes: &mut [Node<S>],
    random: &mut Random,
) {
    let mut inside = splat(state.simd, 0.0);
    for sender in senders {
        inside += sender.pressure(state, held);
    }
    let (first, others) = (senders[0], &senders[1..]);
    let (outside, hazard) = (held.pressure_without(inside), held.hazard(first.channel));
    let without = held.spontaneous + chance(outside);
    let gain = ln((held.spontaneous + chance(outside + hazard)) / without);
    if others.is_empty() {
        return held.add_at(&mut nodes[first.place].log_weight, gain);
    }

    let draw = uniform(state.simd, random) * (held.spontaneous + chance(outside + inside));
    let mut tried = outside + first.pressure(state, held);
    let mut open = draw.simd_gt(held.spontaneous + chance(tried));
    held.add_at(&mut nodes[first.place].log_weight, open.select(-hazard, gain));
    for sender in others {
        if open.all_false() {
            break;
        }
        tried += sender.pressure(state, held);
        let failed = open & draw.simd_gt(held.spontaneous + chance(tried));
        let gain = failed.select(-held.hazard(sender.channel), only(open, BINDING));
        held.add_at(&mut nodes[sender.place].log_weight, gain);
        open = failed;
    }
}

impl Sender {
    /// Its part of the pressure on `held`, as things stand.
    #[inline(always)]
    fn pressure<S: Simd>(self, state: &State<S>, held: &Infection<S>) -> Lanes<S> {
        only(state.infections[self.site].slot.simd_lt(held.slot), held.hazard(self.channel))
    }
}

/// A held site that stayed healthy escaped each step in which the member was already infected.
/// The steps through which it is healthy in every chain are left to `settle`.
#[inline(always)]
fn subtract_escapes<S: Simd>(
    state: &State<S>,
    held: &Infection<S>,
    channel: Channel,
    gains: &mut [Lanes<S>],
) {
    let until = held.latest.min(channel.until.into());
    let steps = gains[..until].iter_mut().zip(&state.tables.pace).enumerate();
    for (slot, (gain, &pace)) in steps.skip(held.earliest) {
        *gain = pace.mul_add(only(held.slot.simd_gt(slot_value(slot)), -channel.hazard), *gain);
    }
    for slot in channel.attack_slots(state.problem.slots()) {
        gains[slot] -= only(held.slot.simd_gt(slot_value(slot)), channel.attack);
    }
}

#[inline(always)]
fn add_hazards<S: Simd>(
    state: &State<S>,
    held: &Infection<S>,
    channel: Channel,
    hazards: &mut [Lanes<S>],
) {
    let steps = hazards[..channel.until.into()].iter_mut().zip(&state.tables.pace).enumerate();
    for (slot, (hazard, &pace)) in steps.skip(held.earliest + 1) {
        *hazard = pace.mul_add(only(held.slot.simd_lt(slot_value(slot)), channel.hazard), *hazard);
    }
    for slot in channel.attack_slots(state.problem.slots()) {
        hazards[slot] += only(held.slot.simd_lt(slot_value(slot)), channel.attack);
    }
}

/// Turns the gains and hazards into the node's weights, and adds the site's own evidence.
#[inline(always)]
fn settle<S: Simd>(
    simd: S,
    state: &State<S>,
    index: usize,
    healthy_until: &[f32],
    threatened: bool,
    node: &mut Node<S>,
) {
    let never = state.problem.slots();
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    let log_weight = &mut node.log_weight[..=never];

    let (mut later, mut on_healthy) = (zero, 0.0);
    log_weight[never] = zero;
    for slot in (0..never).rev() {
        on_healthy += healthy_until[slot + 1];
        let gain = state.tables.pace[slot].mul_add(-on_healthy, log_weight[slot]);
        log_weight[slot] = later;
        later += gain;
    }

    state.add_own_evidence(index, log_weight);

    let mut escaped = zero;
    for (slot, log_weight) in log_weight[..never].iter_mut().enumerate() {
        let hazard = node.spared[slot];
        let caught = if threatened { chance(hazard) } else { zero };
        *log_weight -= escaped;
        escaped += hazard;
        node.fresh[slot] = caught + state.spontaneous(index, slot);
        node.spared[slot] = one - caught;
    }
    // Staying healthy needs no cause.
    log_weight[never] -= escaped;
    (node.fresh[never], node.spared[never]) = (one, zero);
}
