//! Keeps the alerts that are about the worm: most of a real feed is not.

use clap::ValueEnum;

use crate::formats::options::items;
use crate::formats::records::Value;
use crate::formats::{ReportOptions, Result, Severity};

/// What a sensor means by a severity that is a number.
pub type Scale = fn(u32) -> Option<Severity>;

pub struct Filter {
    wanted: Vec<String>,
    unwanted: Vec<String>,
    least_severity: Option<Severity>,
}

impl Filter {
    pub fn new(options: &ReportOptions) -> Self {
        let texts =
            |list: &Option<String>| items(list.as_deref(), '|').map(str::to_lowercase).collect();
        Self {
            wanted: texts(&options.signature),
            unwanted: texts(&options.exclude_signature),
            least_severity: options.severity,
        }
    }

    /// Why an alert is left out, if it is.
    #[inline]
    pub fn objection(
        &self,
        signature: Option<&str>,
        severity: Value,
        scale: Scale,
    ) -> Result<Option<&'static str>> {
        if !self.wanted.is_empty() || !self.unwanted.is_empty() {
            let signature = signature.unwrap_or_default().to_lowercase();
            let contains = |texts: &[String]| texts.iter().any(|text| signature.contains(text));
            if !self.wanted.is_empty() && !contains(&self.wanted) {
                return Ok(Some("the rule's name does not contain `signature`"));
            }
            if contains(&self.unwanted) {
                return Ok(Some("the rule's name contains `exclude_signature`"));
            }
        }
        let Some(least) = self.least_severity else {
            return Ok(None);
        };
        Ok(match severity.optional(|severity| rate(severity, scale))? {
            None => Some("no severity to hold against `severity`"),
            Some(severity) => (severity < least).then_some("less severe than `severity`"),
        })
    }
}

fn rate(severity: Value, scale: Scale) -> Result<Severity> {
    const EXPECTED: &str =
        "info, low, medium, high or critical, or a number that `format` explains";
    let severity = severity.first();
    let rated = match severity.integer() {
        Some(number) => scale(number),
        None => Severity::from_str(&severity.text(EXPECTED)?, true).ok(),
    };
    rated.ok_or_else(|| severity.unexpected(EXPECTED))
}
