//! What each step of a routine, and of start-up, does to types.

use hako_abi::Kinds;
use hako_base::{BinaryOp, EntryPoint, Op, Receiver, RoutineId, RoutineRef, StartupStep, Tables, UnaryOp};
use hako_builtins as builtins;
use smallvec::SmallVec;

use crate::constraints::{Constraints, RoutineConstraints, Rule, Step, takes_key};
use crate::facts::Effects;
use crate::one_file::{Holder, operator_result};
use crate::operations::Operation;
use crate::operators::binary_kinds;
use crate::places::Place;
use crate::solver::Solver;
use crate::tasks::Job;
use crate::types::{Object, Type};

impl Solver<'_> {
    pub(crate) fn startup_step(&mut self, index: usize) {
        let startup = self.startup.clone();
        match (startup.steps.get(index), &startup.entry) {
            (Some(StartupStep::TopLevel(function)), _) => _ = self.call_function(function, Type::NULL, &[]),
            (Some(StartupStep::InitialiseShared(item)), _) => {
                let (class, instance) = self.shared_instance(item);
                self.initialise(&class.decl.shared_init, instance);
            }
            (None, Some(entry)) if index == startup.steps.len() => {
                let receiver = self.entry_receiver(entry);
                self.site = 0;
                let command_line = self.new_container(Object::Array, 0, Type::STRING);
                let arguments = if entry.function.key.arity > 0 { vec![command_line] } else { Vec::new() };
                self.call_function(&entry.function, receiver, &arguments);
            }
            (None, None) if index == startup.steps.len() => {
                for export in &startup.exports {
                    let receiver = self.entry_receiver(export);
                    self.site = 0;
                    let arguments = vec![self.json(); export.function.key.arity as usize];
                    self.call_function(&export.function, receiver, &arguments);
                }
            }
            (None, _) => {}
        }
    }

    fn entry_receiver(&mut self, entry: &EntryPoint) -> Type {
        match &entry.receiver {
            Some(Receiver::Shared(item)) => self.shared_instance(item).1,
            Some(Receiver::New(item)) => self.construct(item, &[]),
            None => Type::NULL,
        }
    }

    /// Evaluates a step, and wakes the steps that use its result if that has grown.
    pub(crate) fn routine_step(&mut self, name: &RoutineRef, function: &Constraints, index: usize) {
        let (task, code) = (self.task, &function.routines[name.routine]);
        // A place may still have had a reader from code that has been replaced by shorter code.
        let Some(step) = code.steps.get(index) else { return };
        let result = self.evaluate(name, &function.tables, code, step);
        let Some(value) = step.result else { return };
        let before = self.tasks[task].values[value];
        let joined = self.join(before, result);
        if joined != before {
            self.tasks[task].values[value] = joined;
            for &user in code.users_of(value) {
                self.tasks.wake((task, user));
            }
        }
    }

    pub(crate) fn evaluate(
        &mut self,
        name: &RoutineRef,
        tables: &Tables,
        code: &RoutineConstraints,
        step: &Step,
    ) -> Type {
        let values = &self.tasks[self.task].values;
        let operands: SmallVec<[Type; 4]> =
            code.operands_of(step).iter().map(|&value| values[value]).collect();
        match step.rule {
            Rule::Input(input) => {
                let passed = self.read(Place::Input(self.task, input));
                if self.is_one_file() { self.input_in_file(name, input, passed) } else { passed }
            }
            Rule::Capture(capture) => self.read(Place::Capture(self.task, capture)),
            Rule::CopyOfFailure if self.is_one_file() => self.without_successes(operands[0]),
            Rule::Copy | Rule::CopyOfFailure => operands[0],
            Rule::Return => {
                let mut result = operands[0];
                if self.is_one_file() && name.routine == RoutineId::main() {
                    result = self.with_given(Holder::Result(&name.function), result);
                }
                self.write(Place::Result(self.task), result);
                Type::NEVER
            }
            Rule::Constant(kinds) => Type::plain(kinds),
            Rule::Payload(variant, index) => {
                let (variant, _) = self.types.object(Object::Variant(tables[variant].clone()));
                let payload = self.load(Place::Payload(variant, index));
                self.join(payload, self.unseen())
            }
            Rule::Instruction { op: Op::Map, site } => {
                self.site = site;
                let map =
                    self.literal_map(code.operands_of(step).iter().step_by(2).map(|key| code.keys.get(key)));
                for (key, entry) in code.operands_of(step).iter().step_by(2).zip(operands.chunks(2)) {
                    self.put_under(map, code.keys.get(key), entry[1]);
                }
                map
            }
            Rule::Instruction { op, site } => {
                self.site = site;
                if let (Op::CallMethod(method), [_, key, rest @ ..]) = (op, code.operands_of(step)) {
                    self.key =
                        code.keys.get(key).filter(|_| takes_key(&tables[method], 1 + rest.len())).cloned();
                }
                let result = self.instruction(name, tables, op, &operands);
                self.key = None;
                match (op, code.operands_of(step)) {
                    (Op::CallMethod(_), [items, _]) if code.loop_items.binary_search(items).is_ok() => {
                        self.loop_variable(operands[0], result)
                    }
                    _ => result,
                }
            }
        }
    }

    /// A `for` loop calls `get` only with an index below the length. So its variable is null only if an element
    /// is, and an array that the loop fills from it can keep its numbers unboxed.
    fn loop_variable(&mut self, items: Type, mut result_of_get: Type) -> Type {
        if !self.contents(items, Kinds::ARRAY).kinds.may_be(Kinds::NULL) {
            result_of_get.kinds = result_of_get.kinds - Kinds::NULL;
        }
        result_of_get
    }

    fn instruction(&mut self, name: &RoutineRef, tables: &Tables, op: Op, operands: &[Type]) -> Type {
        match op {
            Op::Unary(op) => self.unary(op, operands[0]),
            Op::Binary(op) => {
                let kinds = binary_kinds(op, operands[0].kinds, operands[1].kinds);
                if op == BinaryOp::Add && kinds.may_be(Kinds::STRING) {
                    self.may_make_text(operands);
                }
                operator_result(
                    kinds,
                    binary_kinds(op, operands[0].possible_kinds(), operands[1].possible_kinds()),
                )
            }
            Op::Array => {
                let elements = self.join_all(operands.iter().copied());
                let array = self.new_container(Object::Array, 0, elements);
                self.record_elements(array)
            }
            Op::Map => unreachable!("it needs its keys"),
            Op::GetField(field) => {
                self.record_cases(&Operation::GetField(tables[field].clone()), operands[0]);
                self.record_cases_of_records(operands[0], &tables[field]);
                self.get_field(operands[0], &tables[field])
            }
            Op::SetField(field) => self.set_field(operands[0], &tables[field], operands[1]),
            Op::LoadGlobal(item) => {
                let assigned = self.load(Place::Global(tables[item].clone()));
                if self.is_one_file() {
                    return self.with_given(Holder::Global(&tables[item]), assigned);
                }
                if self.may_precede_definition(&tables[item]) {
                    return assigned.or_null();
                }
                self.record_fixed_value(&tables[item]);
                assigned
            }
            Op::StoreGlobal(item) => {
                self.note_assignment(&tables[item]);
                self.store(Place::Global(tables[item].clone()), operands[0], Effects::GLOBALS)
            }
            Op::NewCell => self.new_container(Object::Cell, 0, operands[0]),
            Op::LoadCell => self.contents(operands[0], Kinds::CELL),
            Op::StoreCell => self.add_contents(operands[0], Kinds::CELL, operands[1], Effects::CELLS),
            Op::Shared(item) => self.shared_instance(&tables[item]).1,
            Op::SharedBuiltin(builtin) => {
                let owner =
                    builtins::shared_box_owner(&tables[builtin]).expect("name resolution found the box");
                self.types.object(Object::Library(owner)).1
            }
            Op::FunctionValue(item, _) if self.is_elsewhere(&tables[item].file) => {
                Type::plain(Kinds::CLOSURE)
            }
            Op::FunctionValue(item, arity) => self.closure(tables[item].function(arity).into(), &[]),
            Op::Closure(routine) => self.closure(RoutineRef { routine, ..name.clone() }, operands),
            Op::CallFunction(item) => {
                self.call_function(&tables[item].function(operands.len() as u32), Type::NULL, operands)
            }
            Op::CallBuiltin(name) => {
                let builtin = builtins::function(&tables[name]);
                if let (Some(builtins::Owner::Syntax), &[subject]) =
                    (builtin.map(|builtin| builtin.owner), operands)
                {
                    self.record_library(subject);
                }
                self.named_builtin(builtin, operands)
            }
            Op::NewBuiltin(name) => {
                let made = self.named_builtin(builtins::constructor(&tables[name]), operands);
                self.record_elements(made)
            }
            Op::CallValue => {
                self.record_cases(&Operation::Call { arguments: operands.len() - 1 }, operands[0]);
                self.closure_call(operands[0], &operands[1..])
            }
            Op::CallMethod(method) => self.direct_method_call(operands[0], &tables[method], &operands[1..]),
            Op::CallStatic(item, method) => self.static_call(&tables[item], &tables[method], operands),
            Op::CallParent(parent, method) => {
                self.parent_call(&tables[parent], operands[0], &tables[method], &operands[1..])
            }
            Op::New(item) => self.construct(&tables[item], operands),
            Op::Variant(variant) => {
                let (object, value) = self.types.object(Object::Variant(tables[variant].clone()));
                for (&payload, index) in operands.iter().zip(0..) {
                    self.write(Place::Payload(object, index), payload);
                }
                value
            }
            Op::Payload(index) => {
                let payload = self.apply(&Operation::Payload(index), operands[0], &[]);
                self.join(payload, self.unseen())
            }
            Op::LateError(_) => self.unseen(),
            Op::Const(_)
            | Op::OneOf
            | Op::IsVariant(_)
            | Op::IsType(_)
            | Op::LacksKey(_)
            | Op::Caught
            | Op::NoMatch
            | Op::Raise
            | Op::Halt
            | Op::Mark(..)
            | Op::Release => unreachable!("its rule is a constant"),
        }
    }

    /// Records all that a new array will ever hold, so that machine code can give it room of the right kind.
    fn record_elements(&mut self, made: Type) -> Type {
        if self.wants_details {
            self.contents(made, Kinds::ARRAY);
        }
        made
    }

    fn unary(&mut self, op: UnaryOp, operand: Type) -> Type {
        match op {
            UnaryOp::Not | UnaryOp::Truth => Type::BOOL,
            UnaryOp::Negate => {
                operator_result(operand.kinds & Kinds::NUMBER, operand.possible_kinds() & Kinds::NUMBER)
            }
            UnaryOp::BitNot | UnaryOp::RangeBound => Type::plain(operand.possible_kinds() & Kinds::INT),
            UnaryOp::Await => self.wrapped(Kinds::FUTURE),
            UnaryOp::Weak | UnaryOp::Future => {
                let kinds = if op == UnaryOp::Weak { Kinds::WEAK } else { Kinds::FUTURE };
                self.write(Place::Wrapped(kinds), operand);
                if op == UnaryOp::Weak {
                    self.write(Place::Observed, operand);
                }
                Type::plain(kinds)
            }
        }
    }

    /// What any future or weak reference holds.
    pub(crate) fn wrapped(&mut self, kinds: Kinds) -> Type {
        let held = self.read(Place::Wrapped(kinds));
        self.join(held, self.unseen())
    }

    fn closure(&mut self, routine: RoutineRef, captures: &[Type]) -> Type {
        let routine = self.routine(routine);
        for (&capture, index) in captures.iter().zip(0..) {
            self.write(Place::Capture(routine, index), capture);
        }
        self.types.object(Object::Closure(routine)).1
    }

    /// The step may ask for the text of these values, and so call the `toString` of any instance.
    pub(crate) fn may_make_text(&mut self, values: &[Type]) {
        if values.iter().any(|value| !value.kinds.is(Kinds::PLAIN)) {
            let make_text = self.shared_task(Job::MakeText);
            self.callees.push(make_text);
        }
    }

    /// Reads a place that machine code accesses itself, and so needs to know the kinds of.
    pub(crate) fn load(&mut self, place: Place) -> Type {
        // A global is null until it is first assigned.
        let initial = if matches!(place, Place::Global(_)) { Kinds::NULL } else { Kinds::NONE };
        let held = self.read(place);
        self.facts.stored |= held.kinds | initial;
        held
    }

    pub(crate) fn store(&mut self, place: Place, value: Type, effects: Effects) -> Type {
        self.write(place.clone(), value);
        self.overwrites(effects);
        self.load(place);
        Type::NULL
    }

    /// What the arrays or cells among the containers hold.
    pub(crate) fn contents(&mut self, containers: Type, kinds: Kinds) -> Type {
        // Only the function that made a cell can reach it.
        let mut all = if kinds == Kinds::CELL { containers.open_part() } else { self.unseen() };
        for container in self.types.objects(containers, kinds) {
            let held = self.load(Place::Contents(container));
            all = self.join(all, held);
        }
        all
    }

    pub(crate) fn add_contents(
        &mut self,
        containers: Type,
        kinds: Kinds,
        value: Type,
        effects: Effects,
    ) -> Type {
        for container in self.types.objects(containers, kinds) {
            self.write(Place::Contents(container), value);
        }
        self.overwrites(effects);
        self.contents(containers, kinds);
        Type::NULL
    }

    /// The values that a parser such as `JSON.parse` gives at the current step.
    pub(crate) fn json(&mut self) -> Type {
        let [(array, arrays), (map, maps)] = [Object::Array, Object::Map].map(|kind| self.container(kind, 0));
        let any = self.join_all([Type::plain(Kinds::PLAIN), arrays, maps]);
        self.write(Place::Contents(array), any);
        self.write(Place::Contents(map), any);
        any
    }
}
