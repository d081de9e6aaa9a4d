//! Renaming a symbol, unless that could change what the program does.
//!
//! | Module | Refuses a rename that |
//! |---|---|
//! | `obstacles` | the text alone cannot show to be safe, or that the language would notice |
//! | `trial` | changes what any name means, which it finds out by compiling the renamed program |

mod obstacles;
mod trial;

use std::collections::BTreeMap;

use hako_hir::{Db, File, Module, line_index};
use hako_project::Interrupted;
use hako_syntax::{TextRange, TextSize, ast};

use crate::Workspace;
use crate::names::{Occurrence, Role, Symbol};
use crate::references::Target;

pub struct Edit {
    pub range: TextRange,
    pub text: String,
}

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
    target: Target,
    old: &'a str,
    new: &'a str,
}

/// The name that [`rename`] would change.
pub fn prepare_rename(db: &dyn Db, module: Module, offset: TextSize) -> Result<TextRange> {
    Ok(renamable(db, module, offset)?.range)
}

/// The workspace must be compiled. Its texts are the same afterwards.
pub fn rename(workspace: &mut Workspace, module: Module, offset: TextSize, new: &str) -> Result<Changes> {
    let db = workspace.db();
    let Occurrence { range, symbol, .. } = renamable(db, module, offset)?;
    let old = module.file(db).contents(db).shown()[range].to_owned();
    if new == old {
        return Ok(Vec::new());
    }
    if !is_name(new) {
        refuse!("`{new}` cannot be a name");
    }
    let renaming = Renaming { target: Target::new(workspace, module, symbol), old: &old, new };
    obstacles::check(workspace, &renaming)?;
    let changes = renaming.changes(workspace)?;
    trial::check(workspace, module, &renaming, &changes)?;
    Ok(changes)
}

impl Renaming<'_> {
    fn changes(&self, workspace: &Workspace) -> Result<Changes> {
        let (db, Renaming { target, old, new }) = (workspace.db(), self);
        // A file that several programs share is met once for each.
        let mut by_path = BTreeMap::new();
        for &module in &target.modules {
            let Some(names) = workspace.names_if_mentioned(module, &[old])? else { continue };
            let file = module.file(db);
            for found in names.occurrences.iter().filter(|found| target.is(&found.symbol)) {
                let text =
                    if found.role == Role::Shorthand { format!("{old}: {new}") } else { new.to_string() };
                let (_, edits) = by_path.entry(file.path(db)).or_insert((file, BTreeMap::new()));
                edits.insert(found.range.start(), Edit { range: found.range, text });
            }
        }
        Ok(by_path.into_values().map(|(file, edits)| (file, edits.into_values().collect())).collect())
    }
}

fn renamable(db: &dyn Db, module: Module, offset: TextSize) -> Result<Occurrence> {
    let Some(found) = Occurrence::at(db, module, offset) else { refuse!("there is nothing to rename here") };
    let name = &module.file(db).contents(db).shown()[found.range];
    match &found.symbol {
        Symbol::File(_) => refuse!("this is the name of a file or module, which the editor has to rename"),
        Symbol::Builtin(_) => refuse!("`{name}` is built in"),
        Symbol::Dynamic { .. } => refuse!("which `{name}` this means is known only when the program runs"),
        symbol => obstacles::check_not_special(symbol, name)?,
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
