//! `wormtrace demo`: a made-up company and a stealthy outbreak, fed to the service over HTTP.

use std::thread::sleep;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::Outcome;
use super::process::{Listen, LogFormat, Server, local_client, start_log};
use super::terminal::percent;
use crate::evidence::Tick;
use crate::http::{self, Access};
use crate::service::{self, Service};
use crate::simulation::{Infection, Outbreak, Scenario, Shape, Simulator};
use crate::topology::{HostId, Topology};

const HOSTS: usize = 2000;

/// Picked for its story: no sensor reports the source. Other seeds are as they come.
const SHOWCASE: u64 = 71;

/// The answer is printed after this many alerts, and the rest arrive while the console is open.
const FIRST_ALERTS: usize = 30;
const ALL_ALERTS: usize = 120;
const PAUSE: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    listen: Listen,
    /// Another number gives another company and another outbreak
    #[arg(long, default_value_t = SHOWCASE)]
    seed: u64,
}

struct Demo {
    seed: u64,
    origin: String,
    client: ureq::Agent,
    topology: Topology,
    outbreak: Outbreak,
    /// The time of tick 0. A tick is a minute.
    start: Timestamp,
}

pub fn run(args: Args) -> Outcome {
    if !args.listen.is_loopback() {
        return Err("the demo has no token, so it listens on loopback only".into());
    }
    start_log(LogFormat::Text, "warn");
    let server = Server::bind(&args.listen, http::Limits::default())?;
    let topology = Shape::Company.generate(HOSTS, args.seed);
    let scenario = Scenario { longest: 600, ..Scenario::stealth(ALL_ALERTS) };
    let outbreak = Simulator::new(&topology).outbreak(&scenario, args.seed);
    let demo = Demo {
        seed: args.seed,
        origin: format!("http://{}", server.address),
        client: local_client(Duration::from_secs(120)),
        outbreak: outbreak.ok_or("the outbreak died out; try another --seed")?,
        topology,
        start: Timestamp::from_second(Timestamp::now().as_second() / 86_400 * 86_400)?,
    };
    let service = Service::new(None, service::Limits::default());
    service.load()?;
    server.run(service, Access::default(), move |_| demo.play().map_err(|error| error.to_string()))
}

impl Demo {
    fn play(&self) -> Outcome {
        println!("Listening on {}, with nothing kept on disk\n", self.origin);
        let summary = self.post("", &self.network())?;
        println!(
            "Posted a made-up company: {} hosts, {} edges.",
            summary["hosts"], summary["edges"]
        );

        let asked_at = self.outbreak.alerts[FIRST_ALERTS - 1].at;
        (self.outbreak.alerts[0].at..=asked_at).try_for_each(|tick| self.report(tick))?;
        let alerts = self.outbreak.alerts.partition_point(|alert| alert.at <= asked_at);
        let infected = self.outbreak.infections.partition_point(|case| case.tick <= asked_at);
        println!("A worm has {infected} of them. Sensors that miss half have reported {alerts}.\n");
        self.compare_sources(asked_at)?;
        self.compare_suspects(&self.outbreak.infections[..infected])?;
        self.suggest();

        for tick in asked_at + 1..=self.outbreak.now {
            sleep(PAUSE);
            // The user may have deleted the topology, or stopped the service.
            if self.report(tick).is_err() {
                break;
            }
        }
        Ok(())
    }

    fn compare_sources(&self, now: Tick) -> Outcome {
        let source = self.outbreak.sources[0];
        let truth = self.topology.name(source);
        let answer = self.get("/company/source?limit=5")?;
        println!("Where it came in, with no model given:");
        print_chances(&answer["candidates"], |host| host == truth, "the true source");
        let credible = rows(&answer["credible_set"]["hosts"]);
        let place = if credible.contains(&json!(truth)) { "in" } else { "outside" };
        println!(
            "The true source is {truth}, {place} the 90% set, which holds {}.",
            credible.len()
        );
        println!("The first alert was on {}.", text(&answer["earliest_report"]["host"]));
        if !self.outbreak.alerts.iter().any(|alert| alert.host == source && alert.at <= now) {
            println!("No sensor has reported the source itself.");
        }
        if self.seed == SHOWCASE {
            println!("This outbreak was picked as an example; --seed draws others.");
        }
        println!();
        Ok(())
    }

    fn compare_suspects(&self, infected: &[Infection]) -> Outcome {
        let answer = self.get("/company/suspects?limit=5")?;
        let is_infected =
            |host: &str| infected.iter().any(|case| self.topology.name(case.host) == host);
        println!("Who else has it, with no alert:");
        print_chances(&answer["hosts"], is_infected, "truly infected");
        Ok(())
    }

    fn suggest(&self) {
        let (origin, company) = (&self.origin, self.url("/company"));
        println!("\nThe outbreak goes on, live. Try:");
        println!("  {origin}/#topology=company    the console");
        println!("  {origin}/docs                 every route");
        for question in ["source?limit=3", "suspects?format=csv", "next-checks?limit=3"] {
            println!("  curl '{company}/{question}'");
        }
        println!("Ctrl-C stops the demo.");
    }

    fn network(&self) -> Value {
        let topology = &self.topology;
        let hosts = 0..topology.host_count() as HostId;
        let describe = |host| {
            let traits = topology.traits(host);
            json!({
                "name": topology.name(host),
                "false_negative_rate": traits.false_negative_rate,
                "entry_weight": traits.entry_weight,
            })
        };
        let edges = hosts.clone().flat_map(|host| {
            topology.targets(host).iter().map(move |(target, probability)| {
                let (source, target) = (topology.name(host), topology.name(target));
                json!({"source": source, "target": target, "probability": probability})
            })
        });
        let (hosts, edges): (Value, Value) = (hosts.map(describe).collect(), edges.collect());
        json!({"name": "company", "directed": true, "hosts": hosts, "edges": edges})
    }

    /// Posts what the sensors saw in one tick, which may be nothing.
    fn report(&self, tick: Tick) -> Outcome {
        let alerts = self.outbreak.alerts.iter().filter(|alert| alert.at == tick);
        let hosts: Value = alerts.map(|alert| self.topology.name(alert.host)).collect();
        let time = self.start.checked_add(SignedDuration::from_mins(tick))?;
        self.post("/company/detections", &json!({"time": time, "hosts": hosts})).map(drop)
    }

    fn post(&self, path: &str, body: &Value) -> Outcome<Value> {
        let answer = self.client.post(self.url(path)).send(body.to_string())?;
        Ok(serde_json::from_reader(answer.into_body().into_reader())?)
    }

    fn get(&self, path: &str) -> Outcome<Value> {
        let answer = self.client.get(self.url(path)).call()?;
        Ok(serde_json::from_reader(answer.into_body().into_reader())?)
    }

    fn url(&self, path: &str) -> String {
        format!("{}/v1/topologies{path}", self.origin)
    }
}

fn print_chances(hosts: &Value, is_right: impl Fn(&str) -> bool, truth: &str) {
    for row in rows(hosts) {
        let (host, chance) = (text(&row["host"]), row["probability"].as_f64().unwrap_or_default());
        let mark = if is_right(host) { format!("  <- {truth}") } else { String::new() };
        println!("  {host:24} {:>4}{mark}", percent(chance));
    }
}

fn rows(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

fn text(string: &Value) -> &str {
    string.as_str().unwrap_or_default()
}
