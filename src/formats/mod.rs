//! Reads outside files: topologies and reports.
