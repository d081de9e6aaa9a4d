//! What the two sides of the coroutine say to each other.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use hako_base::{EntryPoint, Receiver, Startup};
use hako_runtime as runtime;
use rustc_hash::FxHashMap;

use crate::{Error, Value};

/// Where the arguments of a call wait. A request cannot borrow them, and a list of its own would be allocated.
pub(crate) type Mailbox = Rc<RefCell<Vec<runtime::Value>>>;

pub(crate) enum Request {
    Start,
    /// Only while the program is running. Without arguments, there was no memory for them.
    Call {
        export: usize,
        has_arguments: bool,
    },
    Change(Box<Change>),
    End,
}

pub(crate) enum Change {
    Edit(Vec<(PathBuf, String)>),
    Reload,
}

pub(crate) enum Reply {
    Started(Box<Exports>),
    Returned(Value),
    /// The program is no longer running.
    Changed,
    Unchanged,
    Failed {
        error: Box<Error>,
        is_running: bool,
    },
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
