//! Following the files that a run reads.

use std::fs;

use serde_json::json;

use crate::support::{Scratch, Watch};

/// Saves the program with a line that prints "mark". That must be the next change that is seen, which shows that
/// nothing before it has caused a run.
fn nothing_else_has_changed(scratch: &Scratch, watch: &Watch) {
    let source = fs::read_to_string(scratch.path("main.hako")).unwrap();
    scratch.save("main.hako", &format!("{source}\nprint(\"mark\")"));
    let line = watch.next();
    assert_eq!(line["changed"], json!(["main.hako"]));
    assert!(line["run"]["stdout"].as_str().unwrap().ends_with("mark\n"));
}

fn running(files: &[(&str, &str)]) -> (Scratch, Watch) {
    let scratch = Scratch::with(files);
    let watch = scratch.watch(&["main.hako", "--run"]);
    (scratch, watch)
}

#[test]
fn a_change_to_a_file_that_was_read_runs_again() {
    let (scratch, watch) = running(&[("main.hako", "print(env.file.read('../a.txt'))"), ("../a.txt", "one")]);
    watch.until_output("one\n");
    scratch.save("../a.txt", "two");
    let line = watch.next();
    assert!(line["changed"][0].as_str().unwrap().ends_with("a.txt"));
    assert_eq!(line["run"]["stdout"], "two\n");
    fs::write(scratch.path("../a.txt"), "six").unwrap();
    watch.until_output("six\n");
    fs::remove_file(scratch.path("../a.txt")).unwrap();
    watch.until_output("null\n");
}

#[test]
fn a_save_that_changes_nothing_that_the_run_saw_is_no_change() {
    let program = "print(env.file.read('a.txt'))\nprint(new FileBox().exists('b.txt'))";
    let (scratch, watch) = running(&[("main.hako", program), ("a.txt", "one"), ("b.txt", "old")]);
    watch.until_output("one\ntrue\n");
    scratch.save("a.txt", "one");
    scratch.save("b.txt", "new");
    scratch.save("c.txt", "unread");
    nothing_else_has_changed(&scratch, &watch);
}

#[test]
fn a_file_that_was_not_found_is_followed() {
    let program = "local f = new FileBox()\nprint([f.exists('flag'), f.open('deep/er/a.txt', 'r')])";
    let (scratch, watch) = running(&[("main.hako", program)]);
    watch.until_output("[false, 0]\n");
    scratch.save("flag", "set");
    assert_eq!(watch.until_output("[true, 0]\n")["changed"], json!(["flag"]));
    scratch.save("deep/er/a.txt", "here");
    assert_eq!(watch.until_output("[true, 1]\n")["changed"], json!(["deep/er/a.txt"]));
}

#[test]
fn a_link_and_its_target_are_both_followed() {
    let scratch =
        Scratch::with(&[("main.hako", "print(env.file.read('link'))"), ("../a", "one"), ("b", "other")]);
    scratch.link("link", "../a");
    let watch = scratch.watch(&["main.hako", "--run"]);
    watch.until_output("one\n");
    scratch.save("../a", "two");
    watch.until_output("two\n");
    scratch.link("link", "b");
    watch.until_output("other\n");
}

#[test]
fn a_change_during_the_run_starts_it_again() {
    let program = "local text = env.file.read('a.txt')\nprint(text)\nloop(text == 'one') {}";
    let scratch = Scratch::with(&[("main.hako", program), ("a.txt", "one")]);
    let watch = scratch.watch_as("human", &["main.hako", "--run"]);
    watch.until_line("one");
    scratch.save("a.txt", "two");
    watch.until_line("[changed a.txt]");
    watch.until_line("two");
}

#[test]
fn a_file_that_the_run_writes_is_not_followed_under_any_name() {
    let program = "
        function grow(read_as, write_as, mode) {
          local text = (env.file.read(read_as) ?? '') + 'x'
          local file = new FileBox()
          file.open(write_as, mode)
          file.write(text)
          file.close()
        }
        grow('new', 'new', 'w')
        grow('a', './a', 'a')
        grow('soft', 'b', 'w')
        grow('c', 'hard', 'rw')
        print('done')";
    let scratch = Scratch::with(&[("main.hako", program), ("a", "a"), ("b", "b"), ("c", "c")]);
    scratch.link("soft", "b");
    fs::hard_link(scratch.path("c"), scratch.path("hard")).unwrap();
    let watch = scratch.watch(&["main.hako", "--run"]);
    watch.until_output("done\n");
    nothing_else_has_changed(&scratch, &watch);
    assert_eq!(fs::read_to_string(scratch.path("new")).unwrap(), "xx");
}

#[test]
fn a_file_that_is_open_for_both_and_only_read_is_followed() {
    let program = "local file = new FileBox()\nfile.open('a.txt', 'rw')\nprint(file.read())";
    let (scratch, watch) = running(&[("main.hako", program), ("a.txt", "one")]);
    watch.until_output("one\n");
    scratch.save("a.txt", "two");
    watch.until_output("two\n");
}

#[test]
fn only_the_latest_run_counts() {
    let program = "print(env.file.read(env.file.read('which')))";
    let (scratch, watch) = running(&[("main.hako", program), ("which", "x/a"), ("x/a", "one"), ("b", "two")]);
    watch.until_output("one\n");
    scratch.save("which", "b");
    watch.until_output("two\n");
    scratch.save("x/a", "changed");
    nothing_else_has_changed(&scratch, &watch);
}

#[cfg(target_os = "linux")]
#[test]
fn pipes_devices_and_made_up_files_are_not_followed() {
    let program = "print(['/proc/self/stat', '/dev/null'].map(fn(path) { env.file.read(path) != null }))
        print(new FileBox().exists('pipe'))";
    let scratch = Scratch::with(&[("main.hako", program)]);
    assert!(std::process::Command::new("mkfifo").arg(scratch.path("pipe")).status().unwrap().success());
    let watch = scratch.watch(&["main.hako", "--run"]);
    watch.until_output("[true, true]\ntrue\n");
    fs::remove_file(scratch.path("pipe")).unwrap();
    nothing_else_has_changed(&scratch, &watch);
}

#[test]
fn tests_run_again_when_their_data_changes() {
    let program = "function test_data() { assert(env.file.read('a.txt') == 'right') }";
    let scratch = Scratch::with(&[("main.hako", program), ("a.txt", "wrong")]);
    let watch = scratch.watch(&["main.hako", "--test"]);
    assert_eq!(watch.next()["tests"][0]["passed"], false);
    scratch.save("a.txt", "right");
    assert_eq!(watch.next()["tests"][0]["passed"], true);
}

#[test]
fn only_so_many_files_are_followed() {
    let program =
        "local file = new FileBox()\nfor i in 0..10001 { file.exists('f' + i) }\nprint(file.exists('f0'))";
    let scratch = Scratch::with(&[("main.hako", program)]);
    let watch = scratch.watch_as("human", &["main.hako", "--run"]);
    watch.until_line("warning: only the first 10000 files");
    watch.until_line("false");
    scratch.save("f0", "here");
    watch.until_line("true");
}

#[test]
fn a_directory_that_was_listed_is_followed() {
    let (scratch, watch) = running(&[("main.hako", "print(env.dir.walk('in'))"), ("in/a", "one")]);
    watch.until_output("[a]\n");
    scratch.save("in/deep/b", "two");
    watch.until_output("[a, deep/b]\n");
    scratch.save("in/deep/c", "six");
    watch.until_output("[a, deep/b, deep/c]\n");
    fs::remove_file(scratch.path("in/a")).unwrap();
    watch.until_output("[deep/b, deep/c]\n");
    fs::write(scratch.path("in/deep/b"), "unread").unwrap();
    nothing_else_has_changed(&scratch, &watch);
}

#[test]
fn a_size_is_followed_from_the_run_s_own_working_directory() {
    let program = "env.dir.change('in')\nprint(env.file.size('a'))";
    let (scratch, watch) = running(&[("main.hako", program), ("in/a", "one")]);
    watch.until_output("3\n");
    scratch.save("in/a", "three");
    watch.until_output("5\n");
}

#[test]
fn what_the_run_makes_and_removes_in_a_listed_directory_is_no_change() {
    let program = "
        local before = env.dir.walk('.').map(fn(path) { env.file.readText(path) })
        env.dir.removeAll('out')
        env.dir.make('out/deep')
        env.file.replace('out/deep/page', env.now_ms())
        env.file.replace('made' + env.now_ms(), 'new')
        env.dir.make('inbox')
        print(env.dir.list('inbox'))";
    let (scratch, watch) = running(&[("main.hako", program), ("out/stale", "old")]);
    watch.until_output("[]\n");
    fs::write(scratch.path("inbox/letter"), "").unwrap();
    assert_eq!(watch.next()["changed"], json!(["inbox"]));
    nothing_else_has_changed(&scratch, &watch);
}
