//! Reads the user's files, and tells on standard error how far it is and what became of them.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::formats::{self, Event, Limits, ReadError, ReportOptions, Summary, TopologyOptions};
use crate::service::Incident;
use crate::topology::Topology;

pub fn topology(
    path: &Path,
    options: &TopologyOptions,
    limits: &Limits,
) -> Result<Topology, String> {
    let loaded = read(path, |file| formats::read_topology(file, options, limits))?;
    let (hosts, edges) = (loaded.topology.host_count(), loaded.topology.edge_count());
    account(path, &loaded.summary, format_args!("hosts: {hosts}, edges: {edges}"));
    Ok(loaded.topology)
}

pub fn add_reports(
    path: &Path,
    options: &ReportOptions,
    limits: &Limits,
    incident: &mut Incident,
) -> Result<(), String> {
    let (mut lines, mut reports) = (Vec::new(), Vec::new());
    let gather = |event| {
        if let Event::Report { line, report } = event {
            lines.push(line);
            reports.push(Arc::new(report));
        }
        Ok(())
    };
    let summary = read(path, |file| formats::read_reports(file, options, limits, gather))?;
    let outcomes = incident.add(&reports);
    let new = outcomes.iter().filter(|&&outcome| outcome == Ok(true)).count();
    account(path, &summary, format_args!("new reports: {new}"));
    let mut misfits = outcomes.iter().zip(lines).filter_map(|(it, line)| Some((it.err()?, line)));
    if let Some((misfit, line)) = misfits.next() {
        eprintln!("  rejected {}, as on line {line}: {misfit}", 1 + misfits.count());
    }
    Ok(())
}

fn read<T>(
    path: &Path,
    reader: impl FnOnce(&mut dyn Read) -> Result<T, ReadError>,
) -> Result<T, String> {
    let failed = |error: &dyn Display| format!("{}: {error}", path.display());
    let (file, size): (Box<dyn Read>, _) = match path == Path::new("-") {
        true => (Box::new(io::stdin().lock()), None),
        false => {
            let file = File::open(path).map_err(|error| failed(&error))?;
            let size = file.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
            (Box::new(file), size)
        }
    };
    reader(&mut progress(path, size).wrap_read(file)).map_err(|error| failed(&error))
}

/// Shows only on a terminal, and not for a file that is read in a blink.
fn progress(path: &Path, size: Option<u64>) -> ProgressBar {
    const LONG_FILE: u64 = 4 << 20;
    let (bar, template) = match size {
        Some(..LONG_FILE) => return ProgressBar::hidden(),
        Some(size) => {
            (ProgressBar::new(size), "{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left")
        }
        None => (ProgressBar::no_length(), "{msg} {bytes}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the template is valid"))
        .with_message(path.display().to_string())
        .with_finish(ProgressFinish::AndClear)
}

fn account(path: &Path, summary: &Summary, yielded: impl Display) {
    let Summary { format, records, kept, ignored, rejected, rejections, notes } = summary;
    eprintln!("{} ({format}): kept {kept} of {records} records; {yielded}", path.display());
    for ignored in ignored {
        eprintln!("  ignored {}: {}", ignored.records, ignored.reason);
    }
    for rejection in rejections {
        eprintln!("  rejected line {}: {}", rejection.line, rejection.reason);
    }
    if *rejected > rejections.len() as u64 {
        eprintln!("  rejected {rejected} in all");
    }
    for note in notes {
        eprintln!("  note: {note}");
    }
}
