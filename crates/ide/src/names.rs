//! The symbol that each name in a module stands for.
//!
//! The compiler has already worked out what a name means. These modules put its results back at their places in
//! the text.
//!
//! | Module | Covers |
//! |---|---|
//! | `code` | the names in a function, from its body, source map and resolution |
//! | `headings` | the names that no body holds: declarations, `using` lines and types |

mod code;
mod headings;

use hako_base::{FunctionKind, Text};
use hako_builtins::{Builtin, Owner};
use hako_hir::{Db, File, Function, Module, functions};
use hako_syntax::{TextRange, TextSize};
use rustc_hash::FxHashMap;

pub(crate) use self::code::kind_of_local;
use crate::outline::Key;
use crate::value::{Meaning, Value};
use crate::{Kind, declarations};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Symbol {
    /// A variable or parameter, with the range of the name that declares it.
    Local(TextRange, Kind),
    /// What the file declares under this key.
    Declared(File, Key),
    /// The `name` in `using file as name`. Used alone, it stands for the file's declaration `item`.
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
    /// `f` in the pattern `V { f }`, which both names a payload and declares a variable.
    Shorthand,
    Use,
}

/// One name in the text.
#[derive(Clone, Debug)]
pub(crate) struct Occurrence {
    pub(crate) range: TextRange,
    pub(crate) symbol: Symbol,
    pub(crate) role: Role,
}

/// A place where a run looks something up by a name that does not stand there as a name.
pub(crate) struct Lookup {
    pub(crate) range: TextRange,
    pub(crate) wanted: Wanted,
    /// `None` if the run computes it.
    pub(crate) name: Option<Text>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// `a[i]` calls `get` or `set`, and `r?` calls `isOk` and `getValue`.
    OperatorMethod,
    /// `x.getField("size")`
    Member,
    /// `x.is("Square")`
    Type,
}

#[derive(Default)]
pub(crate) struct Names {
    /// In source order.
    pub(crate) occurrences: Vec<Occurrence>,
    pub(crate) lookups: Vec<Lookup>,
    /// The values that are known, by the range that the source map gives their expression.
    pub(crate) values: FxHashMap<TextRange, Value>,
}

impl Names {
    pub(crate) fn of(db: &dyn Db, module: Module) -> Names {
        Names::collect(db, module, functions(db, module).iter().copied(), None)
    }

    /// Has all that touches `focus`, and may lack the rest.
    pub(crate) fn near(db: &dyn Db, module: Module, focus: TextSize) -> Names {
        Names::collect(db, module, function_at(db, module, focus), Some(focus))
    }

    fn collect<'db>(
        db: &'db dyn Db,
        module: Module,
        functions: impl IntoIterator<Item = Function<'db>>,
        focus: Option<TextSize>,
    ) -> Names {
        let mut names = Names::default();
        headings::add(&mut names, db, module, focus);
        for function in functions {
            code::add(&mut names, db, function);
        }
        // Some names come twice: `x += 1` reads and assigns `x`, and the `T` of `new T()` is also a type.
        names.occurrences.sort_by_key(|occurrence| occurrence.range.start());
        names.occurrences.dedup_by_key(|occurrence| occurrence.range);
        names
    }

    /// Records a use of a name, and gives the value that it stands for.
    fn add_use(&mut self, range: TextRange, (symbol, value): Meaning) -> Value {
        self.occurrences.extend(symbol.map(|symbol| Occurrence { range, symbol, role: Role::Use }));
        self.set_value(range, &value);
        value
    }

    fn set_value(&mut self, range: TextRange, value: &Value) {
        match value {
            Value::Unknown => self.values.remove(&range),
            known => self.values.insert(range, known.clone()),
        };
    }
}

/// The function or member that a cursor at `offset` is in, or else the top-level code, if there is any.
pub(crate) fn function_at(db: &dyn Db, module: Module, offset: TextSize) -> Option<Function<'_>> {
    let holds_cursor = |function: &&Function<'_>| {
        let definition = function.definition(db);
        let range = TextRange::at(definition.offset(db), definition.green(db).text_len());
        // A cursor just after the closing brace is outside, but one at the end of unfinished code is inside.
        let is_after_brace =
            || range.start() + function.source_map(db).last_scope_end + TextSize::of('}') == offset;
        // The top-level code comes last, and takes what no definition holds.
        function.key(db).kind == FunctionKind::TopLevel
            || range.contains(offset)
            || range.end() == offset && !is_after_brace()
    };
    functions(db, module).iter().find(holds_cursor).copied()
}

impl Occurrence {
    /// The name that a cursor at `offset` is in or touches.
    pub(crate) fn at(db: &dyn Db, module: Module, offset: TextSize) -> Option<Occurrence> {
        let occurrences = Names::near(db, module, offset).occurrences;
        occurrences.into_iter().rfind(|occurrence| occurrence.range.contains_inclusive(offset))
    }

    pub(crate) fn is_declaration(&self) -> bool {
        self.role != Role::Use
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
