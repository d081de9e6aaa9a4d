//! Which blocks make up each loop and each `if` of a routine.
//!
//! A graph of blocks does not show the structure of the source. A `ControlForm` records it, so that
//! building PHIs, verifying and optimising need not each work it out again. It is generic over the block type
//! `B`, because JoinIR uses it too, with continuations as its blocks.

use serde::{Deserialize, Serialize};

use hako_base::LoopId;

use crate::{LoopFacts, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ControlForm<B> {
    Loop(LoopShape<B>),
    If(IfShape<B>),
}

/// The blocks of one loop. A part is `None` where no path reaches it: an endless loop has no exit, and one
/// whose body always returns has no latch.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LoopShape<B> {
    pub id: LoopId,
    /// The only block outside the loop that jumps to the header.
    pub preheader: B,
    /// Holds the carriers' PHIs and the start of the test.
    pub header: B,
    pub body: Option<B>,
    /// Where the end of the body and every `continue` meet.
    pub latch: Option<B>,
    pub exit: Option<B>,
    /// The blocks that end in a `continue`.
    pub continue_targets: Vec<B>,
    /// The blocks that end in a `break`.
    pub break_targets: Vec<B>,
    /// `None` before the merge has made the values, and where a later pass has dropped the facts.
    pub facts: Option<Box<LoopFacts<Value>>>,
}

/// One test and what it guards. The arms of an `else if` chain share their merge block.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct IfShape<B> {
    /// Where the test starts; one with `&&` or `||` takes several blocks.
    pub cond_block: B,
    pub then_block: B,
    pub else_block: Option<B>,
    pub merge_block: Option<B>,
}

impl<B: Copy> ControlForm<B> {
    pub fn entry(&self) -> B {
        match self {
            ControlForm::Loop(shape) => shape.preheader,
            ControlForm::If(shape) => shape.cond_block,
        }
    }

    /// Where control goes on after the form.
    pub fn exit(&self) -> Option<B> {
        match self {
            ControlForm::Loop(shape) => shape.exit,
            ControlForm::If(shape) => shape.merge_block,
        }
    }

    pub fn as_loop(&self) -> Option<&LoopShape<B>> {
        match self {
            ControlForm::Loop(shape) => Some(shape),
            ControlForm::If(_) => None,
        }
    }

    /// The same form over another type of block. A loop's facts are dropped, as new blocks come with new values.
    pub fn map<C>(&self, block: impl Fn(B) -> C) -> ControlForm<C> {
        let each = |blocks: &[B]| blocks.iter().copied().map(&block).collect();
        match self {
            ControlForm::Loop(shape) => ControlForm::Loop(LoopShape {
                id: shape.id,
                preheader: block(shape.preheader),
                header: block(shape.header),
                body: shape.body.map(&block),
                latch: shape.latch.map(&block),
                exit: shape.exit.map(&block),
                continue_targets: each(&shape.continue_targets),
                break_targets: each(&shape.break_targets),
                facts: None,
            }),
            ControlForm::If(shape) => ControlForm::If(IfShape {
                cond_block: block(shape.cond_block),
                then_block: block(shape.then_block),
                else_block: shape.else_block.map(&block),
                merge_block: shape.merge_block.map(&block),
            }),
        }
    }
}
