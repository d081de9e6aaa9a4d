//! The choice of what runs a program, and the JIT's view of the database.

use std::cell::OnceCell;
use std::sync::Arc;

use hako_base::{Backend, RoutineRef, Tiering};
use hako_hir::load_order;
use hako_infer::Summary;
use hako_jit::{CodeCache, Optimiser, Setup};
use hako_loader::RunSummary;
use hako_mir::BlockId;
use hako_opt::{Optimised, Settings};
use hako_queries::inference::{Mode, Start, StartedRoutine, routine_summary, startup};
use hako_queries::optimise::{REACHED, Unit, optimised};
use hako_queries::{Database, Db, DbProgram};
use hako_runtime::Host;

use crate::Request;

/// The machine code of the database's earlier runs.
pub fn code_cache(db: &dyn Db) -> &CodeCache {
    let kept = db.kept_between_runs().get_or_init(|| Box::new(CodeCache::default()));
    kept.downcast_ref().expect("only the JIT keeps anything between runs")
}

pub(crate) fn run(db: &dyn Db, request: &Request, host: Host) -> RunSummary {
    let program = &DbProgram { db, program: request.program };
    let startup = startup(db, request.program, request.entry.as_ref());
    let options = db.options();
    if options.backend == Backend::Vm || !hako_jit::IS_SUPPORTED {
        return hako_vm::run(program, &startup, &request.args, host);
    }
    let setup = Setup {
        program,
        optimiser: &Untracked { db, request, handle: OnceCell::new() },
        cache: (!options.is_batch).then(|| code_cache(db)),
        tiering: if let Backend::Auto(tiering) = options.backend { tiering } else { Tiering::After(0) },
        verifies: options.verify,
    };
    hako_jit::run(setup, &startup, &request.args, host)
}

/// Optimised code depends on the whole program, but what a run does depends only on the code that it ran.
/// So the optimiser's queries go through a handle of their own, and a run can still be replayed.
struct Untracked<'a> {
    db: &'a dyn Db,
    request: &'a Request,
    handle: OnceCell<Database>,
}

impl<'a> Untracked<'a> {
    fn ask<T>(&self, query: impl FnOnce(&Database) -> T) -> T {
        let db = self.handle.get_or_init(|| self.db.untracked());
        salsa::attach_allow_change(db, || query(db))
    }

    /// Keys are made within the run's own query, since salsa frees only those that a query made. What is kept
    /// for a routine then goes once no run uses it.
    fn key(&self, routine: &RoutineRef) -> StartedRoutine<'a> {
        let start = Start::new(self.db, self.request.program, self.request.entry.clone(), Mode::Kept);
        StartedRoutine::new(self.db, start, routine)
    }
}

impl Optimiser for Untracked<'_> {
    fn source_bytes(&self) -> usize {
        self.ask(|db| {
            load_order(db, self.request.program).iter().map(|it| it.file(db).contents(db).shown().len()).sum()
        })
    }

    fn summary(&self, routine: &RoutineRef) -> Summary {
        let key = self.key(routine);
        self.ask(|db| routine_summary(db, key).expect(REACHED).clone())
    }

    fn optimised(&self, routine: &RoutineRef, at_loop: Option<BlockId>) -> Arc<Optimised> {
        let options = self.db.options();
        let settings = Settings { is_interruptible: !options.is_batch, checks_kinds: options.verify };
        let unit = Unit::new(self.db, self.key(routine), at_loop, settings);
        self.ask(|db| optimised(db, unit).clone())
    }
}
