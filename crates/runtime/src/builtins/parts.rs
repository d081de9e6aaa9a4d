//! The code of the built-ins as a table, from which an executable may leave the large parts out.
//!
//! The linker keeps whatever a table points to. So an executable starts with a table of the core alone, and adds
//! one for each part that its program can reach.

use hako_builtins::{ALL, COUNT, Effect, EntryId};

use super::{Code, code};

/// A part of the library whose boxes only its own entries can make.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Core,
    Dates,
    Regex,
    Toml,
}

impl Part {
    pub const fn of(id: EntryId) -> Part {
        match id {
            EntryId::Date(_) => Part::Dates,
            EntryId::Regex(_) => Part::Regex,
            EntryId::Toml(_) => Part::Toml,
            _ => Part::Core,
        }
    }
}

/// By [`Builtin::index`](hako_builtins::Builtin::index).
#[derive(Clone)]
pub struct BuiltinCode(pub(super) [Code; COUNT]);

pub(crate) static WHOLE_LIBRARY: BuiltinCode = BuiltinCode::with(None);

impl BuiltinCode {
    /// Use this only to initialise a static. A call at run time would keep every part.
    pub const fn of(part: Part) -> BuiltinCode {
        BuiltinCode::with(Some(part))
    }

    /// It is made, and checked against the descriptions, at compile time.
    const fn with(only: Option<Part>) -> BuiltinCode {
        let mut all = [Code::LeftOut; COUNT];
        let mut index = 0;
        while index < COUNT {
            let id = ALL[index].id;
            assert!(
                matches!(code(id), Code::WithWorld(_)) == ALL[index].has(Effect::World),
                "a built-in's code must be `WithWorld` exactly if its entry has the effect `World`"
            );
            all[index] = match only {
                Some(part) if part as u8 != Part::of(id) as u8 => Code::LeftOut,
                _ => code(id),
            };
            index += 1;
        }
        BuiltinCode(all)
    }

    pub fn add(&mut self, part: &BuiltinCode) {
        for (own, added) in
            self.0.iter_mut().zip(&part.0).filter(|(_, added)| !matches!(added, Code::LeftOut))
        {
            *own = *added;
        }
    }
}

#[cfg(test)]
mod tests {
    use hako_builtins::{Owner, Type};

    use super::*;

    fn may_give(result: Type, wanted: Owner) -> bool {
        match result {
            Type::Library(owner) => owner == wanted,
            Type::NewArray(&inner)
            | Type::NewMap(&inner)
            | Type::NewResult(&inner)
            | Type::OrNull(&inner) => may_give(inner, wanted),
            Type::Either(choices) => choices.iter().any(|&choice| may_give(choice, wanted)),
            _ => false,
        }
    }

    #[test]
    fn only_a_part_itself_makes_the_boxes_that_have_its_methods() {
        let methods =
            ALL.iter().filter(|method| method.owner.has_receiver() && Part::of(method.id) != Part::Core);
        for method in methods {
            let mut makers = ALL.iter().filter(|maker| may_give(maker.result, method.owner)).peekable();
            assert!(makers.peek().is_some(), "{method:?}");
            assert!(makers.all(|maker| Part::of(maker.id) == Part::of(method.id)), "{method:?}");
        }
    }
}
