//! Runs a program in other processes: as executables, and on another implementation.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{fs, io};

use crate::compare::{agree, collection_seed};
use crate::{Behaviour, Fault};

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

/// A file that the main one imports.
pub(crate) struct Import<'a> {
    pub(crate) name: String,
    pub(crate) source: &'a str,
}

impl Outside {
    pub(crate) fn compare(
        &self,
        main: &str,
        imports: &[Import<'_>],
        expected: &Behaviour,
    ) -> Result<(), Fault> {
        if self.build_with.is_none() && self.interpreter.is_empty() {
            return Ok(());
        }
        let directory = tempfile::tempdir()?;
        let [file, executable] = ["main.hako", "main"].map(|name| directory.path().join(name));
        fs::write(&file, main)?;
        let mut whole_text = main.to_owned();
        for Import { name, source } in imports {
            fs::write(directory.path().join(name), source)?;
            whole_text += source;
        }
        if let [program, args @ ..] = &self.interpreter[..] {
            agree("the interpreter", &behaviour(Command::new(program).args(args).arg(&file))?, expected)?;
        }
        let Some(hako) = &self.build_with else { return Ok(()) };
        let collections =
            collection_seed(&whole_text).map(|seed| ("HAKO_COLLECT_AT_RANDOM", seed.to_string()));
        // Valgrind does not know every instruction that a processor may have.
        let is_native = whole_text.len().is_multiple_of(2) && !self.valgrind;
        for codegen in &self.codegen {
            let built = Command::new(hako)
                .args(["build", "--no-cache", "--codegen", codegen])
                .args(is_native.then_some("--cpu=native"))
                .arg("-o")
                .args([&executable, &file])
                .output()?;
            if !built.status.success() {
                return Err(Fault::new(
                    format!("{codegen} cannot build"),
                    String::from_utf8_lossy(&built.stderr),
                ));
            }
            if self.valgrind {
                let findings = valgrind_findings(&executable, collections.clone())?;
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

fn valgrind_findings(executable: &Path, variable: Option<(&str, String)>) -> io::Result<String> {
    let log = executable.with_extension("log");
    Command::new("valgrind")
        .args(VALGRIND_OPTIONS)
        .arg(format!("--log-file={}", log.display()))
        .arg(executable)
        .envs(variable)
        .output()?;
    fs::read_to_string(log)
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
