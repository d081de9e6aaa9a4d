//! From an image to machine code, through a code generator and the system's linker.
//!
//! A build may be killed at any moment, and must leave nothing behind. So the tools read and write files
//! that exist only in memory, which they are given as standard input and output.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::process::{Command, Stdio};
use std::{fmt, io};

use hako_llvm::{OLDEST_VERSION, Toolchain};

use crate::description::encode;
use crate::{Executable, Image};

const C_COMPILER: &str = "cc";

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
                let text = self.llvm_module(toolchain.pointers()).into_bytes();
                toolchain.commands().into_iter().try_fold(text, |input, tool| filter(tool, &input))
            }
            &Generator::Cranelift { verifies } => Ok(self.cranelift_object(verifies)),
        }
    }

    pub fn executable(&self, generator: &Generator) -> Result<Executable, BuildError> {
        let library = filter(linker()?, &self.object(generator)?)?;
        Ok(Executable([library, encode(&self.description), encode(&self.places)]))
    }
}

/// The command that turns an object on its standard input into a shared library on its standard output.
///
/// It is the C compiler's linker, run directly because the compiler would make temporary files. No library is
/// named: what little LLVM's code may call, such as `memset`, is already loaded when an executable starts.
fn linker() -> Result<Command, BuildError> {
    let missing = |_| {
        BuildError(format!(
            "cannot find the linker `{C_COMPILER}`\n\
             Install a C compiler (on Debian and Ubuntu: `apt install gcc`)."
        ))
    };
    let path =
        run(Command::new(C_COMPILER).arg("-print-prog-name=ld").stdin(Stdio::null())).map_err(missing)?;
    let path = path.trim_end();
    let banner = run(Command::new(path).arg("--version").stdin(Stdio::null()))?;
    // GNU's linkers would make a file called `-`, and the others a temporary file beside the one named.
    let output = if banner.starts_with("GNU") { "/proc/self/fd/1" } else { "-" };

    let mut linker = Command::new(path);
    // `-Bsymbolic` lets the code address the context directly, though that is exported.
    linker.args(["-shared", "-Bsymbolic", "-z", "noexecstack", "-z", "relro", "-z", "now"]);
    linker.args(["/proc/self/fd/0", "-o", output]);
    Ok(linker)
}

/// Gives what `tool` writes for `input`. Linkers seek in both, so pipes would not do.
fn filter(mut tool: Command, input: &[u8]) -> Result<Vec<u8>, BuildError> {
    let failed = |error: io::Error| BuildError(format!("cannot use a temporary file: {error}"));
    let input = file_in_memory(input).map_err(failed)?;
    let mut output = file_in_memory(&[]).map_err(failed)?;
    run(tool.stdin(input).stdout(output.try_clone().map_err(failed)?))?;

    let mut written = Vec::new();
    output.rewind().and_then(|()| output.read_to_end(&mut written)).map_err(failed)?;
    Ok(written)
}

/// Gives what the command printed, unless that was sent elsewhere.
fn run(command: &mut Command) -> Result<String, BuildError> {
    let tool = command.get_program().display().to_string();
    let output = command.output().map_err(|error| BuildError(format!("cannot run `{tool}`: {error}")))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    Err(BuildError(format!("`{tool}` failed ({})\n{}", output.status, complaint.trim_end())))
}

/// A file without a name, which goes when it is closed. It is positioned at its start.
#[cfg(target_os = "linux")]
pub(crate) fn file_in_memory(contents: &[u8]) -> io::Result<File> {
    use rustix::fs::{MemfdFlags, memfd_create};

    let mut file = File::from(memfd_create("hako", MemfdFlags::CLOEXEC)?);
    file.write_all(contents)?;
    file.rewind()?;
    Ok(file)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn file_in_memory(_: &[u8]) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}
