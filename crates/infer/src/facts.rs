//! What inference has found out about one routine.
//!
//! Facts name declarations symbolically and refer to nothing in the analysis. They therefore compare equal
//! after an edit that did not affect them, and the routine need not be optimised again.

use std::ops::{BitOr, BitOrAssign};

use hako_abi::Kinds;
use hako_base::{IdVec, ItemRef, RoutineRef, Text};
use hako_builtins::Owner;
use hako_mir::Value;

/// All that a caller depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Summary {
    /// The receiver or closure, and then each parameter. A receiver that is never read counts as null.
    pub inputs: Vec<Kinds>,
    pub result: Kinds,
    pub effects: Effects,
    pub inlining: Inlining,
}

/// Coarse, so that most edits of a function leave its summary as it was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Inlining {
    /// No larger than a call.
    Tiny,
    Small,
    /// Worth it only inside a loop.
    Medium,
    #[default]
    Never,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RoutineFacts {
    pub values: IdVec<Value, Kinds>,
    /// One for each instruction.
    pub insts: Vec<InstFacts>,
    /// Whether a weak reference could see when an object is freed.
    pub has_exact_lifetimes: bool,
}

impl RoutineFacts {
    /// For the call or field access at this index of the routine's instructions: among how many boxes or
    /// closures it has to choose, or `None` if some are left to the runtime's look-up.
    pub fn known_targets(&self, inst: usize) -> Option<usize> {
        let facts = &self.insts[inst];
        let is_looked_up = facts.cases.iter().any(|case| matches!(case, Case::Undeclared(_)));
        (facts.is_exhaustive && !is_looked_up).then_some(facts.cases.len())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct InstFacts {
    /// Of the instruction and all that it calls.
    pub effects: Effects,
    /// What the field, element, cell or global that it touches may hold.
    pub stored: Kinds,
    /// For a call or field: what it comes to for each box or closure that gets here.
    pub cases: Vec<Case>,
    /// Whether every instance or closure that gets here is one of `cases`, and has not been finalised.
    pub is_exhaustive: bool,
    /// For `Box.method()`: whether the box has anything by that name to call.
    pub is_answered: bool,
    /// The only kind of library box that the receiver can be.
    pub library: Option<Owner>,
    /// For an array's `map`, `filter` or `forEach`: the only routine that it can call, which takes the element.
    pub callback: Option<RoutineRef>,
    pub construction: Option<Box<Construction>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Case {
    Slot {
        class: ItemRef,
        slot: u32,
    },
    /// A `once` or `birth_once` property, by the first of its hidden slots.
    Once {
        class: ItemRef,
        state: u32,
    },
    /// The box has nothing by that name: the field is a dynamic one, or the method a built-in.
    Undeclared(ItemRef),
    /// A method or a computed property.
    Method {
        class: ItemRef,
        routine: RoutineRef,
    },
    Closure(RoutineRef),
}

impl Case {
    /// Orders cases by names alone.
    pub(crate) fn sort_key(&self) -> impl Ord {
        match self {
            Case::Slot { class, .. }
            | Case::Once { class, .. }
            | Case::Undeclared(class)
            | Case::Method { class, .. } => (&class.name, &class.file, None),
            Case::Closure(RoutineRef { function, routine }) => {
                let key = &function.key;
                (
                    &key.name,
                    &function.file,
                    Some((&key.owner, key.arity, key.kind as u8, key.duplicate, *routine)),
                )
            }
        }
    }
}

/// What one `new` does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Construction {
    pub slots: u32,
    /// What a store into each field is known by.
    pub fields: Vec<Effects>,
    pub steps: Vec<ConstructionStep>,
    pub constructor: Option<RoutineRef>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstructionStep {
    Call(RoutineRef),
    Read(Text),
}

/// The places that some code may overwrite. Fields go by a hash of their name, so two may share a bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Effects(u128);

impl Effects {
    pub const NONE: Effects = Effects(0);
    pub const ALL: Effects = Effects(u128::MAX);
    pub const ELEMENTS: Effects = Effects(1);
    pub const CELLS: Effects = Effects(2);
    pub const GLOBALS: Effects = Effects(4);
    pub const ONCE: Effects = Effects(8);

    pub fn field(name: &str) -> Effects {
        use std::hash::BuildHasher;
        Effects(16 << (rustc_hash::FxBuildHasher.hash_one(name) % 124))
    }

    pub fn touches(self, other: Effects) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

impl BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Effects) {
        self.0 |= other.0;
    }
}
