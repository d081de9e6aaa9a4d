//! The checks of `using` lines: that each finds a file, and that an alias stands for only one.

use rustc_hash::FxHashMap;

use super::doubt::has_broken_manifest;
use super::{Checker, did_you_mean};
use crate::modules::{is_path, manifests};
use crate::{Diagnostic, Severity, WarningKind, imports, parse};

const PATH_HINT: &str =
    "a path is tried from this file's directory, its ancestors, and the manifests' directories and `paths`";

const MODULE_HINT: &str = "name its file under `[modules]` in `hako.toml`";

impl Checker<'_> {
    pub(super) fn usings(&mut self) {
        let db = self.db;
        let mut aliases = FxHashMap::default();
        for (using, import) in parse(db, self.module.file(db)).usings().iter().zip(imports(db, self.module)) {
            let (target, range) = (&using.target, using.target_range);
            match (import.module, &using.alias) {
                // The manifest's own error is the likely cause.
                (None, _) if has_broken_manifest(db, self.module) => {}
                (None, _) if manifests(db, self.module.entry(db)).is_plugin_package(target) => {}
                (None, _) if is_path(target) => self.found.push(
                    Diagnostic::error(range, format!("cannot find the file `{target}`")).hint(PATH_HINT),
                ),
                (None, _) if self.least <= Severity::Warning => {
                    let suggestion = if self.may_search() {
                        did_you_mean(target, manifests(db, self.module.entry(db)).names())
                    } else {
                        None
                    };
                    let suggestion = suggestion.unwrap_or_else(|| MODULE_HINT.to_owned().into());
                    let message = format!("cannot find the module `{target}`");
                    self.found.push(
                        Diagnostic::warning(WarningKind::UnknownModule, Severity::Warning, range, message)
                            .suggest(Some(suggestion)),
                    );
                }
                (Some(module), Some((alias, range))) => {
                    let &mut (first_module, first_range) = aliases.entry(alias).or_insert((module, *range));
                    if first_module != module {
                        let error =
                            Diagnostic::error(*range, format!("the alias `{alias}` is given to two files"));
                        self.found.push(error.related(first_range, "first given here"));
                    }
                }
                _ => {}
            }
        }
    }
}
