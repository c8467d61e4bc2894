//! Groups the signs that follow from each other, as they come.
//!
//! Each sign is scored by how much likelier it is to follow from the signs near it, on the map and
//! in time, than to fall at random at the rate seen so far. By chance that ratio averages 1, so a
//! group stands out once the product of its ratios is far beyond the number of signs.

use foldhash::HashMap;
use petgraph::unionfind::UnionFind;

use crate::evidence::Tick;
use crate::inference::posterior::signs::{MINOR, QUIET_DEGREE};
use crate::topology::{HostId, Topology};

/// The weights of a sign's own host, of its infectors, and of theirs.
const SHARES: [f32; 3] = [0.4, 0.4, 0.2];
/// How many of the latest signs near a host are weighed.
const LATEST: usize = 8;
/// The ratios at which a sign joins an earlier one, is tied to it, and is alone.
const JOINED: f32 = 4.0;
const TIED: f32 = 0.6;
const ALONE: f32 = 0.01;
/// So many signs in a row that are alone show a burst of noise, such as a scan.
const BURST: usize = 8;
/// The logarithm of how far a group's score must be beyond the number of signs.
const SURPRISE: f32 = 5.0;

pub struct Groups<'a> {
    topology: &'a Topology,
    signs: Vec<(Tick, HostId)>,
    parts: UnionFind<usize>,
    /// By the sign that stands for each part.
    groups: Vec<Group>,
    standing_out: usize,
    ties: Vec<[usize; 2]>,
    /// The ticks of the signs that were alone.
    lone: Vec<Tick>,
    claims: Vec<Claim>,
    /// For each host, the last of the claims on it.
    latest: HashMap<HostId, usize>,
}

#[derive(Clone, Copy)]
pub struct Group {
    pub size: usize,
    /// The place of its first sign.
    pub first: usize,
    pub stands_out: bool,
    score: f32,
}

/// A way by which the worm may have come to a sign, or gone on from there.
#[derive(Clone, Copy)]
struct Way {
    host: HostId,
    /// A rough chance that the worm came by `host`.
    back: f32,
    /// A rough chance that the next sign to follow from `host` is this one.
    forth: f32,
}

struct Claim {
    sign: usize,
    way: Way,
    /// The claim before it on the same host.
    before: Option<usize>,
}

impl<'a> Groups<'a> {
    pub fn new(topology: &'a Topology) -> Self {
        let (signs, groups, standing_out, ties, lone, claims, latest) = Default::default();
        let parts = UnionFind::new_empty();
        Self { topology, signs, parts, groups, standing_out, ties, lone, claims, latest }
    }

    /// Adds a sign that is no earlier than the last, and returns its group.
    pub fn add(&mut self, tick: Tick, host: HostId) -> Group {
        let sign = self.parts.new_set();
        self.signs.push((tick, host));
        let mut ratios = self.ratios(sign);
        ratios.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f32 = ratios.iter().map(|ratio| ratio.1).sum();
        let burst = self.burst(sign);
        self.lone.extend((total < ALONE).then_some(tick));

        let score = (total / burst / JOINED).ln().max(0.0);
        self.groups.push(Group { size: 1, first: sign, stands_out: false, score });
        for (place, &(earlier, ratio)) in ratios.iter().enumerate() {
            self.ties.extend((ratio / burst >= TIED).then_some([earlier, sign]));
            // An old stray is not drawn in by a sign that a recent one explains far better.
            let is_cause = place == 0 || ratio >= (JOINED * burst).max(total / 10.0);
            if score > 0.0 && is_cause {
                self.join(sign, earlier);
            }
        }
        self.group(sign)
    }

    pub fn signs(&self) -> &[(Tick, HostId)] {
        &self.signs
    }

    /// How many signs are in groups that stand out.
    pub fn standing_out(&self) -> usize {
        self.standing_out
    }

    /// The pairs of signs of which the second could follow from the first, at a stretch.
    pub fn ties(&self) -> &[[usize; 2]] {
        &self.ties
    }

    /// Whether each sign is in a group that stands out, and is not dwarfed by another.
    pub fn members_of_outbreak(&self) -> Vec<bool> {
        let groups = (0..self.signs.len()).map(|sign| self.group(sign));
        let largest = groups.clone().map(|group| group.size).max().unwrap_or(0);
        groups.map(|group| group.stands_out && group.size >= largest / MINOR).collect()
    }

    /// For each earlier sign near the last, by how much it makes that one likelier than chance.
    fn ratios(&mut self, sign: usize) -> Vec<(usize, f32)> {
        let (tick, host) = self.signs[sign];
        // A delay of any scale is as likely as another, up to the length of the log.
        let scales = 1.0 + self.ticks_since(self.signs[0].0).ln();
        let unit = self.topology.host_count() as f32 / (self.usual_rate(sign) * scales);
        let mut ratios = Vec::new();
        for way in ways(self.topology, host) {
            let before = self.latest.insert(way.host, self.claims.len());
            let claims = std::iter::successors(before, |&claim| self.claims[claim].before);
            let claims = claims.take(LATEST).map(|claim| &self.claims[claim]);
            ratios.extend(claims.filter(|claim| claim.sign != sign).map(|claim| {
                // A hub follows from any of its leaves, but any leaf may be a stray.
                let nearness = (claim.way.back * way.forth).min(way.back * claim.way.forth);
                (claim.sign, nearness * unit / (tick - self.signs[claim.sign].0 + 1) as f32)
            }));
            self.claims.push(Claim { sign, way, before });
        }
        ratios
    }

    fn usual_rate(&self, sign: usize) -> f32 {
        sign.max(1) as f32 / self.ticks_since(self.signs[0].0)
    }

    /// How many times faster than usual lone signs have come of late; at least 1.
    fn burst(&self, sign: usize) -> f32 {
        let since = self.lone.iter().rev().nth(BURST - 1);
        let rate = since.map_or(0.0, |&since| BURST as f32 / self.ticks_since(since));
        (rate / self.usual_rate(sign)).max(1.0)
    }

    fn ticks_since(&self, tick: Tick) -> f32 {
        (self.signs[self.signs.len() - 1].0 - tick + 1) as f32
    }

    fn join(&mut self, sign: usize, earlier: usize) {
        let [a, b] = [sign, earlier].map(|sign| self.group(sign));
        if self.parts.union(sign, earlier) {
            let (size, first, score) = (a.size + b.size, a.first.min(b.first), a.score + b.score);
            let stands_out = a.stands_out || b.stands_out || score >= SURPRISE + (sign as f32).ln();
            let new = [a, b].into_iter().filter(|part| stands_out && !part.stands_out);
            self.standing_out += new.map(|part| part.size).sum::<usize>();
            self.groups[self.parts.find_mut(sign)] = Group { size, first, stands_out, score };
        }
    }

    fn group(&self, sign: usize) -> Group {
        self.groups[self.parts.find(sign)]
    }
}

/// The ways through `host` itself, and through the hosts just upstream of it.
fn ways(topology: &Topology, host: HostId) -> impl Iterator<Item = Way> {
    let upstream = move |Way { host, back, forth }| {
        let infectors = topology.infectors(host);
        let total = infectors.probabilities.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        infectors.iter().map(move |(host, probability)| Way {
            host,
            back: back * (probability / total) as f32,
            forth: forth / topology.targets(host).len() as f32,
        })
    };
    let is_quiet = move |host| topology.infectors(host).len() <= QUIET_DEGREE;
    let own = |step: usize| Way { host, back: SHARES[step], forth: SHARES[step] };
    let through_quiet = upstream(own(2)).filter(move |near| is_quiet(host) && is_quiet(near.host));
    [own(0)].into_iter().chain(upstream(own(1))).chain(through_quiet.flat_map(upstream))
}
