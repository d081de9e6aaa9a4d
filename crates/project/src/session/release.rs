//! Frees what salsa remembers of modules that are no longer part of a program.
//!
//! Salsa drops a memo only when its query runs again. So the input is emptied, the queries are run on
//! nothing, and the input is put back for the day when the module returns.

use std::collections::VecDeque;
use std::path::Path;

use hako_hir::{Contents, File, Module, functions, line_index, load_order, outline};
use hako_queries::Database;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;

use super::results::Results;

/// How many changes a module keeps its memos for. A slip in a `using` line can take most of the program
/// away, and mending it should not cost a cold compile.
const CHANGES_OF_GRACE: usize = 8;

#[derive(Default)]
pub(super) struct Departures {
    /// The programs' modules, and those that a compile which did not finish may have worked on.
    loaded: FxHashSet<Module>,
    /// The modules that left, with the number of changes until then. The earliest is first.
    waiting: VecDeque<(usize, Module)>,
    changes: usize,
    empty_file: Option<File>,
}

impl Departures {
    pub(super) fn note_loaded(&mut self, modules: &[Module]) {
        self.loaded.extend(modules);
    }

    /// Gives the modules that have just left. `modules` must have been noted as loaded.
    pub(super) fn keep_only(&mut self, modules: &[Module]) -> impl Iterator<Item = Module> {
        self.waiting.retain(|(_, module)| !self.loaded.contains(module));
        let earlier = self.waiting.len();
        if self.loaded.len() > modules.len() {
            let before = std::mem::replace(&mut self.loaded, modules.iter().copied().collect());
            self.waiting.extend(before.difference(&self.loaded).map(|&module| (self.changes, module)));
        }
        self.waiting.range(earlier..).map(|&(_, module)| module)
    }

    /// Call this once for each change.
    pub(super) fn release(&mut self, db: &mut Database, results: &Results) {
        self.changes += 1;
        let due = self.waiting.partition_point(|&(left, _)| left + CHANGES_OF_GRACE < self.changes);
        if due == 0 {
            return;
        }
        let empty = *self
            .empty_file
            .get_or_insert_with(|| File::new(db, Path::new("").into(), Contents::Text(String::new())));
        let modules: Vec<_> =
            self.waiting.drain(..due).map(|(_, module)| (module, module.set_file(db).to(empty))).collect();
        let mut files = FxHashMap::default();
        for &(_, file) in modules.iter().filter(|&&(_, file)| results.of(file).is_none()) {
            files.entry(file).or_insert_with(|| file.set_contents(db).to(Contents::Missing));
        }

        for &(module, _) in &modules {
            _ = (functions(db, module), load_order(db, module));
        }
        for &file in files.keys() {
            _ = (outline(db, file), line_index(db, file));
        }
        // Those executions are no part of what the change cost.
        db.take_executions();

        modules.into_iter().for_each(|(module, file)| _ = module.set_file(db).to(file));
        files.into_iter().for_each(|(file, contents)| _ = file.set_contents(db).to(contents));
    }
}
