//! Methods of arrays.

use hako_builtins::ArrayId;

use super::Code::{self, Plain};
use super::call::{Call, done};
use crate::{Array, ErrorKind, Outcome, Str, Value};

pub(super) const fn code(id: ArrayId) -> Code {
    match id {
        ArrayId::New => Plain(|_| done(Array::new())),
        ArrayId::Length => Plain(|c| done(c.this_array().len())),
        ArrayId::IsEmpty => Plain(|c| done(c.this_array().is_empty())),
        ArrayId::Get => Plain(|c| done(c.this_array().get(c.int(0)?))),
        ArrayId::Set => Plain(|c| store(c, Array::set)),
        ArrayId::Push => Plain(|c| done(c.this_array().push(c.any(0))?)),
        ArrayId::Pop => Plain(|c| done(c.this_array().pop())),
        ArrayId::Insert => Plain(|c| store(c, Array::insert)),
        ArrayId::Remove => Plain(|c| done(c.this_array().remove(c.int(0)?))),
        ArrayId::IndexOf => {
            Plain(|c| done(c.this_array().index_of(&c.args[0]).map_or(-1, |index| index as i64)))
        }
        ArrayId::Contains => Plain(|c| done(c.this_array().index_of(&c.args[0]).is_some())),
        ArrayId::Join => Plain(join),
        ArrayId::Slice => Plain(|c| done(c.this_array().slice(c.range()?)?)),
        ArrayId::Clear => Plain(|c| {
            c.this_array().clear();
            done(())
        }),
        ArrayId::Reverse => Plain(|c| {
            c.this_array().reverse();
            done(())
        }),
        ArrayId::Sort => Plain(sort),
        ArrayId::Map => Plain(|c| collect(c, |_, result| Some(result))),
        ArrayId::Filter => Plain(|c| collect(c, |element, result| result.is_truthy().then_some(element))),
        ArrayId::ForEach => Plain(|c| collect(c, |_, _| None).and(done(()))),
    }
}

#[inline(always)]
fn store(c: &mut Call<'_>, put: impl FnOnce(&Array, i64, Value) -> Outcome<bool>) -> Outcome {
    let (array, index) = (c.this_array(), c.int(0)?);
    if put(array, index, c.any(1))? {
        return done(());
    }
    Err(c.fail(ErrorKind::IndexError, format_args!("needs an index from 0 to {}, not {index}", array.len())))
}

fn join(c: &mut Call<'_>) -> Outcome {
    let (separator, mut joined) = (c.string(0)?, Str::EMPTY);
    for (index, element) in c.this_array().iter().enumerate() {
        if index > 0 {
            joined.append(&separator)?;
        }
        c.runtime.write_text(&mut joined, &element)?;
    }
    done(joined)
}

fn sort(c: &mut Call<'_>) -> Outcome {
    if c.this_array().sort() {
        return done(());
    }
    Err(c.fail(ErrorKind::TypeError, "needs elements that are all numbers or all Strings"))
}

/// Calls the argument on a snapshot of the elements, and gathers what `keep` makes of each result.
fn collect(c: &mut Call<'_>, keep: impl Fn(Value, Value) -> Option<Value>) -> Outcome {
    c.typed(0, "a closure", Value::as_closure)?;
    let (snapshot, kept) = (c.this_array().slice(0..usize::MAX)?, Array::new());
    for element in snapshot.iter() {
        let result = c.runtime.call_value(&c.args[0], std::slice::from_ref(&element))?;
        if let Some(value) = keep(element, result) {
            kept.push(value)?;
        }
    }
    done(kept)
}
