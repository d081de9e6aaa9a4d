//! From an image to machine code, through a code generator and the system's linker.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{fmt, fs, io};

use hako_llvm::{OLDEST_VERSION, Toolchain};
use tempfile::TempDir;

use crate::description::encode;
use crate::{Executable, Image};

const LINKER: &str = "cc";

/// What went wrong, in words for the user.
#[derive(Debug)]
pub struct BuildError(pub(crate) String);

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BuildError {}

pub enum Generator {
    Llvm(Toolchain),
    Cranelift { verifies: bool },
}

impl Generator {
    pub fn llvm() -> Result<Generator, BuildError> {
        Toolchain::find().map(Generator::Llvm).ok_or_else(|| {
            BuildError(format!(
                "cannot find `clang`, or `opt` and `llc`, of version {OLDEST_VERSION} or later\n\
                 Install LLVM (on Debian and Ubuntu: `apt install llvm`), or use `--codegen cranelift`."
            ))
        })
    }
}

impl Image<'_> {
    /// For the installed version of LLVM, or else for a current one.
    pub fn llvm_ir(&self) -> String {
        self.llvm_module(Toolchain::find().map(|toolchain| toolchain.pointers()).unwrap_or_default())
    }

    /// A position-independent object file that defines `hako_context` and `hako_entries`.
    pub fn object(&self, generator: &Generator) -> Result<Vec<u8>, BuildError> {
        if !cfg!(target_os = "linux") {
            return Err(BuildError("machine code can be built only on Linux".to_owned()));
        }
        match generator {
            Generator::Llvm(toolchain) => {
                through_files(("code.ll", self.llvm_module(toolchain.pointers()).as_bytes()), |ir, object| {
                    toolchain.commands(ir, object)
                })
            }
            &Generator::Cranelift { verifies } => Ok(self.cranelift_object(verifies)),
        }
    }

    pub fn executable(&self, generator: &Generator) -> Result<Executable, BuildError> {
        if run(Command::new(LINKER).arg("--version")).is_err() {
            return Err(BuildError(format!(
                "cannot find the linker `{LINKER}`\n\
                 Install a C compiler (on Debian and Ubuntu: `apt install gcc`)."
            )));
        }
        let library = through_files(("code.o", &self.object(generator)?), |object, library| {
            let mut linker = Command::new(LINKER);
            // `-Bsymbolic` lets the code address the context directly, though that is exported.
            linker.args(["-shared", "-nostartfiles", "-Wl,-Bsymbolic,-z,noexecstack,--as-needed"]);
            linker.arg(object).arg("-o").arg(library);
            vec![linker]
        })?;
        Ok(Executable([library, encode(&self.description), encode(&self.places)]))
    }
}

/// Runs commands that turn one file into another, in a temporary directory.
fn through_files(
    (name, contents): (&str, &[u8]),
    commands: impl FnOnce(&Path, &Path) -> Vec<Command>,
) -> Result<Vec<u8>, BuildError> {
    let failed = |error: io::Error| BuildError(format!("cannot use a temporary file: {error}"));
    let directory = TempDir::with_prefix("hako-").map_err(failed)?;
    let (input, output) = (directory.path().join(name), directory.path().join("output"));
    fs::write(&input, contents).map_err(failed)?;
    commands(&input, &output).iter_mut().try_for_each(run)?;
    fs::read(output).map_err(failed)
}

fn run(command: &mut Command) -> Result<(), BuildError> {
    let tool = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output();
    let output = output.map_err(|error| BuildError(format!("cannot run `{tool}`: {error}")))?;
    if output.status.success() {
        return Ok(());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    Err(BuildError(format!("`{tool}` failed ({})\n{}", output.status, complaint.trim_end())))
}
