//! When compiling pays.
//!
//! Nobody knows how long a routine will go on running, so it is compiled once the VM has spent about as
//! much time on it as compiling will take. Inference is paid for once, by the same rule.

use std::cell::OnceCell;
use std::time::{Duration, Instant};

use hako_mir::BlockId;
use hako_runtime::{Engine, FunctionId, Outcome, Runtime, Value};
use hako_vm::Tier;

use crate::engine::Jit;

/// Compiling one instruction takes about as long as interpreting it this many times.
const RUNS_PER_INSTRUCTION: u64 = 4000;

/// What any routine costs to compile, as instructions of its own.
const OVERHEAD: usize = 20;

/// Compile time grows faster than size, so a routine with more instructions stays in the VM.
const MOST_INSTRUCTIONS: usize = 10_000;

/// For each byte of source: lowering it to MIR, and inference.
const INFERENCE_TIME: Duration = Duration::from_nanos(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tiering {
    /// Compile where the time is likely to come back.
    Thrifty,
    /// Compile once a routine has run its own length about this many times, whatever that costs.
    After(u32),
}

pub(crate) struct Tiered {
    jit: Jit,
    tiering: Tiering,
    began: Instant,
    inference_time: OnceCell<Duration>,
}

impl Tiered {
    pub(crate) fn new(jit: Jit, tiering: Tiering) -> Tiered {
        Tiered { jit, tiering, began: Instant::now(), inference_time: OnceCell::new() }
    }
}

impl Tier for Tiered {
    fn patience(&self, instructions: usize) -> Option<u64> {
        (instructions <= MOST_INSTRUCTIONS).then(|| match self.tiering {
            Tiering::Thrifty => RUNS_PER_INSTRUCTION * (instructions + OVERHEAD) as u64,
            Tiering::After(runs) => u64::from(runs) * instructions as u64,
        })
    }

    fn is_ready(&self) -> bool {
        let estimate = || INFERENCE_TIME.mul_f64(self.jit.setup.optimiser.source_bytes() as f64);
        self.tiering != Tiering::Thrifty || self.began.elapsed() >= *self.inference_time.get_or_init(estimate)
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
