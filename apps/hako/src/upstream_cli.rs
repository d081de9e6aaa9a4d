//! Upstream's command line, `hakorune [FLAGS] FILE [-- ARGS]`, so that `HAKORUNE_BIN=hako` works in its users'
//! scripts. It is translated to one of our own commands.

use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use crate::cli::Cli;

/// The flags with which upstream tests its own compiler, in its own formats.
const UNSUPPORTED: [&str; 10] = [
    "--mir-json-file",
    "--json-file",
    "--emit-mir-json",
    "--emit-mir-json-minimal",
    "--emit-ast-json",
    "--emit-program-json",
    "--emit-program-json-v0",
    "--dump-ast",
    "--dump-expanded-ast-json",
    "--ny-parser-pipe",
];

/// The command line of upstream's `hakorune`. See `hako --help` for hako's own commands.
#[derive(Parser)]
#[command(name = "hako", args_override_self = true)]
struct UpstreamCli {
    /// Changes nothing, since a program means the same on every engine
    #[arg(long, value_parser = ["vm", "mir", "llvm"])]
    backend: Option<String>,
    /// Changes nothing
    #[arg(long, aliases = ["no-optimize", "stage3", "using"])]
    dev: bool,
    /// Changes nothing
    #[arg(long, value_name = "ROUNDS")]
    debug_fuel: Option<String>,
    /// Print the MIR, and do not run the program
    #[arg(long, conflicts_with = "emit_exe")]
    dump_mir: bool,
    /// Compile and check every invariant, and do not run the program
    #[arg(long)]
    verify: bool,
    /// Make an executable, and do not run the program
    #[arg(long, value_name = "OUT")]
    emit_exe: Option<OsString>,
    #[arg(long, hide = true)]
    stats: bool,
    file: OsString,
    /// Passed to the program's `main`
    #[arg(last = true)]
    args: Vec<OsString>,
}

/// Gives `args` in the form of our own commands. They stay as they are unless they start with a flag that none
/// of those commands follows.
pub(crate) fn translate(args: Vec<OsString>) -> Result<Vec<OsString>, clap::Error> {
    if !is_upstreams(&args) {
        return Ok(args);
    }
    let mut flags =
        args.iter().take_while(|arg| *arg != "--").filter_map(|arg| arg.to_str()?.split('=').next());
    if let Some(flag) = flags.find(|flag| UNSUPPORTED.contains(flag)) {
        let message = format!(
            "`{flag}` works on the formats of upstream's own compiler, which hako does not have; see `hako dump --help`"
        );
        return Err(UpstreamCli::command().error(ErrorKind::UnknownArgument, message));
    }

    let upstream = UpstreamCli::try_parse_from(&args)?;
    let runs = upstream.emit_exe.is_none() && !upstream.dump_mir && !upstream.verify;
    let mut ours = vec![args[0].clone()];
    match upstream.emit_exe {
        Some(output) => ours.extend(["build".into(), "-o".into(), output]),
        None if upstream.dump_mir => ours.extend(["dump".into(), "merged-mir".into()]),
        None if upstream.verify => ours.push("compile".into()),
        None => ours.push("run".into()),
    }
    ours.extend(upstream.verify.then(|| "--verify".into()));
    ours.extend(upstream.stats.then(|| "--stats".into()));
    ours.push(upstream.file);
    if runs {
        ours.push("--".into());
        ours.extend(upstream.args);
    }
    Ok(ours)
}

fn is_upstreams(args: &[OsString]) -> bool {
    let is_flag = |arg: &OsString| arg.as_encoded_bytes().starts_with(b"--");
    if !args.get(1).is_some_and(is_flag) {
        return false;
    }
    // These two may also stand before one of our commands.
    let first = args[1..].iter().find(|arg| *arg != "--stats" && *arg != "--verify");
    first.is_some_and(|first| {
        let asks_about_hako = ["--help", "-h", "help", "--version", "-V"].iter().any(|word| first == word);
        !asks_about_hako && Cli::command().find_subcommand(first).is_none()
    })
}
