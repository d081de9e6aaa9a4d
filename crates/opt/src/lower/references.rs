//! Reference counts: each owned value is given away or released exactly once on every path.
//!
//! `ownership` has decided which values are *owned*, that is, have a reference of their own. While a block is
//! lowered, a list says which of them are live. A value leaves the list in one of two ways:
//!
//! - Its last use *consumes* it, as a store into a field does. The reference moves, and no count changes.
//! - Its last use only reads it. It is released right after.
//!
//! An instruction that consumes a value which is still needed, or is not owned, gets a new reference.
//! `failures` releases what is on the list when an instruction fails.

use hako_abi::{Helper, Kinds, Repr, Tag, layout};
use hako_base::Id;
use hako_lir::{
    BinaryOpcode, Callee, Exit, Inst as LirInst, Label, Operand, Region, Relation, Test, Var, Width,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowerer;
use super::emit::{always, at, test};
use super::values::Held;
use crate::graph::{BlockRef, Inst, Node, Use};

#[derive(Default)]
pub(super) struct References<'a> {
    /// The owned values that have their reference at this point, oldest first. Beside a value, `failures`
    /// notes the block that releases it and all before it in the list, once there is such a block.
    pub(super) live: Vec<(Node, Option<Label>)>,
    /// The index of the last instruction in this block that needs each value, or [`AFTER_BLOCK`].
    last_uses: FxHashMap<Node, usize>,
    /// The instruction being lowered, its index, and the block that catches its errors.
    pub(super) inst: Option<(&'a Inst, usize, Option<BlockRef>)>,
    /// For a value and a label, the block that releases the value and jumps to the label.
    pub(super) cleanups: FxHashMap<(Node, Label), Label>,
    /// Where every uncaught failure ends, and the variable that says which trace point it came from.
    pub(super) failure_exit: Option<(Label, Var)>,
}

/// The last use of a value that the block's exit, or a later block, needs.
const AFTER_BLOCK: usize = usize::MAX;

impl<'a> Lowerer<'a> {
    /// Finds the values that are live at the block's start, and the last use of each value in the block.
    pub(super) fn begin_block(&mut self, id: BlockRef) {
        let (block, ownership) = (&self.graph.blocks[id], self.ownership);
        let mut defined = block.params.clone();
        if id.index() == 0 {
            defined.extend(self.graph.loop_inputs.iter().map(|&(_, input)| input));
        }
        defined.retain(|&node| ownership.is_owned(node));
        self.references.live =
            ownership.live_in[id].iter().chain(&defined).map(|&node| (node, None)).collect();

        let last_uses = &mut self.references.last_uses;
        last_uses.clear();
        for (index, inst) in block.insts.iter().enumerate() {
            let needed = inst.args.iter().map(|arg| arg.node).chain(inst.result);
            last_uses.extend(needed.filter_map(|node| ownership.keeper(node)).map(|node| (node, index)));
        }
        let at_exit = block.exit.uses().iter().filter_map(|used| ownership.keeper(used.node));
        let later =
            block.exit.targets().into_iter().flat_map(|target| ownership.live_in[target].iter().copied());
        last_uses.extend(at_exit.chain(later).map(|node| (node, AFTER_BLOCK)));

        let unused: Vec<_> = defined.into_iter().filter(|node| !last_uses.contains_key(node)).collect();
        self.let_go(&unused);
    }

    pub(super) fn begin_inst(&mut self, inst: &'a Inst, index: usize, handler: Option<BlockRef>) {
        self.references.inst = Some((inst, index, handler));
    }

    /// Gives the instruction a reference to each operand that it consumes: the value's own, if this is its
    /// last use. From here on a failure does not release those.
    pub(super) fn hand_over_operands(&mut self) {
        let Some((inst, index, _)) = self.references.inst else { return };
        let consumed = inst.args.iter().enumerate().filter(|&(position, _)| inst.op.consumes(position));
        let borrowed = inst.args.iter().enumerate().filter(|&(position, _)| !inst.op.consumes(position));
        let still_needed: FxHashSet<_> =
            borrowed.filter_map(|(_, arg)| self.ownership.keeper(arg.node)).collect();
        let last_uses = &self.references.last_uses;
        let dying: FxHashSet<_> =
            inst.args.iter().map(|arg| arg.node).filter(|node| last_uses.get(node) == Some(&index)).collect();
        self.give(consumed.map(|(_, &arg)| arg), |node| {
            dying.contains(&node) && !still_needed.contains(&node)
        });
    }

    /// Provides a reference to each of `values`. A value's own reference is moved, once, if `may_move` allows
    /// it. In every other case the count goes up.
    fn give(&mut self, values: impl Iterator<Item = Use>, may_move: impl Fn(Node) -> bool) {
        let mut moved = FxHashSet::default();
        for value in values {
            let node = value.node;
            if self.ownership.is_owned(node) && may_move(node) && !moved.contains(&node) {
                moved.insert(node);
            } else {
                let held = self.held(value);
                self.retain(held);
            }
        }
        self.remove_live(&moved);
    }

    /// Takes the nodes off the list of live values, and gives those that were on it.
    fn remove_live(&mut self, nodes: &FxHashSet<Node>) -> Vec<Node> {
        let live = &mut self.references.live;
        // What dies was mostly made last, so the search goes backwards and stops early.
        let positions = (0..live.len()).rev().filter(|&index| nodes.contains(&live[index].0));
        let Some(first) = positions.take(nodes.len()).last() else { return Vec::new() };
        let (removed, kept): (Vec<_>, Vec<_>) =
            live.drain(first..).map(|(node, _)| node).partition(|node| nodes.contains(node));
        // The blocks noted beside the later values would release the removed ones too, so they are forgotten.
        live.extend(kept.into_iter().map(|node| (node, None)));
        removed
    }

    /// Releases those of the values that still have a reference.
    fn let_go(&mut self, nodes: &[Node]) {
        for node in self.remove_live(&nodes.iter().copied().collect()) {
            self.release_node(node);
        }
    }

    /// Adds the instruction's result to the live values, and releases those whose last use this was.
    pub(super) fn end_inst(&mut self, inst: &Inst) {
        let Some((_, index, _)) = self.references.inst.take() else { return };
        if let Some(result) = inst.result
            && self.ownership.is_owned(result)
        {
            self.references.live.push((result, None));
        }
        let mentioned = inst.args.iter().map(|arg| arg.node).chain(inst.result);
        let needed = mentioned.filter_map(|node| self.ownership.keeper(node));
        let dying: Vec<_> = needed.filter(|node| self.references.last_uses[node] == index).collect();
        self.let_go(&dying);
    }

    /// Whether the instruction's result needs a reference of its own.
    pub(super) fn is_result_owned(&self) -> bool {
        let Some((inst, ..)) = self.references.inst else { return false };
        inst.result.is_some_and(|result| self.ownership.is_owned(result))
    }

    /// At a jump or return: gives away a reference to each of `given`, and releases all but `kept`.
    pub(super) fn pass_on(&mut self, given: &[Use], kept: &[Node]) {
        self.give(given.iter().copied(), |node| kept.binary_search(&node).is_err());
        self.release_all_but(kept);
    }

    /// `kept` must be sorted.
    fn release_all_but(&mut self, kept: &[Node]) {
        let live = self.references.live.iter().map(|&(node, _)| node);
        let dying: Vec<_> = live.filter(|node| kept.binary_search(node).is_err()).collect();
        for node in dying {
            self.release_node(node);
        }
    }

    /// Makes the block to branch to in order to reach `target`. It releases what `target` does not need.
    pub(super) fn edge(&mut self, target: BlockRef) -> Label {
        let label = self.new_block(self.graph.blocks[target].is_cold);
        self.aside(label, |this| {
            this.release_all_but(&this.ownership.live_in[target]);
            this.close(Exit::Jump(this.labels[target]));
        })
    }

    /// The test of whether the value is an object on the heap.
    fn is_counted(&mut self, value: Held) -> Test {
        match value.kinds.repr() {
            _ if !value.kinds.may_be_counted() => always(false),
            _ if value.is_long_literal() => always(true),
            Repr::String => test(self.binary(BinaryOpcode::And, value.payload, 1), Relation::Equal, 0),
            Repr::Nullable(_) => test(value.payload, Relation::NotEqual, 0),
            _ if !value.kinds.may_be(Kinds::PLAIN) => always(true),
            _ => test(Tag::String as i64, Relation::LessOrEqual, self.tag(value)),
        }
    }

    fn add_to_count(&mut self, object: Operand, change: i64) -> Operand {
        let place = at(object, layout::COUNT, Width::Int32, Region::Count);
        let count = self.read(place);
        let count = self.binary(BinaryOpcode::Add, count, change);
        self.write(place, count);
        count
    }

    pub(super) fn retain(&mut self, value: Held) {
        if value.kinds.may_be_counted() {
            let is_counted = self.is_counted(value);
            self.when(is_counted, |this| {
                this.add_to_count(value.payload, 1);
            });
        }
    }

    /// Gives up the reference of an owned value.
    pub(super) fn release_node(&mut self, node: Node) {
        match self.slot_variables(node) {
            Some(slots) => slots.into_iter().for_each(|slot| self.release(slot)),
            None => {
                let held = self.home(node);
                self.release(held);
            }
        }
    }

    pub(super) fn release(&mut self, value: Held) {
        if !value.kinds.may_be_counted() {
            return;
        }
        // Where speed does not matter, a call is the least code.
        if self.is_rare() {
            self.call_helper(Helper::Release, &[value]);
            return;
        }
        let is_counted = self.is_counted(value);
        self.when(is_counted, |this| {
            let count = this.add_to_count(value.payload, -1);
            this.when(test(count, Relation::Equal, 0), |this| {
                let args = vec![value.payload];
                this.push(LirInst::Call {
                    results: [None, None],
                    callee: Callee::Helper(Helper::Destroy),
                    args,
                });
            });
        });
    }
}
