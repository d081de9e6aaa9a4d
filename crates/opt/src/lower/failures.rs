//! Where control goes when an instruction fails.
//!
//! Nothing unwinds through machine code. So a failure that the routine does not catch has to release every
//! live value, add its place to the stack trace, and return `FAILED`. Code for that at each instruction would
//! grow with the instructions times the values. Instead each value has one block that releases it and jumps
//! to the block of the value before it, and a failure enters that chain at its newest live value:
//!
//! ```text
//! failure with a, b, c live → release c → release b → release a → add to the trace, return FAILED
//! failure with a, b live ───────────────────┘
//! ```

use hako_abi::{FAILED, Helper};
use hako_lir::{Exit, Inst, Label, Operand, Type, Var};

use super::Lowerer;
use super::values::Held;
use crate::graph::{self, Node};

impl Lowerer<'_> {
    /// Makes the block to go to once the current instruction has failed.
    pub(super) fn failure(&mut self) -> Label {
        let (point, handler) = match self.references.inst {
            Some((inst, _, handler)) => (inst.point, handler),
            None => (None, None),
        };
        // An instruction that was inlined stands for several frames of the trace.
        let mut frames = Vec::new();
        let mut next_point = point;
        while let Some(id) = next_point {
            let point = self.graph.points[id];
            frames.extend(point.site.visible().map(|site| (self.graph.sources[point.source].clone(), site)));
            next_point = point.caller;
        }
        self.trace_points.push(frames);
        let number = Operand::Int(self.trace_points.len() as i64 - 1);

        let label = self.new_block(true);
        self.aside(label, |this| {
            let next = if let Some(handler) = handler {
                this.add_trace(number);
                this.edge(handler)
            } else {
                let (exit, point) = this.failure_exit();
                this.push(Inst::Copy { to: point, from: number });
                this.cleanup(exit)
            };
            this.close(Exit::Jump(next));
        })
    }

    /// Ends a block with a helper that cannot succeed there. Nearly every operation has such a block for operands of
    /// the wrong kind, so it must be little to compile.
    pub(super) fn fail_in_helper(&mut self, helper: Helper, inst: &graph::Inst) {
        let args: Vec<Held> = inst.args.iter().map(|&arg| self.held(arg)).collect();
        self.hand_over_operands();
        self.call_helper(helper, &args);
        let failure = self.failure();
        self.close(Exit::Jump(failure));
        self.references.inst = None;
    }

    fn add_trace(&mut self, point: Operand) {
        let table = Operand::Link(self.traces_link());
        self.call_helper(Helper::Trace, &[Held::int(table), Held::int(point)]);
    }

    /// The end of the chain, and the variable in which it expects the number of the trace point.
    fn failure_exit(&mut self) -> (Label, Var) {
        if let Some(exit) = self.references.failure_exit {
            return exit;
        }
        let (label, point) = (self.new_block(true), self.var(Type::Word));
        self.aside(label, |this| {
            this.add_trace(point.into());
            this.close(Exit::Return { tag: Operand::Int(FAILED as i64), payload: Operand::Int(0) });
        });
        self.references.failure_exit = Some((label, point));
        (label, point)
    }

    /// The start of a chain of blocks that releases all live values, and then goes to `exit`.
    fn cleanup(&mut self, exit: Label) -> Label {
        let live = &self.references.live;
        // An earlier failure may have made the chain for the older values.
        let newest_chained =
            live.iter().enumerate().rev().find_map(|(index, &(_, start))| Some((index, start?)));
        let (first_unchained, mut start) = match newest_chained {
            Some((index, start)) => (index + 1, start),
            None => (0, exit),
        };
        for index in first_unchained..live.len() {
            let (node, _) = self.references.live[index];
            start = self.releasing_block(node, start);
            self.references.live[index].1 = Some(start);
        }
        start
    }

    /// The block that releases `node` and jumps to `next`.
    fn releasing_block(&mut self, node: Node, next: Label) -> Label {
        if let Some(&label) = self.references.cleanups.get(&(node, next)) {
            return label;
        }
        let label = self.new_block(true);
        self.references.cleanups.insert((node, next), label);
        self.aside(label, |this| {
            this.release_node(node);
            this.close(Exit::Jump(next));
        })
    }
}
