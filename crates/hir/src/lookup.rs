//! The look-ups of name resolution, for tools that start from a position in the text and not from a body.

use hako_base::Text;

use crate::modules::manifests;
use crate::names::{Meaning, callable_meaning, enums_with_variant, meaning};
use crate::{Db, Module, NameInModule, box_info};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Named {
    /// That module's declaration of the name.
    Item(Module),
    /// An imported file, and the declaration there that the alias alone stands for.
    Alias(Module, Option<Text>),
    Builtin,
}

/// What a name that is no local variable means in a module.
pub fn name(db: &dyn Db, module: Module, name: &str, is_called: bool) -> Option<Named> {
    let key = NameInModule::new(db, module, Text::from(name));
    Some(match if is_called { callable_meaning(db, key) } else { meaning(db, key) }? {
        Meaning::Item(declaration) => Named::Item(declaration.module),
        Meaning::Alias(target, item) => Named::Alias(*target, item.as_ref().map(|it| it.name.clone())),
        Meaning::Builtin => Named::Builtin,
    })
}

/// A module's box and its ancestors, in look-up order.
pub fn lineage<'db>(db: &'db dyn Db, module: Module, name: &Text) -> &'db [(Module, Text)] {
    &box_info(db, NameInModule::new(db, module, name)).lineage
}

/// The enums of the module's program that have this variant.
pub fn enums_having(db: &dyn Db, module: Module, variant: &str) -> Vec<(Module, Text)> {
    let enums = enums_with_variant(db, NameInModule::new(db, module.root(db), Text::from(variant)));
    enums.iter().map(|it| (it.module, it.name.clone())).collect()
}

/// The module names that the program's manifests spell out.
pub fn module_names(db: &dyn Db, module: Module) -> impl Iterator<Item = &str> {
    manifests(db, module.entry(db)).names()
}
