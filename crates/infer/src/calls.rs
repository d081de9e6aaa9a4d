//! Calls of methods and closures, by the same look-up as the runtime's.

use hako_abi::Kinds;
use hako_base::{ItemRef, Text};
use hako_builtins::{ArrayId, EntryId, Owner, ValueId, builtin_method, method_id};
use smallvec::SmallVec;

use crate::classes::Class;
use crate::facts::{Case, Effects, Finalising};
use crate::operations::{Instance, Operation};
use crate::places::Place;
use crate::solver::Solver;
use crate::tasks::Job;
use crate::types::{Object, ObjectId, Type};

/// On an instance, this call finalises even if the box has a method of that name.
fn is_fini(name: &str, arguments: usize) -> bool {
    method_id(Owner::Instance, name, arguments) == Some(EntryId::Value(ValueId::Fini))
}

fn method_operation(name: &Text, arguments: usize) -> Operation {
    if is_fini(name, arguments) {
        Operation::Finalise
    } else {
        Operation::Method { name: name.clone(), arguments }
    }
}

impl Class {
    /// For an instance of `item`, whose look-up starts at this box.
    pub(crate) fn declared_method_case(&self, item: ItemRef, name: &str, arguments: usize) -> Option<Case> {
        Some(Case::Method { class: item, routine: self.decl.method(name, arguments)?.clone().into() })
    }

    pub(crate) fn method_call_case(&self, item: ItemRef, name: &str, arguments: usize) -> Option<Case> {
        self.declared_method_case(item.clone(), name, arguments).or_else(|| {
            match builtin_method(Owner::Instance, name, arguments) {
                Some(_) => Some(Case::Undeclared(item)),
                None => Some(Case::Slot { class: item, slot: self.slot(name)? }),
            }
        })
    }
}

impl Solver<'_> {
    /// The value apart from its instances, split by whose built-in methods it has.
    pub(crate) fn owners(&mut self, of: Type) -> SmallVec<[(Owner, Type); 2]> {
        let mut owners = SmallVec::new();
        for object in self.types.objects(of, Kinds::LIBRARY) {
            match *self.types.get(object) {
                Object::Library(owner) => owners.push((owner, self.types.alone(object))),
                Object::Success(_) => owners.push((Owner::Result, self.types.alone(object))),
                _ => {}
            }
        }
        for tag in (of.kinds - Kinds::INSTANCE).tags() {
            if let Some(owner) = tag.owner() {
                owners.push((owner, self.types.filter(of, Kinds::of(tag))));
            }
        }
        owners
    }

    /// A method call that is the instruction itself, and not one that a built-in makes.
    pub(crate) fn direct_method_call(&mut self, receiver: Type, name: &Text, arguments: &[Type]) -> Type {
        if self.wants_details {
            self.record_cases(&method_operation(name, arguments.len()), receiver);
            self.record_stored_closures(receiver, name, arguments.len());
            self.record_callback(name, arguments);
            self.record_library(receiver);
            if is_fini(name, arguments.len()) {
                self.facts.finalising = self.simple_finalising(receiver);
            }
        }
        self.method_call(receiver, name, arguments)
    }

    pub(crate) fn record_library(&mut self, subject: Type) {
        if let Some(&Object::Library(owner)) = self.types.only_object(subject, Kinds::LIBRARY)
            // A plugin may have a method of any name.
            && owner != Owner::Plugin
        {
            self.facts.library = Some(owner);
        }
    }

    fn record_callback(&mut self, name: &str, arguments: &[Type]) {
        let passed = match method_id(Owner::Array, name, arguments.len()) {
            Some(EntryId::Array(ArrayId::Map | ArrayId::Filter | ArrayId::ForEach)) => 1,
            Some(EntryId::Array(ArrayId::Find | ArrayId::FindIndex | ArrayId::Any | ArrayId::All)) => 1,
            Some(EntryId::Array(ArrayId::Reduce)) => 2,
            _ => return,
        };
        if let &[callback, ..] = arguments
            && let Some(&Object::Closure(routine)) = self.types.only_object(callback, Kinds::CLOSURE)
            && self.tasks[routine].code().is_some_and(|code| code.parameters >= passed)
        {
            self.facts.callback = self.tasks[routine].name().cloned();
        }
    }

    pub(crate) fn static_call(&mut self, item: &ItemRef, name: &Text, arguments: &[Type]) -> Type {
        let (class, instance) = self.shared_instance(item);
        self.facts.is_answered = class.decl.answers(name, arguments.len())
            || builtin_method(Owner::Instance, name, arguments.len()).is_some();
        if self.facts.is_answered {
            self.direct_method_call(instance, name, arguments)
        } else {
            self.unseen()
        }
    }

    pub(crate) fn parent_call(
        &mut self,
        parent: &ItemRef,
        receiver: Type,
        name: &Text,
        arguments: &[Type],
    ) -> Type {
        let (parent, _) = self.class_named(parent);
        let operation = Operation::ParentMethod { parent, name: name.clone(), arguments: arguments.len() };
        self.record_cases(&operation, receiver);
        self.apply(&operation, receiver, arguments)
    }

    pub(crate) fn method_call(&mut self, receiver: Type, name: &Text, arguments: &[Type]) -> Type {
        let mut all = if receiver.is_open { self.call_by_name(name, arguments) } else { Type::NEVER };
        let receiver = receiver.known_part();
        if receiver.kinds.may_be(Kinds::INSTANCE) {
            let result = self.apply(&method_operation(name, arguments.len()), receiver, arguments);
            all = self.join(all, result);
        }
        for (owner, part) in self.owners(receiver) {
            if owner == Owner::Plugin {
                let reply = self.plugin_call(arguments);
                all = self.join(all, reply);
            }
            let result = match builtin_method(owner, name, arguments.len()) {
                Some(builtin) => self.builtin(builtin, part, arguments),
                // A map may hold a closure under the name.
                None if owner == Owner::Map => {
                    let callee = self.values_under(part, Some(name));
                    self.closure_call(callee, arguments)
                }
                // So may a record, in a field.
                None if owner == Owner::Enum => {
                    let callee = self.apply(&Operation::RecordField(name.clone()), part, &[]);
                    self.closure_call(callee, arguments)
                }
                None => Type::NEVER,
            };
            all = self.join(all, result);
        }
        all
    }

    /// The look-up starts at `look_in`, which is the instance's box or an ancestor.
    pub(crate) fn instance_call(
        &mut self,
        instance: &Instance,
        look_in: &Class,
        name: &Text,
        arguments: &[Type],
    ) -> Type {
        let receiver = self.types.alone(instance.object);
        let mut declared = Type::NEVER;
        if let Some(method) = look_in.decl.method(name, arguments.len()) {
            declared = self.call_function(method, receiver, arguments);
            // A finalised instance has lost its own methods, and has only those that every instance has.
            if !self.may_be_finalised(instance.object) {
                return declared;
            }
        }
        let builtin = builtin_method(Owner::Instance, name, arguments.len());
        let other = match builtin.filter(|_| !is_fini(name, arguments.len())) {
            Some(builtin) => self.builtin(builtin, receiver, arguments),
            None => {
                let callee = self.stored_field(instance, name);
                self.closure_call(callee, arguments)
            }
        };
        self.join(declared, other)
    }

    pub(crate) fn closure_call(&mut self, callee: Type, arguments: &[Type]) -> Type {
        let result = self.apply(&Operation::Call { arguments: arguments.len() }, callee, arguments);
        self.join(result, self.unseen())
    }

    pub(crate) fn call_closure(&mut self, closure: ObjectId, arguments: &[Type]) -> Type {
        let Object::Closure(routine) = *self.types.get(closure) else {
            // A bound method may lead to itself, as `f.call` does. A task of its own ends that recursion.
            let task = self.shared_task(Job::BoundCall(closure, arguments.len()));
            return self.call(task, Type::NEVER, arguments);
        };
        self.read(Place::Signature(routine));
        if self.tasks[routine].code().is_none_or(|code| arguments.len() > code.parameters) {
            return Type::NEVER;
        }
        self.call(routine, self.types.alone(closure), arguments)
    }

    /// The step of [`Job::BoundCall`].
    pub(crate) fn bound_call_now(&mut self, closure: ObjectId, arguments: usize) {
        let Object::BoundMethod(name) = self.types.get(closure).clone() else {
            unreachable!("a closure without a routine is a bound method")
        };
        let (receiver, arguments) = (self.read(Place::BoundReceiver(closure)), self.arguments(arguments));
        let result = self.method_call(receiver, &name, &arguments);
        self.write(Place::Result(self.task), result);
    }

    pub(crate) fn finalise(&mut self, instance: ObjectId) -> Type {
        let task = self.shared_task(Job::Finalise(instance));
        self.callees.push(task);
        Type::NULL
    }

    fn simple_finalising(&mut self, receiver: Type) -> Option<Finalising> {
        let [object] = self.types.objects(receiver, Kinds::INSTANCE)[..] else { return None };
        self.types.get(object).class()?;
        let Instance { class, .. } = self.instance_of(object)?;
        let mut declared = class.decl.fields.iter().filter(|field| field.is_declared);
        let goes_on = declared.any(|field| {
            self.held_in(&Place::Field(object, field.name.clone())).kinds.may_be(Kinds::INSTANCE)
        });
        (!goes_on).then(|| Finalising { method: class.decl.method("fini", 0).cloned() })
    }

    /// The step of [`Job::Finalise`]: calls the box's own `fini`, and goes on into its declared fields.
    pub(crate) fn finalise_now(&mut self, object: ObjectId) {
        self.overwrites(Effects::ALL);
        self.write(Place::Finalised(object), Type::BOOL);
        let Some(Instance { class, .. }) = self.instance_of(object) else { return };
        if let Some(method) = class.decl.method("fini", 0) {
            self.call_function(method, self.types.alone(object), &[]);
        }
        for field in class.decl.fields.iter().filter(|field| field.is_declared) {
            let held = self.read(Place::Field(object, field.name.clone()));
            self.apply(&Operation::Finalise, held, &[]);
        }
    }
}
