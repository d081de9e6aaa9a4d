//! Every relative link in the manual leads to a file that exists, and every anchor to a heading of that file.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::markdown::manual_pages;
use crate::support::Sandbox;

/// The anchors that GitHub gives a page's headings. A repeated one gets a number: `a`, `a-1`, `a-2`.
fn anchors_in(page: &Path) -> Vec<String> {
    let markdown = fs::read_to_string(page).unwrap();
    let mut anchors = Vec::new();
    let mut times_seen: HashMap<String, usize> = HashMap::new();
    let mut heading = String::new();
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading.push_str(&text),
            Event::End(TagEnd::Heading(_)) => {
                let mut anchor = heading.to_lowercase().replace(' ', "-");
                anchor.retain(|character| character.is_alphanumeric() || matches!(character, '-' | '_'));
                let repeats = times_seen.entry(anchor.clone()).or_default();
                anchors.push(if *repeats == 0 { anchor } else { format!("{anchor}-{repeats}") });
                *repeats += 1;
            }
            _ => {}
        }
    }
    anchors
}

fn resolves(link: &str, page: &Path) -> bool {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if path.is_empty() { page.to_owned() } else { page.with_file_name(path) };
    target.exists() && (anchor.is_empty() || anchors_in(&target).iter().any(|known| known == anchor))
}

fn broken_links_in(page: &Path) -> Vec<String> {
    let markdown = fs::read_to_string(page).unwrap();
    let mut broken = Vec::new();
    for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
        if let Event::Start(Tag::Link { dest_url: link, .. } | Tag::Image { dest_url: link, .. }) = event
            && !link.contains("://")
            && !resolves(&link, page)
        {
            broken.push(link.into_string());
        }
    }
    broken
}

#[test]
fn every_link_in_the_manual_resolves() {
    let mut broken = Vec::new();
    for page in manual_pages() {
        for link in broken_links_in(&page) {
            broken.push(format!("{}: {link}", page.display()));
        }
    }
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}

#[test]
fn a_missing_file_or_heading_is_found() {
    let good = "[a](#top) [b](../b.md#the-hako-command) [c](../b.md#the-hako-command-1) [d](https://a.test)";
    let bad = "[e](#bottom) [f](b.md) ![g](g.png) [h](../b.md#top)";
    let sandbox = Sandbox::new(&[
        ("guide/a.md", &format!("# Top\n\n{good}\n\n{bad}\n")),
        ("b.md", "# The `hako` command\n\n## The hako command!\n\n```\n# top\n```\n"),
    ]);
    assert_eq!(broken_links_in(&sandbox.path("guide/a.md")), ["#bottom", "b.md", "g.png", "../b.md#top"]);
}
