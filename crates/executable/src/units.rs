//! The pieces in which machine code is generated and cached.
//!
//! A small program is one unit, so that LLVM sees all of it and every number is a constant. A larger one is
//! divided, and then an edit should change only the unit that it is in. Three things see to that:
//!
//! - Where units end follows from the names of the routines near there, not from what came before.
//! - A unit calls other routines by symbols that are made from their names.
//! - A unit loads its links from slots of its own, even those that are numbers. Only the cases of a wide switch
//!   are constants.

use std::hash::{Hash, Hasher};

use hako_abi::{Binding, Link};
use hako_base::{IdVec, RoutineRef, Startup, StartupStep};
use hako_lir::{BoundLink, Extent, LinkId, Object, ObjectRoutine};
use hako_opt::Optimised;
use rustc_hash::FxHashSet;

use crate::budget::{self, Candidate};
use crate::image::Linked;
use crate::{Digest, Synopsis};
use hako_description::{Numbered, Word};

// Sizes are in instructions of the low-level IR.

const MOST_IN_UNDIVIDED_PROGRAM: usize = budget::MOST_IN_FUNCTION;
/// Larger units make a rebuild slower. Smaller ones make the first build slower, since each starts LLVM anew.
const MOST_IN_LLVM_UNIT: usize = 1_500;
const MOST_IN_CRANELIFT_UNIT: usize = 5_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Division {
    /// One unit for LLVM, whatever the program's size.
    Undivided,
    ForLlvm,
    ForCranelift,
}

/// The routines of one object file, with their links bound.
pub struct Unit<'a> {
    routines: Vec<(&'a Synopsis, IdVec<LinkId, BoundLink<'a>>)>,
    pub(crate) slots: Vec<Word>,
    /// `None` if this is the whole program.
    pub(crate) slots_symbol: Option<String>,
    pub(crate) is_for_llvm: bool,
}

/// Covers all that [`Unit::object`] gives an emitter. What the slots will hold is no part of that.
impl Hash for Unit<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.routines.len(), self.slots.len(), &self.slots_symbol, self.is_for_llvm).hash(state);
        for (routine, links) in &self.routines {
            (&routine.symbol, routine.code, links).hash(state);
        }
    }
}

impl<'a> Unit<'a> {
    /// `members` are indices into `all`, which is in the order of the entries.
    fn new(all: &[Linked<'a>], members: &[usize], is_whole: bool, is_for_llvm: bool) -> Unit<'a> {
        // Slots go by link and not by word, so that two numbers which happen to be equal change nothing.
        let (mut slotted, mut slots) = (Numbered::default(), Vec::new());
        let mut bind = |member: usize| {
            let Linked { synopsis, ref words } = all[member];
            let constants: FxHashSet<LinkId> = synopsis.constants.iter().copied().collect();
            let bind_link = |(id, link): (LinkId, &'a Link)| {
                let binding = match words[id] {
                    Word::Number(number) if is_whole || constants.contains(&id) => Binding::Number(number),
                    word => {
                        let owner = matches!(link, Link::Traces(_)).then_some(member);
                        let (index, is_new) = slotted.insert_full((link, owner));
                        slots.extend(is_new.then_some(word));
                        Binding::Slot(index)
                    }
                };
                let callee = routine_of(&all[member], id).map(|entry| all[entry].synopsis.symbol.as_str());
                BoundLink { binding, callee }
            };
            (synopsis, synopsis.links.iter().map(bind_link).collect())
        };
        let routines: Vec<_> = members.iter().map(|&member| bind(member)).collect();
        let slots_symbol = (!is_whole).then(|| format!("{}.slots", routines[0].0.symbol));
        Unit { routines, slots, slots_symbol, is_for_llvm }
    }

    pub fn routines(&self) -> impl ExactSizeIterator<Item = &'a RoutineRef> {
        self.routines.iter().map(|&(routine, _)| &routine.name)
    }

    /// Whether its object file needs no other.
    pub fn is_whole_program(&self) -> bool {
        self.slots_symbol.is_none()
    }

    /// `code` has that of each routine, in order.
    pub(crate) fn object<'b>(&'b self, code: &[&'b Optimised]) -> Object<'b> {
        assert!(self.routines().eq(code.iter().map(|code| code.routine())), "the code is that of the unit");
        let routines = self.routines.iter().zip(code).map(|((routine, links), code)| ObjectRoutine {
            name: &routine.name,
            symbol: &routine.symbol,
            lir: code.lir(),
            links,
        });
        let extent =
            self.slots_symbol.as_deref().map_or(Extent::WholeProgram, |slots| Extent::Part { slots });
        Object { routines: routines.collect(), slots: self.slots.len(), extent }
    }
}

/// The entry of the routine that a link names, if it names one.
fn routine_of(routine: &Linked<'_>, link: LinkId) -> Option<usize> {
    match (&routine.synopsis.links[link], routine.words[link]) {
        (Link::Routine(_), Word::Number(entry)) => Some(entry as usize),
        _ => None,
    }
}

/// `routines` are in the order of their entries.
pub(crate) fn divide<'a>(routines: &[Linked<'a>], startup: &Startup, division: Division) -> Vec<Unit<'a>> {
    let all: Vec<usize> = (0..routines.len()).collect();
    if division == Division::Undivided || size(routines, &all) <= MOST_IN_UNDIVIDED_PROGRAM {
        return vec![Unit::new(routines, &all, true, division != Division::ForCranelift)];
    }
    let is_for_llvm = match division {
        Division::ForLlvm => budget::worth_llvm(&candidates(routines, startup)),
        _ => vec![false; routines.len()],
    };
    let (for_llvm, for_cranelift): (Vec<_>, Vec<_>) = all.iter().partition(|&&index| is_for_llvm[index]);

    let mut units = Vec::new();
    for (members, most, is_for_llvm) in
        [(for_llvm, MOST_IN_LLVM_UNIT, true), (for_cranelift, MOST_IN_CRANELIFT_UNIT, false)]
    {
        let groups = groups(routines, &members, most);
        units.extend(groups.into_iter().map(|group| Unit::new(routines, group, false, is_for_llvm)));
    }
    units
}

fn size(routines: &[Linked<'_>], members: &[usize]) -> usize {
    members.iter().map(|&member| routines[member].synopsis.size).sum()
}

fn candidates(routines: &[Linked<'_>], startup: &Startup) -> Vec<Candidate> {
    let top_levels = startup.steps.iter().filter_map(|step| match step {
        StartupStep::TopLevel(function) => Some(function),
        StartupStep::InitialiseShared(_) => None,
    });
    let entry = startup.entry.iter().map(|entry| &entry.function);
    let started: FxHashSet<RoutineRef> =
        top_levels.chain(entry).map(|function| function.clone().into()).collect();
    let candidate = |routine: &Linked<'_>| {
        let Synopsis { name, size, loops, .. } = routine.synopsis;
        let calls = loops.calls.iter().filter_map(|&(link, depth)| Some((routine_of(routine, link)?, depth)));
        Candidate {
            size: *size,
            deepest_loop: loops.deepest,
            calls: calls.collect(),
            is_started: started.contains(name),
        }
    };
    routines.iter().map(candidate).collect()
}

/// Cuts `members` into runs of at most `most` instructions, or of one routine.
///
/// Each gap between two routines has a rank: those between files come first, and then a hash of a name decides.
/// A run that is too large is cut at its first-ranking gap. So a cut stays where it is when the code elsewhere
/// grows or shrinks.
fn groups<'m>(routines: &[Linked<'_>], members: &'m [usize], most: usize) -> Vec<&'m [usize]> {
    let rank = |pair: &[usize]| {
        let [before, after] = [pair[0], pair[1]].map(|member| routines[member].synopsis);
        let (file_before, file) = (&before.name.function.file, &after.name.function.file);
        if file_before.as_os_str() == file.as_os_str() {
            (1, Digest::of(&after.symbol).prefix())
        } else {
            (0, after.file_hash)
        }
    };
    // The gap at index `i` lies after the member at index `i`.
    let ranks: Vec<_> = members.windows(2).map(rank).collect();

    let (mut groups, mut pending) = (Vec::new(), Vec::new());
    pending.extend((!members.is_empty()).then_some(0..members.len()));
    while let Some(run) = pending.pop() {
        let first_ranking_gap = (run.start..run.end - 1).min_by_key(|&gap| ranks[gap]);
        match first_ranking_gap {
            Some(gap) if size(routines, &members[run.clone()]) > most => {
                pending.extend([gap + 1..run.end, run.start..gap + 1]);
            }
            _ => groups.push(&members[run]),
        }
    }
    groups
}
