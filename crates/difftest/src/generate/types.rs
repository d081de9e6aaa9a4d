//! What the generator knows about a value.

use super::Generator;

#[derive(Clone, PartialEq)]
pub(super) enum Type {
    Int,
    Float,
    /// An Integer or a Float.
    Number,
    Bool,
    String,
    Any,
    Object,
    Enum,
    Weak,
    Array(Box<Type>),
    Map(Box<Type>),
    /// It takes and gives this type.
    Closure(Box<Type>),
    Result(Box<Type>),
    /// Either of two records, whose field `item` has this type.
    Record(Box<Type>),
}

impl Type {
    pub(super) fn fits(&self, wanted: &Type) -> bool {
        self == wanted || matches!((self, wanted), (_, Type::Any) | (Type::Int | Type::Float, Type::Number))
    }

    /// What `$T` means in this type's forms.
    pub(super) fn subject(&self) -> &Type {
        match self {
            Type::Array(inner)
            | Type::Map(inner)
            | Type::Closure(inner)
            | Type::Result(inner)
            | Type::Record(inner) => inner,
            _ => self,
        }
    }
}

impl Generator {
    pub(super) fn new_type(&mut self) -> Type {
        match self.rng.u8(..26) {
            0..2 => Type::Float,
            2..4 => Type::Number,
            4 => Type::Bool,
            5..8 => Type::String,
            8..11 => Type::Any,
            11..14 if self.has_boxes => Type::Object,
            14..16 if self.has_enums => Type::Enum,
            16..20 => Type::Array(self.new_type().into()),
            20 => Type::Map(self.new_type().into()),
            21 => Type::Closure(self.new_type().into()),
            22 => Type::Result(self.new_type().into()),
            23 | 24 => Type::Record(self.new_type().into()),
            _ => Type::Int,
        }
    }

    /// One that the program is likely to have variables of.
    pub(super) fn usual_type(&mut self) -> Type {
        super::pick(&mut self.rng, &self.palette).clone()
    }
}
