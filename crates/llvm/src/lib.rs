//! LLVM IR as text, from the low-level IR. It knows nothing of the language.
//!
//! | Module | Job |
//! |---|---|
//! | `module` | the symbols, attributes and metadata around the functions |
//! | `function` | one function's instructions |
//! | `toolchain` | which LLVM is installed, and the commands that make an object file with it |

mod function;
mod module;
mod toolchain;

pub use module::{Binding, Routine, module};
pub use toolchain::{Effort, OLDEST_VERSION, Toolchain};
