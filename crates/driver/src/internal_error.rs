//! A bug in the compiler, reported as one.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use hako_hir::{Db, Function};
use hako_mir::{Blamed, panic_message};

use crate::shown_path;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InternalError {
    /// The function that was being compiled, and its file.
    pub function: Option<String>,
    pub message: String,
}

impl InternalError {
    /// Runs `work` and catches its panic. A cancellation is no bug, and goes on unwinding.
    pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, InternalError> {
        catch_unwind(AssertUnwindSafe(work)).map_err(InternalError::from_panic)
    }

    /// Makes a panic in `work` name the function.
    pub(crate) fn naming<T>(db: &dyn Db, function: Function<'_>, work: impl FnOnce() -> T) -> T {
        InternalError::catch(work).unwrap_or_else(|mut error| {
            error.function.get_or_insert_with(|| {
                format!("{} in {}", function.key(db), shown_path(db, function.module(db).file(db)))
            });
            resume_unwind(Box::new(error))
        })
    }

    fn from_panic(payload: Box<dyn Any + Send>) -> InternalError {
        if let Some(Blamed { function, message }) = payload.downcast_ref() {
            let function = Some(format!("{} in {}", function.key, function.file.display()));
            return InternalError { function, message: message.clone() };
        }
        let message = match payload.downcast_ref::<salsa::Cancelled>() {
            Some(salsa::Cancelled::PropagatedPanic) => "a query failed on another thread",
            Some(_) => resume_unwind(payload),
            None => panic_message(&*payload).unwrap_or("unknown failure"),
        };
        payload
            .downcast_ref()
            .cloned()
            .unwrap_or_else(|| InternalError { function: None, message: message.to_owned() })
    }
}

impl fmt::Display for InternalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.function {
            Some(function) => write!(f, "internal error while compiling {function}: {}", self.message)?,
            None => write!(f, "internal error: {}", self.message)?,
        }
        write!(
            f,
            "\nThis is a bug in hako, not in your program. Please report it, with the program if you can."
        )
    }
}

impl std::error::Error for InternalError {}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use hako_mir::ItemRef;

    use super::InternalError;

    #[test]
    fn a_back_ends_panic_names_the_innermost_function() {
        let function =
            |name: &str| ItemRef { file: Path::new("/a.hako").into(), name: name.into() }.function(1);
        let work = || function("outer").blame(|| function("inner").blame(|| panic!("no register")));
        let expected =
            InternalError { function: Some("inner/1 in /a.hako".into()), message: "no register".into() };
        assert_eq!(InternalError::catch::<()>(work), Err(expected));
    }
}
