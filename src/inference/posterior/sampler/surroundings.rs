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

pub struct Surroundings {
    /// For each site, the last tree that it was in, and its place there.
    places: Vec<(u32, usize)>,
    /// For each site, the last tree on which it has been weighed.
    weighed: Vec<u32>,
    tree: u32,
    /// The members that can infect the site in hand.
    senders: Vec<(usize, usize, Channel)>,
}

impl Surroundings {
    pub fn new(sites: usize) -> Self {
        Self { places: vec![(0, 0); sites], weighed: vec![0; sites], tree: 0, senders: Vec::new() }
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
        for member in tree {
            for neighbour in &state.problem.sites[member.site].neighbours {
                let held = neighbour.site;
                if self.place(held).is_none()
                    && state.infections[held].earliest < never
                    && std::mem::replace(&mut self.weighed[held], self.tree) != self.tree
                {
                    self.credit_senders(simd, state, held, nodes, random);
                }
            }
        }
        for (member, node) in tree.iter().zip(nodes) {
            let (mut idle_targets, mut threatened) = (0.0, false);
            for neighbour in &state.problem.sites[member.site].neighbours {
                if self.place(neighbour.site).is_some() {
                    continue;
                }
                let held = &state.infections[neighbour.site];
                if held.earliest == never && neighbour.outbound.attack == 0.0 {
                    idle_targets += neighbour.outbound.hazard;
                    continue;
                }
                subtract_escapes(state, held, neighbour.outbound, &mut node.log_weight);
                if neighbour.inbound.exists() && held.earliest < never {
                    threatened = true;
                    add_hazards(state, held, neighbour.inbound, &mut node.spared);
                }
            }
            settle(simd, state, member.site, idle_targets, threatened, node);
        }
    }

    /// A held site must have been infected by something, which ties its possible infectors in the
    /// tree to each other. Drawing the first of them to succeed unties them. The first is not
    /// drawn apart from the causes outside the tree, so a lone infector stays entirely free.
    #[inline(always)]
    fn credit_senders<S: Simd>(
        &mut self,
        simd: S,
        state: &State<S>,
        site: usize,
        nodes: &mut [Node<S>],
        random: &mut Random,
    ) {
        let held = &state.infections[site];
        let mut outside = splat(simd, 0.0);
        self.senders.clear();
        for neighbour in &state.problem.sites[site].neighbours {
            let sender = &state.infections[neighbour.site];
            if let Some(place) = self.place(neighbour.site) {
                if neighbour.inbound.exists() {
                    self.senders.push((place, neighbour.site, neighbour.inbound));
                }
            } else if sender.earliest < held.latest {
                outside += only(sender.slot.simd_lt(held.slot), held.hazard(neighbour.inbound));
            }
        }
        let Some((&(first, first_site, channel), others)) = self.senders.split_first() else {
            return;
        };
        let hazard = held.hazard(channel);
        let without = held.spontaneous + chance(outside);
        let with = held.spontaneous + chance(outside + hazard);
        if others.is_empty() {
            return held.add_at(&mut nodes[first].log_weight, ln(with) - ln(without));
        }

        let acts = |site: usize| state.infections[site].slot.simd_lt(held.slot);
        let mut tried = outside + only(acts(first_site), hazard);
        let mut total = tried;
        for &(_, site, channel) in others {
            total += only(acts(site), held.hazard(channel));
        }
        let draw = uniform(simd, random) * (held.spontaneous + chance(total));
        let mut open = draw.simd_gt(held.spontaneous + chance(tried));
        held.add_at(&mut nodes[first].log_weight, open.select(-hazard, ln(with) - ln(without)));
        for &(place, site, channel) in others {
            if open.all_false() {
                break;
            }
            let hazard = held.hazard(channel);
            tried += only(acts(site), hazard);
            let failed = open & draw.simd_gt(held.spontaneous + chance(tried));
            held.add_at(&mut nodes[place].log_weight, failed.select(-hazard, only(open, BINDING)));
            open = failed;
        }
    }
}

/// A held site that stayed healthy escaped each step in which the member was already infected.
#[inline(always)]
fn subtract_escapes<S: Simd>(
    state: &State<S>,
    held: &Infection<S>,
    channel: Channel,
    gains: &mut [Lanes<S>],
) {
    let until = held.latest.min(channel.until.into());
    for (slot, (gain, &pace)) in gains[..until].iter_mut().zip(&state.tables.pace).enumerate() {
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
    idle_targets: f32,
    threatened: bool,
    node: &mut Node<S>,
) {
    let site = &state.problem.sites[index];
    let never = state.problem.slots();
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    let log_weight = &mut node.log_weight[..=never];

    let mut later = zero;
    log_weight[never] = zero;
    for slot in (0..never).rev() {
        let idle = if slot < site.examined.stops { -idle_targets } else { 0.0 };
        let gain = state.tables.pace[slot].mul_add(idle, log_weight[slot]);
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
