//! The programs of `test_data/programs`, whose output is known.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use hako_difftest::{back_ends, evaluate, run_counting_leaks};
use hako_driver::{Backend, Database, Disk, EarlyEnd, Goal, Options, Severity, compile, with_large_stack};

/// Those without errors. Some write files, so the working directory becomes a scratch one.
pub(crate) fn programs() -> Vec<PathBuf> {
    env::set_current_dir(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test_data/programs").canonicalize().unwrap();
    let db = Database::new(Arc::new(Disk::new().unwrap()), Options::default());
    let compiles = |path: &PathBuf| {
        compile(&db, &[db.program(path)], Goal { least: Severity::Error, lower: false }).errors() == 0
    };
    let sources = Disk::walk(&root, |_| {}).map(Result::unwrap);
    sources.filter(|path| path.with_extension("out").exists()).filter(compiles).collect()
}

#[test]
fn nothing_leaks_on_any_back_end() {
    with_large_stack(|| {
        for path in programs() {
            for (name, backend) in back_ends(1) {
                let options = Options { backend, ..Options::default() };
                let run = run_counting_leaks(Arc::new(Disk::new().unwrap()), &path, options);
                assert!(run.is_ok(), "{} on {name}: {run:?}", path.display());
            }
        }
    });
}

/// Those that use files or the clock are left out, since two runs of them may differ anyway.
#[test]
fn splitting_routines_changes_nothing() {
    with_large_stack(|| {
        for (index, path) in programs().iter().enumerate() {
            let run = |options| run_counting_leaks(Arc::new(Disk::new().unwrap()), path, options).unwrap();
            let whole = run(Options { backend: Backend::Vm, ..Options::default() });
            let ran_out = matches!(&whole.1.stop, Some(EarlyEnd::Error(error)) if error.kind.is_empty());
            if whole.1.used_world || ran_out {
                continue;
            }
            let backends = back_ends(1);
            let (name, backend) = backends[index % backends.len()];
            for limit in [40, 200] {
                let split = run(Options { backend, split_above: Some(limit), ..Options::default() });
                assert_eq!(split, whole, "{} on {name}, split above {limit}", path.display());
            }
        }
    });
}

#[test]
fn a_float_in_unreachable_code_compiles_however_its_routine_is_split() {
    let path = programs().into_iter().find(|path| path.ends_with("float_taken_for_an_object.hako")).unwrap();
    with_large_stack(|| {
        for limit in (20..160).step_by(10) {
            let options = Options { backend: Backend::Jit, split_above: Some(limit), ..Options::default() };
            let (output, _) = run_counting_leaks(Arc::new(Disk::new().unwrap()), &path, options).unwrap();
            assert_eq!(output, "TypeError\n".repeat(9), "split above {limit}");
        }
    });
}

#[test]
fn the_evaluator_gives_the_known_output() {
    with_large_stack(|| {
        let mut evaluated = 0;
        for path in programs() {
            let beside = |ending| fs::read_to_string(path.with_extension(ending)).ok();
            let source = beside("hako").unwrap();
            let needs_world = ["args", "stdin"].iter().any(|ending| path.with_extension(ending).exists())
                || source.contains("FileBox");
            // The evaluator has no frames to make a trace of.
            if needs_world || source.contains(".trace") {
                continue;
            }
            let Some(behaviour) = evaluate(&hako_syntax::parse(&source)) else { continue };
            let status = beside("exit").map_or(0, |text| text.trim().parse().unwrap());
            assert_eq!(
                (behaviour.output, behaviour.status),
                (beside("out").unwrap(), status),
                "{}",
                path.display()
            );
            evaluated += 1;
        }
        assert!(evaluated > 100);
    });
}
