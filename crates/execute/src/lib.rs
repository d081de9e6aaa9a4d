//! `executed_value`: a run as a query.
//!
//! It depends on the code and declarations that the run used and on nothing else, so after an edit
//! elsewhere its recorded output is replayed.
//!
//! | Module | Job |
//! |---|---|
//! | `backend` | how a back end reads the database |
//! | `native` | the choice of back end, and running with machine code |
//! | `kept` | the loaded program that one run leaves to the next, and what each run used of it |

mod backend;
mod kept;
#[cfg_attr(not(feature = "jit"), path = "without_native.rs")]
mod native;

use std::cell::RefCell;
use std::io::{self, Write};
use std::panic::AssertUnwindSafe;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hako_base::program_stack_bytes;
use hako_base::{EntryPoint, Startup};
use hako_hir::Module;
#[cfg(feature = "jit")]
pub use hako_jit::publish_symbols;
use hako_loader::{EarlyEnd, Linker, RunSummary};
use hako_queries::Db;
use hako_queries::inference::{Mode, Start, tighten};
pub use hako_runtime::Console;
use hako_runtime::{Host, Runtime};

use crate::kept::Kept;
use crate::native::Sampler;

/// A run that prints more than this is never replayed.
const MOST_RECORDED_BYTES: usize = 1 << 20;

const MOST_CAPTURED_BYTES: usize = 16 << 20;

/// What to run. The program must have no errors.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub program: Module,
    /// Runs this, a test for instance, in place of the program's own entry point.
    pub entry: Option<EntryPoint>,
    pub args: Vec<String>,
}

impl Request {
    /// From the program's own entry point.
    pub fn main(program: Module, args: Vec<String>) -> Request {
        Request { program, entry: None, args }
    }
}

/// Output kept in memory, up to a bound that an endless loop cannot pass. Its clones share it.
#[derive(Clone, Default)]
pub struct Captured(Arc<Mutex<CapturedBytes>>);

#[derive(Default)]
struct CapturedBytes {
    bytes: Vec<u8>,
    is_truncated: bool,
}

impl Captured {
    fn kept(&self) -> MutexGuard<'_, CapturedBytes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.kept().bytes).into_owned()
    }

    /// Whether more was written than was kept.
    pub fn is_truncated(&self) -> bool {
        self.kept().is_truncated
    }
}

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let kept = &mut *self.kept();
        let fitting = bytes.len().min(MOST_CAPTURED_BYTES - kept.bytes.len());
        kept.bytes.extend_from_slice(&bytes[..fitting]);
        kept.is_truncated |= fitting < bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Execution {
    pub outcome: RunSummary,
    pub replayed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stream {
    Out,
    Error,
}

type Transcript = Vec<(Stream, Vec<u8>)>;

#[derive(Debug, PartialEq, Eq)]
struct ExecutedValue {
    outcome: RunSummary,
    /// `None` if the run cannot be replayed.
    transcript: Option<Transcript>,
}

#[salsa::interned]
struct Run<'db> {
    request: Request,
}

/// Makes the keys for the runs of a module's tests. Call it before any of them runs.
///
/// Salsa frees a key that has gone out of use, and the recording under it, only if a query made the key.
/// Without this, a watch session would keep the output of every test that was ever renamed or deleted.
#[salsa::tracked]
pub fn register_test_runs(db: &dyn Db, module: Module) {
    for entry in hako_hir::test_entries(db, module) {
        Run::new(db, Request { program: module.root(db), entry: Some(entry.clone()), args: Vec::new() });
    }
}

thread_local! {
    /// A console cannot be part of a query's key, so it waits here. `executed_value` takes it if it runs.
    static CONSOLE: RefCell<Option<Console>> = const { RefCell::new(None) };
}

/// Runs the program, or replays an earlier run that must have gone the same way.
pub fn execute(db: &dyn Db, request: &Request, console: Console) -> Execution {
    CONSOLE.set(Some(console));
    let value = executed_value(db, Run::new(db, request));
    match (CONSOLE.take(), &value.transcript) {
        (None, _) => Execution { outcome: value.outcome.clone(), replayed: false },
        // Salsa keeps even an untracked result until the next revision.
        (Some(console), None) => {
            Execution { outcome: run(db, request, console, None).outcome, replayed: false }
        }
        (Some(console), Some(transcript)) => {
            let mut outcome = value.outcome.clone();
            if let Err(error) = replay(transcript, console) {
                (outcome.status, outcome.stop) =
                    (1, Some(EarlyEnd::OutputFailed { kind: error.kind(), message: error.to_string() }));
            }
            Execution { outcome, replayed: true }
        }
    }
}

/// Runs the program while `sampler` samples it, and replays nothing. If the system allows no sampling, the program
/// does not start.
#[cfg(feature = "jit")]
pub fn execute_sampled(
    db: &dyn Db,
    request: &Request,
    console: Console,
    sampler: &Sampler,
) -> io::Result<RunSummary> {
    sampler.sample(|| run(db, request, console, Some(sampler)).outcome)
}

/// Loads the program for a host that calls its functions, through `drive`. Nothing is recorded or replayed.
pub fn serve(
    db: &dyn Db,
    program: Module,
    host: Host,
    drive: impl FnMut(&Linker<'_>, &mut Runtime, &Startup) -> RunSummary,
) -> RunSummary {
    let (request, mut loan) = (Request::main(program, Vec::new()), Kept::of(db).lend(db, program));
    let (summary, _) = backend::run(db, &mut loan, &request, host, None, drive);
    loan.give_back(&request, None);
    summary
}

/// Stands for all the functions and boxes that the run used: it changes when one of them does. See [`kept`].
#[salsa::tracked(returns(copy))]
fn run_stamp<'db>(db: &'db dyn Db, key: Run<'db>) -> u64 {
    db.report_untracked_read();
    Kept::of(db).stamp(db, key.request(db))
}

#[salsa::tracked]
fn executed_value<'db>(db: &'db dyn Db, key: Run<'db>) -> ExecutedValue {
    hako_hir::trace_query!("executed_value", db, key.request(db).program);
    run_stamp(db, key);
    let value = run(db, key.request(db), CONSOLE.take().unwrap_or_default(), None);
    if value.transcript.is_none() {
        db.report_untracked_read();
    }
    value
}

fn run(db: &dyn Db, request: &Request, console: Console, sampler: Option<&Sampler>) -> ExecutedValue {
    let recording = Rc::new(RefCell::new(Recording { transcript: Some(Vec::new()), bytes: 0 }));
    let recorded = |stream, target| Box::new(Tee { stream, target, recording: recording.clone() });
    let file_system = db.sources().shared_file_system();
    let host = Host {
        console: Console {
            stdout: recorded(Stream::Out, console.stdout),
            stderr: recorded(Stream::Error, console.stderr),
            ..console
        },
        stack_bytes: program_stack_bytes(),
        on_file_use: Box::new(move |path, usage| file_system.note_data_file(path, usage)),
        ..Host::default()
    };
    let mut loan = Kept::of(db).lend(db, request.program);
    let (outcome, used) = backend::run(db, &mut loan, request, host, sampler, |linker, runtime, startup| {
        hako_loader::run(linker, runtime, startup, &request.args)
    });

    let is_repeatable = match &outcome.stop {
        Some(EarlyEnd::Interrupted | EarlyEnd::OutputFailed { .. }) => false,
        // Running out of stack or memory depends on the machine.
        Some(EarlyEnd::Error(error)) if error.kind.is_empty() => false,
        _ => !outcome.used_world,
    };
    let transcript = recording.borrow_mut().transcript.take().filter(|_| is_repeatable);
    loan.give_back(request, transcript.is_some().then_some(used));
    ExecutedValue { outcome, transcript }
}

/// Does the work that can wait until the results of this revision's runs are out. It takes time in proportion to
/// the program, and stops early if the database is interrupted.
pub fn tidy_after_runs(db: &dyn Db) {
    _ = salsa::Cancelled::catch(AssertUnwindSafe(|| {
        for (program, entry) in Kept::of(db).take_inferred(db) {
            tighten(db, Start::new(db, program, entry, Mode::Kept));
        }
    }));
}

/// The size of the machine code that is kept for later runs.
pub fn machine_code_bytes(db: &dyn Db) -> usize {
    Kept::of(db).machine_code_bytes()
}

fn replay(transcript: &Transcript, mut console: Console) -> io::Result<()> {
    transcript.iter().try_for_each(|(stream, bytes)| {
        let target = if *stream == Stream::Out { &mut console.stdout } else { &mut console.stderr };
        target.write_all(bytes).and_then(|()| target.flush())
    })
}

struct Recording {
    transcript: Option<Transcript>,
    bytes: usize,
}

/// Passes output on as it comes, and records it.
struct Tee {
    stream: Stream,
    target: Box<dyn Write>,
    recording: Rc<RefCell<Recording>>,
}

impl Write for Tee {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = &bytes[..self.target.write(bytes)?];
        let recording = &mut *self.recording.borrow_mut();
        recording.bytes = recording.bytes.saturating_add(written.len());
        recording.transcript.take_if(|_| recording.bytes > MOST_RECORDED_BYTES);
        if let Some(transcript) = &mut recording.transcript {
            match transcript.last_mut() {
                Some((stream, earlier)) if *stream == self.stream => earlier.extend_from_slice(written),
                _ => transcript.push((self.stream, written.to_vec())),
            }
        }
        Ok(written.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.target.flush()
    }
}
