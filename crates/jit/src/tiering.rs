//! When compiling pays.
//!
//! Nobody knows how long a routine will go on running, so it is compiled once the VM has spent about as
//! much time on it as compiling will take. Inference is paid for once, by the same rule.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use hako_base::Tiering;
use hako_mir::BlockId;
use hako_runtime::{Engine, FunctionId, Outcome, Runtime, Value};
use hako_vm::Tier;

use crate::engine::Jit;
use crate::executable;

/// Optimising a bytecode instruction is worth it once that has run this many times on average. Only then is
/// it known how much inlining adds, and so what machine code will cost.
const RUNS_PER_INSTRUCTION: u64 = 3000;

/// What any routine costs to optimise, as instructions of its own.
const OVERHEAD: usize = 20;

/// Making machine code for one instruction of the low-level IR costs about this many in the VM.
const WORK_PER_LOW_LEVEL_INSTRUCTION: u64 = 1000;

/// Compile time grows faster than size, so a routine with more instructions stays in the VM.
const MOST_INSTRUCTIONS: usize = 10_000;

/// What the first compile costs beyond later ones, and what each byte of source adds to that for MIR and
/// inference.
const START_TIME: Duration = Duration::from_millis(2);
const TIME_PER_BYTE: Duration = Duration::from_nanos(100);

/// How many instructions a hot routine runs between two looks at the clock.
const CLOCK_PERIOD: u64 = 50_000;

pub(crate) struct Tiered {
    jit: Jit,
    tiering: Tiering,
    began: Instant,
    start_time: OnceCell<Duration>,
}

impl Tiered {
    pub(crate) fn new(jit: Jit, tiering: Tiering) -> Tiered {
        Tiered { jit, tiering, began: Instant::now(), start_time: OnceCell::new() }
    }
}

impl Tier for Tiered {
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
        let estimate = || START_TIME + TIME_PER_BYTE.mul_f64(optimiser.source_bytes() as f64);
        if self.began.elapsed() < *self.start_time.get_or_init(estimate) {
            return Some(CLOCK_PERIOD);
        }
        let optimised = optimiser.optimised(&self.jit.name(function), at_loop);
        let size: usize = optimised.lir.blocks.values().map(|block| block.insts.len() + 1).sum();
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
