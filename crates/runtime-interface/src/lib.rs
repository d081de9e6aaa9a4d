//! The runtime's interface to machine code, whether that was compiled just now or is part of an executable.
//!
//! `hako_abi` says what machine code may expect, and this crate provides it.
//!
//! | Module | Job |
//! |---|---|
//! | `context` | the block of memory through which code reaches everything outside itself |
//! | `helpers` | the runtime's operations as C functions |
//! | `convention` | calling a compiled routine from Rust, and being called by one |
//! | `binder` | the numbers and addresses that the program's names have in one run |

mod binder;
mod context;
mod convention;
mod helpers;

pub use binder::Binder;
pub use context::Context;
pub use convention::{ShortRoutine, call_native, outcome_of, pair_of, values_from_words};
pub use helpers::helper_address;
