//! Renaming a field or method, together with its whole family.

use hako_base::ItemRef;
use hako_builtins::{self as builtins, Owner};
use hako_hir::{Db, Module, parse};
use hako_syntax::ast;
use rustc_hash::FxHashSet;

use super::{Edits, Result, keys, obstacles, place, refuse};
use crate::members::{Evidence, Family, Use};
use crate::names::{Occurrence, Spelling};
use crate::receiver::declared_member;
use crate::{Analysis, Kind, Workspace, declarations};

/// The modules that can name the member, and the edits.
pub(super) fn edits(
    workspace: &Workspace,
    from: Module,
    start: &Occurrence,
    old: &str,
    new: &str,
) -> Result<(Vec<Module>, Edits)> {
    let db = workspace.db();
    let family = Family::of(workspace, from, start, old, Evidence::Runs)?;
    if !family.members.iter().any(|(file, key)| declarations(db, *file).get(key).is_some()) {
        refuse!("no box or record that this value can be declares `{old}`");
    }
    // The family of a field may have methods too.
    if family.declarations(db).any(|(_, declaration)| declaration.kind == Kind::Method) {
        for name in [old, new] {
            obstacles::check_not_special(Kind::Method, &start.symbol, name)?;
        }
    }
    check_uses(db, &family, old)?;
    let holders = family.holders(db);
    check_new_name_is_free(workspace.analysis(), &family, &holders, new)?;
    if family.members.iter().any(|(_, key)| key.is_field) {
        keys::check(db, &family.modules, &holders.iter().map(|(_, item)| item).collect(), old)?;
    }

    let mut edits = Edits::default();
    let mut exposures = FxHashSet::default();
    for (file, declaration) in family.declarations(db) {
        let (name, is_bare_exposure) = (declaration.name_range, declaration.is_bare_exposure());
        edits.add(file, name, if is_bare_exposure { format!("{old} as {new}") } else { new.to_owned() });
        exposures.extend(is_bare_exposure.then_some((file, name)));
    }
    for Use { module, written, .. } in &family.uses {
        let file = module.file(db);
        let text = match written.spelling {
            Spelling::Shorthand => format!("{new}: {old}"),
            Spelling::Exposure if !exposures.contains(&(file, written.range)) => format!("{new} as {old}"),
            _ => new.to_owned(),
        };
        edits.add(file, written.range, text);
    }
    Ok((family.modules, edits))
}

fn place_of(db: &dyn Db, used: &Use) -> String {
    place(db, used.module.file(db), used.written.range.start())
}

/// Refuses if a use cannot be given the new name, or has to keep the old one for another kind of value.
fn check_uses(db: &dyn Db, family: &Family, old: &str) -> Result {
    let is_builtin = builtins::methods_named(old).next().is_some();
    let is_key = std::cell::LazyCell::new(|| family.modules.iter().any(|&module| has_key(db, module, old)));
    for used in &family.uses {
        let at = || place_of(db, used);
        let is_unknown = used.receivers.is_unknown();
        if !used.is_written() {
            refuse!("{} may call this `{old}` without naming it", at());
        } else if let Some(owner) = used.builtin_rival() {
            refuse!("the `{old}` at {} may also be that of a value of type {}", at(), owner.short_name());
        } else if used.finds_method_of_every_instance(db) {
            refuse!("the call of `{old}` at {} may find the built-in method of that name", at());
        } else if is_unknown && is_builtin && used.written.is_called() {
            refuse!("nothing tells whether the `{old}` at {} is this one or the built-in", at());
        } else if is_unknown && *is_key {
            refuse!("nothing tells whether the `{old}` at {} is this one or a map's key", at());
        }
    }
    Ok(())
}

/// Whether a map's literal has this key.
fn has_key(db: &dyn Db, module: Module, key: &str) -> bool {
    let file = module.file(db);
    let maps = parse(db, file).root().descendants().filter_map(ast::MapExpr::cast);
    let mut entries = maps.flat_map(ast::MapExpr::entries);
    file.contents(db).shown().contains(key) && entries.any(|entry| entry.key().as_deref() == Some(key))
}

/// Refuses if something that has the member already answers to the new name, or is asked for it.
fn check_new_name_is_free(
    analysis: Analysis<'_>,
    family: &Family,
    holders: &[(Module, ItemRef)],
    new: &str,
) -> Result {
    let db = analysis.db;
    for (module, item) in holders {
        if builtins::has_method(Owner::Instance, new)
            || declared_member(db, *module, item, new, true).is_some()
        {
            refuse!("`{}` already has a member `{new}`", item.name);
        }
    }
    let holders: FxHashSet<_> = holders.iter().map(|(_, item)| item).collect();
    for used in family.uses_of(analysis, new)? {
        let Use { written, receivers, .. } = &used;
        // A call of a method that a box lacks fails, but any box may be given a field, or be asked for one.
        let may_be_any = receivers.is_any_item && !written.is_called();
        if may_be_any || receivers.items.iter().any(|item| holders.contains(item)) {
            refuse!("{} looks up `{new}`, and would come to find this one", place_of(db, &used));
        }
    }
    Ok(())
}
