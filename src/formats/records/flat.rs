//! A short cut for the commonest record: one line of plain strings and whole numbers.
//!
//! It takes only what it is sure of, and leaves all else, faults included, to serde_json.

use super::fields::{Candidates, Fields};
use super::projection::ENVELOPE;
use super::value::Syntax;

/// As [`project`](super::projection::project), if the object is that simple.
#[inline]
pub(super) fn project_flat(text: &str, fields: &mut Fields) -> Option<usize> {
    let mut cursor = Cursor { text, at: 0 };
    fields.start_object();
    cursor.pass(b'{')?;
    loop {
        cursor.pass(b'"')?;
        let key = cursor.rest_of_string()?;
        cursor.pass(b':')?;
        let value = match cursor.pass(b'"') {
            Some(()) => cursor.rest_of_string(),
            None => cursor.whole_number(),
        }?;
        match fields.narrow(Candidates::MAX, 0, key) {
            [0, 0] if key != ENVELOPE => fields.pass_over(key),
            [complete, _] => {
                if let Some(value) = Syntax::of_string(value) {
                    fields.set(complete, text, value, Syntax::Text);
                }
            }
        }
        if cursor.pass(b',').is_none() {
            return cursor.pass(b'}').map(|()| cursor.at);
        }
    }
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Passes any spaces, and then `mark` if it is there.
    #[inline]
    fn pass(&mut self, mark: u8) -> Option<()> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                byte if byte == mark => break,
                b' ' => self.at += 1,
                _ => return None,
            }
        }
        self.at += 1;
        Some(())
    }

    /// The inside of a string that has no escapes.
    #[inline]
    fn rest_of_string(&mut self) -> Option<&'a str> {
        let start = self.at;
        self.at += self.rest().iter().position(|&byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
        let inside = self.text.get(start..self.at);
        self.pass(b'"').and(inside)
    }

    #[inline]
    fn whole_number(&mut self) -> Option<&'a str> {
        let start = self.at;
        self.at += self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        let digits = self.text.get(start..self.at)?;
        matches!(digits.as_bytes(), [_] | [b'1'..=b'9', ..]).then_some(digits)
    }
}
