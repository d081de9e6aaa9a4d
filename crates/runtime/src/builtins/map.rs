//! Methods of maps.

use super::call::{Call, done};
use super::{Builtin, Owner, Type};
use crate::{Array, Key, Map, Outcome};

#[rustfmt::skip]
pub(super) static TABLE: &[Builtin] = &[
    Owner::Constructor.define(&["MapBox"], &[], Type::Map,
        "An empty map. Its keys are Strings; a number, Bool or null is used as its text.",
        |_| done(Map::new())),
    Owner::Map.define(&["get", "getField"], &["key"], Type::Any,
        "The value under a key, or null if there is none.",
        |c| done(at_key(c, Map::get)?)),
    Owner::Map.define(&["getOr"], &["key", "default"], Type::Any,
        "The value under a key, or `default` if there is none.",
        |c| done(at_key(c, Map::get)?.unwrap_or_else(|| c.any(1)))),
    Owner::Map.define(&["set", "setField"], &["key", "value"], Type::Null,
        "Puts a value, even null, under a key.",
        set),
    Owner::Map.define(&["has", "contains"], &["key"], Type::Bool,
        "Whether the key is present.",
        |c| done(at_key(c, Map::has)?)),
    Owner::Map.define(&["delete", "remove"], &["key"], Type::Bool,
        "Removes a key, and tells whether it was present.",
        |c| done(at_key(c, Map::remove)?.is_some())),
    Owner::Map.define(&["size", "len", "length"], &[], Type::Int,
        "The number of keys.",
        |c| done(c.this_map().len())),
    Owner::Map.define(&["isEmpty", "is_empty"], &[], Type::Bool,
        "Whether there are no keys.",
        |c| done(c.this_map().is_empty())),
    Owner::Map.define(&["keys"], &[], Type::Array,
        "The keys, as Strings in code point order.",
        |c| done(Array::from_values(c.this_map().sorted_entries()?.into_iter().map(|(key, _)| key.into()))?)),
    Owner::Map.define(&["values"], &[], Type::Array,
        "The values, ordered by their keys.",
        |c| done(Array::from_values(c.this_map().sorted_entries()?.into_iter().map(|(_, value)| value))?)),
    Owner::Map.define(&["clear"], &[], Type::Null,
        "Removes every key.",
        |c| { c.this_map().clear(); done(()) }),
];

#[inline(always)]
fn at_key<T>(c: &mut Call<'_>, access: impl FnOnce(&Map, Key<'_>) -> T) -> Outcome<T> {
    let map = c.this_map();
    c.with_key(|key| access(map, key))
}

fn set(c: &mut Call<'_>) -> Outcome {
    let value = c.any(1);
    done(at_key(c, |map, key| map.set(key, value))??)
}
