//! The guard: the code before a fast version, which computes its invariants and tests them.

use hako_abi::{ElementKind, layout, short_string};
use hako_base::Id;
use hako_lir::{
    Address, BinaryOpcode, Exit, Inst, Label, LinkId, Operand, Region, Relation, Test, Type, Var,
};
use rustc_hash::FxHashMap;

use super::version::{Choices, Path, TestPlace, Walk};
use super::{MOST_VERSIONS, SHORTCUT_TEST};
use crate::tidy::folded;

pub(super) struct Guard {
    /// Its last block, which has no exit yet.
    pub(super) end: Label,
    /// The result of each of its instructions. In the key, the result is [`no_result`].
    results: FxHashMap<(Inst, Type), Var>,
    /// The tests of words that hold once it has been passed.
    pub(super) holds: Vec<Test>,
    choices: Choices,
    /// See `Version::alternatives`.
    pub(super) alternatives: Vec<(Label, Choices)>,
    /// See `Version::without_shortcuts`.
    pub(super) without_shortcuts: Option<Label>,
}

/// Stands for the result of an instruction that has not been given a variable yet.
pub(super) fn no_result() -> Var {
    Var::new(0)
}

fn with_result(mut inst: Inst, var: Var) -> Inst {
    inst.results_mut().for_each(|result| *result = var);
    inst
}

impl Guard {
    pub(super) fn new(entry: Label, choices: Choices) -> Guard {
        Guard {
            end: entry,
            results: FxHashMap::default(),
            holds: Vec::new(),
            choices,
            alternatives: Vec::new(),
            without_shortcuts: None,
        }
    }

    /// The result of the instruction, if the guard has it already.
    pub(super) fn result_of(&self, inst: &Inst, ty: Type) -> Option<Operand> {
        self.results.get(&(with_result(inst.clone(), no_result()), ty)).map(|&var| var.into())
    }

    /// Whether the test asks if a string is long, or if an array has the storage that is tried first.
    fn is_test_of_form(&self, test: Test) -> bool {
        const MARK: i64 = short_string::MARK as i64;
        let is_form = |inst: &Inst| match *inst {
            Inst::Binary { op: BinaryOpcode::And, b: Operand::Int(MARK), .. } => test.b == 0.into(),
            Inst::Load { from, .. } => {
                from.region == Region::ArrayHead && from.offset == layout::ARRAY_ELEMENT_KIND as i32
            }
            _ => false,
        };
        test.relation == Relation::Equal && self.instruction_of(test.a).is_some_and(is_form)
    }

    /// See [`SHORTCUT_TEST`].
    fn is_test_for_shortcut(&self, test: Test) -> bool {
        let is_storage = |from: Address| {
            (from.region, from.offset, from.width)
                == (Region::ArrayHead, layout::ARRAY_ELEMENT_KIND as i32, SHORTCUT_TEST)
        };
        (test.relation, test.b) == (Relation::Equal, (ElementKind::Float as i64).into())
            && matches!(self.instruction_of(test.a), Some(&Inst::Load { from, .. }) if is_storage(from))
    }

    fn instruction_of(&self, operand: Operand) -> Option<&Inst> {
        self.results.iter().find(|&(_, &var)| operand == var.into()).map(|((inst, _), _)| inst)
    }
}

impl Walk<'_> {
    /// Adds an instruction to the guard, unless it is there already, and gives its result.
    pub(super) fn hoist(&mut self, inst: Inst, ty: Type) -> Operand {
        if let Some(known) = folded(&inst).or_else(|| self.guard.result_of(&inst, ty)) {
            return known;
        }
        let var = self.function.vars.push(ty);
        self.push(self.guard.end, with_result(inst.clone(), var));
        self.guard.results.insert((with_result(inst, no_result()), ty), var);
        var.into()
    }

    pub(super) fn hoist_binary(&mut self, op: BinaryOpcode, a: Operand, b: impl Into<Operand>) -> Operand {
        self.hoist(Inst::Binary { to: no_result(), op, a, b: b.into() }, Type::Word)
    }

    pub(super) fn hoist_select(&mut self, test: Test, then: Operand, otherwise: Operand) -> Operand {
        self.hoist(Inst::Select { to: no_result(), test, then, otherwise }, Type::Word)
    }

    /// Hoists a computation on invariants. A division stays, as it may trap where its test has not been made.
    pub(super) fn hoist_if_invariant(&mut self, inst: &Inst, ty: Type) -> Option<Operand> {
        let may_trap =
            matches!(inst, Inst::Binary { op: BinaryOpcode::Divide | BinaryOpcode::Remainder, .. });
        let is_invariant = inst.operands().all(|operand| self.is_invariant(operand));
        (is_invariant && !may_trap).then(|| self.hoist(inst.clone(), ty))
    }

    /// Makes the guard go to `otherwise` unless the test has this outcome.
    fn require_outcome(&mut self, test: Test, outcome: bool, otherwise: Label) {
        let next = self.new_block();
        let is_of_words = self.function.type_of(test.a) == Type::Word;
        let holds = is_of_words.then(|| if outcome { test } else { test.negated() });
        let exit = match holds {
            Some(test) => Exit::Branch { test, then: next, otherwise },
            None if outcome => Exit::Branch { test, then: next, otherwise },
            None => Exit::Branch { test, then: otherwise, otherwise: next },
        };
        self.close(self.guard.end, exit);
        self.guard.end = next;
        self.guard.holds.extend(holds);
    }

    pub(super) fn require(&mut self, test: Test) {
        self.require_outcome(test, true, self.subject.general);
    }

    pub(super) fn require_equal(&mut self, var: Var, value: i64) {
        self.require(Test { relation: Relation::Equal, a: var.into(), b: value.into() });
    }

    /// Gives the test's outcome. A version takes the shortcuts of all its invariant arrays, which the guard then
    /// tests, or of none, which needs no test.
    fn settle_shortcut(&mut self, test: Test) -> bool {
        if self.assumptions.takes_shortcuts {
            let detour = self.guard.without_shortcuts.unwrap_or_else(|| self.way_to_general());
            self.guard.without_shortcuts = Some(detour);
            self.require_outcome(test, true, detour);
        }
        self.assumptions.takes_shortcuts
    }

    /// A block that may be led to another version later.
    fn way_to_general(&mut self) -> Label {
        let block = self.new_block();
        self.close(block, Exit::Jump(self.subject.general));
        block
    }

    /// Moves the test of invariants at `place` into the guard, and gives the outcome
    /// that this version is for. Gives `None` if the test has to stay in the loop.
    pub(super) fn test_before_loop(
        &mut self,
        place: TestPlace,
        test: Test,
        needed: Option<bool>,
    ) -> Option<bool> {
        if self.guard.is_test_for_shortcut(test) {
            return Some(self.settle_shortcut(test));
        }
        let chosen =
            self.guard.choices.iter().find(|&&(other, _)| other == place).map(|&(_, outcome)| outcome);
        if let Some(outcome) = needed.or(chosen) {
            self.require_outcome(test, outcome, self.subject.general);
            return Some(outcome);
        }
        if self.guard.alternatives.len() < self.assumptions.spare_versions {
            let alternative = self.way_to_general();
            self.guard
                .alternatives
                .push((alternative, [&self.guard.choices[..], &[(place, false)]].concat()));
            self.guard.choices.push((place, true));
            self.require_outcome(test, true, alternative);
            return Some(true);
        }
        // A loop over a short string is soon over, and the other storages are less likely.
        self.guard.is_test_of_form(test).then(|| {
            self.require(test);
            true
        })
    }

    /// The same for the switch that ends the original block `label`: a call of an invariant closure, say. Gives the
    /// target that this version is for.
    pub(super) fn switch_before_loop(
        &mut self,
        path: &Path,
        label: Label,
        value: Operand,
        cases: &[(LinkId, Label)],
        otherwise: Label,
    ) -> Option<Label> {
        if !self.is_invariant(value) {
            return None;
        }
        let blocks = &self.subject.cycle.blocks;
        let is_case = |case| Test { relation: Relation::Equal, a: value, b: Operand::Link(case) };
        let staying: Vec<_> = cases.iter().filter(|(_, target)| blocks.contains(target)).collect();
        if let [&(case, target)] = staying[..]
            && !blocks.contains(&otherwise)
        {
            self.require(is_case(case));
            return Some(target);
        }
        // With more, most values would get the last version, which has all of the switch.
        if cases.len() > MOST_VERSIONS {
            return None;
        }
        for (index, &(case, target)) in cases.iter().enumerate() {
            let test = is_case(case);
            let needed = (!blocks.contains(&target)).then_some(false);
            if self.outcome(path, test).or_else(|| self.test_before_loop((label, index), test, needed))? {
                return Some(target);
            }
        }
        Some(otherwise)
    }
}
