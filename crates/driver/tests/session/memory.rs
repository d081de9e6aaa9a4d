//! A long session takes no more memory than a short one.

use std::alloc::{GlobalAlloc, Layout, System};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::Project;

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size(), Ordering::Relaxed);
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Ordering::Relaxed);
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

const MODULES: usize = 20;

fn module(index: usize, edit: usize, version: usize) -> String {
    let methods =
        (0..20).map(|it| format!("  m{it}(n) {{ loop(n < 9) {{ n = n + {it} + 1 }}\n return n }}\n"));
    let methods: String = methods.collect();
    format!("static box M{index} {{\n  get() {{ return {edit} }}\n  named{version}() {{ }}\n{methods}}}\n")
}

fn main(versions: &[usize]) -> String {
    let usings = versions.iter().enumerate().map(|(index, it)| format!("using \"m{index}_{it}.hako\"\n"));
    usings.collect::<String>() + "print(M0.get())\n"
}

/// The count is for the whole process, so the edits are made where no other test runs.
#[test]
fn memory_stays_level() {
    let mut alone = Command::new(std::env::current_exe().unwrap());
    let output = alone.args(["--ignored", "--exact", "memory::many_edits"]).output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && stdout.contains("1 passed"), "{stdout}");
}

#[test]
#[ignore = "`memory_stays_level` runs it in a process of its own"]
fn many_edits() {
    let mut versions = [0; MODULES];
    let mut texts = Vec::from_iter((0..MODULES).map(|it| (format!("/m{it}_0.hako"), module(it, 0, 0))));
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
            early = LIVE_BYTES.load(Ordering::Relaxed);
        }
    }
    let late = LIVE_BYTES.load(Ordering::Relaxed);
    assert!(late < early + early / 10, "{early} bytes grew to {late}");
}
