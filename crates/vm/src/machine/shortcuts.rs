//! The built-in methods that have their own instructions.
//!
//! The compiler does not know whether `x.get(i)` calls an array's method or a box's. So it emits the general
//! call, with a *shortcut* before it. If the operands have types that the shortcut knows, it does the work and
//! skips the call. Otherwise it changes nothing, and the call runs.

use hako_runtime::{Key, Map, Outcome};

use super::cursor::Cursor;
use crate::bytecode::{Arg, Reg, Src};

#[inline(always)]
fn map_and_key(at: &Cursor, receiver: Reg, key: Src) -> Option<(&Map, Key<'_>)> {
    Some((at.reg(receiver).as_map()?, Key::of(at.src(key))?))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn length(mut at: Cursor, dst: Reg, receiver: Reg) -> Cursor {
    let receiver = at.reg(receiver);
    if let Some(array) = receiver.as_array() {
        at.give_and_skip(dst, array.len())
    } else if let Some(text) = receiver.as_str() {
        at.give_and_skip(dst, text.len())
    } else {
        at.next()
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn get(mut at: Cursor, dst: Reg, receiver: Reg, key: Src) -> Cursor {
    match (at.reg(receiver).as_array(), at.src(key).as_int()) {
        (Some(array), Some(index)) => at.give_and_skip(dst, array.get(index)),
        _ => get_from_map(at, dst, receiver, key),
    }
}

#[inline(never)]
fn get_from_map(mut at: Cursor, dst: Reg, receiver: Reg, key: Src) -> Cursor {
    let Some((map, key)) = map_and_key(&at, receiver, key) else { return at.next() };
    at.give_and_skip(dst, map.get(key))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn set(at: Cursor, receiver: Reg, key: Src, value: Arg) -> Outcome<Cursor> {
    match (at.reg(receiver).as_array(), at.src(key).as_int()) {
        (Some(array), Some(index)) if (index as usize) < array.len() => {
            array.set(index, at.arg(value)).map(|_| at.skip(1))
        }
        _ => set_in_map(at, receiver, key, value),
    }
}

#[inline(never)]
fn set_in_map(at: Cursor, receiver: Reg, key: Src, value: Arg) -> Outcome<Cursor> {
    let Some((map, key)) = map_and_key(&at, receiver, key) else { return Ok(at.next()) };
    map.set(key, at.arg(value)).map(|()| at.skip(1))
}

#[inline(never)]
pub(super) fn has(mut at: Cursor, dst: Reg, receiver: Reg, key: Src) -> Cursor {
    let Some((map, key)) = map_and_key(&at, receiver, key) else { return at.next() };
    at.give_and_skip(dst, map.has(key))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn push(at: Cursor, receiver: Reg, value: Arg) -> Outcome<Cursor> {
    let Some(array) = at.reg(receiver).as_array() else { return Ok(at.next()) };
    array.push(at.arg(value)).map(|()| at.skip(1))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn pop(mut at: Cursor, dst: Reg, receiver: Reg) -> Cursor {
    let Some(array) = at.reg(receiver).as_array() else { return at.next() };
    at.give_and_skip(dst, array.pop())
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn substring(mut at: Cursor, dst: Reg, receiver: Src, start: Src, end: Src) -> Outcome<Cursor> {
    Ok(match (at.src(receiver).as_str(), at.src(start).as_int(), at.src(end).as_int()) {
        (Some(text), Some(start), Some(end)) => at.give_and_skip(dst, text.substring(start, end)?),
        _ => at.next(),
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn char_at(mut at: Cursor, dst: Reg, receiver: Src, index: Reg) -> Cursor {
    match (at.src(receiver).as_str(), at.reg(index).as_int()) {
        (Some(text), Some(index)) => at.give_and_skip(dst, text.char_at(index)).next(),
        _ => at.next(),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn char_code_at(mut at: Cursor, dst: Reg, receiver: Src, index: Src) -> Cursor {
    match (at.src(receiver).as_str(), at.src(index).as_int()) {
        (Some(text), Some(index)) => at.give_and_skip(dst, text.char_code_at(index)),
        _ => at.next(),
    }
}

#[inline(never)]
pub(super) fn index_of(mut at: Cursor, dst: Reg, receiver: Src, part: Src, from: Src) -> Cursor {
    match (at.src(receiver).as_str(), at.src(part).as_str(), at.src(from).as_int()) {
        (Some(text), Some(part), Some(from)) => at.give_and_skip(dst, text.index_of(part, from)),
        _ => at.next(),
    }
}
