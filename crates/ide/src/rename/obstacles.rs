//! The reasons against a rename that compiling the renamed program would not show.

use hako_hir::{Contents, Db, File, lookup, parse};
use hako_syntax::{Element, SyntaxKind, TextSize, literal};

use super::{Renaming, Result, place, refuse};
use crate::names::{Names, Symbol, Wanted};
use crate::outline::Key;
use crate::value::Value;
use crate::{Kind, Workspace, declarations};

const ENTRY_POINTS: [&str; 2] = ["Main", "main"];

pub(super) fn check(workspace: &Workspace, renaming: &Renaming<'_>) -> Result {
    let (db, Renaming { target, old, new }) = (workspace.db(), renaming);
    let Some(kind) = target.symbol.kind(db) else { refuse!("`{old}` is not declared") };
    check_not_special(&target.symbol, new)?;
    check_new_name_is_free(db, renaming, kind)?;

    // `a[i]` and `r?` call methods whose names they do not spell.
    let operator = match *old {
        "get" | "set" => "[",
        "isOk" | "getValue" => "?",
        _ => old,
    };
    for &module in &target.modules {
        check_all_uses_are_seen(db, module.file(db), old)?;
        if let Some(names) = workspace.names_if_mentioned(module, &[old, new, operator])? {
            check_run_time_uses(db, module.file(db), &names, renaming, kind)?;
        }
    }
    check_computed_names(workspace, renaming, kind)
}

/// Refuses the names that the language gives a meaning without any use in the text.
pub(super) fn check_not_special(symbol: &Symbol, name: &str) -> Result {
    let is_special = match symbol {
        Symbol::Declared(_, Key { is_field: true, .. }) => false,
        Symbol::Declared(_, Key { owner: None, .. }) => ENTRY_POINTS.contains(&name),
        Symbol::Declared(..) => {
            hako_base::BoxDecl::CONSTRUCTORS.contains(&name)
                || hako_base::BoxDecl::TEXT_METHODS.contains(&name)
                || ["fini", "main"].contains(&name)
        }
        _ => false,
    };
    if is_special {
        refuse!("the language itself looks for `{name}` by this name");
    }
    Ok(())
}

fn check_new_name_is_free(db: &dyn Db, renaming: &Renaming<'_>, kind: Kind) -> Result {
    let Renaming { target, new, .. } = renaming;
    match &target.symbol {
        Symbol::Local(..) => Ok(()),
        Symbol::Declared(_, Key { owner: Some(_), .. }) => check_new_member_is_free(db, renaming, kind),
        _ if target.modules.iter().any(|&module| !lookup::path(db, module, &[new]).is_empty()) => {
            refuse!("`{new}` already means something in this program")
        }
        _ => Ok(()),
    }
}

fn check_new_member_is_free(db: &dyn Db, renaming: &Renaming<'_>, kind: Kind) -> Result {
    let Renaming { target, old, new } = renaming;
    for &module in &target.modules {
        let file = module.file(db);
        let declared = declarations(db, file);
        for item in declared.iter().filter(|declaration| declaration.owner.is_none()) {
            let name = &item.name;
            if kind == Kind::Method
                && item.kind == Kind::Interface
                && declared.get(&Key::member(name, old, false)).is_some()
            {
                refuse!("the interface `{name}` lists `{old}`, and calls through it cannot be followed");
            }
            if target.family.contains(&(file, name.clone())) {
                let (member, _) = Value::Box(module, name.clone()).member(db, new, true);
                if !matches!(member, Some(Symbol::Dynamic { .. })) {
                    refuse!("`{name}` already has a member `{new}`");
                }
            }
        }
    }
    Ok(())
}

/// Refuses if the compiler has passed over a part of the file that may use `old`.
fn check_all_uses_are_seen(db: &dyn Db, file: File, old: &str) -> Result {
    match file.contents(db) {
        Contents::NotUtf8(_) | Contents::Unreadable(_) => {
            refuse!("{} cannot be read, and may use `{old}`", db.sources().shown(file.path(db)))
        }
        Contents::Text(text) if text.contains(old) => {}
        _ => return Ok(()),
    }
    if let Some(error) = parse(db, file).errors().iter().find(|error| error.is_error()) {
        refuse!("the syntax error at {} may hide a use of `{old}`", place(db, file, error.range.start()));
    }
    // The members of a box whose name is taken are not compiled.
    let declared = declarations(db, file);
    let mut boxes = declared.written().filter(|declaration| declaration.kind == Kind::Box);
    if let Some(repeated) = boxes.find(|&declaration| declared.get(&declaration.key()) != Some(declaration)) {
        let at = place(db, file, repeated.name_range.start());
        refuse!("the second `{}`, at {at}, may hide a use of `{old}`", repeated.name);
    }
    Ok(())
}

/// Which kind of look-up by a String could find a symbol of this kind.
fn wanted_as(kind: Kind) -> Option<Wanted> {
    match kind {
        Kind::Box | Kind::Interface | Kind::Enum => Some(Wanted::Type),
        Kind::Field | Kind::Method => Some(Wanted::Member),
        _ => None,
    }
}

/// Refuses if a run looks up the old name and may find the target, or the new name and would then find it.
fn check_run_time_uses(
    db: &dyn Db,
    file: File,
    names: &Names,
    renaming: &Renaming<'_>,
    kind: Kind,
) -> Result {
    let Renaming { target, old, new } = renaming;
    let wanted = wanted_as(kind);
    let members = names.occurrences.iter().filter_map(|found| match &found.symbol {
        symbol if target.may_be(symbol) => Some((*old, found.range)),
        // A call of a method that a box lacks fails, but any box may be given a field, or be asked for one.
        Symbol::Dynamic { name, is_called: false } if name == new && wanted == Some(Wanted::Member) => {
            Some((*new, found.range))
        }
        _ => None,
    });
    let lookups = names.lookups.iter().filter_map(|lookup| {
        let name = lookup.name.as_deref()?;
        let may_find = match lookup.wanted {
            Wanted::OperatorMethod => kind == Kind::Method && name == *old,
            by_string => wanted == Some(by_string) && [*old, *new].contains(&name),
        };
        may_find.then_some((name, lookup.range))
    });
    if let Some((name, range)) = members.chain(lookups).next() {
        let at = place(db, file, range.start());
        refuse!("{at} looks up `{name}` when the program runs, so it may or may not mean this one");
    }
    Ok(())
}

/// Refuses if the program has the old name as a String, and somewhere looks up a name that it computes.
fn check_computed_names(workspace: &Workspace, renaming: &Renaming<'_>, kind: Kind) -> Result {
    let (db, Renaming { target, old, .. }) = (workspace.db(), renaming);
    let Some(wanted) = wanted_as(kind) else { return Ok(()) };
    let mut files = target.modules.iter().map(|module| module.file(db));
    let Some((file, string)) = files.find_map(|file| Some((file, find_string(db, file, old)?))) else {
        return Ok(());
    };
    for &module in &target.modules {
        let lookups = workspace.names(module)?.lookups;
        if let Some(lookup) = lookups.iter().find(|lookup| lookup.wanted == wanted && lookup.name.is_none()) {
            let (string, lookup) =
                (place(db, file, string), place(db, module.file(db), lookup.range.start()));
            refuse!(
                "{lookup} handles names as Strings when the program runs, and may get the \"{old}\" at {string}"
            );
        }
    }
    Ok(())
}

fn find_string(db: &dyn Db, file: File, wanted: &str) -> Option<TextSize> {
    if !file.contents(db).shown().contains(wanted) {
        return None;
    }
    let mut tokens = parse(db, file).root().descendants().filter_map(Element::into_token);
    let found =
        tokens.find(|token| token.kind() == SyntaxKind::Str && literal::string(token.text()) == wanted)?;
    Some(found.range().start())
}
