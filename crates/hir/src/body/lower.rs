//! Lowers a definition's syntax to its [`Body`]. This file has the state of the walk, and deals with routines
//! and variables; the `lower_*` files beside it add the rest of `Lowerer`.
//!
//! The same walk makes the source map. It usually runs without one, and is run again with one only when
//! positions are needed.

use std::hash::BuildHasher;
use std::sync::Arc;

use hako_base::{
    FunctionKey, FunctionKind, IdVec, LoopId, NameForm, RoutineId, Span, Text, TextId, VariableName,
};
use hako_syntax::{GreenNode, Node, TextRange, TextSize, Token, ast};
use hashbrown::HashTable;
use la_arena::Arena;
use rustc_hash::FxBuildHasher;

use super::lower_stmt::Tail;
use super::scopes::{OpenScope, Scopes};
use super::{
    Body, Ending, Expr, ExprId, Extent, Local, LocalId, LocalKind, Reference, ReferenceId, Routine,
    SourceMap, Usage, id_at,
};
use crate::{Diagnostic, Severity, WarningKind};

/// What lowering needs to know of the rest of the program. Only top-level code needs any of it.
pub(crate) struct Surroundings<'a> {
    /// Whether the program declares a name.
    pub(crate) is_declared: &'a dyn Fn(&Text) -> bool,
    pub(crate) is_prompt: bool,
}

pub(crate) fn lower(
    key: &FunctionKey,
    green: &GreenNode,
    surroundings: Surroundings<'_>,
    source_map: Option<&mut SourceMap>,
) -> Body {
    let node = Node::new(green, 0.into());
    // A guess at the number of expressions, to reserve room: dense code has about one in five bytes. The node
    // of top-level code is the whole file, so its length says nothing.
    let size = if key.kind == FunctionKind::TopLevel { 16 } else { usize::from(node.range().len()) / 5 + 4 };
    let names = size.min(24);
    let mut lowerer = Lowerer {
        body: Body {
            exprs: Arena::with_capacity(size),
            lists: Vec::with_capacity(size / 2),
            locals: Arena::with_capacity(size.min(8)),
            references: Arena::new(),
            last_names: Default::default(),
            loops: IdVec::default(),
            routines: IdVec::with_capacity(1),
            texts: Arc::default(),
            ending: Ending::Return,
            open_matches: Vec::new(),
            capitalised_bindings: Vec::new(),
            worst_problem: None,
        },
        texts: IdVec::with_capacity(names),
        text_ids: HashTable::with_capacity(names),
        scopes: Scopes::with_capacity(names),
        pending: Vec::with_capacity(names),
        context: Context::new(RoutineId::main()),
        source_map,
        surroundings,
    };
    lowerer.definition(key, node);
    lowerer.finish()
}

pub(super) struct Lowerer<'a> {
    pub(super) body: Body,
    pub(super) texts: IdVec<TextId, Text>,
    text_ids: HashTable<TextId>,
    pub(super) scopes: Scopes,
    /// The items of the lists that are still being built, innermost last.
    pub(super) pending: Vec<ExprId>,
    pub(super) context: Context,
    pub(super) source_map: Option<&'a mut SourceMap>,
    pub(super) surroundings: Surroundings<'a>,
}

/// Where in its routine the walk is.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub(super) routine: RoutineId,
    pub(super) innermost_loop: Option<LoopId>,
    /// In a `cleanup` or `fini` block, which cannot be left early.
    pub(super) in_cleanup: bool,
    pub(super) in_expression: bool,
    pub(super) block_depth: u32,
    pub(super) is_reachable: bool,
}

impl Context {
    fn new(routine: RoutineId) -> Context {
        Context {
            routine,
            innermost_loop: None,
            in_cleanup: false,
            in_expression: false,
            block_depth: 0,
            is_reachable: true,
        }
    }
}

impl Lowerer<'_> {
    fn definition(&mut self, key: &FunctionKey, node: Node<'_>) {
        let has_receiver = key.owner.is_some();
        let range = node.range();
        if let Some(file) = ast::SourceFile::cast(node) {
            self.body.ending = Ending::Halt;
            self.routine(false, [], |this| this.top_level(file));
            return;
        }
        if let Some(table) = ast::TableDecl::cast(node) {
            return self.table(key, table);
        }
        match ast::Member::cast(node) {
            Some(ast::Member::Delegate(delegate)) => self.forwarding_method(key, delegate),
            Some(ast::Member::Method(function)) => self.routine(has_receiver, function.params(), |this| {
                this.guarded(function.body().map(ast::Body::Block), function.handlers(), Tail::Discard, range)
            }),
            Some(ast::Member::Property(property)) => self.routine(true, [], |this| {
                this.guarded(property.body(), property.handlers(), Tail::Return, range)
            }),
            Some(ast::Member::StaticBlock(block)) => {
                self.routine(true, [], |this| this.block(block.body(), Tail::Discard))
            }
            Some(ast::Member::Field(field)) => self.routine(true, [], |this| {
                this.body.ending = Ending::StoreField(this.text(&key.name));
                let value = this.expr(field.initializer());
                let store = this.alloc(Expr::Return(Some(value)), field.name().map_or(range, Token::range));
                this.note_expression(store, field.initializer())
            }),
            Some(ast::Member::FieldList(_)) | None => unreachable!("only code becomes a definition"),
        };
    }

    /// Reports the variables that are never read, and gives the body.
    fn finish(mut self) -> Body {
        for index in 0..self.body.locals.len() as u32 {
            let id = id_at(index);
            let local = self.body.locals[id];
            if local.kind == LocalKind::Declared
                && !local.is_read
                && !self.texts[local.name.stem].starts_with('_')
            {
                self.report(Severity::Lint, |this, map| {
                    let name = &this.texts[local.name.stem];
                    Diagnostic::warning(
                        WarningKind::UnusedVariable,
                        Severity::Lint,
                        map.locals[id],
                        format!("`{name}` is never read"),
                    )
                    .hint(format!("if that is intended, call it `_{name}`"))
                });
            }
        }
        self.body.exprs.shrink_to_fit();
        self.body.texts = Arc::new(self.texts.take_exact());
        self.body
    }

    /// Lowers the function's own code or a closure. `body` is called with the parameters in scope.
    pub(super) fn routine<'t>(
        &mut self,
        has_receiver: bool,
        params: impl IntoIterator<Item = Token<'t>>,
        body: impl FnOnce(&mut Self) -> ExprId,
    ) -> RoutineId {
        let start = self.extent_start();
        let placeholder =
            Routine { receiver: None, params: Default::default(), body: id_at(0), extent: Extent::default() };
        let id = self.body.routines.push(placeholder);
        let outer = std::mem::replace(&mut self.context, Context::new(id));
        let scope = self.scopes.open();
        self.body.routines[id].receiver =
            has_receiver.then(|| self.declare_text("me", TextRange::default(), LocalKind::Receiver));
        self.body.routines[id].params =
            params.into_iter().map(|param| self.declare(param, LocalKind::Param)).collect();
        self.body.routines[id].body = body(self);
        self.body.routines[id].extent = self.extent_since(start);
        self.close_scope(scope);
        self.context = outer;
        id
    }

    /// How many expressions and variables there are so far, for [`Self::extent_since`].
    pub(super) fn extent_start(&self) -> (u32, u32) {
        (self.body.exprs.len() as u32, self.body.locals.len() as u32)
    }

    pub(super) fn extent_since(&self, (first_expr, first_local): (u32, u32)) -> Extent {
        let (expr_count, local_count) = self.extent_start();
        Extent { exprs: first_expr..expr_count, locals: first_local..local_count }
    }

    #[inline]
    pub(super) fn alloc(&mut self, expr: Expr, range: TextRange) -> ExprId {
        let id = self.body.exprs.alloc(expr);
        if let Some(map) = &mut self.source_map {
            map.exprs.insert(id, range);
        }
        id
    }

    /// Adds to [`SourceMap::statements`] the statement that has been pushed to `pending` from `first` on.
    #[inline]
    pub(super) fn note_statement(&mut self, first: usize, range: impl FnOnce() -> TextRange) {
        if let Some(map) = &mut self.source_map {
            map.statements.extend(self.pending.get(first).map(|&id| (id, range().start())));
        }
    }

    /// As [`Self::note_statement`], for an expression that counts as a statement and has been lowered to `id`.
    #[inline]
    pub(super) fn note_expression(&mut self, id: ExprId, expr: Option<ast::Expr<'_>>) -> ExprId {
        if let Some(map) = &mut self.source_map
            && let Some(expr) = expr
            && !matches!(expr, ast::Expr::Block(_))
        {
            map.statements.push((id, expr.range().start()));
        }
        id
    }

    pub(super) fn missing(&mut self) -> ExprId {
        self.alloc(Expr::Missing, TextRange::default())
    }

    /// Makes a list of what has been pushed to `pending` since it had length `start`.
    pub(super) fn list_since(&mut self, start: usize) -> Span<ExprId> {
        Span::append(&mut self.body.lists, self.pending.drain(start..))
    }

    pub(super) fn list_of(&mut self, items: &[ExprId]) -> Span<ExprId> {
        Span::append(&mut self.body.lists, items.iter().copied())
    }

    /// The id of a name or string. Equal texts get the same one.
    pub(super) fn text(&mut self, text: &str) -> TextId {
        let texts = &mut self.texts;
        let rehash = |&id: &TextId| FxBuildHasher.hash_one(texts[id].as_str());
        match self.text_ids.entry(FxBuildHasher.hash_one(text), |&id| texts[id] == text, rehash) {
            hashbrown::hash_table::Entry::Occupied(entry) => *entry.get(),
            hashbrown::hash_table::Entry::Vacant(entry) => *entry.insert(texts.push(text.into())).get(),
        }
    }

    /// Notes a problem. The body records only its severity. The diagnostic needs positions, so it is made
    /// only when there is a source map, and goes there.
    pub(super) fn report(
        &mut self,
        severity: Severity,
        diagnostic: impl FnOnce(&Self, &SourceMap) -> Diagnostic,
    ) {
        self.body.worst_problem = self.body.worst_problem.max(Some(severity));
        if let Some(map) = self.source_map.take() {
            let diagnostic = diagnostic(self, map);
            map.diagnostics.push(diagnostic);
            self.source_map = Some(map);
        }
    }

    pub(super) fn error(&mut self, range: TextRange, message: &str, hint: &str) -> ExprId {
        self.report(Severity::Error, |_, _| Diagnostic::error(range, message).hint(hint));
        self.missing()
    }

    pub(super) fn declare(&mut self, name: Token<'_>, kind: LocalKind) -> LocalId {
        self.declare_text(name.text(), name.range(), kind)
    }

    fn declare_text(&mut self, name: &str, range: TextRange, kind: LocalKind) -> LocalId {
        let stem = self.text(name);
        if let Some(first) = self.scopes.find_in_this_block(stem) {
            self.report(Severity::Error, |_, map| {
                let error = Diagnostic::declared_twice(name, range, map.locals[first]);
                if kind == LocalKind::Declared {
                    error.hint(format!("to assign it, write `{name} = …` without `local`"))
                } else {
                    error
                }
            });
            // The first variable is now hidden, and should not also be reported as never read.
            self.body.locals[first].is_read = true;
        }
        let local = self.new_local(VariableName { stem, form: NameForm::Written }, range, kind);
        self.scopes.declare(stem, local);
        self.scope_starts_at(local, range.end());
        local
    }

    pub(super) fn scope_starts_at(&mut self, local: LocalId, start: TextSize) {
        if let Some(map) = &mut self.source_map {
            map.scopes.insert(local, TextRange::empty(start));
        }
    }

    /// Sets the end of the next scope to be closed. A scope that sets none ends with the last one inside it,
    /// as that of a function's parameters ends with its body.
    pub(super) fn scope_ends_at(&mut self, end: impl FnOnce() -> TextSize) {
        if let Some(map) = &mut self.source_map {
            map.last_scope_end = end();
        }
    }

    pub(super) fn close_scope(&mut self, scope: OpenScope) {
        if let Some(map) = &mut self.source_map {
            for local in self.scopes.declared_in(&scope) {
                let start = map.scopes[local].start();
                map.scopes[local] = TextRange::new(start, map.last_scope_end.max(start));
            }
        }
        self.scopes.close(scope);
    }

    /// Makes a variable without putting it in scope.
    pub(super) fn new_local(&mut self, name: VariableName, range: TextRange, kind: LocalKind) -> LocalId {
        let id = self.body.locals.alloc(Local {
            name,
            routine: self.context.routine,
            kind,
            initialiser: None,
            is_top_level: self.context.block_depth == 1,
            is_followed: false,
            is_read: false,
            is_assigned: false,
            is_assigned_in_expression: false,
            is_captured: false,
            may_hold_object: false,
        });
        if let Some(map) = &mut self.source_map {
            map.locals.insert(id, range);
        }
        id
    }

    #[inline]
    pub(super) fn read(&mut self, id: LocalId, range: TextRange) -> ExprId {
        let local = &mut self.body.locals[id];
        local.is_read = true;
        local.is_captured |= local.routine != self.context.routine;
        self.alloc(Expr::Local(id), range)
    }

    pub(super) fn initialise(&mut self, local: LocalId, value: ExprId, range: TextRange) -> ExprId {
        self.body.locals[local].may_hold_object = self.may_give_object(value);
        self.body.locals[local].initialiser = Some(value);
        self.alloc(Expr::Declare { local, value }, range)
    }

    pub(super) fn assign(&mut self, id: LocalId, value: ExprId, range: TextRange) -> ExprId {
        let may_give_object = self.may_give_object(value);
        let local = &mut self.body.locals[id];
        local.is_assigned = true;
        local.is_assigned_in_expression |= self.context.in_expression;
        local.is_captured |= local.routine != self.context.routine;
        // For a parameter this starts as false, because the caller holds the argument. Only assignments
        // count.
        local.may_hold_object |= may_give_object;
        self.alloc(Expr::Assign { local: id, value }, range)
    }

    fn may_give_object(&self, expr: ExprId) -> bool {
        match self.body.exprs[expr] {
            Expr::Literal(_) | Expr::Binary(..) => false,
            Expr::Logical(op, ..) => op == super::LogicalOp::Coalesce,
            Expr::Unary(op, _) => hako_base::Op::Unary(op).may_give_object(),
            _ => true,
        }
    }

    pub(super) fn reference<'t>(
        &mut self,
        path: impl IntoIterator<Item = Token<'t>>,
        usage: Usage,
    ) -> ReferenceId {
        let id = self.body.references.alloc(Reference { path: Default::default(), usage });
        if let Some(map) = &mut self.source_map {
            map.references.insert(id, Default::default());
        }
        for name in path {
            self.extend_reference(id, name);
        }
        id
    }

    /// A reference to a name that the source does not spell. A problem with it is reported at `range`.
    pub(super) fn generated_reference(&mut self, name: &str, usage: Usage, range: TextRange) -> ReferenceId {
        let (id, text) = (self.reference([], usage), self.text(name));
        self.body.references[id].path.push(text);
        self.body.last_names.0.insert(id, range);
        id
    }

    pub(super) fn extend_reference(&mut self, id: ReferenceId, name: Token<'_>) {
        let text = self.text(name.text());
        self.body.references[id].path.push(text);
        self.body.last_names.0.insert(id, name.range());
        if let Some(map) = &mut self.source_map {
            map.references[id].push(name.range());
        }
    }
}
