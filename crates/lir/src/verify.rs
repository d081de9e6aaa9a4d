//! The verifier of the low-level IR.
//!
//! | Rule | Says |
//! |---|---|
//! | LirTypes | Every operand and result has the type that its instruction needs. |
//! | LirCalls | A helper gets as many words as it takes, and nothing gets more than fit in registers. |
//! | LirBlocks | Targets exist and are not the entry, and each other block is entered from an earlier one. |
//! | LirScratch | Accesses to the scratch area stay inside it. |

use hako_abi::{Link, REGISTER_WORDS};
use hako_base::{Id, IdVec, Violation, ensure};

use super::{Address, Callee, Exit, Function, Inst, Operand, Relation, Test, Type, Width};

type Checked = Result<(), Violation>;

pub fn verify(function: &Function) -> Checked {
    ensure!("LirCalls", function.params.len() <= REGISTER_WORDS, "the function has too many parameters");
    function.expect_all(function.params.iter().map(|&param| param.into()), Type::Word)?;
    let mut is_entered = IdVec::filled(false, function.blocks.len());
    for (label, block) in function.blocks.iter() {
        let is_entry = label.index() == 0;
        ensure!("LirBlocks", is_entry || is_entered[label], "no earlier block leads to {label}");
        for inst in &block.insts {
            function.check_inst(inst)?;
        }
        function.check_exit(&block.exit)?;
        for target in block.exit.targets() {
            ensure!(
                "LirBlocks",
                target.index() > 0 && is_entered.get(target).is_some(),
                "{label} cannot jump to {target}"
            );
            is_entered[target] = true;
        }
    }
    Ok(())
}

impl Function {
    fn expect(&self, operand: Operand, expected: Type) -> Checked {
        ensure!("LirTypes", self.type_of(operand) == expected, "{operand:?} is not a {expected:?}");
        Ok(())
    }

    fn expect_all(&self, operands: impl IntoIterator<Item = Operand>, expected: Type) -> Checked {
        operands.into_iter().try_for_each(|operand| self.expect(operand, expected))
    }

    fn check_test(&self, Test { relation, a, b }: Test) -> Checked {
        let is_unsigned = matches!(relation, Relation::Below | Relation::BelowOrEqual);
        let is_of_floats = !is_unsigned && self.type_of(a) == Type::Float;
        self.expect_all([a, b], if is_of_floats { Type::Float } else { Type::Word })
    }

    fn check_access(&self, address: Address, value: Operand) -> Checked {
        if address.base == Operand::Scratch {
            let last_word = self.scratch_bytes as i32 - size_of::<u64>() as i32;
            let is_inside = (0..=last_word).contains(&address.offset);
            ensure!("LirScratch", is_inside, "offset {} is outside the scratch area", address.offset);
        }
        self.expect(address.base, Type::Word)?;
        // Only an access of a whole word may be of a float.
        if address.width != Width::Word {
            self.expect(value, Type::Word)?;
        }
        Ok(())
    }

    fn check_inst(&self, inst: &Inst) -> Checked {
        match *inst {
            Inst::Copy { to, from } => self.expect(from, self.vars[to]),
            Inst::Unary { to, op, a } => {
                let (operand_type, result_type) = op.types();
                self.expect(a, operand_type)?;
                self.expect(to.into(), result_type)
            }
            Inst::Binary { to, op, a, b } => {
                let is_of_pairs = self.vars[to] == op.ty().pair();
                self.expect_all([to.into(), a, b], if is_of_pairs { self.vars[to] } else { op.ty() })
            }
            Inst::MatchBytes { to, from, first, .. } => {
                self.expect_all([to.into(), from.base, first], Type::Word)
            }
            Inst::Compare { to, test } => self.check_test(test).and(self.expect(to.into(), Type::Word)),
            Inst::Select { to, test, then, otherwise } => {
                self.check_test(test).and(self.expect_all([then, otherwise], self.vars[to]))
            }
            Inst::Load { to, from } => self.check_access(from, to.into()),
            Inst::Store { to, value } => self.check_access(to, value),
            Inst::StackPosition { to } => self.expect(to.into(), Type::Word),
            Inst::Call { callee, ref args, .. } => {
                let fits = match callee {
                    Callee::Helper(helper) => args.len() == helper.words(),
                    Callee::Routine(link) => matches!(self.links[link], Link::Routine(_)),
                };
                ensure!(
                    "LirCalls",
                    fits && args.len() <= REGISTER_WORDS,
                    "{callee:?} cannot take {} words",
                    args.len()
                );
                self.expect_all(args.iter().copied().chain(inst.results().map(Operand::Var)), Type::Word)
            }
        }
    }

    fn check_exit(&self, exit: &Exit) -> Checked {
        match *exit {
            Exit::Jump(_) | Exit::Unreachable => Ok(()),
            Exit::Branch { test, then, otherwise } => {
                ensure!("LirBlocks", then != otherwise, "both ways of a branch lead to {then}");
                self.check_test(test)
            }
            Exit::Switch { value, ref cases, .. } => {
                ensure!(
                    "LirTypes",
                    cases.iter().all(|&(link, _)| self.links[link].is_number()),
                    "a case is not a number"
                );
                self.expect(value, Type::Word)
            }
            Exit::Return { tag, payload } => self.expect_all([tag, payload], Type::Word),
        }
    }
}

#[cfg(test)]
mod tests {
    use hako_abi::Helper;

    use super::*;
    use crate::{Block, Label, Region, Var};

    /// The rule that a function of one block breaks. It has a word, a float and 8 bytes of scratch area.
    fn broken_rule(insts: &[Inst], exit: Exit) -> Option<&'static str> {
        let function = Function {
            vars: [Type::Word, Type::Float].into_iter().collect(),
            blocks: [Block { insts: insts.to_vec(), exit, ..Block::default() }].into_iter().collect(),
            scratch_bytes: 8,
            ..Function::default()
        };
        verify(&function).err().map(|violation| violation.invariant)
    }

    #[test]
    fn each_rule_refuses_its_damage() {
        let rule_of = |inst| broken_rule(&[inst], Exit::Unreachable);
        let copy = |to| Inst::Copy { to: Var::new(to), from: 1.into() };
        assert_eq!([copy(0), copy(1)].map(rule_of), [None, Some("LirTypes")]);

        let store = |offset| Inst::Store {
            to: Address { base: Operand::Scratch, offset, width: Width::Word, region: Region::Scratch },
            value: 1.into(),
        };
        assert_eq!([store(0), store(1)].map(rule_of), [None, Some("LirScratch")]);

        let destroy = |words| Inst::Call {
            results: [None, None],
            callee: Callee::Helper(Helper::Destroy),
            args: (0..words).map(Operand::Int).collect(),
        };
        assert_eq!([destroy(1), destroy(2)].map(rule_of), [None, Some("LirCalls")]);

        for target in [0, 1] {
            assert_eq!(broken_rule(&[], Exit::Jump(Label::new(target))), Some("LirBlocks"));
        }
    }
}
