//! Propagates constants and copies, and folds what they decide.
//!
//! After `x1 = 2` and `x2 = Add x1, 3`, the second becomes `x2 = 5`. After `x3 = a < b`, a branch on `x3 !=
//! 0` becomes a branch on `a < b`.
//!
//! The IR is not SSA, so what is learned about a variable may stop being true. If the variable, and all that
//! it is made from, are assigned only once, it is true everywhere. Otherwise it is used only until the end of
//! the block, or until one of them is assigned again.

use std::cmp::Ordering;

use hako_base::IdVec;
use hako_lir::{BinaryOpcode, Exit, Function, Inst, Operand, Relation, Test, UnaryOpcode, Var};
use rustc_hash::FxHashMap;

/// What a variable is known to hold.
#[derive(Clone, Copy)]
enum Meaning {
    /// The same as this constant or other variable.
    Same(Operand),
    /// 1 where the test holds, and otherwise 0.
    Outcome(Test),
}

struct Folder {
    /// How many places in the function assign each variable.
    assignments: IdVec<Var, u32>,
    /// The meanings that hold in the whole function.
    everywhere: IdVec<Var, Option<Meaning>>,
    /// The meanings learned in the current block, each with the `time` when it was learned.
    here: FxHashMap<Var, (Meaning, u32)>,
    /// The `time` of each variable's latest assignment.
    assigned_at: IdVec<Var, u32>,
    /// How many instructions have been visited.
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
    for var in results.chain(function.params.iter().copied()) {
        folder.assignments[var] += 1;
    }
    for block in function.blocks.values_mut() {
        folder.here.clear();
        for inst in &mut block.insts {
            folder.inst(inst);
        }
        folder.exit(&mut block.exit);
    }
}

impl Folder {
    fn meaning(&self, operand: Operand) -> Option<Meaning> {
        let var = operand.as_var()?;
        if let Some(meaning) = self.everywhere[var] {
            return Some(meaning);
        }
        let &(meaning, learned_at) = self.here.get(&var)?;
        let is_current = variables(meaning).all(|source| self.assigned_at[source] < learned_at);
        is_current.then_some(meaning)
    }

    fn substitute(&self, operand: &mut Operand) {
        if let Some(Meaning::Same(same)) = self.meaning(*operand) {
            *operand = same;
        }
    }

    fn inst(&mut self, inst: &mut Inst) {
        for operand in inst.operands_mut() {
            self.substitute(operand);
        }
        if let Some(to) = inst.results().next()
            && let Some(from) = folded(inst)
        {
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
            let Some(meaning) = meaning else { continue };
            let is_assigned_once = |var: Var| self.assignments[var] == 1;
            if is_assigned_once(var) && variables(meaning).all(is_assigned_once) {
                self.everywhere[var] = Some(meaning);
            } else {
                self.here.insert(var, (meaning, self.time));
            }
        }
    }

    fn exit(&self, exit: &mut Exit) {
        for operand in exit.operands_mut() {
            self.substitute(operand);
        }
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

/// The variables that the meaning speaks of.
fn variables(meaning: Meaning) -> impl Iterator<Item = Var> {
    let operands = match meaning {
        Meaning::Same(operand) => [operand, operand],
        Meaning::Outcome(test) => [test.a, test.b],
    };
    operands.into_iter().filter_map(Operand::as_var)
}

/// Whether the test holds, if both operands are constants.
pub(crate) fn decided(Test { relation, a, b }: Test) -> Option<bool> {
    // There is no ordering if either is NaN.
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
        Relation::Equal => ordering.is_some_and(Ordering::is_eq),
        Relation::NotEqual => ordering.is_none_or(Ordering::is_ne),
        Relation::Less | Relation::Below => ordering.is_some_and(Ordering::is_lt),
        Relation::LessOrEqual | Relation::BelowOrEqual => ordering.is_some_and(Ordering::is_le),
    })
}

/// The instruction's result, if that is a constant or one of its operands.
pub(crate) fn folded(inst: &Inst) -> Option<Operand> {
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
            BinaryOpcode::Divide => a.checked_div(b)?,
            BinaryOpcode::Remainder => a.checked_rem(b)?,
            _ => return None,
        }),
        Inst::Binary {
            op:
                BinaryOpcode::Add
                | BinaryOpcode::Subtract
                | BinaryOpcode::Or
                | BinaryOpcode::Xor
                | BinaryOpcode::ShiftLeft,
            a,
            b: Int(0),
            ..
        } => a,
        Inst::Binary {
            op: BinaryOpcode::Add | BinaryOpcode::Or | BinaryOpcode::Xor, a: Int(0), b, ..
        } => b,
        _ => return None,
    })
}
