//! What every run of a program depends on, whichever functions it calls.
//!
//! These facts are gathered from all of the program's files, so asking salsa for them after an edit would visit
//! each file. This asks about the files that the [journal](crate::changes) names.

use std::sync::Arc;

use hako_base::{EntryPoint, Startup, StartupStep};
use hako_hir::{File, Module, has_weak, load_order, module_startup_steps, uses_weak};
use rustc_hash::FxHashMap;
use salsa::Revision;

use crate::Db;
use crate::changes::current_revision;
use crate::inference::startup_with_steps;

/// A clone is cheap.
#[derive(Clone)]
pub struct Beginning {
    program: Module,
    /// The revision for which it holds.
    revision: Revision,
    steps: Arc<[StartupStep]>,
    uses_weak: bool,
    /// One for each file of the program.
    shares: Arc<FxHashMap<File, Share>>,
}

#[derive(PartialEq)]
struct Share {
    steps: Vec<StartupStep>,
    has_weak: bool,
}

impl Share {
    fn of(db: &dyn Db, module: Module) -> Share {
        Share { steps: module_startup_steps(db, module), has_weak: has_weak(db, module) }
    }
}

impl Beginning {
    pub fn read(db: &dyn Db, program: Module) -> Beginning {
        let modules = load_order(db, program).iter();
        let shares: Vec<_> = modules.map(|&module| (module.file(db), Share::of(db, module))).collect();
        Beginning {
            program,
            revision: current_revision(db),
            steps: shares.iter().flat_map(|(_, share)| &share.steps).cloned().collect(),
            uses_weak: uses_weak(db, program),
            shares: Arc::new(shares.into_iter().collect()),
        }
    }

    /// As it is in the current revision.
    pub fn refreshed(&self, db: &dyn Db) -> Beginning {
        let revision = current_revision(db);
        let is_as_read = |file: &File| {
            self.shares.get(file).is_none_or(|share| *share == Share::of(db, self.program.sibling(db, *file)))
        };
        match db.journal().reached_between(self.revision, revision) {
            Some(reached) if reached.iter().all(is_as_read) => Beginning { revision, ..self.clone() },
            _ => Beginning::read(db, self.program),
        }
    }

    /// As [`startup`](crate::inference::startup).
    pub fn startup(&self, db: &dyn Db, entry: Option<&EntryPoint>) -> Startup {
        startup_with_steps(db, self.program, self.steps.to_vec(), entry)
    }

    pub fn steps(&self) -> &[StartupStep] {
        &self.steps
    }

    pub fn uses_weak(&self) -> bool {
        self.uses_weak
    }

    pub fn has_file(&self, file: File) -> bool {
        self.shares.contains_key(&file)
    }
}
