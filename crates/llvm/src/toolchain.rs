//! The installed LLVM: `clang`, or `opt` and `llc`.

use std::process::{Command, Stdio};

use hako_lir::Cpu;

use crate::Pointers;

pub const OLDEST_VERSION: u32 = 14;

/// Distributions install `clang-19` and the like. Suffixes are tried from this one down.
const HIGHEST_SUFFIX: u32 = 30;

const OPAQUE_POINTERS_VERSION: u32 = 15;

#[derive(Clone, Debug)]
pub struct Toolchain {
    tools: Tools,
    version: u32,
    /// What the tools print for `--version`.
    banners: String,
}

#[derive(Clone, Debug)]
enum Tools {
    Clang(String),
    Separate { opt: String, llc: String },
}

impl Toolchain {
    /// Looks on the `PATH`, first for names such as `opt-19`, the highest number first, and then for plain ones.
    pub fn find() -> Option<Toolchain> {
        let suffixes = (OLDEST_VERSION..=HIGHEST_SUFFIX).rev().map(|version| format!("-{version}"));
        suffixes.chain([String::new()]).find_map(|suffix| {
            let [clang, opt, llc] = ["clang", "opt", "llc"].map(|tool| format!("{tool}{suffix}"));
            if let Some((version, opt_banner)) = usable_version(&opt)
                && let Some((llc_version, llc_banner)) = usable_version(&llc)
                && llc_version == version
            {
                let banners = opt_banner + &llc_banner;
                return Some(Toolchain { version, banners, tools: Tools::Separate { opt, llc } });
            }
            let (version, banners) = usable_version(&clang)?;
            Some(Toolchain { version, banners, tools: Tools::Clang(clang) })
        })
    }

    /// The commands, as they are found on the `PATH`, and what they say about their versions.
    pub fn identity(&self) -> (Vec<&str>, &str) {
        let names = match &self.tools {
            Tools::Clang(clang) => vec![clang.as_str()],
            Tools::Separate { opt, llc } => vec![opt.as_str(), llc],
        };
        (names, &self.banners)
    }

    pub fn pointers(&self) -> Pointers {
        if self.version < OPAQUE_POINTERS_VERSION { Pointers::Typed } else { Pointers::Opaque }
    }

    /// A pipeline that turns LLVM IR into a position-independent object. Each command reads its standard input and
    /// writes its standard output.
    pub fn commands(&self, cpu: Cpu) -> Vec<Command> {
        let is_clang_for_x86 = matches!(self.tools, Tools::Clang(_)) && cfg!(target_arch = "x86_64");
        let native = if is_clang_for_x86 { "-march=native" } else { "-mcpu=native" };
        let command = |tool: &str, flags: &[&str]| {
            let mut command = Command::new(tool);
            command.args(flags).args((cpu == Cpu::Native).then_some(native)).args(["-", "-o", "-"]);
            command
        };
        match &self.tools {
            Tools::Clang(clang) => {
                let flags = ["-O2", "-c", "-fPIC", "-ffp-contract=off", "-Wno-override-module", "-x", "ir"];
                vec![command(clang, &flags)]
            }
            Tools::Separate { opt, llc } => vec![
                command(opt, &["-passes=default<O2>"]),
                command(llc, &["-O2", "-filetype=obj", "-relocation-model=pic"]),
            ],
        }
    }
}

/// The tool's major version, and all that it says about its version.
fn usable_version(tool: &str) -> Option<(u32, String)> {
    let output = Command::new(tool).arg("--version").stdin(Stdio::null()).output().ok()?;
    let banner = String::from_utf8_lossy(&output.stdout).into_owned();
    let version = major_version(&banner).filter(|&version| version >= OLDEST_VERSION)?;
    Some((version, banner))
}

fn major_version(banner: &str) -> Option<u32> {
    let (_, version) = banner.split_once(" version ")?;
    let major = version.split(|character: char| !character.is_ascii_digit()).next()?;
    major.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::major_version;

    #[test]
    fn versions_are_read_from_banners() {
        assert_eq!(major_version("Debian LLVM version 14.0.6\n  Optimized build."), Some(14));
        assert_eq!(major_version("LLVM (http://llvm.org/):\n  LLVM version 22.0.0git\n"), Some(22));
        assert_eq!(major_version("Debian clang version 19.1.7 (3~deb12u1)"), Some(19));
        assert_eq!(major_version("usage: opt [file]"), None);
    }
}
