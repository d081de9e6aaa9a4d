//! Methods of all values, and those of scalars, instances, closures and weak references.

use hako_builtins::ValueId;

use super::Code::{self, Plain};
use super::call::{Call, done};
use crate::ops::USUAL_DEPTH;
use crate::{ErrorKind, Outcome, Str, Symbol, Value};

pub(super) const fn code(id: ValueId) -> Code {
    match id {
        ValueId::ToString => Plain(text),
        ValueId::Inspect => Plain(inspect),
        ValueId::Equals => Plain(|call| done(*call.this == call.args[0])),
        ValueId::Is => Plain(|call| call.string(0).map(|name| call.runtime.is_a(call.this, &name).into())),
        ValueId::As => Plain(cast),
        ValueId::TypeName => Plain(|call| done(call.runtime.type_name(call.this))),
        ValueId::NewNull => Plain(|_| done(())),
        ValueId::NewBool => Plain(|call| done(call.args.first().is_some_and(Value::is_truthy))),
        ValueId::NewInteger => Plain(|call| {
            call.runtime.call_method(call.args.first().unwrap_or(&Value::int(0)), Symbol::TO_INTEGER, &[])
        }),
        ValueId::NewFloat => Plain(|call| {
            call.runtime.call_method(call.args.first().unwrap_or(&Value::int(0)), Symbol::TO_FLOAT, &[])
        }),
        ValueId::NewString => {
            Plain(|call| done(if call.args.is_empty() { Str::EMPTY } else { call.text(0)? }))
        }
        ValueId::NullStringify => Plain(text),
        ValueId::ScalarStringify => Plain(text),
        ValueId::ToInteger => Plain(|call| {
            done(call.this.as_float().map_or(call.this.payload() as i64, |number| number as i64))
        }),
        ValueId::ToFloat => Plain(|call| done(call.this.as_number().unwrap_or(call.this.payload() as f64))),
        ValueId::ToBool => Plain(|call| done(call.this.is_truthy())),
        ValueId::GetField => Plain(|call| {
            call.string(0)
                .and_then(|name| call.runtime.get_field_by_text(call.this_as(Value::as_instance), &name))
        }),
        ValueId::SetField => Plain(set_field),
        ValueId::Fini => Plain(|call| done(call.runtime.finalise(call.this_as(Value::as_instance))?)),
        ValueId::Call => Plain(|call| call.runtime.call_value(call.this, call.args)),
        ValueId::WeakToStrong => Plain(|call| done(call.this_as(Value::as_weak).upgrade())),
    }
}

fn text(call: &mut Call<'_>) -> Outcome {
    done(call.runtime.text(call.this)?)
}

fn inspect(call: &mut Call<'_>) -> Outcome {
    let depth = if call.args.len() > 1 { call.int_within(1, 0..=1000)? as usize } else { USUAL_DEPTH };
    done(call.runtime.inspect_to_depth(&call.args[0], depth)?)
}

fn cast(call: &mut Call<'_>) -> Outcome {
    let name = call.string(0)?;
    if call.runtime.is_a(call.this, &name) {
        return Ok(call.this.clone());
    }
    let found = call.runtime.describe_type(call.this);
    Err(call.fail(ErrorKind::TypeError, format_args!("expected {name}, but found {found}")))
}

fn set_field(call: &mut Call<'_>) -> Outcome {
    let name = call.string(0)?;
    done(call.runtime.set_field_by_text(call.this_as(Value::as_instance), &name, call.any(1))?)
}
