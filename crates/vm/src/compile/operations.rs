//! The instruction for each MIR operation.

use hako_base::{BinaryOp, Id, MarkRole, Op, RoutineId, UnaryOp};
use hako_builtins::{self as builtins, ArrayId, EntryId, MapId};
use hako_mir::Value;

use super::{Compiler, Step};
use crate::bytecode::{Arg, FieldCache, HeapConstant, Instr, Reg, Test};

const KNOWN_BUILTIN: &str = "name resolution found the built-in";

impl<'a> Compiler<'a> {
    pub(super) fn emit_operation(&mut self, step: Step<'a>) {
        let (op, operands) = (step.inst.op, step.operands);
        let instr = match op {
            Op::Release | Op::Mark(_, MarkRole::AfterOperation) => return,
            Op::Mark(mark, role) => {
                Instr::Mark { role, mark: mark.index() as u32, variables: self.args(operands) }
            }
            Op::SetField(name) => Instr::SetField {
                object: self.reg(operands[0]),
                value: self.arg(operands[1]),
                name: self.symbol(name),
                cache: FieldCache::EMPTY,
            },
            Op::StoreGlobal(item) => Instr::StoreGlobal {
                global: self.linker.global(&self.tables[item]),
                value: self.arg(operands[0]),
            },
            Op::StoreCell => Instr::StoreCell { cell: self.reg(operands[0]), value: self.arg(operands[1]) },
            Op::Raise => Instr::Raise { error: self.src(operands[0]) },
            Op::Halt => Instr::Halt { result: self.src(operands[0]) },
            Op::NoMatch => Instr::NoMatch { subject: self.src(operands[0]) },
            Op::LateError(message) => {
                Instr::LateError { message: self.asm.constant(self.tables[message].as_str().into()) }
            }
            _ => {
                let result = step.inst.result.expect("every other operation has a result");
                let dst = self.home(result);
                if let Op::CallMethod(name) = op {
                    self.emit_shortcut(name, operands, result);
                }
                if op.is_call() { self.call(op, dst, operands) } else { self.computation(op, dst, operands) }
            }
        };
        self.asm.emit(instr);
    }

    fn computation(&mut self, op: Op, dst: Reg, operands: &[Value]) -> Instr {
        let (linker, tables) = (self.linker, self.tables);
        match op {
            Op::Unary(op) => self.unary(op, dst, operands[0]),
            Op::Binary(op) => self.binary(op, dst, operands[0], operands[1]),
            Op::OneOf => {
                Instr::OneOf { dst, subject: self.src(operands[0]), choices: self.args(&operands[1..]) }
            }
            Op::Array => Instr::NewArray { dst, items: self.args(operands) },
            Op::Map => Instr::NewMap { dst, entries: self.args(operands) },
            Op::GetField(name) => Instr::GetField {
                dst,
                object: self.reg(operands[0]),
                name: self.symbol(name),
                cache: FieldCache::EMPTY,
            },
            Op::LoadGlobal(item) => Instr::LoadGlobal { dst, global: linker.global(&tables[item]) },
            Op::NewCell => Instr::NewCell { dst, value: self.arg(operands[0]) },
            Op::LoadCell => Instr::LoadCell { dst, cell: self.reg(operands[0]) },
            Op::Shared(item) => Instr::LoadShared { dst, owner: linker.box_id(&tables[item]) },
            Op::SharedBuiltin(name) => {
                let shared = HeapConstant::SharedBox(tables[name].clone());
                Instr::Move { dst, src: Arg::new(self.asm.heap_constant(shared), false) }
            }
            Op::FunctionValue(item, arity) => {
                let function = linker.function_id(&tables[item].function(arity), RoutineId::main());
                Instr::LoadFunction { dst, function }
            }
            Op::Closure(routine) => Instr::NewClosure {
                dst,
                captures: self.args(operands),
                function: linker.function_id(self.function, routine),
                parameters: self.mir.routines[routine].params.len() as u32,
            },
            Op::Variant(variant) => {
                let variant = linker.variant(self.runtime, &tables[variant]);
                Instr::NewVariant { dst, payloads: self.args(operands), variant }
            }
            Op::IsVariant(variant) => {
                let variant = linker.variant(self.runtime, &tables[variant]);
                Instr::IsVariant { dst, subject: self.src(operands[0]), variant }
            }
            Op::Payload(index) => Instr::Payload { dst, subject: self.reg(operands[0]), index },
            Op::IsType(name) => {
                Instr::IsType { dst, subject: self.src(operands[0]), name: self.symbol(name) }
            }
            Op::LacksKey(name) => {
                Instr::LacksKey { dst, subject: self.src(operands[0]), name: self.symbol(name) }
            }
            Op::Caught => Instr::Caught { dst },
            _ => unreachable!("{op:?} computes nothing"),
        }
    }

    fn call(&mut self, op: Op, dst: Reg, operands: &[Value]) -> Instr {
        let (linker, tables, args) = (self.linker, self.tables, self.args(operands));
        match op {
            Op::CallFunction(item) => {
                let callee = tables[item].function(operands.len() as u32);
                Instr::CallFunction { dst, args, function: linker.function_id(&callee, RoutineId::main()) }
            }
            Op::CallBuiltin(name) => Instr::CallBuiltin {
                dst,
                args,
                builtin: builtins::function(&tables[name]).expect(KNOWN_BUILTIN),
            },
            Op::NewBuiltin(name) => {
                let builtin = builtins::constructor(&tables[name]).expect(KNOWN_BUILTIN);
                match (builtin.id, operands) {
                    (EntryId::Array(ArrayId::New), []) => Instr::NewArray { dst, items: args },
                    (EntryId::Map(MapId::New), []) => Instr::NewMap { dst, entries: args },
                    _ => Instr::CallBuiltin { dst, args, builtin },
                }
            }
            Op::CallValue => Instr::CallValue { dst, args },
            Op::CallMethod(name) => {
                let name = self.symbol(name);
                Instr::CallMethod { dst, args, name, selector: self.selectors.get(name, operands.len()) }
            }
            Op::CallStatic(item, name) => {
                Instr::CallStatic { dst, args, owner: linker.box_id(&tables[item]), name: self.symbol(name) }
            }
            Op::CallParent(item, name) => {
                Instr::CallParent { dst, args, parent: linker.box_id(&tables[item]), name: self.symbol(name) }
            }
            Op::New(item) => Instr::New { dst, args, owner: linker.box_id(&tables[item]) },
            _ => unreachable!("{op:?} is no call"),
        }
    }

    fn unary(&mut self, op: UnaryOp, dst: Reg, operand: Value) -> Instr {
        let src = self.src(operand);
        match op {
            UnaryOp::Not => Instr::Truth { wanted: false, dst, src },
            UnaryOp::Truth => Instr::Truth { wanted: true, dst, src },
            UnaryOp::RangeBound => Instr::RangeBound { dst, src },
            UnaryOp::Negate | UnaryOp::BitNot | UnaryOp::Weak | UnaryOp::Future | UnaryOp::Await => {
                Instr::Unary { op, dst, src }
            }
        }
    }

    fn binary(&mut self, op: BinaryOp, dst: Reg, left: Value, right: Value) -> Instr {
        let takes_a = self.registers.of[left].is_some() && self.is_last_read(left);
        match (op, self.registers.of[left], self.registers.of[right], self.integer(right)) {
            (BinaryOp::Add, Some(a), Some(b), _) => return Instr::Add { takes_a, dst, a, b },
            (BinaryOp::Subtract, Some(a), Some(b), _) => return Instr::Sub { dst, a, b },
            (BinaryOp::Multiply, Some(a), Some(b), _) => return Instr::Mul { dst, a, b },
            (BinaryOp::Divide, Some(a), Some(b), _) => return Instr::Div { dst, a, b },
            (BinaryOp::Remainder, Some(a), Some(b), _) => return Instr::Rem { dst, a, b },
            (BinaryOp::Add, Some(a), _, Some(b)) => return Instr::AddInt { takes_a, dst, a, b },
            (BinaryOp::Subtract, Some(a), _, Some(b)) => return Instr::SubInt { dst, a, b },
            (BinaryOp::Multiply, Some(a), _, Some(b)) => return Instr::MulInt { dst, a, b },
            (BinaryOp::Divide, Some(a), _, Some(b)) => return Instr::DivInt { dst, a, b },
            (BinaryOp::Remainder, Some(a), _, Some(b)) => return Instr::RemInt { dst, a, b },
            _ => {}
        }
        let (a, b) = (self.src(left), self.src(right));
        match op {
            BinaryOp::Add => Instr::AddAny { takes_a, dst, a, b },
            BinaryOp::Subtract => Instr::SubAny { dst, a, b },
            BinaryOp::Multiply => Instr::MulAny { dst, a, b },
            BinaryOp::Divide => Instr::DivAny { dst, a, b },
            BinaryOp::Equal | BinaryOp::NotEqual => Instr::Equal { wanted: op == BinaryOp::Equal, dst, a, b },
            BinaryOp::Less | BinaryOp::LessOrEqual | BinaryOp::Greater | BinaryOp::GreaterOrEqual => {
                Instr::Compare { test: Test::new(op, true), dst, a, b }
            }
            _ => Instr::Binary { op, dst, a, b },
        }
    }
}
