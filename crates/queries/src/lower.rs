//! `join_frag` and `merged_mir`: the plain functions of `hako_joinir`, as queries.

use std::sync::Arc;

use hako_base::{Marking, Violation, blame};
use hako_hir::{Function, Traced, uses_weak};
use hako_joinir::{JoinFrag, emit_frag, merge, verify_frag, verify_plan};
use hako_mir::{Routine, split_huge_routines};

use crate::Db;
use crate::plan::join_plan;

/// The function as JoinIR: its plan, with values in place of variables and continuations in place of
/// structure.
#[salsa::tracked]
pub fn join_frag<'db>(db: &'db dyn Db, function: Function<'db>) -> JoinFrag {
    hako_hir::trace_query!("join_frag", db, function);
    let plan = &join_plan(db, function).core;
    verify(db, || verify_plan(plan));
    let frag = emit_frag(plan);
    verify(db, || verify_frag(&frag));
    frag
}

/// The function as MIR, which is what every back end starts from.
#[salsa::tracked]
pub fn merged_mir<'db>(db: &'db dyn Db, function: Function<'db>) -> Arc<hako_mir::Function> {
    hako_hir::trace_query!("merged_mir", db, function);
    blame(function.traced(db), || {
        #[cfg(debug_assertions)]
        fail_if_asked(db, function);
        let mut mir = merge(join_frag(db, function));
        let limit = db.options().split_above.unwrap_or(Routine::HUGE);
        let has_weak = || uses_weak(db, function.module(db).root(db));
        // Splitting serves machine code, which code with marks never becomes.
        if db.options().marking == Marking::None {
            split_huge_routines(&mut mir, limit, || function.reference(db), has_weak);
        }
        verify(db, || hako_mir::verify(&mir));
        Arc::new(mir)
    })
}

/// Runs a verifier, if that is switched on. A violation panics, and reaches the user as an internal error.
pub(crate) fn verify(db: &dyn Db, check: impl FnOnce() -> Result<(), Violation>) {
    if db.options().verify
        && let Err(violation) = check()
    {
        panic!("{violation}");
    }
}

/// Lets a test see an internal error: lowering fails for the function that `HAKO_FAULT` names.
#[cfg(debug_assertions)]
fn fail_if_asked(db: &dyn Db, function: Function<'_>) {
    static NAME: std::sync::LazyLock<Option<String>> =
        std::sync::LazyLock::new(|| std::env::var("HAKO_FAULT").ok());
    assert!(NAME.as_ref().is_none_or(|name| *name != function.key(db).to_string()), "`HAKO_FAULT` names it");
}
