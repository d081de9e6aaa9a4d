//! The names in one function.
//!
//! The body says which variable each use means, and the resolution what the first names of each path mean. What
//! remains is the members of values, which follow from the inferred types.

use hako_base::{Literal, NameForm, TextId};
use hako_check::{Alternative, InferredType};
use hako_hir::body::{Body, Expr, ExprId, LocalId, LocalKind, Place, ReferenceId, SourceMap, Usage};
use hako_hir::lookup::{self, Named};
use hako_hir::{Function, Target, parse, resolution};
use hako_syntax::{Node, SyntaxKind, TextRange, TextSize, ast};
use rustc_hash::FxHashMap;

use super::{Collector, Lookup, MemberUse, Occurrence, Role, Spelling, Symbol, Wanted};
use crate::Kind;
use crate::cursor::nodes_before;
use crate::receiver::{self, Receiver};
use crate::values::FunctionValues;

pub(super) fn add<'a>(collector: &mut Collector<'a>, function: Function<'a>) {
    let db = collector.analysis.db;
    let syntax = Node::new(function.definition(db).green(db), function.definition(db).offset(db));
    // A table's code is generated, and has none of the file's names.
    if syntax.kind() == SyntaxKind::TableDecl {
        return;
    }
    let (body, map) = (function.body(db), function.source_map(db));
    let mut code = Code {
        values: FunctionValues::new(collector.analysis, function),
        collector,
        function,
        body,
        map,
        syntax,
        text: function.module(db).file(db).contents(db).shown(),
    };
    code.declared_variables();
    let mut users = FxHashMap::default();
    for (id, expr) in body.exprs.iter() {
        code.expr(id, expr);
        users.extend(reference_of(expr).map(|reference| (reference, id)));
    }
    for (reference, _) in body.references.iter() {
        code.path(reference, users.get(&reference).copied());
    }
}

fn reference_of(expr: &Expr) -> Option<ReferenceId> {
    match *expr {
        Expr::Path(reference) | Expr::Call { reference, .. } => Some(reference),
        Expr::Store(ref store) if let Place::Path(reference) = store.place => Some(reference),
        _ => None,
    }
}

/// `None` for `me`, and for the variables that lowering adds.
pub(crate) fn kind_of_local(body: &Body, local: LocalId) -> Option<Kind> {
    let local = &body.locals[local];
    match local.kind {
        _ if local.name.form != NameForm::Written => None,
        LocalKind::Receiver => None,
        LocalKind::Param => Some(Kind::Parameter),
        LocalKind::Declared | LocalKind::Bound => Some(Kind::Variable),
    }
}

struct Code<'c, 'a> {
    collector: &'c mut Collector<'a>,
    values: FunctionValues<'a>,
    function: Function<'a>,
    body: &'a Body,
    map: &'a SourceMap,
    /// The function's definition. The source map counts from its start.
    syntax: Node<'a>,
    /// The whole file's.
    text: &'a str,
}

impl Code<'_, '_> {
    fn in_file(&self, range: TextRange) -> TextRange {
        range + self.syntax.range().start()
    }

    fn declared_variables(&mut self) {
        for (local, &range) in self.map.locals.iter() {
            let is_shorthand = self.map.shorthands.binary_search(&local).is_ok();
            let role = if is_shorthand { Role::Shorthand } else { Role::Declaration };
            self.variable(local, self.in_file(range), role);
        }
    }

    fn variable(&mut self, local: LocalId, range: TextRange, role: Role) {
        if let Some(kind) = kind_of_local(self.body, local) {
            let symbol = Symbol::Local(self.in_file(self.map.locals[local]), kind);
            self.collector.names.occurrences.push(Occurrence { range, symbol, role });
        }
    }

    /// Adds each name of a path such as `Alias.Box.field`. `user` is the expression that it belongs to.
    fn path(&mut self, id: ReferenceId, user: Option<ExprId>) {
        let (analysis, usage) = (self.collector.analysis, &self.body.references[id].usage);
        let ranges: Vec<TextRange> =
            self.map.references[id].iter().map(|&range| self.in_file(range)).collect();
        let texts: Vec<&str> = ranges.iter().map(|&range| &self.text[range]).collect();
        let mut resolved = lookup::reference(analysis.db, self.function, id, &texts).into_iter();

        let mut before = Receiver::UNKNOWN;
        for (index, (&range, &name)) in ranges.iter().zip(&texts).enumerate() {
            let is_last = index + 1 == texts.len();
            let is_called = is_last && matches!(usage, Usage::Call(_) | Usage::Parent);
            let arguments = user.filter(|_| is_called).and_then(|call| self.arguments_of(call));
            let (role, spelling) = match is_last && *usage == Usage::Assign {
                true => (Role::Assignment, Spelling::Assigned),
                false => (Role::Use, Spelling::Plain),
            };
            before = match resolved.next() {
                Some(named) => {
                    if let Named::OwnMethod(module, owner) = &named {
                        let own_box = receiver::item_ref(analysis.db, module.file(analysis.db), owner);
                        self.collector
                            .add_member_use(MemberUse::of_own_method(own_box, name, range, arguments));
                    }
                    self.collector.add_use(range, role, receiver::of_named(analysis, named, name, is_called))
                }
                None if index == 0 => self.collector.add_use(range, role, receiver::of_undeclared(name)),
                None => {
                    let site = user.map(|user| (self.function.key(analysis.db).clone(), user));
                    let receiver = InferredType::unknown();
                    let access = MemberUse { range, name: name.into(), arguments, spelling, receiver, site };
                    self.collector.add_after_dot(before, access)
                }
            };
        }
    }

    /// Adds the names that the expression itself holds, other than a path.
    fn expr(&mut self, id: ExprId, expr: &Expr) {
        let (body, range) = (self.body, self.in_file(self.map.exprs[id]));
        match *expr {
            Expr::Local(local) => self.variable(local, range, Role::Use),
            Expr::Assign { local, .. } => self.variable(local, range, Role::Assignment),
            Expr::Call { reference, args } => {
                match (&body.references[reference].usage, &body.references[reference].path[..]) {
                    (Usage::With(_), _) => self.replaced_fields(reference, range),
                    (_, &[_, .., method]) => self.reflection(method, body.list(args), range),
                    _ => {}
                }
            }
            // A dot with no name after it.
            Expr::Field { name, .. } if body.texts[name].is_empty() => {}
            Expr::Field { object, name, .. } => self.member(id, object, name, range, Spelling::Plain),
            Expr::MethodCall { receiver, name, args, .. } => {
                self.reflection(name, body.list(args), range);
                self.member(id, receiver, name, range, self.spelling_of_call(receiver, name, range));
            }
            Expr::Propagate { operand, is_ok, get_value } => {
                self.implied_calls(id, operand, [is_ok, get_value], range)
            }
            Expr::Store(ref store) => match store.place {
                Place::Path(_) => {}
                Place::Index { object, get, set, .. } => self.implied_calls(id, object, [get, set], range),
                // The range is that of `object.name`.
                Place::Field { object, name } => {
                    let name_range =
                        TextRange::new(range.end() - TextSize::of(&*body.texts[name]), range.end());
                    self.member(id, object, name, name_range, Spelling::Assigned);
                }
            },
            _ => {}
        }
    }

    /// Lowering makes calls of `a[i]`, of `for` and of `delegate`. `range` is what the source map has for the call.
    fn spelling_of_call(&self, receiver: ExprId, name: TextId, range: TextRange) -> Spelling {
        let is_loop_collection = matches!(self.body.exprs[receiver], Expr::Local(local)
            if self.body.locals[local].name.form == NameForm::Items);
        let is_exposed_as_it_is = ast::Delegate::cast(self.syntax)
            .is_some_and(|delegate| delegate.exposures().any(|exposure| exposure.range() == range));
        if is_loop_collection || self.text[range] != *self.body.texts[name] {
            Spelling::Implied
        } else if is_exposed_as_it_is {
            Spelling::Exposure
        } else {
            Spelling::Plain
        }
    }

    fn member(&mut self, id: ExprId, object: ExprId, name: TextId, range: TextRange, spelling: Spelling) {
        let db = self.collector.analysis.db;
        let is_on_me = self.body.receiver().is_some_and(|me| self.body.exprs[object] == Expr::Local(me));
        let site = (!is_on_me).then(|| (self.function.key(db).clone(), id));
        let (name, receiver) = (self.body.texts[name].clone(), self.values.of_expr(object));
        self.collector.add_member_use(MemberUse {
            range,
            name,
            arguments: self.arguments_of(id),
            spelling,
            receiver,
            site,
        });
    }

    /// How many arguments the expression passes to the member that it names, if it calls that.
    fn arguments_of(&self, expr: ExprId) -> Option<usize> {
        match self.body.exprs[expr] {
            Expr::Call { args, .. } | Expr::MethodCall { args, .. } => Some(args.len()),
            Expr::Propagate { .. } => Some(0),
            Expr::Store(ref store) if let Place::Index { .. } = store.place => Some(1),
            _ => None,
        }
    }

    fn implied_calls(&mut self, id: ExprId, object: ExprId, methods: [TextId; 2], range: TextRange) {
        for method in methods {
            self.member(id, object, method, range, Spelling::Implied);
        }
    }

    /// The names in `record with { … }`. It works on each record that has them all.
    fn replaced_fields(&mut self, reference: ReferenceId, keyword: TextRange) {
        let db = self.collector.analysis.db;
        let resolution = resolution(db, self.function);
        let Target::With { records, .. } = &resolution.targets[reference] else { return };
        let mut receiver = InferredType::default();
        for &record in records {
            receiver.add(&Alternative::Enum(resolution.symbols.variants[record].enumeration.clone()));
        }
        let root = parse(db, self.collector.module.file(db)).root();
        let entries = nodes_before(root, keyword.end())[0].children().filter_map(ast::MapEntry::cast);
        for key in entries.filter_map(ast::MapEntry::key_token) {
            self.collector.add_member_use(MemberUse::of_record_field(receiver.clone(), key, Spelling::Plain));
        }
    }

    /// Notes a call of a built-in method that takes or gives a name as a String.
    fn reflection(&mut self, method: TextId, args: &[ExprId], range: TextRange) {
        let wanted = match &*self.body.texts[method] {
            "is" | "as" | "type_name" => Wanted::Type,
            "getField" | "setField" => Wanted::Member,
            _ => return,
        };
        let name = match args.first().map(|&first| &self.body.exprs[first]) {
            Some(&Expr::Literal(Literal::String(text))) => Some(self.body.texts[text].clone()),
            _ => None,
        };
        self.collector.names.lookups.push(Lookup { range, wanted, name });
    }
}
