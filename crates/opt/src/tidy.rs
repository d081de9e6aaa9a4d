//! Cleans up after the lowering, which expands each operation without a look at its neighbours.
//!
//! Cranelift folds no branches and threads no jumps, and what is dropped here neither emitter has to compile.

mod fold;
mod select;

use hako_base::{Id, IdVec};
use hako_lir::{Block, Exit, Function, Inst, Label, LinkId, Operand, Var};

const ROUNDS: usize = 3;

/// A block with more instructions than this is not copied for the sake of its branch.
const MOST_COPIED: usize = 3;

pub(crate) fn tidy(function: &mut Function) {
    for round in 0..ROUNDS {
        reorder(function);
        if round > 0 {
            copy_branches(function);
            reorder(function);
        }
        merge_blocks(function);
        fold::fold(function);
        drop_dead_code(function);
    }
    reorder(function);
    select::select(function);
    reorder(function);
    drop_dead_code(function);
    rotate_loops(function);
    merge_blocks(function);
    reorder(function);
    renumber(function);
}

/// Skips empty blocks, drops unreachable ones, and puts the rest in reverse postorder.
fn reorder(function: &mut Function) {
    let blocks = &mut function.blocks;
    // From the back, so that a chain of empty blocks is mostly resolved in one step.
    let mut forward: IdVec<Label, Label> = blocks.ids().collect();
    for (label, block) in blocks.iter().skip(1).rev() {
        if let (&[], &Exit::Jump(target)) = (&block.insts[..], &block.exit) {
            forward[label] = forward[target];
        }
    }
    for block in blocks.values_mut() {
        block.exit.targets_mut().into_iter().for_each(|target| *target = forward[*target]);
        if let Exit::Branch { then, otherwise, .. } = block.exit
            && then == otherwise
        {
            block.exit = Exit::Jump(then);
        }
    }

    let mut postorder = Vec::with_capacity(blocks.len());
    let mut is_seen = IdVec::filled(false, blocks.len());
    let entry = Label::new(0);
    let mut path = vec![(entry, blocks[entry].exit.targets())];
    while let Some((label, targets)) = path.last_mut() {
        match targets.pop() {
            Some(target) if !std::mem::replace(&mut is_seen[target], true) => {
                path.push((target, blocks[target].exit.targets()))
            }
            Some(_) => {}
            None => {
                postorder.push(*label);
                path.pop();
            }
        }
    }
    postorder.iter().rev().enumerate().for_each(|(index, &label)| forward[label] = Label::new(index));
    *blocks = postorder.iter().rev().map(|&label| std::mem::take(&mut blocks[label])).collect();
    blocks
        .values_mut()
        .flat_map(|block| block.exit.targets_mut())
        .for_each(|target| *target = forward[*target]);
}

fn predecessor_counts(function: &Function) -> IdVec<Label, u32> {
    let mut counts = IdVec::filled(0, function.blocks.len());
    function.blocks.values().flat_map(|block| block.exit.targets()).for_each(|target| counts[target] += 1);
    counts
}

/// Joins each block to the one that it jumps to, if nothing else leads there.
fn merge_blocks(function: &mut Function) {
    let counts = predecessor_counts(function);
    for label in function.blocks.ids() {
        while let Exit::Jump(next) = function.blocks[label].exit
            && next > label
            && counts[next] == 1
        {
            let Block { insts, exit, is_cold } = std::mem::take(&mut function.blocks[next]);
            let block = &mut function.blocks[label];
            block.insts.extend(insts);
            (block.exit, block.is_cold) = (exit, block.is_cold || (is_cold && label.index() > 0));
        }
    }
}

/// Copies a small block that ends in a branch into each predecessor that sets what it tests. The copy can
/// often be decided, as when an inlined function returns `true` or an element is known to be an Integer.
fn copy_branches(function: &mut Function) {
    let latches = latches(function);
    // From the back, so that a block which only passes a value on has got its own copy first.
    for label in function.blocks.ids().rev() {
        let Exit::Jump(next) = function.blocks[label].exit else { continue };
        let Block { insts, exit: Exit::Branch { test, .. }, .. } = &function.blocks[next] else { continue };
        if !latches[next].is_empty()
            || insts.len() > MOST_COPIED
            || insts.iter().any(|inst| matches!(inst, Inst::Call { .. }))
        {
            continue;
        }
        let mut tested = vec![test.a, test.b];
        for inst in insts.iter().rev() {
            if let Inst::Copy { to, from } = *inst
                && tested.contains(&to.into())
            {
                tested.push(from);
            }
        }
        let mut assigned = function.blocks[label].insts.iter().flat_map(Inst::results);
        if assigned.any(|var| tested.contains(&var.into())) {
            append_copy(function, label, next);
        }
    }
}

/// For each block, those that jump back to it.
fn latches(function: &Function) -> IdVec<Label, Vec<Label>> {
    let mut latches = IdVec::filled(Vec::new(), function.blocks.len());
    for (label, block) in function.blocks.iter() {
        block
            .exit
            .targets()
            .into_iter()
            .filter(|&target| target <= label)
            .for_each(|header| latches[header].push(label));
    }
    latches
}

/// Repeats a loop's test at its end, so that a round takes one jump instead of two.
fn rotate_loops(function: &mut Function) {
    let latches = latches(function);
    for (header, latches) in latches.iter() {
        let (&[latch], Block { insts, exit: Exit::Branch { then, otherwise, .. }, .. }) =
            (&latches[..], &function.blocks[header])
        else {
            continue;
        };
        // If both ways stayed in the loop, it would get two entries.
        let leaves = *then > latch || *otherwise > latch;
        if leaves && insts.len() <= MOST_COPIED && function.blocks[latch].exit == Exit::Jump(header) {
            append_copy(function, latch, header);
        }
    }
}

/// Puts a copy of `next` in place of the jump that ends `label`.
fn append_copy(function: &mut Function, label: Label, next: Label) {
    let Block { insts, exit, .. } = function.blocks[next].clone();
    function.blocks[label].insts.extend(insts);
    function.blocks[label].exit = exit;
}

fn drop_dead_code(function: &mut Function) {
    let mut feeds: IdVec<Var, Vec<Var>> = IdVec::filled(Vec::new(), function.vars.len());
    let mut pending = Vec::new();
    let as_var = |operand: &mut Operand| if let Operand::Var(var) = *operand { Some(var) } else { None };
    for block in function.blocks.values_mut() {
        for inst in &mut block.insts {
            let (is_pure, results) = (inst.is_pure(), inst.results());
            let reads = inst.operands_mut().into_iter().filter_map(as_var);
            if is_pure {
                let reads: smallvec::SmallVec<[Var; 4]> = reads.collect();
                results.for_each(|result| feeds[result].extend(&reads));
            } else {
                pending.extend(reads);
            }
        }
        pending.extend(block.exit.operands_mut().into_iter().filter_map(as_var));
    }
    let mut is_read = IdVec::filled(false, feeds.len());
    while let Some(var) = pending.pop() {
        if !std::mem::replace(&mut is_read[var], true) {
            pending.append(&mut feeds[var]);
        }
    }
    for block in function.blocks.values_mut() {
        block.insts.retain(|inst| !inst.is_pure() || inst.results().any(|result| is_read[result]));
        for inst in &mut block.insts {
            if let Inst::Call { results, .. } = inst {
                *results = results.map(|result| result.filter(|&var| is_read[var]));
            }
        }
    }
}

/// Numbers the variables and links that are left in the order they appear.
fn renumber(function: &mut Function) {
    struct Numbering<I, T> {
        old: IdVec<I, T>,
        new: IdVec<I, T>,
        numbers: IdVec<I, Option<I>>,
    }
    impl<I: Id, T: Clone> Numbering<I, T> {
        fn new(old: IdVec<I, T>) -> Self {
            Numbering { numbers: IdVec::filled(None, old.len()), new: IdVec::default(), old }
        }
        fn renumber(&mut self, id: &mut I) {
            *id = *self.numbers[*id].get_or_insert_with(|| self.new.push(self.old[*id].clone()));
        }
    }

    let mut vars = Numbering::new(std::mem::take(&mut function.vars));
    let mut links: Numbering<LinkId, _> = Numbering::new(std::mem::take(&mut function.links));
    function.params.iter_mut().for_each(|param| vars.renumber(param));
    for Block { insts, exit, .. } in function.blocks.values_mut() {
        for inst in insts.iter_mut() {
            inst.results_mut().for_each(|result| vars.renumber(result));
            if let Inst::Call { callee: hako_lir::Callee::Routine(link), .. } = inst {
                links.renumber(link);
            }
        }
        if let Exit::Switch { cases, .. } = exit {
            cases.iter_mut().for_each(|(link, _)| links.renumber(link));
        }
        for operand in insts.iter_mut().flat_map(Inst::operands_mut).chain(exit.operands_mut()) {
            match operand {
                Operand::Var(var) => vars.renumber(var),
                Operand::Link(link) => links.renumber(link),
                _ => {}
            }
        }
    }
    (function.vars, function.links) = (vars.new, links.new);
}
