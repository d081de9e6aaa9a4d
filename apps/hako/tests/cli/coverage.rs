//! `hako test --coverage`

use std::process::Command;

use expect_test::expect;

use crate::support::{Finished, Sandbox, has_build_tool};

const SIGNS: &str = r#"function sign(n) {
  if n < 0 {
    return "minus"
  } else if n == 0 {
    return "zero"
  }
  return match n {
    1 => "one",
    _ => "plus",
  }
}

function unused() {
  // A comment is no statement.
  print(1)

  print(2)
}
"#;

const FIRST: &str = r#"using "./signs.hako"
function test_first() {
  for n in 1..3 {
    sign(n)
  }
}
"#;

const SECOND: &str = r#"using "./signs.hako"
function test_second() {
  assert_eq(sign(0), "nought")
  print("after the failure")
}
"#;

fn project() -> Sandbox {
    Sandbox::new(&[
        ("signs.hako", SIGNS),
        ("first.hako", FIRST),
        ("second.hako", SECOND),
        ("none.hako", "box A {}"),
    ])
}

#[test]
fn the_tests_of_all_programs_add_up_even_if_one_fails() {
    let sandbox = project();
    let finished = sandbox.hako("test --coverage lcov.info");
    assert_eq!((finished.status, finished.stderr.as_str()), (Some(1), ""));
    let summary: Vec<_> = finished.stdout.rsplit_once("\n\n").unwrap().1.lines().collect();
    assert_eq!(
        summary,
        [
            "  lines     run   share  file",
            "      2       2  100.0%  first.hako",
            "      2       1   50.0%  second.hako (not run: 4)",
            "      9       6   66.6%  signs.hako (not run: 3, 15-17)",
            "     13       9   69.2%  in all",
        ]
    );

    let lcov = sandbox.read("lcov.info");
    let signs = sandbox.path("signs.hako").canonicalize().unwrap();
    expect![[r#"
        FN:1,sign/1
        FN:13,unused/0
        FNDA:3,sign/1
        FNDA:0,unused/0
        FNF:2
        FNH:1
        DA:2,3
        DA:3,0
        DA:4,3
        DA:5,1
        DA:7,2
        DA:8,1
        DA:9,1
        DA:15,0
        DA:17,0
        LF:9
        LH:6
        end_of_record
    "#]]
    .assert_eq(lcov.split_once(&format!("SF:{}\n", signs.display())).unwrap().1);

    sandbox.write("signs.hako", format!("\u{feff}{}", SIGNS.trim_end().replace('\n', "\r\n")));
    sandbox.hako("test --coverage windows.info");
    assert_eq!(sandbox.read("windows.info"), lcov);
}

#[test]
fn genhtml_accepts_it() {
    if !has_build_tool("genhtml") {
        return;
    }
    let sandbox = project();
    sandbox.hako("test --coverage lcov.info");
    let mut genhtml = Command::new("genhtml");
    let said = Finished::of(genhtml.args(["lcov.info", "-o", "html"]).current_dir(sandbox.path("")), b"");
    assert_eq!(said.status, Some(0), "{said:?}");
    assert!(
        said.stdout.contains("(9 of 13 lines)") && said.stdout.contains("(3 of 4 functions)"),
        "{said:?}"
    );
}

#[test]
fn it_replaces_no_source_and_needs_a_file_and_the_vm() {
    let sandbox = project();
    let finished = sandbox.hako("test first.hako --coverage signs.hako");
    assert_eq!(finished.status, Some(1));
    assert!(finished.stderr.contains("it is one of the inputs"), "{finished:?}");
    assert_eq!(sandbox.read("signs.hako"), SIGNS);
    sandbox.hako("test --coverage -").says(2, "needs a file");
    sandbox.hako("test --coverage lcov.info --backend jit").says(2, "cannot be used with");
}
