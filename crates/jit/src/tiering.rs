//! When a routine is compiled.
//!
//! Compiling is done on another thread, while the VM goes on. With a core to spare it costs the program next to
//! nothing, so a routine is ordered soon. On a single core the compiler takes its time from the program. Nobody
//! knows how long a routine will go on running, so there it is ordered once the VM has spent about as much time
//! on it as compiling will take, and inference is paid for by the same rule.
//!
//! The worker is given little at a time, and then whichever routine asks next. Routines ask in proportion to the VM's
//! time in them, so the hottest tends to come first, and one that has cooled meanwhile is never compiled.
//!
//! What the last run asked for is ordered as soon as this one comes to it, since its code is probably still there.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};

use hako_base::Tiering;
use hako_mir::BlockId;
use hako_runtime::{Chore, FunctionId, Outcome, Runtime, Value};
use hako_vm::{Hot, Tier};
use rustc_hash::FxHashMap;

use crate::demand::{Advice, Demand};
use crate::engine::Jit;
use crate::orders::{Orders, Status};
use crate::store::Entrance;
use crate::{Setup, executable};

/// A routine is ordered once its bytecode instructions have run this many times each, on average.
const RUNS_PER_INSTRUCTION: u64 = 1000;
const RUNS_PER_INSTRUCTION_ON_ONE_CORE: u64 = 5000;

/// Compiling even an empty routine costs as much as this many instructions more would.
const OVERHEAD: usize = 20;

/// Even starting and ending the worker would slow a run that is shorter than this.
const SHORTEST_RUN: Duration = Duration::from_millis(3);

/// What lowering and inferring a program cost, for each byte of its source.
const TIME_PER_BYTE: Duration = Duration::from_nanos(100);

/// A hot routine that has no code yet runs this many instructions before the VM asks again.
const POLL_PERIOD: u64 = 5000;

static HAS_SPARE_CORE: LazyLock<bool> =
    LazyLock::new(|| thread::available_parallelism().is_ok_and(|cores| cores.get() > 1));

pub(crate) struct Tiered<'a> {
    setup: Setup<'a>,
    jit: &'a Jit<'a>,
    orders: &'a Orders<'a>,
    /// What the last run asked for: each routine's loops, and `None` for its start.
    expected: FxHashMap<FunctionId, Vec<Option<BlockId>>>,
    demands: RefCell<FxHashMap<FunctionId, Demand>>,
    began: Instant,
    inference_time: OnceCell<Duration>,
    /// For [`Tiering::ThreadedAfter`]: how often the VM has gone on since the last wait.
    refusals: Cell<u32>,
}

impl<'a> Tiered<'a> {
    pub(crate) fn new(
        setup: Setup<'a>,
        jit: &'a Jit<'a>,
        orders: &'a Orders<'a>,
        wanted_before: &[Entrance],
    ) -> Tiered<'a> {
        let mut expected = FxHashMap::<_, Vec<_>>::default();
        for entrance in wanted_before {
            expected.entry(entrance.function).or_default().push(entrance.at_loop);
        }
        let (demands, inference_time, refusals) = Default::default();
        Tiered { setup, jit, orders, expected, demands, began: Instant::now(), inference_time, refusals }
    }

    /// For an entrance that has not been ordered.
    fn advice(&self, hot: Hot) -> Advice {
        let is_expected =
            self.expected.get(&hot.function).is_some_and(|places| places.contains(&hot.at_loop));
        if is_expected || self.setup.tiering != Tiering::Thrifty {
            return Advice::Order(hot.at_loop);
        }
        let mut supply = self.orders.supply(hot.function);
        supply.must_wait = supply.must_wait || !self.is_worth_ordering(hot);
        self.demands.borrow_mut().entry(hot.function).or_insert_with(|| Demand::new(hot)).advise(hot, supply)
    }

    fn is_worth_ordering(&self, hot: Hot) -> bool {
        // Inference is at hand if an earlier run needed it.
        let is_first_use = self.expected.is_empty();
        if is_first_use && self.began.elapsed() < SHORTEST_RUN {
            return false;
        }
        let runs = if *HAS_SPARE_CORE { RUNS_PER_INSTRUCTION } else { RUNS_PER_INSTRUCTION_ON_ONE_CORE };
        let estimate = || TIME_PER_BYTE.mul_f64(self.setup.optimiser.source_bytes() as f64);
        let can_afford_inference = *HAS_SPARE_CORE
            || !is_first_use
            || self.began.elapsed() >= SHORTEST_RUN + *self.inference_time.get_or_init(estimate);
        // As in the VM, a call is hot with half the work.
        let work = if hot.at_loop.is_some() { hot.work } else { hot.work.saturating_mul(2) };
        can_afford_inference && work >= runs * (hot.instructions + OVERHEAD) as u64
    }
}

impl Tier for Tiered<'_> {
    fn patience(&self, instructions: usize) -> Option<u64> {
        Some(match self.setup.tiering {
            Tiering::Thrifty => RUNS_PER_INSTRUCTION * (instructions + OVERHEAD) as u64,
            Tiering::After(runs) | Tiering::ThreadedAfter(runs) => u64::from(runs) * instructions as u64,
        })
    }

    fn expects(&self, function: FunctionId) -> bool {
        !matches!(self.setup.tiering, Tiering::After(_)) && self.expected.contains_key(&function)
    }

    fn delay(&self, runtime: &mut Runtime, hot: Hot) -> Option<u64> {
        let _compiling = Chore::Compiling.begin();
        let (jit, orders) = (self.jit, self.orders);
        let entrance = Entrance { function: hot.function, at_loop: hot.at_loop };
        if orders.status(entrance).is_none() {
            match self.advice(hot) {
                Advice::Order(_) if !executable::is_allowed() => return None,
                Advice::Order(at_loop) => orders.place(jit, Entrance { at_loop, ..entrance }),
                Advice::Follow => return Some(1),
                Advice::Wait => {}
            }
        }
        if let Tiering::ThreadedAfter(runs) = self.setup.tiering
            && orders.status(entrance) == Some(Status::UnderWay)
        {
            if self.refusals.replace(self.refusals.get() + 1) <= runs {
                return Some(1);
            }
            self.refusals.set(0);
            orders.wait_for(jit, runtime, entrance);
        } else {
            orders.advance(jit, runtime);
        }
        match orders.status(entrance) {
            Some(Status::Ready) => Some(0),
            Some(Status::Abandoned) => None,
            Some(Status::UnderWay) | None => Some(POLL_PERIOD),
        }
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
