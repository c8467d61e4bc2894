//! The benchmark. Machines are noisy, so each target is a ratio of two figures from one run.

mod client;
mod correction;
mod dmp;
mod features;
mod harness;
mod loading;
mod networks;
mod readers;
mod scaling;
mod server;
mod soak;
mod throughput;

use std::cell::LazyCell;

use clap::{Parser, ValueEnum};
use wormtrace::simulation::Shape;

use crate::networks::Network;

#[derive(Parser)]
#[command(name = "wormtrace", bin_name = "cargo bench --bench wormtrace --", about = None)]
struct Options {
    /// What to time. By default everything but `soak`
    sections: Vec<Section>,
    /// A network for `correction` and `dmp`, in place of the made-up ones
    #[arg(long = "network", value_name = "PATH[:SPREAD_RATE]", value_parser = Network::read)]
    networks: Vec<Network>,
    /// The size of the large networks
    #[arg(long, default_value_t = 1_000_000, value_parser = clap::value_parser!(u32).range(10_000..))]
    hosts: u32,
    /// The length of `soak`
    #[arg(long, default_value_t = 10.0)]
    minutes: f64,
    /// Cargo passes this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    /// The paper's traversals and the incremental correction
    Correction,
    /// Tuned and plain message passing
    Dmp,
    /// Every feature, through the library, HTTP and the command line
    Features,
    /// Answers on larger networks and outbreaks
    Scaling,
    /// Durable reports and cached answers
    Throughput,
    /// Loading and restarting with a large network, and its memory
    Loading,
    /// Each reader of files, beside its bare library
    Readers,
    /// A long mixed load
    Soak,
}

fn main() {
    let Options { mut sections, mut networks, hosts, minutes, .. } = Options::parse();
    if sections.is_empty() {
        sections.extend(Section::value_variants().iter().filter(|&&all| all != Section::Soak));
    }
    if networks.is_empty() {
        networks.extend(Shape::ALL.map(|shape| Network::made_up(shape, 5_000)));
    }
    let company = LazyCell::new(|| Network::made_up(Shape::Company, hosts as usize));
    for section in sections {
        match section {
            Section::Correction => correction::run(&networks),
            Section::Dmp => dmp::run(&networks),
            Section::Features => features::run(hosts as usize),
            Section::Scaling => scaling::run(&company),
            Section::Throughput => throughput::run(&company),
            Section::Loading => loading::run(&company),
            Section::Readers => readers::run(),
            Section::Soak => soak::run(minutes),
        }
    }
}
