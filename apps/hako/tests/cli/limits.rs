//! What `docs/guide/limits.md` promises.

mod clean_ends;
mod depth;
mod files;
mod large;
mod refusals;
mod text;

use std::process::Command;

use crate::build::generators;
use crate::support::{Finished, Sandbox};

const HAKO: &str = env!("CARGO_BIN_EXE_hako");

/// Runs a command in 8 GiB of address space, after the shell has run `setup`.
fn capped(sandbox: &Sandbox, setup: &str, program: &str, words: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-ec", &format!("ulimit -v 8388608\n{setup}\nexec \"$0\" \"$@\""), program]);
    command.args(words.split_whitespace()).current_dir(sandbox.path(".")).env_remove("HAKO_LOG");
    command
}

fn capped_hako(sandbox: &Sandbox, words: &str) -> Finished {
    Finished::of(&mut capped(sandbox, "", HAKO, words), b"")
}

/// A program, ready to run on each back end and as each kind of executable.
struct Everywhere(Sandbox);

impl Everywhere {
    fn of(text: &str) -> Everywhere {
        let sandbox = Sandbox::of(text);
        for codegen in generators() {
            capped_hako(&sandbox, &format!("build main.hako --codegen {codegen} -o {codegen}"))
                .quiet_success();
        }
        Everywhere(sandbox)
    }

    /// Prints each way's name as it comes to it, so that a failing test shows which it was.
    fn commands(&self, args: &str) -> impl Iterator<Item = Command> {
        let runs = ["vm", "jit", "auto"]
            .map(|back_end| (HAKO.to_owned(), format!("run --backend {back_end} main.hako --")));
        let executables = generators().map(|codegen| (format!("./{codegen}"), String::new()));
        runs.into_iter().chain(executables).map(move |(program, words)| {
            println!("{program} {words} {args}");
            capped(&self.0, "", &program, &format!("{words} {args}"))
        })
    }

    fn runs(&self, args: &str) -> impl Iterator<Item = Finished> {
        self.commands(args).map(|mut command| Finished::of(&mut command, b""))
    }

    #[track_caller]
    fn prints(&self, expected: &str) {
        for finished in self.runs("") {
            assert_eq!(finished.quiet_success(), expected);
        }
    }
}

/// The pieces for 0, 1, 2 and so on, one after the other.
fn numbered(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}
