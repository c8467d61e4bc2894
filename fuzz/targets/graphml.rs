//! GraphML.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| check(input));

fn check(input: &[u8]) {
    if let [choice, rest @ ..] = input {
        wormtrace_fuzz::topology(*choice, &[b"<graphml>", rest].concat());
    }
}
