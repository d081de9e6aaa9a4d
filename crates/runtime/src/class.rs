//! The program's boxes and enum variants, as the loader describes them, and look-ups in them. A *class* is a
//! box at run time, with all that it inherits.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{EnumValue, Instance, Runtime, Symbol, Value};

/// One of the program's functions. Only the engine knows what the number means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct FunctionId(pub u32);

/// Numbered from 0 in the order of definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ClassId(pub u32);

/// Numbered from 0 in the order of definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct VariantId(pub u32);

/// A box, with everything that it inherits.
#[derive(Clone, Debug)]
pub struct ClassSpec {
    pub name: Symbol,
    /// The ancestors and interfaces for which it also passes `is`.
    pub is_also: Vec<Symbol>,
    /// Slot `n` of an instance is entry `n`.
    pub slots: Vec<Slot>,
    /// A property hides a slot of the same name.
    pub properties: Vec<Property>,
    /// Of two with the same name and parameter count, the first is used.
    pub methods: Vec<Method>,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub name: Symbol,
    pub is_weak: bool,
    /// False for a field that code only assigns. Finalising does not cascade into those.
    /// No method may have such a field's name, since the slot would hide it before any assignment.
    pub is_declared: bool,
    /// Such a field belongs to the shared instance, and is among an instance's contents only if it holds a value.
    pub is_static: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Property {
    pub name: Symbol,
    pub kind: PropertyKind,
    pub function: FunctionId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropertyKind {
    Computed,
    Once,
    /// Like `Once`. The code that constructs the instance has to read it.
    BirthOnce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Method {
    pub name: Symbol,
    /// Not counting the receiver.
    pub parameters: u32,
    pub function: FunctionId,
}

#[derive(Clone, Debug)]
pub struct VariantSpec {
    pub enum_name: Symbol,
    /// Empty for a `record`, which is an enum of one variant.
    pub name: Symbol,
    /// The names of its payloads, if they have any.
    pub fields: Vec<Symbol>,
}

/// What a name means as a field of a class.
#[derive(Clone, Copy)]
pub(crate) enum Member {
    Field(u32),
    WeakField(u32),
    Computed(FunctionId),
    /// The slot `state` says whether the property has been computed, and the next slot holds its value or
    /// error.
    Once {
        function: FunctionId,
        state: u32,
    },
}

pub(crate) struct Class {
    pub(crate) name: Symbol,
    pub(crate) is_also: Vec<Symbol>,
    pub(crate) declared_slots: Vec<u32>,
    /// Each field that no property hides, with its slot, in the order of the slots.
    pub(crate) fields: Vec<(Slot, u32)>,
    pub(crate) members: FxHashMap<Symbol, Member>,
    /// The versions of each name, by rising parameter count.
    pub(crate) methods: FxHashMap<Symbol, SmallVec<[Method; 1]>>,
    slot_count: usize,
}

impl Class {
    fn new(spec: ClassSpec) -> Class {
        let mut methods = FxHashMap::<_, SmallVec<_>>::default();
        for method in spec.methods {
            methods.entry(method.name).or_default().push(method);
        }
        for versions in methods.values_mut() {
            versions.sort_by_key(|method: &Method| method.parameters);
        }

        let mut slot_count = spec.slots.len() as u32;

        let mut members = FxHashMap::default();
        for (slot, field) in (0..).zip(&spec.slots) {
            let member = if field.is_weak { Member::WeakField(slot) } else { Member::Field(slot) };
            members.insert(field.name, member);
        }
        for Property { name, kind, function } in spec.properties {
            let member = match kind {
                PropertyKind::Computed => Member::Computed(function),
                PropertyKind::Once | PropertyKind::BirthOnce => {
                    // Its hidden slots follow the fields.
                    let state = slot_count;
                    slot_count += hako_abi::layout::SLOTS_PER_ONCE as u32;
                    Member::Once { function, state }
                }
            };
            members.insert(name, member);
        }

        let declared_slots =
            (0..).zip(&spec.slots).filter(|(_, slot)| slot.is_declared).map(|(index, _)| index).collect();
        let fields = (spec.slots.iter().copied().zip(0..))
            .filter(|(field, _)| matches!(members[&field.name], Member::Field(_) | Member::WeakField(_)))
            .collect();
        let slot_count = slot_count as usize;
        Class { name: spec.name, is_also: spec.is_also, declared_slots, fields, members, methods, slot_count }
    }

    /// One for the class, and one for each of its names.
    pub(crate) fn size(&self) -> usize {
        1 + self.members.len() + self.methods.len()
    }

    /// The arity rule: the version with the fewest parameters that takes `argc` arguments.
    #[inline]
    pub(crate) fn method(&self, name: Symbol, argc: usize) -> Option<Method> {
        self.methods.get(&name)?.iter().find(|method| method.parameters as usize >= argc).copied()
    }
}

impl Runtime {
    /// The slots, with up to two hidden ones for each member, must not exceed [`crate::MAX_SLOTS`].
    pub fn define_class(&mut self, spec: ClassSpec) -> ClassId {
        self.classes.push(Class::new(spec));
        ClassId(self.classes.len() as u32 - 1)
    }

    #[inline]
    pub(crate) fn class(&self, class: ClassId) -> &Class {
        &self.classes[class.0 as usize]
    }

    /// The number of slots in an instance, hidden ones included.
    #[inline]
    pub fn slot_count(&self, class: ClassId) -> usize {
        self.class(class).slot_count
    }

    /// An instance whose fields are null. No initialiser or constructor runs.
    #[inline]
    pub fn new_instance(&self, class: ClassId) -> Instance {
        Instance::new(class, self.slot_count(class))
    }

    /// The slot that `get_field` would simply read on a live instance.
    pub fn readable_slot(&self, class: ClassId, name: Symbol) -> Option<u32> {
        match *self.class(class).members.get(&name)? {
            Member::Field(slot) | Member::WeakField(slot) => Some(slot),
            _ => None,
        }
    }

    /// The slot that `set_field` would simply write on a live instance.
    pub fn writable_slot(&self, class: ClassId, name: Symbol) -> Option<u32> {
        match *self.class(class).members.get(&name)? {
            Member::Field(slot) => Some(slot),
            _ => None,
        }
    }

    /// The method that `call_method` would simply call on a live instance.
    #[inline]
    pub fn find_method(&self, class: ClassId, name: Symbol, argc: usize) -> Option<Method> {
        if name == Symbol::FINI && argc == 0 { None } else { self.class(class).method(name, argc) }
    }

    /// Each variant must be defined once: values are equal only if their ids are.
    pub fn define_variant(&mut self, spec: VariantSpec) -> VariantId {
        self.variants.push(spec);
        VariantId(self.variants.len() as u32 - 1)
    }

    #[inline]
    pub fn variant(&self, variant: VariantId) -> &VariantSpec {
        &self.variants[variant.0 as usize]
    }

    /// If the value is a `record`, the names of its fields and their values, both in the declared order.
    #[inline]
    pub fn record_fields<'v>(&self, value: &'v Value) -> Option<(&[Symbol], &'v [Value])> {
        let value = value.as_enum().filter(|value| self.symbol_text(value.variant_name()).is_empty())?;
        Some((&self.variant(value.variant()).fields, value.payload()))
    }

    /// A variant without payloads has one value in a run. Machine code relies on that to compare it by address.
    #[inline]
    pub fn new_enum(
        &mut self,
        variant: VariantId,
        payload: impl ExactSizeIterator<Item = Value>,
    ) -> EnumValue {
        let name = self.variant(variant).name;
        if payload.len() > 0 {
            return EnumValue::new(variant, name, payload);
        }
        self.plain_variant(variant).get_or_insert_with(|| EnumValue::new(variant, name, payload)).clone()
    }
}
