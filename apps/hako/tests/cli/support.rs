//! Runs the binary in a temporary directory.

use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value as Json;
use tempfile::TempDir;

pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// For a test that needs LLVM. Where it is missing, this says that the test is skipped, or fails it in CI.
pub(crate) fn has_llvm() -> bool {
    let Err(missing) = hako_driver::build::Generator::llvm() else { return true };
    assert!(std::env::var_os("HAKO_REQUIRE_LLVM").is_none(), "{missing}");
    // The harness would hide what `eprintln!` writes.
    let test = std::thread::current();
    _ = writeln!(std::io::stderr(), "{}: skipping what needs LLVM", test.name().unwrap_or_default());
    false
}

/// As [`has_llvm`], for a build tool or a debugger.
pub(crate) fn has_build_tool(tool: &str) -> bool {
    if Command::new(tool).arg("--version").output().is_ok() {
        return true;
    }
    assert!(std::env::var_os("HAKO_REQUIRE_BUILD_TOOLS").is_none(), "`{tool}` is missing");
    let test = std::thread::current();
    _ = writeln!(std::io::stderr(), "{}: skipping what needs `{tool}`", test.name().unwrap_or_default());
    false
}

pub(crate) struct Sandbox(TempDir);

#[derive(Debug)]
pub(crate) struct Finished {
    /// `None` if a signal ended the process.
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Sandbox {
    pub(crate) fn new(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox(TempDir::new().unwrap());
        for (name, text) in files {
            sandbox.write(name, text);
        }
        sandbox
    }

    /// With one file, `main.hako`.
    pub(crate) fn of(text: &str) -> Sandbox {
        Sandbox::new(&[("main.hako", text)])
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `words` are split at white space.
    pub(crate) fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hako"));
        command.args(words.split_whitespace()).current_dir(self.0.path());
        for variable in ["HAKO_LOG", "NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
            command.env_remove(variable);
        }
        command
    }

    pub(crate) fn hako(&self, words: &str) -> Finished {
        Finished::of(&mut self.command(words), b"")
    }
}

impl Finished {
    pub(crate) fn of(command: &mut Command, stdin: &[u8]) -> Finished {
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(stdin).and_then(|()| input.rewind()).unwrap();
        let output = command.stdin(input).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Finished { status: output.status.code(), stdout, stderr }
    }

    /// Standard output, of a command that succeeded with nothing on standard error.
    #[track_caller]
    pub(crate) fn quiet_success(self) -> String {
        assert_eq!((self.status, self.stderr.as_str()), (Some(0), ""));
        self.stdout
    }

    #[track_caller]
    pub(crate) fn json(self) -> Json {
        serde_json::from_str(&self.quiet_success()).unwrap()
    }

    /// Asserts the status, a part of standard error, and that standard output is empty.
    #[track_caller]
    pub(crate) fn says(&self, status: i32, fragment: &str) {
        assert!(
            self.status == Some(status) && self.stdout.is_empty() && self.stderr.contains(fragment),
            "{self:#?}"
        );
    }
}
