//! Finds the values that the MIR needs, by following reads backwards from the instructions and terminators.
//!
//! A parameter that nothing reads gets no PHI. That is how a carrier that no later round reads is dropped,
//! together with the constant that it started from.

use hako_base::{IdVec, Op};

use super::Callers;
use crate::{ContId, ContKind, Fragment, JoinValue};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    /// It gets no value in the MIR.
    Dropped,
    Kept,
    /// A loop's name for an earlier value of its host.
    SameAs(JoinValue),
}

/// Where a value comes from, and so what else is needed if it is.
#[derive(Clone, Copy)]
enum Source {
    /// An input of the routine, or an instruction, whose operands count as read anyway.
    Nothing,
    /// It is a loop's name for this value of the host.
    Host(JoinValue),
    /// It is the host's name for this parameter of a `k_exit`.
    Exit(JoinValue),
    /// It is this continuation's parameter with this index.
    Param(ContId, u32),
}

pub(super) fn collect_values(fragment: &Fragment, callers: &Callers) -> IdVec<JoinValue, Usage> {
    let module = &fragment.module;
    let mut sources = IdVec::filled(Source::Nothing, module.value_count as usize);
    let mut reads: Vec<JoinValue> = Vec::with_capacity(module.values.len() + module.insts.len() + 8);
    reads.extend(module.inputs());
    for (id, continuation) in module.continuations.iter() {
        for (column, &param) in module.params_of(id).iter().enumerate() {
            sources[param] = Source::Param(id, column as u32);
        }
        reads.extend(continuation.terminator.operand());
    }
    for inst in &module.insts {
        reads.extend_from_slice(inst.operands.of(&module.values));
        // A constant is dropped if nothing reads it. Any other instruction stays, and keeps its result.
        if let Some(result) = inst.result
            && !matches!(inst.op, Op::Const(_))
        {
            reads.push(result);
        }
    }
    for boundary in &fragment.boundaries {
        for binding in boundary.entry_bindings() {
            sources[binding.join_value] = Source::Host(binding.host_value);
        }
        for binding in &boundary.exit_bindings {
            sources[binding.host_value] = Source::Exit(binding.exit_value);
        }
    }

    let mut usage = IdVec::filled(Usage::Dropped, sources.len());
    while let Some(value) = reads.pop() {
        if usage[value] != Usage::Dropped {
            continue;
        }
        usage[value] = Usage::Kept;
        match sources[value] {
            Source::Nothing => {}
            Source::Host(host_value) => {
                usage[value] = Usage::SameAs(host_value);
                reads.push(host_value);
            }
            Source::Exit(exit_value) => reads.push(exit_value),
            Source::Param(callee, column) => {
                for call in callers.of(module, callee) {
                    reads.push(call.args.of(&module.values)[column as usize]);
                }
                // A parameter of `k_exit` needs no MIR value, because the exit PHI defines the host's name
                // for it. That name is also its only reader, so marking it dropped cannot bring us here
                // again.
                if module.continuations[callee].kind == ContKind::Exit {
                    usage[value] = Usage::Dropped;
                }
            }
        }
    }
    usage
}
