//! Reference counts: each owned value is given away or released exactly once on every path, the paths of
//! failures included.

use hako_abi::{FAILED, Helper, Kinds, Repr, Tag, layout};
use hako_base::Id;
use hako_lir::{
    BinaryOpcode, Callee, Exit, Inst as LirInst, Label, Operand, Region, Relation, Test, Type, Var, Width,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowerer;
use super::emit::{always, at, test};
use super::values::Held;
use crate::graph::{BlockRef, Inst, Node, Use};

#[derive(Default)]
pub(super) struct References<'a> {
    /// The values that have a reference here. Each may have the block that releases it and all before it.
    live: Vec<(Node, Option<Label>)>,
    /// For a value that dies in this block, the last instruction that needs it.
    last_uses: FxHashMap<Node, usize>,
    /// The instruction being lowered, its index, and its handler.
    inst: Option<(&'a Inst, usize, Option<BlockRef>)>,
    /// The block that releases a value and goes on to another such block.
    cleanups: FxHashMap<(Node, Label), Label>,
    /// Where every unhandled failure ends, and the variable that tells it the point.
    failure_exit: Option<(Label, Var)>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn begin_block(&mut self, id: BlockRef) {
        let (block, ownership) = (&self.graph.blocks[id], self.ownership);
        let inputs = self.graph.loop_inputs.iter().filter(|_| id.index() == 0).map(|(_, input)| input);
        let defined: Vec<_> =
            block.params.iter().chain(inputs).copied().filter(|&node| ownership.is_owned(node)).collect();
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
        last_uses.extend(at_exit.chain(later).map(|node| (node, usize::MAX)));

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

    fn give(&mut self, values: impl Iterator<Item = Use>, may_move: impl Fn(Node) -> bool) {
        let mut moved = FxHashSet::default();
        for value in values {
            if !(self.ownership.is_owned(value.node) && may_move(value.node) && moved.insert(value.node)) {
                let held = self.held(value);
                self.retain(held);
            }
        }
        self.remove_live(&moved);
    }

    fn remove_live(&mut self, nodes: &FxHashSet<Node>) -> Vec<Node> {
        let live = &mut self.references.live;
        // What dies was mostly made last, so the search goes backwards and stops early.
        let positions = (0..live.len()).rev().filter(|&index| nodes.contains(&live[index].0));
        let Some(first) = positions.take(nodes.len()).last() else { return Vec::new() };
        let (removed, kept): (Vec<_>, Vec<_>) =
            live.drain(first..).map(|(node, _)| node).partition(|node| nodes.contains(node));
        live.extend(kept.into_iter().map(|node| (node, None)));
        removed
    }

    /// Releases those of the values that still have a reference.
    fn let_go(&mut self, nodes: &[Node]) {
        for node in self.remove_live(&nodes.iter().copied().collect()) {
            let held = self.home(node);
            self.release(held);
        }
    }

    pub(super) fn end_inst(&mut self, inst: &Inst) {
        let Some((_, index, _)) = self.references.inst.take() else { return };
        self.references
            .live
            .extend(inst.result.filter(|&node| self.ownership.is_owned(node)).map(|node| (node, None)));
        let needed = inst
            .args
            .iter()
            .map(|arg| arg.node)
            .chain(inst.result)
            .filter_map(|node| self.ownership.keeper(node));
        let dying: Vec<_> = needed.filter(|node| self.references.last_uses[node] == index).collect();
        self.let_go(&dying);
    }

    /// Whether the instruction's result needs a reference of its own.
    pub(super) fn is_result_owned(&self) -> bool {
        self.references
            .inst
            .and_then(|(inst, ..)| inst.result)
            .is_some_and(|node| self.ownership.is_owned(node))
    }

    /// At a jump or return: gives away a reference to each of `given`, and releases all but `kept`.
    pub(super) fn pass_on(&mut self, given: &[Use], kept: &[Node]) {
        self.give(given.iter().copied(), |node| kept.binary_search(&node).is_err());
        self.release_all_but(kept);
    }

    fn release_all_but(&mut self, kept: &[Node]) {
        let dying: Vec<_> = self
            .references
            .live
            .iter()
            .map(|&(node, _)| node)
            .filter(|node| kept.binary_search(node).is_err())
            .collect();
        for node in dying {
            let held = self.home(node);
            self.release(held);
        }
    }

    /// The way to a block that has no other predecessor.
    pub(super) fn edge(&mut self, target: BlockRef) -> Label {
        let label = self.new_block(self.graph.blocks[target].is_cold);
        self.aside(label, |this| {
            this.release_all_but(&this.ownership.live_in[target]);
            this.close(Exit::Jump(this.labels[target]));
        })
    }

    /// Where to go once the current instruction has failed.
    pub(super) fn failure(&mut self) -> Label {
        let (point, handler) =
            self.references.inst.map_or((None, None), |(inst, _, handler)| (inst.point, handler));
        let points = std::iter::successors(point, |&point| self.graph.points[point].caller)
            .map(|point| self.graph.points[point]);
        self.trace_points
            .push(points.map(|point| (self.graph.sources[point.source].clone(), point.site)).collect());
        let number = Operand::Int(self.trace_points.len() as i64 - 1);

        let label = self.new_block(true);
        self.aside(label, |this| {
            let next = if let Some(handler) = handler {
                this.add_trace(number);
                this.edge(handler)
            } else {
                let (exit, point) = this.failure_exit();
                this.push(LirInst::Copy { to: point, from: number });
                this.cleanup(exit)
            };
            this.close(Exit::Jump(next));
        })
    }

    fn add_trace(&mut self, point: Operand) {
        let table = Operand::Link(self.traces_link());
        self.call_helper(Helper::Trace, &[Held::int(table), Held::int(point)]);
    }

    fn failure_exit(&mut self) -> (Label, Var) {
        self.references.failure_exit.unwrap_or_else(|| {
            let (label, point) = (self.new_block(true), self.var(Type::Word));
            self.aside(label, |this| {
                this.add_trace(point.into());
                this.close(Exit::Return { tag: Operand::Int(FAILED as i64), payload: Operand::Int(0) });
            });
            *self.references.failure_exit.insert((label, point))
        })
    }

    /// A chain of blocks that releases all live values. Failures with the same first values share its end.
    fn cleanup(&mut self, exit: Label) -> Label {
        let live = &self.references.live;
        let known = live.iter().rposition(|(_, label)| label.is_some());
        let mut next = known.and_then(|index| live[index].1).unwrap_or(exit);
        for index in known.map_or(0, |index| index + 1)..live.len() {
            let node = self.references.live[index].0;
            next = self.references.cleanups.get(&(node, next)).copied().unwrap_or_else(|| {
                let label = self.new_block(true);
                self.references.cleanups.insert((node, next), label);
                self.aside(label, |this| {
                    let held = this.home(node);
                    this.release(held);
                    this.close(Exit::Jump(next));
                })
            });
            self.references.live[index].1 = Some(next);
        }
        next
    }

    fn is_counted(&mut self, value: Held) -> Test {
        match value.kinds.repr() {
            _ if !value.kinds.may_be_counted() => always(false),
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
            self.when(is_counted, |this| _ = this.add_to_count(value.payload, 1));
        }
    }

    pub(super) fn release(&mut self, value: Held) {
        if !value.kinds.may_be_counted() {
            return;
        }
        // Where speed does not matter, a call is the least code.
        if self.function.blocks[self.current].is_cold {
            self.call_helper(Helper::Release, &[value]);
            return;
        }
        let is_counted = self.is_counted(value);
        self.when(is_counted, |this| {
            let count = this.add_to_count(value.payload, -1);
            this.when(test(count, Relation::Equal, 0), |this| {
                let args = [value.payload].into_iter().collect();
                this.push(LirInst::Call {
                    results: [None, None],
                    callee: Callee::Helper(Helper::Destroy),
                    args,
                });
            });
        });
    }
}
