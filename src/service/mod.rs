//! Owns the state, and offers every operation free of HTTP.
