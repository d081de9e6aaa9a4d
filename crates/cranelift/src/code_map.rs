//! Which part of the source each byte of a function's machine code comes from.
//!
//! Cranelift carries a number, its `SourceLoc`, from each of its instructions to the bytes made of that. Here the
//! number is an index into a list: of origins while Cranelift optimises, and then of origins and blocks.

use cranelift_codegen::ir::{self, SourceLoc};
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::{CodegenResult, CompiledCode, Context};
use cranelift_frontend::FunctionBuilder;
use hako_base::IdVec;
use hako_lir::{Function, Label, OriginId};

use crate::locations;

/// What a profiler needs to know of one function's code.
pub struct CodeMap {
    /// The offset at which each stretch of one origin starts, in rising order.
    stretches: Vec<(u32, Option<OriginId>)>,
    /// The distance from the stack pointer to the frame pointer, which stays the same after the prologue.
    pub frame_bytes: usize,
}

impl CodeMap {
    /// `marks` has what each location stands for.
    fn new(compiled: &CompiledCode, marks: &[(ir::Block, Option<OriginId>)]) -> CodeMap {
        let (mut stretches, mut previous) = (Vec::new(), None);
        for range in compiled.buffer.get_srclocs_sorted() {
            let Some(&(block, origin)) = marks.get(range.loc.bits() as usize) else { continue };
            let start = match previous.replace((block, range.end)) {
                // A processor is interrupted after the instruction that kept it busy, so a stretch's first
                // address stands for the instruction before it.
                Some((previous_block, end)) if previous_block == block => end + 1,
                // But a jump may have led here.
                Some((_, end)) => end,
                None => range.start,
            };
            stretches.push((start, origin));
        }
        let frame = compiled.buffer.frame_layout().expect("Cranelift describes each function's frame");
        CodeMap { stretches, frame_bytes: frame.frame_to_fp_offset as usize }
    }

    /// What to charge for a sample that finds the processor at this offset.
    pub fn origin_at(&self, offset: usize) -> Option<OriginId> {
        let started = self.stretches.partition_point(|&(start, _)| start as usize <= offset);
        self.stretches[..started].last()?.1
    }
}

/// Gives the instructions of one function their locations as they are emitted, and then compiles it.
pub(crate) struct Marker {
    /// For each block: those of its instructions, and then that of its exit.
    origins: IdVec<Label, Vec<Option<OriginId>>>,
    /// By location.
    emitted: Vec<Option<OriginId>>,
}

impl Marker {
    pub(crate) fn new(lir: &Function) -> Marker {
        let origins = lir.blocks.values().map(|block| lir.origins.in_block(block)).collect();
        Marker { origins, emitted: Vec::new() }
    }

    pub(crate) fn mark(&mut self, builder: &mut FunctionBuilder<'_>, block: Label, index: usize) {
        // Locations are kept as distances from a base, and the one just below that would count as none.
        builder.func.params.ensure_base_srcloc(SourceLoc::new(0));
        builder.set_srcloc(SourceLoc::new(self.emitted.len() as u32));
        self.emitted.push(self.origins[block][index]);
    }

    /// Makes the same code as [`Context::compile`].
    pub(crate) fn compile(
        self,
        context: &mut Context,
        isa: &dyn TargetIsa,
    ) -> CodegenResult<(CompiledCode, CodeMap)> {
        locations::optimise(context, isa)?;
        let marks = self.mark_with_blocks(&mut context.func);
        let Context { func, domtree, .. } = context;
        let compiled =
            isa.compile_function(func, domtree, &mut Default::default(), false, &mut Default::default())?;
        let compiled = compiled.apply_params(&func.params);
        let map = CodeMap::new(&compiled, &marks);
        Ok((compiled, map))
    }

    /// Gives each instruction a new location, and says what those stand for. An instruction without an origin
    /// takes that of the next in its block. So does a constant, which many lines may share.
    fn mark_with_blocks(&self, function: &mut ir::Function) -> Vec<(ir::Block, Option<OriginId>)> {
        let mut marks = Vec::new();
        for block in Vec::from_iter(function.layout.blocks()) {
            let mut origin = None;
            for inst in Vec::from_iter(function.layout.block_insts(block).rev()) {
                let own = self.emitted.get(function.srcloc(inst).bits() as usize).copied().flatten();
                let is_constant = function.dfg.inst_args(inst).is_empty() && function.dfg.has_results(inst);
                let is_call = function.dfg.insts[inst].opcode().is_call();
                origin = own.filter(|_| is_call || !is_constant).or(origin);
                if marks.last() != Some(&(block, origin)) {
                    marks.push((block, origin));
                }
                function.set_srcloc(inst, SourceLoc::new(marks.len() as u32 - 1));
            }
        }
        marks
    }
}
