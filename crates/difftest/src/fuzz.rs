//! Seeded inputs for the parser, the compile chain and manifests, and what must hold for any of them.
//!
//! These inputs are never run: a damaged program could loop or write files.

mod damage;
mod manifests;

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use hako_driver::dump::{Format, Phase, dump};
use hako_driver::{Database, Goal, InternalError, MemoryFiles, Options, Severity, build, compile};
use hako_syntax::parse;

use self::damage::{damage_text, graft};
pub use self::manifests::{check_manifest, manifest_input};
use crate::compare::ENTRY;
use crate::{Fault, Reach, Verdict, generate};

static SOURCES: LazyLock<Vec<String>> = LazyLock::new(|| test_data("hako"));

fn test_data(ending: &str) -> Vec<String> {
    let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../test_data"));
    let files = files.sort_by_file_name().into_iter().map(|entry| entry.expect("test_data can be listed"));
    let files = files.filter(|file| file.path().extension().is_some_and(|extension| extension == ending));
    files
        .filter_map(|file| std::fs::read_to_string(file.path()).ok())
        .filter(|text| !text.is_empty())
        .collect()
}

fn one_of<'a>(rng: &mut Rng, items: &'a [impl AsRef<str>]) -> &'a str {
    items[rng.usize(..items.len())].as_ref()
}

fn some_source(rng: &mut Rng) -> String {
    if rng.u8(..4) == 0 { generate(rng.u64(..)) } else { one_of(rng, &SOURCES).to_owned() }
}

pub fn parser_input(seed: u64) -> String {
    let rng = &mut Rng::with_seed(seed);
    let (mut text, donor) =
        (if rng.u8(..4) == 0 { String::new() } else { some_source(rng) }, some_source(rng));
    for _ in 0..rng.u8(1..20) {
        damage_text(rng, &mut text, &donor);
    }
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

/// Renders the diagnostics. Without errors, goes on to bytecode and optimised code, verifying each phase.
fn compile_fully(files: MemoryFiles) -> Verdict {
    without_panic(|| {
        let db = Database::new(Arc::new(files), Options { verify: true, ..Options::default() });
        let program = db.program(Path::new(ENTRY));
        let compilation = compile(&db, &[program], Goal { least: Severity::Warning, lower: true });
        for report in &compilation.reports {
            _ = report.render(&db, false);
        }
        if compilation.errors() > 0 {
            return Ok(Reach::Part);
        }
        dump(&db, program, Phase::Bytecode, None, Format::Text)
            .map_err(|message| Fault::new("no bytecode", message))?;
        let builder = build::Builder {
            generator: build::Generator::cranelift(),
            linkage: Default::default(),
            cache: None,
        };
        builder
            .llvm_ir(&db, program)
            .map(|_| Reach::All)
            .map_err(|error| Fault::new("no native code", error.to_string()))
    })?
}

fn without_panic<T>(work: impl FnOnce() -> T) -> Result<T, Fault> {
    InternalError::catch(work).map_err(|error| Fault::new("an internal error", error.to_string()))
}
