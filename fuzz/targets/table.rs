//! Tables and their headers, through both readers.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| check(input));

fn check(input: &[u8]) {
    if let [choice, file @ ..] = input
        && !file.contains(&b'{')
    {
        wormtrace_fuzz::reports(*choice, file);
        wormtrace_fuzz::topology(*choice, file);
    }
}
