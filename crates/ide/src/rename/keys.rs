//! Refuses to rename a field whose name a run writes out, as the key of a JSON object or TOML table. Whatever reads
//! that text expects the old key.

use std::panic::AssertUnwindSafe;

use hako_abi::Kinds;
use hako_base::{ItemRef, Op, RoutineRef};
use hako_hir::{Function, Module, functions, resolution};
use hako_project::Interrupted;
use hako_queries::inference::program_facts;
use hako_queries::{Database, merged_mir};
use rustc_hash::FxHashSet;

use super::{Result, place, refuse};
use crate::members::starts_of;

/// The last name of `JSON.stringify` and `TOML.stringify`.
const FUNCTION: &str = "stringify";
/// The methods of arrays and maps that do the same.
const METHODS: [&str; 2] = ["toJSON", "toJson"];

/// `holders` are the boxes and records that have the field.
pub(super) fn check(db: &Database, modules: &[Module], holders: &FxHashSet<&ItemRef>, old: &str) -> Result {
    let names_a_writer =
        |text: &str| text.contains(FUNCTION) || METHODS.iter().any(|method| text.contains(method));
    for &module in modules.iter().filter(|module| names_a_writer(module.file(db).contents(db).shown())) {
        for &function in functions(db, module) {
            if function.body(db).texts.values().any(|text| names_a_writer(text)) {
                let checked =
                    salsa::Cancelled::catch(AssertUnwindSafe(|| check_function(db, function, holders, old)));
                checked.map_err(|_| Interrupted)??;
            }
        }
    }
    Ok(())
}

fn check_function<'db>(
    db: &'db Database,
    function: Function<'db>,
    holders: &FxHashSet<&ItemRef>,
    old: &str,
) -> Result {
    let (module, texts, symbols) =
        (function.module(db), &function.body(db).texts, &resolution(db, function).symbols);
    for (id, routine) in merged_mir(db, function).routines.iter() {
        let reference = RoutineRef { function: function.reference(db), routine: id };
        for inst in &routine.insts {
            let kinds = match inst.op {
                Op::CallBuiltin(builtin) if symbols.builtins[builtin].ends_with(FUNCTION) => Kinds::ANY,
                Op::CallMethod(method) if METHODS.contains(&texts[method].as_str()) => {
                    Kinds::ARRAY | Kinds::MAP
                }
                _ => continue,
            };
            for start in starts_of(db, module.root(db)) {
                let written =
                    program_facts(db, start).items_within(&reference, routine.operands_of(inst)[0], kinds);
                if written.iter().any(|item| holders.contains(item)) {
                    let at = place(db, module.file(db), function.site_range(db, inst.site).start());
                    refuse!("{at} may write `{old}` as a key, so the program's output would change");
                }
            }
        }
    }
    Ok(())
}
