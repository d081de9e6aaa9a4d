//! The compiler as a database, and what the commands do with it.
//!
//! This crate has no code of its own. It gathers what a program needs to use hako as a library.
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

pub use hako_base::{Backend, FileUse, Marking, RunError, Tiering};
pub use hako_build as build;
pub use hako_dump as dump;
pub use hako_execute::{
    Captured, Console, Execution, Request, execute, execute_sampled, publish_symbols, tidy_after_runs,
};
pub use hako_hir::{Contents, File, FileSystem, Module, PathKind, Severity};
pub use hako_loader::{EarlyEnd, RunSummary};
pub use hako_project::{
    Compilation, Disk, Goal, Interrupted, MemoryFiles, Observer, Session, Totals, compile, is_source_name,
    main_program, programs_among,
};
pub use hako_queries::{
    Database, Db, Executions, InternalError, Options, join_frag, large_stack_thread, map_in_parallel,
    merged_mir, optimise, with_large_stack,
};
pub use hako_repl as repl;
pub use hako_report::{Report, render_run_error, shown_path};
pub use hako_testing::{Coverage, FileCoverage, Test, TestFailure, TestResult, find_tests};
