//! The fields that a format wants, and where the current record has them.

use std::collections::BTreeSet;
use std::ops::Range;

use super::value::Syntax;
use crate::formats::error::quoted;

/// The names that one field goes by, the preferred one first. Letter case makes no difference, and
/// `id.orig_h` also matches `id_orig_h`, `Id Orig H` and `{"id": {"orig_h": …}}`.
pub(crate) type Field = &'static [&'static str];

/// A set of names, one bit for each.
pub(super) type Candidates = u64;

const UNREAD_SHOWN: usize = 12;
const ENDINGS: usize = 64;

pub(crate) struct Fields<'a> {
    /// Every name of every field, with the field's number.
    names: Vec<(&'a str, usize)>,
    /// The names by the [`ending`] of each, and of each part before a dot.
    by_ending: [Candidates; ENDINGS],
    /// A bit for each field that the current record has.
    present: u64,
    pub(super) found: Vec<Found<'a>>,
    /// The names that no field took, if they are being watched.
    unread: Option<BTreeSet<String>>,
    /// The optional fields that change what a record means, and a near miss of one in this record.
    vital: &'static [&'static str],
    pub(super) misspelt: Option<(String, &'static str)>,
}

/// Where the current record has a field.
pub(super) struct Found<'a> {
    /// The name that it was last found under, and that name's number.
    pub name: &'a str,
    rank: usize,
    pub bytes: Range<usize>,
    pub syntax: Syntax,
}

impl<'a> Fields<'a> {
    /// The user's `chosen` names replace those of the leading fields.
    pub(crate) fn new(fields: &[Field], chosen: &[Option<&'a str>]) -> Self {
        let mut names = Vec::with_capacity(fields.iter().map(|field| field.len()).sum());
        let mut found = Vec::with_capacity(fields.len());
        for (number, field) in fields.iter().enumerate() {
            let rank = names.len();
            match chosen.get(number) {
                Some(&Some(name)) => names.push((name.trim(), number)),
                _ => names.extend(field.iter().map(|&name| (name, number))),
            }
            found.push(Found { name: names[rank].0, rank, bytes: 0..0, syntax: Syntax::Text });
        }
        let mut by_ending = [0; ENDINGS];
        for (index, (name, _)) in names.iter().enumerate() {
            let dots = name.bytes().enumerate().filter(|&(_, byte)| byte == b'.');
            for length in dots.map(|(place, _)| place).chain([name.len()]) {
                by_ending[ending(length, &name[..length])] |= 1 << index;
            }
        }
        Self { names, by_ending, present: 0, found, unread: None, vital: &[], misspelt: None }
    }

    /// Keeps the names that no field takes, since one may be a misspelling of a `vital` one.
    pub(crate) fn watching_unread(self, vital: &'static [&'static str]) -> Self {
        Self { unread: Some(BTreeSet::new()), vital, ..self }
    }

    pub(crate) fn unread_note(&self) -> Option<String> {
        let names: Vec<String> = self.unread.iter().flatten().map(|name| quoted(name)).collect();
        (!names.is_empty()).then(|| format!("these fields were not read: {}", names.join(", ")))
    }

    #[inline]
    pub(super) fn pass_over(&mut self, name: &str) {
        if self.unread.is_some() {
            self.watch(name);
        }
    }

    fn watch(&mut self, name: &str) {
        let is_near = |vital: &&&str| {
            vital.len().abs_diff(name.len()) <= 1
                && vital.as_bytes().first()
                    == name.as_bytes().first().map(u8::to_ascii_lowercase).as_ref()
                && strsim::osa_distance(vital, &name.to_ascii_lowercase()) == 1
        };
        if let Some(meant) = self.vital.iter().find(is_near) {
            self.misspelt = Some((name.into(), meant));
        }
        if let Some(unread) = &mut self.unread
            && unread.len() < UNREAD_SHOWN
            && !name.is_empty()
            && !unread.contains(name)
        {
            unread.insert(name.into());
        }
    }

    /// The names that a table's column goes by. Their fields take its name for their messages.
    pub(super) fn of_column(&mut self, column: &str) -> Candidates {
        let ranks = (0..self.names.len()).filter(|&rank| same_words(self.names[rank].0, column));
        let names = ranks.fold(0, |names, rank| names | 1 << rank);
        self.set(names, column, &column[..0], Syntax::Cell);
        names
    }

    /// Among names whose first `offset` bytes are matched, those that `key` completes and those
    /// that go on below it.
    #[inline]
    pub(super) fn narrow(&self, among: Candidates, offset: usize, key: &str) -> [Candidates; 2] {
        let end = offset + key.len();
        let [mut complete, mut deeper] = [0, 0];
        for index in members(among & self.by_ending[ending(end, key)]) {
            let name = self.names[index].0.as_bytes();
            if name.get(offset..end).is_some_and(|part| same_name(part, key.as_bytes())) {
                match name.get(end) {
                    None => complete |= 1 << index,
                    Some(b'.') => deeper |= 1 << index,
                    Some(_) => {}
                }
            }
        }
        [complete, deeper]
    }

    #[inline]
    pub(super) fn start_row(&mut self) {
        self.present = 0;
    }

    /// Unlike a table's rows, each object has names of its own to misspell.
    #[inline]
    pub(super) fn start_object(&mut self) {
        self.start_row();
        self.misspelt = None;
    }

    #[inline]
    pub(super) fn has(&self, field: usize) -> bool {
        self.present & 1 << field != 0
    }

    /// Notes `value`, a part of `record`, under each of `names` whose field has no better one.
    #[inline]
    pub(super) fn set(&mut self, names: Candidates, record: &str, value: &str, syntax: Syntax) {
        let start = value.as_ptr().addr() - record.as_ptr().addr();
        for rank in members(names) {
            let (name, field) = self.names[rank];
            if !self.has(field) || rank < self.found[field].rank {
                self.found[field] = Found { name, rank, bytes: start..start + value.len(), syntax };
                self.present |= u64::from(!value.is_empty()) << field;
            }
        }
    }
}

/// Whether one of a file's `names` is a name of `field`.
pub(crate) fn has_field(names: &[String], field: &[&str]) -> bool {
    names.iter().any(|name| field.iter().any(|it| same_words(it, name)))
}

/// Whether two names are alike but for letter case and what stands between their words.
fn same_words(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b"._- ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

/// As [`same_words`], for names of one length, which is quick enough for each key of each record.
#[inline]
fn same_name(one: &[u8], other: &[u8]) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(&a, &b)| a == b || fold(a) == fold(b))
}

fn fold(byte: u8) -> u8 {
    match byte {
        b'_' | b'-' | b' ' => b'.',
        _ => byte.to_ascii_lowercase(),
    }
}

/// A hash of a name of `length` that ends in `tail`, which leaves a key one name to be held against.
#[inline]
fn ending(length: usize, tail: &str) -> usize {
    (length * 5 + usize::from(tail.bytes().last().map_or(b'.', fold))) % ENDINGS
}

fn members(mut set: Candidates) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}
