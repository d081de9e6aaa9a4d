//! What every run of a program depends on, whichever functions it calls.
//!
//! Both facts are gathered from all of the program's files, so asking salsa for them after an edit would visit
//! each file. This asks about the files that the [journal](hako_queries::changes) names.

use hako_base::StartupStep;
use hako_hir::{File, Module, has_weak, load_order, module_startup_steps, startup_steps, uses_weak};
use hako_queries::Db;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) struct Beginning {
    pub(crate) steps: Vec<StartupStep>,
    pub(crate) uses_weak: bool,
    /// Each file's share of the two.
    shares: FxHashMap<File, (Vec<StartupStep>, bool)>,
}

fn share(db: &dyn Db, module: Module) -> (Vec<StartupStep>, bool) {
    (module_startup_steps(db, module), has_weak(db, module.file(db)))
}

impl Beginning {
    pub(crate) fn read(db: &dyn Db, program: Module) -> Beginning {
        // Without edits, nothing will ask about the shares.
        let modules = if db.options().is_batch { &[][..] } else { load_order(db, program) };
        Beginning {
            steps: startup_steps(db, program).clone(),
            uses_weak: uses_weak(db, program),
            shares: modules.iter().map(|&module| (module.file(db), share(db, module))).collect(),
        }
    }

    /// Whether it is sure to be the same after edits that could reach only these files.
    pub(crate) fn survives(&self, db: &dyn Db, program: Module, reached: &FxHashSet<File>) -> bool {
        let is_as_read = |file: &File| {
            self.shares.get(file).is_none_or(|earlier| *earlier == share(db, program.sibling(db, *file)))
        };
        !self.shares.is_empty() && reached.iter().all(is_as_read)
    }
}
