//! Times work, and prints each result beside the baseline of the same run.

use std::fmt;
use std::hint::black_box;
use std::time::{Duration, Instant};

/// Quick work is repeated for about this long.
const PATIENCE: Duration = Duration::from_millis(400);

/// The seconds that `work` takes once, and its result.
pub fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed().as_secs_f64(), result)
}

/// The least seconds that `work` takes in at least `runs` runs, since noise only ever adds.
pub fn best_of<T>(runs: usize, mut work: impl FnMut() -> T) -> f64 {
    let (start, mut best) = (Instant::now(), f64::INFINITY);
    for run in 0.. {
        if run >= runs && start.elapsed() > PATIENCE {
            break;
        }
        best = best.min(timed(&mut work).0);
    }
    best
}

/// A measured quantity.
#[derive(Clone, Copy)]
pub enum Figure {
    Seconds(f64),
    PerSecond(f64),
    Bytes(f64),
}

impl Figure {
    fn value(self) -> f64 {
        let (Self::Seconds(value) | Self::PerSecond(value) | Self::Bytes(value)) = self;
        value
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (value, units) = match *self {
            Self::Seconds(seconds) => (seconds * 1e6, ["µs", "ms", "s"]),
            Self::PerSecond(rate) => (rate, ["/s", "k/s", "M/s"]),
            Self::Bytes(bytes) => (bytes, ["B", "kB", "MB"]),
        };
        let scale = usize::from(value >= 1e3) + usize::from(value >= 1e6);
        formatter.pad(&format!("{} {}", rounded(value / 1e3f64.powi(scale as i32)), units[scale]))
    }
}

/// What the ratio of a figure to its baseline should be.
#[derive(Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
    None,
}

pub fn heading(title: &str) {
    println!("\n{title}");
}

/// Prints a figure that has no baseline.
pub fn show(label: &str, figure: Figure) {
    println!("  {label:<66} {figure:>10}");
}

/// Prints a figure, its baseline, their ratio, and whether that meets the target.
pub fn compare(label: &str, figure: Figure, baseline: Figure, target: Target) {
    let ratio = figure.value() / baseline.value();
    let verdict = |met| if met { "met" } else { "MISSED" };
    let target = match target {
        Target::AtMost(most) => format!("  at most {most}: {}", verdict(ratio <= most)),
        Target::AtLeast(least) => format!("  at least {least}: {}", verdict(ratio >= least)),
        Target::None => String::new(),
    };
    println!("  {label:<66} {figure:>10} / {baseline:>10} = {:>6}{target}", rounded(ratio));
}

/// Three significant digits.
fn rounded(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{value:.decimals$}")
}
