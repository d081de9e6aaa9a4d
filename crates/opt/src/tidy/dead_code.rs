//! Drops instructions whose results nothing needs.
//!
//! A variable is needed if a store, a call with effects or a block's exit reads it, or if a needed variable
//! is computed from it. So a counter that only feeds itself is dropped too.

use hako_base::IdVec;
use hako_lir::{Function, Inst, Operand, Var};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) fn drop_dead_code(function: &mut Function) {
    let is_needed = needed_variables(function);
    for block in function.blocks.values_mut() {
        block.insts.retain(|inst| !inst.is_pure() || inst.results().any(|result| is_needed[result]));
        for inst in &mut block.insts {
            if let Inst::Call { results, .. } = inst {
                *results = results.map(|result| result.filter(|&var| is_needed[var]));
            }
        }
    }
}

fn needed_variables(function: &Function) -> IdVec<Var, bool> {
    let mut is_needed = IdVec::filled(false, function.vars.len());
    // From the back, most readers come before what they read. Any other instruction waits here for its result to
    // be needed.
    let mut waiting: FxHashMap<Var, SmallVec<[&Inst; 1]>> = FxHashMap::default();
    let mut pending = Vec::new();
    for block in function.blocks.values().rev() {
        pending.extend(block.exit.operands().filter_map(Operand::as_var));
        for inst in block.insts.iter().rev() {
            mark(&mut pending, &mut is_needed, &mut waiting);
            if !inst.is_pure() || inst.results().any(|result| is_needed[result]) {
                pending.extend(inst.operands().filter_map(Operand::as_var));
            } else {
                inst.results().for_each(|result| waiting.entry(result).or_default().push(inst));
            }
        }
    }
    mark(&mut pending, &mut is_needed, &mut waiting);
    is_needed
}

/// Marks the pending variables as needed, and all that the waiting instructions compute them from.
fn mark(
    pending: &mut Vec<Var>,
    is_needed: &mut IdVec<Var, bool>,
    waiting: &mut FxHashMap<Var, SmallVec<[&Inst; 1]>>,
) {
    while let Some(var) = pending.pop() {
        if !std::mem::replace(&mut is_needed[var], true) {
            for inst in waiting.remove(&var).unwrap_or_default() {
                pending.extend(inst.operands().filter_map(Operand::as_var));
            }
        }
    }
}
