//! Renaming a symbol, unless that could change what the program does.
//!
//! | Module | Refuses a rename that |
//! |---|---|
//! | `members` | a field or method cannot have, because of a use that may also find something else |
//! | `keys` | changes a key in what the program writes as JSON or TOML |
//! | `obstacles` | the text alone cannot show to be safe, or that the language would notice |
//! | `trial` | changes what any name means, which it finds out by compiling the renamed program |

mod keys;
mod members;
mod obstacles;
mod trial;

use std::collections::BTreeMap;

use hako_hir::{Db, File, Module, line_index};
use hako_project::Interrupted;
use hako_syntax::{TextRange, TextSize, ast};
use rustc_hash::FxHashMap;

use crate::definition::declarations_of;
use crate::names::{Occurrence, Role, Symbol};
use crate::references::modules_that_can_name;
use crate::{Analysis, Edit, Kind, Workspace};

/// The edits of each file, in source order.
pub type Changes = Vec<(File, Vec<Edit>)>;

#[derive(Debug)]
pub enum RenameError {
    /// With the reason.
    Refused(String),
    Interrupted,
}

impl From<Interrupted> for RenameError {
    fn from(_: Interrupted) -> RenameError {
        RenameError::Interrupted
    }
}

type Result<T = ()> = std::result::Result<T, RenameError>;

macro_rules! refuse {
    ($($reason:tt)*) => { return Err($crate::RenameError::Refused(format!($($reason)*))) };
}
use refuse;

struct Renaming<'a> {
    symbol: Symbol,
    kind: Kind,
    /// The modules that can name the symbol.
    modules: Vec<Module>,
    old: &'a str,
    new: &'a str,
}

/// The edits that have been found so far. A file that several programs share is met once for each.
#[derive(Default)]
struct Edits(FxHashMap<File, BTreeMap<TextSize, Edit>>);

/// The name that [`rename`] would change.
pub fn prepare_rename(analysis: Analysis<'_>, module: Module, offset: TextSize) -> Result<TextRange> {
    Ok(renamable(analysis, module, offset)?.range)
}

/// The workspace must be compiled. Its texts are the same afterwards.
pub fn rename(workspace: &mut Workspace, module: Module, offset: TextSize, new: &str) -> Result<Changes> {
    let (analysis, db) = (workspace.analysis(), workspace.db());
    let found = renamable(analysis, module, offset)?;
    let old = module.file(db).contents(db).shown()[found.range].to_owned();
    if new == old {
        return Ok(Vec::new());
    }
    if !is_name(new) {
        refuse!("`{new}` cannot be a name");
    }
    let Some(kind) = found.symbol.kind(db) else { refuse!("`{old}` is not declared") };
    obstacles::check_not_special(kind, &found.symbol, new)?;

    let (modules, edits) = if found.symbol.is_member(db) {
        members::edits(workspace, module, &found, &old, new)?
    } else {
        let modules = modules_that_can_name(workspace, module, &found.symbol);
        let edits = edits_of_symbol(analysis, &modules, &found.symbol, &old, new)?;
        (modules, edits)
    };
    let changes = edits.into_changes(db);
    let renaming = Renaming { symbol: found.symbol, kind, modules, old: &old, new };
    obstacles::check(analysis.without_types(), &renaming)?;
    trial::check(workspace, module, &renaming, &changes)?;
    Ok(changes)
}

/// For anything but a field or method.
fn edits_of_symbol(
    analysis: Analysis<'_>,
    modules: &[Module],
    symbol: &Symbol,
    old: &str,
    new: &str,
) -> Result<Edits> {
    let mut edits = Edits::default();
    for &module in modules {
        let Some(names) = analysis.without_types().names_if_mentioned(module, &[old])? else { continue };
        let file = module.file(analysis.db);
        for found in names.occurrences.iter().filter(|found| found.symbol.candidates().contains(symbol)) {
            if found.symbol != *symbol {
                let at = place(analysis.db, file, found.range.start());
                refuse!("the pattern at {at} also takes the `{old}` of another enum");
            }
            let text = if found.role == Role::Shorthand { format!("{old}: {new}") } else { new.to_owned() };
            edits.add(file, found.range, text);
        }
    }
    Ok(edits)
}

impl Edits {
    /// Takes the place of an earlier edit of that range.
    fn add(&mut self, file: File, range: TextRange, text: String) {
        self.0.entry(file).or_default().insert(range.start(), Edit { range, text });
    }

    fn into_changes(self, db: &dyn Db) -> Changes {
        let mut changes: Changes =
            self.0.into_iter().map(|(file, edits)| (file, edits.into_values().collect())).collect();
        changes.sort_by_key(|(file, _)| file.path(db));
        changes
    }
}

fn renamable(analysis: Analysis<'_>, module: Module, offset: TextSize) -> Result<Occurrence> {
    let db = analysis.db;
    let Some(found) = Occurrence::at(analysis, module, offset) else {
        refuse!("there is nothing to rename here")
    };
    let name = &module.file(db).contents(db).shown()[found.range];
    match (&found.symbol, found.symbol.kind(db)) {
        (Symbol::File(_), _) => {
            refuse!("this is the name of a file or module, which the editor has to rename")
        }
        (Symbol::Builtin(_), _) => refuse!("`{name}` is built in"),
        (Symbol::Dynamic { .. }, Some(Kind::Variant)) => {
            refuse!("this pattern takes the `{name}` of several enums")
        }
        (symbol @ Symbol::Dynamic { .. }, _) if declarations_of(db, module, symbol).is_empty() => {
            refuse!("no box or record declares `{name}`")
        }
        (symbol, Some(kind)) => obstacles::check_not_special(kind, symbol, name)?,
        (_, None) => refuse!("`{name}` is not declared"),
    }
    Ok(found)
}

/// Whether a variable can be called so. The parser is asked, since it alone knows the reserved words.
fn is_name(text: &str) -> bool {
    let parse = hako_syntax::parse(&format!("local {text}"));
    let statements = parse.root().children().filter_map(ast::LocalStmt::cast);
    let declared = statements.flat_map(ast::LocalStmt::bindings).map(|(name, _)| name.text());
    !parse.has_errors() && declared.eq([text])
}

/// `file:line:column`, for a message.
fn place(db: &dyn Db, file: File, offset: TextSize) -> String {
    let position = line_index(db, file).line_col(offset);
    format!("{}:{}:{}", db.sources().shown(file.path(db)), position.line, position.col)
}
