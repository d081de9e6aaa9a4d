//! The optimiser as a query. It runs again only where the code, its facts or something inlined has changed.

use std::sync::Arc;

use hako_base::{RoutineRef, blame};
use hako_hir::Traced;
use hako_infer::{RoutineFacts, Summary};
use hako_mir::{BlockId, Function, Program};
use hako_opt::{Optimised, Settings, Source};

use crate::Db;
use crate::inference::{Start, StartedRoutine, routine_facts, routine_summary};
use crate::lower::verify;
use crate::program::DbProgram;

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
