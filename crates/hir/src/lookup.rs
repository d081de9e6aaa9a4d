//! What single names mean, for tools that start from a position in the text.
//!
//! A [`Target`] says what a whole path does, and nothing if the path has an error. An editor needs to know what
//! each name of it stands for, also in a call with the wrong number of arguments.

use hako_base::{BoxDecl, ItemRef, Text};
use hako_syntax::TextRange;

use crate::body::{ReferenceId, Usage, site_of};
use crate::damage::Damage;
use crate::items::items;
use crate::modules::manifests;
use crate::names::{
    DeclarationKind, Meaning, callable_meaning, declared, enums_with_variant, find_path, meaning,
};
use crate::resolve::{Anchor, Hint};
use crate::{Db, File, Function, Module, NameInModule, Severity, Target, box_info, outline, resolution};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Named {
    /// That module's declaration of the name.
    Item(Module),
    /// An imported file, and the declaration there that the alias alone stands for.
    Alias(Module, Option<Text>),
    Builtin,
    /// `f` in `f(x)`, where it is a method that this module's box of this name has or inherits.
    OwnMethod(Module, Text),
    /// The name of a pattern, which takes that variant of each of these enums.
    Variant(Vec<(File, Text)>),
}

impl From<&Meaning> for Named {
    fn from(meaning: &Meaning) -> Named {
        match meaning {
            Meaning::Item(declaration) => Named::Item(declaration.module),
            Meaning::Alias(target, item) => {
                Named::Alias(*target, item.as_ref().map(|item| item.name.clone()))
            }
            Meaning::Builtin => Named::Builtin,
        }
    }
}

/// What the first names of a path mean: none, one, or the two of `Alias.Name`. Any later names are members.
pub fn path(db: &dyn Db, module: Module, names: &[&str]) -> Vec<Named> {
    let key = |module, name: &str| NameInModule::new(db, module, Text::from(name));
    let Some(first) = names.first().and_then(|name| meaning(db, key(module, name))) else {
        return Vec::new();
    };
    match (first, names.get(1)) {
        (&Meaning::Alias(target, _), Some(second)) if declared(db, key(target, second)).is_some() => {
            vec![first.into(), Named::Item(target)]
        }
        _ => vec![first.into()],
    }
}

/// As [`path`], for a reference of the function's body. `names` are those that the source map has for it, which
/// the body lacks if the path is unfinished.
pub fn reference<'db>(
    db: &'db dyn Db,
    function: Function<'db>,
    id: ReferenceId,
    names: &[&str],
) -> Vec<Named> {
    let (module, resolution) = (function.module(db), resolution(db, function));
    let key = |module, name: &str| NameInModule::new(db, module, Text::from(name));
    match (&function.body(db).references[id].usage, &resolution.targets[id], names) {
        (_, Target::OwnMethod, _) => {
            function.key(db).owner.iter().map(|owner| Named::OwnMethod(module, owner.clone())).collect()
        }
        (Usage::Call(_), _, [name]) => {
            callable_meaning(db, key(module, name)).map(Named::from).into_iter().collect()
        }
        (Usage::Pattern { .. }, Target::Variants(variants), [_])
            if !resolution.symbols.variants[variants[0]].is_record() =>
        {
            let enums = variants.iter().map(|&variant| &resolution.symbols.variants[variant].enumeration);
            let enums = enums.filter(|enumeration| !enumeration.is_built_in());
            vec![Named::Variant(enums.map(|item| (File::at(db, &item.file), item.name.clone())).collect())]
        }
        // The payloads fit no enum's variant of this name.
        (Usage::Pattern { .. }, Target::Invalid, [name]) => {
            let enums = enums_with_variant(db, key(module.root(db), name)).iter();
            vec![Named::Variant(enums.map(|item| (item.module.file(db), item.name.clone())).collect())]
        }
        (Usage::Parent | Usage::Pattern { .. }, _, [first, ..]) => path(db, module, &[first]),
        _ => path(db, module, names),
    }
}

/// A module's box and its ancestors, in look-up order.
pub fn lineage<'db>(db: &'db dyn Db, module: Module, name: &Text) -> &'db [(Module, Text)] {
    &box_info(db, NameInModule::new(db, module, name)).lineage
}

/// A module's box with what it inherits. Unlike [`box_decl`](crate::box_decl), it depends on no body.
pub fn declared_box<'db>(db: &'db dyn Db, module: Module, name: &Text) -> &'db BoxDecl {
    &box_info(db, NameInModule::new(db, module, name)).decl
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Box,
    Interface,
    /// An enum or a record.
    Enum,
    /// A brand or a type alias.
    OtherName,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedType {
    pub module: Module,
    pub item: ItemRef,
    pub kind: TypeKind,
}

/// The declaration that `Name` or `Alias.Name` stands for in an annotation.
pub fn type_named(db: &dyn Db, module: Module, path: &[Text]) -> Option<NamedType> {
    let found = find_path(db, module, path)?;
    let kind = match found.kind {
        DeclarationKind::Box => TypeKind::Box,
        DeclarationKind::Interface => TypeKind::Interface,
        DeclarationKind::Enum(_) | DeclarationKind::Record(_) => TypeKind::Enum,
        DeclarationKind::Brand | DeclarationKind::Alias => TypeKind::OtherName,
        _ => return None,
    };
    Some(NamedType { module: found.module, item: found.item_ref(db), kind })
}

/// The names that the module's program declares, for suggestions.
pub fn declared_names(db: &dyn Db, module: Module) -> impl Iterator<Item = &str> {
    crate::check::declared_names(db, module)
}

/// Whether the function has an error of syntax or of names. `index` is its position among its module's functions.
pub fn has_errors(db: &dyn Db, function: Function<'_>, index: usize) -> bool {
    items(db, function.module(db).file(db)).is_broken.get(index) == Some(&true)
        || function.body(db).worst_problem == Some(Severity::Error)
        || resolution(db, function).problems.iter().any(|problem| problem.severity == Severity::Error)
}

/// Whether the file's errors may have hidden some of its declarations.
pub fn is_damaged(db: &dyn Db, file: File) -> bool {
    outline(db, file).damage != Damage::None
}

/// The names that those declarations may have had.
pub fn hidden_names(db: &dyn Db, file: File) -> impl Iterator<Item = &Text> {
    let names = if let Damage::Names(names) = &outline(db, file).damage { Some(names) } else { None };
    names.into_iter().flatten()
}

/// The patterns that the `match` whose keyword has this range in the file lacks, if it lacks any.
pub fn missing_patterns<'db>(
    db: &'db dyn Db,
    function: Function<'db>,
    keyword: TextRange,
) -> Option<&'db [String]> {
    resolution(db, function).problems.iter().find_map(|problem| match (problem.anchor, &problem.hint) {
        (Anchor::Expr(expr), Hint::MissingArms(patterns))
            if function.site_range(db, site_of(expr)) == keyword =>
        {
            Some(&patterns[..])
        }
        _ => None,
    })
}

/// The module names that the program's manifests spell out.
pub fn module_names(db: &dyn Db, module: Module) -> impl Iterator<Item = &str> {
    manifests(db, module.entry(db)).names()
}
