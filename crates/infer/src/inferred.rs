//! Types as the checker and the editor see them: plain data, which needs no solution to be read.

use std::fmt;
use std::sync::Arc;

use hako_abi::Kinds;
use hako_base::ItemRef;
use hako_builtins::Owner;

/// What a value may be.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct InferredType {
    /// What it has been seen to be, without repeats. A closed type with none is that of code which gives no value.
    pub alternatives: Vec<Alternative>,
    /// Whether it may also be something that its file cannot see, as a parameter or an array's element may. The
    /// alternatives are then only a good guess.
    pub is_open: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Alternative {
    /// Any built-in type that has no variant of its own here.
    Builtin(Owner),
    /// With the type of its elements.
    Array(Arc<InferredType>),
    /// With the type of its values. That is closed if the map is like a record: its file stores only under constant
    /// keys.
    Map(Arc<InferredType>),
    /// With the type of its value, if it is `Ok`.
    Result(Arc<InferredType>),
    /// One that `new` made, or the box's shared instance.
    Instance(ItemRef),
    Enum(ItemRef),
    /// With its number of parameters, if that is known.
    Closure(Option<u32>),
}

impl Alternative {
    /// A value of a built-in type, of whose contents nothing is known.
    pub fn of_owner(owner: Owner) -> Alternative {
        let unknown = || Arc::new(InferredType::unknown());
        match owner {
            Owner::Array => Alternative::Array(unknown()),
            Owner::Map => Alternative::Map(unknown()),
            Owner::Result => Alternative::Result(unknown()),
            Owner::Closure => Alternative::Closure(None),
            _ => Alternative::Builtin(owner),
        }
    }

    /// Whose built-in methods it has.
    pub fn owner(&self) -> Owner {
        match self {
            Alternative::Builtin(owner) => *owner,
            Alternative::Array(_) => Owner::Array,
            Alternative::Map(_) => Owner::Map,
            Alternative::Result(_) => Owner::Result,
            Alternative::Instance(_) => Owner::Instance,
            Alternative::Enum(_) => Owner::Enum,
            Alternative::Closure(_) => Owner::Closure,
        }
    }

    pub fn kinds(&self) -> Kinds {
        let owner = Some(self.owner());
        Kinds::ANY.tags().find(|tag| tag.owner() == owner).map_or(Kinds::LIBRARY, Kinds::of)
    }

    pub fn is_null(&self) -> bool {
        *self == Alternative::Builtin(Owner::Null)
    }

    fn item(&self) -> Option<&ItemRef> {
        if let Alternative::Instance(item) | Alternative::Enum(item) = self { Some(item) } else { None }
    }

    /// Takes in another of the same built-in type, box or enum.
    fn include(&mut self, other: &Alternative) {
        match (self, other) {
            (Alternative::Array(own), Alternative::Array(other))
            | (Alternative::Map(own), Alternative::Map(other))
            | (Alternative::Result(own), Alternative::Result(other)) => Arc::make_mut(own).include(other),
            (Alternative::Closure(own), Alternative::Closure(other)) if own != other => *own = None,
            _ => {}
        }
    }

    /// Alternatives are listed by this, which puts null last.
    fn order(&self) -> impl Ord + '_ {
        (self.is_null(), self.owner(), self.item().map(|item| (&item.name, &item.file)))
    }
}

impl From<Alternative> for InferredType {
    fn from(only: Alternative) -> InferredType {
        InferredType { alternatives: vec![only], is_open: false }
    }
}

impl InferredType {
    pub const fn unknown() -> InferredType {
        InferredType { alternatives: Vec::new(), is_open: true }
    }

    pub fn is_unknown(&self) -> bool {
        self.alternatives.is_empty()
    }

    /// Whether it is certain to be one of the alternatives, and there are some.
    pub fn is_certain(&self) -> bool {
        !self.is_open && !self.is_unknown()
    }

    pub fn boxes(&self) -> impl Iterator<Item = &ItemRef> {
        let instances = self.alternatives.iter().filter(|alternative| alternative.owner() == Owner::Instance);
        instances.filter_map(Alternative::item)
    }

    /// Those of all the alternatives that are not instances.
    pub fn owners(&self) -> impl Iterator<Item = Owner> {
        self.alternatives.iter().map(Alternative::owner).filter(|&owner| owner != Owner::Instance)
    }

    /// The alternatives other than null.
    pub fn present(&self) -> &[Alternative] {
        match self.alternatives.split_last() {
            Some((last, others)) if last.is_null() => others,
            _ => &self.alternatives,
        }
    }

    /// The kinds of the alternatives.
    pub fn kinds(&self) -> Kinds {
        self.alternatives.iter().fold(Kinds::NONE, |all, alternative| all | alternative.kinds())
    }

    pub fn add(&mut self, alternative: &Alternative) {
        match self.alternatives.binary_search_by(|own| own.order().cmp(&alternative.order())) {
            Ok(same) => self.alternatives[same].include(alternative),
            Err(place) => self.alternatives.insert(place, alternative.clone()),
        }
    }

    /// Makes this the union of both.
    pub fn include(&mut self, other: &InferredType) {
        self.is_open |= other.is_open;
        for alternative in &other.alternatives {
            self.add(alternative);
        }
    }
}

impl fmt::Display for Alternative {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut container = |name: &str, contents: &InferredType| match contents.is_unknown() {
            true => f.write_str(name),
            false => write!(f, "{name}<{contents}>"),
        };
        match self {
            Alternative::Array(elements) => container("Array", elements),
            Alternative::Map(values) => container("Map", values),
            Alternative::Result(value) => container("Result", value),
            Alternative::Builtin(owner) => f.write_str(owner.short_name()),
            Alternative::Instance(item) | Alternative::Enum(item) => f.write_str(&item.name),
            Alternative::Closure(None) => f.write_str("fn"),
            Alternative::Closure(Some(count)) => write!(f, "fn({})", vec!["_"; *count as usize].join(", ")),
        }
    }
}

/// `Array<String> | null`, or `unknown`. It does not show whether the type is open.
impl fmt::Display for InferredType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, others)) = self.alternatives.split_first() else { return f.write_str("unknown") };
        first.fmt(f)?;
        others.iter().try_for_each(|other| write!(f, " | {other}"))
    }
}
