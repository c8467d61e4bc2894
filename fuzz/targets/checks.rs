//! What must hold for any input, beyond that nothing panics or hangs.

use std::io::{self, Read};

use wormtrace::formats::{Limits, read_reports, read_topology};
use wormtrace::topology::Topology;

/// The first byte of an input picks from these.
const TOPOLOGY_OPTIONS: [&str; 4] = [
    "format=auto",
    "probability_field=3",
    "format=zeek&inside=any&ports=445",
    "aliases=a=b&proxies=c",
];
const REPORT_OPTIONS: [&str; 4] = [
    "format=auto",
    "",
    "host_field=a.b&time_field=t",
    "format=auto&severity=low&signature=a&blame=both",
];

/// Low enough for a fuzzer to reach.
fn limits() -> Limits {
    Limits {
        record_bytes: 600,
        nesting: 6,
        name_bytes: 40,
        hosts: 30,
        edges: 30,
        ..Limits::default()
    }
}

/// Whatever is read is a sound topology, which the store brings back the same.
pub fn topology(choice: u8, file: &[u8]) {
    let options = serde_urlencoded::from_str(TOPOLOGY_OPTIONS[usize::from(choice % 4)]).unwrap();
    if let Ok(loaded) = read_topology(Trickle::new(choice, file), &options, &limits()) {
        let summary = loaded.summary;
        assert_eq!(summary.records, summary.kept + summary.ignored_count() + summary.rejected);
        let topology = loaded.topology;
        for host in 0..topology.host_count() as u32 {
            assert_eq!(topology.find(topology.name(host)), Some(host));
            assert!(!topology.name(host).contains(char::is_control));
        }
        round_trip(&topology);
    }
}

pub fn round_trip(topology: &Topology) {
    let stored = |topology: &Topology| {
        let mut bytes = Vec::new();
        topology.write_to(&mut bytes).unwrap();
        bytes
    };
    let bytes = stored(topology);
    assert_eq!(stored(&Topology::read_from(&*bytes).unwrap()), bytes);
}

/// A stream gives the same reports and rejections wherever its chunks end.
pub fn reports(choice: u8, body: &[u8]) {
    let options = serde_urlencoded::from_str(REPORT_OPTIONS[usize::from(choice % 4)]).unwrap();
    let read = |input: &mut dyn Read| {
        let mut events = Vec::new();
        let keep = |event| {
            events.push(format!("{event:?}"));
            Ok(())
        };
        let counts = read_reports(input, &options, &limits(), keep).ok().map(|it| it.records);
        (events, counts)
    };
    let (whole, trickled) = (read(&mut &*body), read(&mut Trickle::new(choice, body)));
    // A compressed stream that is damaged breaks off at a place that depends on the buffers.
    if !matches!(body, [0x1f, 0x8b, ..] | [0x28, 0xb5, ..]) {
        assert_eq!(whole, trickled);
    }
}

/// Gives a few bytes for each read.
struct Trickle<'a> {
    bytes: &'a [u8],
    step: u64,
}

impl<'a> Trickle<'a> {
    fn new(choice: u8, bytes: &'a [u8]) -> Self {
        Self { bytes, step: u64::from(choice / 4) + 1 }
    }
}

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.bytes).take(self.step).read(buffer)
    }
}
