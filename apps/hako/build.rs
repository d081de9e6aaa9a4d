//! Links `hako` at a fixed address on Linux. Relocating its tables would take a fifth of a short run.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target_is = |key: &str, value: &str| std::env::var(key).is_ok_and(|actual| actual == value);
    if target_is("CARGO_CFG_TARGET_OS", "linux") && target_is("CARGO_CFG_TARGET_ENV", "gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
