//! Building a program ahead of time, and running one that was built.

use std::io;

use hako_base::RunError;
pub use hako_executable::{Attachment, BuildError, Generator, Image};
use hako_execute::Console;
use hako_hir::Module;
use hako_loader::RunSummary;
use hako_opt::Settings;
use hako_queries::inference::{Mode, Start, StartedRoutine, program_facts, startup};
use hako_queries::optimise::{Unit, optimised};
use hako_queries::{Database, Db, DbProgram, parallel_map, program_stack_bytes};
use hako_report::{place, render_headline, render_trace};
use hako_runtime::Host;

/// Optimises every routine that a run can reach, and has `emit` make something of them. The program must
/// have no errors.
pub fn build<T>(
    db: &Database,
    program: Module,
    emit: impl FnOnce(&Image<'_>) -> Result<T, BuildError>,
) -> Result<T, BuildError> {
    let reached = program_facts(db, Start::new(db, program, None, Mode::Exact)).routines();
    let settings = Settings { is_interruptible: false, checks_kinds: db.options().verify };
    let code = parallel_map(db, &reached, |db, routine| {
        let routine = StartedRoutine::new(db, Start::new(db, program, None, Mode::Exact), routine);
        optimised(db, Unit::new(db, routine, None, settings)).clone()
    });
    let routines: Vec<_> = code.iter().map(|optimised| &**optimised).collect();
    emit(&Image::new(&DbProgram { db, program }, startup(db, program, None), &routines, |function, site| {
        place(db, program, function, site).expect("the code comes from functions that exist")
    })?)
}

/// Fails only if the program cannot be loaded.
pub fn run(attachment: &Attachment, args: &[String], console: Console) -> io::Result<RunSummary> {
    let Console { stdout, stderr, stdin, buffer, line_buffered, interrupt } = console;
    let stack_bytes = program_stack_bytes();
    let outcome =
        attachment.run(args, Host { stdout, stderr, stdin, buffer, line_buffered, interrupt, stack_bytes });
    debug_assert_eq!(hako_runtime::live_objects(), 0, "the program's code has leaked objects");
    outcome
}

/// `Kind: message` and the calls that led there. An executable has no source to quote.
pub fn render_run_error(attachment: &Attachment, error: &RunError) -> String {
    let place = attachment.places();
    render_headline(error) + &render_trace(error, |frame| place(frame.site))
}
