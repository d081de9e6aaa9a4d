//! The function's entry, and its calls of routines and helpers. `hako_abi`'s `convention` says how values are
//! passed.

use hako_abi::{FAILED, Helper, Kinds, Link, Pass, REGISTER_WORDS, Repr, context, layout};
use hako_base::RoutineRef;
use hako_lir::{Callee, Exit, Inst, Operand, Region, Relation, Test, Type, Width};

use super::Lowerer;
use super::emit::{at, test};
use super::records::Place;
use super::values::Held;
use crate::graph::Operation;

fn word_at(base: Operand, index: usize, region: Region) -> hako_lir::Address {
    at(base, index * size_of::<u64>(), Width::Word, region)
}

impl Lowerer<'_> {
    /// Moves the inputs from where the caller put them into their nodes' variables, and checks the stack.
    pub(super) fn prologue(&mut self) {
        let graph = self.graph;
        if graph.starts_at_loop {
            let values = self.parameter();
            for (index, &(_, node)) in graph.loop_inputs.iter().enumerate() {
                let place = Place { base: values, offset: index * layout::VALUE_SIZE, region: Region::Any };
                let (home, value) = (self.home(node), self.peek(place, graph.nodes[node].kinds));
                self.assign(home, value);
            }
            return;
        }

        let count: usize = graph.inputs.iter().map(|&node| graph.nodes[node].kinds.repr().words()).sum();
        let mut words: Vec<_> = (0..count.min(REGISTER_WORDS)).map(|_| self.parameter()).collect();
        if count > REGISTER_WORDS {
            // The last register points to the words that did not fit.
            let rest = words.pop().expect("there are registers");
            for index in 0..count - words.len() {
                words.push(self.read(word_at(rest, index, Region::Any)));
            }
        }
        let mut words = words.into_iter();
        for &node in &graph.inputs {
            let home = self.home(node);
            let tag = if home.tag.is_some() { words.next() } else { None };
            if home.kinds.repr() != Repr::Nothing
                && let Some(payload) = words.next()
            {
                self.assign(home, Held { kinds: home.kinds, tag, payload });
            }
        }

        // Only direct calls can recurse unchecked. A call through the runtime makes these checks itself.
        let mut insts = graph.blocks.values().flat_map(|block| &block.insts);
        if insts.any(|inst| matches!(inst.op, Operation::Call { .. })) {
            let position = self.var(Type::Word);
            self.push(Inst::StackPosition { to: position });
            let limit = self.read(at(Operand::Context, context::STACK_LIMIT, Width::Word, Region::Constant));
            self.require_or_fail(test(limit, Relation::Below, position), Helper::StackOverflow, &[]);
            if self.settings.is_interruptible {
                self.poll();
            }
        }
    }

    fn parameter(&mut self) -> Operand {
        let var = self.var(Type::Word);
        self.function.params.push(var);
        var.into()
    }

    pub(super) fn poll(&mut self) {
        let flag = self.read(at(Operand::Context, context::INTERRUPT, Width::Word, Region::Constant));
        let is_set = self.read(at(flag, 0, Width::Byte, Region::Volatile));
        self.require_or_fail(test(is_set, Relation::Equal, 0), Helper::Poll, &[]);
    }

    /// Where the test does not hold, has the helper raise the failure.
    pub(super) fn require_or_fail(&mut self, test: Test, helper: Helper, args: &[Held]) {
        let failing = self.new_block(true);
        self.require(test, failing);
        self.aside(failing, |this| {
            this.call_helper(helper, args);
            let failure = this.failure();
            this.close(Exit::Jump(failure));
        });
    }

    fn use_scratch(&mut self, bytes: usize) {
        self.function.scratch_bytes = self.function.scratch_bytes.max(bytes as u32);
    }

    fn call(&mut self, callee: Callee, args: Vec<Operand>) -> (Operand, Operand) {
        let (tag, payload) = (self.var(Type::Word), self.var(Type::Word));
        self.push(Inst::Call { results: [Some(tag), Some(payload)], callee, args });
        (tag.into(), payload.into())
    }

    /// Gives the tag and payload of the result, without looking for a failure.
    pub(super) fn call_helper(&mut self, helper: Helper, args: &[Held]) -> (Operand, Operand) {
        let mut words = Vec::new();
        if helper.takes_context() {
            words.push(Operand::Context);
        }
        for (index, pass) in helper.parameters().iter().enumerate() {
            match pass {
                Pass::Word | Pass::OwnedWord => words.push(self.word(args[index])),
                Pass::Value | Pass::OwnedValue => {
                    words.extend([self.tag(args[index]), self.word(args[index])])
                }
                Pass::List => {
                    let values = &args[index..];
                    // An empty list needs an address all the same.
                    self.use_scratch(values.len().max(1) * layout::VALUE_SIZE);
                    for (index, &value) in values.iter().enumerate() {
                        self.initialise(
                            Place {
                                base: Operand::Scratch,
                                offset: index * layout::VALUE_SIZE,
                                region: Region::Scratch,
                            },
                            value,
                        );
                    }
                    words.extend([Operand::Scratch, Operand::Int(values.len() as i64)]);
                }
            }
        }
        self.call(Callee::Helper(helper), words)
    }

    pub(super) fn leave_if_failed(&mut self, tag: Operand) {
        let failure = self.failure();
        self.require(test(tag, Relation::NotEqual, FAILED as i64), failure);
    }

    /// Calls a helper, leaves if it has failed, and otherwise assigns what it gave to `result`.
    pub(super) fn call_helper_into(&mut self, helper: Helper, args: &[Held], result: Held) {
        let (tag, payload) = self.call_helper(helper, args);
        if helper.takes_context() {
            self.leave_if_failed(tag);
        }
        self.take_result(tag, payload, result);
    }

    fn take_result(&mut self, tag: Operand, payload: Operand, result: Held) {
        let value = self.trusted(tag, payload, result.kinds);
        self.assign(result, value);
    }

    pub(super) fn call_routine(
        &mut self,
        routine: &RoutineRef,
        inputs: &[Kinds],
        args: &[Held],
        result: Held,
    ) {
        let mut words = Vec::new();
        for (kinds, &arg) in inputs.iter().zip(args) {
            match kinds.repr() {
                Repr::Nothing => {}
                Repr::Tagged => words.extend([self.tag(arg), self.word(arg)]),
                Repr::Exact(_) | Repr::String | Repr::Nullable(_) => words.push(self.word(arg)),
            }
        }
        if words.len() > REGISTER_WORDS {
            let rest = words.split_off(REGISTER_WORDS - 1);
            self.use_scratch(rest.len() * size_of::<u64>());
            for (index, word) in rest.into_iter().enumerate() {
                self.write(word_at(Operand::Scratch, index, Region::Scratch), word);
            }
            words.push(Operand::Scratch);
        }
        let callee = Callee::Routine(self.link_id(Link::Routine(routine.clone())));
        let (tag, payload) = self.call(callee, words);
        self.leave_if_failed(tag);
        self.take_result(tag, payload, result);
    }
}
