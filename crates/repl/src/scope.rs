//! All the names that a prompt knows, as the source of its entry file. That file never runs.

use std::collections::BTreeSet;
use std::path::Path;

use hako_base::{Text, push_line};
use serde_json::Value as Json;

use super::input::Input;

/// By the language's own rules, a variable hides an alias, an alias hides a declaration, and of two
/// declarations the one imported later wins.
#[derive(Clone, Default)]
pub(super) struct Scope {
    imports: Vec<Import>,
    pub(super) variables: BTreeSet<Text>,
}

#[derive(Clone)]
pub(super) struct Import {
    pub(super) target: String,
    pub(super) alias: Option<Text>,
}

impl Scope {
    /// Takes in the imports and declarations of the input at `path`, in place of whatever had their names.
    pub(super) fn import(&mut self, input: &Input, path: &Path) {
        let aliases = input.imports.iter().filter_map(|import| import.alias.as_ref());
        let names: BTreeSet<_> = aliases.chain(&input.declarations).collect();
        self.variables.retain(|variable| !names.contains(variable));
        for import in &mut self.imports {
            import.alias.take_if(|alias| names.contains(alias));
        }
        self.imports.extend_from_slice(&input.imports);
        if let Some(name) = path.file_name().filter(|_| !input.declarations.is_empty()) {
            self.imports.push(Import { target: format!("{}.hako", name.display()), alias: None });
        }
    }

    pub(super) fn source(&self) -> String {
        let mut source = String::new();
        for Import { target, alias } in &self.imports {
            let alias = alias.as_ref().map_or(String::new(), |alias| format!(" as {alias}"));
            push_line!(source, "using {}{alias}", Json::from(target.as_str()));
        }
        self.variables.iter().for_each(|name| push_line!(source, "global {name} = null"));
        source
    }
}
