//! Picks the wanted fields out of a JSON object as serde_json parses it, and copies nothing.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::fields::{Candidates, Fields};
use super::value::Syntax;

/// Elasticsearch exports each document under this key.
pub(super) const ENVELOPE: &str = "_source";

/// Notes in `fields` where the object at the start of `text` has each, and returns its length.
pub(super) fn project(text: &str, fields: &mut Fields) -> serde_json::Result<usize> {
    fields.start_object();
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.deserialize_map(Walk { record: text, fields, among: Candidates::MAX, offset: 0 })?;
    Ok(parser.into_iter::<IgnoredAny>().byte_offset())
}

/// Visits a value below the first `offset` bytes of the names `among`.
struct Walk<'a, 'f> {
    record: &'a str,
    fields: &'a mut Fields<'f>,
    among: Candidates,
    offset: usize,
}

impl<'f> Walk<'_, 'f> {
    fn below(&mut self, among: Candidates, offset: usize) -> Walk<'_, 'f> {
        Walk { record: self.record, fields: self.fields, among, offset }
    }
}

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> DeserializeSeed<'de> for Walk<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

macro_rules! pass_over {
    ($($visit:ident($($kind:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $kind)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de> Visitor<'de> for Walk<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some(Key(key)) = map.next_key()? {
            let below = self.offset + key.len() + 1;
            match self.fields.narrow(self.among, self.offset, &key) {
                [0, 0] if key == ENVELOPE => {
                    map.next_value_seed(self.below(self.among, self.offset))?
                }
                [0, 0] => {
                    if self.offset == 0 {
                        self.fields.pass_over(&key);
                    }
                    map.next_value::<IgnoredAny>()?;
                }
                [0, deeper] => map.next_value_seed(self.below(deeper, below))?,
                [complete, deeper] => {
                    let value: &RawValue = map.next_value()?;
                    if deeper != 0 && value.get().starts_with('{') {
                        self.below(deeper, below).deserialize(value).map_err(de::Error::custom)?;
                    } else if let Some((value, syntax)) = Syntax::of_json(value.get()) {
                        self.fields.set(complete, self.record, value, syntax);
                    }
                }
            }
        }
        Ok(())
    }

    /// In an array of objects, the first that has a field gives its value.
    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(self.below(self.among, self.offset))?.is_some() {}
        Ok(())
    }

    pass_over!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );
}
