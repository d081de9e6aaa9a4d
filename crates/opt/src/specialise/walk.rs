//! The walk over one routine's MIR, whether that is the *root* (the routine being compiled) or is being
//! inlined.
//!
//! MIR lists its blocks so that every jump goes forward, except one from a loop's *latch* back to its
//! *header*. The walk takes the blocks in that order. So when it comes to a block it has seen all paths that
//! enter it from above, and joins them. A block that no path enters is skipped.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use hako_abi::{Helper, Kinds, Link};
use hako_base::{BinaryOp, Id, IdVec, Op, RoutineRef};
use hako_infer::{Effects, RoutineFacts};
use hako_mir::{BlockId, ControlForm, Function, Inst, LoopShape, Routine, Terminator, Value};
use smallvec::SmallVec;

use super::carried_records::CarriedRecords;
use super::{Builder, Edge};
use crate::Thrift;
use crate::graph::{BlockRef, Exit, Operation, Point, PointId, Use, Uses};

/// One routine in the course of its walk.
pub(super) struct Frame<'a> {
    pub(super) name: &'a RoutineRef,
    pub(super) function: &'a Function,
    pub(super) facts: &'a RoutineFacts,
    pub(super) routine: &'a Routine,
    /// The routine's index in `Graph::sources`.
    source: usize,
    /// The call that the routine is being inlined at.
    caller: Option<PointId>,
    /// What stands in the graph for each MIR value that the walk has met.
    pub(super) values: IdVec<Value, Option<Use>>,
    /// Whether a `Release` of the value counts as reading it.
    pub(super) is_held: IdVec<Value, bool>,
    /// Whether anything reads the value. A PHI or a capture that nothing reads is left out.
    is_needed: IdVec<Value, bool>,
    /// See `dead_ends`. It is computed only if a dead end needs it.
    pub(super) live_out: OnceCell<IdVec<BlockId, Vec<Value>>>,
    /// The edges into each block that the walk has yet to reach.
    incoming: IdVec<BlockId, Vec<Edge>>,
    /// The graph's block for each loop header that the walk has reached.
    headers: IdVec<BlockId, Option<BlockRef>>,
    /// For each loop header, the last block that jumps back to it.
    latches: IdVec<BlockId, Option<BlockId>>,
    /// Each loop, by its header.
    pub(super) shapes: BTreeMap<BlockId, &'a LoopShape<BlockId>>,
    pub(super) carried: CarriedRecords<'a>,
    /// The paths that return, each with its result.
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

/// The values that an instruction or terminator reads, directly or through PHIs.
fn needed_values(routine: &Routine, is_held: &IdVec<Value, bool>) -> IdVec<Value, bool> {
    let mut phis = IdVec::filled(None, routine.value_count as usize);
    for phi in &routine.phis {
        phis[phi.result] = Some(phi);
    }
    let mut pending: Vec<Value> =
        routine.insts.iter().flat_map(|inst| reads(routine, inst, is_held)).collect();
    pending.extend(routine.blocks.values().filter_map(|block| block.terminator.operand()));
    let mut is_needed = IdVec::filled(false, phis.len());
    while let Some(value) = pending.pop() {
        if is_needed[value] {
            continue;
        }
        is_needed[value] = true;
        if let Some(phi) = phis[value] {
            pending.extend(routine.inputs_of(phi).iter().map(|&(_, input)| input));
        }
    }
    is_needed
}

impl Builder<'_> {
    /// Builds the graph of the routine being compiled, from its entry or from the loop header `start`.
    pub(super) fn root(&mut self, name: &RoutineRef, start: Option<BlockId>) {
        let code = self.source.code(name);
        self.graph.has_exact_lifetimes = code.1.has_exact_lifetimes();
        self.handles_watched = self.graph.has_exact_lifetimes;
        self.runs_once = self.settings.thrift != Thrift::Nowhere && code.1.runs_once;
        let mut frame = self.frame(name, &code);
        if start.is_none() && frame.routine.is_huge() {
            return self.hand_to_vm(name);
        }
        let first = start.unwrap_or(BlockId::new(0));
        let args = if start.is_some() {
            self.enter_at_loop(&mut frame, first)
        } else {
            let inputs = self.declare_inputs(name);
            self.bind_inputs(&mut frame, &inputs);
            Uses::new()
        };
        frame.incoming[first].extend(self.take_edge(args));

        // Code that starts in an inner loop enters the outer loop in its middle. If the outer loop's latch
        // simply jumped to its header, that loop would have two entries, which code generators handle badly.
        // So the jump is left waiting, and the routine is walked again from that header, as a second copy.
        let mut next = Some(first);
        while let Some(first) = next {
            self.blocks(&mut frame, first);
            next = (0..first.index()).map(BlockId::new).rfind(|&block| !frame.incoming[block].is_empty());
        }
        for edge in frame.returns {
            self.graph.blocks[edge.block].exit = Exit::Return(edge.args[0]);
        }
    }

    /// Prepares for code that takes over from the VM at a loop's header. Gives the values of the header's PHIs.
    fn enter_at_loop(&mut self, frame: &mut Frame<'_>, header: BlockId) -> Uses {
        if self.graph.has_exact_lifetimes {
            // The VM keeps a value until its `Release` only if its death can be observed. It could not hand
            // over any other.
            let observable = frame.routine.observable_values();
            frame.is_held =
                frame.is_held.iter().map(|(value, &is_held)| is_held && observable[value]).collect();
            frame.is_needed = needed_values(frame.routine, &frame.is_held);
        }
        // Constants from before the loop need not be handed over, and are worth more as constants.
        for inst in &frame.routine.insts {
            if let (Op::Const(literal), Some(result)) = (inst.op, inst.result) {
                frame.values[result] = Some(self.literal(literal, frame.function));
            }
        }
        let phis: Vec<_> = frame.phis(header).collect();
        let mut args = phis.into_iter().map(|phi| self.value(frame, phi.result)).collect();
        self.unpack_arguments(frame, header, &mut args);
        args
    }

    fn declare_inputs(&mut self, name: &RoutineRef) -> Uses {
        let inputs: Uses =
            self.source.summary(name).inputs.into_iter().map(|kinds| self.new_node(kinds)).collect();
        self.graph.inputs = inputs.iter().map(|input| input.node).collect();
        inputs
    }

    /// For a routine too large to be worth compiling: makes code that only passes the call on to the VM. The
    /// VM adds the routine's frame to a trace.
    fn hand_to_vm(&mut self, name: &RoutineRef) {
        let mut args = self.declare_inputs(name);
        args.insert(0, self.link(Link::Routine(name.clone())));
        let summary = self.source.summary(name);
        let call = Operation::Helper(Helper::Interpret);
        let result = self.emit_fallible(call, &args, summary.result, summary.effects);
        self.close(Exit::Return(result));
    }

    /// Adds a routine's code to the current path, and gives its result. `inputs` are the receiver or closure,
    /// and a value for each parameter.
    pub(super) fn inline(&mut self, name: &RoutineRef, inputs: &[Use]) -> Use {
        let code = self.source.code(name);
        let (call, handles_watched, mut frame) = (self.point, self.handles_watched, self.frame(name, &code));
        self.bind_inputs(&mut frame, inputs);
        frame.incoming[BlockId::new(0)].extend(self.take_edge([]));
        self.blocks(&mut frame, BlockId::new(0));
        self.inlining.pop();
        (self.point, self.handles_watched) = (call, handles_watched);
        self.join_value(frame.returns)
    }

    fn frame<'a>(
        &mut self,
        name: &'a RoutineRef,
        (function, facts): &'a (Arc<Function>, Arc<RoutineFacts>),
    ) -> Frame<'a> {
        let routine = &function.routines[name.routine];
        let sources = &mut self.graph.sources;
        let mut add_source = |name: &RoutineRef| {
            sources.iter().position(|known| known == name).unwrap_or_else(|| {
                sources.push(name.clone());
                sources.len() - 1
            })
        };
        let own = add_source(name);
        // A part of a huge routine stands in a trace under that routine's name.
        let source =
            routine.host.map_or(own, |host| add_source(&RoutineRef { routine: host, ..name.clone() }));
        self.inlining.push(name.clone());
        let mut latches = IdVec::filled(None, routine.blocks.len());
        for (id, block) in routine.blocks.iter() {
            for target in block.terminator.targets() {
                if target <= id {
                    latches[target] = Some(id);
                }
            }
        }
        let is_held: IdVec<_, _> = facts.values.ids().map(|value| facts.is_watched(value)).collect();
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
            carried: self.carried_records(function, routine, facts, &latches),
            latches,
            shapes: routine
                .control_forms
                .iter()
                .filter_map(ControlForm::as_loop)
                .map(|shape| (shape.header, shape))
                .collect(),
            returns: Vec::new(),
        }
    }

    /// Gives the routine's receiver, parameters and captures their values. Captures are slots of the closure.
    fn bind_inputs(&mut self, frame: &mut Frame<'_>, inputs: &[Use]) {
        let routine = frame.routine;
        let (this, arguments) = (inputs[0], &inputs[1..]);
        if let Some(receiver) = routine.receiver {
            frame.values[receiver] = Some(this.within(frame.facts.values[receiver]));
        }
        for (&param, argument) in routine.params.iter().zip(arguments) {
            frame.values[param] = Some(argument.within(frame.facts.values[param]));
        }
        for (&capture, slot) in routine.captures.iter().zip(0..) {
            if frame.is_needed[capture] {
                let kinds = frame.facts.values[capture];
                frame.values[capture] = Some(self.load_slot(this, slot, kinds, Effects::NONE));
            }
        }
    }

    /// What stands for a MIR value, with the kinds that it can have on the current path.
    fn value(&mut self, frame: &mut Frame<'_>, value: Value) -> Use {
        let found = self.repacked(frame, value).unwrap_or_else(|| self.unrefined_value(frame, value));
        self.known.refined(found)
    }

    /// What stands for a MIR value on any path. If the walk has not met the value, it was defined before the
    /// loop where the code starts, and so becomes one of the inputs that the VM hands over.
    pub(super) fn unrefined_value(&mut self, frame: &mut Frame<'_>, value: Value) -> Use {
        *frame.values[value].get_or_insert_with(|| {
            let input = self.new_node(frame.facts.values[value]);
            self.graph.nodes[input.node].is_watched = frame.facts.is_watched(value);
            self.graph.loop_inputs.push((value, input.node));
            input
        })
    }

    /// Walks the blocks from `first` to the routine's end.
    fn blocks(&mut self, frame: &mut Frame<'_>, first: BlockId) {
        let outer_depth = self.loop_depth;
        // The latch of each loop that is around the current block.
        let mut open_loops = Vec::new();
        for id in frame.routine.blocks.ids().skip(first.index()) {
            open_loops.retain(|&latch| latch >= id);
            open_loops.extend(frame.latches[id]);
            self.loop_depth = outer_depth + open_loops.len() as u32;
            self.handles_watched = frame.phis(id).any(|phi| frame.facts.is_watched(phi.result));
            let Some(mut args) = self.join(std::mem::take(&mut frame.incoming[id])) else { continue };
            if frame.latches[id].is_some() {
                let (header, params) = self.begin_loop(args, frame.parameter_kinds(id));
                self.note_loop(frame, id, header, &params);
                (frame.headers[id], args) = (Some(header), params);
            }
            frame.receive_fields(id, &mut args);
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
            if self.current.is_none() || (inst.op == Op::Release && !frame.facts.has_exact_lifetimes()) {
                continue;
            }
            let operands: SmallVec<[Value; 4]> = reads(frame.routine, inst, &frame.is_held).collect();
            self.handles_watched =
                operands.iter().chain(&inst.result).any(|&value| frame.facts.is_watched(value));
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
            // Only a block's last instruction can have a handler.
            let is_guarded =
                index + 1 == block.insts.range().end && matches!(block.terminator, Terminator::Try { .. });
            if is_guarded {
                self.handler = Some(Vec::new());
            }
            let inferred = inst.result.map_or(Kinds::NULL, |result| frame.facts.values[result]);
            let first_new_dead_end = self.dead_ends.len();
            if let (Op::CallMethod(_), &[receiver, _]) = (inst.op, frame.routine.operands_of(inst)) {
                self.rounds_left = self.rounds_left(frame, id, receiver);
                self.is_digit_pos = inst.result.is_some_and(|result| frame.is_digit_pos(id, result));
            }
            let result = self.instruction(frame, inst.op, &args, inferred, &frame.facts.insts[index]);
            (self.rounds_left, self.is_digit_pos) = (None, false);
            if inst.op == Op::Binary(BinaryOp::Add) {
                self.note_append(frame, id, args[0], result);
            }
            let remaining = &frame.routine.insts[index..block.insts.range().end];
            self.hold_in_dead_ends(frame, first_new_dead_end, id, remaining);
            if is_guarded {
                failures = self.handler.take().unwrap_or_default();
            }
            if let Some(value) = inst.result {
                frame.values[value] = Some(result.within(inferred));
            }
        }
        self.terminator(frame, id, first, failures);
    }

    /// Leads the current path, and the `failures` of the block's last instruction, to the blocks that follow.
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

    /// Ends the current path by following the MIR's edge from `from` to `target`. This walk began at `first`.
    fn go_to(&mut self, frame: &mut Frame<'_>, from: BlockId, target: BlockId, first: BlockId) {
        let routine = frame.routine;
        let mut args = Uses::new();
        for phi in frame.phis(target).collect::<Vec<_>>() {
            let inputs = routine.inputs_of(phi);
            // A PHI's inputs are sorted by the block that they come from.
            let (_, input) = inputs[inputs.partition_point(|&(source, _)| source < from)];
            args.push(self.value(frame, input));
        }
        // If the paths met in a block that only returns, an Integer from one and a null from another would
        // become one value of both kinds, for the caller to test again. So each path returns by itself.
        if let Terminator::Return(result) = routine.blocks[target].terminator
            && routine.blocks[target].insts.is_empty()
        {
            let passed = frame.phis(target).position(|phi| phi.result == result).map(|index| args[index]);
            let result = passed.unwrap_or_else(|| self.value(frame, result));
            return frame.returns.extend(self.take_edge([result]));
        }
        self.unpack_arguments(frame, target, &mut args);
        let is_back_edge = (first..=from).contains(&target);
        let Some(header) = frame.headers[target].filter(|_| is_back_edge) else {
            frame.incoming[target].extend(self.take_edge(args));
            return;
        };
        self.poll();
        if let Some(edge) = self.take_edge(args) {
            self.dead_ends.push(edge.block);
            self.hold_in_dead_ends(frame, self.dead_ends.len() - 1, from, &[]);
            self.jump(edge, header);
        }
    }
}

impl<'a> Frame<'a> {
    /// The block's PHIs, without those that nothing reads.
    pub(super) fn phis(&self, block: BlockId) -> impl Iterator<Item = &'a hako_mir::Phi> + use<'a, '_> {
        self.routine.phis_of(block).iter().filter(|phi| self.is_needed[phi.result])
    }
}
