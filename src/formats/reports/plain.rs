//! wormtrace's own reports, and any other JSON or table whose fields the user has named.

use super::{Context, chosen_fields, names_its_fields};
use crate::evidence::{Name, Report, Statement, When};
use crate::formats::records::{Field, Fields, Record, Value};
use crate::formats::summary::Outcome;
use crate::formats::{ReadError, ReportOptions, Result};

const FIELDS: &[Field] = &[
    &["time"],
    &["host"],
    &["target"],
    &["signature"],
    &["severity"],
    &["tick"],
    &["hosts"],
    &["status"],
    &["since"],
    &["sensor"],
];

pub fn fields(options: &ReportOptions) -> Fields<'_> {
    let vital: &[&str] =
        if names_its_fields(options) { &[] } else { &["status", "since", "target"] };
    Fields::new(FIELDS, &chosen_fields(options)).watching_unread(vital)
}

#[derive(PartialEq)]
enum Status {
    Detected,
    Clean,
    Infected,
    Contained,
}

pub fn read(record: &Record, context: &Context, reports: &mut Vec<Report>) -> Result<Outcome> {
    let [time, host, target, signature, severity, tick, hosts, status, since, sensor] =
        record.values();
    let Context { options, limits, times, filter } = context;
    let name = |value: Value| value.name(limits).map(Name::from);
    let label = |value: Value| value.label(limits).map(Name::from);
    record.check_spelling()?;

    let when = match (tick.is_present() && options.time_field.is_none(), time.is_present()) {
        (true, false) => When::Tick(tick.tick()?),
        (false, true) => When::Time(time.time(times)?),
        (true, true) => return Err(ReadError::invalid("give `tick` or `time`, not both")),
        (false, false) if options.time_field.is_some() => return Err(time.unexpected("a time")),
        (false, false) => {
            let message = "`tick` or `time` is missing; `time_field` names another field";
            return Err(ReadError::invalid(message));
        }
    };
    let status = read_status(status, options)?;
    let since = match (&status, when) {
        (Status::Infected, When::Tick(_)) => since.optional(Value::tick)?.map(When::Tick),
        (Status::Infected, When::Time(_)) => since.optional(|it| it.time(times))?.map(When::Time),
        _ if since.is_present() && !names_its_fields(options) => {
            return Err(ReadError::invalid("`since` goes with the status `infected` only"));
        }
        _ => None,
    };
    if since.is_some_and(|since| since.moment() > when.moment()) {
        return Err(ReadError::invalid("`since` is later than the examination that found it"));
    }
    if status != Status::Detected && target.is_present() {
        return Err(ReadError::invalid("`target` goes with a detection, not with a `status`"));
    }

    let listed = hosts.is_present().then(|| hosts.list());
    if listed.is_none() && !host.is_present() {
        return Err(host.unexpected("a host's name or address; `host_field` names another field"));
    }
    let mut hosts = host
        .is_present()
        .then_some(host)
        .into_iter()
        .chain(listed.into_iter().flatten())
        .peekable();
    if hosts.peek().is_none() {
        reports.push(Report { when, statement: Statement::Quiet });
        return Ok(Outcome::Kept(()));
    }
    let signature = signature.optional(label)?;
    if status == Status::Detected
        && let Some(reason) = filter.objection(signature.as_deref(), severity, |_| None)?
    {
        return Ok(Outcome::Ignored(reason));
    }
    let (target, sensor) = (target.optional(name)?, sensor.optional(label)?);
    for host in hosts {
        let host = name(if names_its_fields(options) { host.first() } else { host })?;
        let statement = match status {
            Status::Detected => Statement::Detected {
                host,
                target: target.clone(),
                sensor: sensor.clone(),
                signature: signature.clone(),
            },
            Status::Clean => Statement::Clean { host },
            Status::Infected => Statement::Infected { host, since },
            Status::Contained => Statement::Contained { host },
        };
        reports.push(Report { when, statement });
    }
    Ok(Outcome::Kept(()))
}

fn read_status(status: Value, options: &ReportOptions) -> Result<Status> {
    Ok(match status {
        _ if !status.is_present() || status.is("detected") => Status::Detected,
        _ if status.is("clean") => Status::Clean,
        _ if status.is("infected") => Status::Infected,
        _ if status.is("contained") => Status::Contained,
        // In a portal's export, `status` is the state of a ticket.
        _ if names_its_fields(options) => Status::Detected,
        _ => return Err(status.unexpected("clean, infected or contained, or left out")),
    })
}
