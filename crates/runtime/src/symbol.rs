//! Interned names, so that dispatch never looks at text.

use std::cell::OnceCell;

use hako_base::Text;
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
    TRACE = "trace",
    GET = "get",
    SET = "set",
}

/// The program's own names, which come after those of the built-in methods. They are no values of the heap, and so
/// can outlast a run.
#[derive(Default)]
pub(crate) struct Names {
    texts: Vec<Text>,
    by_text: FxHashMap<Text, Symbol>,
}

impl Names {
    pub(crate) fn len(&self) -> usize {
        self.texts.len()
    }

    #[inline(always)]
    fn find(&self, text: &str) -> Option<Symbol> {
        self.by_text.get(text).copied().or_else(|| builtins::symbol_named(text))
    }

    fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| {
            let (symbol, text) =
                (Symbol((builtins::symbol_names().len() + self.len()) as u32), Text::from(text));
            self.texts.push(text.clone());
            self.by_text.insert(text, symbol);
            symbol
        })
    }

    fn text(&self, index: usize) -> &str {
        let built_in = builtins::symbol_names();
        built_in.get(index).copied().unwrap_or_else(|| &self.texts[index - built_in.len()])
    }
}

pub(crate) struct Symbols {
    pub(crate) names: Names,
    /// Each name as a String of this run, made when it is first needed.
    strings: Vec<OnceCell<Str>>,
}

impl Symbols {
    /// `names` is empty, or comes from an earlier run.
    pub(crate) fn new(names: Names) -> Symbols {
        Symbols { strings: vec![OnceCell::new(); builtins::symbol_names().len() + names.len()], names }
    }

    #[inline(always)]
    pub(crate) fn find(&self, text: &Str) -> Option<Symbol> {
        self.names.find(&text.text())
    }
}

impl Runtime {
    pub fn intern(&mut self, text: &str) -> Symbol {
        let Symbols { names, strings } = &mut self.symbols;
        let symbol = names.intern(text);
        if symbol.0 as usize == strings.len() {
            strings.push(OnceCell::new());
        }
        symbol
    }

    #[inline]
    pub fn symbol_text(&self, symbol: Symbol) -> &Str {
        let (Symbols { names, strings }, index) = (&self.symbols, symbol.0 as usize);
        strings[index].get_or_init(|| names.text(index).into())
    }
}
