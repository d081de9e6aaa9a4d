//! Methods of all values, and those of scalars, instances, closures and weak references.

use hako_builtins::ValueId;

use super::Code::{self, Plain};
use super::call::{Call, done};
use crate::{ErrorKind, Outcome, Str, Symbol, Value};

pub(super) const fn code(id: ValueId) -> Code {
    match id {
        ValueId::ToString => Plain(text),
        ValueId::Equals => Plain(|c| done(*c.this == c.args[0])),
        ValueId::Is => Plain(|c| c.string(0).map(|name| c.runtime.is_a(c.this, &name).into())),
        ValueId::As => Plain(cast),
        ValueId::TypeName => Plain(|c| done(c.runtime.type_name(c.this))),
        ValueId::NewNull => Plain(|_| done(())),
        ValueId::NewBool => Plain(|c| done(c.args.first().is_some_and(Value::is_truthy))),
        ValueId::NewInteger => Plain(|c| {
            c.runtime.call_method(c.args.first().unwrap_or(&Value::int(0)), Symbol::TO_INTEGER, &[])
        }),
        ValueId::NewFloat => {
            Plain(|c| c.runtime.call_method(c.args.first().unwrap_or(&Value::int(0)), Symbol::TO_FLOAT, &[]))
        }
        ValueId::NewString => Plain(|c| done(if c.args.is_empty() { Str::EMPTY } else { c.text(0)? })),
        ValueId::NullStringify => Plain(text),
        ValueId::ScalarStringify => Plain(text),
        ValueId::ToInteger => {
            Plain(|c| done(c.this.as_float().map_or(c.this.payload() as i64, |number| number as i64)))
        }
        ValueId::ToFloat => Plain(|c| done(c.this.as_number().unwrap_or(c.this.payload() as f64))),
        ValueId::ToBool => Plain(|c| done(c.this.is_truthy())),
        ValueId::GetField => Plain(|c| {
            c.string(0).and_then(|name| c.runtime.get_field_by_text(c.this_as(Value::as_instance), &name))
        }),
        ValueId::SetField => Plain(set_field),
        ValueId::Fini => Plain(|c| done(c.runtime.finalise(c.this_as(Value::as_instance))?)),
        ValueId::Call => Plain(|c| c.runtime.call_value(c.this, c.args)),
        ValueId::WeakToStrong => Plain(|c| done(c.this_as(Value::as_weak).upgrade())),
    }
}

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
