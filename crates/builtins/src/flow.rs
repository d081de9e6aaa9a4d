//! The words in which an entry says where values come from and where they go.
//!
//! Type inference follows every value through a program, and cannot look into a built-in's code. So no
//! word here means "anything": a value is new and of a stated type, or it comes from a stated place.

use crate::Owner;

/// Describes a value that a call gives or handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    /// There is no such value. As a result: the call never returns.
    Never,
    Null,
    Bool,
    Int,
    Float,
    String,
    /// A library box that holds none of the program's objects. For a Result, see `NewResult`.
    Library(Owner),
    /// A new array, whose elements are these. `NewArray(&Never)` is empty.
    NewArray(&'static Type),
    /// A new array of Integers from 0 to 255, which may be stored in a byte each.
    NewBytes,
    /// A new map, whose values are these.
    NewMap(&'static Type),
    /// A new `Ok` or `Err` with this payload.
    NewResult(&'static Type),
    /// Null, a Bool, a number, a String, or new arrays and maps of these to any depth, as a parser gives.
    NewTree,

    /// The value that the method is called on.
    Receiver,
    /// The argument at this position, and `Never` if the call leaves it out. In an entry, a parameter's name
    /// stands for this.
    Argument(usize),
    /// The argument that the first names, or the second if the call leaves that argument out.
    OrIfOmitted(&'static Type, &'static Type),
    /// An element of this array.
    ElementOf(&'static Type),
    /// A value of this map.
    ValueOf(&'static Type),
    /// The value or error in this Result.
    PayloadOf(&'static Type),
    /// What a `for` loop over this value indexes: an array or String itself, a new array of a map's keys, or the
    /// lines or records of a library box.
    ItemsOf(&'static Type),
    /// What this weak reference points to.
    TargetOf(&'static Type),
    /// What a `Calls`, `CallsMethod` or `ReadsField` of the entry's flow has given. A call that is passed
    /// its own earlier result, as in a fold, has this among its arguments.
    Returned,

    /// An Integer if all of these numbers are Integers, and otherwise a Float.
    Arithmetic(&'static [Type]),
    OrNull(&'static Type),
    Either(&'static [Type]),
}

/// One thing that a call may do with the program's values, any number of times.
///
/// A call changes no array, map or instance, and runs none of the program's code, unless its flow says so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// Adds at the end of an array. The length and the kind of element may change; what was there stays put.
    Appends { value: Type, to: Type },
    /// Puts a value anywhere in an array, a map or an instance's fields. It may replace or move what was
    /// there, and change an array's length and kind of element.
    Stores { value: Type, into: Type },
    /// Takes values out of an array or map, and may move the others.
    RemovesFrom(Type),
    /// Changes the order of an array's elements, and not its length.
    Reorders(Type),
    /// Calls a closure. A parameter that accepts `Rest` stands for all of its arguments.
    Calls { closure: Type, arguments: &'static [Type] },
    /// Calls a method without arguments, which may be the program's own.
    CallsMethod { receiver: Type, name: &'static str },
    /// Reads any field of an instance. That may be a property, whose code then runs.
    ReadsField(Type),
    /// Makes a value's text, which calls `toString` on the instances in it.
    Shows(Type),
    /// Runs an instance's `fini`, and finalises and clears its fields.
    Finalises(Type),
    /// Gives a value to a plugin, whose methods may give it back.
    Lends(Type),
}

impl Type {
    /// The types that the value may have, unless that depends on the receiver or arguments.
    pub fn owners(self) -> Option<Vec<Owner>> {
        Some(match self {
            Type::Never => vec![],
            Type::Null => vec![Owner::Null],
            Type::Bool => vec![Owner::Bool],
            Type::Int => vec![Owner::Int],
            Type::Float => vec![Owner::Float],
            Type::String => vec![Owner::String],
            Type::Library(owner) => vec![owner],
            Type::NewArray(_) | Type::NewBytes => vec![Owner::Array],
            Type::NewMap(_) => vec![Owner::Map],
            Type::NewResult(_) => vec![Owner::Result],
            Type::Arithmetic(_) => vec![Owner::Int, Owner::Float],
            Type::OrNull(value) => [value.owners()?, vec![Owner::Null]].concat(),
            Type::Either(choices) => {
                choices.iter().map(|choice| choice.owners()).collect::<Option<Vec<_>>>()?.concat()
            }
            Type::NewTree
            | Type::Receiver
            | Type::Argument(_)
            | Type::OrIfOmitted(..)
            | Type::ElementOf(_)
            | Type::ValueOf(_)
            | Type::PayloadOf(_)
            | Type::ItemsOf(_)
            | Type::TargetOf(_)
            | Type::Returned => return None,
        })
    }

    /// The one type that the value always has, if there is one.
    pub fn only_owner(self) -> Option<Owner> {
        match self.owners()?[..] {
            [owner] => Some(owner),
            _ => None,
        }
    }
}
