//! The code of the built-ins as a table, from which an executable may leave the large parts out.
//!
//! The linker keeps whatever a table points to. So an executable starts with a table of the core alone, and adds
//! one for each part that its program can reach.

use hako_builtins::{ALL, COUNT, Effect, EntryId, FileId, Owner, ProgramId};

use super::{Code, code};

/// A part of the library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Core,
    Dates,
    /// With other programs, CSV, and the tables of encodings that all those read and write through.
    Files,
    Json,
    Regex,
    Toml,
}

impl Part {
    pub const OPTIONAL: [Part; 5] = [Part::Dates, Part::Files, Part::Json, Part::Regex, Part::Toml];

    pub const fn of(id: EntryId) -> Part {
        match id {
            EntryId::Date(_) => Part::Dates,
            EntryId::Regex(_) => Part::Regex,
            EntryId::Toml(_) => Part::Toml,
            EntryId::Json(_) => Part::Json,
            EntryId::File(FileId::ConsoleWrite | FileId::ConsoleFlush) => Part::Core,
            EntryId::File(_)
            | EntryId::Disk(_)
            | EntryId::Csv(_)
            | EntryId::Charset(_)
            | EntryId::Process(_) => Part::Files,
            EntryId::Program(ProgramId::EnvReadLine | ProgramId::ConsoleReadLine) => Part::Files,
            _ => Part::Core,
        }
    }

    /// The parts that a call of a method by this name may need, though the program calls nothing else in them.
    pub fn of_method(name: &str) -> impl Iterator<Item = Part> {
        let methods = hako_builtins::methods_named(name)
            .filter(|method| Part::making(method.owner) != Part::of(method.id));
        methods.map(|method| Part::of(method.id))
    }

    /// The only part whose entries can make such a box, or else the core.
    fn making(owner: Owner) -> Part {
        match owner {
            Owner::DateTime => Part::Dates,
            Owner::File | Owner::CsvReader | Owner::CsvWriter => Part::Files,
            Owner::JsonDoc | Owner::JsonNode => Part::Json,
            Owner::Regex => Part::Regex,
            Owner::Toml => Part::Toml,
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
    use hako_builtins::Type;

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
    fn only_a_part_itself_makes_its_boxes() {
        for &owner in Owner::ALL.iter().filter(|&&owner| Part::making(owner) != Part::Core) {
            let mut makers = ALL.iter().filter(|maker| may_give(maker.result, owner)).peekable();
            assert!(makers.peek().is_some(), "{owner:?}");
            assert!(makers.all(|maker| Part::of(maker.id) == Part::making(owner)), "{owner:?}");
        }
    }

    #[test]
    fn a_name_needs_a_part_only_for_a_box_that_is_made_elsewhere() {
        assert_eq!(Vec::from_iter(Part::of_method("readLine")), [Part::Files]);
        assert!(Part::of_method("toJSON").any(|part| part == Part::Json));
        assert!(Part::of_method("close").chain(Part::of_method("get")).all(|part| part == Part::Core));
    }
}
