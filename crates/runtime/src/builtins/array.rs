//! Methods of arrays.

use super::call::{Call, done};
use super::{Builtin, Owner, Type};
use crate::{Array, ErrorKind, Outcome, Str, Value};

#[rustfmt::skip]
pub(super) static TABLE: &[Builtin] = &[
    Owner::Constructor.define(&["ArrayBox"], &[], Type::Array,
        "An empty array.",
        |_| done(Array::new())),
    Owner::Array.define(&["length", "len", "size"], &[], Type::Int,
        "The number of elements.",
        |c| done(c.this_array().len())),
    Owner::Array.define(&["isEmpty", "is_empty"], &[], Type::Bool,
        "Whether there are no elements.",
        |c| done(c.this_array().is_empty())),
    Owner::Array.define(&["get"], &["index"], Type::Any,
        "The element at a position, or null if there is none.",
        |c| done(c.this_array().get(c.int(0)?))),
    Owner::Array.define(&["set"], &["index", "value"], Type::Null,
        "Overwrites an element, or appends if `index` is the length. Other positions raise an `IndexError`.",
        |c| store(c, Array::set)),
    Owner::Array.define(&["push"], &["value"], Type::Null,
        "Adds an element at the end.",
        |c| done(c.this_array().push(c.any(0))?)),
    Owner::Array.define(&["pop"], &[], Type::Any,
        "Takes the last element out, or gives null if there is none.",
        |c| done(c.this_array().pop())),
    Owner::Array.define(&["insert"], &["index", "value"], Type::Null,
        "Adds an element at a position from 0 to the length. Other positions raise an `IndexError`.",
        |c| store(c, Array::insert)),
    Owner::Array.define(&["remove", "removeAt"], &["index"], Type::Any,
        "Takes the element at a position out, or gives null if there is none.",
        |c| done(c.this_array().remove(c.int(0)?))),
    Owner::Array.define(&["indexOf"], &["value"], Type::Int,
        "The position of the first element that is `==` to the value, or -1.",
        |c| done(c.this_array().index_of(&c.args[0]).map_or(-1, |index| index as i64))),
    Owner::Array.define(&["contains"], &["value"], Type::Bool,
        "Whether any element is `==` to the value.",
        |c| done(c.this_array().index_of(&c.args[0]).is_some())),
    Owner::Array.define(&["join"], &["separator"], Type::String,
        "One string made of each element's text, with the separator between them.",
        join),
    Owner::Array.define(&["slice"], &["start", "[end]"], Type::Array,
        "A copy of the elements from `start` up to `end`, or to the end of the array.",
        |c| done(c.this_array().slice(c.range()?)?)),
    Owner::Array.define(&["clear"], &[], Type::Null,
        "Removes every element.",
        |c| { c.this_array().clear(); done(()) }),
    Owner::Array.define(&["reverse"], &[], Type::Null,
        "Turns the order of this array around.",
        |c| { c.this_array().reverse(); done(()) }),
    Owner::Array.define(&["sort"], &[], Type::Null,
        "Puts an array of numbers, or of Strings, in rising order. Equal elements keep their order, and NaN goes last.",
        sort),
    Owner::Array.define(&["map"], &["function"], Type::Array,
        "A new array of the function's result for each element.",
        |c| collect(c, |_, result| Some(result))),
    Owner::Array.define(&["filter"], &["function"], Type::Array,
        "A new array of the elements for which the function gives a true value.",
        |c| collect(c, |element, result| result.is_truthy().then_some(element))),
    Owner::Array.define(&["forEach"], &["function"], Type::Null,
        "Calls the function with each element.",
        |c| collect(c, |_, _| None).and(done(()))),
];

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
