//! The optimiser as queries.
//!
//! `program_facts` looks at the whole program after any edit. Each routine's share of it is a query of its
//! own, so `optimised` runs again only where the code, the facts or something inlined has changed.

use std::sync::Arc;

use hako_base::{EntryPoint, RoutineRef, Startup, blame};
use hako_hir::{Module, Traced, entry_point, startup_steps};
use hako_infer::{ProgramFacts, RoutineFacts, Summary};
use hako_mir::{BlockId, Function, Program};
use hako_opt::{Optimised, Settings, Source};

use crate::Db;
use crate::lower::verify;
use crate::program::DbProgram;

/// A program and where it is entered. Facts hold for one of these.
#[salsa::interned]
pub struct Start<'db> {
    #[returns(copy)]
    pub program: Module,
    /// In place of the program's own entry point.
    pub entry: Option<EntryPoint>,
}

#[salsa::interned]
pub struct StartedRoutine<'db> {
    #[returns(copy)]
    pub start: Start<'db>,
    pub routine: RoutineRef,
}

/// One piece of native code.
#[salsa::interned]
pub struct Unit<'db> {
    #[returns(copy)]
    pub routine: StartedRoutine<'db>,
    /// The loop's header, for code that takes over a running call there.
    #[returns(copy)]
    pub at_loop: Option<BlockId>,
    #[returns(copy)]
    pub settings: Settings,
}

pub fn startup(db: &dyn Db, program: Module, entry: Option<&EntryPoint>) -> Startup {
    let entry = entry.cloned().or_else(|| entry_point(db, program).clone());
    Startup { steps: startup_steps(db, program).clone(), entry }
}

#[salsa::tracked]
pub fn program_facts<'db>(db: &'db dyn Db, start: Start<'db>) -> ProgramFacts {
    let _span = tracing::debug_span!("program_facts").entered();
    let program = start.program(db);
    hako_infer::infer(&DbProgram { db, program }, &startup(db, program, start.entry(db).as_ref()))
}

/// `None` if no run can reach the routine.
#[salsa::tracked(returns(as_ref))]
pub fn routine_summary<'db>(db: &'db dyn Db, key: StartedRoutine<'db>) -> Option<Summary> {
    Some(program_facts(db, key.start(db)).get(key.routine(db))?.0.clone())
}

#[salsa::tracked(returns(as_ref))]
pub fn routine_facts<'db>(db: &'db dyn Db, key: StartedRoutine<'db>) -> Option<Arc<RoutineFacts>> {
    Some(program_facts(db, key.start(db)).get(key.routine(db))?.1.clone())
}

/// The routine must be one that a run can reach.
#[salsa::tracked]
pub fn optimised<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Arc<Optimised> {
    let (start, routine) = (unit.routine(db).start(db), unit.routine(db).routine(db));
    let function = DbProgram { db, program: start.program(db) }.find(&routine.function).expect(REACHED);
    hako_hir::trace_query!("optimised", db, function);
    blame(function.traced(db), || {
        let optimised =
            hako_opt::optimise(&DbSource { db, start }, routine, unit.at_loop(db), unit.settings(db));
        verify(db, || hako_lir::verify(optimised.lir()));
        Arc::new(optimised)
    })
}

pub const REACHED: &str = "inference has reached every routine that is compiled";

struct DbSource<'db> {
    db: &'db dyn Db,
    start: Start<'db>,
}

impl Source for DbSource<'_> {
    fn code(&self, routine: &RoutineRef) -> (Arc<Function>, Arc<RoutineFacts>) {
        let DbSource { db, start } = *self;
        let facts = routine_facts(db, StartedRoutine::new(db, start, routine)).expect(REACHED);
        (DbProgram { db, program: start.program(db) }.function(&routine.function), facts.clone())
    }

    fn summary(&self, routine: &RoutineRef) -> Summary {
        routine_summary(self.db, StartedRoutine::new(self.db, self.start, routine)).expect(REACHED).clone()
    }
}
