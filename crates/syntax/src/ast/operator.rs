//! Which operator a token stands for, and how tightly it binds. Two spellings, such as `and` and `&&`, give
//! the same operator.

use hako_base::{BinaryOp, UnaryOp};

use crate::SyntaxKind;

/// The operator that a token stands for in front of an operand.
#[inline]
pub(crate) fn prefix_op(kind: SyntaxKind) -> Option<UnaryOp> {
    Some(match kind {
        SyntaxKind::Minus => UnaryOp::Negate,
        SyntaxKind::Bang | SyntaxKind::NotKw => UnaryOp::Not,
        SyntaxKind::Tilde => UnaryOp::BitNot,
        SyntaxKind::WeakKw => UnaryOp::Weak,
        SyntaxKind::AwaitKw => UnaryOp::Await,
        _ => return None,
    })
}

/// The operator that an assignment such as `+=` applies.
#[inline]
pub(super) fn assignment_op(kind: SyntaxKind) -> Option<BinaryOp> {
    Some(match kind {
        SyntaxKind::PlusEq => BinaryOp::Add,
        SyntaxKind::MinusEq => BinaryOp::Subtract,
        SyntaxKind::StarEq => BinaryOp::Multiply,
        SyntaxKind::SlashEq => BinaryOp::Divide,
        SyntaxKind::PercentEq => BinaryOp::Remainder,
        _ => return None,
    })
}

/// What can stand between two operands. All but `Binary` may skip the right one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum InfixOp {
    /// `??`
    Coalesce,
    Or,
    And,
    Binary(BinaryOp),
}

impl InfixOp {
    #[inline]
    pub(crate) const fn from_token(kind: SyntaxKind) -> Option<Self> {
        Some(Self::Binary(match kind {
            SyntaxKind::QuestionQuestion => return Some(Self::Coalesce),
            SyntaxKind::PipePipe | SyntaxKind::OrKw => return Some(Self::Or),
            SyntaxKind::AmpAmp | SyntaxKind::AndKw => return Some(Self::And),
            SyntaxKind::Pipe => BinaryOp::BitOr,
            SyntaxKind::Caret => BinaryOp::BitXor,
            SyntaxKind::Amp => BinaryOp::BitAnd,
            SyntaxKind::EqEq => BinaryOp::Equal,
            SyntaxKind::BangEq => BinaryOp::NotEqual,
            SyntaxKind::Lt => BinaryOp::Less,
            SyntaxKind::LtEq => BinaryOp::LessOrEqual,
            SyntaxKind::Gt => BinaryOp::Greater,
            SyntaxKind::GtEq => BinaryOp::GreaterOrEqual,
            SyntaxKind::Plus => BinaryOp::Add,
            SyntaxKind::Minus => BinaryOp::Subtract,
            SyntaxKind::Shl => BinaryOp::ShiftLeft,
            SyntaxKind::Shr => BinaryOp::ShiftRight,
            SyntaxKind::Star => BinaryOp::Multiply,
            SyntaxKind::Slash => BinaryOp::Divide,
            SyntaxKind::Percent => BinaryOp::Remainder,
            _ => return None,
        }))
    }

    /// Higher binds tighter; the loosest is 1.
    #[inline]
    pub(crate) const fn precedence(self) -> u8 {
        use BinaryOp::*;
        match self {
            Self::Coalesce => 1,
            Self::Or => 2,
            Self::And => 3,
            Self::Binary(BitOr) => 4,
            Self::Binary(BitXor) => 5,
            Self::Binary(BitAnd) => 6,
            Self::Binary(Equal | NotEqual) => 7,
            Self::Binary(Less | LessOrEqual | Greater | GreaterOrEqual) => 8,
            Self::Binary(Add | Subtract) => 9,
            Self::Binary(ShiftLeft | ShiftRight) => 10,
            Self::Binary(Multiply | Divide | Remainder) => 11,
        }
    }
}

/// How a member is selected.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Access {
    /// `a.b`
    Dot,
    /// `a?.b`
    Optional,
    /// `A::b`
    Path,
}

impl Access {
    #[inline]
    pub fn from_token(kind: SyntaxKind) -> Option<Self> {
        Some(match kind {
            SyntaxKind::Dot => Self::Dot,
            SyntaxKind::QuestionDot => Self::Optional,
            SyntaxKind::ColonColon => Self::Path,
            _ => return None,
        })
    }
}
