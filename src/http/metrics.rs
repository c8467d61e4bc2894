//! Prometheus metrics. Every label has few values: a route is its pattern, never its path.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::middleware::Next;
use axum::response::Response;
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::App;

const METHODS: [&str; 6] = ["GET", "POST", "PUT", "DELETE", "HEAD", "OPTIONS"];

#[derive(Debug)]
pub struct Metrics {
    requests: Family<Exchange, Histogram>,
    pub accepted: Counter,
    pub duplicates: Counter,
    pub ignored: Counter,
    pub rejected: Counter,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Exchange {
    method: &'static str,
    route: String,
    status: u16,
}

impl Default for Metrics {
    fn default() -> Self {
        let (accepted, duplicates, ignored, rejected) = Default::default();
        let histogram: fn() -> _ = || Histogram::new(exponential_buckets(0.000_25, 4.0, 9));
        let requests = Family::new_with_constructor(histogram);
        Self { requests, accepted, duplicates, ignored, rejected }
    }
}

/// Times a request until its answer begins.
pub async fn measure(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let started = Instant::now();
    let method = METHODS.into_iter().find(|&known| request.method() == known).unwrap_or("other");
    let route = request.extensions().get().map_or("other", MatchedPath::as_str).to_owned();
    let response = next.run(request).await;
    let exchange = Exchange { method, route, status: response.status().as_u16() };
    app.metrics.requests.get_or_create(&exchange).observe(started.elapsed().as_secs_f64());
    response
}

/// Every metric as it stands, in the OpenMetrics text format.
pub fn render(app: &App) -> String {
    let Metrics { requests, accepted, duplicates, ignored, rejected } = &app.metrics;
    let pool = app.service.pool();
    let topologies = app.service.list();
    let views = || topologies.iter().filter_map(|(_, view)| view.as_ref().ok());
    let incidents = || views().flat_map(|view| view.incidents.values());
    let reports = incidents().map(|incident| incident.ledger().report_count()).sum();
    let streams = usize::from(app.limits.max_streams) - app.streams.available_permits();

    let mut registry = Registry::with_prefix("wormtrace");
    registry.register("request_duration_seconds", "Time until the answer begins", requests.clone());
    registry.register("inferences", "Inferences started", ConstCounter::new(pool.started()));
    for (name, help, counter) in [
        ("reports_accepted", "New reports stored", accepted),
        ("reports_duplicate", "Reports that were known already", duplicates),
        ("reports_ignored", "Records that were filtered out, or no alert", ignored),
        ("reports_rejected", "Records that could not be used", rejected),
    ] {
        registry.register(name, help, counter.clone());
    }
    for (name, help, value) in [
        ("topologies", "Topologies in service", views().count()),
        (
            "topologies_out_of_service",
            "Files that did not load",
            topologies.len() - views().count(),
        ),
        ("incidents", "Incidents on all topologies", incidents().count()),
        ("reports_held", "Reports in all incidents", reports),
        ("inferences_busy", "Inferences running or waiting", pool.busy()),
        ("streams_open", "Uploads, report streams and event streams", streams),
    ] {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    let mut page = String::new();
    text::encode(&mut page, &registry).expect("a string takes any text");
    page
}
