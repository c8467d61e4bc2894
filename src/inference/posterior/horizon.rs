//! Decides how much of the evidence the question of the source needs.
//!
//! The first reports decide it. Leaving out everything after some tick loses a little information
//! and adds no bias, since it is simply the question as it stood then.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use petgraph::unionfind::UnionFind;

use super::screen::Screened;
use crate::evidence::{Moment, Tick};
use crate::topology::{HostId, Topology};

/// Reports to take where the model is given, and where there are rates to learn.
const ALLOWANCE: [usize; 2] = [12, 16];
/// Reports to take from each further cluster, which may have an entry point of its own.
const CLUSTER_ALLOWANCE: usize = 8;
/// How many reported hosts are searched for further clusters, at the least effort.
const SEARCHED_HOSTS: usize = 300;
/// A silent host with more edges than this is too unlikely a go-between to join two clusters
/// through a second silent host.
const QUIET_DEGREE: usize = 8;

/// The last tick whose alerts are used.
pub struct Horizon {
    pub tick: Tick,
    /// The moment at which the search for further entry points stopped short, if it did.
    pub unsearched_after: Option<Moment>,
}

impl Horizon {
    pub fn present(evidence: &Screened) -> Self {
        Self { tick: evidence.tick(evidence.present()), unsearched_after: None }
    }

    pub fn early(topology: &Topology, evidence: &Screened, effort: u32) -> Self {
        let model = &evidence.model;
        let learns = model.spread_rate.is_none() || model.detection_delay.is_none();
        let allowance = super::dial("ALLOW", ALLOWANCE[usize::from(learns)] as f64) as usize
            * effort.isqrt() as usize;
        let trusted = model.false_alarm_rate == Some(0.0);
        let several = model.max_sources != Some(1);

        let searched =
            if trusted && !several { allowance } else { SEARCHED_HOSTS * effort as usize };
        let signs = first_signs(evidence, searched);
        let clusters = if trusted && !several {
            vec![signs.iter().map(|sign| sign.0).collect()]
        } else {
            clusters(topology, &signs)
        };
        // A lone report may be a false alarm, and must not use up the allowance.
        let counted = || clusters.iter().filter(|cluster| trusted || cluster.len() > 1);
        let mut moments: Vec<Moment> = counted().flatten().copied().collect();
        moments.sort_unstable();
        let Some(&enough) = moments.get(allowance - 1) else { return Self::present(evidence) };

        let settled = |cluster: &Vec<Moment>| cluster[cluster.len().min(CLUSTER_ALLOWANCE) - 1];
        let last = counted().filter(|_| several).map(settled).fold(enough, Moment::max);
        Self {
            tick: evidence.tick(last),
            unsearched_after: signs.get(searched - 1).filter(|_| several).map(|sign| sign.0),
        }
    }
}

/// The first `most` hosts said to be infected, each with its earliest moment.
fn first_signs(evidence: &Screened, most: usize) -> Vec<(Moment, HostId)> {
    let mut seen = HashSet::new();
    let alerts = evidence.alerts().filter(|alert| seen.insert(alert.host)).take(most);
    let mut signs: Vec<_> = alerts.map(|alert| (alert.at, alert.host)).collect();
    signs.extend(evidence.found_infected());
    signs.sort_unstable();
    seen.clear();
    signs.retain(|sign| seen.insert(sign.1));
    signs.truncate(most);
    signs
}

/// Groups the signs that are a few edges apart. Each group lists its moments in order.
fn clusters(topology: &Topology, signs: &[(Moment, HostId)]) -> Vec<Vec<Moment>> {
    let mut groups = UnionFind::new(signs.len());
    let mut claims: HashMap<HostId, usize> = HashMap::with_capacity(8 * signs.len());
    for (sign, &(_, host)) in signs.iter().enumerate() {
        let mut claim = |host| groups.union(sign, *claims.entry(host).or_insert(sign));
        claim(host);
        let infectors = topology.infectors(host).hosts;
        for &near in infectors {
            claim(near);
            let further = topology.infectors(near).hosts;
            if infectors.len().max(further.len()) <= QUIET_DEGREE {
                further.iter().for_each(|&far| _ = claim(far));
            }
        }
    }
    let mut clusters = vec![Vec::new(); signs.len()];
    for (sign, &(at, _)) in signs.iter().enumerate() {
        clusters[groups.find_mut(sign)].push(at);
    }
    clusters.retain(|cluster| !cluster.is_empty());
    clusters
}
