//! Calls of methods that the receiver cannot have, or that take another number of arguments.

use hako_base::{ItemRef, Text};
use hako_builtins as builtins;
use hako_hir::body::Expr;
use hako_hir::{Diagnostic, Suggestion, WarningKind, counted};
use hako_infer::Alternative;
use hako_mir::{Inst, Value};

use super::{Checker, shown, warning};
use crate::members::{Answer, Method};

impl<'a> Checker<'a> {
    pub(super) fn method_call(&self, inst: &Inst<Value>, name: &Text) -> Option<Diagnostic> {
        let (&receiver, arguments) = self.operands(inst).split_first()?;
        let of_receiver = self.type_of(receiver);
        let answer = |alternative| self.view.answer(alternative, name, arguments.len());
        let mut answers: Vec<Answer<'a>> = of_receiver.alternatives.iter().map(answer).collect();
        answers.retain(|answer| !matches!(answer, Answer::Missing));

        // What an open value has been seen to be is a good guess if it has the method. If not, the call is for
        // something else, which can only be one of the types that have it.
        let is_by_name = answers.is_empty() && of_receiver.is_open;
        if is_by_name {
            let word = self.view.word(name);
            if word.may_be_stored() {
                return None;
            }
            let declared = word.methods.iter().map(Method::Declared);
            let methods = declared.chain(builtins::methods_named(name).map(Method::Builtin));
            answers.extend(methods.map(|method| method.answer(arguments.len())));
        }

        let (mut found, mut with_other_count) = (Vec::new(), Vec::new());
        for answer in answers {
            match answer {
                Answer::Found(method) => found.push(method),
                Answer::WrongCount(method) => with_other_count.push(method),
                Answer::Missing | Answer::Unknown => return None,
            }
        }
        if is_by_name && self.view.own.declarations.has_missing_imports {
            return None;
        }
        if !found.is_empty() {
            return self.arguments(inst, &found, arguments, is_by_name);
        }
        match with_other_count.iter().map(|&method| self.wrong_count(method, arguments.len())).min() {
            Some(_) if !is_by_name && self.uses().tests(receiver).of_type => None,
            Some(message) => {
                let found = warning(WarningKind::ArgumentCount, self.range_of(inst), message);
                Some(self.with_origin(found, receiver))
            }
            None if is_by_name => self.method_that_nothing_has(inst, receiver, name),
            None if of_receiver.is_unknown() => None,
            None => self.missing_method(inst, receiver, name),
        }
    }

    pub(super) fn parent_call(
        &self,
        inst: &Inst<Value>,
        parent: &ItemRef,
        name: &Text,
    ) -> Option<Diagnostic> {
        let (arguments, receiver) = (&self.operands(inst)[1..], Alternative::Instance(parent.clone()));
        let range = self.range_of(inst);
        match self.view.answer(&receiver, name, arguments.len()) {
            Answer::Found(method) => self.arguments(inst, &[method], arguments, false),
            Answer::WrongCount(method) => {
                Some(warning(WarningKind::ArgumentCount, range, self.wrong_count(method, arguments.len())))
            }
            Answer::Missing => {
                let message = format!("`{}` has no method `{name}`", parent.name);
                let suggestion = self.view.suggest(name, self.view.method_names(&receiver));
                Some(warning(WarningKind::UnknownMethod, range, message).suggest(suggestion))
            }
            Answer::Unknown => None,
        }
    }

    fn wrong_count(&self, method: Method<'_>, arguments: usize) -> String {
        match method {
            Method::Declared(function) => {
                let most = counted(function.key.arity, "argument");
                format!("`{}` takes at most {most}, not {arguments}", function.key.plain_name())
            }
            Method::Builtin(builtin) => {
                format!("`{builtin}` cannot be called with {}", counted(arguments as u64, "argument"))
            }
        }
    }

    fn own_method_meant(&self, receiver: Value, name: &Text) -> Option<Suggestion> {
        let alternatives = self.type_of(receiver).present().iter();
        self.view.suggest(name, alternatives.flat_map(|alternative| self.view.method_names(alternative)))
    }

    /// For a receiver whose every type is known, and lacks the method.
    fn missing_method(&self, inst: &Inst<Value>, receiver: Value, name: &Text) -> Option<Diagnostic> {
        let of_receiver = self.type_of(receiver);
        let is_null = of_receiver.present().is_empty();
        let exists =
            !self.view.word(name).methods.is_empty() || builtins::methods_named(name).next().is_some();
        if (is_null || exists) && (self.may_be_guarded(receiver) || self.is_probed_for(name)) {
            return None;
        }
        let (range, shown) = (self.range_of_name(inst, name), shown(of_receiver));
        let invalid = |message| warning(WarningKind::InvalidOperation, self.range_of(inst), message);
        let found = match (self.expr_of(inst), range) {
            (Expr::Propagate { .. }, _) => invalid(format!("`?` needs a Result, not {shown}")),
            (_, None) if matches!(name.as_str(), "get" | "set") => {
                invalid(format!("{shown} cannot be indexed"))
            }
            (_, None) => return None,
            (_, Some(_)) if is_null => invalid(format!("`{name}` is called on null")),
            (_, Some(range)) => {
                warning(WarningKind::UnknownMethod, range, format!("{shown} has no method `{name}`")).suggest(
                    self.own_method_meant(receiver, name).filter(|_| !exists || !self.is_result(receiver)),
                )
            }
        };
        Some(self.with_origin(found, receiver))
    }

    /// For an open receiver. It may come from code that is not being checked, so there must be some sign of a
    /// slip: a type that it has been seen to have, or a similar name.
    fn method_that_nothing_has(
        &self,
        inst: &Inst<Value>,
        receiver: Value,
        name: &Text,
    ) -> Option<Diagnostic> {
        if self.is_probed_for(name) {
            return None;
        }
        let (range, of_receiver) = (self.range_of_name(inst, name)?, self.type_of(receiver));
        if !of_receiver.present().is_empty() {
            let message = format!("{} has no method `{name}`", shown(of_receiver));
            let suggestion = self.own_method_meant(receiver, name).or_else(|| self.any_method_meant(name));
            let found = warning(WarningKind::UnknownMethod, range, message).suggest(suggestion);
            return Some(self.with_origin(found, receiver));
        }
        let message = format!("no type has a method `{name}`");
        Some(warning(WarningKind::UnknownMethod, range, message).suggest(Some(self.any_method_meant(name)?)))
    }

    fn any_method_meant(&self, name: &Text) -> Option<Suggestion> {
        let built_in = builtins::all().filter(|builtin| builtin.owner.has_receiver());
        let built_in = built_in.flat_map(|builtin| builtin.names).copied();
        self.view.suggest_from_project(name, |word| !word.methods.is_empty(), built_in)
    }

    /// Whether the function reads a member of this name, as in `if x.close != null { x.close() }`.
    fn is_probed_for(&self, name: &Text) -> bool {
        let reads_name =
            |expr: &Expr| matches!(*expr, Expr::Field { name: read, .. } if self.body.texts[read] == *name);
        self.body.exprs.values().any(reads_name)
    }
}
