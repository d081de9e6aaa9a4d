//! Instances, closures, cells and enum values: making them, and their slots.

use hako_mir::{ItemRef, Text};
use hako_native::{Helper, Kinds, Link};
use hako_runtime::Tag;
use hako_runtime::builtins::{self, Owner};

use super::split::{Need, Split};
use super::{Builder, Origin};
use crate::facts::{ConstructionStep, Effects, InstFacts};
use crate::graph::{Constant, Inst, Operation, Use};

/// Of a new instance, this many fields are remembered to be null.
const MOST_FRESH_FIELDS: usize = 12;

impl Builder<'_> {
    pub(super) fn record(&mut self, tag: Tag, id: Constant, detail: Constant, slots: &[Use]) -> Use {
        let record = self.emit(
            Operation::Record { tag, id: id.clone(), detail },
            slots,
            Kinds::of(tag),
            Effects::NONE,
        );
        if let Constant::Link(link) = id {
            self.origins.insert(record.node, Origin::Record(link));
        }
        record
    }

    pub(super) fn shared(&mut self, item: &ItemRef) -> Use {
        let instance = self.link(Link::Shared(item.clone()));
        self.origins.insert(instance.node, Origin::Record(Link::Class(item.clone())));
        instance
    }

    pub(super) fn construct(&mut self, item: &ItemRef, args: &[Use], facts: &InstFacts) -> Use {
        let construction = facts.construction.as_ref().expect("inference describes every `new`");
        if construction.constructor.is_none() && !args.is_empty() {
            let words = [self.link(Link::Box(item.clone())), self.int(args.len() as i64)];
            return self.fail(Helper::NoConstructor, &words);
        }
        let null = self.null();
        let class = Constant::Link(Link::Class(item.clone()));
        let instance =
            self.record(Tag::Instance, class, Constant::Int(0), &vec![null; construction.slots as usize]);
        for (&changed_by, slot) in construction.fields.iter().zip(0..).take(MOST_FRESH_FIELDS) {
            self.remember(Operation::LoadSlot { slot, changed_by }, &[instance], null, changed_by);
        }
        for step in &construction.steps {
            match step {
                ConstructionStep::Call(routine) => self.call(routine, instance, &[], true),
                ConstructionStep::Read(name) => {
                    let name = self.symbol(name);
                    self.emit_fallible(
                        Operation::Helper(Helper::GetField),
                        &[name, instance],
                        Kinds::ANY,
                        facts.effects,
                    )
                }
            };
        }
        if let Some(constructor) = &construction.constructor {
            self.call(constructor, instance, args, true);
        }
        instance
    }

    pub(super) fn load_slot(&mut self, record: Use, slot: u32, kinds: Kinds, changed_by: Effects) -> Use {
        self.remembered(Operation::LoadSlot { slot, changed_by }, &[record], kinds, changed_by)
    }

    pub(super) fn store_slot(
        &mut self,
        record: Use,
        slot: u32,
        value: Use,
        old: Kinds,
        place: Effects,
    ) -> Use {
        let load = Operation::LoadSlot { slot, changed_by: place };
        let old = self.known.value(&load, &[record]).map_or(old, |known| self.known.refined(known).kinds);
        // A store right after the allocation becomes part of it.
        let last = self.current.and_then(|block| self.graph.blocks[block].insts.last_mut());
        match last {
            Some(Inst { op: Operation::Record { .. }, args, result, .. })
                if *result == Some(record.node) && value.node != record.node && old == Kinds::NULL =>
            {
                args[slot as usize] = self.known.refined(value);
                self.known.forget(place);
            }
            _ => self.store(Operation::StoreSlot { slot, old }, &[record, value], old, place),
        }
        self.remember(load, &[record], value, place);
        self.null()
    }

    pub(super) fn store_global(&mut self, global: &ItemRef, value: Use, old: Kinds) -> Use {
        self.store(Operation::StoreGlobal { global: global.clone(), old }, &[value], old, Effects::GLOBALS);
        self.remember(Operation::LoadGlobal(global.clone()), &[], value, Effects::GLOBALS);
        self.null()
    }

    fn store(&mut self, op: Operation, args: &[Use], old: Kinds, place: Effects) {
        self.emit(op, args, Kinds::NULL, if old.may_be_counted() { place } else { Effects::NONE });
        self.known.forget(place);
    }

    pub(super) fn get_field(&mut self, owner: Use, name: &Text, result: Kinds, facts: &InstFacts) -> Use {
        let mut split = Split::default();
        let need = Need { value: owner, kinds: Kinds::INSTANCE, valid: Kinds::ANY - Kinds::NULL };
        let load = |this: &mut Self, instance, slot| {
            this.load_slot(instance, slot, facts.stored, Effects::field(name))
        };
        self.dispatch(&mut split, need, facts, &[], load);
        // A missing key that names a method gives a closure, which is left to the runtime.
        if facts.cases.is_empty()
            && !builtins::all().any(|it| it.owner.includes(Owner::Map) && it.names.contains(&&**name))
        {
            self.case(&mut split, &[Need { kinds: Kinds::MAP, ..need }], |this, it| {
                let key = this.constant(Constant::String(name.clone()));
                this.helper(Helper::MapGet, &[it[0], key], result)
            });
        }
        let name = self.symbol(name);
        self.otherwise(split, Helper::GetField, &[name, owner], result, facts.effects)
    }

    /// `old` is what may be in the field.
    pub(super) fn set_field(
        &mut self,
        owner: Use,
        name: &Text,
        value: Use,
        old: Kinds,
        facts: &InstFacts,
    ) -> Use {
        let mut split = Split::default();
        let need = Need { value: owner, kinds: Kinds::INSTANCE, valid: Kinds::INSTANCE | Kinds::MAP };
        self.dispatch(&mut split, need, facts, &[], |this, instance, slot| {
            this.store_slot(instance, slot, value, old, Effects::field(name))
        });
        let name = self.symbol(name);
        self.otherwise(split, Helper::SetField, &[name, owner, value], Kinds::NULL, facts.effects)
    }

    pub(super) fn is_variant(&mut self, subject: Use, variant: Link) -> Use {
        let mut split = Split::default();
        self.case(&mut split, &[Need::fast(subject, Kinds::ENUM)], |this, it| {
            this.pure(Operation::HasId(variant), it, Kinds::BOOL)
        });
        let no = self.bool(false);
        split.done.extend(self.take_edge([no]));
        self.join_value(split.done)
    }
}
