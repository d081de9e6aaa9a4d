//! Gives each loop a fast version, behind tests at its entry.
//!
//! As lowered, every round of a loop tests that its array is not null, asks how it stores its elements, loads
//! its length and checks the index. The answers rarely change. But the slow cases call the runtime, which may
//! change anything, so no code generator can move that work out of the loop.
//!
//! So the paths round the loop that make no call are copied, and the copy is simplified:
//!
//! ```text
//! guard:    load what the copy leaves unchanged, and test it      ← ─ ─ ─ ─ ─ ─ ┐
//!              │ all tests hold           │ one fails
//!              ↓                          ↓                                     │
//! fast:  ┌→ one round ─ needs a call ─→ general: the round as it was lowered ─ ─┘
//!        └─────┘
//! ```
//!
//! Where the fast version cannot go on, it assigns the variables what the general version would have, and
//! jumps to the same place in that. The general version finishes the round and returns to the guard. So
//! nothing is assumed that is not tested, and one slow round does not slow down the rest.
//!
//! | Module | Job |
//! |---|---|
//! | `cycle` | which blocks a fast version copies, and which variables are live in them |
//! | `version` | the walk that makes one fast version |
//! | `guard` | computing and testing invariants before the loop |
//! | `memory`, `hoisting` | which loads can be made before the loop, and when that is safe |
//! | `total` | carrying an element that each round updates |
//! | `shapes` | what is known of a value: a counter plus an offset, an element's address, a character |
//! | `window` | one test of a position in place of the loop's own test and its bounds checks |
//! | `search`, `vector` | doing many rounds at once, with vector instructions |

mod cycle;
mod guard;
mod hoisting;
mod memory;
mod search;
mod shapes;
mod total;
mod vector;
mod version;
mod window;

use hako_base::{Id, LoopId, RoutineRef};
use hako_lir::{BinaryOpcode, Block, Exit, Function, Label, Var, Width};

use self::cycle::Cycle;
use self::version::{Assumptions, Settled, Subject, Version};

/// A loop is copied only if that takes at most this many instructions.
const MOST_COPIED: usize = 1200;
/// A loop gets several versions only while they together stay below this size.
const MOST_COPIED_FOR_CHOICES: usize = 240;
const MOST_VERSIONS: usize = 6;
/// A function's loops may add as many instructions as it has, and this many more.
const FREE_GROWTH: usize = 600;

/// Code for an array of Integers and Floats has a shortcut for unboxed Floats, and a way that serves every storage.
/// The test for the shortcut is known by reading this much of the storage's number, which no other test may do. The
/// number is below 256, and its low byte comes first on every machine that has generated code.
pub(crate) const SHORTCUT_TEST: Width = Width::Byte;

/// What the MIR's facts say of a loop, in terms of the low-level IR.
pub(crate) struct LoopNote {
    /// `None` once the loop has turned out to be unreachable.
    pub(crate) header: Option<Label>,
    /// `None` for a loop that stands for a call of `map` or the like.
    pub(crate) origin: Option<(RoutineRef, LoopId)>,
    /// The Integers that every round moves by a constant.
    pub(crate) steps: Vec<(Var, i64)>,
    /// The Integers that are only added to, or only subtracted from.
    pub(crate) sums: Vec<(Var, BinaryOpcode)>,
    /// Whether it tends to run over many characters: its pattern is a scan, or it has a DigitPos.
    pub(crate) is_scan: bool,
}

/// What was done with one loop of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoopReport {
    pub routine: RoutineRef,
    pub id: LoopId,
    /// What its first fast version gains, or `None` if it has none.
    pub gains: Option<Gains>,
}

/// What a round of a fast version does without.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gains {
    /// Tests that are made before the loop, or that those decide.
    pub tests: u32,
    /// Loads that are made before the loop.
    pub loads: u32,
    /// Tests of a position that have become part of the loop's one test.
    pub position_tests: u32,
    /// Whether it passes over 16 bytes of text at a time.
    pub searches: bool,
    /// Whether it computes several elements at a time.
    pub is_vectorised: bool,
}

/// The blocks must be in reverse postorder, and are not afterwards.
pub(crate) fn optimise(function: &mut Function, notes: &[LoopNote]) -> Vec<LoopReport> {
    let is_small = |cycle: &Cycle| cycle.size <= MOST_COPIED;
    let cycles: Vec<_> =
        cycle::find(function, notes).into_iter().map(|cycle| cycle.filter(is_small)).collect();
    let live_in = cycle::live_variables(function, cycles.iter().flatten());
    let size: usize = function.blocks.values().map(|block| block.insts.len() + 1).sum();
    let mut room = size + FREE_GROWTH;

    let mut reports = Vec::new();
    for (note, cycle) in notes.iter().zip(&cycles) {
        let mut gains = None;
        if let Some(cycle) = cycle.as_ref().filter(|cycle| cycle.size <= room) {
            let general = function.blocks.push(function.blocks[cycle.header].clone());
            gains = add_versions(function, Subject { note, cycle, live_in: &live_in, general }, &mut room);
            // Guards, searches and vectors stand for no one line, and count as the loop's test.
            let (test, first_added) = (function.blocks[general].exit_origin, general.index());
            for block in function.blocks.values_mut().skip(first_added) {
                block.exit_origin = block.exit_origin.or(test);
            }
        }
        reports.extend(note.origin.clone().map(|(routine, id)| LoopReport { routine, id, gains }));
    }
    reports
}

/// Makes the loop's header lead to a guard. A test of an invariant may have two usual outcomes, such as a
/// long string or a short one. A small loop gets a version for each.
fn add_versions(function: &mut Function, subject: Subject<'_>, room: &mut usize) -> Option<Gains> {
    let Cycle { header, size, .. } = *subject.cycle;
    let (mut spare_versions, mut trial) = affordable_versions(function, subject, *room);
    let (mut first_gains, mut without_shortcuts) = (None, Vec::new());
    // Each block that should lead to a version, with the outcomes that are settled for that version.
    let mut wanted = vec![(header, Vec::new())];
    while let Some((place, choices)) = wanted.pop() {
        let assumptions = Assumptions::first(choices, spare_versions);
        let Some(version) = best_version(function, subject, assumptions, trial.take()) else { continue };
        function.blocks[place] = Block { exit: Exit::Jump(version.entry), ..Block::default() };
        *room = room.saturating_sub(version.size.min(size));
        spare_versions -= version.alternatives.len();
        first_gains.get_or_insert(version.gains);
        wanted.extend(version.alternatives);
        without_shortcuts.extend(version.without_shortcuts);
    }
    // One version serves all the other storages. The general one would go back to the guard after each round.
    if !without_shortcuts.is_empty() {
        let assumptions = Assumptions { takes_shortcuts: false, ..Assumptions::first(Vec::new(), 0) };
        if let Some(version) = best_version(function, subject, assumptions, None) {
            *room = room.saturating_sub(version.size.min(size));
            for place in without_shortcuts {
                function.blocks[place].exit = Exit::Jump(version.entry);
            }
        }
    }
    first_gains
}

/// How many versions the loop may have beside its first. One lacks the paths that its choices rule out, so only a
/// trial walk tells its size. That walk is given too, if it keeps to the number and so can serve as the first.
fn affordable_versions(
    function: &mut Function,
    subject: Subject<'_>,
    room: usize,
) -> (usize, Option<Version>) {
    let trial = version::make(function, subject, &Assumptions::first(Vec::new(), MOST_VERSIONS - 1));
    let each = trial.as_ref().map_or(usize::MAX, |trial| trial.size).clamp(1, subject.cycle.size);
    let spare = (MOST_COPIED_FOR_CHOICES.min(room) / each).clamp(1, MOST_VERSIONS) - 1;
    (spare, trial.filter(|trial| trial.alternatives.len() <= spare))
}

/// One walk shows what is worth assuming in the next, and `trial` is the first if that has been made. The blocks of a
/// walk that is not chosen stay behind, unreachable.
fn best_version(
    function: &mut Function,
    subject: Subject<'_>,
    mut assumptions: Assumptions,
    trial: Option<Version>,
) -> Option<Version> {
    let mut version = trial.or_else(|| version::make(function, subject, &assumptions))?;
    if version.settled != Settled::default() {
        assumptions.carriers = version.settled.clone();
        let carries_more =
            !assumptions.carriers.floats.is_empty() || assumptions.carriers.total_load.is_some();
        match version::make(function, subject, &assumptions) {
            Some(better) if better.gains.tests > version.gains.tests || carries_more => version = better,
            _ => assumptions.carriers = Settled::default(),
        }
    }
    // A window that replaces a single test saves nothing, and makes the way out of the loop longer.
    let Gains { position_tests, searches, is_vectorised, .. } = version.gains;
    if position_tests == 1 && !searches && !is_vectorised {
        assumptions.uses_window = false;
        version = version::make(function, subject, &assumptions)?;
    }
    (version.gains != Gains::default()).then_some(version)
}
