//! Rare calls that leave every register as it was.
//!
//! Cranelift keeps a value in memory if any call can overwrite its register, however seldom that call runs.
//! So one slow path would slow down its whole loop. Such calls go through a stub that saves all registers.
//! The stub's convention has no results, so everything passes through words in the caller's frame.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, MemFlagsData, Signature};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use hako_base::IdVec;
use hako_lir::{Function, Label};

/// No helper takes more words. All are in registers, so passing too many does no harm.
const ARGUMENTS: usize = 6;
/// The helper's address and its arguments. The results replace the first two.
pub(crate) const FRAME_WORDS: usize = 1 + ARGUMENTS;

pub(crate) fn offset(word: usize) -> i32 {
    (word * size_of::<u64>()) as i32
}

/// The stub takes the address of the words.
pub(crate) fn signature() -> Signature {
    Signature { params: vec![AbiParam::new(I64)], returns: Vec::new(), call_conv: CallConv::PreserveAll }
}

/// `into` must be empty.
pub(crate) fn emit_stub(isa: &dyn TargetIsa, into: &mut ir::Function, reused: &mut FunctionBuilderContext) {
    into.signature = signature();
    let mut builder = FunctionBuilder::new(into, reused);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    builder.seal_block(entry);

    let (frame, flags) = (builder.block_params(entry)[0], MemFlagsData::trusted());
    let [helper, args @ ..]: [_; FRAME_WORDS] =
        std::array::from_fn(|word| builder.ins().load(I64, flags, frame, offset(word)));
    let signature = builder.import_signature(crate::emit::signature(isa, ARGUMENTS));
    let call = builder.ins().call_indirect(signature, helper, &args);
    for (word, result) in builder.inst_results(call).to_vec().into_iter().enumerate() {
        builder.ins().store(flags, result, frame, offset(word));
    }
    builder.ins().return_(&[]);
    builder.finalize(isa.frontend_config());
}

/// The blocks whose calls should go through the stub: the cold ones that lead back to hot code. Where control
/// never returns to hot code, no register is worth saving.
pub(crate) fn detours(lir: &Function) -> IdVec<Label, bool> {
    let mut cold_sources = IdVec::filled(Vec::new(), lir.blocks.len());
    for (label, block) in lir.blocks.iter().filter(|(_, block)| block.is_cold) {
        block.exit.targets().into_iter().for_each(|to| cold_sources[to].push(label));
    }
    let mut is_detour = IdVec::filled(false, lir.blocks.len());
    let mut pending: Vec<Label> = lir.blocks.ids().filter(|&label| !lir.blocks[label].is_cold).collect();
    while let Some(label) = pending.pop() {
        for &source in &cold_sources[label] {
            if !std::mem::replace(&mut is_detour[source], true) {
                pending.push(source);
            }
        }
    }
    is_detour
}
