//! Answering the host's calls while the program is running.

use hako_base::{EntryPoint, Receiver, RoutineId, Startup};
use hako_hir::Module;
use hako_loader::{Linker, RunSummary, conclude_call};
use hako_runtime::{self as runtime, Failure, FunctionId, Outcome, Runtime};

use super::{Sequel, Server};
use crate::Error;
use crate::convert::Copier;
use crate::messages::{Exports, Reply, Request};

/// A program that has started.
pub(super) struct Calls<'a> {
    server: &'a Server<'a>,
    program: Module,
    linker: &'a Linker<'a>,
    runtime: &'a mut Runtime,
    startup: &'a Startup,
    /// For each export that has been called: its receiver and its number.
    callees: Vec<Option<(runtime::Value, FunctionId)>>,
}

impl<'a> Calls<'a> {
    pub(super) fn new(
        server: &'a Server<'a>,
        program: Module,
        linker: &'a Linker<'a>,
        runtime: &'a mut Runtime,
        startup: &'a Startup,
    ) -> Calls<'a> {
        Calls { server, program, linker, runtime, startup, callees: vec![None; startup.exports.len()] }
    }

    /// An `Err` says how a call ended after which the program's state cannot be trusted.
    pub(super) fn answer(&mut self) -> Result<Sequel, Box<RunSummary>> {
        let mut reply = Reply::Started(Box::new(Exports::of(self.startup)));
        loop {
            reply = match self.server.host.suspend(reply) {
                Request::Call { export, has_arguments } => {
                    let mut args = self.server.mailbox.borrow_mut();
                    let result =
                        if has_arguments { self.call(export, &args) } else { Err(Failure::OUT_OF_MEMORY) };
                    args.clear();
                    self.conclude(result)?
                }
                Request::Change(change) => match self.server.stage(&change) {
                    Some(staged) => return Ok(Sequel::Apply(staged)),
                    None => Reply::Unchanged,
                },
                Request::Start => unreachable!("a script is started only while it is not running"),
                Request::End => return Ok(Sequel::End),
            };
        }
    }

    #[inline(always)]
    fn call(&mut self, export: usize, args: &[runtime::Value]) -> Outcome {
        let (receiver, function) = match &mut self.callees[export] {
            Some(known) => known,
            unknown => unknown.insert(link(self.linker, self.runtime, &self.startup.exports[export])?),
        };
        if let Some(instance) = receiver.as_instance() {
            self.runtime.check_alive(instance)?;
        }
        self.runtime.call_function(*function, receiver, args)
    }

    #[inline(always)]
    fn conclude(&mut self, result: Outcome) -> Result<Reply, Box<RunSummary>> {
        let Ok(returned) = &result else { return self.fail(result) };
        let Ok(value) = returned.as_result().unwrap_or(Ok(returned)) else { return self.fail(result) };
        let copy = Copier { bytes_left: self.server.setup.memory_limit }.copy(self.runtime, value);
        match copy.and_then(|copy| self.runtime.flush_pending().map(|()| copy)) {
            Ok(copy) => Ok(Reply::Returned(copy)),
            Err(failure) => self.fail(Err(failure)),
        }
    }

    #[cold]
    fn fail(&mut self, result: Outcome) -> Result<Reply, Box<RunSummary>> {
        let summary = conclude_call(self.linker, self.runtime, result);
        match Error::of(self.server.session.db(), self.program, &summary) {
            error @ Error::Script { .. } => Ok(Reply::Failed { error: Box::new(error), is_running: true }),
            _ => Err(Box::new(summary)),
        }
    }
}

#[cold]
fn link(
    linker: &Linker<'_>,
    runtime: &mut Runtime,
    export: &EntryPoint,
) -> Outcome<(runtime::Value, FunctionId)> {
    let receiver = match &export.receiver {
        Some(Receiver::Shared(owner) | Receiver::New(owner)) => {
            linker.shared_instance(runtime, linker.box_id(owner))?
        }
        None => runtime::Value::NULL,
    };
    Ok((receiver, linker.function_id(&export.function, RoutineId::main())))
}
