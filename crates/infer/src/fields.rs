//! Fields and properties, by the same look-up as the runtime's.

use hako_abi::Kinds;
use hako_base::{PropertyKind, Text};
use hako_builtins::{Owner, has_method, instance_has_method};

use super::construction::slots_before;
use super::types::{Object, ObjectId, Type};
use super::{Class, ClassIndex, Inference, Place};
use crate::facts::{Case, Effects};

impl Inference<'_> {
    fn class_of(&self, instance: ObjectId) -> ClassIndex {
        self.instances(self.types.alone(instance))[0].1
    }

    fn slot_case(&self, class: ClassIndex, name: &str) -> Option<Case> {
        let class = &self.classes[class];
        Some(Case::Slot { class: class.item.clone(), slot: *class.slots.get(name)? })
    }

    fn property_case(&self, class: ClassIndex, name: &str) -> Option<Case> {
        let Class { item, decl, .. } = &self.classes[class];
        let index = decl.properties.iter().position(|property| property.name == name)?;
        let (class, property) = (item.clone(), &decl.properties[index]);
        Some(match property.kind {
            PropertyKind::Computed => Case::Method { class, routine: property.function.clone().into() },
            PropertyKind::Once | PropertyKind::BirthOnce => {
                Case::Once { class, state: slots_before(decl, index) }
            }
        })
    }

    fn member_case(&self, class: ClassIndex, name: &str) -> Option<Case> {
        self.slot_case(class, name).or_else(|| self.property_case(class, name))
    }

    /// Whether reading the field, where it is absent, gives a bound method.
    fn has_method(&self, class: ClassIndex, name: &str) -> bool {
        instance_has_method(&self.classes[class].decl, name)
    }

    pub(super) fn get_field(&mut self, owner: Type, name: &Text) -> Type {
        self.record_cases(owner, |this, class| {
            let undeclared = || Case::Undeclared(this.classes[class].item.clone());
            this.member_case(class, name).or_else(|| (!this.has_method(class, name)).then(undeclared))
        });
        let mut results = Vec::new();
        for (object, class) in self.instances(owner) {
            let stored = self.stored_field(object, name);
            results.push(stored);
            match self.member_case(class, name) {
                Some(Case::Once { .. }) => self.inst.facts.stored |= stored.kinds,
                None if self.has_method(class, name) => {
                    results.push(self.bind(self.types.alone(object), name))
                }
                _ => {}
            }
        }
        for (kind, part) in self.owners(owner).into_iter().filter(|&(kind, _)| kind != Owner::Null) {
            if kind == Owner::Error && matches!(name.as_str(), "kind" | "message") {
                results.push(Type::STRING);
                continue;
            }
            results.push(self.contents(part, Kinds::MAP).or_null());
            if kind != Owner::Map && has_method(kind, name) {
                results.push(self.bind(part, name));
            }
        }
        self.join_all(results)
    }

    fn bind(&mut self, receiver: Type, name: &Text) -> Type {
        let (object, closure) = self.types.object(Object::BoundMethod(name.clone()));
        self.write(Place::Contents(object), receiver);
        closure
    }

    /// The value of an instance's field or property; null if it has none.
    pub(super) fn stored_field(&mut self, instance: ObjectId, name: &str) -> Type {
        let class = &self.classes[self.class_of(instance)];
        if let Some(&slot) = class.slots.get(name) {
            return self.load(Place::Slot(instance, slot));
        }
        match class.decl.properties.iter().find(|property| property.name == name) {
            Some(property) => self.call_function(&property.function.clone(), self.types.alone(instance), &[]),
            None => self.read(Place::Contents(instance)).or_null(),
        }
    }

    pub(super) fn set_field(&mut self, owner: Type, name: &Text, value: Type) -> Type {
        self.record_cases(owner, |this, class| match this.member_case(class, name) {
            // The runtime checks what goes into a weak field, and refuses to assign a property.
            Some(case @ Case::Slot { slot, .. }) => {
                (!this.classes[class].decl.fields[slot as usize].is_weak).then_some(case)
            }
            Some(_) => None,
            None => Some(Case::Undeclared(this.classes[class].item.clone())),
        });
        for (object, class) in self.instances(owner) {
            match self.classes[class].slots.get(name) {
                Some(&slot) => drop(self.store(Place::Slot(object, slot), value, Effects::field(name))),
                None => self.write(Place::Contents(object), value),
            }
        }
        self.add_contents(owner, Kinds::MAP, value, Effects::NONE)
    }

    /// `getField`, whose name could be any.
    pub(super) fn get_any_field(&mut self, owner: Type) -> Type {
        let mut results = Vec::new();
        for (object, class) in self.instances(owner) {
            let decl = self.classes[class].decl.clone();
            let names = decl
                .fields
                .iter()
                .map(|field| &field.name)
                .chain(decl.properties.iter().map(|property| &property.name));
            results.extend(names.map(|name| self.stored_field(object, name)));
            results.push(self.read(Place::Contents(object)));
        }
        self.join_all(results).or_null()
    }

    /// `setField`, whose name could be any.
    pub(super) fn set_any_field(&mut self, owner: Type, value: Type) -> Type {
        self.overwrites(Effects::ALL);
        for (object, class) in self.instances(owner) {
            (0..self.classes[class].decl.fields.len() as u32)
                .for_each(|slot| self.write(Place::Slot(object, slot), value));
            self.write(Place::Contents(object), value);
        }
        Type::NULL
    }
}
