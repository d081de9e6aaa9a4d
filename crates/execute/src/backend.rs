//! The back ends' view of the database.
//!
//! They read it through handles of their own, so that nothing they ask becomes a dependency of `executed_value`.
//! What a run depends on is [kept](crate::kept) in a form that is quicker to check. Optimised code is no part
//! of that: it depends on the whole program, but what a run does depends only on the code that it ran.

use std::cell::RefCell;
use std::sync::Arc;

use hako_base::{BoxDecl, FunctionRef, ItemRef, Place, Site, Startup};
use hako_hir::Module;
use hako_loader::{Linker, Parts, RunSummary};
use hako_mir::{Function, Program};
use hako_queries::changes::Readings;
use hako_queries::{Database, Db, DbProgram};
use hako_runtime::{Host, Runtime};

use crate::Request;
use crate::kept::Loan;
use crate::native::{self, Sampler};

/// Loads the program for `drive`. Gives how the run ended, and what it used.
pub(crate) fn run(
    db: &dyn Db,
    loan: &mut Loan<'_>,
    request: &Request,
    host: Host,
    sampler: Option<&Sampler>,
    mut drive: impl FnMut(&Linker<'_>, &mut Runtime, &Startup) -> RunSummary,
) -> (RunSummary, Parts) {
    let startup = loan.beginning.startup(db, request.entry.as_ref());
    let uses_weak = loan.beginning.uses_weak();
    let copy = loan.copy();
    let program = ReadProgram {
        db: db.untracked(),
        root: request.program,
        readings: RefCell::new(&mut copy.readings),
        uses_weak,
    };
    copy.loaded.launch(&program, host, |launch| {
        let drive: hako_vm::Driver<'_> = &mut |linker, runtime| drive(linker, runtime, &startup);
        native::run(db, (request, &startup), (launch, &mut copy.code), sampler, drive)
    })
}

/// Asks through a handle other than that of the query which this thread is running.
pub(crate) fn ask<T>(handle: &Database, query: impl FnOnce(&Database) -> T) -> T {
    salsa::attach_allow_change(handle, || query(handle))
}

struct ReadProgram<'a> {
    db: Database,
    root: Module,
    readings: RefCell<&'a mut Readings<Function>>,
    uses_weak: bool,
}

impl Program for ReadProgram<'_> {
    fn function(&self, function: &FunctionRef) -> Arc<Function> {
        let mir = ask(&self.db, |db| self.readings.borrow_mut().function(db, function));
        mir.expect("the MIR refers only to functions that exist")
    }

    fn box_decl(&self, item: &ItemRef) -> Arc<BoxDecl> {
        ask(&self.db, |db| self.readings.borrow_mut().box_decl(db, item))
    }

    fn place(&self, function: &FunctionRef, site: Site) -> Option<Place> {
        ask(&self.db, |db| DbProgram { db, program: self.root }.place(function, site))
    }

    fn uses_weak(&self) -> bool {
        self.uses_weak
    }
}
