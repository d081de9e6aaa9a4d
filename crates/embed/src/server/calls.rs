//! Answering the host's calls while the program is running.

use hako_base::{EntryPoint, Receiver, RoutineId, Startup};
use hako_hir::Module;
use hako_loader::{Linker, RunSummary, conclude_call};
use hako_runtime::{self as runtime, Failure, FunctionId, Outcome, Runtime, Tag};

use super::{Sequel, Server};
use crate::Error;
use crate::convert::Copier;
use crate::messages::{Exports, Order, Reply, Report, Request};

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
        let (mailbox, mut reply) = (&*self.server.mailbox, Report::Started(Exports::of(self.startup)).into());
        loop {
            reply = match self.server.host.suspend(reply) {
                Request::Call => {
                    let mut args = mailbox.args.borrow_mut();
                    let result = self.call(mailbox.export.get(), &args);
                    args.clear();
                    self.conclude(result)?
                }
                Request::Other(order) => match *order {
                    Order::FailCall => self.fail(Err(Failure::OUT_OF_MEMORY))?,
                    Order::Change(change) => match self.server.stage(&change) {
                        Some(staged) => return Ok(Sequel::Apply(staged)),
                        None => Report::Unchanged.into(),
                    },
                    Order::Start => unreachable!("a script is started only while it is not running"),
                    Order::End => return Ok(Sequel::End),
                },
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
        match result {
            Ok(plain) if plain.tag() <= Tag::String => match self.runtime.flush_pending() {
                Ok(()) => {
                    self.server.mailbox.result.set(plain);
                    Ok(Reply::Returned)
                }
                Err(failure) => self.fail(Err(failure)),
            },
            other => self.conclude_by_copy(other),
        }
    }

    #[inline(never)]
    fn conclude_by_copy(&mut self, result: Outcome) -> Result<Reply, Box<RunSummary>> {
        let Ok(returned) = &result else { return self.fail(result) };
        let Ok(value) = returned.as_result().unwrap_or(Ok(returned)) else { return self.fail(result) };
        let copy = Copier { bytes_left: self.server.setup.memory_limit }.copy(self.runtime, value);
        match copy.and_then(|copy| self.runtime.flush_pending().map(|()| copy)) {
            Ok(copy) => Ok(Report::Returned(copy).into()),
            Err(failure) => self.fail(Err(failure)),
        }
    }

    #[cold]
    fn fail(&mut self, result: Outcome) -> Result<Reply, Box<RunSummary>> {
        let summary = conclude_call(self.linker, self.runtime, result);
        match Error::of(self.server.session.db(), self.program, &summary) {
            error @ Error::Script { .. } => Ok(Report::Failed { error, is_running: true }.into()),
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
