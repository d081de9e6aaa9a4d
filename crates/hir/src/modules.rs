//! Which files make up a program.

mod manifest;
mod plugins;
mod search;

use std::path::Path;

use hako_base::Text;
use rustc_hash::FxHashSet;

pub use self::plugins::{is_plugin_box, plugins};
pub(crate) use self::search::{is_path, manifests};
use crate::{Db, Module, Target, functions, outline, parse, resolution};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// `None` if nothing was found.
    pub module: Option<Module>,
    pub(crate) alias: Option<Text>,
}

/// One for each `using` of the file.
#[salsa::tracked]
pub fn imports(db: &dyn Db, module: Module) -> Vec<Import> {
    crate::trace_query!("imports", db, module);
    let usings = outline(db, module.file(db)).usings.iter();
    let import = |using: &crate::item_tree::Using| Import {
        module: search::find(db, module, &using.target).map(|file| module.sibling(db, file)),
        alias: using.alias.clone(),
    };
    usings.map(import).collect()
}

/// The modules of a program. Each comes after its imports, cycles aside, so `program` is last.
#[salsa::tracked]
pub fn load_order(db: &dyn Db, program: Module) -> Vec<Module> {
    let mut order = Vec::new();
    let mut seen = FxHashSet::from_iter([program]);
    let mut path = vec![(program, imports(db, program).iter())];
    while let Some((module, remaining)) = path.last_mut() {
        let mut imported = remaining.filter_map(|import| import.module);
        match imported.find(|&next| seen.insert(next)) {
            Some(next) => path.push((next, imports(db, next).iter())),
            None => {
                order.push(*module);
                path.pop();
            }
        }
    }
    order
}

/// The directory from which an executable names its sources.
pub fn project_directory(db: &dyn Db, program: Module) -> &Path {
    manifests(db, program.entry(db)).project_of(program.entry(db).path(db))
}

/// Whether the program can see when an object is freed: if it makes a weak reference, or a plugin's box, whose plugin
/// is told. At the prompt the answer is always yes, because a later input may make one.
#[salsa::tracked(returns(copy))]
pub fn uses_weak(db: &dyn Db, program: Module) -> bool {
    program.is_prompt_input(db) || load_order(db, program).iter().any(|&module| has_weak(db, module))
}

/// One file's share of [`uses_weak`].
#[salsa::tracked(returns(copy))]
pub fn has_weak(db: &dyn Db, module: Module) -> bool {
    parse(db, module.file(db)).has_weak() || makes_plugin_box(db, module)
}

pub fn makes_plugin_box(db: &dyn Db, module: Module) -> bool {
    let makes_one = |&function| {
        resolution(db, function).targets.values().any(|target| matches!(target, Target::NewPlugin(_)))
    };
    !plugins(db, module).is_empty() && functions(db, module).iter().any(makes_one)
}
