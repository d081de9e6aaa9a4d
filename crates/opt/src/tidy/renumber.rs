//! Numbers the variables and links that are left in the order they appear, so that the emitters declare and
//! bind no others.

use hako_base::{Id, IdVec};
use hako_lir::{Block, Exit, Function, Inst, LinkId, Operand};

/// Moves the entries of a table to a new one, as their ids are met.
struct Numbering<I, T> {
    old: IdVec<I, T>,
    new: IdVec<I, T>,
    new_ids: IdVec<I, Option<I>>,
}

impl<I: Id, T: Clone> Numbering<I, T> {
    fn new(old: IdVec<I, T>) -> Self {
        Numbering { new_ids: IdVec::filled(None, old.len()), new: IdVec::default(), old }
    }

    fn renumber(&mut self, id: &mut I) {
        *id = *self.new_ids[*id].get_or_insert_with(|| self.new.push(self.old[*id].clone()));
    }
}

pub(super) fn renumber(function: &mut Function) {
    let mut vars = Numbering::new(std::mem::take(&mut function.vars));
    let mut links: Numbering<LinkId, _> = Numbering::new(std::mem::take(&mut function.links));
    for param in &mut function.params {
        vars.renumber(param);
    }
    for Block { insts, exit, .. } in function.blocks.values_mut() {
        for inst in insts.iter_mut() {
            for result in inst.results_mut() {
                vars.renumber(result);
            }
            if let Inst::Call { callee: hako_lir::Callee::Routine(link), .. } = inst {
                links.renumber(link);
            }
        }
        if let Exit::Switch { cases, .. } = exit {
            for (link, _) in cases {
                links.renumber(link);
            }
        }
        for operand in insts.iter_mut().flat_map(Inst::operands_mut).chain(exit.operands_mut()) {
            match operand {
                Operand::Var(var) => vars.renumber(var),
                Operand::Link(link) => links.renumber(link),
                _ => {}
            }
        }
    }
    function.origins.renumber(&vars.new_ids);
    (function.vars, function.links) = (vars.new, links.new);
}
