//! Fuses a chain of `+` on Strings, so that room for the result is found once.
//!
//! `a + b + c` is first built as `t = Concat(a, b)` and `Concat(t, c)`. If nothing else reads `t`, this pass
//! makes that `Concat(a, b, c)`.

use hako_abi::Kinds;
use hako_base::IdVec;
use rustc_hash::FxHashMap;

use crate::graph::{Graph, Inst, Node, Operation};

/// Longer chains gain no more, and their parts would all have to be kept until the end.
const MOST_PARTS: usize = 16;

pub(super) fn fuse(graph: &mut Graph) {
    let mut use_counts = IdVec::filled(0u32, graph.nodes.len());
    for block in graph.blocks.values() {
        let uses = block.insts.iter().flat_map(|inst| &inst.args).chain(block.exit.uses());
        for used in uses {
            use_counts[used.node] += 1;
        }
    }
    for block in graph.blocks.values_mut() {
        // The joins that may be put off until their one use, each with its index in `insts`. A join can wait
        // only if the texts of its parts cannot change meanwhile.
        let mut movable: FxHashMap<Node, usize> = FxHashMap::default();
        let mut insts: Vec<Option<Inst>> = Vec::with_capacity(block.insts.len());
        for mut inst in block.insts.drain(..) {
            if inst.op == Operation::Concat {
                if let Some(index) = movable.remove(&inst.args[0].node)
                    && let Some(earlier) = insts[index].take()
                {
                    inst.args = earlier.args.iter().chain(&inst.args[1..]).copied().collect();
                }
                let has_fixed_text = inst.args.iter().all(|arg| arg.kinds.is(Kinds::PLAIN));
                if let Some(result) = inst.result
                    && use_counts[result] == 1
                    && has_fixed_text
                    && inst.args.len() < MOST_PARTS
                {
                    movable.insert(result, insts.len());
                }
            }
            insts.push(Some(inst));
        }
        block.insts.extend(insts.into_iter().flatten());
    }
}
