//! Instances of the library's boxes.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ptr;
use std::rc::Rc;
use std::time::Instant;

use jiff::Zoned;

use hako_abi::layout;

use super::record::Record;
use hako_builtins::Owner;

use crate::builtins::Pattern;
use crate::heap::{self, Body, Boxed, Header, Kind, Object, Ref, Weight};
use crate::plugins::PluginInstance;
use crate::streams::Stream;
use crate::{Outcome, Value, csv};

/// What a library box holds. The collector does not look in here, so nothing in it may lead back to the box.
pub(crate) enum State {
    None,
    /// A CSV reader or writer may share it.
    File(Rc<RefCell<Stream>>),
    CsvReader(Rc<RefCell<Stream>>, Box<RefCell<csv::Reader>>),
    CsvWriter(Rc<RefCell<Stream>>, Box<RefCell<csv::Writer>>),
    Timer(Cell<Instant>),
    Date(Zoned),
    Random(Cell<u64>),
    Lines(Box<crate::builtins::Lines>),
    /// The last text's value, or what was wrong with it.
    JsonDoc(RefCell<Result<Value, String>>),
    /// The same, and the length of that text.
    Toml(RefCell<Result<toml::Value, String>>, Cell<usize>),
    Regex(RefCell<Option<Rc<Pattern>>>),
    Buffer(RefCell<VecDeque<u8>>),
    Plugin(Rc<PluginInstance>),
}

pub(super) struct LibraryBody {
    owner: Owner,
    state: State,
    weight: Weight,
}

impl State {
    /// What it holds outside the heap, in bytes or their worth.
    fn weight(&self) -> usize {
        match self {
            // A process may open only about a thousand files, so garbage must not hold many.
            State::File(_) | State::CsvReader(..) | State::CsvWriter(..) => 64 << 10,
            // It may stand for a socket, but there are many more of those that stand for little.
            State::Plugin(_) => 4 << 10,
            State::Buffer(bytes) => bytes.borrow().capacity(),
            // A complaint may quote a number of any length.
            State::JsonDoc(document) => document.borrow().as_ref().err().map_or(0, String::capacity),
            // A tree takes many times the room of its text.
            State::Toml(_, text_length) => 32 * text_length.get(),
            // A pattern may be shared, and has a weight of its own.
            State::Regex(_) | State::Date(_) => 0,
            State::Lines(_) => size_of::<crate::builtins::Lines>(),
            State::None | State::Timer(_) | State::Random(_) => 0,
        }
    }
}

// SAFETY: `objects::destroy` pairs this kind with this type, unless `is_record`.
unsafe impl Body for LibraryBody {
    const KIND: Kind = Kind::Library;
}

/// A [`LibraryBody`], or a record: a Result has two slots, which native code makes and reads, and a JSON
/// node has one.
#[derive(Clone)]
#[repr(transparent)]
pub(crate) struct Library(Object);

/// Only a record counts slots in its header.
#[inline(always)]
pub(super) fn is_record(header: &Header) -> bool {
    header.extra.get() != 0
}

impl Value {
    #[inline]
    pub(crate) fn as_date(&self) -> Option<&Zoned> {
        match self.as_library()?.state() {
            State::Date(date) => Some(date),
            _ => None,
        }
    }

    /// `Result.Ok(payload)` or `Result.Err(payload)`.
    #[inline(always)]
    pub(crate) fn result(is_ok: bool, payload: Value) -> Value {
        Library(Record::new(Kind::Library, 0, 0, 2, [is_ok.into(), payload].into_iter()).0).into()
    }

    /// The payload of a `Result.Ok` or `Result.Err`.
    #[inline(always)]
    pub fn as_result(&self) -> Option<Result<&Value, &Value>> {
        let slots: &[_; 2] = self.as_library()?.slots().try_into().ok()?;
        let payload = &slots[layout::RESULT_PAYLOAD as usize];
        Some(if slots[layout::RESULT_IS_OK as usize].is_truthy() { Ok(payload) } else { Err(payload) })
    }
}

impl Library {
    pub(crate) fn new(owner: Owner, state: State) -> Library {
        let weight = Weight::of(state.weight());
        heap::collect_if_due();
        Library(Ref::new(LibraryBody { owner, state, weight }).into_object())
    }

    /// Tells the heap that the state has grown or shrunk. Nothing may be changing the state meanwhile.
    pub(crate) fn reweigh(&self) -> Outcome<()> {
        if let Some(body) = self.body() {
            body.weight.set(body.state.weight());
        }
        heap::after_gaining_weight()
    }

    #[inline(always)]
    pub(crate) fn json_node(content: Value) -> Library {
        Library(Record::new(Kind::Library, 0, 0, 1, [content].into_iter()).0)
    }

    /// The slots of a Result or JSON node. Any other box has none.
    #[inline(always)]
    pub(crate) fn slots(&self) -> &[Value] {
        if !is_record(self.0.header()) {
            return &[];
        }
        // SAFETY: a record is a transparent `Object`, and the slots of these never change.
        unsafe { (*ptr::from_ref(&self.0).cast::<Record>()).values() }
    }

    #[inline(always)]
    fn body(&self) -> Option<&LibraryBody> {
        // SAFETY: `new` made any that is no record, and this reference keeps it alive.
        (!is_record(self.0.header()))
            .then(|| unsafe { &self.0.as_ptr().cast::<Boxed<LibraryBody>>().as_ref().body })
    }

    #[inline]
    pub(crate) fn owner(&self) -> Owner {
        match self.body() {
            Some(body) => body.owner,
            None if self.slots().len() == 1 => Owner::JsonNode,
            None => Owner::Result,
        }
    }

    #[inline]
    pub(crate) fn state(&self) -> &State {
        self.body().map_or(&State::None, |body| &body.state)
    }
}
