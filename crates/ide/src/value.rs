//! What the text alone tells about an expression's value, and so about the members that it has.

use hako_base::Text;
use hako_builtins::{self as builtins, Builtin, Owner};
use hako_hir::lookup::{self, Named};
use hako_hir::{Db, Module};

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

/// The meaning of a name that the compiler has resolved.
pub(crate) fn of_named(db: &dyn Db, named: Named, name: &str, is_called: bool) -> Meaning {
    match named {
        Named::Item(module) => of_item(db, module, name),
        Named::Alias(target, item) => {
            let file = target.file(db);
            // In `using "util.hako" as Util`, the alias stands for the box `Util` because of their common name.
            // So they count as one symbol, and are renamed together.
            let symbol = if item.as_deref() == Some(name) {
                Symbol::Declared(file, Key::item(name))
            } else {
                Symbol::Alias { file, name: name.into(), item: item.clone() }
            };
            (Some(symbol), Value::Alias(target, item))
        }
        Named::Builtin => of_builtin(name.to_owned(), is_called),
        Named::OwnMethod(module, owner) => (box_member(db, module, &owner, name, false), Value::Unknown),
        Named::Variant(enums) => {
            let symbol = match &enums[..] {
                [] => None,
                [(file, owner)] => Some(Symbol::Declared(*file, Key::member(owner, name, false))),
                _ => Some(Symbol::Dynamic { name: name.into(), is_called: false }),
            };
            (symbol, Value::Unknown)
        }
    }
}

/// The meaning of a name that stands outside any body, and is not called.
pub(crate) fn of_lone_name(db: &dyn Db, module: Module, name: &str) -> Meaning {
    let named = lookup::path(db, module, &[name]).pop();
    named.map_or((None, Value::Unknown), |named| of_named(db, named, name, false))
}

fn of_item(db: &dyn Db, module: Module, name: &str) -> Meaning {
    let (file, key) = (module.file(db), Key::item(name));
    let value = match declarations(db, file).get(&key).map(|declaration| declaration.kind) {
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
    builtins::all().filter(move |builtin| match receiver {
        Some(receiver) => builtin.owner.includes(receiver),
        None => Owner::Any.includes(builtin.owner),
    })
}

/// The member that the box has, itself or from an ancestor. A declared field goes before an assigned one.
fn box_member(db: &dyn Db, module: Module, owner: &Text, name: &str, is_field: bool) -> Option<Symbol> {
    let found = lookup::lineage(db, module, owner).iter().filter_map(|(module, owner)| {
        let (file, key) = (module.file(db), Key::member(owner, name, is_field));
        Some((declarations(db, file).get(&key)?.is_implicit, Symbol::Declared(file, key)))
    });
    found.min_by_key(|&(is_implicit, _)| is_implicit).map(|(_, symbol)| symbol)
}

impl Value {
    fn result_of(builtin: &Builtin) -> Value {
        builtin
            .result
            .only_owner()
            .filter(|&owner| owner != Owner::Null)
            .map_or(Value::Unknown, Value::Builtin)
    }

    /// What `new` makes of the type that this value names.
    pub(crate) fn constructed(self, db: &dyn Db) -> Value {
        match self {
            Value::Prefix(name) => builtins::constructor(&name).map_or(Value::Unknown, Value::result_of),
            other => other.stored(db),
        }
    }

    /// The value that a variable gets from it. An alias gives the box that it stands for, and a prefix is no value.
    pub(crate) fn stored(self, db: &dyn Db) -> Value {
        match self {
            Value::Alias(module, Some(item)) => of_item(db, module, &item).1,
            Value::Alias(_, None) | Value::Prefix(_) => Value::Unknown,
            other => other,
        }
    }

    /// `value.name`, or `value.name(…)`.
    pub(crate) fn member(&self, db: &dyn Db, name: &str, is_called: bool) -> Meaning {
        let builtin = |owner| builtin_methods(Some(owner)).find(|method| method.names.contains(&name));
        let symbol = match self {
            Value::Unknown => None,
            Value::Alias(..) => return self.clone().stored(db).member(db, name, is_called),
            Value::Prefix(prefix) => return of_builtin(format!("{prefix}.{name}"), is_called),
            &Value::Builtin(owner) => {
                let method = builtin(owner).filter(|_| is_called);
                return (method.map(Symbol::Builtin), method.map_or(Value::Unknown, Value::result_of));
            }
            Value::Enum(module, owner) => {
                Some(Symbol::Declared(module.file(db), Key::member(owner, name, false)))
            }
            Value::Box(module, owner) => {
                // A call prefers a method to a field of the same name, and a read prefers the field.
                let declared = |is_field| box_member(db, *module, owner, name, is_field);
                let of_every_instance =
                    || builtin(Owner::Instance).filter(|_| is_called).map(Symbol::Builtin);
                declared(!is_called).or_else(|| declared(is_called)).or_else(of_every_instance)
            }
        };
        (symbol.or_else(|| Some(Symbol::Dynamic { name: name.into(), is_called })), Value::Unknown)
    }
}
