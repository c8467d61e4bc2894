//! Which host a name means, before and after a topology is stored.

use wormtrace::topology::{HostTraits, Match, Role, Topology};

use crate::read::{assert_says, edges, edges_of, topology, try_topology};

const OFFICE: &str = r#"{"directed": true,
    "edges": [{"source": "10.0.0.4", "target": "2001:db8::1", "probability": 0.3}],
    "hosts": [{"name": "DC1", "aliases": ["10.0.0.4"], "entry_weight": 3},
              {"name": "ws-4.east.example"}, {"name": "ws-4.west.example"},
              {"name": "mail.east.example", "false_negative_rate": 1},
              {"name": "10.0.1.0", "role": "scanner"}, "10"]}"#;

fn found<'a>(topology: &'a Topology, name: &str) -> Option<&'a str> {
    topology.find(name).map(|host| topology.name(host))
}

#[test]
fn aliases_letter_case_and_the_spelling_of_addresses_make_no_difference() {
    let office = topology(OFFICE, "").topology;
    for name in [
        "dc1",
        "Dc1",
        r"CORP\DC1$",
        "10.0.0.4",
        "::ffff:10.0.0.4",
        "dc1.east.example.",
        "other (10.9.9.9, 10.0.0.4)",
    ] {
        assert_eq!(found(&office, name), Some("DC1"), "{name}");
    }
    for name in ["2001:0DB8:0000:0000:0000:0000:0000:0001", "[2001:db8::1]"] {
        assert_eq!(found(&office, name), Some("2001:db8::1"));
    }
    assert_eq!(found(&office, "10.0.1.0"), Some("10.0.1.0"));
    assert_eq!(edges_of(&office), ["DC1>2001:db8::1 0.3"]);
}

#[test]
fn a_short_name_matches_a_full_one_only_where_one_fits() {
    let office = topology(OFFICE, "").topology;
    assert_eq!(found(&office, r"EAST\MAIL$"), Some("mail.east.example"));
    assert_eq!(found(&office, "MAIL"), Some("mail.east.example"));
    assert_eq!(office.resolve("ws-4"), Match::Ambiguous(&[1, 2]));
    assert_eq!(office.resolve("ws-4 (10.0.0.4)"), Match::Host(0));
    for stranger in ["mail.west.example", "10.0.0.5", "room (10)"] {
        assert_eq!(office.resolve(stranger), Match::Unknown, "{stranger}");
    }
}

#[test]
fn an_alias_cannot_mean_two_hosts() {
    let file = r#"{"hosts": [{"name": "a", "aliases": ["B"]}, {"name": "b"}], "edges": []}"#;
    assert_says(try_topology(file, "").unwrap_err(), &["\"B\" cannot be an alias of \"a\""]);
}

#[test]
fn a_raw_file_takes_aliases_and_roles_as_options() {
    let table = "source,target\n10.0.0.4,ws\n10.0.9.4,dns.example\n";
    let query = "aliases=dc1=10.0.0.4=10.0.9.4&resolvers=dns&scanners=10.0.0.99";
    assert_eq!(edges(table, query), ["dc1-dns.example 0.1", "dc1-ws 0.1"]);
    let loaded = topology(table, query);
    let role = |name| loaded.topology.traits(loaded.topology.find(name).unwrap()).role;
    assert_eq!(
        ["dns", "10.0.0.99", "ws"].map(role),
        [Some(Role::Resolver), Some(Role::Scanner), None]
    );
    assert_says(
        loaded.summary.notes.join("\n"),
        &["\"10.0.0.99\" of `scanners` is not in the file"],
    );
}

fn stored(topology: &Topology) -> Vec<u8> {
    let mut bytes = Vec::new();
    topology.write_to(&mut bytes).unwrap();
    bytes
}

#[test]
fn a_stored_topology_comes_back_the_same() {
    for query in ["directed=true", "directed=false"] {
        let office = topology(OFFICE, query).topology;
        let again = Topology::read_from(&*stored(&office)).unwrap();
        assert_eq!(edges_of(&again), edges_of(&office));
        for host in 0..office.host_count() as u32 {
            assert_eq!(
                (again.name(host), again.traits(host)),
                (office.name(host), office.traits(host))
            );
            assert_eq!(again.least_escape(host), office.least_escape(host));
        }
        assert_eq!(again.traits(0), HostTraits { entry_weight: 3.0, ..HostTraits::default() });
        assert_eq!((again.find("10.0.0.4"), again.total_entry_weight()), (Some(0), 9.0));
    }
}

#[test]
fn a_stored_topology_that_is_cut_short_is_an_error() {
    let bytes = stored(&topology(OFFICE, "").topology);
    for length in 0..bytes.len() {
        assert!(Topology::read_from(&bytes[..length]).is_err(), "{length}");
    }
}
