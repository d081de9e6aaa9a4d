//! Operators, with the word and symbol spellings of each merged.

use crate::SyntaxKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum PrefixOp {
    Neg,
    Not,
    BitNot,
    Weak,
    Await,
}

impl PrefixOp {
    #[inline]
    pub(crate) fn from_token(kind: SyntaxKind) -> Option<Self> {
        Some(match kind {
            SyntaxKind::Minus => Self::Neg,
            SyntaxKind::Bang | SyntaxKind::NotKw => Self::Not,
            SyntaxKind::Tilde => Self::BitNot,
            SyntaxKind::WeakKw => Self::Weak,
            SyntaxKind::AwaitKw => Self::Await,
            _ => return None,
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    /// `??`
    Coalesce,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Add,
    Sub,
    Shl,
    Shr,
    Mul,
    Div,
    Rem,
}

impl BinaryOp {
    #[inline]
    pub(crate) const fn from_token(kind: SyntaxKind) -> Option<Self> {
        Some(match kind {
            SyntaxKind::QuestionQuestion => Self::Coalesce,
            SyntaxKind::PipePipe | SyntaxKind::OrKw => Self::Or,
            SyntaxKind::AmpAmp | SyntaxKind::AndKw => Self::And,
            SyntaxKind::Pipe => Self::BitOr,
            SyntaxKind::Caret => Self::BitXor,
            SyntaxKind::Amp => Self::BitAnd,
            SyntaxKind::EqEq => Self::Eq,
            SyntaxKind::BangEq => Self::Ne,
            SyntaxKind::Lt => Self::Lt,
            SyntaxKind::LtEq => Self::Le,
            SyntaxKind::Gt => Self::Gt,
            SyntaxKind::GtEq => Self::Ge,
            SyntaxKind::Plus => Self::Add,
            SyntaxKind::Minus => Self::Sub,
            SyntaxKind::Shl => Self::Shl,
            SyntaxKind::Shr => Self::Shr,
            SyntaxKind::Star => Self::Mul,
            SyntaxKind::Slash => Self::Div,
            SyntaxKind::Percent => Self::Rem,
            _ => return None,
        })
    }

    #[inline]
    pub(super) fn from_assignment(kind: SyntaxKind) -> Option<Self> {
        Some(match kind {
            SyntaxKind::PlusEq => Self::Add,
            SyntaxKind::MinusEq => Self::Sub,
            SyntaxKind::StarEq => Self::Mul,
            SyntaxKind::SlashEq => Self::Div,
            SyntaxKind::PercentEq => Self::Rem,
            _ => return None,
        })
    }

    /// Higher binds tighter; the loosest is 1.
    #[inline]
    pub(crate) const fn precedence(self) -> u8 {
        match self {
            Self::Coalesce => 1,
            Self::Or => 2,
            Self::And => 3,
            Self::BitOr => 4,
            Self::BitXor => 5,
            Self::BitAnd => 6,
            Self::Eq | Self::Ne => 7,
            Self::Lt | Self::Le | Self::Gt | Self::Ge => 8,
            Self::Add | Self::Sub => 9,
            Self::Shl | Self::Shr => 10,
            Self::Mul | Self::Div | Self::Rem => 11,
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
