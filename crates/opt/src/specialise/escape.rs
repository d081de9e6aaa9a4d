//! Removes records that never leave the routine, such as the vectors in `a.plus(b).dot(c)` once inlined.
//!
//! A record *escapes* if it is used for anything but loading and storing its own slots. One that does not
//! escape need not be allocated: each load from it becomes the value that the slot was made with. An array
//! literal counts as a record here, whose slots constant indexes name. So does a map literal.
//!
//! If a slot is both written and read, as a closure's cell is once the closure has been inlined, a load has no one
//! value. The record then stays in the graph, and the lowering keeps its slots in variables.

use hako_abi::{Helper, Kinds};
use hako_base::IdVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Constant, Graph, Inst, Node, NodeData, Operation, Slot, Use, Uses};

/// A record that is put in another escapes, until that other is removed. Each round removes one level of such
/// a nest, and deeper nests than this are rare.
const MOST_ROUNDS: usize = 4;
/// More slots than this would not stay in registers.
const MOST_VARIABLES: usize = 8;

#[derive(Clone, Copy, Default)]
struct Usage {
    escapes: bool,
    is_read: bool,
    is_written: bool,
    is_finalised: bool,
}

/// `yes` is the constant `true`.
pub(super) fn remove_local_records(graph: &mut Graph, yes: Use) {
    for _ in 0..MOST_ROUNDS {
        if !remove_outermost(graph, yes) {
            break;
        }
    }
}

/// Fills in [`Graph::in_variables`].
pub(super) fn keep_in_variables(graph: &mut Graph) {
    let made = allocations(graph);
    let usage = usage(graph, &made);
    for (&record, (operation, slots)) in &made {
        let is_small_record = matches!(operation, Operation::Record { .. }) && slots.len() <= MOST_VARIABLES;
        let Usage { escapes, is_finalised, .. } = usage[record];
        if is_small_record && !escapes && !is_finalised && !graph.nodes[record].is_watched {
            graph.in_variables.insert(record, slots.iter().map(|slot| slot.kinds).collect());
        }
    }
    for inst in graph.blocks.values().flat_map(|block| &block.insts) {
        let Operation::StoreSlot { slot, .. } = inst.op else { continue };
        let Some(slots) = graph.in_variables.get_mut(&inst.args[0].node) else { continue };
        let stored: Option<&mut Kinds> = match slot {
            Slot::OfRecord(index) => slots.get_mut(index as usize),
            Slot::OfMap(_) => None,
        };
        match stored {
            Some(kinds) => *kinds |= inst.args[1].kinds,
            // The store is for another box, in a case that this record never takes.
            None => _ = graph.in_variables.remove(&inst.args[0].node),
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
    let has_removed = made.keys().any(|&node| is_removed(node));
    if has_removed {
        see_through_aliases(graph, &made);
    }
    has_removed
}

/// A record that was in a removed one is now reached through aliases, each of which would count as an escape. This
/// makes their users use the record itself.
fn see_through_aliases(graph: &mut Graph, made: &Allocations) {
    let mut records: FxHashMap<Node, Use> = FxHashMap::default();
    for block in graph.blocks.values_mut() {
        block.insts.retain(|inst| {
            let (Operation::Alias, Some(alias)) = (&inst.op, inst.result) else { return true };
            let record = inst.args[0];
            let is_replaced = made.contains_key(&record.node)
                && graph.nodes[alias].kinds == record.kinds
                && !graph.nodes[alias].is_watched;
            records.extend(is_replaced.then_some((alias, record)));
            !is_replaced
        });
    }
    for block in graph.blocks.values_mut() {
        for used in block.insts.iter_mut().flat_map(|inst| &mut inst.args).chain(block.exit.uses_mut()) {
            if let Some(record) = records.get(&used.node) {
                used.node = record.node;
            }
        }
    }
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
                        usage[arg.node].is_finalised = true;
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
