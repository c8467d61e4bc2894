//! Why a file, or one record of it, was not read.

use std::{fmt, io};

/// What went wrong, for a program to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// There is nothing but white space.
    Empty,
    /// The syntax is broken.
    Malformed,
    /// The file is not of the kind that was asked for.
    WrongKind,
    /// A field or an option is missing, or holds what it may not.
    InvalidValue,
    /// The file has no edge, or the filters left none.
    NothingKept,
    /// The input is past one of the [`Limits`](super::Limits).
    LimitExceeded,
    /// The caller's reader or callback failed.
    Interrupted,
}

/// A refusal that names the place and what was expected there.
#[derive(Debug, thiserror::Error)]
pub struct ReadError {
    pub kind: ErrorKind,
    /// Where in the file, counted from 1.
    pub line: Option<u64>,
    pub message: String,
    /// The caller's own error, where the kind is [`ErrorKind::Interrupted`].
    pub cause: Option<io::Error>,
}

impl ReadError {
    pub(super) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, line: None, message: message.into(), cause: None }
    }

    pub(super) fn malformed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    pub(super) fn wrong_kind(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::WrongKind, message)
    }

    pub(super) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidValue, message)
    }

    pub(super) fn unexpected(field: &str, found: &str, expected: &str) -> Self {
        Self::invalid(format!("`{field}` is {}, but must be {expected}", quoted(found)))
    }

    pub(super) fn misspelt(name: &str, meant: &str) -> Self {
        Self::invalid(format!("there is no field {}; did you mean `{meant}`?", quoted(name)))
    }

    /// Names the element of a JSON array, since the whole file may be one line.
    pub(super) fn within(self, array: &str, place: usize) -> Self {
        Self { message: format!("{array}[{place}]: {}", self.message), ..self }
    }

    pub(super) fn interrupted(cause: io::Error) -> Self {
        let error = Self::new(ErrorKind::Interrupted, cause.to_string());
        Self { cause: Some(cause), ..error }
    }

    /// Places the error, unless it has a line already.
    pub(super) fn at(self, line: u64) -> Self {
        Self { line: self.line.or(Some(line)), ..self }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

/// Text from a file, made short and harmless enough for a message.
pub(super) fn quoted(text: &str) -> String {
    const SHOWN: usize = 60;
    match text.char_indices().nth(SHOWN) {
        Some((cut, _)) => format!("{:?}…", &text[..cut]),
        None => format!("{text:?}"),
    }
}
