//! Makes one story of where the worm came in and where it went.
//!
//! The two are sampled apart, each in the way that suits it. The sources are the better judge of an
//! entry, so a host's other causes are scaled to share what that leaves.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Belief, Outbreak, Sources};
use crate::topology::HostId;

#[derive(Debug)]
pub struct Picture {
    entries: HashMap<HostId, f64>,
    pub outbreak: Arc<Outbreak>,
}

impl Picture {
    pub fn new(sources: &Sources, outbreak: Arc<Outbreak>) -> Self {
        let entries = sources.candidates.iter().map(|found| (found.host, found.probability));
        Self { entries: entries.collect(), outbreak }
    }

    /// The chance that `host` is an entry point.
    pub fn entry(&self, host: HostId) -> f64 {
        self.entries.get(&host).copied().unwrap_or(0.0)
    }

    /// The outbreak's beliefs, each with the sources' chance of an entry.
    pub fn beliefs(&self) -> impl Iterator<Item = Belief> {
        self.outbreak.hosts.iter().map(|belief| {
            let entry = self.entry(belief.host);
            let probability = belief.probability.max(entry);
            let others =
                belief.infectors.iter().map(|infector| infector.1).sum::<f64>() + belief.off_map;
            let scale =
                (probability - entry) / others.max(belief.probability - belief.entry).max(1e-9);
            let infectors = belief.infectors.iter().map(|&(host, chance)| (host, scale * chance));
            let (infectors, off_map) = (infectors.collect(), scale * belief.off_map);
            Belief { entry, probability, infectors, off_map, ..*belief }
        })
    }
}
