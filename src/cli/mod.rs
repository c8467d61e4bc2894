//! The command line: arguments, signals, progress and wiring.
