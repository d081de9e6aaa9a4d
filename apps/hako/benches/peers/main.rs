//! Compares `hako` with Node, LuaJIT and CPython on the programs in `test_data/bench`, by CPU time.
//!
//! `cargo bench -p hako --bench peers -- SET [NAME…]`

mod race;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;

use crate::race::{Runner, race};

const HAKO: &str = env!("CARGO_BIN_EXE_hako");

#[derive(Parser)]
struct Options {
    #[arg(default_value = "standard", value_parser = ["standard", "more", "held_out", "features", "facts"])]
    set: String,
    /// Time only these programs or features
    names: Vec<String>,
    /// Keep the best of this many runs
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let options = Options::parse();
    let set = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test_data/bench").join(&options.set);
    let mut workloads = read_workloads(&set);
    workloads.retain(|workload| options.names.is_empty() || options.names.contains(&workload.name));
    assert!(!workloads.is_empty(), "`{}` has none of those names", options.set);

    let scratch = tempfile::tempdir().expect("a temporary directory");
    std::env::set_current_dir(&scratch).expect("it has just been made");
    let executable = scratch.path().join("program");
    match options.set.as_str() {
        "features" => compare_features(&set, &workloads, &executable, options.rounds),
        "facts" => compare_facts(&set, &workloads, &executable, options.rounds),
        _ => compare_programs(&set, &workloads, &executable, options.rounds),
    }
}

/// A row of a set's `sizes.tsv`.
struct Workload {
    name: String,
    size: u64,
    /// Where a feature has twins: `node`, `python` or both, with a space between. Node if the cell is empty.
    peers: String,
}

fn read_workloads(set: &Path) -> Vec<Workload> {
    let table = fs::read_to_string(set.join("sizes.tsv")).expect("each set lists its sizes");
    let mut rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let header = rows.next().unwrap_or_default();
    let column = |wanted: &str| header.iter().position(|&title| title == wanted);
    let (size, peers) = (column("full_n").expect("a column `full_n`"), column("peers"));
    rows.map(|row| Workload {
        name: row[0].to_owned(),
        size: row[size].parse().expect("a size"),
        peers: peers.and_then(|peers| row.get(peers).copied()).unwrap_or("node").to_owned(),
    })
    .collect()
}

/// Builds the program, and gives the runners for the VM, `auto` and the executable.
fn our_runners(source: &Path, executable: &Path) -> Vec<Runner> {
    let built =
        Command::new(HAKO).args(["build", "--no-cache"]).arg(source).arg("-o").arg(executable).status();
    assert!(built.is_ok_and(|status| status.success()), "cannot build {}", source.display());
    let run = |backend: &str| {
        let words = [HAKO, "run", "--backend", backend].map(PathBuf::from);
        Runner(words.into_iter().chain([source.into(), "--".into()]).collect())
    };
    vec![run("vm"), run("auto"), Runner(vec![executable.into()])]
}

/// Runs the twin that lies in `directory`.
fn peer_runner(peer: &str, directory: &Path) -> Runner {
    Runner(match peer {
        "node" => vec!["node".into(), directory.join("main.js")],
        // `-B` keeps compiled modules out of the source tree.
        // `-E` ignores variables such as `PYTHONUNBUFFERED`, which would slow it unfairly.
        "python" => vec!["python3".into(), "-BE".into(), directory.join("main.py")],
        "luajit" => vec!["luajit".into(), directory.join("main.lua")],
        _ => panic!("no peer is named `{peer}`"),
    })
}

fn compare_features(set: &Path, features: &[Workload], executable: &Path, rounds: u32) {
    let shared = our_runners(&set.join("main.hako"), executable);
    println!("Times as multiples of the fastest twin's. Growth is that of `auto`, from a tenth of the size.");
    print_header(&["vm", "auto", "built", "peer s", "growth"]);
    let mut rows = Vec::new();
    for Workload { name, size, peers } in features {
        let own_source = set.join(name).with_extension("hako");
        let mut runners = if own_source.exists() {
            our_runners(&own_source, &executable.with_file_name(name))
        } else {
            shared.clone()
        };
        runners.extend(peers.split(' ').map(|peer| peer_runner(peer, set)));
        let [small, full] = [size / 10, *size].map(|size| race(&runners, &[name, &size.to_string()], rounds));
        let peer = full[3..].iter().copied().fold(f64::INFINITY, f64::min);
        let row = vec![full[0] / peer, full[1] / peer, full[2] / peer, peer, full[1] / small[1]];
        print_row(name, &row);
        rows.push(row);
    }
    print_means(&rows);
}

fn compare_facts(set: &Path, facts: &[Workload], executable: &Path, rounds: u32) {
    println!("A loop's time without one of its facts, as a multiple of its time with it.");
    print_header(&["auto", "built"]);
    let versions = |runner: &Runner| {
        ["with", "without"].map(|version| Runner([&runner.0[..], &[version.into()]].concat()))
    };
    let runners: Vec<_> =
        our_runners(&set.join("main.hako"), executable)[1..].iter().flat_map(versions).collect();
    for Workload { name, size, .. } in facts {
        let times = race(&runners, &[name, &size.to_string()], rounds);
        print_row(name, &[times[1] / times[0], times[3] / times[2]]);
    }
}

fn compare_programs(set: &Path, programs: &[Workload], executable: &Path, rounds: u32) {
    println!("Times as multiples of the faster of Node and LuaJIT.");
    print_header(&["vm", "auto", "built", "node s", "luajit s"]);
    let mut rows = Vec::new();
    for Workload { name, size, .. } in programs {
        let directory = set.join(name);
        let mut runners = our_runners(&directory.join("main.hako"), executable);
        runners.extend(["node", "luajit"].map(|peer| peer_runner(peer, &directory)));
        let mut row = race(&runners, &[&size.to_string()], rounds);
        let best_peer = row[3].min(row[4]);
        row[..3].iter_mut().for_each(|time| *time /= best_peer);
        print_row(name, &row);
        rows.push(row);
    }
    print_means(&rows);
}

fn print_header(titles: &[&str]) {
    println!("{:16}{}", "", String::from_iter(titles.iter().map(|title| format!("{title:>10}"))));
}

fn print_row(name: &str, figures: &[f64]) {
    println!("{name:16}{}", String::from_iter(figures.iter().map(|figure| format!("{figure:10.2}"))));
}

fn print_means(rows: &[Vec<f64>]) {
    let mean =
        |column: usize| (rows.iter().map(|row| row[column].ln()).sum::<f64>() / rows.len() as f64).exp();
    print_row("geometric mean", &Vec::from_iter((0..rows[0].len()).map(mean)));
}
