//! Calling methods and closures.
//!
//! `receiver.name(args)` is looked up in this order: a method of the receiver's box or plugin, a built-in method
//! of its type, and a field or key that holds a closure.

use std::ops::RangeInclusive;

use crate::builtins;
use crate::objects::UnknownMethod;
use crate::{ClassId, ErrorBox, ErrorKind, Failure, Instance, Outcome, Runtime, Stop, Str, Symbol, Value};

impl Runtime {
    /// `receiver.name(args)`
    pub fn call_method(&mut self, receiver: &Value, name: Symbol, args: &[Value]) -> Outcome {
        let live = receiver.as_instance().filter(|instance| !instance.is_dead());
        if let Some(method) = live.and_then(|instance| self.find_method(instance.class(), name, args.len())) {
            return self.call_function(method.function, receiver, args);
        }
        self.call_fallback(receiver.as_instance().map(Instance::class), receiver, name, args)
    }

    /// `from Parent.name(args)`
    pub fn call_method_from(
        &mut self,
        parent: ClassId,
        receiver: &Value,
        name: Symbol,
        args: &[Value],
    ) -> Outcome {
        let is_dead = receiver.as_instance().is_some_and(Instance::is_dead);
        match self.class(parent).method(name, args.len()) {
            Some(method) if !is_dead => self.call_function(method.function, receiver, args),
            _ if name == Symbol::FINI => self.call_field(Some(parent), receiver, name, args),
            _ => self.call_fallback(Some(parent), receiver, name, args),
        }
    }

    /// The rest of the look-up, once `class` has no such method.
    fn call_fallback(
        &mut self,
        class: Option<ClassId>,
        receiver: &Value,
        name: Symbol,
        args: &[Value],
    ) -> Outcome {
        if let Some(result) = receiver.as_plugin().and_then(|plugin| self.call_plugin(plugin, name, args)) {
            return result;
        }
        match builtins::method(receiver.owner(), name, args.len()) {
            Some(builtin) => self.call_builtin(builtin, receiver, args),
            None => self.call_field(class, receiver, name, args),
        }
    }

    fn call_field(
        &mut self,
        class: Option<ClassId>,
        receiver: &Value,
        name: Symbol,
        args: &[Value],
    ) -> Outcome {
        if receiver.is_null() {
            let message = format!("cannot call `{}` on null", self.symbol_text(name));
            return Err(self.raise(ErrorKind::TypeError, message));
        }
        match self.stored_field(receiver, name)? {
            Some(callee) if callee.as_closure().is_some() => self.call_value(&callee, args),
            _ => Err(self.no_such_method(class, receiver, name, args.len())),
        }
    }

    /// `callee(args)`
    #[inline]
    pub fn call_value(&mut self, callee: &Value, args: &[Value]) -> Outcome {
        let Some(closure) = callee.as_closure() else {
            let found = self.describe_type(callee);
            return Err(self.raise(ErrorKind::TypeError, format_args!("{found} cannot be called")));
        };
        match closure.function() {
            Some((function, parameters)) if args.len() <= parameters as usize => {
                self.call_function(function, callee, args)
            }
            Some((_, parameters)) => {
                Err(self.wrong_count("the closure", 0..=parameters as usize, args.len()))
            }
            None => {
                self.check_stack()?;
                let (receiver, name) = closure.bound_method();
                self.call_method(receiver, name, args)
            }
        }
    }

    /// Raises the error for a call with `given` arguments to something that takes `accepted`.
    #[cold]
    pub fn wrong_count(&mut self, callee: &str, accepted: RangeInclusive<usize>, given: usize) -> Failure {
        let (fewest, most) = accepted.into_inner();
        let count = match fewest {
            _ if fewest == most => most.to_string(),
            0 => format!("at most {most}"),
            _ => format!("{fewest} to {most}"),
        };
        let noun = if most == 1 { "argument" } else { "arguments" };
        self.raise(ErrorKind::NameError, format_args!("{callee} takes {count} {noun}, but got {given}"))
    }

    /// Raises the error for a call that the look-up from `class` could not answer.
    #[cold]
    pub fn no_such_method(
        &mut self,
        class: Option<ClassId>,
        receiver: &Value,
        name: Symbol,
        argc: usize,
    ) -> Failure {
        let (owner, method) = (receiver.owner(), self.symbol_text(name));
        let described = class.map(|class| self.class(class));
        let type_name = match described {
            Some(class) => self.symbol_text(class.name).clone(),
            None => self.describe_type(receiver),
        };
        // If there is a method of this name, the number of arguments is the likelier mistake.
        let longest_version = described.and_then(|class| class.methods.get(&name)?.last());
        let accepted = match longest_version {
            Some(version) => Some(0..=version.parameters as usize),
            None => builtins::method_named(owner, name).map(|builtin| builtin.min_args..=builtin.max_args),
        };
        if let Some(accepted) = accepted.filter(|accepted| !accepted.contains(&argc)) {
            return self.wrong_count(&format!("`{type_name}.{method}`"), accepted, argc);
        }
        match Str::new(&format!("{type_name} has no method `{method}`")) {
            Ok(message) => {
                let unknown = Some(UnknownMethod { owner, class, name });
                self.stop(Stop::Error(ErrorBox::new(ErrorKind::NameError, message, unknown)))
            }
            Err(out_of_memory) => out_of_memory,
        }
    }

    /// Advice to print below an uncaught error, such as "did you mean `length`?".
    pub fn hint(&self, error: &ErrorBox) -> Option<String> {
        let UnknownMethod { owner, class, name } = error.unknown_method()?;
        let wanted = self.symbol_text(name).text().to_lowercase();
        let own = class.into_iter().flat_map(|class| self.class(class).methods.keys().copied());
        let built_in = (0..builtins::symbol_names().len() as u32).map(Symbol);
        let (distance, closest) = own
            .chain(built_in.filter(|&candidate| builtins::method_named(owner, candidate).is_some()))
            .filter(|&candidate| candidate != name)
            .map(|candidate| self.symbol_text(candidate))
            .map(|candidate| (strsim::osa_distance(&wanted, &candidate.text().to_lowercase()), candidate))
            .min()?;
        (distance <= (wanted.len() / 3).max(1)).then(|| format!("did you mean `{closest}`?"))
    }
}
