//! The table, in one file for each topic. The runtime has a file of the same name with the code.

use crate::{Accepts, Builtin, Parameter};

/// Declares a topic's ids and its `ENTRIES`. The crate's first page explains the syntax.
macro_rules! entries {
    (
        $topic:ident($ids:ident):
        $(
            $(#[doc = $doc:literal])+
            $id:ident: $owner:ident [$($name:literal),+] (
                $($required:ident: $required_type:ident $(($required_box:ident))?),* $(,)?
                $([$($optional:ident: $optional_type:ident $(($optional_box:ident))?),+])?
            ) -> $result:expr,
            flow: [$($flow:expr),* $(,)?],
            effects: [$($effect:ident),*];
        )+
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $ids { $($(#[doc = $doc])+ $id,)+ }

        pub(super) const ENTRIES: &[$crate::Builtin] = &[$({
            #[allow(unused_imports)]
            use $crate::{Flow::*, Owner, Type::*};

            // Within the entry, each parameter's name stands for its argument.
            #[allow(non_camel_case_types, dead_code)]
            enum Position { $($required,)* $($($optional,)+)? }
            $(entries!(@argument $required);)*
            $($(entries!(@argument $optional);)+)?

            let required: &[&str] = &[$(stringify!($required)),*];
            let parameters: &[$crate::Parameter] = &[
                $(entries!(@parameter $required $required_type $($required_box)?),)*
                $($(entries!(@parameter $optional $optional_type $($optional_box)?),)+)?
            ];
            $crate::Builtin {
                id: $crate::EntryId::$topic($ids::$id),
                // `gather` numbers the entries.
                index: 0,
                owner: Owner::$owner,
                names: &[$($name),+],
                parameters,
                min_args: required.len(),
                max_args: super::most_arguments(parameters),
                result: $result,
                flow: &[$($flow),*],
                effects: &[$($crate::Effect::$effect),*],
                doc: concat!($($doc),+).trim_ascii_start(),
            }
        }),+];
    };
    (@argument $name:ident) => {
        #[allow(non_upper_case_globals, dead_code)]
        const $name: $crate::Type = $crate::Type::Argument(Position::$name as usize);
    };
    (@parameter $name:ident $accepts:ident $($owner:ident)?) => {
        $crate::Parameter { name: stringify!($name), accepts: $crate::Accepts::$accepts $((Owner::$owner))? }
    };
}

macro_rules! topics {
    ($($topic:ident($file:ident::$ids:ident),)+) => {
        $(pub use self::$file::$ids;)+

        /// Names one built-in, for the runtime's code and for fast paths to match on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum EntryId { $($topic($ids),)+ }

        const TOPICS: &[&[Builtin]] = &[$($file::ENTRIES,)+];

        /// How many built-ins there are.
        pub const COUNT: usize = 0 $(+ $file::ENTRIES.len())+;
    };
}

mod array;
mod buffer;
mod charset;
mod csv;
mod date;
mod disk;
mod encoding;
mod externcall;
mod file;
mod foreign;
mod json;
mod map;
mod math;
mod number;
mod path;
mod process;
mod program;
mod random;
mod regex;
mod result;
mod string;
mod syntax;
mod time;
mod toml;
mod value;

topics! {
    Program(program::ProgramId),
    Value(value::ValueId),
    Syntax(syntax::SyntaxId),
    Extern(externcall::ExternId),
    Foreign(foreign::ForeignId),
    Result(result::ResultId),
    String(string::StringId),
    Array(array::ArrayId),
    Map(map::MapId),
    Math(math::MathId),
    Number(number::NumberId),
    Json(json::JsonId),
    Toml(toml::TomlId),
    Encoding(encoding::EncodingId),
    File(file::FileId),
    Disk(disk::DiskId),
    Process(process::ProcessId),
    Csv(csv::CsvId),
    Charset(charset::CharsetId),
    Path(path::PathId),
    Time(time::TimeId),
    Date(date::DateId),
    Random(random::RandomId),
    Regex(regex::RegexId),
    Buffer(buffer::BufferId),
}

/// Every built-in, in the order of the manual.
pub static ALL: [Builtin; COUNT] = gather();

pub fn all() -> impl Iterator<Item = &'static Builtin> {
    ALL.iter()
}

impl EntryId {
    pub fn builtin(self) -> &'static Builtin {
        all().find(|builtin| builtin.id == self).expect("an id is declared by its entry")
    }
}

/// Joins the topics and numbers their entries, at compile time.
const fn gather() -> [Builtin; COUNT] {
    let mut all = [TOPICS[0][0]; COUNT];
    let (mut topic, mut index) = (0, 0);
    while topic < TOPICS.len() {
        let mut position = 0;
        while position < TOPICS[topic].len() {
            all[index] = Builtin { index, ..TOPICS[topic][position] };
            (position, index) = (position + 1, index + 1);
        }
        topic += 1;
    }
    all
}

const fn most_arguments(parameters: &[Parameter]) -> usize {
    match parameters.last() {
        Some(Parameter { accepts: Accepts::Rest, .. }) => usize::MAX,
        _ => parameters.len(),
    }
}
