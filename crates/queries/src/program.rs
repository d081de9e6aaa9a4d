//! A program in the database, as the back ends see it.

use std::path::Path;
use std::sync::Arc;

use hako_base::{BoxDecl, FunctionRef, ItemRef};
use hako_hir::{File, Function, Module, NameInModule, box_decl, find_function, uses_weak};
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
}

impl Program for DbProgram<'_> {
    fn function(&self, function: &FunctionRef) -> Arc<hako_mir::Function> {
        merged_mir(self.db, self.find(function).expect("the MIR refers only to functions that exist")).clone()
    }

    fn box_decl(&self, item: &ItemRef) -> Arc<BoxDecl> {
        box_decl(self.db, NameInModule::new(self.db, self.module(&item.file), &item.name)).clone()
    }

    fn uses_weak(&self) -> bool {
        uses_weak(self.db, self.program)
    }
}
