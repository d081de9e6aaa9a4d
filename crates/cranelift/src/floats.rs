//! Keeps the floats that a loop carries in registers, though they outlive a call.
//!
//! A call may overwrite every float register. Cranelift then tends to keep a value on the stack for its whole
//! life, so one call after a loop makes each round load and store its sum. To prevent that, the emitter stores
//! such floats itself before a call and loads them after it. Cranelift sees separate, short lives.

use hako_base::{IdVec, LivenessSearch, Read};
use hako_lir::{Function, Inst, Label, Mentions, Operand, Type, Var};
use rustc_hash::{FxHashMap, FxHashSet};

/// There are about this many float registers. Any more floats would be on the stack in any case.
pub(crate) const MOST_SAVED: usize = 16;

/// The floats to save around each call, by the call's block and its index there.
pub(crate) type Saved = FxHashMap<(Label, usize), Vec<Var>>;

pub(crate) fn saved_around_calls(lir: &Function, mentions: &IdVec<Var, Mentions>) -> Saved {
    let carried = carried_floats(lir, mentions);
    let mut saved = Saved::default();
    if carried.is_empty() {
        return saved;
    }
    let mut search = LivenessSearch::new(lir.predecessors());
    for var in carried {
        let Mentions { writers, readers } = &mentions[var];
        search.find(writers.iter().copied(), readers.iter().copied().map(Read::OnEntry));
        for &label in search.blocks() {
            let block = &lir.blocks[label];
            let is_var = |operand: Operand| operand == var.into();
            let mut is_live = search.is_live_on_exit(label) || block.exit.operands().any(is_var);
            for (index, inst) in block.insts.iter().enumerate().rev() {
                if is_live && matches!(inst, Inst::Call { .. }) {
                    let floats = saved.entry((label, index)).or_default();
                    floats.extend((floats.len() < MOST_SAVED).then_some(var));
                }
                is_live &= inst.results().all(|result| result != var);
                is_live |= inst.operands().any(is_var);
            }
        }
    }
    saved
}

/// The floats that are assigned in several blocks, and those copied to or from them. Cranelift tries to give
/// all of those one place.
fn carried_floats(lir: &Function, mentions: &IdVec<Var, Mentions>) -> Vec<Var> {
    let is_carried = |var: Var| lir.vars[var] == Type::Float && mentions[var].writers.len() > 1;
    let mut carried: FxHashSet<Var> = lir.vars.ids().filter(|&var| is_carried(var)).collect();
    for inst in lir.blocks.values().flat_map(|block| &block.insts) {
        if let Inst::Copy { to, from: Operand::Var(from) } = *inst
            && (is_carried(to) || is_carried(from))
        {
            carried.extend([to, from]);
        }
    }
    let mut carried = Vec::from_iter(carried);
    carried.sort_unstable();
    carried
}
