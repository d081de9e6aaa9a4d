//! The ways in which files change.

use std::fs;
use std::io::Write;

use serde_json::json;

use crate::support::{Scratch, Watch};

fn main_using(target: &str) -> String {
    format!("using {target} as Lib\nfunction main() {{ print(Lib.value()) }}\n")
}

fn lib(value: usize) -> String {
    format!("static box Lib {{\n  value() {{ return {value} }}\n  other() {{ return 0 }}\n}}\n")
}

fn running(scratch: &Scratch, path: &str) -> Watch {
    let watch = scratch.watch(&[path, "--run"]);
    let first = watch.next();
    assert_eq!((&first["changed"], &first["run"]["stdout"]), (&json!([]), &json!("1\n")));
    watch
}

/// A program that prints the 1 in the library at `path`.
fn with_lib_at(path: &str) -> (Scratch, Watch) {
    let scratch = Scratch::with(&[("main.hako", &main_using(&format!("{path:?}"))), (path, &lib(1))]);
    let watch = running(&scratch, "main.hako");
    (scratch, watch)
}

#[test]
fn rename_over() {
    let (scratch, watch) = with_lib_at("lib.hako");
    for value in 2..5 {
        scratch.save("lib.hako", &lib(value));
        let line = watch.next();
        assert_eq!(line["changed"], json!(["lib.hako"]));
        assert_eq!((&line["executed"]["parse"], &line["executed"]["merged_mir"]), (&json!(1), &json!(1)));
        assert_eq!(line["run"], json!({"exit": 0, "stdout": format!("{value}\n"), "replayed": false}));
        assert!(line["micros"].is_u64());
    }
}

#[test]
fn truncate_then_write() {
    let (scratch, watch) = with_lib_at("lib.hako");
    fs::write(scratch.path("lib.hako"), lib(2)).unwrap();
    watch.until_output("2\n");

    let mut slow_editor = fs::File::create(scratch.path("lib.hako")).unwrap();
    watch.until(|line| line["warnings"] == 1);
    slow_editor.write_all(lib(3).as_bytes()).unwrap();
    watch.until_output("3\n");
}

#[test]
fn an_import_is_deleted_and_restored() {
    let (scratch, watch) = with_lib_at("lib.hako");
    fs::remove_file(scratch.path("lib.hako")).unwrap();
    let line = watch.until_error("cannot find the file `lib.hako`");
    assert_eq!((&line["changed"], &line["errors"], line.get("run")), (&json!(["lib.hako"]), &json!(1), None));
    scratch.save("lib.hako", &lib(2));
    watch.until_output("2\n");
}

#[test]
fn the_entry_file_is_deleted_and_restored() {
    let (scratch, watch) = with_lib_at("lib.hako");
    fs::remove_file(scratch.path("main.hako")).unwrap();
    watch.until_error("there is no such file");
    scratch.save("main.hako", "print(7)");
    watch.until_output("7\n");
}

#[test]
fn an_import_is_first_created_later() {
    let scratch = Scratch::with(&[("main.hako", &main_using("\"deep/down/lib.hako\""))]);
    let watch = scratch.watch(&["main.hako", "--run"]);
    assert_eq!(watch.next()["errors"], 1);
    for value in 1..3 {
        scratch.save("deep/down/lib.hako", &lib(value));
        watch.until_output(&format!("{value}\n"));
    }
}

#[test]
fn a_directory_is_recreated() {
    let (scratch, watch) = with_lib_at("sub/deep/lib.hako");
    fs::remove_dir_all(scratch.path("sub")).unwrap();
    scratch.save("sub/deep/lib.hako", &lib(2));
    watch.until_output("2\n");

    scratch.save("new/deep/lib.hako", &lib(3));
    fs::rename(scratch.path("sub"), scratch.path("old")).unwrap();
    fs::rename(scratch.path("new"), scratch.path("sub")).unwrap();
    watch.until_output("3\n");
    scratch.save("sub/deep/lib.hako", &lib(4));
    watch.until_output("4\n");
}

#[test]
fn the_watched_directory_is_recreated() {
    let scratch = Scratch::with(&[("src/main.hako", "print(1)")]);
    let watch = running(&scratch, "src");
    fs::remove_dir_all(scratch.path("src")).unwrap();
    watch.until_error("there is no such file");
    for value in 2..4 {
        scratch.save("src/app.hako", &format!("print({value})"));
        watch.until_output(&format!("{value}\n"));
    }
}

#[test]
fn files_come_and_go_in_a_watched_directory() {
    let scratch = Scratch::with(&[("main.hako", "print(1)")]);
    let watch = running(&scratch, ".");
    scratch.save("new/deep/broken.hako", "print(nothing)");
    assert_eq!(watch.until_error("`nothing` is not declared")["changed"], json!(["new/deep/broken.hako"]));
    fs::rename(scratch.path("new"), scratch.path("../away")).unwrap();
    assert_eq!(watch.until_output("1\n")["errors"], 0);
}

#[test]
fn a_symlinked_file_is_saved_and_pointed_elsewhere() {
    let scratch = Scratch::with(&[("main.hako", &main_using("lib")), ("../a/one.hako", &lib(1))]);
    scratch.link("lib.hako", "../a/one.hako");
    let watch = running(&scratch, "main.hako");
    scratch.save("../a/one.hako", &lib(2));
    watch.until_output("2\n");

    scratch.link("lib.hako", "../b/two.hako");
    watch.until(|line| line["warnings"] != 0);
    scratch.save("../b/two.hako", &lib(3));
    watch.until_output("3\n");
    scratch.save("lib.hako", &lib(4));
    watch.until_output("4\n");
    scratch.link("lib.hako", "../a/one.hako");
    watch.until_output("2\n");
    scratch.link("lib.hako", "lib.hako");
    watch.until(|line| line["warnings"] != 0);
}

#[test]
fn a_symlinked_directory_is_pointed_elsewhere() {
    let scratch = Scratch::with(&[
        ("main.hako", &main_using("current.lib")),
        ("../v1/lib.hako", &lib(1)),
        ("../v2/lib.hako", &lib(2)),
    ]);
    scratch.link("current", "../v1");
    let watch = running(&scratch, ".");
    scratch.link("current", "../v2");
    watch.until_output("2\n");
    scratch.save("../v2/lib.hako", &lib(3));
    watch.until_output("3\n");
}

#[test]
fn an_import_outside_the_watched_directory() {
    let scratch =
        Scratch::with(&[("main.hako", &main_using("\"../far/lib.hako\"")), ("../far/lib.hako", &lib(1))]);
    let watch = running(&scratch, ".");
    scratch.save("../far/lib.hako", &lib(2));
    watch.until_output("2\n");
}

#[test]
fn a_manifest_appears_changes_and_goes() {
    let scratch = Scratch::with(&[
        ("main.hako", &main_using("lib")),
        ("lib.hako", &lib(1)),
        ("2.hako", &lib(2)),
        ("3.hako", &lib(3)),
    ]);
    let watch = running(&scratch, "main.hako");
    for value in 2..4 {
        scratch.save("hako.toml", &format!("[modules]\nlib = \"{value}.hako\"\n"));
        assert_eq!(watch.until_output(&format!("{value}\n"))["changed"], json!(["hako.toml"]));
    }
    scratch.save("hako.toml", "[modules");
    assert_eq!(watch.next()["diagnostics"][0]["file"], "hako.toml");
    fs::remove_file(scratch.path("hako.toml")).unwrap();
    watch.until_output("1\n");
}

#[test]
fn a_branch_switch_touches_a_thousand_files() {
    let scratch = Scratch::with(&[]);
    let check_out = |parts: std::ops::Range<usize>, value: usize| {
        let usings: String = parts.clone().map(|part| format!("using p{part}\n")).collect();
        let sum: String = parts.clone().map(|part| format!("sum = sum + f{part}()\n")).collect();
        scratch.save("main.hako", &format!("{usings}function main() {{\nlocal sum = 0\n{sum}print(sum)\n}}"));
        for part in 0..1100 {
            let path = scratch.path(&format!("p{part}.hako"));
            _ = fs::remove_file(&path);
            if parts.contains(&part) {
                fs::write(path, format!("function f{part}() {{ return {value} }}")).unwrap();
            }
        }
    };
    check_out(0..1000, 1);
    let watch = scratch.watch(&["main.hako", "--run"]);
    watch.until_output("1000\n");
    check_out(100..1100, 2);
    watch.until_output("2000\n");
}

#[test]
#[cfg(target_os = "linux")]
fn events_overflow() {
    let (scratch, watch) = with_lib_at("sub/lib.hako");
    let limit = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
    watch.signal("STOP");
    let is_stopped =
        |task: fs::DirEntry| fs::read_to_string(task.path().join("stat")).unwrap().contains(") T ");
    while !fs::read_dir(format!("/proc/{}/task", watch.child.id())).unwrap().flatten().all(is_stopped) {
        std::thread::yield_now();
    }
    // Two files in turn, because the kernel merges equal events.
    let mut noise = ["a.log", "b.log"].map(|name| fs::File::create(scratch.path(name)).unwrap());
    (0..=limit.trim().parse().unwrap()).for_each(|count: usize| noise[count % 2].write_all(b".").unwrap());
    fs::rename(scratch.path("sub"), scratch.path("old")).unwrap();
    scratch.save("sub/lib.hako", &lib(2));
    watch.signal("CONT");
    watch.until_output("2\n");
    scratch.save("sub/lib.hako", &lib(3));
    watch.until_output("3\n");
}

#[test]
fn reads_swap_files_and_equal_saves_print_nothing() {
    let scratch = Scratch::with(&[("main.hako", &main_using("lib")), ("lib.hako", &lib(1))]);
    let watch = running(&scratch, ".");
    for value in 2..12 {
        fs::read(scratch.path("main.hako")).unwrap();
        for name in [".main.hako.swp", "main.hako~", "#main.hako#", "4913"] {
            fs::write(scratch.path(name), "{{{").unwrap();
        }
        scratch.link(".#main.hako", "user@host.1234");
        scratch.save("main.hako", &main_using("lib"));
        // Events come in order, so a line for any of those would come before the line for this.
        scratch.save("lib.hako", &lib(value));
        let line = watch.next();
        assert_eq!(
            (&line["changed"], &line["run"]["stdout"]),
            (&json!(["lib.hako"]), &json!(format!("{value}\n")))
        );
    }
}
