//! Maps the names of hosts to their numbers and back.

use compact_str::CompactString;
use foldhash::HashMap;

use super::HostId;

/// The names of a topology's hosts.
#[derive(Debug, Default)]
pub struct Names {
    names: Vec<CompactString>,
    hosts: HashMap<CompactString, HostId>,
}

impl Names {
    pub(super) fn len(&self) -> usize {
        self.names.len()
    }

    pub(super) fn name(&self, host: HostId) -> &str {
        &self.names[host as usize]
    }

    pub(super) fn find(&self, name: &str) -> Option<HostId> {
        self.hosts.get(name).copied()
    }

    pub(super) fn find_or_add(&mut self, name: &str) -> HostId {
        self.find(name).unwrap_or_else(|| {
            let host = self.names.len() as HostId;
            self.names.push(name.into());
            self.hosts.insert(name.into(), host);
            host
        })
    }
}
