//! `hako check`

use serde_json::{Value as Json, json};

use crate::support::Sandbox;

#[test]
fn warnings_alone_are_a_success() {
    let finished = Sandbox::of("local unused = 1").hako("check main.hako");
    finished.says(0, "warning[unused-variable]: `unused` is never read");
    finished.says(0, "checked 1 file: 0 errors, 1 warning\n");
}

#[test]
fn warnings_can_be_denied_unless_they_are_silenced() {
    let finished = Sandbox::of("print(\"a\".trimm())").hako("check main.hako --deny-warnings --format json");
    assert_eq!(finished.status, Some(1));
    assert_eq!(finished.stdout.parse::<Json>().unwrap()["kind"], "unknown-method");
    let silenced = Sandbox::of("print(\"a\".trimm()) // hako: allow(unknown-method)");
    silenced.hako("check main.hako --deny-warnings").says(0, "0 errors, 0 warnings");
}

#[test]
fn json_has_a_line_for_each_diagnostic() {
    let finished = Sandbox::of("local total = 1\nprint(\"箱\" + totl + total)\nzzz()")
        .hako("check main.hako --format json");
    assert_eq!((finished.status, finished.stderr.as_str()), (Some(1), ""));
    let lines: Json = finished.stdout.lines().map(|line| line.parse::<Json>().unwrap()).collect();
    let expected = json!([
        {"severity": "error", "file": "main.hako", "line": 2, "column": 13,
         "message": "`totl` is not declared", "hint": "did you mean `total`?"},
        {"severity": "error", "file": "main.hako", "line": 3, "column": 1,
         "message": "there is no function `zzz`", "hint": null},
    ]);
    assert_eq!(lines, expected);
}

#[test]
fn a_directory_means_every_file_and_each_error_once() {
    let sandbox = Sandbox::new(&[
        ("src/a.hako", "using \"shared.hako\""),
        ("src/deep/b.hako", "using \"shared.hako\""),
        ("src/shared.hako", "print(typo)"),
        ("src/ping.hako", "using \"pong.hako\""),
        ("src/pong.hako", "using \"ping.hako\""),
        ("src/notes.txt", "not a program"),
    ]);
    sandbox.hako("check src").says(1, "checked 5 files: 1 error, 0 warnings\n");
    sandbox.hako("check src/ping.hako src/pong.hako").says(0, "checked 2 files: 0 errors");
}

#[test]
fn an_imported_file_is_checked_as_part_of_its_program() {
    let sandbox = Sandbox::new(&[
        ("main.hako", "using \"part.hako\"\nglobal setting = 1"),
        ("part.hako", "function get() { return setting }"),
    ]);
    sandbox.hako("check .").says(0, "0 errors");
    sandbox.hako("check part.hako").says(1, "`setting` is not declared");
}

#[test]
fn a_directory_without_sources_is_an_error() {
    Sandbox::new(&[]).hako("check .").says(1, "there is no .hako file");
}
