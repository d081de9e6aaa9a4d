//! Keeps the names of a prompt up to date as inputs declare things and import files.

use hako_base::Text;
use hako_hir::prompt::{Contribution, PromptBinding, PromptDeclaration, PromptName, contributions};
use hako_hir::{Module, imports, is_declared, load_order};
use hako_queries::Database;
use rustc_hash::FxHashSet;

use super::input::Input;

/// The bindings themselves are inputs of the database. This holds the rest.
#[derive(Default)]
pub(super) struct Scope {
    /// The files whose names have been taken in.
    imported: FxHashSet<Module>,
    /// The inputs that declare something.
    declaring_inputs: FxHashSet<Module>,
}

/// What one input did to the scope.
#[derive(Default)]
pub(super) struct Changes {
    /// Each name that changed and the binding that it had, oldest change first.
    earlier_bindings: Vec<(PromptName, PromptBinding)>,
    added_modules: Vec<Module>,
    /// Its new variables that hide something else of the same name.
    pub(super) hiding_variables: Vec<Text>,
}

impl Changes {
    fn change(&mut self, db: &mut Database, name: &Text, edit: impl FnOnce(&mut PromptBinding)) {
        let name = PromptName::of(db, name);
        let mut binding = name.binding(db).clone();
        edit(&mut binding);
        if binding != *name.binding(db) {
            self.earlier_bindings.push((name, name.rebind(db, binding)));
        }
    }
}

impl Scope {
    /// Takes in all that the input imports and declares, in place of whatever had those names.
    pub(super) fn declare(&mut self, db: &mut Database, module: Module, input: &Input) -> Changes {
        let mut changes = Changes::default();
        if input.has_imports {
            self.add_imports(db, module, &mut changes);
        }
        self.add_own_names(db, module, input, &mut changes);

        for name in &input.variables {
            if !PromptName::of(db, name).binding(db).is_variable && is_declared(db, module, name) {
                changes.hiding_variables.push(name.clone());
            }
            changes.change(db, name, |binding| binding.is_variable = true);
        }
        for name in &input.assigned {
            if !is_declared(db, module, name) {
                changes.change(db, name, |binding| binding.is_variable = true);
            }
        }
        changes
    }

    /// Makes it as if the input had never been typed.
    pub(super) fn undo(&mut self, db: &mut Database, changes: Changes) {
        for (name, binding) in changes.earlier_bindings.into_iter().rev() {
            name.rebind(db, binding);
        }
        for module in &changes.added_modules {
            self.imported.remove(module);
            self.declaring_inputs.remove(module);
        }
    }

    pub(super) fn withdraw_variable(db: &mut Database, name: &Text) {
        Changes::default().change(db, name, |binding| binding.is_variable = false);
    }

    fn add_imports(&mut self, db: &mut Database, input: Module, changes: &mut Changes) {
        let direct: FxHashSet<Module> =
            imports(db, input).iter().filter_map(|import| import.module).collect();
        for module in load_order(db, input).clone().into_iter().filter(|&module| module != input) {
            let is_near = direct.contains(&module);
            if self.imported.insert(module) {
                changes.added_modules.push(module);
                for (name, contribution) in contributions(db, module) {
                    changes.change(db, &name, |binding| match contribution {
                        Contribution::Declaration { is_callable } => {
                            binding.declarations.push(PromptDeclaration { module, is_near, is_callable })
                        }
                        Contribution::Alias(target) => binding.aliases_elsewhere.push(target),
                        Contribution::Variant(enumeration) => binding.enums.push((module, enumeration)),
                    });
                }
            } else if is_near {
                // Until now, perhaps only another file had imported it.
                for (name, _) in contributions(db, module) {
                    changes.change(db, &name, |binding| {
                        let own = binding.declarations.iter_mut().find(|other| other.module == module);
                        if let Some(declaration) = own {
                            declaration.is_near = true;
                        }
                    });
                }
            }
        }
    }

    fn add_own_names(&mut self, db: &mut Database, module: Module, input: &Input, changes: &mut Changes) {
        if input.has_declarations {
            self.declaring_inputs.insert(module);
            changes.added_modules.push(module);
        }
        for (name, contribution) in contributions(db, module) {
            changes.change(db, &name, |binding| match contribution {
                // A `global` line declares a variable of the prompt, which is not the input's own.
                Contribution::Declaration { .. } if input.variables.contains(&name) => {}
                Contribution::Declaration { is_callable } => {
                    (binding.is_variable, binding.alias) = (false, None);
                    // What an earlier input declared in the same way can never be meant again.
                    binding.declarations.retain(|earlier| {
                        earlier.is_callable != is_callable || !self.declaring_inputs.contains(&earlier.module)
                    });
                    binding.declarations.push(PromptDeclaration { module, is_near: true, is_callable });
                }
                Contribution::Alias(target) => (binding.is_variable, binding.alias) = (false, Some(target)),
                Contribution::Variant(enumeration) => binding.enums.push((module, enumeration)),
            });
        }
    }
}
