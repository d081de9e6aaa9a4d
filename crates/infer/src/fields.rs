//! Fields and properties, by the same look-up as the runtime's.

use hako_abi::Kinds;
use hako_base::{ItemRef, PropertyKind, Text};
use hako_builtins::{ERROR_FIELDS, Owner, has_method, instance_has_method};

use crate::classes::Class;
use crate::facts::{Case, Effects};
use crate::operations::{Instance, Operation};
use crate::places::Place;
use crate::solver::Solver;
use crate::types::{Object, Type};

impl Class {
    /// For reading the name from an instance of this box, which is `item`.
    pub(crate) fn read_case(&self, item: ItemRef, name: &str) -> Option<Case> {
        if let Some(slot) = self.slot(name) {
            return Some(Case::Slot { class: item, slot });
        }
        match self.property(name) {
            Some((_, property)) if property.kind == PropertyKind::Computed => {
                Some(Case::Method { class: item, routine: property.function.clone().into() })
            }
            Some((index, _)) => Some(Case::Once { class: item, state: self.slots_before(index) }),
            // Only the runtime binds methods.
            None if instance_has_method(&self.decl, name) => None,
            None => Some(Case::Undeclared(item)),
        }
    }

    /// The runtime checks what goes into a weak field, and refuses to assign a property.
    pub(crate) fn write_case(&self, item: ItemRef, name: &str) -> Option<Case> {
        match self.slot(name) {
            Some(slot) if self.decl.fields[slot as usize].is_weak => None,
            Some(slot) => Some(Case::Slot { class: item, slot }),
            None => self.property(name).is_none().then_some(Case::Undeclared(item)),
        }
    }
}

impl Solver<'_> {
    pub(crate) fn get_field(&mut self, owner: Type, name: &Text) -> Type {
        let mut all = self.apply(&Operation::GetField(name.clone()), owner, &[]);
        self.record_only_writer(owner, name);
        for (kind, part) in self.owners(owner) {
            let result = match kind {
                Owner::Null => continue,
                Owner::Error if ERROR_FIELDS.contains(&name.as_str()) => Type::STRING,
                Owner::Enum => {
                    let field = self.apply(&Operation::RecordField(name.clone()), part, &[]);
                    let method = if has_method(kind, name) { self.bind(part, name) } else { Type::NEVER };
                    self.join(field, method)
                }
                Owner::Map => self.look_up(part, name),
                _ if has_method(kind, name) => self.bind(part, name).or_null(),
                _ => Type::NULL,
            };
            all = self.join(all, result);
        }
        all
    }

    pub(crate) fn get_instance_field(&mut self, instance: &Instance, name: &Text) -> Type {
        let (class, stored) = (&instance.class, self.stored_field(instance, name));
        if class.slot(name).is_some() {
            return stored;
        }
        match class.property(name) {
            Some((_, property)) if property.kind == PropertyKind::Computed => {}
            // Machine code loads the value of a `once` property from its hidden slot.
            Some(_) => self.facts.stored |= stored.kinds,
            // Where such a field is absent, reading it gives the method.
            None if instance_has_method(&class.decl, name) => {
                let bound = self.bind(self.types.alone(instance.object), name);
                return self.join(stored, bound);
            }
            None => {}
        }
        stored
    }

    fn bind(&mut self, receiver: Type, name: &Text) -> Type {
        let (object, closure) = self.types.object(Object::BoundMethod(name.clone()));
        self.write(Place::BoundReceiver(object), receiver);
        closure
    }

    /// The value of an instance's field or property; null if it has none.
    pub(crate) fn stored_field(&mut self, instance: &Instance, name: &Text) -> Type {
        let Instance { object, class } = instance;
        if self.is_one_file() && class.property(name).is_none() {
            return self.field_in_file(instance, name);
        }
        if class.slot(name).is_some() {
            let assigned = self.load(Place::Field(*object, name.clone()));
            if self.may_precede_initialisers(instance) {
                self.facts.stored |= Kinds::NULL;
                return assigned.or_null();
            }
            return assigned;
        }
        match class.property(name) {
            Some((_, property)) => self.call_function(&property.function, self.types.alone(*object), &[]),
            None => self.read(Place::Contents(*object)).or_null(),
        }
    }

    pub(crate) fn set_field(&mut self, owner: Type, name: &Text, value: Type) -> Type {
        let operation = Operation::SetField(name.clone());
        self.record_cases(&operation, owner);
        self.apply(&operation, owner, &[value]);
        self.store_under(owner, Some(name), value);
        Type::NULL
    }

    pub(crate) fn set_instance_field(&mut self, instance: &Instance, name: &Text, value: Type) -> Type {
        if instance.class.slot(name).is_none() && !self.is_one_file() {
            // Such fields are the entries of a map.
            self.overwrites(Effects::ENTRIES);
            self.write(Place::Contents(instance.object), value);
            return Type::NULL;
        }
        self.write(Place::Field(instance.object, name.clone()), value);
        self.note_field_assignment(instance, name);
        self.overwrites(Effects::field(name));
        // Machine code has to know what it replaces.
        self.stored_field(instance, name);
        Type::NULL
    }

    pub(crate) fn get_any_instance_field(&mut self, instance: &Instance) -> Type {
        let undeclared = self.read(Place::Contents(instance.object));
        let mut all = self.join(undeclared, self.unseen());
        for name in instance.class.decl.member_names() {
            let stored = self.stored_field(instance, name);
            all = self.join(all, stored);
        }
        all
    }

    pub(crate) fn set_any_instance_field(&mut self, instance: &Instance, value: Type) -> Type {
        self.overwrites(Effects::ALL);
        for field in &instance.class.decl.fields {
            self.write(Place::Field(instance.object, field.name.clone()), value);
            self.note_field_assignment(instance, &field.name);
        }
        self.write(Place::Contents(instance.object), value);
        Type::NULL
    }
}
