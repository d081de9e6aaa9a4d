//! `difftest`: checks the inputs of many seeds, and shrinks those that show a fault.

mod supervise;
mod worker;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use hako_difftest::{Outside, Verdict, compare, compare_pack, fuzz, generate, generate_loop, generate_pack};

/// Checks the inputs of many seeds, and shrinks those that show a fault
#[derive(Parser)]
#[command(name = "difftest")]
struct Args {
    target: Target,
    /// The first seed
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// How many seeds to try; by default there is no end
    #[arg(long)]
    count: Option<u64>,
    /// Start no more seeds after this long
    #[arg(long)]
    seconds: Option<u64>,
    /// How many processes share the work; by default one for each core
    #[arg(long)]
    jobs: Option<usize>,
    /// Stop after this many faults
    #[arg(long, default_value_t = 1)]
    faults: u64,
    /// Show a faulty input as it is
    #[arg(long)]
    no_shrink: bool,
    /// Print the input of a seed
    #[arg(long, value_name = "SEED")]
    show: Option<u64>,
    /// Check this input alone
    #[arg(long)]
    file: Option<PathBuf>,
    /// Check this range of seeds in this process, with a line of output for each
    #[arg(long, value_delimiter = ',', value_name = "FIRST,END")]
    worker: Vec<u64>,
    #[command(flatten)]
    outside: Outside,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    /// Generated programs do the same everywhere, and leak nothing
    Programs,
    /// So do programs of one loop that the optimiser acts on
    Loops,
    /// The same, with 32 of them in each input and in each executable
    Packs,
    /// Any text parses to a tree that holds it
    Parser,
    /// Damaged programs get diagnostics, or pass through every phase
    Compiler,
    /// So do programs with damaged manifests
    Manifests,
}

impl Args {
    fn input(&self, seed: u64) -> String {
        match self.target {
            Target::Programs => generate(seed),
            Target::Loops => generate_loop(seed),
            Target::Packs => generate_pack(seed),
            Target::Parser => fuzz::parser_input(seed),
            Target::Compiler => fuzz::compiler_input(seed),
            Target::Manifests => fuzz::manifest_input(seed),
        }
    }

    fn check(&self, input: &str) -> Verdict {
        match self.target {
            Target::Programs | Target::Loops => compare(input, &self.outside),
            Target::Packs => compare_pack(input, &self.outside),
            Target::Parser => fuzz::check_parser(input),
            Target::Compiler => fuzz::check_compiler(input),
            Target::Manifests => fuzz::check_manifest(input),
        }
    }
}

fn main() -> io::Result<ExitCode> {
    let args = &Args::parse();
    let is_clean = if let Some(seed) = args.show {
        print!("{}", args.input(seed));
        true
    } else if let Some(file) = &args.file {
        worker::check_each(args, [std::fs::read_to_string(file)?].into_iter())
    } else if let [first, end] = args.worker[..] {
        worker::check_each(args, (first..end).map(|seed| args.input(seed)))
    } else {
        supervise::run(args)?
    };
    Ok(if is_clean { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
