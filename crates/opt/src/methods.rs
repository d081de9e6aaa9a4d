//! The runtime's built-in methods, looked up by text.

use std::sync::LazyLock;

use hako_runtime::Tag;
use hako_runtime::builtins::{self, Builtin, Owner};
use rustc_hash::FxHashMap;

static BY_NAME: LazyLock<FxHashMap<&str, Vec<&'static Builtin>>> = LazyLock::new(|| {
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for builtin in builtins::all() {
        builtin.names.iter().for_each(|&name| by_name.entry(name).or_default().push(builtin));
    }
    by_name
});

pub(crate) fn methods_named(owner: Owner, name: &str) -> impl Iterator<Item = &'static Builtin> + use<> {
    BY_NAME.get(name).into_iter().flatten().copied().filter(move |builtin| builtin.owner.includes(owner))
}

pub(crate) fn builtin_method(owner: Owner, name: &str, arguments: usize) -> Option<&'static Builtin> {
    methods_named(owner, name).find(|builtin| builtin.accepts(arguments))
}

/// `None` where the tag does not tell: for a library box, and for a cell, which is no value.
pub(crate) fn owner_of(tag: Tag) -> Option<Owner> {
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
