//! Methods of maps.

use hako_builtins::MapId;

use super::Code::{self, Plain};
use super::call::{Call, done};
use crate::heap::pool;
use crate::{Array, Key, Map, Outcome};

pub(super) const fn code(id: MapId) -> Code {
    match id {
        MapId::New => Plain(|_| done(Map::new())),
        MapId::Get => Plain(|call| done(at_key(call, Map::get)?)),
        MapId::GetOr => Plain(|call| done(at_key(call, Map::get)?.unwrap_or_else(|| call.any(1)))),
        MapId::Set => Plain(set),
        MapId::Has => Plain(|call| done(at_key(call, Map::has)?)),
        MapId::Delete => Plain(|call| done(at_key(call, Map::remove)?.is_some())),
        MapId::Size => Plain(|call| done(call.this_map().len())),
        MapId::IsEmpty => Plain(|call| done(call.this_map().is_empty())),
        MapId::Keys => Plain(|call| {
            done(Array::from_values(
                call.this_map().sorted_entries()?.into_iter().map(|(key, _)| key.into()),
            )?)
        }),
        MapId::Values => Plain(|call| {
            done(Array::from_values(call.this_map().sorted_entries()?.into_iter().map(|(_, value)| value))?)
        }),
        MapId::Entries => Plain(|call| unless_own_key(call, entries)),
        MapId::Copy => Plain(|call| unless_own_key(call, |map| done(map.copy()?))),
        MapId::Clear => Plain(|call| {
            call.this_map().clear();
            done(())
        }),
    }
}

#[inline(always)]
fn at_key<T>(call: &mut Call<'_>, access: impl FnOnce(&Map, Key<'_>) -> T) -> Outcome<T> {
    let map = call.this_map();
    call.with_key(|key| access(map, key))
}

fn set(call: &mut Call<'_>) -> Outcome {
    let value = call.any(1);
    done(at_key(call, |map, key| map.set(key, value))??)
}

/// A map serves as an object, so a closure that it holds under the method's name is called instead.
fn unless_own_key(call: &mut Call<'_>, built_in: fn(&Map) -> Outcome) -> Outcome {
    match call.this_map().get(Key::string(&call.builtin.name().into())) {
        Some(own) if own.as_closure().is_some() => call.runtime.call_value(&own, &[]),
        _ => built_in(call.this_map()),
    }
}

fn entries(map: &Map) -> Outcome {
    let pairs = Array::new();
    for (key, value) in map.sorted_entries()? {
        pool::check_memory()?;
        pairs.push(Array::from_values([key.into(), value])?.into())?;
    }
    done(pairs)
}
