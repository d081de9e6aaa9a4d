//! *One-off* code runs once, so the time to compile it matters more than its speed.
//!
//! Most of a large program is of that sort: it sets things up, and prints results. Such code inlines next to
//! nothing, and calls the runtime where other code has a shortcut. It is all that is outside loops in
//!
//! - code that takes over from the VM at a loop, and
//! - a routine of an executable that inference has found to be called only once.
//!
//! In the second, a quick build also counts a loop that makes a *single pass* over a text, since the size of that
//! text bounds what it can lose.

use hako_base::{Id, Op};
use hako_builtins::{EntryId, Owner, StringId, method_id};
use hako_mir::{BlockId, LoopShape, UpdateKind};

use super::Builder;
use super::walk::Frame;
use crate::Thrift;

impl Builder<'_> {
    pub(super) fn is_one_off(&self) -> bool {
        (self.runs_once || self.graph.starts_at_loop) && self.loop_depth == u32::from(self.is_in_single_pass)
    }

    /// Whether the size of the current code matters more than its speed.
    pub(super) fn is_rare(&self) -> bool {
        self.is_cold() || self.is_one_off()
    }

    /// Marks the current block once it is known what code it gets. A block that a loop has made for one of its
    /// exits gets the code after the loop.
    pub(super) fn note_heat(&mut self) {
        if let Some(block) = self.current {
            self.graph.blocks[block].is_one_off = self.is_one_off();
        }
    }

    /// Whether an outermost loop runs once, and reads characters at a position that never turns back.
    pub(super) fn is_single_pass(&self, frame: &Frame<'_>, shape: &LoopShape<BlockId>) -> bool {
        let (Some(facts), Some(latch)) = (&shape.facts, shape.latch) else { return false };
        if !self.runs_once || self.settings.thrift != Thrift::InSinglePassesToo {
            return false;
        }
        let never_turns_back = |update| match update {
            UpdateKind::Step(step) => step != 0,
            UpdateKind::VaryingStep { least, most } => least > Some(0) || most.is_some_and(|most| most < 0),
            _ => false,
        };
        let reads_at_position = |inst: &hako_mir::Inst<hako_mir::Value>| {
            let (Op::CallMethod(name), [text, position, rest @ ..]) =
                (inst.op, frame.routine.operands_of(inst))
            else {
                return false;
            };
            let method = method_id(Owner::String, &frame.function.tables[name], 1 + rest.len());
            matches!(
                method,
                Some(EntryId::String(StringId::CharAt | StringId::CharCodeAt | StringId::Substring))
            ) && frame.facts.values[*text] == hako_abi::Kinds::STRING
                && facts
                    .updates
                    .iter()
                    .any(|&(carrier, update)| carrier == *position && never_turns_back(update))
        };
        let blocks = (shape.header.index()..=latch.index()).map(BlockId::new);
        blocks.flat_map(|block| frame.routine.insts_of(block)).any(reads_at_position)
    }
}
