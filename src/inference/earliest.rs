//! The baseline that blames the first report.
