//! Finding and running the `test_*` functions of Hakorune programs.

mod coverage;

use std::time::{Duration, Instant};

use hako_base::{EntryPoint, RunError};
use hako_execute::{Captured, Console, Execution, Request, execute, register_test_runs};
use hako_hir::{File, Module, load_order, test_entries};
use hako_loader::EarlyEnd;
use hako_queries::{Database, InternalError};
use rustc_hash::FxHashSet;

pub use crate::coverage::{Coverage, FileCoverage};

#[derive(Clone, Debug)]
pub struct Test {
    /// `Box.method`, or the function's name.
    pub name: String,
    pub file: File,
    /// The program whose start-up comes before the test.
    pub program: Module,
    entry: EntryPoint,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TestFailure {
    Error(RunError),
    ReturnedFalse,
    /// The test called `exit` with a status other than 0.
    Exited(u8),
    /// A top-level `return` or `exit` ended the program before the test was called.
    NeverCalled,
    Interrupted,
    Internal(InternalError),
}

#[derive(Debug)]
pub struct TestResult {
    pub failure: Option<TestFailure>,
    /// Standard output and standard error, as they were interleaved.
    pub output: String,
    /// Whether this is the recorded result of an earlier run, because nothing that the test used has changed.
    pub replayed: bool,
    pub time: Duration,
}

/// The tests whose names contain `filter`, in load order. A file that several programs share is tested
/// as part of the first.
pub fn find_tests(db: &Database, programs: &[Module], filter: &str) -> Vec<Test> {
    let mut seen_files = FxHashSet::default();
    let mut tests = Vec::new();
    for &module in programs.iter().flat_map(|&program| load_order(db, program)) {
        let file = module.file(db);
        if !seen_files.insert(file) {
            continue;
        }
        register_test_runs(db, module);
        for entry in test_entries(db, module) {
            let name = entry.function.key.plain_name();
            if name.contains(filter) {
                tests.push(Test { name, file, program: module.root(db), entry: entry.clone() });
            }
        }
    }
    tests
}

impl Test {
    /// Starts the program afresh, with no input and the test as its entry point.
    pub fn run(&self, db: &Database) -> TestResult {
        self.run_capturing(db, &Captured::default(), None)
    }

    /// As [`Test::run`], with the output also in `output`, where another thread can read it meanwhile.
    /// The lines that run are added to `coverage`, if that is given.
    pub fn run_capturing(
        &self,
        db: &Database,
        output: &Captured,
        coverage: Option<&mut Coverage>,
    ) -> TestResult {
        let began = Instant::now();
        let console = Console {
            stdout: Box::new(output.clone()),
            stderr: Box::new(output.clone()),
            line_buffered: true,
            interrupt: db.interrupt().clone(),
            ..Console::default()
        };
        let request = Request { entry: Some(self.entry.clone()), ..Request::main(self.program, Vec::new()) };
        let execution = InternalError::catch(|| match coverage {
            Some(coverage) => Execution { outcome: coverage.run(db, &request, console), replayed: false },
            None => execute(db, &request, console),
        });
        let replayed = execution.as_ref().is_ok_and(|execution| execution.replayed);
        let failure = match execution.map(|execution| execution.outcome) {
            Err(error) => Some(TestFailure::Internal(error)),
            Ok(outcome) => match outcome.stop {
                None | Some(EarlyEnd::Exit) if !outcome.reached_entry => Some(TestFailure::NeverCalled),
                None if outcome.result.as_deref() == Some("false") => Some(TestFailure::ReturnedFalse),
                None => None,
                Some(EarlyEnd::Error(error)) => Some(TestFailure::Error(error)),
                Some(EarlyEnd::Exit) if outcome.status == 0 => None,
                Some(EarlyEnd::Exit) => Some(TestFailure::Exited(outcome.status)),
                Some(EarlyEnd::Interrupted | EarlyEnd::OutputFailed { .. }) => Some(TestFailure::Interrupted),
            },
        };
        TestResult { failure, output: output.text(), replayed, time: began.elapsed() }
    }
}
