//! Adds the `using` line for a name that another file of the workspace declares.

use hako_hir::{Db, Diagnostic, File, Module, lookup, parse};
use hako_syntax::{SyntaxKind, TextRange, TextSize};

use super::Layout;
use crate::cursor::{nodes_before, token_before};
use crate::outline::Key;
use crate::{Edit, Workspace, declarations};

/// A common name may be declared in any number of files.
const MOST_FILES: usize = 10;

/// One fix for each file that declares the name, the nearest first.
pub(super) fn missing(
    workspace: &Workspace,
    module: Module,
    diagnostic: &Diagnostic,
    layout: &Layout<'_>,
) -> Vec<(String, Edit)> {
    let db = workspace.db();
    let own = module.file(db);
    let Some(name) = unknown_name(db, module, diagnostic.range) else { return Vec::new() };
    let files = workspace.all_modules().into_iter().map(|module| module.file(db));
    let declaring =
        files.filter(|&file| file != own && declarations(db, file).get(&Key::item(name)).is_some());
    let mut paths: Vec<&str> = declaring.filter_map(|file| path_for_using(db, own, file)).collect();
    // A `using` line would need escapes for these.
    paths.retain(|path| !path.contains(['"', '\\', '\n']));
    paths.sort_by_key(|path| (path.matches('/').count(), *path));
    paths.dedup();

    let offset = place_for_using(db, own, layout);
    let is_at_line_start = layout.line_start(offset) == offset;
    let (before, after) = (if is_at_line_start { "" } else { layout.line_break }, layout.line_break);
    let fixes = paths.into_iter().take(MOST_FILES).map(|path| {
        let line = format!("using \"{path}\"");
        (
            format!("Add `{line}`"),
            Edit { range: TextRange::empty(offset), text: format!("{before}{line}{after}") },
        )
    });
    fixes.collect()
}

/// The name in this range, if it is one that an import could give a meaning, and has none.
fn unknown_name(db: &dyn Db, module: Module, range: TextRange) -> Option<&str> {
    let root = parse(db, module.file(db)).root();
    let name = token_before(root, range.end()).filter(|token| token.range() == range)?;
    let parent = nodes_before(root, range.end())[0];
    let starts_path = matches!(parent.kind(), SyntaxKind::Type | SyntaxKind::NamedPattern)
        && parent.range().start() == range.start();
    let is_unknown = lookup::path(db, module, &[name.text()]).is_empty();
    ((name.kind() == SyntaxKind::NameRef || starts_path) && is_unknown).then(|| name.text())
}

/// Below the file's first `using` lines, or else below the comment that heads it.
fn place_for_using(db: &dyn Db, file: File, layout: &Layout<'_>) -> TextSize {
    let children = parse(db, file).root().children();
    let heading = children.take_while(|child| {
        child.kind().is_trivia() || matches!(child.kind(), SyntaxKind::Using | SyntaxKind::Semicolon)
    });
    let heading: Vec<_> = heading.collect();
    if let Some(last) = heading.iter().rfind(|child| child.kind() == SyntaxKind::Using) {
        return layout.next_line_start(last.range().end());
    }
    // A comment directly above the first declaration belongs to that.
    let is_blank_line = |range: TextRange| layout.text[range].matches('\n').count() > 1;
    let gap =
        heading.iter().find(|child| child.kind() == SyntaxKind::Whitespace && is_blank_line(child.range()));
    match gap {
        Some(gap) => layout.line_start(gap.range().end()),
        None if layout.text.starts_with("#!") => layout.next_line_start(TextSize::default()),
        None => layout.line_start(TextSize::default()),
    }
}

/// How `importer` names `file` in a `using`. An import is searched for in the importer's directory and then in those
/// above it, so the path starts from the nearest of those.
pub(crate) fn path_for_using(db: &dyn Db, importer: File, file: File) -> Option<&str> {
    let mut directories = importer.path(db).ancestors().skip(1);
    directories.find_map(|directory| file.path(db).strip_prefix(directory).ok())?.to_str()
}
