//! Dynamic message passing: the paper's ranking of sources.
