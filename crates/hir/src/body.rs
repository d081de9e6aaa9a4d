//! A function's code, without sugar and without positions.
//!
//! Local variables are resolved. Every other name is a [`Reference`], whose meaning depends on the program.
//! Children are allocated before their parent, so the expressions of a loop or closure form a range, as do
//! the variables declared in it: an analysis scans a slice instead of walking the tree.

mod lower;
mod lower_expr;
mod lower_generated;
mod lower_loop;
mod lower_pattern;
mod lower_stmt;
mod print;
mod scopes;

use std::ops::Range;
use std::sync::Arc;

use hako_base::{
    BinaryOp, Id, IdVec, Literal, LoopId, RoutineId, Site, Span, Text, TextId, UnaryOp, VariableName,
};
use hako_syntax::{TextRange, TextSize};
use la_arena::{Arena, ArenaMap, Idx, RawIdx};
use smallvec::SmallVec;

pub(crate) use self::lower::{Surroundings, lower};
pub use self::print::Tree;
use crate::{Diagnostic, Severity};

pub type ExprId = Idx<Expr>;
pub type LocalId = Idx<Local>;
pub type ReferenceId = Idx<Reference>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Body {
    pub exprs: Arena<Expr>,
    /// The flat list that the spans of arguments and statements point into. Read it through [`Body::list`].
    lists: Vec<ExprId>,
    pub locals: Arena<Local>,
    pub references: Arena<Reference>,
    /// In source order.
    pub loops: IdVec<LoopId, Loop>,
    pub routines: IdVec<RoutineId, Routine>,
    pub texts: Arc<IdVec<TextId, Text>>,
    pub ending: Ending,
    /// The matches with no `_` arm, which have to cover an enum.
    pub(crate) open_matches: Vec<ExprId>,
    /// The variables of patterns that start with a capital, and so may have been meant as variants. Each has
    /// the pattern whose payload it is, or `None` if that is nested itself.
    pub(crate) capitalised_bindings: Vec<(LocalId, Option<ReferenceId>)>,
    /// How bad the worst diagnostic from lowering is. The diagnostics themselves have positions, and so are
    /// in the source map; this tells `check` whether making that is worth while.
    pub(crate) worst_problem: Option<Severity>,
    pub(crate) last_names: LastNames,
}

/// The position of each reference's last name: the one exception to a body having no positions.
///
/// Renaming a method can put a warning on thousands of calls. Getting their positions from source maps would
/// lower each of those functions again, so the position that such a warning points at is kept here.
///
/// Any two of these compare equal, so that moving code still gives an equal body. Salsa keeps the newer of
/// two equal values, so the positions are current. But no query may read them, since it would not execute
/// again when they change. Only `check`, which is not a query, does.
#[derive(Clone, Debug, Default, Eq)]
pub(crate) struct LastNames(pub(crate) ArenaMap<ReferenceId, TextRange>);

impl PartialEq for LastNames {
    fn eq(&self, _: &LastNames) -> bool {
        true
    }
}

/// What a `return` of the function's own code does with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Return,
    /// In top-level code it ends the program.
    Halt,
    /// A field's initialiser stores it in `me`.
    StoreField(TextId),
}

/// The function's own code, or a closure in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Routine {
    pub receiver: Option<LocalId>,
    pub params: SmallVec<[LocalId; 4]>,
    pub body: ExprId,
    pub extent: Extent,
}

/// The expressions inside a loop or routine, and the variables declared there.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub exprs: Range<u32>,
    pub locals: Range<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    pub routine: RoutineId,
    /// `None` for `loop {}` and `loop(true) {}`.
    pub test: Option<ExprId>,
    pub body: ExprId,
    /// In a `for` loop, the assignment that adds 1 to its count. It also runs after a `continue`.
    pub step: Option<ExprId>,
    /// No test, and no `break` that can be reached.
    pub is_endless: bool,
    pub extent: Extent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Local {
    pub name: VariableName,
    pub routine: RoutineId,
    pub kind: LocalKind,
    pub initialiser: Option<ExprId>,
    /// Declared directly in its routine's outermost block.
    pub is_top_level: bool,
    /// Whether its `local` statement goes on to declare another variable, as for `a` in `local a = 1, b = 2`.
    pub is_followed: bool,
    pub is_read: bool,
    pub is_assigned: bool,
    /// Whether it is assigned in the middle of an expression, as in `x + (x = 1)`, which may still need the
    /// earlier value.
    pub is_assigned_in_expression: bool,
    /// Named by a closure.
    pub(crate) is_captured: bool,
    /// False if it only ever gets literals and results of arithmetic. No weak reference can point at those,
    /// so it does not matter when the variable lets go of them.
    pub may_hold_object: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalKind {
    Receiver,
    Param,
    /// From `local`.
    Declared,
    /// From `for`, `catch`, `nowait` or a pattern.
    Bound,
}

impl Local {
    /// Shared with a closure and assigned, so it lives in a cell and not in SSA values.
    pub fn is_cell(&self) -> bool {
        self.is_captured && self.is_assigned
    }
}

/// A use of a name that is not a local variable, with the `.names` that follow it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference {
    /// Empty where a syntax error cut it short.
    pub path: SmallVec<[TextId; 4]>,
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Usage {
    Value,
    Assign,
    /// `f(x)` or `a.b.f(x)`, with the number of arguments.
    Call(u32),
    New(u32),
    /// `from P.m(x)`
    Parent,
    /// A call of a built-in that only a piece of syntax reaches, such as `externcall`, with the number of
    /// arguments. The path is that built-in's name, and has no range in the source map.
    Syntax(u32),
    /// `R { f: 1 }` or `E::V { f: 1 }`, with the fields as written.
    Record(Box<[TextId]>),
    /// `record with { f: 1 }`, with the fields as written. The arguments are the record and then their values.
    /// The path is the word `with`, and has no range in the source map.
    With(Box<[TextId]>),
    /// `V`, `V(a)` or `E::V { f }`. `fields` is empty unless it is a record.
    Pattern {
        payloads: u32,
        fields: Box<[TextId]>,
    },
}

impl Usage {
    /// The fields of a record, a `with` or a record pattern, as written.
    pub fn fields(&self) -> &[TextId] {
        match self {
            Usage::Record(fields) | Usage::With(fields) | Usage::Pattern { fields, .. } => fields,
            _ => &[],
        }
    }
}

/// An expression or a statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    /// Stands where an error was reported.
    Missing,
    Literal(Literal),
    Local(LocalId),
    Path(ReferenceId),
    /// Any call or construction that starts from a name.
    Call {
        reference: ReferenceId,
        args: Span<ExprId>,
    },
    CallValue {
        callee: ExprId,
        args: Span<ExprId>,
    },
    MethodCall {
        receiver: ExprId,
        name: TextId,
        args: Span<ExprId>,
        is_optional: bool,
    },
    Field {
        object: ExprId,
        name: TextId,
        is_optional: bool,
    },
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Logical(LogicalOp, ExprId, ExprId),
    Conditional {
        test: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    /// `operand?`, with the names of the two methods that it calls.
    Propagate {
        operand: ExprId,
        is_ok: TextId,
        get_value: TextId,
    },
    Array(Span<ExprId>),
    /// Keys and values in turn.
    Map(Span<ExprId>),
    Closure(RoutineId),
    Match(Box<Match>),
    /// Its value is the tail's, or null.
    Block {
        statements: Span<ExprId>,
        tail: Option<ExprId>,
    },

    Declare {
        local: LocalId,
        value: ExprId,
    },
    /// Yields the value.
    Assign {
        local: LocalId,
        value: ExprId,
    },
    /// An assignment to anything but a local variable. Yields the value.
    Store(Box<Store>),
    /// Tests and blocks in turn.
    If {
        arms: Span<ExprId>,
        otherwise: Option<ExprId>,
    },
    Loop(LoopId),
    Break(LoopId),
    Continue(LoopId),
    Return(Option<ExprId>),
    /// A `fini` block, which runs when the rest of the enclosing block is left.
    Fini(ExprId),
    Guarded(Box<Guarded>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOp {
    And,
    Or,
    Coalesce,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Store {
    pub place: Place,
    /// The operator of `+=` and its like.
    pub op: Option<BinaryOp>,
    pub value: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A global, or a field at the end of a path.
    Path(ReferenceId),
    Field {
        object: ExprId,
        name: TextId,
    },
    Index {
        object: ExprId,
        index: ExprId,
        get: TextId,
        set: TextId,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    pub subject: ExprId,
    /// In the order they are tried.
    pub arms: Vec<MatchArm>,
    /// Whether it is a `guard let` statement. That has an arm for its pattern, whose variables last to the end
    /// of the enclosing block, and a `_` arm for its `else`.
    pub is_guard: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MatchArm {
    pub pattern: Pattern,
    pub guard: Option<ExprId>,
    pub value: ExprId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    Wildcard,
    Literals(Vec<Literal>),
    /// A payload's name, which takes any value.
    Binding(LocalId),
    /// A variant with a pattern for each payload, or a type with at most one for the value itself.
    Named {
        reference: ReferenceId,
        payloads: Vec<Pattern>,
    },
}

impl Pattern {
    /// The pattern and all those inside it, in source order.
    pub fn parts(&self) -> impl Iterator<Item = &Pattern> {
        let mut pending: SmallVec<[&Pattern; 4]> = smallvec::smallvec![self];
        std::iter::from_fn(move || {
            let part = pending.pop()?;
            if let Pattern::Named { payloads, .. } = part {
                pending.extend(payloads.iter().rev());
            }
            Some(part)
        })
    }

    /// The variables that it declares.
    pub fn bindings(&self) -> impl Iterator<Item = LocalId> {
        self.parts().filter_map(|part| if let Pattern::Binding(local) = *part { Some(local) } else { None })
    }

    pub fn takes_every_value(&self) -> bool {
        matches!(self, Pattern::Wildcard | Pattern::Binding(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Guarded {
    pub body: ExprId,
    pub catches: Vec<Catch>,
    pub cleanup: Option<ExprId>,
    /// The name of an error's `kind` field.
    pub kind_field: TextId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Catch {
    /// `None` takes every error.
    pub kind: Option<TextId>,
    pub binding: Option<LocalId>,
    pub body: ExprId,
}

impl Body {
    #[inline]
    pub fn list(&self, list: Span<ExprId>) -> &[ExprId] {
        list.of(&self.lists)
    }

    #[inline]
    pub fn exprs_in(&self, extent: &Extent) -> impl DoubleEndedIterator<Item = (ExprId, &Expr)> + use<'_> {
        extent.exprs.clone().map(id_at).map(|id| (id, &self.exprs[id]))
    }

    /// `me`, in a member of a box.
    pub fn receiver(&self) -> Option<LocalId> {
        self.routines[RoutineId::main()].receiver
    }

    pub fn local_name(&self, local: LocalId) -> String {
        self.locals[local].name.display(&self.texts)
    }

    /// The fields that it writes with `me.name = …`.
    pub(crate) fn own_fields_assigned(&self) -> impl Iterator<Item = &Text> {
        let me = self.receiver().map(Expr::Local);
        self.exprs.values().filter_map(move |expr| {
            let Expr::Store(store) = expr else { return None };
            let Place::Field { object, name } = store.place else { return None };
            let is_on_me = Some(&self.exprs[object]) == me.as_ref();
            is_on_me.then(|| &self.texts[name])
        })
    }

    /// The fields that it writes with `x.name = …` where `x` is given `new Box(…)`, each after that box's name.
    pub(crate) fn fields_assigned_to_new(&self) -> impl Iterator<Item = (&Text, &Text)> {
        let mut boxes = ArenaMap::<LocalId, TextId>::new();
        for expr in self.exprs.values() {
            if let &(Expr::Declare { local, value } | Expr::Assign { local, value }) = expr
                && let Expr::Call { reference, .. } = self.exprs[value]
                && let Reference { path, usage: Usage::New(_) } = &self.references[reference]
                && let [name] = path[..]
            {
                boxes.insert(local, name);
            }
        }
        self.exprs.values().filter_map(move |expr| {
            let Expr::Store(store) = expr else { return None };
            let Place::Field { object, name } = store.place else { return None };
            let Expr::Local(local) = self.exprs[object] else { return None };
            Some((&self.texts[*boxes.get(local)?], &self.texts[name]))
        })
    }
}

impl Loop {
    /// The site of the loop's own [`Expr::Loop`], which is allocated straight after all that the loop holds.
    pub fn site(&self) -> Site {
        site_of(id_at(self.extent.exprs.end))
    }
}

impl Extent {
    /// Whether the variable is declared before the extent begins.
    #[inline]
    pub fn is_outer(&self, local: LocalId) -> bool {
        index_of(local) < self.locals.start
    }

    pub fn declared(&self) -> impl Iterator<Item = LocalId> + use<> {
        self.locals.clone().map(id_at)
    }
}

#[inline]
pub fn index_of<T>(id: Idx<T>) -> u32 {
    id.into_raw().into_u32()
}

#[inline]
pub fn id_at<T>(index: u32) -> Idx<T> {
    Idx::from_raw(RawIdx::from_u32(index))
}

/// A site is an expression's index, under a type that the later phases can use without knowing the HIR.
#[inline]
pub fn site_of(expr: ExprId) -> Site {
    Site::new(index_of(expr) as usize)
}

pub(crate) fn expr_at(site: Site) -> ExprId {
    id_at(site.index() as u32)
}

/// Where the parts of a body stand, counted from the start of its definition.
#[derive(Debug, Default)]
pub struct SourceMap {
    /// What to point at for each expression: a call's name, an operator, or else all of it.
    pub exprs: ArenaMap<ExprId, TextRange>,
    pub locals: ArenaMap<LocalId, TextRange>,
    /// Where each variable that has a name can be used, both ends included.
    pub scopes: ArenaMap<LocalId, TextRange>,
    /// Where the scope that was closed last ends. For a block, that is before its `}`.
    pub last_scope_end: TextSize,
    /// The variables that a pattern declares as `V { f }`, and not as `V { f: name }`. Sorted.
    pub shorthands: Vec<LocalId>,
    /// One range for each name of the path.
    pub references: ArenaMap<ReferenceId, SmallVec<[TextRange; 2]>>,
    /// The first expression of each statement, and where the statement starts. One that only holds others, as a
    /// block does, is left out. The test of an `else if`, the value of a `match` arm and an expression that is a
    /// whole body count as statements.
    pub statements: Vec<(ExprId, TextSize)>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl SourceMap {
    pub(crate) fn site(&self, site: Site) -> Option<TextRange> {
        self.exprs.get(expr_at(site)).copied()
    }
}
