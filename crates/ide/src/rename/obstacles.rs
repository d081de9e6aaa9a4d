//! The reasons against a rename that compiling the renamed program would not show.

use hako_base::BoxDecl;
use hako_builtins::Flow;
use hako_hir::{Contents, Db, File, lookup, parse};
use hako_syntax::{Element, SyntaxKind, TextSize, literal};

use super::{Renaming, Result, place, refuse};
use crate::names::{Names, Symbol, Wanted};
use crate::outline::Key;
use crate::{Analysis, Kind, declarations};

const ENTRY_POINTS: [&str; 2] = ["Main", "main"];

pub(super) fn check(analysis: Analysis<'_>, renaming: &Renaming<'_>) -> Result {
    let (db, Renaming { symbol, modules, old, new, .. }) = (analysis.db, renaming);
    let is_item = matches!(symbol, Symbol::Declared(_, Key { owner: None, .. }) | Symbol::Alias { .. });
    if is_item && modules.iter().any(|&module| !lookup::path(db, module, &[new]).is_empty()) {
        refuse!("`{new}` already means something in this program");
    }
    if let Symbol::Declared(file, key @ Key { owner: Some(owner), .. }) = symbol
        && declarations(db, *file).get(&Key::member(owner, new, key.is_field)).is_some()
    {
        refuse!("`{owner}` already has a member `{new}`");
    }
    for &module in modules {
        check_all_uses_are_seen(db, module.file(db), old)?;
        if let Some(names) = analysis.names_if_mentioned(module, &[old, new])? {
            check_run_time_uses(db, module.file(db), &names, renaming)?;
        }
    }
    check_computed_names(analysis, renaming)
}

/// Refuses the names that the language gives a meaning without any use in the text.
pub(super) fn check_not_special(kind: Kind, symbol: &Symbol, name: &str) -> Result {
    let is_called_by_builtin = || {
        let mut steps = hako_builtins::all().flat_map(|builtin| builtin.flow);
        steps.any(|step| matches!(step, Flow::CallsMethod { name: called, .. } if *called == name))
    };
    let is_special = match (kind, symbol) {
        (Kind::Method, _) => {
            BoxDecl::CONSTRUCTORS.contains(&name)
                || BoxDecl::TEXT_METHODS.contains(&name)
                || ["fini", "main"].contains(&name)
                || is_called_by_builtin()
        }
        (_, Symbol::Declared(_, Key { owner: None, .. })) => ENTRY_POINTS.contains(&name),
        _ => false,
    };
    if is_special {
        refuse!("the language itself looks for `{name}` by this name");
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
        Kind::Box | Kind::Interface | Kind::Record | Kind::Enum => Some(Wanted::Type),
        Kind::Field | Kind::Method => Some(Wanted::Member),
        _ => None,
    }
}

/// Refuses if a run looks up the old name and may find the target, or the new name and would then find it.
fn check_run_time_uses(db: &dyn Db, file: File, names: &Names, renaming: &Renaming<'_>) -> Result {
    let Renaming { kind, old, new, .. } = renaming;
    let mut lookups = names.lookups.iter().filter(|lookup| Some(lookup.wanted) == wanted_as(*kind));
    let either_name = lookups.find_map(|lookup| {
        let name = lookup.name.as_deref().filter(|name| [old, new].contains(&name))?;
        Some((name, lookup.range))
    });
    if let Some((name, range)) = either_name {
        let at = place(db, file, range.start());
        refuse!("{at} looks up `{name}` when the program runs, so it may or may not mean this one");
    }
    Ok(())
}

/// Refuses if the program has the old name as a String, and somewhere looks up a name that it computes.
fn check_computed_names(analysis: Analysis<'_>, renaming: &Renaming<'_>) -> Result {
    let (db, Renaming { kind, modules, old, .. }) = (analysis.db, renaming);
    let Some(wanted) = wanted_as(*kind) else { return Ok(()) };
    let mut files = modules.iter().map(|module| module.file(db));
    let Some((file, string)) = files.find_map(|file| Some((file, find_string(db, file, old)?))) else {
        return Ok(());
    };
    for &module in modules {
        let lookups = analysis.names(module)?.lookups;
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
