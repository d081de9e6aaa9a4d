//! *One-off* code runs once, so the time to compile it matters more than its speed.
//!
//! Most of a large program is of that sort: it sets things up, and prints results. Such code inlines next to
//! nothing, and calls the runtime where other code has a shortcut. It is all that is outside loops in
//!
//! - code that takes over from the VM at a loop, and
//! - a routine of an executable that inference has found to be called only once.

use super::Builder;

impl Builder<'_> {
    pub(super) fn is_one_off(&self) -> bool {
        (self.runs_once || self.graph.starts_at_loop) && self.loop_depth == 0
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
}
