//! Every feature through the library, HTTP and the command line, on each shape of network.

use std::sync::Arc;

use wormtrace::correction::Correction;
use wormtrace::formats::{Limits, TopologyOptions, read_topology};
use wormtrace::inference::posterior::Question;
use wormtrace::inference::{Cancel, dmp, earliest};
use wormtrace::simulation::{Outbreak, Scenario, Shape};

use crate::client::Incident;
use crate::harness::{Figure, heading, timed};
use crate::networks::Network;
use crate::server::{Server, wormtrace};

/// The questions that can be asked of an incident.
pub const ROUTES: [&str; 10] = [
    "state",
    "state?format=csv",
    "source",
    "source?method=dmp",
    "source?method=earliest",
    "suspects",
    "spread",
    "next-checks",
    "graph/nodes",
    "graph/edges",
];

/// Each feature's name and seconds.
type Times = Vec<(String, f64)>;

/// Every network gets up to about ten times `most_hosts` edges.
pub fn run(most_hosts: usize) {
    let large = |shape| if shape == Shape::Dense { most_hosts / 3 } else { most_hosts };
    let sizes: [(&dyn Fn(Shape) -> usize, usize); 2] = [(&|_| 5_000, 100), (&large, 1_000)];
    for (hosts, reports) in sizes {
        heading(&format!("Features, each once and uncached, on a stream of {reports} reports"));
        let columns = Shape::ALL.map(|shape| {
            let network = Network::made_up(shape, hosts(shape));
            let (outbreak, csv) = (network.outbreak(Scenario::stream(reports), 1), network.csv());
            [library, http, command_line].map(|way| way(&network, &outbreak, &csv)).concat()
        });
        row("", Shape::ALL.map(|shape| format!("{shape:?}")));
        row("hosts", Shape::ALL.map(hosts));
        for (place, (feature, _)) in columns[0].iter().enumerate() {
            row(feature, columns.each_ref().map(|times| Figure::Seconds(times[place].1)));
        }
    }
}

fn row(label: &str, [a, b, c, d]: [impl std::fmt::Display; 4]) {
    println!("  {label:<40} {a:>10} {b:>10} {c:>10} {d:>10}");
}

fn library(network: &Network, outbreak: &Outbreak, csv: &str) -> Times {
    let (topology, model, cancel) = (&network.topology, &outbreak.model, Cancel::default());
    let options = TopologyOptions { directed: Some(topology.is_directed()), ..Default::default() };
    let timeline = outbreak.timeline();
    let (correct, state) =
        timed(|| Correction::new(Arc::clone(topology), model, &timeline).state());
    let question = Question { topology, model, timeline: &timeline, effort: 1, cancel: &cancel };
    let times = [
        ("read_topology", timed(|| read_topology(csv.as_bytes(), &options, &Limits::default())).0),
        ("Correction", correct),
        ("Question::sources", timed(|| question.sources()).0),
        ("Question::outbreak", timed(|| question.outbreak()).0),
        ("Question::next_checks", timed(|| question.next_checks()).0),
        ("dmp::rank", timed(|| dmp::rank(&state, 10, &cancel)).0),
        ("earliest::rank", timed(|| earliest::rank(&timeline, 10)).0),
    ];
    times.map(|(name, seconds)| (format!("library: {name}"), seconds)).into()
}

fn http(network: &Network, Outbreak { model, alerts, .. }: &Outbreak, csv: &str) -> Times {
    let server = Server::start();
    let mut client = server.client();
    let incident = Incident::new("network", "timed");
    let mut times = vec![
        ("HTTP: upload".to_owned(), timed(|| client.upload("network", network, csv)).0),
        (
            "HTTP: model, reports".to_owned(),
            timed(|| client.open(&incident, network, model, alerts)).0,
        ),
    ];
    let middle = alerts[alerts.len() / 2];
    let host = format!("hosts/{}", network.topology.name(middle.host));
    let past = format!("source?at={}", middle.at);
    let named = [("hosts/{host}", host.as_str()), ("source?at=", &past)];
    for (name, route) in ROUTES.map(|route| (route, route)).into_iter().chain(named) {
        times.push((format!("HTTP: /{name}"), timed(|| client.get(&incident, route)).0));
        client.delete(&incident);
        client.open(&incident, network, model, alerts);
    }
    client.call("PUT", &incident.path("model"), "{}");
    times.push((
        "HTTP: /source with no model".to_owned(),
        timed(|| client.get(&incident, "source")).0,
    ));
    times
}

fn command_line(network: &Network, outbreak: &Outbreak, csv: &str) -> Times {
    let directory = tempfile::tempdir().expect("a directory for the files");
    let write = |name, text: &str| std::fs::write(directory.path().join(name), text).expect("room");
    write("network.csv", csv);
    write("reports.ndjson", &network.ndjson(&outbreak.alerts));
    let run = |(command, arguments): (&str, &str)| {
        let mut process = wormtrace(command);
        process.args(arguments.split(' ')).current_dir(&directory);
        process.arg(format!("--directed={}", network.topology.is_directed()));
        let (seconds, output) = timed(|| process.output().expect("the binary starts"));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        (format!("command: {command}"), seconds)
    };
    let evaluate = "network.csv --outbreaks 2 --miss-rates 0.2";
    [("locate", "network.csv reports.ndjson"), ("evaluate", evaluate)].map(run).into()
}
