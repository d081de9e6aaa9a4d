//! The code of the built-ins, which `hako_builtins` describes.
//!
//! Each topic of the table has a file here, whose `code` matches on the topic's ids. So an entry without code
//! does not compile, and neither does code without an entry.

mod array;
mod buffer;
mod call;
mod charset;
mod csv;
mod date;
mod disk;
mod encoding;
mod externcall;
mod file;
mod index;
mod json;
mod json_writer;
mod map;
mod math;
mod number;
mod options;
mod path;
mod process;
mod program;
mod random;
mod regex;
mod result;
mod sort;
mod string;
mod syntax;
mod time;
mod toml;
mod value;
mod world;

use hako_builtins::{ALL, Builtin, COUNT, Effect, EntryId};

use self::call::Call;
pub(crate) use self::date::iso_text;
pub(crate) use self::externcall::Substrate;
pub use self::index::method;
pub(crate) use self::index::{is_bindable, method_named, symbol_names};
pub(crate) use self::regex::Pattern;
pub(crate) use self::syntax::Lines;
use self::world::Permit;
use crate::{Failure, Outcome, Runtime, Value};

#[derive(Clone, Copy)]
enum Code {
    Plain(fn(&mut Call<'_>) -> Outcome),
    /// For exactly the entries that declare [`Effect::World`].
    WithWorld(fn(&mut Call<'_>, Permit) -> Outcome),
}

const fn code(id: EntryId) -> Code {
    match id {
        EntryId::Array(id) => array::code(id),
        EntryId::Buffer(id) => buffer::code(id),
        EntryId::Date(id) => date::code(id),
        EntryId::Encoding(id) => encoding::code(id),
        EntryId::Extern(id) => externcall::code(id),
        EntryId::Charset(id) => charset::code(id),
        EntryId::Csv(id) => csv::code(id),
        EntryId::Disk(id) => disk::code(id),
        EntryId::File(id) => file::code(id),
        EntryId::Json(id) => json::code(id),
        EntryId::Map(id) => map::code(id),
        EntryId::Math(id) => math::code(id),
        EntryId::Number(id) => number::code(id),
        EntryId::Path(id) => path::code(id),
        EntryId::Process(id) => process::code(id),
        EntryId::Program(id) => program::code(id),
        EntryId::Random(id) => random::code(id),
        EntryId::Regex(id) => regex::code(id),
        EntryId::Result(id) => result::code(id),
        EntryId::String(id) => string::code(id),
        EntryId::Syntax(id) => syntax::code(id),
        EntryId::Time(id) => time::code(id),
        EntryId::Toml(id) => toml::code(id),
        EntryId::Value(id) => value::code(id),
    }
}

/// By [`Builtin::index`]. It is made, and checked against the table, at compile time.
static CODE: [Code; COUNT] = {
    let mut all = [code(ALL[0].id); COUNT];
    let mut index = 0;
    while index < COUNT {
        all[index] = code(ALL[index].id);
        assert!(
            matches!(all[index], Code::WithWorld(_)) == ALL[index].has(Effect::World),
            "a built-in's code must be `WithWorld` exactly if its entry has the effect `World`"
        );
        index += 1;
    }
    all
};

impl Runtime {
    /// `this` must be of the owner's type; functions and constructors ignore it. A wrong number
    /// of arguments raises an error.
    #[inline]
    pub fn call_builtin(&mut self, builtin: &'static Builtin, this: &Value, args: &[Value]) -> Outcome {
        if !builtin.accepts(args.len()) {
            return Err(self.wrong_builtin_count(builtin, args.len()));
        }
        let call = &mut Call { runtime: self, builtin, this, args };
        match CODE[builtin.index] {
            Code::Plain(run) => run(call),
            Code::WithWorld(run) => world::run_with_permit(run, call),
        }
    }

    #[cold]
    fn wrong_builtin_count(&mut self, builtin: &Builtin, argc: usize) -> Failure {
        self.wrong_count(&format!("`{}`", builtin.name()), builtin.min_args..=builtin.max_args, argc)
    }
}
