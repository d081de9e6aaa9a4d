//! Instances of the library's boxes.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::fs::File;
use std::ptr;
use std::rc::Rc;
use std::time::Instant;

use regex::Regex;

use super::record::Record;
use crate::builtins::Owner;
use crate::heap::{Body, Boxed, Header, Kind, Object, Ref};
use crate::{Str, Value, layout};

pub(crate) enum State {
    None,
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

// SAFETY: `objects::destroy` pairs this kind with this type, unless `is_result`.
unsafe impl Body for LibraryBody {
    const KIND: Kind = Kind::Library;
}

/// A [`LibraryBody`], or else a Result. That is a record, so that native code can make and read it.
#[derive(Clone)]
#[repr(transparent)]
pub(crate) struct Library(Object);

/// Only a record counts slots in its header.
#[inline(always)]
pub(super) fn is_result(header: &Header) -> bool {
    header.extra.get() != 0
}

impl Value {
    /// `Result.Ok(payload)` or `Result.Err(payload)`.
    #[inline(always)]
    pub(crate) fn result(is_ok: bool, payload: Value) -> Value {
        Library(Record::new(Kind::Library, 0, 0, 2, [is_ok.into(), payload].into_iter()).0).into()
    }

    #[inline(always)]
    pub(crate) fn as_result(&self) -> Option<Result<&Value, &Value>> {
        let object = &self.as_library().filter(|boxed| is_result(boxed.0.header()))?.0;
        // SAFETY: a record is a transparent `Object`, and a Result's slots never change.
        let slots = unsafe { (*ptr::from_ref(object).cast::<Record>()).values() };
        let payload = &slots[layout::RESULT_PAYLOAD as usize];
        Some(if slots[layout::RESULT_IS_OK as usize].is_truthy() { Ok(payload) } else { Err(payload) })
    }
}

impl Library {
    pub(crate) fn new(owner: Owner, state: State) -> Library {
        Library(Ref::new(LibraryBody { owner, state }).into_object())
    }

    #[inline(always)]
    fn body(&self) -> Option<&LibraryBody> {
        // SAFETY: `new` made any that is no Result, and this reference keeps it alive.
        (!is_result(self.0.header()))
            .then(|| unsafe { &self.0.as_ptr().cast::<Boxed<LibraryBody>>().as_ref().body })
    }

    #[inline]
    pub(crate) fn owner(&self) -> Owner {
        self.body().map_or(Owner::Result, |body| body.owner)
    }

    #[inline]
    pub(crate) fn state(&self) -> &State {
        self.body().map_or(&State::None, |body| &body.state)
    }
}
