//! Finds the silent hosts most likely to lie on the worm's way to the reported ones.
//!
//! Each member shares out its weight among its possible infectors, favouring those that other
//! members could have infected. The hosts that gather most join, and share theirs out in turn.

use foldhash::HashMap;

use super::reach::Reach;
use crate::topology::{HostId, Topology};

const ROUNDS: usize = 6;
/// How much of the weight that a silent host gathers it passes on.
const PASSED_ON: f32 = 0.8;
/// The heat of a host that no member is known to reach, against that of one edge from a member.
const UNSEEN_HEAT: f32 = 0.05;
/// A member's heat as the infector of one that seems to have come before it.
const OUT_OF_ORDER: f32 = 0.1;

#[derive(Clone, Copy, Default)]
struct Node {
    host: HostId,
    is_member: bool,
    /// For a member, a rough chance that it is on the worm's way.
    weight: f32,
    /// Lower for a host that seems to have been infected earlier.
    rank: f32,
    /// A rough chance that the members infected it.
    heat: f32,
    /// The weight that it has gathered, and the largest share in that.
    gathered: f32,
    largest_share: f32,
}

/// An edge of a member.
struct Tie {
    node: usize,
    /// The chance that the worm passes to the member, and from it.
    inward: f32,
    outward: f32,
}

struct Web<'a> {
    topology: &'a Topology,
    reach: &'a Reach,
    nodes: Vec<Node>,
    places: HashMap<HostId, usize>,
    members: Vec<(usize, Vec<Tie>)>,
    /// The weight that goes to silent hosts between two members.
    left_out: f32,
}

/// The hosts to add to `anchors`, which are in order of time. Each comes with its weight. Also
/// returns the share of the anchors' weight that still goes to go-betweens outside.
pub fn go_betweens(
    topology: &Topology,
    anchors: &[(HostId, f32)],
    reach: &Reach,
) -> (Vec<(HostId, f32)>, f32) {
    let mut web = Web {
        topology,
        reach,
        nodes: Vec::new(),
        places: HashMap::default(),
        members: Vec::new(),
        left_out: 0.0,
    };
    for (rank, &(host, weight)) in anchors.iter().enumerate() {
        let node = web.node(host);
        if !web.nodes[node].is_member {
            (web.nodes[node].weight, web.nodes[node].rank) = (weight, rank as f32);
            web.join(node);
        }
    }
    let anchored = web.members.len();
    web.share_out();
    for round in 0..ROUNDS {
        let score = |node: &Node| node.gathered + reach.bystanders * node.heat.min(1.0);
        let mut best: Vec<(f32, usize)> = (web.nodes.iter().zip(0..))
            .filter(|(node, _)| !node.is_member && score(node) >= reach.least_score)
            .map(|(node, place)| (-score(node), place))
            .collect();
        best.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        // Room is kept for the hosts that only later rounds can see.
        let room = anchored + reach.hosts - web.members.len();
        best.truncate(if round + 1 < ROUNDS { room.div_ceil(2) } else { room });
        if best.is_empty() {
            break;
        }
        for (score, node) in best {
            web.nodes[node].weight = PASSED_ON * (-score).min(1.0);
            web.join(node);
        }
        web.share_out();
    }

    let anchored_weight: f32 = anchors.iter().map(|anchor| anchor.1).sum();
    let left_out = (web.left_out / anchored_weight).min(1.0);
    let added = web.members[anchored..].iter().map(|member| web.nodes[member.0]);
    (added.map(|node| (node.host, node.weight)).collect(), left_out)
}

impl Web<'_> {
    fn node(&mut self, host: HostId) -> usize {
        *self.places.entry(host).or_insert_with(|| {
            self.nodes.push(Node { host, ..Node::default() });
            self.nodes.len() - 1
        })
    }

    fn join(&mut self, node: usize) {
        self.nodes[node].is_member = true;
        let (topology, host, reach) = (self.topology, self.nodes[node].host, self.reach);
        let mut ties = Vec::new();
        for (other, probability) in topology.infectors(host).iter() {
            let inward = reach.passes(probability);
            // A host that could have infected two members is as well tied as one between them.
            let outward = if topology.is_directed() { inward / 2.0 } else { inward };
            ties.push(Tie { node: self.node(other), inward, outward });
        }
        for (other, probability) in topology.targets(host).iter().filter(|_| topology.is_directed())
        {
            ties.push(Tie {
                node: self.node(other),
                inward: 0.0,
                outward: reach.passes(probability),
            });
        }
        self.members.push((node, ties));
    }

    fn share_out(&mut self) {
        let nodes = &mut self.nodes;
        nodes.iter_mut().for_each(|node| (node.heat, node.gathered) = (0.0, 0.0));
        for (member, ties) in &self.members {
            let weight = nodes[*member].weight;
            ties.iter().for_each(|tie| nodes[tie.node].heat += weight * tie.outward);
        }
        let mut claims = Vec::new();
        self.left_out = 0.0;
        for (member, ties) in &self.members {
            let Node { weight, rank, .. } = nodes[*member];

            claims.clear();
            claims.extend(ties.iter().map(|tie| {
                let other = &nodes[tie.node];
                let heat = (other.heat - weight * tie.outward).clamp(0.0, 1.0)
                    + UNSEEN_HEAT * tie.inward.max(0.2);
                tie.inward
                    * match other.is_member {
                        true if other.rank < rank => heat.max(other.weight),
                        true => OUT_OF_ORDER * heat.max(other.weight),
                        false => heat,
                    }
            }));
            let per_claim = weight / claims.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            for (tie, claim) in ties.iter().zip(&claims) {
                let (other, share) = (&mut nodes[tie.node], claim * per_claim);
                other.gathered += share;
                if !other.is_member && other.heat > 1.001 * weight * tie.outward {
                    self.left_out += share;
                }
                if !other.is_member && share > other.largest_share {
                    (other.largest_share, other.rank) = (share, rank - 0.1);
                }
            }
        }
    }
}
