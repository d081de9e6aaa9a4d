//! `hako test`

use crate::support::Scratch;

/// The exit status, and standard output with the times taken out.
fn test(scratch: &Scratch, args: &[&str]) -> (i32, String) {
    let output = scratch.hako(&["test"]).args(args).output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let untimed = stdout.lines().map(|line| match line {
        _ if line.ends_with("s)") => line.rsplit_once(" (").unwrap().0,
        _ if line.contains(" passed, ") => line.rsplit_once(" in ").unwrap().0,
        _ => line,
    });
    (output.status.code().unwrap(), untimed.flat_map(|line| [line, "\n"]).collect())
}

#[test]
fn finds_each_test_once_and_starts_each_afresh() {
    let shared = "global count = 0
        static box Shared {
          test_first() { count = count + 1\n return count == 1 }
          test_second() { count = count + 1\n return count == 1 }
          test_with_parameter(a) { return false }
        }
        box Plain { test_not_static() { return false } }";
    let scratch = Scratch::with(&[
        ("../shared.hako", shared),
        ("a.hako", "using \"../shared.hako\"\nfunction test_a() { }\nfunction main() { exit(9) }"),
        ("sub/b.hako", "using \"../../shared.hako\"\nfunction test_b() { print(\"unseen\")\n return 1 }"),
    ]);
    let (status, stdout) = test(&scratch, &[]);
    let mut lines: Vec<_> = stdout.lines().collect();
    lines.sort();
    let expected = [
        "4 tests: 4 passed, 0 failed",
        "ok   Shared.test_first",
        "ok   Shared.test_second",
        "ok   test_a",
        "ok   test_b",
    ];
    assert_eq!((status, lines), (0, expected.to_vec()));
    assert_eq!(
        test(&scratch, &["a.hako", "--filter", "d.test_s"]),
        (0, "ok   Shared.test_second\n1 test: 1 passed, 0 failed\n".into())
    );
    assert_eq!(test(&scratch, &["--filter", "misspelt"]), (1, String::new()));
}

#[test]
fn a_failure_shows_its_output_values_and_trace() {
    let text = "function check(text) {
  assert_eq(text, \"b\")
}
function test_values() {
  print(\"on the way\")
  check(\"a\")
}
function test_false() { return false }
function test_exit() { exit(2) }
function test_fine() { assert(true) }
";
    let expected = "\
FAIL test_values
FAIL test_false
FAIL test_exit
ok   test_fine

--- test_values (t.hako)
on the way
Panic: assertion failed: \"a\" != \"b\"
 --> t.hako:2:3
  |
2 |   assert_eq(text, \"b\")
  |   ^^^^^^^^^
  at check (t.hako:2:3)
  at test_values (t.hako:6:3)

--- test_false (t.hako)
the test returned false

--- test_exit (t.hako)
the test exited with status 2

4 tests: 1 passed, 3 failed
";
    assert_eq!(test(&Scratch::with(&[("t.hako", text)]), &["t.hako"]), (1, expected.to_owned()));
}

#[test]
fn a_compile_error_runs_no_test() {
    let scratch =
        Scratch::with(&[("t.hako", "function test_it() { }\nfunction broken() { return nothing }")]);
    assert_eq!(test(&scratch, &[]), (1, String::new()));
}
