//! Generated programs as built executables. `hako-difftest` runs many more on the other back ends.

use hako_difftest::{Outside, compare, generate};
use hako_driver::with_large_stack;
use rayon::prelude::*;

use crate::support::has_llvm;

#[test]
fn executables_agree_with_the_evaluator() {
    let mut codegen = vec!["cranelift".to_owned()];
    if has_llvm() {
        codegen.push("llvm".to_owned());
    }
    let outside =
        Outside { build_with: Some(env!("CARGO_BIN_EXE_hako").into()), codegen, ..Outside::default() };
    (0..16).into_par_iter().for_each(|seed| {
        let verdict = with_large_stack(|| compare(&generate(seed), &outside));
        assert!(verdict.is_ok(), "seed {seed}: {verdict:?}");
    });
}
