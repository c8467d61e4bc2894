//! The stored form of a topology.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(bytes));

fn check(bytes: &[u8]) {
    if let Ok(topology) = wormtrace::topology::Topology::read_from(bytes) {
        wormtrace_fuzz::round_trip(&topology);
    }
}
