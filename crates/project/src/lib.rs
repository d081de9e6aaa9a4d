//! A project's files, and compiling all of them. Nothing here runs a program.
//!
//! | Module | Job |
//! |---|---|
//! | `file_system` | the files on the disk, or in memory |
//! | `compile` | finding the programs in a folder, and compiling them once, on all cores |
//! | `session` | compiling them again after each save, for `hako watch` and the language server |

mod compile;
mod file_system;
mod session;

pub use crate::compile::{Compilation, Goal, compile, main_program, programs_among};
pub use crate::file_system::{Disk, MemoryFiles, is_source_name};
pub use crate::session::{Interrupted, Observer, Session, Totals};
