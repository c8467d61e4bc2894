//! The questions that can be asked of an incident, and the inference that answers each.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Error, Incident, Pool, View};
use crate::evidence::{Name, When};
use crate::inference::{dmp, earliest};

/// The incident that a question is about, as it stood at one revision.
#[derive(Clone, Debug)]
pub struct Subject {
    pub name: Name,
    pub revision: u64,
    pub incident: Arc<Incident>,
}

/// A way to rank the sources.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// The paper's method: message passing on the corrected state.
    #[default]
    Dmp,
    /// Blames the first report.
    Earliest,
}

/// What a [`Method`] found.
#[derive(Debug)]
pub enum Ranking {
    Dmp(Arc<dmp::Ranking>),
    Earliest(Vec<earliest::Candidate>),
}

impl Pool {
    /// The incident called `name`, or what was known of it `at` an earlier moment.
    pub async fn subject(
        &self,
        view: &View,
        name: Name,
        at: Option<When>,
    ) -> Result<Subject, Error> {
        let mut incident = view.incident(&name);
        let moment = at.map(|at| incident.moment_of(at)).transpose();
        let moment = moment.map_err(|misfit| Error::InvalidQuestion(format!("at: {misfit}")))?;
        if let Some(moment) = moment.filter(|&at| Some(at) < incident.timeline().present()) {
            incident = self.scan(move || Arc::new(incident.until(moment))).await?;
        }
        Ok(Subject { name, revision: view.revision, incident })
    }

    /// At least the `limit` likeliest sources.
    pub async fn rank(
        &self,
        incident: &Arc<Incident>,
        method: Method,
        limit: usize,
    ) -> Result<Ranking, Error> {
        Ok(match method {
            Method::Dmp => Ranking::Dmp(
                self.infer(incident, limit, move |incident, cancel| {
                    dmp::rank(&incident.state(), limit, cancel)
                })
                .await?,
            ),
            Method::Earliest => {
                let incident = incident.clone();
                Ranking::Earliest(
                    self.scan(move || earliest::rank(incident.timeline(), limit)).await?,
                )
            }
        })
    }
}
