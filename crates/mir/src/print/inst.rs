//! Prints single instructions and terminators. The plan and JoinIR have the same operations, and use this
//! too.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;

use hako_base::print::{Line, comma_list, literal, strings};
use hako_base::{Op, RoutineId, Tables, Text, VariableName, VariantId};
use serde_json::{Value as Json, json};

use crate::{Inst, Terminator};

/// An operation's name, and the constant or declaration that it works with.
pub fn describe(op: Op, tables: &Tables) -> (&'static str, Option<String>) {
    let text = |text: &Text| Some(text.to_string());
    let variant = |id: VariantId| Some(tables[id].to_string());
    match op {
        Op::Const(value) => ("const", Some(literal(value, &tables.texts))),
        Op::Unary(op) => (op.name(), None),
        Op::Binary(op) => (op.name(), None),
        Op::OneOf => ("one_of", None),
        Op::Array => ("array", None),
        Op::Map => ("map", None),
        Op::LacksKey(name) => ("lacks_key", text(&tables[name])),
        Op::GetField(name) => ("get_field", text(&tables[name])),
        Op::SetField(name) => ("set_field", text(&tables[name])),
        Op::LoadGlobal(item) => ("load_global", text(&tables[item].name)),
        Op::StoreGlobal(item) => ("store_global", text(&tables[item].name)),
        Op::NewCell => ("new_cell", None),
        Op::LoadCell => ("load_cell", None),
        Op::StoreCell => ("store_cell", None),
        Op::Shared(item) => ("shared", text(&tables[item].name)),
        Op::SharedBuiltin(builtin) => ("shared_builtin", text(&tables[builtin])),
        Op::FunctionValue(item, arity) => ("function", Some(format!("{}/{arity}", tables[item].name))),
        Op::Closure(routine) => ("closure", Some(routine.to_string())),
        Op::CallFunction(item) => ("call", text(&tables[item].name)),
        Op::CallBuiltin(builtin) => ("call_builtin", text(&tables[builtin])),
        Op::CallValue => ("call_value", None),
        Op::CallMethod(name) => ("call_method", text(&tables[name])),
        Op::CallStatic(item, name) => {
            ("call_static", Some(format!("{}.{}", tables[item].name, tables[name])))
        }
        Op::CallParent(item, name) => {
            ("call_parent", Some(format!("{}.{}", tables[item].name, tables[name])))
        }
        Op::New(item) => ("new", text(&tables[item].name)),
        Op::NewBuiltin(builtin) => ("new_builtin", text(&tables[builtin])),
        Op::Variant(id) => ("variant", variant(id)),
        Op::IsVariant(id) => ("is_variant", variant(id)),
        Op::Payload(index) => ("payload", Some(index.to_string())),
        Op::IsType(name) => ("is_type", text(&tables[name])),
        Op::Caught => ("caught", None),
        Op::Raise => ("raise", None),
        Op::LateError(message) => ("late_error", Some(Json::from(tables[message].as_str()).to_string())),
        Op::NoMatch => ("no_match", None),
        Op::Halt => ("halt", None),
        Op::Release => ("release", None),
        Op::Mark(mark, role) => ("mark", Some(format!("{mark} {role:?}"))),
    }
}

/// Prints the instructions of any IR whose values are `V`.
pub struct InstPrinter<'a, V> {
    pub tables: &'a Tables,
    pub operands: &'a [V],
    names: HashMap<V, String>,
}

impl<'a, V: Copy + Eq + Hash + Display> InstPrinter<'a, V> {
    pub fn new(tables: &'a Tables, operands: &'a [V], names: &[(V, VariableName)]) -> Self {
        // A value may be given to several variables. Going backwards leaves the first name in the map.
        let names = names.iter().rev().map(|&(value, name)| (value, name.display(&tables.texts))).collect();
        InstPrinter { tables, operands, names }
    }

    /// The value, with the variable it was first given to: `v3:total`.
    pub fn value(&self, value: V) -> String {
        match self.names.get(&value) {
            Some(name) => format!("{value}:{name}"),
            None => value.to_string(),
        }
    }

    pub fn values(&self, values: &[V]) -> String {
        comma_list(values.iter().map(|&value| self.value(value)))
    }

    pub fn line(&self, inst: &Inst<V>) -> Line {
        let result = inst.result.map(|result| self.value(result));
        let text = inst_text(inst.op, self.tables, result, &self.values(inst.operands.of(self.operands)));
        Line { text, site: inst.site.visible() }
    }

    pub fn terminator<T>(&self, terminator: Terminator<V, T>, target: impl Fn(T) -> String) -> String {
        match terminator {
            Terminator::Jump(to) => format!("jump {}", target(to)),
            Terminator::Branch { condition, then, otherwise } => {
                format!("branch {} ? {} : {}", self.value(condition), target(then), target(otherwise))
            }
            Terminator::Try { ok, error } => format!("ok {} error {}", target(ok), target(error)),
            Terminator::Return(value) => format!("return {}", self.value(value)),
        }
    }

    /// The names of the values that have one.
    pub fn names_json(&self) -> Json {
        let mut names: Vec<_> = self.names.iter().map(|(value, name)| (value.to_string(), name)).collect();
        names.sort();
        names.into_iter().map(|(value, name)| (value, json!(name))).collect()
    }

    pub fn inst_json(&self, inst: &Inst<V>) -> Json {
        let (op, detail) = describe(inst.op, self.tables);
        json!({
            "op": op,
            "detail": detail,
            "result": inst.result.map(|result| result.to_string()),
            "operands": strings(inst.operands.of(self.operands)),
        })
    }
}

/// `result = op detail(operands)`, with the parts that there are.
pub fn inst_text(op: Op, tables: &Tables, result: Option<String>, operands: &str) -> String {
    let result = result.map(|result| format!("{result} = ")).unwrap_or_default();
    match describe(op, tables) {
        (name, Some(detail)) if operands.is_empty() && !op.is_call() => format!("{result}{name} {detail}"),
        (name, Some(detail)) => format!("{result}{name} {detail}({operands})"),
        (name, None) => format!("{result}{name} {operands}").trim_end().to_owned(),
    }
}

pub fn terminator_json<V: Display, T>(terminator: Terminator<V, T>, target: impl Fn(T) -> Json) -> Json {
    match terminator {
        Terminator::Jump(to) => json!({"op": "jump", "target": target(to)}),
        Terminator::Branch { condition, then, otherwise } => json!({
            "op": "branch", "condition": condition.to_string(), "then": target(then), "else": target(otherwise),
        }),
        Terminator::Try { ok, error } => json!({"op": "try", "ok": target(ok), "error": target(error)}),
        Terminator::Return(value) => json!({"op": "return", "value": value.to_string()}),
    }
}

/// The first line of a routine in any IR.
pub fn signature(id: RoutineId, inputs: &str, captures: &str) -> String {
    if captures.is_empty() {
        format!("{id}({inputs})")
    } else {
        format!("{id}({inputs}) captures {captures}")
    }
}
