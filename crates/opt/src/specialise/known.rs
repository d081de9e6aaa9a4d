//! What is known on one path through the graph: the outcomes of tests, and the results of operations.
//!
//! After `if x != null`, `x` is not tested again, and after `p.x` has been loaded, it is not loaded again
//! until something may have overwritten it. Only the latest few facts are kept, so that copying them at each
//! branch stays cheap in a function of any size.

use std::rc::Rc;

use hako_abi::{Kinds, Link};
use hako_infer::Effects;
use smallvec::SmallVec;

use crate::graph::{Node, Operation, Use};

const MOST_FACTS: usize = 24;

#[derive(Clone, Default)]
pub(super) struct Known {
    /// Values that tests have narrowed.
    kinds: Vec<(Node, Kinds)>,
    /// Results that need not be computed again. Paths that split share each one through its `Rc`.
    values: Vec<Rc<Remembered>>,
    /// Instances that are known to be of a box, and not to have been finalised.
    live_classes: Vec<(Node, Rc<Link>)>,
}

/// `op` on `args` gives `value`, until an instruction has one of the effects `changed_by`.
struct Remembered {
    op: Operation,
    args: SmallVec<[Node; 3]>,
    value: Use,
    changed_by: Effects,
}

fn push_latest<T>(facts: &mut Vec<T>, fact: T) {
    if facts.len() == MOST_FACTS {
        facts.remove(0);
    }
    facts.push(fact);
}

impl Known {
    fn kinds_of(&self, node: Node) -> Option<Kinds> {
        self.kinds.iter().find(|(known, _)| *known == node).map(|&(_, kinds)| kinds)
    }

    /// The value, without the kinds that tests on this path have ruled out.
    pub(super) fn refined(&self, value: Use) -> Use {
        self.kinds_of(value.node).map_or(value, |kinds| value.within(kinds))
    }

    /// Notes that on this path the value is one of `kinds`.
    pub(super) fn refine(&mut self, value: Use, kinds: Kinds) {
        let value = self.refined(value);
        if !value.kinds.is(kinds) {
            self.kinds.retain(|(known, _)| *known != value.node);
            push_latest(&mut self.kinds, (value.node, value.kinds & kinds));
        }
    }

    /// The result of the operation, if this path has computed it and it is still good.
    pub(super) fn value(&self, op: &Operation, args: &[Use]) -> Option<Use> {
        let fits = |fact: &&Rc<Remembered>| {
            fact.args.iter().copied().eq(args.iter().map(|arg| arg.node)) && fact.op == *op
        };
        self.values.iter().find(fits).map(|fact| fact.value)
    }

    pub(super) fn remember(&mut self, op: Operation, args: &[Use], value: Use, changed_by: Effects) {
        push_latest(
            &mut self.values,
            Rc::new(Remembered { op, args: args.iter().map(|arg| arg.node).collect(), value, changed_by }),
        );
    }

    pub(super) fn live_class(&self, instance: Node) -> Option<&Link> {
        self.live_classes.iter().find(|(known, _)| *known == instance).map(|(_, class)| &**class)
    }

    pub(super) fn note_live_class(&mut self, instance: Node, class: Link) {
        push_latest(&mut self.live_classes, (instance, Rc::new(class)));
    }

    /// Drops the results that an instruction with these effects may have made stale.
    pub(super) fn forget(&mut self, effects: Effects) {
        self.values.retain(|fact| !fact.changed_by.touches(effects));
        if effects.touches(Effects::FINALISES) {
            self.live_classes.clear();
        }
    }

    /// Drops the elements that a store into an array of these `elements` may have replaced. One that is of none of
    /// those kinds lies in another array.
    pub(super) fn forget_elements(&mut self, elements: Kinds) {
        let mut values = std::mem::take(&mut self.values);
        values.retain(|fact| {
            !matches!(fact.op, Operation::ArrayGet(_)) || !self.refined(fact.value).kinds.may_be(elements)
        });
        self.values = values;
    }

    /// Drops what adding a key to a new map makes stale. Other new maps are not that one, and keep their keys.
    pub(super) fn forget_for_new_key(&mut self, map: Node) {
        let is_of_another = |fact: &Remembered| fact.op == Operation::NamesInNewMap && fact.args[0] != map;
        self.values.retain(|fact| !fact.changed_by.touches(Effects::ENTRIES) || is_of_another(fact));
    }

    /// Drops all results, as is done at a loop's header. The loop's body, which the walk has not seen yet,
    /// may make them stale, and a value kept from before the loop would tie up a register all through it.
    pub(super) fn forget_values(&mut self) {
        self.values.clear();
        self.live_classes.clear();
    }

    /// What holds on this path and on all the others.
    pub(super) fn common_with<'a>(&self, others: impl Iterator<Item = &'a Known>) -> Known {
        let mut common = self.clone();
        for other in others {
            common.kinds.retain_mut(|(node, kinds)| {
                let Some(other_kinds) = other.kinds_of(*node) else { return false };
                *kinds |= other_kinds;
                true
            });
            common.values.retain(|fact| other.values.iter().any(|same| Rc::ptr_eq(fact, same)));
            common.live_classes.retain(|fact| other.live_classes.contains(fact));
        }
        common
    }
}
