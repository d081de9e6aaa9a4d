//! What writing an output, or formatting a source, does to the file that is already there.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, chown, symlink};
use std::process::Command;

use crate::support::{Finished, Sandbox};

/// The commands that write a file, each up to that file's name, with a part of what they write.
const WRITERS: [(&str, &str); 5] = [
    ("compile main.hako -o", "bb0"),
    ("compile main.hako -o out --depfile", "main.hako:"),
    ("build main.hako --codegen cranelift --emit obj -o", "hako_entries"),
    ("build main.hako --emit llvm-ir -o", "hako_entries"),
    ("explain main.hako --html", "<html"),
];
const EXECUTABLE_WRITER: (&str, &str) = ("build main.hako --codegen cranelift -o", "ELF");

const UNFORMATTED: &str = "print(   1   )\n";
const FORMATTED: &str = "print(1)\n";

/// Runs a script in which `$0` is hako.
fn shell(sandbox: &Sandbox, script: &str) -> Finished {
    let mut command = Command::new("sh");
    command.args(["-ec", script, env!("CARGO_BIN_EXE_hako")]).current_dir(sandbox.path("."));
    Finished::of(&mut command, b"")
}

fn holds(bytes: &[u8], part: &str) -> bool {
    bytes.windows(part.len()).any(|window| window == part.as_bytes())
}

#[test]
fn an_open_descriptor_is_written_where_it_stands() {
    let sandbox = Sandbox::of(FORMATTED);
    symlink("/proc/self/fd/1", sandbox.path("link")).unwrap();
    let ways = [("link", 1), ("/dev/fd/3", 3), ("/proc/self/fd/3", 3), ("/proc/thread-self/fd/3", 3)];
    let cases = WRITERS.iter().flat_map(|writer| ways.iter().map(move |way| (writer, way)));
    for ((writer, part), (path, number)) in cases.chain([(&EXECUTABLE_WRITER, &ways[0])]) {
        for redirection in [">", ">>"] {
            let commands = format!("echo before >&{number}; \"$0\" {writer} {path}; echo after >&{number}");
            let script = format!("rm -f log; {{ {commands}; }} {number}{redirection} log");
            shell(&sandbox, &script).quiet_success();
            let log = fs::read(sandbox.path("log")).unwrap();
            assert!(
                log.starts_with(b"before\n") && holds(&log, part) && log.ends_with(b"after\n"),
                "{script}"
            );
        }
    }
}

#[test]
fn standard_output_by_name_gets_the_output_alone() {
    let sandbox = Sandbox::new(&[("main.hako", FORMATTED), ("log", "before\n")]);
    shell(&sandbox, "\"$0\" compile main.hako -o /dev/stdout >> log").quiet_success();
    let mir = sandbox.hako("compile main.hako -o -").quiet_success();
    assert_eq!(sandbox.read("log"), format!("before\n{mir}"));
}

#[test]
fn a_named_pipe_and_a_dangling_link_stay_what_they_are() {
    for (writer, part) in WRITERS {
        let sandbox = Sandbox::of(FORMATTED);
        let script = format!("mkfifo pipe; timeout 60 cat pipe > piped & \"$0\" {writer} pipe; wait");
        shell(&sandbox, &script).quiet_success();
        assert!(fs::metadata(sandbox.path("pipe")).unwrap().file_type().is_fifo());
        assert!(holds(&fs::read(sandbox.path("piped")).unwrap(), part), "{writer}");

        symlink("target", sandbox.path("link")).unwrap();
        sandbox.hako(&format!("{writer} link")).quiet_success();
        assert!(sandbox.path("link").is_symlink(), "{writer}");
        assert!(holds(&fs::read(sandbox.path("target")).unwrap(), part), "{writer}");
    }
}

#[test]
fn a_file_keeps_its_owner_mode_and_attributes() {
    for writer in WRITERS.map(|(writer, _)| writer).into_iter().chain(["fmt"]) {
        let sandbox = Sandbox::new(&[("main.hako", FORMATTED), ("file", UNFORMATTED)]);
        let path = sandbox.path("file");
        // Only root can give a file away, and not every file system has attributes.
        _ = chown(&path, Some(1234), Some(5678));
        _ = xattr::set(&path, "user.note", b"kept");
        fs::set_permissions(&path, Permissions::from_mode(0o750)).unwrap();
        let describe = || {
            let file = fs::metadata(&path).unwrap();
            (file.uid(), file.gid(), file.mode(), xattr::get(&path, "user.note").ok())
        };
        let before = describe();
        sandbox.hako(&format!("{writer} file")).quiet_success();
        assert_ne!(fs::read(&path).unwrap(), UNFORMATTED.as_bytes());
        assert_eq!(describe(), before, "{writer}");
    }
}

#[test]
fn hard_links_stay_one_file() {
    let sandbox = Sandbox::of(UNFORMATTED);
    fs::hard_link(sandbox.path("main.hako"), sandbox.path("twin.hako")).unwrap();
    for words in ["fmt main.hako", "fmt ."] {
        sandbox.write("main.hako", UNFORMATTED);
        sandbox.hako(words).quiet_success();
        assert_eq!(sandbox.read("twin.hako"), FORMATTED);
        assert_eq!(fs::metadata(sandbox.path("main.hako")).unwrap().nlink(), 2);
    }
    sandbox.hako("compile main.hako -o twin.hako").says(1, "it is one of the inputs");
}

#[test]
fn a_hard_linked_file_that_cannot_grow_is_left_as_it_was() {
    let text = "print(1+1)\n".repeat(45);
    let sandbox = Sandbox::of(&text);
    fs::hard_link(sandbox.path("main.hako"), sandbox.path("twin")).unwrap();
    shell(&sandbox, "trap '' XFSZ; ulimit -f 1; \"$0\" fmt main.hako").says(1, "File too large");
    assert_eq!(sandbox.read("main.hako"), text);
}

#[test]
fn a_build_that_is_killed_while_it_writes_leaves_nothing() {
    let sandbox = Sandbox::of(FORMATTED);
    // Passing the limit on a file's size kills the process, part of the way through the executable.
    let script =
        "ulimit -c 0; ulimit -f 2000; TMPDIR=. exec \"$0\" build main.hako --codegen cranelift -o app";
    assert_eq!(shell(&sandbox, script).status, None);
    assert_eq!(fs::read_dir(sandbox.path(".")).unwrap().count(), 1);
}

#[test]
fn a_build_that_is_killed_while_it_links_leaves_nothing() {
    let sandbox = Sandbox::of(FORMATTED);
    // This linker kills hako, whose process id is that of the shell that it replaced.
    sandbox.write("tools/ld", "#!/bin/sh\n[ \"$1\" = --version ] || kill -KILL $BUILD_PID\n");
    fs::set_permissions(sandbox.path("tools/ld"), Permissions::from_mode(0o755)).unwrap();
    let script =
        "export BUILD_PID=$$ TMPDIR=$PWD COMPILER_PATH=$PWD/tools; exec \"$0\" build main.hako -o app";
    assert_eq!(shell(&sandbox, script).status, None);
    assert_eq!(fs::read_dir(sandbox.path(".")).unwrap().count(), 2);
}
