//! Methods of arrays.

use hako_builtins::ArrayId;

use super::Code::{self, Plain};
use super::call::{Call, done};
use crate::{Array, ErrorKind, Outcome, Str, Value};

pub(super) const fn code(id: ArrayId) -> Code {
    match id {
        ArrayId::New => Plain(|_| done(Array::new())),
        ArrayId::Length => Plain(|call| done(call.this_array().len())),
        ArrayId::IsEmpty => Plain(|call| done(call.this_array().is_empty())),
        ArrayId::Get => Plain(|call| done(call.this_array().get(call.int(0)?))),
        ArrayId::Set => Plain(|call| store(call, Array::set)),
        ArrayId::Push => Plain(|call| done(call.this_array().push(call.any(0))?)),
        ArrayId::Pop => Plain(|call| done(call.this_array().pop())),
        ArrayId::Insert => Plain(|call| store(call, Array::insert)),
        ArrayId::Remove => Plain(|call| done(call.this_array().remove(call.int(0)?))),
        ArrayId::IndexOf => {
            Plain(|call| done(call.this_array().index_of(&call.args[0]).map_or(-1, |index| index as i64)))
        }
        ArrayId::Contains => Plain(|call| done(call.this_array().index_of(&call.args[0]).is_some())),
        ArrayId::Join => Plain(join),
        ArrayId::Slice => Plain(|call| done(call.this_array().slice(call.range()?)?)),
        ArrayId::Clear => Plain(|call| {
            call.this_array().clear();
            done(())
        }),
        ArrayId::Reverse => Plain(|call| {
            call.this_array().reverse();
            done(())
        }),
        ArrayId::Sort => Plain(sort),
        ArrayId::Map => Plain(|call| collect(call, |_, result| Some(result))),
        ArrayId::Filter => {
            Plain(|call| collect(call, |element, result| result.is_truthy().then_some(element)))
        }
        ArrayId::ForEach => Plain(|call| collect(call, |_, _| None).and(done(()))),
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

fn sort(call: &mut Call<'_>) -> Outcome {
    if call.this_array().sort() {
        return done(());
    }
    Err(call.fail(ErrorKind::TypeError, "needs elements that are all numbers or all Strings"))
}

/// Calls the argument on a snapshot of the elements, and gathers what `keep` makes of each result.
fn collect(call: &mut Call<'_>, keep: impl Fn(Value, Value) -> Option<Value>) -> Outcome {
    call.typed(0, "a closure", Value::as_closure)?;
    let (snapshot, kept) = (call.this_array().slice(0..usize::MAX)?, Array::new());
    for element in snapshot.iter() {
        let result = call.runtime.call_value(&call.args[0], std::slice::from_ref(&element))?;
        if let Some(value) = keep(element, result) {
            kept.push(value)?;
        }
    }
    done(kept)
}
