//! The walk over one routine's blocks, whether it is the root or is being inlined.

use std::cell::OnceCell;
use std::sync::Arc;

use hako_abi::{Helper, Kinds, Link};
use hako_base::{Id, IdVec, Op, RoutineRef};
use hako_infer::{Effects, RoutineFacts};
use hako_mir::{BlockId, Function, Inst, Routine, Terminator, Value};
use smallvec::SmallVec;

use super::{Builder, Edge};
use crate::graph::{BlockRef, Exit, Operation, Point, PointId, Use, Uses};

/// One routine in the course of its walk.
pub(super) struct Frame<'a> {
    pub(super) name: &'a RoutineRef,
    pub(super) function: &'a Function,
    pub(super) facts: &'a RoutineFacts,
    pub(super) routine: &'a Routine,
    source: usize,
    caller: Option<PointId>,
    values: IdVec<Value, Option<Use>>,
    /// Whether a `Release` of the value counts as reading it.
    pub(super) is_held: IdVec<Value, bool>,
    is_needed: IdVec<Value, bool>,
    pub(super) live_out: OnceCell<IdVec<BlockId, Vec<Value>>>,
    /// The edges into each block that the walk has yet to reach.
    incoming: IdVec<BlockId, Vec<Edge>>,
    headers: IdVec<BlockId, Option<BlockRef>>,
    /// Where the loop that starts at each header ends.
    latches: IdVec<BlockId, Option<BlockId>>,
    returns: Vec<Edge>,
}

/// The operands that an instruction reads.
pub(super) fn reads<'a>(
    routine: &'a Routine,
    inst: &'a Inst<Value>,
    is_held: &IdVec<Value, bool>,
) -> impl Iterator<Item = Value> {
    routine.operands_of(inst).iter().copied().filter(|&operand| inst.op != Op::Release || is_held[operand])
}

/// The values that something reads.
fn needed_values(routine: &Routine, is_held: &IdVec<Value, bool>) -> IdVec<Value, bool> {
    let mut phis = IdVec::filled(None, routine.value_count as usize);
    routine.phis.iter().for_each(|phi| phis[phi.result] = Some(phi));
    let mut pending: Vec<Value> =
        routine.insts.iter().flat_map(|inst| reads(routine, inst, is_held)).collect();
    pending.extend(routine.blocks.values().filter_map(|block| block.terminator.operand()));
    let mut is_needed = IdVec::filled(false, phis.len());
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_needed[value], true) {
            pending.extend(
                phis[value].into_iter().flat_map(|phi| routine.inputs_of(phi)).map(|&(_, input)| input),
            );
        }
    }
    is_needed
}

impl Builder<'_> {
    pub(super) fn root(&mut self, name: &RoutineRef, start: Option<BlockId>) {
        let code = self.source.code(name);
        self.graph.has_exact_lifetimes = code.1.has_exact_lifetimes;
        let mut frame = self.frame(name, &code);
        if start.is_none() && frame.routine.is_huge() {
            return self.hand_to_vm(name);
        }
        let first = start.unwrap_or(BlockId::new(0));
        let mut args = Uses::new();
        if start.is_some() {
            if self.graph.has_exact_lifetimes {
                // The VM has kept no other value just to release it.
                frame.is_held = frame.routine.observable_values();
                frame.is_needed = needed_values(frame.routine, &frame.is_held);
            }
            for inst in &frame.routine.insts {
                if let (Op::Const(literal), Some(result)) = (inst.op, inst.result) {
                    frame.values[result] = Some(self.literal(literal, frame.function));
                }
            }
            let phis: Vec<_> = frame.phis(first).collect();
            args.extend(phis.into_iter().map(|phi| self.value(&mut frame, phi.result)));
        } else {
            let inputs = self.declare_inputs(name);
            self.bind_inputs(&mut frame, &inputs);
        }
        frame.incoming[first].extend(self.take_edge(args));

        // Code that starts inside a loop has no header for the loops around that one. Each of those gets a
        // copy of the rest of the routine, entered by its latch, and so the graph stays reducible.
        let mut next = Some(first);
        while let Some(first) = next {
            self.blocks(&mut frame, first);
            next = (0..first.index()).map(BlockId::new).rfind(|&block| !frame.incoming[block].is_empty());
        }
        for edge in frame.returns {
            self.graph.blocks[edge.block].exit = Exit::Return(edge.args[0]);
        }
    }

    fn declare_inputs(&mut self, name: &RoutineRef) -> Uses {
        let inputs: Uses =
            self.source.summary(name).inputs.into_iter().map(|kinds| self.new_node(kinds)).collect();
        self.graph.inputs = inputs.iter().map(|input| input.node).collect();
        inputs
    }

    /// Makes code that only passes the call on. The VM adds the routine's frame to a trace.
    fn hand_to_vm(&mut self, name: &RoutineRef) {
        let mut args = self.declare_inputs(name);
        args.insert(0, self.link(Link::Routine(name.clone())));
        let summary = self.source.summary(name);
        let call = Operation::Helper(Helper::Interpret);
        let result = self.emit_fallible(call, &args, summary.result, summary.effects);
        self.close(Exit::Return(result));
    }

    /// `inputs` are the receiver or closure, and a value for each parameter.
    pub(super) fn inline(&mut self, name: &RoutineRef, inputs: &[Use]) -> Use {
        let code = self.source.code(name);
        let (call, mut frame) = (self.point, self.frame(name, &code));
        self.bind_inputs(&mut frame, inputs);
        frame.incoming[BlockId::new(0)].extend(self.take_edge([]));
        self.blocks(&mut frame, BlockId::new(0));
        self.inlining.pop();
        self.point = call;
        self.join_value(frame.returns)
    }

    fn frame<'a>(
        &mut self,
        name: &'a RoutineRef,
        (function, facts): &'a (Arc<Function>, Arc<RoutineFacts>),
    ) -> Frame<'a> {
        let routine = &function.routines[name.routine];
        let sources = &mut self.graph.sources;
        let source = sources.iter().position(|known| known == name).unwrap_or_else(|| {
            sources.push(name.clone());
            sources.len() - 1
        });
        self.inlining.push(name.clone());
        let mut latches = IdVec::filled(None, routine.blocks.len());
        for (id, block) in routine.blocks.iter() {
            block
                .terminator
                .targets()
                .filter(|&target| target <= id)
                .for_each(|header| latches[header] = Some(id));
        }
        let is_held = IdVec::filled(facts.has_exact_lifetimes, routine.value_count as usize);
        Frame {
            name,
            function,
            facts,
            routine,
            source,
            caller: self.point,
            values: IdVec::filled(None, routine.value_count as usize),
            is_needed: needed_values(routine, &is_held),
            is_held,
            live_out: OnceCell::new(),
            incoming: routine.blocks.ids().map(|_| Vec::new()).collect(),
            headers: IdVec::filled(None, routine.blocks.len()),
            latches,
            returns: Vec::new(),
        }
    }

    fn bind_inputs(&mut self, frame: &mut Frame<'_>, inputs: &[Use]) {
        let routine = frame.routine;
        for (&value, &input) in
            routine.receiver.iter().zip(inputs).chain(routine.params.iter().zip(&inputs[1..]))
        {
            frame.values[value] = Some(input.within(frame.facts.values[value]));
        }
        for (&capture, slot) in
            routine.captures.iter().zip(0..).filter(|&(&capture, _)| frame.is_needed[capture])
        {
            frame.values[capture] =
                Some(self.load_slot(inputs[0], slot, frame.facts.values[capture], Effects::NONE));
        }
    }

    fn value(&mut self, frame: &mut Frame<'_>, value: Value) -> Use {
        let found = self.unrefined_value(frame, value);
        self.known.refined(found)
    }

    /// A value that the walk has not met was defined before the loop where it started.
    pub(super) fn unrefined_value(&mut self, frame: &mut Frame<'_>, value: Value) -> Use {
        *frame.values[value].get_or_insert_with(|| {
            let input = self.new_node(frame.facts.values[value]);
            self.graph.loop_inputs.push((value, input.node));
            input
        })
    }

    fn blocks(&mut self, frame: &mut Frame<'_>, first: BlockId) {
        let outer_depth = self.loop_depth;
        let mut open_loops = Vec::new();
        for id in frame.routine.blocks.ids().skip(first.index()) {
            open_loops.retain(|&latch| latch >= id);
            open_loops.extend(frame.latches[id]);
            self.loop_depth = outer_depth + open_loops.len() as u32;
            let Some(mut args) = self.join(std::mem::take(&mut frame.incoming[id])) else { continue };
            if frame.latches[id].is_some() {
                let kinds = frame.phis(id).map(|phi| frame.facts.values[phi.result]);
                let (header, params) = self.begin_loop(args, kinds);
                (frame.headers[id], args) = (Some(header), params);
            }
            for (phi, arg) in frame.phis(id).zip(args).collect::<Vec<_>>() {
                frame.values[phi.result] = Some(arg);
            }
            self.block(frame, id, first);
        }
        self.loop_depth = outer_depth;
    }

    fn block(&mut self, frame: &mut Frame<'_>, id: BlockId, first: BlockId) {
        let block = frame.routine.blocks[id];
        let mut failures = Vec::new();
        for index in block.insts.range() {
            let inst = &frame.routine.insts[index];
            if self.current.is_none() || (inst.op == Op::Release && !self.graph.has_exact_lifetimes) {
                continue;
            }
            let operands: SmallVec<[Value; 4]> = reads(frame.routine, inst, &frame.is_held).collect();
            let args: Uses = operands.into_iter().map(|operand| self.value(frame, operand)).collect();
            if args.iter().any(|arg| arg.kinds.is_empty()) {
                self.close(Exit::Unreachable);
                break;
            }
            self.point = Some(self.graph.points.push(Point {
                source: frame.source,
                site: inst.site,
                caller: frame.caller,
            }));
            let is_guarded =
                index + 1 == block.insts.range().end && matches!(block.terminator, Terminator::Try { .. });
            if is_guarded {
                self.handler = Some(Vec::new());
            }
            let inferred = inst.result.map_or(Kinds::NULL, |result| frame.facts.values[result]);
            let dead_ends = self.dead_ends.len();
            let result = self.instruction(frame, inst.op, &args, inferred, &frame.facts.insts[index]);
            self.hold_in_dead_ends(
                frame,
                dead_ends,
                id,
                &frame.routine.insts[index..block.insts.range().end],
            );
            if is_guarded {
                failures = self.handler.take().unwrap_or_default();
            }
            if let Some(value) = inst.result {
                frame.values[value] = Some(result.within(inferred));
            }
        }
        self.terminator(frame, id, first, failures);
    }

    fn terminator(&mut self, frame: &mut Frame<'_>, id: BlockId, first: BlockId, failures: Vec<Edge>) {
        let ways = match frame.routine.blocks[id].terminator {
            Terminator::Try { ok, error } => [(Vec::from_iter(self.take_edge([])), ok), (failures, error)],
            _ if self.current.is_none() => return,
            Terminator::Jump(target) => [(Vec::from_iter(self.take_edge([])), target), (Vec::new(), target)],
            Terminator::Branch { condition, then, otherwise } => {
                let condition = self.value(frame, condition);
                let [is_true, is_false] = self.branch_on_truth(condition);
                [(Vec::from_iter(is_true), then), (Vec::from_iter(is_false), otherwise)]
            }
            Terminator::Return(value) => {
                let value = self.value(frame, value);
                return frame.returns.extend(self.take_edge([value]));
            }
        };
        for (edges, target) in ways {
            if self.join(edges).is_some() {
                self.go_to(frame, id, target, first);
            }
        }
    }

    fn go_to(&mut self, frame: &mut Frame<'_>, from: BlockId, target: BlockId, first: BlockId) {
        let routine = frame.routine;
        let mut args = Uses::new();
        for phi in frame.phis(target).collect::<Vec<_>>() {
            let inputs = routine.inputs_of(phi);
            args.push(self.value(frame, inputs[inputs.partition_point(|&(source, _)| source < from)].1));
        }
        // The return block is copied into its predecessors, so that results of different kinds do not meet.
        if let Terminator::Return(result) = routine.blocks[target].terminator
            && routine.blocks[target].insts.is_empty()
        {
            let passed = frame.phis(target).position(|phi| phi.result == result).map(|index| args[index]);
            let result = passed.unwrap_or_else(|| self.value(frame, result));
            return frame.returns.extend(self.take_edge([result]));
        }
        let header = frame.headers[target].filter(|_| (first..=from).contains(&target));
        if header.is_some() {
            self.poll();
        }
        match (self.take_edge(args), header) {
            (Some(edge), Some(header)) => {
                self.dead_ends.push(edge.block);
                self.hold_in_dead_ends(frame, self.dead_ends.len() - 1, from, &[]);
                self.jump(edge, header);
            }
            (edge, _) => frame.incoming[target].extend(edge),
        }
    }
}

impl<'a> Frame<'a> {
    /// Those that something reads.
    pub(super) fn phis(&self, block: BlockId) -> impl Iterator<Item = &'a hako_mir::Phi> + use<'a, '_> {
        self.routine.phis_of(block).iter().filter(|phi| self.is_needed[phi.result])
    }
}
