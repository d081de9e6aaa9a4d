//! What inference has found out about one routine.
//!
//! Facts name declarations symbolically and refer to nothing in the analysis. They therefore compare equal
//! after an edit that did not affect them, and the routine need not be optimised again.

use std::ops::{BitOr, BitOrAssign};

use hako_abi::Kinds;
use hako_base::{FunctionRef, IdVec, ItemRef, RoutineRef, Text, Variant};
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
    /// Worth it only inside a loop, or to do away with a closure.
    Medium,
    #[default]
    Never,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RoutineFacts {
    pub values: IdVec<Value, Kinds>,
    /// One for each instruction.
    pub insts: Vec<InstFacts>,
    /// Whether a weak reference could see when each value is let go of. Empty if it could for none.
    pub(crate) watched: IdVec<Value, bool>,
    /// Whether a run seems to call the routine only once. Code has to be right even if it does not.
    pub runs_once: bool,
    /// The values that can only be one `record`, in order.
    pub records: Vec<(Value, RecordShape)>,
}

/// A `record`, with what each of its fields may hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RecordShape {
    pub record: Variant,
    pub fields: Vec<Kinds>,
}

impl RoutineFacts {
    /// Whether any value [is watched](RoutineFacts::is_watched).
    pub fn has_exact_lifetimes(&self) -> bool {
        !self.watched.is_empty()
    }

    /// Whether the value may be, or may hold, the target of a weak reference. If so, code must let go of it
    /// exactly where the program does.
    pub fn is_watched(&self, value: Value) -> bool {
        self.watched.get(value) == Some(&true)
    }

    /// Whether the method call at this index may find, in a field or a map, a closure that the code cannot call
    /// directly. A bound method is one.
    pub fn calls_unknown_stored_closure(&self, inst: usize) -> bool {
        self.insts[inst].stored_closure.as_ref().is_some_and(|closure| !closure.others_fail)
    }

    /// For the call or field access at this index of the routine's instructions: among how many boxes or
    /// closures it has to choose, or `None` if some are left to the runtime's look-up.
    pub fn known_targets(&self, inst: usize) -> Option<usize> {
        let facts = &self.insts[inst];
        let is_looked_up = facts.cases.iter().any(|case| matches!(case, Case::Undeclared(_)));
        (facts.others_fail && !is_looked_up).then_some(facts.cases.len())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct InstFacts {
    /// Of the instruction and all that it calls.
    pub effects: Effects,
    /// What the field, element, cell or global that it touches may hold.
    pub stored: Kinds,
    /// Whether `stored` is a union over copies of the routine that disagree on it.
    pub differs_by_caller: bool,
    /// For a call or field: what it comes to for each box or closure that gets here.
    pub cases: Vec<Case>,
    /// Whether every instance or closure that gets here is one of `cases`, and has not been finalised.
    pub is_exhaustive: bool,
    /// Whether the instruction raises an error for any instance or closure but the live ones among `cases`.
    pub others_fail: bool,
    /// For `Box.method()`: whether the box has anything by that name to call.
    pub is_answered: bool,
    /// The only kind of library box that the receiver, or the subject of a pattern, can be.
    pub library: Option<Owner>,
    /// For an array's `map`, `filter` or `forEach`: the only routine that it can call, which takes the element.
    pub callback: Option<RoutineRef>,
    pub construction: Option<Box<Construction>>,
    /// For a method call that may find a closure in a field, in a map or as the receiver of `call`: the cases of calling that closure.
    pub stored_closure: Option<Box<InstFacts>>,
    /// For reading a field of what may be an enum value: the cases of the records among those.
    pub of_records: Option<Box<InstFacts>>,
    /// For a load of a global that has been defined by then, and that nothing else assigns.
    pub fixed: Option<Fixed>,
    /// For a read of a shared instance's field: its initialiser, if that has run and nothing else assigns the field.
    pub only_writer: Option<FunctionRef>,
    /// For an access with a constant key that all the maps which get here have in the same place.
    pub entry: Option<FixedEntry>,
    /// For `fini()` on instances of one box, whose declared fields hold no instances.
    pub finalising: Option<Finalising>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Finalising {
    /// The box's own `fini`.
    pub method: Option<FunctionRef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FixedEntry {
    /// Among the entries in a map's own room.
    pub position: u32,
    /// What its value may be.
    pub kinds: Kinds,
}

/// What a global holds from its definition on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fixed {
    /// The result of the instruction with this index, in the top-level code of the global's file.
    Literal(u32),
    Computed,
}

impl InstFacts {
    pub(crate) fn set_cases(&mut self, mut cases: Vec<Case>) {
        // The order in which inference met them would change with edits elsewhere, and so would the code.
        cases.sort_by(|a, b| a.sort_key().cmp(&b.sort_key()));
        cases.dedup();
        self.cases = cases;
    }

    /// Makes these facts hold for another copy of the routine too.
    pub(crate) fn include(&mut self, other: InstFacts) {
        self.effects |= other.effects;
        self.differs_by_caller |= self.stored != other.stored;
        self.stored |= other.stored;
        let cases = [std::mem::take(&mut self.cases), other.cases].concat();
        self.set_cases(cases);
        self.is_exhaustive &= other.is_exhaustive;
        self.others_fail &= other.others_fail;
        self.library.take_if(|library| other.library != Some(*library));
        self.fixed.take_if(|fixed| other.fixed != Some(*fixed));
        let entries = self.entry.zip(other.entry).filter(|(own, other)| own.position == other.position);
        self.entry = entries.map(|(own, other)| FixedEntry { kinds: own.kinds | other.kinds, ..own });
        self.only_writer.take_if(|writer| other.only_writer.as_ref() != Some(writer));
        self.finalising.take_if(|own| other.finalising.as_ref() != Some(own));
        self.callback.take_if(|callback| other.callback.as_ref() != Some(callback));
        for (own, other) in
            [(&mut self.stored_closure, other.stored_closure), (&mut self.of_records, other.of_records)]
        {
            match (own, other) {
                (Some(own), Some(other)) => own.include(*other),
                (own @ None, other) => *own = other,
                (Some(_), None) => {}
            }
        }
    }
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
    RecordField {
        record: Variant,
        slot: u32,
    },
}

impl Case {
    /// Orders cases by names alone.
    pub(crate) fn sort_key(&self) -> impl Ord {
        match self {
            Case::Slot { class, .. }
            | Case::Once { class, .. }
            | Case::Undeclared(class)
            | Case::RecordField { record: Variant { enumeration: class, .. }, .. }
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
    /// The keys and values of maps.
    pub const ENTRIES: Effects = Effects(16);
    /// The value of some [`FixedEntry`]. Only the optimiser tells this from `ENTRIES`.
    pub const ENTRY_VALUES: Effects = Effects(32);
    /// An instance may be finalised, after which it no longer passes for one of its box.
    pub const FINALISES: Effects = Effects(1 << 127);

    pub fn field(name: &str) -> Effects {
        use std::hash::BuildHasher;
        Effects(64 << (rustc_hash::FxBuildHasher.hash_one(name) % 121))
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
