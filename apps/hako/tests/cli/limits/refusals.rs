//! Each stated limit: a program at the limit runs, and one beyond it is refused with a position.

use std::fs::File;

use super::{capped_hako, numbered};
use crate::support::Sandbox;

/// `program` makes a text of the given size that prints 1. At `limit` it must run, and at one more it must be
/// refused on `line`.
#[track_caller]
fn check(limit: usize, line: usize, program: impl Fn(usize) -> String) {
    let sandbox = Sandbox::of(&program(limit));
    for backend in ["vm", "jit"] {
        assert_eq!(
            capped_hako(&sandbox, &format!("run --backend {backend} main.hako")).quiet_success(),
            "1\n"
        );
    }
    let finished = capped_hako(&Sandbox::of(&program(limit + 1)), "main.hako");
    finished.says(1, &format!(" {limit} "));
    finished.says(1, &format!("main.hako:{line}:"));
    finished.says(1, "because of 1 error");
}

#[test]
fn file_size() {
    let sandbox = Sandbox::new(&[]);
    for size in [(1 << 30) + 1, 1 << 36] {
        File::create(sandbox.path("main.hako")).unwrap().set_len(size).unwrap();
        let finished = capped_hako(&sandbox, "main.hako");
        finished.says(1, "larger than the limit of 1024 MiB");
        finished.says(1, "main.hako");
        capped_hako(&sandbox, "fmt main.hako").says(1, "larger than the limit of 1024 MiB");
    }
}

#[test]
fn nesting() {
    for (open, close) in [("if a {\n", "}"), ("loop {\n", "break }")] {
        check(1000, 1002, |n| format!("local a = 1\n{}a = 1\n{}\nprint(a)", open.repeat(n), close.repeat(n)));
    }
    check(1000, 1, |n| format!("local a = {}{}\nprint(a.length())", "[".repeat(n), "]".repeat(n)));
}

#[test]
fn expression_depth() {
    check(10_000, 2, |n| format!("local a = 1\nlocal b = a{}\nprint(b)", " * a".repeat(n)));
}

#[test]
fn members() {
    check(20_000, 1, |n| {
        format!(
            "box Wide {{\n{}}}\nlocal w = new Wide()\nw.f19999 = 1\nprint(w.f19999)",
            numbered(n, |i| format!("f{i}\n"))
        )
    });
}

#[test]
fn payloads() {
    check(65_535, 1, |n| {
        let (types, values) = (vec!["Integer"; n].join(", "), vec!["0"; n].join(", "));
        format!("enum E {{ Wide({types}) }}\nlocal e = E::Wide({values})\nif e == e {{ print(1) }}")
    });
}

#[test]
fn captures() {
    check(65_534, 2, |n| {
        let (locals, names) =
            (numbered(n, |i| format!("local v{i} = 1 ")), numbered(n, |i| format!("v{i}, ")));
        format!(
            "function f() {{ {locals}\nreturn fn() {{ return [{names}] }} }}\nlocal g = f()\nprint(g()[65533])"
        )
    });
}
