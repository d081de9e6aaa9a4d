//! Turns a panic in the compiler into a message that says it is a bug in hako, and names the function that
//! was being compiled.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use hako_base::{Blamed, internal_error_text, panic_message};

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

    fn from_panic(payload: Box<dyn Any + Send>) -> InternalError {
        if let Some(Blamed { function, message }) = payload.downcast_ref() {
            return InternalError { function: Some(function.clone()), message: message.clone() };
        }
        let message = match payload.downcast_ref::<salsa::Cancelled>() {
            Some(salsa::Cancelled::PropagatedPanic) => "a query failed on another thread",
            Some(_) => resume_unwind(payload),
            None => panic_message(&*payload).unwrap_or("unknown failure"),
        };
        InternalError { function: None, message: message.to_owned() }
    }
}

impl fmt::Display for InternalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&internal_error_text(self.function.as_deref(), &self.message))
    }
}

impl std::error::Error for InternalError {}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use hako_base::{ItemRef, blame};

    use super::InternalError;

    #[test]
    fn a_back_ends_panic_names_the_innermost_function() {
        let function =
            |name: &str| ItemRef { file: Path::new("/a.hako").into(), name: name.into() }.function(1);
        let work = || blame(function("outer"), || blame(function("inner"), || panic!("no register")));
        let expected =
            InternalError { function: Some("inner/1 in /a.hako".into()), message: "no register".into() };
        assert_eq!(InternalError::catch::<()>(work), Err(expected));
    }
}
