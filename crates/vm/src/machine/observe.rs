//! Lets an [`Observer`] follow code that has marks, and look at the calls that are under way.
//!
//! The frames themselves do not say where each call has got to, once the runtime stands between two of them, as
//! `map` does. Recording that would slow every run. So marks do it: one stands before each operation that can
//! call, and the machine remembers the last mark that each frame passed. That mark's operands are the variables.

use std::cell::{Cell, RefCell};

use hako_base::{Id, MarkId, MarkRole, Site};
use hako_loader::Linker;
use hako_runtime::{ErrorBox, FunctionId, Outcome, Runtime, Stop, Value};

use super::Machine;
use super::cursor::Cursor;
use crate::bytecode::Instr;

/// An observer may call the program's code, and is then told of that too. To end the run, it fails with a
/// [`Stop`] that cannot be caught.
pub trait Observer {
    /// A statement is about to start, or a loop to go round. `role` says which.
    fn at_statement(&self, run: &mut Suspended<'_>, role: MarkRole) -> Outcome<()>;

    /// An operation of the innermost call has failed, and no frame has ended yet. An error that passes through a
    /// built-in is reported again, in the call of that.
    fn at_error(&self, _run: &mut Suspended<'_>, _error: &ErrorBox) -> Outcome<()> {
        Ok(())
    }
}

/// A call that is under way.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub function: FunctionId,
    /// That of the statement that it is in.
    pub mark: MarkId,
    /// The operation that it is in, unless it is at the start of the statement.
    pub operation: Option<Site>,
    /// Later calls have greater numbers. Those that one operation makes in a row, as `map` does, share one.
    pub number: u64,
}

/// A run, while its observer has control. If only statements are marked, only the innermost call can be relied on.
pub struct Suspended<'a> {
    pub runtime: &'a mut Runtime,
    pub linker: &'a Linker<'a>,
    observation: &'a Observation<'a>,
    depth: usize,
}

impl Suspended<'_> {
    /// The index of the innermost call. The outermost is 0.
    pub fn innermost(&self) -> usize {
        self.depth - 1
    }

    pub fn call(&self, index: usize) -> Call {
        self.last_mark(index).0
    }

    /// The values of the variables that the call's mark names.
    pub fn variables(&self, index: usize) -> Vec<Value> {
        let (_, at) = self.last_mark(index);
        let Instr::Mark { variables, .. } = *at.instr() else { unreachable!("only marks are remembered") };
        let values = at.list(variables).iter().map(|variable| at.src(variable.src()));
        values.map(|value| value.as_cell().map_or_else(|| value.clone(), |cell| cell.get())).collect()
    }

    fn last_mark(&self, index: usize) -> (Call, Cursor) {
        // Any entries after these were left by code that the observer called.
        self.observation.calls.borrow()[..self.depth][index]
    }
}

pub(crate) struct Observation<'a> {
    observer: &'a dyn Observer,
    /// Each call and its last mark, outermost first. A return leaves its entry, until an older frame passes a mark.
    calls: RefCell<Vec<(Call, Cursor)>>,
    call_count: Cell<u64>,
}

impl<'a> Observation<'a> {
    pub(crate) fn new(observer: &'a dyn Observer) -> Observation<'a> {
        Observation { observer, calls: RefCell::default(), call_count: Cell::new(0) }
    }

    /// Drops the entries of the frames above `at`'s, which have ended.
    fn return_to(&self, at: Cursor) {
        let mut calls = self.calls.borrow_mut();
        while calls.pop_if(|(_, mark)| mark.registers > at.registers).is_some() {}
    }

    fn suspend<'s>(&'s self, runtime: &'s mut Runtime, linker: &'s Linker<'s>) -> Suspended<'s> {
        Suspended { runtime, linker, observation: self, depth: self.calls.borrow().len() }
    }
}

impl Machine<'_> {
    pub(super) fn pass_mark(
        &self,
        runtime: &mut Runtime,
        at: Cursor,
        mark: u32,
        role: MarkRole,
    ) -> Outcome<()> {
        let Some(observation) = self.observation else { return Ok(()) };
        observation.return_to(at);
        let earlier = observation.calls.borrow_mut().pop_if(|(_, mark)| mark.registers == at.registers);
        let number = match earlier {
            Some((call, _)) => call.number,
            None => observation.call_count.replace(observation.call_count.get() + 1),
        };
        let (code, is_operation) = (self.stack.code_of(at), role == MarkRole::BeforeOperation);
        let operation = if is_operation { code.origin(at.instr).site } else { None };
        let call = Call { function: code.function, mark: MarkId::new(mark as usize), operation, number };
        observation.calls.borrow_mut().push((call, at));
        if is_operation {
            return Ok(());
        }
        observation.observer.at_statement(&mut observation.suspend(runtime, self.linker), role)
    }

    /// Shows the observer the pending error, which the instruction at `at` has raised.
    pub(super) fn report_error(&self, runtime: &mut Runtime, at: Cursor) {
        let Some(observation) = self.observation else { return };
        observation.return_to(at);
        // `Raise` only sends on an error that has been reported.
        if matches!(at.instr(), Instr::Raise { .. }) || observation.calls.borrow().is_empty() {
            return;
        }
        // The error is set aside meanwhile, so that the observer can run code.
        let Some(error) = runtime.catch() else { return };
        if observation.observer.at_error(&mut observation.suspend(runtime, self.linker), &error).is_ok() {
            runtime.stop(Stop::Error(error));
        }
    }
}
