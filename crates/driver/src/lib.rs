//! The compiler as a database, and what the commands do with it.
//!
//! Set a file, ask for results, edit the file and ask again. Only what the edit touched is computed twice.
//!
//! ```
//! use std::{path::Path, sync::Arc};
//! use hako_driver::{Captured, Console, Contents, Database, Goal, MemoryFiles, Options, Request, Severity};
//!
//! let (path, text) = (Path::new("/main.hako"), "function answer() { return 41 }\nprint(answer())");
//! let files = MemoryFiles::default();
//! files.write(path, text);
//! let mut db = Database::new(Arc::new(files), Options { record_executions: true, ..Options::default() });
//!
//! let run = |db: &Database| {
//!     let program = db.program(path);
//!     let goal = Goal { least: Severity::Error, lower: true };
//!     assert_eq!(hako_driver::compile(db, &[program], goal).errors(), 0);
//!     let printed = Captured::default();
//!     let console = Console { stdout: Box::new(printed.clone()), ..Console::default() };
//!     hako_driver::execute(db, &Request::main(program, Vec::new()), console);
//!     (printed.text(), db.take_executions().keys("merged_mir").len())
//! };
//!
//! // Deep programs need more stack than a thread usually has.
//! hako_driver::with_large_stack(move || {
//!     assert_eq!(run(&db), ("41\n".to_owned(), 2));
//!
//!     let file = db.file(path);
//!     db.set_contents(file, Contents::Text(text.replace("41", "42")));
//!     assert_eq!(run(&db), ("42\n".to_owned(), 1), "only `answer` is lowered again");
//! });
//! ```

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
pub use crate::threads::{address_space_limit, map_in_parallel, try_with_large_stack, with_large_stack};
