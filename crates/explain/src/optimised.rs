//! What the optimiser did with each loop of a function.

use hako_base::{LoopId, RoutineRef};
use hako_opt::{Gains, Settings};
use hako_queries::inference::{Mode, Start, StartedRoutine, routine_facts};
use hako_queries::merged_mir;
use hako_queries::optimise::{Unit, optimised};
use rustc_hash::FxHashMap;

use crate::loops::{Note, Subject};

/// The notes on each loop that has machine code. They are of the function's own code, and not of the copies that
/// are inlined into its callers.
pub(crate) fn notes(Subject { db, function, .. }: Subject<'_>) -> FxHashMap<LoopId, Vec<Note>> {
    let start = Start::new(db, function.module(db).root(db), None, Mode::Exact);
    let mut notes = FxHashMap::default();
    for (routine, code) in merged_mir(db, function).routines.iter() {
        let name = RoutineRef { function: function.reference(db), routine };
        let key = StartedRoutine::new(db, start, name.clone());
        let has_loop = code.control_forms.iter().any(|form| form.as_loop().is_some());
        if !has_loop || routine_facts(db, key).is_none() {
            continue;
        }
        let code = optimised(db, Unit::new(db, key, None, Settings::default()));
        for report in code.loops().iter().filter(|report| report.routine == name) {
            notes
                .entry(report.id)
                .or_insert_with(|| describe(report.gains).into_iter().map(Note::from).collect());
        }
    }
    notes
}

fn describe(gains: Option<Gains>) -> Vec<String> {
    let Some(Gains { tests, loads, position_tests, searches, is_vectorised }) = gains else {
        return vec![
            "no fast version: each round has a call or an inner loop, or nothing to save".to_owned(),
        ];
    };
    let counted = |count: u32, noun: &str| match count {
        0 => None,
        1 => Some(format!("1 {noun}")),
        _ => Some(format!("{count} {noun}s")),
    };
    let saved: Vec<_> = [counted(tests, "test"), counted(loads, "load")].into_iter().flatten().collect();
    let lines = [
        (!saved.is_empty()).then(|| format!("a fast version saves {} in each round", saved.join(" and "))),
        (position_tests > 1).then(|| format!("one test of the position stands for {position_tests}")),
        searches.then(|| "it passes over ASCII text 16 bytes at a time".to_owned()),
        is_vectorised.then(|| "it does 4 rounds at a time, with vector instructions".to_owned()),
    ];
    lines.into_iter().flatten().collect()
}
