//! `wormtrace locate`: the service's answer from files, with no server.

pub(super) mod files;
mod page;

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use super::Outcome;
use crate::answers::{SourceAnswer, SuspectsAnswer};
use crate::evidence::Model;
use crate::formats::{Limits, ReportFormat, ReportOptions, TopologyFormat, TopologyOptions};
use crate::service::{Effort, Incident, Method, Service, Subject};

use page::Page;

#[derive(clap::Args)]
pub struct Args {
    /// The network: an edge table, a graph file or a flow log, plain or compressed
    topology: PathBuf,
    /// Reports or alerts, each file in any format; `-` is standard input
    #[arg(required = true)]
    reports: Vec<PathBuf>,
    /// How to rank the sources
    #[arg(long, value_enum, default_value_t)]
    method: Method,
    /// Multiplies the work that the posterior may do
    #[arg(long, value_name = "N", default_value = "1")]
    effort: Effort,
    /// The most hosts to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    /// Print the answer of `GET /source`
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    topology_options: TopologyOptions,
    #[command(flatten)]
    report_options: ReportOptions,
    #[command(flatten)]
    model: Model,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(args: Args) -> Outcome {
    let subject =
        Subject { name: "default".into(), revision: 1, incident: Arc::new(read_incident(&args)?) };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let text = runtime.block_on(answer(&subject, &args))?;
    match io::stdout().write_all(text.as_bytes()) {
        // Whoever reads only the head has all that they want.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

async fn answer(subject: &Subject, args: &Args) -> Result<String, Box<dyn Error>> {
    let &Args { method, effort, limit, json, .. } = args;
    let service = Service::new(None, Default::default());
    let ranking = service.pool().rank(&subject.incident, method, effort, limit).await?;
    let sources = SourceAnswer::new(subject, &ranking, limit);
    if json {
        return Ok(serde_json::to_string_pretty(&sources)? + "\n");
    }
    let outbreak = match method {
        Method::Posterior => Some(service.pool().outbreak(&subject.incident, effort).await?),
        Method::Dmp | Method::Earliest => None,
    };
    let suspects = outbreak.map(|outbreak| SuspectsAnswer::new(subject, &outbreak, limit));
    Ok(Page { sources, suspects }.to_string())
}

/// Unlike a request, a command has several files, so each is read as what it looks like.
fn read_incident(args: &Args) -> Result<Incident, Box<dyn Error>> {
    args.model.check()?;
    let mut report_options = args.report_options.clone();
    report_options.format.get_or_insert(ReportFormat::Auto);
    let mut topology_options = TopologyOptions {
        timezone: report_options.timezone.clone(),
        date_order: report_options.date_order,
        ..args.topology_options.clone()
    };
    topology_options.format.get_or_insert(TopologyFormat::Auto);

    let topology = files::topology(&args.topology, &topology_options, &args.limits)?;
    let mut incident = Incident::new(Arc::new(topology));
    incident.set_model(args.model.clone())?;
    for path in &args.reports {
        files::add_reports(path, &report_options, &args.limits, &mut incident)?;
    }
    Ok(incident)
}
