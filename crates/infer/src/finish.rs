//! From the finished analysis to facts: effects over the call graph, summaries, and sizes for inlining.

use std::sync::Arc;

use hako_abi::Kinds;
use hako_base::{IdVec, Op};
use hako_mir::{Block, BlockId, Routine, Terminator};

use super::{Inference, InstState, Place, ProgramFacts, RoutineIndex};
use crate::facts::{Effects, Inlining, InstFacts, RoutineFacts, Summary};

impl Inference<'_> {
    pub(super) fn finish(mut self) -> ProgramFacts {
        let effects = self.effects();
        let sizes = self.sizes();
        let has_exact_lifetimes = self.program.uses_weak();
        let mut facts = ProgramFacts::default();
        for index in self.routines.ids().skip(1) {
            let (name, function) = self.code(index).clone();
            let routine = &function.routines[name.routine];
            let mut inputs: Vec<_> = (0..=routine.params.len() as u32)
                .map(|input| self.read(Place::Input(index, input)).kinds)
                .collect();
            if !reads_receiver(routine) {
                inputs[0] = Kinds::NULL;
            }
            let summary = Summary {
                inputs,
                result: self.read(Place::Result(index)).kinds,
                effects: effects[index],
                inlining: inlining(sizes[index]),
            };

            let state = std::mem::take(&mut self.routines[index]);
            let finish = |inst: InstState| InstFacts {
                effects: callees(&inst).fold(inst.facts.effects, |all, callee| all | effects[callee]),
                ..inst.facts
            };
            let values = state.values.values().map(|value| value.kinds).collect();
            let routine_facts = RoutineFacts {
                values,
                insts: state.insts.into_iter().map(finish).collect(),
                has_exact_lifetimes,
            };
            facts.by_name.insert(name.clone(), facts.routines.len());
            facts.routines.push((name, summary, Arc::new(routine_facts)));
        }
        facts
    }

    /// Roughly how many instructions each routine has once its small callees are inlined into it.
    fn sizes(&self) -> IdVec<RoutineIndex, usize> {
        let size_with = |index: RoutineIndex, sizes: &IdVec<RoutineIndex, usize>| {
            let state = &self.routines[index];
            let Some((name, function)) = &state.code else { return usize::MAX };
            let routine = &function.routines[name.routine];
            if routine.is_huge() {
                return usize::MAX;
            }
            // A handler must not see the frames of the code around it, which an inlined one would.
            if routine.blocks.values().any(|block| matches!(block.terminator, Terminator::Try { .. })) {
                return usize::MAX;
            }
            let own =
                routine.insts.iter().filter(|inst| !matches!(inst.op, Op::Const(_) | Op::Release)).count();
            let literals = routine.insts.iter().filter(|inst| matches!(inst.op, Op::Array | Op::Map));
            let own = own + literals.map(|inst| inst.operands.len() / ELEMENTS_PER_SIZE).sum::<usize>();
            let goes_back = |(id, block): &(BlockId, &Block)| block.terminator.targets().any(|to| to <= *id);
            let own = own + LOOP_SIZE * routine.blocks.iter().filter(goes_back).count();
            let call = |&callee: &RoutineIndex| {
                if callee != index && inlining(sizes[callee]) <= Inlining::Small {
                    sizes[callee]
                } else {
                    CALL_SIZE
                }
            };
            own + state.insts.iter().flat_map(|inst| &inst.callees).map(call).sum::<usize>()
        };
        let unknown = IdVec::filled(usize::MAX, self.routines.len());
        (0..SIZE_LEVELS).fold(unknown, |sizes, _| sizes.ids().map(|index| size_with(index, &sizes)).collect())
    }

    /// What each routine may overwrite, itself or through calls. Nothing calls start-up, so its entry is
    /// free to stand for making a value's text.
    fn effects(&self) -> IdVec<RoutineIndex, Effects> {
        let mut effects = IdVec::filled(Effects::NONE, self.routines.len());
        let mut callers = IdVec::filled(Vec::new(), self.routines.len());
        for (index, routine) in self.routines.iter() {
            for inst in &routine.insts {
                effects[index] |= inst.facts.effects;
                callees(inst).for_each(|callee| callers[callee].push(index));
            }
        }
        self.text_methods.iter().for_each(|&method| callers[method].push(RoutineIndex::startup()));

        let mut pending: Vec<_> = self.routines.ids().collect();
        while let Some(callee) = pending.pop() {
            for &caller in &callers[callee] {
                let all = effects[caller] | effects[callee];
                if std::mem::replace(&mut effects[caller], all) != all {
                    pending.push(caller);
                }
            }
        }
        effects
    }
}

fn callees(inst: &InstState) -> impl Iterator<Item = RoutineIndex> {
    inst.callees.iter().copied().chain(inst.makes_text.then(RoutineIndex::startup))
}

fn reads_receiver(routine: &Routine) -> bool {
    let Some(receiver) = routine.receiver else { return !routine.captures.is_empty() };
    routine.operands.contains(&receiver)
        || routine.phi_inputs.iter().any(|&(_, input)| input == receiver)
        || routine.blocks.values().any(|block| block.terminator.operand() == Some(receiver))
}

/// What a call that is not inlined adds to a routine's size.
const CALL_SIZE: usize = 4;

/// What a loop adds. Beside a loop a call costs little, and in a routine of its own it has all registers.
const LOOP_SIZE: usize = 24;

/// This many elements of a literal count as one instruction.
const ELEMENTS_PER_SIZE: usize = 8;

/// How many levels of callees a size takes in.
const SIZE_LEVELS: usize = 3;

fn inlining(size: usize) -> Inlining {
    match size {
        0..=10 => Inlining::Tiny,
        11..=32 => Inlining::Small,
        33..=64 => Inlining::Medium,
        _ => Inlining::Never,
    }
}
