//! Finding built-in methods by symbol, so that a call never looks at text.

use std::sync::LazyLock;

use hako_builtins::{Builtin, Owner};
use rustc_hash::FxHashMap;

use crate::Symbol;

/// For each receiver, the position of a method in the table of built-ins. Every run starts by filling these in,
/// and pointers would be four times as many pages.
type MethodsByReceiver = [u16; Owner::ALL.len()];

/// A position beyond the table's end.
const NO_METHOD: u16 = u16::MAX;

/// Both lists are indexed by symbol.
struct Index {
    symbols: FxHashMap<&'static str, u16>,
    symbol_names: Vec<&'static str>,
    methods: Vec<MethodsByReceiver>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut symbol_names = Vec::with_capacity(hako_builtins::COUNT);
    symbol_names.extend(Symbol::WELL_KNOWN);
    let mut symbols: FxHashMap<_, _> = symbol_names.iter().copied().zip(0..).collect();
    let mut methods = vec![[NO_METHOD; _]; symbol_names.len()];
    symbols.reserve(hako_builtins::ALL.len());
    methods.reserve(hako_builtins::ALL.len());
    let entries = hako_builtins::ALL.iter().zip(0..NO_METHOD);
    for (builtin, position) in entries.filter(|(builtin, _)| builtin.owner.has_receiver()) {
        for &name in builtin.names {
            let symbol = *symbols.entry(name).or_insert_with(|| {
                symbol_names.push(name);
                methods.push([NO_METHOD; _]);
                methods.len() as u16 - 1
            });
            for &receiver in Owner::ALL.iter().filter(|&&receiver| builtin.owner.includes(receiver)) {
                methods[usize::from(symbol)][receiver as usize] = position;
            }
        }
    }
    Index { symbols, symbol_names, methods }
});

/// The method for a receiver whose [`owner`](crate::Value::owner) this is.
#[inline]
pub fn method(receiver: Owner, name: Symbol, argc: usize) -> Option<&'static Builtin> {
    method_named(receiver, name).filter(|builtin| builtin.accepts(argc))
}

#[inline]
pub(crate) fn method_named(receiver: Owner, name: Symbol) -> Option<&'static Builtin> {
    let position = INDEX.methods.get(name.0 as usize)?[receiver as usize];
    hako_builtins::ALL.get(usize::from(position))
}

/// Whether reading `name` as a field gives a built-in method. A map's fields are its keys alone.
/// Programs probe `x.fini` to learn whether a box has one of its own, so the built-in one does not count.
pub(crate) fn is_bindable(receiver: Owner, name: Symbol) -> bool {
    receiver != Owner::Map && name != Symbol::FINI && method_named(receiver, name).is_some()
}

pub(crate) fn symbol_named(name: &str) -> Option<Symbol> {
    INDEX.symbols.get(name).map(|&symbol| Symbol(symbol.into()))
}

/// The names that have the first symbols in every runtime, in order.
pub(crate) fn symbol_names() -> &'static [&'static str] {
    &INDEX.symbol_names
}
