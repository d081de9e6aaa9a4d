//! The value that `catch` receives.

use std::cell::RefCell;
use std::fmt;

use hako_builtins::Owner;

use crate::heap::{Body, Kind, Ref};
use crate::{ClassId, ErrorKind, Str, Symbol, Trace};

/// What is needed to suggest another method's name. Most errors are caught, so the suggestion itself is
/// worked out only when one is reported.
#[derive(Clone, Copy)]
pub(crate) struct UnknownMethod {
    pub(crate) owner: Owner,
    pub(crate) class: Option<ClassId>,
    pub(crate) name: Symbol,
}

pub(super) struct ErrorBody {
    kind: ErrorKind,
    message: Str,
    unknown_method: Option<UnknownMethod>,
    trace: RefCell<Trace>,
}

// SAFETY: `objects::destroy` pairs this kind with this type.
unsafe impl Body for ErrorBody {
    const KIND: Kind = Kind::Error;
}

#[derive(Clone)]
#[repr(transparent)]
pub struct ErrorBox(Ref<ErrorBody>);

impl ErrorBox {
    pub(crate) fn new(kind: ErrorKind, message: Str, unknown_method: Option<UnknownMethod>) -> ErrorBox {
        ErrorBox(Ref::new(ErrorBody { kind, message, unknown_method, trace: RefCell::default() }))
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub fn message(&self) -> &Str {
        &self.0.message
    }

    pub(crate) fn unknown_method(&self) -> Option<UnknownMethod> {
        self.0.unknown_method
    }

    /// The frames that it had passed when it was last caught.
    pub(crate) fn trace(&self) -> &RefCell<Trace> {
        &self.0.trace
    }
}

impl fmt::Display for ErrorBox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind().name(), self.message())
    }
}

impl fmt::Debug for ErrorBox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
