//! Plugins, in C and in Rust, on every back end and in executables.

use std::fs;
use std::process::Command;

use expect_test::expect_file;

use crate::build::generators;
use crate::support::{Finished, Sandbox, repository};

const BACK_ENDS: [&str; 3] = ["vm", "jit", "auto --compile-after 2"];

fn copy_of(directory: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    for entry in fs::read_dir(repository(directory)).unwrap().map(Result::unwrap) {
        sandbox.write(entry.file_name(), fs::read(entry.path()).unwrap());
    }
    sandbox
}

fn compile_c(sandbox: &Sandbox, source: &str, library: &str) {
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-o"]).arg(sandbox.path(library));
    Finished::of(cc.arg(repository(source)), b"").quiet_success();
}

fn with_probe() -> Sandbox {
    let sandbox = copy_of("test_data/plugins");
    fs::create_dir(sandbox.path("lib")).unwrap();
    compile_c(&sandbox, "test_data/plugins/probe.c", "lib/libprobe.so");
    sandbox
}

fn run_executable(sandbox: &Sandbox, name: &str) -> Finished {
    Finished::of(Command::new(sandbox.path(name)).current_dir(sandbox.path(".")), b"")
}

/// The run on the VM, once every other back end has agreed with it.
fn everywhere(sandbox: &Sandbox, entry: &str) -> Finished {
    let mut runs = Vec::from(
        BACK_ENDS.map(|backend| sandbox.hako(&format!("run --verify --backend {backend} {entry}"))),
    );
    for codegen in generators() {
        sandbox.hako(&format!("build --verify --codegen {codegen} {entry} -o app")).quiet_success();
        runs.push(run_executable(sandbox, "app"));
    }
    let on_vm = runs.remove(0);
    for run in runs {
        assert_eq!((run.status, &run.stdout, &run.stderr), (Some(0), &on_vm.stdout, &on_vm.stderr));
    }
    on_vm
}

#[test]
fn every_type_goes_both_ways() {
    let run = everywhere(&with_probe(), "values.hako");
    expect_file![repository("test_data/plugins/values.txt")].assert_eq(&run.stdout);
}

#[test]
fn a_plugin_is_told_once_and_at_once_when_its_box_ends() {
    let run = everywhere(&with_probe(), "lifetimes.hako");
    expect_file![repository("test_data/plugins/lifetimes.txt")].assert_eq(&run.stderr);
}

#[test]
fn each_failure_is_an_error_that_says_what_went_wrong() {
    let sandbox = with_probe();
    expect_file![repository("test_data/plugins/failures.txt")]
        .assert_eq(&everywhere(&sandbox, "failures.hako").stdout);

    sandbox.write("main.hako", "new AbsentBox()");
    let absent = sandbox.hako("run main.hako");
    for fragment in [
        "IOError: cannot load the plugin for `AbsentBox`: there is no file",
        "lib/libabsent.so",
        "main.hako:1:",
    ] {
        absent.says(1, fragment);
    }
    sandbox.write("libabsent.so", "no library");
    sandbox.hako("run main.hako").says(1, "cannot load the plugin for `AbsentBox`");
    Finished::of(sandbox.command("run values.hako").env("PROBE_REFUSES", "1"), b"")
        .says(1, "libprobe.so gave 9");
}

#[test]
fn only_making_one_of_its_boxes_loads_a_plugin() {
    let sandbox = with_probe();
    for command in
        ["check --deny-warnings", "compile", "fmt", "explain", "dump lir", "build -o app --codegen cranelift"]
    {
        assert_eq!(sandbox.hako(&format!("{command} values.hako")).status, Some(0), "{command}");
    }
    sandbox
        .write("main.hako", "function main(args) { if args.length() > 0 { new ProbeBox() new ChildBox() } }");
    sandbox.hako("run main.hako").quiet_success();
    assert!(!sandbox.path("loaded").exists());
    assert_eq!(sandbox.hako("run main.hako -- now").status, Some(0));
    assert_eq!(sandbox.read("loaded"), "x");
}

#[test]
fn tests_and_the_prompt_have_plugins() {
    let sandbox = with_probe();
    sandbox.write("main.hako", "function test_echo() { assert_eq(new ProbeBox().echo(1), 1) }");
    assert_eq!(sandbox.hako("test main.hako").status, Some(0));
    let prompt =
        Finished::of(&mut sandbox.command("repl"), b"local probe = new ProbeBox()\nprobe.echo(6 * 7)\n");
    assert_eq!(prompt.stdout, "42\n", "{prompt:?}");
}

#[test]
fn an_executable_finds_its_plugin_from_where_it_lies() {
    let sandbox = with_probe();
    sandbox.write("main.hako", "print(new ProbeBox().echo(1))");
    fs::create_dir(sandbox.path("out")).unwrap();
    sandbox.hako("build main.hako -o out/app --codegen cranelift").quiet_success();
    assert_eq!(run_executable(&sandbox, "out/app").stdout, "1\n");

    let shipped = Sandbox::new(&[]);
    fs::rename(sandbox.path("out"), shipped.path("bin")).unwrap();
    run_executable(&shipped, "bin/app").says(1, "bin/libprobe.so");
    fs::rename(sandbox.path("lib/libprobe.so"), shipped.path("bin/libprobe.so")).unwrap();
    assert_eq!(run_executable(&shipped, "bin/app").stdout, "1\n");

    sandbox.hako("build main.hako -o app --static").says(1, "a static executable cannot load plugins");
}

#[test]
fn a_wrong_manifest_is_an_error_with_a_place() {
    let manifest = "[libraries.x]\nboxes = [\"XBox\"]\n[libraries.x.XBox]\ntype_id = \"7\"\n";
    let sandbox = Sandbox::new(&[("hako.toml", manifest), ("main.hako", "new XBox()")]);
    let run = sandbox.hako("run main.hako");
    run.says(1, "`type_id` must be a number");
    run.says(1, "hako.toml:4:11");

    sandbox.write("hako.toml", "[libraries.x]\nboxes = [XBox]\n");
    sandbox.hako("run main.hako").says(1, "hako.toml:2:10");
    sandbox.write("main.hako", "print(1)");
    assert_eq!(sandbox.hako("run main.hako").quiet_success(), "1\n");

    sandbox.write("hako.toml", "[modules.workspace]\nmembers = [\"absent.toml\"]\n");
    sandbox.write("main.hako", "if false { new XBox() }\nprint(1)");
    assert_eq!(sandbox.hako("run main.hako").quiet_success(), "1\n");
}

#[test]
fn a_box_without_a_type_id_can_give_another() {
    let sandbox = with_probe();
    sandbox.write("hako.toml", sandbox.read("hako.toml").replace("type_id = 70", ""));
    sandbox.write(
        "main.hako",
        "local probe = new ProbeBox()\nprint([probe.child().type_name(), probe.self() == probe])",
    );
    assert_eq!(sandbox.hako("run main.hako").stdout, "[ChildBox, true]\n");
}

#[test]
fn the_example_in_c_and_rust_works() {
    let sandbox = copy_of("apps/examples/plugin");
    compile_c(&sandbox, "apps/examples/plugin/tally.c", "libtally.so");
    let mut rustc = Command::new("rustc");
    rustc
        .args(["--edition", "2024", "--crate-type", "cdylib", "-D", "warnings"])
        .arg(sandbox.path("shout.rs"));
    Finished::of(rustc.arg("--out-dir").arg(sandbox.path(".")), b"").quiet_success();
    assert_eq!(everywhere(&sandbox, "main.hako").quiet_success(), "THE TOTAL IS 42\n");
    assert_eq!(sandbox.hako("check --deny-warnings main.hako").status, Some(0));
}
