//! Passes small records of numbers from block to block as their slots.
//!
//! In `total = total.plus(step)`, each round makes a vector only to hand it to the next. `escape` cannot remove it,
//! as it goes to a block's parameter. So the parameters, and all that is passed to them, are gathered into *groups*.
//! If a group's values are all made alike and are only ever read, each parameter is replaced by one for each slot.
//! Nothing then needs the records.

use hako_abi::Kinds;
use hako_base::IdVec;
use rustc_hash::FxHashMap;

use crate::graph::{Exit, Graph, Node, NodeData, Operation, Slot, Use, Uses};

/// More would not stay in registers.
const MOST_SLOTS: usize = 6;

/// Stands for any use of a value but passing it on and loading its slots.
const OTHER_USE: usize = usize::MAX;

/// Gives whether it changed anything.
pub(super) fn unpack_parameters(graph: &mut Graph) -> bool {
    let mut slots_of: FxHashMap<Node, Uses> = FxHashMap::default();
    let mut makers: FxHashMap<Node, &Operation> = FxHashMap::default();
    for inst in graph.blocks.values().flat_map(|block| &block.insts) {
        if let (Operation::Record { .. }, Some(record)) = (&inst.op, inst.result)
            && inst.args.len() <= MOST_SLOTS
            && inst.args.iter().all(|slot| !slot.kinds.may_be_counted())
        {
            makers.insert(record, &inst.op);
            slots_of.insert(record, inst.args.clone());
        }
    }
    if makers.is_empty() {
        return false;
    }

    // The parameters to replace, each with the kinds of its slots.
    let mut unpacked: FxHashMap<Node, Vec<Kinds>> = FxHashMap::default();
    let Flow { mut neighbours, is_param, slots_read } = Flow::of(graph);
    for &first in makers.keys() {
        let group = take_group(&mut neighbours, first);
        let is_fit = |node: &Node| {
            let is_alike =
                makers.get(node) == makers.get(&first) && slots_of[node].len() == slots_of[&first].len();
            let is_only_read = slots_read[*node] <= slots_of[&first].len();
            (is_param[*node] || is_alike) && is_only_read && !graph.nodes[*node].is_watched
        };
        if group.iter().all(is_fit) {
            let records = || group.iter().filter_map(|node| slots_of.get(node));
            let union =
                |slot: usize| records().fold(Kinds::NONE, |kinds, slots: &Uses| kinds | slots[slot].kinds);
            let kinds: Vec<Kinds> = (0..slots_of[&first].len()).map(union).collect();
            unpacked.extend(group.iter().filter(|&&node| is_param[node]).map(|&node| (node, kinds.clone())));
        }
    }
    if unpacked.is_empty() {
        return false;
    }

    let old_params: IdVec<_, Vec<Node>> = graph.blocks.values().map(|block| block.params.clone()).collect();
    for block in graph.blocks.values_mut() {
        let replaced: Vec<Node> = block.params.extract_if(.., |param| unpacked.contains_key(param)).collect();
        for param in replaced {
            let new_slot = |&kinds: &Kinds| Use {
                node: graph.nodes.push(NodeData { kinds, constant: None, is_watched: false }),
                kinds,
            };
            let slots: Uses = unpacked[&param].iter().map(new_slot).collect();
            block.params.extend(slots.iter().map(|slot| slot.node));
            slots_of.insert(param, slots);
        }
    }
    for block in graph.blocks.values_mut() {
        for inst in &mut block.insts {
            if let Operation::LoadSlot { slot: Slot::OfRecord(slot), .. } = inst.op
                && unpacked.contains_key(&inst.args[0].node)
            {
                let value = slots_of[&inst.args[0].node][slot as usize];
                (inst.op, inst.args) = (Operation::Alias, Uses::from_slice(&[value]));
            }
        }
        if let Exit::Jump { target, args } = &mut block.exit {
            let passed = args.iter().copied().zip(&old_params[*target]);
            let (records, others): (Vec<_>, Vec<_>) =
                passed.partition(|(_, param)| unpacked.contains_key(param));
            let slots = records.iter().flat_map(|(record, _)| slots_of[&record.node].iter().copied());
            *args = others.iter().map(|&(arg, _)| arg).chain(slots).collect();
        }
    }
    true
}

/// How values go from block to block.
struct Flow {
    /// For a value, the parameters that it is passed to; and for a parameter, also what is passed to it.
    neighbours: FxHashMap<Node, Vec<Node>>,
    is_param: IdVec<Node, bool>,
    /// How many slots the value needs for the loads from it, or [`OTHER_USE`].
    slots_read: IdVec<Node, usize>,
}

impl Flow {
    fn of(graph: &Graph) -> Flow {
        let (is_param, slots_read) =
            (IdVec::filled(false, graph.nodes.len()), IdVec::filled(0, graph.nodes.len()));
        let mut flow = Flow { neighbours: FxHashMap::default(), is_param, slots_read };
        for block in graph.blocks.values() {
            block.params.iter().for_each(|&param| flow.is_param[param] = true);
            for inst in &block.insts {
                let needed = match inst.op {
                    Operation::LoadSlot { slot: Slot::OfRecord(slot), .. } => slot as usize + 1,
                    _ => OTHER_USE,
                };
                for arg in &inst.args {
                    flow.slots_read[arg.node] = flow.slots_read[arg.node].max(needed);
                }
            }
            let Exit::Jump { target, args } = &block.exit else {
                block.exit.uses().iter().for_each(|used| flow.slots_read[used.node] = OTHER_USE);
                continue;
            };
            for (arg, &param) in args.iter().zip(&graph.blocks[*target].params) {
                if graph.nodes[param].kinds.may_be_counted() {
                    flow.neighbours.entry(arg.node).or_default().push(param);
                    flow.neighbours.entry(param).or_default().push(arg.node);
                }
            }
        }
        flow
    }
}

/// All values that are connected to `first`. Each group is given once, and after that only `first` is.
fn take_group(neighbours: &mut FxHashMap<Node, Vec<Node>>, first: Node) -> Vec<Node> {
    let (mut group, mut pending) = (vec![first], vec![first]);
    while let Some(node) = pending.pop() {
        if let Some(next) = neighbours.remove(&node) {
            group.push(node);
            pending.extend(next);
        }
    }
    group
}
