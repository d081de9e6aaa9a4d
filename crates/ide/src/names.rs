//! The symbol that each name in a module stands for.
//!
//! The compiler has already worked out what a name means. These modules put its results back at their places in
//! the text.
//!
//! | Module | Covers |
//! |---|---|
//! | `code` | the names in a function, from its body, source map and resolution |
//! | `headings` | the names that no body holds: declarations, `using` lines, types and the fields of records |
//! | `contracts` | the names in clauses such as `requires`, which are not compiled |

mod code;
mod contracts;
mod headings;

use hako_base::{FunctionKey, FunctionKind, ItemRef, Text};
use hako_builtins::{Builtin, Owner};
use hako_check::{Alternative, InferredType};
use hako_hir::body::ExprId;
use hako_hir::{Db, File, Function, Module, functions};
use hako_syntax::{SyntaxKind, TextRange, TextSize, Token, literal};
use rustc_hash::FxHashMap;

pub(crate) use self::code::kind_of_local;
use crate::outline::Key;
use crate::receiver::{self, Meaning, Receiver};
use crate::{Analysis, Kind, declarations};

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
    /// A member or variant that only a run can choose.
    Dynamic {
        name: Text,
        is_called: bool,
        /// What it has been seen to be: several symbols, or none if nothing is known.
        candidates: Vec<Symbol>,
    },
}

/// Of several roles that one name has, the first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Declaration,
    /// `f` in the pattern `V { f }`, which both names a payload and declares a variable.
    Shorthand,
    Assignment,
    Use,
}

/// One name in the text.
#[derive(Clone, Debug)]
pub(crate) struct Occurrence {
    pub(crate) range: TextRange,
    pub(crate) symbol: Symbol,
    pub(crate) role: Role,
}

/// A place where a run looks for a field or method of a value.
#[derive(Clone)]
pub(crate) struct MemberUse {
    pub(crate) range: TextRange,
    pub(crate) name: Text,
    /// How many a call passes. `None` if it is no call.
    pub(crate) arguments: Option<usize>,
    pub(crate) spelling: Spelling,
    pub(crate) receiver: InferredType,
    /// The expression that does the look-up. `None` if the text alone says which boxes or records the receiver can
    /// be, as it does for `me`.
    pub(crate) site: Option<(FunctionKey, ExprId)>,
}

/// How the name of a member stands at its use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    Plain,
    Assigned,
    /// As in [`Role::Shorthand`].
    Shorthand,
    /// `m` in `delegate field exposes { m }`, which both names the field's method and declares the box's own.
    Exposure,
    /// `a[i]` calls `get` or `set`, `r?` calls `isOk` and `getValue`, and `for x in a` calls `length` and `get`.
    Implied,
}

impl MemberUse {
    pub(crate) fn is_called(&self) -> bool {
        self.arguments.is_some()
    }

    /// `name(…)` for `me.name(…)`.
    fn of_own_method(item: ItemRef, name: &str, range: TextRange, arguments: Option<usize>) -> MemberUse {
        let receiver = Alternative::Instance(item).into();
        MemberUse { range, name: name.into(), arguments, spelling: Spelling::Plain, receiver, site: None }
    }

    /// A field's name in a record's literal or pattern, or after `with`. It may be quoted.
    fn of_record_field(receiver: InferredType, key: Token<'_>, spelling: Spelling) -> MemberUse {
        let name = if key.kind() == SyntaxKind::Str {
            Text::from(&*literal::string(key.text()))
        } else {
            key.text().into()
        };
        MemberUse { range: key.range(), name, arguments: None, spelling, receiver, site: None }
    }
}

/// A place where a run looks something up by a name that it has as a String.
pub(crate) struct Lookup {
    pub(crate) range: TextRange,
    pub(crate) wanted: Wanted,
    /// `None` if the run computes it.
    pub(crate) name: Option<Text>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    /// `x.getField("size")`
    Member,
    /// `x.is("Square")`
    Type,
}

#[derive(Default)]
pub(crate) struct Names {
    /// In source order. Without types, the members of values are left out.
    pub(crate) occurrences: Vec<Occurrence>,
    pub(crate) member_uses: Vec<MemberUse>,
    pub(crate) lookups: Vec<Lookup>,
    /// What each name of a path is to a dot after it.
    pub(crate) receivers: FxHashMap<TextRange, Receiver>,
}

impl Names {
    pub(crate) fn of(analysis: Analysis<'_>, module: Module) -> Names {
        Names::within(analysis, module, TextRange::up_to(TextSize::new(u32::MAX)))
    }

    /// Has all that touches `focus`, and may lack the rest.
    pub(crate) fn near(analysis: Analysis<'_>, module: Module, focus: TextSize) -> Names {
        Names::collect(analysis, module, function_at(analysis.db, module, focus), TextRange::empty(focus))
    }

    /// As [`Names::near`], for a range.
    pub(crate) fn within(analysis: Analysis<'_>, module: Module, focus: TextRange) -> Names {
        Names::collect(analysis, module, functions_within(analysis.db, module, focus), focus)
    }

    fn collect<'a>(
        analysis: Analysis<'a>,
        module: Module,
        functions: impl IntoIterator<Item = Function<'a>>,
        focus: TextRange,
    ) -> Names {
        let mut collector = Collector { analysis, module, names: Names::default() };
        collector.headings(focus);
        for function in functions {
            code::add(&mut collector, function);
        }
        // Some names come twice: `x += 1` reads and assigns `x`, and the `T` of `new T()` is also a type.
        let mut names = collector.names;
        names.occurrences.sort_by_key(|occurrence| (occurrence.range.start(), occurrence.role));
        names.occurrences.dedup_by_key(|occurrence| occurrence.range);
        names
    }

    /// The name that a cursor at `offset` is in or touches.
    pub(crate) fn at(&self, offset: TextSize) -> Option<&Occurrence> {
        let starting_later = self.occurrences.partition_point(|found| found.range.start() <= offset);
        self.occurrences[..starting_later].last().filter(|found| offset <= found.range.end())
    }
}

struct Collector<'a> {
    analysis: Analysis<'a>,
    module: Module,
    names: Names,
}

impl Collector<'_> {
    /// Records a use of a name, and gives what it is to a dot after it.
    fn add_use(&mut self, range: TextRange, role: Role, (symbol, receiver): Meaning) -> Receiver {
        self.names.occurrences.extend(symbol.map(|symbol| Occurrence { range, symbol, role }));
        self.names.receivers.insert(range, receiver.clone());
        receiver
    }

    fn add_member_use(&mut self, used: MemberUse) {
        let MemberUse { range, ref name, spelling, ref receiver, .. } = used;
        if self.analysis.types.is_some() && spelling != Spelling::Implied {
            let symbol =
                receiver::member_symbol(self.analysis.db, self.module, receiver, name, used.is_called());
            let role = if spelling == Spelling::Assigned { Role::Assignment } else { Role::Use };
            self.names.occurrences.push(Occurrence { range, symbol, role });
        }
        self.names.member_uses.push(used);
    }

    /// Records the name after a dot, and gives what it is to another dot. `access` says all of that use but its
    /// receiver.
    fn add_after_dot(&mut self, before: Receiver, access: MemberUse) -> Receiver {
        let (analysis, range) = (self.analysis, access.range);
        let used = match before.through_alias(analysis) {
            Receiver::Value(receiver) => MemberUse { receiver, ..access },
            Receiver::Box(item) => {
                MemberUse { receiver: Alternative::Instance(item).into(), site: None, ..access }
            }
            Receiver::Enum(module, owner) => {
                let variant =
                    Symbol::Declared(module.file(analysis.db), Key::member(&owner, &access.name, false));
                return self.add_use(range, Role::Use, (Some(variant), Receiver::UNKNOWN));
            }
            Receiver::Prefix(prefix) => {
                let meaning = receiver::of_builtin(format!("{prefix}.{}", access.name), access.is_called());
                return self.add_use(range, Role::Use, meaning);
            }
            Receiver::Alias(..) | Receiver::Brand => return Receiver::UNKNOWN,
        };
        let value = match used.is_called() {
            true => Receiver::UNKNOWN,
            false => Receiver::Value(receiver::field_type(analysis, &used.receiver, &used.name)),
        };
        self.add_member_use(used);
        self.add_use(range, Role::Use, (None, value))
    }
}

/// The functions and members that touch `focus`, and the top-level code, which may lie anywhere.
pub(crate) fn functions_within(
    db: &dyn Db,
    module: Module,
    focus: TextRange,
) -> impl Iterator<Item = Function<'_>> {
    functions(db, module).iter().copied().filter(move |function| {
        function.key(db).kind == FunctionKind::TopLevel || range_of(db, *function).intersect(focus).is_some()
    })
}

fn range_of(db: &dyn Db, function: Function<'_>) -> TextRange {
    let definition = function.definition(db);
    TextRange::at(definition.offset(db), definition.green(db).text_len())
}

/// The function or member that a cursor at `offset` is in, or else the top-level code, if there is any.
pub(crate) fn function_at(db: &dyn Db, module: Module, offset: TextSize) -> Option<Function<'_>> {
    let holds_cursor = |function: &&Function<'_>| {
        let range = range_of(db, **function);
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
    pub(crate) fn at(analysis: Analysis<'_>, module: Module, offset: TextSize) -> Option<Occurrence> {
        Names::near(analysis, module, offset).at(offset).cloned()
    }

    pub(crate) fn is_declaration(&self) -> bool {
        self.role < Role::Assignment
    }
}

impl Symbol {
    /// The only candidate, or else a choice among them.
    pub(crate) fn among(mut candidates: Vec<Symbol>, name: &str, is_called: bool) -> Symbol {
        match candidates.len() {
            1 => candidates.remove(0),
            _ => Symbol::Dynamic { name: name.into(), is_called, candidates },
        }
    }

    /// The symbols that it is known to stand for.
    pub(crate) fn candidates(&self) -> &[Symbol] {
        if let Symbol::Dynamic { candidates, .. } = self { candidates } else { std::slice::from_ref(self) }
    }

    /// Whether it is a field, property or method that is not known to be built in.
    pub(crate) fn is_member(&self, db: &dyn Db) -> bool {
        !matches!(self, Symbol::Builtin(_)) && matches!(self.kind(db), Some(Kind::Field | Kind::Method))
    }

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
            Symbol::Dynamic { candidates, .. } if !candidates.is_empty() => candidates[0].kind(db)?,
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
