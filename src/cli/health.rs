//! `wormtrace health`: a health check for images that have no `curl`.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use super::Outcome;
use super::process::{Listen, local_client};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    listen: Listen,
}

pub fn run(args: Args) -> Outcome {
    let mut address = args.listen.address;
    if address.ip().is_unspecified() {
        address.set_ip(match address {
            SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
            SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
        });
    }
    let url = format!("http://{address}/readyz");
    let answer = local_client(Duration::from_secs(3)).get(&url).call();
    answer.map(drop).map_err(|error| format!("{url}: {error}").into())
}
