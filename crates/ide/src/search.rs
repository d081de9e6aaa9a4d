//! Finding declarations by a part of their name.

use hako_hir::File;

use crate::{Declaration, Workspace, declarations};

/// A longer list can be cut, since the editor asks again as the query grows.
const MOST_RESULTS: usize = 256;

/// How well a name suits what was typed. A better fit sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    Exact,
    Prefix,
    /// It has the letters in this order, in either case.
    Scattered,
}

impl Fit {
    pub(crate) fn of(name: &str, typed: &str) -> Option<Fit> {
        if let Some(rest) = name.strip_prefix(typed) {
            return Some(if rest.is_empty() { Fit::Exact } else { Fit::Prefix });
        }
        let mut letters = name.chars().flat_map(char::to_lowercase);
        typed
            .chars()
            .flat_map(char::to_lowercase)
            .all(|wanted| letters.any(|letter| letter == wanted))
            .then_some(Fit::Scattered)
    }
}

/// The best first. The workspace must be compiled.
pub fn search<'a>(workspace: &'a Workspace, query: &str) -> Vec<(File, &'a Declaration)> {
    let db = workspace.db();
    let files = workspace.all_modules().into_iter().map(|module| module.file(db));
    let all =
        files.flat_map(|file| declarations(db, file).iter().map(move |declaration| (file, declaration)));
    let mut found: Vec<_> = all
        .filter_map(|(file, declaration)| Some((Fit::of(&declaration.name, query)?, file, declaration)))
        .collect();
    found.sort_by_key(|&(fit, _, declaration)| (fit, declaration.owner.is_some()));
    found.into_iter().take(MOST_RESULTS).map(|(_, file, declaration)| (file, declaration)).collect()
}
