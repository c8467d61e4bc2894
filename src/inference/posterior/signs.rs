//! The first sign of infection on each host, and which of those signs bear each other out.

use foldhash::{HashMap, HashMapExt};
use petgraph::unionfind::UnionFind;

use super::priors;
use super::screen::Screened;
use crate::evidence::Tick;
use crate::topology::{HostId, Topology};

/// A silent host with more edges than this is too unlikely a go-between to join two clusters
/// through a second silent host.
pub const QUIET_DEGREE: usize = 8;
/// A cluster this many times smaller than the largest may be a chance meeting of false alarms.
pub const MINOR: usize = 8;

/// For each so many lone signs, a chance meeting of false alarms may be one larger.
const LONE_PER_MEETING: usize = 12;
/// About how many signs that nothing bears out are followed all the same.
const FOLLOWED_STRAYS: usize = 20;
/// A gap is long at this many times the span of the signs that follow it.
const LONG_BEFORE: Tick = 8;

/// The first alert on a host, or the earliest tick that a finding of infection vouches for.
#[derive(Clone, Copy)]
pub struct Sign {
    pub tick: Tick,
    pub host: HostId,
    /// The same for signs that are a few edges apart.
    pub cluster: usize,
    /// Not likely to be a false alarm, at first sight. This steers the work, and is no evidence.
    pub borne_out: bool,
}

/// Judges which of these signs, earliest first, bear each other out. A stray never is borne out.
pub fn judge(
    topology: &Topology,
    evidence: &Screened,
    is_stray: impl Fn(HostId) -> bool,
    signs: impl Iterator<Item = (Tick, HostId)>,
) -> Vec<Sign> {
    let mut signs: Vec<Sign> =
        signs.map(|(tick, host)| Sign { tick, host, cluster: 0, borne_out: true }).collect();
    if !evidence.has_one_cluster() {
        find_clusters(topology, &mut signs);
    }
    if evidence.model.false_alarm_rate != Some(0.0) {
        let sizes = cluster_sizes(&signs);
        let largest = sizes.iter().copied().max().unwrap_or(0);
        let by_chance = 2 + sizes.iter().filter(|&&size| size == 1).count() / LONE_PER_MEETING;
        let least = (largest / MINOR).max(by_chance).min(largest);
        signs
            .iter_mut()
            .for_each(|sign| sign.borne_out = sizes[sign.cluster] >= least && !is_stray(sign.host));
        doubt_forerunners(topology, &mut signs);
    }
    signs
}

/// The signs worth following to find the source: all that are borne out, the very first, and the
/// others nearest in time to the outbreak's start. The rest are taken as false.
pub fn worth_following(signs: &[Sign]) -> Vec<Sign> {
    let start = signs.iter().find(|sign| sign.borne_out).map_or(0, |sign| sign.tick);
    let distance = |sign: &Sign| sign.tick.abs_diff(start);
    let mut distances: Vec<u64> =
        signs.iter().filter(|sign| !sign.borne_out).map(distance).collect();
    distances.sort_unstable();
    let furthest = distances.get(FOLLOWED_STRAYS).copied().unwrap_or(u64::MAX);
    let follows = |(place, sign): &(usize, &Sign)| {
        *place == 0 || sign.borne_out || distance(sign) <= furthest
    };
    signs.iter().enumerate().filter(follows).map(|(_, sign)| *sign).collect()
}

/// By [`Sign::cluster`].
fn cluster_sizes(signs: &[Sign]) -> Vec<usize> {
    let mut sizes = vec![0; signs.len()];
    signs.iter().for_each(|sign| sizes[sign.cluster] += 1);
    sizes
}

/// Around a hub every host is near every other, so the map bears out any stray alert. Signs that
/// came long before the rest, with no edge among them, must not set the scale of time.
fn doubt_forerunners(topology: &Topology, signs: &mut [Sign]) {
    let (opening, least_span) = priors::USUAL_OPENING;
    let mut rest: Vec<&mut Sign> = signs.iter_mut().filter(|sign| sign.borne_out).collect();
    let linked = |a: &Sign, b: &Sign| {
        topology
            .targets(a.host)
            .probability(b.host)
            .or(topology.infectors(a.host).probability(b.host))
            .is_some()
    };
    let mut forerunners = 0;
    for last in 0..(rest.len() / 3).min(opening) {
        if rest[..last].iter().any(|earlier| linked(earlier, rest[last])) {
            break;
        }
        let span = rest[(last + opening).min(rest.len() - 1)].tick - rest[last + 1].tick;
        if rest[last + 1].tick - rest[last].tick > LONG_BEFORE * span.max(least_span as Tick) {
            forerunners = last + 1;
        }
    }
    rest[..forerunners].iter_mut().for_each(|sign| sign.borne_out = false);
}

/// Joins the signs that are a few edges apart.
fn find_clusters(topology: &Topology, signs: &mut [Sign]) {
    let mut clusters = UnionFind::new(signs.len());
    // For each host, the latest sign that is near it.
    let mut claims: HashMap<HostId, usize> = HashMap::with_capacity(8 * signs.len());
    for (place, sign) in signs.iter().enumerate() {
        let mut claim = |host| {
            if let Some(earlier) = claims.insert(host, place) {
                clusters.union(place, earlier);
            }
        };
        claim(sign.host);
        let infectors = topology.infectors(sign.host).hosts;
        for &near in infectors {
            claim(near);
            if infectors.len() <= QUIET_DEGREE && topology.infectors(near).len() <= QUIET_DEGREE {
                topology.infectors(near).hosts.iter().for_each(|&far| claim(far));
            }
        }
    }
    signs.iter_mut().enumerate().for_each(|(place, sign)| sign.cluster = clusters.find_mut(place));
}
