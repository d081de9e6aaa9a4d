//! What is known on one path through the graph. It keeps only the latest few facts, so that copying it at
//! each branch stays cheap in a function of any size.

use std::rc::Rc;

use hako_abi::Kinds;
use hako_infer::Effects;
use smallvec::SmallVec;

use crate::graph::{Node, Operation, Use};

const MOST_FACTS: usize = 24;

#[derive(Clone, Default)]
pub(super) struct Known {
    /// Values that tests have narrowed.
    kinds: Vec<(Node, Kinds)>,
    values: Vec<Rc<Remembered>>,
}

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

    pub(super) fn refined(&self, value: Use) -> Use {
        self.kinds_of(value.node).map_or(value, |kinds| value.within(kinds))
    }

    pub(super) fn refine(&mut self, value: Use, kinds: Kinds) {
        let value = self.refined(value);
        if !value.kinds.is(kinds) {
            self.kinds.retain(|(known, _)| *known != value.node);
            push_latest(&mut self.kinds, (value.node, value.kinds & kinds));
        }
    }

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

    pub(super) fn forget(&mut self, effects: Effects) {
        self.values.retain(|fact| !fact.changed_by.touches(effects));
    }

    /// At a loop's header. A value kept from before the loop would tie up a register all through it.
    pub(super) fn forget_values(&mut self) {
        self.values.clear();
    }

    /// What holds on this path and on all the others.
    pub(super) fn common_with<'a>(&self, others: impl Iterator<Item = &'a Known>) -> Known {
        let mut common = self.clone();
        for other in others {
            common
                .kinds
                .retain_mut(|(node, kinds)| other.kinds_of(*node).map(|more| *kinds |= more).is_some());
            common.values.retain(|fact| other.values.iter().any(|same| Rc::ptr_eq(fact, same)));
        }
        common
    }
}
