//! Compares `hako` with Node and LuaJIT on the programs in `test_data/bench`, by CPU time.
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
    #[arg(default_value = "standard", value_parser = ["standard", "more", "held_out", "features"])]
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
    let mut sizes = read_sizes(&set);
    sizes.retain(|(name, _)| options.names.is_empty() || options.names.contains(name));
    assert!(!sizes.is_empty(), "`{}` has none of those names", options.set);

    let scratch = tempfile::tempdir().expect("a temporary directory");
    std::env::set_current_dir(&scratch).expect("it has just been made");
    let executable = scratch.path().join("program");
    if options.set == "features" {
        compare_features(&set, &sizes, &executable, options.rounds);
    } else {
        compare_programs(&set, &sizes, &executable, options.rounds);
    }
}

/// The columns `name` and `full_n`.
fn read_sizes(set: &Path) -> Vec<(String, u64)> {
    let table = fs::read_to_string(set.join("sizes.tsv")).expect("each set lists its sizes");
    let mut rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let header = rows.next().unwrap_or_default();
    let column = header.iter().position(|&title| title == "full_n").expect("a column `full_n`");
    rows.map(|row| (row[0].to_owned(), row[column].parse().expect("a size"))).collect()
}

/// Builds the program, and gives the runners for the VM, `auto`, the executable and the `main.js` beside it.
fn runners(source: &Path, executable: &Path) -> Vec<Runner> {
    let built =
        Command::new(HAKO).args(["build", "--no-cache"]).arg(source).arg("-o").arg(executable).status();
    assert!(built.is_ok_and(|status| status.success()), "cannot build {}", source.display());
    let run = |backend: &str| {
        let words = [HAKO, "run", "--backend", backend].map(PathBuf::from);
        Runner(words.into_iter().chain([source.into(), "--".into()]).collect())
    };
    let node = Runner(vec!["node".into(), source.with_file_name("main.js")]);
    vec![run("vm"), run("auto"), Runner(vec![executable.into()]), node]
}

fn compare_features(set: &Path, sizes: &[(String, u64)], executable: &Path, rounds: u32) {
    let shared = runners(&set.join("main.hako"), executable);
    println!("Times as multiples of Node's. Growth is that of `auto`, from a tenth of the size.");
    print_header(&["vm", "auto", "built", "node s", "growth"]);
    let mut rows = Vec::new();
    for (name, size) in sizes {
        let own_source = set.join(name).with_extension("hako");
        let own = own_source.exists().then(|| runners(&own_source, &executable.with_file_name(name)));
        let runners = own.as_ref().unwrap_or(&shared);
        let [small, full] = [size / 10, *size].map(|size| race(runners, &[name, &size.to_string()], rounds));
        let row = vec![full[0] / full[3], full[1] / full[3], full[2] / full[3], full[3], full[1] / small[1]];
        print_row(name, &row);
        rows.push(row);
    }
    print_means(&rows);
}

fn compare_programs(set: &Path, sizes: &[(String, u64)], executable: &Path, rounds: u32) {
    println!("Times as multiples of the faster of Node and LuaJIT.");
    print_header(&["vm", "auto", "built", "node s", "luajit s"]);
    let mut rows = Vec::new();
    for (name, size) in sizes {
        let mut runners = runners(&set.join(name).join("main.hako"), executable);
        runners.push(Runner(vec!["luajit".into(), set.join(name).join("main.lua")]));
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
