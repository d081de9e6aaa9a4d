//! Calls of every spelling, and construction.

use hako_builtins::{self as builtins, Builtin, Owner, SyntaxId};
use hako_runtime::{Method, Value};
use hako_syntax::ast::{Access, Expr};

use super::declarations::{DeclaredBox, Step, Variant};
use super::{Activation, Flow, part};

type Args<'a> = std::vec::IntoIter<Expr<'a>>;

impl<'a> Activation<'a> {
    /// `piped` is the left side of `|>`, after which `expr` need not have parentheses.
    pub(super) fn call(&mut self, expr: Expr<'a>, piped: Option<Expr<'a>>) -> Flow {
        let with_piped = |written| {
            let mut args = Vec::from_iter(piped);
            if let Some(written) = written {
                args.extend(written);
            }
            args.into_iter()
        };
        match expr {
            Expr::Call(node) => self.call_callee(part(node.callee()), with_piped(Some(node.args()))),
            Expr::MethodCall(node) => {
                let (receiver, name) = (part(node.receiver()), part(node.name()).text());
                self.call_method(receiver, node.access(), name, with_piped(Some(node.args())))
            }
            Expr::Field(node) => self.call_method(
                part(node.receiver()),
                node.access(),
                part(node.name()).text(),
                with_piped(None),
            ),
            Expr::FromCall(node) => {
                let [parent, name] = [node.parent(), node.name()].map(|token| part(token).text());
                let is_ancestor = self
                    .own_box()
                    .is_some_and(|own| own.lineage[1..].iter().any(|ancestor| ancestor == parent));
                if !is_ancestor {
                    return self.name_error(parent);
                }
                let (args, name) = (self.each(with_piped(Some(node.args())))?, self.runtime.intern(name));
                let class = part(self.declarations.box_named(parent)).class;
                Ok(self.runtime.call_method_from(class, &self.me, name, &args)?)
            }
            Expr::New(node) => {
                let (name, args) =
                    (part(part(node.ty()).path().next_back()).text(), with_piped(Some(node.args())));
                if let Some(record) = self.declarations.record(name) {
                    let fields = self.each(args)?;
                    return Ok(self.runtime.new_enum(record.id, fields.into_iter()).into());
                }
                match self.declarations.box_named(name) {
                    Some(declared) => self.each(args).and_then(|args| self.construct(declared, &args)),
                    None => self.call_builtin(builtins::constructor(name), name, args),
                }
            }
            Expr::ExternCall(node) => {
                let name = builtins::extern_name(&part(node.symbol()));
                self.call_builtin(builtins::function(&name), &name, with_piped(Some(node.args())))
            }
            _ => self.call_callee(expr, with_piped(None)),
        }
    }

    fn own_box(&self) -> Option<&'a DeclaredBox> {
        self.declarations.box_named(self.owner?)
    }

    pub(super) fn is_own_method(&self, name: &str) -> bool {
        name != "print" && self.own_box().is_some_and(|own| own.methods.contains_key(name))
    }

    fn call_callee(&mut self, callee: Expr<'a>, mut args: Args<'a>) -> Flow {
        if let Some(name) = self.free_name(callee) {
            if self.is_own_method(name) {
                let args = self.each(args)?;
                return self.send(&self.me.clone(), name, &args);
            }
            if let Some(function) = self.declarations.functions.get(name) {
                let args = self.each(args)?;
                let Some(version) = fitting(&function.versions, &args) else { return self.name_error(name) };
                return Ok(self.runtime.call_function(version.function, &Value::NULL, &args)?);
            }
            if self.is_brand(callee) {
                return self.expr(part(args.next()));
            }
            if self.declared_value(name).is_none() {
                return self.call_builtin(builtins::function(name), name, args);
            }
        }
        let (callee, args) = (self.expr(callee)?, self.each(args)?);
        Ok(self.runtime.call_value(&callee, &args)?)
    }

    fn call_method(&mut self, receiver: Expr<'a>, access: Access, name: &str, mut args: Args<'a>) -> Flow {
        if let Some(variant) = self.variant_at(receiver, name) {
            let payload = self.each(args)?;
            if variant.is_built_in && payload.iter().any(Value::is_null) {
                return self.fail(SyntaxId::NullInSome, &[]);
            }
            return Ok(self.runtime.new_enum(variant.id, payload.into_iter()).into());
        }
        if self.is_brand(receiver) {
            return self.expr(part(args.next()));
        }
        if let Some(path) = self.builtin_path(receiver) {
            let name = format!("{path}.{name}");
            return self.call_builtin(builtins::function(&name), &name, args);
        }
        let value = self.expr(receiver)?;
        if value.is_null() && access == Access::Optional {
            return Ok(value);
        }
        let args = self.each(args)?;
        if let Some(declared) =
            self.free_name(receiver).and_then(|box_name| self.declarations.box_named(box_name))
        {
            let symbol = self.runtime.intern(name);
            let is_answered = declared.members.contains(&symbol)
                || declared.methods.get(name).is_some_and(|versions| fitting(versions, &args).is_some())
                || hako_runtime::builtins::method(Owner::Instance, symbol, args.len()).is_some();
            if !is_answered {
                return self.name_error(name);
            }
        }
        self.send_to(receiver, &value, name, &args)
    }

    fn is_brand(&self, expr: Expr<'a>) -> bool {
        self.free_name(expr).is_some_and(|name| self.declarations.brands.iter().any(|brand| brand == name))
    }

    /// As `send`, where `written` gave the receiver. If that names a table, an index outside it is an error.
    pub(super) fn send_to(
        &mut self,
        written: Expr<'a>,
        receiver: &Value,
        name: &str,
        args: &[Value],
    ) -> Flow {
        let result = self.send(receiver, name, args)?;
        match self.free_name(written).filter(|name| self.declarations.tables.contains_key(*name)) {
            Some(table) if result.is_null() => {
                self.fail(SyntaxId::OutsideTable, &[table.into(), args[0].clone()])
            }
            _ => Ok(result),
        }
    }

    /// Calls a method by its name, and pays for the work that it may do.
    pub(super) fn send(&mut self, receiver: &Value, name: &str, args: &[Value]) -> Flow {
        if !matches!(name, "get" | "set" | "push" | "length") {
            self.spend_on(args.iter().chain([receiver]))?;
        }
        if let ("repeat", [count]) = (name, args) {
            self.spend_on_repeating(receiver, count)?;
        }
        let name = self.runtime.intern(name);
        Ok(self.runtime.call_method(receiver, name, args)?)
    }

    fn call_builtin(&mut self, builtin: Option<&'static Builtin>, name: &str, args: Args<'a>) -> Flow {
        let Some(builtin) = builtin else { return self.name_error(name) };
        let args = self.each(args)?;
        self.spend_on(&args)?;
        Ok(self.runtime.call_builtin(builtin, &Value::NULL, &args)?)
    }

    pub(super) fn construct(&mut self, declared: &DeclaredBox, args: &[Value]) -> Flow {
        let instance = self.runtime.new_instance(declared.class).into();
        self.initialise(&instance, &declared.steps)?;
        let versions = ["birth", "pack", "init"].into_iter().find_map(|name| declared.methods.get(name));
        match versions.and_then(|versions| fitting(versions, args)) {
            Some(version) if version.parameters == 0 || !args.is_empty() => {
                self.runtime.call_function(version.function, &instance, args)?;
            }
            None if !args.is_empty() => return self.name_error("birth"),
            _ => {}
        }
        Ok(instance)
    }

    pub(super) fn initialise(&mut self, instance: &Value, steps: &[Step]) -> Flow<()> {
        for &step in steps {
            match step {
                Step::Run(function) => self.runtime.call_function(function, instance, &[])?,
                Step::Read(property) => self.runtime.get_field(instance, property)?,
            };
        }
        Ok(())
    }

    /// The name that `expr` is, unless a local variable has it.
    fn free_name(&self, expr: Expr<'a>) -> Option<&'a str> {
        let Expr::Name(name) = expr else { return None };
        self.variable(name.text()).is_none().then(|| name.text())
    }

    pub(super) fn variant_at(&self, receiver: Expr<'a>, name: &str) -> Option<&'a Variant> {
        let enum_name = self.free_name(receiver).filter(|name| self.declared_value(name).is_none())?;
        self.declarations.variant(enum_name, name)
    }

    /// A dotted name such as `env.console`, whose first part is no value.
    fn builtin_path(&self, expr: Expr<'a>) -> Option<String> {
        if let Expr::Field(field) = expr {
            return Some(format!("{}.{}", self.builtin_path(field.receiver()?)?, field.name()?.text()));
        }
        let name =
            self.free_name(expr).filter(|name| builtins::is_name(name) && !builtins::is_shared_box(name))?;
        self.declared_value(name).is_none().then(|| name.to_owned())
    }
}

/// Of the versions of one name, the one with the fewest parameters that can take these arguments.
fn fitting<'m>(versions: &'m [Method], args: &[Value]) -> Option<&'m Method> {
    versions.iter().find(|version| version.parameters as usize >= args.len())
}
