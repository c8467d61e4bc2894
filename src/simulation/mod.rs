//! Seeded networks and outbreaks with a known source.
