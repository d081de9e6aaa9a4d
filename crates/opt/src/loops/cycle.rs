//! The part of a loop that a fast version copies, and the variables that are live around it.

use std::collections::BTreeSet;

use hako_base::{IdVec, LivenessSearch, Read};
use hako_lir::{Address, Function, Inst, Label, Mentions, Type, Var};
use rustc_hash::FxHashSet;

use super::LoopNote;

/// The paths from a loop's header back to it that pass no call, no cold block and no other loop.
pub(super) struct Cycle {
    pub(super) header: Label,
    /// The header among them. Every jump between two of them goes to a higher label, or to the header.
    pub(super) blocks: BTreeSet<Label>,
    pub(super) assigned: FxHashSet<Var>,
    /// Each store, with the type of its value.
    pub(super) stores: Vec<(Address, Type)>,
    /// The number of instructions and exits.
    pub(super) size: usize,
}

/// The cycle of each loop, if it has one. No block is in two of them.
pub(super) fn find(function: &Function, notes: &[LoopNote]) -> Vec<Option<Cycle>> {
    let predecessors = function.predecessors();
    // Two loops can come to share a header, as in `loop { loop { … } }`.
    let mut headers = FxHashSet::default();
    let cycle_of = |note: &LoopNote| {
        let header = note.header.filter(|&header| headers.insert(header))?;
        cycle_at(function, &predecessors, header)
    };
    notes.iter().map(cycle_of).collect()
}

fn cycle_at(function: &Function, predecessors: &IdVec<Label, Vec<Label>>, header: Label) -> Option<Cycle> {
    let is_header = |label: Label| predecessors[label].iter().any(|&source| source >= label);
    let is_plain = |label: Label| {
        let block = &function.blocks[label];
        !block.is_cold && !block.insts.iter().any(|inst| matches!(inst, Inst::Call { .. }))
    };
    if !is_plain(header) {
        return None;
    }

    let mut leading_back = BTreeSet::new();
    let mut pending = predecessors[header].clone();
    while let Some(label) = pending.pop() {
        if label > header && is_plain(label) && !is_header(label) && leading_back.insert(label) {
            pending.extend(&predecessors[label]);
        }
    }
    let mut blocks = BTreeSet::from([header]);
    for label in leading_back {
        if predecessors[label].iter().any(|source| blocks.contains(source)) {
            blocks.insert(label);
        }
    }
    if !predecessors[header].iter().any(|source| blocks.contains(source)) {
        return None;
    }

    let insts = || blocks.iter().flat_map(|&label| &function.blocks[label].insts);
    let as_store = |inst: &Inst| match *inst {
        Inst::Store { to, value } => Some((to, function.type_of(value))),
        _ => None,
    };
    Some(Cycle {
        header,
        assigned: insts().flat_map(Inst::results).collect(),
        stores: insts().filter_map(as_store).collect(),
        size: insts().count() + blocks.len(),
        blocks,
    })
}

/// For each block, the variables that may be read after its start before they are assigned, in order. Only
/// those that a cycle assigns are listed.
pub(super) fn live_variables<'a>(
    function: &Function,
    cycles: impl Iterator<Item = &'a Cycle>,
) -> IdVec<Label, Vec<Var>> {
    let assigned: BTreeSet<Var> = cycles.flat_map(|cycle| &cycle.assigned).copied().collect();
    let mut live_in = IdVec::filled(Vec::new(), function.blocks.len());
    if assigned.is_empty() {
        return live_in;
    }
    let (mentions, mut search) = (function.mentions(), LivenessSearch::new(function.predecessors()));
    for var in assigned {
        let Mentions { writers, readers } = &mentions[var];
        search.find(writers.iter().copied(), readers.iter().copied().map(Read::OnEntry));
        for &label in search.blocks().iter().filter(|&&label| search.is_live_on_entry(label)) {
            live_in[label].push(var);
        }
    }
    live_in
}
