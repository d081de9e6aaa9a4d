//! A [`Synopsis`] of each routine, without optimising those that an edit has not reached.
//!
//! Salsa's results end with the process, and optimising a whole program takes longer than all the rest of a
//! rebuild. So the cache has a record for each routine: what the optimiser asked, a digest of the answers, and
//! the synopsis of the result. While the answers are the same, so is the synopsis.

use std::ffi::OsStr;
use std::sync::{Arc, mpsc};

use hako_base::RoutineRef;
use hako_executable::{Digest, Synopsis};
use hako_hir::{Function, Module, functions, load_order};
use hako_infer::Summary;
use hako_opt::{Optimised, Questions, Settings};
use hako_queries::inference::{
    Mode, ProgramFacts, Start, StartedRoutine, constraints, program_facts, routine_facts, routine_summary,
};
use hako_queries::optimise::{self, REACHED, Unit};
use hako_queries::{Database, Db, DbProgram, merged_mir, parallel_map};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Cache;
use crate::side_by_side::both;

#[derive(Serialize, Deserialize)]
struct Record {
    /// The routines whose MIR and facts the optimiser read.
    code: Vec<RoutineRef>,
    summaries: Vec<RoutineRef>,
    answers: Digest,
    synopsis: Synopsis,
}

/// What the optimiser would be told today about each routine that a run can reach.
struct Answers<'a>(FxHashMap<&'a RoutineRef, (Digest, Summary)>);

impl<'a> Answers<'a> {
    /// Facts are read from the solution under a lock, so two threads that asked for them would only take turns. One
    /// reads them, and the other makes the digests.
    fn read(db: &Database, program: Module, reached: &'a [RoutineRef]) -> Answers<'a> {
        let (sender, receiver) = mpsc::channel();
        let read_facts = move |db: &Database| {
            for routine in reached {
                db.unwind_if_interrupted();
                let key = started(db, program, routine);
                _ = sender.send((
                    routine_facts(db, key).cloned(),
                    routine_summary(db, key).expect(REACHED).clone(),
                ));
            }
        };
        let make_digests = move |db: &Database| {
            let code =
                Vec::from_iter(reached.iter().map(|routine| mir_digest(db, function(db, program, routine))));
            let answers = code
                .iter()
                .zip(receiver)
                .map(|(code, (facts, summary))| (Digest::of(&(code, facts)), summary));
            Answers(reached.iter().zip(answers).collect())
        };
        // Without a second core the first job is done first, so it must be the one that never waits.
        both(db, read_facts, make_digests).1
    }

    fn digest(&self, code: &[RoutineRef], summaries: &[RoutineRef]) -> Digest {
        let code: Vec<_> = code.iter().map(|routine| Some(self.0.get(routine)?.0)).collect();
        let summaries: Vec<_> = summaries.iter().map(|routine| Some(&self.0.get(routine)?.1)).collect();
        Digest::of(&(code, summaries))
    }
}

#[salsa::tracked(returns(copy))]
fn mir_digest<'db>(db: &'db dyn Db, function: Function<'db>) -> Digest {
    Digest::of(merged_mir(db, function))
}

/// A program, and how its routines are optimised.
#[derive(Clone, Copy)]
pub(crate) struct Subject {
    pub(crate) program: Module,
    pub(crate) settings: Settings,
}

fn started<'db>(db: &'db Database, program: Module, routine: &RoutineRef) -> StartedRoutine<'db> {
    StartedRoutine::new(db, Start::new(db, program, None, Mode::Exact), routine)
}

pub(crate) fn optimised<'db>(
    db: &'db Database,
    subject: Subject,
    routine: &RoutineRef,
) -> &'db Arc<Optimised> {
    optimise::optimised(db, Unit::new(db, started(db, subject.program, routine), None, subject.settings))
}

fn function<'db>(db: &'db Database, program: Module, routine: &RoutineRef) -> Function<'db> {
    DbProgram { db, program }.find(&routine.function).expect(REACHED)
}

fn new_synopsis(db: &Database, subject: Subject, routine: &RoutineRef) -> Synopsis {
    let program = subject.program;
    let mir = &merged_mir(db, function(db, program, routine)).routines[routine.routine];
    let entry_file = program.file(db).path(db);
    Synopsis::new(optimised(db, subject, routine), mir, entry_file.parent().unwrap_or(entry_file))
}

/// The first step of a build, which needs no code generator. Most of it takes only one core.
pub fn infer(db: &Database, program: Module) -> &ProgramFacts {
    // What inference reads is made ready on all of them.
    parallel_map(db, load_order(db, program), |db, &module| {
        functions(db, module).iter().for_each(|&function| _ = constraints(db, function));
    });
    program_facts(db, Start::new(db, program, None, Mode::Exact))
}

/// One for each routine that a run can reach, in no particular order.
pub(crate) fn synopses(db: &Database, subject: Subject, cache: Option<&Cache>) -> Vec<Synopsis> {
    let program = subject.program;
    let reached = &infer(db, program).routines();
    let Some(cache) = cache else {
        return parallel_map(db, reached, |db, routine| new_synopsis(db, subject, routine));
    };
    let answers = Answers::read(db, program, reached);

    // The records of one source file are kept together, since a file for each would be slow to read.
    let mut by_file: FxHashMap<&OsStr, Vec<&RoutineRef>> = FxHashMap::default();
    for routine in reached {
        by_file.entry(routine.function.file.as_os_str()).or_default().push(routine);
    }
    let records = parallel_map(db, &Vec::from_iter(by_file), |db, (file, routines)| {
        let key = Digest::of(&("records", program.file(db).path(db).as_os_str(), file, subject.settings));
        let kept = cache.get(key).and_then(|bytes| postcard::from_bytes(&bytes).ok());
        let (mut records, missing) = still_valid(kept.unwrap_or_default(), routines, &answers);
        if !missing.is_empty() {
            records
                .extend(parallel_map(db, &missing, |db, routine| new_record(db, subject, routine, &answers)));
            cache.put(key, &postcard::to_allocvec(&records).expect("records are plain data"));
        }
        records
    });
    records.into_iter().flatten().map(|record| record.synopsis).collect()
}

/// Gives the records of `routines` that still hold, and the routines that have none.
fn still_valid<'a>(
    kept: Vec<Record>,
    routines: &[&'a RoutineRef],
    answers: &Answers<'_>,
) -> (Vec<Record>, Vec<&'a RoutineRef>) {
    let mut kept: FxHashMap<_, _> =
        kept.into_iter().map(|record| (record.synopsis.name().clone(), record)).collect();
    let (mut valid, mut missing) = (Vec::new(), Vec::new());
    for &routine in routines {
        match kept.remove(routine) {
            Some(record) if record.answers == answers.digest(&record.code, &record.summaries) => {
                valid.push(record)
            }
            _ => missing.push(routine),
        }
    }
    (valid, missing)
}

fn new_record(db: &Database, subject: Subject, routine: &RoutineRef, answers: &Answers<'_>) -> Record {
    let Questions { code, summary } = optimised(db, subject, routine).questions();
    let [code, summaries] = [code, summary].map(|routines| Vec::from_iter(routines.iter().cloned()));
    let answers = answers.digest(&code, &summaries);
    Record { code, summaries, answers, synopsis: new_synopsis(db, subject, routine) }
}
