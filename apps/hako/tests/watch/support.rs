//! A scratch directory, and a watcher whose lines a test can wait for.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// Paths count from `project`, the working directory, so that there is room outside it.
pub(crate) struct Scratch(tempfile::TempDir);

impl Scratch {
    pub(crate) fn with(files: &[(&str, &str)]) -> Scratch {
        let scratch = Scratch(tempfile::tempdir().unwrap());
        fs::create_dir(scratch.path("")).unwrap();
        files.iter().for_each(|(path, text)| scratch.save(path, text));
        scratch
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.path().join("project").join(path)
    }

    /// By renaming a new file over the old, so the watcher sees one state or the other and none between.
    pub(crate) fn save(&self, path: &str, text: &str) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path.with_extension("tmp"), text).unwrap();
        fs::rename(path.with_extension("tmp"), path).unwrap();
    }

    pub(crate) fn link(&self, path: &str, target: &str) {
        std::os::unix::fs::symlink(target, self.path("link.tmp")).unwrap();
        fs::rename(self.path("link.tmp"), self.path(path)).unwrap();
    }

    pub(crate) fn hako(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hako"));
        command.args(args).current_dir(self.path(""));
        command
    }

    pub(crate) fn watch(&self, args: &[&str]) -> Watch {
        self.watch_as("json", args)
    }

    pub(crate) fn watch_as(&self, format: &str, args: &[&str]) -> Watch {
        Watch::of(self.hako(&["watch", "--format", format]).args(args))
    }
}

fn lines_of(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(stream).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    lines
}

pub(crate) struct Watch {
    pub(crate) child: Child,
    lines: Receiver<String>,
}

impl Watch {
    /// Its lines are those of standard output and standard error together.
    pub(crate) fn of(command: &mut Command) -> Watch {
        let (reader, writer) = std::io::pipe().unwrap();
        command.stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer);
        Watch { child: command.spawn().unwrap(), lines: lines_of(reader) }
    }

    pub(crate) fn line(&self) -> String {
        let line = self.lines.recv_timeout(PATIENCE).expect("the watcher prints another line");
        println!("{line:.400}");
        line
    }

    pub(crate) fn until_line(&self, start: &str) -> String {
        std::iter::repeat_with(|| self.line()).find(|line| line.starts_with(start)).unwrap()
    }

    pub(crate) fn next(&self) -> Value {
        serde_json::from_str(&self.line()).unwrap()
    }

    /// Skips the states that the files pass through while several are being written.
    pub(crate) fn until(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        std::iter::repeat_with(|| self.next()).find(is_wanted).unwrap()
    }

    pub(crate) fn until_output(&self, stdout: &str) -> Value {
        self.until(|line| line["run"]["stdout"] == stdout)
    }

    pub(crate) fn until_error(&self, message: &str) -> Value {
        self.until(|line| line["diagnostics"][0]["message"] == message)
    }

    pub(crate) fn type_line(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    pub(crate) fn signal(&self, name: &str) {
        let kill = Command::new("sh").arg("-c").arg(format!("kill -{name} {}", self.child.id())).status();
        assert!(kill.unwrap().success());
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
