//! Calls of methods and closures, by the same look-up as the runtime's.

use hako_abi::Kinds;
use hako_base::{ItemRef, Text};
use hako_builtins::{ArrayId, EntryId, Owner, ValueId, builtin_method, method_id};

use super::types::{Object, ObjectId, Type};
use super::{ClassIndex, Inference, Place};
use crate::facts::{Case, Effects};

fn is_fini(name: &str, arguments: &[Type]) -> bool {
    method_id(Owner::Instance, name, arguments.len()) == Some(EntryId::Value(ValueId::Fini))
}

impl Inference<'_> {
    /// The instances that a value may be, each with its box.
    pub(super) fn instances(&self, of: Type) -> Vec<(ObjectId, ClassIndex)> {
        let class_of = |id| {
            if let Object::Instance { class, .. } = *self.types.get(id) { Some((id, class)) } else { None }
        };
        self.types.objects(of, Kinds::INSTANCE).into_iter().filter_map(class_of).collect()
    }

    /// The value apart from its instances, split by whose built-in methods it has.
    pub(super) fn owners(&mut self, of: Type) -> Vec<(Owner, Type)> {
        let libraries =
            self.types.objects(of, Kinds::LIBRARY).into_iter().filter_map(|id| match *self.types.get(id) {
                Object::Library(owner) => Some((owner, self.types.alone(id))),
                _ => None,
            });
        let mut owners: Vec<_> = libraries.collect();
        for tag in (of.kinds - Kinds::INSTANCE).tags() {
            owners.extend(tag.owner().map(|owner| (owner, self.types.filter(of, Kinds::of(tag)))));
        }
        owners
    }

    /// Records how native code can treat each instance that gets to the current instruction.
    pub(super) fn record_cases(&mut self, receiver: Type, case: impl Fn(&Self, ClassIndex) -> Option<Case>) {
        let instances = self.instances(receiver);
        let finalised = if instances.is_empty() { Type::NEVER } else { self.read(Place::Finalised) };
        self.inst.facts.is_exhaustive = true;
        for (object, class) in instances {
            let case = case(self, class);
            let facts = &mut self.inst.facts;
            facts.is_exhaustive &= case.is_some() && !self.types.contains(finalised, object);
            facts.cases.extend(case.filter(|case| !facts.cases.contains(case)));
        }
    }

    fn method_case(
        &self,
        class: ClassIndex,
        look_in: ClassIndex,
        name: &str,
        arguments: &[Type],
    ) -> Option<Case> {
        let method = self.classes[look_in].decl.method(name, arguments.len())?;
        Some(Case::Method { class: self.classes[class].item.clone(), routine: method.clone().into() })
    }

    /// A method call that is the instruction itself.
    pub(super) fn direct_method_call(&mut self, receiver: Type, name: &Text, arguments: &[Type]) -> Type {
        let builtin = builtin_method(Owner::Instance, name, arguments.len());
        self.record_cases(receiver, |this, class| {
            let undeclared = || builtin.map(|_| Case::Undeclared(this.classes[class].item.clone()));
            let case = this.method_case(class, class, name, arguments).or_else(undeclared);
            case.filter(|_| !is_fini(name, arguments))
        });
        if let &[callback] = arguments
            && let Some(EntryId::Array(ArrayId::Map | ArrayId::Filter | ArrayId::ForEach)) =
                method_id(Owner::Array, name, 1)
            && let [only] = self.types.objects(callback, Kinds::CLOSURE)[..]
            && let Object::Closure(routine) = *self.types.get(only)
            && self.parameter_count(routine) > 0
        {
            self.inst.facts.callback = Some(self.code(routine).0.clone());
        }
        if let [only] = self.types.objects(receiver, Kinds::LIBRARY)[..]
            && let Object::Library(owner) = *self.types.get(only)
        {
            self.inst.facts.library = Some(owner);
        }
        self.method_call(receiver, name, arguments)
    }

    pub(super) fn static_call(&mut self, item: &ItemRef, name: &Text, arguments: &[Type]) -> Type {
        let (class, instance) = self.shared_instance(item);
        let answers = self.classes[class].decl.answers(name, arguments.len())
            || builtin_method(Owner::Instance, name, arguments.len()).is_some();
        self.inst.facts.is_answered = answers;
        if answers { self.direct_method_call(instance, name, arguments) } else { Type::NEVER }
    }

    pub(super) fn parent_call(
        &mut self,
        parent: &ItemRef,
        receiver: Type,
        name: &Text,
        arguments: &[Type],
    ) -> Type {
        let parent = self.class(parent);
        self.record_cases(receiver, |this, class| this.method_case(class, parent, name, arguments));
        let results: Vec<_> = self
            .instances(receiver)
            .into_iter()
            .map(|(object, _)| self.instance_call(object, parent, name, arguments))
            .collect();
        self.join_all(results)
    }

    pub(super) fn method_call(&mut self, receiver: Type, name: &Text, arguments: &[Type]) -> Type {
        let mut results = Vec::new();
        for (object, class) in self.instances(receiver) {
            results.push(if is_fini(name, arguments) {
                self.finalise(object)
            } else {
                self.instance_call(object, class, name, arguments)
            });
        }
        for (owner, part) in self.owners(receiver) {
            results.push(match builtin_method(owner, name, arguments.len()) {
                Some(builtin) => self.builtin(builtin, part, arguments),
                None if owner == Owner::Map => {
                    let callee = self.contents(part, Kinds::MAP);
                    self.closure_call(callee, arguments)
                }
                None => Type::NEVER,
            });
        }
        self.join_all(results)
    }

    fn instance_call(
        &mut self,
        object: ObjectId,
        look_in: ClassIndex,
        name: &Text,
        arguments: &[Type],
    ) -> Type {
        let receiver = self.types.alone(object);
        let method = self.classes[look_in].decl.method(name, arguments.len()).cloned();
        let mut result =
            method.as_ref().map_or(Type::NEVER, |method| self.call_function(method, receiver, arguments));
        // A finalised instance has lost its own methods, and has only those that every instance has.
        let finalised = self.read(Place::Finalised);
        if method.is_none() || self.types.contains(finalised, object) {
            let other = match builtin_method(Owner::Instance, name, arguments.len())
                .filter(|_| !is_fini(name, arguments))
            {
                Some(builtin) => self.builtin(builtin, receiver, arguments),
                None => {
                    let callee = self.stored_field(object, name);
                    self.closure_call(callee, arguments)
                }
            };
            result = self.join(result, other);
        }
        result
    }

    /// A closure call that is the instruction itself.
    pub(super) fn direct_closure_call(&mut self, callee: Type, arguments: &[Type]) -> Type {
        let closures = self.types.objects(callee, Kinds::CLOSURE);
        let cases = closures.iter().filter_map(|&closure| match *self.types.get(closure) {
            Object::Closure(routine) if arguments.len() <= self.parameter_count(routine) => {
                Some(Case::Closure(self.code(routine).0.clone()))
            }
            _ => None,
        });
        self.inst.facts.cases = cases.collect();
        self.inst.facts.is_exhaustive = self.inst.facts.cases.len() == closures.len();
        self.closure_call(callee, arguments)
    }

    pub(super) fn closure_call(&mut self, callee: Type, arguments: &[Type]) -> Type {
        let mut results = Vec::new();
        for closure in self.types.objects(callee, Kinds::CLOSURE) {
            match self.types.get(closure).clone() {
                Object::Closure(routine) if arguments.len() <= self.parameter_count(routine) => {
                    results.push(self.call(routine, self.types.alone(closure), arguments));
                }
                Object::BoundMethod(name) => results.push(self.bound_call(closure, &name, arguments)),
                _ => {}
            }
        }
        self.join_all(results)
    }

    /// A bound method may lead to itself, as `f.call` does. Its arguments and result go through places,
    /// so that the inner call can stop short and still count.
    fn bound_call(&mut self, closure: ObjectId, name: &Text, arguments: &[Type]) -> Type {
        let place = |index: usize| Place::BoundCall(closure, arguments.len(), index);
        arguments.iter().enumerate().for_each(|(index, &argument)| self.write(place(index), argument));
        let key = (closure, arguments.len());
        if !self.active_bound_methods.contains(&key) {
            self.active_bound_methods.push(key);
            let all_arguments: Vec<_> = (0..arguments.len()).map(|index| self.read(place(index))).collect();
            let receiver = self.read(Place::Contents(closure));
            let result = self.method_call(receiver, name, &all_arguments);
            self.write(place(arguments.len()), result);
            self.active_bound_methods.pop();
        }
        self.read(place(arguments.len()))
    }

    /// `fini()`: calls the box's own, and goes on into the instances in its fields.
    pub(super) fn finalise(&mut self, first: ObjectId) -> Type {
        self.overwrites(Effects::ALL);
        let mut reached = self.types.alone(first);
        let mut pending = self.instances(reached);
        while let Some((object, class)) = pending.pop() {
            let decl = self.classes[class].decl.clone();
            if let Some(method) = decl.method("fini", 0) {
                self.call_function(method, self.types.alone(object), &[]);
            }
            for (_, slot) in decl.fields.iter().zip(0..).filter(|(field, _)| field.is_declared) {
                let held = self.read(Place::Slot(object, slot));
                pending.extend(
                    self.instances(held).into_iter().filter(|&(held, _)| !self.types.contains(reached, held)),
                );
                let held = self.types.filter(held, Kinds::INSTANCE);
                reached = self.join(reached, held);
            }
        }
        self.write(Place::Finalised, reached);
        Type::NULL
    }
}
