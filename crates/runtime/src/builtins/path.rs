//! `PathBox`. It works on text with `/` separators on every system, so `std::path` does not fit.

use hako_builtins::{Owner, PathId};

use super::Code::{self, Plain};
use super::call::{Call, done, done_text};
use crate::objects::{Library, State};
use crate::{Outcome, Str};

pub(super) const fn code(id: PathId) -> Code {
    match id {
        PathId::New => Plain(|_| done(Library::new(Owner::Path, State::None))),
        PathId::Join => Plain(join),
        PathId::Dirname => Plain(|call| done_text(split(&call.string(0)?.text()).0)),
        PathId::Basename => Plain(|call| done_text(split(&call.string(0)?.text()).1)),
        PathId::Extname => Plain(|call| done_text(extension(split(&call.string(0)?.text()).1))),
        PathId::IsAbs => Plain(|call| done(call.string(0)?.text().starts_with('/'))),
        PathId::Normalize => Plain(|call| done_text(&normalize(&call.string(0)?.text()))),
    }
}

fn join(call: &mut Call<'_>) -> Outcome {
    let (mut path, name) = (call.string(0)?, call.string(1)?);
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
