//! Propagates constants and copies, and folds what they decide.
//!
//! A variable that is assigned once is known everywhere. Any other is known from its assignment to the end
//! of that block.

use hako_base::IdVec;
use hako_lir::{BinaryOpcode, Exit, Function, Inst, Operand, Relation, Test, UnaryOpcode, Var};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
enum Meaning {
    Same(Operand),
    /// 1 where the test holds, and otherwise 0.
    Outcome(Test),
}

struct Folder {
    assignments: IdVec<Var, u32>,
    everywhere: IdVec<Var, Option<Meaning>>,
    /// With the time of the assignment, which is out of date once an operand has been assigned later.
    here: FxHashMap<Var, (Meaning, u32)>,
    assigned_at: IdVec<Var, u32>,
    time: u32,
}

pub(super) fn fold(function: &mut Function) {
    let vars = function.vars.len();
    let mut folder = Folder {
        assignments: IdVec::filled(0, vars),
        everywhere: IdVec::filled(None, vars),
        here: FxHashMap::default(),
        assigned_at: IdVec::filled(0, vars),
        time: 0,
    };
    let results = function.blocks.values().flat_map(|block| &block.insts).flat_map(Inst::results);
    results.chain(function.params.iter().copied()).for_each(|var| folder.assignments[var] += 1);
    for block in function.blocks.values_mut() {
        folder.here.clear();
        block.insts.iter_mut().for_each(|inst| folder.inst(inst));
        folder.exit(&mut block.exit);
    }
}

impl Folder {
    fn meaning(&self, operand: Operand) -> Option<Meaning> {
        let Operand::Var(var) = operand else { return None };
        let is_current =
            |&&(meaning, time): &&(Meaning, u32)| variables(meaning).all(|var| self.assigned_at[var] < time);
        self.everywhere[var].or_else(|| self.here.get(&var).filter(is_current).map(|&(meaning, _)| meaning))
    }

    fn substitute(&self, operand: &mut Operand) {
        if let Some(Meaning::Same(same)) = self.meaning(*operand) {
            *operand = same;
        }
    }

    fn inst(&mut self, inst: &mut Inst) {
        inst.operands_mut().into_iter().for_each(|operand| self.substitute(operand));
        if let Some((to, from)) = inst.results().next().zip(folded(inst)) {
            *inst = Inst::Copy { to, from };
        }
        let meaning = match *inst {
            Inst::Copy { from, .. } => match self.meaning(from) {
                Some(outcome @ Meaning::Outcome(_)) => Some(outcome),
                _ => Some(Meaning::Same(from)),
            },
            Inst::Compare { test, .. } => Some(Meaning::Outcome(test)),
            _ => None,
        };
        self.time += 1;
        for var in inst.results() {
            self.assigned_at[var] = self.time;
            self.here.remove(&var);
            match meaning {
                Some(meaning) if variables(meaning).chain([var]).all(|it| self.assignments[it] == 1) => {
                    self.everywhere[var] = Some(meaning)
                }
                Some(meaning) => drop(self.here.insert(var, (meaning, self.time))),
                None => {}
            }
        }
    }

    fn exit(&self, exit: &mut Exit) {
        exit.operands_mut().into_iter().for_each(|operand| self.substitute(operand));
        let Exit::Branch { test, then, otherwise } = exit else { return };
        if let (Relation::NotEqual, Some(Meaning::Outcome(inner)), Operand::Int(0)) =
            (test.relation, self.meaning(test.a), test.b)
        {
            *test = inner;
        }
        if let Some(holds) = decided(*test) {
            *exit = Exit::Jump(if holds { *then } else { *otherwise });
        }
    }
}

fn variables(meaning: Meaning) -> impl Iterator<Item = Var> {
    let operands = match meaning {
        Meaning::Same(operand) => [operand, operand],
        Meaning::Outcome(test) => [test.a, test.b],
    };
    operands.into_iter().filter_map(|operand| if let Operand::Var(var) = operand { Some(var) } else { None })
}

fn decided(Test { relation, a, b }: Test) -> Option<bool> {
    let ordering = match (a, b) {
        (Operand::Int(a), Operand::Int(b))
            if matches!(relation, Relation::Below | Relation::BelowOrEqual) =>
        {
            Some((a as u64).cmp(&(b as u64)))
        }
        (Operand::Int(a), Operand::Int(b)) => Some(a.cmp(&b)),
        (Operand::Float(a), Operand::Float(b)) => f64::from_bits(a).partial_cmp(&f64::from_bits(b)),
        _ => return None,
    };
    Some(match relation {
        Relation::Equal => ordering.is_some_and(|it| it.is_eq()),
        Relation::NotEqual => ordering.is_none_or(|it| it.is_ne()),
        Relation::Less | Relation::Below => ordering.is_some_and(|it| it.is_lt()),
        Relation::LessOrEqual | Relation::BelowOrEqual => ordering.is_some_and(|it| it.is_le()),
    })
}

/// The instruction's result, if that is a constant or one of its operands.
fn folded(inst: &Inst) -> Option<Operand> {
    use Operand::{Float, Int};
    Some(match *inst {
        Inst::Compare { test, .. } => Int(decided(test)?.into()),
        Inst::Select { test, then, otherwise, .. } => {
            if decided(test)? {
                then
            } else {
                otherwise
            }
        }
        Inst::Unary { op: UnaryOpcode::IntToFloat, a: Int(a), .. } => Float((a as f64).to_bits()),
        Inst::Unary { op: UnaryOpcode::FloatToBits, a: Float(bits), .. } => Int(bits as i64),
        Inst::Unary { op: UnaryOpcode::BitsToFloat, a: Int(bits), .. } => Float(bits as u64),
        Inst::Binary { op, a: Int(a), b: Int(b), .. } => Int(match op {
            BinaryOpcode::Add => a.wrapping_add(b),
            BinaryOpcode::Subtract => a.wrapping_sub(b),
            BinaryOpcode::Multiply => a.wrapping_mul(b),
            BinaryOpcode::And => a & b,
            BinaryOpcode::Or => a | b,
            BinaryOpcode::Xor => a ^ b,
            BinaryOpcode::ShiftLeft => a.wrapping_shl(b as u32),
            BinaryOpcode::ShiftRightUnsigned => (a as u64).wrapping_shr(b as u32) as i64,
            _ => return None,
        }),
        Inst::Binary {
            op: BinaryOpcode::Add | BinaryOpcode::Or | BinaryOpcode::Xor | BinaryOpcode::ShiftLeft,
            a,
            b: Int(0),
            ..
        } => a,
        _ => return None,
    })
}
