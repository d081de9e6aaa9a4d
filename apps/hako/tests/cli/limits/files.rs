//! Inputs that cannot be read, and outputs that cannot be written.

use std::fs;
use std::os::unix::net::UnixListener;
use std::process::Command;

use super::{HAKO, capped, capped_hako};
use crate::support::{Finished, Sandbox};

/// The commands that write a file, each up to that file's name.
const WRITERS: [&str; 5] = [
    "compile main.hako -o",
    "build main.hako --codegen cranelift --emit obj -o",
    "build main.hako --emit llvm-ir -o",
    "build main.hako --codegen cranelift -o",
    "explain main.hako --html",
];

#[test]
fn what_cannot_be_read_is_named() {
    let sandbox = Sandbox::new(&[("folder/a.hako", "")]);
    // Unlike a file without permissions, a socket cannot be opened even by root.
    UnixListener::bind(sandbox.path("socket.hako")).unwrap();
    for command in ["run", "build -o app", "dump hir", "explain", "check", "compile", "test", "fmt"] {
        capped_hako(&sandbox, &format!("{command} absent.hako")).says(1, "cannot read absent.hako");
        let finished = capped_hako(&sandbox, &format!("{command} socket.hako"));
        assert_eq!(finished.status, Some(1), "{command}");
        assert!(
            ["cannot read", "socket.hako"].iter().all(|words| finished.stderr.contains(words)),
            "{finished:?}"
        );
    }
    for command in ["run", "build -o app", "dump hir", "explain"] {
        capped_hako(&sandbox, &format!("{command} folder")).says(1, "folder: it is a directory");
    }
}

#[test]
fn a_source_can_come_through_a_pipe() {
    let mut command = Command::new("sh");
    command.args(["-c", "echo 'print(6 * 7)' | \"$0\" run /dev/stdin", HAKO]);
    assert_eq!(Finished::of(&mut command, b"").quiet_success(), "42\n");
}

#[test]
fn a_full_disk_is_reported() {
    let sandbox = Sandbox::of("print(1)");
    for writer in WRITERS {
        capped_hako(&sandbox, &format!("{writer} /dev/full"))
            .says(1, "cannot write /dev/full: No space left");
    }
    for words in ["compile main.hako -o -", "dump hir main.hako", "explain main.hako", "test"] {
        Finished::of(&mut capped(&sandbox, "exec >/dev/full", HAKO, words), b"").says(1, "error: ");
    }
}

#[test]
fn a_write_that_fails_halfway_leaves_the_old_file_and_no_other() {
    let text = "print( 1 )\n".repeat(200);
    let sandbox = Sandbox::new(&[("main.hako", &text), ("out", "old")]);
    let commands = WRITERS.map(|writer| format!("{writer} out"));
    for words in commands.iter().map(String::as_str).chain(["fmt main.hako"]) {
        let mut command = capped(&sandbox, "trap '' XFSZ\nulimit -f 1", HAKO, words);
        Finished::of(&mut command, b"").says(1, "File too large");
        assert_eq!((&*sandbox.read("out"), &sandbox.read("main.hako")), ("old", &text));
        assert_eq!(fs::read_dir(sandbox.path(".")).unwrap().count(), 2);
    }
}

#[test]
fn no_output_replaces_the_source_of_another_program() {
    let sandbox = Sandbox::new(&[("main.hako", "function test_it() {}"), ("other.hako", "print(2)")]);
    for writer in WRITERS.into_iter().chain(["test main.hako --coverage"]) {
        let finished = sandbox.hako(&format!("{writer} other.hako"));
        assert_eq!(finished.status, Some(1), "{finished:?}");
        assert!(finished.stderr.contains("it is a source file"), "{finished:?}");
    }
    assert_eq!(sandbox.read("other.hako"), "print(2)");
}

#[test]
fn no_output_replaces_an_input() {
    let files = [
        ("main.hako", "using app.lib"),
        ("lib.hako", "print(1)"),
        ("hako.toml", "[modules]\n\"app.lib\" = \"lib.hako\""),
    ];
    let sandbox = Sandbox::new(&files);
    std::os::unix::fs::symlink("main.hako", sandbox.path("link")).unwrap();
    for writer in WRITERS {
        for input in ["./main.hako", "lib.hako", "hako.toml", "link"] {
            sandbox.hako(&format!("{writer} {input}")).says(1, "it is one of the inputs");
        }
    }
    for (name, text) in &files {
        assert_eq!(sandbox.read(name), *text);
    }
}
