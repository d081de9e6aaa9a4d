//! The host's side of the coroutine.

use std::path::PathBuf;
use std::rc::Rc;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult};
use hako_runtime::{heap_bytes, set_heap_limit};

use crate::convert::{scalar_to_host, to_script};
use crate::messages::{Change, Exports, Mailbox, Order, Reply, Report, Request};
use crate::server::{self, STACK_BYTES, Setup};
use crate::{Error, Stopper, Value};

/// A loaded program, with its globals. It stays on the thread that loaded it.
pub struct Script {
    server: Coroutine<Request, Reply, ()>,
    mailbox: Rc<Mailbox>,
    /// `None` while the program is not running.
    exports: Option<Exports>,
    stopper: Stopper,
    memory_limit: usize,
    /// By how much the thread's heap has grown during this script's requests. Other scripts may share that heap.
    memory_used: usize,
}

impl Script {
    pub(crate) fn new(setup: Setup) -> Result<Script, Error> {
        let stack = DefaultStack::new(STACK_BYTES)
            .map_err(|error| Error::Setup(format!("cannot make a stack: {error}")))?;
        let (stopper, memory_limit, mailbox) =
            (setup.stopper.clone(), setup.memory_limit, Rc::<Mailbox>::default());
        let shared = mailbox.clone();
        let server = Coroutine::with_stack(stack, |host, first| server::serve(host, first, setup, shared));
        let mut script = Script { server, mailbox, exports: None, stopper, memory_limit, memory_used: 0 };
        script.start()?;
        Ok(script)
    }

    /// Calls a function of the entry file, or a method of one of its static boxes, named as in `Shop.price`.
    /// Parameters that are left over get null. A result of `Ok(value)` counts as that value.
    pub fn call(&mut self, name: &str, args: &[Value]) -> Result<Value, Error> {
        if self.exports.is_none() {
            self.start()?;
        }
        let Some(export) = self.exports.as_ref().and_then(|exports| exports.find(name, args.len())) else {
            return Err(Error::NoSuchFunction { name: name.to_owned(), arguments: args.len() });
        };
        self.mailbox.export.set(export);
        self.within_limit(|script| {
            let request = script.send(args);
            match script.resume(request) {
                Reply::Returned => {
                    let result = script.mailbox.result.take();
                    match result.as_str() {
                        Some(text) => Ok(Value::String(String::from(&*text.text()))),
                        None => Ok(scalar_to_host(&result).unwrap_or_default()),
                    }
                }
                Reply::Other(report) => match *report {
                    Report::Returned(value) => Ok(value),
                    report => Err(script.failure(report)),
                },
            }
        })
    }

    /// Puts a call's arguments in the mailbox.
    #[inline(always)]
    fn send(&self, args: &[Value]) -> Request {
        let mut sent = self.mailbox.args.borrow_mut();
        if args.iter().try_for_each(|argument| to_script(argument).map(|copy| sent.push(copy))).is_ok() {
            return Request::Call;
        }
        sent.clear();
        Order::FailCall.into()
    }

    /// Whether [`Script::call`] would find a function of this name.
    pub fn has_function(&mut self, name: &str) -> Result<bool, Error> {
        if self.exports.is_none() {
            self.start()?;
        }
        Ok(self.exports.as_ref().is_some_and(|exports| exports.find(name, 0).is_some()))
    }

    /// Gives these files new text, in memory, and says whether that changed anything. If so, what changed is compiled
    /// again and the script starts afresh. If the new text has errors, the script starts afresh as it was.
    pub fn edit(
        &mut self,
        files: impl IntoIterator<Item = (impl Into<PathBuf>, impl Into<String>)>,
    ) -> Result<bool, Error> {
        self.change(Change::Edit(files.into_iter().map(|(name, text)| (name.into(), text.into())).collect()))
    }

    /// As [`Script::edit`], with the text that the script's files now have on the disk.
    pub fn reload(&mut self) -> Result<bool, Error> {
        self.change(Change::Reload)
    }

    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    fn change(&mut self, change: Change) -> Result<bool, Error> {
        match self.order(Order::Change(change)) {
            Report::Unchanged => Ok(false),
            Report::Changed => self.start().map(|()| true),
            report => Err(self.failure(report)),
        }
    }

    fn start(&mut self) -> Result<(), Error> {
        (self.exports, self.memory_used) = (None, 0);
        match self.within_limit(|script| script.order(Order::Start)) {
            Report::Started(exports) => self.exports = Some(exports),
            report => return Err(self.failure(report)),
        }
        Ok(())
    }

    fn order(&mut self, order: Order) -> Report {
        match self.resume(order.into()) {
            Reply::Other(report) => *report,
            Reply::Returned => unreachable!("only a call returns a value"),
        }
    }

    #[cold]
    fn failure(&mut self, report: Report) -> Error {
        let Report::Failed { error, is_running } = report else {
            unreachable!("a request has one reply besides this")
        };
        self.exports.take_if(|_| !is_running);
        error
    }

    #[inline(always)]
    fn within_limit<R>(&mut self, work: impl FnOnce(&mut Script) -> R) -> R {
        /// It acts when it is dropped, so also after a panic, and `work` can put its result in its final place.
        struct Account<'a> {
            script: &'a mut Script,
            of_others: usize,
            /// That of the script whose host function is making this call.
            outer_limit: usize,
        }

        impl Drop for Account<'_> {
            #[inline(always)]
            fn drop(&mut self) {
                self.script.memory_used = heap_bytes().saturating_sub(self.of_others);
                set_heap_limit(self.outer_limit);
            }
        }

        let of_others = heap_bytes().saturating_sub(self.memory_used);
        let outer_limit = set_heap_limit(of_others.saturating_add(self.memory_limit));
        self.stopper.ignore_false_alarm();
        let account = Account { script: self, of_others, outer_limit };
        work(account.script)
    }

    #[inline(always)]
    fn resume(&mut self, request: Request) -> Reply {
        match (!self.server.done()).then(|| self.server.resume(request)) {
            Some(CoroutineResult::Yield(reply)) => reply,
            _ => Report::Failed { error: Error::Poisoned, is_running: false }.into(),
        }
    }
}

impl Drop for Script {
    fn drop(&mut self) {
        self.resume(Order::End.into());
    }
}
