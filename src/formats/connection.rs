//! Which end of a connection opened it, where a record gives only the ports.

/// Services that worms use, and those above 1023 that a client's port could be mistaken for.
const SERVICES: [u16; 30] = [
    21, 22, 23, 25, 53, 80, 88, 135, 139, 389, 443, 445, 1433, 1521, 2049, 2375, 3268, 3306, 3389,
    4444, 5432, 5555, 5900, 5985, 5986, 6379, 8080, 8443, 9200, 27017,
];

/// Whether a packet between these ports most likely goes from a server back to its client.
pub(super) fn is_reply(source_port: Option<u16>, destination_port: Option<u16>) -> bool {
    // The lower a port's rank, the more it looks like a server's.
    let rank = |port: Option<u16>| match port {
        Some(port) if SERVICES.contains(&port) => (0, port),
        Some(port @ 1..32_768) => (1, port),
        None | Some(0) => (2, 0),
        Some(port) => (3, port),
    };
    destination_port.is_some_and(|port| port != 0) && rank(source_port) < rank(destination_port)
}
