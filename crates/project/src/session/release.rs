//! Frees what salsa remembers of modules that have left every program.
//!
//! Salsa drops a memo only when its query runs again, and nothing asks about such a module any more. So its
//! input is emptied, its queries are run once on that, and the input is put back in case the module returns.

use std::collections::VecDeque;
use std::path::Path;

use hako_hir::{Contents, File, Module, functions, line_index, load_order, outline};
use hako_queries::Database;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;

use super::results::Results;

/// For how many changes a module that has left keeps its memos. A slip in a `using` line can take most of the
/// program away, and mending it should not cost a cold compile.
const CHANGES_OF_GRACE: usize = 8;

#[derive(Default)]
pub(super) struct Departures {
    /// The programs' modules, and those that a compile which did not finish may have worked on.
    loaded: FxHashSet<Module>,
    /// The modules that have left and still have their memos, each with the value that `changes` had when it
    /// left. The earliest is first.
    waiting: VecDeque<(usize, Module)>,
    changes: usize,
    empty_file: Option<File>,
}

impl Departures {
    pub(super) fn note_loaded(&mut self, modules: &[Module]) {
        self.loaded.extend(modules);
    }

    /// Records that the programs now consist of `modules`, which must have been noted as loaded. Gives the
    /// modules that have thereby left.
    pub(super) fn keep_only(&mut self, modules: &[Module]) -> impl Iterator<Item = Module> {
        self.waiting.retain(|(_, module)| !self.loaded.contains(module));
        let earlier = self.waiting.len();
        if self.loaded.len() > modules.len() {
            let before = std::mem::replace(&mut self.loaded, modules.iter().copied().collect());
            self.waiting.extend(before.difference(&self.loaded).map(|&module| (self.changes, module)));
        }
        self.waiting.range(earlier..).map(|&(_, module)| module)
    }

    /// Frees the memos of the modules whose time of grace is over. Call this once for each change.
    pub(super) fn release(&mut self, db: &mut Database, results: &Results) {
        self.changes += 1;
        let due = self.waiting.partition_point(|&(left, _)| left + CHANGES_OF_GRACE < self.changes);
        if due == 0 {
            return;
        }
        let empty = *self
            .empty_file
            .get_or_insert_with(|| File::new(db, Path::new("").into(), Contents::Text(String::new())));
        // Empty the inputs, and keep what they held. A file is emptied only if no other program still has it.
        let mut modules = Vec::with_capacity(due);
        let mut files = FxHashMap::default();
        for (_, module) in self.waiting.drain(..due) {
            let file = module.set_file(db).to(empty);
            modules.push((module, file));
            if results.of(file).is_none() {
                files.entry(file).or_insert_with(|| file.set_contents(db).to(Contents::Missing));
            }
        }

        // Running the queries replaces their memos with empty ones.
        for &(module, _) in &modules {
            functions(db, module);
            load_order(db, module);
        }
        for &file in files.keys() {
            outline(db, file);
            line_index(db, file);
        }
        // Keep those executions out of the statistics: they are no part of what the change cost.
        db.take_executions();

        for (module, file) in modules {
            module.set_file(db).to(file);
        }
        for (file, contents) in files {
            file.set_contents(db).to(contents);
        }
    }
}
