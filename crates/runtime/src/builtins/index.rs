//! Finding built-ins by name.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Builtin, Owner, all};
use crate::Symbol;

type MethodsByReceiver = [Option<&'static Builtin>; Owner::ALL.len()];

#[derive(Default)]
struct Index {
    functions: FxHashMap<&'static str, &'static Builtin>,
    constructors: FxHashMap<&'static str, &'static Builtin>,
    roots: FxHashSet<&'static str>,
    symbols: FxHashMap<&'static str, Symbol>,
    /// These two are indexed by symbol.
    symbol_names: Vec<&'static str>,
    methods: Vec<MethodsByReceiver>,
}

impl Index {
    fn new() -> Index {
        let mut index = Index::default();
        for name in Symbol::WELL_KNOWN {
            index.intern(name);
        }
        for builtin in all() {
            builtin.names.iter().for_each(|name| index.add(name, builtin));
        }
        index
    }

    fn intern(&mut self, name: &'static str) -> Symbol {
        *self.symbols.entry(name).or_insert_with(|| {
            self.symbol_names.push(name);
            self.methods.push([None; _]);
            Symbol(self.methods.len() as u32 - 1)
        })
    }

    fn add(&mut self, name: &'static str, builtin: &'static Builtin) {
        let by_name = match builtin.owner {
            Owner::Function => &mut self.functions,
            Owner::Constructor => &mut self.constructors,
            owner => {
                let symbol = self.intern(name);
                for &receiver in Owner::ALL.iter().filter(|&&receiver| owner.includes(receiver)) {
                    self.methods[symbol.0 as usize][receiver as usize] = Some(builtin);
                }
                return;
            }
        };
        by_name.insert(name, builtin);
        self.roots.insert(name.split_once('.').map_or(name, |(root, _)| root));
    }
}

static INDEX: LazyLock<Index> = LazyLock::new(Index::new);

/// A function such as `print` or `env.console.log`.
pub fn function(dotted_name: &str) -> Option<&'static Builtin> {
    INDEX.functions.get(dotted_name).copied()
}

/// What `new name(…)` calls.
pub fn constructor(name: &str) -> Option<&'static Builtin> {
    INDEX.constructors.get(name).copied()
}

/// Whether `name` is a library box that is also a value without `new`.
pub fn is_shared_box(name: &str) -> bool {
    shared_box_owner(name).is_some()
}

/// The kind of box that a name such as `Math` stands for.
pub fn shared_box_owner(name: &str) -> Option<Owner> {
    match name {
        "ConsoleBox" | "console" => Some(Owner::Console),
        "MathBox" | "Math" => Some(Owner::Math),
        "PathBox" => Some(Owner::Path),
        "TimeBox" => Some(Owner::Time),
        _ => None,
    }
}

/// Whether `name` is a built-in function or box, or the first part of a dotted one.
pub fn is_name(name: &str) -> bool {
    INDEX.roots.contains(name)
}

/// As [`method`], for a compiler, which has no symbols.
pub fn builtin_method(receiver: Owner, name: &str, argc: usize) -> Option<&'static Builtin> {
    method(receiver, *INDEX.symbols.get(name)?, argc)
}

/// Whether the receiver has a built-in method of this name, for any number of arguments.
pub fn has_method(receiver: Owner, name: &str) -> bool {
    INDEX.symbols.get(name).is_some_and(|&name| method_named(receiver, name).is_some())
}

/// Whether an instance of the box has a method of this name, either its own or a built-in one.
pub fn instance_has_method(decl: &hako_base::BoxDecl, name: &str) -> bool {
    !decl.versions(name).is_empty() || has_method(Owner::Instance, name)
}

/// The method for a receiver whose type is [`Owner::of`] it.
#[inline]
pub fn method(receiver: Owner, name: Symbol, argc: usize) -> Option<&'static Builtin> {
    method_named(receiver, name).filter(|builtin| builtin.accepts(argc))
}

#[inline]
pub(crate) fn method_named(receiver: Owner, name: Symbol) -> Option<&'static Builtin> {
    INDEX.methods.get(name.0 as usize)?[receiver as usize]
}

/// Whether reading `name` as a field gives a built-in method. A map's fields are its keys alone.
/// Programs probe `x.fini` to learn whether a box has one of its own, so the built-in one does not count.
pub(crate) fn is_bindable(receiver: Owner, name: Symbol) -> bool {
    receiver != Owner::Map && name != Symbol::FINI && method_named(receiver, name).is_some()
}

/// The names that every runtime interns first, in order.
pub(crate) fn symbol_names() -> &'static [&'static str] {
    &INDEX.symbol_names
}
