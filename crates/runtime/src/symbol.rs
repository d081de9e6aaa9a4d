//! Interned names, so that dispatch never looks at text.

use rustc_hash::FxHashMap;

use crate::{Runtime, Str, builtins};

/// A name in one [`Runtime`]. The names of built-in methods have the same number in all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Symbol(pub u32);

macro_rules! well_known {
    ($($constant:ident = $text:literal,)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant,)* }

        impl Symbol {
            $(pub const $constant: Symbol = Symbol(Position::$constant as u32);)*

            pub(crate) const WELL_KNOWN: &[&str] = &[$($text,)*];
        }
    };
}

well_known! {
    FINI = "fini",
    TO_STRING = "toString",
    STR = "str",
    STRINGIFY = "stringify",
    TO_INTEGER = "toInteger",
    TO_FLOAT = "toFloat",
    KIND = "kind",
    MESSAGE = "message",
    GET = "get",
    SET = "set",
}

#[derive(Default)]
pub(crate) struct Symbols {
    texts: Vec<Str>,
    by_text: FxHashMap<Str, Symbol>,
}

impl Symbols {
    pub(crate) fn new() -> Symbols {
        let mut symbols = Symbols::default();
        symbols.by_text.reserve(2 * builtins::symbol_names().len());
        for name in builtins::symbol_names() {
            symbols.intern(name);
        }
        symbols
    }

    fn intern(&mut self, text: &str) -> Symbol {
        *self.by_text.entry(text.into()).or_insert_with_key(|text| {
            self.texts.push(text.clone());
            Symbol(self.texts.len() as u32 - 1)
        })
    }

    #[inline(always)]
    pub(crate) fn find(&self, text: &Str) -> Option<Symbol> {
        self.by_text.get(text).copied()
    }
}

impl Runtime {
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.symbols.intern(text)
    }

    #[inline]
    pub fn symbol_text(&self, symbol: Symbol) -> &Str {
        &self.symbols.texts[symbol.0 as usize]
    }
}
