//! The runtime's names for the MIR's operators.

use hako_mir as mir;
use hako_runtime::BinaryOp;

pub fn binary_op(op: mir::BinaryOp) -> BinaryOp {
    match op {
        mir::BinaryOp::Add => BinaryOp::Add,
        mir::BinaryOp::Subtract => BinaryOp::Sub,
        mir::BinaryOp::Multiply => BinaryOp::Mul,
        mir::BinaryOp::Divide => BinaryOp::Div,
        mir::BinaryOp::Remainder => BinaryOp::Rem,
        mir::BinaryOp::ShiftLeft => BinaryOp::Shl,
        mir::BinaryOp::ShiftRight => BinaryOp::Shr,
        mir::BinaryOp::BitAnd => BinaryOp::BitAnd,
        mir::BinaryOp::BitOr => BinaryOp::BitOr,
        mir::BinaryOp::BitXor => BinaryOp::BitXor,
        mir::BinaryOp::Equal => BinaryOp::Eq,
        mir::BinaryOp::NotEqual => BinaryOp::Ne,
        mir::BinaryOp::Less => BinaryOp::Lt,
        mir::BinaryOp::LessOrEqual => BinaryOp::Le,
        mir::BinaryOp::Greater => BinaryOp::Gt,
        mir::BinaryOp::GreaterOrEqual => BinaryOp::Ge,
    }
}
