//! Every test program, example and manual example, on every back end.
//!
//! A program is a `NAME.hako` with a `NAME.out` beside it. It runs in a fresh copy of its directory.
//!
//! | File | Holds | If absent |
//! |---|---|---|
//! | `NAME.out` | standard output | it is no program, but a file to import |
//! | `NAME.exit` | the exit status | 0 |
//! | `NAME.args` | the arguments, one a line | none |
//! | `NAME.stdin` | standard input | empty |
//! | `NAME.err` | fragments of standard error, one a line | standard error must be empty |

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;
use walkdir::WalkDir;

use crate::markdown::{fences_in, manual_pages};
use crate::support::{Finished, Sandbox, has_llvm, repository};

struct BackEnd {
    name: &'static str,
    /// The command that runs an entry file of the sandbox. The program's arguments are added to it.
    command: fn(&Sandbox, &str) -> Command,
}

const BACK_ENDS: &[BackEnd] = &[
    BackEnd { name: "vm", command: |sandbox, entry| run_with("vm", sandbox, entry) },
    BackEnd { name: "jit", command: |sandbox, entry| run_with("jit", sandbox, entry) },
    BackEnd { name: "auto", command: |sandbox, entry| run_with("auto", sandbox, entry) },
    BackEnd {
        name: "eager auto",
        command: |sandbox, entry| run_with("auto --compile-after 2", sandbox, entry),
    },
    BackEnd {
        name: "threaded auto",
        command: |sandbox, entry| run_with("auto --compile-threaded-after 1", sandbox, entry),
    },
];

fn run_with(backend: &str, sandbox: &Sandbox, entry: &str) -> Command {
    let mut command = sandbox.command(&format!("run --verify --backend {backend}"));
    command.args([entry, "--"]);
    command
}

/// If the program does not build, the command is the failing build, to be judged as a run would be.
fn built_with(codegen: &str, sandbox: &Sandbox, entry: &str) -> Command {
    let mut build = sandbox.command("build --verify -o .built --codegen");
    if !build.args([codegen, entry]).output().unwrap().status.success() {
        return build;
    }
    let mut command = Command::new(sandbox.path(".built"));
    command.current_dir(sandbox.path("."));
    command
}

enum Source {
    File(PathBuf),
    Text(String),
}

struct Program {
    name: String,
    source: Source,
    args: Vec<String>,
    stdin: Vec<u8>,
    stdout: String,
    status: i32,
    stderr_fragments: Option<String>,
}

impl Program {
    fn at(entry: PathBuf) -> Program {
        let beside = |ending| fs::read_to_string(entry.with_extension(ending)).ok();
        Program {
            name: entry.strip_prefix(repository("")).unwrap().display().to_string(),
            args: beside("args").unwrap_or_default().lines().map(String::from).collect(),
            stdin: fs::read(entry.with_extension("stdin")).unwrap_or_default(),
            stdout: beside("out").unwrap(),
            status: beside("exit").map_or(0, |text| text.trim().parse().unwrap()),
            stderr_fragments: beside("err"),
            source: Source::File(entry),
        }
    }

    /// Also gives the entry file's name.
    fn sandbox(&self) -> (Sandbox, &str) {
        match &self.source {
            Source::Text(text) => (Sandbox::of(text), "main.hako"),
            Source::File(entry) => {
                let (sandbox, directory) = (Sandbox::new(&[]), entry.parent().unwrap());
                for file in files_below(directory) {
                    sandbox.write(file.strip_prefix(directory).unwrap(), fs::read(&file).unwrap());
                }
                (sandbox, entry.file_name().unwrap().to_str().unwrap())
            }
        }
    }

    /// Runs the program, and says what was wrong with the run, if anything.
    fn failure_on(&self, back_end: &BackEnd) -> Option<String> {
        let (sandbox, entry) = self.sandbox();
        let Finished { status, stdout, stderr } =
            Finished::of((back_end.command)(&sandbox, entry).args(&self.args), &self.stdin);
        let fault = if status != Some(self.status) {
            format!("the status is {status:?}, not {}", self.status)
        } else if stdout != self.stdout {
            let same = stdout.lines().zip(self.stdout.lines()).take_while(|(a, b)| a == b).count();
            let [actual, expected] = [&stdout, &self.stdout].map(|text| text.lines().nth(same));
            format!("line {} of the output is {actual:?}, not {expected:?}", same + 1)
        } else if let Some(fragments) = &self.stderr_fragments {
            let missing = fragments.lines().find(|fragment| !stderr.contains(fragment))?;
            format!("standard error lacks {missing:?}")
        } else if !stderr.is_empty() {
            "standard error is not empty".to_owned()
        } else {
            return None;
        };
        Some(format!("{} on {}: {fault}\n{stderr}", self.name, back_end.name))
    }
}

fn files_below(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(directory).sort_by_file_name().into_iter();
    entries.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file())
}

fn programs_below(directory: &str) -> Vec<Program> {
    let outputs = files_below(&repository(directory))
        .filter(|path| path.extension().is_some_and(|ending| ending == "out"));
    outputs.map(|path| Program::at(path.with_extension("hako"))).collect()
}

/// Each `hako` fence of a Markdown page, with the `text` fence after it as its output.
fn examples_in(page: &Path) -> Vec<Program> {
    let mut programs = Vec::new();
    for [code, output] in fences_in(page).array_windows() {
        if code.language == "hako" && output.language == "text" {
            programs.push(Program {
                name: format!("{}:{}", page.file_name().unwrap().display(), code.line),
                source: Source::Text(code.text.clone()),
                args: Vec::new(),
                stdin: Vec::new(),
                stdout: output.text.clone(),
                status: 0,
                stderr_fragments: None,
            });
        }
    }
    programs
}

fn check(programs: &[Program]) {
    check_on(BACK_ENDS, programs);
}

fn check_on(back_ends: &[BackEnd], programs: &[Program]) {
    assert!(!programs.is_empty());
    let runs: Vec<_> = programs
        .iter()
        .flat_map(|program| back_ends.iter().map(move |back_end| (program, back_end)))
        .collect();
    let failures: Vec<_> =
        runs.par_iter().filter_map(|(program, back_end)| program.failure_on(back_end)).collect();
    assert!(
        failures.is_empty(),
        "{} of {} runs failed:\n\n{}",
        failures.len(),
        runs.len(),
        failures.join("\n")
    );
}

#[test]
fn test_programs() {
    check(&programs_below("test_data/programs"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "executables are built only on Linux")]
fn test_programs_built_with_cranelift() {
    let back_end =
        BackEnd { name: "cranelift", command: |sandbox, entry| built_with("cranelift", sandbox, entry) };
    check_on(&[back_end], &programs_below("test_data/programs"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "executables are built only on Linux")]
fn test_programs_built_with_llvm() {
    if has_llvm() {
        let back_end = BackEnd { name: "llvm", command: |sandbox, entry| built_with("llvm", sandbox, entry) };
        check_on(&[back_end], &programs_below("test_data/programs"));
    }
}

#[test]
fn examples() {
    check(&programs_below("apps/examples"));
}

#[test]
fn manual() {
    let examples: Vec<_> = manual_pages().iter().flat_map(|page| examples_in(page)).collect();
    check(&examples);
}
