//! Tells which function was being compiled when the compiler panicked.

use std::any::Any;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// The payload of a panic that has passed through [`blame`].
pub struct Blamed {
    pub function: String,
    pub message: String,
}

/// Runs `work`, which compiles `function`, and makes a panic in it name that function.
///
/// Any payload but a message goes on unchanged. So a cancellation stays one, and where calls of `blame`
/// nest, the innermost function is named.
pub fn blame<T>(function: impl Display, work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| match panic_message(&*payload) {
        Some(message) => {
            resume_unwind(Box::new(Blamed { function: function.to_string(), message: message.into() }))
        }
        None => resume_unwind(payload),
    })
}

pub fn panic_message(payload: &(dyn Any + Send)) -> Option<&str> {
    payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied())
}
