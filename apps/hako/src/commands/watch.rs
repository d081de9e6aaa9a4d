//! `hako watch`

mod build;
mod human;
mod json;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use hako_driver::{
    Console, Database, Execution, Executions, Goal, InternalError, Interrupted, Module, Options, Request,
    Session, Severity, Test, execute, find_tests, main_program, tidy_after_runs,
};

use self::build::{Built, Target};
use crate::cli::{CompileFlags, ReportFormat, WatchArgs};
use crate::failure::{CommandResult, Failure};
use crate::watcher::{Changes, Watcher};
use crate::{inputs, telemetry};

/// Tidying is wasted if another save follows at once.
const PAUSE_BEFORE_TIDYING: Duration = Duration::from_millis(250);

/// A compile that came to its end.
struct Round {
    /// As they are shown. Empty for the first compile.
    changed: Vec<String>,
    /// From starting to read the changed files.
    time: Duration,
    executions: Executions,
    internal_error: Option<InternalError>,
}

/// How a format tells of a round: `compiled`, then at most one of the next four, then `finish`.
trait Reporter {
    fn compiled(&mut self, session: &Session, round: &Round);
    fn run(&mut self, db: &Database, run: Result<Run<'_>, String>);
    fn test(&mut self, db: &Database, tests: &[Test]) -> CommandResult<()>;
    fn built(&mut self, built: Built);
    /// A save came before the run, the tests or the build could start.
    fn overtaken(&mut self, args: &WatchArgs);
    fn finish(&mut self, executions: &Executions) -> CommandResult<()>;
}

/// A run that is ready to start.
struct Run<'a> {
    program: Module,
    args: &'a [String],
    watcher: &'a Watcher,
}

impl Run<'_> {
    /// `console` decides where the output goes. Gives `None` if a save stopped the run.
    fn execute(&self, console: Console) -> Option<Result<Execution, InternalError>> {
        let db = self.watcher.session.db();
        let console = Console { stdin: self.watcher.stdin(), interrupt: db.interrupt().clone(), ..console };
        let request = Request::main(self.program, self.args.to_vec());
        Some(InternalError::catch(|| execute(db, &request, console))).filter(|_| !db.is_interrupted())
    }
}

pub(super) fn watch(args: &WatchArgs, flags: CompileFlags) -> CommandResult {
    let options = Options {
        verify: flags.verify,
        record_executions: true,
        backend: args.backend.get(),
        ..Options::default()
    };
    let goal = Goal { least: Severity::Mistake, lower: true };
    let target = Target::of(args)?;
    let began = Instant::now();
    let mut watcher = Watcher::start(root(args)?, options, goal)?;
    let mut reporter: Box<dyn Reporter> = match args.format {
        ReportFormat::Human => Box::new(human::Human),
        ReportFormat::Json => Box::<json::Json>::default(),
    };
    let mut changes = Changes { paths: watcher.catch_up().paths, time: began.elapsed() };
    loop {
        let mut round = compile(&mut watcher, changes);
        reporter.compiled(&watcher.session, &round);

        // A save to a file that the compile was just reading has interrupted nothing. It must not be left
        // waiting behind an endless run.
        changes = watcher.catch_up();
        if watcher.session.totals().errors == 0 && round.internal_error.is_none() {
            match &target {
                _ if !changes.paths.is_empty() => reporter.overtaken(args),
                Some(target) => reporter.built(target.build(&watcher.session)),
                None => run_or_test(&watcher, args, &mut *reporter)?,
            }
        }
        round.executions.extend(watcher.session.db().take_executions());
        reporter.finish(&round.executions)?;
        if flags.stats {
            telemetry::print_stats(&round.executions);
        }

        // What a save has stopped starts afresh, even if another save has put the old text back since.
        if watcher.session.db().is_interrupted() {
            let earlier = std::mem::take(&mut changes.paths);
            changes = watcher.catch_up();
            changes.paths.extend(earlier);
        } else {
            if changes.paths.is_empty() && watcher.is_quiet_for(PAUSE_BEFORE_TIDYING) {
                // A failure here shows again, and is reported, when a run needs the same work.
                _ = InternalError::catch(|| tidy_after_runs(watcher.session.db()));
            }
            while changes.paths.is_empty() {
                watcher.wait();
                changes = watcher.catch_up();
            }
        }
    }
}

/// A file keeps the name that it was given, so that pointing a link elsewhere is a change.
fn root(args: &WatchArgs) -> CommandResult<PathBuf> {
    let canonical = inputs::canonical(&args.path)?;
    if canonical.is_dir() {
        return Ok(canonical);
    }
    std::path::absolute(&args.path).map_err(|error| Failure::on(&args.path, "read", error))
}

/// Starts again for as long as saves interrupt it.
fn compile(watcher: &mut Watcher, mut changes: Changes) -> Round {
    let mut changed = BTreeSet::new();
    loop {
        changed.append(&mut changes.paths);
        let began = Instant::now();
        let compiled = InternalError::catch(|| watcher.session.compile());
        let time = changes.time + began.elapsed();
        if compiled == Ok(Err(Interrupted)) {
            changes = watcher.catch_up();
            continue;
        }
        let db = watcher.session.db();
        return Round {
            changed: changed.iter().map(|path| db.shown(path)).collect(),
            time,
            executions: db.take_executions(),
            internal_error: compiled.err(),
        };
    }
}

fn run_or_test(watcher: &Watcher, args: &WatchArgs, reporter: &mut dyn Reporter) -> CommandResult<()> {
    let (db, programs) = (watcher.session.db(), watcher.session.programs());
    watcher.begin_run();
    if args.test {
        reporter.test(db, &find_tests(db, programs, args.filter.as_deref().unwrap_or_default()))?;
    } else if args.run {
        let run = main_program(db, programs).map(|program| Run { program, args: &args.args, watcher });
        let unclear =
            || format!("{} holds {} programs; name the file to run", args.path.display(), programs.len());
        reporter.run(db, run.ok_or_else(unclear));
    }
    Ok(())
}
