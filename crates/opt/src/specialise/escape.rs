//! Removes records that never leave the routine, such as the vectors in `a.plus(b).dot(c)` once inlined.
//!
//! A record *escapes* if it is used for anything but loading and storing its own slots. One that does not
//! escape need not be allocated: each load from it becomes the value that the slot was made with.

use hako_base::IdVec;
use rustc_hash::FxHashMap;

use crate::graph::{Graph, Inst, Node, Operation, Uses};

/// A record that is put in another escapes, until that other is removed. Each round removes one level of such
/// a nest, and deeper nests than this are rare.
const MOST_ROUNDS: usize = 3;

#[derive(Clone, Copy, Default)]
struct Usage {
    escapes: bool,
    is_read: bool,
    is_written: bool,
}

pub(super) fn remove_local_records(graph: &mut Graph) {
    for _ in 0..MOST_ROUNDS {
        if !remove_outermost(graph) {
            break;
        }
    }
}

impl Usage {
    /// If a record is both written and read, a slot could hold different values at different loads.
    fn allows_removal(self) -> bool {
        let may_read_a_store = self.is_read && self.is_written;
        !self.escapes && !may_read_a_store
    }
}

/// Removes the records that do not escape as the graph stands. Gives whether there were any.
fn remove_outermost(graph: &mut Graph) -> bool {
    let usage = usage(graph);
    // The values that each removed record was made with.
    let mut slots: FxHashMap<Node, Uses> = FxHashMap::default();
    for inst in graph.blocks.values().flat_map(|block| &block.insts) {
        if let (Operation::Record { .. }, Some(record)) = (&inst.op, inst.result)
            && usage[record].allows_removal()
            // What it holds would die earlier, which a weak reference could see.
            && !graph.nodes[record].is_watched
        {
            slots.insert(record, inst.args.clone());
        }
    }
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
        for used in block.exit.uses() {
            usage[used.node].escapes = true;
        }
    }
    usage
}
