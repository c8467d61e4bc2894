//! Chooses what the plots of an evaluation show.

use std::collections::BTreeSet;

use super::plot::{Axis, Plot, Series};
use super::{Estimate, Evaluation, Method, Row};

type Measure = fn(&Row) -> Option<Estimate>;
type Scale = fn(&'static str, &[Series]) -> Axis;

const SWEEPS: [(&str, &str, &str, Measure, Scale); 4] = [
    ("top1", "The source is ranked first", "Share of outbreaks", |row| Some(row.top1), share),
    ("top5", "The source is in the first five", "Share of outbreaks", |row| Some(row.top5), share),
    ("hops", "Error distance", "Mean hops to the source", |row| row.hops, from_zero),
    ("time", "Time to answer", "Mean milliseconds", |row| Some(row.milliseconds), logarithmic),
];

/// Each plot's name and its SVG. The `caption` goes under every title.
pub fn charts(evaluation: &Evaluation, caption: &str) -> Vec<(&'static str, String)> {
    let Evaluation { rows, reliability } = evaluation;
    let methods: BTreeSet<Method> = rows.iter().map(|row| row.method).collect();
    let mut miss_rates: Vec<f64> = rows.iter().map(|row| row.miss_rate).collect();
    miss_rates.dedup();

    let mut charts = Vec::new();
    for (name, title, label, measure, scale) in SWEEPS {
        let line = |&method: &Method| {
            let own = rows.iter().filter(|row| row.method == method);
            let points = own.filter_map(|row| Some((row.miss_rate, measure(row)?))).collect();
            series_of(method, points)
        };
        let series: Vec<Series> = methods.iter().map(line).collect();
        let x = Axis::percent("Infected hosts that the sensors miss", miss_rates.clone());
        let y = scale(label, &series);
        charts.push((name, Plot { title, caption, x, y, series, diagonal: false }.to_string()));
    }

    if !reliability.is_empty() {
        let points = reliability.iter().map(|bin| (bin.claimed, bin.right)).collect();
        let plot = Plot {
            title: "Calibration: honest claims lie on the diagonal",
            caption,
            x: share("Probability claimed for the first candidate", &[]),
            y: share("Share of those claims that were right", &[]),
            series: vec![series_of(Method::Posterior, points)],
            diagonal: true,
        };
        charts.push(("calibration", plot.to_string()));
    }
    charts
}

fn series_of(method: Method, points: Vec<(f64, Estimate)>) -> Series {
    Series { label: method.label(), style: method as usize, points }
}

fn share(label: &'static str, _: &[Series]) -> Axis {
    Axis::percent(label, (0..=5).map(|fifths| f64::from(fifths) / 5.0).collect())
}

fn from_zero(label: &'static str, series: &[Series]) -> Axis {
    let most = estimates(series).map(|estimate| estimate.high).fold(1.0, f64::max);
    let step = (most / 6.0).log2().ceil().exp2();
    let marks = (0..=(most / step).ceil() as u32).map(|steps| f64::from(steps) * step);
    Axis::linear(label, marks.collect())
}

fn logarithmic(label: &'static str, series: &[Series]) -> Axis {
    let powers = || estimates(series).map(|estimate| estimate.value.max(1e-6).log10());
    let least = powers().fold(0.0, f64::min).floor() as i32;
    let most = powers().fold(1.0, f64::max).ceil() as i32;
    Axis::logarithmic(label, (least..=most).map(|power| 10f64.powi(power)).collect())
}

fn estimates(series: &[Series]) -> impl Iterator<Item = Estimate> {
    series.iter().flat_map(|series| &series.points).map(|point| point.1)
}
