//! `hako fmt`

use crate::support::{Finished, Sandbox};

#[test]
fn formats_a_directory_but_for_the_file_with_an_error() {
    let sandbox = Sandbox::new(&[("a.hako", "x=(1"), ("sub/b.hako", "y=2"), ("c.txt", "z=3")]);
    sandbox.write("latin.hako", b"x='\xe9'");
    let finished = sandbox.hako("fmt .");
    finished.says(1, "a.hako:1:");
    finished.says(1, "cannot read latin.hako");
    assert_eq!(["a.hako", "sub/b.hako", "c.txt"].map(|name| sandbox.read(name)), ["x=(1", "y = 2\n", "z=3"]);
}

#[test]
fn check_shows_a_diff_and_writes_nothing() {
    let sandbox = Sandbox::of("a = 1\nb=2\n");
    let finished = sandbox.hako("fmt --check main.hako");
    assert_eq!(finished.status, Some(1));
    assert_eq!(finished.stdout, "--- main.hako\n+++ main.hako\n@@ -1,2 +1,2 @@\n a = 1\n-b=2\n+b = 2\n");
    assert_eq!(sandbox.read("main.hako"), "a = 1\nb=2\n");
    assert_eq!(sandbox.hako("fmt main.hako").quiet_success(), "");
    assert_eq!(sandbox.hako("fmt --check main.hako").quiet_success(), "");
}

#[test]
fn a_dash_is_standard_input() {
    let sandbox = Sandbox::new(&[]);
    let run = |words, input: &str| Finished::of(&mut sandbox.command(words), input.as_bytes());
    assert_eq!(run("fmt -", "x=1").quiet_success(), "x = 1\n");
    assert_eq!(run("fmt -", "x = 1\n").quiet_success(), "x = 1\n");
    assert_eq!(run("fmt --check -", "x = 1\n").quiet_success(), "");
    run("fmt -", "x = )").says(1, "<stdin>:1:5");
}

#[cfg(unix)]
#[test]
fn replaces_the_file_whole_and_keeps_its_mode_and_links_to_it() {
    use std::fs::{self, File, Permissions};
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::of("x=1");
    let path = sandbox.path("main.hako");
    fs::set_permissions(&path, Permissions::from_mode(0o750)).unwrap();
    symlink(&path, sandbox.path("link.hako")).unwrap();
    let earlier_reader = File::open(&path).unwrap();
    sandbox.hako("fmt link.hako").quiet_success();
    assert_eq!(std::io::read_to_string(earlier_reader).unwrap(), "x=1");
    assert_eq!(sandbox.read("main.hako"), "x = 1\n");
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o750);
    assert!(sandbox.path("link.hako").is_symlink());
}
