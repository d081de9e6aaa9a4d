//! The analysis of one routine: the type of each instruction's result.

use hako_abi::Kinds;
use hako_base::{BinaryOp, IdVec, Op, RoutineRef, UnaryOp, VariantId};
use hako_builtins as builtins;
use hako_mir::{BlockId, Function, Routine, Terminator, Value};
use smallvec::SmallVec;

use super::types::{Object, Origin, Type};
use super::{Inference, InstState, Place, RoutineIndex};
use crate::facts::Effects;
use crate::operators::{binary_kinds, literal_kinds};

/// For each block that is entered only when an `IsVariant` holds, its subject and variant.
fn tested_variants(routine: &Routine) -> IdVec<BlockId, Option<(Value, VariantId)>> {
    let mut tested = IdVec::filled(None, routine.blocks.len());
    let mut is_entered = IdVec::filled(false, routine.blocks.len());
    for (id, block) in routine.blocks.iter() {
        for target in block.terminator.targets() {
            let is_first_edge = !std::mem::replace(&mut is_entered[target], true);
            tested[target] = routine.insts_of(id).last().filter(|_| is_first_edge).and_then(|test| {
                match (block.terminator, test.op) {
                    (Terminator::Branch { condition, then, .. }, Op::IsVariant(variant))
                        if then == target && test.result == Some(condition) =>
                    {
                        Some((routine.operands_of(test)[0], variant))
                    }
                    _ => None,
                }
            });
        }
    }
    tested
}

impl Inference<'_> {
    pub(super) fn analyse(&mut self, index: RoutineIndex) {
        let (name, function) = self.code(index).clone();
        let routine = &function.routines[name.routine];
        let mut values = std::mem::take(&mut self.routines[index].values);
        let inputs = routine
            .receiver
            .map(|receiver| (receiver, 0))
            .into_iter()
            .chain(routine.params.iter().chain(&routine.captures).copied().zip(1..));
        for (value, input) in inputs {
            values[value] = self.read(Place::Input(index, input));
        }
        let tested = tested_variants(routine);
        let mut insts = Vec::with_capacity(routine.insts.len());
        let mut has_grown = true;
        while has_grown {
            insts.clear();
            for (id, block) in routine.blocks.iter() {
                self.join_phis(routine, id, &mut values);
                for inst in routine.insts_of(id) {
                    let operands = routine.operands_of(inst);
                    let types: SmallVec<[Type; 4]> = operands.iter().map(|&value| values[value]).collect();
                    let variant = tested[id]
                        .filter(|(subject, _)| operands.first() == Some(subject))
                        .map(|(_, variant)| variant);
                    (self.position, self.inst) = (insts.len() as u32, InstState::default());
                    let result = self.instruction(&name, &function, inst.op, &types, variant);
                    insts.push(std::mem::take(&mut self.inst));
                    if let Some(value) = inst.result {
                        values[value] = self.join(values[value], result);
                    }
                }
                if let Terminator::Return(value) = block.terminator {
                    self.write(Place::Result(index), values[value]);
                }
            }
            let headers = routine.control_forms.iter().filter_map(|form| Some(form.as_loop()?.header));
            has_grown =
                headers.fold(false, |grown, header| self.join_phis(routine, header, &mut values) | grown);
        }
        (self.routines[index].values, self.routines[index].insts) = (values, insts);
    }

    /// Gives whether one has grown.
    fn join_phis(&mut self, routine: &Routine, block: BlockId, values: &mut IdVec<Value, Type>) -> bool {
        let mut has_grown = false;
        for phi in routine.phis_of(block) {
            let joined = routine
                .inputs_of(phi)
                .iter()
                .fold(values[phi.result], |joined, &(_, input)| self.join(joined, values[input]));
            has_grown |= std::mem::replace(&mut values[phi.result], joined) != joined;
        }
        has_grown
    }

    /// `tested` is the variant that the first operand is known to be.
    fn instruction(
        &mut self,
        name: &RoutineRef,
        function: &Function,
        op: Op,
        operands: &[Type],
        tested: Option<VariantId>,
    ) -> Type {
        let tables = &function.tables;
        match op {
            Op::Const(literal) => Type::plain(literal_kinds(literal)),
            Op::Unary(op) => self.unary(op, operands[0]),
            Op::Binary(op) => {
                let kinds = binary_kinds(op, operands[0].kinds, operands[1].kinds);
                if op == BinaryOp::Add && kinds.may_be(Kinds::STRING) {
                    self.may_make_text(operands);
                }
                Type::plain(kinds)
            }
            Op::OneOf | Op::IsVariant(_) | Op::IsType(_) | Op::LacksKey(_) => Type::BOOL,
            Op::Array => {
                let elements = self.join_all(operands.iter().copied());
                self.new_container(Object::Array, elements)
            }
            Op::Map => {
                let values = self.join_all(operands.iter().copied().skip(1).step_by(2));
                self.new_container(Object::Map, values)
            }
            Op::GetField(field) => self.get_field(operands[0], &tables[field]),
            Op::SetField(field) => self.set_field(operands[0], &tables[field], operands[1]),
            Op::LoadGlobal(item) => self.load(Place::Global(tables[item].clone())).or_null(),
            Op::StoreGlobal(item) => {
                self.store(Place::Global(tables[item].clone()), operands[0], Effects::GLOBALS)
            }
            Op::NewCell => self.new_container(Object::Cell, operands[0]),
            Op::LoadCell => self.contents(operands[0], Kinds::CELL),
            Op::StoreCell => self.add_contents(operands[0], Kinds::CELL, operands[1], Effects::CELLS),
            Op::Shared(item) => self.shared_instance(&tables[item]).1,
            Op::SharedBuiltin(builtin) => {
                let owner =
                    builtins::shared_box_owner(&tables[builtin]).expect("name resolution found the box");
                self.types.object(Object::Library(owner)).1
            }
            Op::FunctionValue(item, arity) => self.closure(tables[item].function(arity).into(), &[]),
            Op::Closure(routine) => self.closure(RoutineRef { routine, ..name.clone() }, operands),
            Op::CallFunction(item) => {
                self.call_function(&tables[item].function(operands.len() as u32), Type::NULL, operands)
            }
            Op::CallBuiltin(name) => self.named_builtin(builtins::function(&tables[name]), operands),
            Op::NewBuiltin(name) => self.named_builtin(builtins::constructor(&tables[name]), operands),
            Op::CallValue => self.direct_closure_call(operands[0], &operands[1..]),
            Op::CallMethod(method) => self.direct_method_call(operands[0], &tables[method], &operands[1..]),
            Op::CallStatic(item, method) => self.static_call(&tables[item], &tables[method], operands),
            Op::CallParent(parent, method) => {
                self.parent_call(&tables[parent], operands[0], &tables[method], &operands[1..])
            }
            Op::New(item) => self.construct(&tables[item], operands),
            Op::Variant(variant) => {
                let (object, value) = self.types.object(Object::Variant(tables[variant].clone()));
                operands
                    .iter()
                    .zip(0..)
                    .for_each(|(&payload, index)| self.write(Place::Slot(object, index), payload));
                value
            }
            Op::Payload(index) => {
                let subject = tested.map_or(operands[0], |variant| {
                    self.types.object(Object::Variant(tables[variant].clone())).1
                });
                let payloads: Vec<_> = self
                    .types
                    .objects(subject, Kinds::ENUM)
                    .into_iter()
                    .map(|it| self.load(Place::Slot(it, index)))
                    .collect();
                self.join_all(payloads)
            }
            Op::Caught => Type::plain(Kinds::ERROR),
            Op::NoMatch | Op::Raise | Op::LateError(_) | Op::Halt | Op::Release => Type::NEVER,
        }
    }

    fn unary(&mut self, op: UnaryOp, operand: Type) -> Type {
        match op {
            UnaryOp::Not | UnaryOp::Truth => Type::BOOL,
            UnaryOp::Negate => Type::plain(operand.kinds & Kinds::NUMBER),
            UnaryOp::BitNot | UnaryOp::RangeBound => Type::plain(operand.kinds & Kinds::INT),
            UnaryOp::Await => self.read(Place::Wrapped(Kinds::FUTURE)),
            UnaryOp::Weak | UnaryOp::Future => {
                let kinds = if op == UnaryOp::Weak { Kinds::WEAK } else { Kinds::FUTURE };
                self.write(Place::Wrapped(kinds), operand);
                Type::plain(kinds)
            }
        }
    }

    fn closure(&mut self, routine: RoutineRef, captures: &[Type]) -> Type {
        let routine = self.routine(routine);
        let first = self.parameter_count(routine) as u32 + 1;
        captures
            .iter()
            .zip(first..)
            .for_each(|(&capture, input)| self.write(Place::Input(routine, input), capture));
        self.types.object(Object::Closure(routine)).1
    }

    pub(super) fn join_all(&mut self, types: impl IntoIterator<Item = Type>) -> Type {
        types.into_iter().fold(Type::NEVER, |joined, next| self.join(joined, next))
    }

    pub(super) fn may_make_text(&mut self, values: &[Type]) {
        self.inst.makes_text |= values.iter().any(|value| !value.kinds.is(Kinds::PLAIN));
    }

    /// Reads a place that native code accesses itself, and so needs to know the kinds of.
    pub(super) fn load(&mut self, place: Place) -> Type {
        let is_global = matches!(place, Place::Global(_));
        let held = self.read(place);
        self.inst.facts.stored |= if is_global { held.kinds | Kinds::NULL } else { held.kinds };
        held
    }

    pub(super) fn store(&mut self, place: Place, value: Type, effects: Effects) -> Type {
        self.write(place.clone(), value);
        self.overwrites(effects);
        self.load(place);
        Type::NULL
    }

    /// What the containers of these kinds hold.
    pub(super) fn contents(&mut self, containers: Type, kinds: Kinds) -> Type {
        let objects = self.types.objects(containers, kinds).into_iter();
        // Only of arrays and cells does native code read the contents.
        let each: Vec<_> = objects
            .map(|it| {
                if kinds == Kinds::MAP {
                    self.read(Place::Contents(it))
                } else {
                    self.load(Place::Contents(it))
                }
            })
            .collect();
        self.join_all(each)
    }

    pub(super) fn add_contents(
        &mut self,
        containers: Type,
        kinds: Kinds,
        value: Type,
        effects: Effects,
    ) -> Type {
        for object in self.types.objects(containers, kinds) {
            self.write(Place::Contents(object), value);
        }
        self.overwrites(effects);
        self.contents(containers, kinds);
        Type::NULL
    }

    /// The values of `JSON.parse` at the current instruction.
    pub(super) fn json(&mut self) -> Type {
        let origin = Origin::At(self.current, self.position);
        let [(array, arrays), (map, maps)] =
            [Object::Array(origin), Object::Map(origin)].map(|object| self.types.object(object));
        let any = self.join_all([Type::plain(Kinds::PLAIN), arrays, maps]);
        self.write(Place::Contents(array), any);
        self.write(Place::Contents(map), any);
        any
    }
}
