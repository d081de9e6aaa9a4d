//! Operations whose meaning depends on which instance, closure or enum value they meet.
//!
//! Each is defined for one object. A value that may be several gives the union, and a widened one leaves the
//! work to [a task that all steps share](crate::many).

use std::sync::Arc;

use hako_abi::Kinds;
use hako_base::{ItemRef, Text};
use hako_builtins::{EntryId, Owner, ValueId, builtin_method, method_id};

use crate::classes::{Class, ClassId};
use crate::facts::{Case, InstFacts};
use crate::places::Place;
use crate::solver::Solver;
use crate::types::{Object, ObjectId, Type};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Method {
        name: Text,
        arguments: usize,
    },
    /// `from Parent.name(…)`
    ParentMethod {
        parent: ClassId,
        name: Text,
        arguments: usize,
    },
    Finalise,
    GetField(Text),
    /// Its one argument is the value.
    SetField(Text),
    /// `getField`, whose name could be any.
    GetAnyField,
    /// `setField`, whose name could be any. Its one argument is the value.
    SetAnyField,
    /// A call of a closure.
    Call {
        arguments: usize,
    },
    Payload(u32),
    /// Reading a field of an enum value. That gives null unless it is a record with such a field.
    RecordField(Text),
}

impl Operation {
    /// The kind of object that it is about.
    pub(crate) fn subject(&self) -> Kinds {
        match self {
            Operation::Call { .. } => Kinds::CLOSURE,
            Operation::Payload(_) | Operation::RecordField(_) => Kinds::ENUM,
            _ => Kinds::INSTANCE,
        }
    }

    pub(crate) fn arguments(&self) -> usize {
        match *self {
            Operation::Method { arguments, .. }
            | Operation::ParentMethod { arguments, .. }
            | Operation::Call { arguments } => arguments,
            Operation::SetField(_) | Operation::SetAnyField => 1,
            Operation::Finalise
            | Operation::GetField(_)
            | Operation::GetAnyField
            | Operation::Payload(_)
            | Operation::RecordField(_) => 0,
        }
    }

    /// The name that it looks up in the instance's own box. All boxes that lack the name behave alike.
    pub(crate) fn looked_up_name(&self) -> Option<&Text> {
        match self {
            Operation::Method { name, .. } | Operation::GetField(name) | Operation::SetField(name) => {
                Some(name)
            }
            _ => None,
        }
    }
}

/// An abstract instance, with its box.
pub(crate) struct Instance {
    pub(crate) object: ObjectId,
    pub(crate) class: Arc<Class>,
}

impl Solver<'_> {
    /// Applies the operation to each object of its kind that `subject` may be.
    pub(crate) fn apply(&mut self, operation: &Operation, subject: Type, arguments: &[Type]) -> Type {
        let mut all = subject.open_part();
        for object in self.types.objects(subject, operation.subject()) {
            let result = match self.types.get(object) {
                Object::Many(_) => self.apply_to_many(operation, arguments),
                _ => self.apply_to(operation, object, arguments),
            };
            all = self.join(all, result);
        }
        all
    }

    /// Here `Many` is not taken apart: it counts as an instance whose box declares nothing.
    pub(crate) fn apply_to(&mut self, operation: &Operation, object: ObjectId, arguments: &[Type]) -> Type {
        match operation {
            Operation::Call { .. } => return self.call_closure(object, arguments),
            Operation::Payload(index) => return self.load(Place::Payload(object, *index)),
            Operation::RecordField(name) if self.is_one_file() => {
                return self.record_field_in_file(object, name);
            }
            Operation::RecordField(name) => {
                let Object::Variant(variant) = self.types.get(object) else { return Type::NULL };
                return variant
                    .field(name)
                    .map_or(Type::NULL, |index| self.load(Place::Payload(object, index)));
            }
            _ => {}
        }
        let Some(instance) = self.instance_of(object) else { return Type::NEVER };
        match operation {
            Operation::Method { name, .. } => self.instance_call(&instance, &instance.class, name, arguments),
            Operation::ParentMethod { parent, name, .. } => match self.class(*parent) {
                Some(parent) => self.instance_call(&instance, &parent, name, arguments),
                None => Type::NEVER,
            },
            Operation::Finalise => self.finalise(object),
            Operation::GetField(name) => self.get_instance_field(&instance, name),
            Operation::SetField(name) => self.set_instance_field(&instance, name, arguments[0]),
            Operation::GetAnyField => self.get_any_instance_field(&instance),
            Operation::SetAnyField => self.set_any_instance_field(&instance, arguments[0]),
            Operation::Call { .. } | Operation::Payload(_) | Operation::RecordField(_) => {
                unreachable!("they are not about instances")
            }
        }
    }

    /// `None` if its box has left the program.
    pub(crate) fn instance_of(&mut self, object: ObjectId) -> Option<Instance> {
        let class = match self.types.get(object).class() {
            Some(class) => self.class(class)?,
            None => Arc::default(),
        };
        Some(Instance { object, class })
    }

    pub(crate) fn may_be_finalised(&mut self, object: ObjectId) -> bool {
        self.read(Place::Finalised(object)) != Type::NEVER
    }

    /// Records how machine code can treat each object that gets to the current instruction.
    pub(crate) fn record_cases(&mut self, operation: &Operation, subject: Type) {
        if !self.wants_details {
            return;
        }
        let (objects, mut has_all_cases) = self.listed(operation, subject);
        let mut may_be_finalised = false;
        let mut cases = Vec::new();
        for object in objects.into_iter().filter(|&object| self.exists(object)).collect::<Vec<_>>() {
            let case = self.case(operation, object);
            has_all_cases &= case.is_some();
            may_be_finalised |= self.may_be_finalised(object);
            cases.extend(case);
        }
        self.facts.set_cases(cases);
        self.facts.is_exhaustive = has_all_cases && !may_be_finalised;
        // All that a finalised instance can do is answer the methods that every value has.
        let finalised_may_succeed = match operation {
            Operation::Method { name, arguments } | Operation::ParentMethod { name, arguments, .. } => {
                builtin_method(Owner::Instance, name, *arguments).is_some()
            }
            _ => false,
        };
        self.facts.others_fail = has_all_cases && !(may_be_finalised && finalised_may_succeed);
    }

    /// Records the cases of reading a field, for the enum values among its subjects.
    pub(crate) fn record_cases_of_records(&mut self, subject: Type, field: &Text) {
        if self.wants_details && subject.kinds.may_be(Kinds::ENUM) {
            let of_instances = std::mem::take(&mut self.facts);
            self.record_cases(&Operation::RecordField(field.clone()), subject);
            let of_records = std::mem::replace(&mut self.facts, of_instances);
            self.facts.of_records = Some(Box::new(of_records));
        }
    }

    /// The objects that machine code is told of, and whether those are all that `subject` may be.
    fn listed(&mut self, operation: &Operation, subject: Type) -> (Vec<ObjectId>, bool) {
        let objects = self.types.objects(subject, operation.subject());
        match objects[..] {
            [only] if matches!(self.types.get(only), Object::Many(_)) => {
                self.members.worth_listing(operation)
            }
            _ => (objects.into_vec(), true),
        }
    }

    /// Records the closures that a method call may find in the fields among its cases or in a map, and those
    /// that `closure.call(…)` has as its receiver.
    pub(crate) fn record_stored_closures(&mut self, receiver: Type, name: &Text, arguments: usize) {
        let mut places = Vec::new();
        if self.facts.cases.iter().any(|case| matches!(case, Case::Slot { .. })) {
            let method = Operation::Method { name: name.clone(), arguments };
            for object in self.listed(&method, receiver).0 {
                if let Some(Case::Slot { .. }) = self.case(&method, object) {
                    places.push(Place::Field(object, name.clone()));
                }
            }
        }
        if builtin_method(Owner::Map, name, arguments).is_none() {
            places.extend(self.places_under(receiver, Some(name)));
        }
        let mut callees: Vec<Type> = places.into_iter().map(|place| self.read(place)).collect();
        let is_call = method_id(Owner::Closure, name, arguments) == Some(EntryId::Value(ValueId::Call));
        if is_call && receiver.kinds.may_be(Kinds::CLOSURE) {
            callees.push(receiver);
        }
        if callees.is_empty() {
            return;
        }
        let of_method = std::mem::take(&mut self.facts);
        let mut of_closure = InstFacts { is_exhaustive: true, others_fail: true, ..InstFacts::default() };
        for callee in callees {
            self.record_cases(&Operation::Call { arguments }, callee);
            of_closure.include(std::mem::take(&mut self.facts));
        }
        self.facts = InstFacts { stored_closure: Some(Box::new(of_closure)), ..of_method };
    }

    /// False for an instance or closure of code that an edit has removed.
    fn exists(&self, object: ObjectId) -> bool {
        match *self.types.get(object) {
            Object::Instance { class, .. } | Object::SharedInstance(class) => {
                self.classes.declarations[class].is_some()
            }
            Object::Closure(routine) => self.tasks[routine].code().is_some(),
            _ => true,
        }
    }

    /// `None` if machine code has to leave this object to the runtime.
    fn case(&mut self, operation: &Operation, object: ObjectId) -> Option<Case> {
        let id = match (self.types.get(object), operation) {
            (&Object::Instance { class, .. } | &Object::SharedInstance(class), _) => class,
            (&Object::Closure(routine), &Operation::Call { arguments }) => {
                let task = &self.tasks[routine];
                return (arguments <= task.code()?.parameters).then_some(Case::Closure(task.name()?.clone()));
            }
            (Object::Variant(variant), Operation::RecordField(name)) => {
                return Some(Case::RecordField { record: variant.clone(), slot: variant.field(name)? });
            }
            _ => return None,
        };
        let (item, class): (ItemRef, _) = (self.classes.items[id].clone(), self.class(id)?);
        match operation {
            Operation::Method { name, arguments } => class.method_call_case(item, name, *arguments),
            Operation::ParentMethod { parent, name, arguments } => {
                self.class(*parent)?.declared_method_case(item, name, *arguments)
            }
            Operation::GetField(name) => class.read_case(item, name),
            Operation::SetField(name) => class.write_case(item, name),
            _ => None,
        }
    }
}
