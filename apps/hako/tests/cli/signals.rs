//! A signal ends the process, and what was printed still arrives.

use std::io::Read;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use libc::{SIGHUP, SIGINT, SIGTERM, c_int};

use crate::support::Sandbox;

/// Creates a file, by which the test knows how far the program has got. Unlike a message, it flushes nothing.
const READY: &str = r#"new FileBox().open("ready", "w")"#;

const SPIN: &str = "loop { }";
const SLEEP: &str = "TimeBox.sleep(1000000)";
const READ: &str = r#"env.file.read("/dev/stdin")"#;

fn start(sandbox: &Sandbox, command: &mut Command) -> Child {
    _ = std::fs::remove_file(sandbox.path("ready"));
    let command = command.current_dir(sandbox.path(".")).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    while !sandbox.path("ready").exists() {
        assert_eq!(child.try_wait().unwrap(), None);
        thread::sleep(Duration::from_millis(2));
    }
    child
}

fn send(child: &Child, signal: c_int) {
    // SAFETY: it takes no pointers, and the child has not been waited for, so the id is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as libc::pid_t, signal) }, 0);
}

/// Checks that the signal kills the child, and gives its output.
fn kill(mut child: Child, signal: c_int) -> String {
    send(&child, signal);
    let mut printed = String::new();
    child.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(signal));
    printed
}

#[test]
fn a_hung_program_leaves_its_log() {
    for (hang, signal) in [(SPIN, SIGTERM), (SPIN, SIGINT), (SLEEP, SIGTERM), (READ, SIGHUP)] {
        let sandbox = Sandbox::of(&format!("print(1)  print(2)  {READY}  {hang}"));
        sandbox.hako("build main.hako --codegen cranelift -o built");
        let runs =
            ["vm", "jit"].map(|backend| sandbox.command(&format!("run --backend {backend} main.hako")));
        for mut command in runs.into_iter().chain([Command::new(sandbox.path("built"))]) {
            assert_eq!(kill(start(&sandbox, &mut command), signal), "1\n2\n", "{command:?}: {hang}");
        }
    }
}

#[test]
fn a_program_killed_while_printing_writes_each_line_once() {
    let sandbox =
        Sandbox::of(&format!("local i = 0  loop {{ print(i)  i += 1  if i == 9000 {{ {READY} }} }}"));
    let printed = kill(start(&sandbox, &mut sandbox.command("run main.hako")), SIGTERM);
    let count = printed.lines().count();
    assert!(count >= 9000);
    assert!(printed == (0..count).map(|number| format!("{number}\n")).collect::<String>());
}

#[test]
fn a_line_longer_than_the_buffer_arrives_whole() {
    let sandbox = Sandbox::of(&format!(r#"print(1)  print("x" * 40000)  print(2)  {READY}  {SPIN}"#));
    let printed = kill(start(&sandbox, &mut sandbox.command("run main.hako")), SIGTERM);
    assert!(printed == format!("1\n{}\n2\n", "x".repeat(40000)));
}

#[test]
fn a_full_pipe_does_not_keep_the_process_alive() {
    let sandbox = Sandbox::of(&format!(r#"print("x" * 60000)  print("x" * 30000)  {READY}  {SPIN}"#));
    let mut child = start(&sandbox, &mut sandbox.command("run main.hako"));
    send(&child, SIGTERM);
    assert_eq!(child.wait().unwrap().signal(), Some(SIGTERM));
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let sandbox = Sandbox::of(&format!(r#"{READY}  {READ}  print("survived")"#));
    let mut command = Command::new("sh");
    command.args(["-c", r#"trap '' HUP; exec "$0" run main.hako"#, env!("CARGO_BIN_EXE_hako")]);
    let child = start(&sandbox, &mut command);
    send(&child, SIGHUP);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"survived\n"[..]));
}

#[test]
fn a_hung_test_shows_its_output_and_the_failures_before_it() {
    let sandbox = Sandbox::of(&format!(
        r#"function test_fails() {{ panic("early") }}
        function test_hangs() {{ print("connecting")  {READY}  {SPIN} }}"#
    ));
    let printed = kill(start(&sandbox, &mut sandbox.command("test")), SIGTERM);
    assert!(printed.contains("Panic: early"), "{printed}");
    assert!(
        printed.ends_with("--- test_hangs (main.hako)\nconnecting\nthe test was still running\n"),
        "{printed}"
    );
}

#[test]
fn a_program_killed_while_writing_a_file_loses_no_line() {
    // Each operation on a path flushes the files, so the program tells of its progress by its second file.
    let program = r#"
        local scratch = env.dir.temporary()
        env.file.write("scratch", scratch)
        global log = new FileBox("log", "w")
        local progress = new FileBox("progress", "w")
        for i in 0..9000 { log.writeLine(i) }
        progress.write("first writes are not buffered")
        loop { }"#;
    let sandbox = Sandbox::of(program);
    // Only `run` catches signals from its start.
    for words in ["run main.hako", "watch --run main.hako"] {
        sandbox.write("progress", "");
        let mut child = sandbox.command(words).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        while sandbox.read("progress").is_empty() {
            assert_eq!(child.try_wait().unwrap(), None);
            thread::sleep(Duration::from_millis(2));
        }
        let expected: String = (0..9000).map(|number| format!("{number}\n")).collect();
        assert!(sandbox.read("log").len() < expected.len());
        kill(child, SIGTERM);
        assert!(sandbox.read("log") == expected, "{words}");
        assert!(!sandbox.path(sandbox.read("scratch")).exists());
    }
}
