//! Redraws the infection slots of a whole tree at once, exactly, in one pass up and one down.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::lanes::{
    Lanes, Mask, Random, TINY, chance, exp, gather, ln, only, slot_value, splat, uniform,
};
use super::state::State;
use super::surroundings::Surroundings;
use super::tables::Tables;
use super::trees::Member;
use crate::inference::posterior::problem::site::Channel;

/// The working of one member. Every table has an entry for each slot, and one for staying healthy.
pub struct Node<S: Simd> {
    /// A factor common to `fresh` and `spared`, kept apart because a hub's is beyond any float.
    pub log_weight: Vec<Lanes<S>>,
    /// The weight of its subtree if something other than its parent infected it in the slot.
    pub fresh: Vec<Lanes<S>>,
    /// The weight if nothing else did, so that only its parent can have.
    pub spared: Vec<Lanes<S>>,
    /// The chance that its parent infects it in the slot, once able to.
    down: Vec<Lanes<S>>,
    /// The chance that it infects its parent in the slot, unless that is the same.
    up: Vec<Lanes<S>>,
    is_symmetric: bool,
    /// The chance that it infected its parent in the slot, given that no later child did.
    blame: Vec<Lanes<S>>,
    slot: Lanes<S>,
    /// The chains in which it has an infector, not its parent, that is still to be drawn.
    open: Mask<S>,
}

/// Room for the largest tree.
pub struct Drawing<S: Simd> {
    nodes: Vec<Node<S>>,
    surroundings: Surroundings,
    scratch: Vec<Lanes<S>>,
    /// Running sums of the weights of each slot's two cases, fresh and then spared.
    sums: Vec<[Lanes<S>; 2]>,
}

impl<S: Simd> Drawing<S> {
    pub fn new(state: &State<S>, largest_tree: usize) -> Self {
        let zero = splat(state.simd, 0.0);
        let table = vec![zero; state.problem.slots() + 1];
        let node = || Node {
            log_weight: table.clone(),
            fresh: table.clone(),
            spared: table.clone(),
            down: table.clone(),
            up: table.clone(),
            is_symmetric: false,
            blame: table.clone(),
            slot: zero,
            open: zero.simd_lt(zero),
        };
        let sites = state.problem.sites.len();
        Self {
            nodes: std::iter::repeat_with(node).take(largest_tree.min(sites)).collect(),
            surroundings: Surroundings::new(sites),
            sums: vec![[zero; 2]; table.len()],
            scratch: table,
        }
    }

    #[simd]
    pub fn redraw(&mut self, simd: S, state: &mut State<S>, tree: &[Member], random: &mut Random) {
        let nodes = &mut self.nodes[..tree.len()];
        self.surroundings.weigh(simd, state, tree, nodes, random);
        for (place, member) in tree.iter().enumerate().rev() {
            let (earlier, [node, ..]) = nodes.split_at_mut(place) else { continue };
            node.scale();
            if let Some((parent, edges)) = member.parent {
                fill_chances(state, edges.outbound, &mut node.down);
                node.is_symmetric = edges.inbound == edges.outbound;
                if !node.is_symmetric {
                    fill_chances(state, edges.inbound, &mut node.up);
                }
                node.send(&mut earlier[parent], &mut self.scratch);
            }
        }
        // A chain in which some weight underflowed keeps the slots that it had.
        let mut drawn = Mask::splat(simd, true);
        for (place, member) in tree.iter().enumerate() {
            let (earlier, [node, ..]) = nodes.split_at_mut(place) else { continue };
            match member.parent {
                Some((parent, _)) => {
                    let draw = uniform(simd, random);
                    node.sum_given(&mut earlier[parent], draw, &mut self.scratch, &mut self.sums);
                }
                None => node.sum_as_root(&mut self.sums),
            }
            drawn &= node.pick(&self.sums, uniform(simd, random));
        }
        for (member, node) in tree.iter().zip(nodes) {
            state.infect(member.site, drawn.select(node.slot, state.infections[member.site].slot));
        }
    }
}

#[inline(always)]
fn fill_chances<S: Simd>(state: &State<S>, channel: Channel, chances: &mut [Lanes<S>]) {
    let Tables { pace, keeps_pace, .. } = &state.tables;
    let (working, stopped) = chances.split_at_mut(channel.until.into());
    stopped.fill(splat(state.simd, 0.0));
    let (mut carries, mut is_known) = (pace[0], false);
    for (entry, (&pace, &keeps_pace)) in working.iter_mut().zip(pace.iter().zip(keeps_pace)) {
        if !is_known {
            // Even the surest edge can fail, or one report could rule out every state.
            carries = chance((pace * channel.hazard).min(14.0));
        }
        (*entry, is_known) = (carries, keeps_pace);
    }
    for slot in channel.attack_slots(state.problem.slots()) {
        let attack = -(-channel.attack).exp_m1();
        chances[slot] = chances[slot].mul_add(1.0 - attack, attack);
    }
}

impl<S: Simd> Node<S> {
    /// Folds `log_weight` into `fresh` and `spared`, relative to the heaviest slot.
    #[inline(always)]
    fn scale(&mut self) {
        let mut heaviest = self.log_weight[0];
        for &log_weight in &self.log_weight {
            heaviest = heaviest.max(log_weight);
        }
        let cases = self.fresh.iter_mut().zip(&mut self.spared);
        for ((fresh, spared), &log_weight) in cases.zip(&self.log_weight) {
            let weight = exp(log_weight - heaviest);
            *fresh *= weight;
            *spared *= weight;
        }
    }

    /// Sums this subtree out, for each slot of the parent.
    #[inline(always)]
    fn send(&mut self, parent: &mut Self, not_earlier: &mut [Lanes<S>]) {
        let slots = not_earlier.len();
        let (fresh, spared) = (&self.fresh[..slots], &self.spared[..slots]);
        let up = if self.is_symmetric { &self.down } else { &self.up };
        let (down, up, blame) = (&self.down[..slots], &up[..slots], &mut self.blame[..slots]);
        let zero = splat(self.slot.simd, 0.0);

        let mut later = zero;
        for slot in (0..slots).rev() {
            not_earlier[slot] = later + fresh[slot];
            later =
                (-down[slot] + 1.0).mul_add(later, spared[slot].mul_add(down[slot], fresh[slot]));
        }
        let log_weight = &mut parent.log_weight[..slots];
        let (parent_fresh, parent_spared) =
            (&mut parent.fresh[..slots], &mut parent.spared[..slots]);
        let mut earlier = zero;
        for slot in 0..slots {
            let escape = -up[slot] + 1.0;
            let stay = (not_earlier[slot] + earlier).max(TINY);
            let share = parent_spared[slot] / stay;
            let infected_by_this = share * earlier * up[slot];
            parent_spared[slot] = share * earlier.mul_add(escape, not_earlier[slot]);
            parent_fresh[slot] += infected_by_this;
            blame[slot] = infected_by_this / parent_fresh[slot];
            log_weight[slot] += ln(stay);
            earlier = earlier.mul_add(escape, fresh[slot]);
        }
    }

    #[inline(always)]
    fn sum_as_root(&self, sums: &mut [[Lanes<S>; 2]]) {
        let mut sum = splat(self.slot.simd, 0.0);
        for (sums, &fresh) in sums.iter_mut().zip(&self.fresh) {
            sum += fresh;
            *sums = [sum; 2];
        }
    }

    /// Draws whether this child infected its parent, and sums its weights given that.
    #[inline(always)]
    fn sum_given(
        &self,
        parent: &mut Self,
        draw: Lanes<S>,
        earlier: &mut [Lanes<S>],
        sums: &mut [[Lanes<S>; 2]],
    ) {
        let slots = sums.len();
        let (fresh, spared) = (&self.fresh[..slots], &self.spared[..slots]);
        let up = if self.is_symmetric { &self.down } else { &self.up };
        let (down, up, earlier) = (&self.down[..slots], &up[..slots], &mut earlier[..slots]);
        let (zero, one) = (splat(draw.simd, 0.0), splat(draw.simd, 1.0));
        let infected_parent = parent.open & draw.simd_lt(gather(&self.blame, parent.slot));
        let may_have_tried = parent.open;
        parent.open &= !infected_parent;

        // `escaped` is the chance that the parent escaped this child, infected in `slot`.
        let mut escaped = zero;
        for slot in (0..slots).rev() {
            earlier[slot] = escaped;
            let escape = one - up[slot];
            let last_step = may_have_tried.select(one, escape);
            escaped = parent.slot.simd_eq(slot_value(slot)).select(last_step, escaped * escape);
        }
        let not_earlier = only(!infected_parent, one);
        let (mut exposed, mut sum) = (zero, zero);
        for slot in 0..slots {
            let together = only(parent.slot.simd_eq(slot_value(slot)), not_earlier);
            let as_fresh = (earlier[slot] + together + exposed) * fresh[slot];
            let after_fresh = sum + as_fresh;
            sum += (exposed * down[slot]).mul_add(spared[slot], as_fresh);
            sums[slot] = [after_fresh, sum];
            exposed = exposed.mul_add(one - down[slot], together);
        }
    }

    /// Draws the slot from the running sums. Returns the chains that had any weight to draw from.
    #[inline(always)]
    fn pick(&mut self, sums: &[[Lanes<S>; 2]], draw: Lanes<S>) -> Mask<S> {
        let (total, within) = (sums[sums.len() - 1][1], &sums[..sums.len() - 1]);
        let mark = draw * total;
        let (mut past_fresh, mut past_both) = (splat(draw.simd, 0.0), splat(draw.simd, 0.0));
        for &[after_fresh, after_both] in within {
            past_fresh += only(after_fresh.simd_le(mark), 1.0);
            past_both += only(after_both.simd_le(mark), 1.0);
        }
        self.slot = past_both;
        self.open = past_fresh.simd_eq(past_both);
        total.simd_gt(1e-37)
    }
}
