//! The dispatch loop, and the common case of each hot instruction.
//!
//! The loop is fast only while its cursor stays in the processor's registers. So the common cases are inlined
//! into it, and whatever is rare or long is left to `slow`. Debug builds inline less, because there it would
//! make each nested interpreter need far more stack.

use hako_base::BinaryOp;
use hako_runtime::{Arithmetic, Failure, Outcome, Runtime, Tag, Value, VariantId};

use super::cursor::{Cursor, assign};
use super::{Machine, shortcuts, slow, trail};
use crate::bytecode::{Args, FieldCache, Instr, Target, Test};

/// Where an instruction leads. `None` says that this is not its common case, and that it changed nothing.
type Step = Option<Cursor>;

impl Machine<'_> {
    /// Runs until the frame that `at` is in has ended.
    pub(super) fn interpret(&self, runtime: &mut Runtime, at: Cursor) -> Outcome<()> {
        if trail::is_kept() {
            return self.interpret_with_trail(runtime, at);
        }
        self.dispatch(runtime, at, |_| {}, |_| {})
    }

    #[inline(never)]
    fn interpret_with_trail(&self, runtime: &mut Runtime, at: Cursor) -> Outcome<()> {
        trail::enter(false, |activation| {
            activation.note_frame(at);
            self.dispatch(runtime, at, |next| activation.note_step(next), |next| activation.note_frame(next))
        })
    }

    /// `on_step` or `on_frame` is shown each instruction before it runs: the second wherever its frame may be another
    /// than that of the instruction before.
    #[inline(always)]
    fn dispatch(
        &self,
        runtime: &mut Runtime,
        mut at: Cursor,
        on_step: impl Fn(Cursor),
        on_frame: impl Fn(Cursor) + Copy,
    ) -> Outcome<()> {
        loop {
            while let Some(next) = self.step(runtime, at, on_frame) {
                on_step(next);
                at = next;
            }
            std::hint::cold_path();
            if let Instr::Leave { has_failed } = *at.instr() {
                return if has_failed { Err(Failure::PENDING) } else { Ok(()) };
            }
            at = self.slow_step(runtime, at).unwrap_or_else(|_| self.unwind(runtime, at));
            on_frame(at);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn step(&self, runtime: &mut Runtime, mut at: Cursor, on_frame: impl Fn(Cursor)) -> Step {
        use BinaryOp::{Divide, Multiply, Remainder, Subtract};
        macro_rules! change_frame {
            ($next:expr) => {{
                let next = $next;
                on_frame(next);
                next
            }};
        }
        macro_rules! attempt {
            ($outcome:expr) => {
                match $outcome {
                    Ok(next) => next,
                    Err(_) => return Some(change_frame!(self.unwind(runtime, at))),
                }
            };
        }
        // Each kind of number is stored on a path of its own, so that its tag is a constant there.
        macro_rules! arithmetic {
            ($dst:expr, $op:expr, $a:expr, $b:expr) => {
                arithmetic!($dst, $op, $a, $b, else return None)
            };
            ($dst:expr, $op:expr, $a:expr, $b:expr, else $otherwise:expr) => {
                if let (Some(a), Some(b)) = ($a.as_int(), $b.as_int()) {
                    at.give($dst, $op.on_integers(a, b)?)
                } else if let (Some(a), Some(b)) = ($a.as_float(), $b.as_float()) {
                    at.give($dst, $op.on_floats(a, b)?)
                } else {
                    $otherwise
                }
            };
        }
        // Adding strings is common too, so it is called from here and not left to `slow_step`.
        macro_rules! add {
            ($dst:expr, $a:expr, $b:expr) => {
                arithmetic!($dst, BinaryOp::Add, $a, $b, else attempt!(slow::add(runtime, at)))
            };
        }
        macro_rules! begin_round {
            ($header:expr) => {
                attempt!(self.poll(runtime));
                if self.stack.code_of(at).heat.count_round($header) {
                    // The routine is hot, and `slow_step` offers the loop to the tier.
                    return None;
                }
            };
        }
        Some(match *at.instr() {
            Instr::Move { dst, src } => at.give(dst, at.arg(src)),
            Instr::Clear { dst } => at.give(dst, Value::NULL),

            Instr::Add { dst, a, b, .. } => add!(dst, at.reg(a), at.reg(b)),
            Instr::Sub { dst, a, b } => arithmetic!(dst, Subtract, at.reg(a), at.reg(b)),
            Instr::Mul { dst, a, b } => arithmetic!(dst, Multiply, at.reg(a), at.reg(b)),
            Instr::Div { dst, a, b } => arithmetic!(dst, Divide, at.reg(a), at.reg(b)),
            Instr::Rem { dst, a, b } => at.give(dst, on_integers(Remainder, at.reg(a), at.reg(b))?),
            Instr::AddInt { dst, a, b, .. } => at.give(dst, with_integer(BinaryOp::Add, at.reg(a), b)?),
            Instr::SubInt { dst, a, b } => at.give(dst, with_integer(Subtract, at.reg(a), b)?),
            Instr::MulInt { dst, a, b } => at.give(dst, with_integer(Multiply, at.reg(a), b)?),
            Instr::DivInt { dst, a, b } => at.give(dst, with_integer(Divide, at.reg(a), b)?),
            Instr::RemInt { dst, a, b } => at.give(dst, with_integer(Remainder, at.reg(a), b)?),
            Instr::AddAny { dst, a, b, .. } => add!(dst, at.src(a), at.src(b)),
            Instr::SubAny { dst, a, b } => arithmetic!(dst, Subtract, at.src(a), at.src(b)),
            Instr::MulAny { dst, a, b } => arithmetic!(dst, Multiply, at.src(a), at.src(b)),
            Instr::DivAny { dst, a, b } => arithmetic!(dst, Divide, at.src(a), at.src(b)),
            Instr::Binary { op, dst, a, b } => at.give(dst, on_integers(op, at.src(a), at.src(b))?),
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
                at.jump_if(is_one_of(&at, at.reg(subject), choices) == wanted, to)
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
                // SAFETY: the store keeps what a linked call points to.
                let code = Some(unsafe { &*code }).filter(|code| self.is_now(code.epoch))?;
                change_frame!(attempt!(self.call_code(runtime, at, dst, args, code)))
            }
            Instr::CallShared { dst, args, call } => {
                // SAFETY: as above.
                let call = Some(unsafe { &*call }).filter(|call| self.is_now(call.epoch))?;
                change_frame!(attempt!(self.call_shared(runtime, at, dst, args, call)))
            }
            Instr::Construct { dst, args, construction } => {
                // SAFETY: as above.
                let construction = Some(unsafe { &*construction }).filter(|new| self.is_now(new.epoch))?;
                change_frame!(attempt!(self.construct(runtime, at, dst, args, construction)))
            }
            Instr::CallMethod { dst, args, selector, .. } => {
                change_frame!(attempt!(self.call_method(runtime, at, dst, args, selector)))
            }
            Instr::CallValue { dst, args } => {
                change_frame!(attempt!(self.call_value(runtime, at, dst, args)))
            }
            Instr::CallBuiltin { dst, args, builtin } => {
                attempt!(self.call_builtin(runtime, at, dst, args, builtin))
            }
            Instr::Return { src } => change_frame!(self.leave(at, src)),

            // These have no common case. They are listed, since `_` would cost every dispatch a range check.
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
            | Instr::Mark { .. }
            | Instr::Halt { .. } => return None,
        })
    }
}

const CELL: &str = "only `NewCell` makes what is used as a cell";

#[cfg_attr(not(debug_assertions), inline(always))]
fn with_integer(op: BinaryOp, a: &Value, b: i64) -> Option<Value> {
    op.on_integers(a.as_int()?, b)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn on_integers(op: BinaryOp, a: &Value, b: &Value) -> Option<Value> {
    with_integer(op, a, b.as_int()?)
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
pub(super) fn is_one_of(at: &Cursor, subject: &Value, choices: Args) -> bool {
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

/// Ends a round whose back edge has made the header's comparison itself. If the loop goes on, it does so just
/// past that comparison.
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
