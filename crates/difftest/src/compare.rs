//! Runs one program everywhere, and compares each result with the evaluator's.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Arc;
use std::{fs, io};

use hako_driver::{
    Backend, Captured, Console, Database, EarlyEnd, FileSystem, Goal, InternalError, MemoryFiles, Options,
    Request, RunSummary, Severity, Tiering, compile, execute,
};
use hako_runtime::{HeapOptions, configure_heap, live_objects};

use crate::{Behaviour, Fault, Reach, Verdict, evaluate};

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

const VALGRIND_OPTIONS: &[&str] = &["--quiet", "--leak-check=full", "--show-leak-kinds=definite"];

/// Implementations that run as processes of their own.
#[derive(Clone, Default, clap::Args)]
pub struct Outside {
    /// Also run each program as an executable that this `hako` builds
    #[arg(long, value_name = "HAKO")]
    pub build_with: Option<PathBuf>,
    /// The code generators to build with
    #[arg(long, value_delimiter = ',', default_value = "cranelift,llvm")]
    pub codegen: Vec<String>,
    /// Also run each program with this command, to whose words the file's path is added
    #[arg(long, value_name = "COMMAND", value_delimiter = ' ')]
    pub interpreter: Vec<String>,
    /// Run the executables under Valgrind; `hako` should have its `valgrind` feature
    #[arg(long, requires = "build_with")]
    pub valgrind: bool,
}

/// Runs a program on the evaluator and on every back end, and gives the first difference. The thread needs a
/// large stack.
pub fn compare(source: &str, outside: &Outside) -> Verdict {
    let files = Arc::new(MemoryFiles::default());
    files.write(ENTRY, source);
    let db = Database::new(files.clone(), Options::default());
    let goal = Goal { least: Severity::Error, lower: false };
    if let Some(report) = compile(&db, &[db.program(Path::new(ENTRY))], goal).reports.first() {
        return Err(Fault::new("the program does not compile", format!("{report:?}")));
    }
    let Some(expected) = evaluate(&hako_syntax::parse(source)) else { return Ok(Reach::Part) };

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
    outside.compare(source, &expected).map(|()| Reach::All)
}

/// Four programs in five have their cycles collected at random points.
fn collection_seed(source: &str) -> Option<u64> {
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

fn agree(name: &str, actual: &Behaviour, expected: &Behaviour) -> Result<(), Fault> {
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

impl Outside {
    fn compare(&self, source: &str, expected: &Behaviour) -> Result<(), Fault> {
        if self.build_with.is_none() && self.interpreter.is_empty() {
            return Ok(());
        }
        let directory = tempfile::tempdir()?;
        let [file, executable] = ["main.hako", "main"].map(|name| directory.path().join(name));
        fs::write(&file, source)?;
        if let [program, args @ ..] = &self.interpreter[..] {
            agree("the interpreter", &behaviour(Command::new(program).args(args).arg(&file))?, expected)?;
        }
        let Some(hako) = &self.build_with else { return Ok(()) };
        let collections = collection_seed(source).map(|seed| ("HAKO_COLLECT_AT_RANDOM", seed.to_string()));
        for codegen in &self.codegen {
            let mut build = Command::new(hako);
            let built = build
                .args(["build", "--no-cache", "--codegen", codegen, "-o"])
                .args([&executable, &file])
                .output()?;
            if !built.status.success() {
                return Err(Fault::new(
                    format!("{codegen} cannot build"),
                    String::from_utf8_lossy(&built.stderr),
                ));
            }
            if self.valgrind {
                let log = directory.path().join("valgrind.log");
                Command::new("valgrind")
                    .args(VALGRIND_OPTIONS)
                    .arg(format!("--log-file={}", log.display()))
                    .arg(&executable)
                    .envs(collections.clone())
                    .output()?;
                let findings = fs::read_to_string(log)?;
                if !findings.is_empty() {
                    return Err(Fault::new(format!("Valgrind faults the {codegen} executable"), findings));
                }
            }
            agree(
                &format!("the {codegen} executable"),
                &behaviour(Command::new(&executable).envs(collections.clone()))?,
                expected,
            )?;
        }
        Ok(())
    }
}

fn behaviour(command: &mut Command) -> Result<Behaviour, Fault> {
    let Output { status, stdout, stderr } = command.output()?;
    let [output, errors] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    let status = status.code().ok_or_else(|| Fault::new(format!("a process ends with {status}"), &errors))?;
    let mut headings = errors.lines().filter_map(|line| Some(line.split_once(':')?.0));
    let error = headings.find(|heading| heading.starts_with(char::is_uppercase)).map(str::to_owned);
    Ok(Behaviour { output, status: status as u8, error })
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Fault {
        Fault::new("a command cannot be run", error.to_string())
    }
}
