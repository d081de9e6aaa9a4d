//! The operators of the language, as the parser, every IR and the runtime name them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u8)]
pub enum UnaryOp {
    Negate,
    BitNot,
    Weak,
    Await,
    Not,
    /// The operand's truth, as a Bool.
    Truth,
    /// A finished future holding the operand.
    Future,
    /// The operand itself, which as the bound of a `for` loop must be an Integer.
    RangeBound,
}

/// An operator that always evaluates both operands. `&&`, `||` and `??` become branches instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u8)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl UnaryOp {
    /// Each operator stands at the index `op as usize`.
    pub const ALL: [UnaryOp; 8] = {
        use UnaryOp::*;
        [Negate, BitNot, Weak, Await, Not, Truth, Future, RangeBound]
    };

    pub fn name(self) -> &'static str {
        match self {
            UnaryOp::Negate => "negate",
            UnaryOp::Not => "not",
            UnaryOp::BitNot => "bit_not",
            UnaryOp::Truth => "truth",
            UnaryOp::Weak => "weak",
            UnaryOp::Future => "future",
            UnaryOp::Await => "await",
            UnaryOp::RangeBound => "range_bound",
        }
    }
}

impl BinaryOp {
    /// Each operator stands at the index `op as usize`.
    pub const ALL: [BinaryOp; 16] = {
        use BinaryOp::*;
        [
            Add,
            Subtract,
            Multiply,
            Divide,
            Remainder,
            BitAnd,
            BitOr,
            BitXor,
            ShiftLeft,
            ShiftRight,
            Equal,
            NotEqual,
            Less,
            LessOrEqual,
            Greater,
            GreaterOrEqual,
        ]
    };

    pub fn name(self) -> &'static str {
        self.spellings().0
    }

    /// The operator as the source writes it.
    pub fn symbol(self) -> &'static str {
        self.spellings().1
    }

    fn spellings(self) -> (&'static str, &'static str) {
        match self {
            BinaryOp::Add => ("add", "+"),
            BinaryOp::Subtract => ("sub", "-"),
            BinaryOp::Multiply => ("mul", "*"),
            BinaryOp::Divide => ("div", "/"),
            BinaryOp::Remainder => ("rem", "%"),
            BinaryOp::ShiftLeft => ("shl", "<<"),
            BinaryOp::ShiftRight => ("shr", ">>"),
            BinaryOp::BitAnd => ("bit_and", "&"),
            BinaryOp::BitOr => ("bit_or", "|"),
            BinaryOp::BitXor => ("bit_xor", "^"),
            BinaryOp::Equal => ("eq", "=="),
            BinaryOp::NotEqual => ("ne", "!="),
            BinaryOp::Less => ("lt", "<"),
            BinaryOp::LessOrEqual => ("le", "<="),
            BinaryOp::Greater => ("gt", ">"),
            BinaryOp::GreaterOrEqual => ("ge", ">="),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{BinaryOp, UnaryOp};

    /// Machine code passes an operator to the runtime as its number.
    #[test]
    fn an_operators_number_is_its_index() {
        assert!(UnaryOp::ALL.iter().enumerate().all(|(index, &op)| op as usize == index));
        assert!(BinaryOp::ALL.iter().enumerate().all(|(index, &op)| op as usize == index));
    }
}
