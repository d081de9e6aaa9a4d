//! Runs Cranelift's optimiser, and gives back the source locations that it drops.
//!
//! The optimiser first adds *rewrites* of the instructions, such as multiplications for `x % 7`, and then places
//! the best of each, often as a *copy*. Neither has a location, and that is most of a program's arithmetic. But
//! the instructions that were not placed stay in the function's tables, and from those the locations follow:
//!
//! - What an instruction's operand has become stands for the instruction that first made that operand.
//! - A copy does the same operation on the same operands as the instruction that it was made of.

use cranelift_codegen::ir::{DataFlowGraph, Function, Inst, SourceLoc, Value, ValueDef};
use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::{CodegenResult, Context};
use rustc_hash::FxHashMap;

/// An operand, as it was before the optimiser ran.
struct Operand {
    /// That of the instruction which made it.
    location: SourceLoc,
    user: Inst,
    index: usize,
}

/// Makes the same code as [`Context::optimize`].
pub(crate) fn optimise(context: &mut Context, isa: &dyn TargetIsa) -> CodegenResult<()> {
    // The optimiser starts with these steps. They remove operands, so they must come before those are listed.
    context.flowgraph();
    context.eliminate_unreachable_code(isa)?;
    context.remove_constant_phis(isa)?;
    let operands = operands(&context.func);

    context.optimize(isa, &mut Default::default())?;

    let function = &mut context.func;
    let originals = originals_of_copies(function);
    for Operand { location, user, index } in operands {
        let rewritten = function.dfg.inst_values(user).nth(index);
        locate_rewrites(function, &originals, Vec::from_iter(rewritten), location);
    }
    for (&copy, &original) in &originals {
        let location = function.srcloc(original);
        function.set_srcloc(copy, location);
    }
    Ok(())
}

/// In the order in which they were made, so that a rewrite gets its location before any that is built on it.
fn operands(function: &Function) -> Vec<Operand> {
    let mut operands = Vec::new();
    for user in function.layout.blocks().flat_map(|block| function.layout.block_insts(block)) {
        for (index, value) in function.dfg.inst_values(user).enumerate() {
            if let ValueDef::Result(maker, _) = function.dfg.value_def(value) {
                operands.push(Operand { location: function.srcloc(maker), user, index });
            }
        }
    }
    operands.retain(|operand| !operand.location.is_default());
    operands.sort_by_key(|operand| operand.location.bits());
    operands
}

/// Gives `location` to all that goes into the `pending` values and has none yet.
fn locate_rewrites(
    function: &mut Function,
    originals: &FxHashMap<Inst, Inst>,
    mut pending: Vec<Value>,
    location: SourceLoc,
) {
    while let Some(value) = pending.pop() {
        match function.dfg.value_is_real(value).then(|| function.dfg.value_def(value)) {
            Some(ValueDef::Union(first, second)) => pending.extend([first, second]),
            Some(ValueDef::Result(inst, _)) => {
                let inst = originals.get(&inst).copied().unwrap_or(inst);
                if function.srcloc(inst).is_default() {
                    function.set_srcloc(inst, location);
                    pending.extend_from_slice(function.dfg.inst_args(inst));
                }
            }
            Some(ValueDef::Param(..)) | None => {}
        }
    }
}

/// For each instruction without a location: the first that does the same, if that is another.
fn originals_of_copies(function: &Function) -> FxHashMap<Inst, Inst> {
    let dfg = &function.dfg;
    let mut equals = Equals::of_unions(dfg);
    let (mut first_to_do, mut originals) = (FxHashMap::default(), FxHashMap::default());
    for inst in (0..dfg.num_insts() as u32).map(Inst::from_u32) {
        let &[result] = dfg.inst_results(inst) else { continue };
        let operands: Vec<Value> = dfg.inst_args(inst).iter().map(|&value| equals.leader(value)).collect();
        let data = dfg.insts[inst];
        let constant = operands.is_empty().then_some(data);
        let operation = (data.opcode(), data.cond_code(), data.fp_cond_code(), constant, operands);

        let (first, first_result) = *first_to_do.entry(operation).or_insert((inst, result));
        let is_copy = first != inst && function.srcloc(inst).is_default();
        if is_copy {
            originals.insert(inst, first);
        }
        if is_copy || constant.is_some() {
            equals.join(first_result, result);
        }
    }
    originals
}

/// Sets of values that are equal. Each value leads to another of its set, except the set's leader.
struct Equals(FxHashMap<Value, Value>);

impl Equals {
    /// A *union* is the optimiser's note that a rewrite equals what it was made of.
    fn of_unions(dfg: &DataFlowGraph) -> Equals {
        let mut equals = Equals(FxHashMap::default());
        for value in dfg.values().filter(|&value| dfg.value_is_real(value)) {
            if let ValueDef::Union(first, second) = dfg.value_def(value) {
                equals.join(first, second);
                equals.join(first, value);
            }
        }
        equals
    }

    fn leader(&self, mut value: Value) -> Value {
        while let Some(&next) = self.0.get(&value) {
            value = next;
        }
        value
    }

    /// The older of the two leaders leads both sets, so that a set's leader seldom changes.
    fn join(&mut self, first: Value, second: Value) {
        let (first, second) = (self.leader(first), self.leader(second));
        if first != second {
            self.0.insert(first.max(second), first.min(second));
        }
    }
}
