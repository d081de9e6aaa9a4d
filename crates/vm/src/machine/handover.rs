//! Handing hot calls and loops to a faster tier.

use hako_mir::BlockId;
use hako_runtime::{FunctionId, Outcome, Runtime, Value};

use super::cursor::{Cursor, assign};
use super::{Machine, trail};
use crate::bytecode::{Code, Target};
use crate::compile::registers_at;

/// A routine that has turned hot.
#[derive(Clone, Copy)]
pub struct Hot {
    pub function: FunctionId,
    /// The loop's header, or `None` at a call.
    pub at_loop: Option<BlockId>,
    /// Its length.
    pub instructions: usize,
    /// About how many instructions it has run.
    pub work: u64,
}

/// Something that runs routines faster than the VM, once it has spent time on them.
pub trait Tier {
    /// Given a routine's length in instructions: how many it may run in the VM before it is hot. `None` keeps
    /// it there for good.
    fn patience(&self, instructions: usize) -> Option<u64>;

    /// Whether the routine is to be hot from its first instruction, because it was in an earlier run.
    fn expects(&self, _function: FunctionId) -> bool {
        false
    }

    /// Asked when a routine turns hot. `Some(0)` takes it now. A larger number asks again after that many more
    /// instructions, and `None` keeps it in the VM.
    fn delay(&self, _runtime: &mut Runtime, _hot: Hot) -> Option<u64> {
        Some(0)
    }

    /// As [`Engine::call`](hako_runtime::Engine::call).
    fn call(&self, runtime: &mut Runtime, function: FunctionId, this: &Value, args: &[Value]) -> Outcome;

    /// Takes over a call that is under way at a loop's header, and runs it to its end. From then on the tier
    /// also runs the routine's handlers, and adds its frame to a trace.
    ///
    /// `take` is told which MIR values the tier needs. It moves them out of the VM's frame and ends that
    /// frame, so it can be called only once.
    fn resume(
        &self,
        runtime: &mut Runtime,
        function: FunctionId,
        header: BlockId,
        take: &mut dyn FnMut(&[hako_mir::Value]) -> Vec<Value>,
    ) -> Outcome;
}

impl Machine<'_> {
    /// Offers a routine that has turned hot to the tier. Gives the tier if it takes the routine now.
    #[inline(never)]
    fn tier_for(&self, runtime: &mut Runtime, code: &Code, at_loop: Option<BlockId>) -> Option<&dyn Tier> {
        let tier = self.tier.filter(|_| !code.heat.stays_in_vm());
        let hot = Hot { function: code.function, at_loop, instructions: code.len(), work: code.heat.work() };
        match tier.and_then(|tier| tier.delay(runtime, hot)) {
            Some(0) => {
                // Code that starts at a loop is no use to a call.
                if at_loop.is_none() {
                    code.heat.hand_over();
                }
                return tier;
            }
            Some(instructions) => code.heat.postpone(instructions),
            None => code.heat.keep_in_vm(),
        }
        None
    }

    pub(super) fn tier_for_call(&self, runtime: &mut Runtime, code: &Code) -> Option<&dyn Tier> {
        if code.heat.is_handed_over() {
            code.heat.refund_call();
            return self.tier;
        }
        self.tier_for(runtime, code, None)
    }

    /// Makes a hot call, whose arguments are in place: in the tier if that takes it, and otherwise in the VM.
    ///
    /// A recursion that goes back and forth between the two uses much native stack for each call. So once that
    /// runs low, calls stay in the VM, where they need none.
    #[cold]
    #[inline(never)]
    pub(super) fn enter_hot(
        &self,
        runtime: &mut Runtime,
        at: Cursor,
        code: &Code,
        argc: usize,
        result: *mut Value,
    ) -> Outcome<Cursor> {
        let tier = if runtime.is_stack_low() { None } else { self.tier_for_call(runtime, code) };
        let Some(tier) = tier else {
            return self.push(runtime, at, code, argc, result);
        };
        let value = self.stack.lend(argc, |this, args| tier.call(runtime, code.function, this, args))?;
        Ok(give_result(at, result, value))
    }

    /// Goes on from a back edge that is hot. The edge's copies have been made, so the registers are as the
    /// header expects them.
    pub(super) fn repeat_hot(&self, runtime: &mut Runtime, mut at: Cursor, to: Target) -> Cursor {
        if runtime.is_stack_low() {
            return at.jump(to);
        }
        let code = self.stack.code_of(at);
        let header = code.header_of(at.instr);
        let Some(tier) = self.tier_for(runtime, code, Some(header)) else { return at.jump(to) };

        // The call that made this frame, and the place for its result, once the frame has been popped.
        let mut ended = None;
        let outcome = tier.resume(runtime, code.function, header, &mut |wanted| {
            let registers = registers_at(code.function, self.linker, header, wanted);
            let values = registers.into_iter().map(|register| at.replace(register, Value::NULL)).collect();
            let (call, _) = *ended.insert(self.stack.pop(at));
            trail::note_return_to(call);
            values
        });
        let (call, result) = ended.unwrap_or_else(|| self.stack.pop(at));
        outcome.map_or_else(|_| self.unwind(runtime, call), |value| give_result(call, result, value))
    }
}

/// Goes on after `call`. `result` is its caller's place for the value, or null.
#[inline(always)]
pub(super) fn give_result(call: Cursor, result: *mut Value, value: Value) -> Cursor {
    if !result.is_null() {
        // SAFETY: the caller keeps the place for the result.
        unsafe { assign(result, value) };
    }
    call.next()
}
