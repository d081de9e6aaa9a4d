//! The names in one function.
//!
//! The body says which variable each use means, and the resolution what the first names of each path mean. What
//! remains is the members of values, which are guessed as far as `value` can.

use hako_base::{Literal, NameForm, TextId};
use hako_builtins::Owner;
use hako_hir::body::{
    Body, Expr, ExprId, LocalId, LocalKind, Place, ReferenceId, SourceMap, Usage, index_of,
};
use hako_hir::{Db, Function, lookup};
use hako_syntax::{TextRange, TextSize};
use rustc_hash::FxHashMap;

use super::{Lookup, Names, Occurrence, Role, Symbol, Wanted};
use crate::Kind;
use crate::value::{self, Value};

pub(super) fn add<'db>(names: &mut Names, db: &'db dyn Db, function: Function<'db>) {
    let body = function.body(db);
    let mut code = Code {
        names,
        db,
        function,
        body,
        map: function.source_map(db),
        text: function.module(db).file(db).contents(db).shown(),
        offset: function.definition(db).offset(db),
        expr_values: Vec::with_capacity(body.exprs.len()),
        local_values: FxHashMap::default(),
    };
    code.declared_variables();
    let path_values: Vec<Value> = body.references.iter().map(|(id, _)| code.path(id)).collect();
    // Children come before their parent, so one pass has each operand's value when it needs it.
    for (id, expr) in body.exprs.iter() {
        let value = code.expr(id, expr, &path_values);
        code.expr_values.push(value);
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

struct Code<'a, 'db> {
    names: &'a mut Names,
    db: &'db dyn Db,
    function: Function<'db>,
    body: &'db Body,
    map: &'db SourceMap,
    /// The whole file's.
    text: &'db str,
    /// Where the function starts. The source map counts from there.
    offset: TextSize,
    expr_values: Vec<Value>,
    /// For `me`, and for the variables that are never assigned.
    local_values: FxHashMap<LocalId, Value>,
}

impl Code<'_, '_> {
    fn declared_variables(&mut self) {
        if let (Some(me), Some(owner)) = (self.body.receiver(), &self.function.key(self.db).owner) {
            self.local_values.insert(me, Value::Box(self.function.module(self.db), owner.clone()));
        }
        for (local, &range) in self.map.locals.iter() {
            let is_shorthand = self.map.shorthands.binary_search(&local).is_ok();
            let role = if is_shorthand { Role::Shorthand } else { Role::Declaration };
            self.variable(local, range + self.offset, role);
        }
    }

    fn variable(&mut self, local: LocalId, range: TextRange, role: Role) {
        if let Some(kind) = kind_of_local(self.body, local) {
            let symbol = Symbol::Local(self.map.locals[local] + self.offset, kind);
            self.names.occurrences.push(Occurrence { range, symbol, role });
        }
    }

    /// Adds each name of a path such as `Alias.Box.field`, and gives the value of the whole.
    fn path(&mut self, id: ReferenceId) -> Value {
        let (db, usage) = (self.db, &self.body.references[id].usage);
        let ranges: Vec<TextRange> =
            self.map.references[id].iter().map(|&range| range + self.offset).collect();
        let texts: Vec<&str> = ranges.iter().map(|&range| &self.text[range]).collect();
        let mut resolved = lookup::reference(db, self.function, id, &texts).into_iter();

        let mut value = Value::Unknown;
        for (index, (&range, name)) in ranges.iter().zip(&texts).enumerate() {
            let is_called = index + 1 == texts.len() && matches!(usage, Usage::Call(_) | Usage::Parent);
            let meaning = match resolved.next() {
                Some(named) => value::of_named(db, named, name, is_called),
                None if index == 0 => (None, Value::Unknown),
                None => value.member(db, name, is_called),
            };
            value = self.names.add_use(range, meaning);
        }
        value
    }

    /// Adds the names that the expression itself holds, and gives its value.
    fn expr(&mut self, id: ExprId, expr: &Expr, path_values: &[Value]) -> Value {
        let (body, range) = (self.body, self.map.exprs[id] + self.offset);
        let value = match *expr {
            Expr::Literal(Literal::String(_)) => Value::Builtin(Owner::String),
            Expr::Literal(Literal::Int(_)) => Value::Builtin(Owner::Int),
            Expr::Literal(Literal::Float(_)) => Value::Builtin(Owner::Float),
            Expr::Array(_) => Value::Builtin(Owner::Array),
            Expr::Map(_) => Value::Builtin(Owner::Map),
            Expr::Local(local) => {
                self.variable(local, range, Role::Use);
                self.local_values.get(&local).cloned().unwrap_or_default()
            }
            Expr::Path(reference) => path_values[index_of(reference) as usize].clone(),
            Expr::Call { reference, args } => {
                let (callee, reference) =
                    (path_values[index_of(reference) as usize].clone(), &body.references[reference]);
                if let [_, .., method] = reference.path[..] {
                    self.reflection(method, body.list(args), range);
                }
                match (&reference.usage, callee) {
                    (Usage::New(_), named) => named.constructed(self.db),
                    (_, result_of_builtin @ Value::Builtin(_)) => result_of_builtin,
                    _ => Value::Unknown,
                }
            }
            Expr::CallValue { .. } => Value::Unknown,
            Expr::Field { object, name, .. } => self.member(object, name, range, false),
            // `a[i]` is lowered to `a.get(i)`, and its range is not that of a name.
            Expr::MethodCall { receiver, name, .. } if self.text[range] != *body.texts[name] => {
                self.operator_calls(receiver, &[name], range);
                Value::Unknown
            }
            Expr::MethodCall { receiver, name, args, .. } => {
                if !self.is_builtin(receiver) {
                    self.reflection(name, body.list(args), range);
                }
                self.member(receiver, name, range, true)
            }
            _ => {
                self.without_value(expr, range);
                return Value::Unknown;
            }
        };
        self.names.set_value(range, &value);
        value
    }

    /// Statements, and the expressions whose value is never known.
    fn without_value(&mut self, expr: &Expr, range: TextRange) {
        match *expr {
            Expr::Declare { local, value } if !self.body.locals[local].is_assigned => {
                self.local_values.insert(local, self.value(value).clone().stored(self.db));
            }
            Expr::Assign { local, .. } => self.variable(local, range, Role::Use),
            Expr::Propagate { operand, is_ok, get_value } => {
                self.operator_calls(operand, &[is_ok, get_value], range)
            }
            Expr::Store(ref store) => match store.place {
                Place::Path(_) => {}
                Place::Index { object, get, set, .. } => self.operator_calls(object, &[get, set], range),
                // The range is that of `object.name`.
                Place::Field { object, name } => {
                    let name_start = range.end() - TextSize::of(&*self.body.texts[name]);
                    self.member(object, name, TextRange::new(name_start, range.end()), false);
                }
            },
            _ => {}
        }
    }

    fn value(&self, expr: ExprId) -> &Value {
        &self.expr_values[index_of(expr) as usize]
    }

    fn is_builtin(&self, expr: ExprId) -> bool {
        matches!(self.value(expr), Value::Builtin(_))
    }

    fn member(&mut self, object: ExprId, name: TextId, range: TextRange, is_called: bool) -> Value {
        let meaning = self.value(object).member(self.db, &self.body.texts[name], is_called);
        self.names.add_use(range, meaning)
    }

    fn operator_calls(&mut self, receiver: ExprId, methods: &[TextId], range: TextRange) {
        if !self.is_builtin(receiver) {
            let names = methods.iter().map(|&method| Some(self.body.texts[method].clone()));
            self.names.lookups.extend(names.map(|name| Lookup {
                range,
                wanted: Wanted::OperatorMethod,
                name,
            }));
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
        self.names.lookups.push(Lookup { range, wanted, name });
    }
}
