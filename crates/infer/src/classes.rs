//! The boxes that inference has met.

use std::sync::Arc;

use hako_abi::layout;
use hako_base::{BoxDecl, IdVec, ItemRef, Property, PropertyKind, Text, define_id};
use rustc_hash::FxHashMap;

use crate::copies::Combinations;

define_id!(ClassId, "class");

#[derive(Default)]
pub(crate) struct Classes {
    pub(crate) ids: FxHashMap<ItemRef, ClassId>,
    /// `None` for a box that an edit has taken out of the program. Places may still name its instances, but
    /// no run can make one.
    pub(crate) declarations: IdVec<ClassId, Option<Arc<Class>>>,
    pub(crate) items: IdVec<ClassId, ItemRef>,
    /// The kinds of argument that `new` has met.
    pub(crate) combinations: FxHashMap<ClassId, Combinations>,
}

/// A box's declaration, with its fields indexed.
#[derive(Default)]
pub(crate) struct Class {
    pub(crate) decl: Arc<BoxDecl>,
    slots: FxHashMap<Text, u32>,
}

impl Class {
    pub(crate) fn new(decl: Arc<BoxDecl>) -> Arc<Class> {
        let slots = decl.fields.iter().map(|field| field.name.clone()).zip(0..).collect();
        Arc::new(Class { decl, slots })
    }

    pub(crate) fn slot(&self, name: &str) -> Option<u32> {
        self.slots.get(name).copied()
    }

    /// With its position among the properties.
    pub(crate) fn property(&self, name: &str) -> Option<(usize, &Property)> {
        self.decl.properties.iter().enumerate().find(|(_, property)| property.name == name)
    }

    /// How many slots the fields and the first `properties` properties take.
    pub(crate) fn slots_before(&self, properties: usize) -> u32 {
        let earlier = self.decl.properties[..properties].iter();
        let remembered = earlier.filter(|property| property.kind != PropertyKind::Computed).count();
        (self.decl.fields.len() + layout::SLOTS_PER_ONCE * remembered) as u32
    }

    /// Those of its fields, properties and methods. A name may come more than once.
    pub(crate) fn names(&self) -> impl Iterator<Item = &Text> {
        self.decl.member_names().chain(self.decl.methods.iter().map(|method| &method.key.name))
    }
}
