//! For build scripts: what this machine's C library can do.

use std::env;
use std::process::Command;

/// Whether an executable for this machine may have its list of pointers packed. One that loads at a random address
/// adjusts each of them at each start, and the packed list is a small fraction of the usual one.
pub(crate) fn reads_packed_relocations() -> bool {
    const OLDEST: (u32, u32) = (2, 36);
    let is_for_this_machine = env::var("HOST") == env::var("TARGET");
    is_for_this_machine && is_used() && version().is_some_and(|version| version >= OLDEST)
}

pub(crate) fn is_used() -> bool {
    env::var("TARGET").is_ok_and(|target| target.ends_with("linux-gnu"))
}

fn version() -> Option<(u32, u32)> {
    let output = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    let banner = String::from_utf8(output.stdout).ok()?;
    let mut numbers = banner.trim().strip_prefix("glibc ")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}
