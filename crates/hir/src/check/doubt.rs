//! Tells a name that is wrong from one that an error elsewhere may have hidden.

use hako_base::Text;
use rustc_hash::FxHashSet;

use crate::damage::Damage;
use crate::modules::{is_path, manifests};
use crate::{Db, Module, imports, outline};

pub(super) struct Doubt<'db> {
    /// The damage of the file itself, and of those that it imports.
    damage: Vec<&'db Damage>,
    /// The aliases of files that are damaged, or were not found for a reason that is itself an error.
    aliases: FxHashSet<&'db Text>,
}

impl<'db> Doubt<'db> {
    pub(super) fn new(db: &'db dyn Db, module: Module) -> Self {
        let own = outline(db, module.file(db));
        let mut doubt = Doubt { damage: vec![&own.damage], aliases: FxHashSet::default() };
        for (using, import) in own.usings.iter().zip(imports(db, module)) {
            let damage = match import.module {
                Some(imported) => &outline(db, imported.file(db)).damage,
                None if is_path(&using.target) || has_broken_manifest(db, module) => &Damage::Total,
                None => &Damage::None,
            };
            if *damage != Damage::None {
                doubt.aliases.extend(&using.alias);
                // A missing file could declare anything. If it has an alias, that is taken to be how its
                // names are used, so that mistakes in other names are still reported.
                let is_missing_behind_alias = import.module.is_none() && using.alias.is_some();
                if !is_missing_behind_alias {
                    doubt.damage.push(damage);
                }
            }
        }
        doubt
    }

    /// Whether to stay silent about an unknown `name`, in a path that starts with `first`.
    pub(super) fn excuses(&self, first: &Text, name: &Text) -> bool {
        self.aliases.contains(first) || self.damage.iter().any(|damage| damage.may_hide(name))
    }
}

pub(super) fn has_broken_manifest(db: &dyn Db, module: Module) -> bool {
    !manifests(db, module.entry(db)).diagnostics.is_empty()
}
