//! Collects hosts and edges in any order, and freezes them into a [`Topology`].

use super::{Adjacency, HostId, HostTraits, Names, Topology};

type Edge = (HostId, HostId, f64);

/// A topology in the making.
#[derive(Debug, Default)]
pub struct TopologyBuilder {
    names: Names,
    traits: Vec<HostTraits>,
    edges: Vec<Edge>,
}

impl TopologyBuilder {
    /// The host that goes by `name`, added if it is new. Hosts are numbered as they first appear.
    pub fn host(&mut self, name: &str) -> HostId {
        let host = self.names.find_or_add(name);
        self.traits.resize(self.names.len(), HostTraits::default());
        host
    }

    pub fn set_traits(&mut self, host: HostId, traits: HostTraits) {
        self.traits[host as usize] = traits;
    }

    /// Adds an edge whose `probability` is from 0 to 1. A self-loop is dropped, and a repeated
    /// edge keeps its highest probability.
    pub fn edge(&mut self, source: HostId, target: HostId, probability: f64) {
        if source != target {
            self.edges.push((source, target, probability));
        }
    }

    pub fn build(self, directed: bool) -> Topology {
        let Self { names, traits, mut edges } = self;
        let reversed = |&(source, target, probability): &Edge| (target, source, probability);
        if !directed {
            let mirror: Vec<Edge> = edges.iter().map(reversed).collect();
            edges.extend(mirror);
        }
        let outgoing = adjacency(&mut edges, names.len());
        let mut least_escape = vec![1.0; names.len()];
        for &(_, target, probability) in &edges {
            least_escape[target as usize] *= 1.0 - probability;
        }
        let incoming = directed.then(|| {
            edges.iter_mut().for_each(|edge| *edge = reversed(edge));
            adjacency(&mut edges, names.len())
        });
        let total_entry_weight = traits.iter().map(|host| host.entry_weight).sum();
        Topology { names, traits, total_entry_weight, outgoing, incoming, least_escape }
    }
}

fn adjacency(edges: &mut Vec<Edge>, hosts: usize) -> Adjacency {
    edges.sort_unstable_by(|a, b| (a.0, a.1).cmp(&(b.0, b.1)).then(b.2.total_cmp(&a.2)));
    edges.dedup_by_key(|edge| (edge.0, edge.1));
    let mut adjacency = Adjacency::from_sorted_edges(edges).expect("edges are sorted and distinct");
    // `from_sorted_edges` stops at the last host that has an edge.
    while adjacency.node_count() < hosts {
        adjacency.add_node(());
    }
    adjacency
}
