//! `hako compile`

use crate::support::Sandbox;

fn project() -> Sandbox {
    Sandbox::new(&[
        ("main.hako", "using \"lib.hako\"\nfunction main() { return one() }"),
        ("lib.hako", "function one() { return 1 }"),
    ])
}

#[test]
fn without_an_output_it_prints_a_summary() {
    for command in ["compile main.hako", "compile --verify .", "compile main.hako main.hako"] {
        assert!(project().hako(command).quiet_success().starts_with("compiled 2 functions from 2 files in "));
    }
}

#[test]
fn the_mir_goes_to_a_file_or_to_standard_output() {
    let sandbox = project();
    assert!(sandbox.hako("compile main.hako -o out.mir").quiet_success().starts_with("compiled"));
    let mir = sandbox.read("out.mir");
    assert!(
        mir.starts_with("file \"lib.hako\"\n\nfunction one/0\n") && mir.contains("function main/0"),
        "{mir}"
    );
    assert_eq!(sandbox.hako("compile main.hako -o -").quiet_success(), mir);
    assert_eq!(sandbox.hako("compile main.hako --emit mir").quiet_success(), mir);
}

#[test]
fn the_mir_can_be_json() {
    let files = &project().hako("compile main.hako --emit mir-json").json()["files"];
    assert_eq!(
        (&files[1]["file"], &files[1]["functions"][0]["name"]),
        (&"main.hako".into(), &"main/0".into())
    );
}

#[test]
fn an_error_leaves_the_output_as_it_was() {
    let sandbox = Sandbox::new(&[("main.hako", "print(typo)"), ("out.mir", "old")]);
    sandbox.hako("compile main.hako -o out.mir").says(1, "`typo` is not declared");
    assert_eq!(sandbox.read("out.mir"), "old");
}

#[test]
fn an_output_never_replaces_an_input() {
    let sandbox = project();
    sandbox.hako("compile main.hako -o lib.hako").says(1, "it is one of the inputs");
    assert!(sandbox.read("lib.hako").starts_with("function"));
    sandbox.hako("compile main.hako -o absent/out.mir").says(1, "cannot write absent/out.mir");
}
