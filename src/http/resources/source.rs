//! `/source`: where the worm came in.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::answers::SourceAnswer;
use crate::http::extract::{Asked, AtQuery, IncidentQuery, Limit, Query, TopologyPath};
use crate::http::table::FormatQuery;
use crate::http::{App, Problem};
use crate::service::Method;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SourceQuery {
    #[param(inline)]
    method: Option<Method>,
    /// The most candidates to list.
    #[param(value_type = Option<usize>, default = 10, maximum = 100_000)]
    limit: Option<Limit>,
}

/// Find the source
#[utoipa::path(
    get, path = "/v1/topologies/{name}/source", tag = "answers", operation_id = "get_source",
    params(TopologyPath, IncidentQuery, AtQuery, SourceQuery, FormatQuery),
    responses((status = OK, description = "The likeliest sources", content(
        (SourceAnswer = "application/json", example = json!({})),
        (String = "text/csv", example = json!("")),
    )))
)]
pub async fn get(
    State(app): State<Arc<App>>,
    Query(SourceQuery { method, limit }): Query<SourceQuery>,
    Query(format): Query<FormatQuery>,
    Asked(subject): Asked,
) -> Result<Response, Problem> {
    let limit = Limit::or(limit, 10);
    let ranking =
        app.service.pool().rank(&subject.incident, method.unwrap_or_default(), limit).await?;
    Ok(format.render(&SourceAnswer::new(&subject, &ranking, limit)))
}
