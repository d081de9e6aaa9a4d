//! Has the linker make an executable that starts quickly.
//!
//! `hako` loads at a random address, so each start has to adjust every pointer in its tables. The packed list
//! of those pointers is a small fraction of the usual one, which saves page faults in a short run. And the
//! unwinder is linked in, which leaves one shared library less to load.

use std::env;
use std::process::Command;

/// The first glibc whose loader reads packed relocations.
const OLDEST_GLIBC: (u32, u32) = (2, 36);

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_for_this_machine = env::var("HOST") == env::var("TARGET");
    let uses_glibc = env::var("TARGET").is_ok_and(|target| target.ends_with("linux-gnu"));
    if uses_glibc {
        println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
    }
    if is_for_this_machine && uses_glibc && glibc_version().is_some_and(|version| version >= OLDEST_GLIBC) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc_version() -> Option<(u32, u32)> {
    let output = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    let banner = String::from_utf8(output.stdout).ok()?;
    let mut numbers = banner.trim().strip_prefix("glibc ")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}
