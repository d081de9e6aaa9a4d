//! The instructions that are rare or long, and the uncommon cases of the others.

use hako_base::BinaryOp;
use hako_runtime::{
    Array, ClassId, Closure, ErrorKind, Failure, Key, MAX_SLOTS, Map, Outcome, Runtime, Stop, Value, VarCell,
};

use super::Machine;
use super::cursor::Cursor;
use super::interpret::{is_one_of, is_variant};
use crate::bytecode::{Arg, Args, FieldCache, Instr, Reg, Test};

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn slow_step(&self, runtime: &mut Runtime, mut at: Cursor) -> Outcome<Cursor> {
        use BinaryOp::{Divide, Multiply, Remainder, Subtract};
        Ok(match *at.instr() {
            Instr::Swap { a, b } => {
                let from_a = at.replace(a, Value::NULL);
                let from_b = at.replace(b, from_a);
                at.give(a, from_b)
            }
            Instr::LoadCaptures { first, last } => {
                // The closure is out of its register meanwhile, so that it can be read while others are written.
                let callee = at.replace(Reg::new(0), Value::NULL);
                let closure = callee.as_closure().expect("only closures have captures");
                for (index, capture) in (first.index()..=last.index()).zip(closure.captures()) {
                    at.give(Reg::new(index), capture.clone());
                }
                at.give(Reg::new(0), callee)
            }

            Instr::Sub { dst, a, b } => at.give(dst, runtime.binary(Subtract, at.reg(a), at.reg(b))?),
            Instr::Mul { dst, a, b } => at.give(dst, runtime.binary(Multiply, at.reg(a), at.reg(b))?),
            Instr::Div { dst, a, b } => at.give(dst, runtime.binary(Divide, at.reg(a), at.reg(b))?),
            Instr::Rem { dst, a, b } => at.give(dst, runtime.binary(Remainder, at.reg(a), at.reg(b))?),
            Instr::SubInt { dst, a, b } => at.give(dst, runtime.binary(Subtract, at.reg(a), &b.into())?),
            Instr::MulInt { dst, a, b } => at.give(dst, runtime.binary(Multiply, at.reg(a), &b.into())?),
            Instr::DivInt { dst, a, b } => at.give(dst, runtime.binary(Divide, at.reg(a), &b.into())?),
            Instr::RemInt { dst, a, b } => at.give(dst, runtime.binary(Remainder, at.reg(a), &b.into())?),
            Instr::SubAny { dst, a, b } => at.give(dst, runtime.binary(Subtract, at.src(a), at.src(b))?),
            Instr::MulAny { dst, a, b } => at.give(dst, runtime.binary(Multiply, at.src(a), at.src(b))?),
            Instr::DivAny { dst, a, b } => at.give(dst, runtime.binary(Divide, at.src(a), at.src(b))?),
            Instr::Binary { op, dst, a, b } => at.give(dst, runtime.binary(op, at.src(a), at.src(b))?),
            Instr::AddInt { takes_a, dst, a, b } => {
                at.give(dst, sum(runtime, &at, Arg::new(a.into(), takes_a), &b.into())?)
            }
            Instr::Loop { header } | Instr::LoopCompare { header, .. } => {
                self.repeat_hot(runtime, at, header)
            }
            Instr::LoopStep { counter, step, .. } => {
                at.give(counter, sum(runtime, &at, Arg::new(counter.into(), true), &Value::int(step.into()))?)
            }
            Instr::Compare { test, dst, a, b } => at.give(dst, passes(runtime, test, at.src(a), at.src(b))?),
            Instr::JumpCompare { test, a, b, to } => {
                at.jump_if(passes(runtime, test, at.reg(a), at.reg(b))?, to)
            }
            Instr::JumpCompareInt { test, a, to, b } => {
                at.jump_if(passes(runtime, test, at.reg(a), &b.into())?, to)
            }
            Instr::JumpCompareAny { test, a, b, to } => {
                at.jump_if(passes(runtime, test, at.src(a), at.src(b))?, to)
            }
            Instr::Unary { op, dst, src } => at.give(dst, runtime.unary(op, at.src(src))?),
            Instr::RangeBound { src, .. } => return Err(runtime.bad_range_bound(at.src(src))),
            Instr::OneOf { dst, subject, choices } => at.give(dst, is_one_of(&at, at.src(subject), choices)),
            Instr::IsVariant { dst, subject, variant } => at.give(dst, is_variant(at.src(subject), variant)),
            Instr::LacksKey { dst, subject, name } => at.give(dst, runtime.lacks_key(at.src(subject), name)),
            Instr::IsType { dst, subject, name } => {
                at.give(dst, runtime.is_a(at.src(subject), runtime.symbol_text(name)))
            }

            Instr::NewArray { dst, items } => at.give(dst, Array::from_values(at.values(items))?),
            Instr::NewMap { dst, entries } => at.give(dst, new_map(at, entries)?),
            Instr::NewVariant { dst, payloads, variant } => {
                let value = runtime.new_enum(variant, slot_values(&at, payloads)?);
                at.give(dst, value)
            }
            Instr::NewClosure { dst, captures, function, parameters } => {
                let closure = Closure::new(function, parameters, slot_values(&at, captures)?);
                at.give(dst, closure)
            }
            Instr::NewCell { dst, value } => at.give(dst, VarCell::new(at.arg(value))),
            Instr::GetField { dst, object, name, .. } => {
                if let Some(cache) = find_slot(at.reg(object), |class| runtime.readable_slot(class, name)) {
                    at.patch(Instr::GetField { dst, object, name, cache });
                    return Ok(at);
                }
                at.give(dst, runtime.get_field(at.reg(object), name)?)
            }
            Instr::SetField { object, value, name, .. } => {
                if let Some(cache) = find_slot(at.reg(object), |class| runtime.writable_slot(class, name)) {
                    at.patch(Instr::SetField { object, value, name, cache });
                    return Ok(at);
                }
                runtime.set_field(at.reg(object), name, at.arg(value))?;
                at.next()
            }
            Instr::LoadShared { dst, owner } => at.give(dst, self.linker.shared_instance(runtime, owner)?),
            Instr::LoadFunction { dst, function } => at.give(dst, self.linker.function_value(function)),

            // A call is linked when it first runs, and its target is woken once in each run. Then it runs again.
            Instr::CallFunction { dst, args, function } => {
                at.patch(Instr::CallCode { dst, args, code: self.code_address(runtime, function) });
                at
            }
            Instr::CallStatic { dst, args, owner, name } => {
                at.patch(Instr::CallShared {
                    dst,
                    args,
                    call: self.store.shared_call(owner, name, args.len()),
                });
                at
            }
            Instr::New { dst, args, owner } => {
                at.patch(Instr::Construct {
                    dst,
                    args,
                    construction: self.store.construction(owner, args.len()),
                });
                at
            }
            Instr::CallCode { code, .. } => {
                // SAFETY: the store keeps what a linked call points to.
                self.code_address(runtime, unsafe { (*code).function });
                at
            }
            Instr::CallShared { args, call, .. } => {
                // SAFETY: `step` has found it asleep.
                unsafe { self.wake_shared_call(runtime, call, args.len()) }?;
                at
            }
            Instr::Construct { args, construction, .. } => {
                // SAFETY: `step` has found it asleep.
                unsafe { self.wake_construction(runtime, construction, args.len()) }?;
                at
            }
            Instr::CallParent { dst, args, parent, name } => {
                self.call_parent(runtime, at, (dst, args), parent, name)?
            }

            Instr::Caught { dst } => at.give(dst, runtime.catch()),
            Instr::Raise { error } => {
                return Err(runtime.resume(at.src(error).as_error().expect("it was caught").clone()));
            }
            Instr::LateError { message } => {
                return Err(
                    runtime.raise(ErrorKind::NameError, at.src(message).as_str().expect("it is text"))
                );
            }
            Instr::NoMatch { subject } => return Err(runtime.match_error(at.src(subject))),
            Instr::Halt { result } => return Err(runtime.stop(Stop::Halt(at.src(result).clone()))),
            Instr::Mark { role, mark, .. } => {
                self.pass_mark(runtime, at, mark, role)?;
                at.next()
            }
            _ => unreachable!("the instruction has no slow case"),
        })
    }
}

/// An `Add` or `AddAny` of anything but two numbers of one type.
#[inline(never)]
pub(super) fn add(runtime: &mut Runtime, mut at: Cursor) -> Outcome<Cursor> {
    let (takes_a, dst, a, b) = match *at.instr() {
        Instr::Add { takes_a, dst, a, b } => (takes_a, dst, a.into(), b.into()),
        Instr::AddAny { takes_a, dst, a, b } => (takes_a, dst, a, b),
        _ => unreachable!("the instruction is no addition"),
    };
    at.try_give(dst, sum(runtime, &at, Arg::new(a, takes_a), at.src(b)))
}

/// If `a` is a String at its last read, it is moved out of its register. It may then have no other owner, and so
/// can grow in place.
#[inline(always)]
fn sum(runtime: &mut Runtime, at: &Cursor, a: Arg, b: &Value) -> Outcome {
    let Some(mut text) = at.src(a.src()).as_str().cloned() else {
        return runtime.binary(BinaryOp::Add, at.src(a.src()), b);
    };
    if a.is_last_read() {
        drop(at.arg(a));
    }
    runtime.append_text(&mut text, b)?;
    Ok(text.into())
}

fn passes(runtime: &mut Runtime, test: Test, a: &Value, b: &Value) -> Outcome<bool> {
    Ok(runtime.binary(test.op, a, b)?.is_truthy() == test.wanted())
}

/// What a field instruction should remember about this object, if the field is a plain slot of it.
fn find_slot(object: &Value, slot_in: impl FnOnce(ClassId) -> Option<u32>) -> Option<FieldCache> {
    let instance = object.as_instance().filter(|instance| !instance.is_dead())?;
    Some(FieldCache { class: instance.cache_key(), slot: slot_in(instance.class())? })
}

fn new_map(at: Cursor, entries: Args) -> Outcome<Map> {
    let map = Map::with_room(entries.len() / 2);
    for &[key, value] in at.list(entries).as_chunks().0 {
        map.set(Key::of(at.src(key.src())).expect("keys are String constants"), at.arg(value))?;
    }
    Ok(map)
}

/// The values of a new record, which has a limit on their number.
fn slot_values(at: &Cursor, args: Args) -> Outcome<impl ExactSizeIterator<Item = Value>> {
    if args.len() > MAX_SLOTS { Err(Failure::OUT_OF_MEMORY) } else { Ok(at.values(args)) }
}
