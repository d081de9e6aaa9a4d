//! Handing hot calls and loops to a faster tier.

use hako_mir::BlockId;
use hako_runtime::{FunctionId, Outcome, Runtime, Value};

use super::Machine;
use super::cursor::{Cursor, assign};
use crate::bytecode::{Code, Target};
use crate::compile::registers_at;

/// Something that runs routines faster than the VM, once it has spent time on them.
pub trait Tier {
    /// How many instructions a routine of this many may run in the VM. `None` keeps it there.
    fn patience(&self, instructions: usize) -> Option<u64>;

    /// How many more instructions a hot routine, which has run `work` of them, must run before the tier
    /// takes its calls, or takes over at this loop. `None` keeps it in the VM for good.
    fn delay(&self, _function: FunctionId, _at_loop: Option<BlockId>, _work: u64) -> Option<u64> {
        Some(0)
    }

    /// As [`Engine::call`](hako_runtime::Engine::call).
    fn call(&self, runtime: &mut Runtime, function: FunctionId, this: &Value, args: &[Value]) -> Outcome;

    /// Runs the rest of a call from a loop's header, its handlers and its frames in a trace included.
    /// `take` gives the values that are live there, and ends the VM's frame; it is called at most once.
    fn resume(
        &self,
        runtime: &mut Runtime,
        function: FunctionId,
        header: BlockId,
        take: &mut dyn FnMut(&[hako_mir::Value]) -> Vec<Value>,
    ) -> Outcome;
}

impl Machine {
    /// The tier that takes a routine which has turned hot.
    #[inline(never)]
    fn tier_for(&self, code: &Code, at_loop: Option<BlockId>) -> Option<&dyn Tier> {
        let tier = self.tier.as_deref().filter(|_| !code.heat.stays_in_vm());
        match tier.and_then(|tier| tier.delay(code.function, at_loop, code.heat.work())) {
            Some(0) => {
                code.heat.promote();
                return tier;
            }
            Some(instructions) => code.heat.postpone(instructions),
            None => code.heat.keep_in_vm(),
        }
        None
    }

    pub(super) fn tier_for_call(&self, code: &Code) -> Option<&dyn Tier> {
        if code.heat.is_promoted() {
            code.heat.refund_call();
            return self.tier.as_deref();
        }
        self.tier_for(code, None)
    }

    /// As `enter`, for a call that is hot.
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
        let Some(tier) = self.tier_for_call(code) else { return self.push(runtime, at, code, argc, result) };
        let value = self.stack.lend(argc, |this, args| tier.call(runtime, code.function, this, args))?;
        Ok(give_result(at, result, value))
    }

    /// Goes on from a back edge that is hot. The edge's copies have been made, so the registers are as the
    /// header expects them.
    pub(super) fn repeat_hot(&self, runtime: &mut Runtime, at: Cursor, to: Target) -> Cursor {
        let code = self.stack.code_of(at);
        let header = code.header_of(at.instr);
        let Some(tier) = self.tier_for(code, Some(header)) else { return at.jump(to) };

        let mut ended = None;
        let outcome = tier.resume(runtime, code.function, header, &mut |wanted| {
            let registers = registers_at(code.function, &self.linker, header, wanted);
            let values = registers.into_iter().map(|register| at.replace(register, Value::NULL)).collect();
            ended = Some(self.stack.pop(at));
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
