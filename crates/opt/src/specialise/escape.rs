//! Removes records that never leave the routine, such as the vectors in `a.plus(b).dot(c)` once inlined.

use hako_base::IdVec;
use rustc_hash::FxHashMap;

use crate::graph::{Graph, Inst, Node, Operation, Uses};

/// Removing a record can free those that it held. Deeper nests than this are rare.
const MOST_ROUNDS: usize = 3;

#[derive(Clone, Copy, Default)]
struct Usage {
    escapes: bool,
    is_read: bool,
    is_written: bool,
}

pub(super) fn remove_local_records(graph: &mut Graph) {
    // What a record holds would die earlier, which a weak reference could see.
    if !graph.has_exact_lifetimes {
        _ = (0..MOST_ROUNDS).all(|_| remove_outermost(graph));
    }
}

/// Gives whether there were any.
fn remove_outermost(graph: &mut Graph) -> bool {
    let usage = usage(graph);
    // A slot of one that is both written and read could hold different values at different loads.
    let is_local = |usage: Usage| !(usage.escapes || usage.is_read && usage.is_written);
    let slots: FxHashMap<Node, Uses> = (graph.blocks.values().flat_map(|block| &block.insts))
        .filter(|inst| matches!(inst.op, Operation::Record { .. }))
        .filter_map(|inst| inst.result.filter(|&it| is_local(usage[it])).map(|it| (it, inst.args.clone())))
        .collect();
    for block in graph.blocks.values_mut() {
        block.insts.retain_mut(|inst| match inst.op {
            Operation::Record { .. } => !inst.result.is_some_and(|record| slots.contains_key(&record)),
            Operation::StoreSlot { .. } => !slots.contains_key(&inst.args[0].node),
            Operation::LoadSlot { slot, .. } => {
                if let Some(slots) = slots.get(&inst.args[0].node) {
                    (inst.op, inst.args[0]) = (Operation::Alias, slots[slot as usize]);
                }
                true
            }
            _ => true,
        });
    }
    !slots.is_empty()
}

fn usage(graph: &Graph) -> IdVec<Node, Usage> {
    let mut usage = IdVec::filled(Usage::default(), graph.nodes.len());
    for block in graph.blocks.values() {
        for Inst { op, args, .. } in &block.insts {
            for (index, arg) in args.iter().enumerate() {
                match (op, index) {
                    (Operation::LoadSlot { .. }, 0) => usage[arg.node].is_read = true,
                    (Operation::StoreSlot { .. }, 0) => usage[arg.node].is_written = true,
                    _ => usage[arg.node].escapes = true,
                }
            }
        }
        block.exit.uses().iter().for_each(|used| usage[used.node].escapes = true);
    }
    usage
}
