//! The MIR verifier.
//!
//! | Rule | Says |
//! |---|---|
//! | M1 | No value is defined twice; above all, nothing redefines a header PHI. |
//! | M2 | A PHI has one input for each predecessor, defined on that edge. |
//! | M3 | Every terminator's targets exist. |
//! | M4 | Every value lies in the routine's own range. |
//! | Order | Blocks are reachable and in reverse postorder, with at most one edge between two. |
//! | Dominance | A value's definition dominates its uses. |
//! | Handler | `Try` follows a fallible instruction, and error edges alone lead to `Caught`. |
//! | ControlForm | The shapes agree with the graph, and every back edge belongs to a loop's shape. |
//! | Invariant, Captured | What a loop's facts list so comes from before the loop, and a constant is the one stated. |
//! | Update | On every way round the loop, a carrier changes as its kind of update says. |
//! | Counter | The counter has the start and step stated, and the loop's test compares it with a fixed bound. |
//! | Promotion | A promoted value is made in the loop, by the method that its kind of promotion is for. |
//! | Pattern | A loop has no `break`, or no test, if its pattern says so. |

mod loop_facts;

use hako_base::{Id, IdVec, Op, Violation, ensure};

use crate::dominators::Dominators;
use crate::{BlockId, ControlForm, Function, LoopShape, Routine, Terminator, Value};

type Checked<T = ()> = Result<T, Violation>;

pub fn verify(function: &Function) -> Checked {
    for routine in function.routines.values() {
        check_targets(routine)?;
        let predecessors = routine.predecessors();
        let dominators = Dominators::new(&predecessors);
        let verifier = Verifier { routine, definitions: definitions(routine)?, predecessors, dominators };
        for block in routine.blocks.ids() {
            verifier.check_block(block)?;
        }
        verifier.check_control_forms()?;
        loop_facts::check(&verifier, &function.tables)?;
    }
    Ok(())
}

fn check_targets(routine: &Routine) -> Checked {
    ensure!("M3", !routine.blocks.is_empty(), "there is no entry block");
    for (id, block) in routine.blocks.iter() {
        for target in block.terminator.targets() {
            ensure!("M3", routine.blocks.get(target).is_some(), "{id} jumps to the missing {target}");
        }
    }
    Ok(())
}

/// A block and a place in it: 0 for inputs and PHIs, then one for each instruction.
type Point = (BlockId, usize);

/// The place after a block's last instruction, where its terminator and its successors' PHIs read.
const END_OF_BLOCK: usize = usize::MAX;

/// Where each value is defined. It checks M1 and M4 on the way.
fn definitions(routine: &Routine) -> Checked<IdVec<Value, Option<Point>>> {
    let mut definitions = IdVec::filled(None, routine.value_count as usize);
    let mut define = |value: Value, point: Point| {
        ensure!("M4", definitions.get(value).is_some(), "{value} is outside the routine's values");
        ensure!("M1", definitions[value].replace(point).is_none(), "{value} is defined twice");
        Ok(())
    };
    for input in routine.inputs() {
        define(input, (BlockId::new(0), 0))?;
    }
    for (id, block) in routine.blocks.iter() {
        for phi in routine.phis_of(id) {
            define(phi.result, (id, 0))?;
        }
        for (index, inst) in routine.insts_of(id).iter().enumerate() {
            // An instruction with a handler has a result only where it succeeded: in the `ok` block.
            let point = match block.terminator {
                Terminator::Try { ok, .. } if index + 1 == block.insts.len() => (ok, 0),
                _ => (id, index + 1),
            };
            if let Some(result) = inst.result {
                define(result, point)?;
            }
        }
    }
    Ok(definitions)
}

struct Verifier<'a> {
    routine: &'a Routine,
    definitions: IdVec<Value, Option<Point>>,
    predecessors: IdVec<BlockId, Vec<BlockId>>,
    dominators: Dominators,
}

impl Verifier<'_> {
    fn check_use(&self, invariant: &'static str, value: Value, (block, place): Point) -> Checked {
        ensure!("M4", self.definitions.get(value).is_some(), "{value} is outside the routine's values");
        let is_defined = self.definitions[value].is_some_and(|(home, defined_at)| {
            if home == block { defined_at < place } else { self.dominators.dominates(home, block) }
        });
        ensure!(invariant, is_defined, "{value} is not defined on every path to its use in {block}");
        Ok(())
    }

    fn check_block(&self, block: BlockId) -> Checked {
        let routine = self.routine;
        let sources = &self.predecessors[block];
        let is_entered = sources.first().is_some_and(|&source| source < block);
        ensure!("Order", is_entered != (block.index() == 0), "no earlier block leads to {block}");
        ensure!("Order", sources.is_sorted_by(|a, b| a < b), "two edges join one block to {block}");

        for phi in routine.phis_of(block) {
            let inputs = routine.inputs_of(phi);
            let matches_edges = inputs.iter().map(|(source, _)| source).eq(sources);
            ensure!("M2", matches_edges, "the inputs of {} are not the edges into {block}", phi.result);
            for &(source, value) in inputs {
                self.check_use("M2", value, (source, END_OF_BLOCK))?;
            }
        }
        for (index, inst) in routine.insts_of(block).iter().enumerate() {
            for &operand in routine.operands_of(inst) {
                self.check_use("Dominance", operand, (block, index + 1))?;
            }
        }
        if let Some(operand) = routine.blocks[block].terminator.operand() {
            self.check_use("Dominance", operand, (block, END_OF_BLOCK))?;
        }
        self.check_handlers(block)
    }

    fn check_handlers(&self, block: BlockId) -> Checked {
        let insts = self.routine.insts_of(block);
        if let Terminator::Try { ok, .. } = self.routine.blocks[block].terminator {
            let can_fail = insts.last().is_some_and(|inst| inst.op.can_fail());
            ensure!("Handler", can_fail, "{block} names a handler for nothing that can fail");
            ensure!("Handler", self.predecessors[ok] == [block], "{ok} has other edges than from {block}");
        }
        let is_handler = insts.first().is_some_and(|inst| inst.op == Op::Caught);
        for &source in &self.predecessors[block] {
            let terminator = self.routine.blocks[source].terminator;
            let is_error_edge = matches!(terminator, Terminator::Try { error, .. } if error == block);
            ensure!("Handler", is_error_edge == is_handler, "the edge from {source} does not suit {block}");
        }
        Ok(())
    }

    fn check_control_forms(&self) -> Checked {
        let mut is_header = IdVec::filled(false, self.routine.blocks.len());
        for form in &self.routine.control_forms {
            match form {
                ControlForm::Loop(shape) => {
                    self.check_loop(shape)?;
                    is_header[shape.header] = true;
                }
                ControlForm::If(shape) => {
                    let parts = [Some(shape.then_block), shape.else_block];
                    self.check_dominates(shape.cond_block, parts.into_iter().flatten())?;
                }
            }
        }
        for (block, sources) in self.predecessors.iter() {
            let has_back_edge = sources.last().is_some_and(|&source| source >= block);
            ensure!("ControlForm", !has_back_edge || is_header[block], "{block} heads a loop with no shape");
        }
        Ok(())
    }

    fn check_loop(&self, shape: &LoopShape<BlockId>) -> Checked {
        let id = shape.id;
        self.check_dominates(shape.header, [shape.body, shape.latch, shape.exit].into_iter().flatten())?;
        let expected = [shape.preheader].into_iter().chain(shape.latch);
        let is_entered_rightly = self.predecessors[shape.header].iter().copied().eq(expected);
        ensure!("ControlForm", is_entered_rightly, "{id} is not entered by its preheader and latch alone");
        for (sources, target) in [(&shape.continue_targets, shape.latch), (&shape.break_targets, shape.exit)]
        {
            for &source in sources {
                let terminator = self.routine.blocks.get(source).map(|block| block.terminator);
                let jumps = terminator.is_some() && terminator == target.map(Terminator::Jump);
                ensure!("ControlForm", jumps, "{source} does not continue or leave {id}");
            }
        }
        Ok(())
    }

    fn check_dominates(&self, head: BlockId, parts: impl Iterator<Item = BlockId>) -> Checked {
        let exists = |block| self.routine.blocks.get(block).is_some();
        ensure!("ControlForm", exists(head), "a shape starts at the missing {head}");
        for part in parts {
            let is_inside = exists(part) && self.dominators.dominates(head, part);
            ensure!("ControlForm", is_inside, "{part} can be reached without passing {head}");
        }
        Ok(())
    }
}
