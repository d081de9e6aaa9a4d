//! LLVM IR as text, from the low-level IR. It knows nothing of the language.
//!
//! | Module | Job |
//! |---|---|
//! | `module` | the symbols, attributes and metadata around the functions |
//! | `function` | one function's instructions |
//! | `budget` | which functions of a very large program are optimised |
//! | `toolchain` | which LLVM is installed, and the commands that make an object file with it |

mod budget;
mod function;
mod module;
mod toolchain;

pub use module::module;
pub use toolchain::{OLDEST_VERSION, Toolchain};
