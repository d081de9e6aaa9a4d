//! What inference found in one routine, by the routine's expressions and variables.
//!
//! Inference gives each value of the MIR its *kinds*, the set of types that it may have. A report speaks of
//! variables and lines instead. So this finds instructions by their *site*, the expression that they came from, and
//! the variable of a value by the names that the MIR keeps.

use hako_abi::{Kinds, Repr};
use hako_base::{Id, LoopId, NameForm, Op, TextId};
use hako_infer::RoutineFacts;
use hako_mir::{ControlForm, Routine, Value};
use rustc_hash::FxHashMap;

/// A function's own code or one of its closures, with what inference found there.
pub(crate) struct Inferred<'db> {
    pub(crate) mir: &'db Routine,
    pub(crate) facts: &'db RoutineFacts,
    /// The variables that each value is given to.
    pub(crate) holders: FxHashMap<Value, Vec<TextId>>,
    /// The indices of the instructions, sorted by site, so that a loop's are neighbours.
    by_site: Vec<usize>,
    /// For each loop, the values that its carriers have when a round starts.
    pub(crate) header_phis: FxHashMap<LoopId, Vec<Value>>,
    /// The kinds of those values, by the name of their variable.
    pub(crate) carried: FxHashMap<(LoopId, TextId), Kinds>,
}

/// What a loop does with a variable.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub(crate) kinds: Kinds,
    /// Whether at any one place it may be of kinds that need a tag to tell them apart.
    pub(crate) is_mixed: bool,
}

impl<'db> Inferred<'db> {
    pub(crate) fn new(mir: &'db Routine, facts: &'db RoutineFacts) -> Inferred<'db> {
        let mut holders = FxHashMap::<_, Vec<_>>::default();
        for &(value, name) in &mir.value_names {
            if !matches!(name.form, NameForm::Flag | NameForm::End | NameForm::Items) {
                holders.entry(value).or_default().push(name.stem);
            }
        }
        // What is read from a cell belongs to the cell's variable.
        for inst in mir.insts.iter().filter(|inst| inst.op == Op::LoadCell) {
            let variables = holders.get(&mir.operands_of(inst)[0]).cloned().unwrap_or_default();
            inst.result.into_iter().for_each(|result| holders.entry(result).or_default().extend(&variables));
        }
        let mut by_site: Vec<_> = (0..mir.insts.len()).collect();
        by_site.sort_by_key(|&inst| mir.insts[inst].site.index());
        let shapes = mir.control_forms.iter().filter_map(ControlForm::as_loop);
        let header_phis: FxHashMap<LoopId, Vec<Value>> = shapes
            .map(|shape| (shape.id, mir.phis_of(shape.header).iter().map(|phi| phi.result).collect()))
            .collect();
        let mut carried = FxHashMap::<_, Kinds>::default();
        for (&id, values) in &header_phis {
            for value in values {
                for &variable in holders.get(value).into_iter().flatten() {
                    *carried.entry((id, variable)).or_default() |= facts.values[*value];
                }
            }
        }
        Inferred { mir, facts, holders, by_site, header_phis, carried }
    }

    /// The indices of the instructions that came from this range of expressions.
    pub(crate) fn insts_from(&self, exprs: &std::ops::Range<u32>) -> &[usize] {
        let first_from = |expr: u32| {
            self.by_site.partition_point(|&inst| self.mir.insts[inst].site.index() < expr as usize)
        };
        &self.by_site[first_from(exprs.start)..first_from(exprs.end)]
    }

    /// Whether a run can reach the instruction. Inference gives no kinds to the values that come after something
    /// that always fails.
    pub(crate) fn runs(&self, inst: usize) -> bool {
        let operands = self.mir.operands_of(&self.mir.insts[inst]);
        operands.iter().all(|&value| !self.facts.values[value].is_empty())
    }

    pub(crate) fn usages(&self, insts: &[usize], carried: &[Value]) -> FxHashMap<TextId, Usage> {
        let insts = insts.iter().map(|&inst| &self.mir.insts[inst]).filter(|inst| inst.op != Op::Release);
        let touched = insts.flat_map(|inst| self.mir.operands_of(inst).iter().chain(&inst.result));
        let mut usages = FxHashMap::<_, Usage>::default();
        for value in touched.chain(carried) {
            let kinds = self.facts.values[*value] - Kinds::CELL;
            for &variable in self.holders.get(value).into_iter().flatten() {
                let usage = usages.entry(variable).or_default();
                usage.kinds |= kinds;
                usage.is_mixed |= is_mixed(kinds);
            }
        }
        usages
    }
}

/// Whether a value of these kinds needs a tag that says which it is.
pub(crate) fn is_mixed(kinds: Kinds) -> bool {
    kinds.repr() == Repr::Tagged
}
