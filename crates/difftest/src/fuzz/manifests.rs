//! Random manifests, with a small project for their paths to find.

use std::sync::LazyLock;

use fastrand::Rng;
use hako_driver::MemoryFiles;

use super::damage::damage_text;
use super::{compile_fully, one_of, test_data};
use crate::Verdict;
use crate::compare::ENTRY;

static MANIFESTS: LazyLock<Vec<String>> = LazyLock::new(|| test_data("toml"));

/// The files that a manifest's paths can find, and the names that the entry file imports.
const FILES: &[&str] = &["a.hako", "lib/b.hako", "lib/lib.hako", "lib/c/d.hako", "pkg/pkg.hako"];
const NAMES: &[&str] = &["a", "b", "app", "app.b", "app.c.d", "text.b", "pkg"];
const TABLES: &[&str] = &[
    "modules",
    "modules.app",
    "modules.workspace",
    "module_roots",
    "using",
    "using.aliases",
    "aliases",
    "using.pkg",
    "module",
    "exports",
];

/// In a manifest input, a workspace member's manifest follows this.
const MEMBER_MARK: &str = "# member\n";

pub fn manifest_input(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    [manifest(rng), manifest(rng)].join(MEMBER_MARK)
}

fn manifest(rng: &mut Rng) -> String {
    let mut text = if rng.u8(..4) == 0 { one_of(rng, &MANIFESTS).to_owned() } else { String::new() };
    for table in rng.clone().choose_multiple(TABLES, rng.usize(..6)) {
        text += &format!("[{table}]\n");
        let keys = NAMES.iter().chain(&["members", "paths", "path", "main", "name", ""]);
        for key in rng.clone().choose_multiple(keys, rng.usize(..5)) {
            let paths = [
                "lib",
                "pkg/",
                "",
                ".",
                "..",
                "/",
                "../../a.hako",
                "lib/hako_module.toml",
                "hako.toml",
                "text",
            ];
            let choices = [FILES, NAMES, &paths][rng.usize(..3)];
            let word = one_of(rng, choices);
            text += &match rng.u8(..30) {
                0 => format!(
                    "\"{key}\" = {}\n",
                    one_of(rng, &["1", "[]", "[[1]]", "{ path = 1 }", "1979-05-27"])
                ),
                _ if key.ends_with('s') => format!("{key} = [\"{word}\", \"lib/hako_module.toml\"]\n"),
                _ => format!("\"{key}\" = \"{word}\"\n"),
            };
        }
    }
    if rng.u8(..5) == 0 {
        let donor = one_of(rng, &MANIFESTS);
        damage_text(rng, &mut text, donor);
    }
    text
}

pub fn check_manifest(text: &str) -> Verdict {
    let (files, (own, member)) = (MemoryFiles::default(), text.split_once(MEMBER_MARK).unwrap_or((text, "")));
    files.write("/hako.toml", own);
    files.write("/lib/hako_module.toml", member);
    for path in FILES {
        files.write(format!("/{path}"), "using a\nstatic box Found {}");
    }
    files.write(ENTRY, NAMES.iter().map(|name| format!("using {name}\n")).collect::<String>());
    compile_fully(files)
}
