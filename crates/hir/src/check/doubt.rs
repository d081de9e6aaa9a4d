//! Tells a name that is wrong from one that an error elsewhere may have hidden.

use hako_base::Text;
use rustc_hash::FxHashSet;

use crate::damage::Damage;
use crate::modules::{is_path, manifests};
use crate::{Db, Module, imports, outline};

pub(super) struct Doubt<'db> {
    /// Of the file and those that it imports.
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
                // What a missing file declares is reached through its alias, if it has one.
                doubt.damage.extend((import.module.is_some() || using.alias.is_none()).then_some(damage));
            }
        }
        doubt
    }

    /// For a complaint about `name`, in a path that starts with `first`.
    pub(super) fn excuses(&self, first: &Text, name: &Text) -> bool {
        self.aliases.contains(first) || self.damage.iter().any(|damage| damage.may_hide(name))
    }
}

pub(super) fn has_broken_manifest(db: &dyn Db, module: Module) -> bool {
    !manifests(db, module.entry(db)).diagnostics.is_empty()
}
