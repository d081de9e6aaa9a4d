//! Fuses a chain of `+` on Strings, so that room for the result is found once.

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
        uses.for_each(|used| use_counts[used.node] += 1);
    }
    for block in graph.blocks.values_mut() {
        // Joins whose one use is still to come. Their parts' texts are fixed, so they can wait for it.
        let mut movable: FxHashMap<Node, usize> = FxHashMap::default();
        let mut insts: Vec<Option<Inst>> = Vec::with_capacity(block.insts.len());
        for mut inst in block.insts.drain(..) {
            if inst.op == Operation::Concat {
                if let Some(earlier) =
                    movable.remove(&inst.args[0].node).and_then(|index| insts[index].take())
                {
                    inst.args = earlier.args.iter().chain(&inst.args[1..]).copied().collect();
                }
                let is_plain =
                    inst.args.len() < MOST_PARTS && inst.args.iter().all(|arg| arg.kinds.is(Kinds::PLAIN));
                movable.extend(
                    inst.result
                        .filter(|&result| is_plain && use_counts[result] == 1)
                        .map(|result| (result, insts.len())),
                );
            }
            insts.push(Some(inst));
        }
        block.insts.extend(insts.into_iter().flatten());
    }
}
