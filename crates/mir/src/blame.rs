//! Tells which function a back end was compiling when it panicked.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::FunctionRef;

/// The payload of a panic that has passed through [`FunctionRef::blame`].
pub struct Blamed {
    pub function: FunctionRef,
    pub message: String,
}

impl FunctionRef {
    /// Runs `work`, which compiles this function. A panic without a message, such as a cancellation, goes on
    /// unchanged.
    pub fn blame<T>(&self, work: impl FnOnce() -> T) -> T {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| match panic_message(&*payload) {
            Some(message) => {
                resume_unwind(Box::new(Blamed { function: self.clone(), message: message.into() }))
            }
            None => resume_unwind(payload),
        })
    }
}

pub fn panic_message(payload: &(dyn Any + Send)) -> Option<&str> {
    payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied())
}
