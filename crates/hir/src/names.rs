//! What a name means in a module. Each name is a query of its own, so a function depends only on the names
//! it uses, and on the whole program only if one of them is found nowhere nearer.

use std::sync::Arc;

use hako_base::{ItemRef, Text};
use hako_builtins as builtins;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::item_tree::{Item, ItemKind, VariantItem};
use crate::prompt::PromptName;
use crate::{Db, Module, imports, load_order, outline};

#[salsa::interned(debug)]
pub struct NameInModule<'db> {
    #[returns(copy)]
    pub module: Module,
    pub name: Text,
}

/// An item, with as much of it as its users' code depends on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Declaration {
    pub(crate) module: Module,
    pub(crate) name: Text,
    pub(crate) kind: DeclarationKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum DeclarationKind {
    Box,
    Interface,
    Enum(Arc<[VariantItem]>),
    Functions(SmallVec<[u32; 4]>),
    Global,
    /// With its one variant.
    Record(Arc<[VariantItem]>),
    Brand,
    Alias,
    /// With its length.
    Table(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Item(Declaration),
    /// An imported file, and the declaration that the alias alone stands for.
    Alias(Module, Option<Declaration>),
    Builtin,
}

impl Declaration {
    fn of(module: Module, item: &Item) -> Declaration {
        let kind = match &item.kind {
            ItemKind::Box(_) => DeclarationKind::Box,
            ItemKind::Interface(_) => DeclarationKind::Interface,
            ItemKind::Enum(variants) => DeclarationKind::Enum(variants.clone()),
            ItemKind::Functions(arities) => DeclarationKind::Functions(arities.clone()),
            ItemKind::Global => DeclarationKind::Global,
            ItemKind::Record { variant, .. } => DeclarationKind::Record(variant.clone()),
            ItemKind::Brand(_) => DeclarationKind::Brand,
            ItemKind::Alias(_) => DeclarationKind::Alias,
            ItemKind::Table(length) => DeclarationKind::Table(*length),
        };
        Declaration { module, name: item.name.clone(), kind }
    }

    fn find(db: &dyn Db, module: Module, name: &str) -> Option<Declaration> {
        outline(db, module.file(db)).item(name).map(|item| Declaration::of(module, item))
    }

    pub(crate) fn item_ref(&self, db: &dyn Db) -> ItemRef {
        self.module.item_ref(db, &self.name)
    }

    pub(crate) fn describe(&self) -> &'static str {
        match self.kind {
            DeclarationKind::Box => "a box",
            DeclarationKind::Interface => "an interface",
            DeclarationKind::Enum(_) => "an enum",
            DeclarationKind::Functions(_) => "a function",
            DeclarationKind::Global => "a global",
            DeclarationKind::Record(_) => "a record",
            DeclarationKind::Brand => "a brand",
            DeclarationKind::Alias => "a type alias",
            DeclarationKind::Table(_) => "a table",
        }
    }
}

impl Meaning {
    fn prompt_variable(program: Module, name: &Text) -> Meaning {
        Meaning::Item(Declaration { module: program, name: name.clone(), kind: DeclarationKind::Global })
    }

    /// The meaning of the alias `name` for the file `target`. Used alone, it stands for that file's
    /// declaration of the same name, or else its first static box, or else its first box.
    fn alias(db: &dyn Db, name: &str, target: Module) -> Meaning {
        let outline = outline(db, target.file(db));
        let first_box = outline.boxes().find(|(_, item)| item.is_static).or(outline.boxes().next());
        let item = outline.item(name).or_else(|| outline.item(first_box?.0));
        Meaning::Alias(target, item.map(|item| Declaration::of(target, item)))
    }

    pub(crate) fn declaration(&self) -> Option<&Declaration> {
        match self {
            Meaning::Item(declaration) => Some(declaration),
            Meaning::Alias(_, declaration) => declaration.as_ref(),
            Meaning::Builtin => None,
        }
    }
}

/// The module's own declaration of the name.
#[salsa::tracked(returns(as_ref))]
pub(crate) fn declared<'db>(db: &'db dyn Db, key: NameInModule<'db>) -> Option<Declaration> {
    Declaration::find(db, key.module(db), key.name(db))
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn meaning<'db>(db: &'db dyn Db, key: NameInModule<'db>) -> Option<Meaning> {
    first_meaning(db, key, |_| true)
}

/// What `name(…)` calls. It is searched for as in [`meaning`], passing over what cannot be called, such as a
/// box.
#[salsa::tracked(returns(as_ref))]
pub(crate) fn callable_meaning<'db>(db: &'db dyn Db, key: NameInModule<'db>) -> Option<Meaning> {
    first_meaning(db, key, |meaning| match meaning {
        Meaning::Builtin => builtins::function(key.name(db)).is_some(),
        _ => meaning.declaration().is_some_and(|declaration| {
            matches!(
                declaration.kind,
                DeclarationKind::Functions(_) | DeclarationKind::Global | DeclarationKind::Brand
            )
        }),
    })
}

/// Whether the name means something other than a built-in.
pub fn is_declared(db: &dyn Db, module: Module, name: &Text) -> bool {
    meaning(db, NameInModule::new(db, module, name)).is_some_and(|meaning| *meaning != Meaning::Builtin)
}

/// What `Name` or `Alias.Name` stands for.
pub(crate) fn find_path<'db>(
    db: &'db dyn Db,
    module: Module,
    path: &[impl std::borrow::Borrow<Text>],
) -> Option<&'db Declaration> {
    let first = meaning(db, NameInModule::new(db, module, path.first()?.borrow()))?;
    match (first, path) {
        (_, [_]) => first.declaration(),
        (&Meaning::Alias(target, _), [_, name]) => declared(db, NameInModule::new(db, target, name.borrow())),
        _ => None,
    }
}

/// The first meaning of a name that `suits`, looking in this order:
///
/// 1. the file's own declarations, and then its aliases;
/// 2. the files that it imports;
/// 3. the built-ins;
/// 4. every other file of the program.
///
/// Each step is taken only if those before it found nothing, so that the query depends on no more than it
/// must.
fn first_meaning(db: &dyn Db, key: NameInModule<'_>, suits: impl Fn(&Meaning) -> bool) -> Option<Meaning> {
    let (module, name) = (key.module(db), key.name(db));
    if module.is_prompt_input(db) {
        return meaning_at_prompt(db, module.root(db), name, suits);
    }
    let own = || Declaration::find(db, module, name).map(Meaning::Item).filter(&suits);
    let alias = || {
        let target = imports(db, module)
            .iter()
            .find_map(|import| import.module.filter(|_| import.alias.as_ref() == Some(name)))?;
        Some(Meaning::alias(db, name, target)).filter(&suits)
    };
    let in_program = || program_meanings(db, NameInModule::new(db, module.root(db), name));
    let imported = || {
        let direct =
            imports(db, module).iter().filter_map(|import| Declaration::find(db, import.module?, name));
        let found: Vec<_> = direct.map(Meaning::Item).filter(&suits).collect();
        // If several imports declare the name, the one loaded last wins. Knowing that depends on the whole
        // program, so it is asked only then.
        if found.iter().all(|other| *other == found[0]) {
            return found.into_iter().next();
        }
        in_program().iter().find(|meaning| found.contains(meaning)).cloned()
    };
    own()
        .or_else(alias)
        .or_else(imported)
        .or_else(|| builtins::is_name(name).then_some(Meaning::Builtin).filter(&suits))
        .or_else(|| in_program().iter().find(|meaning| suits(meaning)).cloned())
}

/// The same order of search as in a file, with the prompt's variables as the file's own declarations, and its
/// inputs and their imports as the file's imports.
fn meaning_at_prompt(
    db: &dyn Db,
    program: Module,
    name: &Text,
    suits: impl Fn(&Meaning) -> bool,
) -> Option<Meaning> {
    let binding = PromptName::of(db, name).binding(db);
    let variable = binding.is_variable.then(|| Meaning::prompt_variable(program, name));
    let alias = binding.alias.map(|target| Meaning::alias(db, name, target));
    let near = binding.declarations.iter().rev().filter(|declaration| declaration.is_near);
    let imported = near.filter_map(|near| Declaration::find(db, near.module, name)).map(Meaning::Item);
    let builtin = builtins::is_name(name).then_some(Meaning::Builtin);
    let mut nearest_first = variable.into_iter().chain(alias).chain(imported).chain(builtin);
    nearest_first.find(&suits).or_else(|| {
        let in_program = program_meanings(db, NameInModule::new(db, program, name));
        in_program.iter().find(|meaning| suits(meaning)).cloned()
    })
}

/// [`program_meanings`] for a prompt.
fn prompt_meanings(db: &dyn Db, program: Module, name: &Text) -> Vec<Meaning> {
    let binding = PromptName::of(db, name).binding(db);
    let variable = binding.is_variable.then(|| Meaning::prompt_variable(program, name));
    let declarations = binding.declarations.iter().rev();
    let items = declarations.filter_map(|declaration| Declaration::find(db, declaration.module, name));
    let targets = binding.alias.iter().chain(binding.aliases_elsewhere.iter().rev());
    let aliases = targets.map(|&target| Meaning::alias(db, name, target));
    variable.into_iter().chain(items.map(Meaning::Item)).chain(aliases).collect()
}

/// Every declaration of the name and then every alias, each from the last file in load order to the first.
#[salsa::tracked]
fn program_meanings<'db>(db: &'db dyn Db, key: NameInModule<'db>) -> Vec<Meaning> {
    if key.module(db).is_prompt_input(db) {
        return prompt_meanings(db, key.module(db), key.name(db));
    }
    let (index, name) = (program_index(db, key.module(db)), key.name(db));
    let declarations = index
        .declarations
        .get(name)
        .into_iter()
        .flatten()
        .filter_map(|&module| Declaration::find(db, module, name));
    let aliases =
        index.aliases.get(name).into_iter().flatten().map(|&target| Meaning::alias(db, name, target));
    declarations.map(Meaning::Item).chain(aliases).collect()
}

/// The enums of the program that have a variant of this name. The key's module is the program.
#[salsa::tracked]
pub(crate) fn enums_with_variant<'db>(db: &'db dyn Db, key: NameInModule<'db>) -> Vec<Declaration> {
    let mut found = declarations_with_part(db, key);
    found.retain(|declaration| matches!(declaration.kind, DeclarationKind::Enum(_)));
    found
}

/// The records of the program that have a field of this name. The key's module is the program.
#[salsa::tracked]
pub(crate) fn records_with_field<'db>(db: &'db dyn Db, key: NameInModule<'db>) -> Vec<Declaration> {
    let mut found = declarations_with_part(db, key);
    found.retain(|declaration| matches!(declaration.kind, DeclarationKind::Record(_)));
    found
}

fn declarations_with_part(db: &dyn Db, key: NameInModule<'_>) -> Vec<Declaration> {
    let declaration = |(module, name): &(Module, Text)| Declaration::find(db, *module, name);
    if key.module(db).is_prompt_input(db) {
        let enums = &PromptName::of(db, key.name(db)).binding(db).enums;
        return enums.iter().rev().filter_map(declaration).collect();
    }
    let enums = program_index(db, key.module(db)).parts.get(key.name(db)).into_iter().flatten();
    enums.filter_map(declaration).collect()
}

/// Each list runs from the last file in load order to the first.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct ProgramIndex {
    pub(crate) declarations: FxHashMap<Text, SmallVec<[Module; 1]>>,
    pub(crate) aliases: FxHashMap<Text, SmallVec<[Module; 1]>>,
    /// The enums and records, by the names of their variants and fields.
    pub(crate) parts: FxHashMap<Text, Vec<(Module, Text)>>,
}

#[salsa::tracked]
pub(crate) fn program_index(db: &dyn Db, program: Module) -> ProgramIndex {
    let mut index = ProgramIndex::default();
    for &module in load_order(db, program).iter().rev() {
        for item in &outline(db, module.file(db)).items {
            index.declarations.entry(item.name.clone()).or_default().push(module);
            for part in item.part_names() {
                index.parts.entry(part.clone()).or_default().push((module, item.name.clone()));
            }
        }
        for (alias, target) in
            imports(db, module).iter().filter_map(|import| import.alias.as_ref().zip(import.module))
        {
            let targets = index.aliases.entry(alias.clone()).or_default();
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
    }
    index
}
