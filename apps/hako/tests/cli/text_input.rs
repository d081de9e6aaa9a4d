//! Every reader of text skips a byte order mark, and refuses what is not in its encoding.

use std::ffi::OsStr;
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::process::Stdio;

use crate::support::{Finished, Sandbox};

/// The name that each reader gives its input, and a program that prints all of the input through it.
const READERS: [(&str, &str); 5] = [
    ("data.txt", r#"print(env.file.read("data.txt").trim())"#),
    ("data.txt", r#"local file = new FileBox()  file.open("data.txt")  print(file.read().trim())"#),
    ("data.txt", r#"local file = new FileBox("data.txt")  print((file.read(2) + file.read(100)).trim())"#),
    ("standard input", "print(env.stdin().read().trim())"),
    ("standard input", "local line  while (line = console.readLine()) != null { print(line) }"),
];

fn read(program: &str, input: &[u8]) -> Finished {
    let sandbox = Sandbox::of(program);
    sandbox.write("data.txt", input);
    Finished::of(&mut sandbox.command("run main.hako"), input)
}

#[test]
fn only_a_leading_byte_order_mark_is_skipped() {
    for (_, program) in READERS {
        assert_eq!(read(program, "\u{feff}id\n\u{feff}1\n".as_bytes()).quiet_success(), "id\n\u{feff}1\n");
    }
}

#[test]
fn utf16_is_known_by_its_byte_order_mark() {
    for (_, program) in READERS {
        for input in [b"\xff\xfe\xe9\0\n\0b\0", b"\xfe\xff\0\xe9\0\n\0b"] {
            assert_eq!(read(program, input).quiet_success(), "é\nb\n");
        }
    }
}

#[test]
fn another_encoding_is_an_error_that_names_the_file_and_line() {
    for (name, program) in READERS {
        for (input, line, byte) in [(&b"a\nb\ncaf\xe9\n"[..], 3, "0xE9"), (b"a\xff\xfe", 1, "0xFF")] {
            let Finished { status, stderr, .. } = read(program, input);
            let message =
                format!("IOError: cannot read {name}: line {line} is not UTF-8 (it has the byte {byte})");
            assert!(status == Some(1) && stderr.starts_with(&message), "{stderr}");
        }
    }
}

#[test]
fn a_pipe_is_read_like_a_file() {
    let open = r#"local file = new FileBox()  file.open("/dev/stdin")"#;
    for (call, expected) in [("file.read()", "hi\n"), ("file.readBytes()", "[104, 105]\n")] {
        let sandbox = Sandbox::of(&format!("{open}  print({call})"));
        let mut command = sandbox.command("run main.hako");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(b"hi").unwrap();
        assert_eq!(child.wait_with_output().unwrap().stdout, expected.as_bytes());
    }
}

#[test]
fn arguments_and_the_environment_are_never_altered() {
    let sandbox = Sandbox::of(r#"function main(args) { print(args[0] ?? env.get("PLACE")) }"#);
    let latin1 = OsStr::from_bytes(b"caf\xe9");
    Finished::of(sandbox.command("run main.hako").env("PLACE", latin1), b"")
        .says(1, "IOError: `env.get` cannot read PLACE: its value is not UTF-8");
    Finished::of(sandbox.command("run main.hako --").arg(latin1), b"").says(2, "UTF-8");
}
