//! Instances of the library's boxes.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::fs::File;
use std::rc::Rc;
use std::time::Instant;

use regex::Regex;

use crate::builtins::Owner;
use crate::heap::{Body, Kind, Ref};
use crate::{Str, Value};

pub(crate) enum State {
    None,
    Result {
        is_ok: bool,
        payload: Value,
    },
    File {
        file: RefCell<Option<File>>,
        path: RefCell<Str>,
    },
    Timer(Cell<Instant>),
    Random(Cell<u64>),
    /// The last text's value, or what was wrong with it.
    JsonDoc(RefCell<Result<Value, String>>),
    JsonNode(Value),
    Regex(RefCell<Option<Rc<Regex>>>),
    Buffer(RefCell<VecDeque<u8>>),
}

pub(super) struct LibraryBody {
    owner: Owner,
    state: State,
}

// SAFETY: `objects::destroy` pairs this kind with this type.
unsafe impl Body for LibraryBody {
    const KIND: Kind = Kind::Library;
}

#[derive(Clone)]
#[repr(transparent)]
pub(crate) struct Library(Ref<LibraryBody>);

impl Value {
    /// `Result.Ok(payload)` or `Result.Err(payload)`.
    #[inline(always)]
    pub fn result(is_ok: bool, payload: Value) -> Value {
        Library::new(Owner::Result, State::Result { is_ok, payload }).into()
    }

    #[inline(always)]
    pub fn as_result(&self) -> Option<Result<&Value, &Value>> {
        let State::Result { is_ok, payload } = self.as_library()?.state() else { return None };
        Some(if *is_ok { Ok(payload) } else { Err(payload) })
    }
}

impl Library {
    #[inline(always)]
    pub(crate) fn new(owner: Owner, state: State) -> Library {
        Library(Ref::new(LibraryBody { owner, state }))
    }

    #[inline]
    pub(crate) fn owner(&self) -> Owner {
        self.0.owner
    }

    #[inline]
    pub(crate) fn state(&self) -> &State {
        &self.0.state
    }
}
