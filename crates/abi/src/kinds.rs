//! What a value may be, and how machine code keeps a value of which that is known.
//!
//! Inference finds for each value its [`Kinds`], such as `Integer | null`. The fewer they are, the less of
//! the value has to be kept at run time, and [`Repr`] says how much.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use crate::Tag;

/// A set of [`Tag`]s. The empty set is the type of code that never runs.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Kinds(pub u16);

/// How a value is kept in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repr {
    /// It can only be null, so nothing is kept.
    Nothing,
    /// The payload of a value whose tag is this.
    Exact(Tag),
    /// A string's word, whose low bit tells its tag.
    String,
    /// An object with this tag, or 0 for null.
    Nullable(Tag),
    /// A tag and a payload.
    Tagged,
}

macro_rules! kinds {
    ($($constant:ident = $tag:ident, $name:literal;)*) => {
        impl Kinds {
            $(pub const $constant: Kinds = Kinds::of(Tag::$tag);)*
            const EACH: &[(Tag, &str)] = &[$((Tag::$tag, $name),)*];
        }
    };
}

kinds! {
    BOOL = Bool, "Bool";
    INT = Int, "Integer";
    FLOAT = Float, "Float";
    STRING = String, "String";
    ARRAY = Array, "Array";
    MAP = Map, "Map";
    INSTANCE = Instance, "instance";
    CLOSURE = Closure, "closure";
    CELL = Cell, "cell";
    ENUM = Enum, "enum value";
    FUTURE = Future, "future";
    WEAK = Weak, "weak reference";
    ERROR = Error, "error";
    LIBRARY = Library, "library box";
    NULL = Null, "null";
}

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    pub const ANY: Kinds = Kinds(u16::MAX);
    pub const NUMBER: Kinds = Kinds::INT.with(Kinds::FLOAT);
    /// The part of `STRING` that is known to fit a word, as one character does.
    pub const SHORT_STRING: Kinds = Kinds(1 << Tag::ShortString as u16);
    /// The kinds whose payload can be 0.
    pub const SCALAR: Kinds = Kinds::NUMBER.with(Kinds::BOOL).with(Kinds::NULL);
    /// The kinds whose text cannot change, and can be had without running any of the program's code.
    pub const PLAIN: Kinds = Kinds::SCALAR.with(Kinds::STRING);

    pub const fn of(tag: Tag) -> Kinds {
        match tag {
            Tag::ShortString | Tag::String => Kinds(1 << Tag::ShortString as u16 | 1 << Tag::String as u16),
            _ => Kinds(1 << tag as u16),
        }
    }

    pub const fn with(self, other: Kinds) -> Kinds {
        Kinds(self.0 | other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether a value may be one of `other`.
    pub fn may_be(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether a value with this tag is of one of the kinds.
    pub fn admits(self, tag: Tag) -> bool {
        self.may_be(Kinds::of(tag))
    }

    /// Whether a value must be one of `other`.
    pub fn is(self, other: Kinds) -> bool {
        self.0 & !other.0 == 0
    }

    /// Whether a value may be an object on the heap, which has a reference count.
    pub fn may_be_counted(self) -> bool {
        !self.is(Kinds::SCALAR | Kinds::SHORT_STRING)
    }

    /// One tag for each kind; `Tag::String` stands for both of a String's.
    pub fn tags(self) -> impl Iterator<Item = Tag> {
        Kinds::EACH.iter().map(|&(tag, _)| tag).filter(move |&tag| self.may_be(Kinds::of(tag)))
    }

    /// What users call each kind.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        Kinds::EACH.iter().filter(move |&&(tag, _)| self.may_be(Kinds::of(tag))).map(|&(_, name)| name)
    }

    pub fn repr(self) -> Repr {
        let mut tags = (self - Kinds::NULL).tags();
        match (tags.next(), tags.next(), self.may_be(Kinds::NULL)) {
            (None, ..) => Repr::Nothing,
            _ if self == Kinds::SHORT_STRING => Repr::Exact(Tag::ShortString),
            (Some(Tag::String), None, false) => Repr::String,
            (Some(tag), None, false) => Repr::Exact(tag),
            // A String can be its own word, so only the kinds after it are always pointers.
            (Some(tag), None, true) if tag > Tag::String => Repr::Nullable(tag),
            _ => Repr::Tagged,
        }
    }
}

impl Repr {
    /// How many words pass it to a function.
    #[inline]
    pub fn words(self) -> usize {
        match self {
            Repr::Nothing => 0,
            Repr::Tagged => 2,
            Repr::Exact(_) | Repr::String | Repr::Nullable(_) => 1,
        }
    }
}

impl BitOr for Kinds {
    type Output = Kinds;

    fn bitor(self, other: Kinds) -> Kinds {
        self.with(other)
    }
}

impl BitOrAssign for Kinds {
    fn bitor_assign(&mut self, other: Kinds) {
        self.0 |= other.0;
    }
}

impl BitAnd for Kinds {
    type Output = Kinds;

    fn bitand(self, other: Kinds) -> Kinds {
        Kinds(self.0 & other.0)
    }
}

impl Sub for Kinds {
    type Output = Kinds;

    fn sub(self, other: Kinds) -> Kinds {
        Kinds(self.0 & !other.0)
    }
}

/// `Integer | null`, or `never`.
impl fmt::Display for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.names().collect();
        if names.is_empty() { f.write_str("never") } else { f.write_str(&names.join(" | ")) }
    }
}

impl fmt::Debug for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
