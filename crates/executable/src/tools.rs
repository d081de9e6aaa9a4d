//! From units to machine code, through a code generator.
//!
//! A build may be killed at any moment, and must leave nothing behind. So the tools read and write files
//! that exist only in memory, which they are given as standard input and output.

use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fmt, io, thread};

use hako_lir::Cpu;
use hako_llvm::{OLDEST_VERSION, Toolchain};
use hako_opt::Optimised;

use crate::Digest;
use crate::units::{Division, Unit};

/// How often a build looks whether a tool has ended, or should be stopped.
const POLLING_INTERVAL: Duration = Duration::from_millis(1);

/// What went wrong, in words for the user.
#[derive(Clone, Debug)]
pub struct BuildError(pub String);

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BuildError {}

/// The code generator that a build uses.
pub struct Generator {
    /// Without it, Cranelift makes all the code.
    llvm: Option<Toolchain>,
    /// Changes when LLVM's tools do.
    llvm_identity: Option<Digest>,
    cpu: Cpu,
    /// Changes with the instructions that the code may use.
    cpu_identity: Option<Digest>,
}

impl Generator {
    pub fn cranelift() -> Generator {
        Generator { llvm: None, llvm_identity: None, cpu: Cpu::Generic, cpu_identity: None }
    }

    pub fn llvm() -> Result<Generator, BuildError> {
        let toolchain = Toolchain::find().ok_or_else(|| {
            BuildError(format!(
                "cannot find `clang`, or `opt` and `llc`, of version {OLDEST_VERSION} or later\n\
                 Install LLVM (on Debian and Ubuntu: `apt install llvm`), or use `--codegen cranelift`."
            ))
        })?;
        // A distribution may patch LLVM and keep its version, so the files count too.
        let (tools, banners) = toolchain.identity();
        let directories = env::var_os("PATH").unwrap_or_default();
        let candidates = env::split_paths(&directories)
            .flat_map(|directory| tools.iter().map(move |tool| directory.join(tool)));
        let files: Vec<Digest> = candidates.filter_map(|path| file_identity(&path).ok()).collect();
        let llvm_identity = Some(Digest::of(&(tools, banners, files)));
        Ok(Generator { llvm: Some(toolchain), llvm_identity, ..Generator::cranelift() })
    }

    /// Lets the code use all the instructions of this machine's processor.
    pub fn for_this_processor(self) -> Generator {
        // Cranelift knows fewer of them than LLVM, and machines may share a cache.
        let description = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let features =
            description.lines().find(|line| line.starts_with("flags") || line.starts_with("Features"));
        let cpu_identity = Some(Digest::of(&(features, hako_cranelift::native_features())));
        Generator { cpu: Cpu::Native, cpu_identity, ..self }
    }

    pub fn division(&self) -> Division {
        if self.llvm.is_some() { Division::ForLlvm } else { Division::ForCranelift }
    }

    /// Stands for all that [`Generator::object`] gives for the unit, in this build of hako.
    pub fn key(&self, unit: &Unit<'_>) -> Digest {
        Digest::of(&(unit, self.llvm_identity.filter(|_| unit.is_for_llvm), self.cpu_identity))
    }

    /// A position-independent object file. `code` has that of each of the unit's routines, in order.
    ///
    /// With `verifies`, Cranelift checks its IR. Setting `interrupt` stops LLVM, and this then fails.
    pub fn object(
        &self,
        unit: &Unit<'_>,
        code: &[&Optimised],
        verifies: bool,
        interrupt: &AtomicBool,
    ) -> Result<Vec<u8>, BuildError> {
        if !cfg!(target_os = "linux") {
            return Err(BuildError("machine code can be built only on Linux".to_owned()));
        }
        let object = unit.object(code);
        let Some(toolchain) = self.llvm.as_ref().filter(|_| unit.is_for_llvm) else {
            return Ok(hako_cranelift::object(&object, self.cpu, verifies));
        };
        let text = hako_llvm::module(&object, toolchain.pointers()).into_bytes();
        toolchain.commands(self.cpu).into_iter().try_fold(text, |input, tool| filter(tool, &input, interrupt))
    }

    /// The unit as text for this generator's LLVM, or else for a current one.
    pub fn llvm_ir(&self, unit: &Unit<'_>, code: &[&Optimised]) -> String {
        hako_llvm::module(&unit.object(code), self.llvm.as_ref().map(Toolchain::pointers).unwrap_or_default())
    }
}

/// Changes whenever the file is written or replaced, and is much cheaper than reading it.
pub fn file_identity(path: &Path) -> io::Result<Digest> {
    let file = fs::metadata(path)?;
    Ok(Digest::of(&(
        file.ino(),
        file.len(),
        file.mtime(),
        file.mtime_nsec(),
        file.ctime(),
        file.ctime_nsec(),
    )))
}

/// Gives what `tool` writes for `input`. Linkers seek in both, so pipes would not do.
pub(crate) fn filter(mut tool: Command, input: &[u8], interrupt: &AtomicBool) -> Result<Vec<u8>, BuildError> {
    let name = tool.get_program().display().to_string();
    let [input, output, complaints] =
        [input, &[], &[]].map(|bytes| file_in_memory(bytes).map_err(in_memory_failed));
    let (output, complaints) = (output?, complaints?);
    let share = |file: &File| file.try_clone().map_err(in_memory_failed);
    tool.stdin(input?).stdout(share(&output)?).stderr(share(&complaints)?);

    let status = run(&mut tool, interrupt).map_err(|error| cannot_run(&name, &error))?;
    let contents = |mut file: File| {
        let mut written = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut written)).map_err(in_memory_failed)?;
        Ok(written)
    };
    if status.success() { contents(output) } else { Err(tool_failed(&name, status, &contents(complaints)?)) }
}

/// Waits for the command to end, and ends it if `interrupt` is set.
fn run(command: &mut Command, interrupt: &AtomicBool) -> io::Result<ExitStatus> {
    let mut child = command.spawn()?;
    while !interrupt.load(Ordering::Relaxed) {
        match child.try_wait()? {
            Some(status) => return Ok(status),
            None => thread::sleep(POLLING_INTERVAL),
        }
    }
    child.kill()?;
    child.wait()
}

/// Gives what the tool prints, on either stream.
pub(crate) fn ask(tool: &str, options: &[&str]) -> Result<String, BuildError> {
    let output = Command::new(tool).args(options).stdin(Stdio::null()).output();
    let output = output.map_err(|error| cannot_run(tool, &error))?;
    if !output.status.success() {
        return Err(tool_failed(tool, output.status, &output.stderr));
    }
    Ok(String::from_utf8_lossy(if output.stdout.is_empty() { &output.stderr } else { &output.stdout })
        .into_owned())
}

fn cannot_run(tool: &str, error: &io::Error) -> BuildError {
    BuildError(format!("cannot run `{tool}`: {error}"))
}

fn tool_failed(tool: &str, status: ExitStatus, complaint: &[u8]) -> BuildError {
    BuildError(format!("`{tool}` failed ({status})\n{}", String::from_utf8_lossy(complaint).trim_end()))
}

pub(crate) fn in_memory_failed(error: io::Error) -> BuildError {
    BuildError(format!("cannot use a temporary file: {error}"))
}

/// A file without a name, which goes when it is closed. It is positioned at its start.
#[cfg(target_os = "linux")]
fn file_in_memory(contents: &[u8]) -> io::Result<File> {
    use rustix::fs::{MemfdFlags, memfd_create};

    let mut file = File::from(memfd_create("hako", MemfdFlags::CLOEXEC)?);
    file.write_all(contents)?;
    file.rewind()?;
    Ok(file)
}

#[cfg(not(target_os = "linux"))]
fn file_in_memory(_: &[u8]) -> io::Result<File> {
    Err(io::ErrorKind::Unsupported.into())
}
