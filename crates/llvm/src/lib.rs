//! LLVM IR as text, from the low-level IR. It knows nothing of the language.
//!
//! | Module | Job |
//! |---|---|
//! | `module` | the symbols, attributes and metadata around the functions |
//! | `function` | one function's instructions |
//! | `types` | how types are spelt, which depends on the version |
//! | `toolchain` | which LLVM is installed, and the commands that make an object file with it |

mod function;
mod module;
mod toolchain;
mod types;

pub use module::module;
pub use toolchain::{OLDEST_VERSION, Toolchain};
pub use types::Pointers;
