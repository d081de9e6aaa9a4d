//! Has the linker make an executable that starts quickly: with its relocations packed, which saves page faults, and
//! with the unwinder linked in, which leaves one shared library less to load.

#[path = "../../crates/executable/glibc.rs"]
mod glibc;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if glibc::is_used() {
        println!("cargo::rustc-link-lib=static:-bundle,+whole-archive=gcc_eh");
    }
    if glibc::reads_packed_relocations() {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}
