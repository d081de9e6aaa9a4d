//! The walk that makes one fast version of a loop.
//!
//! It goes through the blocks of the [`Cycle`] in order, and keeps for each path what the *original*
//! variables, those of the general version, would hold there. An instruction whose operands are invariant
//! goes into the guard. Any other is copied, with a new variable for its result.
//!
//! So the copy assigns no original variable until it is left, and each of its own only once in a round. The
//! exceptions are the *carriers*, which pass a value to the next round, and the variables where paths join.

use std::collections::BTreeMap;

use hako_base::{Id, IdVec};
use hako_lir::{BinaryOpcode, Block, Exit, Function, Inst, Label, Operand, Test, Type, UnaryOpcode, Var};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cycle::Cycle;
use super::guard::Guard;
use super::hoisting::Hoisting;
use super::memory::Cell;
use super::shapes::Shape;
use super::total::Total;
use super::window::Window;
use super::{Gains, LoopNote};
use crate::tidy::{decided, folded};

/// The loop that versions are made of.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) note: &'a LoopNote,
    pub(super) cycle: &'a Cycle,
    pub(super) live_in: &'a IdVec<Label, Vec<Var>>,
    /// Where a round of the general version starts.
    pub(super) general: Label,
}

/// A test in the general version: the block that it ends, and which case it is if that has a switch.
pub(super) type TestPlace = (Label, usize);

/// For tests of an invariant, the outcome that a version is for.
pub(super) type Choices = Vec<(TestPlace, bool)>;

/// What a version is made for. Its guard tests all of this.
pub(super) struct Assumptions {
    pub(super) choices: Choices,
    /// How many more choices the walk may make. Each needs another version for its other outcome.
    pub(super) spare_versions: usize,
    pub(super) uses_window: bool,
    pub(super) takes_shortcuts: bool,
    pub(super) carriers: Settled,
}

impl Assumptions {
    /// Before any walk has shown what else is worth assuming.
    pub(super) fn first(choices: Choices, spare_versions: usize) -> Assumptions {
        Assumptions {
            choices,
            spare_versions,
            uses_window: true,
            takes_shortcuts: true,
            carriers: Settled::default(),
        }
    }
}

/// What rounds leave in the original variables. A sum that starts as the Integer 0 and goes on as a Float has
/// one of each: its tag, and its payload.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Settled {
    /// Those that every round leaves with this constant. They need no carrier.
    constants: Vec<(Var, i64)>,
    /// The words that get the bits of a float. Their carriers are floats, which saves two moves in each round.
    pub(super) floats: Vec<Var>,
    /// The result of the load of a [total](super::total).
    pub(super) total_load: Option<Var>,
}

pub(super) struct Version {
    /// The start of its guard.
    pub(super) entry: Label,
    pub(super) gains: Gains,
    /// For each choice that the walk made: where the guard goes on the other outcome, and the choices that
    /// hold there. Each of these blocks leads to the general version until it is given a fast one.
    pub(super) alternatives: Vec<(Label, Choices)>,
    /// Where the guard goes if an array lacks the storage for a [shortcut](super::SHORTCUT_TEST) that the version takes.
    pub(super) without_shortcuts: Option<Label>,
    /// The number of its instructions.
    pub(super) size: usize,
    pub(super) settled: Settled,
}

/// One way through the round so far.
#[derive(Clone)]
pub(super) struct Path {
    /// The block of the copy that it has reached, which has no exit yet.
    pub(super) block: Label,
    /// What the original variables that the cycle assigns would hold.
    pub(super) values: FxHashMap<Var, Operand>,
    /// The tests that it has passed.
    holds: Vec<Test>,
    pub(super) hoisting: Hoisting,
}

#[derive(Clone, Copy)]
pub(super) struct Carrier {
    pub(super) original: Var,
    /// The copy's variable, which holds the value that the round started with.
    pub(super) var: Var,
}

pub(super) struct Walk<'a> {
    pub(super) function: &'a mut Function,
    pub(super) subject: Subject<'a>,
    pub(super) assumptions: &'a Assumptions,
    pub(super) guard: Guard,
    pub(super) window: Option<Window>,
    pub(super) cells: Vec<Cell>,
    pub(super) total: Total,
    pub(super) carriers: Vec<Carrier>,
    /// The copy's variables. Any other is invariant.
    varying: FxHashSet<Var>,
    pub(super) shapes: FxHashMap<Var, Shape>,
    /// Where a round of the copy starts, and where all that go round again end.
    pub(super) head: Label,
    pub(super) latch: Label,
    /// The paths into each block of the cycle that the walk has yet to reach.
    pending: BTreeMap<Label, Vec<Path>>,
    /// The paths that have come back to the header.
    pub(super) rounds: Vec<Path>,
    pub(super) gains: Gains,
}

/// Gives `None` if no path goes round under the assumptions.
pub(super) fn make(
    function: &mut Function,
    subject: Subject<'_>,
    assumptions: &Assumptions,
) -> Option<Version> {
    let [entry, head, latch] = [(); 3].map(|()| function.blocks.push(Block::default()));
    let mut walk = Walk {
        function,
        subject,
        assumptions,
        guard: Guard::new(entry, assumptions.choices.clone()),
        window: None,
        cells: Vec::new(),
        total: Total::default(),
        carriers: Vec::new(),
        varying: FxHashSet::default(),
        shapes: FxHashMap::default(),
        head,
        latch,
        pending: BTreeMap::new(),
        rounds: Vec::new(),
        gains: Gains::default(),
    };
    walk.find_cells();
    walk.total.var =
        assumptions.carriers.total_load.map(|load| walk.function.vars.push(walk.function.vars[load]));
    walk.make_carriers();
    let start = walk.between_rounds(head);
    // The header may lead to an earlier version by now, and `general` has what it had.
    walk.block(subject.general, start);
    while let Some((label, paths)) = walk.pending.pop_first() {
        let path = walk.join(label, paths);
        walk.block(label, path);
    }

    let settled = walk.settled();
    let keeps_constants =
        assumptions.carriers.constants.iter().all(|constant| settled.constants.contains(constant));
    if walk.rounds.is_empty() || !keeps_constants || !walk.keeps_step() || !walk.keeps_total() {
        return None;
    }
    walk.close_loop();
    let size = walk.function.blocks.values().skip(entry.index()).map(|block| block.insts.len()).sum();
    let Guard { alternatives, without_shortcuts, .. } = walk.guard;
    Some(Version { entry, gains: walk.gains, alternatives, without_shortcuts, size, settled })
}

impl Walk<'_> {
    pub(super) fn new_block(&mut self) -> Label {
        self.function.blocks.push(Block::default())
    }

    pub(super) fn push(&mut self, block: Label, inst: Inst) {
        self.function.blocks[block].insts.push(inst);
    }

    pub(super) fn close(&mut self, block: Label, exit: Exit) {
        self.function.blocks[block].exit = exit;
    }

    pub(super) fn varying_var(&mut self, ty: Type) -> Var {
        let var = self.function.vars.push(ty);
        self.varying.insert(var);
        var
    }

    /// Adds an operation to a block of the copy, and gives its result.
    pub(super) fn binary(&mut self, block: Label, op: BinaryOpcode, a: Operand, b: Operand) -> Operand {
        let to = self.varying_var(self.function.type_of(a));
        self.push(block, Inst::Binary { to, op, a, b });
        to.into()
    }

    /// Whether an operand of the copy is the same in every round.
    pub(super) fn is_invariant(&self, operand: Operand) -> bool {
        operand.as_var().is_none_or(|var| !self.varying.contains(&var))
    }

    /// The variables that the cycle assigns and that are live at the start of an original block.
    fn live_at(&self, label: Label) -> Vec<Var> {
        let Subject { live_in, cycle, .. } = self.subject;
        live_in[label].iter().copied().filter(|var| cycle.assigned.contains(var)).collect()
    }

    /// Those, and the variables that stand for cells and the total.
    fn kept_at(&self, label: Label) -> Vec<Var> {
        self.live_at(label)
            .into_iter()
            .chain(self.cells.iter().map(|cell| cell.var))
            .chain(self.total.var)
            .collect()
    }

    fn make_carriers(&mut self) {
        let Settled { constants, floats, .. } = &self.assumptions.carriers;
        for original in self.kept_at(self.subject.cycle.header) {
            if let Some(&(_, value)) = constants.iter().find(|&&(var, _)| var == original) {
                self.require_equal(original, value);
                continue;
            }
            let ty = if floats.contains(&original) { Type::Float } else { self.function.vars[original] };
            let var = self.varying_var(ty);
            self.carriers.push(Carrier { original, var });
            self.shapes.insert(var, Shape::Offset { carrier: var, by: 0.into() });
        }
    }

    /// A path that is in `block`, between two rounds.
    fn between_rounds(&mut self, block: Label) -> Path {
        let constants = self.assumptions.carriers.constants.iter();
        let mut values: FxHashMap<Var, Operand> =
            constants.map(|&(var, value)| (var, value.into())).collect();
        for Carrier { original, var } in self.carriers.clone() {
            values.insert(original, self.converted(block, var.into(), self.function.vars[original]));
        }
        Path { block, values, holds: Vec::new(), hoisting: Hoisting::Allowed }
    }

    /// The same bits, as a word or as a float.
    pub(super) fn converted(&mut self, block: Label, value: Operand, ty: Type) -> Operand {
        if self.function.type_of(value) == ty {
            return value;
        }
        if let Some(Shape::Bits(other)) = self.shape(value) {
            return other;
        }
        let op = if ty == Type::Float { UnaryOpcode::BitsToFloat } else { UnaryOpcode::FloatToBits };
        let to = self.varying_var(ty);
        self.push(block, Inst::Unary { to, op, a: value });
        self.shapes.insert(to, Shape::Bits(value));
        to.into()
    }

    fn settled(&self) -> Settled {
        let mut settled = Settled { total_load: self.possible_total(), ..Settled::default() };
        let Some(first) = self.rounds.first() else { return settled };
        for original in self.live_at(self.subject.cycle.header) {
            let values = || self.rounds.iter().map(|path| path.values[&original]);
            if let Operand::Int(constant) = first.values[&original]
                && values().all(|value| value == constant.into())
            {
                settled.constants.push((original, constant));
            }
            let is_converted = |value| matches!(self.shape(value), Some(Shape::Bits(_)));
            if self.function.vars[original] == Type::Word && values().any(is_converted) {
                settled.floats.push(original);
            }
        }
        settled
    }

    /// Leads the guard and the end of each round to the start of the next.
    fn close_loop(&mut self) {
        for path in self.rounds.clone() {
            // One carrier may take the value of another, so all are read before any is assigned.
            let mut copies = Vec::new();
            for Carrier { original, var } in self.carriers.clone() {
                let ty = self.function.vars[var];
                let (next, from) =
                    (self.varying_var(ty), self.converted(path.block, path.values[&original], ty));
                self.push(path.block, Inst::Copy { to: next, from });
                copies.push(Inst::Copy { to: var, from: next.into() });
            }
            self.function.blocks[path.block].insts.extend(copies);
            self.close(path.block, Exit::Jump(self.latch));
        }
        for Carrier { original, var } in self.carriers.clone() {
            let from = self.converted(self.guard.end, original.into(), self.function.vars[var]);
            self.push(self.guard.end, Inst::Copy { to: var, from });
        }

        let Some(inside) = self.window_test() else {
            self.close(self.latch, Exit::Jump(self.head));
            return self.close(self.guard.end, Exit::Jump(self.head));
        };
        // Outside the window, the general version decides whether the loop is over.
        let outside = self.new_block();
        let outside = self.between_rounds(outside);
        let next_round = Exit::Branch { test: inside, then: self.head, otherwise: outside.block };
        self.assign_originals(&outside, self.subject.cycle.header);
        self.close(outside.block, Exit::Jump(self.subject.general));
        self.close(self.latch, next_round.clone());

        let first_round = self.new_block();
        self.close(first_round, next_round);
        let shortcut = self.search(first_round).or_else(|| self.vectorise(first_round));
        let entry = match shortcut {
            Some(shortcut) => Exit::Branch { test: inside, then: shortcut, otherwise: outside.block },
            None => Exit::Jump(first_round),
        };
        self.close(self.guard.end, entry);
    }

    fn join(&mut self, label: Label, mut paths: Vec<Path>) -> Path {
        if paths.len() == 1 {
            return paths.remove(0);
        }
        let mut joined = Path {
            block: self.new_block(),
            values: FxHashMap::default(),
            holds: paths[0].holds.clone(),
            hoisting: Hoisting::Barred,
        };
        joined.holds.retain(|test| paths.iter().all(|path| path.holds.contains(test)));
        let mut merges_words = false;
        for original in self.kept_at(label) {
            let mut value = paths[0].values[&original];
            if paths.iter().any(|path| path.values[&original] != value) {
                let to = self.varying_var(self.function.vars[original]);
                for path in &paths {
                    self.push(path.block, Inst::Copy { to, from: path.values[&original] });
                }
                value = to.into();
                merges_words |= self.function.vars[original] != Type::Float;
            }
            joined.values.insert(original, value);
        }
        joined.hoisting =
            Hoisting::joined(&Vec::from_iter(paths.iter().map(|path| path.hoisting)), merges_words);
        for path in paths {
            self.close(path.block, Exit::Jump(joined.block));
        }
        joined
    }

    fn block(&mut self, label: Label, mut path: Path) {
        let Block { insts, mut exit, exit_origin, .. } = self.function.blocks[label].clone();
        self.function.blocks[path.block].exit_origin = exit_origin;
        for mut inst in insts {
            path.substitute(inst.operands_mut());
            for operand in inst.operands_mut() {
                if let Some(Shape::Position(is_found)) = self.shape(*operand)
                    && path.holds.contains(&is_found)
                {
                    *operand = is_found.a;
                }
            }
            self.inst(&mut path, inst);
        }
        path.substitute(exit.operands_mut());
        match exit {
            Exit::Jump(target) => self.go_to(path, target),
            Exit::Branch { test, then, otherwise } => self.branch(label, path, test, [then, otherwise]),
            Exit::Switch { value, ref cases, otherwise } => {
                if let Some(target) = self.switch_before_loop(&path, label, value, cases, otherwise) {
                    self.gains.tests += 1;
                    return self.go_to(path, target);
                }
                path.hoisting.bar_if(self.is_invariant(value));
                let mut ways = FxHashMap::default();
                for target in exit.targets_mut() {
                    *target = *ways.entry(*target).or_insert_with(|| self.fork(&path, None, *target));
                }
                self.close(path.block, exit);
            }
            Exit::Return { .. } | Exit::Unreachable => unreachable!("each block of a cycle leads on"),
        }
    }

    fn inst(&mut self, path: &mut Path, mut inst: Inst) {
        let Some(original) = inst.results().next() else { return self.store(path, inst) };
        let ty = self.function.vars[original];
        if let Inst::Compare { test, .. } | Inst::Select { test, .. } = &mut inst {
            *test = self.simplified_test(*test);
            if let Some(outcome) = self.outcome(path, *test) {
                *test = Test::always(outcome);
                self.gains.tests += 1;
            }
        }
        let known = match inst {
            Inst::Copy { from, .. } => Some(from),
            Inst::Load { from, .. } => self.load(path, from, original),
            _ => folded(&inst)
                .or_else(|| self.simplified(&inst))
                .or_else(|| self.hoist_if_invariant(&inst, ty)),
        };
        let value = known.unwrap_or_else(|| {
            let var = self.varying_var(ty);
            self.function.origins.note_copy(var, original);
            inst.results_mut().for_each(|result| *result = var);
            self.note_shape(var, &inst);
            path.hoisting.bar_if(self.may_hide_invariant_test(&inst));
            self.push(path.block, inst);
            var.into()
        });
        path.values.insert(original, value);
    }

    /// The outcome of a test, if the guard or this path has decided it.
    pub(super) fn outcome(&self, path: &Path, test: Test) -> Option<bool> {
        let holds = |test: Test| path.holds.contains(&test) || self.guard.holds.contains(&test);
        decided(test).or(holds(test).then_some(true)).or(holds(test.negated()).then_some(false))
    }

    /// `label` is the original block that ends in this branch.
    fn branch(&mut self, label: Label, mut path: Path, test: Test, [then, otherwise]: [Label; 2]) {
        let test = self.simplified_test(test);
        let is_of_words = self.function.type_of(test.a) == Type::Word;
        let negation = is_of_words.then(|| test.negated());
        let stays = [then, otherwise].map(|target| self.subject.cycle.blocks.contains(&target));
        // The outcome that the loop needs in order to go round, if only one will do.
        let needed = (stays[0] != stays[1]).then_some(stays[0]);

        let mut outcome = if is_of_words { self.outcome(&path, test) } else { decided(test) };
        let is_invariant = self.is_invariant(test.a) && self.is_invariant(test.b);
        if outcome.is_none() && is_invariant {
            outcome = self.test_before_loop((label, 0), test, needed);
        }
        if let Some(outcome) = outcome {
            self.gains.tests += 1;
            return self.go_to(path, if outcome { then } else { otherwise });
        }

        // The way that stays in the loop comes first, so that it follows in the machine code.
        let (test, negation, then, otherwise) = match negation {
            Some(negation) if needed == Some(false) => (negation, Some(test), otherwise, then),
            _ => (test, negation, then, otherwise),
        };
        let is_in_every_round = self.pending.is_empty() && self.rounds.is_empty();
        if is_of_words && needed.is_some() && self.absorb(test, is_in_every_round) {
            return self.go_to(path, then);
        }
        let before = path.hoisting;
        let ways = [(true, is_of_words.then_some(test), then), (false, negation, otherwise)];
        let [then, otherwise] = ways.map(|(outcome, learned, target)| {
            path.hoisting = if is_invariant { before.after_test(label, outcome) } else { before };
            self.fork(&path, learned, target)
        });
        self.close(path.block, Exit::Branch { test, then, otherwise });
    }

    /// Makes a block for the path to branch to where `learned` holds, and leads that to the original `target`.
    fn fork(&mut self, path: &Path, learned: Option<Test>, target: Label) -> Label {
        let block = self.new_block();
        self.function.blocks[block].is_cold = self.function.blocks[target].is_cold;
        let mut way = Path { block, ..path.clone() };
        way.holds.extend(learned);
        self.go_to(way, target);
        block
    }

    fn go_to(&mut self, path: Path, target: Label) {
        if target == self.subject.cycle.header {
            self.rounds.push(path);
        } else if self.subject.cycle.blocks.contains(&target) {
            self.pending.entry(target).or_default().push(path);
        } else {
            self.assign_originals(&path, target);
            self.close(path.block, Exit::Jump(target));
        }
    }

    /// Gives the original variables the values that the original block `target` expects.
    fn assign_originals(&mut self, path: &Path, target: Label) {
        for original in self.live_at(target) {
            self.push(path.block, Inst::Copy { to: original, from: path.values[&original] });
        }
    }
}

impl Path {
    /// Replaces original variables with what they hold.
    fn substitute<'a>(&self, operands: impl IntoIterator<Item = &'a mut Operand>) {
        for operand in operands {
            if let Some(&value) = operand.as_var().and_then(|var| self.values.get(&var)) {
                *operand = value;
            }
        }
    }
}
