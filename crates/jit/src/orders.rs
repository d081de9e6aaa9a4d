//! The way of a piece of code from being wanted to being ready to call.
//!
//! | Step | On |
//! |---|---|
//! | infer and optimise | the worker |
//! | bind the links, which needs the runtime; look for a kept piece with the same IR | the run's thread |
//! | if there is none, generate machine code | the worker |
//! | install it, and link it into the run | the run's thread |
//!
//! The run's thread takes its steps when the VM next asks about a hot routine. Where there is no worker, it takes
//! all four at once.

use std::cell::{Cell, OnceCell, RefCell};
use std::panic::resume_unwind;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use hako_base::IdVec;
use hako_cranelift::{Compiler, MachineCode};
use hako_lir::LinkId;
use hako_runtime::{FunctionId, Outcome, Runtime};
use rustc_hash::FxHashMap;

use crate::demand::Supply;
use crate::engine::Jit;
use crate::piece::Piece;
use crate::store::Entrance;
use crate::worker::{Job, Worker};
use crate::{Plan, Setup};

/// With a second order, the worker has something to do while the first waits for the run's thread.
const MOST_UNDER_WAY: usize = 2;

/// The result of one of the worker's jobs.
pub(crate) enum Progress {
    DetourStub(MachineCode),
    Optimised(Entrance, Option<Plan>),
    Compiled(Entrance, Plan, IdVec<LinkId, u64>, Piece<MachineCode>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Status {
    UnderWay,
    Ready,
    /// The compile was cancelled, or memory was refused. The VM can still run the routine.
    Abandoned,
}

/// The code that one run has asked for.
pub(crate) struct Orders<'a> {
    setup: Setup<'a>,
    /// Holds `None` if the system has refused the thread.
    worker: &'a OnceCell<Option<Worker<Progress>>>,
    uses_worker: bool,
    /// For the jobs that this thread does itself.
    compiler: RefCell<Option<Compiler>>,
    replies: (Sender<thread::Result<Progress>>, Receiver<thread::Result<Progress>>),
    /// By routine, and then by loop.
    statuses: RefCell<FxHashMap<FunctionId, Vec<(Entrance, Status)>>>,
    under_way: Cell<usize>,
    has_ordered_stub: Cell<bool>,
}

impl<'a> Orders<'a> {
    pub(crate) fn new(
        setup: Setup<'a>,
        worker: &'a OnceCell<Option<Worker<Progress>>>,
        uses_worker: bool,
    ) -> Orders<'a> {
        Orders {
            setup,
            worker,
            uses_worker,
            compiler: RefCell::default(),
            replies: mpsc::channel(),
            statuses: RefCell::default(),
            under_way: Cell::new(0),
            has_ordered_stub: Cell::new(false),
        }
    }

    /// `None` if it has not been ordered.
    pub(crate) fn status(&self, entrance: Entrance) -> Option<Status> {
        let statuses = self.statuses.borrow();
        statuses
            .get(&entrance.function)?
            .iter()
            .find(|(ordered, _)| *ordered == entrance)
            .map(|&(_, status)| status)
    }

    fn set_status(&self, entrance: Entrance, status: Status) {
        let was_under_way = self.status(entrance) == Some(Status::UnderWay);
        self.under_way
            .update(|count| count + usize::from(status == Status::UnderWay) - usize::from(was_under_way));
        let mut statuses = self.statuses.borrow_mut();
        let of_routine = statuses.entry(entrance.function).or_default();
        of_routine.retain(|(ordered, _)| *ordered != entrance);
        of_routine.push((entrance, status));
    }

    pub(crate) fn supply(&self, function: FunctionId) -> Supply {
        let mut supply = Supply { must_wait: self.under_way.get() >= MOST_UNDER_WAY, ..Supply::default() };
        for &(Entrance { at_loop, .. }, status) in self.statuses.borrow().get(&function).into_iter().flatten()
        {
            supply.has_start |= at_loop.is_none();
            supply.has_ready_loop |= at_loop.is_some() && status == Status::Ready;
            supply.must_wait |= status == Status::UnderWay;
        }
        supply
    }

    pub(crate) fn ordered(&self) -> Vec<Entrance> {
        self.statuses.borrow().values().flatten().map(|&(entrance, _)| entrance).collect()
    }

    /// The run must have come to the entrance, so that inference is sure to have reached it too. Ordering one a
    /// second time does nothing.
    pub(crate) fn place(&self, jit: &Jit<'_>, entrance: Entrance) {
        if self.status(entrance).is_some() {
            return;
        }
        self.set_status(entrance, Status::UnderWay);
        if !self.has_ordered_stub.replace(true) && jit.store().surroundings().is_none() {
            self.submit(Box::new(|compiler| Progress::DetourStub(compiler.detour_stub())));
        }
        let optimise = self.setup.optimiser.task(&jit.name(entrance.function), entrance.at_loop);
        self.submit(Box::new(move |_| Progress::Optimised(entrance, optimise())));
    }

    fn submit(&self, job: Job<Progress>) {
        let Setup { compiler_stack_bytes, verifies, .. } = self.setup;
        let start = || Worker::start(compiler_stack_bytes, verifies).ok();
        let (reply, _) = &self.replies;
        match self.uses_worker.then(|| self.worker.get_or_init(start)) {
            Some(Some(worker)) => worker.submit(job, reply.clone()),
            _ => {
                let progress = job(self.compiler.borrow_mut().get_or_insert_with(|| Compiler::new(verifies)));
                reply.send(Ok(progress)).expect("the receiver is here");
            }
        }
    }

    /// Takes up the jobs that are done, and waits for no other.
    pub(crate) fn advance(&self, jit: &Jit<'_>, runtime: &mut Runtime) {
        while let Ok(reply) = self.replies.1.try_recv() {
            self.take_up(jit, runtime, reply);
        }
    }

    pub(crate) fn wait_for(&self, jit: &Jit<'_>, runtime: &mut Runtime, entrance: Entrance) {
        while self.status(entrance) == Some(Status::UnderWay) {
            self.take_up(jit, runtime, self.replies.1.recv().expect("a sender is here"));
        }
    }

    /// For the end of the run: a panic of the worker's that nothing has looked at goes on from here.
    pub(crate) fn report_panic(&self) {
        if let Some(panic) = self.replies.1.try_iter().find_map(Result::err) {
            resume_unwind(panic);
        }
    }

    fn take_up(&self, jit: &Jit<'_>, runtime: &mut Runtime, reply: thread::Result<Progress>) {
        let (entrance, status) = match reply.unwrap_or_else(|panic| resume_unwind(panic)) {
            Progress::DetourStub(code) => return jit.store().install_detour_stub(&code),
            Progress::Optimised(entrance, None) => (entrance, Ok(Status::Abandoned)),
            Progress::Optimised(entrance, Some(plan)) => {
                (entrance, self.reuse_or_compile(jit, runtime, entrance, plan))
            }
            Progress::Compiled(entrance, plan, words, piece) => {
                self.setup.optimiser.count_machine_code(plan.optimised.routine(), entrance.at_loop);
                let code = jit.store().install(entrance, piece, self.setup.sampler);
                (entrance, code.map(|code| jit.link(entrance, plan, &words, code)).map(|()| Status::Ready))
            }
        };
        // The only failure is a lack of memory, which leaves no stop pending in the runtime.
        self.set_status(entrance, status.unwrap_or(Status::Abandoned));
    }

    fn reuse_or_compile(
        &self,
        jit: &Jit<'_>,
        runtime: &mut Runtime,
        entrance: Entrance,
        plan: Plan,
    ) -> Outcome<Status> {
        let words = jit.bind(runtime, entrance, &plan.optimised)?;
        if let Some(code) = jit.store().reuse(entrance, &plan.optimised, &words) {
            jit.link(entrance, plan, &words, code);
            return Ok(Status::Ready);
        }
        let Some(surroundings) = jit.store().surroundings() else { return Ok(Status::Abandoned) };
        self.submit(Box::new(move |compiler| {
            let piece = Piece::compile(compiler, surroundings, &plan.optimised, &words);
            Progress::Compiled(entrance, plan, words, piece)
        }));
        Ok(Status::UnderWay)
    }
}

impl Drop for Orders<'_> {
    fn drop(&mut self) {
        if let Some(Some(worker)) = self.worker.get() {
            worker.withdraw_jobs();
        }
    }
}
