//! Seeded inputs for the parser, the compile chain and manifests, and what must hold for any of them.
//!
//! These inputs are never run: a damaged program could loop or write files.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use hako_driver::dump::{Format, Phase, dump};
use hako_driver::{Database, Goal, InternalError, MemoryFiles, Options, Severity, build, compile};
use hako_syntax::{Element, SyntaxKind, parse};

use crate::compare::ENTRY;
use crate::{Fault, Reach, Verdict, generate};

static SOURCES: LazyLock<Vec<String>> = LazyLock::new(|| test_data("hako"));
static MANIFESTS: LazyLock<Vec<String>> = LazyLock::new(|| test_data("toml"));

const ODD_PIECES: &[&str] = &[
    "\"",
    "'",
    "r#\"",
    "/*",
    "\\",
    "\\u",
    "\\ud83d",
    "\r",
    "\r\n",
    "\0",
    "\u{feff}",
    "\u{3000}",
    "“",
    "é",
    "😀",
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "[[",
    "?",
    "..",
    "::",
    "=>",
    "=",
    "0x",
    "1e",
    "9223372036854775808",
    "@",
    "%{",
    "\"\"\"",
];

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

fn test_data(ending: &str) -> Vec<String> {
    let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../test_data"));
    let files = files.sort_by_file_name().into_iter().map(|entry| entry.expect("test_data can be listed"));
    let files = files.filter(|file| file.path().extension().is_some_and(|it| it == ending));
    files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).filter(|it| !it.is_empty()).collect()
}

fn one_of<'a>(rng: &mut Rng, items: &'a [impl AsRef<str>]) -> &'a str {
    items[rng.usize(..items.len())].as_ref()
}

fn some_source(rng: &mut Rng) -> String {
    if rng.u8(..4) == 0 { generate(rng.u64(..)) } else { one_of(rng, &SOURCES).to_owned() }
}

/// Replaces a few characters with nothing, an odd piece, any character or a stretch of `donor`.
fn damage_text(rng: &mut Rng, text: &mut String, donor: &str) {
    let stretch = |rng: &mut Rng, text: &str, longest: usize| {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        start..text.floor_char_boundary(start + rng.usize(..=longest))
    };
    let replacement = match rng.u8(..8) {
        0 => String::new(),
        1..4 => one_of(rng, ODD_PIECES).to_owned(),
        4 => rng.char(..).to_string(),
        _ => donor[stretch(rng, donor, 30)].to_owned(),
    };
    let longest = if rng.u8(..20) == 0 { text.len() } else { 4 };
    text.replace_range(stretch(rng, text, longest), &replacement);
}

/// Replaces a piece of syntax with one of the same sort from `donor`, so that the text is likely to parse.
fn graft(rng: &mut Rng, text: &mut String, donor: &str) {
    let pieces = |text: &str| {
        let parse = parse(text);
        let (mut pieces, mut pending) = (Vec::new(), vec![parse.root()]);
        while let Some(node) = pending.pop() {
            pending.extend(node.children().filter_map(Element::into_node));
            for child in node.children().filter(|it| it.kind().is_expr() || it.into_node().is_some()) {
                let sort = match child.kind() {
                    _ if node.kind() == SyntaxKind::Block => SyntaxKind::LocalStmt,
                    kind if kind.is_expr() => SyntaxKind::ParenExpr,
                    kind => kind,
                };
                pieces.push((sort, Range::<usize>::from(child.range())));
            }
        }
        pieces
    };
    let Some((sort, place)) = rng.choice(pieces(text)) else { return };
    let fitting: Vec<_> = pieces(donor).into_iter().filter(|piece| piece.0 == sort).collect();
    if let Some((_, piece)) = rng.choice(fitting) {
        text.replace_range(place, &donor[piece]);
    }
}

pub fn parser_input(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let (mut text, donor) =
        (if rng.u8(..4) == 0 { String::new() } else { some_source(rng) }, some_source(rng));
    (0..rng.u8(1..20)).for_each(|_| damage_text(rng, &mut text, &donor));
    text
}

pub fn compiler_input(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let mut text = some_source(rng);
    for _ in 0..rng.u8(1..4) {
        // A piece from the same file is likelier to name things that exist.
        let donor = if rng.u8(..4) == 0 { some_source(rng) } else { text.clone() };
        if rng.u8(..6) == 0 { damage_text(rng, &mut text, &donor) } else { graft(rng, &mut text, &donor) }
    }
    text
}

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

/// The tree holds the whole text, and each error lies within it.
pub fn check_parser(text: &str) -> Verdict {
    let parsed = without_panic(|| parse(text))?;
    if parsed.root().text() != text {
        return Err(Fault::new("the tree does not print back its input", parsed.root().text()));
    }
    match parsed.errors().iter().find(|error| text.get(Range::<usize>::from(error.range)).is_none()) {
        Some(error) => Err(Fault::new("an error lies outside the text", format!("{error:?}"))),
        None => Ok(Reach::All),
    }
}

pub fn check_compiler(text: &str) -> Verdict {
    let files = MemoryFiles::default();
    files.write(ENTRY, text);
    compile_fully(files)
}

pub fn check_manifest(text: &str) -> Verdict {
    let (files, (own, member)) = (MemoryFiles::default(), text.split_once(MEMBER_MARK).unwrap_or((text, "")));
    files.write("/hako.toml", own);
    files.write("/lib/hako_module.toml", member);
    FILES.iter().for_each(|path| files.write(format!("/{path}"), "using a\nstatic box Found {}"));
    files.write(ENTRY, NAMES.iter().map(|name| format!("using {name}\n")).collect::<String>());
    compile_fully(files)
}

/// Renders the diagnostics. Without errors, goes on to bytecode and optimised code, verifying each phase.
fn compile_fully(files: MemoryFiles) -> Verdict {
    without_panic(|| {
        let db = Database::new(Arc::new(files), Options { verify: true, ..Options::default() });
        let program = db.program(Path::new(ENTRY));
        let compilation = compile(&db, &[program], Goal { least: Severity::Warning, lower: true });
        compilation.reports.iter().for_each(|report| _ = report.render(&db, false));
        if compilation.errors() > 0 {
            return Ok(Reach::Part);
        }
        dump(&db, program, Phase::Bytecode, None, Format::Text)
            .map_err(|it| Fault::new("no bytecode", it))?;
        let builder = build::Builder { generator: build::Generator::cranelift(), cache: None };
        builder
            .llvm_ir(&db, program)
            .map(|_| Reach::All)
            .map_err(|it| Fault::new("no native code", it.to_string()))
    })?
}

fn without_panic<T>(work: impl FnOnce() -> T) -> Result<T, Fault> {
    InternalError::catch(work).map_err(|error| Fault::new("an internal error", error.to_string()))
}
