//! The symbol that each name in a module stands for.

mod walk;

use hako_base::Text;
use hako_hir::{Db, File, Module};
use hako_runtime::builtins::{Builtin, Owner};
use hako_syntax::{TextRange, TextSize};

use crate::outline::Key;
use crate::value::Value;
use crate::{Kind, declarations};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Symbol {
    /// A variable or parameter, by the name that declares it.
    Local(TextRange, Kind),
    Declared(File, Key),
    /// An alias of `file` that is not called as the `item` that it stands for.
    Alias {
        file: File,
        name: Text,
        item: Option<Text>,
    },
    /// The target of a `using`.
    File(File),
    Builtin(&'static Builtin),
    /// A member that only a run could find.
    Dynamic {
        name: Text,
        is_called: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Declaration,
    /// `f` in the pattern `V { f }`, which names a payload and declares a variable.
    Shorthand,
    /// A name that stands alone, so that a variable could hide it.
    Bare,
    /// After a `.`, or in a place where no variable can stand.
    Qualified,
}

#[derive(Clone, Debug)]
pub(crate) struct Occurrence {
    pub(crate) range: TextRange,
    pub(crate) symbol: Symbol,
    pub(crate) role: Role,
}

pub(crate) struct Variable {
    pub(crate) name: TextRange,
    pub(crate) kind: Kind,
    /// Where it can be named, both ends included.
    pub(crate) scope: TextRange,
}

#[derive(Default)]
pub(crate) struct Names {
    /// In source order.
    pub(crate) occurrences: Vec<Occurrence>,
    /// In the order of declaration.
    pub(crate) variables: Vec<Variable>,
    /// What is looked up at run time without a name of its own in the text: the methods behind `a[i]` and
    /// `r?`, and the type in `x.is("T")`.
    pub(crate) indirect: Vec<(Text, TextRange)>,
    /// What stands before the `.` that ends at the focus.
    pub(crate) receiver: Value,
    /// The function or member around the focus, and its box.
    pub(crate) definition: Option<(TextRange, Option<Text>)>,
}

impl Names {
    pub(crate) fn of(db: &dyn Db, module: Module) -> Names {
        walk::walk(db, module, None)
    }

    /// Leaves out the code of the functions and members that are not at `focus`.
    pub(crate) fn near(db: &dyn Db, module: Module, focus: TextSize) -> Names {
        walk::walk(db, module, Some(focus))
    }
}

impl Occurrence {
    /// The name that a cursor at `offset` is in or touches.
    pub(crate) fn at(db: &dyn Db, module: Module, offset: TextSize) -> Option<Occurrence> {
        Names::near(db, module, offset)
            .occurrences
            .into_iter()
            .rfind(|it| it.range.contains_inclusive(offset))
    }

    pub(crate) fn is_declaration(&self) -> bool {
        matches!(self.role, Role::Declaration | Role::Shorthand)
    }
}

impl Symbol {
    pub(crate) fn kind(&self, db: &dyn Db) -> Option<Kind> {
        Some(match self {
            &Symbol::Local(_, kind) => kind,
            Symbol::Declared(file, key) => declarations(db, *file).get(key)?.kind,
            Symbol::Alias { .. } | Symbol::File(_) => Kind::Module,
            Symbol::Builtin(builtin) => match builtin.owner {
                Owner::Function => Kind::Function,
                Owner::Constructor => Kind::Box,
                _ => Kind::Method,
            },
            Symbol::Dynamic { is_called: true, .. } => Kind::Method,
            Symbol::Dynamic { is_called: false, .. } => Kind::Field,
        })
    }

    /// What an alias stands for. Any other symbol stands for itself.
    pub(crate) fn through_alias(&self) -> Symbol {
        match self {
            Symbol::Alias { file, item: Some(item), .. } => Symbol::Declared(*file, Key::item(item.clone())),
            Symbol::Alias { file, item: None, .. } => Symbol::File(*file),
            other => other.clone(),
        }
    }
}
