//! One module for each command.

mod build;
mod cache;
mod check;
mod compile;
mod completions;
mod coverage;
mod debug;
mod dump;
mod explain;
mod fmt;
mod profile;
mod repl;
mod run;
mod test;
mod watch;

use hako_driver::{Backend, Compilation, Database, Goal, Marking, Module, Options, Severity};

use crate::cli::{Cli, Command, CompileFlags};
use crate::failure::{CommandResult, Failure, Status};
use crate::{inputs, output, telemetry};

pub(crate) fn dispatch(Cli { command, compile: flags }: Cli) -> CommandResult {
    match command {
        Command::Run(args) => in_batch(flags, args.backend.get(), |db| run::run(db, args)),
        Command::Check(args) => in_batch(flags, Backend::default(), |db| check::check(db, &args)),
        Command::Compile(args) => in_batch(flags, Backend::default(), |db| compile::compile(db, &args)),
        Command::Build(args) => in_batch(flags, Backend::default(), |db| build::build(db, &args)),
        Command::Cache(args) => cache::cache(&args),
        Command::Watch(args) => watch::watch(&args, flags),
        Command::Test(args) => {
            let marking = if args.coverage.is_some() { Marking::Statements } else { Marking::None };
            let options = Options { backend: args.backend.get(), marking, ..Options::default() };
            in_batch_with(flags, options, |db| test::test(db, &args))
        }
        Command::Fmt(args) => in_batch(flags, Backend::default(), |db| fmt::fmt(db, &args)),
        Command::Explain(args) => in_batch(flags, Backend::default(), |db| explain::explain(db, &args)),
        Command::Profile(args) => in_batch(flags, args.backend.get(), |db| profile::profile(db, args)),
        Command::Repl => repl::repl(flags),
        Command::Dump(args) => in_batch(flags, Backend::default(), |db| dump::dump(db, &args)),
        Command::Completions { shell } => completions::completions(shell),
        Command::Debug => debug::debug(),
        Command::Lsp { .. } => hako_lsp::serve(inputs::disk()?)
            .map(Status)
            .map_err(|error| Failure::of_output(error.kind(), error)),
    }
}

/// Gives a command the database that it needs to read its files once.
fn in_batch(
    flags: CompileFlags,
    backend: Backend,
    command: impl FnOnce(&Database) -> CommandResult,
) -> CommandResult {
    in_batch_with(flags, Options { backend, ..Options::default() }, command)
}

fn in_batch_with(
    flags: CompileFlags,
    options: Options,
    command: impl FnOnce(&Database) -> CommandResult,
) -> CommandResult {
    let db = inputs::open_database(flags, options)?;
    let result = command(&db);
    if flags.stats {
        telemetry::print_stats(&db.take_executions());
    }
    // The process is about to end, and freeing a large program takes as long as parsing it. But Valgrind
    // would take that for a leak.
    if !cfg!(feature = "valgrind") {
        std::mem::forget(db);
    }
    result
}

/// Shows the errors, if there are any, and no warnings.
fn require_valid(db: &Database, program: Module) -> CommandResult<Compilation> {
    let goal = Goal { least: Severity::Error, lower: hako_driver::Db::options(db).verify };
    shown(db, hako_driver::compile(db, &[program], goal))
}

/// Shows the compilation's reports, and fails if one is an error.
fn shown(db: &Database, compilation: Compilation) -> CommandResult<Compilation> {
    output::show_reports(db, &compilation.reports);
    match compilation.errors() {
        0 => Ok(compilation),
        errors => {
            Err(Failure::Error(format!("cannot compile because of {}", output::counted(errors, "error"))))
        }
    }
}
