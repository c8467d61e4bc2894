//! `/backup`: a consistent copy of a topology's file, taken while serving.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;
use tokio_util::io::ReaderStream;

use crate::http::body::blocking;
use crate::http::extract::{Path, TopologyPath};
use crate::http::{App, Problem};
use crate::service::Error;
use crate::store::StoreError;

const MEDIA_TYPE: &str = "application/vnd.sqlite3";
const CHUNK_BYTES: usize = 1 << 18;

/// Download a backup
///
/// The file holds the topology and all its incidents at one revision. To restore it, put it in the
/// data directory as `NAME.db` and start the service.
#[utoipa::path(
    get, path = "/v1/topologies/{name}/backup", tag = "topologies", operation_id = "get_backup",
    params(TopologyPath),
    responses((
        status = OK, description = "An SQLite file", body = String, content_type = MEDIA_TYPE,
        example = "SQLite format 3"
    ))
)]
pub async fn download(
    State(app): State<Arc<App>>,
    Path(TopologyPath { name }): Path<TopologyPath>,
) -> Result<impl IntoResponse, Problem> {
    let view = app.service.view(&name)?;
    let place = app.open_stream()?;
    let write = move || -> Result<_, StoreError> {
        let _place = place;
        let file = app.service.back_up(&view)?;
        Ok((file.metadata()?.len(), file))
    };
    let (length, file) = blocking(write).await?.map_err(Error::from)?;
    let headers = [
        (header::CONTENT_TYPE, MEDIA_TYPE.to_owned()),
        (header::CONTENT_LENGTH, length.to_string()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.db\"")),
    ];
    let chunks = ReaderStream::with_capacity(tokio::fs::File::from_std(file), CHUNK_BYTES);
    Ok((headers, Body::from_stream(chunks)))
}
