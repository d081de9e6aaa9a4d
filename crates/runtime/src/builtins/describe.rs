//! What the table says about a built-in.

use std::{fmt, ptr};

use super::call::Call;
use crate::{Failure, Outcome, Runtime, Tag, Value};

macro_rules! owners {
    ($($(#[$doc:meta])* $owner:ident = $name:literal,)*) => {
        /// What a built-in belongs to: the type of its receiver, if it has one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Owner { $($(#[$doc])* $owner,)* }

        impl Owner {
            pub const ALL: &[Owner] = &[$(Owner::$owner,)*];

            /// For a built-in type, the result of `type_name()`.
            pub fn name(self) -> &'static str {
                match self { $(Owner::$owner => $name,)* }
            }
        }
    };
}

owners! {
    /// Called by a possibly dotted name.
    Function = "function",
    /// Called by `new`.
    Constructor = "constructor",
    /// Methods that all values have.
    Any = "value",
    /// Methods that Integers, Floats and Bools have.
    Scalar = "number or Bool",
    /// Methods that Integers and Floats have.
    Number = "number",
    Null = "NullBox",
    Bool = "BoolBox",
    Int = "IntegerBox",
    Float = "FloatBox",
    String = "StringBox",
    Array = "ArrayBox",
    Map = "MapBox",
    Instance = "instance",
    Enum = "enum value",
    Closure = "FunctionBox",
    Future = "FutureBox",
    Weak = "WeakRef",
    Error = "ErrorBox",
    Console = "ConsoleBox",
    File = "FileBox",
    Path = "PathBox",
    Math = "MathBox",
    Time = "TimeBox",
    Timer = "TimerBox",
    Random = "RandomBox",
    Result = "ResultBox",
    JsonDoc = "JsonDocBox",
    JsonNode = "JsonNodeBox",
    Regex = "RegexBox",
    Buffer = "BufferBox",
}

impl Owner {
    /// The type of `value`. The tag decides it, except for library boxes.
    #[inline]
    pub fn of(value: &Value) -> Owner {
        Owner::of_tag(value.tag())
            .unwrap_or_else(|| value.as_library().map_or(Owner::Any, |boxed| boxed.owner()))
    }

    /// `None` for a library box, and for a cell, which is no value.
    #[inline]
    pub fn of_tag(tag: Tag) -> Option<Owner> {
        Some(match tag {
            Tag::Null => Owner::Null,
            Tag::Bool => Owner::Bool,
            Tag::Int => Owner::Int,
            Tag::Float => Owner::Float,
            Tag::ShortString | Tag::String => Owner::String,
            Tag::Array => Owner::Array,
            Tag::Map => Owner::Map,
            Tag::Instance => Owner::Instance,
            Tag::Closure => Owner::Closure,
            Tag::Enum => Owner::Enum,
            Tag::Future => Owner::Future,
            Tag::Weak => Owner::Weak,
            Tag::Error => Owner::Error,
            Tag::Cell | Tag::Library => return None,
        })
    }

    /// Whether a receiver of type `receiver` has this owner's methods.
    pub fn includes(self, receiver: Owner) -> bool {
        match self {
            Owner::Any => !matches!(receiver, Owner::Function | Owner::Constructor),
            Owner::Scalar => matches!(receiver, Owner::Bool | Owner::Int | Owner::Float),
            Owner::Number => matches!(receiver, Owner::Int | Owner::Float),
            _ => self == receiver,
        }
    }

    /// A pure entry. In `parameters`, `[name]` is optional and `...` stands for any number.
    pub(super) const fn define(
        self,
        names: &'static [&'static str],
        parameters: &'static [&'static str],
        result: Type,
        doc: &'static str,
        run: fn(&mut Call<'_>) -> Outcome,
    ) -> Builtin {
        let mut min_args = 0;
        while min_args < parameters.len() && parameters[min_args].as_bytes()[0].is_ascii_alphabetic() {
            min_args += 1;
        }
        let is_variadic = matches!(parameters, [.., last] if last.as_bytes()[0] == b'.');
        let max_args = if is_variadic { usize::MAX } else { parameters.len() };
        Builtin { owner: self, names, parameters, min_args, max_args, effect: Effect::Pure, result, doc, run }
    }
}

/// What a built-in does besides using its receiver and arguments, which may run the program's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Pure,
    /// It writes to standard output or error, or exits. A recording can replay that.
    Prints,
    World,
}

/// The type of a built-in's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// It varies.
    Any,
    /// The call never returns.
    Never,
    Null,
    Bool,
    Int,
    Float,
    String,
    Array,
    Map,
    Library(Owner),
}

pub struct Builtin {
    pub owner: Owner,
    /// The usual name, then its aliases.
    pub names: &'static [&'static str],
    /// As a signature shows them: `[name]` is optional, and `...` stands for any number.
    pub parameters: &'static [&'static str],
    pub min_args: usize,
    pub max_args: usize,
    pub effect: Effect,
    pub result: Type,
    pub doc: &'static str,
    run: fn(&mut Call<'_>) -> Outcome,
}

impl Builtin {
    pub(super) const fn with(self, effect: Effect) -> Builtin {
        Builtin { effect, ..self }
    }

    #[inline]
    pub fn accepts(&self, argc: usize) -> bool {
        (self.min_args..=self.max_args).contains(&argc)
    }

    /// `this` must be of the owner's type; functions and constructors ignore it. A wrong number
    /// of arguments raises an error.
    #[inline]
    pub fn call(&'static self, runtime: &mut Runtime, this: &Value, args: &[Value]) -> Outcome {
        if !self.accepts(args.len()) {
            return Err(self.wrong_count(runtime, args.len()));
        }
        runtime.used_world |= self.effect == Effect::World;
        (self.run)(&mut Call { runtime, builtin: self, this, args })
    }

    #[cold]
    fn wrong_count(&self, runtime: &mut Runtime, argc: usize) -> Failure {
        runtime.wrong_count(&format!("`{}`", self.names[0]), self.min_args..=self.max_args, argc)
    }
}

/// The signature, such as `substring(start, [end])`.
impl fmt::Display for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.names[0], self.parameters.join(", "))
    }
}

impl fmt::Debug for Builtin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}.{}", self.owner, self.names[0])
    }
}

impl PartialEq for Builtin {
    fn eq(&self, other: &Builtin) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for Builtin {}
