//! Adds the stacks up by function, line, built-in and loop.

use std::hash::Hash;

use hako_base::{Id, LoopId};
use hako_hir::Function;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Call, CalleeId, Line, Profile, Work};

/// In samples.
#[derive(Clone, Copy, Default)]
pub(crate) struct Share {
    /// Those in which it was the innermost of its kind, and neither the collector nor the compiler was at work.
    pub(crate) own: u64,
    /// Those in which it was anywhere on the stack.
    pub(crate) total: u64,
}

impl<'db> Profile<'db> {
    pub(crate) fn by_function(&self) -> FxHashMap<CalleeId, Share> {
        self.shares(|call| call.place.map(|_| call.callee))
    }

    pub(crate) fn by_line(&self) -> FxHashMap<Line, Share> {
        self.shares(|call| call.place.map(|(_, line)| line))
    }

    /// A call counts for the innermost loop around it.
    pub(crate) fn by_loop(&self) -> FxHashMap<(Function<'db>, LoopId), Share> {
        self.shares(|call| {
            let (function, _) = self.callees[call.callee].source?;
            let expr = call.place?.0.index() as u32;
            // The loop's own expression follows all that it holds.
            let extents = function.body(self.db).loops.iter().map(|(id, node)| (id, &node.extent.exprs));
            let around = extents.filter(|(_, exprs)| (exprs.start..=exprs.end).contains(&expr));
            around.min_by_key(|(_, exprs)| exprs.len()).map(|(id, _)| (function, id))
        })
    }

    /// The samples of each built-in, without those of the closures that it has called.
    pub(crate) fn by_builtin(&self) -> FxHashMap<CalleeId, u64> {
        let mut counts = FxHashMap::default();
        for stack in self.stacks.iter().filter(|stack| stack.work == Work::Builtin) {
            let builtin = stack.calls.last().expect("a stack has a call").callee;
            *counts.entry(builtin).or_default() += stack.count;
        }
        counts
    }

    pub(crate) fn samples_of(&self, work: Work) -> u64 {
        self.stacks.iter().filter(|stack| stack.work == work).map(|stack| stack.count).sum()
    }

    fn shares<Key: Copy + Eq + Hash>(&self, key_of: impl Fn(&Call) -> Option<Key>) -> FxHashMap<Key, Share> {
        let mut shares = FxHashMap::<Key, Share>::default();
        for stack in &self.stacks {
            let keys: Vec<Key> = stack.calls.iter().filter_map(&key_of).collect();
            if let Some(&innermost) = keys.last()
                && !matches!(stack.work, Work::Collector | Work::Compiler)
            {
                shares.entry(innermost).or_default().own += stack.count;
            }
            // A recursive function counts once in each sample.
            for key in FxHashSet::from_iter(keys) {
                shares.entry(key).or_default().total += stack.count;
            }
        }
        shares
    }
}
