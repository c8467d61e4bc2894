//! `/state`: the paper's corrected state.

use std::sync::Arc;

use axum::extract::State;
use axum::response::Response;
use serde::Deserialize;
use utoipa::IntoParams;

use crate::answers::StateAnswer;
use crate::http::extract::{Asked, AtQuery, IncidentQuery, Limit, Query, TopologyPath};
use crate::http::table::FormatQuery;
use crate::http::{App, Problem};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PageQuery {
    /// The most hosts to list.
    #[param(value_type = Option<usize>, default = 1000, maximum = 100_000)]
    limit: Option<Limit>,
    /// How many hosts to skip: the `next_offset` of the page before.
    offset: Option<usize>,
}

/// Get the corrected state
///
/// The hosts that were reported, and those that the paper's equations 1 and 2 infer from them.
#[utoipa::path(
    get, path = "/v1/topologies/{name}/state", tag = "answers", operation_id = "get_state",
    params(TopologyPath, IncidentQuery, AtQuery, PageQuery, FormatQuery),
    responses((status = OK, description = "One page of the state", content(
        (StateAnswer = "application/json", example = json!({})),
        (String = "text/csv", example = json!("host,status,tick,time,probability,confirmed\r\n\"dc1\",\"inferred\",12,,0.86,false\r\n")),
    )))
)]
pub async fn get(
    State(app): State<Arc<App>>,
    Query(PageQuery { limit, offset }): Query<PageQuery>,
    Query(format): Query<FormatQuery>,
    Asked(subject): Asked,
) -> Result<Response, Problem> {
    let (offset, limit) = (offset.unwrap_or(0), Limit::or(limit, 1000));
    let answer = move || {
        format.render(&StateAnswer::new(&subject, &subject.incident.state(), offset, limit))
    };
    Ok(app.service.pool().scan(answer).await?)
}
