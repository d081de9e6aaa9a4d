//! Turns a branch that only chooses between values into a selection, which cannot be mispredicted.
//!
//! `if a < b { m = a } else { m = b }` becomes `m = a < b ? a : b`. A *way* is one of the branch's two
//! targets, and the *join* is the block where they meet again.

use hako_base::IdVec;
use hako_lir::{BinaryOpcode, Exit, Function, Inst, Label, Operand, Type, Var};
use smallvec::SmallVec;

/// The most instructions of one way. A selection computes both ways, so each has to be very short.
const LONGEST_WAY: usize = 2;

/// The value that one way leaves in each variable that it assigns, the latest last.
type Outcome = SmallVec<[(Var, Operand); LONGEST_WAY]>;

pub(super) fn select(function: &mut Function) {
    let counts = super::blocks::predecessor_counts(function);
    for label in function.blocks.ids() {
        let Exit::Branch { test, then, otherwise } = function.blocks[label].exit else { continue };
        let [after_then, after_otherwise] = [then, otherwise].map(|way| short_way(function, &counts, way));
        // A way is `None` if the branch goes straight to the join, as for an `if` without `else`.
        let (ways, join) = match (after_then, after_otherwise) {
            (Some(join), Some(same)) if join == same => ([Some(then), Some(otherwise)], join),
            (Some(join), _) if join == otherwise => ([Some(then), None], join),
            (_, Some(join)) if join == then => ([None, Some(otherwise)], join),
            _ => continue,
        };
        let [then, otherwise] = ways.map(|way| match way {
            Some(way) => hoist(function, way, label),
            None => Outcome::new(),
        });

        let mut assigned: Vec<Var> = then.iter().chain(&otherwise).map(|&(var, _)| var).collect();
        assigned.sort();
        assigned.dedup();
        // The test or a later choice may read a variable, so none changes until all are chosen.
        let mut copies = Vec::new();
        for var in assigned {
            let (then, otherwise) = (latest(&then, var), latest(&otherwise, var));
            let chosen = function.vars.push(Type::Word);
            function.origins.note(chosen, function.blocks[label].exit_origin);
            function.blocks[label].insts.push(Inst::Select { to: chosen, test, then, otherwise });
            copies.push(Inst::Copy { to: var, from: chosen.into() });
        }
        function.blocks[label].insts.extend(copies);
        function.blocks[label].exit = Exit::Jump(join);
    }
}

/// Where the block jumps to, if it is cheap and harmless to run when its way is not taken.
fn short_way(function: &Function, predecessors: &IdVec<Label, u32>, label: Label) -> Option<Label> {
    let block = &function.blocks[label];
    let is_cheap = |inst: &Inst| match *inst {
        Inst::Copy { to, .. } => function.vars[to] == Type::Word,
        Inst::Binary { op: BinaryOpcode::Add | BinaryOpcode::Subtract, .. } => predecessors[label] == 1,
        _ => false,
    };
    let Exit::Jump(next) = block.exit else { return None };
    let is_short = block.insts.len() <= LONGEST_WAY && block.insts.iter().all(is_cheap);
    if is_short && !block.is_cold { Some(next) } else { None }
}

/// Computes what `way` does at the end of `into`, in new variables.
fn hoist(function: &mut Function, way: Label, into: Label) -> Outcome {
    let mut outcome = Outcome::new();
    for mut inst in function.blocks[way].insts.clone() {
        for operand in inst.operands_mut() {
            if let Operand::Var(var) = *operand {
                *operand = latest(&outcome, var);
            }
        }
        for result in inst.results_mut() {
            let new = function.vars.push(Type::Word);
            outcome.push((std::mem::replace(result, new), new.into()));
        }
        function.blocks[into].insts.push(inst);
    }
    outcome
}

/// What the variable holds at the end of a way: the last value assigned to it, or else what it held before.
fn latest(outcome: &Outcome, var: Var) -> Operand {
    match outcome.iter().rfind(|&&(assigned, _)| assigned == var) {
        Some(&(_, value)) => value,
        None => var.into(),
    }
}
