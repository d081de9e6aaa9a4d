//! The code of the built-ins, which `hako_builtins` describes.
//!
//! Each topic of the table has a file here, whose `code` matches on the topic's ids. So an entry without code
//! does not compile, and neither does code without an entry.

mod array;
mod buffer;
mod call;
mod case;
mod charset;
mod csv;
mod date;
mod disk;
mod encoding;
mod externcall;
mod file;
mod foreign;
mod index;
mod json;
mod json_writer;
mod map;
mod math;
mod number;
mod options;
mod parts;
mod path;
pub(crate) mod permissions;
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

use hako_builtins::{Builtin, EntryId};

use self::call::Call;
pub(crate) use self::date::iso_text;
pub(crate) use self::externcall::Substrate;
pub use self::index::method;
pub(crate) use self::index::{is_bindable, method_named, symbol_named, symbol_names};
pub use self::math::power;
pub(crate) use self::parts::WHOLE_LIBRARY;
pub use self::parts::{BuiltinCode, Part};
pub(crate) use self::regex::Pattern;
pub(crate) use self::syntax::Lines;
use self::world::Permit;
use crate::{Failure, Outcome, Runtime, Value};

#[derive(Clone, Copy)]
enum Code {
    Plain(fn(&mut Call<'_>) -> Outcome),
    /// For exactly the entries that declare the effect `World`.
    WithWorld(fn(&mut Call<'_>, Permit) -> Outcome),
    /// In an executable whose program cannot reach it.
    LeftOut,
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
        EntryId::Foreign(id) => foreign::code(id),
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

impl Runtime {
    /// `this` must be of the owner's type; functions and constructors ignore it. A wrong number
    /// of arguments raises an error.
    #[inline]
    pub fn call_builtin(&mut self, builtin: &'static Builtin, this: &Value, args: &[Value]) -> Outcome {
        if !builtin.accepts(args.len()) {
            return Err(self.wrong_builtin_count(builtin, args.len()));
        }
        let code = self.host.builtins.0[builtin.index];
        let call = &mut Call { runtime: self, builtin, this, args };
        match code {
            Code::Plain(run) => run(call),
            Code::WithWorld(run) => world::run_with_permit(run, call),
            Code::LeftOut => unreachable!("a build links each part that its program can reach"),
        }
    }

    #[cold]
    fn wrong_builtin_count(&mut self, builtin: &Builtin, argc: usize) -> Failure {
        self.wrong_count(&format!("`{}`", builtin.name()), builtin.min_args..=builtin.max_args, argc)
    }
}
