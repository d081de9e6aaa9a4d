//! Where each value of a routine comes from, and which tests the routine makes of it.
//!
//! Inference does not follow branches, so in `if x != null { x.run() }` the call still sees null. A check therefore
//! keeps quiet about a value that its routine tests anywhere. Values that a PHI joins count as one for that.

use hako_base::{BinaryOp, IdVec, Literal, Op, Tables, UnaryOp};
use hako_builtins::SyntaxId;
use hako_mir::{Inst, Phi, Routine, Terminator, Value};

#[derive(Clone, Copy)]
pub(crate) enum Definition<'a> {
    /// `me`, a parameter or a captured variable.
    Input,
    Instruction(&'a Inst<Value>),
    Phi(&'a Phi),
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Tests {
    /// It is used as a condition.
    pub(crate) of_truth: bool,
    /// It is compared with null.
    pub(crate) for_null: bool,
    /// It is asked for its type or its variant, or a closure has it and may test it in any way.
    pub(crate) of_type: bool,
}

impl Tests {
    pub(crate) fn allow_for_null(self) -> bool {
        self.of_truth || self.for_null || self.of_type
    }
}

pub(crate) struct Uses<'a> {
    pub(crate) definitions: IdVec<Value, Definition<'a>>,
    /// Leads from a value towards the one that stands for all those joined to it.
    leaders: IdVec<Value, Value>,
    tests: IdVec<Value, Tests>,
}

impl<'a> Uses<'a> {
    pub(crate) fn of(routine: &'a Routine, tables: &Tables) -> Uses<'a> {
        let count = routine.value_count as usize;
        let definitions = IdVec::filled(Definition::Input, count);
        let mut uses = Uses {
            leaders: definitions.ids().collect(),
            definitions,
            tests: IdVec::filled(Tests::default(), count),
        };
        for phi in &routine.phis {
            uses.definitions[phi.result] = Definition::Phi(phi);
            for &(_, input) in routine.inputs_of(phi) {
                uses.join(phi.result, input);
            }
        }
        // A leader is below those that it leads, so this leaves each value one step from the end.
        for value in uses.leaders.ids() {
            uses.leaders[value] = uses.leaders[uses.leaders[value]];
        }
        for inst in &routine.insts {
            if let Some(result) = inst.result {
                uses.definitions[result] = Definition::Instruction(inst);
            }
        }
        for inst in &routine.insts {
            uses.note_tests(inst.op, routine.operands_of(inst), tables);
        }
        for block in routine.blocks.values() {
            if let Terminator::Branch { condition, .. } = block.terminator {
                uses.tests_mut(condition).of_truth = true;
            }
        }
        uses
    }

    fn join(&mut self, first: Value, second: Value) {
        let [first, second] = [first, second].map(|mut value| {
            while self.leaders[value] != value {
                self.leaders[value] = self.leaders[self.leaders[value]];
                value = self.leaders[value];
            }
            value
        });
        self.leaders[first.max(second)] = first.min(second);
    }

    fn note_tests(&mut self, op: Op, operands: &[Value], tables: &Tables) {
        match op {
            Op::Unary(UnaryOp::Not | UnaryOp::Truth) => self.tests_mut(operands[0]).of_truth = true,
            Op::Binary(BinaryOp::Equal | BinaryOp::NotEqual) | Op::OneOf
                if operands.iter().any(|&operand| self.constant(operand) == Some(Literal::Null)) =>
            {
                for &operand in operands {
                    self.tests_mut(operand).for_null = true;
                }
            }
            Op::IsType(_) | Op::IsVariant(_) | Op::LacksKey(_) => self.tests_mut(operands[0]).of_type = true,
            Op::CallMethod(name) if matches!(tables[name].as_str(), "is" | "type_name") => {
                self.tests_mut(operands[0]).of_type = true
            }
            Op::CallBuiltin(name)
                if tables[name] == SyntaxId::IsOk.name() || tables[name] == SyntaxId::IsErr.name() =>
            {
                self.tests_mut(operands[0]).of_type = true
            }
            Op::Closure(_) | Op::NewCell => {
                for &operand in operands {
                    self.tests_mut(operand).of_type = true;
                }
            }
            _ => {}
        }
    }

    fn tests_mut(&mut self, value: Value) -> &mut Tests {
        &mut self.tests[self.leaders[value]]
    }

    pub(crate) fn tests(&self, value: Value) -> Tests {
        self.tests[self.leaders[value]]
    }

    /// The same for all values that PHIs join.
    pub(crate) fn leader(&self, value: Value) -> Value {
        self.leaders[value]
    }

    pub(crate) fn instruction(&self, value: Value) -> Option<&'a Inst<Value>> {
        if let Definition::Instruction(inst) = self.definitions[value] { Some(inst) } else { None }
    }

    pub(crate) fn constant(&self, value: Value) -> Option<Literal> {
        if let Op::Const(literal) = self.instruction(value)?.op { Some(literal) } else { None }
    }

    /// The values that flow into this one through PHIs, and are not PHIs themselves. It gives up after a few.
    pub(crate) fn sources(&self, routine: &Routine, value: Value) -> Vec<Value> {
        const MOST_VALUES: usize = 64;
        let mut found = vec![value];
        for next in 0..MOST_VALUES {
            if let Some(Definition::Phi(phi)) = found.get(next).map(|&value| self.definitions[value]) {
                for &(_, input) in routine.inputs_of(phi).iter().take(MOST_VALUES) {
                    if !found.contains(&input) {
                        found.push(input);
                    }
                }
            }
        }
        found.retain(|&value| !matches!(self.definitions[value], Definition::Phi(_)));
        found
    }
}
