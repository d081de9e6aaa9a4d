//! A program in the database, as the back ends see it.

use std::path::Path;
use std::sync::Arc;

use hako_base::{BoxDecl, FunctionRef, ItemRef, Place, Site};
use hako_hir::{File, Function, Module, NameInModule, box_decl, find_function, line_index, uses_weak};
use hako_mir::Program;

use crate::{Db, merged_mir};

/// Inside a query, each request becomes one of that query's dependencies.
#[derive(Clone, Copy)]
pub struct DbProgram<'db> {
    pub db: &'db dyn Db,
    pub program: Module,
}

impl<'db> DbProgram<'db> {
    fn module(self, file: &Path) -> Module {
        self.program.sibling(self.db, File::at(self.db, file))
    }

    pub fn find(self, function: &FunctionRef) -> Option<Function<'db>> {
        find_function(self.db, self.module(&function.file), &function.key)
    }

    /// Where a site of a function is in the file as it is now.
    pub fn place(self, function: &FunctionRef, site: Site) -> Option<Place> {
        self.places(function, [site])?.pop()
    }

    /// As [`Self::place`], for many sites of one function.
    pub fn places(self, function: &FunctionRef, sites: impl IntoIterator<Item = Site>) -> Option<Vec<Place>> {
        let (db, function) = (self.db, self.find(function)?);
        let file = function.module(db).file(db);
        let (path, lines) = (db.sources().shown(file.path(db)), line_index(db, file));
        let place = |site| {
            let position = lines.line_col(function.site_range(db, site).start());
            Place { path: path.clone(), line: position.line, column: position.col }
        };
        Some(sites.into_iter().map(place).collect())
    }
}

impl Program for DbProgram<'_> {
    fn function(&self, function: &FunctionRef) -> Arc<hako_mir::Function> {
        merged_mir(self.db, self.find(function).expect("the MIR refers only to functions that exist")).clone()
    }

    fn box_decl(&self, item: &ItemRef) -> Arc<BoxDecl> {
        box_decl(self.db, NameInModule::new(self.db, self.module(&item.file), &item.name)).clone()
    }

    fn place(&self, function: &FunctionRef, site: Site) -> Option<Place> {
        DbProgram::place(*self, function, site)
    }

    fn uses_weak(&self) -> bool {
        uses_weak(self.db, self.program)
    }
}
