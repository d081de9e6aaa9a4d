//! Checks the facts of each loop against its instructions.

use std::collections::BTreeMap;

use hako_base::{BinaryOp, Id, IdVec, Literal, Op, Tables, ensure};
use hako_builtins::{EntryId, Owner, StringId, method_id};

use super::{Checked, Verifier};
use crate::{
    BlockId, ControlForm, Counter, Inst, LoopFacts, LoopPattern, LoopShape, Phi, PromotionKind, Terminator,
    UpdateKind, Value,
};

/// The least and the most of a sum. `None` is no bound.
type Bounds = (Option<i128>, Option<i128>);

#[derive(Clone, Copy)]
enum Definition<'a> {
    Input,
    Phi(&'a Phi),
    Inst(&'a Inst<Value>),
}

/// How a value comes from a carrier's earlier values.
enum Link {
    Choice(Vec<Value>),
    /// `from op operand`, with the operand if it is an Integer constant.
    Operation {
        from: Value,
        op: BinaryOp,
        operand: Option<i64>,
    },
}

struct FactChecker<'a> {
    verifier: &'a Verifier<'a>,
    tables: &'a Tables,
    definitions: IdVec<Value, Definition<'a>>,
    /// Whether control can come to each block's end. It cannot after an instruction that always fails.
    is_completed: IdVec<BlockId, bool>,
}

pub(super) fn check(verifier: &Verifier<'_>, tables: &Tables) -> Checked {
    let routine = verifier.routine;
    let mut definitions = IdVec::filled(Definition::Input, routine.value_count as usize);
    let mut is_completed = IdVec::filled(false, routine.blocks.len());
    for block in routine.blocks.ids() {
        for phi in routine.phis_of(block) {
            definitions[phi.result] = Definition::Phi(phi);
        }
        let insts = routine.insts_of(block);
        for (inst, result) in insts.iter().filter_map(|inst| Some((inst, inst.result?))) {
            definitions[result] = Definition::Inst(inst);
        }
        let is_handler = insts.first().is_some_and(|inst| inst.op == Op::Caught);
        let is_entered = block.index() == 0
            || is_handler
            || verifier.predecessors[block].iter().any(|&source| is_completed[source]);
        is_completed[block] =
            is_entered && !insts.iter().any(|inst| matches!(inst.op, Op::NoMatch | Op::Raise));
    }
    let checker = FactChecker { verifier, tables, definitions, is_completed };
    for shape in routine.control_forms.iter().filter_map(ControlForm::as_loop) {
        if let Some(facts) = &shape.facts {
            checker.check_loop(shape, facts)?;
        }
    }
    Ok(())
}

impl FactChecker<'_> {
    fn check_loop(&self, shape: &LoopShape<BlockId>, facts: &LoopFacts<Value>) -> Checked {
        let id = shape.id;
        for &value in &facts.invariants {
            self.verifier.check_use("Invariant", value, (shape.preheader, usize::MAX))?;
        }
        for &(value, literal) in &facts.constants {
            self.verifier.check_use("Captured", value, (shape.preheader, usize::MAX))?;
            ensure!(
                "Captured",
                self.literal(value) == Some(literal),
                "{value} is not the constant {literal:?}"
            );
        }
        for &(carrier, update) in &facts.updates {
            ensure!(
                "Update",
                self.holds(shape, carrier, update),
                "the rounds of {id} are no {update:?} of {carrier}"
            );
        }
        for &(value, kind) in &facts.promotions {
            ensure!(
                "Promotion",
                self.promotion(shape, value) == Some(kind),
                "{value} is no {kind:?} of {id}"
            );
        }
        if let Some(counter) = facts.counter {
            self.check_counter(shape, facts, counter)?;
        }
        let has_test =
            matches!(self.verifier.routine.blocks[shape.header].terminator, Terminator::Branch { .. });
        let fits = match facts.pattern {
            LoopPattern::InfiniteEarlyExit => !has_test,
            pattern if pattern.runs_to_its_end() => shape.break_targets.is_empty(),
            _ => true,
        };
        ensure!("Pattern", fits, "{id} is not left as a loop of the pattern {:?} is", facts.pattern);
        Ok(())
    }

    fn check_counter(
        &self,
        shape: &LoopShape<BlockId>,
        facts: &LoopFacts<Value>,
        counter: Counter<Value>,
    ) -> Checked {
        let (routine, Counter { value, start, step, bound }) = (self.verifier.routine, counter);
        ensure!(
            "Counter",
            step != 0 && facts.step_of(value) == Some(step),
            "the step of {value} is not {step}"
        );
        let first = self.header_phi(shape, value).map(|phi| routine.inputs_of(phi)[0].1);
        ensure!("Counter", first == Some(start), "{value} does not start as {start}");

        let Some((op, bound)) = bound else { return Ok(()) };
        let is_the_test = match routine.blocks[shape.header].terminator {
            Terminator::Branch { condition, then, otherwise } => {
                [Some(then), Some(otherwise)] == [shape.body, shape.exit]
                    && self.inst(condition).is_some_and(|test| {
                        test.op == Op::Binary(op) && routine.operands_of(test) == [value, bound]
                    })
            }
            _ => false,
        };
        ensure!("Counter", is_the_test, "the test of {} is not {value} {} {bound}", shape.id, op.symbol());
        if self.literal(bound).is_some() {
            return Ok(());
        }
        self.verifier.check_use("Counter", bound, (shape.preheader, usize::MAX))
    }

    fn inst(&self, value: Value) -> Option<&Inst<Value>> {
        match self.definitions.get(value)? {
            Definition::Inst(inst) => Some(inst),
            _ => None,
        }
    }

    fn literal(&self, value: Value) -> Option<Literal> {
        match self.inst(value)?.op {
            Op::Const(literal) => Some(literal),
            _ => None,
        }
    }

    fn header_phi(&self, shape: &LoopShape<BlockId>, value: Value) -> Option<&Phi> {
        match self.definitions.get(value)? {
            Definition::Phi(phi) if self.verifier.definitions[value]?.0 == shape.header => Some(phi),
            _ => None,
        }
    }

    /// The promotion that a value would be fit for.
    fn promotion(&self, shape: &LoopShape<BlockId>, value: Value) -> Option<PromotionKind> {
        let call = self.inst(value)?;
        let (block, _) = self.verifier.definitions[value]?;
        let Op::CallMethod(name) = call.op else { return None };
        match method_id(Owner::String, &self.tables[name], call.operands.len() - 1)? {
            _ if !self.verifier.dominators.dominates(shape.header, block) => None,
            EntryId::String(StringId::IndexOf) => Some(PromotionKind::DigitPos),
            EntryId::String(StringId::Substring | StringId::CharAt) => Some(PromotionKind::Trim),
            _ => None,
        }
    }

    fn holds(&self, shape: &LoopShape<BlockId>, carrier: Value, update: UpdateKind) -> bool {
        let Some(phi) = self.header_phi(shape, carrier) else { return false };
        // An update speaks only of rounds that are followed by another.
        let latch =
            self.verifier.routine.inputs_of(phi).get(1).filter(|&&(latch, _)| self.is_completed[latch]);
        let Some(&(_, next)) = latch else { return true };
        let Some(chain) = self.chain(carrier, next) else { return false };

        let mut operations = chain.iter().filter_map(|(_, link)| match *link {
            Link::Operation { op, operand, .. } => Some((op, operand)),
            Link::Choice(_) => None,
        });
        let is_step = |op, operand: Option<i64>| op != BinaryOp::Multiply && operand.is_some();
        let added = || {
            total(&chain, carrier, next, |op, operand| match op {
                BinaryOp::Add => operand.map(i128::from),
                BinaryOp::Subtract => operand.map(|step| -i128::from(step)),
                _ => None,
            })
        };
        match update {
            UpdateKind::Step(step) => added() == Some((Some(step.into()), Some(step.into()))),
            UpdateKind::VaryingStep { least, most } => added().is_some_and(|(lowest, highest)| {
                least.is_none_or(|least| lowest.is_some_and(|lowest| lowest >= least.into()))
                    && most.is_none_or(|most| highest.is_some_and(|highest| highest <= most.into()))
            }),
            UpdateKind::Accumulation => {
                operations.all(|(op, operand)| op == BinaryOp::Add || is_step(op, operand))
            }
            UpdateKind::Subtraction => {
                operations.all(|(op, operand)| op == BinaryOp::Subtract || is_step(op, operand))
            }
            UpdateKind::StringAppend => operations.all(|(op, _)| op == BinaryOp::Add),
            UpdateKind::NumberAccumulation { base } => {
                let multiplications = total(&chain, carrier, next, |op, operand| match op {
                    BinaryOp::Multiply => (operand == Some(base)).then_some(1),
                    _ => Some(0),
                });
                multiplications == Some((Some(1), Some(1)))
            }
        }
    }

    /// The values on the ways from `carrier` to `next`, in the order of their definitions. Gives `None` unless
    /// every way to `next` starts at the carrier, and only adds to it, subtracts from it or multiplies it.
    fn chain(&self, carrier: Value, next: Value) -> Option<Vec<(Value, Link)>> {
        let routine = self.verifier.routine;
        let mut links = BTreeMap::new();
        let mut pending = vec![next];
        while let Some(value) = pending.pop() {
            let key = (self.verifier.definitions[value]?, value);
            if value == carrier || links.contains_key(&key) {
                continue;
            }
            let link = match self.definitions[value] {
                _ if key.0 < self.verifier.definitions[carrier]? => return None,
                Definition::Phi(_) if key.0 == self.verifier.definitions[carrier]? => return None,
                Definition::Phi(phi) => {
                    let inputs = routine.inputs_of(phi).iter().filter(|&&(source, _)| {
                        self.is_completed[source]
                            || matches!(routine.blocks[source].terminator, Terminator::Try { .. })
                    });
                    let inputs: Vec<_> = inputs.map(|&(_, input)| input).collect();
                    pending.extend(&inputs);
                    Link::Choice(inputs)
                }
                Definition::Inst(
                    inst @ &Inst {
                        op: Op::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply)),
                        ..
                    },
                ) => {
                    let &[from, operand] = routine.operands_of(inst) else { return None };
                    pending.push(from);
                    let operand = if let Some(Literal::Int(operand)) = self.literal(operand) {
                        Some(operand)
                    } else {
                        None
                    };
                    Link::Operation { from, op, operand }
                }
                _ => return None,
            };
            links.insert(key, link);
        }
        Some(links.into_iter().map(|((_, value), link)| (value, link)).collect())
    }
}

/// The bounds of the sum of `weight` over the operations on any way from `carrier` to `next`. Gives `None` if an
/// operation has no weight.
fn total(
    chain: &[(Value, Link)],
    carrier: Value,
    next: Value,
    weight: impl Fn(BinaryOp, Option<i64>) -> Option<i128>,
) -> Option<Bounds> {
    let mut sums = BTreeMap::from([(carrier, (Some(0), Some(0)))]);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for (value, link) in chain {
            let found = match *link {
                Link::Choice(ref inputs) => {
                    inputs.iter().filter_map(|input| sums.get(input).copied()).reduce(widest)
                }
                Link::Operation { from, op, operand } => {
                    let weight = weight(op, operand)?;
                    let add = |bound: Option<i128>| bound.map(|bound| bound + weight);
                    sums.get(&from).map(|&(least, most)| (add(least), add(most)))
                }
            };
            let Some((least, most)) = found else { continue };
            // A bound moves after the first pass only because of an inner loop, which can move it any distance.
            let bounds = match sums.get(value) {
                Some(&(old_least, old_most)) => {
                    (old_least.filter(|_| old_least == least), old_most.filter(|_| old_most == most))
                }
                None => (least, most),
            };
            has_changed |= sums.insert(*value, bounds) != Some(bounds);
        }
    }
    sums.get(&next).copied()
}

fn widest(a: Bounds, b: Bounds) -> Bounds {
    (a.0.zip(b.0).map(|(a, b)| a.min(b)), a.1.zip(b.1).map(|(a, b)| a.max(b)))
}
