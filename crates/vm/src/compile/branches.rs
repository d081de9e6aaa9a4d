//! Conditional jumps and back edges.
//!
//! Each instruction costs a dispatch. So a test whose only use is a branch is *fused* with that into one
//! instruction. Likewise a back edge repeats the test at its loop's header, and takes in the counter's step.

use hako_base::{BinaryOp, Literal, Op, UnaryOp};
use hako_mir::{BlockId, Value};
use hako_runtime as runtime;

use super::{Compiler, Step};
use crate::bytecode::{Instr, Target, Test};

impl<'a> Compiler<'a> {
    pub(super) fn emit_branch(
        &mut self,
        block: BlockId,
        mut steps: &[Step<'a>],
        mut condition: Value,
        [mut then, mut otherwise]: [BlockId; 2],
        next: Option<BlockId>,
    ) {
        // A fused test runs at the jump. Only the block's last steps can wait until then, because no later
        // step can overwrite their operands.
        let mut test = None;
        while let Some((&last, earlier)) = steps.split_last()
            && test.is_none()
            && last.inst.result == Some(condition)
            && self.facts[condition].reads == 1
        {
            match last.inst.op {
                Op::Unary(UnaryOp::Truth) => condition = last.operands[0],
                Op::Unary(UnaryOp::Not) => (condition, then, otherwise) = (last.operands[0], otherwise, then),
                Op::Binary(op) if is_comparison(op) => test = Some(last),
                Op::OneOf | Op::IsVariant(_) => test = Some(last),
                _ => break,
            }
            steps = earlier;
        }
        self.emit_steps(steps);

        let held = test.map_or(std::slice::from_ref(&condition), |test| test.operands);
        // Jump to whichever block does not come next, so that the other needs no jump.
        let wanted = Some(self.destinations[then]) != next;
        let (taken, untaken) = if wanted { (then, otherwise) } else { (otherwise, then) };
        let edge = self.edge(block, taken, held);
        let to = self.label_of(edge);
        let jump = match test {
            Some(test) => self.jump_on(test, wanted, to),
            None => Instr::JumpTruth { wanted, src: self.reg(condition), to },
        };
        self.asm.emit(jump);
        let edge = self.edge(block, untaken, held);
        self.emit_edge(edge, next);
    }

    fn jump_on(&mut self, test: Step<'a>, wanted: bool, to: Target) -> Instr {
        self.begin(test);
        let first = test.operands[0];
        match test.inst.op {
            Op::Binary(op) => match op {
                BinaryOp::NotEqual => {
                    self.jump_on_comparison(BinaryOp::Equal, first, test.operands[1], !wanted, to)
                }
                op => self.jump_on_comparison(op, first, test.operands[1], wanted, to),
            },
            Op::IsVariant(variant) => {
                let variant = self.linker.variant(self.runtime, &self.tables[variant]);
                Instr::JumpVariant { wanted, subject: self.reg(first), variant, to }
            }
            _ => Instr::JumpOneOf {
                wanted,
                subject: self.reg(first),
                choices: self.args(&test.operands[1..]),
                to,
            },
        }
    }

    fn jump_on_comparison(
        &mut self,
        op: BinaryOp,
        left: Value,
        right: Value,
        wanted: bool,
        to: Target,
    ) -> Instr {
        let test = Test::new(op, wanted);
        match (self.registers.of[left], self.registers.of[right], self.integer(right)) {
            (Some(a), _, Some(b)) => Instr::JumpCompareInt { test, a, to, b },
            (Some(a), None, _) if op == BinaryOp::Equal && self.equals_by_bits(right) => {
                Instr::JumpIdentical { wanted, a, b: self.src(right), to }
            }
            _ if op == BinaryOp::Equal => {
                Instr::JumpEqual { wanted, a: self.src(left), b: self.src(right), to }
            }
            (Some(a), Some(b), _) => Instr::JumpCompare { test, a, b, to },
            _ => Instr::JumpCompareAny { test, a: self.src(left), b: self.src(right), to },
        }
    }

    /// Whether the constant equals only values with the very same bits. A number does not, since `1 == 1.0`.
    fn equals_by_bits(&self, constant: Value) -> bool {
        match self.facts[constant].literal {
            Some(Literal::Null | Literal::Bool(_)) => true,
            Some(Literal::String(text)) => !runtime::Value::from(self.tables[text].as_str()).is_counted(),
            _ => false,
        }
    }

    pub(super) fn emit_back_edge(&mut self, block: BlockId) {
        let header = self.labels[self.destinations[block]];
        let (test, a, b, to) = match self.asm.instr_at(header) {
            Some(Instr::JumpCompare { test, a, b, to }) => (test, a, b.into(), to),
            Some(Instr::JumpCompareInt { test, a, to, b }) => (test, a, self.asm.constant(b.into()), to),
            _ => return self.asm.emit_back_edge(Instr::Loop { header }, block),
        };
        if let Some(last) = self.asm.last_mut()
            && let Instr::AddInt { dst: counter, a: old, b: step, .. } = *last
            && let Ok(step) = i32::try_from(step)
            && [counter, old] == [a; 2]
        {
            *last = Instr::LoopStep { test, counter, step, limit: b, header };
        }
        self.asm.emit_back_edge(Instr::LoopCompare { test, a, b, header, to }, block);
    }
}

fn is_comparison(op: BinaryOp) -> bool {
    matches!(
        op,
        BinaryOp::Equal
            | BinaryOp::NotEqual
            | BinaryOp::Less
            | BinaryOp::LessOrEqual
            | BinaryOp::Greater
            | BinaryOp::GreaterOrEqual
    )
}
