//! A long session takes no more memory than a short one.

use std::alloc::System;
use std::process::Command;

use hako_driver::{Backend, Tiering, find_tests, with_large_stack};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use crate::random_runs::{BACK_ENDS, Subject, edit_count};
use crate::support::Project;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn live_bytes() -> usize {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

const MODULES: usize = 20;

fn module(index: usize, edit: usize, version: usize) -> String {
    let methods = (0..20)
        .map(|number| format!("  m{number}(n) {{ loop(n < 9) {{ n = n + {number} + 1 }}\n return n }}\n"));
    let methods: String = methods.collect();
    format!("static box M{index} {{\n  get() {{ return {edit} }}\n  named{version}() {{ }}\n{methods}}}\n")
}

fn main(versions: &[usize]) -> String {
    let usings =
        versions.iter().enumerate().map(|(index, version)| format!("using \"m{index}_{version}.hako\"\n"));
    usings.collect::<String>() + "print(M0.get())\n"
}

/// The count is for the whole process, so the edits are made where no other test runs.
#[test]
fn memory_stays_level() {
    for test in ["memory::many_edits", "memory::many_renamed_tests", "memory::many_random_runs"] {
        let mut alone = Command::new(std::env::current_exe().unwrap());
        let output = alone.args(["--ignored", "--exact", test]).output().unwrap();
        let stdout = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && stdout.contains("1 passed"), "{stdout}");
    }
}

#[test]
#[ignore = "`memory_stays_level` runs it in a process of its own"]
fn many_edits() {
    let mut versions = [0; MODULES];
    let mut texts =
        Vec::from_iter((0..MODULES).map(|index| (format!("/m{index}_0.hako"), module(index, 0, 0))));
    texts.push(("/main.hako".to_owned(), main(&versions)));
    let mut project = Project::new("/main.hako", &texts);
    let mut early = 0;
    for edit in 1..=1500 {
        let index = edit * 7 % MODULES;
        if edit % 25 == 0 {
            project.remove(&format!("/m{index}_{}.hako", versions[index]));
            versions[index] = edit;
            project.write("/main.hako", &main(&versions));
        }
        project
            .write(&format!("/m{index}_{}.hako", versions[index]), &module(index, edit, edit / 50))
            .compile();
        assert_eq!(project.run().0.outcome.status, 0);
        if edit == 100 {
            early = live_bytes();
        }
    }
    let late = live_bytes();
    assert!(late < early + early / 10, "{early} bytes grew to {late}");
}

#[test]
#[ignore = "`memory_stays_level` runs it in a process of its own"]
fn many_renamed_tests() {
    let text = |version: usize| {
        let statements = "print(step(1))\n".repeat(20);
        let renamed = format!("function test_{version}() {{ {statements} print(\"x\".repeat(100000)) }}");
        format!("function step(n) {{ return n + 1 }}\nfunction test_steady() {{ step(1) }}\n{renamed}")
    };
    let mut project = Project::with_backend("/main.hako", &[("/main.hako", text(0))], Backend::Jit);
    let mut early = 0;
    for version in 1..=300 {
        project.write("/main.hako", &text(version)).compile();
        let db = project.session.db();
        let tests = find_tests(db, project.session.programs(), "");
        let results: Vec<_> =
            tests.iter().map(|test| test.run(db)).map(|run| (run.failure, run.replayed)).collect();
        assert_eq!(results, [(None, version > 1), (None, false)]);
        if version == 100 {
            early = live_bytes();
        }
    }
    let late = live_bytes();
    // Salsa frees an old key only when a new one falls into the same shard, so the number that it holds rises for a
    // while. Keeping the output of each of these 200 versions would take 20 MB.
    assert!(late < early + 7_000_000, "{early} bytes grew to {late}");
}

/// What a session holds depends on the latest versions of the program, so each stretch of random edits ends with
/// the same ones.
#[test]
#[ignore = "`memory_stays_level` runs it in a process of its own"]
fn many_random_runs() {
    let edits = edit_count(0);
    let (back_ends, stretch) = if edits == 0 { (&BACK_ENDS[2..4], 150) } else { (&BACK_ENDS[..], edits / 3) };
    for &backend in back_ends {
        with_large_stack(|| {
            let mut subject = Subject::new(7, backend);
            let [_, early, late] = [(); 3].map(|()| {
                // `weak` has the program loaded afresh, which would hide a leak.
                for _ in 0..stretch {
                    subject.edit_avoiding("weak");
                    subject.run();
                }
                for digit in (0..10).chain(0..10) {
                    subject.reset(digit);
                    subject.run();
                }
                live_bytes()
            });
            println!("{backend:?}: {early} bytes, and later {late}");
            // The compiler's thread keeps Cranelift's buffers, which fit the largest routine that it has had so far.
            let buffers =
                if matches!(backend, Backend::Auto(Tiering::ThreadedAfter(_))) { 600_000 } else { 0 };
            assert!(late < early + early / 10 + buffers, "{backend:?}: {early} bytes grew to {late}");
        });
    }
}
