//! Renaming a symbol, unless that could change what the program does.

use hako_hir::{Db, File, Module, line_index, lookup, parse};
use hako_project::Interrupted;
use hako_syntax::{TextRange, TextSize, ast};

use crate::names::{Names, Occurrence, Role, Symbol, Variable};
use crate::outline::Key;
use crate::references::Target;
use crate::value::{Value, box_member};
use crate::{FileRange, Kind, Workspace, declarations};

const ENTRY_POINTS: [&str; 2] = ["Main", "main"];

/// The methods that the language calls without a call in the text.
fn hooks() -> Vec<&'static str> {
    [&hako_base::BoxDecl::CONSTRUCTORS[..], &hako_base::BoxDecl::TEXT_METHODS, &["fini", "main"]].concat()
}

pub struct Edit {
    pub place: FileRange,
    pub text: String,
}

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
    ($($reason:tt)*) => { return Err(RenameError::Refused(format!($($reason)*))) };
}

/// The name that [`rename`] would change.
pub fn prepare_rename(db: &dyn Db, module: Module, offset: TextSize) -> Result<TextRange> {
    Ok(renamable(db, module, offset)?.range)
}

/// The workspace must be compiled.
pub fn rename(workspace: &Workspace, module: Module, offset: TextSize, new: &str) -> Result<Vec<Edit>> {
    let db = workspace.db();
    let Occurrence { range, symbol, .. } = renamable(db, module, offset)?;
    let old = &module.file(db).contents(db).shown()[range];
    if new == old {
        return Ok(Vec::new());
    }
    if !is_name(new) {
        refuse!("`{new}` cannot be a name");
    }
    let Some(kind) = symbol.kind(db) else { refuse!("`{old}` is not declared") };
    let renaming = Renaming { db, target: Target::new(workspace, module, symbol), kind, old, new };
    renaming.check_new_name()?;

    // `a[i]` and `r?` call methods whose names they do not spell.
    let also = match (old, new) {
        ("get" | "set", _) => "[",
        ("isOk" | "getValue", _) => "?",
        _ => new,
    };
    let mut edits = Vec::new();
    for &module in &renaming.target.modules {
        let Some(names) = renaming.target.names_in(workspace, module, &[also, new])? else { continue };
        let file = module.file(db);
        let uses: Vec<_> = names.occurrences.iter().filter(|it| renaming.target.is(&it.symbol)).collect();
        renaming.check_syntax(file)?;
        renaming.check_dynamic_uses(file, &names)?;
        renaming.check_hiding(module, &names, &uses)?;
        edits.extend(uses.into_iter().map(|it| Edit {
            place: FileRange { file, range: it.range },
            text: if it.role == Role::Shorthand { format!("{old}: {new}") } else { new.to_owned() },
        }));
    }
    Ok(edits)
}

fn renamable(db: &dyn Db, module: Module, offset: TextSize) -> Result<Occurrence> {
    let Some(found) = Occurrence::at(db, module, offset) else { refuse!("there is nothing to rename here") };
    let name = &module.file(db).contents(db).shown()[found.range];
    match &found.symbol {
        Symbol::File(_) => refuse!("this is the name of a file or module, which the editor has to rename"),
        Symbol::Builtin(_) => refuse!("`{name}` is built in"),
        Symbol::Dynamic { .. } => refuse!("which `{name}` this means is known only when the program runs"),
        Symbol::Declared(_, key) if is_special(key, name) => {
            refuse!("the language itself looks for `{name}` by this name")
        }
        _ => Ok(found),
    }
}

fn is_special(key: &Key, name: &str) -> bool {
    !key.is_field && if key.owner.is_some() { hooks().contains(&name) } else { ENTRY_POINTS.contains(&name) }
}

fn is_name(text: &str) -> bool {
    let parse = hako_syntax::parse(&format!("local {text}"));
    let declared =
        parse.root().children().filter_map(ast::LocalStmt::cast).flat_map(ast::LocalStmt::bindings);
    !parse.has_errors() && declared.map(|(name, _)| name.text()).eq([text])
}

struct Renaming<'a> {
    db: &'a dyn Db,
    target: Target,
    kind: Kind,
    old: &'a str,
    new: &'a str,
}

impl Renaming<'_> {
    fn place(&self, file: File, range: TextRange) -> String {
        let at = line_index(self.db, file).line_col(range.start());
        format!("{}:{}:{}", self.db.sources().shown(file.path(self.db)), at.line, at.col)
    }

    fn check_new_name(&self) -> Result {
        let Renaming { db, old, new, .. } = *self;
        match &self.target.symbol {
            Symbol::Local(..) => {}
            Symbol::Declared(_, key) if is_special(key, new) => {
                refuse!("the language itself looks for `{new}` by this name")
            }
            Symbol::Declared(_, Key { owner: Some(_), .. }) => {
                for &module in &self.target.modules {
                    let file = module.file(db);
                    for it in declarations(db, file).iter() {
                        let has =
                            |name| declarations(db, file).get(&Key::member(&it.name, name, false)).is_some();
                        if it.kind == Kind::Interface && self.kind == Kind::Method && has(old) {
                            refuse!(
                                "the interface `{}` lists `{old}`, and calls through it cannot be followed",
                                it.name
                            );
                        }
                        if it.owner.is_none() && self.target.family.contains(&(file, it.name.clone())) {
                            let found = Value::Box(module, it.name.clone()).member(db, new, true).0;
                            if !matches!(found, Some(Symbol::Dynamic { .. })) {
                                refuse!("`{}` already has a member `{new}`", it.name);
                            }
                        }
                    }
                }
            }
            _ if self.target.modules.iter().any(|&it| lookup::name(db, it, new, false).is_some()) => {
                refuse!("`{new}` already means something in this program")
            }
            _ => {}
        }
        Ok(())
    }

    /// The parser may have skipped a use.
    fn check_syntax(&self, file: File) -> Result {
        let error = parse(self.db, file).errors().iter().find(|it| it.is_error());
        match error.filter(|_| file.contents(self.db).shown().contains(self.old)) {
            Some(error) => refuse!(
                "the syntax error at {} may hide a use of `{}`",
                self.place(file, error.range),
                self.old
            ),
            None => Ok(()),
        }
    }

    fn check_dynamic_uses(&self, file: File, names: &Names) -> Result {
        let old = self.old;
        let dynamic = names.occurrences.iter().find(|it| self.target.may_be(&it.symbol)).map(|it| it.range);
        let is_looked_up = matches!(self.kind, Kind::Method | Kind::Box | Kind::Interface | Kind::Enum);
        let indirect =
            names.indirect.iter().find(|(name, _)| is_looked_up && name == old).map(|&(_, range)| range);
        match dynamic.or(indirect) {
            Some(range) => refuse!(
                "{} looks up `{old}` when the program runs, so it may or may not mean this one",
                self.place(file, range)
            ),
            None => Ok(()),
        }
    }

    /// Whether the new name would hide another meaning, or be hidden by one.
    fn check_hiding(&self, module: Module, names: &Names, uses: &[&Occurrence]) -> Result {
        let (db, new, file) = (self.db, self.new, module.file(self.db));
        let text = file.contents(db).shown();
        let definitions: Vec<_> =
            declarations(db, file).iter().filter(|it| it.kind != Kind::Box).map(|it| it.range).collect();
        let definition_at = |range| definitions.iter().find(|it| it.contains_range(range));
        let reaches = |variable: &Variable, range: TextRange| {
            variable.scope.contains_inclusive(range.start())
                && definition_at(variable.name) == definition_at(range)
        };
        let mut namesakes =
            names.occurrences.iter().filter(|it| it.role != Role::Qualified && &text[it.range] == new);

        let hider =
            names.variables.iter().filter(|it| &text[it.name] == new).find(|variable| {
                uses.iter().any(|it| it.role != Role::Qualified && reaches(variable, it.range))
            });
        let hidden = match &self.target.symbol {
            Symbol::Local(name, _) => {
                let own = names.variables.iter().find(|it| it.name == *name);
                namesakes.find(|it| own.is_some_and(|own| reaches(own, it.range)))
            }
            // A bare call goes to a method of the enclosing box first.
            Symbol::Declared(..) if self.kind == Kind::Method => {
                let boxes = declarations(db, file).iter().filter(|it| {
                    it.owner.as_ref().is_some_and(|owner| self.target.family.contains(&(file, owner.clone())))
                });
                namesakes.find(|it| {
                    it.role == Role::Bare
                        && !matches!(it.symbol, Symbol::Local(..))
                        && boxes.clone().any(|member| member.range.contains_range(it.range))
                })
            }
            _ => None,
        };
        if let Some(range) = hider.map(|it| it.name).or(hidden.map(|it| it.range)) {
            refuse!("it would clash with the `{new}` at {}", self.place(file, range));
        }
        if matches!(self.kind, Kind::Function | Kind::Global) {
            for it in declarations(db, file).iter() {
                if let Some(owner) = &it.owner
                    && box_member(db, module, owner, new, false).is_some()
                    && uses
                        .iter()
                        .any(|found| found.role == Role::Bare && it.range.contains_range(found.range))
                {
                    refuse!("in `{owner}`, a call of `{new}` would go to its method of that name");
                }
            }
        }
        Ok(())
    }
}
