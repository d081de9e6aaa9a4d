//! `hako test`

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use hako_driver::{
    Captured, Coverage, Database, Db, Goal, Severity, Test, TestFailure, TestResult, compile, find_tests,
    render_run_error, shown_path,
};

use crate::cli::TestArgs;
use crate::failure::{CommandResult, Failure, Status};
use crate::output::counted;
use crate::{inputs, output, output_file};

/// Of a failing test's output, this many lines at the end are shown.
const MOST_OUTPUT_LINES: usize = 200;

/// What is held back until all tests have run, and must be shown sooner if a signal ends the process.
struct Unreported {
    /// A section for each test that has failed.
    failures: String,
    /// The heading of the test that is running, and what it has printed.
    running: Option<(String, Captured)>,
}

static UNREPORTED: Mutex<Unreported> = Mutex::new(Unreported { failures: String::new(), running: None });

fn unreported() -> MutexGuard<'static, Unreported> {
    UNREPORTED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn show_unreported() {
    let unreported = unreported();
    let mut text = unreported.failures.clone();
    if let Some((heading, printed)) = &unreported.running {
        text += &format!("{heading}{}the test was still running\n", last_lines(printed));
    }
    _ = output::print(&text);
}

pub(super) fn test(db: &Database, args: &TestArgs) -> CommandResult {
    if args.coverage.as_deref().is_some_and(output_file::is_standard_output) {
        return Err(Failure::Usage(
            "--coverage needs a file, since standard output has the results".to_owned(),
        ));
    }
    let programs = inputs::programs(db, std::slice::from_ref(&args.path))?;
    super::shown(db, compile(db, &programs, Goal { least: Severity::Error, lower: db.options().verify }))?;
    let tests = find_tests(db, &programs, args.filter.as_deref().unwrap_or_default());
    if let (Some(filter), []) = (&args.filter, &tests[..]) {
        return Err(Failure::Error(format!("no test has `{filter}` in its name")));
    }
    hako_process::before_dying(show_unreported).map_err(Failure::plain)?;
    let mut coverage = args.coverage.as_ref().map(|_| Coverage::default());
    let tally = run_and_show(db, &tests, Shown::All, coverage.as_mut())?;
    if let Some((path, coverage)) = args.coverage.as_ref().zip(coverage) {
        super::coverage::report(db, &coverage.files(db, &programs), path)?;
    }
    Ok(match tally {
        Tally { has_internal_error: true, .. } => Status::INTERNAL_ERROR,
        Tally { failed: 0, .. } => Status::SUCCESS,
        _ => Status::FAILURE,
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shown {
    All,
    /// Leaves out the tests that passed before and were not run again.
    News,
}

#[derive(Default)]
pub(super) struct Tally {
    passed: usize,
    failed: usize,
    replayed: usize,
    has_internal_error: bool,
}

/// Prints a line for each test as it ends, then the failures, then a summary. Stops when interrupted.
pub(super) fn run_and_show(
    db: &Database,
    tests: &[Test],
    shown: Shown,
    mut coverage: Option<&mut Coverage>,
) -> CommandResult<Tally> {
    let began = Instant::now();
    let mut tally = Tally::default();
    unreported().failures.clear();
    for test in tests {
        let heading = format!("\n--- {} ({})\n", test.name, shown_path(db, test.file));
        let printed = Captured::default();
        unreported().running = Some((heading.clone(), printed.clone()));
        let result = test.run_capturing(db, &printed, coverage.as_deref_mut());
        unreported().running = None;
        if db.is_interrupted() {
            return Ok(tally);
        }
        tally.replayed += usize::from(result.replayed);
        match &result.failure {
            None => tally.passed += 1,
            Some(failure) => {
                tally.failed += 1;
                tally.has_internal_error |= matches!(failure, TestFailure::Internal(_));
                let section = heading + &last_lines(&printed) + &explain(db, test, failure);
                unreported().failures += &section;
            }
        }
        if shown == Shown::All || !result.replayed || result.failure.is_some() {
            output::print(&status_line(test, &result))?;
        }
    }
    let failures = std::mem::take(&mut unreported().failures);
    let gap = if failures.is_empty() { "" } else { "\n" };
    output::print(&format!("{failures}{gap}{}\n", tally.summary(began.elapsed())))?;
    Ok(tally)
}

impl Tally {
    fn summary(&self, time: Duration) -> String {
        let Tally { passed, failed, replayed, .. } = self;
        if passed + failed == 0 {
            return "no tests: a test is a parameterless function or static method named `test_*`".to_owned();
        }
        let replayed = if *replayed == 0 { String::new() } else { format!(", {replayed} replayed") };
        let (tests, time) = (counted(passed + failed, "test"), output::duration(time));
        format!("{tests}: {passed} passed, {failed} failed{replayed} in {time}")
    }
}

fn status_line(test: &Test, result: &TestResult) -> String {
    let status = if result.failure.is_some() { "FAIL" } else { "ok" };
    let time = if result.replayed { "replayed".to_owned() } else { output::duration(result.time) };
    format!("{status:<4} {} ({time})\n", test.name)
}

/// The end of a test's output, saying what is left out.
fn last_lines(printed: &Captured) -> String {
    let (text, mut shown) = (printed.text(), String::new());
    let left_out = text.lines().count().saturating_sub(MOST_OUTPUT_LINES);
    if left_out > 0 {
        shown += &format!("... {} of output left out\n", counted(left_out, "line"));
    }
    shown.extend(text.lines().skip(left_out).flat_map(|line| [line, "\n"]));
    if printed.is_truncated() {
        shown += "... the output went on, and was too long to keep\n";
    }
    shown
}

/// Ends with a line break.
pub(super) fn explain(db: &Database, test: &Test, failure: &TestFailure) -> String {
    match failure {
        TestFailure::Error(error) => render_run_error(db, test.program, error, false),
        TestFailure::ReturnedFalse => "the test returned false\n".to_owned(),
        TestFailure::Exited(status) => format!("the test exited with status {status}\n"),
        TestFailure::NeverCalled => {
            "the test was never called: a top-level `return` or `exit` ended the program first\n".to_owned()
        }
        TestFailure::Interrupted => "the test was interrupted\n".to_owned(),
        TestFailure::Internal(error) => format!("{error}\n"),
    }
}
