//! `PathBox`. It works on text with `/` separators on every system, so `std::path` does not fit.

use super::call::{Call, done, done_text};
use super::{Builtin, Owner, Type};
use crate::objects::{Library, State};
use crate::{Outcome, Str};
use Owner::{Constructor, Path};

#[rustfmt::skip]
pub(super) static TABLE: &[Builtin] = &[
    Constructor.define(&["PathBox"], &[], Type::Library(Path),
        "Functions on the text of paths, which never look at the disk. They also work without `new`.",
        |_| done(Library::new(Path, State::None))),
    Path.define(&["join"], &["directory", "name"], Type::String,
        "The two parts with a `/` between them, unless the first ends in one.",
        join),
    Path.define(&["dirname"], &["path"], Type::String,
        "The path without its last part.",
        |c| done_text(split(&c.string(0)?.text()).0)),
    Path.define(&["basename"], &["path"], Type::String,
        "The last part of the path.",
        |c| done_text(split(&c.string(0)?.text()).1)),
    Path.define(&["extname"], &["path"], Type::String,
        "The ending of the last part, dot included, or the empty string.",
        |c| done_text(extension(split(&c.string(0)?.text()).1))),
    Path.define(&["isAbs", "is_abs"], &["path"], Type::Bool,
        "Whether the path begins with `/`.",
        |c| done(c.string(0)?.text().starts_with('/'))),
    Path.define(&["normalize"], &["path"], Type::String,
        "The path with `.`, `..` and repeated separators worked out.",
        |c| done_text(&normalize(&c.string(0)?.text()))),
];

fn join(c: &mut Call<'_>) -> Outcome {
    let (mut path, name) = (c.string(0)?, c.string(1)?);
    let separator = if path.text().ends_with('/') { Str::EMPTY } else { Str::from_char('/') };
    path.append_all([&separator, &name].into_iter())?;
    done(path)
}

/// The directory and the base name.
fn split(path: &str) -> (&str, &str) {
    let path = path.trim_end_matches('/');
    match path.rsplit_once('/').map(|(directory, name)| (directory.trim_end_matches('/'), name)) {
        Some(("", name)) => ("/", name),
        Some(parts) => parts,
        None => ("", path),
    }
}

fn extension(name: &str) -> &str {
    name.rfind('.').filter(|&dot| dot > 0).map_or("", |dot| &name[dot..])
}

fn normalize(path: &str) -> String {
    let mut kept = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = kept.pop(),
            _ => kept.push(part),
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, kept.join("/"))
}
