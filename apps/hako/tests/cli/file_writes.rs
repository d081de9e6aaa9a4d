//! Buffered writes arrive however a run ends, and one that fails is reported.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::support::{Finished, Sandbox};

/// Leaves "012" in the buffers of a file that is held, and of one that only a cycle holds.
const WRITING: &str = r#"
    global held = new FileBox("held", "w")
    local cycle = { file: new FileBox("cycle", "w") }
    cycle.self = cycle
    for i in 0..3 { held.write(i)  cycle.file.write(i) }
    cycle = null
"#;

/// Gives `file` more than the limit of [`run_with_small_files`], all but the first byte of it in the buffer.
const OVERFILLING: &str = r#"
    global file = new FileBox("large", "w")
    file.write("x")
    file.write("x".repeat(20000))
"#;

const TOO_LARGE: &str = "cannot write large: File too large";

/// A write beyond a few kilobytes fails, as it would on a full disk.
fn run_with_small_files(sandbox: &Sandbox) -> Finished {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"trap '' XFSZ; ulimit -f 8; exec "$0" run --backend vm main.hako"#]);
    Finished::of(shell.arg(env!("CARGO_BIN_EXE_hako")).current_dir(sandbox.path("")), b"")
}

#[test]
fn every_ending_flushes() {
    let overflow = "function deep(n) { return deep(n + 1) + 1 }  deep(0)";
    for (ending, status) in [("", 0), ("exit(3)", 3), ("panic()", 1), (overflow, 1)] {
        let sandbox = Sandbox::of(&format!("{WRITING}{ending}"));
        assert_eq!(sandbox.hako("run main.hako").status, Some(status));
        assert_eq!([sandbox.read("held"), sandbox.read("cycle")], ["012", "012"], "{ending}");
    }
}

#[test]
fn a_failure_that_nothing_has_raised_fails_the_run() {
    for ending in ["", "exit(0)", "file = null", "env.file.size('large')", "panic('its own')"] {
        let finished = run_with_small_files(&Sandbox::of(&format!("{OVERFILLING}{ending}")));
        finished.says(1, TOO_LARGE);
        assert_eq!(finished.stderr.contains("Panic: its own"), ending.starts_with("panic"));
    }
}

#[test]
fn a_failure_is_raised_once_and_before_it_can_do_harm() {
    let calls =
        ["file.flush()", "file.close()", "env.file.rename('large', 'good')", "env.run(['rm', 'good'])"];
    for call in calls {
        let sandbox = Sandbox::of(&format!("{OVERFILLING}{call} catch (e) {{ print(e.message) }}"));
        sandbox.write("good", "kept");
        assert!(run_with_small_files(&sandbox).quiet_success().starts_with(TOO_LARGE), "{call}");
        assert_eq!(sandbox.read("good"), "kept");
    }
}

#[test]
fn a_failed_replacement_leaves_the_old_file() {
    let sandbox = Sandbox::of("env.file.replace('good', 'x'.repeat(20000))");
    sandbox.write("good", "kept");
    run_with_small_files(&sandbox).says(1, "cannot replace good: File too large");
    assert_eq!(sandbox.read("good"), "kept");
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn a_question_is_seen_before_its_answer_is_awaited() {
    for input in ["console", "env.stdin()", "new FileBox('/dev/stdin')"] {
        let program = format!("local input = {input}  for i in 0..2 {{ print(i)  input.readLine() }}");
        let sandbox = Sandbox::of(&program);
        let mut command = sandbox.command("run main.hako");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut questions = BufReader::new(child.stdout.take().unwrap()).lines();
        // The first answer brings the start of the second with it.
        for (question, answer) in [("0", "yes\nn"), ("1", "o\n")] {
            assert_eq!(questions.next().unwrap().unwrap(), question);
            child.stdin.as_mut().unwrap().write_all(answer.as_bytes()).unwrap();
        }
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_temporary_directory_goes_with_its_run() {
    let sandbox = Sandbox::of(
        "local path = env.dir.temporary()  env.file.write(path + '/a', '')  print(path)  exit(0)",
    );
    let printed = sandbox.hako("run main.hako").quiet_success();
    assert!(printed.starts_with('/') && !sandbox.path(printed.trim()).exists());
}
