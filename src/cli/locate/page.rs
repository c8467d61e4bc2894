//! The answer, laid out for a person. The readers let no control character into a name.

use std::fmt::{self, Display, Formatter};

use crate::answers::{Candidate, Listing, SourceAnswer, Stamp, Suspect, SuspectsAnswer};
use crate::cli::terminal::percent;

const NAMES_LISTED: usize = 8;
/// A host that is less likely than this is not worth a row.
const LEAST_SHOWN: f64 = 0.02;

pub struct Page<'a> {
    pub sources: SourceAnswer<'a>,
    pub suspects: Option<SuspectsAnswer<'a>>,
}

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { sources, suspects } = self;
        if sources.evidence.reports == 0 {
            return writeln!(f, "\nNo report was kept, so there is no answer.");
        }
        candidates(f, sources)?;
        verdict(f, sources)?;
        let doubts = sources.false_alarms.iter().flatten().take(NAMES_LISTED);
        let doubts =
            doubts.map(|it| vec![it.host.to_owned(), percent(it.probability), when(it.at)]);
        table(f, &["Alerts that may be false", "Probability", "Reported"], doubts.collect())?;
        let suspects = suspects.iter().flat_map(|answer| &answer.hosts);
        let suspects = suspects.filter(|it| it.probability >= LEAST_SHOWN).map(suspect);
        let titles = ["Unreported, but may be infected", "Probability", "Likeliest infector"];
        table(f, &titles, suspects.collect())?;

        let evidence = &sources.evidence;
        listing(f, "Signatures behind the evidence", &evidence.signatures)?;
        listing(f, "Names that no host has", &evidence.unmatched)?;
        if evidence.unmatched.count > 0 {
            writeln!(
                f,
                "If the topology knows them otherwise, see `--host-field` and `--aliases`."
            )?;
        }
        listing(f, "Names that fit several hosts", &evidence.ambiguous)?;
        listing(f, "Not blamed, for their role", &evidence.excused)?;
        sources.basis.warnings.iter().try_for_each(|warning| writeln!(f, "\n{warning}"))
    }
}

fn candidates(f: &mut Formatter, answer: &SourceAnswer) -> fmt::Result {
    let titles: &[&str] = match answer.credible_set {
        Some(_) => &["Likeliest sources", "Probability", "Infected about", "First reported"],
        None => &["Likeliest sources", "Score", "First reported"],
    };
    let row = |it: &Candidate| {
        let score = it.score.map(|score| format!("{score:.2}"));
        let infected = it.infected.as_ref().map(|interval| when(interval.median));
        let reported = it.known.first_report.map_or("never".into(), when);
        let cells =
            [Some(it.host.into()), it.probability.map(percent), score, infected, Some(reported)];
        cells.into_iter().flatten().collect()
    };
    let shown = answer.candidates.iter().enumerate();
    let shown =
        shown.filter(|(rank, it)| *rank == 0 || it.probability.is_none_or(|it| it >= LEAST_SHOWN));
    table(f, titles, shown.map(|(_, candidate)| row(candidate)).collect())
}

/// How sure the answer is, and how it compares with the first alert.
fn verdict(f: &mut Formatter, answer: &SourceAnswer) -> fmt::Result {
    if answer.candidates.is_empty() {
        return writeln!(f, "\nNo report blames a host of the topology, so there is no candidate.");
    }
    writeln!(f)?;
    if let Some(set) = &answer.credible_set {
        let hosts = match set.hosts.len() {
            ..=NAMES_LISTED => set.hosts.join(", "),
            many => format!("{many} hosts"),
        };
        writeln!(f, "The {} credible set: {hosts}", percent(set.level))?;
    }
    if let Some(counts) = &answer.entry_points {
        let several = counts.iter().filter(|it| it.count > 1).map(|it| it.probability).sum();
        writeln!(f, "More than one entry point: {}", percent(several))?;
    }
    if let Some(first) = &answer.earliest_report {
        writeln!(f, "The earliest report: {} at {}", first.host, when(first.at))?;
    }
    if let Some(sampling) = answer.basis.inference.as_ref().map(|it| &it.sampling) {
        let verdict = if sampling.agreed { "agree" } else { "disagree" };
        let error = sampling.error * 100.0;
        writeln!(
            f,
            "The sampler's chains {verdict}; the largest standard error is {error:.1} points"
        )?;
    }
    Ok(())
}

fn suspect(suspect: &Suspect) -> Vec<String> {
    let infector = suspect.infector.as_ref();
    let infector = infector.map(|it| format!("{} {:>4}", it.host, percent(it.probability)));
    vec![suspect.host.into(), percent(suspect.probability), infector.unwrap_or_default()]
}

fn when(stamp: Stamp) -> String {
    stamp.time.map_or_else(|| format!("tick {}", stamp.tick), |time| format!("{time:.0}"))
}

fn listing(f: &mut Formatter, title: &str, listing: &Listing) -> fmt::Result {
    let shown = listing.names.iter().take(NAMES_LISTED);
    let mut rows: Vec<_> =
        shown.map(|it| vec![it.name.to_owned(), it.reports.to_string()]).collect();
    if listing.count > rows.len() {
        rows.push(vec![format!("and {} more", listing.count - rows.len())]);
    }
    table(f, &[title, "Reports"], rows)
}

/// Names to the left and figures to the right; nothing at all if there are no rows.
fn table(f: &mut Formatter, titles: &[&str], mut rows: Vec<Vec<String>>) -> fmt::Result {
    if rows.is_empty() {
        return Ok(());
    }
    rows.iter_mut().for_each(|row| row[0].insert_str(0, "  "));
    rows.insert(0, titles.iter().map(|&title| title.to_owned()).collect());
    let width = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|it: &String| it.chars().count()).max()
    };
    let widths: Vec<usize> = (0..titles.len()).filter_map(width).collect();
    writeln!(f)?;
    for row in &rows {
        let mut line = format!("{:1$}", row[0], widths[0]);
        line.extend(
            row.iter().zip(&widths).skip(1).map(|(cell, width)| format!("   {cell:>width$}")),
        );
        writeln!(f, "{}", line.trim_end())?;
    }
    Ok(())
}
