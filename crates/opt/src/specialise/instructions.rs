//! One MIR instruction: chooses the code that specialises its operation.

use hako_abi::{Helper, Kinds, Link, Tag};
use hako_base::{Literal, Op, RoutineRef};
use hako_builtins::{self as builtins, ArrayId, EntryId};
use hako_infer::{Effects, InstFacts, may_construct};
use hako_mir::Function;

use super::split::{Need, Split};
use super::walk::Frame;
use super::{Builder, Origin};
use crate::graph::{Constant, Operation, Slot, Use};

impl Builder<'_> {
    pub(super) fn literal(&mut self, literal: Literal, function: &Function) -> Use {
        self.constant(match literal {
            Literal::Null => Constant::Null,
            Literal::Bool(value) => Constant::Bool(value),
            Literal::Int(value) => Constant::Int(value),
            Literal::Float(bits) => Constant::Float(bits),
            Literal::String(text) => Constant::String(function.tables[text].clone()),
        })
    }

    /// `result` is what inference says the instruction gives.
    pub(super) fn instruction(
        &mut self,
        frame: &Frame<'_>,
        op: Op,
        args: &[Use],
        result: Kinds,
        facts: &InstFacts,
    ) -> Use {
        let tables = &frame.function.tables;
        match op {
            Op::Const(literal) => self.literal(literal, frame.function),
            Op::Unary(op) => self.unary(op, args[0], result),
            Op::Binary(op) => self.binary(op, args[0], args[1], facts.effects),
            Op::OneOf => self.one_of(args[0], &args[1..]),
            Op::Array if args.is_empty() => self.empty_array(facts),
            Op::Array => self.array(args),
            Op::Map => self.map(args),

            Op::GetField(name) => self.get_field(args[0], &tables[name], result, facts),
            Op::LacksKey(name) => self.lacks_key(args[0], &tables[name]),
            Op::SetField(name) => {
                // While an instance is being made, its fields may still be null.
                let old = if may_construct(&frame.name.function.key) {
                    facts.stored | Kinds::NULL
                } else {
                    facts.stored
                };
                self.set_field(args[0], &tables[name], args[1], old, facts)
            }
            Op::LoadGlobal(item) => self.load_global(&tables[item], result, facts.fixed),
            Op::StoreGlobal(item) => self.store_global(&tables[item], args[0], facts.stored),
            Op::NewCell => self.record(Tag::Cell, Constant::Int(0), Constant::Int(0), args),
            Op::LoadCell => self.load_slot(args[0].within(Kinds::CELL), 0, result, Effects::CELLS),
            Op::StoreCell => self.store_slot(
                args[0].within(Kinds::CELL),
                Slot::OfRecord(0),
                args[1],
                facts.stored,
                Effects::CELLS,
            ),

            Op::Shared(item) => self.shared(&tables[item]),
            Op::SharedBuiltin(name) => self.link(Link::SharedBuiltin(tables[name].clone())),
            Op::FunctionValue(item, arity) => {
                let function = tables[item].function(arity);
                let closure = self.link(Link::FunctionValue(function.clone()));
                self.origins.insert(closure.node, Origin::Record(Link::Routine(function.into())));
                closure
            }
            Op::Closure(routine) => {
                let parameters = Constant::Int(frame.function.routines[routine].params.len() as i64);
                let id = Link::Routine(RoutineRef { routine, ..frame.name.clone() });
                self.record(Tag::Closure, Constant::Link(id), parameters, args)
            }

            Op::CallFunction(item) => {
                let this = self.null();
                self.call(&tables[item].function(args.len() as u32).into(), this, args, true)
            }
            Op::CallBuiltin(name) => match builtins::function(&tables[name]) {
                Some(builtin) if let EntryId::Syntax(id) = builtin.id => {
                    self.syntax_builtin(builtin, id, args, result, facts)
                }
                builtin => self.builtin_function(builtin, args, result, facts.effects),
            },
            Op::NewBuiltin(name) => match builtins::constructor(&tables[name]) {
                Some(builtin) if builtin.id == EntryId::Array(ArrayId::New) => self.empty_array(facts),
                builtin => self.builtin_function(builtin, args, result, facts.effects),
            },
            Op::CallValue => self.call_value(args[0], &args[1..], result, facts),
            Op::CallMethod(name) => self.call_method(args[0], &tables[name], &args[1..], result, facts),
            Op::CallStatic(item, name) if facts.is_answered => {
                let receiver = self.shared(&tables[item]);
                self.call_method(receiver, &tables[name], args, result, facts)
            }
            Op::CallStatic(item, name) => {
                let words = [
                    self.link(Link::Box(tables[item].clone())),
                    self.symbol(&tables[name]),
                    self.int(args.len() as i64),
                ];
                self.fail(Helper::NoStaticMethod, &words)
            }
            Op::CallParent(parent, name) => {
                self.call_parent(&tables[parent], &tables[name], args, result, facts)
            }
            Op::New(item) => self.construct(&tables[item], args, facts),

            Op::Variant(variant) if args.is_empty() => self.link(Link::PlainVariant(tables[variant].clone())),
            Op::Variant(variant) => {
                let (id, name) =
                    (Link::Variant(tables[variant].clone()), Link::Symbol(tables[variant].name.clone()));
                self.record(Tag::Enum, Constant::Link(id), Constant::Link(name), args)
            }
            Op::IsVariant(variant) => self.is_variant(args[0], Link::Variant(tables[variant].clone())),
            Op::Payload(index) => self.load_slot(args[0].within(Kinds::ENUM), index, result, Effects::NONE),
            Op::IsType(name) => {
                let name = self.constant(Constant::String(tables[name].clone()));
                let mut split = Split::default();
                self.case(&mut split, &[Need::fast(args[0], Kinds::INSTANCE)], |this, [instance]| {
                    this.has_type(instance, name)
                });
                self.basic_type_test(&mut split, Need::fast(args[0], Kinds::NONE), name);
                self.otherwise(split, Helper::IsType, &[args[0], name], Kinds::BOOL, Effects::NONE)
            }

            Op::Caught => {
                // The frames of this function are in the trace already.
                self.point = None;
                self.helper(Helper::Catch, &[], Kinds::ERROR)
            }
            Op::Raise => self.fail(Helper::Raise, args),
            Op::NoMatch => self.fail(Helper::NoMatch, args),
            Op::Mark(..) => unreachable!("code with marks runs only on the VM"),
            Op::Halt => self.fail(Helper::Halt, args),
            Op::LateError(message) => {
                let message = self.constant(Constant::String(tables[message].clone()));
                self.fail(Helper::LateError, &[message])
            }
            Op::Release => self.emit(Operation::Hold, args, Kinds::NULL, Effects::NONE),
        }
    }

    pub(super) fn symbol(&mut self, name: &hako_base::Text) -> Use {
        self.link(Link::Symbol(name.clone()))
    }
}
