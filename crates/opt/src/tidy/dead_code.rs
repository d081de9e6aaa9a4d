//! Drops instructions whose results nothing needs.
//!
//! A variable is needed if a store, a call with effects or a block's exit reads it, or if a needed variable
//! is computed from it. So a counter that only feeds itself is dropped too.

use hako_base::IdVec;
use hako_lir::{Function, Inst, Var};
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

/// This changes nothing. The function is `&mut` because the IR lists its operands only so.
fn needed_variables(function: &mut Function) -> IdVec<Var, bool> {
    let mut computed_from: IdVec<Var, Vec<Var>> = IdVec::filled(Vec::new(), function.vars.len());
    let mut pending = Vec::new();
    for block in function.blocks.values_mut() {
        for inst in &mut block.insts {
            let reads: SmallVec<[Var; 4]> =
                inst.operands_mut().into_iter().filter_map(|operand| operand.as_var()).collect();
            if inst.is_pure() {
                for result in inst.results() {
                    computed_from[result].extend(&reads);
                }
            } else {
                pending.extend(reads);
            }
        }
        pending.extend(block.exit.operands_mut().into_iter().filter_map(|operand| operand.as_var()));
    }

    let mut is_needed = IdVec::filled(false, function.vars.len());
    while let Some(var) = pending.pop() {
        if !is_needed[var] {
            is_needed[var] = true;
            pending.append(&mut computed_from[var]);
        }
    }
    is_needed
}
