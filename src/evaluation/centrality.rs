//! Two classic estimators that blame the centre of the reported hosts. They use neither the ticks
//! nor the edges' probabilities.

use std::cmp::Reverse;

use foldhash::HashMap;

use crate::topology::{HostId, Topology};

/// How near one host is to the reported hosts that it can reach.
#[derive(Clone, Copy, Default)]
struct Nearness {
    reached: usize,
    farthest: usize,
    total: usize,
}

/// Hosts by the hops to the farthest reported host, then by the sum of the hops to all of them.
/// Reaching more of them goes before both. Any host can be a centre, reported or not.
///
/// The best come first, and equals share a group. The first `wanted` hosts are exact.
pub fn jordan_centres(topology: &Topology, reported: &[HostId], wanted: usize) -> Vec<Vec<HostId>> {
    // One breadth-first search runs backwards from all reported hosts at once, with a bit for each.
    let words = reported.len().div_ceil(64);
    let mut heard = vec![0u64; topology.host_count() * words];
    let mut arriving: HashMap<(HostId, usize), u64> = (reported.iter().enumerate())
        .map(|(bit, &host)| ((host, bit / 64), 1 << (bit % 64)))
        .collect();
    let mut nearness: HashMap<HostId, Nearness> = HashMap::default();
    let (mut hops, mut complete) = (0, 0);
    while !arriving.is_empty() {
        for (&(host, word), &news) in &arriving {
            heard[host as usize * words + word] |= news;
            let (near, count) = (nearness.entry(host).or_default(), news.count_ones() as usize);
            near.reached += count;
            near.total += count * hops;
            near.farthest = hops;
            complete += usize::from(near.reached == reported.len());
        }
        if complete >= wanted {
            break;
        }
        for ((host, word), bits) in std::mem::take(&mut arriving) {
            for &infector in topology.infectors(host).hosts {
                let news = bits & !heard[infector as usize * words + word];
                if news != 0 {
                    *arriving.entry((infector, word)).or_default() |= news;
                }
            }
        }
        hops += 1;
    }
    let key = |near: Nearness| (Reverse(near.reached), near.farthest, near.total);
    grouped(nearness.into_iter().map(|(host, near)| (key(near), host)).collect())
}

/// Reported hosts by rumor centrality: the number of orders in which the worm could have covered
/// their breadth-first tree of reported hosts. A larger tree goes before that.
///
/// The best come first, and equals share a group.
pub fn rumor_centres(topology: &Topology, reported: &[HostId]) -> Vec<Vec<HostId>> {
    let places: HashMap<HostId, usize> = reported.iter().copied().zip(0..).collect();
    let among_reported = |&host: &HostId| -> Vec<usize> {
        topology.targets(host).hosts.iter().filter_map(|to| places.get(to).copied()).collect()
    };
    let targets: Vec<Vec<usize>> = reported.iter().map(among_reported).collect();
    let key = |root| {
        // A tree of `n` hosts has `n!` orders, divided by the size of every subtree.
        let sizes = subtree_sizes(&targets, root);
        let log_product: f64 = sizes.iter().map(|&size| f64::from(size).ln()).sum();
        // Rounded, so that equal products tie whatever the order of their factors.
        (Reverse(sizes.len()), (log_product * 1e6).round() as u64)
    };
    grouped(reported.iter().enumerate().map(|(root, &host)| (key(root), host)).collect())
}

fn subtree_sizes(targets: &[Vec<usize>], root: usize) -> Vec<u32> {
    let mut seen = vec![false; targets.len()];
    seen[root] = true;
    // Each host, with its parent's place in this same list.
    let mut tree = vec![(root, 0)];
    let mut parent = 0;
    while let Some(&(host, _)) = tree.get(parent) {
        let unseen = targets[host].iter().filter(|&&to| !std::mem::replace(&mut seen[to], true));
        tree.extend(unseen.map(|&child| (child, parent)));
        parent += 1;
    }
    let mut sizes = vec![1; tree.len()];
    for place in (1..tree.len()).rev() {
        sizes[tree[place].1] += sizes[place];
    }
    sizes
}

fn grouped<Key: Ord>(mut hosts: Vec<(Key, HostId)>) -> Vec<Vec<HostId>> {
    hosts.sort_unstable();
    let groups = hosts.chunk_by(|a, b| a.0 == b.0);
    groups.map(|equals| equals.iter().map(|&(_, host)| host).collect()).collect()
}
