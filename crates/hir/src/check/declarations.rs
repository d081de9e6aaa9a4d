//! The checks of boxes that need the rest of the program: parents, `override`, interfaces and `delegate`.

use hako_base::Text;
use hako_builtins as builtins;
use hako_syntax::TextRange;

use super::{Checker, suggest};
use crate::boxes::parents;
use crate::diagnostic::counted;
use crate::item_tree::{BoxItem, ItemKind, TypePath};
use crate::items::{Items, items};
use crate::limits::MAX_MEMBERS;
use crate::names::{DeclarationKind, find_path};
use crate::{BoxInfo, Diagnostic, NameInModule, Severity, WarningKind, box_decl, box_info, outline};

impl<'db> Checker<'db> {
    pub(super) fn boxes(&mut self) {
        let items = items(self.db, self.module.file(self.db));
        for (item, ranges) in items.outline.items.iter().zip(&items.ranges) {
            let (name, ItemKind::Box(declared)) = (&item.name, &item.kind) else { continue };
            let mut is_whole = true;
            for (path, &range) in declared.parents.iter().zip(&ranges.parents) {
                is_whole &= self.parent(path, range);
            }
            if !declared.parents.is_empty() && self.info(name).is_own_ancestor {
                self.found.push(Diagnostic::error(ranges.name, format!("`{name}` is its own ancestor")));
                is_whole = false;
            }
            if !declared.parents.is_empty() || declared.members.len() > MAX_MEMBERS {
                self.size(name, ranges.name);
            }
            // Without all its parents, what the box inherits is unknown.
            if is_whole {
                self.overrides(items, name, declared);
                for (path, &range) in declared.interfaces.iter().zip(&ranges.interfaces) {
                    self.interface(name, path, range);
                }
                for (field, &range) in declared.delegates.iter().zip(&ranges.delegates) {
                    self.delegate(name, field, range);
                }
            }
        }
    }

    fn info(&self, name: &Text) -> &'db BoxInfo {
        box_info(self.db, NameInModule::new(self.db, self.module, name))
    }

    fn delegate(&mut self, owner: &Text, field: &Text, range: TextRange) {
        let decl = box_decl(self.db, NameInModule::new(self.db, self.module, owner));
        if decl.member_names().all(|member| member != field) && !self.is_excused(owner, field) {
            let hint = suggest::did_you_mean(field, decl.member_names().map(Text::as_str));
            let error = Diagnostic::error(range, format!("`{owner}` has no field `{field}` to delegate to"));
            self.found.push(error.suggest(hint));
        }
    }

    fn size(&mut self, name: &Text, range: TextRange) {
        let decl = &self.info(name).decl;
        if decl.fields.len() + decl.properties.len() > MAX_MEMBERS {
            let message = format!("`{name}` has more than {MAX_MEMBERS} fields and properties");
            self.found.push(Diagnostic::error(range, message).hint("keep them in an array or a map"));
        }
    }

    /// Checks that a parent's name means a box, and tells whether it does.
    fn parent(&mut self, path: &TypePath, range: TextRange) -> bool {
        let name = path.join(".");
        let error = match find_path(self.db, self.module, path) {
            Some(found) if found.kind == DeclarationKind::Box => return true,
            _ if path.first().zip(path.last()).is_none_or(|(first, last)| self.is_excused(first, last)) => {
                return false;
            }
            Some(found) => {
                let error = Diagnostic::error(
                    range,
                    format!("the parent `{name}` is {}, not a box", found.describe()),
                );
                if found.kind == DeclarationKind::Interface {
                    error.hint(format!("write `implements {name}`"))
                } else {
                    error
                }
            }
            None if builtins::is_name(&name) => {
                Diagnostic::error(range, format!("the built-in `{name}` cannot be a parent"))
                    .hint("keep one in a field instead")
            }
            None => {
                let hint = if self.may_search() {
                    suggest::did_you_mean(&name, suggest::declared_names(self.db, self.module))
                } else {
                    None
                };
                Diagnostic::error(range, format!("there is no box `{name}`")).suggest(hint)
            }
        };
        self.found.push(error);
        false
    }

    fn overrides(&mut self, items: &Items<'db>, owner: &Text, declared: &BoxItem) {
        let db = self.db;
        for method in declared.methods.iter().filter(|method| method.is_override) {
            let parents = parents(db, &(self.module, owner.clone()));
            let decls =
                parents.iter().map(|(module, name)| &box_info(db, NameInModule::new(db, *module, name)).decl);
            let same_name = decls.clone().flat_map(|decl| decl.versions(&method.name));
            if same_name.clone().any(|other| other.key.arity == method.arity) {
                continue;
            }
            let hint = match same_name.last() {
                Some(other) => Some(
                    format!("the inherited `{}` has {}", method.name, counted(other.key.arity, "parameter"))
                        .into(),
                ),
                None => suggest::did_you_mean(
                    &method.name,
                    decls.flat_map(|decl| &decl.methods).map(|other| other.key.name.as_str()),
                ),
            };
            let definition = items.definitions[items.by_key[&method.key(owner)]];
            let error =
                Diagnostic::error(definition.name_range(db), format!("`{}` overrides nothing", method.name));
            self.found.push(
                error
                    .suggest(hint.or_else(|| Some("remove `override`".to_owned().into())))
                    .shifted(definition.offset(db)),
            );
        }
    }

    fn interface(&mut self, name: &Text, path: &TypePath, range: TextRange) {
        let db = self.db;
        let Some(found) = find_path(db, self.module, path) else { return };
        let Some(ItemKind::Interface(methods)) =
            outline(db, found.module.file(db)).item(&found.name).map(|item| &item.kind)
        else {
            return;
        };
        let decl = &self.info(name).decl;
        for (method, arity) in methods {
            if decl.method(method, *arity as usize).is_some() || self.is_excused(name, method) {
                continue;
            }
            let warning = Diagnostic::warning(
                WarningKind::MissingMethod,
                Severity::Warning,
                range,
                format!("`{name}` lacks the method `{method}` of `{}`", found.name),
            );
            self.found.push(warning.hint(format!("add `{method}` with {}", counted(*arity, "parameter"))));
        }
    }
}
