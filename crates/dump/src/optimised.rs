//! What the optimiser knows about a function, and the low-level IR that it makes of it.

use hako_base::print::{Line, comma_list};
use hako_base::{FunctionRef, IdVec, RoutineRef, Site};
use hako_hir::Function;
use hako_mir::{Routine, Value};
use hako_opt::Settings;
use hako_queries::inference::{Mode, Start, StartedRoutine, routine_facts, routine_summary};
use hako_queries::optimise::{Unit, optimised};
use hako_queries::{Db, merged_mir};

/// A heading for each routine of the function, and below it what `describe` writes. Inference knows only the
/// routines that a run can reach, so the others get a note and no description.
fn routines<'db>(
    db: &'db dyn Db,
    function: Function<'db>,
    describe: impl Fn(StartedRoutine<'db>, &mut Vec<Line>),
) -> Vec<Line> {
    let module = function.module(db);
    let start = Start::new(db, module.root(db), None, Mode::Exact);
    let name = FunctionRef { file: module.file(db).path(db).clone(), key: function.key(db).clone() };
    let mut out = Vec::new();
    for routine in merged_mir(db, function).routines.ids() {
        let key = StartedRoutine::new(db, start, RoutineRef { function: name.clone(), routine });
        match routine_summary(db, key) {
            Some(summary) => {
                out.push(format!("{routine}({}) -> {}", comma_list(&summary.inputs), summary.result).into());
                describe(key, &mut out);
            }
            None => out.push(format!("{routine} is never called").into()),
        }
    }
    out
}

/// The kinds of the inputs, the result, and each value that a variable holds.
pub(super) fn types<'db>(db: &'db dyn Db, function: Function<'db>) -> Vec<Line> {
    let mir = merged_mir(db, function);
    routines(db, function, |key, out| {
        let routine = &mir.routines[key.routine(db).routine];
        let mut names = routine.value_names.clone();
        names.sort_by_key(|&(value, _)| value);
        names.dedup_by_key(|&mut (value, _)| value);
        let Some(facts) = routine_facts(db, key) else { return };
        let sites = definition_sites(routine);
        for (value, name) in names {
            let text = format!("  {value}:{} is {}", name.display(&mir.tables.texts), facts.values[value]);
            out.push(Line { text, site: Some(sites[value]) });
        }
    })
}

/// An input keeps the hidden site, which stands for the function's heading.
fn definition_sites(routine: &Routine) -> IdVec<Value, Site> {
    let mut sites = IdVec::filled(Site::hidden(), routine.value_count as usize);
    for (block, &site) in routine.phi_sites().iter() {
        routine.phis_of(block).iter().for_each(|phi| sites[phi.result] = site);
    }
    for inst in &routine.insts {
        if let Some(result) = inst.result {
            sites[result] = inst.site;
        }
    }
    sites
}

pub(super) fn lir<'db>(db: &'db dyn Db, function: Function<'db>) -> Vec<Line> {
    let settings = Settings { records_origins: true, ..Settings::default() };
    routines(db, function, |key, out| {
        let lines = optimised(db, Unit::new(db, key, None, settings)).lir().lines();
        out.extend(lines.into_iter().map(|line| line.indented(1)));
    })
}
