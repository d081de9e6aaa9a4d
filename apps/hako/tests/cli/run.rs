//! `hako run`, and `hako FILE`.

use crate::support::Sandbox;

const ECHO: &str = "function main(args) { print(args) }";

#[test]
fn arguments_reach_the_program() {
    let sandbox = Sandbox::of(ECHO);
    assert_eq!(sandbox.hako("run main.hako").quiet_success(), "[]\n");
    assert_eq!(sandbox.hako("run --backend vm main.hako -- --stats b").quiet_success(), "[--stats, b]\n");
    assert_eq!(sandbox.hako("main.hako --help b").quiet_success(), "[--help, b]\n");
    assert_eq!(sandbox.hako("main.hako -- a -- b").quiet_success(), "[a, --, b]\n");
}

#[test]
fn a_file_needs_no_ending_and_does_not_hide_a_command() {
    let sandbox = Sandbox::new(&[("script", ECHO), ("run", "")]);
    assert_eq!(sandbox.hako("script a").quiet_success(), "[a]\n");
    assert_eq!(sandbox.hako("run script").quiet_success(), "[]\n");
}

#[test]
fn the_result_is_the_exit_status() {
    for (result, status) in [("42", 42), ("256", 0), ("-1", 255), ("true", 1), ("\"7\"", 0)] {
        let finished = Sandbox::of(&format!("function main() {{ return {result} }}")).hako("main.hako");
        assert_eq!((finished.status, finished.stdout + &finished.stderr), (Some(status), String::new()));
    }
}

#[test]
fn a_compile_error_stops_the_program_from_starting() {
    let finished = Sandbox::of("print(1)\nfunction never() { return typo }").hako("main.hako");
    finished.says(1, "main.hako:2:27");
    finished.says(1, "cannot compile because of 1 error");
}

#[test]
fn warnings_are_not_shown() {
    let sandbox = Sandbox::of("function never() { local unused = new Nothing() }\nprint(1)");
    assert_eq!(sandbox.hako("main.hako").quiet_success(), "1\n");
}

#[test]
fn an_uncaught_error_has_a_trace() {
    let finished = Sandbox::of("function f() { return 1 / 0 }\nf()").hako("main.hako");
    finished.says(1, "DivisionByZero: ");
    finished.says(1, "  at f (main.hako:1:25)\n  at <top> (main.hako:2:1)\n");
}
