//! What an instruction does. The plan, JoinIR and MIR share these operations.

use serde::{Deserialize, Serialize};

use crate::{
    BinaryOp, BuiltinId, ItemId, MarkId, MarkRole, MessageId, RoutineId, TextId, UnaryOp, VariantId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    /// The bits, so that `0.0` and `-0.0` differ and an edit from one to the other is seen.
    Float(u64),
    String(TextId),
}

/// An operation. The comment on each begins with its operands, in brackets.
///
/// An operation that never returns, such as `Raise`, does not end its block. The code after it cannot run,
/// but the `Release`s there still say which values must be alive when it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    Const(Literal),
    /// `[operand]`
    Unary(UnaryOp),
    /// `[left, right]`
    Binary(BinaryOp),
    /// `[subject, constants…]`: whether the subject `==` any of the constants.
    OneOf,
    /// `[items…]`
    Array,
    /// `[key, value, key, value…]`, the keys being String constants.
    Map,

    /// `[object]`
    GetField(TextId),
    /// `[subject]`: whether it is a map that does not have this key.
    LacksKey(TextId),
    /// `[object, value]`
    SetField(TextId),
    LoadGlobal(ItemId),
    /// `[value]`
    StoreGlobal(ItemId),
    /// `[value]`: storage for a variable that a closure shares.
    NewCell,
    /// `[cell]`
    LoadCell,
    /// `[cell, value]`
    StoreCell,

    /// The shared instance of a box.
    Shared(ItemId),
    /// The shared instance of a library box, such as `Math`.
    SharedBuiltin(BuiltinId),
    /// The function of this name and parameter count as a closure; the same object each time.
    FunctionValue(ItemId, u32),
    /// `[captures…]`, in the order of the routine's `captures`.
    Closure(RoutineId),

    /// `[arguments…]`, exactly as many as the function has parameters.
    CallFunction(ItemId),
    /// `[arguments…]`
    CallBuiltin(BuiltinId),
    /// `[callee, arguments…]`
    CallValue,
    /// `[receiver, arguments…]`
    CallMethod(TextId),
    /// `[arguments…]`: `CallMethod` on a box's shared instance, but a `NameError` unless
    /// [`BoxDecl::answers`](crate::BoxDecl::answers) or a built-in method fits.
    CallStatic(ItemId, TextId),
    /// `[me, arguments…]`: a method call whose look-up starts at the given ancestor.
    CallParent(ItemId, TextId),
    /// `[arguments…]`: allocates an instance, runs its initialisers, then its constructor.
    New(ItemId),
    /// `[arguments…]`
    NewBuiltin(BuiltinId),

    /// `[payloads…]`, in declared order.
    Variant(VariantId),
    /// `[subject]`
    IsVariant(VariantId),
    /// `[enum value]`, which an `IsVariant` has shown to have this payload.
    Payload(u32),
    /// `[subject]`: the built-in `is`, whatever methods the subject has.
    IsType(TextId),

    /// The error that an error edge brought. It is the first instruction of every handler block.
    Caught,
    /// `[error]`: raises a caught error again.
    Raise,
    /// Raises a `NameError` with this message. It stands where the source uses a name that means nothing.
    LateError(MessageId),
    /// `[subject]`: raises a `MatchError`.
    NoMatch,
    /// `[result]`: ends the program, as a top-level `return` does.
    Halt,

    /// `[values…]`: a read that does nothing, placed where a variable or temporary lets go of its value.
    ///
    /// A back end frees a value once no read of it lies ahead, so this is what weak references observe.
    /// A caller holds its arguments until the call returns. A program without `weak` can ignore it.
    Release,
    /// `[variables…]`: tells whoever observes the run where it is. Only the VM is given code that has these.
    Mark(MarkId, MarkRole),
}

impl Op {
    /// The box that the operation names, if any. A back end needs that box's declaration to run it.
    pub fn named_box(self) -> Option<ItemId> {
        match self {
            Op::New(item) | Op::Shared(item) | Op::CallStatic(item, _) | Op::CallParent(item, _) => {
                Some(item)
            }
            _ => None,
        }
    }

    pub fn has_result(self) -> bool {
        !matches!(
            self,
            Op::SetField(_)
                | Op::StoreGlobal(_)
                | Op::StoreCell
                | Op::Raise
                | Op::Halt
                | Op::Release
                | Op::Mark(..)
        )
    }

    /// Whether it can raise an error that a handler could catch.
    pub fn can_fail(self) -> bool {
        match self {
            Op::Unary(op) => !matches!(op, UnaryOp::Not | UnaryOp::Truth | UnaryOp::Future),
            Op::Binary(op) => !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual),
            Op::GetField(_) | Op::SetField(_) | Op::Raise | Op::LateError(_) | Op::NoMatch => true,
            op => op.is_call(),
        }
    }

    pub fn is_call(self) -> bool {
        matches!(
            self,
            Op::CallFunction(_)
                | Op::CallBuiltin(_)
                | Op::CallValue
                | Op::CallMethod(_)
                | Op::CallStatic(..)
                | Op::CallParent(..)
                | Op::New(_)
                | Op::NewBuiltin(_)
        )
    }

    /// Whether the result can be, or can hold, an object that might be freed while the program runs.
    pub fn may_give_object(self) -> bool {
        match self {
            Op::Unary(op) => matches!(op, UnaryOp::Future | UnaryOp::Await),
            Op::Array | Op::Map | Op::GetField(_) | Op::LoadGlobal(_) | Op::NewCell | Op::LoadCell => true,
            Op::Closure(_) | Op::Variant(_) | Op::Payload(_) => true,
            op => op.is_call(),
        }
    }
}
