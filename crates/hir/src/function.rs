//! A function in a program: the key of every query from name resolution to the MIR.

use hako_base::{FunctionKey, FunctionKind, FunctionRef, Site};
use hako_syntax::{SyntaxKind, TextRange};

use crate::body::{Body, SourceMap, Surroundings, lower};
use crate::items::items;
use crate::names::is_declared;
use crate::{Db, Definition, Module};

#[salsa::tracked(debug)]
pub struct Function<'db> {
    #[returns(copy)]
    pub module: Module,
    #[returns(copy)]
    pub definition: Definition<'db>,
    /// A copy of the key's kind, which every look-up of the body needs.
    #[returns(copy)]
    is_top_level: bool,
}

/// In source order, the top-level code last.
#[salsa::tracked]
pub fn functions(db: &dyn Db, module: Module) -> Vec<Function<'_>> {
    crate::trace_query!("functions", db, module);
    let function_of = |&definition| {
        let is_top_level = Definition::key(definition, db).kind == FunctionKind::TopLevel;
        Function::new(db, module, definition, is_top_level)
    };
    items(db, module.file(db)).definitions.iter().map(function_of).collect()
}

#[salsa::interned]
struct FunctionName<'db> {
    #[returns(copy)]
    module: Module,
    key: FunctionKey,
}

/// The module's function with this key. The look-up is a query of its own, so the caller depends only on that
/// one function being there, and not on what else the file holds.
pub fn find_function<'db>(db: &'db dyn Db, module: Module, key: &FunctionKey) -> Option<Function<'db>> {
    function_named(db, FunctionName::new(db, module, key))
}

#[salsa::tracked(returns(copy))]
fn function_named<'db>(db: &'db dyn Db, name: FunctionName<'db>) -> Option<Function<'db>> {
    let module = name.module(db);
    let &index = items(db, module.file(db)).by_key.get(name.key(db))?;
    Some(functions(db, module)[index])
}

impl<'db> Function<'db> {
    pub fn key(self, db: &'db dyn Db) -> &'db FunctionKey {
        self.definition(db).key(db)
    }

    /// What the MIR and the back ends know it by.
    pub fn reference(self, db: &'db dyn Db) -> FunctionRef {
        self.module(db).function_ref(db, self.key(db).clone())
    }

    pub fn body(self, db: &'db dyn Db) -> &'db Body {
        if self.is_top_level(db) { top_level_body(db, self) } else { body(db, self.definition(db)) }
    }

    /// Whether the compiler wrote its code, for a `delegate` line or a `static const`.
    pub fn is_generated(self, db: &'db dyn Db) -> bool {
        let kind = SyntaxKind::from(self.definition(db).green(db).kind());
        matches!(kind, SyntaxKind::Delegate | SyntaxKind::TableDecl)
    }

    /// Its ranges count from the definition's offset.
    pub fn source_map(self, db: &'db dyn Db) -> &'db SourceMap {
        source_map(db, self)
    }

    /// Where an instruction came from, in the file as it is now.
    pub fn site_range(self, db: &'db dyn Db, site: Site) -> TextRange {
        let definition = self.definition(db);
        self.source_map(db).site(site).unwrap_or(definition.name_range(db)) + definition.offset(db)
    }

    fn lower(self, db: &'db dyn Db, source_map: Option<&mut SourceMap>) -> Body {
        let definition = self.definition(db);
        let module = self.module(db);
        let surroundings = Surroundings {
            is_declared: &|name| is_declared(db, module, name),
            is_prompt: module.is_prompt_input(db),
        };
        lower(definition.key(db), definition.green(db), surroundings, source_map)
    }
}

/// The body of anything but top-level code. It is keyed by the definition, and so is shared by every program
/// that the file is part of.
#[salsa::tracked]
fn body<'db>(db: &'db dyn Db, definition: Definition<'db>) -> Body {
    crate::trace_query!("body", db, definition);
    let surroundings = Surroundings { is_declared: &|_| true, is_prompt: false };
    lower(definition.key(db), definition.green(db), surroundings, None)
}

/// Each program has its own body for top-level code, because whether `x = 1` declares `x` there depends on
/// what the rest of the program declares.
#[salsa::tracked]
fn top_level_body<'db>(db: &'db dyn Db, function: Function<'db>) -> Body {
    crate::trace_query!("top_level_body", db, function);
    function.lower(db, None)
}

/// Few functions ever need positions. So no body keeps them, and a function is lowered again when they are
/// asked for.
#[salsa::tracked(no_eq)]
fn source_map<'db>(db: &'db dyn Db, function: Function<'db>) -> SourceMap {
    crate::trace_query!("source_map", db, function);
    let mut source_map = SourceMap::default();
    function.lower(db, Some(&mut source_map));
    source_map
}
