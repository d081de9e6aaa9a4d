//! Finds the pages of the manual, and the code blocks in them.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use walkdir::WalkDir;

use crate::support::repository;

/// The README, and every page below `docs`.
pub(crate) fn manual_pages() -> Vec<PathBuf> {
    let mut pages = vec![repository("README.md")];
    for entry in WalkDir::new(repository("docs")).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
    pages
}

/// A block of code between two lines of backquotes.
pub(crate) struct Fence {
    /// The line of the opening backquotes, counted from 1.
    pub(crate) line: usize,
    pub(crate) language: String,
    pub(crate) text: String,
}

pub(crate) fn fences_in(page: &Path) -> Vec<Fence> {
    let markdown = fs::read_to_string(page).unwrap();
    let mut fences = Vec::new();
    let mut events = Parser::new(&markdown).into_offset_iter();
    while let Some((event, range)) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) = event {
            let mut text = String::new();
            while let Some((Event::Text(piece), _)) = events.next() {
                text.push_str(&piece);
            }
            let line = markdown[..range.start].matches('\n').count() + 1;
            fences.push(Fence { line, language: language.into_string(), text });
        }
    }
    fences
}
