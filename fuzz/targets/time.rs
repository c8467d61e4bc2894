//! Times, which must read back the same once they are printed.

#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| check(text));

fn check(text: &str) {
    if let Ok(time) = wormtrace::formats::parse_time(text) {
        assert_eq!(wormtrace::formats::parse_time(&time.to_string()).unwrap(), time);
    }
}
