//! What an instruction needs of an operand in order not to fail.

use hako_abi::Kinds;
use hako_base::{BinaryOp, Op, Tables, Text, UnaryOp};
use hako_builtins::{Accepts, Builtin};
use hako_infer::operators::operand_kinds;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Demand {
    /// It has a method of this name, for this many arguments.
    Method(Text, usize),
    /// It is something that has fields.
    Field(Text),
    /// It has one of these kinds, as this operator needs.
    Operand(Kinds, &'static str),
    /// It is a closure.
    Call,
}

impl Demand {
    /// `other` is what the other operand of a binary operator may be.
    pub(crate) fn of(
        op: Op,
        position: usize,
        other: Kinds,
        tables: &Tables,
        operands: usize,
    ) -> Option<Demand> {
        Some(match (op, position) {
            (Op::CallMethod(name), 0) => Demand::Method(tables[name].clone(), operands - 1),
            (Op::GetField(name) | Op::SetField(name), 0) => Demand::Field(tables[name].clone()),
            (Op::CallValue, 0) => Demand::Call,
            (Op::Binary(BinaryOp::Equal | BinaryOp::NotEqual), _) => return None,
            (Op::Binary(op), _) => Demand::Operand(operand_kinds(op, other, position == 0), op.symbol()),
            (Op::Unary(UnaryOp::Negate), _) => Demand::Operand(Kinds::NUMBER, "-"),
            (Op::Unary(UnaryOp::BitNot), _) => Demand::Operand(Kinds::INT, "~"),
            (Op::Unary(UnaryOp::RangeBound), _) => Demand::Operand(Kinds::INT, ".."),
            _ => return None,
        })
    }

    /// Completes "`f` …" for a function that makes this demand of its parameter.
    pub(crate) fn describe(&self, parameter: &str) -> String {
        match self {
            Demand::Method(name, _) => format!("calls `{parameter}.{name}`"),
            Demand::Field(name) => format!("uses `{parameter}.{name}`"),
            Demand::Operand(_, symbol) => format!("uses `{parameter}` with `{symbol}`"),
            Demand::Call => format!("calls `{parameter}`"),
        }
    }
}

/// The kinds that a built-in takes as the argument at this position, and how a message calls them. `None` if it
/// takes anything.
pub(crate) fn accepted_by(builtin: &Builtin, position: usize) -> Option<(Kinds, &'static str)> {
    Some(match builtin.parameters.get(position)?.accepts {
        Accepts::Int => (Kinds::INT, "an Integer"),
        Accepts::Number => (Kinds::NUMBER, "a number"),
        Accepts::Text => (Kinds::PLAIN - Kinds::NULL, "a String"),
        Accepts::Key => (Kinds::PLAIN, "a key"),
        Accepts::Array => (Kinds::ARRAY, "an Array"),
        Accepts::Map => (Kinds::MAP, "a Map"),
        Accepts::Closure => (Kinds::CLOSURE, "a closure"),
        Accepts::Library(owner) => (Kinds::LIBRARY, owner.name()),
        _ => return None,
    })
}
