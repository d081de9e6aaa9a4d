//! Methods of maps.

use hako_builtins::MapId;

use super::Code::{self, Plain};
use super::call::{Call, done};
use crate::{Array, Key, Map, Outcome};

pub(super) const fn code(id: MapId) -> Code {
    match id {
        MapId::New => Plain(|_| done(Map::new())),
        MapId::Get => Plain(|c| done(at_key(c, Map::get)?)),
        MapId::GetOr => Plain(|c| done(at_key(c, Map::get)?.unwrap_or_else(|| c.any(1)))),
        MapId::Set => Plain(set),
        MapId::Has => Plain(|c| done(at_key(c, Map::has)?)),
        MapId::Delete => Plain(|c| done(at_key(c, Map::remove)?.is_some())),
        MapId::Size => Plain(|c| done(c.this_map().len())),
        MapId::IsEmpty => Plain(|c| done(c.this_map().is_empty())),
        MapId::Keys => Plain(|c| {
            done(Array::from_values(c.this_map().sorted_entries()?.into_iter().map(|(key, _)| key.into()))?)
        }),
        MapId::Values => Plain(|c| {
            done(Array::from_values(c.this_map().sorted_entries()?.into_iter().map(|(_, value)| value))?)
        }),
        MapId::Clear => Plain(|c| {
            c.this_map().clear();
            done(())
        }),
    }
}

#[inline(always)]
fn at_key<T>(c: &mut Call<'_>, access: impl FnOnce(&Map, Key<'_>) -> T) -> Outcome<T> {
    let map = c.this_map();
    c.with_key(|key| access(map, key))
}

fn set(c: &mut Call<'_>) -> Outcome {
    let value = c.any(1);
    done(at_key(c, |map, key| map.set(key, value))??)
}
