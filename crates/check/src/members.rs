//! What a member's name finds on a value, by the same look-up as the runtime's.

use hako_abi::Kinds;
use hako_base::{FunctionRef, ItemRef, Text};
use hako_builtins::{self as builtins, Builtin, Owner};
use hako_infer::Alternative;

use crate::declarations::BoxFacts;
use crate::demands::Demand;
use crate::parameters::Callee;
use crate::view::View;
use crate::words::Role;

#[derive(Clone, Copy)]
pub(crate) enum Method<'a> {
    Declared(&'a FunctionRef),
    Builtin(&'static Builtin),
}

/// What a method call finds.
#[derive(Clone, Copy)]
pub(crate) enum Answer<'a> {
    Found(Method<'a>),
    /// This has the name, and does not take that many arguments.
    WrongCount(Method<'a>),
    Missing,
    /// Perhaps a closure in a field, or a method that an error hides.
    Unknown,
}

impl<'a> Method<'a> {
    pub(crate) fn answer(self, arguments: usize) -> Answer<'a> {
        let fits = match self {
            Method::Declared(function) => arguments <= function.key.arity as usize,
            Method::Builtin(builtin) => builtin.accepts(arguments),
        };
        if fits { Answer::Found(self) } else { Answer::WrongCount(self) }
    }
}

impl<'a> View<'a> {
    /// `None` if its members are not known for sure.
    pub(crate) fn trusted_box(&self, item: &ItemRef) -> Option<&'a BoxFacts> {
        self.box_facts(item).filter(|facts| !facts.is_doubtful)
    }

    pub(crate) fn answer(&self, receiver: &Alternative, name: &Text, arguments: usize) -> Answer<'a> {
        let builtin = builtins::methods_named(name).find(|builtin| builtin.owner.includes(receiver.owner()));
        let builtin = builtin.map_or(Answer::Missing, |builtin| Method::Builtin(builtin).answer(arguments));
        match receiver {
            Alternative::Instance(item) => {
                self.looks_up(item, name);
                let Some(facts) = self.trusted_box(item) else { return Answer::Unknown };
                match (facts.decl.method(name, arguments), facts.decl.versions(name).last()) {
                    (Some(method), _) => Answer::Found(Method::Declared(method)),
                    _ if matches!(builtin, Answer::Found(_)) => builtin,
                    (None, Some(widest)) if !facts.declares(name) => {
                        Answer::WrongCount(Method::Declared(widest))
                    }
                    _ if facts.declares(name) || self.may_be_assigned(facts, name) => Answer::Unknown,
                    _ => builtin,
                }
            }
            Alternative::Enum(item) if self.record(item).is_some_and(|fields| fields.contains_key(name)) => {
                Answer::Unknown
            }
            Alternative::Map(_) if matches!(builtin, Answer::Missing) && self.may_be_key(name) => {
                Answer::Unknown
            }
            _ => builtin,
        }
    }

    /// Whether any code may put a value in this field of the box's instances.
    pub(crate) fn may_be_assigned(&self, facts: &BoxFacts, name: &Text) -> bool {
        facts.assigned.contains(name)
            || self.word(name).has(Role::AssignedFromOutside)
            || (facts.has_parents && self.word(name).has(Role::Field))
    }

    pub(crate) fn may_be_key(&self, name: &Text) -> bool {
        let word = self.word(name);
        word.has(Role::Key) || word.has(Role::AssignedFromOutside)
    }

    /// The names of the methods that such a value has.
    pub(crate) fn method_names(&self, receiver: &Alternative) -> impl Iterator<Item = &'a str> + use<'a> {
        let facts = if let Alternative::Instance(item) = receiver { self.box_facts(item) } else { None };
        let declared = facts.into_iter().flat_map(|facts| &facts.decl.methods);
        let owner = receiver.owner();
        let built_in = builtins::all().filter(move |builtin| builtin.owner.includes(owner));
        declared
            .map(|method| method.key.name.as_str())
            .chain(built_in.flat_map(|builtin| builtin.names).copied())
    }

    /// Whether such a value is sure not to meet the demand.
    pub(crate) fn fails(&self, value: &Alternative, demand: &Demand) -> bool {
        match demand {
            Demand::Method(name, arguments) => {
                matches!(self.answer(value, name, *arguments), Answer::Missing)
            }
            Demand::Field(name) => !may_have_fields(value) && !builtins::has_method(value.owner(), name),
            &Demand::Operand(kinds, _) => !value.kinds().may_be(kinds),
            Demand::Call => value.kinds() != Kinds::CLOSURE,
        }
    }

    /// The function that a call runs. A method that a child may override counts as unknown.
    pub(crate) fn resolve<'c>(&self, callee: &'c Callee) -> Option<&'c FunctionRef>
    where
        'a: 'c,
    {
        match callee {
            Callee::Function(function) => Some(function),
            Callee::Constructor(item, arguments) => self.trusted_box(item)?.decl.constructor(*arguments),
            Callee::Method(item, name, arguments) => {
                let may_be_overridden = self.word(&item.name).has(Role::Parent) && name != "birth";
                self.looks_up(item, name);
                self.trusted_box(item).filter(|_| !may_be_overridden)?.decl.method(name, *arguments)
            }
        }
    }
}

/// On any other value a field is null, and cannot be assigned.
pub(crate) fn may_have_fields(value: &Alternative) -> bool {
    matches!(value.owner(), Owner::Instance | Owner::Map | Owner::Error | Owner::Enum)
}
