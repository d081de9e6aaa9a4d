//! Every place that names a symbol.

use hako_hir::Module;
use hako_project::Interrupted;
use hako_syntax::{TextRange, TextSize};
use rustc_hash::FxHashSet;

use crate::members::{Evidence, Family};
use crate::names::{Names, Occurrence, Role, Symbol};
use crate::{Analysis, FileRange, Workspace};

/// The references of a member are those of its whole family, and each use of its name on a value of which nothing
/// is known. The workspace must be compiled.
pub fn references(
    workspace: &Workspace,
    module: Module,
    offset: TextSize,
    with_declarations: bool,
) -> Result<Vec<FileRange>, Interrupted> {
    let (analysis, db) = (workspace.analysis(), workspace.db());
    let Some(start) = Occurrence::at(analysis, module, offset) else { return Ok(Vec::new()) };
    let mut found: Vec<FileRange> = Vec::new();
    if start.symbol.is_member(db) {
        let name = &module.file(db).contents(db).shown()[start.range];
        let family = Family::of(workspace, module, &start, name, Evidence::File)?;
        let declared = family.declarations(db).filter(|_| with_declarations);
        found.extend(declared.map(|(file, declaration)| FileRange { file, range: declaration.name_range }));
        let written = family.uses.iter().filter(|used| used.is_written());
        found.extend(written.map(|used| FileRange { file: used.module.file(db), range: used.written.range }));
        found.sort_by_key(|place| (place.file.path(db), place.range.start()));
    } else {
        // Only a built-in can be a member of a value here.
        let analysis =
            if matches!(start.symbol, Symbol::Builtin(_)) { analysis } else { analysis.without_types() };
        for module in modules_that_can_name(workspace, module, &start.symbol) {
            let occurrences = analysis.names(module)?.occurrences.into_iter();
            let wanted = occurrences.filter(|other| {
                may_mean(&other.symbol, &start.symbol) && (with_declarations || !other.is_declaration())
            });
            found.extend(wanted.map(|other| FileRange { file: module.file(db), range: other.range }));
        }
    }
    // A file that several programs share is met once for each.
    let mut seen = FxHashSet::default();
    found.retain(|&place| seen.insert(place));
    Ok(found)
}

pub(crate) fn modules_that_can_name(workspace: &Workspace, from: Module, symbol: &Symbol) -> Vec<Module> {
    match *symbol {
        Symbol::Local(..) => vec![from],
        Symbol::Declared(file, _) | Symbol::Alias { file, .. } | Symbol::File(file) => {
            workspace.modules_around(from, [file])
        }
        Symbol::Builtin(_) | Symbol::Dynamic { .. } => {
            workspace.modules_around(from, [from.file(workspace.db())])
        }
    }
}

fn may_mean(symbol: &Symbol, wanted: &Symbol) -> bool {
    let shares_candidate =
        || symbol.candidates().iter().any(|candidate| wanted.candidates().contains(candidate));
    symbol == wanted || symbol.through_alias() == *wanted || shares_candidate()
}

/// A name in the file that the cursor is in.
pub struct Mention {
    pub range: TextRange,
    /// Whether it is declared or assigned there.
    pub is_written: bool,
}

/// Where this file names what the cursor is on, in source order. An editor asks this at each move of the cursor, so
/// no other file is looked at.
pub fn mentions(analysis: Analysis<'_>, module: Module, offset: TextSize) -> Vec<Mention> {
    let Some(start) = Occurrence::at(analysis, module, offset) else { return Vec::new() };
    let is_on_value = start.symbol.is_member(analysis.db) || matches!(start.symbol, Symbol::Builtin(_));
    let names = Names::of(if is_on_value { analysis } else { analysis.without_types() }, module);
    let same = names.occurrences.into_iter().filter(|other| may_mean(&other.symbol, &start.symbol));
    same.map(|other| Mention { range: other.range, is_written: other.role != Role::Use }).collect()
}
