//! `/healthz`, `/readyz` and `/metrics`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use serde::Serialize;
use utoipa::ToSchema;

use crate::http::{self, App, Problem};

#[derive(Serialize, ToSchema)]
pub struct Health {
    status: &'static str,
}

/// Check that the process is alive
#[utoipa::path(
    get, path = "/healthz", tag = "operation", operation_id = "check_alive",
    responses((status = OK, description = "It is", body = Health, example = json!({"status": "alive"})))
)]
pub async fn alive() -> Json<Health> {
    Json(Health { status: "alive" })
}

/// Check that the stored topologies are loaded
#[utoipa::path(
    get, path = "/readyz", tag = "operation", operation_id = "check_ready",
    responses((status = OK, description = "They are", body = Health, example = json!({"status": "ready"})))
)]
pub async fn ready(State(app): State<Arc<App>>) -> Result<Json<Health>, Problem> {
    app.service.check_ready()?;
    Ok(Json(Health { status: "ready" }))
}

/// Get the metrics for Prometheus
#[utoipa::path(
    get, path = "/metrics", tag = "operation", operation_id = "get_metrics",
    responses((
        status = OK, description = "OpenMetrics text", body = String,
        content_type = "application/openmetrics-text", example = "wormtrace_topologies 1\n# EOF\n"
    ))
)]
pub async fn metrics(State(app): State<Arc<App>>) -> impl IntoResponse {
    let media_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(header::CONTENT_TYPE, media_type)], http::metrics::render(&app))
}
