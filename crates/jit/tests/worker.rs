//! The compiler's thread: a run never waits for it, and its panics reach the run.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier};
use std::thread;

use hako_base::{RoutineRef, Tiering, blame};
use hako_driver::{Database, InternalError, MemoryFiles, Options, with_large_stack};
use hako_jit::{CodeCache, IS_SUPPORTED, Optimiser, PlanTask, Setup};
use hako_loader::RunSummary;
use hako_mir::BlockId;
use hako_queries::{DbProgram, inference};
use hako_runtime::Host;
use hako_vm::LoadedProgram;

/// Its tasks are those that the function gives.
struct Tasks<F>(F);

impl<F: Fn(RoutineRef) -> PlanTask> Optimiser for Tasks<F> {
    fn source_bytes(&self) -> usize {
        0
    }

    fn task(&self, routine: &RoutineRef, _: Option<BlockId>) -> PlanTask {
        self.0(routine.clone())
    }

    fn count_machine_code(&self, _: &RoutineRef, _: Option<BlockId>) {}
}

fn run_loop(rounds: u64, tiering: Tiering, optimiser: &dyn Optimiser) -> RunSummary {
    let (files, path) = (MemoryFiles::default(), Path::new("/main.hako"));
    files.write(
        path,
        format!("function main() {{ local n = 0\nfor i in 0..{rounds} {{ n = n + 1 }}\nreturn n }}"),
    );
    let db = &Database::new(Arc::new(files), Options::default());
    let program = db.program(path);
    let startup = inference::startup(db, program, None);
    let setup = Setup {
        optimiser,
        tiering,
        keeps_code: false,
        verifies: true,
        compiler_stack_bytes: 1 << 20,
        sampler: None,
    };
    let (summary, _) =
        LoadedProgram::default().launch(&DbProgram { db, program }, Host::default(), |launch| {
            hako_jit::run(setup, &mut CodeCache::default(), launch, &startup, &mut |linker, runtime| {
                hako_loader::run(linker, runtime, &startup, &[])
            })
        });
    summary
}

#[test]
fn a_run_ends_while_its_compile_is_stuck() {
    if !IS_SUPPORTED {
        return;
    }
    with_large_stack(|| {
        // How long a run must be to begin a compile depends on the machine.
        let has_begun_a_compile = |rounds: u64| {
            let (end_of_run, has_begun) = (Arc::new(Barrier::new(2)), Arc::new(AtomicBool::new(false)));
            let stuck = Tasks(|_| -> PlanTask {
                let (end_of_run, has_begun) = (end_of_run.clone(), has_begun.clone());
                Box::new(move || {
                    has_begun.store(true, Ordering::Relaxed);
                    end_of_run.wait();
                    None
                })
            });
            assert_eq!(run_loop(rounds, Tiering::Thrifty, &stuck).result, Some(rounds.to_string()));
            let is_stuck = has_begun.load(Ordering::Relaxed);
            if is_stuck {
                end_of_run.wait();
            }
            is_stuck
        };
        assert!((20..30).any(|doublings| has_begun_a_compile(1 << doublings)));
    });
}

#[test]
fn a_panic_on_the_compilers_thread_is_an_internal_error_that_names_the_function() {
    if !IS_SUPPORTED {
        return;
    }
    let failing = Tasks(|routine: RoutineRef| -> PlanTask {
        Box::new(move || {
            blame(routine.function, || panic!("on the {} thread", thread::current().name().unwrap()))
        })
    });
    let error =
        with_large_stack(|| InternalError::catch(|| run_loop(99, Tiering::ThreadedAfter(1), &failing)));
    let expected = InternalError {
        function: Some("main/0 in /main.hako".into()),
        message: "on the compiler thread".into(),
    };
    assert_eq!(error, Err(expected));
}
