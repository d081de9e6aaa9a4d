//! Fields and properties, by the same look-up as the runtime's.

use hako_mir::{PropertyKind, Text};
use hako_native::Kinds;
use hako_runtime::builtins::Owner;

use super::types::{Object, ObjectId, Type};
use super::{ClassIndex, Inference, Place};
use crate::facts::{Case, Effects};
use crate::methods::methods_named;

impl Inference<'_> {
    fn class_of(&self, instance: ObjectId) -> ClassIndex {
        self.instances(self.types.alone(instance))[0].1
    }

    fn slot_case(&self, class: ClassIndex, name: &str) -> Option<Case> {
        let class = &self.classes[class];
        Some(Case::Slot { class: class.item.clone(), slot: *class.slots.get(name)? })
    }

    pub(super) fn get_field(&mut self, owner: Type, name: &Text) -> Type {
        self.record_cases(owner, |this, class| {
            this.slot_case(class, name).or_else(|| {
                let class = &this.classes[class];
                let property = class
                    .decl
                    .properties
                    .iter()
                    .find(|it| it.name == *name && it.kind == PropertyKind::Computed)?;
                Some(Case::Method { class: class.item.clone(), routine: property.function.clone().into() })
            })
        });
        let mut results = Vec::new();
        for (object, class) in self.instances(owner) {
            results.push(self.stored_field(object, name));
            let class = &self.classes[class];
            let is_member =
                class.slots.contains_key(name) || class.decl.properties.iter().any(|it| it.name == *name);
            if !is_member
                && (!class.decl.versions(name).is_empty()
                    || methods_named(Owner::Instance, name).next().is_some())
            {
                results.push(self.bind(self.types.alone(object), name));
            }
        }
        for (kind, part) in self.owners(owner).into_iter().filter(|&(kind, _)| kind != Owner::Null) {
            if kind == Owner::Error && matches!(name.as_str(), "kind" | "message") {
                results.push(Type::STRING);
                continue;
            }
            results.push(self.contents(part, Kinds::MAP).or_null());
            if methods_named(kind, name).next().is_some() {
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
        // The runtime checks what goes into a weak field.
        self.record_cases(owner, |this, class| {
            this.slot_case(class, name).filter(|_| {
                !this.classes[class].decl.fields[this.classes[class].slots[name] as usize].is_weak
            })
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
