//! Making records, and reading and writing slots: fields, properties, payloads and globals.
//!
//! Inference knows which boxes a value can be, so a field is a slot at a fixed offset and needs no look-up by
//! name. What a load or store leaves in a slot is remembered, so that the next load of it costs nothing.

use hako_abi::{Helper, Kinds, Link, Tag, layout};
use hako_base::{FunctionKey, FunctionRef, ItemRef, Op, RoutineId, Text};
use hako_infer::{ConstructionStep, Effects, Fixed, InstFacts};

use super::calls::Member;
use super::split::{Need, Split};
use super::{Builder, Edge, Origin};
use crate::graph::{Constant, Inst, Operation, Slot, Use};

/// The fields of a new instance are remembered to be null, so that the first store to each has nothing to
/// release. More than this many would push all else out of what is known.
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
        if matches!(tag, Tag::Closure | Tag::Enum) && !self.graph.has_exact_lifetimes {
            self.fixed_slots
                .insert(record.node, slots.iter().map(|&slot| self.known.refined(slot)).collect());
        }
        record
    }

    /// The one instance of a static box.
    pub(super) fn shared(&mut self, item: &ItemRef) -> Use {
        let instance = self.link(Link::Shared(item.clone()));
        self.origins.insert(instance.node, Origin::Record(Link::Class(item.clone())));
        instance
    }

    /// `new Box(args)`: allocates the instance, and runs its initialisers and its constructor.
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
        self.known.note_live_class(instance.node, Link::Class(item.clone()));
        for (&changed_by, slot) in construction.fields.iter().zip(0..).take(MOST_FRESH_FIELDS) {
            self.remember(
                Operation::LoadSlot { slot: Slot::OfRecord(slot), changed_by },
                &[instance],
                null,
                changed_by,
            );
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
        if let Some(&value) = self.fixed_slots.get(&record.node).and_then(|slots| slots.get(slot as usize)) {
            return self.known.refined(value).within(kinds);
        }
        let load = Operation::LoadSlot { slot: Slot::OfRecord(slot), changed_by };
        self.remembered(load, &[record], kinds, changed_by)
    }

    /// `old` is the kinds that the slot may hold before, and `place` is the effect of overwriting it.
    pub(super) fn store_slot(
        &mut self,
        record: Use,
        slot: Slot,
        value: Use,
        old: Kinds,
        place: Effects,
    ) -> Use {
        let (changed_by, place) = match slot {
            Slot::OfRecord(_) => (place, place),
            Slot::OfMap(_) => (place | Effects::ENTRIES, place | Effects::ENTRY_VALUES),
        };
        let load = Operation::LoadSlot { slot, changed_by };
        let held = self.known.value(&load, &[record]);
        let old = held.map_or(old, |held| self.known.refined(held).kinds);
        // A store right after the allocation becomes part of it.
        let last = self.current.and_then(|block| self.graph.blocks[block].insts.last_mut());
        match (last, slot) {
            (Some(Inst { op: Operation::Record { .. }, args, result, .. }), Slot::OfRecord(slot))
                if *result == Some(record.node) && value.node != record.node && old == Kinds::NULL =>
            {
                args[slot as usize] = self.known.refined(value);
                self.known.forget(place);
            }
            _ => self.store(|old| Operation::StoreSlot { slot, old }, &[record], value, held, old, place),
        }
        self.remember(load, &[record], value, changed_by);
        self.null()
    }

    /// A global that only ever holds the literal of its definition is that literal.
    pub(super) fn load_global(&mut self, global: &ItemRef, kinds: Kinds, fixed: Option<Fixed>) -> Use {
        if let Some(Fixed::Literal(index)) = fixed {
            let top_level = FunctionRef { file: global.file.clone(), key: FunctionKey::top_level() };
            let (function, _) = self.source.code(&top_level.into());
            let Op::Const(literal) = function.routines[RoutineId::main()].insts[index as usize].op else {
                unreachable!("inference found a literal there")
            };
            return self.literal(literal, &function);
        }
        let changed_by = if fixed.is_some() { Effects::NONE } else { Effects::GLOBALS };
        self.remembered(Operation::LoadGlobal { global: global.clone(), changed_by }, &[], kinds, changed_by)
    }

    pub(super) fn store_global(&mut self, global: &ItemRef, value: Use, old: Kinds) -> Use {
        let load = Operation::LoadGlobal { global: global.clone(), changed_by: Effects::GLOBALS };
        let store = |old| Operation::StoreGlobal { global: global.clone(), old };
        self.store(store, &[], value, self.known.value(&load, &[]), old, Effects::GLOBALS);
        self.remember(load, &[], value, Effects::GLOBALS);
        self.null()
    }

    /// `op` makes the operation from the kinds that it replaces, and `holder` is its operands other than the value.
    /// `held` is what the place holds now, if that is known.
    fn store(
        &mut self,
        op: impl Fn(Kinds) -> Operation,
        holder: &[Use],
        value: Use,
        held: Option<Use>,
        mut old: Kinds,
        place: Effects,
    ) {
        // `me.text = me.text + piece` can add in place only if the field lets go of the text first. Nothing can
        // see that it is empty meanwhile.
        if let Some(join) = held.and_then(|held| self.take_back_join(held, value)) {
            let empty = self.constant(Constant::String(Default::default()));
            self.emit(op(old), &[holder, &[empty]].concat(), Kinds::NULL, place);
            self.graph.blocks[self.current.expect("the join was there")].insts.push(join);
            old = empty.kinds;
        }
        // Remembered loads are stale in any case. But an instruction's effects serve to tell which borrowed
        // objects it may free, and overwriting a number frees none.
        let effects = if old.may_be_counted() { place } else { Effects::NONE };
        self.emit(op(old), &[holder, &[value]].concat(), Kinds::NULL, effects);
        self.known.forget(place);
    }

    /// Removes the last instruction, if it makes `joined` by adding to `start` and runs none of the program's code.
    fn take_back_join(&mut self, start: Use, joined: Use) -> Option<Inst> {
        if !matches!(self.origins.get(&joined.node), Some(&Origin::Joined(first)) if first == start.node) {
            return None;
        }
        self.graph.blocks[self.current?].insts.pop_if(|last| last.result == Some(joined.node))
    }

    /// The literal that a field's initialiser stores, if it does nothing else.
    fn stored_literal(&mut self, initialiser: &FunctionRef) -> Option<Use> {
        let (function, _) = self.source.code(&initialiser.clone().into());
        let routine = &function.routines[RoutineId::main()];
        let [first, second] = &routine.insts[..] else { return None };
        let (Op::Const(literal), Op::SetField(_)) = (first.op, second.op) else { return None };
        (first.result == Some(routine.operands_of(second)[1])).then(|| self.literal(literal, &function))
    }

    pub(super) fn get_field(&mut self, owner: Use, name: &Text, result: Kinds, facts: &InstFacts) -> Use {
        let mut split = Split::default();
        let need = Need { value: owner, kinds: Kinds::INSTANCE, valid: Kinds::ANY - Kinds::NULL };
        let key = |this: &mut Self| this.constant(Constant::String(name.clone()));
        self.dispatch(&mut split, need, facts, &[], |this, instance, member| match member {
            Member::Slot(slot) => (facts.only_writer.as_ref().and_then(|writer| this.stored_literal(writer)))
                .unwrap_or_else(|| this.load_slot(instance, slot, facts.stored, Effects::field(name))),
            Member::Undeclared => {
                let key = key(this);
                this.get_side_field(instance, key, result)
            }
        });
        if let Some(records) = &facts.of_records {
            self.dispatch(
                &mut split,
                Need { kinds: Kinds::ENUM, ..need },
                records,
                &[],
                |this, record, member| {
                    let Member::Slot(slot) = member else { unreachable!("a record has only slots") };
                    this.load_slot(record, slot, facts.stored, Effects::NONE)
                },
            );
        }
        self.case(&mut split, &[Need { kinds: Kinds::MAP, ..need }], |this, [map]| {
            let key = key(this);
            this.read_key(map, key, result, facts)
        });
        let name = self.symbol(name);
        self.otherwise(split, Helper::GetField, &[name, owner], result, facts.effects)
    }

    /// Loads the value of a `once` property. The slot `state` says whether it has been computed, and the next
    /// slot holds it. The path on which it has not been computed is added to `misses`.
    pub(super) fn computed_once(
        &mut self,
        instance: Use,
        state: u32,
        kinds: Kinds,
        misses: &mut Vec<Edge>,
    ) -> Use {
        // Only finalising takes a computed value away, and that counts as overwriting everything.
        let reached = self.load_slot(instance, state, Kinds::NULL | Kinds::INT, Effects::ONCE);
        let computed = self.int(layout::ONCE_COMPUTED);
        let is_computed = self.equal(reached, computed);
        let [hit, miss] = self.branch(is_computed, None, [Kinds::BOOL; 2], true);
        misses.extend(miss);
        self.resume(hit);
        self.load_slot(instance, state + 1, kinds, Effects::ONCE)
    }

    pub(super) fn new_result(&mut self, is_ok: bool, payload: Use) -> Use {
        let is_ok = self.bool(is_ok);
        self.record(Tag::Library, Constant::Int(0), Constant::Int(0), &[is_ok, payload])
    }

    /// `isOk()`
    pub(super) fn is_ok(&mut self, result: Use) -> Use {
        self.load_slot(result, layout::RESULT_IS_OK, Kinds::BOOL, Effects::NONE)
    }

    /// `getValue()` if `of_ok`, and otherwise `getError()`. Either gives null for the other sort of Result.
    /// `kinds` is what the call may give.
    pub(super) fn result_payload(&mut self, result: Use, of_ok: bool, kinds: Kinds) -> Use {
        let is_ok = self.is_ok(result);
        let [ok, failed] = self.branch_on_truth(is_ok);
        let ways = if of_ok { [ok, failed] } else { [failed, ok] };
        self.choose(
            ways,
            |this| this.load_slot(result, layout::RESULT_PAYLOAD, kinds, Effects::NONE),
            Self::null,
        )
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
        let key = |this: &mut Self| this.constant(Constant::String(name.clone()));
        self.dispatch(&mut split, need, facts, &[], |this, instance, member| match member {
            Member::Slot(slot) => {
                this.store_slot(instance, Slot::OfRecord(slot), value, old, Effects::field(name))
            }
            Member::Undeclared => {
                let key = key(this);
                this.set_side_field(instance, key, value)
            }
        });
        self.case(&mut split, &[Need { kinds: Kinds::MAP, ..need }], |this, [map]| {
            let key = key(this);
            this.write_key(map, key, value, facts)
        });
        let name = self.symbol(name);
        self.otherwise(split, Helper::SetField, &[name, owner, value], Kinds::NULL, facts.effects)
    }

    /// Whether `subject` is a map without the key `name`.
    pub(super) fn lacks_key(&mut self, subject: Use, name: &Text) -> Use {
        let mut split = Split::default();
        self.case(&mut split, &[Need::fast(subject, Kinds::MAP)], |this, [map]| {
            let key = this.constant(Constant::String(name.clone()));
            let (has_key, no) = (this.map_has(map, key), this.bool(false));
            this.equal(has_key, no)
        });
        let no = self.bool(false);
        split.done.extend(self.take_edge([no]));
        self.join_value(split.done)
    }

    /// `instance.is(name)`
    pub(super) fn has_type(&mut self, instance: Use, name: Use) -> Use {
        match self.as_constant(name) {
            Some(_) => self.pure(Operation::HasType, &[instance, name], Kinds::BOOL),
            None => self.helper(Helper::IsType, &[instance, name], Kinds::BOOL),
        }
    }

    pub(super) fn is_variant(&mut self, subject: Use, variant: Link) -> Use {
        // Testing a value that was just made would count as a use, and keep its allocation.
        if let Some(Origin::Record(made @ Link::Variant(_))) = self.origins.get(&subject.node) {
            return self.bool(*made == variant);
        }
        let mut split = Split::default();
        self.case(&mut split, &[Need::fast(subject, Kinds::ENUM)], |this, [subject]| {
            this.pure(Operation::HasId(variant), &[subject], Kinds::BOOL)
        });
        let no = self.bool(false);
        split.done.extend(self.take_edge([no]));
        self.join_value(split.done)
    }
}
