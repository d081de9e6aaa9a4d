//! The result of each operator, by the kinds of its operands. A mix that fails gives nothing.

use hako_abi::Kinds;
use hako_base::{BinaryOp, Literal};

pub fn literal_kinds(literal: Literal) -> Kinds {
    match literal {
        Literal::Null => Kinds::NULL,
        Literal::Bool(_) => Kinds::BOOL,
        Literal::Int(_) => Kinds::INT,
        Literal::Float(_) => Kinds::FLOAT,
        Literal::String(_) => Kinds::STRING,
    }
}

fn when(condition: bool, kinds: Kinds) -> Kinds {
    if condition { kinds } else { Kinds::NONE }
}

/// Integer for two Integers, and Float for any other two numbers.
pub fn arithmetic_kinds(a: Kinds, b: Kinds) -> Kinds {
    let are_numbers = a.may_be(Kinds::NUMBER) && b.may_be(Kinds::NUMBER);
    (a & b & Kinds::INT) | when(are_numbers, (a | b) & Kinds::FLOAT)
}

pub fn binary_kinds(op: BinaryOp, a: Kinds, b: Kinds) -> Kinds {
    use BinaryOp::*;
    if a.is_empty() || b.is_empty() {
        return Kinds::NONE;
    }
    match op {
        Add => arithmetic_kinds(a, b) | when((a | b).may_be(Kinds::STRING), Kinds::STRING),
        Multiply => {
            arithmetic_kinds(a, b) | when(a.may_be(Kinds::STRING) && b.may_be(Kinds::INT), Kinds::STRING)
        }
        Subtract | Divide | Remainder => arithmetic_kinds(a, b),
        ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor => a & b & Kinds::INT,
        Equal | NotEqual => Kinds::BOOL,
        Less | LessOrEqual | Greater | GreaterOrEqual => {
            when(!arithmetic_kinds(a, b).is_empty() || (a & b).may_be(Kinds::STRING), Kinds::BOOL)
        }
    }
}

/// What an operand must have been, given that the operator did not fail.
pub fn operand_kinds(op: BinaryOp, other: Kinds, is_left: bool) -> Kinds {
    use BinaryOp::*;
    match op {
        Equal | NotEqual => Kinds::ANY,
        Add if other.may_be(Kinds::STRING) => Kinds::ANY,
        Add => Kinds::NUMBER | Kinds::STRING,
        Multiply => Kinds::NUMBER | when(is_left, Kinds::STRING),
        Subtract | Divide | Remainder => Kinds::NUMBER,
        ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor => Kinds::INT,
        Less | LessOrEqual | Greater | GreaterOrEqual => {
            when(other.may_be(Kinds::NUMBER), Kinds::NUMBER)
                | when(other.may_be(Kinds::STRING), Kinds::STRING)
        }
    }
}
