//! Removes records that never leave the routine, such as the vectors in `a.plus(b).dot(c)` once inlined.
//!
//! A record *escapes* if it is used for anything but loading and storing its own slots. One that does not
//! escape need not be allocated: each load from it becomes the value that the slot was made with. An array
//! literal counts as a record here, whose slots constant indexes name. So does a map literal.

use hako_abi::Helper;
use hako_base::IdVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Constant, Graph, Inst, Node, NodeData, Operation, Slot, Use, Uses};

/// A record that is put in another escapes, until that other is removed. Each round removes one level of such
/// a nest, and deeper nests than this are rare.
const MOST_ROUNDS: usize = 3;

#[derive(Clone, Copy, Default)]
struct Usage {
    escapes: bool,
    is_read: bool,
    is_written: bool,
}

/// `yes` is the constant `true`.
pub(super) fn remove_local_records(graph: &mut Graph, yes: Use) {
    for _ in 0..MOST_ROUNDS {
        if !remove_outermost(graph, yes) {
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
fn remove_outermost(graph: &mut Graph, yes: Use) -> bool {
    let made = allocations(graph);
    let usage = usage(graph, &made);
    let Graph { blocks, nodes, .. } = graph;
    // What a watched record holds would die earlier, which a weak reference could see.
    let is_removed =
        |node: Node| made.contains_key(&node) && usage[node].allows_removal() && !nodes[node].is_watched;
    for block in blocks.values_mut() {
        block.insts.retain_mut(|inst| {
            if let Some(value) = loaded_value(inst, &made, nodes).filter(|_| is_removed(inst.args[0].node)) {
                (inst.op, inst.args) = (Operation::Alias, Uses::from_slice(&[value]));
            }
            if inst.op == Operation::Helper(Helper::BeginFinalising) && is_removed(inst.args[0].node) {
                // `usage` has found this to be the first call.
                (inst.op, inst.args) = (Operation::Alias, Uses::from_slice(&[yes]));
            }
            let is_store =
                matches!(inst.op, Operation::StoreSlot { .. } | Operation::Helper(Helper::EndFinalising));
            let record = if is_store { Some(inst.args[0].node) } else { inst.result };
            !record.is_some_and(is_removed)
        });
    }
    made.keys().any(|&node| is_removed(node))
}

/// The instruction that makes each record, and the operands that it has.
type Allocations = FxHashMap<Node, (Operation, Uses)>;

fn allocations(graph: &Graph) -> Allocations {
    let allocates = |inst: &&Inst| {
        matches!(
            inst.op,
            Operation::Record { .. } | Operation::ArrayLiteral { .. } | Operation::MapLiteral { .. }
        )
    };
    let insts = graph.blocks.values().flat_map(|block| &block.insts).filter(allocates);
    insts.filter_map(|inst| Some((inst.result?, (inst.op.clone(), inst.args.clone())))).collect()
}

/// If the instruction loads from a slot of one of the allocations, the value that the slot was made with.
fn loaded_value(inst: &Inst, made: &Allocations, nodes: &IdVec<Node, NodeData>) -> Option<Use> {
    let (allocation, operands) = made.get(&inst.args.first()?.node)?;
    let position = match (&inst.op, allocation) {
        (Operation::LoadSlot { slot: Slot::OfRecord(slot), .. }, Operation::Record { .. }) => *slot as usize,
        (Operation::LoadSlot { slot: Slot::OfMap(entry), .. }, Operation::MapLiteral { .. }) => {
            2 * *entry as usize + 1
        }
        (Operation::ArrayGet(_), Operation::ArrayLiteral { .. }) => match nodes[inst.args[1].node].constant {
            Some(Constant::Int(index)) => usize::try_from(index).ok()?,
            _ => return None,
        },
        _ => return None,
    };
    operands.get(position).copied()
}

fn usage(graph: &Graph, made: &Allocations) -> IdVec<Node, Usage> {
    let mut usage = IdVec::filled(Usage::default(), graph.nodes.len());
    for block in graph.blocks.values() {
        // The records that this block has made, and has not yet begun to finalise.
        let mut new_records = FxHashSet::default();
        for inst in &block.insts {
            if matches!(inst.op, Operation::Record { .. }) {
                new_records.extend(inst.result);
            }
            for (index, arg) in inst.args.iter().enumerate() {
                match (&inst.op, index) {
                    (Operation::StoreSlot { .. } | Operation::Helper(Helper::EndFinalising), 0) => {
                        usage[arg.node].is_written = true
                    }
                    (Operation::Helper(Helper::BeginFinalising), _) => {
                        usage[arg.node].escapes |= !new_records.remove(&arg.node)
                    }
                    (_, 0) if loaded_value(inst, made, &graph.nodes).is_some() => {
                        usage[arg.node].is_read = true
                    }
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
