//! Where the name at a position is declared.

use hako_hir::{Db, File, Module, load_order};
use hako_syntax::{TextRange, TextSize};

use crate::names::{Occurrence, Symbol};
use crate::{Analysis, Declaration, FileRange, Kind, declarations};

/// Several places mean overloads, or a member of a value that may be of several boxes.
pub fn definition(analysis: Analysis<'_>, module: Module, offset: TextSize) -> Vec<FileRange> {
    let db = analysis.db;
    match Occurrence::at(analysis, module, offset).map(|found| found.symbol.through_alias()) {
        Some(Symbol::Local(range, _)) => vec![FileRange { file: module.file(db), range }],
        Some(Symbol::File(file)) => vec![FileRange { file, range: TextRange::default() }],
        Some(symbol) => {
            let found = declarations_of(db, module, &symbol).into_iter();
            found.map(|(file, declaration)| FileRange { file, range: declaration.name_range }).collect()
        }
        None => Vec::new(),
    }
}

/// The declarations that a symbol may mean in the module's program.
pub(crate) fn declarations_of<'db>(
    db: &'db dyn Db,
    module: Module,
    symbol: &Symbol,
) -> Vec<(File, &'db Declaration)> {
    match symbol {
        Symbol::Declared(file, key) => {
            declarations(db, *file).versions(key).map(|version| (*file, version)).collect()
        }
        Symbol::Dynamic { candidates, .. } if !candidates.is_empty() => {
            candidates.iter().flat_map(|candidate| declarations_of(db, module, candidate)).collect()
        }
        Symbol::Dynamic { name, is_called, .. } => {
            let mut found: Vec<_> =
                all_members(db, module).filter(|(_, member)| member.name == *name).collect();
            // A call may mean a field that holds a closure, but a method of that name is likelier.
            let suits = |(_, member): &(File, &Declaration)| (member.kind == Kind::Method) == *is_called;
            if found.iter().any(suits) {
                found.retain(suits);
            }
            found
        }
        _ => Vec::new(),
    }
}

/// Every field, property and method that is declared in the module's program.
pub(crate) fn all_members(db: &dyn Db, module: Module) -> impl Iterator<Item = (File, &Declaration)> {
    let files = load_order(db, module.root(db)).iter().map(|module| module.file(db));
    files.flat_map(|file| {
        let members = declarations(db, file)
            .iter()
            .filter(|declaration| matches!(declaration.kind, Kind::Field | Kind::Method));
        members.map(move |member| (file, member))
    })
}
