//! Generated programs as built executables. `hako-difftest` runs many more on the other back ends.

use hako_difftest::{Outside, compare, compare_pack, generate, generate_pack};
use hako_driver::with_large_stack;
use rayon::prelude::*;

use crate::support::has_llvm;

fn executables() -> Outside {
    let mut codegen = vec!["cranelift".to_owned()];
    if has_llvm() {
        codegen.push("llvm".to_owned());
    }
    Outside { build_with: Some(env!("CARGO_BIN_EXE_hako").into()), codegen, ..Outside::default() }
}

#[test]
fn executables_agree_with_the_evaluator() {
    let outside = executables();
    (0..16).into_par_iter().for_each(|seed| {
        let verdict = with_large_stack(|| compare(&generate(seed), &outside));
        assert!(verdict.is_ok(), "seed {seed}: {verdict:?}");
    });
}

#[test]
fn executables_of_many_loops_agree_with_the_evaluator() {
    let outside = executables();
    (0..2).into_par_iter().for_each(|seed| {
        let verdict = with_large_stack(|| compare_pack(&generate_pack(seed), &outside));
        assert!(verdict.is_ok(), "pack {seed}: {verdict:?}");
    });
}
