//! Calls: direct where inference knows the targets, and inlined where those are small.
//!
//! For `shape.area()`, inference lists the boxes that `shape` can be, and what `area` is in each. The code
//! switches on the instance's class, and has a direct call, or the inlined method, for each. A field is
//! dispatched in the same way. If the list may be incomplete, the runtime's look-up follows.

use hako_abi::Tag;
use hako_abi::{Helper, Kinds, Link};
use hako_base::{FunctionRef, ItemRef, RoutineRef, Text};
use hako_builtins::{EntryId, Owner, ValueId, builtin_method, method_id};
use hako_infer::{Case, Effects, Inlining, InstFacts};

use super::split::{Need, Split};
use super::{Builder, Edge, Origin};
use crate::graph::{Constant, Exit, Operation, Use, Uses};

/// With more targets than this, a call outside any loop is left to the runtime's look-up. Otherwise a program
/// with hundreds of boxes that all call each other would take quadratic time to compile.
const MOST_TARGETS: usize = 64;
/// With more than this, only the tiniest are inlined.
const MOST_INLINED_TARGETS: usize = 2;
const MOST_INLINING_DEPTH: usize = 8;
/// Beyond this many values a function gains less from inlining than compiling it costs.
const INLINING_BUDGET: usize = 700;

/// What a name stands for in one box. Boxes that agree on it share their code.
#[derive(Clone, Copy, PartialEq)]
enum Action<'a> {
    Access(Member),
    /// A `once` property, with the slot that says whether it has been computed.
    Once(u32),
    Call(&'a RoutineRef),
}

/// What a name stands for in an instance, where that is none of the program's code.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Member {
    /// A declared field.
    Slot(u32),
    /// The box does not declare the name. It may be a built-in method, or a field that was added later.
    Undeclared,
}

impl Builder<'_> {
    /// Calls or inlines a routine. `this` is the receiver or closure, and missing arguments are null.
    /// `is_likely` is false if this is one of many targets, most of which will not run.
    pub(super) fn call(&mut self, routine: &RoutineRef, this: Use, args: &[Use], is_likely: bool) -> Use {
        let summary = self.source.summary(routine);
        let null = self.null();
        let mut inputs = Uses::from_slice(args);
        inputs.insert(0, this);
        inputs.resize(summary.inputs.len(), null);

        // A closure that this code has made need not be allocated, if all that gets it is inlined.
        let passes_new_closure = inputs
            .iter()
            .any(|input| input.kinds == Kinds::CLOSURE && self.fixed_slots.contains_key(&input.node));
        // The more often the call runs, the larger the routines that are worth inlining.
        let largest = match self.loop_depth {
            _ if self.is_rare() || !is_likely => Inlining::Tiny,
            0 if !passes_new_closure => Inlining::Small,
            _ => Inlining::Medium,
        };
        // The root, which is first in `inlining`, may be inlined into itself once. That halves the calls of a
        // recursion. One `forEach` inside another is no recursion.
        let is_allowed = self.inlining.len() < MOST_INLINING_DEPTH
            && self.graph.nodes.len() < INLINING_BUDGET
            && (passes_new_closure || !self.inlining[1..].contains(routine))
            && (is_likely || self.inlining.len() == 1);
        // Code that has no watched values takes no care of when it lets go of any.
        let may_hold_its_values =
            || self.graph.has_exact_lifetimes || !self.source.code(routine).1.has_exact_lifetimes();
        let result =
            if self.current.is_some() && is_allowed && summary.inlining <= largest && may_hold_its_values() {
                self.inline(routine, &inputs)
            } else {
                let call = Operation::Call { routine: routine.clone(), inputs: summary.inputs };
                self.emit_fallible(call, &inputs, summary.result, summary.effects)
            };
        // A caller holds what it passes until the call returns, inlined or not.
        inputs.retain(|input| self.graph.nodes[input.node].is_watched);
        if self.handles_watched && !inputs.is_empty() {
            self.emit(Operation::Hold, &inputs, Kinds::NULL, Default::default());
        }
        result
    }

    /// Adds a case for each thing that the instruction's name can stand for, chosen by the class or function
    /// of the record in `need`. A routine is called with `args`. For any other member, `access` makes the
    /// code.
    pub(super) fn dispatch(
        &mut self,
        split: &mut Split,
        need: Need,
        facts: &InstFacts,
        args: &[Use],
        access: impl Fn(&mut Self, Use, Member) -> Use,
    ) {
        // An instance that has just been made, or has just passed a switch, is known not to be finalised.
        let live_class = self.known.live_class(need.value.node).cloned();
        let mut is_exhaustive = facts.is_exhaustive;
        let mut groups: Vec<(Action<'_>, Vec<Link>)> = Vec::new();
        for case in &facts.cases {
            let (action, id) = match case {
                Case::Slot { class, slot } => {
                    (Action::Access(Member::Slot(*slot)), Link::Class(class.clone()))
                }
                Case::RecordField { record, slot } => {
                    (Action::Access(Member::Slot(*slot)), Link::Variant(record.clone()))
                }
                Case::Once { class, state } => (Action::Once(*state), Link::Class(class.clone())),
                Case::Undeclared(class) if facts.is_exhaustive => {
                    (Action::Access(Member::Undeclared), Link::Class(class.clone()))
                }
                Case::Undeclared(_) => continue,
                Case::Method { class, routine } => (Action::Call(routine), Link::Class(class.clone())),
                Case::Closure(routine) => (Action::Call(routine), Link::Routine(routine.clone())),
            };
            let made_as = match self.origins.get(&need.value.node) {
                Some(Origin::Record(link)) => Some(link),
                _ => None,
            };
            // A closure cannot be finalised, and so stays what it was made as.
            if live_class.as_ref() == Some(&id) || matches!(id, Link::Routine(_)) && made_as == Some(&id) {
                (groups, is_exhaustive) = (vec![(action, vec![id])], true);
                break;
            }
            if facts.is_exhaustive && made_as.is_some_and(|known| *known != id) {
                continue;
            }
            match groups.iter_mut().find(|(other, _)| *other == action) {
                Some((_, ids)) => ids.push(id),
                None => groups.push((action, vec![id])),
            }
        }
        if groups.is_empty() || (groups.len() > MOST_TARGETS && self.loop_depth == 0) {
            return;
        }
        // The last group is the switch's default, whose boxes need not be listed. The boxes that lack the
        // name go there, as they can be any number.
        groups.sort_by_key(|(action, _)| *action == Action::Access(Member::Undeclared));
        let Some((assumed, mut misses)) = self.assume(split, &[need]) else { return };
        let lists_every_case =
            facts.is_exhaustive || facts.cases.iter().all(|case| !matches!(case, Case::Undeclared(_)));
        split.is_covered &= is_exhaustive || (facts.others_fail && lists_every_case);

        let (record, is_likely) = (assumed[0], groups.len() <= MOST_INLINED_TARGETS);
        let mut ways = self.switch(record, &groups, is_exhaustive).into_iter();
        for ((action, ids), way) in groups.iter().zip(&mut ways) {
            self.join(vec![way]);
            if let [class @ Link::Class(_)] = &ids[..]
                && (groups.len() > 1 || !is_exhaustive)
            {
                self.known.note_live_class(record.node, class.clone());
            }
            let result = match *action {
                Action::Access(member) => access(self, record, member),
                Action::Once(state) => {
                    split.is_covered = false;
                    self.computed_once(record, state, facts.stored, &mut misses)
                }
                Action::Call(routine) => self.call(routine, record, args, is_likely),
            };
            split.done.extend(self.take_edge([result]));
        }
        misses.extend(ways);
        self.join(misses);
    }

    /// An edge for each group, and unless they are exhaustive, one more for any other record.
    fn switch(&mut self, record: Use, groups: &[(Action<'_>, Vec<Link>)], is_exhaustive: bool) -> Vec<Edge> {
        let tested = groups.len() - usize::from(is_exhaustive);
        if tested == 0 || self.current.is_none() {
            return Vec::from_iter(self.take_edge([]));
        }
        let blocks: Vec<_> =
            (0..=tested).map(|index| self.new_block(self.is_cold() || index == groups.len())).collect();
        let mut cases = Vec::new();
        for ((_, ids), &block) in groups.iter().zip(&blocks[..tested]) {
            cases.extend(ids.iter().map(|id| (id.clone(), block)));
        }
        self.close(Exit::Switch { record, cases, otherwise: blocks[tested] });
        blocks.into_iter().map(|block| Edge { block, args: Uses::new(), known: self.known.clone() }).collect()
    }

    fn dispatch_call(&mut self, split: &mut Split, need: Need, facts: &InstFacts, args: &[Use]) {
        self.dispatch(split, need, facts, args, |_, _, _| unreachable!("each of its cases is a routine"));
    }

    pub(super) fn call_value(&mut self, callee: Use, args: &[Use], result: Kinds, facts: &InstFacts) -> Use {
        let mut split = Split::default();
        self.dispatch_call(&mut split, Need::only(callee, Kinds::CLOSURE), facts, args);
        self.otherwise(split, Helper::CallValue, &[&[callee], args].concat(), result, facts.effects)
    }

    pub(super) fn call_method(
        &mut self,
        receiver: Use,
        name: &Text,
        args: &[Use],
        result: Kinds,
        facts: &InstFacts,
    ) -> Use {
        // An instance, a map or a record may have a closure by any name.
        let answers =
            |&tag: &Tag| tag.owner().is_none_or(|owner| builtin_method(owner, name, args.len()).is_some());
        let valid = receiver
            .kinds
            .tags()
            .filter(answers)
            .fold(Kinds::INSTANCE | Kinds::MAP | Kinds::ENUM, |valid, tag| valid | Kinds::of(tag));

        let by_runtime = |this: &mut Self, split| {
            let mut operands = [&[this.symbol(name), receiver], args].concat();
            // The error for null does not depend on the arguments. Passing one would keep it from being optimised away,
            // and passing the receiver would keep that from being borrowed.
            if this.known.refined(receiver).kinds == Kinds::NULL && !valid.may_be(Kinds::NULL) {
                operands[1..].fill(this.null());
            }
            this.otherwise(split, Helper::CallMethod, &operands, result, facts.effects)
        };
        let call_stored = |this: &mut Self, stored| {
            let mut split = Split::default();
            if let Some(facts) = &facts.stored_closure {
                this.dispatch_call(&mut split, Need::only(stored, Kinds::CLOSURE), facts, args);
            }
            by_runtime(this, split)
        };

        let mut split = Split::default();
        let instance = Need { value: receiver, kinds: Kinds::INSTANCE, valid };
        if let Some(finalising) = &facts.finalising {
            self.case(&mut split, &[instance], |this, [instance]| {
                this.finalise(instance, finalising.method.as_ref())
            });
        }
        self.dispatch(&mut split, instance, facts, args, |this, instance, member| {
            if let Member::Slot(slot) = member {
                let stored = this.load_slot(instance, slot, facts.stored, Effects::field(name));
                return call_stored(this, stored);
            }
            let builtin = builtin_method(Owner::Instance, name, args.len()).expect("inference found it");
            match (builtin.id, args) {
                (EntryId::Value(ValueId::Is), &[name]) if name.kinds.is(Kinds::STRING) => {
                    this.has_type(instance, name)
                }
                (EntryId::Value(ValueId::GetField | ValueId::SetField), &[name, ..])
                    if facts.is_exhaustive && name.kinds.may_be(Kinds::STRING) =>
                {
                    let by_runtime =
                        |this: &mut Self| this.call_builtin(builtin, instance, args, result, facts.effects);
                    this.field_by_text(instance, name, args.get(1).copied(), result, by_runtime)
                }
                _ => this.call_builtin(builtin, instance, args, result, facts.effects),
            }
        });
        if method_id(Owner::Closure, name, args.len()) == Some(EntryId::Value(ValueId::Call)) {
            self.case(&mut split, &[Need { kinds: Kinds::CLOSURE, ..instance }], |this, [closure]| {
                call_stored(this, closure)
            });
        }
        self.builtin_methods(
            &mut split,
            Need { value: receiver, kinds: Kinds::NONE, valid },
            name,
            args,
            result,
            facts,
        );
        let may_find_closure = facts.stored_closure.as_ref().is_some_and(|facts| !facts.cases.is_empty());
        if may_find_closure && builtin_method(Owner::Map, name, args.len()).is_none() {
            self.case(&mut split, &[Need { kinds: Kinds::MAP, ..instance }], |this, [map]| {
                let key = this.constant(Constant::String(name.clone()));
                let stored = this.map_get(map, key, Kinds::ANY);
                call_stored(this, stored)
            });
        }
        by_runtime(self, split)
    }

    /// `instance.fini()`, where that leads to no other instance.
    fn finalise(&mut self, instance: Use, method: Option<&FunctionRef>) -> Use {
        let is_first = self.helper(Helper::BeginFinalising, &[instance], Kinds::BOOL);
        let ways = self.branch_on_truth(is_first);
        let run = |this: &mut Self| {
            if let Some(method) = method {
                this.call(&method.clone().into(), instance, &[], true);
            }
            this.emit(Operation::Helper(Helper::EndFinalising), &[instance], Kinds::NULL, Effects::ALL)
        };
        self.choose(ways, run, Self::null)
    }

    /// `args` begin with `me`.
    pub(super) fn call_parent(
        &mut self,
        parent: &ItemRef,
        name: &Text,
        args: &[Use],
        result: Kinds,
        facts: &InstFacts,
    ) -> Use {
        let mut split = Split::default();
        self.dispatch_call(&mut split, Need::only(args[0], Kinds::INSTANCE), facts, &args[1..]);
        let words = [self.link(Link::Class(parent.clone())), self.symbol(name)];
        self.otherwise(split, Helper::CallParent, &[&words, args].concat(), result, facts.effects)
    }
}
