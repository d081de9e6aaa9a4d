//! What the two sides of the coroutine say to each other.
//!
//! A message is one word, which crosses in a register. Copying a larger one would be half the cost of a call.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;

use hako_base::{EntryPoint, Receiver, Startup};
use hako_runtime as runtime;
use rustc_hash::FxHashMap;

use crate::{Error, Value};

/// What a call and its reply carry.
#[derive(Default)]
pub(crate) struct Mailbox {
    /// The callee's position in [`Startup::exports`].
    pub(crate) export: Cell<usize>,
    pub(crate) args: RefCell<Vec<runtime::Value>>,
    pub(crate) result: Cell<runtime::Value>,
}

pub(crate) enum Request {
    /// Only while the program is running.
    Call,
    Other(Box<Order>),
}

pub(crate) enum Order {
    Start,
    /// There was no memory for a call's arguments.
    FailCall,
    Change(Change),
    End,
}

pub(crate) enum Change {
    Edit(Vec<(PathBuf, String)>),
    Reload,
}

pub(crate) enum Reply {
    /// The mailbox has the result, which holds no other values.
    Returned,
    Other(Box<Report>),
}

pub(crate) enum Report {
    Started(Exports),
    Returned(Value),
    /// The program is no longer running.
    Changed,
    Unchanged,
    Failed {
        error: Error,
        is_running: bool,
    },
}

impl From<Order> for Request {
    fn from(order: Order) -> Request {
        Request::Other(Box::new(order))
    }
}

impl From<Report> for Reply {
    fn from(report: Report) -> Reply {
        Reply::Other(Box::new(report))
    }
}

/// By name: each version's number of parameters, fewest first, and its position in [`Startup::exports`].
pub(crate) struct Exports(FxHashMap<String, Vec<(usize, usize)>>);

impl Exports {
    pub(crate) fn of(startup: &Startup) -> Exports {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for (position, EntryPoint { receiver, function }) in startup.exports.iter().enumerate() {
            let name = match receiver {
                Some(Receiver::Shared(owner) | Receiver::New(owner)) => {
                    format!("{}.{}", owner.name, function.key.name)
                }
                None => function.key.name.to_string(),
            };
            by_name.entry(name).or_default().push((function.key.arity as usize, position));
        }
        Exports(by_name)
    }

    #[inline]
    pub(crate) fn find(&self, name: &str, arguments: usize) -> Option<usize> {
        self.0
            .get(name)?
            .iter()
            .find(|&&(parameters, _)| parameters >= arguments)
            .map(|&(_, position)| position)
    }
}
