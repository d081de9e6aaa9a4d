//! Compiles `hako-start` into the one object file that every executable is linked with.
//!
//! Stable Cargo cannot hand a crate the static library of another, so this runs a second Cargo.

mod glibc;
mod sections;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// All that an executable can refer to. Each has the first.
const ROOTS: [&str; 7] = [
    "main",
    "hako_part_interpreter",
    "hako_part_dates",
    "hako_part_files",
    "hako_part_json",
    "hako_part_regex",
    "hako_part_toml",
];

/// Unless the tables for unwinding are one section, they keep all code alive, and unless they are kept, they go with
/// the dead code. The standard library comes with its code a second time, as bitcode.
const SECTIONS: &str = "SECTIONS { .eh_frame : { KEEP(*(.eh_frame)) } /DISCARD/ : { *(.llvmbc .llvmcmd) } }";

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(packs_relocations)");
    if glibc::reads_packed_relocations() {
        println!("cargo::rustc-cfg=packs_relocations");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").ok_or("Cargo names no OUT_DIR")?);
    let object = out.join("start.o");
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Ok(fs::write(object, [])?);
    }
    let library = static_library(&out, env::var("PROFILE")? == "release")?;
    let script = out.join("sections.ld");
    fs::write(&script, SECTIONS)?;
    let [whole, part] = ["whole.o", "part.o"].map(|name| out.join(name));
    let mut code = link(&library, &ROOTS, &script, &whole)?;
    let reached = ROOTS.iter().map(|&root| sections::names(&link(&whole, &[root], &script, &part)?));
    sections::group(&mut code, &reached.collect::<Result<Vec<_>>>()?)?;
    fs::write(&whole, code)?;
    link(&whole, &ROOTS, &script, &object)?;
    Ok([whole, part].iter().try_for_each(fs::remove_file)?)
}

/// Makes one object file of what the roots reach, and gives its contents.
fn link(input: &Path, roots: &[&str], script: &Path, output: &Path) -> Result<Vec<u8>> {
    let mut linker = Command::new(env::var_os("RUSTC_LINKER").unwrap_or("cc".into()));
    linker.arg("-T").arg(script);
    linker.args([
        "-r",
        "-nostdlib",
        "-Wl,--gc-sections,--strip-debug,--discard-locals,--force-group-allocation",
    ]);
    linker.args(roots.iter().map(|root| format!("-Wl,--require-defined={root}")));
    run(linker.arg(input).arg("-o").arg(output))?;
    Ok(fs::read(output)?)
}

fn static_library(out: &Path, is_release: bool) -> Result<PathBuf> {
    let target = env::var("TARGET")?;
    let workspace = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..").canonicalize()?;
    // Clippy and each choice of features have an OUT_DIR of their own, and all share this one beside them.
    let directory = out.ancestors().nth(2).ok_or("OUT_DIR lies in no target directory")?.join("hako-start");

    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.current_dir(&workspace).args([
        "rustc",
        "--package=hako-start",
        "--crate-type=staticlib",
        "--target",
        &target,
    ]);
    cargo.arg("--target-dir").arg(&directory).env("CARGO_BUILD_BUILD_DIR", &directory);
    // Optimising the libraries a second time would take longer than it saves the tests.
    cargo.arg(if is_release { "--release" } else { "--config=profile.dev.package.'*'.opt-level=0" });
    cargo.args(env::var_os("CARGO_FEATURE_UNPOOLED").map(|_| "--features=unpooled"));
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env("CARGO_PROFILE_DEV_DEBUG", "false");
    // A panic's message names its source file, and an executable must hold no path of this machine.
    let cargo_home =
        env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let remapped = cargo_home.map(|home| format!("--remap-path-prefix={}=cargo", home.display()));
    let own_flags = env::var("CARGO_ENCODED_RUSTFLAGS").ok().filter(|flags| !flags.is_empty());
    cargo.env("CARGO_ENCODED_RUSTFLAGS", Vec::from_iter(own_flags.into_iter().chain(remapped)).join("\x1f"));
    run(&mut cargo)?;

    let library =
        directory.join(target).join(if is_release { "release" } else { "debug" }).join("libhako_start.a");
    for source in sources(&library)?
        .iter()
        .map(PathBuf::from)
        .chain(["Cargo.toml", "Cargo.lock"].map(|name| workspace.join(name)))
    {
        println!("cargo::rerun-if-changed={}", source.display());
    }
    Ok(library)
}

/// The files that Cargo lists in its rule for the library. A backslash protects a space in a name.
fn sources(library: &Path) -> Result<Vec<String>> {
    let rule = fs::read_to_string(library.with_extension("d"))?.replace("\\ ", "\0");
    Ok(rule.split_whitespace().skip(1).map(|name| name.replace('\0', " ")).collect())
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.status().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} failed ({status})").into()) }
}
