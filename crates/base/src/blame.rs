//! Tells which function was being compiled when the compiler panicked.

use std::any::Any;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The payload of a panic that has passed through [`blame`].
pub struct Blamed {
    pub function: String,
    pub message: String,
}

/// Runs `work`, which compiles `function`. If it panics with a message, the panic goes on with a [`Blamed`]
/// as its payload, so that the report can name the function.
///
/// A panic with any other payload goes on unchanged. Salsa's cancellation is one of those, and so is a
/// `Blamed` from an inner call, which means that the innermost function is the one named.
pub fn blame<T>(function: impl Display, work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| match panic_message(&*payload) {
        Some(message) => {
            resume_unwind(Box::new(Blamed { function: function.to_string(), message: message.into() }))
        }
        None => resume_unwind(payload),
    })
}

/// The text that was given to `panic!`, if that is what the payload is.
pub fn panic_message(payload: &(dyn Any + Send)) -> Option<&str> {
    match payload.downcast_ref::<String>() {
        Some(formatted) => Some(formatted),
        None => payload.downcast_ref::<&str>().copied(),
    }
}

/// What a user is told of a bug in hako. `function` is the one that was being compiled, if any was.
pub fn internal_error_text(function: Option<&str>, message: &str) -> String {
    let during = function.map(|function| format!(" while compiling {function}")).unwrap_or_default();
    format!(
        "internal error{during}: {message}\n\
         This is a bug in hako, not in your program. Please report it, with the program if you can."
    )
}
