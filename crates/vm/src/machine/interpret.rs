//! The dispatch loop, and the common case of each hot instruction.
//!
//! Whatever is rare or long is out of line, so that the cursor stays in machine registers. The
//! rest is inlined, except in debug builds, where that would make each nested call need far more stack.

use hako_base::BinaryOp;
use hako_runtime::{Arithmetic, Failure, Outcome, Runtime, Tag, Value, VariantId};

use super::cursor::{Cursor, assign};
use super::{Machine, shortcuts, slow};
use crate::bytecode::{Args, FieldCache, Instr, Reg, Target, Test};

/// Where an instruction leads. `None` says that this is not its common case, and that it changed nothing.
type Step = Option<Cursor>;

impl Machine {
    /// Runs until the frame that `at` is in has ended.
    pub(super) fn interpret(&self, runtime: &mut Runtime, mut at: Cursor) -> Outcome<()> {
        loop {
            while let Some(next) = self.step(runtime, at) {
                at = next;
            }
            std::hint::cold_path();
            if let Instr::Leave { has_failed } = *at.instr() {
                return if has_failed { Err(Failure::PENDING) } else { Ok(()) };
            }
            at = self.slow_step(runtime, at).unwrap_or_else(|_| self.unwind(runtime, at));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step(&self, runtime: &mut Runtime, at: Cursor) -> Step {
        use BinaryOp::{Divide, Multiply, Remainder, Subtract};
        macro_rules! attempt {
            ($outcome:expr) => {
                match $outcome {
                    Ok(next) => next,
                    Err(_) => return Some(self.unwind(runtime, at)),
                }
            };
        }
        macro_rules! begin_round {
            ($header:expr) => {
                attempt!(self.poll(runtime));
                if self.stack.code_of(at).heat.count_round($header) {
                    return None;
                }
            };
        }
        Some(match *at.instr() {
            Instr::Move { dst, src } => at.give(dst, at.arg(src)),
            Instr::Clear { dst } => at.give(dst, Value::NULL),

            Instr::Add { dst, a, b, .. } => attempt!(add(runtime, at, dst, at.reg(a), at.reg(b))),
            Instr::Sub { dst, a, b } => arithmetic(at, Subtract, dst, at.reg(a), at.reg(b))?,
            Instr::Mul { dst, a, b } => arithmetic(at, Multiply, dst, at.reg(a), at.reg(b))?,
            Instr::Div { dst, a, b } => arithmetic(at, Divide, dst, at.reg(a), at.reg(b))?,
            Instr::Rem { dst, a, b } => on_integers(at, Remainder, dst, at.reg(a), at.reg(b))?,
            Instr::AddInt { dst, a, b, .. } => with_integer(at, BinaryOp::Add, dst, at.reg(a), b)?,
            Instr::SubInt { dst, a, b } => with_integer(at, Subtract, dst, at.reg(a), b)?,
            Instr::MulInt { dst, a, b } => with_integer(at, Multiply, dst, at.reg(a), b)?,
            Instr::DivInt { dst, a, b } => with_integer(at, Divide, dst, at.reg(a), b)?,
            Instr::RemInt { dst, a, b } => with_integer(at, Remainder, dst, at.reg(a), b)?,
            Instr::AddAny { dst, a, b, .. } => attempt!(add(runtime, at, dst, at.src(a), at.src(b))),
            Instr::SubAny { dst, a, b } => arithmetic(at, Subtract, dst, at.src(a), at.src(b))?,
            Instr::MulAny { dst, a, b } => arithmetic(at, Multiply, dst, at.src(a), at.src(b))?,
            Instr::DivAny { dst, a, b } => arithmetic(at, Divide, dst, at.src(a), at.src(b))?,
            Instr::Binary { op, dst, a, b } => on_integers(at, op, dst, at.src(a), at.src(b))?,
            Instr::Compare { test, dst, a, b } => at.give(dst, compare(test, at.src(a), at.src(b))?),
            Instr::Equal { wanted, dst, a, b } => at.give(dst, (at.src(a) == at.src(b)) == wanted),
            Instr::Truth { wanted, dst, src } => at.give(dst, is_truthy(at.src(src)) == wanted),
            Instr::RangeBound { dst, src } => at.give(dst, at.src(src).as_int()?),

            Instr::Jump { to } => at.jump(to),
            Instr::JumpTruth { wanted, src, to } => at.jump_if(is_truthy(at.reg(src)) == wanted, to),
            Instr::JumpCompare { test, a, b, to } => at.jump_if(compare(test, at.reg(a), at.reg(b))?, to),
            Instr::JumpCompareInt { test, a, to, b } => at.jump_if(test.passes(at.reg(a).as_int()?, b), to),
            Instr::JumpCompareAny { test, a, b, to } => at.jump_if(compare(test, at.src(a), at.src(b))?, to),
            Instr::JumpEqual { wanted, a, b, to } => at.jump_if((at.src(a) == at.src(b)) == wanted, to),
            Instr::JumpIdentical { wanted, a, b, to } => {
                at.jump_if(at.reg(a).is_identical(at.src(b)) == wanted, to)
            }
            Instr::JumpOneOf { wanted, subject, choices, to } => {
                at.jump_if(is_one_of(at, at.reg(subject), choices) == wanted, to)
            }
            Instr::JumpVariant { wanted, subject, variant, to } => {
                at.jump_if(is_variant(at.reg(subject), variant) == wanted, to)
            }

            Instr::Loop { header } => {
                begin_round!(header);
                at.jump(header)
            }
            Instr::LoopCompare { test, a, b, header, to } => {
                begin_round!(header);
                match (at.reg(a).as_int(), at.src(b).as_int()) {
                    (Some(a), Some(b)) => repeat_unless(test.passes(a, b), at, header, || at.jump(to)),
                    _ => at.jump(header),
                }
            }
            Instr::LoopStep { test, counter, step, limit, header } => {
                begin_round!(header);
                let sum = at.reg(counter).as_int()?.wrapping_add(step.into());
                let next = at.give(counter, sum);
                let is_done = at.src(limit).as_int().is_none_or(|limit| test.passes(sum, limit));
                repeat_unless(is_done, at, header, || next)
            }

            Instr::GetField { dst, object, cache, .. } => {
                // SAFETY: the slot is in the instance.
                at.give(dst, unsafe { (*cached_slot(at.reg(object), cache)?).clone() })
            }
            Instr::SetField { object, value, cache, .. } => {
                let slot = cached_slot(at.reg(object), cache)?;
                // SAFETY: the slot is in the instance, and instances lend no references to their slots.
                unsafe { assign(slot, at.arg(value)) };
                at.next()
            }
            Instr::Payload { dst, subject, index } => {
                let payload = at.reg(subject).as_enum().and_then(|value| value.payload().get(index as usize));
                at.give(dst, payload.expect("the variant was tested").clone())
            }
            Instr::LoadCell { dst, cell } => at.give(dst, at.reg(cell).as_cell().expect(CELL).get()),
            Instr::StoreCell { cell, value } => {
                at.reg(cell).as_cell().expect(CELL).set(at.arg(value));
                at.next()
            }
            Instr::LoadGlobal { dst, global } => at.give(dst, runtime.global(global).clone()),
            Instr::StoreGlobal { global, value } => {
                *runtime.global(global) = at.arg(value);
                at.next()
            }

            Instr::Length { dst, receiver } => shortcuts::length(at, dst, receiver),
            Instr::Get { dst, receiver, key } => shortcuts::get(at, dst, receiver, key),
            Instr::Set { receiver, key, value } => attempt!(shortcuts::set(at, receiver, key, value)),
            Instr::Has { dst, receiver, key } => shortcuts::has(at, dst, receiver, key),
            Instr::Push { receiver, value } => attempt!(shortcuts::push(at, receiver, value)),
            Instr::Pop { dst, receiver } => shortcuts::pop(at, dst, receiver),
            Instr::Substring { dst, receiver, start, end } => {
                attempt!(shortcuts::substring(at, dst, receiver, start, end))
            }
            Instr::CharAt { dst, receiver, index } => shortcuts::char_at(at, dst, receiver, index),
            Instr::CharCodeAt { dst, receiver, index } => shortcuts::char_code_at(at, dst, receiver, index),
            Instr::IndexOf { dst, receiver, part, from } => {
                shortcuts::index_of(at, dst, receiver, part, from)
            }

            Instr::CallCode { dst, args, code } => {
                // SAFETY: the machine keeps what a linked call points to.
                attempt!(self.call_code(runtime, at, dst, args, unsafe { &*code }))
            }
            Instr::CallShared { dst, args, call } => {
                // SAFETY: as above.
                attempt!(self.call_shared(runtime, at, dst, args, unsafe { &*call }))
            }
            Instr::Construct { dst, args, construction } => {
                // SAFETY: as above.
                attempt!(self.construct(runtime, at, dst, args, unsafe { &*construction }))
            }
            Instr::CallMethod { dst, args, selector, .. } => {
                attempt!(self.call_method(runtime, at, dst, args, selector))
            }
            Instr::CallValue { dst, args } => attempt!(self.call_value(runtime, at, dst, args)),
            Instr::CallBuiltin { dst, args, builtin } => {
                attempt!(self.call_builtin(runtime, at, dst, args, builtin))
            }
            Instr::Return { src } => self.leave(at, src),

            // Listed, since a wildcard would cost every dispatch a range check.
            Instr::Leave { .. }
            | Instr::Swap { .. }
            | Instr::LoadCaptures { .. }
            | Instr::Unary { .. }
            | Instr::OneOf { .. }
            | Instr::IsVariant { .. }
            | Instr::IsType { .. }
            | Instr::LacksKey { .. }
            | Instr::NewArray { .. }
            | Instr::NewMap { .. }
            | Instr::NewVariant { .. }
            | Instr::NewClosure { .. }
            | Instr::NewCell { .. }
            | Instr::LoadShared { .. }
            | Instr::LoadFunction { .. }
            | Instr::CallFunction { .. }
            | Instr::CallStatic { .. }
            | Instr::New { .. }
            | Instr::CallParent { .. }
            | Instr::Caught { .. }
            | Instr::Raise { .. }
            | Instr::LateError { .. }
            | Instr::NoMatch { .. }
            | Instr::Halt { .. } => return None,
        })
    }
}

const CELL: &str = "only `NewCell` makes what is used as a cell";

#[cfg_attr(not(debug_assertions), inline(always))]
fn with_integer(at: Cursor, op: BinaryOp, dst: Reg, a: &Value, b: i64) -> Step {
    let result = a.as_int().and_then(|a| op.on_integers(a, b));
    Some(at.give(dst, result?))
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn on_integers(at: Cursor, op: BinaryOp, dst: Reg, a: &Value, b: &Value) -> Step {
    with_integer(at, op, dst, a, b.as_int()?)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn arithmetic(at: Cursor, op: BinaryOp, dst: Reg, a: &Value, b: &Value) -> Step {
    if let (Some(a), Some(b)) = (a.as_int(), b.as_int()) {
        Some(at.give(dst, op.on_integers(a, b)?))
    } else if let (Some(a), Some(b)) = (a.as_float(), b.as_float()) {
        Some(at.give(dst, op.on_floats(a, b)?))
    } else {
        None
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn add(runtime: &mut Runtime, at: Cursor, dst: Reg, a: &Value, b: &Value) -> Outcome<Cursor> {
    arithmetic(at, BinaryOp::Add, dst, a, b).map_or_else(|| slow::add(runtime, at), Ok)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn compare(test: Test, a: &Value, b: &Value) -> Option<bool> {
    if let (Some(a), Some(b)) = (a.as_int(), b.as_int()) {
        Some(test.passes(a, b))
    } else if (a.tag(), b.tag()) == (Tag::ShortString, Tag::ShortString) {
        Some(test.passes(a.payload(), b.payload()))
    } else if let (Some(a), Some(b)) = (a.as_float(), b.as_float()) {
        Some(test.passes_floats(a, b))
    } else {
        None
    }
}

#[inline(always)]
fn is_truthy(value: &Value) -> bool {
    value.as_bool().unwrap_or_else(|| {
        std::hint::cold_path();
        value.is_truthy()
    })
}

#[inline(always)]
pub(super) fn is_one_of(at: Cursor, subject: &Value, choices: Args) -> bool {
    let mut choices = at.list(choices).iter().map(|choice| at.src(choice.src()));
    if subject.tag() == Tag::ShortString {
        choices.any(|choice| subject.is_identical(choice))
    } else {
        choices.any(|choice| subject == choice)
    }
}

#[inline(always)]
pub(super) fn is_variant(subject: &Value, variant: VariantId) -> bool {
    subject.as_enum().is_some_and(|value| value.variant() == variant)
}

/// Goes on after the comparison at `header`, whose jump is not taken, unless `is_done`.
#[inline(always)]
fn repeat_unless(is_done: bool, at: Cursor, header: Target, done: impl FnOnce() -> Cursor) -> Cursor {
    if is_done {
        std::hint::cold_path();
        done()
    } else {
        at.jump(header).next()
    }
}

#[inline(always)]
fn cached_slot(object: &Value, cache: FieldCache) -> Option<*mut Value> {
    let instance = object.as_instance().filter(|instance| instance.cache_key() == cache.class);
    Some(instance?.slots().wrapping_add(cache.slot as usize))
}
