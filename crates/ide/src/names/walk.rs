//! One pass over the syntax tree that gives each name its symbol.
//!
//! It follows the tree and not the bodies, which drop what a syntax error cut short. Which variable a name
//! means still comes from the bodies, and what any other name means from the compiler's look-ups.

use hako_base::{FunctionKind, NameForm, Text};
use hako_hir::body::{Expr, LocalKind};
use hako_hir::{Db, Function, Module, functions, imports, lookup, parse};
use hako_runtime::builtins::Owner;
use hako_syntax::{Element, Node, SyntaxKind as Syntax, TextRange, TextSize, Token, ast, literal};
use rustc_hash::FxHashMap;

use super::{Names, Occurrence, Role, Symbol, Variable};
use crate::outline::Key;
use crate::value::{self, Meaning, Value, box_member};
use crate::{Kind, declarations};

pub(super) fn walk(db: &dyn Db, module: Module, focus: Option<TextSize>) -> Names {
    let (file, parse) = (module.file(db), parse(db, module.file(db)));
    let mut walker = Walker {
        db,
        module,
        focus,
        functions: FxHashMap::default(),
        locals: FxHashMap::default(),
        values: FxHashMap::default(),
        owner: None,
        scope: parse.root().range(),
        names: Names::default(),
    };
    for &function in functions(db, module) {
        if function.key(db).kind == FunctionKind::TopLevel {
            walker.learn_locals(function);
        } else {
            walker.functions.insert(function.definition(db).offset(db), function);
        }
    }
    for declaration in declarations(db, file).iter().filter(|it| !it.is_implicit) {
        walker.add(
            declaration.name_range,
            Some(Symbol::Declared(file, declaration.key())),
            Role::Declaration,
        );
    }
    for (using, import) in parse.usings().iter().zip(imports(db, module)) {
        let Some(target) = import.module else { continue };
        walker.add(using.target_range, Some(Symbol::File(target.file(db))), Role::Qualified);
        if let Some((alias, range)) = &using.alias {
            let (symbol, _) = value::of_name(db, module, alias, false);
            let is_alias = matches!(symbol, Some(Symbol::Alias { .. }));
            walker.add(*range, symbol, if is_alias { Role::Declaration } else { Role::Qualified });
        }
    }
    walker.children(parse.root());
    walker.names.occurrences.sort_by_key(|it| it.range.start());
    walker.names
}

struct Walker<'db> {
    db: &'db dyn Db,
    module: Module,
    focus: Option<TextSize>,
    /// By where they start.
    functions: FxHashMap<TextSize, Function<'db>>,
    /// The variable that the name at each range means.
    locals: FxHashMap<TextRange, Local>,
    /// The values of variables that are never assigned, by the name that declares them.
    values: FxHashMap<TextRange, Value>,
    owner: Option<Text>,
    scope: TextRange,
    names: Names,
}

#[derive(Clone, Copy)]
struct Local {
    name: TextRange,
    kind: Kind,
    is_assigned: bool,
}

impl<'db> Walker<'db> {
    fn learn_locals(&mut self, function: Function<'db>) {
        let (body, map) = (function.body(self.db), function.source_map(self.db));
        let offset = function.definition(self.db).offset(self.db);
        let uses = body.exprs.iter().filter_map(|(id, expr)| match *expr {
            Expr::Local(local) | Expr::Assign { local, .. } => Some((local, map.exprs[id])),
            _ => None,
        });
        for (id, range) in map.locals.iter().map(|(id, &range)| (id, range)).chain(uses) {
            let local = body.locals[id];
            let kind = match local.kind {
                _ if local.name.form != NameForm::Written => continue,
                LocalKind::Receiver => continue,
                LocalKind::Param => Kind::Parameter,
                LocalKind::Declared | LocalKind::Bound => Kind::Variable,
            };
            let name = map.locals[id] + offset;
            self.locals.insert(range + offset, Local { name, kind, is_assigned: local.is_assigned });
        }
    }

    fn add(&mut self, range: TextRange, symbol: Option<Symbol>, role: Role) {
        self.names.occurrences.extend(symbol.map(|symbol| Occurrence { range, symbol, role }));
    }

    fn named(&mut self, name: Token<'_>, (symbol, value): Meaning, role: Role) -> Value {
        self.add(name.range(), symbol, role);
        value
    }

    fn children(&mut self, node: Node<'_>) {
        node.children().for_each(|child| _ = self.element(child, false));
    }

    fn element(&mut self, element: Element<'_>, is_called: bool) -> Value {
        match element {
            Element::Token(token) => self.token(token, is_called),
            Element::Node(node) => self.node(node, is_called),
        }
    }

    fn token(&mut self, token: Token<'_>, is_called: bool) -> Value {
        match token.kind() {
            Syntax::Name | Syntax::NameRef => match self.locals.get(&token.range()) {
                Some(&local) => self.local(token, local),
                None if token.kind() == Syntax::NameRef => self.bare_name(token, is_called),
                None => Value::Unknown,
            },
            Syntax::MeKw | Syntax::ThisKw => {
                self.owner.clone().map_or(Value::Unknown, |owner| Value::Box(self.module, owner))
            }
            Syntax::Str => Value::Builtin(Owner::String),
            Syntax::Int => Value::Builtin(Owner::Int),
            Syntax::Float => Value::Builtin(Owner::Float),
            _ => Value::Unknown,
        }
    }

    fn local(&mut self, token: Token<'_>, Local { name, kind, .. }: Local) -> Value {
        let is_declaration = name == token.range();
        if is_declaration {
            let scope = TextRange::new(name.end(), self.scope.end().max(name.end()));
            self.names.variables.push(Variable { name, kind, scope });
        }
        let role = if is_declaration { Role::Declaration } else { Role::Bare };
        self.add(token.range(), Some(Symbol::Local(name, kind)), role);
        self.values.get(&name).cloned().unwrap_or_default()
    }

    fn bare_name(&mut self, token: Token<'_>, is_called: bool) -> Value {
        let name = token.text();
        let owner = self.owner.as_ref().filter(|_| is_called && name != "print");
        let meaning = match owner.and_then(|owner| box_member(self.db, self.module, owner, name, false)) {
            Some(method) => (Some(method), Value::Unknown),
            None => value::of_name(self.db, self.module, name, is_called),
        };
        self.named(token, meaning, Role::Bare)
    }

    fn node(&mut self, node: Node<'_>, is_called: bool) -> Value {
        match node.kind() {
            Syntax::Using | Syntax::Attribute => {}
            Syntax::BoxDecl => {
                self.owner = node.token(Syntax::Name).map(|name| name.text().into());
                self.children(node);
                self.owner = None;
            }
            Syntax::Function | Syntax::Field | Syntax::Property | Syntax::StaticBlock => {
                self.definition(node)
            }
            Syntax::Block | Syntax::BlockExpr | Syntax::ClosureExpr => self.scoped(node),
            Syntax::Catch | Syntax::ForStmt | Syntax::MatchArm => self.scoped(node),
            Syntax::LocalStmt => self.local_statement(node),
            Syntax::NamedPattern => self.pattern(node),
            Syntax::RecordBinding => self.record_binding(node),
            Syntax::Type => return self.path(node),
            Syntax::FromCallExpr => _ = self.path(node),
            Syntax::FieldExpr | Syntax::RecordExpr => return self.member(node, is_called),
            Syntax::MethodCallExpr => return self.member(node, true),
            Syntax::CallExpr => return self.call(node),
            Syntax::PipeExpr => {
                let mut is_callee = false;
                for child in node.children() {
                    self.element(child, is_callee);
                    is_callee |= child.kind() == Syntax::PipeGt;
                }
            }
            Syntax::IndexExpr => self.indirect_call(node, ["get", "set"]),
            Syntax::PropagateExpr => self.indirect_call(node, ["isOk", "getValue"]),
            Syntax::ParenExpr | Syntax::NewExpr => {
                let values: Vec<_> = code(node).map(|child| self.element(child, is_called)).collect();
                let inner = values.into_iter().nth(1).unwrap_or_default();
                return if node.kind() == Syntax::NewExpr { inner.constructed(self.db) } else { inner };
            }
            Syntax::ArrayExpr | Syntax::MapExpr => {
                self.children(node);
                return Value::Builtin(if node.kind() == Syntax::MapExpr {
                    Owner::Map
                } else {
                    Owner::Array
                });
            }
            _ => self.children(node),
        }
        Value::Unknown
    }

    fn definition(&mut self, node: Node<'_>) {
        if self.focus.is_some_and(|focus| !node.range().contains_inclusive(focus)) {
            return;
        }
        let outer = self.owner.clone();
        if let Some(owner) = ast::Function::cast(node).and_then(ast::Function::owner) {
            self.named(owner, value::of_name(self.db, self.module, owner.text(), false), Role::Qualified);
            self.owner = Some(owner.text().into());
        }
        if self.focus.is_some_and(|focus| inside(node).contains_inclusive(focus)) {
            self.names.definition = Some((node.range(), self.owner.clone()));
        }
        if let Some(&function) = self.functions.get(&node.range().start()) {
            self.learn_locals(function);
        }
        self.scoped(node);
        self.owner = outer;
    }

    fn scoped(&mut self, node: Node<'_>) {
        let outer = std::mem::replace(&mut self.scope, inside(node));
        self.children(node);
        self.scope = outer;
    }

    fn local_statement(&mut self, node: Node<'_>) {
        let mut declared = None;
        let mut previous = Syntax::LocalKw;
        for child in code(node) {
            let value = self.element(child, false);
            if child.kind() == Syntax::Name {
                declared =
                    self.locals.get(&child.range()).map(|&local| (local, self.names.variables.len() - 1));
            } else if let (Syntax::Eq, Some((local, index))) = (previous, declared) {
                let scope = &mut self.names.variables[index].scope;
                *scope =
                    TextRange::new((child.range().end() + TextSize::new(1)).min(scope.end()), scope.end());
                if !local.is_assigned {
                    self.values.insert(local.name, value.stored(self.db));
                }
            }
            previous = child.kind();
        }
    }

    /// `receiver.name`, with whatever follows the name.
    fn member(&mut self, node: Node<'_>, is_called: bool) -> Value {
        let mut children = code(node);
        let mut value = children.next().map(|receiver| self.element(receiver, false)).unwrap_or_default();
        for child in children {
            match child {
                Element::Token(name) if name.kind() == Syntax::Name => {
                    value = self.named(name, value.member(self.db, name.text(), is_called), Role::Qualified);
                    if let ("is" | "as", Some(text)) = (name.text(), node.tokens(Syntax::Str).next_back()) {
                        self.names.indirect.push(((&*literal::string(text.text())).into(), text.range()));
                    }
                }
                _ => self.beside_path(child, &value),
            }
        }
        value
    }

    /// The `a.B` of a type, or the `P.m` of a `from` call.
    fn path(&mut self, node: Node<'_>) -> Value {
        let mut value: Option<Value> = None;
        for child in code(node) {
            match child {
                Element::Token(name) if name.kind() == Syntax::Name => {
                    let meaning = match &value {
                        None => value::of_name(self.db, self.module, name.text(), false),
                        Some(before) => {
                            before.member(self.db, name.text(), node.kind() == Syntax::FromCallExpr)
                        }
                    };
                    value = Some(self.named(name, meaning, Role::Qualified));
                }
                _ => self.beside_path(child, value.as_ref().unwrap_or(&Value::Unknown)),
            }
        }
        value.unwrap_or_default()
    }

    /// A dot or an argument. `before` is the value of the path so far.
    fn beside_path(&mut self, child: Element<'_>, before: &Value) {
        if ast::Access::from_token(child.kind()).is_some() && self.focus == Some(child.range().end()) {
            self.names.receiver = before.clone();
        }
        self.element(child, false);
    }

    fn call(&mut self, node: Node<'_>) -> Value {
        let mut children = node.children();
        let callee = children.next().map(|callee| (callee, self.element(callee, true)));
        children.for_each(|argument| _ = self.element(argument, false));
        // Only a built-in function's result is known.
        match callee {
            Some((Element::Token(name), value @ Value::Builtin(_)))
                if !self.locals.contains_key(&name.range()) =>
            {
                value
            }
            _ => Value::Unknown,
        }
    }

    fn indirect_call(&mut self, node: Node<'_>, methods: [&str; 2]) {
        let mut children = node.children();
        if !matches!(children.next().map(|receiver| self.element(receiver, false)), Some(Value::Builtin(_))) {
            self.names.indirect.extend(methods.map(|method| (method.into(), node.range())));
        }
        children.for_each(|child| _ = self.element(child, false));
    }

    fn pattern(&mut self, node: Node<'_>) {
        let Some(pattern) = ast::NamedPattern::cast(node) else { return };
        let (db, module) = (self.db, self.module);
        let enumeration = pattern
            .enum_name()
            .map(|it| self.named(it, value::of_name(db, module, it.text(), false), Role::Qualified));
        if let Some(name) = pattern.name() {
            let symbol = match (&enumeration, &lookup::enums_having(db, module, name.text())[..]) {
                (Some(enumeration), _) => enumeration.member(db, name.text(), false).0,
                (None, []) => value::of_name(db, module, name.text(), false).0,
                (None, [(module, owner)]) => {
                    Some(Symbol::Declared(module.file(db), Key::member(owner, name.text(), false)))
                }
                (None, _) => Some(Symbol::Dynamic { name: name.text().into(), is_called: false }),
            };
            self.add(name.range(), symbol, Role::Qualified);
        }
        let enumeration = enumeration.unwrap_or_default();
        node.children().for_each(|child| self.beside_path(child, &enumeration));
    }

    fn record_binding(&mut self, node: Node<'_>) {
        self.children(node);
        if let Some(last) = self.names.occurrences.last_mut().filter(|it| it.range == node.range()) {
            last.role = Role::Shorthand;
        }
    }
}

fn code(node: Node<'_>) -> impl Iterator<Item = Element<'_>> {
    node.children().filter(|child| !child.kind().is_trivia())
}

/// The node without the `}` that closes it, which broken code may lack.
fn inside(node: Node<'_>) -> TextRange {
    let end = match node.children().next_back() {
        Some(last) if last.kind() == Syntax::RBrace => last.range().start(),
        Some(Element::Node(last))
            if matches!(last.kind(), Syntax::Block | Syntax::Catch | Syntax::Cleanup) =>
        {
            inside(last).end()
        }
        _ => node.range().end(),
    };
    TextRange::new(node.range().start(), end)
}
