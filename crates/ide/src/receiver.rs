//! What stands before a dot, and which member a name after the dot finds.

use hako_base::{ItemRef, Text};
use hako_builtins::{self as builtins, Builtin, Owner};
use hako_check::{Alternative, InferredType};
use hako_hir::lookup::{self, Named};
use hako_hir::{Db, File, Module};

use crate::names::Symbol;
use crate::outline::Key;
use crate::{Analysis, Kind, declarations};

#[derive(Clone, Debug)]
pub(crate) enum Receiver {
    Value(InferredType),
    /// The name of a box, which stands for its shared instance.
    Box(ItemRef),
    /// An imported file, and the declaration that the alias alone stands for.
    Alias(Module, Option<Text>),
    /// The name of an enum.
    Enum(Module, Text),
    Brand,
    /// The first names of a built-in function such as `env.console.log`.
    Prefix(String),
}

/// What a name stands for, if that is known, and what it is to a dot after it.
pub(crate) type Meaning = (Option<Symbol>, Receiver);

impl Receiver {
    pub(crate) const UNKNOWN: Receiver = Receiver::Value(InferredType::unknown());

    /// An alias gives the declaration that it stands for. Any other receiver gives itself.
    pub(crate) fn through_alias(self, analysis: Analysis<'_>) -> Receiver {
        match self {
            Receiver::Alias(module, Some(item)) => of_item(analysis, module, &item).1,
            Receiver::Alias(_, None) => Receiver::UNKNOWN,
            other => other,
        }
    }
}

pub(crate) fn item_ref(db: &dyn Db, file: File, name: &Text) -> ItemRef {
    ItemRef { file: file.path(db).clone(), name: name.clone() }
}

/// The meaning of a name that the compiler has resolved.
pub(crate) fn of_named(analysis: Analysis<'_>, named: Named, name: &str, is_called: bool) -> Meaning {
    let db = analysis.db;
    match named {
        Named::Item(module) => of_item(analysis, module, name),
        Named::Alias(target, item) => {
            let file = target.file(db);
            // In `using "util.hako" as Util`, the alias stands for the box `Util` because of their common name.
            // So they count as one symbol, and are renamed together.
            let symbol = if item.as_deref() == Some(name) {
                Symbol::Declared(file, Key::item(name))
            } else {
                Symbol::Alias { file, name: name.into(), item: item.clone() }
            };
            (Some(symbol), Receiver::Alias(target, item))
        }
        Named::Builtin => of_builtin(name.to_owned(), is_called),
        Named::OwnMethod(module, owner) => {
            let method = declared_member(db, module, &item_ref(db, module.file(db), &owner), name, true);
            (method.map(|(file, key)| Symbol::Declared(file, key)), Receiver::UNKNOWN)
        }
        Named::Variant(enums) => {
            let variant =
                |(file, owner): &(File, Text)| Symbol::Declared(*file, Key::member(owner, name, false));
            let variants: Vec<_> = enums.iter().map(variant).collect();
            ((!variants.is_empty()).then(|| Symbol::among(variants, name, false)), Receiver::UNKNOWN)
        }
    }
}

/// The meaning of a name that stands outside any body, and is not called.
pub(crate) fn of_lone_name(analysis: Analysis<'_>, module: Module, name: &str) -> Meaning {
    let named = lookup::path(analysis.db, module, &[name]).pop();
    named.map_or_else(|| of_undeclared(name), |named| of_named(analysis, named, name, false))
}

/// The meaning of a name that neither the program nor the table of built-ins has.
pub(crate) fn of_undeclared(name: &str) -> Meaning {
    (None, if name == "Option" { Receiver::Prefix(name.to_owned()) } else { Receiver::UNKNOWN })
}

fn of_item(analysis: Analysis<'_>, module: Module, name: &str) -> Meaning {
    let db = analysis.db;
    let (file, key) = (module.file(db), Key::item(name));
    let item = item_ref(db, file, &key.name);
    let receiver =
        match (declarations(db, file).get(&key).map(|declaration| declaration.kind), analysis.types) {
            (Some(Kind::Box), _) => Receiver::Box(item),
            (Some(Kind::Enum), _) => Receiver::Enum(module, item.name),
            (Some(Kind::Brand), _) => Receiver::Brand,
            (Some(Kind::Table), _) => Receiver::Value(Alternative::of_owner(Owner::Array).into()),
            (Some(Kind::Global), Some(types)) => Receiver::Value(types.of_global(db, &item)),
            (Some(_), _) => Receiver::UNKNOWN,
            (None, _) => return (None, Receiver::UNKNOWN),
        };
    (Some(Symbol::Declared(file, key)), receiver)
}

pub(crate) fn of_builtin(dotted: String, is_called: bool) -> Meaning {
    let constructor = builtins::constructor(&dotted).map(Symbol::Builtin);
    match (builtins::function(&dotted), builtins::shared_box_owner(&dotted)) {
        (Some(function), _) if is_called => (Some(Symbol::Builtin(function)), Receiver::UNKNOWN),
        (_, Some(owner)) => (constructor, Receiver::Value(Alternative::of_owner(owner).into())),
        _ => (constructor, Receiver::Prefix(dotted)),
    }
}

/// The built-in methods of a type, or of any type.
pub(crate) fn builtin_methods(receiver: Option<Owner>) -> impl Iterator<Item = &'static Builtin> {
    builtins::all().filter(move |builtin| match receiver {
        Some(receiver) => builtin.owner.includes(receiver),
        None => Owner::Any.includes(builtin.owner),
    })
}

/// The box, interface or record that declares this alternative's members.
pub(crate) fn declaring_item<'a>(db: &dyn Db, alternative: &'a Alternative) -> Option<&'a ItemRef> {
    let is_record = |item: &ItemRef| {
        let declared = declarations(db, File::at(db, &item.file)).get(&Key::item(item.name.clone()));
        declared.is_some_and(|declaration| declaration.kind == Kind::Record)
    };
    match alternative {
        Alternative::Instance(item) => Some(item),
        Alternative::Enum(item) if !item.is_built_in() && is_record(item) => Some(item),
        _ => None,
    }
}

/// The item and its ancestors, as the program of `from` has them.
pub(crate) fn lineage<'db>(db: &'db dyn Db, from: Module, item: &ItemRef) -> &'db [(Module, Text)] {
    lookup::lineage(db, from.sibling(db, File::at(db, &item.file)), &item.name)
}

/// What `item.name` or `item.name(…)` finds, in the item itself or an ancestor.
pub(crate) fn declared_member(
    db: &dyn Db,
    from: Module,
    item: &ItemRef,
    name: &str,
    is_called: bool,
) -> Option<(File, Key)> {
    let lineage = lineage(db, from, item);
    let nearest = |is_field| {
        let found = lineage.iter().filter_map(|(module, owner)| {
            let (file, key) = (module.file(db), Key::member(owner, name, is_field));
            Some((declarations(db, file).get(&key)?.is_implicit, (file, key)))
        });
        // A declared field goes before one that is only assigned.
        found.min_by_key(|&(is_implicit, _)| is_implicit).map(|(_, member)| member)
    };
    // A call prefers a method to a field of the same name, and a read prefers the field.
    nearest(!is_called).or_else(|| nearest(is_called))
}

/// What `value.name` or `value.name(…)` stands for, if the value has this type.
pub(crate) fn member_symbol(
    db: &dyn Db,
    from: Module,
    value: &InferredType,
    name: &str,
    is_called: bool,
) -> Symbol {
    let mut candidates = Vec::new();
    for alternative in &value.alternatives {
        let declared =
            declaring_item(db, alternative).and_then(|item| declared_member(db, from, item, name, is_called));
        let builtin = || {
            let mut methods = builtins::methods_named(name).filter(|_| is_called);
            methods.find(|method| method.owner.includes(alternative.owner())).map(Symbol::Builtin)
        };
        let found = declared.map(|(file, key)| Symbol::Declared(file, key)).or_else(builtin);
        candidates.extend(found.filter(|symbol| !candidates.contains(symbol)));
    }
    Symbol::among(candidates, name, is_called)
}

/// The type of `value.name`.
pub(crate) fn field_type(analysis: Analysis<'_>, value: &InferredType, name: &str) -> InferredType {
    let (Some(types), false) = (analysis.types, value.is_unknown()) else { return InferredType::unknown() };
    let mut all = InferredType { alternatives: Vec::new(), is_open: value.is_open };
    for alternative in value.present() {
        match (alternative, declaring_item(analysis.db, alternative)) {
            (Alternative::Map(values), _) => all.include(values),
            (_, Some(item)) => all.include(&types.of_field(analysis.db, item, name)),
            _ => all.is_open = true,
        }
    }
    all
}
