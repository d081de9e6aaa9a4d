//! The crates keep to the layers of `docs/architecture.md`.
//!
//! Only what a crate needs to build counts. Its tests may use any other crate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value as Json;

/// From the bottom up.
const LAYERS: [&str; 5] = ["base", "passes", "queries", "running", "tools"];

/// Tools that no crate builds on, and that the workspace's manifest therefore does not list.
const PROGRAMS: [&str; 2] = ["hako", "hako-difftest"];

static METADATA: LazyLock<Json> = LazyLock::new(|| {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--format-version=1", "--no-deps", "--offline"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
});

/// For each crate of the workspace, the crates and libraries that its manifest names.
static DEPENDENCIES: LazyLock<BTreeMap<String, Vec<String>>> = LazyLock::new(|| {
    let name_of = |entry: &Json| entry["name"].as_str().unwrap().to_owned();
    let mut graph = BTreeMap::new();
    for package in METADATA["packages"].as_array().unwrap() {
        let dependencies = package["dependencies"].as_array().unwrap();
        let needed_to_build = dependencies.iter().filter(|dependency| dependency["kind"] != "dev");
        graph.insert(name_of(package), needed_to_build.map(name_of).collect());
    }
    graph
});

/// Each crate's layer: the last `# Layer:` heading above its line in the workspace's manifest.
static LAYER_OF: LazyLock<BTreeMap<&str, &str>> = LazyLock::new(|| {
    let mut layers = BTreeMap::from(PROGRAMS.map(|program| (program, "tools")));
    let mut heading = None;
    for line in include_str!("../../../Cargo.toml").lines() {
        if line.is_empty() {
            heading = None;
        } else if let Some(layer) = line.strip_prefix("# Layer: ") {
            heading = Some(layer);
        } else if let (Some(layer), Some((name, _))) = (heading, line.split_once(" = ")) {
            layers.insert(name, layer);
        }
    }
    layers
});

/// How far up a crate stands, or `None` for a library.
fn height(name: &str) -> Option<usize> {
    let layer = LAYER_OF.get(name)?;
    LAYERS.iter().position(|known| known == layer)
}

fn crates_in(layer: &str) -> impl Iterator<Item = &'static str> {
    LAYER_OF.keys().copied().filter(move |name| LAYER_OF[name] == layer)
}

/// What a crate depends on, directly or through other crates of the workspace.
fn reached_from(name: &str) -> BTreeSet<&'static str> {
    let mut reached = BTreeSet::new();
    let mut pending: Vec<_> = DEPENDENCIES[name].iter().collect();
    while let Some(next) = pending.pop() {
        if reached.insert(next.as_str()) {
            pending.extend(DEPENDENCIES.get(next).into_iter().flatten());
        }
    }
    reached
}

fn assert_reaches_none(name: &str, forbidden: &[&str]) {
    let found: Vec<_> = reached_from(name).into_iter().filter(|other| forbidden.contains(other)).collect();
    assert!(found.is_empty(), "{name} must not depend on {found:?}");
}

#[test]
fn every_crate_is_in_a_layer() {
    let unplaced: Vec<_> = DEPENDENCIES.keys().filter(|name| height(name).is_none()).collect();
    assert!(unplaced.is_empty(), "list {unplaced:?} under a layer in the workspace's Cargo.toml");
}

#[test]
fn dependencies_point_down() {
    let mut upward = Vec::new();
    for (name, dependencies) in &*DEPENDENCIES {
        for dependency in dependencies.iter().filter(|dependency| height(dependency) > height(name)) {
            upward.push((name.as_str(), dependency.as_str()));
        }
    }
    assert!(upward.is_empty(), "{upward:?}");
}

#[test]
fn the_base_and_the_passes_know_no_salsa() {
    for name in crates_in("base").chain(crates_in("passes")) {
        assert_reaches_none(name, &["salsa"]);
    }
}

#[test]
fn names_are_resolved_without_any_ir() {
    assert_reaches_none("hako-hir", &["hako-joinir", "hako-mir", "hako-lir"]);
}

#[test]
fn back_ends_know_neither_syntax_nor_salsa() {
    // `hako-execute` is where the back ends meet the queries.
    for name in crates_in("running").filter(|&name| name != "hako-execute") {
        assert_reaches_none(name, &["hako-syntax", "salsa"]);
    }
}

#[test]
fn emitters_need_only_the_low_level_ir() {
    for emitter in ["hako-cranelift", "hako-llvm"] {
        let is_above_the_base = |name: &&str| height(name) > Some(0);
        let needed: Vec<_> = reached_from(emitter).into_iter().filter(is_above_the_base).collect();
        assert_eq!(needed, ["hako-abi", "hako-lir"], "{emitter}");
    }
}

#[test]
fn what_only_reads_a_program_needs_no_back_end() {
    let back_ends =
        ["hako-runtime", "hako-cranelift", "cranelift-codegen", "hako-llvm", "hako-vm", "hako-jit"];
    for name in ["hako-queries", "hako-project", "hako-explain", "hako-fmt", "hako-ide", "hako-lsp"] {
        assert_reaches_none(name, &back_ends);
    }
}

#[test]
fn an_executable_holds_no_compiler() {
    assert_reaches_none(
        "hako-start",
        &["hako-syntax", "hako-infer", "hako-opt", "hako-cranelift", "hako-llvm"],
    );
}

#[test]
fn all_but_seven_crates_forbid_unsafe_code() {
    assert!(include_str!("../../../Cargo.toml").contains("\nunsafe_code = \"forbid\"\n"));
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates");
    let mut exempt = BTreeSet::new();
    for name in DEPENDENCIES.keys().filter_map(|name| name.strip_prefix("hako-")) {
        let manifest = fs::read_to_string(crates.join(name).join("Cargo.toml")).unwrap();
        if !manifest.contains("[lints]\nworkspace = true\n") {
            exempt.insert(name);
        }
    }
    // The seventh is the command itself.
    assert_eq!(exempt, BTreeSet::from(["jit", "process", "runtime", "runtime-interface", "start", "vm"]));
}

/// The README's first command counts on it.
#[test]
fn a_plain_cargo_run_starts_hako() {
    let packages = METADATA["packages"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(packages.iter().filter_map(|package| package["default_run"].as_str())),
        ["hako"]
    );
}
