//! Finds the values that the MIR needs. A parameter that nothing reads gets no PHI, which is how an unread
//! carrier is dropped, and its constant goes with it.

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

/// What a read of a value goes on to read.
#[derive(Clone, Copy)]
enum Source {
    Nothing,
    Host(JoinValue),
    Exit(JoinValue),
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
        reads.extend(inst.result.filter(|_| !matches!(inst.op, Op::Const(_))));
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
                reads.extend(
                    callers.of(module, callee).map(|call| call.args.of(&module.values)[column as usize]),
                );
                // The host value of its binding stands for it, and only that leads here.
                if module.continuations[callee].kind == ContKind::Exit {
                    usage[value] = Usage::Dropped;
                }
            }
        }
    }
    usage
}
