//! What makes method calls fast: selectors, and shortcuts for the hottest built-in methods.

use hako_base::{BinaryOp, Op, TextId};
use hako_builtins::{ArrayId, EntryId, MapId, Owner, StringId, method_id};
use hako_mir::Value;
use hako_runtime::{self as runtime, Symbol};
use rustc_hash::FxHashMap;

use super::{Compiler, Step};
use crate::bytecode::{Instr, Selector};

#[derive(Default)]
pub(crate) struct Selectors(FxHashMap<(Symbol, usize), Selector>);

impl Selectors {
    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn get(&mut self, name: Symbol, operands: usize) -> Selector {
        // Multiplying by an odd number keeps the numbers distinct.
        let next = Selector((self.0.len() as u32 + 1).wrapping_mul(0x9e37_79b1));
        *self.0.entry((name, operands)).or_insert(next)
    }
}

/// What a method call means on a String, on an array and on a map.
///
/// The receiver's type is not known yet. So a shortcut is chosen by what the name means for each type that it
/// serves. What it means for the other types keeps out an alias, such as `slice`, that is more often meant for those.
fn meanings(name: &str, argc: usize) -> (Option<StringId>, Option<ArrayId>, Option<MapId>) {
    let on = |receiver| method_id(receiver, name, argc);
    (
        if let Some(EntryId::String(id)) = on(Owner::String) { Some(id) } else { None },
        if let Some(EntryId::Array(id)) = on(Owner::Array) { Some(id) } else { None },
        if let Some(EntryId::Map(id)) = on(Owner::Map) { Some(id) } else { None },
    )
}

impl<'a> Compiler<'a> {
    /// Emits what stands before a `CallMethod`, if anything does.
    pub(super) fn emit_shortcut(&mut self, name: TextId, operands: &[Value], result: Value) {
        if std::mem::take(&mut self.has_shortcut) {
            return;
        }
        let (dst, is_read) = (self.home(result), self.facts[result].reads > 0);
        let instr = match (meanings(&self.tables[name], operands.len() - 1), operands) {
            ((Some(StringId::Length), Some(ArrayId::Length), _), &[this]) => {
                Instr::Length { dst, receiver: self.reg(this) }
            }
            ((_, Some(ArrayId::Get), Some(MapId::Get)), &[this, key]) => {
                Instr::Get { dst, receiver: self.reg(this), key: self.src(key) }
            }
            ((None, None, Some(MapId::Has)), &[this, key]) => {
                Instr::Has { dst, receiver: self.reg(this), key: self.src(key) }
            }
            ((_, Some(ArrayId::Pop), _), &[this]) => Instr::Pop { dst, receiver: self.reg(this) },
            // These two leave `dst` as it was.
            ((_, Some(ArrayId::Set), Some(MapId::Set)), &[this, key, value]) if !is_read => {
                Instr::Set { receiver: self.reg(this), key: self.src(key), value: self.arg(value) }
            }
            ((_, Some(ArrayId::Push), _), &[this, value]) if !is_read => {
                Instr::Push { receiver: self.reg(this), value: self.arg(value) }
            }
            ((Some(StringId::Substring), None, _), &[this, start, end]) => {
                Instr::Substring { dst, receiver: self.src(this), start: self.src(start), end: self.src(end) }
            }
            ((Some(StringId::CharCodeAt), ..), &[this, index]) => {
                Instr::CharCodeAt { dst, receiver: self.src(this), index: self.src(index) }
            }
            ((Some(StringId::IndexOf), Some(ArrayId::IndexOf), _), &[this, part]) => {
                let from = self.asm.constant(runtime::Value::int(0));
                Instr::IndexOf { dst, receiver: self.src(this), part: self.src(part), from }
            }
            ((Some(StringId::IndexOf), ..), &[this, part, from]) => {
                Instr::IndexOf { dst, receiver: self.src(this), part: self.src(part), from: self.src(from) }
            }
            _ => return,
        };
        self.asm.emit(instr);
    }

    /// Emits one shortcut for both steps if they are `end = i + 1` and `text.substring(i, end)`.
    pub(super) fn emit_char_at(&mut self, sum: Step<'a>, call: Step<'a>) {
        if let (Op::Binary(BinaryOp::Add), &[index, one]) = (sum.inst.op, sum.operands)
            && let (Op::CallMethod(name), &[text, start, end]) = (call.inst.op, call.operands)
            && let (Some(result), Some(index_register)) = (call.inst.result, self.registers.of[index])
            && (start, Some(end), self.integer(one)) == (index, sum.inst.result, Some(1))
            && self.facts[end].reads == 1
            && matches!(meanings(&self.tables[name], 2), (Some(StringId::Substring), None, _))
        {
            let instr =
                Instr::CharAt { dst: self.home(result), receiver: self.src(text), index: index_register };
            self.asm.emit(instr);
            self.has_shortcut = true;
        }
    }
}
