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

/// The names themselves, which are no values of the heap and so can outlast a run.
#[derive(Default)]
pub(crate) struct Names {
    texts: Vec<Text>,
    by_text: FxHashMap<Text, Symbol>,
}

impl Names {
    pub(crate) fn len(&self) -> usize {
        self.texts.len()
    }

    fn intern(&mut self, text: &str) -> Symbol {
        if let Some(&symbol) = self.by_text.get(text) {
            return symbol;
        }
        let (symbol, text) = (Symbol(self.texts.len() as u32), Text::from(text));
        self.texts.push(text.clone());
        self.by_text.insert(text, symbol);
        symbol
    }
}

pub(crate) struct Symbols {
    pub(crate) names: Names,
    /// Each name as a String of this run, made when it is first needed.
    strings: Vec<OnceCell<Str>>,
}

impl Symbols {
    /// `names` is empty, or comes from an earlier run.
    pub(crate) fn new(mut names: Names) -> Symbols {
        if names.texts.is_empty() {
            names.by_text.reserve(2 * builtins::symbol_names().len());
            for name in builtins::symbol_names() {
                names.intern(name);
            }
        }
        Symbols { strings: vec![OnceCell::new(); names.len()], names }
    }

    #[inline(always)]
    pub(crate) fn find(&self, text: &Str) -> Option<Symbol> {
        self.names.by_text.get(&*text.text()).copied()
    }
}

impl Runtime {
    pub fn intern(&mut self, text: &str) -> Symbol {
        let Symbols { names, strings } = &mut self.symbols;
        let symbol = names.intern(text);
        strings.resize_with(names.len(), OnceCell::new);
        symbol
    }

    #[inline]
    pub fn symbol_text(&self, symbol: Symbol) -> &Str {
        let (Symbols { names, strings }, index) = (&self.symbols, symbol.0 as usize);
        strings[index].get_or_init(|| names.texts[index].as_str().into())
    }
}
