//! The part of the input that has arrived and is not yet read, and the line that it starts on.

use std::io::{self, BufRead, Read};
use std::ops::Range;

use super::{ErrorKind, Limits, ReadError, Result, input};

/// Enough for one report. The buffer doubles whenever a read fills it.
const FIRST_BYTES: usize = 256;
const USUAL_BYTES: usize = 128 << 10;

pub(super) struct Window<'a> {
    input: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    unread: Range<usize>,
    line: u64,
    ended: bool,
    pub limits: Limits,
}

impl<'a> Window<'a> {
    /// Opens `input` at its first byte that is not white space.
    pub fn open(input: impl Read + 'a, most_bytes: u64, limits: &Limits) -> Result<Self> {
        let input = input::text(input, most_bytes, limits)?;
        let buffer = vec![0; FIRST_BYTES];
        let mut window =
            Self { input, buffer, unread: 0..0, line: 1, ended: false, limits: *limits };
        // Blank lines go, but leading separators may stand for a table's empty first column.
        if window.skip_while(|byte| matches!(byte, b'\n' | b'\r'))?.is_none() {
            return Err(ReadError::new(ErrorKind::Empty, "the input is empty"));
        }
        Ok(window)
    }

    pub fn pending(&self) -> &[u8] {
        &self.buffer[self.unread.clone()]
    }

    pub fn line(&self) -> u64 {
        self.line
    }

    pub fn advance(&mut self, bytes: usize) {
        self.line += memchr::memchr_iter(b'\n', &self.pending()[..bytes]).count() as u64;
        self.unread.start += bytes;
    }

    /// Advances over bytes that hold no line end, and returns them.
    pub fn take_within_line(&mut self, bytes: usize) -> &[u8] {
        self.unread.start += bytes;
        self.just_read(bytes)
    }

    /// The last `bytes` that were advanced over, which stay until the next [`fill`](Self::fill).
    pub fn just_read(&self, bytes: usize) -> &[u8] {
        &self.buffer[self.unread.start - bytes..self.unread.start]
    }

    /// Waits for more input, and returns whether there was any.
    pub fn fill(&mut self) -> io::Result<bool> {
        if self.ended {
            return Ok(false);
        }
        let size = self.buffer.len();
        if self.unread.end == size {
            self.buffer.copy_within(self.unread.clone(), 0);
            self.unread = 0..self.unread.len();
            if size < USUAL_BYTES || self.unread.len() > size / 2 {
                self.buffer.resize(size * 2, 0);
            }
        }
        let read = self.input.read(&mut self.buffer[self.unread.end..])?;
        self.unread.end += read;
        self.ended = read == 0;
        Ok(!self.ended)
    }

    /// Advances to the first byte that `skip` refuses, and returns it.
    pub fn skip_while(&mut self, skip: impl Fn(u8) -> bool) -> Result<Option<u8>> {
        loop {
            for &byte in &self.buffer[self.unread.clone()] {
                if !skip(byte) {
                    return Ok(Some(byte));
                }
                self.line += u64::from(byte == b'\n');
                self.unread.start += 1;
            }
            if !self.fill()? {
                return Ok(None);
            }
        }
    }

    pub fn skip_space(&mut self) -> Result<Option<u8>> {
        self.skip_while(|byte| byte.is_ascii_whitespace())
    }

    pub fn skip_line(&mut self) -> Result<()> {
        let mut skipped = 0;
        loop {
            let end = memchr::memchr2(b'\n', b'\r', self.pending());
            skipped += self.take_within_line(end.unwrap_or(self.unread.len())).len();
            self.limits.check_skipped(skipped).map_err(|error| error.at(self.line))?;
            if end.is_some() || !self.fill()? {
                return Ok(());
            }
        }
    }

    /// Looks ahead from `from` for the place that `search` finds. The search gives up at the end
    /// of the input, or once it is past the longest record, and then returns how far it came.
    pub fn find(&mut self, from: usize, search: impl Fn(&[u8]) -> Option<usize>) -> Result<usize> {
        let mut searched = from;
        loop {
            if let Some(place) = search(&self.pending()[searched..]) {
                return Ok(searched + place);
            }
            searched = self.unread.len();
            if searched > self.limits.record_bytes || !self.fill()? {
                return Ok(searched);
            }
        }
    }

    /// Looks ahead from `from` to the next byte that is not white space.
    pub fn find_text(&mut self, from: usize) -> Result<usize> {
        self.find(from, |bytes| bytes.iter().position(|byte| !byte.is_ascii_whitespace()))
    }

    pub fn find_line_end(&mut self, from: usize) -> Result<usize> {
        self.find(from, |bytes| memchr::memchr2(b'\n', b'\r', bytes))
    }
}

impl Read for Window<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.advance(read);
        Ok(read)
    }
}

impl BufRead for Window<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.unread.is_empty() {
            self.fill()?;
        }
        Ok(self.pending())
    }

    fn consume(&mut self, bytes: usize) {
        self.advance(bytes);
    }
}
