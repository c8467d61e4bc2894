//! Keeps the alerts that are about the worm: most of a real feed is not.

use std::cell::Cell;

use clap::ValueEnum;

use crate::formats::options::items;
use crate::formats::records::Value;
use crate::formats::{ReportOptions, Result, Severity};

/// What a sensor means by a severity that is a number.
pub(super) type Scale = fn(u32) -> Option<Severity>;

pub(super) struct Filter {
    wanted: Vec<String>,
    unwanted: Vec<String>,
    least_severity: Option<Severity>,
    /// The alerts that `unwanted` let pass for want of a name.
    nameless: Cell<u64>,
}

impl Filter {
    pub(super) fn new(options: &ReportOptions) -> Self {
        let texts =
            |list: &Option<String>| items(list.as_deref(), '|').map(str::to_lowercase).collect();
        Self {
            wanted: texts(&options.signature),
            unwanted: texts(&options.exclude_signature),
            least_severity: options.severity,
            nameless: Cell::new(0),
        }
    }

    /// Why an alert is left out, if it is.
    #[inline]
    pub(super) fn objection(
        &self,
        signature: Option<&str>,
        severity: Value,
        scale: Scale,
    ) -> Result<Option<&'static str>> {
        if (!self.wanted.is_empty() || !self.unwanted.is_empty())
            && let Some(reason) = self.objection_to_name(signature)
        {
            return Ok(Some(reason));
        }
        let Some(least) = self.least_severity else {
            return Ok(None);
        };
        Ok(match severity.optional(|severity| rate(severity, scale))? {
            None => Some("no severity to hold against `severity`"),
            Some(severity) => (severity < least).then_some("less severe than `severity`"),
        })
    }

    fn objection_to_name(&self, signature: Option<&str>) -> Option<&'static str> {
        let Some(signature) = signature.map(str::to_lowercase) else {
            self.nameless.update(|count| count + u64::from(self.wanted.is_empty()));
            return (!self.wanted.is_empty()).then_some(
                "no rule name to hold against `signature`; `signature_field` names its field",
            );
        };
        let contains = |texts: &[String]| texts.iter().any(|text| signature.contains(text));
        if !self.wanted.is_empty() && !contains(&self.wanted) {
            return Some("the rule's name does not contain `signature`");
        }
        contains(&self.unwanted).then_some("the rule's name contains `exclude_signature`")
    }

    pub(super) fn note(&self) -> Option<String> {
        let nameless = self.nameless.get();
        (nameless > 0).then(|| {
            format!(
                "{nameless} alerts have no rule name, so `exclude_signature` passed them; \
                 `signature_field` names its field"
            )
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
