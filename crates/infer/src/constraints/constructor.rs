//! What a constructor does with `me`, and in which order. From that, inference finds the fields that are
//! always assigned before anything can read them.

use hako_base::{BoxDecl, FunctionKey, FunctionKind, IdVec, ItemRef, Op, Tables, Text};
use hako_mir::{BlockId, Inst, Routine, Terminator, Value};

/// Whether this function may run while an instance is being made, and so find a field still null.
pub fn may_construct(key: &FunctionKey) -> bool {
    key.kind == FunctionKind::FieldInitialiser
        || (key.kind == FunctionKind::Method && BoxDecl::CONSTRUCTORS.contains(&key.name.as_str()))
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct ConstructorBlock {
    pub(crate) uses: Vec<UseOfMe>,
    /// Whether the last use is the block's last instruction, and so is not completed on an error edge.
    pub(crate) ends_with_use: bool,
    /// Its operand says whether that is `me`.
    pub(crate) terminator: Terminator<bool, BlockId>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum UseOfMe {
    SetField(Text),
    GetField(Text),
    CallParent {
        parent: ItemRef,
        name: Text,
        arguments: usize,
    },
    /// It goes somewhere that may read any field.
    Escapes,
}

pub(super) fn uses_of_me(routine: &Routine, tables: &Tables) -> IdVec<BlockId, ConstructorBlock> {
    let is_me = |value: Value| Some(value) == routine.receiver;
    let use_in = |inst: &Inst<Value>| {
        let operands = routine.operands_of(inst);
        let uses = operands.iter().filter(|&&operand| is_me(operand)).count();
        if uses == 0 || inst.op == Op::Release {
            return None;
        }
        let is_only_receiver = uses == 1 && is_me(operands[0]);
        Some(match inst.op {
            Op::SetField(name) if is_only_receiver => UseOfMe::SetField(tables[name].clone()),
            Op::GetField(name) if is_only_receiver => UseOfMe::GetField(tables[name].clone()),
            Op::CallParent(parent, name) if is_only_receiver => UseOfMe::CallParent {
                parent: tables[parent].clone(),
                name: tables[name].clone(),
                arguments: operands.len() - 1,
            },
            _ => UseOfMe::Escapes,
        })
    };

    let mut blocks = IdVec::with_capacity(routine.blocks.len());
    for (id, block) in routine.blocks.iter() {
        let mut uses = Vec::new();
        let mut phi_inputs = routine.phis_of(id).iter().flat_map(|phi| routine.inputs_of(phi));
        if phi_inputs.any(|&(_, input)| is_me(input)) {
            uses.push(UseOfMe::Escapes);
        }
        uses.extend(routine.insts_of(id).iter().filter_map(use_in));
        blocks.push(ConstructorBlock {
            uses,
            ends_with_use: routine.insts_of(id).last().and_then(use_in).is_some(),
            terminator: block.terminator.map(is_me, |target| target),
        });
    }
    blocks
}
