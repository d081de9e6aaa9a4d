//! What the optimiser knows about a function, and the low-level IR that it makes of it.

use hako_base::print::comma_list;
use hako_base::{FunctionRef, RoutineRef, push_line};
use hako_hir::Function;
use hako_opt::Settings;
use hako_queries::inference::{Mode, Start, StartedRoutine, routine_facts, routine_summary};
use hako_queries::optimise::{Unit, optimised};
use hako_queries::{Db, merged_mir};

/// A heading for each routine of the function, and below it what `describe` writes. Inference knows only the
/// routines that a run can reach, so the others get a note and no description.
fn routines<'db>(
    db: &'db dyn Db,
    function: Function<'db>,
    describe: impl Fn(StartedRoutine<'db>, &mut String),
) -> String {
    let module = function.module(db);
    let start = Start::new(db, module.root(db), None, Mode::Exact);
    let name = FunctionRef { file: module.file(db).path(db).clone(), key: function.key(db).clone() };
    let mut out = String::new();
    for routine in merged_mir(db, function).routines.ids() {
        let key = StartedRoutine::new(db, start, RoutineRef { function: name.clone(), routine });
        match routine_summary(db, key) {
            Some(summary) => {
                push_line!(out, "{routine}({}) -> {}", comma_list(&summary.inputs), summary.result);
                describe(key, &mut out);
            }
            None => push_line!(out, "{routine} is never called"),
        }
    }
    out
}

/// The kinds of the inputs, the result, and each value that a variable holds.
pub(super) fn types<'db>(db: &'db dyn Db, function: Function<'db>) -> String {
    let mir = merged_mir(db, function);
    routines(db, function, |key, out| {
        let mut names = mir.routines[key.routine(db).routine].value_names.clone();
        names.sort_by_key(|&(value, _)| value);
        names.dedup_by_key(|&mut (value, _)| value);
        let Some(facts) = routine_facts(db, key) else { return };
        for (value, name) in names {
            push_line!(out, "  {value}:{} is {}", name.display(&mir.tables.texts), facts.values[value]);
        }
    })
}

pub(super) fn lir<'db>(db: &'db dyn Db, function: Function<'db>) -> String {
    routines(db, function, |key, out| {
        let lir = optimised(db, Unit::new(db, key, None, Settings::default())).lir().to_string();
        for line in lir.lines() {
            push_line!(out, "  {line}");
        }
    })
}
