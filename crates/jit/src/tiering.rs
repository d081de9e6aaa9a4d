//! When compiling pays.
//!
//! Nobody knows how long a routine will go on running, so it is compiled once the VM has spent about as
//! much time on it as compiling will take. Inference is paid for once, by the same rule.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use hako_base::Tiering;
use hako_mir::BlockId;
use hako_runtime::{FunctionId, Outcome, Runtime, Value};
use hako_vm::Tier;

use crate::engine::Jit;
use crate::executable;

/// A routine is optimised once its bytecode instructions have run this many times each, on average. Machine code
/// is a second decision, since what it will cost is known only after inlining.
const RUNS_PER_INSTRUCTION: u64 = 3000;

/// Optimising even an empty routine costs as much as this many instructions more would.
const OVERHEAD: usize = 20;

/// Making machine code for one instruction of the low-level IR costs about this many in the VM.
const WORK_PER_LOW_LEVEL_INSTRUCTION: u64 = 1000;

/// Compile time grows faster than size, so a routine with more instructions stays in the VM.
const MOST_INSTRUCTIONS: usize = 10_000;

/// The first compile of a run costs this much extra, plus a time for each byte of source: the whole program has
/// to be lowered and inferred. Nothing is compiled until the run has lasted as long.
const FIRST_COMPILE_TIME: Duration = Duration::from_millis(2);
const TIME_PER_BYTE: Duration = Duration::from_nanos(100);

/// Until then, a hot routine runs this many instructions between two looks at the clock.
const CLOCK_PERIOD: u64 = 50_000;

pub(crate) struct Tiered<'a> {
    jit: Jit<'a>,
    tiering: Tiering,
    began: Instant,
    first_compile_cost: OnceCell<Duration>,
}

impl<'a> Tiered<'a> {
    pub(crate) fn new(jit: Jit<'a>, tiering: Tiering) -> Tiered<'a> {
        Tiered { jit, tiering, began: Instant::now(), first_compile_cost: OnceCell::new() }
    }
}

impl Tier for Tiered<'_> {
    fn patience(&self, instructions: usize) -> Option<u64> {
        (instructions <= MOST_INSTRUCTIONS).then(|| match self.tiering {
            Tiering::Thrifty => RUNS_PER_INSTRUCTION * (instructions + OVERHEAD) as u64,
            Tiering::After(runs) => u64::from(runs) * instructions as u64,
        })
    }

    fn delay(&self, function: FunctionId, at_loop: Option<BlockId>, work: u64) -> Option<u64> {
        if !executable::is_allowed() {
            return None;
        }
        if self.tiering != Tiering::Thrifty {
            return Some(0);
        }
        let optimiser = self.jit.setup.optimiser;
        let estimate = || FIRST_COMPILE_TIME + TIME_PER_BYTE.mul_f64(optimiser.source_bytes() as f64);
        if self.began.elapsed() < *self.first_compile_cost.get_or_init(estimate) {
            return Some(CLOCK_PERIOD);
        }
        let optimised = optimiser.optimised(&self.jit.name(function), at_loop);
        let size: usize = optimised.lir().blocks.values().map(|block| block.insts.len() + 1).sum();
        Some((WORK_PER_LOW_LEVEL_INSTRUCTION * size as u64).saturating_sub(work))
    }

    fn call(&self, runtime: &mut Runtime, function: FunctionId, this: &Value, args: &[Value]) -> Outcome {
        self.jit.call(runtime, function, this, args)
    }

    fn resume(
        &self,
        runtime: &mut Runtime,
        function: FunctionId,
        header: BlockId,
        take: &mut dyn FnMut(&[hako_mir::Value]) -> Vec<Value>,
    ) -> Outcome {
        self.jit.resume(runtime, function, header, take)
    }
}
