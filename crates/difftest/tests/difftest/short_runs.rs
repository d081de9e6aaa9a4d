//! The first seeds of each target.

use std::process::Command;

/// Most inputs must go through the whole check, or a broken generator could pass.
fn run(target: &str, count: u32, least_percent_in_full: u32) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_difftest"));
    let ended = command.args([target, "--no-shrink", "--count", &count.to_string()]).output().unwrap();
    let output = String::from_utf8_lossy(&ended.stdout);
    assert!(ended.status.success(), "{output}\nTo shrink it: difftest {target} --first SEED --count 1");

    let totals = output.lines().last().unwrap().split(' ').filter_map(|word| word.parse().ok());
    let [checked, _seconds, _faults, in_part] = totals.collect::<Vec<u32>>()[..] else { panic!("{output}") };
    assert_eq!(checked, count);
    assert!((checked - in_part) * 100 >= checked * least_percent_in_full, "{output}");
}

#[test]
fn programs() {
    run("programs", 200, 97);
}

#[test]
fn loops() {
    run("loops", 200, 97);
}

#[test]
fn parser() {
    run("parser", 3_000, 100);
}

#[test]
fn compiler() {
    run("compiler", 250, 25);
}

#[test]
fn manifests() {
    run("manifests", 1_000, 40);
}
