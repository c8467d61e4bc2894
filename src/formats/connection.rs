//! What a record shows of a connection: which end opened it, and whether it was let through.

use super::Result;
use super::records::Value;

/// Services that worms use, and those above 1023 that a client's port could be mistaken for.
const SERVICES: [u16; 30] = [
    21, 22, 23, 25, 53, 80, 88, 135, 139, 389, 443, 445, 1433, 1521, 2049, 2375, 3268, 3306, 3389,
    4444, 5432, 5555, 5900, 5985, 5986, 6379, 8080, 8443, 9200, 27017,
];

/// Whether a packet between these ports most likely goes from a server back to its client.
pub(super) fn is_reply(source_port: Value, destination_port: Value) -> Result<bool> {
    let port = |port: Value| port.first().optional(Value::port);
    let (source_port, destination_port) = (port(source_port)?, port(destination_port)?);
    // The lower a port's rank, the more it looks like a server's.
    let rank = |port: Option<u16>| match port {
        Some(port) if SERVICES.contains(&port) => (0, port),
        Some(port @ 1..32_768) => (1, port),
        None | Some(0) => (2, 0),
        Some(port) => (3, port),
    };
    Ok(destination_port.is_some_and(|port| port != 0) && rank(source_port) < rank(destination_port))
}

/// Whether a firewall's `action` is one of the many words for stopping a connection.
#[inline]
pub(super) fn is_denied(action: Value) -> bool {
    const STEMS: [&str; 8] =
        ["deny", "denied", "drop", "block", "reject", "reset", "refuse", "discard"];
    action.is_present() && STEMS.iter().any(|stem| action.starts_with(stem))
}
