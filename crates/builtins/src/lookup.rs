//! Finding built-ins by name.

use std::sync::LazyLock;

use hako_base::BoxDecl;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{ALL, Builtin, EntryId, Owner};

/// The library boxes whose names are also values, as in `Math.sqrt(2)`.
const SHARED_BOXES: [Owner; 5] = [Owner::Console, Owner::Encoding, Owner::Math, Owner::Path, Owner::Time];

#[derive(Default)]
struct Index {
    /// Several types may each have an entry of one name.
    entries: FxHashMap<&'static str, Vec<&'static Builtin>>,
    /// The names of functions and constructors, up to their first dot.
    roots: FxHashSet<&'static str>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index::default();
    index.entries.reserve(2 * ALL.len());
    for builtin in &ALL {
        for &name in builtin.names {
            index.entries.entry(name).or_default().push(builtin);
            if !builtin.owner.has_receiver() {
                index.roots.insert(name.split_once('.').map_or(name, |(root, _)| root));
            }
        }
    }
    index
});

fn find(receiver: Owner, name: &str) -> Option<&'static Builtin> {
    INDEX.entries.get(name)?.iter().copied().find(|builtin| builtin.owner.includes(receiver))
}

/// A function such as `print` or `env.console.log`.
pub fn function(dotted_name: &str) -> Option<&'static Builtin> {
    find(Owner::Function, dotted_name)
}

/// The name of the function that `externcall "symbol"(…)` calls.
pub fn extern_name(symbol: &str) -> String {
    format!("externcall \"{symbol}\"")
}

/// What `new name(…)` calls.
pub fn constructor(name: &str) -> Option<&'static Builtin> {
    find(Owner::Constructor, name)
}

/// What `receiver.name(…)` calls with this many arguments.
pub fn builtin_method(receiver: Owner, name: &str, argc: usize) -> Option<&'static Builtin> {
    find(receiver, name).filter(|builtin| builtin.accepts(argc))
}

/// The methods of this name that any type has.
pub fn methods_named(name: &str) -> impl Iterator<Item = &'static Builtin> + use<> {
    INDEX.entries.get(name).into_iter().flatten().copied().filter(|builtin| builtin.owner.has_receiver())
}

/// As [`builtin_method`], for matching on.
pub fn method_id(receiver: Owner, name: &str, argc: usize) -> Option<EntryId> {
    builtin_method(receiver, name, argc).map(|builtin| builtin.id)
}

/// Whether the receiver has a built-in method of this name, for any number of arguments.
pub fn has_method(receiver: Owner, name: &str) -> bool {
    find(receiver, name).is_some()
}

/// Whether an instance of the box has a method of this name, either its own or a built-in one.
pub fn instance_has_method(decl: &BoxDecl, name: &str) -> bool {
    !decl.versions(name).is_empty() || has_method(Owner::Instance, name)
}

/// Whether `name` is a built-in function or box, or the first part of a dotted one.
pub fn is_name(name: &str) -> bool {
    INDEX.roots.contains(name)
}

/// The kind of box that a name such as `Math` stands for without `new`.
pub fn shared_box_owner(name: &str) -> Option<Owner> {
    constructor(name)?.result.only_owner().filter(|owner| SHARED_BOXES.contains(owner))
}

/// Whether `name` is a library box that is also a value without `new`.
pub fn is_shared_box(name: &str) -> bool {
    shared_box_owner(name).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_is_defined_twice_for_one_type() {
        for &receiver in Owner::ALL {
            let mut seen = FxHashSet::default();
            for builtin in ALL.iter().filter(|builtin| builtin.owner.includes(receiver)) {
                for name in builtin.names {
                    assert!(seen.insert(name), "{receiver:?}.{name}");
                }
            }
        }
    }

    #[test]
    fn names_are_found() {
        assert!(["env", "JSON", "__mir__", "Result", "ArrayBox", "print", "Math"].into_iter().all(is_name));
        assert!(!is_name("length") && !is_name("env.get"));
        assert!(is_shared_box("console") && !is_shared_box("FileBox"));
        assert!(builtin_method(Owner::Instance, "is", 1).is_some());
        assert!(builtin_method(Owner::Instance, "is", 0).is_none());
        assert_eq!(function("assert").unwrap().to_string(), "assert(condition, [message])");
    }
}
