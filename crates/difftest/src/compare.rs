//! Runs one program everywhere, and compares each result with the evaluator's.

use std::path::Path;
use std::sync::Arc;

use hako_driver::{
    Backend, Captured, Console, Database, EarlyEnd, FileSystem, Goal, InternalError, MemoryFiles, Options,
    Request, RunSummary, Severity, Tiering, compile, execute,
};
use hako_runtime::{HeapOptions, configure_heap, live_objects};

use crate::{Behaviour, Fault, Outside, Reach, Verdict, evaluate};

/// The back ends that run in this process, the VM first. `auto` compiles a routine after `threshold` rounds.
pub fn back_ends(threshold: u32) -> [(&'static str, Backend); 4] {
    [
        ("vm", Backend::Vm),
        ("jit", Backend::Jit),
        ("auto", Backend::Auto(Tiering::After(threshold))),
        ("threaded auto", Backend::Auto(Tiering::ThreadedAfter(threshold))),
    ]
}

pub(crate) const ENTRY: &str = "/main.hako";

/// Sizes above which routines are split. The smaller ones cut up the bodies of loops, and the larger ones move
/// loops whole.
const SPLIT_LIMITS: [usize; 7] = [24, 40, 64, 100, 150, 220, 320];

/// Runs a program on the evaluator and on every back end, and gives the first difference. The thread needs a
/// large stack.
pub fn compare(source: &str, outside: &Outside) -> Verdict {
    let Some(expected) = compare_in_process(source)? else { return Ok(Reach::Part) };
    outside.compare(source, &[], &expected).map(|()| Reach::All)
}

/// Gives the behaviour that all have agreed on, or `None` if the evaluator cannot tell the right one.
pub(crate) fn compare_in_process(source: &str) -> Result<Option<Behaviour>, Fault> {
    let files = Arc::new(MemoryFiles::default());
    files.write(ENTRY, source);
    let db = Database::new(files.clone(), Options::default());
    let goal = Goal { least: Severity::Error, lower: false };
    if let Some(report) = compile(&db, &[db.program(Path::new(ENTRY))], goal).reports.first() {
        return Err(Fault::new("the program does not compile", format!("{report:?}")));
    }
    let Some(expected) = evaluate(&hako_syntax::parse(source)) else { return Ok(None) };

    let mut on_vm = None;
    // Settings vary with the text, so that a saved program runs as it did when it was generated.
    let whole = back_ends(source.len() as u32 % 3).map(|(name, backend)| (name.to_owned(), backend, None));
    // One of them runs it again, with the routines split as if they were huge.
    let (name, backend, _) = &whole[source.len() / 3 % whole.len()];
    let split = (
        format!("{name} with split routines"),
        *backend,
        Some(SPLIT_LIMITS[source.len() % SPLIT_LIMITS.len()]),
    );
    for (name, backend, split_above) in whole.into_iter().chain([split]) {
        let options =
            Options { backend, is_batch: source.len().is_multiple_of(2), split_above, ..Options::default() };
        configure_heap(HeapOptions { random_collections: collection_seed(source), ..HeapOptions::default() });
        let run = run_counting_leaks(files.clone(), Path::new(ENTRY), options);
        configure_heap(HeapOptions::default());
        let (output, outcome) =
            run.map_err(|fault| Fault::new(format!("{name} {}", fault.summary), fault.detail))?;
        let error = match &outcome.stop {
            Some(EarlyEnd::Error(error)) => Some(error.kind.clone()),
            _ => None,
        };
        agree(&name, &Behaviour { output, status: outcome.status, error }, &expected)?;
        // The language leaves messages and traces open, but they must not depend on the back end.
        let on_vm = on_vm.get_or_insert_with(|| outcome.clone());
        if outcome != *on_vm {
            return Err(Fault::new(format!("{name} ends unlike the VM"), format!("{outcome:?}\n{on_vm:?}")));
        }
    }
    Ok(Some(expected))
}

/// Four programs in five have their cycles collected at random points.
pub(crate) fn collection_seed(source: &str) -> Option<u64> {
    (!source.len().is_multiple_of(5)).then_some(source.len() as u64)
}

/// Runs a program that has no errors, with every check of the compiler on. Gives its output and its end.
///
/// The end of a run collects cycles. An object that is alive even then has a reference that nothing will
/// release.
pub fn run_counting_leaks(
    files: Arc<dyn FileSystem>,
    entry: &Path,
    options: Options,
) -> Result<(String, RunSummary), Fault> {
    let (before, output) = (live_objects(), Captured::default());
    let execution = InternalError::catch(|| {
        let db = Database::new(files, Options { verify: true, ..options });
        let console = Console { stdout: Box::new(output.clone()), ..Console::default() };
        execute(&db, &Request::main(db.program(entry), Vec::new()), console)
    });
    let execution = execution.map_err(|error| Fault::new("has an internal error", error.to_string()))?;
    match live_objects().saturating_sub(before) {
        0 => Ok((output.text(), execution.outcome)),
        leaked => Err(Fault::new("leaks", format!("{leaked} objects are alive after the run"))),
    }
}

pub(crate) fn agree(name: &str, actual: &Behaviour, expected: &Behaviour) -> Result<(), Fault> {
    let detail = if actual.output != expected.output {
        let same = actual.output.lines().zip(expected.output.lines()).take_while(|(a, b)| a == b).count();
        let [actual, expected] = [actual, expected].map(|behaviour| behaviour.output.lines().nth(same));
        format!("line {} of the output is {actual:?}, not {expected:?}", same + 1)
    } else if actual != expected {
        let [actual, expected] = [actual, expected].map(|behaviour| (behaviour.status, &behaviour.error));
        format!("the status and error are {actual:?}, not {expected:?}")
    } else {
        return Ok(());
    };
    Err(Fault::new(format!("{name} differs from the evaluator"), detail))
}
