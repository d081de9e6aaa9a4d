//! What the text alone tells about an expression's value, and so about the members that it has.

use hako_base::Text;
use hako_hir::lookup::{self, Named};
use hako_hir::{Db, Module};
use hako_runtime::builtins::{self, Builtin, Owner, Type};

use crate::names::Symbol;
use crate::outline::Key;
use crate::{Kind, declarations};

/// Anything but `Unknown` is certain, because renaming relies on it.
#[derive(Clone, Debug, Default)]
pub(crate) enum Value {
    #[default]
    Unknown,
    /// An imported file, and the declaration that the alias alone stands for.
    Alias(Module, Option<Text>),
    /// An instance of this box, shared or not. `me` may be one of a descendant.
    Box(Module, Text),
    Enum(Module, Text),
    Builtin(Owner),
    /// The first names of a built-in function such as `env.console.log`.
    Prefix(String),
}

/// What a name stands for, if that is known, and the value that it gives.
pub(crate) type Meaning = (Option<Symbol>, Value);

/// A name that is neither a local variable nor a member.
pub(crate) fn of_name(db: &dyn Db, module: Module, name: &str, is_called: bool) -> Meaning {
    match lookup::name(db, module, name, is_called) {
        Some(Named::Item(module)) => of_item(db, module, name),
        Some(Named::Alias(target, item)) => {
            let file = target.file(db);
            // Were the two renamed apart, the alias could come to stand for another box.
            let symbol = if item.as_deref() == Some(name) {
                Symbol::Declared(file, Key::item(name))
            } else {
                Symbol::Alias { file, name: name.into(), item: item.clone() }
            };
            (Some(symbol), Value::Alias(target, item))
        }
        Some(Named::Builtin) => of_builtin(name.to_owned(), is_called),
        None => (None, Value::Unknown),
    }
}

fn of_item(db: &dyn Db, module: Module, name: &str) -> Meaning {
    let (file, key) = (module.file(db), Key::item(name));
    let value = match declarations(db, file).get(&key).map(|it| it.kind) {
        Some(Kind::Box) => Value::Box(module, name.into()),
        Some(Kind::Enum) => Value::Enum(module, name.into()),
        Some(_) => Value::Unknown,
        None => return (None, Value::Unknown),
    };
    (Some(Symbol::Declared(file, key)), value)
}

fn of_builtin(dotted: String, is_called: bool) -> Meaning {
    let constructor = builtins::constructor(&dotted);
    match (builtins::function(&dotted), constructor) {
        (Some(function), _) if is_called => (Some(Symbol::Builtin(function)), Value::result_of(function)),
        (_, Some(constructor)) if builtins::is_shared_box(&dotted) => {
            (Some(Symbol::Builtin(constructor)), Value::result_of(constructor))
        }
        _ => (constructor.map(Symbol::Builtin), Value::Prefix(dotted)),
    }
}

/// The built-in methods of a type, or of any type.
pub(crate) fn builtin_methods(receiver: Option<Owner>) -> impl Iterator<Item = &'static Builtin> {
    builtins::all().filter(move |it| match receiver {
        Some(receiver) => it.owner.includes(receiver),
        None => Owner::Any.includes(it.owner),
    })
}

/// The member that the box has, itself or from an ancestor. A declared field goes before an assigned one.
pub(crate) fn box_member(
    db: &dyn Db,
    module: Module,
    owner: &Text,
    name: &str,
    is_field: bool,
) -> Option<Symbol> {
    let found = lookup::lineage(db, module, owner).iter().filter_map(|(module, owner)| {
        let (file, key) = (module.file(db), Key::member(owner, name, is_field));
        Some((declarations(db, file).get(&key)?.is_implicit, Symbol::Declared(file, key)))
    });
    found.min_by_key(|&(is_implicit, _)| is_implicit).map(|(_, symbol)| symbol)
}

impl Value {
    fn result_of(builtin: &Builtin) -> Value {
        Value::Builtin(match builtin.result {
            Type::Any | Type::Never | Type::Null => return Value::Unknown,
            Type::Bool => Owner::Bool,
            Type::Int => Owner::Int,
            Type::Float => Owner::Float,
            Type::String => Owner::String,
            Type::Array => Owner::Array,
            Type::Map => Owner::Map,
            Type::Library(owner) => owner,
        })
    }

    /// What `new` makes of the type that this value names.
    pub(crate) fn constructed(self, db: &dyn Db) -> Value {
        match self {
            Value::Prefix(name) => builtins::constructor(&name).map_or(Value::Unknown, Value::result_of),
            other => other.stored(db),
        }
    }

    /// What is left of it in a variable: an alias gives its box.
    pub(crate) fn stored(self, db: &dyn Db) -> Value {
        match self {
            Value::Alias(module, Some(item)) => of_item(db, module, &item).1,
            Value::Alias(_, None) | Value::Prefix(_) => Value::Unknown,
            other => other,
        }
    }

    /// `value.name`, or `value.name(…)`.
    pub(crate) fn member(&self, db: &dyn Db, name: &str, is_called: bool) -> Meaning {
        let builtin = |owner| builtin_methods(Some(owner)).find(|it| it.names.contains(&name));
        let symbol = match self {
            Value::Unknown => None,
            Value::Alias(module, _) => {
                return match of_item(db, *module, name) {
                    (None, _) => self.clone().stored(db).member(db, name, is_called),
                    found => found,
                };
            }
            Value::Prefix(prefix) => return of_builtin(format!("{prefix}.{name}"), is_called),
            &Value::Builtin(owner) => {
                let method = builtin(owner).filter(|_| is_called);
                return (method.map(Symbol::Builtin), method.map_or(Value::Unknown, Value::result_of));
            }
            Value::Enum(module, owner) => {
                Some(Symbol::Declared(module.file(db), Key::member(owner, name, false)))
            }
            Value::Box(module, owner) => [!is_called, is_called]
                .into_iter()
                .find_map(|is_field| box_member(db, *module, owner, name, is_field))
                .or_else(|| builtin(Owner::Instance).filter(|_| is_called).map(Symbol::Builtin)),
        };
        (symbol.or_else(|| Some(Symbol::Dynamic { name: name.into(), is_called })), Value::Unknown)
    }
}
