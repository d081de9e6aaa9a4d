//! Calls of methods that the receiver cannot have, or that take another number of arguments.

use hako_base::{ItemRef, Text};
use hako_builtins as builtins;
use hako_hir::body::Expr;
use hako_hir::{Diagnostic, Suggestion, WarningKind, counted};
use hako_infer::Alternative;
use hako_mir::{Inst, Value};
use smallvec::SmallVec;

use super::{Checker, shown, warning};
use crate::members::{Answer, Method};

/// The methods that a call may mean.
#[derive(Default)]
struct Candidates<'a> {
    found: SmallVec<[Method<'a>; 2]>,
    /// Those that have the name, and take another number of arguments.
    with_other_count: SmallVec<[Method<'a>; 2]>,
}

impl<'a> Candidates<'a> {
    /// `None` if any answer is unknown.
    fn among(answers: impl Iterator<Item = Answer<'a>>) -> Option<Candidates<'a>> {
        let mut candidates = Candidates::default();
        for answer in answers {
            match answer {
                Answer::Found(method) => candidates.found.push(method),
                Answer::WrongCount(method) => candidates.with_other_count.push(method),
                Answer::Missing => {}
                Answer::Unknown => return None,
            }
        }
        Some(candidates)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn method_call(&self, inst: &Inst<Value>, name: &Text) -> Option<Diagnostic> {
        let (&receiver, arguments) = self.operands(inst).split_first()?;
        let of_receiver = self.type_of(receiver);
        let answer = |alternative| self.view.answer(alternative, name, arguments.len());
        let seen = Candidates::among(of_receiver.alternatives.iter().map(answer))?;
        let is_open = of_receiver.is_open && !self.is_settled(receiver);

        // A box that an open value has been seen to be is a good guess, if it has the method. A built-in type is
        // not, since one helper often gets Strings from some callers and arrays from others.
        let is_guessed = seen.found.iter().any(|method| matches!(method, Method::Declared(_)));
        if is_open && !is_guessed {
            // Most calls suit a type that has been seen, and then the other types cannot matter.
            if !seen.found.is_empty() {
                self.arguments(inst, &seen.found, arguments, false)?;
            }
            return self.call_by_name(inst, name, &seen);
        }
        if !seen.found.is_empty() {
            return self.arguments(inst, &seen.found, arguments, false);
        }
        match seen.with_other_count.first() {
            Some(_) if self.uses().tests(receiver).of_type => None,
            Some(&method) => {
                Some(self.with_origin(self.wrong_count(inst, method, arguments.len()), receiver))
            }
            None if of_receiver.is_unknown() => None,
            None => self.missing_method(inst, receiver, name),
        }
    }

    /// Whatever the receiver is, the call can only reach one of the methods that have the name. `seen` are those of
    /// the types that it has been seen to have.
    fn call_by_name(&self, inst: &Inst<Value>, name: &Text, seen: &Candidates<'a>) -> Option<Diagnostic> {
        let (&receiver, arguments) = self.operands(inst).split_first()?;
        let word = self.view.word(name);
        let is_any_seen = !seen.found.is_empty() || !seen.with_other_count.is_empty();
        if !is_any_seen && (word.may_be_stored() || self.view.own.declarations.may_use_unknown_boxes()) {
            return None;
        }
        let methods = word
            .methods
            .iter()
            .map(Method::Declared)
            .chain(builtins::methods_named(name).map(Method::Builtin));
        let all = Candidates::among(methods.map(|method| method.answer(arguments.len())))?;
        if !all.found.is_empty() {
            return self.arguments(inst, &all.found, arguments, true);
        }
        let found = match (seen.with_other_count.first(), &all.with_other_count[..]) {
            (Some(&method), _) | (None, &[method]) => self.wrong_count(inst, method, arguments.len()),
            (None, []) => return self.method_that_nothing_has(inst, receiver, name),
            (None, _) => {
                let message =
                    format!("no method `{name}` takes {}", counted(arguments.len() as u64, "argument"));
                warning(WarningKind::ArgumentCount, self.range_of(inst), message)
            }
        };
        Some(self.with_origin(found, receiver))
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
            Answer::WrongCount(method) => Some(self.wrong_count(inst, method, arguments.len())),
            Answer::Missing => {
                let message = format!("`{}` has no method `{name}`", parent.name);
                let suggestion = self.view.suggest(name, self.view.method_names(&receiver));
                Some(warning(WarningKind::UnknownMethod, range, message).suggest(suggestion))
            }
            Answer::Unknown => None,
        }
    }

    fn wrong_count(&self, inst: &Inst<Value>, method: Method<'_>, arguments: usize) -> Diagnostic {
        let message = match method {
            Method::Declared(function) => {
                let most = counted(function.key.arity, "argument");
                format!("`{}` takes at most {most}, not {arguments}", function.key.plain_name())
            }
            Method::Builtin(builtin) => {
                format!("`{builtin}` cannot be called with {}", counted(arguments as u64, "argument"))
            }
        };
        warning(WarningKind::ArgumentCount, self.range_of(inst), message)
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
