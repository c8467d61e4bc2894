//! Averages with their 95% confidence intervals.

use serde::Serialize;

/// The normal quantile that leaves 2.5% on each side.
const Z: f64 = 1.96;

/// A measured value, and the interval that holds the true one 95 times in 100.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// The share of `outcomes` that are true, with Wilson's interval, which stays honest near 0
    /// and 1. There is none without outcomes.
    pub fn share(outcomes: impl IntoIterator<Item = bool>) -> Option<Self> {
        let (n, value, variance) = moments(outcomes.into_iter().map(f64::from))?;
        let weight = Z * Z / n;
        let centre = (value + weight / 2.0) / (1.0 + weight);
        let margin = Z * (variance / n + weight / (4.0 * n)).sqrt() / (1.0 + weight);
        Some(Self { value, low: (centre - margin).max(0.0), high: (centre + margin).min(1.0) })
    }

    /// The mean of `values`, none of which is negative, with the normal interval.
    pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let (n, value, variance) = moments(values.into_iter())?;
        let margin = Z * (variance / (n - 1.0).max(1.0)).sqrt();
        Some(Self { value, low: (value - margin).max(0.0), high: value + margin })
    }
}

/// The count, the mean, and the mean squared distance from it.
fn moments(values: impl Iterator<Item = f64>) -> Option<(f64, f64, f64)> {
    let values: Vec<f64> = values.collect();
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / n;
    (n > 0.0).then_some((n, mean, variance))
}
