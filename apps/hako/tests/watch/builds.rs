//! `hako watch --build`

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use crate::support::{Scratch, Watch};

fn watch(scratch: &Scratch, args: &[&str]) -> Command {
    let mut command = scratch.hako(&["watch", "main.hako", "--build", "app"]);
    command.args(args).env("HAKO_CACHE_DIR", scratch.path("../cache"));
    command
}

const QUICK_JSON: [&str; 4] = ["--codegen", "cranelift", "--format", "json"];

fn printed(scratch: &Scratch) -> String {
    String::from_utf8(Command::new(scratch.path("app")).output().unwrap().stdout).unwrap()
}

#[test]
fn the_executable_follows_saves_and_equals_a_clean_build() {
    let library =
        |number: &str| format!("function answer() {{ return {number} }}\nfunction other() {{ print(0) }}");
    let main = "using \"lib.hako\"\nother()\nprint(answer())";
    let scratch = Scratch::with(&[("main.hako", main), ("lib.hako", &library("1"))]);
    let watch = Watch::of(&mut watch(&scratch, &QUICK_JSON));
    let first = watch.next();
    assert_eq!(first["build"]["output"], "app");
    assert_eq!(first["build"]["generated"], first["executed"]["optimised"]);
    assert_eq!(printed(&scratch), "0\n1\n");

    scratch.save("lib.hako", &library("typo"));
    let broken = watch.next();
    assert_eq!((&broken["errors"], broken.get("build")), (&1.into(), None));
    assert_eq!(printed(&scratch), "0\n1\n");

    scratch.save("lib.hako", &library("2"));
    assert_eq!(watch.next()["executed"]["optimised"], 2, "`answer`, and the code that it is inlined into");
    assert_eq!(printed(&scratch), "0\n2\n");
    let mut clean =
        scratch.hako(&["build", "main.hako", "--codegen", "cranelift", "--no-cache", "-o", "clean"]);
    assert!(clean.status().unwrap().success());
    assert!(fs::read(scratch.path("app")).unwrap() == fs::read(scratch.path("clean")).unwrap());

    scratch.save("lib.hako", &library("1"));
    assert_eq!(watch.next()["build"]["generated"], 0);
}

#[test]
fn an_executable_that_is_running_is_replaced_and_goes_on() {
    let scratch = Scratch::with(&[("main.hako", "print(\"old \" + env.console.readLine())")]);
    let watch = Watch::of(&mut watch(&scratch, &["--codegen", "cranelift"]));
    assert!(watch.until_line("[built app in ").ends_with(": generated 1 of 1 routine]"));
    let mut old =
        Command::new(scratch.path("app")).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();

    scratch.save("main.hako", "print(\"new\")");
    watch.until_line("[built app in ");
    assert_eq!(printed(&scratch), "new\n");
    writeln!(old.stdin.take().unwrap(), "run").unwrap();
    assert_eq!(old.wait_with_output().unwrap().stdout, b"old run\n");
}

#[test]
fn a_save_stops_a_build_and_its_tools() {
    // A C compiler whose linker hangs the first time, and after that is the real one.
    let script = r#"#!/bin/sh
case $1 in -print-prog-name=ld) echo "$0"; exit ;; --version) exec ld "$@" ;; -###) PATH=${PATH#*:} exec cc "$@" ;; esac
mkdir ../linking 2>/dev/null && exec sleep 600
exec ld "$@""#;
    let scratch = Scratch::with(&[("main.hako", "print(1)"), ("../script", script)]);
    let mut install = Command::new("install");
    assert!(
        install
            .args(["-D", "../script", "../tools/cc"])
            .current_dir(scratch.path(""))
            .status()
            .unwrap()
            .success()
    );
    let path = format!("{}:{}", scratch.path("../tools").display(), std::env::var("PATH").unwrap());
    let mut watch = Watch::of(watch(&scratch, &QUICK_JSON).env("PATH", path));
    while !scratch.path("../linking").exists() {
        assert!(watch.child.try_wait().unwrap().is_none(), "the watcher has ended");
        std::thread::sleep(std::time::Duration::from_millis(5));
    }

    scratch.save("main.hako", "print(2)");
    assert_eq!(watch.next()["build"]["interrupted"], true);
    assert_eq!(watch.next()["build"]["generated"], 1);
    assert_eq!(printed(&scratch), "2\n");
}

#[test]
fn a_build_that_fails_does_not_end_the_watch() {
    let scratch = Scratch::with(&[("main.hako", "print(1)"), ("app/in the way", "")]);
    let watch = Watch::of(&mut watch(&scratch, &QUICK_JSON));
    assert!(watch.next()["build"]["error"].as_str().unwrap().starts_with("cannot write app"));
    fs::remove_dir_all(scratch.path("app")).unwrap();
    scratch.save("main.hako", "print(2)");
    watch.next();
    assert_eq!(printed(&scratch), "2\n");
}
