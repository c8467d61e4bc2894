//! The log of what was said about each incident, one JSON row for each change.

use std::sync::Arc;

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::{StoreError, checksum, to_json, verified};
use crate::evidence::{Model, Name, Report};

pub(super) const SCHEMA: &str = "CREATE TABLE log (
    id INTEGER PRIMARY KEY, incident TEXT NOT NULL, checksum INTEGER NOT NULL, body BLOB NOT NULL)";

/// One change to one incident.
#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub revision: u64,
    pub incident: Name,
    pub fact: Fact,
}

/// What an [`Entry`] changes.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fact {
    Model(Model),
    Reports(Vec<Arc<Report>>),
    Retracted(Vec<Arc<Report>>),
    /// The incident's earlier entries are erased. This one stays, to hold the revision.
    Deleted,
}

pub(super) fn append(connection: &Connection, entry: &Entry) -> Result<(), StoreError> {
    let incident = entry.incident.as_str();
    if matches!(entry.fact, Fact::Deleted) {
        connection.execute("DELETE FROM log WHERE incident = ?", [incident])?;
    }
    let body = to_json(entry);
    connection
        .prepare_cached("INSERT INTO log (incident, checksum, body) VALUES (?, ?, ?)")?
        .execute((incident, checksum(&body), &body))?;
    Ok(())
}

pub(super) fn read(connection: &Connection) -> Result<Vec<Entry>, StoreError> {
    connection
        .prepare("SELECT body, checksum FROM log ORDER BY id")?
        .query_and_then([], |row| {
            serde_json::from_slice(verified(row)?).map_err(StoreError::damaged)
        })?
        .collect()
}
