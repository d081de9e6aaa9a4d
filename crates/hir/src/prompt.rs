//! The names that a prompt knows.
//!
//! In a program of files, what a name means is worked out from the imports. Doing that at a prompt would look at
//! every earlier input for each new one. So the prompt records what each name stands for as it goes, in one
//! salsa input for each name, and a declaration disturbs only the code that uses its name.

use hako_base::Text;
use salsa::Setter;

use crate::item_tree::ItemKind;
use crate::{Db, Module, imports, outline};

/// What the inputs so far, and the files that they imported, have said about one name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PromptBinding {
    /// A variable is a global of the program's entry file. It hides all else of its name.
    pub is_variable: bool,
    /// The file that an input gave this alias. An alias hides the declarations.
    pub alias: Option<Module>,
    /// In load order. The last one wins.
    pub declarations: Vec<PromptDeclaration>,
    /// The files that have this alias in some imported file, in load order.
    pub aliases_elsewhere: Vec<Module>,
    /// The enums and records that have a variant or field of this name, each with its module, in load order.
    pub enums: Vec<(Module, Text)>,
}

/// A module that declares a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PromptDeclaration {
    pub module: Module,
    /// Whether the module is an input, or an input imports it directly. Only then does it hide a built-in.
    pub is_near: bool,
    /// Whether `name(…)` can mean it. A call passes over boxes and the like.
    pub is_callable: bool,
}

/// It is made when first asked for, so that a name's having no meaning is a dependency too.
#[salsa::input(debug)]
pub struct PromptName {
    pub name: Text,
    pub binding: PromptBinding,
}

impl PromptName {
    /// Gives the binding that it had.
    pub fn rebind(self, db: &mut dyn Db, binding: PromptBinding) -> PromptBinding {
        self.set_binding(db).to(binding)
    }
}

/// What a module adds to the names of a prompt.
pub enum Contribution {
    Declaration {
        is_callable: bool,
    },
    Alias(Module),
    /// The name is that of a variant of this enum, or of a field of this record.
    Variant(Text),
}

/// Each name that the module declares, gives as an alias, or has as a variant.
pub fn contributions(db: &dyn Db, module: Module) -> Vec<(Text, Contribution)> {
    let mut found = Vec::new();
    for item in &outline(db, module.file(db)).items {
        let is_callable = matches!(item.kind, ItemKind::Functions(_) | ItemKind::Global | ItemKind::Brand(_));
        found.push((item.name.clone(), Contribution::Declaration { is_callable }));
        let parts = item.part_names().into_iter();
        found.extend(parts.map(|name| (name.clone(), Contribution::Variant(item.name.clone()))));
    }
    for import in imports(db, module) {
        found.extend(import.alias.clone().zip(import.module.map(Contribution::Alias)));
    }
    found
}
