//! The compiler as a database, and what the commands do with it.

mod backend;
pub mod build;
mod compile;
mod database;
pub mod dump;
mod execute;
mod file_system;
mod internal_error;
mod lower;
pub mod optimise;
mod program;
pub mod repl;
mod report;
mod session;
mod stats;
mod testing;
mod threads;

pub use hako_hir::{Contents, File, FileSystem, Module, PathKind, Severity};
pub use hako_jit::Tiering;
pub use hako_link::{Outcome, RunError, Stop};

pub use crate::backend::Backend;
pub use crate::compile::{Compilation, Goal, compile, main_program, programs_among};
pub use crate::database::{Database, Db, Options};
pub use crate::execute::{Captured, Console, Execution, Request, execute};
pub use crate::file_system::{Disk, MemoryFiles, is_source_name};
pub use crate::internal_error::InternalError;
pub use crate::lower::{join_frag, merged_mir};
pub use crate::report::{Report, render_run_error, shown_path};
pub use crate::session::{Interrupted, Observer, Session, Totals};
pub use crate::stats::Executions;
pub use crate::testing::{Test, TestFailure, TestResult, find_tests};
pub use crate::threads::{in_parallel, with_large_stack};
