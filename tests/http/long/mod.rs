//! Runs that take long, or that need `strace`, `prlimit` or `schemathesis`.

mod crashes;
mod disk;
mod pressure;
mod schema;

/// An edge table: a square grid of hosts called `ROW-COLUMN`.
pub fn grid(side: usize) -> String {
    let mut table = "source,target,probability\n".to_owned();
    for (line, step) in (0..side).flat_map(|line| (1..side).map(move |step| (line, step))) {
        let last = step - 1;
        table += &format!("{line}-{last},{line}-{step},0.3\n{last}-{line},{step}-{line},0.3\n");
    }
    table
}
