//! The constants that a routine uses as the keys of maps.

use hako_base::{Literal, Op, Tables, Text};
use hako_builtins::{EntryId, MapId, Owner, method_id};
use hako_mir::{Routine, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::is_short_literal;

/// Whether a map takes the first argument of this method as the one key that it reads or writes.
pub(crate) fn takes_key(name: &str, arguments: usize) -> bool {
    matches!(
        method_id(Owner::Map, name, arguments),
        Some(EntryId::Map(MapId::Get | MapId::GetOr | MapId::Set))
    )
}

pub(super) fn constant_keys(routine: &Routine, tables: &Tables) -> FxHashMap<Value, Text> {
    let mut keys = FxHashSet::<Value>::default();
    for inst in &routine.insts {
        match (inst.op, routine.operands_of(inst)) {
            (Op::Map, entries) if is_short_literal(Op::Map, entries.len()) => {
                keys.extend(entries.iter().step_by(2))
            }
            (Op::CallMethod(name), [_, key, rest @ ..]) if takes_key(&tables[name], 1 + rest.len()) => {
                keys.insert(*key);
            }
            _ => {}
        }
    }
    let texts = routine.insts.iter().filter_map(|inst| match (inst.op, inst.result) {
        (Op::Const(Literal::String(text)), Some(value)) if keys.contains(&value) => {
            Some((value, tables[text].clone()))
        }
        _ => None,
    });
    texts.collect()
}
