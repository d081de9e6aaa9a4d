//! The built-in methods that have their own instructions.
//!
//! Each goes past the general call that follows it if it knows the operands' types, and otherwise on to
//! that call, having changed nothing.

use hako_runtime::{Key, Map, Outcome, Value};

use super::cursor::Cursor;
use crate::bytecode::{Arg, Reg, Src};

#[inline(always)]
fn answer(at: Cursor, dst: Reg, result: impl Into<Value>) -> Cursor {
    at.give(dst, result).next()
}

#[inline(always)]
fn map_and_key<'a>(at: Cursor, receiver: Reg, key: Src) -> Option<(&'a Map, Key<'a>)> {
    Some((at.reg(receiver).as_map()?, Key::of(at.src(key))?))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn length(at: Cursor, dst: Reg, receiver: Reg) -> Cursor {
    let receiver = at.reg(receiver);
    if let Some(array) = receiver.as_array() {
        answer(at, dst, array.len())
    } else if let Some(text) = receiver.as_str() {
        answer(at, dst, text.len())
    } else {
        at.next()
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn get(at: Cursor, dst: Reg, receiver: Reg, key: Src) -> Cursor {
    match (at.reg(receiver).as_array(), at.src(key).as_int()) {
        (Some(array), Some(index)) => answer(at, dst, array.get(index)),
        _ => get_from_map(at, dst, receiver, key),
    }
}

#[inline(never)]
fn get_from_map(at: Cursor, dst: Reg, receiver: Reg, key: Src) -> Cursor {
    map_and_key(at, receiver, key).map_or(at.next(), |(map, key)| answer(at, dst, map.get(key)))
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
    let Some((map, key)) = map_and_key(at, receiver, key) else { return Ok(at.next()) };
    map.set(key, at.arg(value)).map(|()| at.skip(1))
}

#[inline(never)]
pub(super) fn has(at: Cursor, dst: Reg, receiver: Reg, key: Src) -> Cursor {
    map_and_key(at, receiver, key).map_or(at.next(), |(map, key)| answer(at, dst, map.has(key)))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn push(at: Cursor, receiver: Reg, value: Arg) -> Outcome<Cursor> {
    let Some(array) = at.reg(receiver).as_array() else { return Ok(at.next()) };
    array.push(at.arg(value)).map(|()| at.skip(1))
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn pop(at: Cursor, dst: Reg, receiver: Reg) -> Cursor {
    let Some(array) = at.reg(receiver).as_array() else { return at.next() };
    answer(at, dst, array.pop())
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn substring(at: Cursor, dst: Reg, receiver: Src, start: Src, end: Src) -> Outcome<Cursor> {
    Ok(match (at.src(receiver).as_str(), at.src(start).as_int(), at.src(end).as_int()) {
        (Some(text), Some(start), Some(end)) => answer(at, dst, text.substring(start, end)?),
        _ => at.next(),
    })
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn char_at(at: Cursor, dst: Reg, receiver: Src, index: Reg) -> Cursor {
    match (at.src(receiver).as_str(), at.reg(index).as_int()) {
        (Some(text), Some(index)) => answer(at, dst, text.char_at(index)).next(),
        _ => at.next(),
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn char_code_at(at: Cursor, dst: Reg, receiver: Src, index: Src) -> Cursor {
    match (at.src(receiver).as_str(), at.src(index).as_int()) {
        (Some(text), Some(index)) => answer(at, dst, text.char_code_at(index)),
        _ => at.next(),
    }
}

#[inline(never)]
pub(super) fn index_of(at: Cursor, dst: Reg, receiver: Src, part: Src, from: Src) -> Cursor {
    match (at.src(receiver).as_str(), at.src(part).as_str(), at.src(from).as_int()) {
        (Some(text), Some(part), Some(from)) => answer(at, dst, text.index_of(part, from)),
        _ => at.next(),
    }
}
