//! Identity: which host a name, an alias or an address means.

use std::borrow::Cow;
use std::fmt::Write;
use std::hash::BuildHasher;
use std::net::IpAddr;

use compact_str::CompactString;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::HostId;

/// What a name means in a topology.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Match<'a> {
    Host(HostId),
    /// A short name that fits each of these hosts.
    Ambiguous(&'a [HostId]),
    Unknown,
}

/// The names of a topology's hosts.
#[derive(Debug, Default)]
pub(super) struct Names {
    /// Each host's name as it was first spelt.
    names: Vec<CompactString>,
    aliases: HashMap<HostId, Vec<CompactString>>,
    /// The hosts by those spellings. It holds no text, so that it stays small enough for the cache.
    by_spelling: HashTable<HostId>,
    hasher: RandomState,
    /// The hosts by the [`identity`] of their aliases, and of names that are spelt otherwise.
    by_identity: HashMap<CompactString, HostId>,
    /// The hosts that have a full name, by its first label.
    by_short_name: HashMap<CompactString, Vec<HostId>>,
}

impl Names {
    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn name(&self, host: HostId) -> &str {
        &self.names[host as usize]
    }

    pub fn aliases(&self, host: HostId) -> &[CompactString] {
        self.aliases.get(&host).map_or(&[], Vec::as_slice)
    }

    /// The host with this very name or alias, however it is spelt.
    #[inline]
    pub fn exact(&self, name: &str) -> Option<HostId> {
        self.spelt(name).or_else(|| match identity(name) {
            Cow::Borrowed(same) => self.by_identity.get(same).copied(),
            Cow::Owned(other) => self.identified(&other),
        })
    }

    #[inline]
    fn spelt(&self, name: &str) -> Option<HostId> {
        self.by_spelling.find(self.hasher.hash_one(name), |&host| self.name(host) == name).copied()
    }

    fn identified(&self, identity: &str) -> Option<HostId> {
        self.spelt(identity).or_else(|| self.by_identity.get(identity).copied())
    }

    pub fn resolve(&self, name: &str) -> Match<'_> {
        if let Some(host) = self.exact(name) {
            return Match::Host(host);
        }
        if let Some((name, mut addresses)) = split_addresses(name) {
            return match self.resolve_short_or_full(name) {
                found @ Match::Host(_) => found,
                unsure => addresses.find_map(|it| self.exact(it)).map_or(unsure, Match::Host),
            };
        }
        self.resolve_short_or_full(name)
    }

    fn resolve_short_or_full(&self, name: &str) -> Match<'_> {
        let name = identity(name);
        let name = match self.identified(&name) {
            Some(host) => return Match::Host(host),
            None => without_domain(&name),
        };
        let host = self.identified(name).or_else(|| self.identified(short_name(name)?));
        match (host, self.by_short_name.get(name).map(Vec::as_slice)) {
            (Some(host), _) | (None, Some(&[host])) => Match::Host(host),
            (None, Some(several)) => Match::Ambiguous(several),
            (None, None) => Match::Unknown,
        }
    }

    pub fn reserve(&mut self, hosts: usize) {
        self.names.reserve(hosts);
        self.by_spelling.reserve(hosts, |&host| self.hasher.hash_one(&*self.names[host as usize]));
    }

    /// Adds a host, even if another goes by that name.
    pub fn add(&mut self, name: &str) -> HostId {
        let host = self.names.len() as HostId;
        self.names.push(name.into());
        let hash = |&host: &HostId| self.hasher.hash_one(&*self.names[host as usize]);
        self.by_spelling.insert_unique(hash(&host), host, hash);
        self.index(host, name);
        host
    }

    pub fn add_alias(&mut self, host: HostId, alias: &str) {
        self.aliases.entry(host).or_default().push(alias.into());
        self.index(host, alias);
    }

    fn index(&mut self, host: HostId, name: &str) {
        let identity = identity(name);
        if let Some(short) = short_name(&identity) {
            let hosts = self.by_short_name.entry(short.into()).or_default();
            if let Err(place) = hosts.binary_search(&host) {
                hosts.insert(place, host);
            }
        }
        if identity != self.name(host) {
            self.by_identity.entry(identity.into()).or_insert(host);
        }
    }
}

/// The one spelling that all spellings of a name or an address share.
pub fn identity(name: &str) -> Cow<'_, str> {
    // An IPv4 address has only one spelling that parses, so it needs no more than this.
    let plain = |byte: u8| byte.is_ascii_graphic() && !byte.is_ascii_uppercase() && byte != b':';
    if name.bytes().all(plain) && !matches!(name.as_bytes(), [.., b'.'] | [.., b'.', b'0']) {
        return name.into();
    }
    let name = name.trim();
    // pandas writes the host 12 as 12.0 in a column that has a gap.
    if let Some(number) = name.strip_suffix(".0").filter(|it| it.parse::<u64>().is_ok()) {
        return number.to_owned().into();
    }
    match name.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().to_string().into(),
        Err(_) => name.trim_end_matches('.').to_lowercase().into(),
    }
}

/// Spells a host that a sensor knows by name and by address as `ws-4 (10.0.0.7, 10.0.1.7)`, which
/// matches a topology that has any of them.
pub fn name_with_addresses(name: &str, addresses: &[IpAddr]) -> CompactString {
    let mut spelt = CompactString::from(name);
    for (place, address) in addresses.iter().enumerate() {
        let before = if place == 0 { " (" } else { ", " };
        let after = if place + 1 == addresses.len() { ")" } else { "" };
        write!(spelt, "{before}{address}{after}").expect("a string takes any text");
    }
    spelt
}

/// Undoes [`name_with_addresses`].
fn split_addresses(name: &str) -> Option<(&str, impl Iterator<Item = &str>)> {
    let (name, addresses) = name.strip_suffix(')')?.rsplit_once(" (")?;
    let addresses = addresses.split(", ");
    addresses.clone().all(|it| it.parse::<IpAddr>().is_ok()).then_some((name, addresses))
}

/// The first label of a full DNS name. Addresses, numbers and mailboxes have none.
fn short_name(name: &str) -> Option<&str> {
    let (label, _) = name.split_once('.')?;
    let is_dns = !name.contains([' ', ':', '@']) && label.contains(char::is_alphabetic);
    is_dns.then_some(label)
}

/// Windows logs call the machine `ws-4` by its account, `CORP\ws-4$`.
fn without_domain(name: &str) -> &str {
    name.rsplit_once('\\').map_or(name, |(_, machine)| machine).trim_end_matches('$')
}
