//! Methods of all values, and those of scalars, instances, closures, weak references and results.

use super::call::{Call, done};
use super::functions::panic;
use super::{Builtin, Owner, Type};
use crate::{ErrorKind, Outcome, Str, Symbol, Value};
use Owner::{Any, Closure, Constructor, Function, Instance, Null, Result, Scalar, Weak};

const TEXT: &str = "The value's text.";

#[rustfmt::skip]
pub(super) static TABLE: &[Builtin] = &[
    Any.define(&["toString", "to_string"], &[], Type::String, TEXT, text),
    Any.define(&["equals"], &["other"], Type::Bool,
        "The same as `==`.",
        |c| done(*c.this == c.args[0])),
    Any.define(&["is"], &["type"], Type::Bool,
        "Whether the value has the named type, or inherits from it or implements it.",
        |c| c.string(0).map(|name| c.runtime.is_a(c.this, &name).into())),
    Any.define(&["as"], &["type"], Type::Any,
        "The value itself if `is` holds, and otherwise a `TypeError`.",
        cast),
    Any.define(&["type_name"], &[], Type::String,
        "The name of the value's box or enum, such as `IntegerBox`.",
        |c| done(c.runtime.type_name(c.this))),

    Constructor.define(&["NullBox", "VoidBox"], &[], Type::Null,
        "Null.",
        |_| done(())),
    Constructor.define(&["BoolBox"], &["[value]"], Type::Bool,
        "Whether the value counts as true; false if omitted.",
        |c| done(c.args.first().is_some_and(Value::is_truthy))),
    Constructor.define(&["IntegerBox"], &["[value]"], Type::Any,
        "The result of `value.toInteger()`; 0 if omitted.",
        |c| c.runtime.call_method(c.args.first().unwrap_or(&Value::int(0)), Symbol::TO_INTEGER, &[])),
    Constructor.define(&["FloatBox"], &["[value]"], Type::Any,
        "The result of `value.toFloat()`; 0.0 if omitted.",
        |c| c.runtime.call_method(c.args.first().unwrap_or(&Value::int(0)), Symbol::TO_FLOAT, &[])),
    Constructor.define(&["StringBox"], &["[value]"], Type::String,
        "The value's text; empty if omitted.",
        |c| done(if c.args.is_empty() { Str::EMPTY } else { c.text(0)? })),

    Null.define(&["stringify"], &[], Type::String, TEXT, text),
    Scalar.define(&["stringify"], &[], Type::String, TEXT, text),
    Scalar.define(&["toInteger"], &[], Type::Int,
        "Drops a Float's fraction, stopping at the ends of the Integer range. NaN and false give 0, true gives 1.",
        |c| done(c.this.as_float().map_or(c.this.payload() as i64, |number| number as i64))),
    Scalar.define(&["toFloat"], &[], Type::Float,
        "The closest Float. False gives 0 and true gives 1.",
        |c| done(c.this.as_number().unwrap_or(c.this.payload() as f64))),
    Scalar.define(&["toBool"], &[], Type::Bool,
        "Whether the value counts as true.",
        |c| done(c.this.is_truthy())),

    Instance.define(&["getField"], &["name"], Type::Any,
        "Reads the field or property with this name.",
        |c| c.string(0).and_then(|name| c.runtime.get_field_by_text(c.this_as(Value::as_instance), &name))),
    Instance.define(&["setField"], &["name", "value"], Type::Null,
        "Writes the field with this name.",
        set_field),
    Instance.define(&["fini"], &[], Type::Null,
        "Runs the box's own `fini`, then finalises the instances in its declared fields and clears them.",
        |c| done(c.runtime.finalise(c.this_as(Value::as_instance))?)),
    Closure.define(&["call"], &["..."], Type::Any,
        "Calls the closure.",
        |c| c.runtime.call_value(c.this, c.args)),
    Weak.define(&["weak_to_strong"], &[], Type::Any,
        "The target, or null if it has been released or finalised.",
        |c| done(c.this_as(Value::as_weak).upgrade())),

    Function.define(&["Result.Ok", "ResultBox.Ok"], &["value"], Type::Library(Result),
        "A result that stands for success.",
        |c| done(Value::result(true, c.any(0)))),
    Function.define(&["Result.Err", "ResultBox.Err"], &["error"], Type::Library(Result),
        "A result that stands for failure.",
        |c| done(Value::result(false, c.any(0)))),
    Result.define(&["isOk", "is_ok"], &[], Type::Bool,
        "Whether `Result.Ok` made it.",
        |c| done(result(c).is_ok())),
    Result.define(&["isErr", "is_err"], &[], Type::Bool,
        "Whether `Result.Err` made it.",
        |c| done(result(c).is_err())),
    Result.define(&["getValue", "get_value"], &[], Type::Any,
        "The value of a success, or null.",
        |c| done(result(c).ok().cloned())),
    Result.define(&["getError", "get_error"], &[], Type::Any,
        "The error of a failure, or null.",
        |c| done(result(c).err().cloned())),
    Result.define(&["unwrap"], &[], Type::Any,
        "The value of a success. A failure passes its error to `panic`.",
        |c| result(c).cloned().map_err(|error| panic(c.runtime, error))),
];

fn text(c: &mut Call<'_>) -> Outcome {
    done(c.runtime.text(c.this)?)
}

fn cast(c: &mut Call<'_>) -> Outcome {
    let name = c.string(0)?;
    if c.runtime.is_a(c.this, &name) {
        return Ok(c.this.clone());
    }
    let found = c.runtime.describe_type(c.this);
    Err(c.fail(ErrorKind::TypeError, format_args!("expected {name}, but found {found}")))
}

fn set_field(c: &mut Call<'_>) -> Outcome {
    let name = c.string(0)?;
    done(c.runtime.set_field_by_text(c.this_as(Value::as_instance), &name, c.any(1))?)
}

fn result<'a>(c: &Call<'a>) -> std::result::Result<&'a Value, &'a Value> {
    c.this_as(Value::as_result)
}
