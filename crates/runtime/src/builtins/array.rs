//! Methods of arrays.

use hako_builtins::ArrayId;

use super::Code::{self, Plain};
use super::call::{Call, done};
use super::sort;
use crate::{Array, ErrorKind, Outcome, Str, Value};

pub(super) const fn code(id: ArrayId) -> Code {
    match id {
        ArrayId::New => Plain(|_| done(Array::new())),
        ArrayId::Filled => Plain(filled),
        ArrayId::Length => Plain(|call| done(call.this_array().len())),
        ArrayId::IsEmpty => Plain(|call| done(call.this_array().is_empty())),
        ArrayId::Get => Plain(|call| done(call.this_array().get(call.int(0)?))),
        ArrayId::Set => Plain(|call| store(call, Array::set)),
        ArrayId::Push => Plain(|call| done(call.this_array().push(call.any(0))?)),
        ArrayId::PushAll => Plain(|call| done(call.this_array().push_all(call.array(0)?)?)),
        ArrayId::Pop => Plain(|call| done(call.this_array().pop())),
        ArrayId::Insert => Plain(|call| store(call, Array::insert)),
        ArrayId::Remove => Plain(|call| done(call.this_array().remove(call.int(0)?))),
        ArrayId::IndexOf => {
            Plain(|call| done(call.this_array().index_of(&call.args[0]).map_or(-1, |index| index as i64)))
        }
        ArrayId::Contains => Plain(|call| done(call.this_array().index_of(&call.args[0]).is_some())),
        ArrayId::Join => Plain(join),
        ArrayId::Slice => Plain(|call| done(call.this_array().slice(call.range()?)?)),
        ArrayId::Copy => Plain(|call| done(call.this_array().slice(0..usize::MAX)?)),
        ArrayId::Concat => Plain(|call| done(call.this_array().concat(call.array(0)?)?)),
        ArrayId::Clear => Plain(|call| {
            call.this_array().clear();
            done(())
        }),
        ArrayId::Reverse => Plain(|call| {
            call.this_array().reverse();
            done(())
        }),
        ArrayId::Reversed => {
            Plain(|call| done(call.this_array().slice(0..usize::MAX).inspect(Array::reverse)?))
        }
        ArrayId::Sort => Plain(sort::sort),
        ArrayId::Sorted => Plain(|call| done(sort::sorted(call)?)),
        ArrayId::SortBy => Plain(|call| sort::in_place(call, sort::sorted_by)),
        ArrayId::SortedBy => Plain(|call| done(sort::sorted_by(call)?)),
        ArrayId::Map => Plain(|call| collect(call, |_, result| Some(result))),
        ArrayId::Filter => {
            Plain(|call| collect(call, |element, result| result.is_truthy().then_some(element)))
        }
        ArrayId::ForEach => Plain(|call| collect(call, |_, _| None).and(done(()))),
        ArrayId::Reduce => Plain(reduce),
        ArrayId::Find => Plain(|call| done(search(call, true)?.map(|(_, element)| element))),
        ArrayId::FindIndex => Plain(|call| done(search(call, true)?.map_or(-1, |(index, _)| index as i64))),
        ArrayId::Any => Plain(|call| done(search(call, true)?.is_some())),
        ArrayId::All => Plain(|call| done(search(call, false)?.is_none())),
    }
}

#[inline(always)]
fn store(call: &mut Call<'_>, put: impl FnOnce(&Array, i64, Value) -> Outcome<bool>) -> Outcome {
    let (array, index) = (call.this_array(), call.int(0)?);
    if put(array, index, call.any(1))? {
        return done(());
    }
    Err(call
        .fail(ErrorKind::IndexError, format_args!("needs an index from 0 to {}, not {index}", array.len())))
}

fn join(call: &mut Call<'_>) -> Outcome {
    let (separator, mut joined) = (call.string(0)?, Str::EMPTY);
    for (index, element) in call.this_array().iter().enumerate() {
        if index > 0 {
            joined.append(&separator)?;
        }
        call.runtime.write_text(&mut joined, &element)?;
    }
    done(joined)
}

fn filled(call: &mut Call<'_>) -> Outcome {
    let count = call.int(0)?;
    match usize::try_from(count) {
        Ok(count) => done(Array::filled(count, &call.args[1])?),
        Err(_) => {
            Err(call.fail(ErrorKind::ValueError, format_args!("needs a count of 0 or more, not {count}")))
        }
    }
}

/// The elements at the positions that the array has now, as they are when each is reached. A search that stops
/// early must not pay for a snapshot, and a closure that pushes must not make it endless.
fn present_elements(array: &Array) -> impl Iterator<Item = Value> {
    array.iter().take(array.len())
}

/// The position and value of the first element whose result has the `wanted` truth.
fn search(call: &mut Call<'_>, wanted: bool) -> Outcome<Option<(usize, Value)>> {
    let function = call.closure(0)?;
    for (index, element) in present_elements(call.this_array()).enumerate() {
        if call.runtime.call_value(function, std::slice::from_ref(&element))?.is_truthy() == wanted {
            return Ok(Some((index, element)));
        }
    }
    Ok(None)
}

fn reduce(call: &mut Call<'_>) -> Outcome {
    let (function, mut elements) = (call.closure(0)?, present_elements(call.this_array()));
    let Some(initial) = call.args.get(1).cloned().or_else(|| elements.next()) else {
        return Err(call.fail(ErrorKind::ValueError, "needs an initial value for an empty array"));
    };
    elements.try_fold(initial, |total, element| call.runtime.call_value(function, &[total, element]))
}

/// Calls the argument on a snapshot of the elements, and gathers what `keep` makes of each result.
fn collect(call: &mut Call<'_>, keep: impl Fn(Value, Value) -> Option<Value>) -> Outcome {
    let function = call.closure(0)?;
    let (snapshot, kept) = (call.this_array().slice(0..usize::MAX)?, Array::new());
    for element in snapshot.iter() {
        let result = call.runtime.call_value(function, std::slice::from_ref(&element))?;
        if let Some(value) = keep(element, result) {
            kept.push(value)?;
        }
    }
    done(kept)
}
