//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use hako_driver::dump::Phase;
use hako_driver::{Backend, Tiering};

const EXAMPLES: &str = "\
Examples:
  hako app.hako one two           run a program with two arguments
  hako check src                  report the errors and warnings of every file below src
  hako build app.hako -o app      make an executable
  hako dump merged-mir app.hako   see what the compiler made of it";

/// An incremental compiler for the Hakorune language.
#[derive(Parser)]
#[command(name = "hako", version, after_help = EXAMPLES, override_usage = "hako <COMMAND>\n       hako <FILE> [ARGS]...")]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) compile: CompileFlags,
}

#[derive(Args, Clone, Copy)]
pub(crate) struct CompileFlags {
    /// Print each query's executions and time to standard error
    #[arg(long, global = true)]
    pub(crate) stats: bool,
    /// Check every invariant of every phase
    #[arg(long, global = true)]
    pub(crate) verify: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Run a program
    Run(RunArgs),
    /// Report errors and warnings
    Check(CheckArgs),
    /// Lower every function of the programs and their imports to MIR
    Compile(CompileArgs),
    /// Make an executable that runs without hako
    Build(BuildArgs),
    /// Show the place and size of the cache that builds use, or clear it
    Cache(CacheArgs),
    /// Compile, and compile again at each save
    Watch(WatchArgs),
    /// Run the functions and static methods named `test_*`
    Test(TestArgs),
    /// Format source files in place
    Fmt(FmtArgs),
    /// Say how each loop, callback and recursion is compiled, and what keeps it slow
    Explain(ExplainArgs),
    /// Run a program, and say where its time goes
    Profile(ProfileArgs),
    /// Run code as it is typed
    Repl,
    /// Print one query's result
    Dump(DumpArgs),
    /// Print a script that completes hako's commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Serve a debugger over standard input and output, by the Debug Adapter Protocol
    Debug,
    /// Serve an editor over standard input and output
    Lsp {
        /// Changes nothing; many editors pass it
        #[arg(long)]
        stdio: bool,
        /// Changes nothing, since the server ends when the editor closes its input
        #[arg(long = "clientProcessId", value_name = "PID", hide = true)]
        client_process_id: Option<u32>,
    },
}

#[derive(Args)]
pub(crate) struct RunArgs {
    #[command(flatten)]
    pub(crate) backend: BackendFlag,
    /// Tell `perf` and `gdb` the names of the functions that are compiled during the run
    #[arg(long)]
    pub(crate) symbols: bool,
    pub(crate) file: PathBuf,
    /// Passed to the program's `main`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub(crate) args: Vec<String>,
}

#[derive(Args)]
pub(crate) struct BackendFlag {
    /// How to execute the program
    #[arg(long, value_enum, default_value_t = BackendName::Auto)]
    backend: BackendName,
    /// For testing `auto`: compile a function once it has run its own length this many times
    #[arg(long, hide = true, value_name = "RUNS")]
    compile_after: Option<u32>,
    /// For testing `auto`: as --compile-after, but on the compiler's thread
    #[arg(long, hide = true, value_name = "RUNS", conflicts_with = "compile_after")]
    compile_threaded_after: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum BackendName {
    /// Interpret, and meanwhile compile what runs long
    Auto,
    /// Only interpret
    Vm,
    /// Compile each function to machine code when it is first called, unless it is very long
    Jit,
}

impl BackendFlag {
    pub(crate) fn get(&self) -> Backend {
        match self.backend {
            BackendName::Auto => {
                let threaded = self.compile_threaded_after.map(Tiering::ThreadedAfter);
                Backend::Auto(self.compile_after.map(Tiering::After).or(threaded).unwrap_or(Tiering::Thrifty))
            }
            BackendName::Vm => Backend::Vm,
            BackendName::Jit => Backend::Jit,
        }
    }
}

#[derive(Args)]
pub(crate) struct CheckArgs {
    /// Entry files, or directories to take every .hako file from
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t = ReportFormat::Human)]
    pub(crate) format: ReportFormat,
    /// Fail if there is any warning
    #[arg(long)]
    pub(crate) deny_warnings: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum ReportFormat {
    Human,
    /// One object a line
    Json,
}

#[derive(Args)]
pub(crate) struct CompileArgs {
    /// Entry files, or directories to take every .hako file from
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Write the MIR to this file, or with `-` to standard output
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: Option<PathBuf>,
    /// The form of the MIR, text by default; without `-o` it goes to standard output
    #[arg(long, value_enum)]
    pub(crate) emit: Option<MirFormat>,
    /// Also write a rule for Make or Ninja that lists the files which were read
    #[arg(long, value_name = "FILE", requires = "output")]
    pub(crate) depfile: Option<PathBuf>,
    /// The build tool that will read the depfile
    #[arg(long, value_name = "TOOL", default_value = "make", requires = "depfile")]
    pub(crate) depfile_format: DepfileFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum DepfileFormat {
    Make,
    Ninja,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum MirFormat {
    Mir,
    MirJson,
}

#[derive(Args)]
pub(crate) struct BuildArgs {
    pub(crate) file: PathBuf,
    /// The file to make; for LLVM IR, `-` is standard output
    #[arg(short, long, value_name = "OUT")]
    pub(crate) output: PathBuf,
    #[arg(long, value_enum, default_value_t = Artefact::Exe)]
    pub(crate) emit: Artefact,
    /// The code generator; by default LLVM where it is installed, and otherwise Cranelift
    #[arg(long, value_enum)]
    pub(crate) codegen: Option<Codegen>,
    #[command(flatten)]
    pub(crate) portability: Portability,
    /// Neither read nor write the cache of machine code
    #[arg(long)]
    pub(crate) no_cache: bool,
    /// Also write a rule for Make or Ninja that lists the files which were read
    #[arg(long, value_name = "FILE")]
    pub(crate) depfile: Option<PathBuf>,
    /// The build tool that will read the depfile
    #[arg(long, value_name = "TOOL", default_value = "make", requires = "depfile")]
    pub(crate) depfile_format: DepfileFormat,
}

/// Where an executable has to run.
#[derive(Args, Clone, Copy)]
pub(crate) struct Portability {
    /// The processors that the machine code has to run on
    #[arg(long, value_enum, default_value_t = Cpu::Generic)]
    pub(crate) cpu: Cpu,
    /// Put the C library into the executable, so that it needs no other file
    #[arg(long = "static")]
    pub(crate) is_static: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Artefact {
    /// An executable
    Exe,
    /// The program's machine code, without the runtime
    Obj,
    /// The text that LLVM is given
    LlvmIr,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Codegen {
    /// Makes the fastest code; needs `clang`, or `opt` and `llc`
    Llvm,
    /// Built in, and builds sooner
    Cranelift,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Cpu {
    /// All of this architecture
    Generic,
    /// Those that have all the instructions of this machine's
    Native,
}

#[derive(Args)]
pub(crate) struct CacheArgs {
    #[command(subcommand)]
    pub(crate) action: Option<CacheAction>,
}

#[derive(Clone, Copy, Subcommand)]
pub(crate) enum CacheAction {
    /// Remove all that builds have kept
    Clear,
}

#[derive(Args)]
#[command(mut_group("Portability", |group| group.requires("build")))]
pub(crate) struct WatchArgs {
    /// An entry file, or a directory to take every .hako file from
    #[arg(default_value = ".")]
    pub(crate) path: PathBuf,
    /// Run the program after each compile
    #[arg(long, conflicts_with = "test")]
    pub(crate) run: bool,
    /// Run the tests after each compile
    #[arg(long)]
    pub(crate) test: bool,
    /// Only the tests whose names contain this
    #[arg(long, value_name = "TEXT", requires = "test")]
    pub(crate) filter: Option<String>,
    /// Make this executable after each compile
    #[arg(long, value_name = "OUT", conflicts_with_all = ["run", "test"])]
    pub(crate) build: Option<PathBuf>,
    /// The code generator; by default LLVM where it is installed, and otherwise Cranelift
    #[arg(long, value_enum, requires = "build", conflicts_with_all = ["run", "test"])]
    pub(crate) codegen: Option<Codegen>,
    /// Neither read nor write the cache of machine code
    #[arg(long, requires = "build", conflicts_with_all = ["run", "test"])]
    pub(crate) no_cache: bool,
    #[command(flatten)]
    pub(crate) portability: Portability,
    #[arg(long, value_enum, default_value_t = ReportFormat::Human)]
    pub(crate) format: ReportFormat,
    #[command(flatten)]
    pub(crate) backend: BackendFlag,
    /// Passed to the program's `main`
    #[arg(last = true, requires = "run")]
    pub(crate) args: Vec<String>,
}

#[derive(Args)]
pub(crate) struct TestArgs {
    /// An entry file, or a directory to take every .hako file from
    #[arg(default_value = ".")]
    pub(crate) path: PathBuf,
    /// Only the tests whose names contain this
    #[arg(long, value_name = "TEXT")]
    pub(crate) filter: Option<String>,
    /// Write which lines ran to this file as LCOV, and print a summary; the tests are then interpreted
    #[arg(long, value_name = "FILE", conflicts_with = "backend")]
    pub(crate) coverage: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) backend: BackendFlag,
}

#[derive(Args)]
pub(crate) struct FmtArgs {
    /// Files, directories to take every .hako file from, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Write nothing; show a diff, and fail if there is one
    #[arg(long)]
    pub(crate) check: bool,
}

#[derive(Args)]
pub(crate) struct ExplainArgs {
    pub(crate) file: PathBuf,
    /// Only this function: `Box.method` or `name`
    #[arg(long, value_name = "NAME")]
    pub(crate) function: Option<String>,
    /// Write a page that shows the source beside each phase, to this file or with `-` to standard output
    #[arg(long, value_name = "OUT")]
    pub(crate) html: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct ProfileArgs {
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) files: ProfileFiles,
    #[command(flatten)]
    pub(crate) backend: BackendFlag,
    /// Passed to the program's `main`
    #[arg(last = true)]
    pub(crate) args: Vec<String>,
}

#[derive(Args, Clone)]
pub(crate) struct ProfileFiles {
    /// Write folded stacks, which speedscope and flame graph tools open, to this file
    #[arg(long, value_name = "OUT")]
    pub(crate) folded: Option<PathBuf>,
    /// Write a page with a flame graph and each line's share to this file
    #[arg(long, value_name = "OUT")]
    pub(crate) html: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct DumpArgs {
    #[arg(value_parser = phase_parser())]
    pub(crate) phase: Phase,
    pub(crate) file: PathBuf,
    /// Only this function: `Box.method`, `name`, or a name as the dump shows it
    #[arg(long, value_name = "NAME")]
    pub(crate) function: Option<String>,
    #[arg(long, value_enum, default_value_t = DumpFormat::Text)]
    pub(crate) format: DumpFormat,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum DumpFormat {
    Text,
    Json,
    /// For Graphviz; only for phases that are graphs
    Dot,
}

fn phase_parser() -> impl TypedValueParser<Value = Phase> {
    PossibleValuesParser::new(Phase::ALL.iter().map(|phase| phase.name()))
        .try_map(|name| Phase::from_name(&name).ok_or("unknown phase"))
}

pub(crate) fn parse() -> Result<Cli, clap::Error> {
    let mut args: Vec<OsString> = std::env::args_os().collect();
    if args.get(1).is_some_and(|first| is_program(Path::new(first))) {
        // All that follows the file is the program's, whatever it looks like.
        let file = args.remove(1);
        if args.get(1).is_some_and(|next| next == "--") {
            args.remove(1);
        }
        args.splice(1..1, ["run".into(), file, "--".into()]);
    }
    Cli::try_parse_from(crate::upstream_cli::translate(args)?)
}

/// Whether `hako FIRST` means `hako run FIRST`. A mistyped command still gets clap's suggestion.
fn is_program(first: &Path) -> bool {
    first.extension().is_some_and(|ending| ending == "hako" || ending == "nyash")
        || (first.is_file() && Cli::command().find_subcommand(first).is_none())
}
